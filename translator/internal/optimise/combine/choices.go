package combine

import (
	"slices"

	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// This file has the rules for selects and phis.

func (c *Combiner) choice(in ir.Inst) ir.Value {
	if c.f.TypeOf(in.A) != ir.I1 {
		return 0
	}
	if x := c.inverted(in.A); x != 0 {
		return c.choose(x, in.C, in.B)
	}
	then, otherwise := c.inst(in.B), c.inst(in.C)
	switch {
	case then.Op == ir.Select && then.A == in.A:
		return c.choose(in.A, then.B, in.C)
	case otherwise.Op == ir.Select && otherwise.A == in.A:
		return c.choose(in.A, in.B, otherwise.C)
	case in.Type == ir.I1:
		return c.chooseBoolean(in)
	case !fold.IsWord(in.Type):
		return 0
	}
	if test := c.inst(in.A); test.Op == ir.ICmp && test.Pred() > ir.NE && c.f.TypeOf(test.A) == in.Type {
		if v := c.extreme(test, in.B, in.C); v != 0 {
			return v
		}
	}
	if v := c.conditionalUpdate(in); v != 0 {
		return v
	}
	// An arm that is one more than the other adds the condition.
	distance, ok := fold.Distance(c.f, in.B, in.C)
	isSum := func(arm ir.Inst, v ir.Value) bool { return arm.Op == ir.Add && c.hasOneUse(v) }
	if then.Op == ir.Const && otherwise.Op == ir.Const {
		distance = then.Signed() - otherwise.Signed()
	} else if !ok || !isSum(then, in.B) || then.A != in.C {
		return 0
	}
	switch {
	case distance == 1:
		return c.binary(ir.Add, in.C, c.unary(ir.ZExt, in.Type, in.A))
	case distance == -1 && c.is(in.B, 0):
		return c.unary(ir.ZExt, in.Type, c.not(in.A))
	case distance == -1:
		return c.binary(ir.Sub, in.C, c.unary(ir.ZExt, in.Type, in.A))
	}
	return 0
}

// conditionalUpdate rewrites "test ? x + y : x" as "x + (test ? y : 0)", where x is a phi. A loop that carries x then
// waits for one instruction in each round, and can be vectorised.
func (c *Combiner) conditionalUpdate(in ir.Inst) ir.Value {
	arms := [2]ir.Value{in.B, in.C}
	for i, arm := range arms {
		update, x := c.inst(arm), arms[1-i]
		if update.Op != ir.Add && update.Op != ir.Sub && update.Op != ir.Or && update.Op != ir.Xor {
			continue
		}
		if update.B == x && update.Op != ir.Sub {
			update.A, update.B = x, update.A
		}
		if update.A == x && c.inst(x).Op == ir.Phi && c.hasOneUse(arm) {
			arms[i], arms[1-i] = update.B, c.f.Zero(in.Type)
			return c.binary(update.Op, x, c.choose(in.A, arms[0], arms[1]))
		}
	}
	return 0
}

func (c *Combiner) chooseBoolean(in ir.Inst) ir.Value {
	switch {
	case c.is(in.B, 1) || in.B == in.A:
		return c.binary(ir.Or, in.A, in.C)
	case c.is(in.C, 0) || in.C == in.A:
		return c.binary(ir.And, in.A, in.B)
	case c.is(in.B, 0):
		return c.binary(ir.And, c.not(in.A), in.C)
	case c.is(in.C, 1):
		return c.binary(ir.Or, c.not(in.A), in.B)
	}
	return 0
}

// extreme recognizes a minimum, a maximum or an absolute value.
func (c *Combiner) extreme(test ir.Inst, then, otherwise ir.Value) ir.Value {
	p := test.Pred()
	x, bound := test.A, test.B
	if otherwise == x {
		p = p.Inverse()
		then, otherwise = otherwise, then
	}
	if then != x {
		return 0
	}
	// Now it is "x p bound ? x : otherwise".
	op := ir.UMin
	if p.IsSigned() {
		op = ir.SMin
	}
	isAbove := p.Unsigned() == ir.UGT || p.Unsigned() == ir.UGE
	if isAbove {
		op++
	}
	if otherwise == bound {
		return c.binary(op, x, otherwise)
	}
	n, isConstant := c.constant(bound)
	if !isConstant {
		return 0
	}
	// The test may go either way where x equals the other arm.
	width := c.f.TypeOf(x).Bits()
	taken := fold.RangeOf(p, width, n)
	agreesWith := func(m uint64) bool {
		return taken == fold.RangeOf(p, width, m) || taken == fold.RangeOf(p.Inverse().Swapped(), width, m)
	}
	if m, ok := c.constant(otherwise); ok && agreesWith(m) {
		return c.binary(op, x, otherwise)
	}
	if op == ir.SMax && c.negated(otherwise) == x && agreesWith(0) {
		return c.unary(ir.Abs, c.f.TypeOf(x), x)
	}
	return 0
}

// phi replaces a phi that has only one input besides itself.
func (c *Combiner) phi(in ir.Inst) ir.Value {
	var only ir.Value
	for _, input := range c.f.List(&in) {
		if input == c.at || input == only {
			continue
		}
		if only != 0 {
			return 0
		}
		only = input
	}
	return only
}

// maxDistributed bounds the inputs of a phi that an operation is applied to.
const maxDistributed = 32

// distribute applies an operation to each choice of a select or a phi, where that makes them all go away. That is
// how a bool, which C keeps in a byte, becomes an i1 again.
func (c *Combiner) distribute(in ir.Inst) ir.Value {
	f := c.f
	if in.Op > ir.ICmp || in.Op == ir.Bitcast || in.B != 0 && !c.isNumber(in.B) || !fold.IsWord(in.Type) {
		return 0
	}
	choice := in.A
	a := c.inst(choice)
	if a.Op != ir.Select && a.Op != ir.Phi || !c.hasOneUse(choice) && in.Type != ir.I1 {
		return 0
	}
	apply := func(v ir.Value) ir.Value {
		in.A = f.Resolve(v)
		// Any other operation could only lengthen the life of an operand.
		if in.Type != ir.I1 && in.Op != ir.Trunc && !c.isNumber(in.A) {
			return 0
		}
		return fold.Inst(f, &in)
	}
	if a.Op == ir.Select {
		then, otherwise := apply(a.B), apply(a.C)
		if then == 0 || otherwise == 0 {
			return 0
		}
		return c.choose(a.A, then, otherwise)
	}
	// A second phi would be live along with the first.
	if a.ListLen() > maxDistributed || !c.hasOneUse(choice) && f.BlockOf(choice) != c.block {
		return 0
	}
	var buffer [maxDistributed]ir.Value
	inputs := buffer[:a.ListLen()]
	for i := range inputs {
		inputs[i] = apply(f.List(&a)[i])
		if inputs[i] == 0 {
			return 0
		}
	}
	if c.isNumber(inputs[0]) && !slices.ContainsFunc(inputs, func(v ir.Value) bool { return v != inputs[0] }) {
		return inputs[0]
	}
	phi := f.NewPhiFrom(f.BlockOf(choice), in.Type, f.Extras(&a))
	copy(f.List(&f.Insts[phi]), inputs)
	c.Adopt(phi)
	return phi
}
