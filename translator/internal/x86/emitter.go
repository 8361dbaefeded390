package x86

import (
	"strings"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/unwind"
)

// An emitter walks allocated code, expands what is not yet a real instruction, and assembles it.
type emitter struct {
	assembler
	*selection
	f    *ir.Func
	code *mir.Func

	frame         frame
	rules         []frameRule
	program       unwind.Program
	constantsBase mir.LabelID
	// callStart is where the latest call starts, and callCount counts those since the last that has a pad.
	callStart, callCount uint32
}

func (e *emitter) function(f *ir.Func, code *mir.Func, selected *selection, snippets []target.Snippet, listing bool) *target.Code {
	e.f, e.code, e.selection, e.printer = f, code, selected, nil
	e.reset(code.NumLabels)
	e.anchor = e.newLabel()
	if listing {
		e.printer = &printer{e.arch, f.ID, e.anchor, func(id ir.GlobalID) string { return f.GlobalAt(id).Name }}
	}
	e.rules, e.SnippetOffsets = e.rules[:0], arena.Remake(e.SnippetOffsets, len(snippets))
	e.constantsBase, e.callCount = e.newLabel(), 0
	e.layOutFrame()
	e.prologue()
	for i := range code.Insts {
		in := &code.Insts[i]
		if in.Mode > mir.AtRegister {
			e.resolveAddress(in)
		}
		switch {
		case in.Op < mir.FirstTargetOp:
			e.shared(in, code.Insts[i+1:])
		case in.Op == opBranch:
			e.branch(in, code.Insts[i+1:])
		case in.Op >= firstExpanded:
			e.expand(in, snippets)
		case in.Op == opCall || in.Op == opCallTo:
			e.call(in)
		case e.is32:
			e.putWithLowBytes(in)
		default:
			e.put(in)
		}
	}
	e.relax()
	e.Size = e.here()
	e.constants()
	e.resolveLabels()
	e.Frame, e.AddressLabels = e.describeFrame(), e.addressLabels
	for i, offset := range e.SnippetOffsets {
		e.SnippetOffsets[i] = e.relaxed(offset)
	}
	if sites := e.exceptions.Sites; len(sites) > 0 {
		for i := range sites {
			site := &sites[i]
			site.Start, site.End, site.Pad = e.relaxed(site.Start), e.relaxed(site.End), e.Labels[site.Pad]
		}
		e.Exceptions = &e.exceptions
	}
	return &e.Code
}

func (e *emitter) startCall() { e.callStart, e.callCount = e.here(), e.callCount+1 }

// call puts back what the callee removes from the stack, since the frame has a fixed place for arguments.
func (e *emitter) call(in *mir.Inst) {
	e.startCall()
	e.put(in)
	if popped := e.code.ConstraintOf(in).Popped; popped != 0 {
		e.stackMoved(-popped)
		e.withImmediate(opSubImm, rsp, popped)
		e.stackMoved(0)
	}
}

func (e *emitter) resolveAddress(in *mir.Inst) {
	switch in.Mode {
	case mir.AtSlot:
		in.Mode, in.Use[1] = mir.AtRegister, e.frame.base
		in.SetDisp(in.Disp() + e.code.Slots[in.Slot()].Offset)
	case mir.AtIncoming:
		in.Mode, in.Use[1] = mir.AtRegister, e.frame.base
		in.SetDisp(in.Disp() + e.frame.incoming)
	case mir.AtOutgoing:
		in.Mode, in.Use[1] = mir.AtRegister, rsp
	case mir.AtConstant:
		in.Mode = mir.AtLabel
		in.SetLabel(e.constantsBase)
	}
}

func (e *emitter) shared(in *mir.Inst, following []mir.Inst) {
	switch in.Op {
	case mir.Label, mir.LocalLabel:
		e.alignCode(uint32(in.Size))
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

// branch takes the place of a jump that is all it skips, as where an edge turned out to need no moves.
func (e *emitter) branch(in *mir.Inst, following []mir.Inst) {
	if len(following) > 1 && following[0].Op == mir.Jump && following[1].Op == mir.LocalLabel && following[1].Label() == in.Label() {
		in.SetCond(in.Cond().Inverse())
		in.SetLabel(following[0].Label())
		following[0].Op = mir.Nop
	}
	if in.Cond() >= ifOrderedEqual {
		e.branchOnEquality(in)
	} else {
		e.put(in)
	}
}

// branchOnEquality tests two flags, since unordered floats set the one for "equal" too.
func (e *emitter) branchOnEquality(in *mir.Inst) {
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

// at assembles an instruction whose memory operand is a register plus an offset.
func (e *emitter) at(op mir.Op, def, source, base mir.Reg, offset int32) {
	in := mir.Inst{Op: op, Size: e.wordBytes, Def: def, Mode: mir.AtRegister, Use: [3]mir.Reg{source, base}}
	in.SetDisp(offset)
	e.put(&in)
}

func (e *emitter) withImmediate(op mir.Op, r mir.Reg, imm int32) {
	in := mir.Inst{Op: op, Size: e.wordBytes, Def: r}
	in.SetImm(imm)
	e.put(&in)
}

func (e *emitter) expand(in *mir.Inst, snippets []target.Snippet) {
	switch in.Op {
	case opClear:
		e.put(&mir.Inst{Op: opXorps, Def: in.Def, Use: [3]mir.Reg{1: in.Def}})
	case opReturn:
		if popped := e.code.ConstraintOf(in).Popped; popped != 0 {
			ret := mir.Inst{Op: opRetPopping}
			ret.SetImm(popped)
			e.leave(&ret)
		} else {
			e.leave(&mir.Inst{Op: opRet})
		}
	case opAnchor:
		e.findAnchor(in.Def)
	case opTailJump:
		if in.Mode == mir.AtGlobal {
			jump := toGlobal(opJump, in.Global())
			e.leave(&jump)
		} else {
			e.leave(&mir.Inst{Op: opJumpTo, Use: [3]mir.Reg{1: in.CalleeReg()}})
		}
	case opCallSite:
		e.exceptions.AddSite(unwind.CallSite{
			Start: e.callStart, End: e.here(), Pad: uint32(in.Label()), Action: in.Action(), Adjoins: e.callCount == 1,
		})
		e.callCount = 0
	case opGrowStack:
		e.growStack(in.Use[0], int32(e.outgoingBytes), e.scratch)
	case opTLSAddress:
		e.findThreadLocal(in.Global())
	case opSetjmp:
		e.setjmp()
	case opAsm:
		e.snippet(in.Snippet(), snippets[in.Snippet()])
	}
}

// findThreadLocal calls the dynamic linker. The static one rewrites exactly these sequences,
// padding prefixes included.
func (e *emitter) findThreadLocal(global ir.GlobalID) {
	if e.is32 {
		e.putBytes(0x8d, 0x04, 0x1d, 0, 0, 0, 0) // lea global(,%ebx), %eax
		e.relocate(e.here()-4, e.reference(atTLSIndex).kind, global, 0)
		call := toGlobal(opCall, e.f.Extern("", "___tls_get_addr", ""))
		call.MarkViaPLT()
		e.put(&call)
		return
	}
	e.putBytes(0x66)
	lea := mir.Inst{Op: opLea, Size: 8, Def: rdi, Mode: atTLSIndex}
	lea.SetGlobal(global)
	e.put(&lea)
	e.putBytes(0x66, 0x66, 0x48)
	call := toGlobal(opCall, e.f.Extern("", "__tls_get_addr", ""))
	e.put(&call)
}

// findAnchor calls the next instruction and pops its address. Processors know not to expect a return.
func (e *emitter) findAnchor(r mir.Reg) {
	e.putBytes(0xe8, 0, 0, 0, 0)
	e.bind(e.anchor)
	e.stackMoved(4)
	e.put(&mir.Inst{Op: opPop, Def: r})
	e.stackMoved(0)
}

// setjmp stores where to resume. The front end has stored rbp before that, and rsp after.
// On x86-32 the anchor is in eax.
func (e *emitter) setjmp() {
	resumed, done := e.newLabel(), e.newLabel()
	lea := mir.Inst{Op: opLea, Size: e.wordBytes, Def: rax, Mode: mir.AtLabel}
	lea.SetLabel(resumed)
	if e.is32 {
		lea.Use[1] = rax
	}
	e.put(&lea)
	e.at(opStore, 0, rax, rdi, e.words(1))
	e.put(&mir.Inst{Op: opMovImm, Size: 4, Def: rax})
	e.jump(done)
	e.bind(resumed)
	one := mir.Inst{Op: opMovImm, Size: 4, Def: rax}
	one.SetImm(1)
	e.put(&one)
	e.bind(done)
}

func (e *emitter) snippet(index int, assembled target.Snippet) {
	e.alignCode(uint32(assembled.Align))
	e.startCall()
	e.SnippetOffsets[index] = e.here()
	if e.printer != nil {
		for line := range strings.FieldsFuncSeq(e.snippets[index], endsLine) {
			e.list(e.here(), "\t# asm: "+line)
		}
	}
	e.putBytes(assembled.Bytes...)
}

// constants puts the function's constants and jump tables after its code. There they need no
// relocations, and go wherever the function goes.
func (e *emitter) constants() {
	const trap = 0xcc
	if len(e.code.Constants) > 0 {
		e.align(16, trap)
		e.bind(e.constantsBase)
		e.putBytes(e.code.Constants...)
	}
	for _, table := range e.code.Tables {
		e.align(4, trap)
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
