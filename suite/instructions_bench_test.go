package suite

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/testutil/cmdtest"
)

// BenchmarkInstructions counts the instructions that each program executes on an emulated target, its libraries'
// included, since time there says little. It reports the count with the translator's -O2 over that with the good
// side, for each program and as a geometric mean. -programs picks some.
func BenchmarkInstructions(b *testing.B) {
	for _, target := range []string{"aarch64", "arm32", "mips32"} {
		b.Run(target, func(b *testing.B) { countInstructions(b, target) })
	}
}

func countInstructions(b *testing.B, target string) {
	w := workspace{bin: cmdtest.Install(b), cache: b.TempDir()}
	plugin := filepath.Join(b.TempDir(), "count.so")
	run(b, "clang-19", "-O2", "-shared", "-fPIC", "testdata/count.c", "-o", plugin)
	var ratios []float64
	for _, p := range builtin(b, strings.Fields(strings.TrimSuffix(*programs, "all"))...) {
		bitcode := module(b, target, p.Name)
		count := func(spec string) float64 {
			dir := b.TempDir()
			exe, counted := filepath.Join(dir, p.Name), filepath.Join(dir, "count")
			run(b, w.command("szbuild", spec, "-o", exe, bitcode)...)
			test, err := p.Check(b.Context(), "")
			check(b, err)
			emulated := shell.Join(emulators[target], "-plugin", plugin+",output="+counted, exe)
			run(b, "env", "TMPDIR="+dir, "sh", "-c", strings.ReplaceAll(test, "{}", emulated))
			text, err := os.ReadFile(counted)
			check(b, err)
			n, err := strconv.ParseFloat(string(text), 64)
			check(b, err)
			return n
		}
		ratio := count("sz -O2") / count(*good)
		b.ReportMetric(ratio, p.Name)
		ratios = append(ratios, ratio)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(geometricMean(ratios), "mean")
}

func geometricMean(ratios []float64) float64 {
	product := 1.0
	for _, ratio := range ratios {
		product *= ratio
	}
	return math.Pow(product, 1/float64(len(ratios)))
}
