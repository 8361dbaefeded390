package aarch64

import (
	"strconv"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// This file selects the target's own intrinsics, by the form of their instructions.
//
// A vector of 64 bits is the low half of a register, whose high half is undefined. An operation on each lane just
// works on all 128 bits. Only those that combine lanes must know, and the intrinsic's name tells them. A scalar is
// treated as the first lane of a vector.

// A neonCall is a call of one of the target's intrinsics.
type neonCall struct {
	risc.TargetCall
	stem string
	op   mir.Op
}

// parseIntrinsic reads a name such as llvm.aarch64.neon.smaxv.i32.v8i8.
func parseIntrinsic(call risc.TargetCall) neonCall {
	c := neonCall{TargetCall: call}
	rest, isOurs := strings.CutPrefix(c.Name, "llvm.aarch64.")
	for _, family := range [...]string{"neon.", "sisd.", "crypto.", "scalar."} {
		rest = strings.TrimPrefix(rest, family)
	}
	c.stem = rest
	if intrinsicOps()[rest] == 0 {
		c.stem, _, _ = strings.Cut(rest, ".")
	}
	c.op = intrinsicOps()[c.stem]
	c.Require(isOurs && c.op != 0)
	return c
}

func (s *selector) targetIntrinsic(v ir.Value) {
	c := parseIntrinsic(s.TargetCallAt(v))
	switch e := encodingOf(c.op); {
	case e.traits&mir.Constrained != 0:
		s.onRow(&c)
	case e.form == hint || e.form == barrier:
		c.Require(len(c.Args) == 1 && len(c.Results) == 0)
		limit := int32(15)
		if e.form == hint {
			limit = 127
		}
		s.Out.Add(c.op, 8).SetImm(s.ConstantArgument(c.Args[0], limit))
	case e.form == toSystem:
		c.Require(s.AreOfClass(mir.Integer, c.Args, 1) && len(c.Results) == 0)
		s.Effect(c.op, 8, s.Reg(c.Args[0]), 0)
	case e.form == fromSystem:
		c.Require(len(c.Args) == 0 && s.AreOfClass(mir.Integer, c.Results, 1))
		s.Regs[c.Results[0]] = s.ALU(c.op, 8, 0, 0)
	case e.form == checksum:
		c.Require(s.AreOfClass(mir.Integer, c.Args, 2) && s.AreOfClass(mir.Integer, c.Results, 1))
		s.Regs[c.Results[0]] = s.ALU(c.op, e.sizes, s.Reg(c.Args[0]), s.Reg(c.Args[1]))
	default:
		c.Require(len(c.Args) > 0 && len(c.Results) == 1)
		if e.form == across || e.form == acrossLong || strings.HasSuffix(c.stem, "v") {
			s.Regs[c.Results[0]] = s.reduction(&c)
		} else {
			s.Regs[c.Results[0]] = s.asResult(&c, s.onEachLane(&c))
		}
	}
}

// checkSize returns the Size for the call's operation, if that can have it.
func (c *neonCall) checkSize(size uint8) uint8 {
	c.Require(encodingOf(c.op).sizes&size != 0)
	return size
}

// asVector returns a vector with an operand, which if it is a scalar is the first lane.
func (s *selector) asVector(v ir.Value) mir.Reg {
	switch t := s.F.TypeOf(v); lower.ClassOf(t) {
	case mir.Integer:
		return s.ToVector(mir.Vector, lower.ALUSize(t), s.Reg(v))
	case mir.Float:
		return s.Lanes(opFmov, max(risc.LaneBytes(t), 4), s.Reg(v), 0)
	}
	return s.Reg(v)
}

// asResult is the first lane of a vector, if the call's result is an integer.
func (s *selector) asResult(c *neonCall, vector mir.Reg) mir.Reg {
	if t := s.F.TypeOf(c.Results[0]); lower.ClassOf(t) == mir.Integer {
		return s.FromVector(lower.ALUSize(t), vector)
	}
	return vector
}

func (s *selector) onEachLane(c *neonCall) mir.Reg {
	e := encodingOf(c.op)
	f := &forms[e.form]
	size, resultSize := risc.LaneBytes(s.F.TypeOf(c.Args[0])), risc.LaneBytes(s.F.TypeOf(c.Results[0]))
	switch {
	case strings.HasPrefix(f.syntax, "H"):
		size /= 2
	case strings.HasPrefix(e.name, "fcvt") && e.form == oneFloatVector && size != resultSize:
		return s.convertAcrossSizes(c, size)
	case !strings.HasPrefix(f.syntax, "L"):
		c.Require(size == resultSize)
	}
	in := mir.Inst{Op: c.op, Size: c.checkSize(size)}
	args := c.Args
	if f.immediate != noImmediate {
		in.SetImm(s.shiftCount(c, size, f.immediate == rightCount))
		args = args[:len(args)-1]
	}
	var lane ir.Value
	if strings.Contains(c.Name, ".lane") && len(args) == 3 {
		args, lane = args[:2], args[2]
	}
	sources := 1 + strings.Count(f.syntax, "m")
	if e.traits&mir.Tied != 0 {
		sources++
	}
	c.Require(len(args) == sources)
	for i, v := range args {
		in.Use[i] = s.asVector(v)
	}
	if lane != 0 {
		in.Use[1] = s.WithImm(mir.Vector, opDupLane, size, in.Use[1], 0, s.ConstantArgument(lane, int32(16/size-1)))
	}
	if isOnPairs := strings.HasSuffix(e.name, "p") && sources == 2; isOnPairs && c.IsShort {
		both := s.Lanes(opZip1, 8, in.Use[0], in.Use[1])
		in.Use[0], in.Use[1] = both, both
	}
	return s.EmitDef(mir.Vector, in)
}

// convertAcrossSizes converts a scalar float of size bytes to an integer of the other size, by way of 64 bits.
func (s *selector) convertAcrossSizes(c *neonCall, size uint8) mir.Reg {
	takesFloat := len(c.Args) == 1 && lower.ClassOf(s.F.TypeOf(c.Args[0])) == mir.Float
	c.Require(takesFloat && s.AreOfClass(mir.Integer, c.Results, 1))
	x := s.asVector(c.Args[0])
	if c.checkSize(size) == 4 {
		return s.Lanes(c.op, 8, s.Lanes(opFcvtl, 4, x, 0), 0)
	}
	// The mnemonic ends in "s" or "u", as that of the saturating narrowing starts.
	return s.Lanes(intrinsicOps()[c.stem[len(c.stem)-1:]+"qxtn"], 4, s.Lanes(c.op, 8, x, 0), 0)
}

// shiftCount is the call's last operand: a constant, or a vector that repeats one.
func (s *selector) shiftCount(c *neonCall, size uint8, isRight bool) int32 {
	v := c.Args[len(c.Args)-1]
	n, isConstant := s.F.Insts[v].Bits(), s.F.Insts[v].Op == ir.Const
	if t := s.F.TypeOf(v); t.IsVector() {
		// The high half of a short one is undefined.
		n, _ = s.SplatValue(v)
		isConstant = s.F.Insts[v].Op == ir.Data || s.F.Insts[v].Op == ir.Zero
	}
	if isRight {
		c.Require(isConstant && n-1 < 8*uint64(size))
	} else {
		c.Require(isConstant && n < 8*uint64(size))
	}
	return int32(n)
}

// reduction combines all the lanes of a vector.
func (s *selector) reduction(c *neonCall) mir.Reg {
	t := s.F.TypeOf(c.Args[0])
	c.Require(t.IsVector() && len(c.Args) == 1)
	size, r := risc.LaneBytes(t), s.Reg(c.Args[0])
	if c.op == opAddv && size == 8 {
		c.op = opAddp
	}
	c.checkSize(size)
	switch form := encodingOf(c.op).form; {
	case form != across && form != acrossLong:
		lanes := t.Lanes()
		if c.IsShort {
			lanes /= 2
		}
		for ; lanes > 1; lanes /= 2 {
			r = s.Lanes(c.op, size, r, r)
		}
		return s.asResult(c, r)
	case c.IsShort && strings.Contains(c.stem, "add"):
		r = s.Lanes(opFmov, 8, r, 0) // which clears the high half
	case c.IsShort:
		r = s.Lanes(opDupLane, 8, r, 0)
	}
	c.Require(s.AreOfClass(mir.Integer, c.Results, 1))
	result := s.asResult(c, s.Lanes(c.op, size, r, 0))
	if encodingOf(c.op).form == acrossLong {
		size *= 2
	}
	if c.stem[0] == 's' && size < 4 {
		return s.MoveField(4, result, risc.Field{Width: 8 * size, Signed: true})
	}
	return result
}

// rowLength is the last digit of a stem such as ld3r or st1x4.
func rowLength(stem string) int { return int(stem[strings.LastIndexAny(stem, "234")] - '0') }

// onRow selects a look-up in a table, or a load or store of structures. Their vectors go in fixed registers, since
// the allocators cannot keep several in a row.
func (s *selector) onRow(c *neonCall) {
	e := encodingOf(c.op)
	count := rowLength(c.stem)
	loads := strings.HasPrefix(c.stem, "ld")
	in := mir.Inst{Op: c.op}
	in.SetDisp(int32(count))
	args := c.Args
	take := func(isVector bool) ir.Value {
		c.Require(len(args) > 0 && s.F.TypeOf(args[0]).IsVector() == isVector)
		v := args[0]
		args = args[1:]
		return v
	}
	if e.traits&mir.Tied != 0 {
		in.Use[0] = s.Reg(take(true))
	}
	s.ClearLocations()
	for i := range count {
		if !loads || e.form == oneStructure {
			s.PassIn(firstInRow+mir.Reg(i), s.Reg(take(true)))
		}
	}
	var defs mir.RegSet
	switch {
	case loads:
		c.Require(len(c.Results) == count && s.F.TypeOf(c.Results[0]).IsVector())
		in.Size = risc.LaneBytes(s.F.TypeOf(c.Results[0]))
		defs = (1<<count - 1) << firstInRow
	case e.form == lookUpRow:
		c.Require(len(c.Results) == 1 && s.F.TypeOf(c.Results[0]).IsVector())
		in.Size, in.Def = 1, s.Out.NewReg(mir.Vector)
		s.Regs[c.Results[0]] = in.Def
	default:
		c.Require(len(c.Results) == 0)
		in.Size = risc.LaneBytes(s.F.TypeOf(c.Args[0]))
	}
	if e.form == oneStructure {
		in.Scale = uint8(s.ConstantArgument(take(false), int32(16/in.Size-1)))
	} else if e.form == structures && c.IsShort {
		in.Scale = 1
		if in.Size == 8 && !strings.HasSuffix(c.stem, "r") {
			// Vectors of one lane have nothing to interleave.
			in.Op = intrinsicOps()[c.stem[:len("ld")]+"1x"+strconv.Itoa(count)]
		}
	}
	c.Require(len(args) == 1 && (e.form == lookUpRow || s.AreOfClass(mir.Integer, args, 1)))
	in.Use[1] = s.Reg(take(e.form == lookUpRow))
	s.EmitConstrained(in, s.CopyToLocations(), defs, 0)
	for i := range defs.Len() {
		s.Regs[c.Results[i]] = s.CopyFrom(firstInRow+mir.Reg(i), mir.Vector)
	}
}
