package aarch64

import (
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// A selection is what the selector tells the emitter, beyond target.Selection.
type selection struct {
	// movesStack is set if the body changes the stack pointer, so that slots must be addressed from the frame pointer.
	movesStack bool
	// needsRecord is set if the body reads the frame record.
	needsRecord bool
	// hasCanary is set if the first slot must lie above the others.
	hasCanary bool
	// asmNamesScratch is set if inline asm has an operand in one of the emitter's registers.
	asmNamesScratch bool
}

// A selector is AArch64's half of instruction selection. It implements lower.Target.
type selector struct {
	lower.Builder
	selection
	// named is the assigner's state after the named parameters, and outgoing that of the current call.
	named, outgoing assigner
	// saveArea is where va_arg finds the unnamed arguments that came in registers.
	saveArea mir.SlotID
}

// Select implements target.Backend.
func (s *selector) Select(f *ir.Func, out *mir.Func) {
	s.selection = selection{}
	s.Run(f, out)
	s.hasCanary = s.HasCanary
	if s.OutgoingAlign > frame.StackAlign {
		s.moveStack()
	}
}

func (s *selector) moveStack() {
	s.KeepFramePointer()
	s.movesStack = true
}

func (s *selector) has(attrs ir.FuncAttrs) bool { return s.F.Global().FuncAttrs&attrs != 0 }

// Instruction implements lower.Target.
func (s *selector) Instruction(v ir.Value, in *ir.Inst) mir.Reg {
	switch in.Op {
	case ir.Load:
		return s.loadValue(in)
	case ir.Store:
		s.store(in)
	case ir.Offset:
		if !s.IsRematerialized(in) {
			return s.AddressOf(s.offsetAddress(in))
		}
	case ir.ICmp, ir.FCmp:
		return s.comparison(in)
	case ir.AddOverflows, ir.SubOverflows, ir.MulOverflows:
		return s.setIf(s.checkOverflow(in))
	case ir.Select:
		return s.lowerSelect(in)
	case ir.Call:
		s.call(v, in)
	case ir.Intrinsic:
		return s.intrinsic(v, in)
	case ir.Trunc, ir.ZExt, ir.SExt:
		return s.intCast(in)
	case ir.Bitcast:
		return s.bitcast(in)
	case ir.FPToSI, ir.FPToUI, ir.SIToFP, ir.UIToFP, ir.FPTrunc, ir.FPExt:
		return s.convertFloat(in)
	case ir.AtomicRMW:
		return s.atomicRMW(in)
	case ir.CompareSwap:
		return s.compareSwap(in)
	case ir.Fence:
		s.fence(in.Flags)
	case ir.Alloca:
		return s.alloca(in)
	case ir.VAArg:
		return s.vaArg(in)
	case ir.ExtractLane:
		return s.extractLane(in.Type, s.Reg(in.A), int32(s.F.Insts[in.B].Bits32()))
	case ir.SignBits:
		return s.signBits(in.A)
	default:
		return s.selectByType(in)
	}
	return 0
}

func (s *selector) selectByType(in *ir.Inst) mir.Reg {
	switch {
	case in.Op.IsFloat() || in.Op.IsMath():
		return s.floatOperation(in)
	case in.Type.IsVector():
		return s.vectorOperation(in)
	}
	return s.intOperation(in)
}

// laneBytes is the size of a scalar, or of a vector's lanes.
func laneBytes(t ir.Type) uint8 { return uint8(t.Bits() / 8) }

// operation appends one with a new register for its result. The caller may fill in the rest.
func (s *selector) operation(class mir.RegClass, op mir.Op, size uint8, a, b mir.Reg) *mir.Inst {
	in := s.AddDef(class, op, size)
	in.Use[0], in.Use[1] = a, b
	return in
}

// alu emits an operation whose result is an integer.
func (s *selector) alu(op mir.Op, size uint8, a, b mir.Reg) mir.Reg {
	return s.operation(mir.Integer, op, size, a, b).Def
}

// withImm emits an operation on up to two registers and an immediate.
func (s *selector) withImm(class mir.RegClass, op mir.Op, size uint8, a, b mir.Reg, imm int32) mir.Reg {
	in := s.operation(class, op, size, a, b)
	in.SetImm(imm)
	return in.Def
}

// ternary emits an operation on three registers.
func (s *selector) ternary(class mir.RegClass, op mir.Op, size uint8, a, b, c mir.Reg) mir.Reg {
	in := s.operation(class, op, size, a, b)
	in.Use[2] = c
	return in.Def
}

// lanes emits an operation on vectors with lanes of size bytes.
func (s *selector) lanes(op mir.Op, size uint8, a, b mir.Reg) mir.Reg {
	return s.operation(mir.Vector, op, size, a, b).Def
}

// effect appends an operation without a result.
func (s *selector) effect(op mir.Op, size uint8, a, b mir.Reg) *mir.Inst {
	in := s.Out.Add(op, size)
	in.Use[0], in.Use[1] = a, b
	return in
}
