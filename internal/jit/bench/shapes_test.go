package bench

import (
	"math/rand/v2"

	"example.com/sz/jit"
)

// A shape is a routine of any size, for timing the compilers. The same number of statements always gives the same
// code, and all of that bears on the result.
type shape struct {
	name  string
	build func(a arguments, statements int) jit.Expr[int]
}

var shapes = []shape{
	{"scalar", scalarStatements},
	{"vector", vectorStatements},
	{"straight", straightStatements},
	{"branches", branchStatements},
	{"calls", callStatements},
}

func (s shape) kernel(statements int) kernel {
	return kernel{name: s.name, n: 5, build: func(a arguments) jit.Expr[int] { return s.build(a, statements) }}
}

// scalarStatements builds arithmetic on a few variables, accesses, branches and short loops. It suits ORC,
// since LLVM's fast selector takes each of its instructions.
func scalarStatements(a arguments, statements int) jit.Expr[int] {
	f := a.f
	in, out := jit.AsPtr[int](a.in), jit.AsPtr[int](a.out)
	var variables [4]jit.Var[int]
	for i := range variables {
		variables[i] = jit.NewVar(in.Load(jit.Const(f, i)))
	}
	scale := jit.NewVar(jit.Convert[float64](a.n))
	random := rand.NewPCG(1, 2)
	pick := func(n int) int { return int(random.Uint64() % uint64(n)) }
	operand := func() jit.Expr[int] { return variables[pick(len(variables))].Get() }
	constant := func() jit.Expr[int] { return jit.Const(f, 1+pick(60)) }
	update := func(x jit.Expr[int]) {
		v := variables[pick(len(variables))]
		v.Set(v.Get().Add(x))
	}
	for i := range statements {
		switch i % 8 {
		case 0, 4:
			update(operand().Mul(constant()).Xor(operand().Shr(constant())))
		case 1:
			f.IfElse(operand().Lt(operand()),
				func() { update(operand().And(constant())) },
				func() { out.Store(constant(), operand()) })
		case 2:
			update(in.Load(operand().And(jit.Const(f, 255))))
		case 3:
			jit.For(f, jit.Const(f, 0), a.n, 1, func(i jit.Expr[int]) { update(in.Load(i).Xor(operand())) })
		case 5:
			scale.Set(scale.Get().Mul(jit.Const(f, 0.5)).Add(jit.Convert[float64](operand())))
		case 6:
			update(jit.Select(operand().Gt(constant()), operand(), constant()))
		case 7:
			out.Store(constant(), operand().Sub(operand()))
		}
	}
	jit.AsPtr[float64](a.out).Store(jit.Const(f, 0), scale.Get())
	sum := a.n
	for _, v := range variables {
		sum = sum.Add(v.Get())
	}
	return sum
}

// vectorStatements builds what a shader's compiler does: arithmetic on four floats, with masks in place of branches.
func vectorStatements(a arguments, statements int) jit.Expr[int] {
	const lanes = 4
	f := a.f
	in, out := jit.AsPtr[float32](a.in), jit.AsPtr[float32](a.out)
	var variables [4]jit.Var[float32]
	for i := range variables {
		variables[i] = jit.NewVar(in.LoadVector(a.int(i*lanes), lanes))
	}
	random := rand.NewPCG(1, 2)
	pick := func(n int) int { return int(random.Uint64() % uint64(n)) }
	operand := func() jit.Expr[float32] { return variables[pick(len(variables))].Get() }
	constant := func() jit.Expr[float32] { return jit.Const(f, float32(1+pick(16))/32) }
	update := func(x jit.Expr[float32]) {
		v := variables[pick(len(variables))]
		v.Set(v.Get().Mul(constant()).Add(x))
	}
	for i := range statements {
		switch i % 8 {
		case 0, 3, 6:
			update(operand().Sub(operand()).Mul(constant()))
		case 1:
			update(jit.Select(operand().Lt(operand()), operand(), operand().Neg()))
		case 2:
			update(in.LoadVector(a.int(pick(100)), lanes))
		case 4:
			update(operand().Abs().Sqrt())
		case 5:
			update(jit.As[float32](f.Shuffle(operand().Value(), operand().Value(), 2, 1, 4, 7)))
		case 7:
			f.If(a.n.Gt(a.int(pick(10))), func() { out.Store(a.int(pick(100)), operand()) })
		}
	}
	for i, v := range variables {
		out.Store(a.int(200+i*lanes), v.Get())
	}
	return a.n
}

// straightStatements builds one block of arithmetic on the latest few values, with no variables, in the untyped layer.
func straightStatements(a arguments, statements int) jit.Expr[int] {
	f := a.f
	var latest [6]jit.Value
	for i := range latest {
		latest[i] = f.Load(jit.Int64, f.Offset(a.in, 8*i))
	}
	operations := []func(x, y jit.Value) jit.Value{f.Add, f.Xor, f.Mul, f.Sub, f.Or, f.Add, f.Xor, f.And}
	random := rand.NewPCG(1, 2)
	for i := range statements {
		bits := random.Uint64()
		operand := latest[(i+1+int(bits%4))%len(latest)]
		if bits>>8%4 == 0 {
			operand = f.Int(jit.Int64, int64(bits>>52))
		}
		oldest := &latest[i%len(latest)]
		*oldest = operations[bits>>16%8](*oldest, operand)
	}
	sum := a.n.Value()
	for _, x := range latest {
		sum = f.Add(sum, x)
	}
	return jit.As[int](sum)
}

// branchStatements builds rules on many variables, with a few instructions in each block, and checks that share a trap.
func branchStatements(a arguments, statements int) jit.Expr[int] {
	f := a.f
	in := jit.AsPtr[int](a.in)
	variables := make([]jit.Var[int], 2+statements/8)
	for i := range variables {
		variables[i] = jit.NewVar(in.Load(a.int(i)))
	}
	random := rand.NewPCG(1, 2)
	pick := func() jit.Var[int] { return variables[random.Uint64()%uint64(len(variables))] }
	failure := f.NewBlock()
	for i := range statements {
		x := pick().Get()
		switch i % 3 {
		case 0:
			f.If(x.Lt(pick().Get()), func() { pick().Set(x.Add(a.n)) })
		case 1:
			f.IfElse(x.And(a.int(4)).Eq(a.int(0)),
				func() { f.If(x.Gt(a.int(i)), func() { pick().Set(x) }) },
				func() { pick().Set(pick().Get().Xor(x)) })
		case 2:
			next := f.NewBlock()
			f.Branch(x.Or(a.n).Ne(a.int(0)).Value(), next, failure)
			f.SetBlock(next)
		}
	}
	sum := a.n
	for _, v := range variables {
		sum = sum.Add(v.Get())
	}
	last := f.Block()
	f.SetBlock(failure)
	f.Trap()
	f.SetBlock(last)
	return sum
}

// callStatements builds a formula of a spreadsheet, in which every few instructions call the C library.
func callStatements(a arguments, statements int) jit.Expr[int] {
	f := a.f
	var functions []*jit.Extern
	for _, name := range []string{"sin", "atan", "cbrt"} {
		functions = append(functions, a.module.Extern(name, jit.Float64, jit.Float64))
	}
	cells := jit.AsPtr[float64](a.out)
	x := jit.Convert[float64](a.n)
	for i := range statements {
		argument := x.Add(cells.Load(a.int(i * 7 % 100)))
		x = jit.As[float64](f.Call(functions[i%len(functions)], argument.Value())).Add(x.Mul(x.Const(0.5)))
		cells.Store(a.int(i%100), x)
	}
	return a.n
}
