// Half of what a front end builds is accesses to its variables. For a routine that gets no passes, the reader leaves
// out those that are plainly needless within a block, which costs less than selecting and encoding them would:
//
//	store a, x           (overwritten)
//	v = load x           (v is a)
//	b = add v, 1         b = add a, 1
//	store b, x           store b, x

package jitcode

import (
	"slices"

	"example.com/sz/internal/jit/code"
	"example.com/sz/translator/internal/ir"
)

// A variable is what the block that starts at a place in the IR's code has last done to one.
type variable struct {
	// blockStart is one more than that place.
	blockStart   uint32
	value, store ir.Value
}

// variableAt is nil unless an access may be left out.
func (r *Reader) variableAt(address code.Value) *variable {
	in := &r.from.Insts[address]
	if in.Op != code.Slot || !r.Forwards || !r.from.Slots[in.Index()].IsVariable {
		return nil
	}
	v := &r.variables[in.Index()]
	if v.blockStart != r.blockStart+1 {
		*v = variable{blockStart: r.blockStart + 1}
	}
	return v
}

func (r *Reader) load(in *code.Inst) ir.Value {
	r.Loads++
	v := r.variableAt(in.A)
	if v != nil && v.value != 0 {
		return v.value
	}
	result := r.emit(ir.Load, typeOf(in.Type), r.value(in.A), 0, 0)
	r.f.Insts[result].Flags = accessFlags[in.Access()]
	if v != nil {
		v.value = result
	}
	return result
}

func (r *Reader) store(in *code.Inst) {
	r.Stores++
	value := r.value(in.B)
	store := r.emit(ir.Store, ir.Void, value, r.value(in.A), 0)
	r.f.Insts[store].Flags = accessFlags[in.Access()]
	if v := r.variableAt(in.A); v != nil {
		if v.store != 0 {
			r.f.Insts[v.store] = ir.Inst{}
			r.hasDroppedStores = true
		}
		v.value, v.store = value, store
	}
}

// closeGaps takes the stores that were dropped out of the current block.
func (r *Reader) closeGaps() {
	f := r.f
	kept := slices.DeleteFunc(f.Code[r.blockStart:], func(v ir.Value) bool { return f.Insts[v].Op == ir.Nop })
	f.Code = f.Code[:int(r.blockStart)+len(kept)]
	r.hasDroppedStores = false
}
