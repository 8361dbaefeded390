package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file encodes with VEX, which takes the place of the mandatory prefix, REX and the opcode's escape bytes.
// It adds a register operand, vvvv, and the bit L for 256 bits. R, X, B and vvvv are stored inverted.
//
//	c5  R vvvv L pp                 if X, B and W are clear and the escape is 0f
//	c4  R X B map  W vvvv L pp

const (
	shortVEX = 0xc5
	longVEX  = 0xc4
	vexW     = 0x80
	vexVVVV  = 0x78
	vexL     = 0x04
	vexMap0F = 1
)

// usesVEX reports whether an operation is encoded with VEX, in a function that has AVX or not.
func (e *encoding) usesVEX(hasAVX bool) bool {
	return e.forms > legacy && (hasAVX || e.forms&legacy == 0)
}

// isWide reports whether an instruction has the VEX.256 form.
func (e *encoding) isWide(in *mir.Inst) bool { return in.Size == 32 || e.forms == vex256 }

func isUpperReg(r mir.Reg) bool { return r != 0 && hwEncoding(r) >= 8 }

// upperBit is 1 for such a register.
func upperBit(r mir.Reg) (bit byte) {
	if isUpperReg(r) {
		bit = 1
	}
	return bit
}

// vexOperands gives the registers in the reg, vvvv and r/m fields. vvvv is zero if there is no such operand.
func (e *encoding) vexOperands(in *mir.Inst) (reg, vvvv, rm mir.Reg) {
	reg, rm = e.operands(in)
	switch e.vvvv {
	case firstSource, lastSource:
		vvvv = in.Use[0]
	case thirdRegister:
		vvvv = in.Use[2]
	case destination:
		if e.place == onlyRegister {
			return 0, in.Def, in.Use[0]
		}
		return 0, in.Def, in.Use[1]
	}
	return reg, vvvv, rm
}

// putVEX encodes an instruction with VEX. It may commute it, to get the short prefix.
func (a *assembler) putVEX(in *mir.Inst, e *encoding) {
	if in.Size == 32 && e.forms&vex256 == 0 {
		ir.FailInternal("%s has no form for 256 bits", e.name)
	}
	inRegister := in.Mode == mir.NoMemory
	if inRegister && e.traits&mir.Commutes != 0 && isUpperReg(in.Use[1]) && !isUpperReg(in.Use[0]) {
		in.Use[0], in.Use[1] = in.Use[1], in.Use[0]
	}
	reg, vvvv, rm := e.vexOperands(in)
	opcode := byte(e.opcode)
	if e.quirk == reversibleMove && inRegister && isUpperReg(rm) && !isUpperReg(reg) {
		opcode++
		reg, rm = rm, reg
	}
	index := mir.Reg(0)
	if !inRegister {
		rm = in.Use[1]
		if !e.hasThirdRegister() {
			index = in.Use[2]
		}
	}
	regField := e.extension
	switch e.layout {
	case bare:
		reg, rm = 0, 0
	case extended:
		reg = 0
	default:
		regField = hwEncoding(reg) & 7
	}

	base := len(a.Bytes)
	out := a.Bytes[base : base+maxInstBytes]
	n := 0
	if in.Mode == atTCB {
		out[0] = a.threadSegment().prefix
		n++
	}
	uppers := upperBit(reg)<<7 | upperBit(index)<<6 | upperBit(rm)<<5
	first, second := e.vexBytes(in, vvvv)
	n += putVEXBytes(out[n:], first|^uppers&0xe0, second)
	out[n] = opcode
	n++
	immediateBytes := 0
	if e.immediate != noImmediate {
		immediateBytes = 1
	}
	switch {
	case e.layout == bare:
	case inRegister:
		out[n] = modRegister | regField<<3 | hwEncoding(rm)&7
		n++
	case index == in.Use[2]:
		n += a.putAddress(out[n:], uint32(base+n), in, regField<<3, immediateBytes)
	default:
		address := *in
		address.Use[2] = index
		n += a.putAddress(out[n:], uint32(base+n), &address, regField<<3, immediateBytes)
	}
	out[n] = byte(e.immediateOf(in))
	if e.immediate == immRegister {
		out[n] = hwEncoding(in.Use[2]) << 4
	}
	a.Bytes = a.Bytes[:base+n+immediateBytes]
}

// vexBytes is the last two of the long prefix, without R, X and B.
func (e *encoding) vexBytes(in *mir.Inst, vvvv mir.Reg) (first, second byte) {
	first = vexMap0F
	switch e.opcode >> 8 {
	case 0x0f38:
		first = 2
	case 0x0f3a:
		first = 3
	}
	second = vexVVVV
	if vvvv != 0 {
		second ^= hwEncoding(vvvv) << 3
	}
	switch e.prefix {
	case 0x66:
		second |= 1
	case 0xf3:
		second |= 2
	case 0xf2:
		second |= 3
	}
	if e.isWide(in) {
		second |= vexL
	}
	if e.is64(in) || e.sizing == alwaysVEXW {
		second |= vexW
	}
	return first, second
}

// putVEXBytes takes the last two of the long prefix, and writes the short one if it can. It returns the length.
func putVEXBytes(out []byte, first, second byte) int {
	const plainXAndB = 0x60
	if first&0x7f == plainXAndB|vexMap0F && second&vexW == 0 {
		out[0], out[1] = shortVEX, first&0x80|second
		return 2
	}
	out[0] = longVEX
	out[1], out[2] = first, second
	return 3
}
