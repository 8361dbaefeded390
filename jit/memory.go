package jit

import (
	"math"
	"math/bits"

	"example.com/sz/internal/jit/code"
)

// An Access qualifies a load or a store. The zero Access is an ordinary one, at any address.
type Access struct {
	// Align, unless it is zero, promises that the address is a multiple of this power of two.
	Align int
	// Volatile keeps the access from being removed, merged, or moved past another volatile one.
	Volatile bool
	// Order, unless it is zero, makes the access atomic. It is then of a scalar, at a multiple of its size.
	Order Order
}

// access checks an Access for a type. A load cannot release and a store cannot acquire: that Order is the excluded one.
func (f *Function) access(a Access, t code.Type, excluded Order) (result code.Access, ok bool) {
	align := max(a.Align, 1)
	if a.Order != 0 && a.Align == 0 {
		align = t.Size()
	}
	switch {
	case a.Order > SeqCst || a.Order == excluded || a.Order == AcquireRelease:
		f.fail("it cannot have the order %v", a.Order)
	case a.Order != 0 && (t.IsVector() || align < t.Size()):
		f.fail("an atomic access must be of a scalar, and aligned to its size")
	case a.Align < 0 || bits.OnesCount(uint(align)) != 1:
		f.fail("the alignment %d is not a power of two", a.Align)
	default:
		result = code.MakeAccess(bits.TrailingZeros(uint(min(align, code.MaxAlign))), orderings[a.Order])
		if a.Volatile {
			result |= code.Volatile
		}
		return result, true
	}
	return 0, false
}

func (f *Function) useAddress(p Value) bool { return f.useAs(p, code.Pointer, "address") }

// Load reads a value from memory, where it is laid out as in Go. So a Bool is a byte, and a vector is an array.
func (f *Function) Load(t Type, address Value) Value {
	if !f.isNearAs(address, code.Pointer) && !f.useAddress(address) || !f.isType(t) {
		return Value{}
	}
	return f.defined(f.draft.LoadAs(t.code(), address.id, 0), t.code())
}

// LoadWith is [Function.Load] with an alignment, an order or volatility.
func (f *Function) LoadWith(t Type, address Value, a Access) Value {
	if !f.useAddress(address) || !f.isType(t) {
		return Value{}
	}
	access, ok := f.access(a, t.code(), Release)
	if !ok {
		return Value{}
	}
	return f.defined(f.draft.LoadAs(t.code(), address.id, access), t.code())
}

// Store writes x to memory.
func (f *Function) Store(address, x Value) {
	if f.isNearAs(address, code.Pointer) && f.isNear(x) || f.useAddress(address) && f.use(x) {
		f.draft.StoreAs(address.id, x.id, 0)
	}
}

// StoreWith is [Function.Store] with an alignment, an order or volatility.
func (f *Function) StoreWith(address, x Value, a Access) {
	if !f.useAddress(address) || !f.use(x) {
		return
	}
	if access, ok := f.access(a, x.typ, Acquire); ok {
		f.draft.StoreAs(address.id, x.id, access)
	}
}

// Index is the address of element i in an array of t that starts at base. i has any integer type, and is not checked.
func (f *Function) Index(t Type, base, i Value) Value {
	if !f.isType(t) {
		return Value{}
	}
	return f.Stride(t.Size(), base, i)
}

// Stride is [Function.Index] for elements that are so many bytes apart, such as structs or the rows of a matrix.
func (f *Function) Stride(bytes int, base, i Value) Value {
	if !f.isNearAs(base, code.Pointer) && !f.useAddress(base) {
		return Value{}
	}
	if bytes < 1 || bytes > math.MaxInt32 {
		return f.fail("a stride must be from 1 to %d bytes, not %d", math.MaxInt32, bytes)
	}
	if !f.isNearAs(i, code.Int64) {
		i = f.words(i, 1, "index")
	}
	if i.f == nil {
		return Value{}
	}
	return f.emit(code.Element, code.Pointer, base.id, i.id, code.Value(bytes))
}

// Offset is the address so many bytes after base, such as that of a field from [unsafe.Offsetof].
func (f *Function) Offset(base Value, bytes int) Value {
	return f.Index(Uint8, base, f.Int(Int64, int64(bytes)))
}

// words checks that x is so many integers, and widens them to 64 bits.
func (f *Function) words(x Value, lanes int, role string) Value {
	if !f.use(x) {
		return Value{}
	}
	if !x.typ.IsInteger() || x.typ.Lanes() != lanes {
		return f.fail("the %s has the type %v, not an integer type such as %v", role, x.typ, Vector(lanes, Int64))
	}
	if x.typ.Bits() == 64 {
		x.typ = x.typ.With(code.Int64)
		return x
	}
	if known, isKnown := f.constantBits(x); isKnown {
		if x.typ.IsSigned() {
			known = uint64(x.typ.Signed(known))
		}
		return f.constant(x.typ.With(code.Int64), known)
	}
	return f.Convert(x, Int64)
}

// Copy copies as many bytes as the integer size says. The two ranges may overlap.
func (f *Function) Copy(to, from, size Value) {
	size = f.words(size, 1, "size")
	if size.f != nil && f.useAddress(to) && f.useAddress(from) {
		f.emit(code.Move, code.Void, to.id, from.id, size.id)
	}
}

// Fill sets as many bytes as the integer size says to the Uint8 x.
func (f *Function) Fill(to, x, size Value) {
	size = f.words(size, 1, "size")
	if size.f != nil && f.useAddress(to) && f.useAs(x, code.Uint8, "byte") {
		f.emit(code.Fill, code.Void, to.id, x.id, size.id)
	}
}
