package optimise_test

import (
	"math/bits"
	"math/rand/v2"

	"example.com/sz/translator/internal/ir"
)

// A generator makes a random function as clang would: its variables are stack slots. The function takes two addresses
// in the caller's memory, which may overlap, and three numbers.
type generator struct {
	*rand.Rand
	f     *ir.Func
	block ir.Block
	// values has those that dominate the current point.
	values []ir.Value
	// objects has addresses of objectBytes each.
	objects   []ir.Value
	variables []variable
	// counters has the slots of the enclosing loops.
	counters []ir.Value
}

type variable struct {
	slot ir.Value
	t    ir.Type
}

const objectBytes = 64

var (
	byteTypes    = []ir.Type{ir.I8, ir.I16, ir.I32, ir.I32, ir.I64, ir.I64}
	integerTypes = append([]ir.Type{ir.I1, ir.Int(5), ir.Int(24)}, byteTypes...)
)

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// generate makes a function of so many statements. With no depth it is one block that touches little memory.
func generate(seed uint64, statements, depth int) *ir.Func {
	module := &ir.Module{Layout: ir.Layout{Word: ir.I64, I64Align: 8}}
	for _, name := range []string{"random", "show", "keep", "scramble", "llvm.memmove", "llvm.memset"} {
		module.Globals = append(module.Globals, ir.Global{Name: name, Kind: ir.Function, Personality: ir.NoGlobal})
	}
	module.Globals[show].Facts = ir.OnlyArgMemory | ir.NoReads | ir.NoWrites | ir.NoUnwind
	f := new(ir.Func)
	f.Reset(module, 0)
	f.Blocks = make([]ir.Span, 1)
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), f: f}
	for i := range 5 {
		g.values = append(g.values, f.Emit(ir.MakeParam(ir.I64, i, 0)))
	}
	g.objects = []ir.Value{g.values[0], g.values[1], f.NewSlot(objectBytes, 8), f.NewSlot(objectBytes, 8)}
	g.values = g.values[2:]
	for _, slot := range g.objects[2:] {
		g.intrinsic(ir.MemSet, slot, f.NewConst(ir.I8, g.Uint64N(2)), f.NewConst(ir.I64, objectBytes))
	}
	for range 3 {
		t := pick(g, byteTypes...)
		g.variables = append(g.variables, variable{f.NewSlot(8, 8), t})
		g.store(g.leaf(t), g.variables[len(g.variables)-1].slot)
	}
	for range statements {
		g.statement(depth)
	}
	g.end(ir.MakeWithList(ir.Return, ir.Void, 0, 0), 0)
	new(ir.Orderer).Run(f)
	return f
}

func (g *generator) newBlock() ir.Block {
	g.f.Blocks = append(g.f.Blocks, ir.Span{})
	return ir.Block(len(g.f.Blocks) - 1)
}

// end ends the current block, and starts another unless that is the entry.
func (g *generator) end(terminator ir.Inst, next ir.Block) {
	g.f.Emit(terminator)
	g.f.Blocks[g.block].End = uint32(len(g.f.Code))
	if next != 0 {
		g.block = next
		g.f.Blocks[next].Start = uint32(len(g.f.Code))
	}
}

func (g *generator) emit(op ir.Op, t ir.Type, a, b ir.Value) ir.Value {
	return g.f.Emit(ir.Inst{Op: op, Type: t, A: a, B: b})
}

func (g *generator) withConstant(op ir.Op, a ir.Value, n int) ir.Value {
	return g.emit(op, g.f.TypeOf(a), a, g.f.NewConst(g.f.TypeOf(a), uint64(n)))
}

func (g *generator) store(v, address ir.Value) ir.Value { return g.emit(ir.Store, ir.Void, v, address) }

func (g *generator) call(callee ir.GlobalID, args ...ir.Value) {
	list := g.f.NewList(append(args, make([]ir.Attr, len(args))...)...)
	g.f.Emit(ir.MakeCall(ir.CConv, 0, ir.Void, g.f.NewAddress(callee, 0), list, len(args)))
}

func (g *generator) intrinsic(id ir.IntrinsicID, args ...ir.Value) {
	declaration := g.f.NewAddress(scramble+1+ir.GlobalID(id-ir.MemMove), 0)
	args = append(args, g.f.NewConst(ir.I1, 0))
	g.f.Emit(ir.MakeIntrinsic(id, ir.Void, declaration, g.f.NewList(args...), len(args)))
}

func (g *generator) statement(depth int) {
	f := g.f
	choice := g.IntN(20)
	if depth == 0 && len(f.Blocks) == 1 {
		choice = 0
	}
	switch v := pick(g, g.variables...); {
	case choice < 4:
		g.call(show, g.resize(g.expression(pick(g, integerTypes...), 4), ir.I64))
	case choice < 7:
		g.store(g.expression(v.t, 2), v.slot)
	case choice < 11:
		store := g.store(g.expression(pick(g, byteTypes...), 2), g.address())
		f.Insts[store].Flags = pick(g, 0, 0, 0, 0, 0, 0, 0, ir.Volatile)
	case choice < 13:
		address := g.address()
		g.store(g.emit(ir.Add, v.t, g.emit(ir.Load, v.t, address, 0), g.leaf(v.t)), address)
	case choice < 14:
		g.rareStatement()
	case depth == 0:
	case choice < 15:
		g.testChain(depth - 1)
	case choice < 17:
		g.branch(depth - 1)
	case choice < 18:
		g.arrayLoop()
	default:
		g.loop(depth - 1)
	}
}

func (g *generator) rareStatement() {
	length := g.f.NewConst(ir.I64, pick[uint64](g, 0, 2, 3, 4, 8))
	switch g.IntN(7) {
	case 6:
		g.divideTwice()
	case 4:
		g.storeBytes()
	case 5:
		between := g.address()
		g.intrinsic(ir.MemMove, between, g.address(), length)
		g.statement(0)
		g.intrinsic(ir.MemMove, g.address(), between, length)
	case 0:
		g.call(keep, pick(g, g.objects[:3]...))
	case 1:
		g.call(scramble)
	case 2:
		g.intrinsic(ir.MemSet, g.address(), g.leaf(ir.I8), length)
	default:
		g.intrinsic(ir.MemMove, g.address(), g.address(), length)
	}
}

func (g *generator) body(depth int) {
	scope := len(g.values)
	for range g.IntN(4) {
		g.statement(depth)
	}
	g.values = g.values[:scope]
}

func (g *generator) branch(depth int) {
	then, otherwise := g.newBlock(), g.newBlock()
	join := g.newBlock()
	terminator := ir.MakeBranch(g.comparison(2), then, otherwise)
	if g.IntN(4) == 0 {
		on := g.withConstant(ir.And, g.expression(ir.I32, 1), 3)
		cases := g.f.NewList(g.f.NewConst(ir.I32, 1), g.f.NewConst(ir.I32, 2), then, otherwise, join)
		terminator = ir.MakeSwitch(on, cases, 2)
	}
	t, address := pick(g, byteTypes...), g.address()
	arm := func() {
		if g.IntN(2) == 0 {
			g.body(depth)
		} else {
			g.store(g.f.NewConst(t, interesting(g.Rand)), address)
		}
	}
	g.end(terminator, then)
	arm()
	g.end(ir.MakeJump(pick(g, join, join, otherwise)), otherwise)
	arm()
	g.end(ir.MakeJump(join), join)
}

// testChain compares one value with several constants in turn. Some of the tests share their way out.
func (g *generator) testChain(depth int) {
	f := g.f
	x := g.withConstant(ir.Add, g.withConstant(ir.And, g.leaf(pick(g, byteTypes...)), 7), pick(g, 0, -4, 124))
	exits, join := []ir.Block{g.newBlock(), g.newBlock()}, g.newBlock()
	usual := pick(g, ir.EQ, ir.EQ, ir.SLT, ir.UGT)
	for range 2 + g.IntN(5) {
		pred, next := pick(g, usual, usual, usual, usual, ir.SGT, ir.NE), g.newBlock()
		bound := f.NewConst(f.TypeOf(x), uint64(g.IntN(8)+pick(g, 0, 0, 0, -4, 124)))
		test := f.Emit(ir.MakeCompare(ir.ICmp, pred, ir.I1, x, bound))
		g.end(ir.MakeBranch(test, pick(g, exits[0], exits[0], exits[1], join), next), next)
	}
	for _, next := range append(exits, join) {
		g.body(depth)
		g.end(ir.MakeJump(join), next)
	}
}

// divideTwice shows a quotient and a remainder of the same operands, or two of a kind.
func (g *generator) divideTwice() {
	t := pick(g, byteTypes...)
	x, y := g.leaf(t), g.withConstant(ir.Add, g.withConstant(ir.And, g.leaf(t), 15), 1)
	for range 3 {
		g.call(show, g.resize(g.emit(pick(g, ir.UDiv, ir.URem, ir.SDiv, ir.SRem), t, x, y), ir.I64))
	}
}

// loop counts from zero to at most four. It tests at its top or at its bottom, and may also leave in between.
func (g *generator) loop(depth int) {
	f := g.f
	counter, scope := f.NewSlot(4, 4), len(g.values)
	limit := g.withConstant(ir.And, g.leaf(ir.I32), pick(g, 1, 3, 4))
	g.store(f.NewConst(ir.I32, 0), counter)
	header, exit := g.newBlock(), g.newBlock()
	test := func() ir.Value {
		return f.Emit(ir.MakeCompare(ir.ICmp, ir.SLT, ir.I1, g.emit(ir.Load, ir.I32, counter, 0), limit))
	}
	g.end(ir.MakeJump(header), header)
	g.counters = append(g.counters, counter)
	for _, condition := range []func() ir.Value{test, func() ir.Value { return g.comparison(1) }} {
		if g.IntN(3) == 0 {
			rest := g.newBlock()
			g.end(ir.MakeBranch(condition(), rest, exit), rest)
		}
		g.body(depth)
	}
	g.counters = g.counters[:len(g.counters)-1]
	g.store(g.withoutWrap(g.withConstant(ir.Add, g.emit(ir.Load, ir.I32, counter, 0), 1)), counter)
	g.end(ir.MakeBranch(test(), header, exit), exit)
	g.values = g.values[:scope]
}

// arrayLoop fills or copies a few elements, and shows its counter.
func (g *generator) arrayLoop() {
	f := g.f
	t, counterType := pick(g, byteTypes...), pick(g, ir.I32, ir.I64, ir.I64)
	scale := uint8(bits.TrailingZeros(uint(pick(g, t.Bytes(), t.Bytes(), t.Bytes(), 2))))
	value := pick(g, g.leaf(t), f.NewConst(t, 0), f.NewConst(t, 0x0707070707070707))
	limit, pred := g.withConstant(ir.And, g.leaf(counterType), 3), pick(g, ir.ULT, ir.SLT, ir.NE, ir.SLE)
	limit = g.withConstant(ir.Add, limit, 2*int(truth(pred == ir.NE)))
	counter := f.NewSlot(8, 8)
	header, exit := g.newBlock(), g.newBlock()
	g.store(f.NewConst(counterType, g.Uint64N(2)), counter)
	g.end(ir.MakeJump(header), header)
	i := g.emit(ir.Load, counterType, counter, 0)
	element := func() ir.Value {
		return f.Emit(ir.MakeOffset(ir.I64, pick(g, g.objects...), g.resize(i, ir.I64), scale, pick[int32](g, 0, 8)))
	}
	if g.IntN(2) == 0 {
		value = g.emit(ir.Load, t, element(), 0)
	}
	g.store(value, element())
	next := g.withoutWrap(g.withConstant(ir.Add, i, 1))
	g.store(next, counter)
	g.end(ir.MakeBranch(f.Emit(ir.MakeCompare(ir.ICmp, pred, ir.I1, next, limit)), header, exit), exit)
	g.call(show, g.resize(pick(g, next, value), ir.I64))
}

// storeBytes writes those of a value one by one, in either order.
func (g *generator) storeBytes() {
	x, address := g.leaf(pick(g, byteTypes[1:]...)), g.address()
	isReversed := g.IntN(2)
	size := g.f.TypeOf(x).Bytes()
	for i := range size {
		part := g.withConstant(pick(g, ir.LShr, ir.AShr), x, 8*[...]int{i, size - 1 - i}[isReversed])
		at := int32(pick(g, i, i, i, i, i, i, i, 0))
		g.store(g.emit(ir.Trunc, ir.I8, part, 0), g.f.Emit(ir.MakeOffset(ir.I64, address, 0, 0, at)))
	}
}

func (g *generator) withoutWrap(v ir.Value) ir.Value {
	g.f.Insts[v].MarkNoSignedWrap()
	return v
}

// address has at least eight bytes of its object after it.
func (g *generator) address() ir.Value {
	base := pick(g, g.objects...)
	var index ir.Value
	switch choice := g.IntN(12); {
	case choice == 0:
		base = g.choose(g.comparison(1), base, pick(g, g.objects...))
	case choice == 1:
		index = g.emit(ir.ZExt, ir.I64, g.withConstant(ir.And, g.leaf(ir.I8), 3), 0)
	case choice < 6 && len(g.counters) > 0:
		index = g.emit(ir.Load, ir.I32, pick(g, g.counters...), 0)
		index = g.withoutWrap(g.withConstant(pick(g, ir.Add, ir.Mul), index, g.IntN(3)))
		index = g.emit(ir.SExt, ir.I64, index, 0)
	}
	return g.f.Emit(ir.MakeOffset(ir.I64, base, index, uint8(g.IntN(3)), pick[int32](g, 0, 0, 0, 1, 4, 8, 8)))
}
