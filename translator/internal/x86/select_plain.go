package x86

import (
	"math"
	"math/bits"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// Most instructions are loads, stores, offsets, comparisons and calls on scalars that have registers already. The
// general way takes several calls for each, and passes an address through them in seven registers. The methods here
// give the same code for those cases in one or two. Any other they leave to the general way.

// plainArithmetic has those of intOps that need only their two registers.
var plainArithmetic = [1 << 8]mir.Op{
	ir.Add: opAdd, ir.Sub: opSub, ir.Mul: opImul, ir.And: opAnd, ir.Or: opOr, ir.Xor: opXor,
}

// SelectRun implements lower.RunSelector.
func (s *selector) SelectRun(code []ir.Value) int {
	insts := s.F.Insts
	regs := s.Regs[:len(insts)]
	for i, v := range code {
		in := &insts[v]
		switch op := plainArithmetic[in.Op]; {
		case op != 0 && !in.Type.IsVector():
			x, y := regs[in.A], regs[in.B]
			if min(x, y) == 0 {
				regs[v] = s.plainImmediate(in, x)
				continue
			}
			out := s.Out.Add(op, lower.ALUSize(in.Type))
			out.Use[0], out.Use[1] = x, y
			out.Def = s.Out.NewReg(mir.Integer)
			regs[v] = out.Def
		case in.Op == ir.Load:
			regs[v] = s.plainLoad(in)
		case in.Op == ir.Store:
			s.plainStore(in)
		case in.Op == ir.ICmp:
			regs[v] = s.plainComparison(in)
		case in.Op >= ir.FAdd && in.Op <= ir.FDiv:
			regs[v] = s.floatOperation(in)
		case in.Op == ir.Offset || op != 0:
			regs[v] = s.Instruction(v, in)
		default:
			return i
		}
	}
	return len(code)
}

// An immediateUse is how arithmetic on a register takes an immediate. A table of them spares a branch on the
// operation, which no predictor foresees.
type immediateUse struct {
	op mir.Op
	// operand is the register's index in Use.
	operand uint8
	mode    mir.Mode
	// maxSize is the widest that the operation need be.
	maxSize uint8
	// inDisp has all bits set if the immediate is a displacement, and isFactor if it is a factor.
	inDisp, isFactor int32
}

var immediateUses = [1 << 8]immediateUse{
	ir.Add: {op: opLea, operand: 1, mode: mir.AtRegister, maxSize: 8, inDisp: -1},
	ir.Sub: {op: opSubImm, maxSize: 8},
	ir.Mul: {op: opImulImm, operand: 1, maxSize: 8, isFactor: -1},
	ir.And: {op: opAndImm, maxSize: 4},
	ir.Or:  {op: opOrImm, maxSize: 8},
	ir.Xor: {op: opXorImm, maxSize: 8},
}

// plainImmediate takes arithmetic on the register x and a positive immediate that has no shorter form.
func (s *selector) plainImmediate(in *ir.Inst, x mir.Reg) mir.Reg {
	const greatestOddByLea = 9
	second, use := &s.F.Insts[in.B], &immediateUses[in.Op]
	if x == 0 || second.Op != ir.Const || in.Type != ir.I32 && in.Type != ir.I64 {
		return s.arithmetic(in)
	}
	n := second.Bits()
	odd := int32(n >> (bits.TrailingZeros64(n) & 63))
	isSmallFactor := (odd-greatestOddByLea-1)&use.isFactor < 0
	if n == 0 || n > math.MaxInt32 || n == 0xff || n == 0xffff || isSmallFactor {
		return s.arithmetic(in)
	}
	out := s.AddDef(mir.Integer, use.op, min(lower.ALUSize(in.Type), use.maxSize))
	out.Mode, out.Use[use.operand&1] = use.mode, x
	out.SetDisp(int32(n) & use.inDisp)
	out.SetImm(int32(n) &^ use.inDisp)
	return out.Def
}

// A plainMove is how to load and store an integer.
type plainMove struct {
	load           mir.Op
	loadSize, size uint8
}

// plainMoveOf has no operation for another type.
func plainMoveOf(t ir.Type) plainMove {
	const step = ir.I16 - ir.I8
	if index := (t - ir.I8) / step; t%step == ir.I8%step && index < ir.Type(len(plainMoves)) {
		return plainMoves[index]
	}
	return plainMove{}
}

// plainMoves is indexed by one less than the number of bytes.
var plainMoves = [...]plainMove{0: {opMovzx8, 4, 1}, 1: {opMovzx16, 4, 2}, 3: {opLoad, 4, 4}, 7: {opLoad, 8, 8}}

func (s *selector) plainLoad(in *ir.Inst) mir.Reg {
	move := plainMoveOf(in.Type)
	class := mir.Integer
	if isPlainFloat(in.Type) {
		move, class = plainMove{load: opLoadss, loadSize: 4}, mir.Float
		if in.Type == ir.F64 {
			move.load = opLoadsd
		}
	}
	if move.load == 0 || !in.Flags.IsPlain() {
		return s.loadValue(in)
	}
	out := s.addAccess(move.load, move.loadSize, in.A, false)
	if out == nil {
		return s.loadValue(in)
	}
	out.Def = s.Out.NewReg(class)
	return out.Def
}

func isPlainFloat(t ir.Type) bool { return t == ir.F32 || t == ir.F64 }

func (s *selector) plainStore(in *ir.Inst) {
	stored := &s.F.Insts[in.A]
	move, r := plainMoveOf(stored.Type), s.Regs[in.A]
	imm := stored.Signed()
	isImmediate := stored.Op == ir.Const && imm == int64(int32(imm))
	var out *mir.Inst
	switch {
	case !in.Flags.IsPlain():
	case move.load != 0 && (r != 0 || isImmediate):
		out = s.addAccess(opStore, move.size, in.B, false)
	case stored.Type == ir.F32 && r != 0:
		out = s.addAccess(opStoress, 0, in.B, false)
	case stored.Type == ir.F64 && r != 0:
		out = s.addAccess(opStoresd, 0, in.B, false)
	}
	switch {
	case out == nil:
		s.store(in)
	case isImmediate:
		out.Op, out.HasSideEffects = opStoreImm, true
		out.SetImm(int32(imm))
	default:
		out.Use[0] = r
	}
}

func (s *selector) plainOffset(v ir.Value, in *ir.Inst) mir.Reg {
	out := s.addAccess(opLea, s.wordBytes, v, true)
	if out == nil {
		return s.AddressOf(s.offsetAddress(in))
	}
	out.Rematerializable = out.Use[1]|out.Use[2] == 0
	out.Def = s.Out.NewReg(mir.Integer)
	return out.Def
}

// addAccess adds an instruction on the memory that v points to, as Address has it, or for the Offset v itself as
// offsetAddress has it. It returns nil if a part of the address has to be materialized. It makes no call.
func (s *selector) addAccess(op mir.Op, size uint8, v ir.Value, isItself bool) *mir.Inst {
	insts, regs := s.F.Insts, s.Regs
	out := s.Out.Spare()
	if out == nil {
		return nil
	}
	if in := &insts[v]; in.Op == ir.Offset {
		isFolded := isItself || in.Flags&ir.FeedsPhi == 0 && (in.B == 0 || s.IsInEBB(v))
		index := regs[in.B]
		if !isFolded || !lower.IsSmallOffset(in) || index == 0 && in.B != 0 {
			return nil
		}
		if index != 0 {
			out.Use[2], out.Scale = index, in.Scale()
		}
		disp := in.Disp()
		v = in.A
		if base := &insts[v]; isSmallConstantOffset(base) && !s.Optimizes && insts[base.A].Op != ir.Address {
			disp += base.Disp()
			v = base.A
		}
		out.SetDisp(disp)
	}
	switch base := regs[v]; {
	case base != 0:
		out.Mode, out.Use[1] = mir.AtRegister, base
	case insts[v].Op == ir.Slot:
		out.Mode = mir.AtSlot
		out.SetSlot(s.SlotAddress(&insts[v]).Slot())
	default:
		return nil
	}
	out.Op, out.Size = op, size
	s.Out.AddSpare()
	return out
}

// plainComparison takes an ICmp of a register with another, or with an immediate.
func (s *selector) plainComparison(in *ir.Inst) mir.Reg {
	first, second := &s.F.Insts[in.A], &s.F.Insts[in.B]
	a, b := s.Regs[in.A], s.Regs[in.B]
	size := plainMoveOf(first.Type).size
	imm := second.Signed()
	isImmediate := second.Op == ir.Const && imm == int64(int32(imm))
	if size == 0 || a == 0 || b == 0 && !isImmediate || first.Op == ir.SignBits || first.Op == ir.Intrinsic {
		return s.comparison(in)
	}
	switch out := s.Out.Add(opCmp, size); {
	case b != 0:
		out.Use[0], out.Use[1] = a, b
	case imm == 0:
		out.Op = opTest
		out.Use[0], out.Use[1] = a, a
	default:
		out.Op, out.Use[1] = opCmpImm, a
		out.SetImm(int32(imm))
	}
	set := s.AddDef(mir.Integer, opSet, 0)
	set.SetCond(conditions[in.Pred()])
	return set.Def
}

// simpleCall selects a direct call on x86-64 whose arguments are a few integers and floats, and that has no result but
// perhaps one of those. It reports whether this is one.
func (s *selector) simpleCall(v ir.Value, in *ir.Inst) bool {
	const unusual = ir.Variadic | ir.MustTail | ir.ReturnsTwice
	f := s.F
	hasNoResult := in.Type == ir.Void && f.Insts[s.Rest()[0]].Op != ir.Result
	// At -O2, a call of sqrt becomes an instruction.
	hasFloatResult := isPlainFloat(in.Type) && !s.Optimizes
	hasSimpleResult := hasNoResult || in.Type == ir.I32 || in.Type == ir.I64 || hasFloatResult
	mayBeSibling := s.Optimizes && len(s.Rest()) == 1
	hasUsualConvention := !s.is32 && (in.CallConv() == ir.CConv || in.CallConv() == ir.FastConv)
	callee, args := &f.Insts[in.A], f.List(in)
	if !hasSimpleResult || mayBeSibling || !hasUsualConvention || in.Flags&unusual != 0 ||
		len(args) > len(argumentRegs) || !s.IsDirect(callee) {
		return false
	}
	var sources, targets [len(argumentRegs)]mir.Reg
	floats := 0
	for i, attr := range f.Extras(in) {
		switch t := f.TypeOf(args[i]); {
		case attr == 0 && plainMoveOf(t).size != 0:
			targets[i] = argumentRegs[i-floats]
		case attr == 0 && isPlainFloat(t):
			targets[i] = xmm0 + mir.Reg(floats)
			floats++
		default:
			return false
		}
	}
	for i, arg := range args {
		sources[i] = s.Reg(arg)
	}
	var uses, defs mir.RegSet
	for i, source := range sources[:len(args)] {
		s.CopyTo(targets[i], source)
		uses |= targets[i].Bit()
	}
	result, class := rax, mir.Integer
	if hasFloatResult {
		result, class = xmm0, mir.Float
	}
	if in.Type != ir.Void {
		defs = result.Bit()
	}
	call := s.AddConstrained(opCall, uses, defs, s.callerSaved|allX87)
	call.Mode = mir.AtGlobal
	call.SetGlobal(callee.Global())
	if in.Flags&ir.Unwinds != 0 {
		s.CallSite()
	}
	if defs != 0 {
		s.Regs[v] = s.CopyFrom(result, class)
	}
	return true
}
