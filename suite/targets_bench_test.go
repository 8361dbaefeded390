package suite

import (
	"math"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"example.com/sz/internal/testutil/cmdtest"
)

// BenchmarkTargets translates each program for x86-32 and for x86-64 by turns. It reports the
// geometric mean, and the highest, of the ratios of their processor times.
func BenchmarkTargets(b *testing.B) {
	szc, object := filepath.Join(cmdtest.Install(b), "szc"), filepath.Join(b.TempDir(), "out.o")
	type contest struct{ narrow, wide string }
	var contests []contest
	for _, p := range builtin(b) {
		contests = append(contests, contest{module(b, "x8632", p.Name), module(b, "x8664", p.Name)})
	}
	for _, level := range []string{"Om1", "O2"} {
		b.Run(level, func(b *testing.B) {
			translate := func(bitcode string) time.Duration {
				cmd := exec.CommandContext(b.Context(), szc, "-"+level, "-threads=1", "-o", object, bitcode)
				if output, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%s: %v\n%s", cmd, err, output)
				}
				return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			spent := map[string]time.Duration{}
			for b.Loop() {
				for _, c := range contests {
					spent[c.narrow] += translate(c.narrow)
					spent[c.wide] += translate(c.wide)
				}
			}
			product, worst := 1.0, 0.0
			for _, c := range contests {
				ratio := float64(spent[c.narrow]) / float64(spent[c.wide])
				product, worst = product*ratio, max(worst, ratio)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(math.Pow(product, 1/float64(len(contests))), "x8632/x8664")
			b.ReportMetric(worst, "worst")
		})
	}
}
