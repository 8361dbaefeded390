package arm32

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// A selector is the ARM half of instruction selection. It implements risc.Target.
type selector struct{ risc.Selector32 }

// Instruction implements lower.Target.
func (s *selector) Instruction(v ir.Value, in *ir.Inst) mir.Reg {
	switch in.Op {
	case ir.Call:
		if s.F.Global().Requests != nil && s.callsProfiler(in) {
			s.profile()
			return 0
		}
		if in.Flags&ir.Tail != 0 {
			s.checkTail(in)
		}
	case ir.Load:
		if isLooseDouble(in.Type, in.Flags) {
			return s.loadHalf(mir.Float, s.Address(in.A), !in.Flags.IsPlain())
		}
	case ir.Store:
		if isLooseDouble(s.F.TypeOf(in.A), in.Flags) {
			s.storeHalf(s.Reg(in.A), s.Address(in.B))
			return 0
		}
	case ir.ExtractLane:
		return s.extractLane(in)
	case ir.Bitcast, ir.Intrinsic, ir.Result:
	default:
		if in.Type.IsVector() {
			return s.vectorOperation(in)
		}
	}
	return s.Selector.Instruction(v, in)
}

// checkTail keeps a call from becoming a jump if its result comes back in other registers than the function's own.
func (s *selector) checkTail(in *ir.Inst) {
	g := s.F.Global()
	isInteger := in.Type.IsInt() && !in.Type.IsVector()
	differs := isBase(in.CallConv(), in.Flags&ir.Variadic != 0) != isBase(g.CallConv, g.Variadic)
	if differs && !isInteger && g.Type != ir.Void {
		in.Flags &^= ir.Tail
	}
}

// callsProfiler matches the hook of -pg in GNU's ABI. Either the legalizer or LLVM's optimiser has added its call.
func (s *selector) callsProfiler(in *ir.Inst) bool {
	callee := &s.F.Insts[in.A]
	return callee.Op == ir.Address && s.F.GlobalAt(callee.Global()).Name == "llvm.arm.gnu.eabi.mcount"
}

// profile calls the routine for that hook, which pops the function's return address off the stack.
func (s *selector) profile() {
	call := risc.CallOf(s.F.Extern("", "__gnu_mcount_nc", ""))
	call.Op = opProfile
	s.InRegs(call, r0, 0, callerSaved, s.OwnReturnAddress())
}

// Intrinsic implements risc.Operations.
func (s *selector) Intrinsic(v ir.Value, in *ir.Inst) mir.Reg {
	args := s.F.List(in)
	switch in.IntrinsicID() {
	case ir.ThreadPointer:
		return s.alu(opThreadPointer, 0, 0)
	case ir.Prefetch:
		s.Effect(opPrefetch, wordBytes, s.Reg(args[0]), 0)
	case ir.BuiltinSetjmp:
		return s.setjmp(s.Reg(args[0]))
	case ir.BuiltinLongjmp:
		s.InRegs(mir.Inst{Op: opLongjmp}, r0, 0, 0, s.Reg(args[0]))
	case ir.CompareSwapPair:
		s.compareSwapPair(args)
	case ir.TargetIntrinsic:
		if s.callsProfiler(in) {
			s.profile()
		} else {
			s.targetIntrinsic(v)
		}
	case ir.RoundingMode:
		// The mode in bits 22 and 23 of the status is one less than C's.
		const modeShift = 22
		status := s.AddConstant(wordBytes, s.alu(opFloatStatus, 0, 0), 1<<modeShift)
		return s.MoveField(wordBytes, status, risc.Field{From: modeShift, Width: 2})
	default:
		return s.Selector32.Intrinsic(v, in)
	}
	return 0
}

func (s *selector) alu(op mir.Op, a, b mir.Reg) mir.Reg { return s.ALU(op, wordBytes, a, b) }

// withImm emits the twin of an operation that takes an immediate.
func (s *selector) withImm(op mir.Op, a mir.Reg, imm int32) mir.Reg {
	return s.WithImm(mir.Integer, immediateForm(op), wordBytes, a, 0, imm)
}

// withShifted emits an operation whose second operand is shifted.
func (s *selector) withShifted(op mir.Op, a, b mir.Reg, kind int32, count uint8) mir.Reg {
	in := s.Operation(mir.Integer, op, wordBytes, a, b)
	in.SetImm(kind)
	in.Scale = count
	return in.Def
}

func (s *selector) constant(n int32) mir.Reg { return s.IntConstant(int64(uint32(n))) }

// An operand is a register, or if that is zero an immediate.
type operand struct {
	r   mir.Reg
	imm int32
}

func (s *selector) operandOf(v ir.Value) operand {
	if n, ok := s.Immediate(v); ok && isImmediate(n) {
		return operand{imm: n}
	}
	return operand{r: s.Reg(v)}
}

// apply emits an operation on either kind of operand.
func (s *selector) apply(op mir.Op, a mir.Reg, b operand) mir.Reg {
	if b.r == 0 {
		return s.withImm(op, a, b.imm)
	}
	return s.alu(op, a, b.r)
}

// test is apply for one that only sets the flags.
func (s *selector) test(op mir.Op, a mir.Reg, b operand) *mir.Inst {
	if b.r == 0 {
		op = immediateForm(op)
	}
	in := s.Effect(op, wordBytes, a, b.r)
	in.SetImm(b.imm)
	return in
}
