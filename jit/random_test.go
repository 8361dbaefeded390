// This file makes random routines. Each reads an array of numbers, computes on all types through branches, loops and
// memory, and returns a hash of its variables. Nothing in them is unspecified, so all compilers must agree on it.

package jit_test

import (
	"math/rand/v2"
	"slices"

	"example.com/sz/jit"
)

// inputBytes is the size of the array. Its first half is read, and its second is also written.
const inputBytes = 1024

var numberTypes = []jit.Type{
	jit.Int8, jit.Int16, jit.Int32, jit.Int64, jit.Uint8, jit.Uint16, jit.Uint32, jit.Uint64, jit.Float32, jit.Float64,
}

type generator struct {
	*rand.Rand
	f *jit.Function
	// lanes is that of all the routine's vectors.
	lanes int
	// values has those that are in scope.
	values    []jit.Value
	variables []jit.Variable
	hash      jit.Variable
	// budget is the statements that are left.
	budget, loops int
	// yield gives out the hash, by a Yield or by a call.
	yield func(hash jit.Value)
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// generate builds the body of a function whose parameter is the array. It returns the hash, for the caller to end with.
func generate(f *jit.Function, seed uint64, yield func(jit.Value)) jit.Value {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 18)), f: f, budget: 30, yield: yield}
	g.lanes = oneOf(g, 2, 3, 4, 4, 8, 8, 16)
	g.hash = f.Variable(f.Uint(jit.Uint64, seed))
	for range 4 {
		g.variables = append(g.variables, f.Variable(g.leaf(g.anyType())))
	}
	for g.budget > 0 {
		g.statement()
	}
	for _, v := range g.variables {
		g.mix(v.Get())
	}
	written := jit.AsPtr[uint64](f.Offset(f.Param(0), inputBytes/2))
	jit.For(f, jit.Const(f, 0), jit.Const(f, inputBytes/2/8), 1, func(i jit.Expr[int]) {
		g.mix(written.Load(i).Value())
	})
	return g.hash.Get()
}

func (g *generator) anyType() jit.Type {
	return jit.Vector(oneOf(g, 1, g.lanes), choose(g.IntN(8) == 0, jit.Bool, oneOf(g, numberTypes...)))
}

func (g *generator) like(t jit.Type) jit.Type { return jit.Vector(t.Lanes(), oneOf(g, numberTypes...)) }

// settled replaces NaNs, whose bits differ between machines.
func (g *generator) settled(x jit.Value) jit.Value {
	if !x.Type().IsFloat() {
		return x
	}
	return g.f.Select(g.f.Eq(x, x), x, g.f.Float(x.Type(), 1.25))
}

func (g *generator) mix(x jit.Value) {
	f := g.f
	t := x.Type()
	if t.IsFloat() {
		x = f.Bitcast(g.settled(x), jit.Vector(t.Lanes(), choose(t.Element() == jit.Float32, jit.Uint32, jit.Uint64)))
	}
	weights := make([]uint64, t.Lanes())
	for i := range weights {
		weights[i] = g.Uint64() | 1
	}
	sum := f.Reduce(f.Mul(f.Convert(x, jit.Uint64), f.Uint(jit.Vector(t.Lanes(), jit.Uint64), weights...)), f.Add)
	g.hash.Set(f.Add(f.RotateLeft(g.hash.Get(), f.Int(jit.Int8, 5)), sum))
}

// address is one with room for 16 lanes of any type, in the half that starts at an offset.
func (g *generator) address(half int) jit.Value {
	f := g.f
	return f.Index(jit.Uint8, f.Offset(f.Param(0), half), f.Convert(g.hash.Get(), jit.Uint8))
}

func (g *generator) leaf(t jit.Type) jit.Value {
	f := g.f
	fits := func(v jit.Value) bool { return v.Type() == t }
	if known := slices.DeleteFunc(slices.Clone(g.values), func(v jit.Value) bool { return !fits(v) }); len(known) > 0 {
		if g.IntN(3) > 0 {
			return oneOf(g, known...)
		}
	}
	for _, v := range g.variables {
		if v.Type() == t && g.IntN(2) == 0 {
			return v.Get()
		}
	}
	switch isConstant := g.IntN(4) == 0; {
	case t.Element() == jit.Bool:
		operands := g.like(t)
		return f.Compare(g.leaf(operands), jit.Relation(g.IntN(16)), g.leaf(operands))
	case isConstant && t.IsFloat():
		return f.Float(t, oneOf(g, 0, 1, -1, 0.5, 3, 1e10, g.NormFloat64()))
	case isConstant:
		lanes := make([]uint64, oneOf(g, 1, t.Lanes()))
		for i := range lanes {
			lanes[i] = oneOf(g, 0, 1, 2, 7, 16, 255, ^uint64(0), g.Uint64()) & (1<<(8*t.Element().Size()) - 1)
		}
		return f.Uint(t, lanes...)
	case t.IsFloat():
		return f.Mul(f.Convert(f.Load(jit.Vector(t.Lanes(), jit.Int16), g.address(0)), t), f.Float(t, 1.0/64))
	}
	return f.Load(t, g.address(oneOf(g, 0, inputBytes/2)))
}

func (g *generator) expression(t jit.Type, depth int) jit.Value {
	if depth == 0 {
		return g.leaf(t)
	}
	f := g.f
	of := func(t jit.Type) jit.Value { return g.expression(t, g.IntN(depth)) }
	isBool := t.Element() == jit.Bool
	mask := jit.Vector(t.Lanes(), jit.Bool)
	switch choice := g.IntN(10); {
	case choice == 0:
		return f.Select(of(oneOf(g, jit.Bool, mask)), of(t), of(t))
	case choice == 1:
		return g.acrossLanes(t, of)
	case isBool && choice < 6:
		operands := g.like(t)
		return f.Compare(of(operands), jit.Relation(g.IntN(16)), of(operands))
	case isBool:
		return oneOf(g, f.And, f.Or, f.Xor, f.Eq)(of(t), f.Not(of(t)))
	case choice == 2 && t.IsFloat():
		return f.Convert(of(oneOf(g, g.like(t), mask)), t)
	case choice == 2:
		x := of(g.like(t))
		return choose(x.Type().IsFloat(), f.ConvertSat, oneOf(g, f.Convert, f.ConvertSat))(x, t)
	case choice == 3 && t.IsFloat():
		return oneOf(g, f.Neg, f.Abs, f.Sqrt, f.Floor, f.Ceil, f.Trunc, f.Round, f.RoundToEven)(of(t))
	case choice == 3:
		return oneOf(g, f.Neg, f.Not, f.OnesCount, f.LeadingZeros, f.TrailingZeros, f.ReverseBits, f.ReverseBytes,
			choose(t.IsSigned(), f.Abs, f.Not))(of(t))
	case choice == 4 && t.IsFloat():
		return f.FMA(of(t), of(t), f.CopySign(of(t), g.settled(of(t))))
	case choice == 4:
		return f.And(f.Mask(of(mask), t), of(t))
	case t.IsFloat():
		return oneOf(g, f.Add, f.Sub, f.Mul, f.Div, f.Rem, f.Min, f.Max, f.Minimum, f.Maximum)(of(t), of(t))
	}
	return oneOf(g, f.Add, f.Add, f.Sub, f.Mul, f.Div, f.Rem, f.And, f.Or, f.Xor, f.Shl, f.Shr, f.RotateLeft,
		f.Min, f.Max, f.AddSat, f.SubSat, f.MulHigh)(of(t), of(t))
}

func (g *generator) acrossLanes(t jit.Type, of func(jit.Type) jit.Value) jit.Value {
	f := g.f
	vector, mask := jit.Vector(g.lanes, t.Element()), jit.Vector(g.lanes, jit.Bool)
	switch choice := g.IntN(5); {
	case t == jit.Bool && choice < 3:
		return oneOf(g, f.Any, f.All)(of(mask))
	case t != vector && t.IsInteger() && choice == 0:
		return f.Convert(f.SignBits(of(mask)), t)
	case t != vector:
		return f.Extract(of(vector), g.IntN(g.lanes))
	case choice == 0:
		return f.Insert(f.Splat(of(t.Element()), g.lanes), g.IntN(g.lanes), of(t.Element()))
	case choice == 1 && t.IsInteger():
		return f.MaskedLoad(g.address(inputBytes/2), of(mask), of(t))
	case choice == 2 && t.IsInteger():
		return f.Gather(g.address(inputBytes/2), g.indices(), of(mask), of(t))
	}
	lanes := make([]int, g.lanes)
	for i := range lanes {
		lanes[i] = g.IntN(2 * g.lanes)
	}
	return f.Shuffle(of(t), of(t), lanes...)
}

func (g *generator) indices() jit.Value {
	t := jit.Vector(g.lanes, oneOf(g, jit.Uint8, jit.Int32, jit.Int64))
	return g.f.And(g.leaf(t), g.f.Int(t, 15))
}

// body builds some statements, whose values go out of scope after them.
func (g *generator) body() {
	inScope := len(g.values)
	for range 1 + g.IntN(3) {
		g.statement()
	}
	g.values = g.values[:inScope]
}

func (g *generator) condition() jit.Expr[bool] { return jit.As[bool](g.expression(jit.Bool, 1)) }

func (g *generator) statement() {
	f := g.f
	g.budget--
	switch choice := g.IntN(14); {
	case choice < 3 || g.budget < 0:
		v := oneOf(g, g.variables...)
		v.Set(g.expression(v.Type(), 2))
	case choice < 6:
		g.values = append(g.values, g.expression(g.anyType(), 2))
	case choice == 6 && len(g.values) > 0:
		g.mix(oneOf(g, g.values...))
	case choice == 7:
		g.store()
	case choice == 8:
		g.yield(g.hash.Get())
	case choice == 9:
		f.IfElse(g.condition(), g.body, oneOf(g, g.body, nil))
	case choice == 10 && g.loops < 2:
		g.loops++
		rounds := jit.As[uint8](f.And(g.leaf(jit.Uint8), f.Int(jit.Uint8, 7)))
		jit.For(f, rounds.Const(0), oneOf(g, rounds, rounds.Const(3)), 1, func(i jit.Expr[uint8]) {
			g.mix(i.Value())
			g.body()
		})
		g.loops--
	case choice == 11 && g.loops > 0:
		f.If(g.condition(), oneOf(g, f.Break, f.Continue))
	case choice == 12:
		g.tangle()
	default:
		g.mix(g.expression(g.anyType(), 2))
	}
}

func (g *generator) store() {
	f := g.f
	x := g.settled(g.expression(jit.Vector(g.lanes, oneOf(g, numberTypes...)), 1))
	address := g.address(inputBytes / 2)
	switch mask := g.leaf(jit.Vector(g.lanes, jit.Bool)); g.IntN(5) {
	case 0:
		f.MaskedStore(address, mask, x)
	case 1:
		f.CompressStore(address, mask, x)
	case 2:
		f.Scatter(address, g.indices(), mask, x)
	case 3:
		f.Copy(address, g.address(0), f.And(g.leaf(jit.Uint8), f.Int(jit.Uint8, 63)))
	default:
		f.Store(address, x)
	}
}

// tangle builds blocks, out of order, that a switch enters and that jump among each other a few times. So their loops
// have several entries.
func (g *generator) tangle() {
	f := g.f
	blocks := []jit.Block{f.NewBlock(), f.NewBlock(), f.NewBlock()}
	exit := f.NewBlock()
	fuel := f.Variable(f.Int(jit.Int32, 3))
	f.Switch(f.And(g.leaf(jit.Int16), f.Int(jit.Int16, 3)), exit,
		jit.Case{Value: 0, Block: blocks[0]}, jit.Case{Value: 1, Block: blocks[1]},
		jit.Case{Value: 3, Block: blocks[2]})
	for _, i := range g.Perm(len(blocks)) {
		f.SetBlock(blocks[i])
		g.body()
		fuel.Set(f.Sub(fuel.Get(), f.Int(jit.Int32, 1)))
		f.Branch(f.Gt(fuel.Get(), f.Zero(jit.Int32)), oneOf(g, blocks...), exit)
	}
	f.SetBlock(exit)
}
