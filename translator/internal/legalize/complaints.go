package legalize

import (
	"fmt"

	"example.com/sz/translator/internal/ir"
)

// This file reports the calls of functions that have the attribute error or warning.
//
// Such a call usually hides behind __builtin_constant_p or __builtin_object_size, and counts only if it is left once
// those are known. llc sees to that even at -O0. So the walk here takes only one side of a branch that they decide.

func (l *Legalizer) checkCallees() {
	f := l.f
	isSeen := make([]bool, len(f.Blocks))
	var buffer [2]ir.Block
	for pending := []ir.Block{0}; len(pending) > 0; pending = pending[1:] {
		for _, v := range f.BlockCode(pending[0]) {
			if in := &f.Insts[v]; in.Op == ir.Call && f.Insts[in.A].Op == ir.Address {
				l.checkCallee(f.GlobalAt(f.Insts[in.A].Global()))
			}
		}
		end := f.Terminator(pending[0])
		successors := f.Successors(end, &buffer)
		if end.Op == ir.Branch {
			if taken, isKnown := l.knownValue(end.A, maxKnownDepth); isKnown {
				successors = successors[1-taken&1:][:1]
			}
		}
		for _, to := range successors {
			if !isSeen[to] {
				isSeen[to] = true
				pending = append(pending, to)
			}
		}
	}
}

func (l *Legalizer) checkCallee(g *ir.Global) {
	switch r := g.Requests; {
	case r == nil:
	case r.IsForbidden:
		ir.FailForbidden("it calls %s, which is declared with the attribute error: %s", g.Name, r.Complaint)
	case r.IsDiscouraged:
		const format = "%s is called, and is declared with the attribute warning: %s"
		l.m.Warnings.Add(fmt.Sprintf(format, g.Name, r.Complaint))
	}
}

const maxKnownDepth = 8

// knownValue evaluates the few operations that clang puts between those builtins and a branch.
func (l *Legalizer) knownValue(v ir.Value, depth int) (value uint64, isKnown bool) {
	in := &l.f.Insts[v]
	if depth == 0 || !in.Type.IsInt() || in.Type.IsVector() || in.Type.Bits() > 64 {
		return 0, false
	}
	ones := ir.LowBits(in.Type.Bits())
	switch in.Op {
	case ir.Const:
		return in.Bits(), true
	case ir.Intrinsic:
		if in.IntrinsicID() == ir.ObjectSize {
			wantsLeast, isKnown := l.knownValue(l.f.List(in)[1], depth-1)
			return (wantsLeast - 1) & ones, isKnown
		}
	case ir.ZExt, ir.Trunc, ir.Bitcast, ir.SExt:
		a, isKnown := l.knownValue(in.A, depth-1)
		return a & ones, isKnown && (a <= 1 && l.typeOf(in.A) != ir.I1 || a == 0 || in.Op != ir.SExt)
	case ir.And, ir.Or, ir.Xor, ir.ICmp:
		a, knowsA := l.knownValue(in.A, depth-1)
		b, knowsB := l.knownValue(in.B, depth-1)
		if in.Op == ir.And && (knowsA && a == 0 || knowsB && b == 0) {
			return 0, true
		}
		value, isKnown = evaluate(in, a, b)
		return value, isKnown && knowsA && knowsB
	}
	return 0, false
}

func evaluate(in *ir.Inst, a, b uint64) (value uint64, isKnown bool) {
	switch {
	case in.Op == ir.And:
		return a & b, true
	case in.Op == ir.Or:
		return a | b, true
	case in.Op == ir.Xor:
		return a ^ b, true
	case (a == b) == (in.Pred() == ir.EQ):
		value = 1
	}
	return value, in.Pred() == ir.EQ || in.Pred() == ir.NE
}
