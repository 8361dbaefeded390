// This file deals with what the reader keeps for the optimiser alone, and the back end must not see: the marks of
// lifetimes, llvm.expect, llvm.is.constant and llvm.objectsize.

package optimise

import (
	"math"
	"slices"

	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/optimise/cfg"
)

func isIntrinsic(in *ir.Inst, id ir.IntrinsicID) bool {
	return in.Op == ir.Intrinsic && in.IntrinsicID() == id
}

func isLifeMark(op ir.Op) bool { return op == ir.LifeStart || op == ir.LifeEnd }

// prepare runs before all passes. It turns llvm.expect into odds, and leaves only marks of lifetimes that name a slot.
func prepare(f *edit.Func) {
	var hasExpect, hasVagueMark bool
	for _, v := range f.Code {
		in := &f.Insts[v]
		switch {
		case isIntrinsic(in, ir.FirstArgument):
			hasExpect = true
		case isLifeMark(in.Op) && f.Insts[in.A].Op != ir.Slot:
			// Unless it is of a dynamic alloca it may be of any slot, whose other marks then tell half the story.
			hasVagueMark = hasVagueMark || f.Insts[in.A].Op != ir.Alloca
			f.Remove(v)
		case in.Op == ir.Branch && hasExpect && in.Odds() == 0:
			in.SetOdds(expectedOdds(f, in.A))
		}
	}
	if hasExpect || hasVagueMark {
		for _, v := range f.Code {
			if in := &f.Insts[v]; isIntrinsic(in, ir.FirstArgument) {
				f.Replace(v, f.List(in)[0])
			} else if hasVagueMark && isLifeMark(in.Op) {
				f.Remove(v)
			}
		}
	}
	f.Commit()
}

// expectedOdds is those of a condition that is an llvm.expect, or that compares one with a constant.
func expectedOdds(f *edit.Func, condition ir.Value) ir.Odds {
	in := &f.Insts[condition]
	against, isEqual := uint64(1), true
	if in.Op == ir.ICmp && in.Pred() <= ir.NE && f.Insts[in.B].Op == ir.Const {
		against, isEqual = f.Insts[in.B].Bits(), in.Pred() == ir.EQ
		in = &f.Insts[in.A]
	}
	for in.Op == ir.Trunc || in.Op == ir.ZExt || in.Op == ir.SExt {
		in = &f.Insts[in.A]
	}
	if !isIntrinsic(in, ir.FirstArgument) || in.ListLen() < 2 || f.Insts[f.List(in)[1]].Op != ir.Const {
		return 0
	}
	args := f.List(in)
	probability := 1.0
	if last := &f.Insts[args[len(args)-1]]; last.Op == ir.Const && last.Type == ir.F64 {
		probability = min(max(math.Float64frombits(last.Bits()), 0), 1)
	}
	if isExpected := f.Insts[args[1]].Bits() == against; isExpected != isEqual {
		probability = 1 - probability
	}
	return ir.Odds(1 + (ir.MaxOdds-1)*probability)
}

// lowerConstants answers llvm.is.constant and llvm.objectsize with what is known by now.
func lowerConstants(f *edit.Func) {
	for _, v := range f.Code {
		if f.Insts[v].Op == ir.Intrinsic {
			answerQuery(f, v, true)
		}
	}
}

// answerQuery replaces an intrinsic if it is one of those two. Unless isFinal is set, it does not answer "unknown".
func answerQuery(f *edit.Func, v ir.Value, isFinal bool) {
	var answer uint64
	var isKnown bool
	switch in := &f.Insts[v]; {
	case isIntrinsic(in, ir.AlwaysFalse):
		isKnown = in.ListLen() > 0 && isNumber(f.Insts[f.Resolve(f.List(in)[0])].Op)
		if isKnown {
			answer = 1
		}
	case isIntrinsic(in, ir.ObjectSize) && f.Insts[f.List(in)[1]].Op == ir.Const:
		answer, isKnown = bytesLeft(f, f.List(in)[0])
		if wantsLeast := f.Insts[f.List(in)[1]].Bits() != 0; !isKnown && !wantsLeast {
			answer = math.MaxUint64
		}
	default:
		return
	}
	if isKnown || isFinal {
		replaceByInteger(f, v, answer)
	}
}

func isNumber(op ir.Op) bool { return op == ir.Const || op == ir.Zero || op == ir.Data }

func replaceByInteger(f *edit.Func, v ir.Value, n uint64) {
	if t := f.TypeOf(v); t.Bits() <= 64 {
		f.Replace(v, f.Const(t, n))
	} else {
		f.Replace(v, f.InsertBefore(v, ir.Inst{Op: ir.SExt, Type: t, A: f.Const(ir.I64, n)}))
	}
}

// bytesLeft is the distance from an address to the end of the slot or variable that it points into.
func bytesLeft(f *edit.Func, address ir.Value) (size uint64, isKnown bool) {
	base, offset := f.SplitAddress(address)
	switch in := &f.Insts[base]; in.Op {
	case ir.Slot:
		size = f.Slots[in.SlotIndex()].Size
	case ir.Address:
		g := f.GlobalAt(in.Global())
		if g.Kind != ir.Variable || !g.Defined || g.Facts&ir.Interposable != 0 || !f.Module.IsSized(g.Type) {
			return 0, false
		}
		size = f.Module.SizeOf(g.Type)
		offset += in.AddressOffset()
	default:
		return 0, false
	}
	return size - min(uint64(offset), size), true
}

// finish runs after all passes.
func (o *Optimiser) finish(recipe Recipe) {
	f := &o.f
	lowerConstants(f)
	f.Commit()
	if len(f.Slots) > 1 && slices.Contains(recipe, indexOf(shareSlots)) {
		o.sharer.Run(f)
	}
	for _, v := range f.Code {
		if isLifeMark(f.Insts[v].Op) {
			f.Remove(v)
		}
	}
	f.Commit()
	// What __builtin_constant_p guards need not compile or link.
	cfg.FoldBranches(f)
	f.Commit()
}
