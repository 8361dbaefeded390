package mips32

import (
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// expand emits the real instructions for a pseudo-instruction, a jump, or an access that names a global.
func (e *emitter) expand(in *mir.Inst) {
	switch in.Op {
	case risc.Constant:
		e.putConstant(in.Def, in.Imm())
	case risc.Address:
		e.address(in)
	case risc.Branch, risc.BranchOnRegister:
		e.branch(in.Cond(), in.Use[0], in.Use[1], in.Label())
	case risc.Call:
		e.call(in)
	case risc.Return, risc.TailJump:
		e.exit(in)
	case risc.CopyBlocks:
		e.copyBlocks(in.Size == 0)
	case opJr:
		e.jumpTo(opJr, in.Use[0], e.fillerFor(effect{reads: in.Use[0].Bit()}))
	case opField:
		e.putField(in.Def, in.Use[0], fieldOf(in))
	case opFloatConstant:
		e.putFloatConstant(in.Def, uint64(in.Imm64()), in.Size)
	case opHigh, opLow:
		e.throughHiAndLo(in)
	case opThreadPointer:
		const userLocal = 29
		e.putOn(opRdhwr, v1, 0, 0, userLocal)
	case opModifyLoop:
		e.modifyLoop(in)
	case opSwapLoop:
		e.swapLoop(in)
	default:
		e.accessLocal(in)
	}
}

// An opField keeps the bytes of its risc.Field in Imm.

func setField(in *mir.Inst, f risc.Field) {
	packed := int32(f.From) | int32(f.To)<<8 | int32(f.Width)<<16
	if f.Signed {
		packed |= 1 << 24
	}
	in.SetImm(packed)
}

func fieldOf(in *mir.Inst) risc.Field {
	packed := in.Imm()
	return risc.Field{From: uint8(packed), To: uint8(packed >> 8), Width: uint8(packed >> 16), Signed: packed>>24 != 0}
}

// fieldOp is the one instruction that moves a field, or Nop.
func fieldOp(f risc.Field) mir.Op {
	switch {
	case f.IsShiftLeft(wordBytes):
		return opSll
	case f.To != 0:
		return mir.Nop
	case f.IsShiftRight(wordBytes) && f.Signed:
		return opSra
	case f.IsShiftRight(wordBytes):
		return opSrl
	case !f.Signed && f.From == 0 && f.Width <= 16:
		return opAndi
	case !f.Signed:
		return opExt
	case f.IsExtension():
		return opSeb + mir.Op(f.Width/16)
	}
	return mir.Nop
}

func (e *emitter) putField(to, from mir.Reg, f risc.Field) {
	switch op := fieldOp(f); op {
	case mir.Nop:
		// It is signed, and ends up lowest.
		e.putOn(opSll, to, from, 0, int32(32-f.From-f.Width))
		e.putOn(opSra, to, to, 0, int32(32-f.Width))
	case opAndi:
		e.putOn(op, to, from, 0, 1<<f.Width-1)
	default:
		in := instruction(op, to, from, 0, int32(f.From+f.To))
		in.Scale = f.Width
		e.put(&in)
	}
}

// putFloatConstant builds one in $at, which is as quick as finding it in memory.
func (e *emitter) putFloatConstant(r mir.Reg, image uint64, size uint8) {
	e.putOn(opMtc1, r, e.wordInScratch(int32(image)), 0, 0)
	if size == 8 {
		e.putOn(opMthc1, r, r, e.wordInScratch(int32(image>>32)), 0)
	}
}

func (e *emitter) wordInScratch(n int32) mir.Reg {
	if n == 0 {
		return zeroReg
	}
	e.putConstant(at, n)
	return at
}

// throughHiAndLo multiplies or divides. A division by zero gives any result, so as with other compilers it traps.
func (e *emitter) throughHiAndLo(in *mir.Inst) {
	const divisionByZero = 7
	op := in.Wrapped()
	e.putOn(op, 0, in.Use[0], in.Use[1], 0)
	if op == opDiv || op == opDivu {
		e.putOn(opTrapIfZero, 0, in.Use[1], 0, divisionByZero)
	}
	e.putOn(opMfhi+in.Op-opHigh, in.Def, 0, 0, 0)
}

func (e *emitter) copyBlocks(isAligned bool) {
	again := e.Here()
	for offset := int32(0); offset < risc.BlockBytes; offset += wordBytes {
		if isAligned {
			e.putAccess(opLoad, at, copyFrom, offset)
		} else {
			e.putAccess(opLoadLeft, at, copyFrom, offset+wordBytes-1)
			e.putAccess(opLoadRight, at, copyFrom, offset)
		}
		e.putAccess(opStore, at, copyTo, offset)
	}
	e.putOn(opAddiu, copyFrom, copyFrom, 0, risc.BlockBytes)
	e.putOn(opAddiu, copyTo, copyTo, 0, risc.BlockBytes)
	e.putOn(opAddiu, copyCount, copyCount, 0, -1)
	e.loopBack(ifNotEqual, copyCount, again)
}

// The emitter expands the loops of atomics, since a spill within one could make its store fail for ever.

func (e *emitter) modifyLoop(in *mir.Inst) {
	address, operand := in.Use[1], in.Use[2]
	again := e.Here()
	e.putAccess(opLoadLinked, in.Def, address, 0)
	if op := in.Wrapped(); op != mir.Nop {
		e.putOn(op, at, in.Def, operand, 0)
	} else {
		e.Move(at, operand)
	}
	e.putAccess(opStoreConditional, at, address, 0)
	e.loopBack(ifEqual, at, again)
}

func (e *emitter) swapLoop(in *mir.Inst) {
	const toEnd = 5 * wordBytes
	address := in.Use[1]
	again := e.Here()
	e.putAccess(opLoadLinked, at, address, 0)
	e.branchBy(ifNotEqual, at, in.Use[0], toEnd)
	e.Move(t9, in.Use[2])
	e.putAccess(opStoreConditional, t9, address, 0)
	e.loopBack(ifEqual, t9, again)
	e.Move(in.Def, at)
	e.recent.close() // the branch goes to the move
}
