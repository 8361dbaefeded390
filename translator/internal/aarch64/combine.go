package aarch64

import (
	"math/bits"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// These are the folds of package risc's combiner:
//
//	x = lsl b, 2; y = add a, x       =>  y = add a, b, lsl 2
//	x = mul a, b; y = add x, c       =>  y = madd a, b, c
//	x = lsr a, 4; y = and x, 0xff    =>  y = ubfx a, 4, 8
//	x = ldrb [p]; y = sxtb x         =>  y = ldrsb [p]
//
// It also drops extensions of values that are already extended.

// A combiner implements risc.Folds.
type combiner struct{ risc.Combiner }

// Fold implements risc.Folds.
func (c *combiner) Fold(in *mir.Inst) {
	switch in.Op {
	case opUbfm, opSbfm:
		c.combineField(in)
	case opMul:
		c.foldExtensionsIntoProduct(in)
	case opAdd, opSub, opCmp, opAnd, opOrr, opEor:
		if in.Scale != 0 {
			return
		}
		folded := c.foldOperand(in)
		if !folded && in.Op != opSub && in.Op != opCmp {
			in.Use[0], in.Use[1] = in.Use[1], in.Use[0]
			c.foldOperand(in)
		}
	case opEorLanes:
		c.foldBlend(in)
	case opAddLanes, opMulLanes:
		c.foldLanes(in)
	}
}

// IsWorthSharing implements risc.Folds.
func (*combiner) IsWorthSharing(in *mir.Inst) bool {
	isSum := in.Op >= opAdd && in.Op <= opSubImm
	return isSum || in.Op == opUbfm || in.Op == opSbfm || in.Op == opThreadPointer || in.Op == opTLSAdd
}

// IsCheapConstant implements risc.Folds.
func (*combiner) IsCheapConstant(in *mir.Inst) bool {
	return in.Op == opMovi || in.Op == risc.Constant && in.Imm64()>>16 == 0
}

// singleField is the field that Single(r) moves. Its width is zero if r has another definition.
func (c *combiner) singleField(r mir.Reg) (*mir.Inst, risc.Field) {
	if def := c.Single(r); def != nil && (def.Op == opUbfm || def.Op == opSbfm) {
		return def, fieldOf(def)
	}
	return nil, risc.Field{}
}

// BitsOfResult implements risc.Folds.
func (c *combiner) BitsOfResult(in *mir.Inst) uint8 {
	a, b := c.SignificantBits(in.Use[0]), c.SignificantBits(in.Use[1])
	n := uint8(64)
	switch in.Op {
	case opLoad, opLdar, opUmov:
		return 8 * in.Size
	case opLoadSigned4:
		return 32
	case risc.Constant, opAndImm:
		n = uint8(bits.Len64(uint64(in.Imm64())))
	case opUbfm:
		n = fieldOf(in).BitsOfResult(a)
	case opAnd, opBic, opLsr, opUdiv:
		n = a
	case opCsel:
		n = max(a, b)
	case opCsinc:
		n = max(a, b+1)
	case opOrr, opEor:
		if in.Imm() == shiftedLeft {
			n = max(a, b+in.Scale)
		}
	case opClz:
		n = 7
	}
	if in.Op >= opAdd && in.Op < opLoad {
		n = min(n, 8*in.Size)
	}
	return n
}

func (c *combiner) combineField(in *mir.Inst) {
	f, source := fieldOf(in), in.Use[0]
	if c.DropExtension(in, source, f, opLoadSigned4+mir.Op(in.Size/8)) {
		return
	}
	def, inner := c.singleField(source)
	if def == nil {
		return
	}
	if both, size := f.After(inner, in.Size, def.Size); size != 0 {
		in.Size, in.Use[0] = size, def.Use[0]
		setField(in, both)
		*def = mir.Inst{}
	}
}

// foldExtensionsIntoProduct multiplies two extended halves with one instruction.
func (c *combiner) foldExtensionsIntoProduct(in *mir.Inst) {
	defA, a := c.singleField(in.Use[0])
	defB, b := c.singleField(in.Use[1])
	isWord := a == risc.Field{Width: 32} || a == risc.Field{Width: 32, Signed: true} && defA.Size == 8
	if in.Size == 8 && isWord && a == b && defA.Size == defB.Size {
		in.Op = risc.WithSign(opUmaddl, a.Signed)
		in.Use[0], in.Use[1] = defA.Use[0], defB.Use[0]
		*defA, *defB = mir.Inst{}, mir.Inst{}
	}
}

// foldOperand folds the definition of an operation's second operand, and reports whether it could.
func (c *combiner) foldOperand(in *mir.Inst) bool {
	def := c.Single(in.Use[1])
	if def == nil {
		return false
	}
	isLogic, isSum := in.Op >= opAnd, in.Op == opAdd || in.Op == opSub
	switch {
	case def.Op == opUbfm || def.Op == opSbfm:
		if !foldField(in, def, isLogic) {
			return false
		}
	case def.Op == opMul && isSum && def.Size >= in.Size:
		in.Op = opMadd + (in.Op-opAdd)/(opSub-opAdd)
		in.Use = [3]mir.Reg{def.Use[0], def.Use[1], in.Use[0]}
	case (def.Op == opUmaddl || def.Op == opSmaddl) && def.Use[2] == zeroReg && in.Op == opAdd && in.Size == 8:
		in.Op = def.Op
		in.Use = [3]mir.Reg{def.Use[0], def.Use[1], in.Use[0]}
	case def.Op == opOrn && def.Use[0] == zeroReg && isLogic && def.Size >= in.Size:
		in.Op = invertedForm(in.Op)
		in.Use[1] = def.Use[1]
	case def.Op == opCsinc && def.Use == [3]mir.Reg{} && in.Op == opAdd && c.DefAfter(in.Use[1], c.FlagsSince) != nil:
		in.Op = opCsinc
		in.Use[1] = in.Use[0]
		in.SetCond(def.Cond())
	default:
		return false
	}
	*def = mir.Inst{}
	return true
}

// foldField makes an operand a shifted or an extended register, and reports whether it could.
func foldField(in, def *mir.Inst, isLogic bool) bool {
	f := fieldOf(def)
	// In the extended form, the number of the zero register means sp.
	canExtend := !isLogic && in.Use[0] != zeroReg && f.IsExtension() && f.To <= 4
	switch {
	case f.IsShiftLeft(def.Size) && def.Size >= in.Size && f.To < 8*in.Size:
		in.Scale = f.To
	case f.IsShiftRight(def.Size) && def.Size == in.Size:
		in.Scale = f.From
		in.SetImm(rightShift(f))
	case canExtend && (def.Size >= in.Size || !f.Signed):
		in.Op = extendedForm(in.Op)
		in.Scale = f.To
		in.SetImm(extension(f.Width/8, f.Signed))
	default:
		return false
	}
	in.Use[1] = def.Use[0]
	return true
}

// foldBlend makes one instruction of b ^ (mask & (a ^ b)), which is how the legalizer selects lanes.
func (c *combiner) foldBlend(in *mir.Inst) {
	and := c.Single(in.Use[1])
	if and == nil || and.Op != opAndLanes {
		return
	}
	xor := c.Single(and.Use[1])
	if xor == nil || xor.Op != opEorLanes || xor.Use[1] != in.Use[0] {
		return
	}
	c.DropUse(in.Use[0])
	in.Op = opBsl
	in.Use = [3]mir.Reg{and.Use[0], xor.Use[0], xor.Use[1]}
	*and, *xor = mir.Inst{}, mir.Inst{}
}

// foldLanes folds extensions into a sum or a product of vectors, and a product into a sum.
func (c *combiner) foldLanes(in *mir.Inst) {
	isExtension := func(def *mir.Inst) bool {
		return def != nil && (def.Op == opUshll || def.Op == opSshll) && 2*def.Size == in.Size && def.Imm() == 0
	}
	a, b := c.Single(in.Use[0]), c.Single(in.Use[1])
	if in.Op == opMulLanes {
		if isExtension(a) && isExtension(b) && a.Op == b.Op && a.Scale == b.Scale {
			in.Op = risc.WithSign(opUmull, a.Op == opSshll)
			in.Size, in.Scale = a.Size, a.Scale
			in.Use[0], in.Use[1] = a.Use[0], b.Use[0]
			*a, *b = mir.Inst{}, mir.Inst{}
		}
		return
	}
	for i, def := range [...]*mir.Inst{b, a} {
		switch other := in.Use[i]; {
		case isExtension(def):
			in.Op = risc.WithSign(opUaddw, def.Op == opSshll)
			in.Size, in.Scale = def.Size, def.Scale
			in.Use[0], in.Use[1] = other, def.Use[0]
		case def != nil && def.Op == opMulLanes && def.Size == in.Size:
			in.Op = opMla
			in.Use = [3]mir.Reg{other, def.Use[0], def.Use[1]}
		default:
			continue
		}
		*def = mir.Inst{}
		return
	}
}
