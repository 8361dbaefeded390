package lower

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file answers the questions that every selector asks about values.

// Reg returns a register that holds v. Materializing a constant may clobber the flags or call a function,
// so get all operands before setting the flags or copying to physical registers.
func (b *Builder) Reg(v ir.Value) mir.Reg {
	if r := b.Regs[v]; r != 0 {
		return r
	}
	return b.target.Materialize(v)
}

// Immediate returns v as an immediate operand, if it is an integer constant that fits.
func (b *Builder) Immediate(v ir.Value) (imm int32, ok bool) {
	in := &b.F.Insts[v]
	if in.Op != ir.Const || !in.Type.IsInt() {
		return 0, false
	}
	if in.Type == ir.I1 {
		return int32(in.Bits32()), true
	}
	n := in.Signed()
	return int32(n), n == int64(int32(n))
}

// IsInEBB reports whether v was computed in the current EBB. Folding an older value would keep its
// operands live across EBBs.
func (b *Builder) IsInEBB(v ir.Value) bool { return b.Regs[v] >= b.ebbStart }

// IsInBlock reports whether v was computed in the current block.
func (b *Builder) IsInBlock(v ir.Value) bool { return b.Regs[v] >= b.blockStart }

// IsConstant reports whether v is the scalar constant with these bits.
func (b *Builder) IsConstant(v ir.Value, bits uint64) bool {
	return b.F.Insts[v].Op == ir.Const && b.F.Insts[v].Bits() == bits
}

// CanRecompare reports whether to repeat a comparison rather than test its result. With a constant operand
// that takes no more registers, even in another EBB.
func (b *Builder) CanRecompare(comparison ir.Value) bool {
	return b.IsInEBB(comparison) || b.Optimizes && b.F.Insts[b.F.Insts[comparison].B].Op == ir.Const
}

// ConstantArgument is an operand that must be a constant from zero to a limit.
func (b *Builder) ConstantArgument(v ir.Value, limit int32) int32 {
	n, ok := b.Immediate(v)
	if !ok || n < 0 || n > limit {
		ir.FailUnsupported("an intrinsic's operand that is not a constant from 0 to %d", limit)
	}
	return n
}

// Contains reports whether the function has an instruction with this operation and these flags.
func (b *Builder) Contains(op ir.Op, flags ir.Flags) bool {
	for _, v := range b.F.Code {
		if in := &b.F.Insts[v]; in.Op == op && in.Flags&flags == flags {
			return true
		}
	}
	return false
}

// ClassOf is the class of the registers that hold a legal type.
func ClassOf(t ir.Type) mir.RegClass {
	switch {
	case t.IsVector() && t.TotalBits() > 128:
		return mir.Wide
	case t == ir.F80:
		return mir.Extended
	case t.IsVector() || t.Bits() > 64:
		return mir.Vector
	case t.IsInt():
		return mir.Integer
	}
	return mir.Float
}

// SizeOf is the width of an integer in memory and in comparisons.
func SizeOf(t ir.Type) uint8 { return uint8(t.Bytes()) }

// ALUSize is the width of the arithmetic on an integer.
func ALUSize(t ir.Type) uint8 {
	if t == ir.I64 {
		return 8
	}
	return 4
}

// IsMaskKeeping reports whether an instruction is an "and" with a constant that has all the given bits.
func (b *Builder) IsMaskKeeping(in *ir.Inst, kept uint32) bool {
	if in.Op != ir.And {
		return false
	}
	mask := &b.F.Insts[in.B]
	return mask.Op == ir.Const && mask.Bits32()&kept == kept
}

// ShiftCount skips the extensions and masks of a count that a 32- or 64-bit shift ignores anyway, on a machine
// that takes the count modulo the width.
func (b *Builder) ShiftCount(v ir.Value, width int) mir.Reg {
	for b.Optimizes && width >= 32 && b.IsInEBB(v) {
		in := &b.F.Insts[v]
		if in.Op != ir.ZExt && !b.IsMaskKeeping(in, uint32(width-1)) {
			break
		}
		v = in.A
	}
	return b.Reg(v)
}

// InsertedAt matches a vector that is an InsertLane at a given lane, in the current EBB. It returns that
// instruction's scalar and vector operands, or zeros.
func (b *Builder) InsertedAt(vector ir.Value, lane uint64) (scalar, before ir.Value) {
	if in := &b.F.Insts[vector]; in.Op == ir.InsertLane && b.IsInEBB(vector) && b.IsConstant(in.C, lane) {
		return in.B, in.A
	}
	return 0, 0
}
