package suite

import (
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/sz/internal/cmdtest"
)

// BenchmarkTranslation reports how many times as fast szc is as llc -O0, each as a whole process
// on one thread. The two take turns, so that both meet the same machine, and medians are compared.
func BenchmarkTranslation(b *testing.B) {
	szc, object := filepath.Join(cmdtest.Install(b), "szc"), filepath.Join(b.TempDir(), "out.o")
	timed := func(times *[]time.Duration, command ...string) {
		start := time.Now()
		run(b, command...)
		*times = append(*times, time.Since(start))
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	product, count := 1.0, 0
	for _, name := range programNames() {
		b.Run(name, func(b *testing.B) {
			bitcode := module(b, name)
			var ours, theirs []time.Duration
			for b.Loop() {
				timed(&ours, szc, "-Om1", "-threads", "1", bitcode, "-o", object)
				timed(&theirs, "llc-19", "-O0", "-filetype=obj", "-relocation-model=pic", bitcode, "-o", object)
			}
			ratio := median(theirs) / median(ours)
			product, count = product*ratio, count+1
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(ours), "szc-ms")
			b.ReportMetric(median(theirs), "llc-ms")
			b.ReportMetric(ratio, "times-as-fast")
		})
	}
	b.Logf("geometric mean: %.1f times as fast", math.Pow(product, 1/float64(count)))
}
