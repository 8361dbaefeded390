package x86

import (
	"slices"

	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// An emitter walks allocated code, resolves its stack slots, expands its pseudo-instructions, and assembles it.
type emitter struct {
	assembler
	*target.Selection
	f     *ir.Func
	code  *mir.Func
	frame frameLayout
	// hasFrame is set for the code that runs after the prologue.
	hasFrame bool
	// isIndirectTarget is indexed by label, in a function that must mark where indirect branches land.
	isIndirectTarget []bool
	plainEncoder
}

func (e *emitter) emitFunction(
	f *ir.Func, code *mir.Func, selected *target.Selection, snippets []target.Snippet, listing bool,
) *target.Code {
	e.f = f
	e.code = code
	e.Selection = selected
	e.picBase = mir.LabelID(code.NumLabels)
	e.Reset(f.ID, code.NumLabels+1, len(snippets), listing)
	if listing {
		e.globalName = func(id ir.GlobalID) string { return f.GlobalAt(id).Name }
	}
	e.layOutFrame()
	e.BaseToCFA = e.frame.incoming
	e.hasQuadwordFrame = e.frame.base == rbp && !e.is32
	if e.vex != e.templatesHaveVEX {
		clear(e.templates[:])
		e.templatesHaveVEX = e.vex
	}
	e.hasFrame = false
	e.entry()
	if !code.HasLatePrologue {
		e.prologue()
	}
	e.body(snippets)
	return e.Finish(code, selected)
}

func (e *emitter) body(snippets []target.Snippet) {
	for insts := slices.Clip(e.code.Insts); len(insts) > 0; {
		in := &insts[0]
		e.MarkPosition(in)
		switch in.Op {
		case mir.Nop:
		case mir.Label, mir.LocalLabel:
			if !e.isPlainLabel(in) || e.Lists {
				e.label(in)
			} else {
				e.BindUnlisted(in.Label())
			}
		case mir.Jump:
			if len(insts) == 1 || !codebuf.FallsInto(in.Label(), insts[1:2:2]) {
				e.jump(in.Label())
			}
		case opBranch:
			if len(insts) > 2 {
				codebuf.AbsorbJump(in, insts[1:3:3])
			}
			e.branch(in)
		case opCall:
			e.call(in)
		default:
			if mayBePlain := e.isPlainMode(in.Mode) && in.Op < firstPseudo; mayBePlain {
				if rest := e.putRun(insts); len(rest) < len(insts) {
					insts = rest
					continue
				}
			}
			e.emit((*[1]mir.Inst)(insts), snippets)
		}
		insts = insts[1:len(insts):len(insts)]
	}
}

func (e *emitter) label(in *mir.Inst) {
	e.AlignCode(uint32(in.Alignment()))
	e.Bind(in.Label())
	if len(e.isIndirectTarget) > 0 && e.isIndirectTarget[in.Label()] {
		e.markLanding()
	}
}

// emit emits any other instruction, in the general way.
func (e *emitter) emit(one *[1]mir.Inst, snippets []target.Snippet) {
	in := &one[0]
	if in.Mode > mir.AtRegister {
		e.resolveAddress(in)
	}
	switch {
	case in.Op < mir.FirstTargetOp:
		e.sharedOp(one)
	case in.Op >= firstPseudo:
		e.expand(in, snippets)
	case in.Op == opCallIndirect:
		e.call(in)
	case in.Op == opJumpIndirect:
		e.putTransfer(in)
	case e.is32:
		e.putWithLowBytes(in)
	default:
		e.put(in)
	}
}

// call undoes the callee's popping of its arguments, since the outgoing area has a fixed place in the frame.
func (e *emitter) call(in *mir.Inst) {
	e.StartCall()
	e.putTransfer(in)
	if e.code.ReturnsTwice {
		e.markLanding() // longjmp comes back by an indirect jump
	}
	if popped := e.code.ConstraintOf(in).Popped; popped != 0 {
		e.adjustCFA(-popped)
		e.putImmediate(opSubImm, rsp, popped)
		e.adjustCFA(0)
	}
	e.popResults(e.code.ConstraintOf(in).Defs)
}

// resolveAddress turns an operand in the frame into a register and a displacement, and one in the
// constant pool into a label.
func (e *emitter) resolveAddress(in *mir.Inst) {
	switch in.Mode {
	case mir.AtSlot:
		in.Mode = mir.AtRegister
		in.Use[1] = e.frame.base
		in.SetDisp(in.Disp() + e.code.Slots[in.Slot()].Offset)
	case mir.AtIncoming:
		in.Mode = mir.AtRegister
		in.Use[1] = e.frame.base
		in.SetDisp(in.Disp() + e.frame.incoming)
	case mir.AtOutgoing:
		in.Mode = mir.AtRegister
		in.Use[1] = rsp
	case inSegment:
		e.PutBytes(byte(in.Ref()))
		in.Mode = mir.AtRegister
	case mir.AtConstant:
		in.Mode = mir.AtLabel
		in.SetLabel(e.Pool)
	}
}

// sharedOp emits one of the operations that all targets share.
func (e *emitter) sharedOp(one *[1]mir.Inst) {
	in := &one[0]
	if isX87(in.Def) || isX87(in.Use[0]) {
		e.moveX87(in)
		return
	}
	switch in.Op {
	case mir.BuildFrame:
		e.addCFI(codebuf.RememberState, 0, 0)
		e.prologue()
	case mir.ForgetFrame:
		e.addCFI(codebuf.RestoreState, 0, 0)
		e.hasFrame = false
	case mir.Copy:
		e.copy(in)
	case mir.Spill:
		in.Op = slotOp(in.Use[0], in.Size, opStore, opStoresd, opStoreups)
		e.putOne(one)
	case mir.Reload:
		in.Op = slotOp(in.Def, in.Size, opLoad, opLoadsd, opLoadups)
		e.putOne(one)
	case mir.LoadImmediate:
		e.tidyImmediate(in, false)
		e.putOne(one)
	case mir.SpillImmediate:
		in.Op = opStoreImm
		e.putOne(one)
	}
}

// slotOp picks the move between a register and its spill slot.
func slotOp(r mir.Reg, size uint8, general, float, vector mir.Op) mir.Op {
	switch {
	case !isSSE(r):
		return general
	case size == 8:
		return float
	}
	return vector
}

// copy moves a whole register. See upperHalves for its Size.
func (e *emitter) copy(in *mir.Inst) {
	if in.Size == wideBytes {
		e.put(&mir.Inst{Op: opMovaps, Size: wideBytes, Def: in.Def, Use: [3]mir.Reg{1: in.Use[0]}})
	} else {
		e.move(in.Def, in.Use[0])
	}
}

func (e *emitter) move(to, from mir.Reg) {
	op := opLoad
	if isSSE(to) {
		op = opMovaps
	}
	e.putOne(&[1]mir.Inst{{Op: op, Size: e.wordBytes, Def: to, Use: [3]mir.Reg{1: from}}})
}

func (e *emitter) branch(in *mir.Inst) {
	switch {
	case in.Cond() >= ifOrderedEqual:
		e.branchOnFloatEquality(in)
	case e.Lists:
		e.jumpIf(in.Cond(), in.Label())
	default:
		e.Instructions++
		e.putJump(shortBranch+byte(in.Cond()), in.Label())
	}
}

// branchOnFloatEquality tests the parity flag too, since unordered operands also set the zero flag.
func (e *emitter) branchOnFloatEquality(in *mir.Inst) {
	if in.Cond() == ifUnorderedOrUnequal {
		e.jumpIf(ifNotEqual, in.Label())
		e.jumpIf(ifParity, in.Label())
		return
	}
	unequal := e.NewLabel()
	e.jumpIf(ifNotEqual, unequal)
	e.jumpIf(ifNoParity, in.Label())
	e.Bind(unequal)
}

// putMemory assembles a word-sized instruction whose memory operand is a register plus an offset.
func (e *emitter) putMemory(op mir.Op, def, source, base mir.Reg, offset int32) {
	in := [...]mir.Inst{{Op: op, Size: e.wordBytes, Def: def, Mode: mir.AtRegister, Use: [3]mir.Reg{source, base}}}
	in[0].SetDisp(offset)
	e.putOne(&in)
}

func (e *emitter) putImmediate(op mir.Op, r mir.Reg, imm int32) {
	in := mir.Inst{Op: op, Size: e.wordBytes, Def: r}
	in.SetImm(imm)
	e.put(&in)
}

// putOneByte assembles an instruction of the prologue or the epilogue that is only an opcode, with or without a
// register in it.
func (e *emitter) putOneByte(op mir.Op, r mir.Reg) {
	if e.Lists {
		e.put(&mir.Inst{Op: op, Def: r})
		return
	}
	e.Instructions++
	opcode := byte(encodings[op].opcode)
	if r >= r8 {
		e.Bytes = append(e.Bytes, rexB)
	}
	if r != 0 {
		opcode += hwEncoding(r) & 7
	}
	e.Bytes = append(e.Bytes, opcode)
}
