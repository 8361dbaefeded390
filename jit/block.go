package jit

import (
	"slices"

	"example.com/sz/internal/jit/callsite"
	"example.com/sz/internal/jit/code"
)

// A Block is a list of instructions that is entered at its start, and ends with a terminator: Jump, Branch, Switch,
// Return, Trap or Unreachable. Only an empty block that is never reached may lack one. Nothing may jump to the entry
// block.
type Block struct {
	f  *Function
	id code.Block
}

// NewBlock adds an empty block. It does not become the current one.
func (f *Function) NewBlock() Block {
	if !f.isBuilding() {
		return Block{}
	}
	b := f.draft.NewBlock()
	callsite.Capture(f.trail.addMaker(b))
	return Block{f, b}
}

// anotherBlock is NewBlock within a call that has just made one, and so need not be noted again.
func (f *Function) anotherBlock() Block {
	if f.draft == nil {
		return Block{}
	}
	return Block{f, f.draft.NewBlock()}
}

// Block is the current block.
func (f *Function) Block() Block { return Block{f, f.current} }

// SetBlock makes b the current block, so that instructions go to its end.
func (f *Function) SetBlock(b Block) {
	if f.draft != nil && b.f == f || f.isBuilding() && f.owns(b) {
		f.current = b.id
		f.isOpen = f.draft.Enter(b.id)
	}
}

// HasEnded reports whether the current block has its terminator.
func (f *Function) HasEnded() bool { return !f.isOpen }

func (f *Function) owns(b Block) bool {
	if b.f == nil {
		f.fail("a block is the zero Block")
	} else if b.f != f {
		f.fail("a block belongs to another function, %q", b.f.name)
	}
	return b.f == f
}

func (f *Function) isTarget(b Block) bool { return b.f == f && b.id != 0 || f.refuseTarget(b) }

func (f *Function) refuseTarget(b Block) bool {
	if f.owns(b) {
		f.fail("nothing may jump to the entry block")
	}
	return false
}

func (f *Function) end(op code.Op, a, b, c code.Value) {
	d := f.draft
	d.MakeRoom()
	d.End(d.Put(op, 0, code.Void, a, b, c))
	f.isOpen = false
}

// Jump ends the current block, and goes on at another.
func (f *Function) Jump(target Block) {
	if f.canEmit() && f.isTarget(target) {
		f.end(code.Jump, 0, target.id, 0)
	}
}

// Branch ends the current block, and goes on at then if the Bool condition is true.
func (f *Function) Branch(condition Value, then, otherwise Block) {
	isBool := f.isNearAs(condition, code.Bool) || f.useAs(condition, code.Bool, "condition")
	if isBool && f.isTarget(then) && f.isTarget(otherwise) {
		f.end(code.Branch, condition.id, then.id, otherwise.id)
	}
}

// A Case is one way out of a [Function.Switch].
type Case struct {
	// Value must lie in the range of the switch's type. For a Uint64 it is converted as in Go.
	Value int64
	Block Block
}

// Switch ends the current block, and goes on at the case that equals the integer x, or else at otherwise.
func (f *Function) Switch(x Value, otherwise Block, cases ...Case) {
	if !f.use(x) || !f.isTarget(otherwise) {
		return
	}
	if !x.typ.IsInteger() || x.typ.IsVector() {
		f.unfit(x)
		return
	}
	sorted := make([]int64, 0, 16)
	for _, c := range cases {
		if !f.isTarget(c.Block) || x.typ != code.Uint64 && !f.fits(c.Value, x.typ) {
			return
		}
		sorted = append(sorted, c.Value)
	}
	slices.Sort(sorted)
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			f.fail("there are two cases for %d", sorted[i])
			return
		}
	}
	d := f.draft
	start := len(d.Pool)
	for _, c := range cases {
		d.Pool = append(d.Pool, d.Const(x.typ, uint64(c.Value)))
	}
	for _, c := range cases {
		d.Pool = append(d.Pool, c.Block.id)
	}
	d.Pool = append(d.Pool, otherwise.id)
	f.end(code.Switch, x.id, code.Value(start), code.Value(len(cases)))
}

// Return ends the current block and the routine. It takes the result, unless that is Void or this is a coroutine.
func (f *Function) Return(result ...Value) {
	switch {
	case !f.canEmit():
	case f.result == code.Void && len(result) == 0:
		f.end(code.Return, 0, 0, 0)
	case f.result == code.Void || len(result) != 1:
		f.fail("the result has the type %v, but %d values are given", f.result, len(result))
	case f.useAs(result[0], f.result, "result"):
		f.end(code.Return, result[0].id, 0, 0)
	}
}

// Trap ends the current block, and stops the routine with a fault. It suits a failed check of bounds.
func (f *Function) Trap() {
	if f.canEmit() {
		f.end(code.Trap, 0, 0, 0)
	}
}

// Unreachable ends the current block with the promise that it never runs. If it does, anything may happen.
func (f *Function) Unreachable() {
	if f.canEmit() {
		f.end(code.Unreachable, 0, 0, 0)
	}
}
