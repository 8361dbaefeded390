package aarch64

import (
	"math/bits"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// The selector translates one IR instruction at a time, but the machine often has one instruction for several.
// The combiner scans forwards, and folds into each instruction the definitions that only it uses:
//
//	x = lsl b, 2; y = add a, x       =>  y = add a, b, lsl 2
//	x = mul a, b; y = add x, c       =>  y = madd a, b, c
//	x = lsr a, 4; y = and x, 0xff    =>  y = ubfx a, 4, 8
//	x = ldrb [p]; y = sxtb x         =>  y = ldrsb [p]
//
// It drops extensions of values that are already extended. And since each access computes its own address, it
// shares the equal constants and sums of straight-line code.

type combiner struct {
	mir.Folder
	classes []mir.RegClass
	// clearBits is indexed by register: how many of its highest bits are known to be zero.
	clearBits []uint8
	// available is a hash table of the results that can be shared: those defined after the position straightSince.
	available     [32]mir.Reg
	straightSince uint32
	// The flags are unchanged after the position flagsSince.
	flagsSince uint32
}

// Combine implements target.Backend.
func (b *backend) Combine(code *mir.Func, uses []uint32) {
	c := &b.combiner
	c.Start(code, uses)
	c.classes = code.Classes
	c.clearBits = arena.Remake(c.clearBits, len(uses))
	c.clearBits[zeroReg] = 64
	clear(c.available[:])
	c.straightSince, c.flagsSince = 0, 0
	for i := range code.Insts {
		in := &code.Insts[i]
		if in.Op == mir.Nop {
			continue
		}
		c.Enter(i)
		switch {
		case in.IsLabel() || encodingOf(in.Op).traits&(mir.Calls|mir.Branches) != 0:
			c.straightSince = uint32(i + 1)
		case in.Op == mir.Copy && !in.Def.IsVirtual():
			c.unshare(in)
		case in.Op < opLoad:
			c.combineInts(in)
		case in.Op == opEorLanes:
			c.foldBlend(in)
		case in.Op == opAddLanes || in.Op == opMulLanes:
			c.foldLanes(in)
		}
		if encodingOf(in.Op).traits&(mir.Pure|mir.SetsFlags) != mir.Pure {
			c.flagsSince = uint32(i + 1)
		}
		if in.Def.IsVirtual() {
			c.clearBits[in.Def] = 64 - c.significantBits(in)
			c.share(in)
		}
		c.Leave(i)
	}
}

// single is the definition of r, if that is near and has no other use, or else nil.
func (c *combiner) single(r mir.Reg) *mir.Inst { return c.DefWithUses(r, 1, c.BlockStart) }

// singleField is the field that single(r) moves. Its width is zero if r has another definition.
func (c *combiner) singleField(r mir.Reg) (*mir.Inst, field) {
	if def := c.single(r); def != nil && (def.Op == opUbfm || def.Op == opSbfm) {
		return def, fieldOf(def)
	}
	return nil, field{}
}

// significantBits is how many of the low bits of an instruction's result may be set.
func (c *combiner) significantBits(in *mir.Inst) uint8 {
	a, b := 64-c.clearBits[in.Use[0]], 64-c.clearBits[in.Use[1]]
	n := uint8(64)
	switch in.Op {
	case opLoad, opLdar, opUmov:
		return 8 * in.Size
	case opLoadSigned4:
		return 32
	case opConstant, opAndImm:
		n = uint8(bits.Len64(uint64(in.Imm64())))
	case opUbfm:
		f := fieldOf(in)
		n = f.to + min(f.width, a-min(a, f.from))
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

// share replaces a constant, an extension or a sum by an equal one that is available.
func (c *combiner) share(in *mir.Inst) {
	isSum := in.Op >= opAdd && in.Op <= opSubImm || in.Op == opUbfm || in.Op == opSbfm
	if !isSum && !in.Rematerializable && in.Op != opThreadPointer && in.Op != opTLSAdd {
		return
	}
	hash := uint32(in.Op) + 3*uint32(in.Use[0]) + 5*uint32(in.Use[1]) + 7*uint32(in.Ref()) + uint32(in.Imm()+in.Disp())
	entry := &c.available[hash*0x9e3779b1>>27]
	earlier := c.DefAfter(*entry, c.straightSince)
	if earlier != nil && earlier.Computes(in) && c.classes[*entry] == c.classes[in.Def] {
		c.Replace(in, *entry)
		return
	}
	*entry = in.Def
}

// unshare computes a constant straight into a physical register, in place of a copy of one that has other uses.
func (c *combiner) unshare(move *mir.Inst) {
	source := move.Use[0]
	def := c.DefAfter(source, c.straightSince)
	if def == nil || c.DefWithUses(source, 1, 0) != nil || def.Op != opMovi && def.Op != opConstant {
		return
	}
	if def.Op == opMovi || def.Imm64()>>16 == 0 {
		c.DropUse(source)
		to, position := move.Def, move.Position
		*move = *def
		move.Def, move.Position = to, position
		move.Rematerializable = false
	}
}

func (c *combiner) combineInts(in *mir.Inst) {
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
	}
}

func (c *combiner) combineField(in *mir.Inst) {
	f, source := fieldOf(in), in.Use[0]
	kept := f.width
	if f.signed {
		kept-- // the sign bit must be clear too
	}
	isExtension := f.from == 0 && f.to == 0
	if isExtension && 64-c.clearBits[source] <= kept {
		c.Replace(in, source)
		return
	}
	load := c.DefWithUses(source, 1, 0)
	if isExtension && f.signed && load != nil && load.Op == opLoad && 8*load.Size == f.width && load.Size < in.Size {
		load.Op = opLoadSigned4 + mir.Op(in.Size/8)
		load.Rematerializable = false
		c.clearBits[source] = 64 - 8*in.Size
		c.Replace(in, source)
		return
	}
	def, inner := c.singleField(source)
	switch {
	case def == nil || inner.to != 0:
		return
	case f.isShiftLeft(in.Size) && inner.from == 0 && (!inner.signed || def.Size >= in.Size):
		f = field{to: f.to, width: min(f.width, inner.width), signed: inner.signed}
	case f.to == 0 && !f.signed && f.from < inner.width && (!inner.signed || f.from+f.width <= inner.width):
		f = field{from: inner.from + f.from, width: min(f.width, inner.width-f.from)}
		in.Size = def.Size
	default:
		return
	}
	in.Use[0] = def.Use[0]
	f.set(in)
	*def = mir.Inst{}
}

// foldExtensionsIntoProduct multiplies two extended halves with one instruction.
func (c *combiner) foldExtensionsIntoProduct(in *mir.Inst) {
	defA, a := c.singleField(in.Use[0])
	defB, b := c.singleField(in.Use[1])
	isWord := a == field{width: 32} || a == field{width: 32, signed: true} && defA.Size == 8
	if in.Size == 8 && isWord && a == b && defA.Size == defB.Size {
		in.Op = withSign(opUmaddl, a.signed)
		in.Use[0], in.Use[1] = defA.Use[0], defB.Use[0]
		*defA, *defB = mir.Inst{}, mir.Inst{}
	}
}

// foldOperand folds the definition of an operation's second operand, and reports whether it could.
func (c *combiner) foldOperand(in *mir.Inst) bool {
	def := c.single(in.Use[1])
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
	case def.Op == opCsinc && def.Use == [3]mir.Reg{} && in.Op == opAdd && c.DefAfter(in.Use[1], c.flagsSince) != nil:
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
	canExtend := !isLogic && in.Use[0] != zeroReg && f.isExtension() && f.to <= 4
	switch {
	case f.isShiftLeft(def.Size) && def.Size >= in.Size && f.to < 8*in.Size:
		in.Scale = f.to
	case f.isShiftRight(def.Size) && def.Size == in.Size:
		in.Scale = f.from
		in.SetImm(f.rightShift())
	case canExtend && (def.Size >= in.Size || !f.signed):
		in.Op = extendedForm(in.Op)
		in.Scale = f.to
		in.SetImm(extension(f.width/8, f.signed))
	default:
		return false
	}
	in.Use[1] = def.Use[0]
	return true
}

// foldBlend makes one instruction of b ^ (mask & (a ^ b)), which is how the legalizer selects lanes.
func (c *combiner) foldBlend(in *mir.Inst) {
	and := c.single(in.Use[1])
	if and == nil || and.Op != opAndLanes {
		return
	}
	xor := c.single(and.Use[1])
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
	a, b := c.single(in.Use[0]), c.single(in.Use[1])
	if in.Op == opMulLanes {
		if isExtension(a) && isExtension(b) && a.Op == b.Op && a.Scale == b.Scale {
			in.Op = withSign(opUmull, a.Op == opSshll)
			in.Size, in.Scale = a.Size, a.Scale
			in.Use[0], in.Use[1] = a.Use[0], b.Use[0]
			*a, *b = mir.Inst{}, mir.Inst{}
		}
		return
	}
	for i, def := range [...]*mir.Inst{b, a} {
		switch other := in.Use[i]; {
		case isExtension(def):
			in.Op = withSign(opUaddw, def.Op == opSshll)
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
