package arm32

import (
	"slices"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// This file selects the target's own intrinsics, by the form of their instructions. An operation on each lane works on
// all 128 bits, even for a vector of 64.

// A neonCall is a call of one of them.
type neonCall struct {
	risc.TargetCall
	stem string
}

func (s *selector) targetIntrinsic(v ir.Value) {
	c := neonCall{TargetCall: s.TargetCallAt(v)}
	rest, isOurs := strings.CutPrefix(c.Name, "llvm.arm.")
	c.Require(isOurs)
	rest = strings.TrimPrefix(rest, "neon.")
	c.stem, _, _ = strings.Cut(rest, ".")
	switch {
	case intrinsicOps()[rest] != 0:
		c.stem = rest
	case len(c.Args) > 0 && s.F.TypeOf(c.Args[0]).IsFloat():
		c.stem += ".f"
	}
	switch {
	case strings.HasPrefix(c.stem, "vld"), strings.HasPrefix(c.stem, "vst"):
		s.accessVectors(&c)
	case strings.HasPrefix(c.stem, "vtb"):
		s.lookUp(&c)
	case rest == "vrintn.f32":
		c.Require(s.AreOfClass(mir.Float, c.Args, 1) && s.AreOfClass(mir.Float, c.Results, 1))
		rounded := s.Lanes(intrinsicOps()[c.stem], wordBytes, s.splat(wordBytes, s.Reg(c.Args[0]), 0), 0)
		s.Regs[c.Results[0]] = s.HalfOf(rounded, 0)
	default:
		s.oneInstruction(&c)
	}
}

func (s *selector) oneInstruction(c *neonCall) {
	in := mir.Inst{Op: intrinsicOps()[c.stem], Size: 8}
	c.Require(in.Op != 0)
	e := neonEncodingOf(in.Op)
	args := c.Args
	for _, v := range slices.Concat(args, c.Results) {
		if t := s.F.TypeOf(v); t.IsVector() || e.form.extra == unsized {
			in.Size = min(in.Size, risc.LaneBytes(t))
		}
	}
	if strings.HasSuffix(e.form.syntax, "%") {
		c.Require(len(args) > 0)
		s.setCount(c, &in, args[len(args)-1])
		args = args[:len(args)-1]
	}
	class, operands := mir.Vector, strings.Count(e.form.syntax, "Q")+strings.Count(e.form.syntax, "D")
	if operands == 0 {
		class, operands = mir.Integer, strings.Count(e.form.syntax, "R")
	}
	results := min(operands, 1)
	if c.stem == "set.fpscr" {
		results = 0
	}
	if e.traits&mir.Tied != 0 {
		operands++
	}
	c.Require(e.sizes&in.Size != 0 && s.AreOfClass(class, c.Results, results))
	c.Require(s.AreOfClass(class, args, operands-results))
	for i, v := range args {
		in.Use[i] = s.Reg(v)
	}
	if results == 0 {
		s.Emit(in)
	} else {
		s.Regs[c.Results[0]] = s.EmitDef(class, in)
	}
}

// setCount gives an instruction its immediate. A vector repeats it, and has it negated for a shift to the right.
func (s *selector) setCount(c *neonCall, in *mir.Inst, v ir.Value) {
	n, isConstant := s.Immediate(v)
	if constant := &s.F.Insts[v]; constant.Type.IsVector() {
		lane, _ := s.SplatValue(v) // the high half of a short one is undefined
		n, isConstant = int32(int8(lane)), constant.Op == ir.Data || constant.Op == ir.Zero
		if n < 0 && in.Op == opInsertLeft {
			in.Op = opInsertRight
		}
		if neonEncodingOf(in.Op).form.extra == rightCount {
			n = -n
		}
	}
	e := neonEncodingOf(in.Op)
	lowest, highest := int32(0), 8*int32(in.Size)-1
	switch e.form.extra {
	case rightCount:
		lowest, highest = 1, highest+1
	case smallNumber:
		highest = int32(e.sizes)
	}
	c.Require(isConstant && n >= lowest && n <= highest)
	in.SetImm(n)
}

// count is the digit of a stem such as vtbl3, vld2lane or vst1x4.
func (c *neonCall) count() int {
	at := strings.LastIndexAny(c.stem, "1234")
	c.Require(at >= 0)
	return int(c.stem[at] - '0')
}

// lookUp selects vtbl or vtbx. It takes two doubles of the table at a time, so that they need not be in a row.
func (s *selector) lookUp(c *neonCall) {
	args, count := c.Args, c.count()
	var r mir.Reg
	if strings.HasPrefix(c.stem, "vtbx") {
		c.Require(s.AreOfClass(mir.Vector, args, count+2))
		r, args = s.Reg(args[0]), args[1:]
	}
	c.Require(s.AreOfClass(mir.Vector, args, count+1) && s.AreOfClass(mir.Vector, c.Results, 1))
	indices := s.Reg(args[count])
	for i := 0; i < count; i += 2 {
		table, size := s.Reg(args[i]), uint8(8)
		if i+1 < count {
			table, size = s.JoinHalves(table, s.Reg(args[i+1])), 16
		}
		if i > 0 {
			indices = s.Lanes(opSubLanes, 1, indices, s.Constant(mir.Vector, opSplatImm, 1, 16).Def)
		}
		if r == 0 {
			r = s.Lanes(opLookUp, size, table, indices)
		} else {
			r = s.Ternary(mir.Vector, opLookUpMore, size, r, table, indices)
		}
	}
	s.Regs[c.Results[0]] = r
}

// accessVectors selects a load or a store. Its operands are the address, any vectors, any lane, and perhaps the
// alignment, of which it makes no use. Only those that interleave whole vectors need their own instructions.
func (s *selector) accessVectors(c *neonCall) {
	count, loads := c.count(), strings.HasPrefix(c.stem, "vld")
	variant := c.stem[len("vld1"):]
	var sources []ir.Value
	c.Require(len(c.Args) > 0 && s.F.TypeOf(c.Args[0]) == ir.I32)
	if !loads || variant == "lane" {
		c.Require(len(c.Args) > count)
		sources = c.Args[1:][:count]
	}
	vectors := sources
	if loads {
		vectors = c.Results
	}
	c.Require(s.AreOfClass(mir.Vector, slices.Concat(sources, c.Results), len(sources)+len(c.Results)))
	c.Require(len(vectors) == count && (loads || len(c.Results) == 0))
	size := risc.LaneBytes(s.F.TypeOf(vectors[0]))
	at := mir.Based(s.Reg(c.Args[0]))
	if op := intrinsicOps()[c.stem]; op != 0 && size < 8 {
		s.onRow(c, mir.Inst{Op: op, Size: size, Use: [3]mir.Reg{1: at.Base}}, sources)
		return
	}
	c.Require(c.stem[len("vld")] == '1' || variant == "lane" && size < 8 || variant == "dup" || size == 8 && c.IsShort)
	for i, v := range vectors {
		var r mir.Reg
		if sources != nil {
			r = s.Reg(sources[i])
		}
		switch step := int32(i); {
		case variant == "lane":
			c.Require(len(c.Args) > count+1)
			lane := s.ConstantArgument(c.Args[count+1], int32(16/size-1))
			r = s.accessLane(loads, size, r, lane, at.Plus(step*int32(size)))
		case variant == "dup" && size < 8:
			r = s.Lanes(opSplatInt, size, s.Load(ir.Int(8*int(size)), at.Plus(step*int32(size)), false), 0)
		case variant == "dup":
			r = s.splat(size, s.loadHalf(mir.Vector, at.Plus(8*step), false), 0)
		case c.IsShort && loads:
			r = s.loadHalf(mir.Vector, at.Plus(8*step), false)
		case c.IsShort:
			s.storeHalf(r, at.Plus(8*step))
		case loads:
			r = s.Load(ir.V16I8, at.Plus(16*step), false)
		default:
			s.StoreReg(ir.V16I8, r, at.Plus(16*step))
		}
		if loads {
			s.Regs[v] = r
		}
	}
}

// accessLane loads a lane into a vector, or else stores it.
func (s *selector) accessLane(loads bool, size uint8, vector mir.Reg, lane int32, at mir.Address) mir.Reg {
	t := ir.Int(8 * int(size))
	if loads {
		return s.WithImm(mir.Vector, opSetLane, size, vector, s.Load(t, at, false), lane)
	}
	s.StoreReg(t, s.WithImm(mir.Integer, opGetLane, size, vector, 0, lane), at)
	return 0
}

// onRow has the vectors of a load or a store of structures in fixed registers, since the allocators cannot keep
// several in a row.
func (s *selector) onRow(c *neonCall, in mir.Inst, sources []ir.Value) {
	in.SetDisp(2)
	if c.IsShort {
		in.SetDisp(1)
	}
	s.ClearLocations()
	for i, v := range sources {
		s.PassIn(q8+2*mir.Reg(i), s.Reg(v))
	}
	uses := s.CopyToLocations()
	s.EmitConstrained(in, uses, rowOf(in.Op)&^uses, 0)
	for i, v := range c.Results {
		s.Regs[v] = s.CopyFrom(q8+2*mir.Reg(i), mir.Vector)
	}
}
