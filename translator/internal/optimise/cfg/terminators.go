// This file makes terminators simpler, one block at a time.

package cfg

import (
	"slices"

	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// FoldBranches turns branches and switches on constants into jumps.
func FoldBranches(f *edit.Func) {
	for _, b := range f.Order {
		foldConstantTerminator(f, b)
	}
}

func foldConstantTerminator(f *edit.Func, b ir.Block) {
	end := f.Terminator(b)
	if end.Op != ir.Branch && end.Op != ir.Switch {
		return
	}
	if on := &f.Insts[f.Resolve(end.A)]; on.Op == ir.Const {
		f.SetTerminator(b, ir.MakeJump(f.TargetFor(end, on.Bits())))
	}
}

func (s *Simplifier) foldTerminators() {
	f := s.f
	s.exceptions = s.exceptions[:0]
	for _, b := range f.Order {
		s.removeTrivialPhis(b)
		foldConstantTerminator(f, b)
		switch f.Terminator(b).Op {
		case ir.Branch:
			s.foldBranch(b)
		case ir.Switch:
			s.foldSwitch(b)
		case ir.InvokeJump:
			s.foldInvoke(b)
		}
	}
	// The phi of an inner loop may have been all that fed one of an outer loop.
	for _, b := range slices.Backward(f.Order) {
		if f.Graph().StartsCycle(b) {
			s.removeTrivialPhis(b)
		}
	}
}

// removeTrivialPhis replaces those that merge a value only with themselves.
func (s *Simplifier) removeTrivialPhis(b ir.Block) {
	f := s.f
	for _, v := range f.Phis(b) {
		if f.Insts[v].Op != ir.Phi {
			continue
		}
		inputs := f.List(&f.Insts[v])
		only := f.Resolve(inputs[0])
		differs := func(input ir.Value) bool { return f.Resolve(input) != only && f.Resolve(input) != v }
		if !slices.ContainsFunc(inputs[1:], differs) {
			f.Replace(v, only)
		}
	}
}

// cutAfterNoReturn ends a block after a call that does not return.
func (s *Simplifier) cutAfterNoReturn(b ir.Block) {
	f := s.f
	code := f.BlockCode(b)
	for i, v := range code {
		in := &f.Insts[v]
		if in.Op != ir.Call || in.Flags&ir.MustTail != 0 || f.CallFacts(in)&ir.NoReturn == 0 {
			continue
		}
		switch next := &f.Insts[code[i+1]]; next.Op {
		case ir.Unreachable, ir.AsmJump:
		case ir.InvokeJump:
			if to := next.Target(); !s.isUnreachable(to) {
				f.Redirect(b, to, f.NewBlock(ir.Inst{Op: ir.Unreachable}))
			}
		default:
			*next = ir.Inst{Op: ir.Unreachable}
			f.SetCode(b, code[:i+2])
		}
		return
	}
}

// isUnreachable reports whether a block has nothing but that terminator.
func (s *Simplifier) isUnreachable(b ir.Block) bool {
	return s.f.Insts[s.f.BlockCode(b)[0]].Op == ir.Unreachable
}

func (s *Simplifier) foldBranch(b ir.Block) {
	f := s.f
	end := f.Terminator(b)
	switch condition := &f.Insts[end.A]; {
	case end.Then() == end.Else(), s.isUnreachable(end.Else()):
		f.SetTerminator(b, ir.MakeJump(end.Then()))
	case s.isUnreachable(end.Then()):
		f.SetTerminator(b, ir.MakeJump(end.Else()))
	case condition.Op == ir.Xor && f.Insts[condition.B].Op == ir.Const && f.Insts[condition.B].Bits() == 1:
		inverse := ir.MakeBranch(condition.A, end.Else(), end.Then())
		if end.Odds() != 0 {
			inverse.SetOdds(ir.MaxOdds - end.Odds() + 1)
		}
		f.SetTerminator(b, inverse)
	default:
		s.foldRepeatedTest(b)
	}
}

// foldRepeatedTest decides a branch whose block is entered only by one on the same condition.
func (s *Simplifier) foldRepeatedTest(b ir.Block) {
	f := s.f
	preds := f.Graph().Preds(b)
	if len(preds) != 1 {
		return
	}
	end, before := f.Terminator(b), f.Terminator(preds[0])
	switch {
	case before.Op != ir.Branch || before.A != end.A || before.Then() == before.Else():
	case before.Then() == b:
		f.SetTerminator(b, ir.MakeJump(end.Then()))
	case before.Else() == b:
		f.SetTerminator(b, ir.MakeJump(end.Else()))
	}
}

func (s *Simplifier) foldInvoke(b ir.Block) {
	f := s.f
	call := &f.Insts[f.End(b)]
	if f.CallFacts(call)&ir.NoUnwind != 0 || s.onlyResumes(f.Terminator(b).UnwindTarget()) {
		call.Flags &^= ir.Unwinds
		f.Changed()
	}
}
