package x86

import (
	"strings"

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
	program       unwind.Program
	constantsBase uint32
	callStart     uint32
}

func (e *emitter) function(f *ir.Func, code *mir.Func, selected *selection, snippets []target.Snippet, listing bool) *target.Code {
	e.f, e.code, e.selection, e.printer = f, code, selected, nil
	if listing {
		e.printer = &printer{f.ID, func(id uint32) string { return f.GlobalAt(ir.GlobalID(id)).Name }}
	}
	e.reset(code.Labels)
	e.program.Reset()
	e.constantsBase = e.newLabel()
	e.layOutFrame()
	e.prologue()
	for i := range code.Insts {
		in := &code.Insts[i]
		switch e.resolveAddress(in); {
		case in.Op < mir.FirstTargetOp:
			e.shared(in, code.Insts[i+1:])
		case in.Op >= firstExpanded:
			e.expand(in, snippets)
		default:
			e.callStart = e.here()
			e.put(in)
		}
	}
	e.Size = e.here()
	e.constants()
	e.resolveLabels()
	e.Frame, e.AddressLabels = e.program.Bytes, e.addressLabels
	if sites := e.exceptions.Sites; len(sites) > 0 {
		for i := range sites {
			sites[i].Pad = e.Labels[sites[i].Pad]
		}
		e.Exceptions = &e.exceptions
	}
	return &e.Code
}

func (e *emitter) resolveAddress(in *mir.Inst) {
	switch in.Mode {
	case mir.AtSlot:
		in.Mode, in.Use[1], in.Disp = mir.AtRegister, rbp, in.Disp+e.code.Slots[in.Ref].Offset
	case mir.AtIncoming:
		in.Mode, in.Use[1], in.Disp = mir.AtRegister, rbp, in.Disp+frameHeader
	case mir.AtOutgoing:
		in.Mode, in.Use[1] = mir.AtRegister, rsp
	case mir.AtConstant:
		in.Mode, in.Ref = mir.AtLabel, e.constantsBase
	}
}

func (e *emitter) shared(in *mir.Inst, following []mir.Inst) {
	switch in.Op {
	case mir.Label, mir.Rejoin:
		e.bind(in.Ref)
	case mir.Jump:
		if len(following) == 0 || following[0].Op != mir.Label || following[0].Ref != in.Ref {
			e.jump(in.Ref)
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
	e.put(&mir.Inst{Op: op, Size: 8, Def: to, Use: [3]mir.Reg{1: from}})
}

func (e *emitter) jump(label uint32) { e.put(&mir.Inst{Op: opJump, Ref: label}) }

// at assembles an instruction whose memory operand is a register plus an offset.
func (e *emitter) at(op mir.Op, def, source, base mir.Reg, offset int32) {
	e.put(&mir.Inst{Op: op, Size: 8, Def: def, Mode: mir.AtRegister, Use: [3]mir.Reg{source, base}, Disp: offset})
}

func (e *emitter) withImmediate(op mir.Op, r mir.Reg, imm int32) {
	e.put(&mir.Inst{Op: op, Size: 8, Def: r, Imm: imm})
}

func (e *emitter) expand(in *mir.Inst, snippets []target.Snippet) {
	switch in.Op {
	case opClear:
		e.put(&mir.Inst{Op: opXorps, Def: in.Def, Use: [3]mir.Reg{1: in.Def}})
	case opReturn:
		e.leave(&mir.Inst{Op: opRet})
	case opTailJump:
		e.leave(&mir.Inst{Op: opJumpTo, Use: [3]mir.Reg{1: scratch}})
	case opCallSite:
		e.exceptions.Sites = append(e.exceptions.Sites, unwind.CallSite{Start: e.callStart, End: e.here(), Pad: in.Ref, Action: uint32(in.Imm)})
	case opGrowStack:
		e.growStack(in.Use[0], int32(e.outgoingBytes))
	case opTLSAddress:
		// The linker rewrites exactly this sequence, padding prefixes included.
		e.putBytes(0x66)
		e.put(&mir.Inst{Op: opLea, Size: 8, Def: rdi, Mode: atTLSIndex, Ref: in.Ref})
		e.putBytes(0x66, 0x66, 0x48)
		e.put(&mir.Inst{Op: opCall, Mode: mir.AtGlobal, Ref: uint32(e.f.Extern("", "__tls_get_addr", ""))})
	case opSetjmp:
		e.setjmp()
	case opAsm:
		e.snippet(snippets[in.Ref], e.snippets[in.Ref])
	}
}

// setjmp stores where to resume. The front end has stored rbp before that, and rsp after.
func (e *emitter) setjmp() {
	resumed, done := e.newLabel(), e.newLabel()
	e.put(&mir.Inst{Op: opLea, Size: 8, Def: rax, Mode: mir.AtLabel, Ref: resumed})
	e.at(opStore, 0, rax, rdi, 8)
	e.put(&mir.Inst{Op: opMovImm, Size: 4, Def: rax})
	e.jump(done)
	e.bind(resumed)
	e.put(&mir.Inst{Op: opMovImm, Size: 4, Def: rax, Imm: 1})
	e.bind(done)
}

func (e *emitter) snippet(assembled target.Snippet, text string) {
	const nop = 0x90
	e.align(uint32(assembled.Align), nop)
	e.callStart = e.here()
	if e.SnippetOffsets = append(e.SnippetOffsets, e.here()); e.printer != nil {
		for line := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == '\n' || c == '\r' }) {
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
			if e.putLabelOffset(label, base); e.printer != nil {
				e.list(e.here()-4, "\t.long\t"+e.printer.label(label)+"-"+e.printer.label(table.Label))
			}
		}
	}
}
