package jit

import (
	"unsafe"

	"example.com/sz/internal/jit/code"
)

// An Expr is a [Value] that is a T, or a vector of them. Its methods are those of [Function] with the same names,
// except that a scalar which meets a vector is put in each lane.
type Expr[T Scalar] struct{ value Value }

// As checks that v is a T, or a vector of them.
func As[T Scalar](v Value) Expr[T] {
	if t := TypeFor[T](); v.f != nil && v.Type().Element() != t {
		return Expr[T]{v.f.fail("the value has the type %v, not %v", v.typ, t)}
	}
	return Expr[T]{v}
}

// Const is a constant, or with several values a vector.
func Const[T Scalar](f *Function, values ...T) Expr[T] {
	if len(values) == 1 && f.draft != nil {
		t := TypeFor[T]().code()
		return Expr[T]{Value{f: f, id: f.draft.Const(t, bitsOf(values[0])), typ: t}}
	}
	return vectorConst(f, values)
}

func bitsOf[T Scalar](x T) uint64 {
	switch p := unsafe.Pointer(&x); unsafe.Sizeof(x) {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	default:
		return *(*uint64)(p)
	}
}

func vectorConst[T Scalar](f *Function, values []T) Expr[T] {
	t := Vector(len(values), TypeFor[T]())
	if !f.hasConstants(t, true) {
		return Expr[T]{}
	}
	bits := make([]uint64, 0, usualLanes)
	for _, x := range values {
		bits = append(bits, bitsOf(x))
	}
	return Expr[T]{f.lanes(t.code(), bits)}
}

// Value is x without its type of Go.
func (x Expr[T]) Value() Value { return x.value }

// Const is a scalar constant of the same type and function, as in x.Mul(x.Const(2)).
func (x Expr[T]) Const(value T) Expr[T] {
	if x.value.f == nil {
		return x
	}
	return Const(x.value.f, value)
}

// owner is the function of the first value that has one. If none has, an operation has nowhere to report that. It then
// gives the zero Value, which is reported where it is used.
func owner(values ...Value) *Function {
	for i := range values {
		if values[i].f != nil {
			return values[i].f
		}
	}
	return nil
}

// spread puts a scalar in so many lanes. It leaves a vector as it is.
func (f *Function) spread(x Value, lanes int) Value {
	if lanes == 1 || x.typ.IsVector() {
		return x
	}
	return f.Splat(x, lanes)
}

func apply1(op func(*Function, Value) Value, x Value) Value {
	if x.f == nil {
		return x
	}
	return op(x.f, x)
}

func apply2(op func(*Function, Value, Value) Value, x, y Value) Value {
	if x.typ == y.typ && x.f != nil {
		return op(x.f, x, y)
	}
	f := owner(x, y)
	if f == nil {
		return x
	}
	lanes := max(x.typ.Lanes(), y.typ.Lanes())
	return op(f, f.spread(x, lanes), f.spread(y, lanes))
}

// combine is apply2 for an operation that is one instruction. The usual case takes no further call.
func combine(o operation, x, y Value) Value {
	if f, op := x.f, o.on(x.typ); f != nil && f.isNearPair(x, y) && op != code.Nop && f.draft.HasRoom() {
		return f.defined(f.draft.Put(op, 0, x.typ, x.id, y.id, 0), x.typ)
	}
	return checkAndCombine(o, x, y)
}

func checkAndCombine(o operation, x, y Value) Value {
	return apply2(func(f *Function, x, y Value) Value { return f.binary(o, x, y) }, x, y)
}

// relate is apply2 for a comparison whose result depends on its operands.
func relate(x Value, r Relation, y Value) Value {
	switch f := x.f; {
	case f == nil || x.typ != y.typ:
		return apply2(func(f *Function, x, y Value) Value { return f.Compare(x, r, y) }, x, y)
	case x.typ.IsSigned() && f.isNearPair(x, y) && f.draft.HasRoom():
		t := x.typ.With(code.Bool)
		return f.defined(f.draft.Put(code.ICmp, uint8(integerPredicates[r&^Unordered][1]), t, x.id, y.id, 0), t)
	}
	return x.f.Compare(x, r, y)
}

func (x Expr[T]) unary(op func(*Function, Value) Value) Expr[T] { return Expr[T]{apply1(op, x.value)} }

func (x Expr[T]) binary(op func(*Function, Value, Value) Value, y Expr[T]) Expr[T] {
	return Expr[T]{apply2(op, x.value, y.value)}
}

// Add is x + y.
func (x Expr[T]) Add(y Expr[T]) Expr[T] { return Expr[T]{combine(sum, x.value, y.value)} }

// Sub is x - y.
func (x Expr[T]) Sub(y Expr[T]) Expr[T] { return Expr[T]{combine(difference, x.value, y.value)} }

// Mul is x * y.
func (x Expr[T]) Mul(y Expr[T]) Expr[T] { return Expr[T]{combine(product, x.value, y.value)} }

// Div is x / y.
func (x Expr[T]) Div(y Expr[T]) Expr[T] { return x.binary((*Function).Div, y) }

// Rem is x % y.
func (x Expr[T]) Rem(y Expr[T]) Expr[T] { return x.binary((*Function).Rem, y) }

// And is x & y, or for bools x && y with both evaluated.
func (x Expr[T]) And(y Expr[T]) Expr[T] { return Expr[T]{combine(conjunction, x.value, y.value)} }

// Or is x | y, or for bools x || y with both evaluated.
func (x Expr[T]) Or(y Expr[T]) Expr[T] { return Expr[T]{combine(disjunction, x.value, y.value)} }

// Xor is x ^ y.
func (x Expr[T]) Xor(y Expr[T]) Expr[T] { return Expr[T]{combine(exclusiveOr, x.value, y.value)} }

// Shl is x << y.
func (x Expr[T]) Shl(y Expr[T]) Expr[T] { return x.binary((*Function).Shl, y) }

// Shr is x >> y.
func (x Expr[T]) Shr(y Expr[T]) Expr[T] { return x.binary((*Function).Shr, y) }

// Min is x if x < y, and otherwise y.
func (x Expr[T]) Min(y Expr[T]) Expr[T] { return x.binary((*Function).Min, y) }

// Max is x if x > y, and otherwise y.
func (x Expr[T]) Max(y Expr[T]) Expr[T] { return x.binary((*Function).Max, y) }

// Neg is -x.
func (x Expr[T]) Neg() Expr[T] { return x.unary((*Function).Neg) }

// Not is ^x or !x.
func (x Expr[T]) Not() Expr[T] { return x.unary((*Function).Not) }

// Abs is the magnitude of x.
func (x Expr[T]) Abs() Expr[T] { return x.unary((*Function).Abs) }

// Sqrt is the square root of x.
func (x Expr[T]) Sqrt() Expr[T] { return x.unary((*Function).Sqrt) }

// Floor is x rounded down.
func (x Expr[T]) Floor() Expr[T] { return x.unary((*Function).Floor) }

// Eq is x == y.
func (x Expr[T]) Eq(y Expr[T]) Expr[bool] { return Expr[bool]{relate(x.value, Equal, y.value)} }

// Ne is x != y.
func (x Expr[T]) Ne(y Expr[T]) Expr[bool] {
	return Expr[bool]{relate(x.value, Below|Above|Unordered, y.value)}
}

// Lt is x < y.
func (x Expr[T]) Lt(y Expr[T]) Expr[bool] { return Expr[bool]{relate(x.value, Below, y.value)} }

// Le is x <= y.
func (x Expr[T]) Le(y Expr[T]) Expr[bool] { return Expr[bool]{relate(x.value, Below|Equal, y.value)} }

// Gt is x > y.
func (x Expr[T]) Gt(y Expr[T]) Expr[bool] { return Expr[bool]{relate(x.value, Above, y.value)} }

// Ge is x >= y.
func (x Expr[T]) Ge(y Expr[T]) Expr[bool] { return Expr[bool]{relate(x.value, Above|Equal, y.value)} }

// Splat is the vector with the scalar x in each of so many lanes.
func (x Expr[T]) Splat(lanes int) Expr[T] {
	return x.unary(func(f *Function, v Value) Value { return f.Splat(v, lanes) })
}

// Extract is one lane of a vector.
func (x Expr[T]) Extract(lane int) Expr[T] {
	return x.unary(func(f *Function, v Value) Value { return f.Extract(v, lane) })
}

// Sum adds up the lanes of a vector, as [Function.Reduce] does.
func (x Expr[T]) Sum() Expr[T] {
	return x.unary(func(f *Function, v Value) Value { return f.Reduce(v, f.Add) })
}

// Any reports whether some lane of a mask is true.
func Any(mask Expr[bool]) Expr[bool] { return mask.unary((*Function).Any) }

// All reports whether every lane of a mask is true.
func All(mask Expr[bool]) Expr[bool] { return mask.unary((*Function).All) }

// Convert is To(x), as [Function.Convert] describes.
func Convert[To Number, From Scalar](x Expr[From]) Expr[To] {
	return Expr[To]{apply1(func(f *Function, v Value) Value { return f.Convert(v, TypeFor[To]()) }, x.value)}
}

// Select is x where the condition is true, and y elsewhere.
func Select[T Scalar](condition Expr[bool], x, y Expr[T]) Expr[T] {
	f := owner(condition.value, x.value, y.value)
	if f == nil {
		return x
	}
	lanes := max(condition.value.typ.Lanes(), x.value.typ.Lanes(), y.value.typ.Lanes())
	return Expr[T]{f.Select(condition.value, f.spread(x.value, lanes), f.spread(y.value, lanes))}
}
