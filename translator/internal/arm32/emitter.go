package arm32

import (
	"math/bits"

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
	// unwinding is a buffer for the unwinder's instructions.
	unwinding []byte
}

// Put implements risc.Encoder.
func (e *emitter) Put(in *mir.Inst) {
	switch {
	case (in.Op == opLoad || in.Op == opStore) && isPlainWord(in) && !e.Lists:
		e.putWord(encodePlainWord(in))
	case in.Op >= numOps && traitsOf(in.Op) == mir.Constrained:
		e.accessStructures(in)
	case in.Op >= numOps:
		e.putNEON(in)
	case in.Op < risc.FirstTargetOp || in.Op >= firstPseudo:
		e.expand(in)
	case isAccess(in.Op) && isVector(risc.Transferred(in)):
		e.accessBytes(in)
	case isAccess(in.Op):
		in.Size = min(in.Size, 8) // an allocator may spill a float as if it were a vector
		e.access(in)
	case in.Op == opFcmp || in.Op == opFcmpZero:
		e.put(in)
		e.putOn(opFloatFlags, 0, 0, 0)
	default:
		e.put(in)
	}
}

// access emits one with any operand. The selector goes by the size alone, and some have fewer modes than that.
func (e *emitter) access(in *mir.Inst) {
	reach, disp := accessOf(in).reach, in.Disp()
	isOfFloat := reach == floatReach
	if !isOfFloat && in.Use[2] == 0 && disp >= -reach && disp <= reach {
		e.put(in) // as most are, so they are spared the copy
		return
	}
	plain := *in
	switch base, index := in.Use[1], in.Use[2]; {
	case index != 0 && (isOfFloat || reach == halfReach && in.Scale != 0):
		e.UseScratch()
		e.putShifted(opAdd, ip, base, index, shiftLeft, in.Scale)
		mir.Based(ip).Set(&plain)
	case isOfFloat && in.Mode == risc.PreIndexed:
		e.AddOffset(base, base, disp, 0)
		mir.Based(base).Set(&plain)
	case isOfFloat && in.Mode == risc.PostIndexed:
		e.put(mir.Based(base).Set(&plain))
		e.AddOffset(base, base, disp, 0)
		return
	case disp < -reach || disp > reach || isOfFloat && disp%wordBytes != 0:
		e.UseScratch()
		e.AddOffset(ip, base, disp, 0)
		mir.Based(ip).Set(&plain)
	}
	e.put(&plain)
}

// Move implements risc.Encoder. That of a float takes the upper half along, which may hold an argument.
func (e *emitter) Move(to, from mir.Reg) {
	switch {
	case isVector(to):
		e.putNEON(&mir.Inst{Op: opOrrLanes, Def: to, Use: [3]mir.Reg{from, from}})
	case isFloat(to):
		e.put(&mir.Inst{Op: opFmov, Size: 8, Def: to, Use: [3]mir.Reg{from}})
	case e.Lists:
		e.putOn(opMov, to, 0, from)
	default:
		e.putWord(alwaysBits | encodings[opMov].bits | number(to)*rd | number(from)*rm)
	}
}

// Push implements risc.ListSaver.
func (e *emitter) Push(regs mir.RegSet) { e.putList(false, regs) }

// Pop implements risc.ListSaver.
func (e *emitter) Pop(regs mir.RegSet, returns bool) {
	if returns {
		regs = regs&^lr.Bit() | pc.Bit()
	}
	e.putList(true, regs)
}

// ProbeStack implements risc.Encoder.
func (e *emitter) ProbeStack() { e.putAccess(opLoad, ip, mir.Based(sp)) }

// GrowStack implements risc.Encoder. With ip taken, a probe has no register to load, and so it stores.
func (e *emitter) GrowStack(address mir.Reg, below int32, align uint64) {
	const toEnd = 3 * wordBytes
	e.ProbeStack()
	e.AddOffset(ip, address, -below, 0)
	zeros := uint8(bits.TrailingZeros64(align))
	e.putShifted(opMov, ip, 0, ip, shiftRight, zeros)
	e.putShifted(opMov, ip, 0, ip, shiftLeft, zeros)
	again := e.Here()
	e.putImm(opSub, sp, sp, frame.PageSize)
	e.putOn(opCmp, 0, sp, ip)
	e.branchBy(nzcv.LowerOrSame, toEnd)
	e.putAccess(opStore, ip, mir.Based(sp))
	e.loopBack(nzcv.Always, again)
	e.Move(sp, ip)
	e.ProbeStack()
}

// Nop implements risc.Encoder.
func (e *emitter) Nop() { e.putOn(opNop, 0, 0, 0) }

// Zero implements risc.Encoder.
func (*emitter) Zero(mir.Reg) { ir.FailUnsupported("-fzero-call-used-regs, on ARM") }

// Protect implements risc.Encoder.
func (*emitter) Protect(risc.Protection) { ir.FailUnsupported("branch protection, on ARM") }
