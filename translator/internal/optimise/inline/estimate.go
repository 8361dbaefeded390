// This file estimates what is left of a callee once its arguments are known. What depends only on constants is free,
// and so are the blocks that those rule out, and the accesses to a slot of the caller, which may go into registers.

package inline

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

const (
	// maxEstimatedSize bounds the callees that are looked at.
	maxEstimatedSize = 600
	// knownCalleeBonus is for an indirect call that becomes direct.
	knownCalleeBonus = 20
)

type estimator struct {
	known     []knowledge
	isReached []bool
}

// knowledge is what a value is known to be: a Const with its bits, a Slot, an Address, or a Nop for nothing.
type knowledge struct {
	op   ir.Op
	bits uint64
}

// estimate is the size of a callee at one call. It stops counting soon after the limit.
func (e *estimator) estimate(f *edit.Func, call *ir.Inst, callee *Callee, limit int) (size int) {
	if !e.learnArguments(f, call, callee) {
		return callee.Size
	}
	e.isReached = arena.Remake(e.isReached, len(callee.Blocks))
	e.isReached[0] = true
	var buffer [2]ir.Block
	for _, b := range callee.Order {
		if !e.isReached[b] || size > limit+knownCalleeBonus {
			continue
		}
		for _, v := range callee.BlockCode(b) {
			size += e.visit(callee, v)
		}
		end := callee.Terminator(b)
		if on := e.of(callee, end.A); (end.Op == ir.Branch || end.Op == ir.Switch) && on.op == ir.Const {
			e.isReached[callee.TargetFor(end, on.bits)] = true
			continue
		}
		for _, s := range callee.Successors(end, &buffer) {
			e.isReached[s] = true
		}
	}
	return size
}

// learnArguments reports whether anything is known of any.
func (e *estimator) learnArguments(f *edit.Func, call *ir.Inst, callee *Callee) (knowsAny bool) {
	for _, v := range callee.BlockCode(0) {
		param := &callee.Insts[v]
		if param.Op != ir.Param {
			continue
		}
		base, offset := f.SplitAddress(f.List(call)[param.Position()])
		in := &f.Insts[base]
		if in.Op != ir.Slot && (in.Op != ir.Const && in.Op != ir.Address || offset != 0) {
			continue
		}
		if !knowsAny {
			knowsAny = true
			e.known = arena.Remake(e.known, len(callee.Insts))
		}
		e.known[v] = knowledge{in.Op, in.Bits()}
	}
	return knowsAny
}

func (e *estimator) of(callee *Callee, v ir.Value) knowledge {
	if in := &callee.Insts[v]; in.Op == ir.Const {
		return knowledge{ir.Const, in.Bits()}
	}
	return e.known[v]
}

// visit learns what it can of an instruction, and returns its cost.
func (e *estimator) visit(callee *Callee, v ir.Value) int {
	in := &callee.Insts[v]
	switch op := in.Op; {
	case op <= ir.ICmp:
		if bits, isKnown := e.evaluate(callee, in); isKnown {
			e.known[v] = knowledge{ir.Const, bits & ir.LowBits(in.Type.Bits())}
			return 0
		}
	case op == ir.Offset && (in.B == 0 || e.of(callee, in.B).op == ir.Const):
		if e.known[in.A].op == ir.Slot {
			e.known[v] = e.known[in.A]
		}
		return 0
	case op == ir.Load && e.known[in.A].op == ir.Slot, op == ir.Store && e.known[in.B].op == ir.Slot:
		return 0
	case (op == ir.Branch || op == ir.Switch || op == ir.Select) && e.of(callee, in.A).op == ir.Const:
		return 0
	case op == ir.Call && e.known[in.A].op == ir.Address:
		return costOf(&callee.Func, in) - knownCalleeBonus
	}
	return costOf(&callee.Func, in)
}

func (e *estimator) evaluate(callee *Callee, in *ir.Inst) (bits uint64, isKnown bool) {
	a, b := e.of(callee, in.A), e.of(callee, in.B)
	from := callee.TypeOf(in.A)
	switch {
	case !fold.IsWord(from) || !fold.IsWord(in.Type) || a.op == ir.Nop:
	case a.op != ir.Const:
		// An address is hardly ever null.
		isNullTest := in.Op == ir.ICmp && in.Pred() <= ir.NE && b == knowledge{op: ir.Const}
		return uint64(in.Pred() - ir.EQ), isNullTest
	case in.Op == ir.Trunc || in.Op == ir.ZExt:
		return a.bits, true
	case in.Op == ir.SExt:
		return uint64(fold.Signed(from.Bits(), a.bits)), true
	case b.op != ir.Const:
	case in.Op == ir.ICmp && fold.Compare(in.Pred(), from.Bits(), a.bits, b.bits):
		return 1, true
	case in.Op == ir.ICmp:
		return 0, true
	case in.Op.IsBinary():
		return fold.Binary(in.Op, from.Bits(), a.bits, b.bits)
	}
	return 0, false
}
