package optimise_test

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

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
	switch g.IntN(6) {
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
	then, otherwise, join := g.newBlock(), g.newBlock(), g.newBlock()
	terminator := ir.MakeBranch(g.comparison(2), then, otherwise)
	if g.IntN(4) == 0 {
		on := g.withConstant(ir.And, g.expression(ir.I32, 1), 3)
		terminator = ir.MakeSwitch(on, g.f.NewList(g.f.NewConst(ir.I32, 1), g.f.NewConst(ir.I32, 2), then, otherwise, join), 2)
	}
	g.end(terminator, then)
	g.body(depth)
	g.end(ir.MakeJump(pick(g, join, join, otherwise)), otherwise)
	g.body(depth)
	g.end(ir.MakeJump(join), join)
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
	counter, header, exit := f.NewSlot(8, 8), g.newBlock(), g.newBlock()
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
	x, address, isReversed := g.leaf(pick(g, byteTypes[1:]...)), g.address(), truth(g.IntN(2) == 0)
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

func (g *generator) choose(condition, then, otherwise ir.Value) ir.Value {
	return g.f.Emit(ir.Inst{Op: ir.Select, Type: g.f.TypeOf(then), A: condition, B: then, C: otherwise})
}

func (g *generator) resize(v ir.Value, t ir.Type) ir.Value {
	switch from := g.f.TypeOf(v); {
	case from == t:
		return v
	case from > t:
		return g.emit(ir.Trunc, t, v, 0)
	}
	return g.emit(pick(g, ir.ZExt, ir.SExt), t, v, 0)
}

// interesting is a number near a boundary of some width.
func interesting(rng *rand.Rand) uint64 {
	power := uint64(1) << [...]int{0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 63}[rng.IntN(12)]
	return [...]uint64{0, 1, power, power, power - 1, -power, power + 1, ^power, rng.Uint64()}[rng.IntN(9)]
}

func (g *generator) constant(t ir.Type) ir.Value { return g.f.NewConst(t, interesting(g.Rand)) }

func (g *generator) leaf(t ir.Type) ir.Value {
	if g.IntN(4) == 0 {
		return g.constant(t)
	}
	// The rules are about operands that are the same, so the latest values are the likeliest.
	for i := len(g.values) - 1; i >= 0 && g.IntN(8) != 0; i-- {
		if g.f.TypeOf(g.values[i]) == t && g.IntN(2) == 0 {
			return g.values[i]
		}
	}
	v := g.resize(pick(g, g.values...), t)
	g.values = append(g.values, v)
	return v
}

func (g *generator) expression(t ir.Type, depth int) ir.Value {
	if depth <= 0 || g.IntN(8) == 0 {
		return g.leaf(t)
	}
	v := g.operation(t, depth-1)
	if g.IntN(4) == 0 {
		g.values = append(g.values, v)
	}
	return v
}

func (g *generator) operation(t ir.Type, depth int) ir.Value {
	choice := g.IntN(20)
	if len(g.f.Blocks) > 1 && choice%2 == 0 {
		choice = 19
	}
	switch {
	case choice < 9:
		return g.binary(t, depth)
	case choice < 12:
		return g.resize(g.expression(pick(g, integerTypes...), depth), t)
	case choice < 14 || t == ir.I1 && choice < 18:
		return g.resize(g.comparison(depth), t)
	case choice < 15:
		return g.choose(g.expression(ir.I1, depth), g.expression(t, depth-1), g.expression(t, depth-1))
	case choice < 16:
		return g.emit(pick(g, ir.Abs, ir.PopCount, ir.LeadingZeros, ir.TrailingZeros, ir.BitReverse), t, g.expression(t, depth), 0)
	case choice < 18:
		return g.resize(g.idiom(pick(g, byteTypes...)), t)
	case choice < 19 || g.IntN(3) == 0:
		v := pick(g, g.variables...)
		return g.resize(g.emit(ir.Load, v.t, v.slot, 0), t)
	}
	load := g.emit(ir.Load, pick(g, byteTypes...), g.address(), 0)
	g.f.Insts[load].Flags = pick(g, 0, 0, 0, 0, 0, 0, 0, ir.Volatile)
	return g.resize(load, t)
}

func (g *generator) binary(t ir.Type, depth int) ir.Value {
	op := pick(g, ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor, ir.Mul, ir.Shl, ir.LShr, ir.AShr, ir.Add+ir.Op(g.IntN(21)))
	a, b := g.expression(t, depth), g.constant(t)
	switch isShift := op >= ir.Shl && op <= ir.AShr; {
	case op >= ir.UDiv && op <= ir.SRem:
		if t == ir.I1 {
			return a
		}
		b = pick(g, g.f.NewConst(t, pick[uint64](g, 1, 2, 3, 4, 8)), g.withConstant(ir.Or, g.withConstant(ir.And, g.leaf(t), 7), 1))
	case isShift:
		b = g.f.NewConst(t, uint64(pick(g, 1, 2, 8, 16, 24, t.Bits()-1)%t.Bits()))
		if g.IntN(4) == 0 {
			b = g.withConstant(ir.And, g.leaf(t), min(3, t.Bits()-1))
		}
	case g.IntN(5) == 0:
		a, b = b, a
	case g.IntN(2) == 0:
		b = g.expression(t, depth)
	}
	v := g.emit(op, t, a, b)
	if (op <= ir.Mul || op == ir.Shl) && g.IntN(12) == 0 && len(g.f.Blocks) == 1 {
		g.withoutWrap(v)
	}
	return v
}

func (g *generator) compare(a, b ir.Value) ir.Value {
	v := g.f.Emit(ir.MakeCompare(ir.ICmp, ir.EQ+ir.Pred(pick(g, g.IntN(2), g.IntN(10))), ir.I1, a, b))
	g.values = append(g.values, v)
	return v
}

func (g *generator) comparison(depth int) ir.Value {
	// A test of what has been tested may be implied.
	for _, v := range slices.Backward(g.values) {
		if in := g.f.Insts[v]; in.Op == ir.ICmp && g.IntN(8) == 0 {
			return g.compare(in.A, pick(g, in.B, in.B, g.constant(g.f.TypeOf(in.A))))
		}
	}
	t := pick(g, integerTypes...)
	switch g.IntN(8) {
	case 0:
		t = pick(g, ir.F32, ir.F64)
		return g.f.Emit(ir.MakeCompare(ir.FCmp, ir.Pred(g.IntN(16)), ir.I1, g.float(t, depth), g.float(t, depth)))
	case 1:
		x := g.leaf(t)
		return g.emit(pick(g, ir.And, ir.Or), ir.I1, g.compare(x, g.constant(t)), g.compare(x, g.constant(t)))
	case 2, 3:
		return g.compare(g.expression(t, depth), g.expression(t, depth))
	}
	return g.compare(g.expression(t, depth), pick(g, g.constant(t), g.f.NewConst(t, 0)))
}

func (g *generator) float(t ir.Type, depth int) ir.Value {
	switch choice := g.IntN(6); {
	case choice == 0:
		x := pick(g, 0, math.Copysign(0, -1), 1, -2, 0.1, 3, 0x1p-140, math.Inf(1))
		return g.f.NewConst(t, map[ir.Type]uint64{ir.F32: uint64(math.Float32bits(float32(x))), ir.F64: math.Float64bits(x)}[t])
	case choice == 1 || depth <= 0:
		return g.emit(pick(g, ir.SIToFP, ir.UIToFP), t, g.leaf(pick(g, byteTypes...)), 0)
	case choice == 2:
		return g.emit(pick(g, ir.FNeg, ir.FAbs), t, g.float(t, depth-1), 0)
	case choice == 3 && t == ir.F32:
		return g.emit(ir.FPTrunc, t, g.float(ir.F64, depth), 0)
	case choice == 3:
		return g.emit(ir.FPExt, t, g.float(ir.F32, depth-1), 0)
	}
	return g.emit(ir.FAdd+ir.Op(g.IntN(4)), t, g.float(t, depth-1), g.float(t, depth-1))
}

// idiom is a pattern that the combiner knows, or one that is nearly so.
func (g *generator) idiom(t ir.Type) ir.Value {
	x, width := g.leaf(t), t.Bits()
	switch g.IntN(9) {
	case 6, 7, 8:
		return g.siblings(x)
	case 0:
		y := g.leaf(t)
		if in := g.f.Insts[y]; in.Op == ir.Const {
			return g.choose(g.compare(x, g.f.NewConst(t, in.Bits()+pick[uint64](g, 0, 1, math.MaxUint64))), x, y)
		}
		return g.choose(g.compare(x, y), pick(g, x, y), pick(g, x, y))
	case 1:
		arms := [...]ir.Value{x, g.emit(ir.Sub, t, g.f.NewConst(t, 0), x), x}
		first := g.IntN(2)
		return g.choose(g.compare(x, g.f.NewConst(t, uint64(g.IntN(5)-2))), arms[first], arms[first+1])
	case 2:
		up := g.withConstant(ir.And, g.leaf(t), width-1)
		down := g.withConstant(ir.And, g.emit(ir.Sub, t, g.f.NewConst(t, uint64(pick(g, 0, width, 1))), up), width-1)
		return g.emit(pick(g, ir.Or, ir.Xor), t, g.emit(ir.Shl, t, x, up), g.emit(ir.LShr, t, x, down))
	case 3:
		by := 1 + g.IntN(width-2)
		return g.emit(pick(g, ir.Or, ir.Add), t, g.withConstant(ir.Shl, x, by), g.withConstant(ir.LShr, x, width-by+g.IntN(2)-1))
	}
	return g.bytes(x)
}

// siblings joins or compares two operations that share an operand.
func (g *generator) siblings(x ir.Value) ir.Value {
	t := g.f.TypeOf(x)
	op := pick(g, ir.Add, ir.Sub, ir.And, ir.Xor, ir.Offset)
	operands := [...]ir.Value{x, x}
	for i := range operands {
		shared, other := pick(g, x, x, g.withConstant(ir.Xor, x, -1)), g.leaf(t)
		switch {
		case g.IntN(4) == 0:
		case op == ir.Offset && t == ir.I64:
			operands[i] = g.f.Emit(ir.MakeOffset(t, shared, pick(g, 0, other), uint8(g.IntN(4)), g.Int32N(3)))
		case op != ir.Offset:
			operands[i] = pick(g, g.emit(op, t, shared, other), g.emit(op, t, other, shared))
		}
		if op <= ir.Sub && operands[i] != x && g.IntN(3) == 0 && len(g.f.Blocks) == 1 {
			g.withoutWrap(operands[i])
		}
	}
	if g.IntN(3) == 0 {
		return g.resize(g.compare(operands[0], operands[1]), t)
	}
	return g.emit(pick(g, ir.Add, ir.Sub, ir.Or, ir.Xor), t, operands[0], operands[1])
}

// bytes joins those of a value or of memory, in order or in reverse.
func (g *generator) bytes(x ir.Value) (whole ir.Value) {
	t := g.f.TypeOf(x)
	isLoaded, isReversed, address := g.IntN(2) == 0, g.IntN(2) == 0, g.address()
	for i := range t.Bytes() {
		from := pick(g, i, i, i, i, i, i, i, i, i, 0)
		part := g.withConstant(ir.And, g.withConstant(ir.LShr, x, 8*from), 0xff)
		if isLoaded && t != ir.I8 {
			part = g.emit(ir.Load, ir.I8, g.f.Emit(ir.MakeOffset(ir.I64, address, 0, 0, int32(from))), 0)
			part = g.emit(ir.ZExt, t, part, 0)
		}
		if g.IntN(16) == 0 {
			g.store(g.leaf(ir.I16), g.address())
		}
		part = g.withConstant(ir.Shl, part, 8*[...]int{i, t.Bytes() - 1 - i}[truth(isReversed)])
		if whole != 0 {
			part = g.emit(ir.Or, t, whole, part)
		}
		whole = part
	}
	return whole
}
