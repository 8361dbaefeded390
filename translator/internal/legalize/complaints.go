package legalize

import (
	"fmt"

	"example.com/sz/translator/internal/ir"
)

// This file reports the calls of functions that have the attribute error or warning.
//
// Such a call usually hides behind __builtin_constant_p or __builtin_object_size, and counts only if it is left once
// those are known. llc sees to that even at -O0. So the walk here takes only one side of a branch that they decide.

// A reachability finds the edges that can be taken. It starts from none, and adds until nothing changes.
type reachability struct {
	f      *ir.Func
	blocks map[ir.Block]bool
	edges  map[[2]ir.Block]bool
	// phiBlocks has the block of each phi in a reachable one.
	phiBlocks map[ir.Value]ir.Block
}

func (l *Legalizer) checkCallees() {
	f := l.f
	var r *reachability
	for _, b := range f.Order {
		for _, v := range f.BlockCode(b) {
			in := &f.Insts[v]
			if in.Op != ir.Call || f.Insts[in.A].Op != ir.Address {
				continue
			}
			g := f.GlobalAt(f.Insts[in.A].Global())
			if g.Requests == nil || !g.Requests.IsForbidden && !g.Requests.IsDiscouraged {
				continue
			}
			if r == nil {
				r = findReachable(f)
			}
			if r.blocks[b] {
				l.complain(g)
			}
		}
	}
}

func findReachable(f *ir.Func) *reachability {
	r := &reachability{f, map[ir.Block]bool{0: true}, map[[2]ir.Block]bool{}, map[ir.Value]ir.Block{}}
	for count := -1; count < len(r.edges); {
		count = len(r.edges)
		for _, b := range f.Order {
			if r.blocks[b] {
				r.visit(b)
			}
		}
	}
	return r
}

func (r *reachability) visit(b ir.Block) {
	for _, v := range r.f.BlockCode(b) {
		if r.f.Insts[v].Op == ir.Phi {
			r.phiBlocks[v] = b
		}
	}
	var buffer [2]ir.Block
	end := r.f.Terminator(b)
	successors := r.f.Successors(end, &buffer)
	if end.Op == ir.Branch {
		if condition, isKnown := r.knownValue(end.A, maxKnownDepth); isKnown {
			successors = successors[1-condition:][:1]
		}
	}
	for _, to := range successors {
		r.blocks[to] = true
		r.edges[[2]ir.Block{b, to}] = true
	}
}

// onlyInput is the input of a phi on the one edge to it that can be taken, or zero.
func (r *reachability) onlyInput(v ir.Value) (input ir.Value) {
	phi := &r.f.Insts[v]
	for i, from := range r.f.Extras(phi) {
		if !r.edges[[2]ir.Block{from, r.phiBlocks[v]}] {
			continue
		}
		if input != 0 {
			return 0
		}
		input = r.f.List(phi)[i]
	}
	return input
}

func (l *Legalizer) complain(g *ir.Global) {
	r := g.Requests
	if r.IsForbidden {
		ir.FailForbidden("it calls %s, which is declared with the attribute error: %s", g.Name, r.Complaint)
	}
	l.m.Warnings.Add(fmt.Sprintf("%s is called, and is declared with the attribute warning: %s", g.Name, r.Complaint))
}

const maxKnownDepth = 12

// knownValue evaluates the few operations that clang puts between those builtins and a branch.
func (r *reachability) knownValue(v ir.Value, depth int) (value uint64, isKnown bool) {
	in := &r.f.Insts[v]
	if depth == 0 || !in.Type.IsInt() || in.Type.IsVector() || in.Type.Bits() > 64 {
		return 0, false
	}
	ones := ir.LowBits(in.Type.Bits())
	switch in.Op {
	case ir.Const:
		return in.Bits(), true
	case ir.Phi:
		return r.knownValue(r.onlyInput(v), depth-1)
	case ir.Intrinsic:
		if in.IntrinsicID() == ir.ObjectSize {
			wantsLeast, isKnown := r.knownValue(r.f.List(in)[1], depth-1)
			return (wantsLeast - 1) & ones, isKnown
		}
	case ir.ZExt, ir.Trunc, ir.Bitcast, ir.SExt:
		a, isKnown := r.knownValue(in.A, depth-1)
		if from := r.f.TypeOf(in.A).Bits(); in.Op == ir.SExt && a>>(from-1) != 0 {
			a |= ^ir.LowBits(from)
		}
		return a & ones, isKnown
	case ir.And, ir.Or, ir.Xor, ir.ICmp:
		a, knowsA := r.knownValue(in.A, depth-1)
		b, knowsB := r.knownValue(in.B, depth-1)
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
