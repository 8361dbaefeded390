package risc

import (
	"math/bits"
	"slices"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// This file selects what NEON does alike on both of Arm's machines. An instruction's Size is that of its lanes.

// LaneOps names a target's operations on vectors. Where one has a signed variant, that has the next number.
type LaneOps struct {
	// Direct has the operations of the IR that are one instruction, and Comparisons the predicates that are.
	Direct      []mir.Op
	Comparisons [ir.SLE + 1]mir.Op
	// ShiftLeft and ShiftRight have their count in Imm. ShiftBy has a count for each lane, which is negative for right.
	ShiftLeft, ShiftRight, ShiftBy mir.Op
	// AddPairs makes lanes of twice the Size.
	Negate, Not, CountBits, AddPairs mir.Op
	// ReverseIn16 is followed by the reversals within 32 and 64 bits.
	ReverseIn16 mir.Op
}

// WithSign is the variant of an operation, whose signed one has the next number.
func WithSign(op mir.Op, signed bool) mir.Op {
	if signed {
		return op + 1
	}
	return op
}

// LaneBytes is the size of a scalar, or of a vector's lanes.
func LaneBytes(t ir.Type) uint8 { return uint8(t.Bits() / 8) }

// OnLanes selects a shift, a count of bits, a swap of bytes, or one of the Direct operations.
func (s *Selector) OnLanes(ops *LaneOps, in *ir.Inst) mir.Reg {
	size, a := LaneBytes(in.Type), s.Reg(in.A)
	switch in.Op {
	case ir.Shl, ir.LShr, ir.AShr:
		return s.shiftLanes(ops, in, a)
	case ir.And, ir.Or, ir.Xor:
		size = 1
	case ir.Abs, ir.LeadingZeros:
		return s.Lanes(ops.Direct[in.Op], size, a, 0)
	case ir.PopCount:
		counts := s.Lanes(ops.CountBits, 1, a, 0)
		for narrow := uint8(1); narrow < size; narrow *= 2 {
			counts = s.Lanes(ops.AddPairs, narrow, counts, 0)
		}
		return counts
	case ir.ByteSwap:
		return s.ReverseLanes(ops, 1, size, a)
	}
	return s.Lanes(ops.Direct[in.Op], size, a, s.Reg(in.B))
}

// ReverseLanes reverses the lanes of size bytes within each group of up to eight bytes.
func (s *Selector) ReverseLanes(ops *LaneOps, size, group uint8, r mir.Reg) mir.Reg {
	if size == group {
		return r
	}
	return s.Lanes(ops.ReverseIn16+mir.Op(bits.TrailingZeros8(group)-1), size, r, 0)
}

// shiftLanes shifts right by shifting left by a negative count, unless all lanes have the same constant one.
func (s *Selector) shiftLanes(ops *LaneOps, in *ir.Inst, a mir.Reg) mir.Reg {
	size, signed := LaneBytes(in.Type), in.Op == ir.AShr
	n, isSplat := s.SplatValue(in.B)
	switch count := int32(n) & int32(8*size-1); {
	case isSplat && count == 0:
		return a
	case isSplat && in.Op == ir.Shl:
		return s.WithImm(mir.Vector, ops.ShiftLeft, size, a, 0, count)
	case isSplat:
		return s.WithImm(mir.Vector, WithSign(ops.ShiftRight, signed), size, a, 0, count)
	case in.Op == ir.Shl:
		return s.Lanes(ops.ShiftBy, size, a, s.Reg(in.B))
	}
	return s.Lanes(WithSign(ops.ShiftBy, signed), size, a, s.Lanes(ops.Negate, size, s.Reg(in.B), 0))
}

// CompareLanes returns a mask with all ones in the lanes where p holds.
func (s *Selector) CompareLanes(ops *LaneOps, p ir.Pred, size uint8, a, b mir.Reg) mir.Reg {
	switch {
	case ops.Comparisons[p] != 0:
		return s.Lanes(ops.Comparisons[p], size, a, b)
	case ops.Comparisons[p.Swapped()] != 0:
		return s.Lanes(ops.Comparisons[p.Swapped()], size, b, a)
	case p == ir.FFalse:
		return s.target.VectorConstant([16]byte{})
	case p == ir.FONE || p == ir.FORD:
		// The bits of a predicate are the relations that it accepts.
		less := s.CompareLanes(ops, ir.FOLT, size, a, b)
		return s.Lanes(ops.Direct[ir.Or], 1, less, s.CompareLanes(ops, p&^ir.FOLT, size, a, b))
	}
	return s.Lanes(ops.Not, 1, s.CompareLanes(ops, p.Inverse(), size, a, b), 0)
}

// A TargetCall is a call of one of the target's own intrinsics.
type TargetCall struct {
	Name          string
	Args, Results []ir.Value
	// IsShort is set if the last vector in the name has 64 bits. Such a vector is the low half of a register, whose
	// high half is undefined.
	IsShort bool
}

var shortVectors = []string{"v8i8", "v4i16", "v2i32", "v2f32", "v1i64", "v1f64"}

// TargetCallAt describes v, which is such a call. The result is valid until the next call is selected.
func (s *Selector) TargetCallAt(v ir.Value) TargetCall {
	in := &s.F.Insts[v]
	c := TargetCall{Name: s.F.GlobalAt(s.F.Insts[in.A].Global()).Name}
	c.Args, c.Results = s.F.List(in), s.ResultsOf(v, &s.single)
	for suffix := range strings.SplitSeq(c.Name, ".") {
		if len(suffix) > 1 && suffix[0] == 'v' && suffix[1] <= '9' {
			c.IsShort = slices.Contains(shortVectors, suffix)
		}
	}
	return c
}

// Require rejects a call whose operands are not those of its instruction.
func (c *TargetCall) Require(holds bool) {
	if !holds {
		ir.FailUnsupported("the intrinsic %s", c.Name)
	}
}

// AreOfClass reports whether there are n values, all in registers of a class.
func (s *Selector) AreOfClass(class mir.RegClass, values []ir.Value, n int) bool {
	isOther := func(v ir.Value) bool { return lower.ClassOf(s.F.TypeOf(v)) != class }
	return len(values) == n && !slices.ContainsFunc(values, isOther)
}
