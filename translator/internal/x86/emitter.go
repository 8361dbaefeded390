package x86

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/unwind"
)

// An emitter walks allocated code, resolves its stack slots, expands its pseudo-instructions, and assembles it.
type emitter struct {
	assembler
	*selection
	f    *ir.Func
	code *mir.Func

	frame   frame
	cfi     []cfiDirective
	program unwind.Program
	// constantPool is the label of the function's constants.
	constantPool mir.LabelID
	// callStart is the offset of the latest call. callCount counts the calls since the last one with a landing pad.
	callStart, callCount uint32
}

func (e *emitter) emitFunction(
	f *ir.Func, code *mir.Func, selected *selection, snippets []target.Snippet, listing bool,
) *target.Code {
	e.f = f
	e.code = code
	e.selection = selected
	e.reset(code.NumLabels)
	e.picBase = e.newLabel()
	e.constantPool = e.newLabel()
	e.cfi = e.cfi[:0]
	e.callCount = 0
	e.SnippetOffsets = arena.Remake(e.SnippetOffsets, len(snippets))
	e.printer = nil
	if listing {
		globalName := func(id ir.GlobalID) string { return f.GlobalAt(id).Name }
		e.printer = &printer{arch: e.arch, function: f.ID, picBase: e.picBase, globalName: globalName}
	}

	e.layOutFrame()
	e.prologue()
	e.body(snippets)
	e.relax()
	e.Size = e.here()
	e.constants()
	e.resolveLabels()
	e.finishTables()
	return &e.Code
}

func (e *emitter) body(snippets []target.Snippet) {
	insts := e.code.Insts
	for i := range insts {
		in := &insts[i]
		if in.Mode > mir.AtRegister {
			e.resolveAddress(in)
		}
		switch {
		case in.Op < mir.FirstTargetOp:
			e.sharedOp(in, insts[i+1:])
		case in.Op == opBranch:
			e.branch(in, insts[i+1:])
		case in.Op >= firstPseudo:
			e.expand(in, snippets)
		case in.Op == opCall || in.Op == opCallIndirect:
			e.call(in)
		case e.is32:
			e.putWithLowBytes(in)
		default:
			e.put(in)
		}
	}
}

// finishTables fills in the tables that describe the code, with its offsets after relaxation.
func (e *emitter) finishTables() {
	e.Frame = e.encodeCFI()
	e.AddressLabels = e.addressLabels
	for i, offset := range e.SnippetOffsets {
		e.SnippetOffsets[i] = e.relaxed(offset)
	}
	for i := range e.exceptions.Sites {
		site := &e.exceptions.Sites[i]
		site.Start = e.relaxed(site.Start)
		site.End = e.relaxed(site.End)
		site.SetPadOffset(e.Labels[site.PadLabel()])
	}
	if len(e.exceptions.Sites) > 0 {
		e.Exceptions = &e.exceptions
	}
}

// startCall notes the start of an instruction that may unwind.
func (e *emitter) startCall() {
	e.callStart = e.here()
	e.callCount++
}

// call undoes the callee's popping of its arguments, since the outgoing area has a fixed place in the frame.
func (e *emitter) call(in *mir.Inst) {
	e.startCall()
	e.put(in)
	if popped := e.code.ConstraintOf(in).Popped; popped != 0 {
		e.adjustCFA(-popped)
		e.putImmediate(opSubImm, rsp, popped)
		e.adjustCFA(0)
	}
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
	case mir.AtConstant:
		in.Mode = mir.AtLabel
		in.SetLabel(e.constantPool)
	}
}

// sharedOp emits one of the operations that all targets share.
func (e *emitter) sharedOp(in *mir.Inst, following []mir.Inst) {
	switch in.Op {
	case mir.Label, mir.LocalLabel:
		e.alignCode(uint32(in.Alignment()))
		e.bind(in.Label())
	case mir.Jump:
		if len(following) == 0 || following[0].Op != mir.Label || following[0].Label() != in.Label() {
			e.jump(in.Label())
		}
	case mir.Copy:
		e.move(in.Def, in.Use[0])
	case mir.Spill:
		e.Spills++
		in.Op = slotOp(in.Use[0], in.Size, opStore, opStoresd, opStoreups)
		e.put(in)
	case mir.Reload:
		e.Reloads++
		in.Op = slotOp(in.Def, in.Size, opLoad, opLoadsd, opLoadups)
		e.put(in)
	case mir.LoadImmediate:
		e.tidyImmediate(in, false)
		e.put(in)
	case mir.SpillImmediate:
		in.Op = opStoreImm
		e.put(in)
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

func (e *emitter) move(to, from mir.Reg) {
	op := opLoad
	if isSSE(to) {
		op = opMovaps
	}
	e.put(&mir.Inst{Op: op, Size: e.wordBytes, Def: to, Use: [3]mir.Reg{1: from}})
}

// branch emits a conditional branch. One that skips just a jump, as where an edge needed no moves after
// all, is inverted to take the jump's place.
func (e *emitter) branch(in *mir.Inst, following []mir.Inst) {
	if isJumpBefore(in.Label(), following) {
		in.SetCond(in.Cond().Inverse())
		in.SetLabel(following[0].Label())
		following[0].Op = mir.Nop
	}
	if in.Cond() >= ifOrderedEqual {
		e.branchOnFloatEquality(in)
	} else {
		e.put(in)
	}
}

// isJumpBefore reports whether code starts with a jump and then a given local label.
func isJumpBefore(label mir.LabelID, code []mir.Inst) bool {
	return len(code) > 1 && code[0].Op == mir.Jump && code[1].Op == mir.LocalLabel && code[1].Label() == label
}

// branchOnFloatEquality tests the parity flag too, since unordered operands also set the zero flag.
func (e *emitter) branchOnFloatEquality(in *mir.Inst) {
	if in.Cond() == ifUnorderedOrUnequal {
		e.jumpIf(ifNotEqual, in.Label())
		e.jumpIf(ifParity, in.Label())
		return
	}
	unequal := e.newLabel()
	e.jumpIf(ifNotEqual, unequal)
	e.jumpIf(ifNoParity, in.Label())
	e.bind(unequal)
}

// putMemory assembles a word-sized instruction whose memory operand is a register plus an offset.
func (e *emitter) putMemory(op mir.Op, def, source, base mir.Reg, offset int32) {
	in := mir.Inst{Op: op, Size: e.wordBytes, Def: def, Mode: mir.AtRegister, Use: [3]mir.Reg{source, base}}
	in.SetDisp(offset)
	e.put(&in)
}

func (e *emitter) putImmediate(op mir.Op, r mir.Reg, imm int32) {
	in := mir.Inst{Op: op, Size: e.wordBytes, Def: r}
	in.SetImm(imm)
	e.put(&in)
}

// constants puts the constant pool and the jump tables after the function's code. There they need no
// relocations, and move with the function.
func (e *emitter) constants() {
	if len(e.code.Constants) > 0 {
		e.align(16, int3Opcode)
		e.bind(e.constantPool)
		e.putBytes(e.code.Constants...)
	}
	for _, table := range e.code.Tables {
		e.align(4, int3Opcode)
		e.bind(table.Label)
		base := e.here()
		for _, label := range e.code.TableLabels[table.Start:table.End] {
			e.putLabelOffset(label, base)
			if e.printer != nil {
				e.list(e.here()-4, "\t.long\t"+e.printer.label(label)+"-"+e.printer.label(table.Label))
			}
		}
	}
}
