package risc

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// This file has the steps of arithmetic, comparisons and atomics that are the same on each machine.

// Operations is the families of instructions that a target selects itself. Each returns the register of the result, or
// zero if there is none or Regs has it already.
type Operations interface {
	Compare(in *ir.Inst) mir.Reg
	Choose(in *ir.Inst) mir.Reg
	FloatOperation(in *ir.Inst) mir.Reg
	ConvertFloat(in *ir.Inst) mir.Reg
	AtomicRMW(in *ir.Inst) mir.Reg
	CompareSwap(in *ir.Inst) mir.Reg
	// Fence orders accesses between threads.
	Fence(ordering ir.Ordering)
	VAArg(in *ir.Inst) mir.Reg
	// Intrinsic gets those that the Selector does not know.
	Intrinsic(v ir.Value, in *ir.Inst) mir.Reg
	// Compute gets the rest: arithmetic on integers, and lanes.
	Compute(in *ir.Inst) mir.Reg
}

// ConstantLast is the predicate and the operands of a comparison, in the order that may make the second an immediate.
func (s *Selector) ConstantLast(p ir.Pred, a, b ir.Value) (swapped ir.Pred, first, second ir.Value) {
	if s.F.Insts[a].Op == ir.Const {
		return p.Swapped(), b, a
	}
	return p, a, b
}

// CompareFloats emits the comparison of an FCmp, on a machine that has another for a second operand of zero.
func (s *Selector) CompareFloats(in *ir.Inst, op, withZero mir.Op) {
	size := lower.SizeOf(s.F.TypeOf(in.A))
	if s.IsConstant(in.B, 0) {
		s.Effect(withZero, size, s.Reg(in.A), 0)
	} else {
		s.Effect(op, size, s.Reg(in.A), s.Reg(in.B))
	}
}

// ConstantRotation is the count of a rotation to the right that does what this one does, if it is constant.
func (s *Selector) ConstantRotation(in *ir.Inst) (n int32, ok bool) {
	count := &s.F.Insts[in.B]
	n = int32(count.Bits32())
	if in.Op == ir.RotateLeft {
		n = -n
	}
	return n & int32(in.Type.Bits()-1), count.Op == ir.Const
}

// squareRoot selects a call of sqrt. It calls the library only for an operand that sets errno.
func (s *Selector) squareRoot(v ir.Value, call ir.Inst) {
	x, size := s.Reg(s.F.List(&call)[0]), lower.SizeOf(call.Type)
	root := func() mir.Reg { return s.OnFloats(s.machine.SquareRoot, size, x, 0) }
	setsErrno := lower.Condition{Code: s.target.TestNegativeOrNaN(size, x)}
	call.Flags &^= ir.Tail
	s.CallRarely(v, setsErrno, root, func() { s.PlainCall(v, &call) })
}

func (s *Selector) fence(flags ir.Flags) {
	if flags&ir.SingleThread != 0 {
		s.Out.Add(SignalFence, 0)
	} else {
		s.target.Fence(flags.Ordering())
	}
}

// ModifyLoop appends the pseudo-instruction for an AtomicRMW, with the address in Use[1] and the operand in Use[2].
// Its result shares a register with neither.
func (s *Selector) ModifyLoop(op mir.Op, in *ir.Inst) *mir.Inst {
	address, operand := s.Reg(in.A), s.Reg(in.B)
	loop := s.Operation(mir.Integer, op, lower.SizeOf(in.Type), s.ALU(Undefined, s.wordBytes, 0, 0), address)
	loop.Use[2] = operand
	return loop
}
