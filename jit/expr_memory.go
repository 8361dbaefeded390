package jit

import (
	"unsafe"

	"example.com/sz/internal/jit/code"
)

// A Var is a [Variable] that holds a T, or a vector of them.
type Var[T Scalar] struct{ variable Variable }

// NewVar makes a variable with the lanes of x, and sets it to x here.
func NewVar[T Scalar](x Expr[T]) Var[T] {
	if x.value.f == nil {
		return Var[T]{}
	}
	return Var[T]{x.value.f.Variable(x.value)}
}

// Get is the variable's value at this point.
func (v Var[T]) Get() Expr[T] { return Expr[T]{v.variable.Get()} }

// Set changes the variable's value. A scalar goes into each of its lanes.
func (v Var[T]) Set(x Expr[T]) { v.variable.set(x.value, true) }

// A Ptr is a Pointer to an array of T. Its indices are not checked.
type Ptr[T Scalar] struct{ value Value }

// AsPtr checks that v is a Pointer.
func AsPtr[T Scalar](v Value) Ptr[T] {
	if v.f != nil && v.typ != code.Pointer {
		return Ptr[T]{v.f.fail("the value has the type %v, not %v", v.typ, Pointer)}
	}
	return Ptr[T]{v}
}

// Table points to a copy of the elements in read-only memory.
func Table[T Scalar](f *Function, elements []T) Ptr[T] {
	start := (*byte)(unsafe.Pointer(unsafe.SliceData(elements)))
	return Ptr[T]{f.Data(unsafe.Slice(start, len(elements)*TypeFor[T]().Size()))}
}

// Value is p without its type of Go.
func (p Ptr[T]) Value() Value { return p.value }

// At is &p[i].
func (p Ptr[T]) At(i Expr[int]) Ptr[T] {
	f := owner(p.value, i.value)
	if f == nil {
		return p
	}
	return Ptr[T]{f.Index(TypeFor[T](), p.value, i.value)}
}

// Load is p[i].
func (p Ptr[T]) Load(i Expr[int]) Expr[T] { return p.LoadVector(i, 1) }

// LoadVector is the vector of p[i : i+lanes].
func (p Ptr[T]) LoadVector(i Expr[int], lanes int) Expr[T] {
	f := owner(p.value, i.value)
	if f == nil {
		return Expr[T]{}
	}
	t := TypeFor[T]()
	return Expr[T]{f.Load(Vector(lanes, t), f.Index(t, p.value, i.value))}
}

// Store is p[i] = x. The lanes of a vector go to p[i] and those after it.
func (p Ptr[T]) Store(i Expr[int], x Expr[T]) {
	if f := owner(p.value, i.value, x.value); f != nil {
		f.Store(f.Index(TypeFor[T](), p.value, i.value), x.value)
	}
}
