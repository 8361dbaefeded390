package bench

import (
	"math/rand/v2"

	"example.com/sz/jit"
)

// mixedModule is a routine of any size, for timing the compilers.
func mixedModule(statements int) *jit.Module {
	return kernel{build: func(a arguments) jit.Expr[int] { return mixedStatements(a, statements) }}.module()
}

// mixedStatements builds what a front end might: arithmetic on a few variables, accesses, branches and short loops.
// The same number always gives the same code, and all of it bears on the result.
func mixedStatements(a arguments, statements int) jit.Expr[int] {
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
