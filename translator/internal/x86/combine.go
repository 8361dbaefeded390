package x86

import (
	"math/bits"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// A combiner folds an instruction into the one that uses its result, where x86 has a form that
// does both: operands in memory, updates of memory, tests of bits, and sums by lea. It also drops
// extensions of what is extended already.
type combiner struct {
	*arch
	insts []mir.Inst
	uses  []uint32
	// definedAt is by register: one more than the index of its instruction.
	definedAt []uint32
	// renamed is by register: the one that stands in for it, or zero.
	renamed []mir.Reg
	// What was defined after blockStart is in the block at hand, and after barrier has seen no
	// change to memory since.
	blockStart, barrier uint32
}

// reach is how far an instruction may move. Further would keep its operands alive for too long.
const reach = 16

// Combine implements target.Backend.
func (b *backend) Combine(code *mir.Func, uses []uint32) {
	c := &b.combiner
	c.insts, c.uses, c.blockStart, c.barrier = code.Insts, uses, 0, 0
	c.definedAt, c.renamed = arena.Remake(c.definedAt, len(uses)), arena.Remake(c.renamed, len(uses))
	for i := range code.Insts {
		in, after := &code.Insts[i], uint32(i+1)
		switch in.Op {
		case mir.Nop:
			continue
		case mir.Edge:
			moves := code.MovesOf(in)
			for i := range moves {
				c.rename(&moves[i].From)
			}
		default:
			c.rename(&in.Use[0])
			c.rename(&in.Use[1])
			c.rename(&in.Use[2])
			c.blockStart, c.barrier = max(c.blockStart, after-min(after, reach)), max(c.barrier, c.blockStart)
			c.combine(in)
		}
		if in.IsLabel() {
			c.blockStart = after
		}
		if in.HasSideEffects || encodings[in.Op].traits&mir.Pure == 0 && in.Op != mir.Copy && in.Op != mir.Nop && !isShiftByCL(in.Op) {
			c.barrier = after
		}
		c.definedAt[in.Def] = after
	}
}

func isShiftByCL(op mir.Op) bool { return encodings[op].quirk == shiftByCL }

func (c *combiner) rename(r *mir.Reg) {
	if other := c.renamed[*r]; other != 0 {
		*r = other
	}
}

// only gives the instruction that defines r, if that comes after a place and r has so many uses.
func (c *combiner) only(r mir.Reg, uses, after uint32) *mir.Inst {
	if r.IsVirtual() && c.uses[r] == uses && c.definedAt[r] > after {
		if def := &c.insts[c.definedAt[r]-1]; !def.HasSideEffects {
			return def
		}
	}
	return nil
}

func (c *combiner) combine(in *mir.Inst) {
	if in.Op == opStore {
		c.updateInPlace(in)
		c.storeFromSSE(in)
	}
	if in.Mode != mir.NoMemory && in.Op != opLea {
		return
	}
	switch in.Op {
	case opLoad, opMovzx8, opMovzx16, opMovsx8, opMovsx16, opMovsx32:
		if c.dropExtension(in) {
			return
		}
	case opMovqIn:
		if load := c.foldable(in.Use[1], 8); load != nil {
			in.Op = opLoadsd
			takeAddress(in, load)
		}
	case opXorImm:
		// Counting leading zeros ends with an xor, which the position of the top bit undoes with another.
		if def := c.only(in.Use[0], 1, c.blockStart); def != nil && def.Op == opXorImm && def.Size == in.Size {
			in.Use[0] = def.Use[0]
			in.SetImm(in.Imm() ^ def.Imm())
			*def = mir.Inst{}
		}
	case opTest:
		c.test(in)
	case opAdd:
		c.scaledSum(in)
	case opLea:
		c.longerSum(in)
	}
	if in.Mode == mir.NoMemory {
		c.readMemory(in)
	}
}

// significantBits is how many of the low bits of an instruction's result may be set.
func significantBits(in *mir.Inst) int {
	switch {
	case in.Op == opMovzx8:
		return 8
	case in.Op == opMovzx16:
		return 16
	case in.Size != 4:
	case in.Op == opAndImm || in.Op == opMovImm:
		return bits.Len32(uint32(in.Imm()))
	case in.Op == opShrImm:
		return 32 - int(in.Imm())
	case in.Op >= opAdd && in.Op <= opXorImm, in.Op >= opRol && in.Op <= opSarImm, in.Op >= opImul && in.Op <= opNot,
		in.Op == opCmov, in.Op == opLea, in.Op == opLoad, in.Op == opMovsx8, in.Op == opMovsx16, in.Op == opTzcnt, in.Op == opBswap:
		return 32
	}
	return 64
}

func (c *combiner) dropExtension(in *mir.Inst) bool {
	source := in.Use[1]
	if !source.IsVirtual() || !in.Def.IsVirtual() {
		return false
	}
	kept, significant := 8*int(encodings[in.Op].rm.size(in)), c.wordBits()
	if in.Op >= opMovsx8 {
		kept--
	}
	if at := c.definedAt[source]; at != 0 {
		significant = min(significant, significantBits(&c.insts[at-1]))
	}
	if significant > kept {
		return false
	}
	c.renamed[in.Def] = source
	c.uses[source] += c.uses[in.Def] - 1
	*in = mir.Inst{}
	return true
}

// test takes in an "and" whose result is only compared with zero, or a load.
func (c *combiner) test(in *mir.Inst) {
	def := c.only(in.Use[0], 2, c.blockStart)
	switch {
	case def == nil || in.Use[0] != in.Use[1]:
	case def.Op == opAndImm:
		// A mask with a clear top bit sets the same flags at any width that holds it.
		size := min(in.Size, def.Size)
		if def.Imm() >= 0 && def.Imm() < 0x80 {
			size = 1
		} else if size != in.Size && def.Imm() < 0 {
			return
		}
		*in = mir.Inst{Op: opTestImm, Size: size, Use: [3]mir.Reg{1: def.Use[0]}}
		in.SetImm(truncated(def.Imm(), size))
		*def = mir.Inst{}
	case def.Op == opAnd && def.Mode == mir.NoMemory && def.Size >= in.Size:
		in.Use, *def = def.Use, mir.Inst{}
	case c.only(in.Use[0], 2, c.barrier) != nil && loadedBytes(def) >= in.Size:
		in.Op, in.Use[0] = opCmpImm, 0
		takeAddress(in, def)
	}
}

func truncated(n int32, size uint8) int32 {
	spare := 32 - 8*min(size, 4)
	return n << spare >> spare
}

// scaledSum makes a + (b << k) one lea.
func (c *combiner) scaledSum(in *mir.Inst) {
	for i := range 2 {
		if def := c.only(in.Use[i], 1, c.blockStart); def != nil && def.Op == opShlImm && def.Imm() <= 3 && def.Size >= in.Size {
			sum := atIndexed(in.Use[1-i], def.Use[0], uint8(def.Imm()))
			in.Op, in.Use[0], *def = opLea, 0, mir.Inst{}
			sum.set(in)
			return
		}
	}
}

// longerSum makes a + b + n one lea.
func (c *combiner) longerSum(in *mir.Inst) {
	def := c.only(in.Use[1], 1, c.blockStart)
	if in.Mode == mir.AtRegister && in.Use[2] == 0 && def != nil && def.Op == opAdd && def.Mode == mir.NoMemory && def.Size >= in.Size {
		in.Use[1], in.Use[2], in.Scale = def.Use[0], def.Use[1], 0
		*def = mir.Inst{}
	}
}

// loadedBytes is the size of a plain load, and zero for any other instruction.
func loadedBytes(in *mir.Inst) uint8 {
	if in.Mode == mir.NoMemory || in.Mode >= mir.FirstTargetMode {
		return 0
	}
	switch in.Op {
	case opLoad:
		return in.Size
	case opMovzx8:
		return 1
	case opMovzx16:
		return 2
	case opLoadss:
		return 4
	case opLoadsd:
		return 8
	case opMovaps:
		return 16
	}
	return 0
}

// readBytes is how much an instruction would read from memory in place of its second operand.
func (c *combiner) readBytes(in *mir.Inst) uint8 {
	switch e := &encodings[in.Op]; {
	case e.traits&mir.TakesVector != 0:
		return 16
	case e.traits&mir.TakesMemory == 0 || e.traits&mir.NoFallthrough != 0:
		return 0
	case e.onWords:
		return c.wordBytes
	case e.rm != sseReg:
		return e.rm.size(in)
	case e.prefix == 0xf3 || e.prefix == 0:
		return 4
	}
	return 8
}

func takeAddress(in, load *mir.Inst) {
	in.CopyAddress(load)
	*load = mir.Inst{}
}

// foldable is the load behind r, if the user of so many bytes can do it instead.
func (c *combiner) foldable(r mir.Reg, size uint8) *mir.Inst {
	if load := c.only(r, 1, c.barrier); load != nil && loadedBytes(load) >= size {
		return load
	}
	return nil
}

func (c *combiner) readMemory(in *mir.Inst) {
	size := c.readBytes(in)
	if size == 0 {
		return
	}
	if load := c.foldable(in.Use[1], size); load != nil {
		takeAddress(in, load)
	} else if load := c.foldable(in.Use[0], size); load != nil && (in.Op == opCmp || encodings[in.Op].traits&mir.Commutes != 0) {
		in.Use[0] = in.Use[1]
		if in.Op == opCmp {
			in.Op = opCmpTo
		}
		takeAddress(in, load)
	}
}

// storeFromSSE spares the way through a general register.
func (c *combiner) storeFromSSE(store *mir.Inst) {
	if def := c.only(store.Use[0], 1, c.blockStart); def != nil && store.Op == opStore && store.Size >= 4 && (def.Op == opMovqOut || def.Op == opMovdOut && store.Size == 4) {
		store.Op = opStoress
		if store.Size == 8 {
			store.Op = opStoresd
		}
		store.Size, store.Use[0], *def = 0, def.Use[0], mir.Inst{}
	}
}

// updateInPlace makes one instruction of a load, an operation, and a store to the same place.
func (c *combiner) updateInPlace(store *mir.Inst) {
	def := c.only(store.Use[0], 1, c.barrier)
	if def == nil || def.Size < store.Size {
		return
	}
	op, old, operand, imm := def.Op, def.Use[0], def.Use[1], def.Imm()
	isOld := func(r mir.Reg) bool {
		load := c.foldable(r, store.Size)
		return load != nil && load.HasSameAddress(store)
	}
	switch {
	case op == opLea && def.Mode == mir.AtRegister && def.Use[2] == 0:
		op, old, operand, imm = opAddImm, def.Use[1], 0, def.Disp()
	case op < opAdd || op > opXorImm:
		return
	case def.Mode != mir.NoMemory:
		if op == opSub || !def.HasSameAddress(store) {
			return
		}
		old, operand = 0, old
	case op != opSub && isOld(operand):
		old, operand = operand, old
	}
	if old != 0 {
		if !isOld(old) {
			return
		}
		c.insts[c.definedAt[old]-1] = mir.Inst{}
	}
	store.Op = opAddTo + op - opAdd
	store.Use[0] = operand
	store.SetImm(truncated(imm, store.Size))
	*def = mir.Inst{}
}
