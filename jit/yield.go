package jit

import "example.com/sz/internal/jit/code"

// NewCoroutine adds a routine that gives values of one type by [Function.Yield], and ends by [Function.Return] with
// none. Go runs it through [Begin].
func (m *Module) NewCoroutine(name string, yield Type, params ...Type) *Function {
	f := m.NewFunction(name, Void, params...)
	if !f.isBuilding() || !f.isType(yield) {
		return f
	}
	f.frame = &code.Frame{Yield: yield.code(), Params: f.params}
	f.yielded = f.draft.NewSlot(code.StackSlot{Type: yield.code(), Count: 1})
	g := f.global()
	g.Frame = f.frame
	g.Signature = code.Signature{Params: []code.Type{code.Pointer}, Result: code.Bool}
	return f
}

// Yield gives a value to the Go code that awaits it, and suspends the coroutine until the next is awaited. What follows
// goes into a new block, which becomes the current one. Values, variables and stack arrays all last across it.
func (f *Function) Yield(x Value) {
	if f.frame == nil {
		f.fail("the routine is not a coroutine")
		return
	}
	if f.useAs(x, f.frame.Yield, "value") {
		f.draft.StoreAs(f.yielded, x.id, 0)
		next := f.NewBlock()
		f.end(code.Yield, 0, next.id, 0)
		f.SetBlock(next)
	}
}
