package aarch64

import (
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
	"example.com/sz/translator/internal/risc"
)

// expand emits the real instructions for a pseudo-instruction, or for one with a constraint in place of its Imm.
func (e *emitter) expand(in *mir.Inst) {
	switch in.Op {
	case risc.Constant:
		e.putConstant(in.Def, uint64(in.Imm64()))
	case risc.Literal:
		e.putLiteral(in.Def, in.Size, in.Disp())
	case risc.Address:
		e.address(in)
	case opPage:
		e.putPage(in.Def, inPage, in.Global(), in.Disp())
	case risc.Branch, risc.BranchOnRegister:
		e.branch(in)
	case risc.Call, risc.TailJump:
		if in.Mode == mir.AtGlobal {
			e.putCall(in.Global(), in.Op == risc.Call)
		} else {
			e.putOn(opBlr+in.Op-risc.Call, 8, 0, in.Use[0], 0, 0)
		}
	case risc.Return:
		e.putOn(opRet, 8, 0, 0, 0, 0)
	case opGuardRegister:
		e.readGuardRegister(in)
	case opAtomicPair:
		e.loadPair(int32(in.Cond()))
	case opTLSOffset:
		e.putTLSCall(in.Global())
	case opTLSAdd:
		e.putTLSAdd(in.Def, in.Use[0], in.Global())
	case opStripSignature:
		const stripLink = 7
		e.Move(linkReg, in.Use[0])
		e.putOn(opHint, 8, 0, 0, 0, stripLink)
		e.Move(in.Def, linkReg)
	case risc.CopyBlocks:
		e.copyBlocks()
	case opModifyLoop:
		e.modifyLoop(in)
	case opSwapLoop:
		e.swapLoop(in)
	case opSwapPairLoop:
		e.swapPairLoop(int32(in.Cond()))
	case opCasp:
		e.putOn(opCasp, 8, 0, 0, 0, int32(in.Cond()))
	}
}

func (e *emitter) address(in *mir.Inst) {
	switch r := in.Def; in.Mode {
	case mir.AtLabel:
		e.putLabelAddress(r, in.Label())
	case mir.AtGlobal:
		e.putPage(r, inPage, in.Global(), in.Disp())
		e.putAddSymbol(r, r, symbolModes[inPage].add, in.Global(), in.Disp())
	case risc.AtForeignBlock:
		e.putForeignBlock(in)
	default:
		e.putPage(r, in.Mode, in.Global(), 0)
		e.putLoadEntry(r, r, in.Mode, in.Global())
	}
}

// startLoop binds a new label.
func (e *emitter) startLoop() mir.LabelID {
	again := e.NewLabel()
	e.Bind(again)
	return again
}

func (e *emitter) copyBlocks() {
	again := e.startLoop()
	e.putPair(opLoadPair, ip0, ip1, mir.Address{Mode: risc.PostIndexed, Disp: risc.BlockBytes}, copyFrom)
	e.putPair(opStorePair, ip0, ip1, mir.Address{Mode: risc.PostIndexed, Disp: risc.BlockBytes}, copyTo)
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
	e.branchIf(nzcv.NotEqual, 0, done)
	e.putOn(store, in.Size, ip1, in.Use[2], in.Use[1], 0)
	e.branchIf(ifNotZero, ip1, again)
	e.Bind(done)
	e.Move(in.Def, ip0)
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
		e.branchIf(nzcv.NotEqual, 0, differs)
	}
	storeFrom(replacement)
	e.Jump(done)
	e.Bind(differs)
	storeFrom(ip0)
	e.Move(expected, ip0)
	e.Move(expected+1, ip1)
	e.Bind(done)
}
