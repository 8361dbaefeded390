// Package simplify rewrites legal IR into cheaper legal IR, in one pass. It expects optimised input, and cleans
// up only what reading and legalizing leave: common subexpressions within a block, addresses in pieces, short
// calls of memcmp, and vectors with wider lanes than their values need. It also sinks the increments of loops,
// and gives their addresses pointers of their own.
package simplify

import (
	"math"
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
)

// A Simplifier keeps its buffers between functions.
type Simplifier struct {
	f      *ir.Func
	target *legalize.Target
	word   ir.Type

	// zero is the one constant of all negations, so that equal ones are common subexpressions.
	zero ir.Value

	oldCode []ir.Value
	// stamp numbers the current block, and is not reset between functions. definedIn has each computation's stamp.
	stamp     uint32
	definedIn []uint32
	// available is a direct-mapped hash table of the block's computations. A collision evicts the older one.
	available [1 << availableBits]struct {
		value ir.Value
		stamp uint32
	}
	// increments are the block's loop increments that are being sunk, and so are not emitted yet.
	increments []ir.Value
	reducer
}

const (
	availableBits = 8
	goldenRatio   = 0x9e3779b1
	maxIncrements = 8
)

// Run simplifies f.
func (s *Simplifier) Run(f *ir.Func, target *legalize.Target) {
	s.f = f
	s.target = target
	s.word = f.Module.Layout.Word
	s.zero = 0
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
			if in := &f.Insts[v]; len(s.increments) == 0 && isKept(in) {
				f.Code = append(f.Code, v)
				continue
			}
			simpler := s.instruction(v)
			if simpler != v {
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
	if target.Addressing.LoopPointers > 0 {
		s.reduceStrength()
	}
}

// markPhiInputs sets ir.FeedsPhi on the additions that may be the increments of loops.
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

// isKept is a quick test for most instructions that stay as they are. It tests the rarest conditions first, and so
// mostly branches alike for all.
func isKept(in *ir.Inst) bool {
	mayBeMemcmp := in.ListLen() == memcmpArguments && in.Type == ir.I32
	return !mayBeMemcmp && !in.Type.IsVector() && !isComputation(in.Op)
}

// instruction emits v and returns it, or returns the value that replaces it.
func (s *Simplifier) instruction(v ir.Value) ir.Value {
	f := s.f
	if len(s.increments) > 0 {
		s.emitIncrementsBefore(v)
	}
	in := &f.Insts[v]
	if in.Op == ir.Call {
		first := ir.Value(len(f.Insts))
		result := s.expandMemcmp(*in)
		if result != 0 {
			f.Inherit(first, v)
			return result
		}
	}
	if in.Type.IsVector() {
		first := ir.Value(len(f.Insts))
		result := s.vectorOperation(*in)
		if result != 0 {
			f.Inherit(first, v)
			return result
		}
		in = &f.Insts[v]
		if in.Op == ir.Shuffle || in.Op == ir.Bitcast {
			return s.shareShuffle(v)
		}
	}
	if !isComputation(in.Op) {
		f.Code = append(f.Code, v)
		return v
	}
	in.A = f.Resolve(in.A)
	in.B = f.Resolve(in.B)
	if in.Op == ir.Offset {
		s.foldAddress(v)
	}
	return s.cse(v)
}

// isComputation reports whether op is a candidate for CSE: an integer operation on A and B. Those on floats
// depend on the dynamic rounding mode, and the selector repeats comparisons at their uses anyway.
func isComputation(op ir.Op) bool { return computations[op] }

var computations = func() (is [math.MaxUint8 + 1]bool) {
	for op := ir.Add; op < ir.FAdd; op++ {
		is[op] = true
	}
	for _, op := range [...]ir.Op{ir.ZExt, ir.SExt, ir.Offset} {
		is[op] = true
	}
	return is
}()

// cse returns an earlier computation of the block that equals v, or else emits v and returns it.
// A loop's increment by a constant is held back for emitIncrementsBefore.
func (s *Simplifier) cse(v ir.Value) ir.Value {
	f := s.f
	in := &f.Insts[v]
	if in.Flags&ir.FeedsPhi != 0 && len(s.increments) < maxIncrements && (in.B == 0 || f.Insts[in.B].Op == ir.Const) {
		s.increments = append(s.increments, v)
		return v
	}
	hash := uint32(in.A)*31 + s.hashOf(in.B)
	hash = hash*31 + uint32(in.Disp())
	hash = hash*31 + uint32(in.Op)
	entry := &s.available[hash*goldenRatio>>(32-availableBits)]
	if entry.stamp == s.stamp && s.areEqual(&f.Insts[entry.value], in) {
		return entry.value
	}
	entry.value = v
	entry.stamp = s.stamp
	f.Code = append(f.Code, v)
	if int(v) < len(s.definedIn) {
		s.definedIn[v] = s.stamp
	}
	return v
}

// areEqual reports whether two computations have the same result. Equal constants may be distinct values.
func (s *Simplifier) areEqual(x, y *ir.Inst) bool {
	if x.Op != y.Op || !x.HasSameAux(y) || x.Type != y.Type || x.A != y.A || x.Disp() != y.Disp() {
		return false
	}
	insts := s.f.Insts
	return x.B == y.B || insts[y.B].Op == ir.Const && insts[x.B] == insts[y.B]
}

func (s *Simplifier) hashOf(v ir.Value) uint32 {
	in := &s.f.Insts[v]
	hash, bits := uint32(v), in.Bits32()
	if in.Op == ir.Const {
		hash = bits
	}
	return hash
}

// emitIncrementsBefore emits the held increments if v uses one, or is a call or a terminator. Sunk that far, an
// increment usually follows the last use of the old value, and the two can share a register.
func (s *Simplifier) emitIncrementsBefore(v ir.Value) {
	f := s.f
	needed := f.Insts[v].Op >= ir.Call
	if !needed {
		f.MapOperands(v, func(operand ir.Value) ir.Value {
			needed = needed || slices.Contains(s.increments, operand)
			return operand
		})
	}
	if needed {
		f.Code = append(f.Code, s.increments...)
		s.increments = s.increments[:0]
	}
}

// emit adds a computation, unless the block has an equal one.
func (s *Simplifier) emit(op ir.Op, t ir.Type, a, b ir.Value) ir.Value {
	return s.cse(s.f.New(ir.Inst{Op: op, Type: t, A: a, B: b}))
}
