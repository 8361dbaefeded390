package x86

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// This file emits what attributes add around a function's own code.
//
// Under -fcf-protection, an indirect call or jump must land on an endbr, unless it has the prefix notrack. As in llc,
// the jump through a table has that prefix. The shadow stack needs no code, only that each ret matches its call.

const noTrackPrefix = 0x3e

// properties is the GNU property that tells the linker which protections all of an object's code has.
func properties(common ir.FuncAttrs) (kind, value uint32) {
	const featureAnd, branchTracking, shadowStack = 0xc0000002, 1, 2
	if common&ir.BranchTargets != 0 {
		value |= branchTracking
	}
	if common&ir.ShadowStack != 0 {
		value |= shadowStack
	}
	return featureAnd, value
}

func (e *emitter) has(attrs ir.FuncAttrs) bool { return e.f.Global().FuncAttrs&attrs != 0 }

// markLanding emits an endbr, if the function needs those.
func (e *emitter) markLanding() {
	switch {
	case !e.has(ir.BranchTargets):
	case e.is32:
		e.put(&mir.Inst{Op: opEndbr32})
	default:
		e.put(&mir.Inst{Op: opEndbr64})
	}
}

// entry emits what comes before the prologue.
func (e *emitter) entry() {
	e.findIndirectTargets()
	if !e.has(ir.Untracked) {
		e.markLanding()
	}
	if r := e.f.Global().Requests; r != nil {
		start := e.Here()
		e.PutBytes(make([]byte, r.PatchNops)...)
		e.Pad(e.Bytes[start:], true)
	}
	if e.has(ir.CallsFentry) {
		call := toGlobal(opCall, e.f.Extern("", "__fentry__", ""))
		e.put(&call)
	}
}

// findIndirectTargets fills e.isIndirectTarget, with the landing pads and the blocks whose addresses are taken.
func (e *emitter) findIndirectTargets() {
	e.isIndirectTarget = e.isIndirectTarget[:0]
	if !e.has(ir.BranchTargets) {
		return
	}
	e.isIndirectTarget = arena.Remake(e.isIndirectTarget, int(e.code.NumLabels))
	markIndirectTargets(e.isIndirectTarget, e.f, e.code, e.BlockLabels)
}

func markIndirectTargets(isTarget []bool, f *ir.Func, code *mir.Func, blockLabels []mir.LabelID) {
	for _, block := range f.Order {
		if end := f.Terminator(block); end.Op == ir.IndirectJump {
			for _, to := range f.List(end) {
				isTarget[blockLabels[to]] = true
			}
		}
	}
	for i := range code.Insts {
		if in := &code.Insts[i]; in.Op == opCallSite {
			isTarget[in.Label()] = true
		}
	}
}

// putTransfer emits a call or a jump that is not to a label.
func (e *emitter) putTransfer(in *mir.Inst) {
	switch {
	case in.Op == opCallIndirect || in.Op == opJumpIndirect:
		if e.sandboxes {
			e.putMasked(in)
			return
		}
		if in.IsUntracked() && e.has(ir.BranchTargets) {
			e.PutBytes(noTrackPrefix)
		}
		e.put(in)
	case !e.is32 && e.f.AvoidsPLT(in.Global()):
		throughGOT := mir.Inst{Op: opCallIndirect, Mode: atGOT}
		if in.Op == opJump {
			throughGOT.Op = opJumpIndirect
		}
		throughGOT.SetGlobal(in.Global())
		e.put(&throughGOT)
		e.Relocs[len(e.Relocs)-1].Type = withoutREX
	case e.Lists:
		e.put(in)
	default:
		e.Instructions++
		e.putToGlobal(in)
	}
}

// zeroRegisters is for -fzero-call-used-regs. exit is a return or a tail jump.
func (e *emitter) zeroRegisters(exit *mir.Inst) {
	g := e.f.Global()
	if g.Requests == nil {
		return
	}
	regs := target.ZeroableRegs{
		Volatile:  e.callerSaved,
		Scratch:   e.scratch.Bit() | e.sseScratch.Bit(),
		General:   allGeneral,
		Arguments: mir.SetOf(argumentRegs[:]...) | rax.Bit() | 0xff<<xmm0,
	}
	for r := range e.ToZero(g, e.code, exit, &regs).All {
		zero := mir.Inst{Op: opXor, Size: 4, Def: r, Use: [3]mir.Reg{r, r}}
		if isSSE(r) {
			zero.Op, zero.Size = opXorps, 0
		}
		e.put(&zero)
	}
	// Pushing eight zeros overwrites the x87's registers, which are empty unless they hold the result.
	isX87Empty := g.Type == ir.Void || g.Type.IsInt()
	if g.Requests.Zeroed == ir.ZeroAll && isX87Empty && !e.has(ir.NoVectorRegisters|ir.Naked) {
		for _, instruction := range [...]string{"\xd9\xee", "\xdd\xd8"} { // fldz, and fstp %st(0)
			for range 8 {
				e.Bytes = append(e.Bytes, instruction...)
			}
		}
	}
}
