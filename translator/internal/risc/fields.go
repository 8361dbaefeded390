package risc

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// A Field is a move of Width bits from one position to another, of which one is zero. The bits below are cleared, and
// those above are zeros or the field's sign. Shifts by a constant, extensions and masks of low bits are all fields.
type Field struct {
	From, To, Width uint8
	Signed          bool
}

// LeftBy is the shift left of size bytes.
func LeftBy(n, size uint8) Field { return Field{To: n, Width: 8*size - n} }

// IsShiftLeft reports whether the field is one, in a register of size bytes.
func (f Field) IsShiftLeft(size uint8) bool { return f.To > 0 && f.To+f.Width == 8*size }

// IsShiftRight reports whether the field is one, in a register of size bytes.
func (f Field) IsShiftRight(size uint8) bool { return f.From+f.Width == 8*size }

// IsExtension reports whether the field is the low 1, 2 or 4 bytes of its source.
func (f Field) IsExtension() bool {
	return f.From == 0 && (f.Width == 8 || f.Width == 16 || f.Width == 32)
}

// BitsOfResult is how many low bits an unsigned field may set, from a value that has only so many significant ones.
func (f Field) BitsOfResult(bits uint8) uint8 { return f.To + min(f.Width, bits-min(bits, f.From)) }

// preserves reports whether the field leaves unchanged a value that has only so many significant bits.
func (f Field) preserves(bits uint8) bool {
	if f.Signed {
		bits++ // the sign bit must be clear too
	}
	return f.From == 0 && f.To == 0 && bits <= f.Width
}

// After is the one field that does what inner and then f do, in registers of innerSize and size bytes. It also
// returns the size of its own registers, which is zero if there is no such field.
func (f Field) After(inner Field, size, innerSize uint8) (Field, uint8) {
	switch {
	case inner.To != 0:
	case f.IsShiftLeft(size) && inner.From == 0 && (!inner.Signed || innerSize >= size):
		return Field{To: f.To, Width: min(f.Width, inner.Width), Signed: inner.Signed}, size
	case f.To == 0 && !f.Signed && f.From < inner.Width && (!inner.Signed || f.From+f.Width <= inner.Width):
		return Field{From: inner.From + f.From, Width: min(f.Width, inner.Width-f.From)}, innerSize
	}
	return f, 0
}

// Shift selects a shift of a scalar. op is that by a register, which must take its count modulo the width.
func (s *Selector) Shift(op mir.Op, in *ir.Inst) mir.Reg {
	size, width := lower.ALUSize(in.Type), uint8(in.Type.Bits())
	count := &s.F.Insts[in.B]
	switch n := uint8(count.Bits32()) & (width - 1); {
	case count.Op == ir.Const && in.Op == ir.Shl:
		return s.target.MoveField(size, s.Reg(in.A), LeftBy(n, size))
	case count.Op == ir.Const:
		return s.target.MoveField(size, s.Reg(in.A), Field{From: n, Width: width - n, Signed: in.Op == ir.AShr})
	case in.Op == ir.Shl:
		return s.ALU(op, size, s.Reg(in.A), s.ShiftCount(in.B, int(width)))
	}
	return s.ALU(op, size, s.Extended(in.A, in.Op == ir.AShr, size), s.ShiftCount(in.B, int(width)))
}

// Extended implements lower.Values.
func (s *Selector) Extended(v ir.Value, signed bool, size uint8) mir.Reg {
	in := &s.F.Insts[v]
	switch {
	case lower.SizeOf(in.Type) >= size:
		return s.Reg(v)
	case in.Op == ir.Const && signed:
		return s.IntConstant(in.Signed())
	case !signed && (in.Op == ir.Const || in.Op == ir.Load || in.Type == ir.I1 && size == 4):
		// These are zero-extended already.
		return s.Reg(v)
	}
	return s.target.MoveField(size, s.Reg(v), Field{Width: uint8(in.Type.Bits()), Signed: signed})
}

func (s *Selector) intCast(in *ir.Inst) mir.Reg {
	switch {
	case in.Op != ir.Trunc:
		return s.Extended(in.A, in.Op == ir.SExt, lower.ALUSize(in.Type))
	case in.Type == ir.I1:
		return s.target.And(4, s.Reg(in.A), 1)
	}
	return s.Reg(in.A)
}

func (s *Selector) bitcast(in *ir.Inst) mir.Reg {
	from := s.F.TypeOf(in.A)
	a := s.Reg(in.A)
	switch fromInt, toInt := lower.ClassOf(from) == mir.Integer, lower.ClassOf(in.Type) == mir.Integer; {
	case fromInt && !toInt:
		return s.target.ToVector(mir.Float, lower.ALUSize(from), a)
	case toInt && !fromInt:
		return s.target.FromVector(lower.ALUSize(in.Type), a)
	}
	return a
}
