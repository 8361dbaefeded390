package arm32

import (
	"debug/elf"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/risc"
)

// expand emits the real instructions for a pseudo-instruction.
func (e *emitter) expand(in *mir.Inst) {
	switch in.Op {
	case mir.SpillImmediate:
		e.spillImmediate(in)
	case risc.Constant:
		e.putConstant(in.Def, in.Imm())
	case risc.Literal:
		e.UseScratch()
		e.loadFloat(in.Def, min(in.Size, 8), in.Disp())
		if isVector(in.Def) {
			e.loadFloat(in.Def+1, 8, in.Disp()+8)
		}
	case risc.Address:
		e.address(in)
	case risc.Branch:
		e.branch(in.Cond(), in.Label())
	case risc.Call:
		e.transfer(in, opBlx)
	case risc.TailJump:
		e.transfer(in, opBx)
	case risc.Return:
		e.putOn(opBx, 0, lr, 0)
	case risc.CopyBlocks:
		e.copyBlocks(in.Size)
	case opSetIf:
		e.putConstant(in.Def, 0)
		set := instruction(immediateForm(opMovIf), in.Def, 0, 0, 1)
		set.SetCond(in.Cond())
		e.put(&set)
	case opModifyLoop:
		e.modifyLoop(in)
	case opSwapLoop:
		e.swapLoop(in)
	case opSwapPairLoop:
		e.swapPairLoop()
	case opProfile:
		e.Push(r0.Bit())
		e.branchToGlobal(in.Global(), true)
	case opSetjmp:
		e.setjmp()
	case opLongjmp:
		e.longjmp()
	case opLoadPair:
		e.exclusive(opLoadExclusive, 8, r0, 0, r0)
		e.putOn(opClearExclusive, 0, 0, 0)
	}
}

// spillImmediate borrows a register if it needs ip for the slot's address.
func (e *emitter) spillImmediate(in *mir.Inst) {
	e.UseScratch()
	if excessOf(in.Disp(), wordBytes) == 0 {
		e.putConstant(ip, in.Imm())
		e.putAccess(opStore, ip, mir.Based(in.Use[1]).Plus(in.Disp()))
		return
	}
	e.AddOffset(ip, in.Use[1], in.Disp(), 0)
	e.Push(r0.Bit())
	e.putConstant(r0, in.Imm())
	e.putAccess(opStore, r0, mir.Based(ip))
	e.Pop(r0.Bit(), false)
}

// transfer emits a call or a tail jump. throughRegister is the operation of an indirect one.
func (e *emitter) transfer(in *mir.Inst, throughRegister mir.Op) {
	if in.Mode == mir.AtGlobal {
		e.branchToGlobal(in.Global(), throughRegister == opBlx)
	} else {
		e.putOn(throughRegister, 0, in.Use[0], 0)
	}
}

// literalKinds has the relocation for each mode that names a global.
var literalKinds = [...]elf.R_ARM{
	mir.AtGlobal:        elf.R_ARM_REL32,
	risc.AtForeignBlock: elf.R_ARM_REL32,
	risc.AtGOT:          elf.R_ARM_GOT_PREL,
	atTLSIndex:          elf.R_ARM_TLS_GD32,
	atTLSOffset:         elf.R_ARM_TLS_IE32,
	atFixedTLSOffset:    elf.R_ARM_TLS_LE32,
}

// address emits a risc.Address.
func (e *emitter) address(in *mir.Inst) {
	r := in.Def
	if in.Mode == mir.AtLabel {
		e.putLabelAddress(r, in.Label())
		return
	}
	l := literal{isRelative: in.Mode != atFixedTLSOffset, isOfBlock: in.Mode == risc.AtForeignBlock}
	l.Type, l.Symbol = uint32(literalKinds[in.Mode]), object.SymbolID(in.Global())
	if l.isOfBlock {
		l.Block = in.ForeignBlock()
	} else {
		l.Addend = int64(in.Disp())
	}
	e.loadLiteral(r, l)
	switch {
	case in.Mode == risc.AtGOT, in.Mode == atTLSOffset:
		e.putAccess(opLoad, r, mir.Indexed(pc, r, 0))
	case l.isRelative:
		e.putOn(opAdd, r, pc, r)
	}
}

// copyBlocks moves words, or bytes from a source that is not aligned, since the function may forbid such accesses.
func (e *emitter) copyBlocks(align uint8) {
	size := uint8(wordBytes)
	if align != 0 {
		size = 1
	}
	again := e.Here()
	for range risc.BlockBytes / size {
		load, store := wordAccess(opLoad, ip, mir.Based(copyFrom)), wordAccess(opStore, ip, mir.Based(copyTo))
		for _, in := range [...]*mir.Inst{&load, &store} {
			in.Mode, in.Size = risc.PostIndexed, size
			in.SetDisp(int32(size))
			e.put(in)
		}
	}
	e.putImm(opSubs, copyCount, copyCount, 1)
	e.loopBack(nzcv.NotEqual, again)
}

// The emitter expands the loops of atomics, since a spill within one could make its store fail for ever.

func (e *emitter) exclusive(op mir.Op, size uint8, def, stored, address mir.Reg) {
	e.put(&mir.Inst{Op: op, Size: size, Def: def, Use: [3]mir.Reg{stored, address}})
}

// storeOrRetry ends such a loop.
func (e *emitter) storeOrRetry(size uint8, status, stored, address mir.Reg, again uint32) {
	e.exclusive(opStoreExclusive, size, status, stored, address)
	e.putImm(opCmp, 0, status, 0)
	e.loopBack(nzcv.NotEqual, again)
}

// modifyLoop has its result in a register of its own, which is the status too. The inverse operation gets it back.
func (e *emitter) modifyLoop(in *mir.Inst) {
	address, operand := in.Use[1], in.Use[2]
	again := e.Here()
	e.exclusive(opLoadExclusive, in.Size, ip, 0, address)
	op := in.Wrapped()
	if op == opMov {
		e.storeOrRetry(in.Size, in.Def, operand, address, again)
		e.Move(in.Def, ip)
		return
	}
	e.putOn(op, ip, ip, operand)
	e.storeOrRetry(in.Size, in.Def, ip, address, again)
	e.putOn(inverses[op], in.Def, ip, operand)
}

var inverses = [...]mir.Op{opAdd: opSub, opSub: opAdd, opEor: opEor}

// swapLoop keeps the expected value in its result, which is right if the store succeeds.
func (e *emitter) swapLoop(in *mir.Inst) {
	const toEnd = 4 * wordBytes
	address := in.Use[1]
	again := e.Here()
	e.exclusive(opLoadExclusive, in.Size, ip, 0, address)
	e.putOn(opCmp, 0, ip, in.Def)
	found := instruction(opMovIf, in.Def, 0, ip, 0)
	found.SetCond(nzcv.NotEqual)
	e.put(&found)
	e.branchBy(nzcv.NotEqual, toEnd)
	e.storeOrRetry(in.Size, ip, in.Use[2], address, again)
}

// swapPairLoop keeps the expected words in ip and r5.
func (e *emitter) swapPairLoop() {
	const toEnd = 5 * wordBytes
	e.Move(ip, r0)
	e.Move(r4+1, r0+1)
	again := e.Here()
	e.exclusive(opLoadExclusive, 8, r0, 0, r4)
	e.putOn(opCmp, 0, r0, ip)
	high := instruction(opCmpIf, 0, r0+1, r4+1, 0)
	high.SetCond(nzcv.Equal)
	e.put(&high)
	e.branchBy(nzcv.NotEqual, toEnd)
	e.storeOrRetry(8, r0, r0+2, r4, again)
	e.Move(r0, ip)
}
