// Half of what a front end builds is accesses to its variables. For a routine that gets no passes, the reader leaves
// out those that are plainly needless in straight code, which costs less than selecting and encoding them would:
//
//	store a, x           (overwritten)
//	v = load x           (v is a)
//	b = add v, 1         b = add a, 1
//	store b, x           store b, x

package jitcode

import "example.com/sz/translator/internal/ir"

// A variable is what is known of one since the code last joined with other code.
type variable struct {
	// since is the Reader's joinedAt at the time.
	since uint32
	value ir.Value
	// store is the last one, which counts only within its block.
	store ir.Value
}

// noteStore drops the variable's last store, if that is in the current block.
func (r *Reader) noteStore(v *variable, store, value ir.Value) {
	if v.store >= r.firstValue {
		r.f.Insts[:store][v.store] = ir.Inst{}
		r.hasGaps = true
	}
	v.since, v.value = r.joinedAt, value
	v.store = store
}

// closeGaps takes the stores that were dropped out of the current block.
func (r *Reader) closeGaps() {
	insts, list := r.f.Insts, r.f.Code
	kept := r.blockStart
	for _, v := range list[kept:] {
		list[kept] = v
		if insts[v].Op != ir.Nop {
			kept++
		}
	}
	r.f.Code = list[:kept]
}
