package aarch64

import "example.com/sz/translator/internal/mir"

// A field is what ubfm and sbfm do, which are also the shifts by a constant and the extensions: they move width bits
// from one position to another, of which one is zero. The bits below are cleared, and those above are zeros or the
// field's sign.
type field struct {
	from, to, width uint8
	signed          bool
}

// fieldOf decodes an opUbfm or an opSbfm.
func fieldOf(in *mir.Inst) field {
	rotation, highest := uint8(in.Imm()), in.Scale
	if highest >= rotation {
		return field{from: rotation, width: highest - rotation + 1, signed: in.Op == opSbfm}
	}
	return field{to: 8*in.Size - rotation, width: highest + 1, signed: in.Op == opSbfm}
}

// set makes an instruction move this field, in registers of its Size.
func (f field) set(in *mir.Inst) {
	in.Op = withSign(opUbfm, f.signed)
	in.SetImm(int32((f.from - f.to) & (8*in.Size - 1)))
	in.Scale = f.from + f.width - 1
}

func (f field) isShiftLeft(size uint8) bool { return f.to > 0 && f.to+f.width == 8*size }

func (f field) isShiftRight(size uint8) bool { return f.from+f.width == 8*size }

// rightShift is the kind of a field that isShiftRight.
func (f field) rightShift() int32 {
	if f.signed {
		return shiftedRightSigned
	}
	return shiftedRight
}

// isExtension reports whether the field is the low 1, 2 or 4 bytes of its source.
func (f field) isExtension() bool {
	return f.from == 0 && (f.width == 8 || f.width == 16 || f.width == 32)
}
