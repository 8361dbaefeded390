package aarch64

import (
	"math"
	"math/bits"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// This file knows which constants fit in an instruction, and how they are encoded.

// isArithmeticImm reports whether an addition can take n: 12 bits, which may be shifted left by 12.
func isArithmeticImm(n int64) bool { return n&^0xfff == 0 || n&^0xfff000 == 0 }

// encodeLogical returns the fields N, immr and imms for the immediate of a logical operation on size bytes. That
// must repeat an element of 2 to 64 bits, which is a rotated run of ones.
func encodeLogical(n uint64, size uint8) (fields uint32, ok bool) {
	if size == 4 {
		n = n<<32 | n&(1<<32-1)
	}
	if n == 0 || ^n == 0 {
		return 0, false
	}
	// Rotate so that a run of ones starts at bit 0, and the top bit is clear.
	rotation := bits.TrailingZeros64(n & (n + 1))
	normal := bits.RotateLeft64(n, -rotation)
	ones := bits.TrailingZeros64(^normal)
	period := ones + bits.LeadingZeros64(normal)
	if bits.RotateLeft64(n, -period) != n {
		return 0, false
	}
	immr := uint32(-rotation & (period - 1))
	imms := uint32(-2*period|(ones-1)) & 63
	return uint32(period>>6)<<12 | immr<<6 | imms, true
}

func isLogicalImm(n uint64, size uint8) bool {
	_, ok := encodeLogical(n, size)
	return ok
}

// encodeFloat returns the eight bits from which fmov makes a float of size bytes: a sign, three bits of exponent
// and four of fraction.
func encodeFloat(image uint64, size uint8) (imm int32, ok bool) {
	x := math.Float64frombits(image)
	if size == 4 {
		x = float64(math.Float32frombits(uint32(image)))
	}
	image = math.Float64bits(x)
	imm = int32(image>>56&0x80 | image>>48&0x7f)
	return imm, decodeFloat(imm) == x
}

func decodeFloat(imm int32) float64 {
	magnitude := math.Ldexp(float64(16+imm&15), int(imm>>4&7^4)-7)
	return math.Copysign(magnitude, float64(int8(imm)))
}

// fitsScaled reports whether a displacement fits an access of size bytes as an unsigned multiple of the size.
func fitsScaled(disp int32, size uint8) bool {
	return disp&int32(size-1) == 0 && uint32(disp)>>log2(size) < 1<<12
}

// fitsUnscaled reports whether a displacement fits nine signed bits.
func fitsUnscaled(disp int32) bool { return disp >= -256 && disp < 256 }

// fitsPair reports whether a displacement fits an access of two registers of size bytes each.
func fitsPair(disp int32, size uint8) bool {
	return disp&int32(size-1) == 0 && uint32(disp>>log2(size)+64) < 128
}

// excessOf is the part of a displacement that an access of size bytes cannot hold.
func excessOf(disp int32, size uint8) int32 {
	switch {
	case fitsScaled(disp, size) || fitsUnscaled(disp):
		return 0
	case disp&int32(size-1) == 0:
		return disp &^ 0xfff
	}
	return disp
}

// fieldOf decodes an opUbfm or an opSbfm.
func fieldOf(in *mir.Inst) risc.Field {
	rotation, highest := uint8(in.Imm()), in.Scale
	if highest >= rotation {
		return risc.Field{From: rotation, Width: highest - rotation + 1, Signed: in.Op == opSbfm}
	}
	return risc.Field{To: 8*in.Size - rotation, Width: highest + 1, Signed: in.Op == opSbfm}
}

// setField makes an instruction move a field, in registers of its Size.
func setField(in *mir.Inst, f risc.Field) {
	in.Op = risc.WithSign(opUbfm, f.Signed)
	in.SetImm(int32((f.From - f.To) & (8*in.Size - 1)))
	in.Scale = f.From + f.Width - 1
}

// rightShift is the kind of a field that IsShiftRight.
func rightShift(f risc.Field) int32 {
	if f.Signed {
		return shiftedRightSigned
	}
	return shiftedRight
}
