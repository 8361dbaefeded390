// Half of what a front end builds is accesses to its variables. For a routine that gets no passes, the reader leaves
// out those that are plainly needless in straight code, which costs less than selecting and encoding them would:
//
//	store a, x           (overwritten)
//	v = load x           (v is a)
//	b = add v, 1         b = add a, 1
//	store b, x           store b, x

package jitcode

import (
	"slices"

	"example.com/sz/internal/jit/code"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// A variable is what is known of one since the code last joined with other code.
type variable struct {
	// since is the Reader's joinedAt at the time.
	since uint32
	// store is the last one, which counts only within its block.
	value, store ir.Value
}

// findJoins marks the blocks that are entered otherwise than by falling out of the one before. Registers keep their
// values in all others.
func (r *Reader) findJoins() {
	from := r.from
	r.isJoin = arena.Remake(r.isJoin, len(from.Ends))
	var buffer [2]code.Block
	for b, end := range from.Ends {
		for _, successor := range from.Successors(&from.Insts[from.Code[end-1]], &buffer) {
			r.isJoin[successor] = r.isJoin[successor] || int(successor) != b+1
		}
	}
}

// variableAt is nil unless an access may be left out.
func (r *Reader) variableAt(address code.Value) *variable {
	in := &r.from.Insts[address]
	if in.Op != code.Slot || !r.Forwards || !r.from.Slots[in.Index()].IsVariable {
		return nil
	}
	return &r.variables[in.Index()]
}

func (r *Reader) load(in *code.Inst) ir.Value {
	r.Loads++
	v := r.variableAt(in.A)
	if v != nil && v.since == r.joinedAt {
		return v.value
	}
	result, out := r.f.Append()
	out.Op, out.Type = ir.Load, typeOf(in.Type)
	out.Flags = accessFlags[in.Access()]
	out.A = r.value(in.A)
	if v != nil {
		*v = variable{since: r.joinedAt, value: result}
	}
	return result
}

func (r *Reader) store(in *code.Inst) {
	r.Stores++
	store, out := r.f.Append()
	out.Op = ir.Store
	out.Flags = accessFlags[in.Access()]
	out.A, out.B = r.value(in.B), r.value(in.A)
	if v := r.variableAt(in.A); v != nil {
		if v.store >= r.firstValue {
			r.f.Insts[v.store] = ir.Inst{}
			r.hasDroppedStores = true
		}
		*v = variable{r.joinedAt, out.A, store}
	}
}

// closeGaps takes the stores that were dropped out of the current block.
func (r *Reader) closeGaps() {
	f := r.f
	kept := slices.DeleteFunc(f.Code[r.blockStart:], func(v ir.Value) bool { return f.Insts[v].Op == ir.Nop })
	f.Code = f.Code[:int(r.blockStart)+len(kept)]
	r.hasDroppedStores = false
}
