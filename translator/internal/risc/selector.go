package risc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// A Target is a machine's half of instruction selection. Of lower.Target, it needs to add only And, StoreValue and
// lower.Branches to what it gets from the Selector that it embeds.
type Target interface {
	lower.Target
	// GuardBase reads a system register that leads to the stack protector's secret, or rejects its name.
	GuardBase(register string) mir.Reg
	Operations
	Convention
	Arithmetic
	Constants
	Addressing
	AsmSyntax
}

// Arithmetic is the operations on registers that the Selector builds on.
type Arithmetic interface {
	// AddConstant returns r itself if n is zero.
	AddConstant(size uint8, r mir.Reg, n int64) mir.Reg
	MoveField(size uint8, r mir.Reg, f Field) mir.Reg
	// ToVector moves size bytes from a general register to a vector one, and FromVector back.
	ToVector(class mir.RegClass, size uint8, r mir.Reg) mir.Reg
	FromVector(size uint8, r mir.Reg) mir.Reg
	// SetIf is 1 if the flags meet a condition, and otherwise 0.
	SetIf(c mir.Cond) mir.Reg
	// TestNegativeOrNaN compares a float with zero, and returns the condition under which it is one of those.
	TestNegativeOrNaN(size uint8, r mir.Reg) mir.Cond
}

// A Selector is the half of instruction selection that load-store machines share.
type Selector struct {
	lower.Builder
	// Params is the assigner's state after the named parameters.
	Params Assigner
	needs

	machine *Machine
	target  Target
	// doubles is the target too, if its words have 32 bits.
	doubles Doubles
	// results is the target too, if it places those itself.
	results Results
	// single is a buffer for a call's one result. On the stack, it would escape through results.
	single [1]ir.Value
	// sums is indexed by value, if the machine LacksIndex: an Offset without its displacement.
	sums []mir.Reg
	// outgoing is the assigner of the current call or return.
	outgoing  Assigner
	wordBytes uint8
}

// needs is what the Selector tells the Emitter, beyond target.Selection.
type needs struct {
	// movesStack is set if the body changes the stack pointer, so that slots must be addressed from the frame pointer.
	movesStack bool
	// needsRecord is set if the body reads the frame record.
	needsRecord bool
	// asmNamesScratch is set if inline asm has an operand in one of the emitter's registers.
	asmNamesScratch bool
	// homeBytes is the room that the body needs right below the stack arguments, for those in registers.
	homeBytes int32
}

// Init ties s to its target, and reserves buffers for functions of up to so many IR values.
func (s *Selector) Init(t Target, m *Machine, values int, optimizes bool) {
	d := m.Description
	d.BranchOp, d.RegisterBranchOp = Branch, BranchOnRegister
	d.CallSiteOp = CallSite
	s.Builder.Init(t, d, values, optimizes)
	s.machine = m
	s.target = t
	s.doubles, _ = t.(Doubles)
	s.results, _ = t.(Results)
	s.Params, s.outgoing = m.NewAssigner(), m.NewAssigner()
	s.wordBytes = lower.SizeOf(m.Word)
}

// Select implements target.Backend.
func (s *Selector) Select(f *ir.Func, out *mir.Func) {
	s.needs = needs{}
	if s.machine.LacksIndex {
		s.sums = arena.Remake(s.sums, len(f.Insts))
	}
	s.Run(f, out)
	if s.OutgoingAlign > s.StackAlign {
		s.moveStack()
	}
}

// Instruction implements lower.Target.
func (s *Selector) Instruction(v ir.Value, in *ir.Inst) mir.Reg {
	switch in.Op {
	case ir.Load:
		return s.loadValue(in)
	case ir.Store:
		s.store(in)
	case ir.Offset:
		return s.offset(v, in)
	case ir.Call:
		s.call(v, in)
	case ir.Intrinsic:
		return s.intrinsic(v, in)
	case ir.Trunc, ir.ZExt, ir.SExt:
		return s.intCast(in)
	case ir.Bitcast:
		return s.bitcast(in)
	case ir.Alloca:
		return s.alloca(in)
	case ir.ICmp, ir.FCmp:
		return s.target.Compare(in)
	case ir.Select:
		return s.target.Choose(in)
	case ir.FPToSI, ir.FPToUI, ir.SIToFP, ir.UIToFP, ir.FPTrunc, ir.FPExt:
		return s.target.ConvertFloat(in)
	case ir.AtomicRMW:
		return s.target.AtomicRMW(in)
	case ir.CompareSwap:
		return s.target.CompareSwap(in)
	case ir.Fence:
		s.fence(in.Flags)
	case ir.VAArg:
		return s.target.VAArg(in)
	default:
		if in.Op.IsFloat() || in.Op.IsMath() {
			return s.target.FloatOperation(in)
		}
		return s.target.Compute(in)
	}
	return 0
}

// Operation appends one with a new register for its result. The caller may fill in the rest.
func (s *Selector) Operation(class mir.RegClass, op mir.Op, size uint8, a, b mir.Reg) *mir.Inst {
	in := s.AddDef(class, op, size)
	in.Use[0], in.Use[1] = a, b
	return in
}

// ALU emits an operation whose result is an integer.
func (s *Selector) ALU(op mir.Op, size uint8, a, b mir.Reg) mir.Reg {
	return s.Operation(mir.Integer, op, size, a, b).Def
}

// OnFloats emits an operation whose result is a float.
func (s *Selector) OnFloats(op mir.Op, size uint8, a, b mir.Reg) mir.Reg {
	return s.Operation(mir.Float, op, size, a, b).Def
}

// Lanes emits an operation on vectors with lanes of size bytes.
func (s *Selector) Lanes(op mir.Op, size uint8, a, b mir.Reg) mir.Reg {
	return s.Operation(mir.Vector, op, size, a, b).Def
}

// WithImm emits an operation on up to two registers and an immediate.
func (s *Selector) WithImm(class mir.RegClass, op mir.Op, size uint8, a, b mir.Reg, imm int32) mir.Reg {
	in := s.Operation(class, op, size, a, b)
	in.SetImm(imm)
	return in.Def
}

// Ternary emits an operation on three registers.
func (s *Selector) Ternary(class mir.RegClass, op mir.Op, size uint8, a, b, c mir.Reg) mir.Reg {
	in := s.Operation(class, op, size, a, b)
	in.Use[2] = c
	return in.Def
}

// Effect appends an operation without a result.
func (s *Selector) Effect(op mir.Op, size uint8, a, b mir.Reg) *mir.Inst {
	in := s.Out.Add(op, size)
	in.Use[0], in.Use[1] = a, b
	return in
}
