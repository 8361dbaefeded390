package jit

import (
	"slices"

	"example.com/sz/internal/jit/code"
)

// AddressOf is a Pointer to a function, for [Function.CallAddress] or for C to call.
func (f *Function) AddressOf(callee Callee) Value {
	if !f.isBuilding() {
		return Value{}
	}
	var s symbol
	if callee != nil {
		s = callee.callee()
	}
	switch {
	case s.module == nil:
		return f.fail("the callee is nil, or does not come from a Module")
	case s.module != f.module:
		return f.fail("the callee belongs to another module")
	case s.global().Frame != nil:
		return f.fail("%q is a coroutine, which only Go can begin", s.global().Name)
	}
	return f.address(s.index)
}

// Call calls a function of the same module, which need not have been built yet. It returns the result, or for Void the
// zero Value.
func (f *Function) Call(callee Callee, args ...Value) Value {
	address := f.AddressOf(callee)
	if !f.use(address) {
		return Value{}
	}
	g := callee.callee().global()
	params := g.Signature.Params
	if len(args) < len(params) || len(args) > len(params) && !g.Signature.Variadic {
		return f.fail("%q takes %d arguments, not %d", g.Name, len(params), len(args))
	}
	for i, t := range params {
		if f.use(args[i]) && args[i].typ != t {
			return f.fail("argument %d of %q has the type %v, not %v", i, g.Name, args[i].typ, t)
		}
	}
	if !g.Signature.Variadic {
		return f.call(g.Signature.Result, address, args, 0)
	}
	promoted := slices.Clone(args)
	for i := len(params); i < len(args); i++ {
		switch t := args[i].typ; {
		case t == code.Float32:
			promoted[i] = f.Convert(args[i], Float64)
		case !t.IsVector() && t.Size() < code.Int32.Size():
			promoted[i] = f.Convert(args[i], Int32)
		}
	}
	return f.call(g.Signature.Result, address, promoted, uint8(len(params)+1))
}

// CallAddress calls the routine or C function at an address. Nothing can check that it takes those arguments and gives
// that result. [Function.Uint] makes a constant address.
func (f *Function) CallAddress(result Type, address Value, args ...Value) Value {
	if !f.useAddress(address) || result != Void && !f.isType(result) {
		return Value{}
	}
	f.module.callsAddresses = true
	return f.call(result.code(), address, args, 0)
}

func (f *Function) call(result code.Type, address Value, args []Value, aux uint8) Value {
	d := f.draft
	start := len(d.Pool)
	for _, arg := range args {
		if !f.use(arg) {
			return Value{}
		}
		d.Pool = append(d.Pool, arg.id)
	}
	for _, arg := range args {
		d.Pool = append(d.Pool, code.Value(arg.typ))
	}
	id := d.Add(code.Call, aux, result, address.id, code.Value(start), code.Value(len(args)))
	if result == code.Void {
		return Value{}
	}
	return f.defined(id, result)
}
