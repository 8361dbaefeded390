package aarch64

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// An emitter walks allocated code, resolves its stack slots, expands its pseudo-instructions, and assembles it.
type emitter struct {
	assembler
	*target.Selection
	*selection
	optimizes bool
	attrs     ir.FuncAttrs
	code      *mir.Func
	frame     frameLayout
	// isIndirectTarget is indexed by label, in a function that must mark where indirect branches land.
	isIndirectTarget []bool
}

// The operands of opHint.
const (
	hintStripLink = 7
	hintSign      = 25
	hintCheck     = 29
	hintCallLands = 34
	hintJumpLands = 36
)

func (e *emitter) hint(n int32) { e.putOn(opHint, 8, 0, 0, 0, n) }

// withKey is the variant of hintSign or hintCheck for the function's key.
func (e *emitter) withKey(hint int32) int32 {
	if e.attrs&ir.SignWithBKey != 0 {
		return hint + 2
	}
	return hint
}

func (e *emitter) emitFunction(f *ir.Func, code *mir.Func, snippets []target.Snippet, listing bool) *target.Code {
	e.attrs = f.Global().FuncAttrs
	e.code = code
	e.Reset(f.ID, code.NumLabels, len(snippets), listing)
	if listing {
		e.globalName = func(id ir.GlobalID) string { return f.GlobalAt(id).Name }
	}
	e.findIndirectTargets()
	e.layOutFrame()
	if e.optimizes {
		e.pairAccesses()
	}
	e.prologue()
	insts := code.Insts
	for i := range insts {
		in := &insts[i]
		e.MarkPosition(in)
		switch {
		case in.Op < mir.FirstTargetOp:
			e.sharedOp(in, insts[i+1:])
		case in.Op >= opLoad && in.Op <= opStoreFloat:
			e.access(in)
		case in.Op == opBranch || in.Op == opBranchOnRegister:
			codebuf.AbsorbJump(in, insts[i+1:])
			e.branch(in)
		case in.Op >= firstPseudo && in.Op < firstIntrinsic, in.Op == opBlr, in.Op == opCasp:
			e.expand(in, snippets)
		case in.Op >= firstIntrinsic:
			e.putIntrinsic(in)
		default:
			e.put(in)
		}
	}
	if e.Here() > uint32(dataReach.Max)/2 {
		e.useScratch()
	}
	return e.Finish(code, e.Selection)
}

// useScratch rejects a function whose inline asm could find its operand in x16 or x17 overwritten.
func (e *emitter) useScratch() {
	if e.asmNamesScratch {
		ir.FailUnsupported("inline asm with an operand in x16 or x17, in a function that needs those for itself")
	}
}

// findIndirectTargets fills e.isIndirectTarget. The unwinder jumps to landing pads.
func (e *emitter) findIndirectTargets() {
	e.isIndirectTarget = e.isIndirectTarget[:0]
	if e.attrs&ir.BranchTargets == 0 {
		return
	}
	e.isIndirectTarget = arena.Remake(e.isIndirectTarget, int(e.code.NumLabels))
	for _, label := range e.code.TableLabels {
		e.isIndirectTarget[label] = true
	}
	for i := range e.code.Insts {
		if in := &e.code.Insts[i]; in.Op == opCallSite {
			e.isIndirectTarget[in.Label()] = true
		}
	}
}

// sharedOp emits one of the operations that all targets share.
func (e *emitter) sharedOp(in *mir.Inst, following []mir.Inst) {
	switch in.Op {
	case mir.Label, mir.LocalLabel:
		e.Bind(in.Label())
		if len(e.isIndirectTarget) > 0 && e.isIndirectTarget[in.Label()] {
			e.hint(hintJumpLands)
		}
	case mir.Jump:
		if !codebuf.FallsInto(in.Label(), following) {
			e.jump(in.Label())
		}
	case mir.Copy:
		e.move(in.Def, in.Use[0])
	case mir.Spill, mir.Reload:
		e.turnIntoAccess(in)
		e.access(in)
	case mir.LoadImmediate:
		e.putConstant(in.Def, uint64(in.Imm()))
	case mir.SpillImmediate:
		if in.Imm() != 0 {
			e.useScratch()
			e.putConstant(ip1, uint64(in.Imm()))
			in.Use[0] = ip1
		}
		in.Op = opStore
		e.access(in)
	}
}

// turnIntoAccess makes a spill a store, and a reload a load.
func (e *emitter) turnIntoAccess(in *mir.Inst) {
	if in.Op == mir.Spill {
		e.Spills++
	} else {
		e.Reloads++
	}
	in.Op = accessOp(transferred(in), in.Op == mir.Spill)
}

func accessOp(r mir.Reg, isStore bool) mir.Op {
	switch {
	case isStore && isVector(r):
		return opStoreFloat
	case isStore:
		return opStore
	case isVector(r):
		return opLoadFloat
	}
	return opLoad
}

func (e *emitter) move(to, from mir.Reg) {
	switch {
	case isVector(to):
		e.putOn(opOrrLanes, 1, to, from, from, 0)
	case to == sp || from == sp:
		e.putOn(opAddImm, 8, to, from, 0, 0)
	default:
		e.putOn(opMov, 8, to, from, 0, 0)
	}
}

// resolveAddress turns an operand in the frame into a register and a displacement.
func (e *emitter) resolveAddress(in *mir.Inst) {
	base, offset := e.frame.base, e.frame.incoming
	switch in.Mode {
	case mir.AtSlot:
		offset = e.code.Slots[in.Slot()].Offset
	case mir.AtOutgoing:
		base, offset = sp, 0
	case mir.AtIncoming:
	default:
		return
	}
	in.Mode = mir.AtRegister
	in.Use[1] = base
	in.SetDisp(in.Disp() + offset)
}

// access emits a load or a store, by way of x16 if its displacement is too large.
func (e *emitter) access(in *mir.Inst) {
	e.resolveAddress(in)
	if in.Mode == mir.AtRegister {
		if excess := excessOf(in.Disp(), in.Size); excess != 0 {
			e.useScratch()
			e.addOffset(ip0, in.Use[1], excess, ip0)
			in.Use[1] = ip0
			in.SetDisp(in.Disp() - excess)
		}
	}
	e.put(in)
}

// addOffset adds any number to a register. It may overwrite temporary, which is not from.
func (e *emitter) addOffset(to, from mir.Reg, n int32, temporary mir.Reg) {
	op := opAdd
	if n < 0 {
		op, n = opSub, -n
	}
	switch {
	case n >= 1<<24:
		e.putConstant(temporary, uint64(n))
		e.putOn(extendedForm(op), 8, to, from, temporary, extension(8, false))
	case isArithmeticImm(int64(n)):
		e.putOn(immediateForm(op), 8, to, from, 0, n)
	default:
		e.putOn(immediateForm(op), 8, to, from, 0, n&^0xfff)
		e.putOn(immediateForm(op), 8, to, to, 0, n&0xfff)
	}
}
