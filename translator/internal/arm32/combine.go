package arm32

import (
	"math/bits"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// These are the folds of package risc's combiner:
//
//	x = lsl b, 2; y = add a, x       =>  y = add a, b, lsl 2
//	x = mul a, b; y = add x, c       =>  y = mla a, b, c
//	x = mvn b; y = and a, x          =>  y = bic a, b
//	x = lsr a, 4; y = and x, 0xff    =>  y = ubfx a, 4, 8
//	x = ldrb [p]; y = sxtb x         =>  y = ldrsb [p]
//	x = add p, i; y = ldr [x]        =>  y = ldr [p, i]
//
// It also drops extensions of values that are already extended.

// A combiner implements risc.Folds.
type combiner struct{ risc.Combiner }

// swapped has, for an operation that can take its operands in either order, that for the other order.
var swapped = [firstImmediateForm]mir.Op{opAdd: opAdd, opSub: opRsb, opAnd: opAnd, opOrr: opOrr, opEor: opEor}

// Fold implements risc.Folds.
func (c *combiner) Fold(in *mir.Inst) {
	switch in.Op {
	case opMov, opUbfx, opSbfx:
		c.combineField(in)
	case opAdd, opSub, opAnd, opOrr, opEor, opCmp, opMvn, opMovIf, opAdc, opAdds:
		if in.Scale != 0 || c.foldOperand(in) || swapped[in.Op] == mir.Nop {
			return
		}
		other := *in
		other.Op = swapped[in.Op]
		other.Use[0], other.Use[1] = in.Use[1], in.Use[0]
		if c.foldOperand(&other) {
			*in = other
		}
	case opLoad, opStore:
		c.foldIndex(in)
	case opFadd:
		c.foldProduct(in, opFmul, opFmla)
	case opAddLanes:
		c.foldProduct(in, opMulLanes, opMulAddLanes)
	case opAndLanes:
		c.foldComplement(in)
	}
}

// IsWorthSharing implements risc.Folds.
func (*combiner) IsWorthSharing(in *mir.Inst) bool { return isArithmetic(in.Op) }

// IsCheapConstant implements risc.Folds.
func (*combiner) IsCheapConstant(in *mir.Inst) bool {
	return in.Op == risc.Constant && in.Imm()>>16 == 0
}

// BitsOfResult implements risc.Folds.
func (c *combiner) BitsOfResult(in *mir.Inst) uint8 {
	a, b := c.SignificantBits(in.Use[0]), uint8(bits.Len32(uint32(in.Imm())))
	op := in.Op
	switch {
	case op >= firstImmediateForm && op < opLsl:
		op -= toImmediateForm
	case in.Scale != 0:
		b = 32
	case op != risc.Constant:
		b = c.SignificantBits(in.Use[1])
	}
	n := uint8(32)
	switch op {
	case opLoad:
		n = 8 * in.Size
	case risc.Constant:
		n = b
	case opAnd:
		n = min(a, b)
	case opOrr, opEor, opMovIf:
		n = max(a, b)
	case opBic, opLsr:
		n = a
	case opSetIf:
		n = 1
	case opClz:
		n = 6
	}
	if source, f := fieldOf(in); source != 0 && !f.Signed {
		n = f.BitsOfResult(c.SignificantBits(source))
	}
	return min(n, 32)
}

func (c *combiner) combineField(in *mir.Inst) {
	source, f := fieldOf(in)
	if source == 0 || c.DropExtension(in, source, f, opLoadSigned) {
		return
	}
	def := c.Single(source)
	if def == nil {
		return
	}
	innerSource, inner := fieldOf(def)
	if both, size := f.After(inner, wordBytes, wordBytes); innerSource != 0 && size != 0 && isOneInstruction(both) {
		setField(in, innerSource, both)
		*def = mir.Inst{}
	}
}

// foldOperand folds the definition of an operation's second operand, and reports whether it could.
func (c *combiner) foldOperand(in *mir.Inst) bool {
	def := c.Single(in.Use[1])
	switch {
	case def == nil:
		return false
	case def.Op == opMov, def.Op == opMvn && in.Op == opAnd:
		if def.Op == opMvn {
			in.Op = opBic
		}
		in.Use[1], in.Scale = def.Use[1], def.Scale
		in.SetImm(def.Imm())
	case def.Op == opMul && (in.Op == opAdd || in.Op == opSub):
		in.Op += opMla - opAdd
		in.Use = [3]mir.Reg{def.Use[0], def.Use[1], in.Use[0]}
	default:
		return false
	}
	*def = mir.Inst{}
	return true
}

// foldIndex has an access add the two parts of its address itself, and shift the second.
func (c *combiner) foldIndex(in *mir.Inst) {
	if in.Mode != mir.AtRegister || in.Disp() != 0 || in.Scale != 0 || in.Size == 2 {
		return
	}
	index := c.Single(in.Use[2])
	switch sum := c.Single(in.Use[1]); {
	case index != nil && index.Op == opMov && index.Imm() == shiftLeft:
		in.Use[2], in.Scale = index.Use[1], index.Scale
		*index = mir.Inst{}
	case in.Use[2] == 0 && sum != nil && sum.Op == opAdd && sum.Imm() == shiftLeft:
		mir.Indexed(sum.Use[0], sum.Use[1], sum.Scale).Set(in)
		*sum = mir.Inst{}
	}
}

// foldProduct changes no result, since vmla rounds a product of floats too.
func (c *combiner) foldProduct(in *mir.Inst, product, both mir.Op) {
	for i, r := range in.Use[:2] {
		if def := c.Single(r); def != nil && def.Op == product && def.Size == in.Size && c.HasOneUse(in.Use[1-i]) {
			in.Op = both
			in.Use = [3]mir.Reg{in.Use[1-i], def.Use[0], def.Use[1]}
			*def = mir.Inst{}
			return
		}
	}
}

func (c *combiner) foldComplement(in *mir.Inst) {
	for i, r := range in.Use[:2] {
		if def := c.Single(r); def != nil && def.Op == opNot {
			in.Op = opBicLanes
			in.Use = [3]mir.Reg{in.Use[1-i], def.Use[0]}
			*def = mir.Inst{}
			return
		}
	}
}
