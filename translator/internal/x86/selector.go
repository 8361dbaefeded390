package x86

import (
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// A selector is x86's half of instruction selection. It implements lower.Target.
type selector struct {
	*arch
	lower.Builder
	// features is those of the current function.
	features cpu.Features
	// wide is set while sse and its like work on 256 bits.
	wide bool
	// receivesWide is set if a parameter comes in a ymm register, and clobbersWide if inline asm changes one.
	receivesWide, clobbersWide bool
	// zeroSource is the register of a source of the current shuffle that is all zeros, if there is one.
	zeroSource mir.Reg
	// picBase and got are the base registers for labels and for globals on x86-32, and zero on x86-64.
	picBase, got mir.Reg
	// slotUses is the slots that inline asm names in its text.
	slotUses []slotUse
	entry    entryState
	// outgoing is the assigner of the current call, and resultRegs a buffer for the registers of its results.
	outgoing   assigner
	resultRegs []mir.Reg
}

// Select implements target.Backend.
func (s *selector) Select(f *ir.Func, out *mir.Func) {
	s.features = f.Global().Features
	s.slotUses = s.slotUses[:0]
	s.clobbersWide = false
	s.Run(f, out)
	out.HasWide = s.features.Has(cpu.AVX) && (s.clobbersWide || out.HasClass[mir.Wide])
	if len(s.slotUses) > 0 {
		s.KeepFramePointer()
	}
}

// Instruction implements lower.Target.
func (s *selector) Instruction(v ir.Value, in *ir.Inst) mir.Reg {
	switch in.Op {
	case ir.Load:
		return s.plainLoad(in)
	case ir.Store:
		s.plainStore(in)
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		if !in.Type.IsVector() {
			return s.arithmetic(in)
		}
		return s.vectorOperation(in)
	case ir.Offset:
		if !s.IsRematerialized(in) {
			return s.plainOffset(v, in)
		}
	case ir.ICmp:
		return s.plainComparison(in)
	case ir.FCmp:
		return s.comparison(in)
	case ir.AddOverflows, ir.SubOverflows, ir.MulOverflows:
		return s.setcc(s.checkOverflow(in))
	case ir.UMulHigh, ir.SMulHigh:
		if !in.Type.IsVector() {
			return s.multiplyHigh(in)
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
	case ir.ExtractLane:
		return s.extractLane(in)
	case ir.FMulAdd:
		return s.fusedMultiplyAdd(in)
	case ir.Floor, ir.Ceil, ir.RoundToZero, ir.RoundEven, ir.Rint, ir.NearbyInt:
		return s.round(in)
	case ir.SignBits:
		return s.signBits(in.A)
	default:
		return s.selectByType(in)
	}
	return 0
}

func (s *selector) selectByType(in *ir.Inst) mir.Reg {
	switch {
	case in.Op.IsFloat():
		return s.floatOperation(in)
	case in.Type.IsVector():
		return s.vectorOperation(in)
	}
	return s.intOperation(in)
}

// alu emits an operation whose result is an integer. a is tied to the result, and b is the r/m operand.
func (s *selector) alu(op mir.Op, size uint8, a, b mir.Reg) mir.Reg {
	in := s.AddDef(mir.Integer, op, size)
	in.Use[0], in.Use[1] = a, b
	return in.Def
}

func (s *selector) aluImm(op mir.Op, size uint8, a mir.Reg, imm int32) mir.Reg {
	in := s.AddDef(mir.Integer, op, size)
	in.Use[0] = a
	in.SetImm(imm)
	return in.Def
}

// sse emits an operation on whole SSE registers. a is tied to the result, and b is the r/m operand.
func (s *selector) sse(op mir.Op, a, b mir.Reg) mir.Reg { return s.sseImm(op, a, b, 0) }

func (s *selector) sseImm(op mir.Op, a, b mir.Reg, imm int32) mir.Reg {
	if s.wide {
		return s.wideOperation(op, a, b, imm)
	}
	in := s.AddDef(mir.Vector, op, 0)
	in.Use[0], in.Use[1] = a, b
	in.SetImm(imm)
	return in.Def
}
