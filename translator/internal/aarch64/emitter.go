package aarch64

import (
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
	"example.com/sz/translator/internal/risc"
)

// An emitter implements risc.Encoder: it expands pseudo-instructions, and assembles the code.
type emitter struct {
	assembler
	risc.Emitter
}

// Put implements risc.Encoder.
func (e *emitter) Put(in *mir.Inst) {
	switch {
	case in.Op >= firstIntrinsic:
		if encodingOf(in.Op).traits&mir.Constrained != 0 {
			in.SetImm(in.Disp()) // which waited there, since the constraint had its place
		}
		e.put(in)
	case in.Op < risc.FirstTargetOp || in.Op >= firstPseudo || in.Op == opCasp:
		e.expand(in)
	default:
		e.put(in)
	}
}

// Move implements risc.Encoder.
func (e *emitter) Move(to, from mir.Reg) {
	switch {
	case isVector(to):
		e.putOn(opOrrLanes, 1, to, from, from, 0)
	case to == sp || from == sp:
		e.putOn(opAddImm, 8, to, from, 0, 0)
	default:
		e.putOn(opMov, 8, to, from, 0, 0)
	}
}

// AddOffset implements risc.Encoder.
func (e *emitter) AddOffset(to, from mir.Reg, n int32, temporary mir.Reg) {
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

// ProbeStack implements risc.Encoder.
func (e *emitter) ProbeStack() {
	e.put(&mir.Inst{Op: opLoad, Size: 8, Mode: mir.AtRegister, Use: [3]mir.Reg{1: sp}})
}

// GrowStack implements risc.Encoder.
func (e *emitter) GrowStack(address mir.Reg, below int32, align uint64) {
	e.AddOffset(ip1, address, -below, ip1)
	mask := mir.Inst{Op: opAndImm, Size: 8, Def: ip1, Use: [3]mir.Reg{ip1}}
	mask.SetImm64(-int64(align))
	e.put(&mask)
	again := e.startLoop()
	e.ProbeStack()
	e.AddOffset(sp, sp, -frame.PageSize, 0)
	e.putOn(opCmpExtended, 8, 0, sp, ip1, extension(8, false))
	e.branchIf(nzcv.Higher, 0, again)
	e.Move(sp, ip1)
	e.ProbeStack()
}

// Protect implements risc.Encoder.
func (e *emitter) Protect(p risc.Protection) {
	hint := protectionHints[p]
	if p >= risc.Sign && e.Attrs&ir.SignWithBKey != 0 {
		hint += 2
	}
	e.putOn(opHint, 8, 0, 0, 0, hint)
}
