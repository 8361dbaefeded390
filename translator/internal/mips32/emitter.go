package mips32

import (
	"math/bits"

	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// An emitter implements risc.Encoder: it expands pseudo-instructions, and assembles the code.
type emitter struct {
	assembler
	risc.Emitter
	got gotPlan
	// globalSymbols is how many the module counted has.
	counted       *ir.Module
	globalSymbols int
}

// Put implements risc.Encoder.
func (e *emitter) Put(in *mir.Inst) {
	switch {
	case in.Op < risc.FirstTargetOp || in.Op >= opJr || in.Mode == mir.AtGlobal:
		e.expand(in)
	case isAccess(in.Op) && !e.fillsSlots && !e.Lists:
		e.putWord(encodeAccess(in)) // as half of all are
	default:
		e.put(in)
	}
}

// Move implements risc.Encoder.
func (e *emitter) Move(to, from mir.Reg) {
	if isFloat(to) {
		e.put(&mir.Inst{Op: opFmov, Size: 8, Def: to, Use: [3]mir.Reg{from}})
	} else {
		e.putOn(opOr, to, from, zeroReg, 0)
	}
	if to == sp {
		e.recent.close() // no access may follow the release of its memory
	}
}

// AddOffset implements risc.Encoder.
func (e *emitter) AddOffset(to, from mir.Reg, n int32, temporary mir.Reg) {
	if fitsSigned(n) {
		e.putOn(opAddiu, to, from, 0, n)
		return
	}
	e.putConstant(temporary, n)
	e.putOn(opAddu, to, from, temporary, 0)
}

// ProbeStack implements risc.Encoder.
func (e *emitter) ProbeStack() {
	e.putAccess(opLoad, zeroReg, sp, 0)
	e.recent.close()
}

// GrowStack implements risc.Encoder.
func (e *emitter) GrowStack(address mir.Reg, below int32, align uint64) {
	e.AddOffset(at, address, -below, at)
	e.put(&mir.Inst{Op: opIns, Def: at, Use: [3]mir.Reg{at}, Scale: uint8(bits.TrailingZeros64(align))})
	again := e.Here()
	e.ProbeStack()
	e.putOn(opAddiu, sp, sp, 0, -frame.PageSize)
	e.putOn(opSltu, t9, at, sp, 0)
	e.loopBack(ifNotEqual, t9, again)
	e.Move(sp, at)
	e.ProbeStack()
}

// Nop implements risc.Encoder.
func (e *emitter) Nop() { e.putOn(opNop, 0, 0, 0, 0) }

// Zero implements risc.Encoder.
func (e *emitter) Zero(r mir.Reg) {
	if isFloat(r) {
		e.putFloatConstant(r, 0, 8)
	} else {
		e.putConstant(r, 0)
	}
}

// Protect implements risc.Encoder.
func (*emitter) Protect(risc.Protection) { ir.FailUnsupported("branch protection, on MIPS") }
