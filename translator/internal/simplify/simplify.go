// Package simplify rewrites legal IR into cheaper legal IR, in one walk. It expects input that an
// optimiser has been over, and deals with what reading and legalizing leave: repeated address
// arithmetic, addresses in pieces, short comparisons of memory, and vectors with wider lanes than their values need.
package simplify

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
)

// A Simplifier keeps its buffers between functions.
type Simplifier struct {
	f      *ir.Func
	target *legalize.Target
	word   ir.Type

	// zero is one constant for all negations, so that they can be shared.
	zero ir.Value

	oldCode []ir.Value
	// stamp tells the block at hand from all earlier ones, and definedIn gives a value's.
	stamp     uint32
	definedIn []uint32
	// known is a hash table of the block's computations. A collision loses the older one.
	known [1 << knownBits]struct {
		value ir.Value
		stamp uint32
	}
	// steps are the block's increments that wait for their first use.
	steps []ir.Value
}

const knownBits, maxSteps = 8, 8

// Run simplifies f.
func (s *Simplifier) Run(f *ir.Func, target *legalize.Target) {
	s.f, s.target, s.word, s.zero = f, target, f.Module.Layout.Word, 0
	s.definedIn = arena.Remake(s.definedIn, len(f.Insts))
	s.markPhiInputs()
	s.oldCode, f.Code = f.Code, s.oldCode[:0]
	replaced := false
	for _, b := range f.Order {
		span := &f.Blocks[b]
		code := s.oldCode[span.Start:span.End]
		s.stamp++
		span.Start = uint32(len(f.Code))
		for _, v := range code {
			if simpler := s.instruction(v); simpler != v {
				f.Insts[simpler].Flags |= f.Insts[v].Flags & ir.FeedsPhi
				f.Replace(v, simpler)
				replaced = true
			}
		}
		span.End = uint32(len(f.Code))
	}
	if replaced {
		f.ResolveCopies()
	}
}

func (s *Simplifier) markPhiInputs() {
	f := s.f
	for _, b := range f.Order {
		for _, v := range f.BlockCode(b) {
			if f.Insts[v].Op != ir.Phi {
				break
			}
			for _, input := range f.List(&f.Insts[v]) {
				if in := &f.Insts[input]; in.Op == ir.Add || in.Op == ir.Offset {
					in.Flags |= ir.FeedsPhi
				}
			}
		}
	}
}

// instruction emits v, or gives the value that replaces it.
func (s *Simplifier) instruction(v ir.Value) ir.Value {
	f := s.f
	if len(s.steps) > 0 {
		s.emitStepsBefore(v)
	}
	in := &f.Insts[v]
	if in.Op == ir.Call {
		if result := s.compareMemory(*in); result != 0 {
			return result
		}
	}
	if in.Type.IsVector() {
		if result := s.vectorOperation(*in); result != 0 {
			return result
		}
		in = &f.Insts[v]
	}
	if !isComputation(in.Op) {
		f.Code = append(f.Code, v)
		return v
	}
	in.A = f.Resolve(in.A)
	if in.Op.IsBinary() || in.Op == ir.Offset {
		in.B = f.Resolve(in.B)
	}
	if in.Op == ir.Offset {
		s.inferAddress(v)
	}
	return s.share(v)
}

// isComputation is true of integer operations on A and B. Those on floats depend on the rounding
// mode of the moment, and comparisons are repeated where they are used.
func isComputation(op ir.Op) bool {
	return op >= ir.Add && op < ir.FAdd || op == ir.ZExt || op == ir.SExt || op == ir.Offset
}

// share gives an earlier computation of the block that equals v, or else emits v.
func (s *Simplifier) share(v ir.Value) ir.Value {
	f := s.f
	in := &f.Insts[v]
	if in.Flags&ir.FeedsPhi != 0 && len(s.steps) < maxSteps && (in.B == 0 || f.Insts[in.B].Op == ir.Const) {
		s.steps = append(s.steps, v)
		return v
	}
	const goldenRatio = 0x9e3779b1
	entry := &s.known[(((uint32(in.A)*31+s.hashOf(in.B))*31+uint32(in.Disp()))*31+uint32(in.Op))*goldenRatio>>(32-knownBits)]
	if entry.stamp == s.stamp {
		old := &f.Insts[entry.value]
		if old.Op == in.Op && old.HasSameAux(in) && old.Type == in.Type && old.A == in.A && old.Disp() == in.Disp() &&
			(old.B == in.B || f.Insts[in.B].Op == ir.Const && f.Insts[old.B] == f.Insts[in.B]) {
			return entry.value
		}
	}
	entry.value, entry.stamp = v, s.stamp
	f.Code = append(f.Code, v)
	if int(v) < len(s.definedIn) {
		s.definedIn[v] = s.stamp
	}
	return v
}

func (s *Simplifier) hashOf(v ir.Value) uint32 {
	if in := &s.f.Insts[v]; in.Op == ir.Const {
		return in.Bits32()
	}
	return uint32(v)
}

// emitStepsBefore emits the increments that v needs. Left until then, an increment usually comes
// after the last use of the old value, and the two can share a register.
func (s *Simplifier) emitStepsBefore(v ir.Value) {
	f := s.f
	op := f.Insts[v].Op
	needed := op >= ir.Call
	if !needed {
		f.MapOperands(v, func(operand ir.Value) ir.Value {
			for _, step := range s.steps {
				needed = needed || step == operand
			}
			return operand
		})
	}
	if needed {
		f.Code, s.steps = append(f.Code, s.steps...), s.steps[:0]
	}
}

func (s *Simplifier) emit(op ir.Op, t ir.Type, a, b ir.Value) ir.Value {
	return s.share(s.f.New(ir.Inst{Op: op, Type: t, A: a, B: b}))
}
