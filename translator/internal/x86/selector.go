package x86

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/unwind"
)

// A selection is what the selector leaves for the emitter beside the instructions.
type selection struct {
	outgoingBytes, outgoingAlign uint64
	// preserved is the registers that the caller expects unchanged.
	preserved, alwaysSaved mir.RegSet
	// calls is set if the stack pointer must be aligned.
	calls         bool
	exceptions    unwind.Exceptions
	addressLabels []mir.LabelID
	snippets      []string
}

// A selector turns legal IR into machine instructions, in one walk.
//
// Constants have no register of their own: each use makes them anew, or takes them as an
// immediate. An instruction that a user folds in, such as an address or a comparison, is still
// computed where it stands; the allocator drops that code if nothing else wants it.
type selector struct {
	*arch
	selection
	optimizes bool
	f         *ir.Func
	out       *mir.Func
	// regs gives each value's virtual register. An instruction with two results may replace an entry.
	regs []mir.Reg
	// ebbStart is the first register made since the last label. Folding an older value in would
	// keep its operands alive across EBBs.
	ebbStart mir.Reg
	// blockStart is the first register made for the block at hand.
	blockStart mir.Reg
	// anchor and table are what x86-32 addresses labels and globals from.
	anchor, table mir.Reg
	// slotBase is the machine slot of the IR's first.
	slotBase mir.SlotID
	// scratchSlot is one more than the slot behind scratchMemory.
	scratchSlot mir.SlotID
	// slotUses is the slots that inline asm names in its text.
	slotUses []slotUse

	block ir.Block
	// rest is what follows the instruction at hand in its block.
	rest      []ir.Value
	edges     edges
	entry     entryState
	cases     []switchCase
	locations []location
	operands  []mir.Reg
}

// Select implements target.Backend.
func (s *selector) Select(f *ir.Func, out *mir.Func) {
	out.Reset()
	out.NumLabels = uint32(len(f.Blocks))
	s.f, s.out, s.regs, s.scratchSlot, s.ebbStart = f, out, arena.Remake(s.regs, len(f.Insts)), 0, 0
	s.outgoingBytes, s.outgoingAlign, s.alwaysSaved, s.snippets = 0, stackAlign, 0, s.snippets[:0]
	s.slotUses = s.slotUses[:0]
	s.calls, out.OmitsFramePointer = false, s.optimizes
	s.exceptions.Reset()
	s.findEdges()
	// No jump comes here, but the block's address may be taken.
	out.Add(mir.LocalLabel, 0)
	s.enter()
	for i, b := range f.Order {
		s.edges.next = 0
		if i+1 < len(f.Order) {
			s.edges.next = f.Order[i+1]
		}
		s.beginBlock(b)
		s.blockStart = mir.Reg(len(out.Classes))
		for s.rest = f.BlockCode(b); len(s.rest) > 0; {
			v := s.rest[0]
			s.rest = s.rest[1:]
			if r := s.instruction(v, &f.Insts[v]); r != 0 {
				s.regs[v] = r
			}
		}
	}
	s.outOfLineEdges()
	s.unreachableBlocks()
	if s.outgoingAlign > stackAlign || len(s.slotUses) > 0 {
		s.keepFramePointer()
	}
}

// instruction gives the register of the result, or zero if there is none or it has one already.
func (s *selector) instruction(v ir.Value, in *ir.Inst) mir.Reg {
	switch in.Op {
	case ir.Phi, ir.Param, ir.Result:
	case ir.Load:
		return s.loadValue(in)
	case ir.Store:
		s.store(in)
	case ir.Offset:
		if !s.isMadeAtEachUse(in) {
			return s.lea(s.offsetAddress(in))
		}
	case ir.ICmp, ir.FCmp:
		return s.comparison(in)
	case ir.AddOverflows, ir.SubOverflows, ir.MulOverflows:
		return s.setIf(s.checkOverflow(in))
	case ir.UMulHigh, ir.SMulHigh:
		if !in.Type.IsVector() {
			return s.multiplyHigh(v, in)
		}
		return s.vectorOperation(in)
	case ir.Select:
		return s.choose(in)
	case ir.Call:
		s.call(v, in)
	case ir.Intrinsic:
		return s.intrinsic(in)
	case ir.Trunc, ir.ZExt, ir.SExt:
		return s.resize(in)
	case ir.Bitcast:
		return s.bitcast(in)
	case ir.FPToSI, ir.SIToFP, ir.FPTrunc, ir.FPExt:
		return s.convertFloat(in)
	case ir.AtomicRMW:
		return s.atomicRMW(in)
	case ir.CompareSwap:
		return s.compareSwap(in)
	case ir.Fence:
		s.emit(mir.Inst{Op: opMfence})
	case ir.Alloca:
		return s.alloca(in)
	case ir.VAArg:
		return s.vaArg(in)
	case ir.LandingPad:
		s.landingPad()
	case ir.ExtractLane:
		return s.extractLane(in)
	case ir.SignBits:
		return s.signBits(in.A)
	default:
		return s.byType(in)
	}
	return 0
}

func (s *selector) byType(in *ir.Inst) mir.Reg {
	switch {
	case in.Op.IsTerminator():
		s.terminator(in)
		return 0
	case in.Op.IsFloat():
		return s.floatOperation(in)
	case in.Type.IsVector():
		return s.vectorOperation(in)
	}
	return s.intOperation(in)
}

func classOf(t ir.Type) mir.RegClass {
	switch {
	case t.IsVector() || t.Bits() > 64:
		return mir.Vector
	case t.IsInt():
		return mir.Integer
	}
	return mir.Float
}

// sizeOf is the width of an integer in memory and in comparisons.
func sizeOf(t ir.Type) uint8 { return uint8(t.Bytes()) }

// workSize is the width of the arithmetic on an integer.
func workSize(t ir.Type) uint8 {
	if t == ir.I64 {
		return 8
	}
	return 4
}

func (s *selector) emit(in mir.Inst) { s.out.Insts = append(s.out.Insts, in) }

// result adds an instruction with a new register for its result, for the caller to finish. The
// commonest instructions are made so: copying one just after its fields were set stalls the processor.
func (s *selector) result(class mir.RegClass, op mir.Op, size uint8) *mir.Inst {
	in := s.out.Add(op, size)
	in.Def = s.out.NewReg(class)
	return in
}

// define emits an instruction with a new register for its result.
func (s *selector) define(class mir.RegClass, in mir.Inst) mir.Reg {
	in.Def = s.out.NewReg(class)
	s.emit(in)
	return in.Def
}

// apply emits an operation on integers. a is tied to the result, and b is the r/m operand.
func (s *selector) apply(op mir.Op, size uint8, a, b mir.Reg) mir.Reg {
	in := s.result(mir.Integer, op, size)
	in.Use[0], in.Use[1] = a, b
	return in.Def
}

func (s *selector) applyImm(op mir.Op, size uint8, a mir.Reg, imm int32) mir.Reg {
	in := s.result(mir.Integer, op, size)
	in.Use[0] = a
	in.SetImm(imm)
	return in.Def
}

// sse emits an operation on whole SSE registers.
func (s *selector) sse(op mir.Op, a, b mir.Reg) mir.Reg { return s.sseImm(op, a, b, 0) }

func (s *selector) sseImm(op mir.Op, a, b mir.Reg, imm int32) mir.Reg {
	in := s.result(mir.Vector, op, 0)
	in.Use[0], in.Use[1] = a, b
	in.SetImm(imm)
	return in.Def
}

func (s *selector) copyTo(physical, from mir.Reg) {
	in := s.out.Add(mir.Copy, 0)
	in.Def, in.Use[0] = physical, from
}

func (s *selector) copyFrom(physical mir.Reg, class mir.RegClass) mir.Reg {
	in := s.result(class, mir.Copy, 0)
	in.Use[0] = physical
	return in.Def
}

// constrained emits an instruction that needs particular registers.
func (s *selector) constrained(in mir.Inst, uses, defs, clobbers mir.RegSet) *mir.Constraint {
	s.calls = s.calls || encodings[in.Op].traits&mir.Calls != 0 || in.Op == opAsm
	id := s.out.NewConstraint(mir.Constraint{Uses: uses, Defs: defs, Clobbers: clobbers})
	in.SetConstraint(id)
	s.emit(in)
	return &s.out.Constraints[id]
}

func (s *selector) keepFramePointer() { s.out.OmitsFramePointer = false }

// isRecent reports whether v was computed in the current EBB.
func (s *selector) isRecent(v ir.Value) bool { return s.regs[v] >= s.ebbStart }
