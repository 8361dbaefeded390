package x86

import (
	"math/bits"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/mir"
)

// The selector translates one IR instruction at a time, but x86 often has one instruction for several.
// The combiner scans forwards, and folds into each instruction the definitions that only it uses:
//
//	x = load [p]; y = add a, x               =>  y = add a, [p]
//	x = load [p]; y = add x, a; store y, [p] =>  add [p], a
//	x = and a, 8; test x, x                  =>  test a, 8
//	x = shl b, 2; y = add a, x               =>  y = lea [a + b*4]
//	x = mov 1; esi = copy x                  =>  esi = mov 1
//
// It also drops extensions of values that are already extended. A folded instruction becomes a Nop.
// Nothing is folded across a label, nor a load across an instruction that may write memory.

// A combiner is the state of that scan.
type combiner struct {
	*arch
	mir.Folder
	// vex is set in a function with AVX.
	vex bool
	// Since the position barrier, memory is unchanged, and instructions are near enough to be folded.
	barrier uint32
	// mayWrite is set for the operations that a load must not move past.
	mayWrite [numOps]bool
}

// Combine implements target.Backend.
func (b *backend) Combine(code *mir.Func, uses []uint32) {
	c := &b.combiner
	c.Start(code, uses)
	c.vex = b.features.Has(cpu.AVX)
	insts := code.Insts
	// The tests are written to need one branch for most instructions, since each kind would be mispredicted.
	var barrier uint32
	for i := range insts {
		in := &insts[i]
		c.Enter(i)
		if foldableOperands(in).IsVirtual() {
			c.barrier = max(barrier, c.BlockStart)
			c.combine(in)
		}
		if c.mayWrite[in.Op] {
			barrier = uint32(i + 1)
		}
		if in.HasSideEffects {
			barrier = uint32(i + 1)
		}
		c.Leave(i, in)
	}
}

func (c *combiner) findWriters() {
	for op := mir.Copy + 1; op < numOps; op++ {
		c.mayWrite[op] = encodings[op].traits&mir.Pure == 0 && encodings[op].quirk != shiftByCL
	}
}

// foldableOperands is the bitwise or of the registers whose definitions an instruction might absorb.
func foldableOperands(in *mir.Inst) mir.Reg {
	first, second := in.Use[0], in.Use[1]
	operands := first | second
	if in.Mode != mir.NoMemory {
		operands = 0
	}
	if in.Op == opStore {
		operands = first
	}
	if in.Op == opLea {
		operands = second
	}
	return operands
}

func (c *combiner) combine(in *mir.Inst) {
	switch in.Op {
	case mir.Copy:
		c.foldConstant(in)
		return
	case opStore:
		c.foldReadModifyWrite(in)
		c.storeFromSSE(in)
	case opLoad, opMovzx8, opMovzx16, opMovsx8, opMovsx16, opMovsx32:
		if c.isRedundantExtension(in) {
			c.Replace(in, in.Use[1])
			return
		}
	case opMovqIn:
		if load := c.foldableLoad(in.Use[1], 8); load != nil {
			in.Op = opLoadsd
			absorbLoad(in, load)
		}
	case opVpermilpsImm:
		c.foldIntoBroadcast(in)
	case opXorImm:
		c.foldXors(in)
	case opTest:
		c.foldIntoTest(in)
	case opAdd:
		c.foldShiftIntoLea(in)
	case opLea:
		c.foldAddIntoLea(in)
	}
	if in.Op >= opVfmadd231ss && in.Op <= opVfnmsub231pd && !in.HasSideEffects {
		c.chooseFusedForm(in)
	}
	if in.Mode == mir.NoMemory {
		c.foldLoad(in)
	}
}

// foldConstant computes a constant straight into a physical register. The allocator would get the same code, but
// arguments are so often constants that it saves much time.
func (c *combiner) foldConstant(move *mir.Inst) {
	def := c.DefWithUses(move.Use[0], 1, c.BlockStart)
	if def == nil || !def.Rematerializable || move.Def.IsVirtual() {
		return
	}
	to, position := move.Def, move.Position
	*move = *def
	move.Def, move.Position = to, position
	move.Rematerializable = false
	*def = mir.Inst{}
}

// chooseFusedForm orders the operands of a fused multiplication and addition, of which one is overwritten and one may
// be in memory. The selector overwrites the addend, which suits a sum but not a polynomial.
func (c *combiner) chooseFusedForm(in *mir.Inst) {
	size := c.memoryOperandBytes(in)
	isLoad := func(r mir.Reg) bool { return c.foldableLoad(r, size) != nil }
	if isLoad(in.Use[2]) && !isLoad(in.Use[1]) {
		in.Use[1], in.Use[2] = in.Use[2], in.Use[1]
	}
	addend := in.Use[0]
	if c.HasOneUse(addend) && (!isLoad(addend) || isLoad(in.Use[1])) {
		return
	}
	for _, i := range [...]int{2, 1} {
		if factor := c.DefWithUses(in.Use[i], 1, c.BlockStart); factor != nil && !factor.Rematerializable {
			in.Op -= opVfmadd231ss - opVfmadd213ss
			in.Use = [...]mir.Reg{in.Use[i], addend, in.Use[3-i]}
			return
		}
	}
}

// foldIntoBroadcast matches the splat of a load as it is selected without AVX2, where a broadcast can only read memory.
func (c *combiner) foldIntoBroadcast(in *mir.Inst) {
	op, size := opVbroadcastss, uint8(4)
	if in.Imm() == shuffleImm(0, 1, 0, 1) {
		op, size = opVbroadcastsd, 8
	} else if in.Imm() != 0 {
		return
	}
	both := c.DefWithUses(in.Use[1], 1, c.BlockStart)
	if both == nil || both.Op != opVinsertf128 || both.Mode != mir.NoMemory || both.Use[0] != both.Use[1] {
		return
	}
	if load := c.DefWithUses(both.Use[0], 2, c.barrier); load != nil && loadedBytes(load) >= size {
		in.Op = op
		absorbLoad(in, load)
		*both = mir.Inst{}
	}
}

// foldXors merges two xors with constants. A count of leading zeros ends with one, and code that wants
// the index of the top bit undoes it with another.
func (c *combiner) foldXors(in *mir.Inst) {
	def := c.DefWithUses(in.Use[0], 1, c.BlockStart)
	if def == nil || def.Op != opXorImm || def.Size != in.Size {
		return
	}
	in.Use[0] = def.Use[0]
	in.SetImm(in.Imm() ^ def.Imm())
	*def = mir.Inst{}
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
	case clearsUpperHalf(in.Op):
		return 32
	}
	return 64
}

// clearsUpperHalf reports whether the 32-bit form of op is known to zero the upper half of its result.
func clearsUpperHalf(op mir.Op) bool {
	switch op {
	case opCmov, opLea, opLoad, opMovsx8, opMovsx16, opTzcnt, opBswap:
		return true
	}
	isShift := op >= opRol && op <= opSarImm || op >= opShldImm && op <= opRorx
	return isBasicALU(op) || isShift || op >= opImul && op <= opNot
}

// isRedundantExtension reports whether the source of an extension is already extended.
func (c *combiner) isRedundantExtension(in *mir.Inst) bool {
	source := in.Use[1]
	if !source.IsVirtual() || !in.Def.IsVirtual() {
		return false
	}
	kept := 8 * int(encodings[in.Op].rm.size(in))
	if in.Op >= opMovsx8 {
		kept-- // the sign bit must be clear too
	}
	significant := c.wordBits()
	if def := c.DefAfter(source, 0); def != nil {
		significant = min(significant, significantBits(def))
	}
	return significant <= kept
}

// foldIntoTest folds an "and", or a load, whose result is only compared with zero.
func (c *combiner) foldIntoTest(in *mir.Inst) {
	def := c.DefWithUses(in.Use[0], 2, c.BlockStart)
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
		in.Use = def.Use
		*def = mir.Inst{}
	case c.DefWithUses(in.Use[0], 2, c.barrier) != nil && loadedBytes(def) >= in.Size:
		in.Op = opCmpImm
		in.Use[0] = 0
		absorbLoad(in, def)
	}
}

// truncated sign-extends n from so many bytes.
func truncated(n int32, size uint8) int32 {
	spare := 32 - 8*min(size, 4)
	return n << spare >> spare
}

// foldShiftIntoLea makes a + (b << k) one lea.
func (c *combiner) foldShiftIntoLea(add *mir.Inst) {
	const maxScale = 3
	for i := range 2 {
		def := c.DefWithUses(add.Use[i], 1, c.BlockStart)
		if def != nil && def.Op == opShlImm && def.Imm() <= maxScale && def.Size >= add.Size {
			turnIntoLea(add, mir.Indexed(add.Use[1-i], def.Use[0], uint8(def.Imm())))
			*def = mir.Inst{}
			return
		}
	}
}

// foldAddIntoLea makes a + b + n one lea.
func (c *combiner) foldAddIntoLea(lea *mir.Inst) {
	if lea.Mode != mir.AtRegister || lea.Use[2] != 0 {
		return
	}
	def := c.DefWithUses(lea.Use[1], 1, c.BlockStart)
	if def == nil || def.Op != opAdd || def.Mode != mir.NoMemory || def.Size < lea.Size {
		return
	}
	lea.Use[1], lea.Use[2] = def.Use[0], def.Use[1]
	lea.Scale = 0
	*def = mir.Inst{}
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
	case opLoadss, opMovdIn:
		return 4
	case opLoadsd:
		return 8
	case opMovaps, opLoadups:
		return max(in.Size, 16)
	}
	return 0
}

// memoryOperandBytes is how much an instruction would read if its r/m operand were in memory, or zero if it cannot be.
func (c *combiner) memoryOperandBytes(in *mir.Inst) uint8 {
	switch e := &encodings[in.Op]; {
	case e.traits&(mir.TakesMemory|mir.TakesVector) == 0 || e.traits&mir.NoFallthrough != 0:
		return 0
	case e.pointerSized && c.sandboxes: // a call's target is masked in a register
		return 0
	case e.pointerSized:
		return c.wordBytes
	default:
		return e.accessedBytes(in)
	}
}

// absorbLoad gives in the memory operand of a load, and deletes the load.
func absorbLoad(in, load *mir.Inst) {
	in.CopyAddress(load)
	*load = mir.Inst{}
}

// foldableLoad is the load that defines r, if an instruction that reads so many bytes can absorb it, or else nil.
func (c *combiner) foldableLoad(r mir.Reg, size uint8) *mir.Inst {
	load := c.DefWithUses(r, 1, c.barrier)
	if load == nil || loadedBytes(load) < size {
		return nil
	}
	// A vector loop is short of loads, not of registers, so its constants are left for the allocator to hoist.
	if size >= halfBytes && load.Rematerializable && !c.is32 && c.IsInSmallLoop(r) {
		return nil
	}
	return load
}

// foldLoad makes a load the r/m operand of its user, and commutes the user if that is what it takes.
func (c *combiner) foldLoad(in *mir.Inst) {
	size := c.memoryOperandBytes(in)
	if size == 0 {
		return
	}
	e := &encodings[in.Op]
	if load := c.foldableLoad(in.Use[1], size); load != nil && c.canAddress(e, load) {
		third := in.Use[2]
		absorbLoad(in, load)
		if e.hasThirdRegister() {
			in.Use[2] = third
		}
		return
	}
	if in.Op != opCmp && e.traits&mir.Commutes == 0 {
		return
	}
	if load := c.foldableLoad(in.Use[0], size); load != nil && c.canAddress(e, load) {
		in.Use[0] = in.Use[1]
		if in.Op == opCmp {
			in.Op = opCmpTo
		}
		absorbLoad(in, load)
	}
}

// canAddress reports whether an operation can take the address of a load. Without VEX, a vector must be aligned.
func (c *combiner) canAddress(e *encoding, load *mir.Inst) bool {
	if e.hasThirdRegister() {
		return load.Use[2] == 0
	}
	return load.Op != opLoadups || e.traits&mir.TakesVector == 0 || e.usesVEX(c.vex)
}

// storeFromSSE stores straight from an SSE register what was moved to a general one only to be stored.
func (c *combiner) storeFromSSE(store *mir.Inst) {
	def := c.DefWithUses(store.Use[0], 1, c.BlockStart)
	if def == nil || store.Op != opStore {
		return
	}
	switch {
	case store.Size == 8 && def.Op == opMovqOut:
		store.Op = opStoresd
	case store.Size == 4 && (def.Op == opMovqOut || def.Op == opMovdOut):
		store.Op = opStoress
	default:
		return
	}
	store.Size = 0
	store.Use[0] = def.Use[0]
	*def = mir.Inst{}
}

// foldReadModifyWrite makes one instruction of a load, an operation, and a store to the same address.
func (c *combiner) foldReadModifyWrite(store *mir.Inst) {
	def := c.DefWithUses(store.Use[0], 1, c.barrier)
	if def == nil || def.Size < store.Size {
		return
	}
	isLoaded := func(r mir.Reg) bool {
		load := c.foldableLoad(r, store.Size)
		return load != nil && load.HasSameAddress(store)
	}
	op := def.Op
	imm := def.Imm()
	// old is the operand that must come from the store's address, or zero if def itself reads it from there.
	old, operand := def.Use[0], def.Use[1]
	switch {
	case op == opLea && def.Mode == mir.AtRegister && def.Use[2] == 0:
		op = opAddImm
		imm = def.Disp()
		old, operand = def.Use[1], 0
	case !isBasicALU(op):
		return
	case def.Mode != mir.NoMemory:
		if op == opSub || !def.HasSameAddress(store) {
			return
		}
		old, operand = 0, old
	case op != opSub && isLoaded(operand):
		old, operand = operand, old
	}
	if old != 0 {
		if !isLoaded(old) {
			return
		}
		*c.DefAfter(old, 0) = mir.Inst{}
	}
	store.Op = opAddTo + op - opAdd
	store.Use[0] = operand
	store.SetImm(truncated(imm, store.Size))
	*def = mir.Inst{}
}
