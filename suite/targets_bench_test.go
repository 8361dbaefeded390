package suite

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/sz/internal/testutil/cmdtest"
)

// BenchmarkTargets translates each program for another target and for x86-64 by turns. It reports the
// geometric mean, and the highest, of the ratios of their processor times.
func BenchmarkTargets(b *testing.B) {
	szc := filepath.Join(cmdtest.Install(b), "szc")
	for _, target := range []string{"x8632", "aarch64", "arm32", "mips32"} {
		b.Run(target, func(b *testing.B) {
			var pairs []modulePair
			for _, p := range builtin(b, strings.Fields(strings.TrimSuffix(*programs, "all"))...) {
				pairs = append(pairs, modulePair{module(b, target, p.Name), module(b, "x8664", p.Name)})
			}
			for _, level := range []string{"Om1", "O2"} {
				b.Run(level, func(b *testing.B) { compareTranslations(b, szc, level, pairs) })
			}
		})
	}
}

// modulePair is one program's bitcode for two targets.
type modulePair struct{ other, x8664 string }

func compareTranslations(b *testing.B, szc, level string, pairs []modulePair) {
	object := filepath.Join(b.TempDir(), "out.o")
	translate := func(bitcode string) time.Duration {
		return processorTime(b, szc, "-"+level, "-threads=1", "-o", object, bitcode)
	}
	spent := map[string]time.Duration{}
	for b.Loop() {
		for _, pair := range pairs {
			spent[pair.other] += translate(pair.other)
			spent[pair.x8664] += translate(pair.x8664)
		}
	}
	var ratios []float64
	for _, pair := range pairs {
		ratios = append(ratios, float64(spent[pair.other])/float64(spent[pair.x8664]))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(geometricMean(ratios), "mean")
	b.ReportMetric(slices.Max(ratios), "worst")
}
