package combine

import (
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// This file has what the rules match and make instructions with.

// inst copies an instruction, since a pointer would not outlive the next new value.
func (c *Combiner) inst(v ir.Value) ir.Inst { return c.f.Insts[v] }

func (c *Combiner) isNumber(v ir.Value) bool { return c.f.Insts[v].Op == ir.Const }

// constant is the bits of an integer constant.
func (c *Combiner) constant(v ir.Value) (n uint64, ok bool) {
	in := &c.f.Insts[v]
	return in.Bits(), in.Op == ir.Const && in.Type.IsInt()
}

// is reports whether v is the integer n, truncated to its type.
func (c *Combiner) is(v ir.Value, n int64) bool {
	in := &c.f.Insts[v]
	return in.Op == ir.Const && in.Bits() == uint64(n)&ir.LowBits(in.Type.Bits())
}

// withConstant matches v with "x op n".
func (c *Combiner) withConstant(v ir.Value, op ir.Op) (x ir.Value, n uint64, ok bool) {
	in := &c.f.Insts[v]
	if in.Op != op {
		return 0, 0, false
	}
	n, ok = c.constant(in.B)
	return in.A, n, ok
}

// negated is x if v is "0 - x", and otherwise zero.
func (c *Combiner) negated(v ir.Value) ir.Value {
	if in := &c.f.Insts[v]; in.Op == ir.Sub && c.is(in.A, 0) {
		return in.B
	}
	return 0
}

// inverted is x if v is "not x", and otherwise zero.
func (c *Combiner) inverted(v ir.Value) ir.Value {
	if in := &c.f.Insts[v]; in.Op == ir.Xor && c.is(in.B, -1) {
		return in.A
	}
	return 0
}

// hasOneUse reports whether v goes away with the instruction that is being rewritten.
func (c *Combiner) hasOneUse(v ir.Value) bool { return int(v) >= len(c.uses) || c.uses[v] <= 1 }

// build returns a value that equals an instruction.
func (c *Combiner) build(in ir.Inst) ir.Value {
	if v := c.simplify(&in); v != 0 {
		return v
	}
	return c.insert(in)
}

// insert adds an instruction as it is.
func (c *Combiner) insert(in ir.Inst) ir.Value {
	v := c.f.InsertBefore(c.at, in)
	c.f.ResolveOperands(v)
	c.Adopt(v)
	c.made = append(c.made, v)
	return v
}

func (c *Combiner) binary(op ir.Op, a, b ir.Value) ir.Value {
	return c.build(ir.Inst{Op: op, Type: c.f.TypeOf(a), A: a, B: b})
}

func (c *Combiner) binaryImm(op ir.Op, a ir.Value, n uint64) ir.Value {
	return c.binary(op, a, c.f.Const(c.f.TypeOf(a), n))
}

func (c *Combiner) unary(op ir.Op, t ir.Type, a ir.Value) ir.Value {
	return c.build(ir.Inst{Op: op, Type: t, A: a})
}

func (c *Combiner) not(a ir.Value) ir.Value { return c.binaryImm(ir.Xor, a, ^uint64(0)) }

func (c *Combiner) negate(a ir.Value) ir.Value { return c.binary(ir.Sub, c.f.Zero(c.f.TypeOf(a)), a) }

// resize truncates an integer, or extends it by op.
func (c *Combiner) resize(op ir.Op, t ir.Type, a ir.Value) ir.Value {
	switch from := c.f.TypeOf(a); {
	case from == t:
		return a
	case from.Bits() > t.Bits():
		op = ir.Trunc
	}
	return c.unary(op, t, a)
}

func (c *Combiner) compare(p ir.Pred, a, b ir.Value) ir.Value {
	return c.build(ir.MakeCompare(ir.ICmp, p, ir.I1, a, b))
}

func (c *Combiner) compareImm(p ir.Pred, a ir.Value, n uint64) ir.Value {
	return c.compare(p, a, c.f.Const(c.f.TypeOf(a), n))
}

func (c *Combiner) choose(condition, then, otherwise ir.Value) ir.Value {
	return c.build(ir.Inst{Op: ir.Select, Type: c.f.TypeOf(then), A: condition, B: then, C: otherwise})
}

func (c *Combiner) boolean(b bool) ir.Value {
	if b {
		return c.f.Const(ir.I1, 1)
	}
	return c.f.Const(ir.I1, 0)
}

// isNative reports whether machines have integers of type t.
func isNative(t ir.Type) bool { return fold.IsWord(t) && t >= ir.I8 && ir.IsPow2(t.Bits()) }
