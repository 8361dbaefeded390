package risc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// An Encoder is a target's half of emission.
type Encoder interface {
	// Put assembles one of the target's operations, whose memory operand fits, or one of these: Constant, Literal, an
	// Address outside the frame, a branch, Call and CopyBlocks, and once the frame is gone TailJump and Return.
	Put(in *mir.Inst)
	Jump(label mir.LabelID)
	Move(to, from mir.Reg)
	// AddOffset adds any number to a register. It may overwrite temporary, which is not from.
	AddOffset(to, from mir.Reg, n int32, temporary mir.Reg)
	// GrowStack moves the stack pointer to so many bytes below an address, aligned, and probes every page on the way.
	GrowStack(address mir.Reg, below int32, align uint64)
	// ProbeStack reads the memory at the stack pointer.
	ProbeStack()
	Nop()
	Zero(r mir.Reg)
	// Protect is called only for a function whose attributes ask for it.
	Protect(p Protection)
	Hooks
}

// Hooks are the places where an Encoder may add code of its own. Those of the Emitter that it embeds add none.
type Hooks interface {
	// BeforeFrame and AfterFrame stand around the prologue.
	BeforeFrame()
	AfterFrame()
	// AfterLabel follows each label of the code, and AfterAsm each statement of inline asm.
	AfterLabel(label mir.LabelID)
	AfterAsm()
}

// BeforeFrame implements Hooks.
func (*Emitter) BeforeFrame() {}

// AfterFrame implements Hooks.
func (*Emitter) AfterFrame() {}

// AfterLabel implements Hooks.
func (*Emitter) AfterLabel(mir.LabelID) {}

// AfterAsm implements Hooks.
func (*Emitter) AfterAsm() {}

// A Protection is an instruction that guards indirect branches.
type Protection uint8

// The protections.
const (
	CallLands    Protection = iota // an indirect call may land here
	JumpLands                      // an indirect jump may
	Sign                           // signs the return address; a call may land on it too
	Authenticate                   // checks that signature
)

// An Emitter walks allocated code, resolves its stack slots, and has an Encoder assemble it.
type Emitter struct {
	// Attrs is those of the current function.
	Attrs ir.FuncAttrs

	global   *ir.Global
	machine  *Machine
	selected *Selector
	encoder  Encoder
	lists    ListSaver // the encoder, if it is one
	out      *codebuf.Buffer
	code     *mir.Func
	frame    frameLayout
	// isIndirectTarget is indexed by label, in a function that must mark where indirect branches land.
	isIndirectTarget []bool
	// made is the latest instruction that is not in the code. On the stack, it would escape through the Encoder.
	made mir.Inst
}

// Attach ties e to the selector whose code it emits, and to an encoder and its buffer.
func (e *Emitter) Attach(selected *Selector, encoder Encoder, out *codebuf.Buffer) {
	*e = Emitter{machine: selected.machine, selected: selected, encoder: encoder, out: out}
	e.lists, _ = encoder.(ListSaver)
}

// Run emits a function. The caller finishes the buffer.
func (e *Emitter) Run(f *ir.Func, code *mir.Func, snippets []target.Snippet, listing bool) {
	e.global = f.Global()
	e.Attrs = e.global.FuncAttrs
	e.code = code
	e.out.Reset(f.ID, code.NumLabels, len(snippets), listing)
	e.findIndirectTargets()
	e.layOutFrame()
	e.out.BaseToCFA = e.frame.incoming
	if e.selected.Optimizes && e.machine.FitsPair != nil {
		e.pairAccesses()
	}
	e.prologue()
	insts := code.Insts
	for i := range insts {
		in := &insts[i]
		e.out.MarkPosition(in)
		switch {
		case in.Op == mir.Spill || in.Op == mir.Reload:
			e.turnIntoAccess(in)
			e.Access(in)
		case in.Op < mir.FirstTargetOp:
			e.sharedOp(in, insts[i+1:])
		case in.Op < FirstTargetOp:
			e.pseudo(in, insts[i+1:], snippets)
		case e.machine.isAccess(in.Op):
			e.Access(in)
		default:
			e.encoder.Put(in)
		}
	}
}

func (e *Emitter) put(in mir.Inst) {
	e.made = in
	e.encoder.Put(&e.made)
}

// UseScratch rejects a function whose inline asm could find its operand in a scratch register overwritten.
func (e *Emitter) UseScratch() {
	if m := e.machine; e.selected.asmNamesScratch {
		names := m.RegName(m.Scratch[0])
		if m.Scratch[1] != 0 {
			names += " or " + m.RegName(m.Scratch[1])
		}
		ir.FailUnsupported("inline asm with an operand in %s, in a function that needs those for itself", names)
	}
}

// findIndirectTargets fills e.isIndirectTarget. The unwinder jumps to landing pads.
func (e *Emitter) findIndirectTargets() {
	e.isIndirectTarget = e.isIndirectTarget[:0]
	if e.Attrs&ir.BranchTargets == 0 {
		return
	}
	e.isIndirectTarget = arena.Remake(e.isIndirectTarget, int(e.code.NumLabels))
	for _, label := range e.code.TableLabels {
		e.isIndirectTarget[label] = true
	}
	for i := range e.code.Insts {
		if in := &e.code.Insts[i]; in.Op == CallSite {
			e.isIndirectTarget[in.Label()] = true
		}
	}
}

// sharedOp emits one of the other operations that all targets share.
func (e *Emitter) sharedOp(in *mir.Inst, following []mir.Inst) {
	switch in.Op {
	case mir.Label, mir.LocalLabel:
		e.out.Bind(in.Label())
		e.encoder.AfterLabel(in.Label())
		if len(e.isIndirectTarget) > 0 && e.isIndirectTarget[in.Label()] {
			e.encoder.Protect(JumpLands)
		}
	case mir.Jump:
		if !codebuf.FallsInto(in.Label(), following) {
			e.encoder.Jump(in.Label())
		}
	case mir.Copy:
		e.encoder.Move(in.Def, in.Use[0])
	case mir.LoadImmediate:
		e.putConstant(in.Def, in.Imm())
	case mir.SpillImmediate:
		if e.machine.Scratch[1] == 0 {
			e.resolveAddress(in)
			e.encoder.Put(in)
			return
		}
		if in.Imm() != 0 || !e.machine.HasZeroRegister {
			e.UseScratch()
			in.Use[0] = e.machine.Scratch[1]
			e.putConstant(in.Use[0], in.Imm())
		}
		in.Op = e.machine.Store
		e.Access(in)
	}
}

func (e *Emitter) putConstant(r mir.Reg, n int32) {
	e.made = mir.Inst{Op: Constant, Def: r}
	e.made.SetImm64(int64(n))
	e.encoder.Put(&e.made)
}

// pseudo emits one of this package's operations.
func (e *Emitter) pseudo(in *mir.Inst, following []mir.Inst, snippets []target.Snippet) {
	switch in.Op {
	case Undefined, SignalFence:
	case Address:
		e.resolveAddress(in)
		if in.Mode == mir.AtRegister {
			e.encoder.AddOffset(in.Def, in.Use[1], in.Disp(), in.Def)
		} else {
			e.encoder.Put(in)
		}
	case Branch, BranchOnRegister:
		codebuf.AbsorbJump(in, following)
		e.encoder.Put(in)
	case Call:
		e.out.StartCall()
		e.encoder.Put(in)
		if e.code.ReturnsTwice && e.Attrs&ir.BranchTargets != 0 {
			e.encoder.Protect(JumpLands) // longjmp comes back by an indirect jump
		}
	case TailJump, Return:
		e.leave(in)
	case CallSite:
		e.out.AddCallSite(&e.selected.Handlers, in)
	case SetStack:
		e.encoder.Move(e.machine.StackPointer, in.Use[0])
	case GrowStack:
		e.encoder.GrowStack(in.Use[0], int32(e.selected.OutgoingBytes), e.selected.OutgoingAlign)
	case Asm:
		const instructionBytes = 4
		assembled := snippets[in.Snippet()]
		if len(assembled.Bytes)%instructionBytes != 0 {
			ir.FailUnsupported("inline asm that is not a whole number of instructions")
		}
		e.out.PutSnippet(in.Snippet(), e.selected.SnippetTexts[in.Snippet()], assembled)
		e.encoder.AfterAsm()
	default:
		e.encoder.Put(in)
	}
}

// turnIntoAccess makes a spill a store, and a reload a load.
func (e *Emitter) turnIntoAccess(in *mir.Inst) {
	in.Op = e.machine.accessOp(e.machine.VectorRegs.Has(Transferred(in)), in.Op == mir.Spill)
}

// resolveAddress turns an operand in the frame into a register and a displacement.
func (e *Emitter) resolveAddress(in *mir.Inst) {
	base, offset := e.frame.base, e.frame.incoming
	switch in.Mode {
	case mir.AtSlot:
		offset = e.code.Slots[in.Slot()].Offset
	case mir.AtOutgoing:
		base, offset = e.machine.StackPointer, 0
	case mir.AtIncoming:
	default:
		return
	}
	in.Mode = mir.AtRegister
	in.Use[1] = base
	in.SetDisp(in.Disp() + offset)
}

// Access emits a load or a store, by way of a scratch register if its displacement is too large.
func (e *Emitter) Access(in *mir.Inst) {
	e.resolveAddress(in)
	// Any machine reaches so far with an aligned scalar.
	const nearBytes = 256
	isNear := uint32(in.Disp()) < nearBytes && in.Disp()&int32(in.Size-1) == 0 && in.Size <= 8
	if in.Mode == mir.AtRegister && !isNear {
		if excess := e.machine.ExcessOf(in.Disp(), in.Size); excess != 0 {
			scratch := e.machine.Scratch[0]
			e.UseScratch()
			e.encoder.AddOffset(scratch, in.Use[1], excess, scratch)
			in.Use[1] = scratch
			in.SetDisp(in.Disp() - excess)
		}
	}
	e.encoder.Put(in)
}
