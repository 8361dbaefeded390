package jit

import "example.com/sz/internal/jit/code"

// useMasked checks the operands of a masked access. It returns the lanes as they are in memory.
func (f *Function) useMasked(address, mask, lanes Value) (stored Value, ok bool) {
	if !f.useAddress(address) || !f.use(lanes) || !f.useAs(mask, lanes.typ.With(code.Bool), "mask") {
		return Value{}, false
	}
	switch {
	case lanes.typ == code.Pointer:
		return f.unfit(lanes), false
	case lanes.typ.Element() == code.Bool:
		return f.Convert(lanes, Uint8), true
	}
	return lanes, true
}

// masked adds any masked access. Only a gather and a scatter have indices.
func (f *Function) masked(op code.Op, address, indices, mask, lanes Value) Value {
	stored, ok := f.useMasked(address, mask, lanes)
	if !ok {
		return Value{}
	}
	hasIndices := op == code.Gather || op == code.Scatter
	if hasIndices {
		indices = f.words(indices, lanes.typ.Lanes(), "vector of indices")
		if indices.f == nil {
			return Value{}
		}
	}
	t := code.Void
	if op == code.MaskedLoad || op == code.Gather {
		t = stored.typ
	}
	var result Value
	switch d := f.draft; {
	case !stored.typ.IsVector() && hasIndices:
		result = f.maskedScalar(t, f.Index(stored.Type(), address, indices), mask, stored)
	case !stored.typ.IsVector():
		result = f.maskedScalar(t, address, mask, stored)
	case hasIndices:
		d.Pool = append(d.Pool, mask.id, stored.id, indices.id)
		result = f.emit(op, t, address.id, code.Value(len(d.Pool)-3), 3)
	default:
		result = f.emit(op, t, address.id, mask.id, stored.id)
	}
	if t != code.Void && t != lanes.typ {
		return f.Ne(result, f.constant(t, 0))
	}
	return result
}

// maskedScalar loads a t, or stores x if t is Void. If the mask is false it accesses the stack instead.
func (f *Function) maskedScalar(t code.Type, address, mask, x Value) Value {
	spare := f.StackArray(x.Type(), 1)
	address = f.Select(mask, address, spare)
	if t == code.Void {
		f.Store(address, x)
		return Value{}
	}
	f.Store(spare, x)
	return f.Load(x.Type(), address)
}

// MaskedLoad loads the lanes of a vector where the mask is true, and takes the rest from otherwise. Like all masked
// accesses, it does not touch the memory of the other lanes, which need not exist.
func (f *Function) MaskedLoad(address, mask, otherwise Value) Value {
	return f.masked(code.MaskedLoad, address, Value{}, mask, otherwise)
}

// MaskedStore stores the lanes of x where the mask is true.
func (f *Function) MaskedStore(address, mask, x Value) {
	f.masked(code.MaskedStore, address, Value{}, mask, x)
}

// CompressStore stores the lanes of x where the mask is true, one after another with no gaps.
func (f *Function) CompressStore(address, mask, x Value) {
	f.masked(code.CompressStore, address, Value{}, mask, x)
}

// Gather loads, for each lane where the mask is true, the element at that lane's index in the array at base. It takes
// the other lanes from otherwise. Indices of Int32 are the fastest.
func (f *Function) Gather(base, indices, mask, otherwise Value) Value {
	return f.masked(code.Gather, base, indices, mask, otherwise)
}

// Scatter stores each lane of x where the mask is true at that lane's index in the array at base. If two have the same
// index, the later one wins.
func (f *Function) Scatter(base, indices, mask, x Value) {
	f.masked(code.Scatter, base, indices, mask, x)
}
