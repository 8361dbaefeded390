package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// expand emits the real instructions for a pseudo-instruction, or for one with a constraint in place of its Imm.
func (e *emitter) expand(in *mir.Inst, snippets []target.Snippet) {
	switch in.Op {
	case opConstant:
		e.putConstant(in.Def, uint64(in.Imm64()))
	case opLiteral:
		e.putLiteral(in.Def, in.Size, in.Disp())
	case opAddress:
		e.address(in)
	case opPage:
		e.putPage(in.Def, inPage, in.Global(), in.Disp())
	case opCall, opBlr:
		e.call(in)
	case opTailJump:
		e.tailJump(in)
	case opReturn:
		e.epilogue(&mir.Inst{Op: opRet})
	case opCallSite:
		e.AddCallSite(&e.Handlers, in)
	case opTLSOffset:
		e.putTLSCall(in.Global())
	case opTLSAdd:
		e.putTLSAdd(in.Def, in.Use[0], in.Global())
	case opSetStack:
		e.move(sp, in.Use[0])
	case opGrowStack:
		e.growStack(in.Use[0], int32(e.OutgoingBytes))
	case opStripSignature:
		e.move(linkReg, in.Use[0])
		e.hint(hintStripLink)
		e.move(in.Def, linkReg)
	case opCopyBlocks:
		e.copyBlocks()
	case opModifyLoop:
		e.modifyLoop(in)
	case opSwapLoop:
		e.swapLoop(in)
	case opSwapPairLoop:
		e.swapPairLoop(int32(in.Cond()))
	case opCasp:
		e.putOn(opCasp, 8, 0, 0, 0, int32(in.Cond()))
	case opAsm:
		assembled := snippets[in.Snippet()]
		if len(assembled.Bytes)%4 != 0 {
			ir.FailUnsupported("inline asm that is not a whole number of instructions")
		}
		e.PutSnippet(in.Snippet(), e.SnippetTexts[in.Snippet()], assembled)
	}
}

func (e *emitter) address(in *mir.Inst) {
	e.resolveAddress(in)
	switch r := in.Def; in.Mode {
	case mir.AtRegister:
		e.addOffset(r, in.Use[1], in.Disp(), r)
	case mir.AtLabel:
		e.putLabelAddress(r, in.Label())
	case mir.AtGlobal:
		e.putPage(r, inPage, in.Global(), in.Disp())
		e.putAddSymbol(r, r, symbolModes[inPage].add, in.Global(), in.Disp())
	case atForeignBlock:
		e.putForeignBlock(in)
	default:
		e.putPage(r, in.Mode, in.Global(), 0)
		e.putLoadEntry(r, r, in.Mode, in.Global())
	}
}

func (e *emitter) call(in *mir.Inst) {
	e.StartCall()
	if in.Op == opCall {
		e.putCall(in.Global(), true)
	} else {
		e.put(in)
	}
	if e.code.ReturnsTwice && e.attrs&ir.BranchTargets != 0 {
		e.hint(hintJumpLands) // longjmp comes back by an indirect jump
	}
}

// tailJump keeps an indirect callee in x16, which the epilogue leaves alone. Only from there may a jump land on the
// mark of a call.
func (e *emitter) tailJump(in *mir.Inst) {
	if in.Mode == mir.AtGlobal {
		e.epilogue(in)
		return
	}
	e.move(ip0, in.Use[0])
	e.epilogue(&mir.Inst{Op: opBr, Use: [3]mir.Reg{ip0}})
}

// startLoop binds a new label.
func (e *emitter) startLoop() mir.LabelID {
	again := e.NewLabel()
	e.Bind(again)
	return again
}

func (e *emitter) copyBlocks() {
	again := e.startLoop()
	e.putPair(opLoadPair, ip0, ip1, mir.Address{Mode: postIndexed, Disp: 16}, copyFrom)
	e.putPair(opStorePair, ip0, ip1, mir.Address{Mode: postIndexed, Disp: 16}, copyTo)
	e.putOn(opSubImm, 4, copyCount, copyCount, 0, 1)
	e.branchIf(ifNotZero, copyCount, again)
}

func (e *emitter) putPair(op mir.Op, first, second mir.Reg, at mir.Address, base mir.Reg) {
	at.Base, at.Index = base, second
	in := at.With(op, 8, first)
	e.put(&in)
}

// exclusiveOps is the variants of an exclusive load and its store for an ordering.
func exclusiveOps(load mir.Op, ordering int32) (mir.Op, mir.Op) {
	return load + mir.Op(ordering/acquires), load + 2 + mir.Op(ordering&releases)
}

func (e *emitter) modifyLoop(in *mir.Inst) {
	load, store := exclusiveOps(opLdxr, in.Imm())
	address, value := in.Use[1], in.Use[2]
	again := e.startLoop()
	e.putOn(load, in.Size, in.Def, 0, address, 0)
	if op := mir.Op(in.Disp()); op != mir.Nop {
		e.putOn(op, 8, ip0, in.Def, value, 0)
		value = ip0
	}
	e.putOn(store, in.Size, ip1, value, address, 0)
	e.branchIf(ifNotZero, ip1, again)
}

func (e *emitter) swapLoop(in *mir.Inst) {
	load, store := exclusiveOps(opLdxr, in.Imm())
	again, done := e.startLoop(), e.NewLabel()
	e.putOn(load, in.Size, ip0, 0, in.Use[1], 0)
	e.putOn(opCmp, max(in.Size, 4), 0, ip0, in.Use[0], 0)
	e.branchIf(ifNotEqual, 0, done)
	e.putOn(store, in.Size, ip1, in.Use[2], in.Use[1], 0)
	e.branchIf(ifNotZero, ip1, again)
	e.Bind(done)
	e.move(in.Def, ip0)
}

// pairStatus is the register that opSwapPairLoop clobbers.
const pairStatus = x0 + 5

// swapPairLoop stores the old words back if they are not the expected ones, since only a store that succeeds shows
// that they were read at once.
func (e *emitter) swapPairLoop(ordering int32) {
	const expected, replacement, address = x0, x0 + 2, x0 + 4
	load, store := exclusiveOps(opLdxp, ordering)
	again, differs := e.startLoop(), e.NewLabel()
	done := e.NewLabel()
	storeFrom := func(low mir.Reg) {
		e.put(&mir.Inst{Op: store, Size: 8, Def: pairStatus, Use: [3]mir.Reg{low, address, low + 1}})
		e.branchIf(ifNotZero, pairStatus, again)
	}
	e.put(&mir.Inst{Op: load, Size: 8, Def: ip0, Use: [3]mir.Reg{0, address, ip1}})
	for word := range mir.Reg(2) {
		e.putOn(opCmp, 8, 0, ip0+word, expected+word, 0)
		e.branchIf(ifNotEqual, 0, differs)
	}
	storeFrom(replacement)
	e.jump(done)
	e.Bind(differs)
	storeFrom(ip0)
	e.move(expected, ip0)
	e.move(expected+1, ip1)
	e.Bind(done)
}

// putIntrinsic emits an operation of the table intrinsics. One on a row of registers has a constraint in place of
// its Imm, which waits in Disp.
func (e *emitter) putIntrinsic(in *mir.Inst) {
	if encodingOf(in.Op).traits&mir.Constrained != 0 {
		in.SetImm(in.Disp())
	}
	e.put(in)
}
