package jit_test

import (
	"errors"
	"fmt"
	"log"
	"os"

	"example.com/sz/jit"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// This builds x to the power n, for an n that is known only at run time.
func Example() {
	n := 13

	m := jit.NewModule("example")
	f := m.NewFunction("power", jit.Float64, jit.Float64)
	result, square := f.Float(jit.Float64, 1), f.Param(0)
	for ; n > 0; n /= 2 {
		if n%2 == 1 {
			result = f.Mul(result, square)
		}
		square = f.Mul(square, square)
	}
	f.Return(result)

	program, err := m.Compile()
	if err != nil {
		log.Fatal(err)
	}
	defer program.Close()
	power, err := jit.Func[func(float64) float64](program, "power")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(power(2))
	// Output: 8192
}

// This is Euclid's algorithm, block by block.
func ExampleFunction_Branch() {
	m := jit.NewModule("example")
	f := m.NewFunction("gcd", jit.Uint32, jit.Uint32, jit.Uint32)
	a, b := f.Variable(f.Param(0)), f.Variable(f.Param(1))
	test := f.NewBlock()
	step, done := f.NewBlock(), f.NewBlock()
	f.Jump(test)

	f.SetBlock(test)
	f.Branch(f.Eq(b.Get(), f.Zero(jit.Uint32)), done, step)

	f.SetBlock(step)
	remainder := f.Rem(a.Get(), b.Get())
	a.Set(b.Get())
	b.Set(remainder)
	f.Jump(test)

	f.SetBlock(done)
	f.Return(a.Get())

	program := must(m.Compile())
	defer program.Close()
	fmt.Println(must(jit.Func[func(a, b uint32) uint32](program, "gcd"))(1071, 462))
	// Output: 21
}

// This adds up the positive elements of a slice, a vector at a time and then one by one.
func ExampleFor() {
	m := jit.NewModule("example")
	f := m.NewFunction("sum", jit.Int32, jit.Pointer, jit.Int64)
	xs, n := jit.AsPtr[int32](f.Param(0)), jit.As[int](f.Param(1))
	zero := jit.Const[int32](f, 0)
	sum := func(from, to jit.Expr[int], lanes int) jit.Expr[int32] {
		sums := jit.NewVar(zero.Splat(lanes))
		jit.For(f, from, to, lanes, func(i jit.Expr[int]) {
			sums.Set(sums.Get().Add(xs.LoadVector(i, lanes).Max(zero)))
		})
		return sums.Get().Sum()
	}
	lanes := m.VectorBytes() / jit.Int32.Size()
	inVectors := n.And(n.Const(-lanes))
	f.Return(sum(n.Const(0), inVectors, lanes).Add(sum(inVectors, n, 1)).Value())

	program := must(m.Compile())
	defer program.Close()
	fmt.Println(must(jit.Func[func([]int32) int32](program, "sum"))([]int32{1, -2, 3, -4, 5, -6, 7, -8, 9, -10, 11}))
	// Output: 36
}

// This yields the sequence of Collatz.
func ExampleBegin() {
	m := jit.NewModule("example")
	f := m.NewCoroutine("collatz", jit.Int64, jit.Int64)
	n := jit.NewVar(jit.As[int](f.Param(0)))
	f.While(nil, func() {
		x := n.Get()
		f.Yield(x.Value())
		f.If(x.Eq(x.Const(1)), f.Break)
		f.IfElse(x.Rem(x.Const(2)).Eq(x.Const(0)),
			func() { n.Set(x.Div(x.Const(2))) },
			func() { n.Set(x.Mul(x.Const(3)).Add(x.Const(1))) })
	})
	f.Return()

	program := must(m.Compile())
	defer program.Close()
	for x := range must(jit.Begin[int](program, "collatz", 6)).All() {
		fmt.Print(x, " ")
	}
	// Output: 6 3 10 5 16 8 4 2 1
}

func ExampleFunction_Printf() {
	m := jit.NewModule("example")
	m.SetOutput(os.Stdout)
	f := m.NewFunction("roots", jit.Void, jit.Pointer)
	x := f.Load(jit.Vector(4, jit.Float32), f.Param(0))
	f.Printf("the roots of %v are %.2f\n", x, f.Sqrt(x))
	f.Return()

	program := must(m.Compile())
	defer program.Close()
	must(jit.Func[func(*[4]float32)](program, "roots"))(&[4]float32{1, 2, 3, 4})
	// Output: the roots of [1 2 3 4] are [1.00 1.41 1.73 2.00]
}

// A module can be compiled many times, such as quickly at first, and well once it has proved hot.
func ExampleConfig() {
	m := jit.NewModule("example")
	f := m.NewFunction("double", jit.Int32, jit.Int32)
	x := f.Variable(f.Param(0))
	f.Return(f.Add(x.Get(), x.Get()))

	quick := must(m.Compile(jit.SetLevel(jit.None)))
	defer quick.Close()
	fmt.Printf("%+v\n", must(quick.Report("double")))
	better := must(m.Compile(jit.SetLevel(jit.None), jit.AddPasses(jit.SROA)))
	defer better.Close()
	fmt.Printf("%+v\n", must(better.Report("double")))
	// Output:
	// {Variables:1 Loads:2 Stores:1}
	// {Variables:0 Loads:0 Stores:0}
}

func ExampleModule_WriteLLVM() {
	m := jit.NewModule("example")
	f := m.NewFunction("half", jit.Uint8, jit.Uint8)
	f.Return(f.Div(f.Param(0), f.Int(jit.Uint8, 2)))
	if err := m.WriteLLVM(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// source_filename = "example"
	//
	// define i8 @half(i8 %v1) nobuiltin nounwind {
	// b0:
	//   %v3 = udiv i8 %v1, 2
	//   ret i8 %v3
	// }
}

func ExampleError() {
	m := jit.NewModule("example")
	f := m.NewFunction("scale", jit.Float32, jit.Float32, jit.Int32)
	f.Return(f.Mul(f.Param(0), f.Param(1)))

	_, err := m.Compile()
	if e, ok := errors.AsType[*jit.Error](err); ok {
		fmt.Printf("%s in %s: %s\n", e.Op, e.Routine, e.Message)
	}
	// Output: Mul in scale: the operands have different types, float32 and int32
}
