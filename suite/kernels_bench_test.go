package suite

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/sz/internal/bench/manifest"
	"example.com/sz/internal/build"
	"example.com/sz/internal/testutil/cmdtest"
)

// A kernel is a program of testdata/kernels, built from the same bitcode by llc and by the translator.
type kernel struct {
	name         string
	theirs, ours string
	// ratios has our processor time over llc's, for each round.
	ratios []float64
}

// BenchmarkKernels runs hand-vectorised code from llc -O2 and from the translator's -O2 by turns. It reports the median
// ratio of their processor times for each program, and the geometric mean and the highest of those.
func BenchmarkKernels(b *testing.B) {
	kernels := buildKernels(b)
	for b.Loop() {
		for _, k := range kernels {
			want, theirTime := timedRun(b, k.theirs)
			got, ourTime := timedRun(b, k.ours)
			if !bytes.Equal(got, want) {
				b.Fatalf("%s prints %q, but from llc %q", k.name, got, want)
			}
			k.ratios = append(k.ratios, float64(ourTime)/float64(theirTime))
		}
	}
	var medians []float64
	for _, k := range kernels {
		slices.Sort(k.ratios)
		median := k.ratios[len(k.ratios)/2]
		medians = append(medians, median)
		b.ReportMetric(median, k.name)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(geometricMean(medians), "mean")
	b.ReportMetric(slices.Max(medians), "worst")
}

func buildKernels(b *testing.B) (kernels []*kernel) {
	store, err := manifest.OpenStore("", nil)
	check(b, err)
	all, err := manifest.Load("testdata/kernels/kernels.yaml", store)
	check(b, err)
	selected, err := manifest.Select(all, strings.Fields(strings.TrimSuffix(*programs, "all")))
	check(b, err)
	w := workspace{bin: cmdtest.Install(b), cache: b.TempDir()}
	settings := build.Options{Good: *good, Bad: "sz -O2", Target: "x8664", CFlags: *cflags}
	settings.Tools.LLVM = "19"
	for _, p := range selected {
		module, err := p.Module(b.Context(), settings)
		check(b, err)
		link := func(spec string) string {
			exe := filepath.Join(b.TempDir(), p.Name)
			run(b, w.command("szbuild", spec, "-o", exe, module.Inputs.Files[0])...)
			return exe
		}
		kernels = append(kernels, &kernel{name: p.Name, theirs: link(settings.Good), ours: link(settings.Bad)})
	}
	return kernels
}

func timedRun(b *testing.B, exe string) ([]byte, time.Duration) {
	cmd := exec.CommandContext(b.Context(), exe)
	output, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%s", exe, err, output)
	}
	return output, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}
