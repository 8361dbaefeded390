// Aggressive dead code elimination takes everything for dead until an effect needs it, so cycles of phis go too.
//
// The branches of a loop are live only if something in it is, provided that it ends and has one exit. Other branches
// always stay: once their arms are empty, simplifycfg removes them.

package optimise

import (
	"slices"

	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/optimise/loop"
)

type sweeper struct {
	f     *edit.Func
	live  []bool
	stack []ir.Value
	// idle has, for each block, the loop around it that nothing needs so far. It is empty if there is none.
	idle []*analysis.Loop
}

func (s *sweeper) Run(f *edit.Func) {
	s.f = f
	s.live = arena.Remake(s.live, len(f.Insts))
	s.findIdleLoops()
	for _, v := range f.Code {
		in := &f.Insts[v]
		if f.EffectsOf(in)&(ir.WritesMemory|ir.IsObservable) != 0 && !isLifeMark(in.Op) && s.idleLoopOf(v) == nil {
			s.mark(v)
		}
	}
	s.propagate()
	for _, v := range f.Code {
		in := &f.Insts[v]
		switch {
		case s.live[v], isLifeMark(in.Op) && s.live[in.A]:
		case !in.Op.IsTerminator():
			f.Remove(v)
		case s.idleLoopOf(v).Header == f.BlockOf(v):
			l := s.idleLoopOf(v)
			from, to := loop.OnlyExit(f, l)
			f.RenamePredecessor(to, from, l.Header)
			f.SetTerminator(l.Header, ir.MakeJump(to))
		}
	}
}

func (s *sweeper) idleLoopOf(v ir.Value) *analysis.Loop {
	if len(s.idle) == 0 {
		return nil
	}
	return s.idle[s.f.BlockOf(v)]
}

// findIdleLoops finds the innermost loops that have no effects, have one exit, and end.
func (s *sweeper) findIdleLoops() {
	f := s.f
	s.idle = s.idle[:0]
	if !f.HasCycles() {
		return
	}
	loops := f.Loops().All
	for i := range loops {
		l := &loops[i]
		if !l.IsInnermost || slices.ContainsFunc(l.Blocks, s.hasEffects) {
			continue
		}
		if from, _ := loop.OnlyExit(f, l); from == analysis.None || !loop.Ends(f, l) {
			continue
		}
		if len(s.idle) == 0 {
			s.idle = arena.Remake(s.idle, len(f.Blocks))
		}
		for _, b := range l.Blocks {
			s.idle[b] = l
		}
	}
}

func (s *sweeper) hasEffects(b ir.Block) bool {
	for _, v := range s.f.BlockCode(b) {
		in := &s.f.Insts[v]
		isBranch := in.Op == ir.Jump || in.Op == ir.Branch || in.Op == ir.Switch
		if !isBranch && s.f.EffectsOf(in)&(ir.WritesMemory|ir.IsObservable) != 0 {
			return true
		}
	}
	return false
}

func (s *sweeper) mark(v ir.Value) {
	if !s.live[v] {
		s.live[v] = true
		if !s.f.Insts[v].Op.IsConstant() {
			s.stack = append(s.stack, v)
		}
	}
}

func (s *sweeper) propagate() {
	f := s.f
	var buffer [3]ir.Value
	for len(s.stack) > 0 {
		v := s.stack[len(s.stack)-1]
		s.stack = s.stack[:len(s.stack)-1]
		fixed, list := f.Operands(&f.Insts[v], &buffer)
		for _, operand := range fixed {
			s.mark(operand)
		}
		for _, operand := range list {
			s.mark(operand)
		}
		if l := s.idleLoopOf(v); l != nil {
			for _, b := range l.Blocks {
				s.idle[b] = nil
				s.mark(f.End(b))
			}
		}
	}
}
