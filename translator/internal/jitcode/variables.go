// Half of what a front end builds is accesses to its variables. For a routine that gets no passes, the reader leaves
// out those that are plainly needless in straight code, which costs less than selecting and encoding them would:
//
//	store a, x           (overwritten)
//	v = load x           (v is a)
//	b = add v, 1         b = add a, 1
//	store b, x           store b, x

package jitcode

import (
	"math"

	"example.com/sz/translator/internal/ir"
)

// A variable is what is known of one since the code last joined with other code.
type variable struct {
	// since is the Reader's joinedAt at the time.
	since uint32
	value ir.Value
	// store is the last one, which counts only within its block. place is where it is in the IR's code.
	store ir.Value
	place uint32
}

const noGap = math.MaxUint32

// noteStore drops the variable's last store, if that is in the current block. The new one ends the code.
func (r *Reader) noteStore(v *variable, store, value ir.Value) {
	f := r.f
	if v.store >= r.firstValue {
		f.Insts[v.store] = ir.Inst{}
		f.Code[v.place] = 0
		r.firstGap = min(r.firstGap, v.place)
	}
	v.since, v.value = r.joinedAt, value
	v.store, v.place = store, uint32(len(f.Code)-1)
}

// closeGaps takes the stores that were dropped out of the current block.
func (r *Reader) closeGaps() {
	list, kept := r.f.Code, r.firstGap
	for _, v := range list[kept:] {
		list[kept] = v
		if v != 0 {
			kept++
		}
	}
	r.f.Code = list[:kept]
}
