package jit

import "example.com/sz/internal/jit/code"

// A loop is where Continue and Break go.
type loop struct{ next, exit Block }

// fill makes a block the current one, builds a body in it, and goes on at next unless the body has ended its block.
func (f *Function) fill(b Block, body func(), next Block) {
	f.SetBlock(b)
	if body != nil {
		body()
	}
	if f.isOpen {
		f.end(code.Jump, 0, next.id, 0)
	}
}

// If builds code that runs only if the condition is true. Like each body, then is called once, at once, to build it. A
// body may end with a terminator such as Return, and a nil one is empty.
func (f *Function) If(condition Expr[bool], then func()) {
	taken, after := f.NewBlock(), f.anotherBlock()
	f.Branch(condition.value, taken, after)
	f.fill(taken, then, after)
	f.SetBlock(after)
}

// IfElse is [Function.If] with code for a false condition too.
func (f *Function) IfElse(condition Expr[bool], then, otherwise func()) {
	taken, other := f.NewBlock(), f.anotherBlock()
	after := f.anotherBlock()
	f.Branch(condition.value, taken, other)
	f.fill(taken, then, after)
	f.fill(other, otherwise, after)
	f.SetBlock(after)
}

// While builds a loop that runs its body as long as the condition is true. With a nil condition only Break ends it.
// The condition is a part of the loop, so Break and Continue there are this loop's.
func (f *Function) While(condition func() Expr[bool], body func()) {
	test := f.NewBlock()
	f.repeat(test, test, condition, body)
}

// repeat builds a loop that starts with the block test, and whose body goes on at next. It leaves the exit current.
func (f *Function) repeat(test, next Block, condition func() Expr[bool], body func()) {
	start, exit := f.anotherBlock(), f.anotherBlock()
	f.Jump(test)
	f.SetBlock(test)
	outer := f.loop
	f.loop = loop{next, exit}
	if condition == nil {
		f.Jump(start)
	} else {
		f.Branch(condition().value, start, exit)
	}
	f.fill(start, body, next)
	f.loop = outer
	f.SetBlock(exit)
}

// For builds the loop "for i := from; i < to; i += step". If the step is negative, it goes on while i > to.
func For[T Number](f *Function, from, to Expr[T], step T, body func(i Expr[T])) {
	if step == 0 {
		f.fail("the step is zero")
	}
	counter := f.Variable(from.value)
	test, next := f.NewBlock(), f.anotherBlock()
	relation := Below
	if step < 0 {
		relation = Above
	}
	var i Expr[T]
	condition := func() Expr[bool] {
		i.value = counter.Get()
		return Expr[bool]{f.Compare(i.value, relation, to.value)}
	}
	f.repeat(test, next, condition, func() {
		if body != nil {
			body(i)
		}
	})
	exit := f.Block()
	f.fill(next, func() { counter.Set(f.Add(i.value, Const(f, step).value)) }, test)
	f.SetBlock(exit)
}

// Break ends the current block, and leaves the innermost While or For.
func (f *Function) Break() { f.leave(f.loop.exit) }

// Continue ends the current block, and starts the next round of the innermost While or For.
func (f *Function) Continue() { f.leave(f.loop.next) }

func (f *Function) leave(target Block) {
	if f.loop.exit.f == nil && f.isBuilding() {
		f.fail("there is no While or For around it")
	}
	f.Jump(target)
}
