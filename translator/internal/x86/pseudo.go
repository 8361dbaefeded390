package x86

import (
	"example.com/sz/internal/support/nacl386"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// expand emits the real instructions for a pseudo-instruction.
func (e *emitter) expand(in *mir.Inst, snippets []target.Snippet) {
	switch in.Op {
	case opClear:
		e.put(&mir.Inst{Op: opXorps, Def: in.Def, Use: [3]mir.Reg{in.Def, in.Def}})
	case opLoadX87, opStoreX87, opComputeX87, opSelectX87, opCompareX87:
		e.expandX87(in)
	case opReturn:
		e.pushResults(e.code.ConstraintOf(in).Uses)
		ret := mir.Inst{Op: opRet}
		if popped := e.code.ConstraintOf(in).Popped; popped != 0 {
			ret.Op = opRetImm
			ret.SetImm(popped)
		}
		e.zeroRegisters(in)
		e.epilogue(&ret)
	case opPICBase:
		e.getPC(in.Def)
	case opTailJump:
		e.zeroRegisters(in)
		if in.Mode == mir.AtGlobal {
			jump := toGlobal(opJump, in.Global())
			e.epilogue(&jump)
		} else {
			e.epilogue(&mir.Inst{Op: opJumpIndirect, Use: [3]mir.Reg{1: in.CalleeReg()}})
		}
	case opCallSite:
		e.AddCallSite(&e.Handlers, in)
	case opGrowStack:
		e.growStack(in.Use[0], int32(e.OutgoingBytes), e.scratch)
	case opTLSAddress:
		e.tlsGetAddr(in.Global())
	case opSetjmp:
		e.setjmp()
	case opAsm:
		e.PutSnippet(in.Snippet(), e.SnippetTexts[in.Snippet()], snippets[in.Snippet()])
	}
}

// tlsGetAddr emits the general-dynamic TLS sequence. The linker relaxes only exactly these bytes,
// padding prefixes included.
func (e *emitter) tlsGetAddr(global ir.GlobalID) {
	if e.is32 {
		e.PutBytes(0x8d, 0x04, 0x1d, 0, 0, 0, 0) // lea global(,%ebx), %eax
		e.Relocate(e.Here()-4, e.relocation(atTLSGD).kind, global, 0)
		call := toGlobal(opCall, e.f.Extern("", "___tls_get_addr", ""))
		call.MarkViaPLT()
		e.put(&call)
		return
	}
	e.PutBytes(0x66)
	lea := mir.Inst{Op: opLea, Size: 8, Def: rdi, Mode: atTLSGD}
	lea.SetGlobal(global)
	e.put(&lea)
	call := toGlobal(opCall, e.f.Extern("", "__tls_get_addr", ""))
	if !e.f.AvoidsPLT(call.Global()) {
		e.PutBytes(0x66) // a direct call is a byte shorter
	}
	e.PutBytes(0x66, 0x48)
	e.putTransfer(&call)
}

// getPC sets r to the PIC base: it calls the next instruction and pops the return address. Return
// predictors know not to expect a return from such a call.
func (e *emitter) getPC(r mir.Reg) {
	e.PutBytes(0xe8, 0, 0, 0, 0)
	e.Bind(e.picBase)
	e.adjustCFA(4)
	e.put(&mir.Inst{Op: opPop, Def: r})
	e.adjustCFA(0)
}

// setjmp expands __builtin_setjmp. It stores the resume address in the buffer's second word; the front
// end has stored rbp in the first and rsp in the third. On x86-32 the PIC base is in eax.
func (e *emitter) setjmp() {
	resumed, done := e.NewLabel(), e.NewLabel()
	lea := mir.Inst{Op: opLea, Size: e.wordBytes, Def: rax, Mode: mir.AtLabel}
	lea.SetLabel(resumed)
	if e.is32 {
		lea.Use[1] = rax
	}
	e.put(&lea)
	e.putMemory(opStore, 0, rax, rdi, e.words(1))
	e.put(&mir.Inst{Op: opMovImm, Size: 4, Def: rax})
	e.jump(done)
	if e.sandboxes {
		e.AlignCode(nacl386.BundleSize)
	}
	e.Bind(resumed)
	e.markLanding()
	one := mir.Inst{Op: opMovImm, Size: 4, Def: rax}
	one.SetImm(1)
	e.put(&one)
	e.Bind(done)
}
