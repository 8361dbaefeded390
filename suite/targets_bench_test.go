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
	szc := filepath.Join(cmdtest.Install(b), "szc")
	object := filepath.Join(b.TempDir(), "out.o")
	// modulePair is one program's bitcode for each target.
	type modulePair struct{ x8632, x8664 string }
	var pairs []modulePair
	for _, p := range builtin(b) {
		pairs = append(pairs, modulePair{module(b, "x8632", p.Name), module(b, "x8664", p.Name)})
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
				for _, pair := range pairs {
					spent[pair.x8632] += translate(pair.x8632)
					spent[pair.x8664] += translate(pair.x8664)
				}
			}
			product := 1.0
			worst := 0.0
			for _, pair := range pairs {
				ratio := float64(spent[pair.x8632]) / float64(spent[pair.x8664])
				product *= ratio
				worst = max(worst, ratio)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(math.Pow(product, 1/float64(len(pairs))), "x8632/x8664")
			b.ReportMetric(worst, "worst")
		})
	}
}
