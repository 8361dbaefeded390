package jit

import (
	"fmt"
	"math/bits"

	"example.com/sz/internal/jit/code"
)

// An Order says how an atomic access synchronizes with other threads, as in C and C++.
type Order uint8

// The orders. Those of Go's package atomic are SeqCst.
const (
	Relaxed Order = iota + 1
	Acquire
	Release
	AcquireRelease
	SeqCst
)

var orderings = [...]code.Ordering{
	code.NotAtomic, code.Monotonic, code.Acquire, code.Release, code.AcquireRelease, code.SeqCst,
}

func (o Order) String() string {
	if o < Relaxed || o > SeqCst {
		return fmt.Sprintf("Order(%d)", uint8(o))
	}
	return [...]string{"Relaxed", "Acquire", "Release", "AcquireRelease", "SeqCst"}[o-Relaxed]
}

// An AtomicOp is what [Function.Atomic] does to memory.
type AtomicOp uint8

// The atomic operations. Min and Max are signed or unsigned as their operand is.
const (
	AtomicAdd AtomicOp = iota + 1
	AtomicSub
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicMin
	AtomicMax
	AtomicExchange
)

// atomicOps has the unsigned and the signed form of each.
var atomicOps = [...][2]code.AtomicOp{
	AtomicAdd:      {code.AtomicAdd, code.AtomicAdd},
	AtomicSub:      {code.AtomicSub, code.AtomicSub},
	AtomicAnd:      {code.AtomicAnd, code.AtomicAnd},
	AtomicOr:       {code.AtomicOr, code.AtomicOr},
	AtomicXor:      {code.AtomicXor, code.AtomicXor},
	AtomicMin:      {code.AtomicUMin, code.AtomicSMin},
	AtomicMax:      {code.AtomicUMax, code.AtomicSMax},
	AtomicExchange: {code.AtomicExchange, code.AtomicExchange},
}

func (f *Function) isOrder(o, least Order) bool {
	if o < least || o > SeqCst {
		f.fail("it cannot have the order %v", o)
		return false
	}
	return true
}

// atomic adds an operation on x at the address. c is its third operand.
func (f *Function) atomic(op code.Op, address, x Value, c code.Value, o Order, takesPointers bool) Value {
	if !f.useAddress(address) || !f.use(x) || !f.isOrder(o, Relaxed) {
		return Value{}
	}
	isInteger := x.typ.IsInteger() && !x.typ.IsVector()
	if !isInteger && (x.typ != code.Pointer || !takesPointers) {
		return f.unfit(x)
	}
	access := code.MakeAccess(bits.TrailingZeros(uint(x.typ.Size())), orderings[o])
	return f.defined(f.draft.Add(op, uint8(access), x.typ, address.id, x.id, c), x.typ)
}

// Atomic combines the integer at an address with x in one step, and returns the old value. The address must be a
// multiple of the integer's size. AtomicExchange also takes a Pointer.
func (f *Function) Atomic(op AtomicOp, address, x Value, o Order) Value {
	if op < AtomicAdd || op > AtomicExchange {
		return f.fail("%d is not an AtomicOp", op)
	}
	form := atomicOps[op][0]
	if x.typ.IsSigned() {
		form = atomicOps[op][1]
	}
	return f.atomic(code.Atomic, address, x, code.Value(form), o, op == AtomicExchange)
}

// CompareExchange stores x at an address if expected is there, in one step. It returns what was there, and whether that
// was expected. If it was not, only the acquiring part of the order applies. It takes integers and pointers.
func (f *Function) CompareExchange(address, expected, x Value, o Order) (old, exchanged Value) {
	if !f.usePair(expected, x) {
		return Value{}, Value{}
	}
	old = f.atomic(code.CompareSwap, address, expected, x.id, o, true)
	return old, f.Eq(old, expected)
}

// Fence orders the accesses before it and after it. Its order cannot be Relaxed.
func (f *Function) Fence(o Order) {
	if f.canEmit() && f.isOrder(o, Acquire) {
		f.draft.Add(code.Fence, uint8(code.MakeAccess(0, orderings[o])), code.Void, 0, 0, 0)
	}
}
