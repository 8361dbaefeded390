package mips32

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// These are the folds of package risc's combiner:
//
//	x = srl a, 4; y = andi x, 0xff        =>  y = ext a, 4, 8
//	x = lbu (p); y = seb x                =>  y = lb (p)
//	x = mul.d a, b; y = add.d x, c        =>  y = madd.d c, a, b
//	x = address of a static; y = lw 8(x)  =>  y = lw %lo(static+8) from its page
//
// It also drops extensions of values that are already extended.

// A combiner implements risc.Folds.
type combiner struct {
	risc.Combiner
	f *ir.Func
}

// Fold implements risc.Folds.
func (c *combiner) Fold(in *mir.Inst) {
	switch in.Op {
	case opField:
		c.combineField(in)
	case opFadd, opFsub:
		c.foldProduct(in)
	case opLoad, opLoadFloat, opStore, opStoreFloat:
		c.foldDisplacement(in)
		c.foldLocal(in)
	}
}

// IsWorthSharing implements risc.Folds.
func (*combiner) IsWorthSharing(in *mir.Inst) bool {
	return in.Op >= opAddu && in.Op <= opSltiu || in.Op == opField
}

// IsCheapConstant implements risc.Folds.
func (*combiner) IsCheapConstant(in *mir.Inst) bool {
	return in.Op == risc.Constant && fitsSigned(in.Imm())
}

// BitsOfResult implements risc.Folds.
func (c *combiner) BitsOfResult(in *mir.Inst) uint8 {
	a, b := c.SignificantBits(in.Use[0]), c.SignificantBits(in.Use[1])
	n := uint8(32)
	switch in.Op {
	case opLoad:
		n = 8 * in.Size
	case risc.Constant:
		n = uint8(bits.Len32(uint32(in.Imm())))
	case opAndi:
		n = min(a, uint8(bits.Len32(uint32(in.Imm()))))
	case opOri, opXori:
		n = max(a, uint8(bits.Len32(uint32(in.Imm()))))
	case opField:
		if f := fieldOf(in); !f.Signed {
			n = f.BitsOfResult(a)
		}
	case opAnd:
		n = min(a, b)
	case opOr, opXor, opMovz, opMovn, opMovf, opMovt:
		n = max(a, b)
	case opSrlv:
		n = a
	case opSlt, opSltu, opSlti, opSltiu:
		n = 1
	case opClz:
		n = 6
	}
	return min(n, 32)
}

func (c *combiner) combineField(in *mir.Inst) {
	f, source := fieldOf(in), in.Use[0]
	if c.DropExtension(in, source, f, opLoadSigned) {
		return
	}
	def := c.Single(source)
	if def == nil || def.Op != opField {
		return
	}
	if both, size := f.After(fieldOf(def), wordBytes, wordBytes); size != 0 && fieldOp(both) != mir.Nop {
		in.Use[0] = def.Use[0]
		setField(in, both)
		*def = mir.Inst{}
	}
}

// foldProduct changes no result, since madd rounds the product too.
func (c *combiner) foldProduct(in *mir.Inst) {
	for i, r := range in.Use[:2] {
		if def := c.Single(r); def != nil && def.Op == opFmul && (i == 0 || in.Op == opFadd) {
			in.Op += opFmadd - opFadd
			in.Use = [3]mir.Reg{def.Use[0], def.Use[1], in.Use[1-i]}
			*def = mir.Inst{}
			return
		}
	}
}

// foldDisplacement moves into an access a constant that is added to its base for it alone.
func (c *combiner) foldDisplacement(in *mir.Inst) {
	if def := c.Single(in.Use[1]); def != nil && def.Op == opAddiu && fitsSigned(in.Disp()+def.Imm()) {
		in.Use[1] = def.Use[0]
		in.SetDisp(in.Disp() + def.Imm())
		*def = mir.Inst{}
	}
}

// foldLocal saves the addition in the address of a static variable that has one access. In a loop, the address had
// better be hoisted.
func (c *combiner) foldLocal(in *mir.Inst) {
	def := c.Single(in.Use[1])
	if def == nil || def.Op != risc.Address || def.Mode != mir.AtGlobal {
		return
	}
	if c.f.GlobalAt(def.Global()).Linkage.IsLocal() && !c.IsInSmallLoop(in.Use[1]) {
		risc.OfGlobal(mir.AtGlobal, def.Global()).Plus(def.Disp() + in.Disp()).Set(in)
		*def = mir.Inst{}
	}
}
