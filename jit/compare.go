package jit

import "example.com/sz/internal/jit/code"

// A Relation is a set of the ways in which two values can compare. Combine them with |.
type Relation uint8

// The ways in which two values can compare. Exactly one holds.
const (
	Equal Relation = 1 << iota
	Above
	Below
	// Unordered holds if a float is a NaN.
	Unordered
)

// integerPredicates has the unsigned and the signed one for each relation that is not always or never true.
var integerPredicates = [...][2]code.Pred{
	Equal:         {code.EQ, code.EQ},
	Above:         {code.UGT, code.SGT},
	Above | Equal: {code.UGE, code.SGE},
	Below:         {code.ULT, code.SLT},
	Below | Equal: {code.ULE, code.SLE},
	Below | Above: {code.NE, code.NE},
}

// Compare reports whether x is in one of some relations to y, as a Bool or for vectors a mask. So Below|Unordered is
// !(x >= y), and Below|Above is x != y for all but NaNs. Pointers compare as unsigned, and false is below true.
func (f *Function) Compare(x Value, r Relation, y Value) Value {
	const ordered = Below | Equal | Above
	switch {
	case !f.isNearPair(x, y) && !f.usePair(x, y):
		return Value{}
	case r > ordered|Unordered:
		return f.fail("%d is not a Relation", r)
	case r == ordered|Unordered || r == ordered && !x.typ.IsFloat():
		return f.constant(x.typ.With(code.Bool), 1)
	case r == 0 || r == Unordered && !x.typ.IsFloat():
		return f.constant(x.typ.With(code.Bool), 0)
	case x.typ.IsFloat():
		return f.compare(code.FCmp, code.Pred(r), x, y)
	case x.typ.IsSigned():
		return f.compare(code.ICmp, integerPredicates[r&ordered][1], x, y)
	}
	return f.compare(code.ICmp, integerPredicates[r&ordered][0], x, y)
}

func (f *Function) compare(op code.Op, p code.Pred, x, y Value) Value {
	t := x.typ.With(code.Bool)
	f.draft.MakeRoom()
	return f.defined(f.draft.Put(op, uint8(p), t, x.id, y.id, 0), t)
}

// Eq is x == y. It and the next five are as in Go, so only Ne is true for a NaN.
func (f *Function) Eq(x, y Value) Value { return f.Compare(x, Equal, y) }

// Ne is x != y.
func (f *Function) Ne(x, y Value) Value { return f.Compare(x, Below|Above|Unordered, y) }

// Lt is x < y.
func (f *Function) Lt(x, y Value) Value { return f.Compare(x, Below, y) }

// Le is x <= y.
func (f *Function) Le(x, y Value) Value { return f.Compare(x, Below|Equal, y) }

// Gt is x > y.
func (f *Function) Gt(x, y Value) Value { return f.Compare(x, Above, y) }

// Ge is x >= y.
func (f *Function) Ge(x, y Value) Value { return f.Compare(x, Above|Equal, y) }

// Select is x where the condition is true, and y elsewhere. The condition is a Bool, or a mask with their lanes.
func (f *Function) Select(condition, x, y Value) Value {
	if !f.use(condition) || !f.usePair(x, y) {
		return Value{}
	}
	if condition.typ != code.Bool && condition.typ != x.typ.With(code.Bool) {
		return f.fail("a condition of the type %v cannot choose between values of the type %v", condition.typ, x.typ)
	}
	return f.emit(code.Select, x.typ, condition.id, x.id, y.id)
}
