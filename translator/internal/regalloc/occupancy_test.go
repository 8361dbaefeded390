package regalloc

import (
	"math/rand/v2"
	"testing"

	"example.com/sz/translator/internal/mir"
)

// The sizes give one, two and three levels. One occupancy serves them all, so what a larger one left must not show.
func TestOccupancyAgreesWithAPlainList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var o occupancy
	for _, insts := range []uint32{6000, 1, 3, 120, 128, 700} {
		plain := make([]mir.RegSet, 2*insts)
		o.reset(len(plain) + 1)
		for i := range insts {
			if random.IntN(50) == 0 {
				plain[2*i+1] = mir.Reg(random.IntN(8)).Bit()
			}
			o.set(i, plain[2*i], plain[2*i+1])
		}
		o.summarize()
		for range 2000 {
			from := random.Uint32N(2 * insts)
			to := min(from+1+random.Uint32N(1<<random.IntN(14)), 2*insts)
			var want mir.RegSet
			for _, set := range plain[from:to] {
				want |= set
			}
			if got := o.within(from, to); got != want {
				t.Fatalf("of %d instructions, [%d, %d) has %x, want %x", insts, from, to, got, want)
			}
			if r := mir.Reg(random.IntN(64)); !want.Has(r) && random.IntN(8) == 0 {
				o.take(from, to, r)
				for i := from; i < to; i++ {
					plain[i] |= r.Bit()
				}
			}
		}
	}
}
