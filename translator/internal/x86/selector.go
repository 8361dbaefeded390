package x86

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/unwind"
)

// Instruction selection turns legal IR into machine instructions on virtual registers. To be fast it
// makes one forward walk, with no DAG and no use counts, so it cannot know whether all the users of a
// value will fold it. It therefore computes every value where it stands, and a user that can fold an
// operand's definition, such as an address or a comparison, repeats it:
//
//	p = offset a, 8     v1 = lea 8(a)        dead
//	x = load p          v2 = mov 8(a)
//	c = icmp eq x, b    cmp v2, b; v3 = sete dead
//	branch c, L         cmp v2, b; je L
//
// Dead code elimination then drops what nothing uses. Constants have no register of their own: each
// use materializes them again, or takes them as an immediate.
//
// Methods that return a register emit code, so the order of their calls is the order of the instructions.

// A selection is what the selector tells the emitter, besides the instructions.
type selection struct {
	// outgoingBytes and outgoingAlign describe the area for the stack arguments of calls.
	outgoingBytes, outgoingAlign uint64
	// preserved is the registers that the caller expects unchanged. The prologue saves those that the
	// function clobbers, and those in alwaysSaved.
	preserved, alwaysSaved mir.RegSet
	// hasCalls is set if the stack pointer must be aligned.
	hasCalls   bool
	exceptions unwind.Exceptions
	// addressLabels maps each block to the label that its blockaddress refers to.
	addressLabels []mir.LabelID
	// snippets is the text of each inline asm statement.
	snippets []string
}

// A selector is the state of instruction selection. It keeps its buffers between functions.
type selector struct {
	*arch
	selection
	optimizes bool
	f         *ir.Func
	out       *mir.Func
	// regs maps each value to its virtual register. An instruction with two results may replace an entry.
	regs []mir.Reg
	// ebbStart and blockStart are the first registers made in the current EBB and the current block.
	ebbStart, blockStart mir.Reg
	// picBase and got are the base registers for labels and for globals on x86-32, and zero on x86-64.
	picBase, got mir.Reg
	// slotBase is the machine slot of the IR's first slot.
	slotBase mir.SlotID
	// scratchSlot is the slot behind scratchMemory, if hasScratchSlot is set.
	scratchSlot    mir.SlotID
	hasScratchSlot bool
	// slotUses is the slots that inline asm names in its text.
	slotUses []slotUse

	// block is the current block, and rest what follows the current instruction in it.
	block ir.Block
	rest  []ir.Value
	edges edges
	entry entryState
	// params is a buffer for the function's parameters.
	params []ir.Value
	// cases is a buffer for the current switch.
	cases []switchCase
	// locations and operands are buffers for the current call, return or asm: where values go, and their registers.
	locations []location
	operands  []mir.Reg
}

// Select implements target.Backend.
func (s *selector) Select(f *ir.Func, out *mir.Func) {
	s.reset(f, out)
	s.findEdges()
	// No jump goes to the entry block, but its address may be taken.
	out.Add(mir.LocalLabel, 0)
	s.lowerEntry()
	for i, b := range f.Order {
		s.edges.next = 0
		if i+1 < len(f.Order) {
			s.edges.next = f.Order[i+1]
		}
		s.beginBlock(b)
		s.blockStart = mir.Reg(len(out.Classes))
		s.rest = f.BlockCode(b)
		for len(s.rest) > 0 {
			v := s.rest[0]
			s.rest = s.rest[1:]
			if r := s.selectInst(v, &f.Insts[v]); r != 0 {
				s.regs[v] = r
			}
		}
	}
	s.emitStubs()
	s.emitUnreachableBlocks()
	if s.outgoingAlign > stackAlign || len(s.slotUses) > 0 {
		s.keepFramePointer()
	}
}

func (s *selector) reset(f *ir.Func, out *mir.Func) {
	out.Reset()
	out.NumLabels = uint32(len(f.Blocks))
	out.OmitsFramePointer = s.optimizes
	s.f = f
	s.out = out
	s.regs = arena.Remake(s.regs, len(f.Insts))
	s.ebbStart = 0
	s.hasScratchSlot = false
	s.slotUses = s.slotUses[:0]
	s.outgoingBytes = 0
	s.outgoingAlign = stackAlign
	s.alwaysSaved = 0
	s.hasCalls = false
	s.snippets = s.snippets[:0]
	s.exceptions.Reset()
}

// selectInst returns the register of the result, or zero if there is none or regs has it already.
func (s *selector) selectInst(v ir.Value, in *ir.Inst) mir.Reg {
	switch in.Op {
	case ir.Phi, ir.Param, ir.Result:
	case ir.Load:
		return s.loadValue(in)
	case ir.Store:
		s.store(in)
	case ir.Offset:
		if !s.isRematerialized(in) {
			return s.lea(s.offsetAddress(in))
		}
	case ir.ICmp, ir.FCmp:
		return s.comparison(in)
	case ir.AddOverflows, ir.SubOverflows, ir.MulOverflows:
		return s.setcc(s.checkOverflow(in))
	case ir.UMulHigh, ir.SMulHigh:
		if !in.Type.IsVector() {
			return s.multiplyHigh(v, in)
		}
		return s.vectorOperation(in)
	case ir.Select:
		return s.lowerSelect(in)
	case ir.Call:
		s.call(v, in)
	case ir.Intrinsic:
		return s.intrinsic(in)
	case ir.Trunc, ir.ZExt, ir.SExt:
		return s.intCast(in)
	case ir.Bitcast:
		return s.bitcast(in)
	case ir.FPToSI, ir.SIToFP, ir.FPTrunc, ir.FPExt:
		return s.convertFloat(in)
	case ir.AtomicRMW:
		return s.atomicRMW(in)
	case ir.CompareSwap:
		return s.compareSwap(in)
	case ir.Fence:
		s.fence(in)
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
		return s.selectByType(in)
	}
	return 0
}

func (s *selector) selectByType(in *ir.Inst) mir.Reg {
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

// aluSize is the width of the arithmetic on an integer.
func aluSize(t ir.Type) uint8 {
	if t == ir.I64 {
		return 8
	}
	return 4
}

func (s *selector) emit(in mir.Inst) { s.out.Insts = append(s.out.Insts, in) }

// addDef appends an instruction with a new register for its result, for the caller to fill in. Hot paths
// use it instead of emitDef, whose copy of freshly written fields stalls store forwarding.
func (s *selector) addDef(class mir.RegClass, op mir.Op, size uint8) *mir.Inst {
	in := s.out.Add(op, size)
	in.Def = s.out.NewReg(class)
	return in
}

// emitDef emits an instruction with a new register for its result.
func (s *selector) emitDef(class mir.RegClass, in mir.Inst) mir.Reg {
	in.Def = s.out.NewReg(class)
	s.emit(in)
	return in.Def
}

// alu emits an operation whose result is an integer. a is tied to the result, and b is the r/m operand.
func (s *selector) alu(op mir.Op, size uint8, a, b mir.Reg) mir.Reg {
	in := s.addDef(mir.Integer, op, size)
	in.Use[0], in.Use[1] = a, b
	return in.Def
}

func (s *selector) aluImm(op mir.Op, size uint8, a mir.Reg, imm int32) mir.Reg {
	in := s.addDef(mir.Integer, op, size)
	in.Use[0] = a
	in.SetImm(imm)
	return in.Def
}

// sse emits an operation on whole SSE registers. a is tied to the result, and b is the r/m operand.
func (s *selector) sse(op mir.Op, a, b mir.Reg) mir.Reg { return s.sseImm(op, a, b, 0) }

func (s *selector) sseImm(op mir.Op, a, b mir.Reg, imm int32) mir.Reg {
	in := s.addDef(mir.Vector, op, 0)
	in.Use[0], in.Use[1] = a, b
	in.SetImm(imm)
	return in.Def
}

func (s *selector) copyTo(physical, from mir.Reg) {
	in := s.out.Add(mir.Copy, 0)
	in.Def, in.Use[0] = physical, from
}

func (s *selector) copyFrom(physical mir.Reg, class mir.RegClass) mir.Reg {
	in := s.addDef(class, mir.Copy, 0)
	in.Use[0] = physical
	return in.Def
}

// emitConstrained emits an instruction that uses, defines or clobbers fixed registers.
func (s *selector) emitConstrained(in mir.Inst, uses, defs, clobbers mir.RegSet) *mir.Constraint {
	s.hasCalls = s.hasCalls || encodings[in.Op].traits&mir.Calls != 0 || in.Op == opAsm
	id := s.out.NewConstraint(mir.Constraint{Uses: uses, Defs: defs, Clobbers: clobbers})
	in.SetConstraint(id)
	s.emit(in)
	return &s.out.Constraints[id]
}

func (s *selector) keepFramePointer() { s.out.OmitsFramePointer = false }

// isInEBB reports whether v was computed in the current EBB. Folding an older value would keep its
// operands live across EBBs.
func (s *selector) isInEBB(v ir.Value) bool { return s.regs[v] >= s.ebbStart }

func classOfReg(r mir.Reg) mir.RegClass {
	if isSSE(r) {
		return mir.Vector
	}
	return mir.Integer
}

func (s *selector) isConstant(v ir.Value, bits uint64) bool {
	return s.f.Insts[v].Op == ir.Const && s.f.Insts[v].Bits() == bits
}

// scratchMemory is 32 bytes of stack for use within the code of one IR instruction.
func (s *selector) scratchMemory() address {
	if !s.hasScratchSlot {
		s.scratchSlot = s.out.NewSlot(32, 16)
		s.hasScratchSlot = true
	}
	return atSlot(s.scratchSlot)
}

// isInBlock reports whether v was computed in the current block.
func (s *selector) isInBlock(v ir.Value) bool { return s.regs[v] >= s.blockStart }
