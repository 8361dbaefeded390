package x86

import (
	"math/bits"
	"strings"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// This file selects the llvm.x86 intrinsics. select_mmx.go and select_system.go have some of their shapes.

// An intrinsicCall is a call whose signature and features have been checked.
type intrinsicCall struct {
	*intrinsic
	args  []ir.Value
	class mir.RegClass
	size  uint8
}

func (s *selector) targetIntrinsic(in *ir.Inst) mir.Reg {
	name := s.F.GlobalAt(s.F.Insts[in.A].Global()).Name
	c := intrinsicCall{intrinsic: findIntrinsic(name), args: s.F.List(in), class: lower.ClassOf(in.Type)}
	isWide := in.Type.IsVector() && in.Type.Bytes() == 32
	for _, v := range c.args {
		isWide = isWide || s.F.TypeOf(v).Bytes() == 32
	}
	if c.intrinsic == nil || !s.hasSignature(in, c.signatureOn(s.arch)) || !s.hasForm(c.op, isWide) {
		ir.FailUnsupported("the intrinsic %s", name)
	}
	c.requireFeatures(s.features, isWide)
	switch {
	case isWide:
		c.size = 32
	case encodings[c.op].sizing >= by64 && in.Type.IsInt():
		c.size = lower.ALUSize(in.Type)
	}
	switch {
	case c.shape >= twoMMX:
		return s.mmxIntrinsic(c.op, c.shape, c.args)
	case c.shape >= clearsVectors:
		return s.systemIntrinsic(&c)
	case c.shape >= maskedLoad:
		return s.maskedAccess(&c)
	case c.shape >= comparesLowLanes:
		return s.comparingIntrinsic(&c)
	}
	return s.computingIntrinsic(&c)
}

func (s *selector) hasSignature(in *ir.Inst, want signature) bool {
	var buffer [8]byte
	letters := buffer[:0]
	for i := 0; s.F.Insts[s.Rest()[i]].Op == ir.Result; i++ {
		letters = append(letters, signatureLetter(s.F.TypeOf(s.Rest()[i]))-'a'+'A')
	}
	if len(letters) == 0 {
		letters = append(letters, signatureLetter(in.Type))
	}
	for _, v := range s.F.List(in) {
		letters = append(letters, signatureLetter(s.F.TypeOf(v)))
	}
	return string(letters) == string(want)
}

// hasForm reports whether the machine has an operation, with 256 bits if isWide is set.
func (a *arch) hasForm(op mir.Op, isWide bool) bool {
	e := &encodings[op]
	needsREX := e.sizing == always64 && e.forms&legacy != 0
	return (!isWide || e.forms&vex256 != 0) && (!needsREX || !a.is32)
}

// immediateByte is the low byte of an argument that must be a constant.
func (s *selector) immediateByte(v ir.Value) int32 {
	n, ok := s.Immediate(v)
	if !ok {
		ir.FailMalformed("an intrinsic's operand is not the constant that it must be")
	}
	return n & 0xff
}

// computingIntrinsic selects the shapes that are one instruction with the call's result.
func (s *selector) computingIntrinsic(c *intrinsicCall) mir.Reg {
	e := &encodings[c.op]
	in := mir.Inst{Op: c.op, Size: c.size}
	args := c.args
	switch last := len(args) - 1; {
	case e.layout == bare:
		s.Emit(in)
		return 0
	case e.layout == extended:
		s.Emit(s.Address(args[0]).Into(c.op, 0))
		return 0
	case e.place == onlyMemory:
		return s.EmitDef(c.class, s.Address(args[0]).Into(c.op, c.size))
	case c.shape == shiftsByScalar:
		return s.shiftByScalar(c)
	case c.shape == withPredicate && !s.features.Has(cpu.AVX):
		in.SetImm(s.ConstantArgument(args[last], int32(len(ssePredicates)-1)))
		args = args[:last]
	case e.immediate == imm8:
		in.SetImm(s.immediateByte(args[last]))
		args = args[:last]
	}
	for i, v := range args {
		in.Use[i] = s.Reg(v)
	}
	switch {
	case c.shape == inLowLane:
		in.Use[1] = in.Use[0]
	case c.shape == indicesLast, e.vvvv == lastSource, len(args) == 1 && e.layout == toReg:
		in.Use[0], in.Use[1] = in.Use[1], in.Use[0]
	case c.shape == fused, c.shape == accumulates:
		in.Use[1], in.Use[2] = in.Use[2], in.Use[1]
	case c.shape == blends && s.features.Has(cpu.AVX):
		in.Op += opVpblendvb - opPblendvb
	case c.shape == blends, c.shape == thirdInXMM0:
		s.CopyTo(xmm0, in.Use[2])
		in.Use[2] = 0
		in.Def = s.Out.NewReg(c.class)
		s.EmitConstrained(in, xmm0.Bit(), 0, 0)
		return in.Def
	}
	return s.EmitDef(c.class, in)
}

// shiftByScalar shifts all lanes by an integer. A count past the width shifts all out.
func (s *selector) shiftByScalar(c *intrinsicCall) mir.Reg {
	in := mir.Inst{Op: c.op, Size: c.size, Use: [3]mir.Reg{s.Reg(c.args[0])}}
	if n, ok := s.Immediate(c.args[1]); ok {
		in.Op += opPsllwImm - opPsllw
		in.SetImm(int32(min(uint32(n), 255)))
	} else {
		in.Use[1] = s.toSSE(s.Reg(c.args[1]), ir.I32, mir.Vector)
	}
	return s.EmitDef(c.class, in)
}

// comparingIntrinsic selects the shapes whose instruction sets the flags.
func (s *selector) comparingIntrinsic(c *intrinsicCall) mir.Reg {
	var holds mir.Reg
	switch c.shape {
	case comparesLowLanes:
		_, relation, _ := strings.Cut(c.name, "comi")
		holds = s.compareLowLanes(c.op, relation, s.Reg(c.args[0]), s.Reg(c.args[1]))
	case testsBits:
		s.setFlags(c.op, c.size, s.Reg(c.args[0]), s.Reg(c.args[1]))
		holds = s.setcc(testedCondition(c.name))
	default:
		return s.compareStrings(c)
	}
	return s.alu(opMovzx8, 4, 0, holds)
}

// retestBits sets the flags for a comparison of v with a constant, if v is the result of ptestz or the like.
func (s *selector) retestBits(p ir.Pred, v ir.Value, with int32) (holds condition, ok bool) {
	call := &s.F.Insts[v]
	if call.Op != ir.Intrinsic || !s.Optimizes || p != ir.EQ && p != ir.NE || uint32(with) > 1 || !s.IsInEBB(v) {
		return 0, false
	}
	known := findIntrinsic(s.F.GlobalAt(s.F.Insts[call.A].Global()).Name)
	if known == nil || known.shape != testsBits {
		return 0, false
	}
	args := s.F.List(call)
	s.setFlags(known.op, uint8(s.F.TypeOf(args[0]).Bytes()), s.Reg(args[0]), s.Reg(args[1]))
	holds = testedCondition(known.name)
	if (p == ir.EQ) != (with == 1) {
		holds = holds.Inverse()
	}
	return holds, true
}

// testedCondition is what the intrinsic ptestz, vtestc or the like asks for.
func testedCondition(name string) condition {
	switch _, flags, _ := strings.Cut(name, "test"); flags[0] {
	case 'z':
		return ifEqual
	case 'c':
		return ifBelow
	}
	return ifAbove
}

// compareLowLanes is comi or ucomi, with the predicate in suffix. Its result is a byte, which for unordered
// operands is 0, except with "neq".
func (s *selector) compareLowLanes(op mir.Op, suffix string, a, b mir.Reg) mir.Reg {
	relation, _, _ := strings.Cut(suffix, ".")
	if strings.HasPrefix(relation, "l") {
		a, b = b, a
	}
	s.setFlags(op, 0, a, b)
	switch relation {
	case "lt", "gt":
		return s.setcc(ifAbove)
	case "le", "ge":
		return s.setcc(ifAboveOrEqual)
	}
	return s.floatEquality(relation == "eq")
}

// compareStrings selects pcmpestri and its kin. Explicit lengths follow their strings.
func (s *selector) compareStrings(c *intrinsicCall) mir.Reg {
	last := len(c.args) - 1
	in := mir.Inst{Op: c.op, Use: [3]mir.Reg{s.Reg(c.args[0]), s.Reg(c.args[last/2])}}
	in.SetCond(condition(s.immediateByte(c.args[last])))
	var lengths mir.RegSet
	if c.op <= opPcmpestri {
		lengths = s.copyArguments([]ir.Value{c.args[1], c.args[3]}, rax, rdx)
	}
	result := rcx
	if c.class != mir.Integer {
		result = xmm0
	}
	flag := strings.TrimSuffix(c.name[len("sse42.pcmpestri"):], "128")
	if flag == "" {
		s.EmitConstrained(in, lengths, result.Bit(), 0)
		return s.CopyFrom(result, c.class)
	}
	s.EmitConstrained(in, lengths, 0, result.Bit())
	holds, _ := conditionNamed(flag)
	return s.alu(opMovzx8, 4, 0, s.setcc(holds))
}

// copyArguments copies up to three values to physical registers, and returns those.
func (s *selector) copyArguments(args []ir.Value, to ...mir.Reg) mir.RegSet {
	var from [3]mir.Reg
	for i, v := range args {
		from[i] = s.Reg(v)
	}
	for i, r := range to {
		s.CopyTo(r, from[i])
	}
	return mir.SetOf(to...)
}

// maskedAccess selects the shapes that load or store some lanes.
func (s *selector) maskedAccess(c *intrinsicCall) mir.Reg {
	args := c.args
	switch c.shape {
	case maskedLoad:
		mask := s.Reg(args[1])
		return s.EmitDef(c.class, s.Address(args[0]).With(c.op, c.size, mask))
	case maskedStore:
		store := mir.Based(s.Reg(args[0])).With(c.op, c.size, s.Reg(args[2]))
		store.Use[2] = s.Reg(args[1])
		s.Emit(store)
	case storesBytes:
		store := mir.Inst{Op: c.op, Use: [3]mir.Reg{s.Reg(args[0]), s.Reg(args[1])}}
		s.EmitConstrained(store, s.copyArguments(args[2:], rdi), 0, 0)
	case gathers:
		return s.gather(c)
	}
	return 0
}

// gather takes the old lanes, a base, indices, a mask and a scale. The three vectors get fixed registers, since the
// instruction faults if two are the same.
func (s *selector) gather(c *intrinsicCall) mir.Reg {
	const lanes, indices, mask = xmm0, xmm0 + 1, xmm0 + 2
	scale := uint64(s.ConstantArgument(c.args[4], 8))
	if !ir.IsPow2(scale) {
		ir.FailMalformed("a gather with a scale of %d", scale)
	}
	in := mir.Indexed(s.Reg(c.args[1]), indices, uint8(bits.TrailingZeros64(scale))).With(c.op, c.size, mask)
	in.Def = lanes
	uses := s.copyArguments([]ir.Value{c.args[0], c.args[2], c.args[3]}, lanes, indices, mask)
	s.EmitConstrained(in, uses, lanes.Bit(), mask.Bit())
	return s.CopyFrom(lanes, c.class)
}
