package bench

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"time"

	"example.com/sz/jit"
)

// A kernelFunc reads at in, and writes at out. Each has bufferBytes.
type kernelFunc = func(in, out *byte, n int) int

const bufferBytes = 1 << 18

type arguments struct {
	module  *jit.Module
	f       *jit.Function
	in, out jit.Value
	n       jit.Expr[int]
}

func (a arguments) int(x int) jit.Expr[int] { return jit.Const(a.f, x) }

// count builds a loop from zero.
func (a arguments) count(to jit.Expr[int], step int, body func(i jit.Expr[int])) {
	jit.For(a.f, a.int(0), to, step, body)
}

// A kernel is a small program of the kind that people compile while they run. One timing calls it so many rounds.
type kernel struct {
	name      string
	n, rounds int
	build     func(arguments) jit.Expr[int]
}

var kernels = []kernel{
	{"filter", 1 << 14, 200, filter},
	{"groups", 1 << 15, 200, sumByGroup},
	{"crc", 1 << 16, 40, checksum},
	{"matrices", 96, 10, multiplyMatrices},
	{"mandelbrot", 96, 10, mandelbrot},
	{"sort", 2000, 10, insertionSort},
	{"search", 1 << 13, 20, binarySearch},
	{"interpreter", 1 << 16, 20, interpreter},
	{"blur", 254, 60, blur},
	{"blend", 1 << 15, 600, blend},
	{"polynomial", 1 << 14, 1000, polynomial},
}

func newRoutine() (*jit.Module, *jit.Function) {
	m := jit.NewModule("bench")
	return m, m.NewFunction("routine", jit.Int64, jit.Pointer, jit.Pointer, jit.Int64)
}

func (k kernel) module() *jit.Module {
	m, f := newRoutine()
	f.Return(k.build(arguments{m, f, f.Param(0), f.Param(1), jit.As[int](f.Param(2))}).Value())
	return m
}

// input is random floats from 1 to 2, which serve as random bytes and integers too.
func (kernel) input() (in []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for len(in) < bufferBytes {
		in = binary.LittleEndian.AppendUint32(in, math.Float32bits(1+random.Float32()))
	}
	return in
}

// run returns the output, and after it the result.
func (k kernel) run(routine kernelFunc, in []byte, rounds int) ([]byte, time.Duration) {
	out := make([]byte, bufferBytes, bufferBytes+8)
	result := routine(&in[0], &out[0], k.n)
	start := processorTime()
	for range rounds - 1 {
		routine(&in[0], &out[0], k.n)
	}
	took := processorTime() - start
	return binary.LittleEndian.AppendUint64(out, uint64(result)), took
}

// filter lists the rows of three columns for which a condition holds.
func filter(a arguments) jit.Expr[int] {
	prices := jit.AsPtr[float32](a.in)
	amounts := prices.At(a.n)
	kinds := jit.AsPtr[int32](a.in).At(a.n.Add(a.n))
	found := jit.NewVar(a.int(0))
	a.count(a.n, 1, func(i jit.Expr[int]) {
		isLarge := prices.Load(i).Mul(amounts.Load(i)).Gt(jit.Const[float32](a.f, 3.2))
		isWanted := kinds.Load(i).And(jit.Const[int32](a.f, 7)).Ne(jit.Const[int32](a.f, 3))
		a.f.If(isLarge.And(isWanted), func() {
			jit.AsPtr[int32](a.out).Store(found.Get(), jit.Convert[int32](i))
			found.Set(found.Get().Add(a.int(1)))
		})
	})
	return found.Get()
}

// sumByGroup adds each row to the bucket of its key's hash.
func sumByGroup(a arguments) jit.Expr[int] {
	rows, sums := jit.AsPtr[uint32](a.in), jit.AsPtr[uint64](a.out)
	a.count(a.n, 1, func(i jit.Expr[int]) {
		hash := rows.Load(i).Mul(jit.Const[uint32](a.f, 0x9e3779b1))
		bucket := jit.Convert[int](hash.Rem(jit.Const[uint32](a.f, 1021)))
		sums.Store(bucket, sums.Load(bucket).Add(jit.Convert[uint64](rows.Load(i.Add(a.n)))))
	})
	return a.n
}

func checksum(a arguments) jit.Expr[int] {
	table := jit.Table(a.f, crc32.IEEETable[:])
	crc := jit.NewVar(jit.Const[uint32](a.f, math.MaxUint32))
	a.count(a.n, 1, func(i jit.Expr[int]) {
		index := jit.Convert[uint8](crc.Get()).Xor(jit.AsPtr[uint8](a.in).Load(i))
		crc.Set(table.Load(jit.Convert[int](index)).Xor(crc.Get().Shr(jit.Const[uint32](a.f, 8))))
	})
	return jit.Convert[int](crc.Get().Not())
}

func multiplyMatrices(a arguments) jit.Expr[int] {
	left := jit.AsPtr[float32](a.in)
	right := left.At(a.n.Mul(a.n))
	a.count(a.n, 1, func(row jit.Expr[int]) {
		a.count(a.n, 1, func(column jit.Expr[int]) {
			sum := jit.NewVar(jit.Const[float32](a.f, 0))
			a.count(a.n, 1, func(k jit.Expr[int]) {
				sum.Set(sum.Get().Add(left.Load(row.Mul(a.n).Add(k)).Mul(right.Load(k.Mul(a.n).Add(column)))))
			})
			jit.AsPtr[float32](a.out).Store(row.Mul(a.n).Add(column), sum.Get())
		})
	})
	return a.n
}

func mandelbrot(a arguments) jit.Expr[int] {
	f := a.f
	total := jit.NewVar(a.int(0))
	scaled := func(i jit.Expr[int], start float64) jit.Expr[float64] {
		return jit.Convert[float64](i).Mul(jit.Const(f, 2.5)).Div(jit.Convert[float64](a.n)).Add(jit.Const(f, start))
	}
	a.count(a.n, 1, func(row jit.Expr[int]) {
		a.count(a.n, 1, func(column jit.Expr[int]) {
			x, y := jit.NewVar(jit.Const(f, 0.0)), jit.NewVar(jit.Const(f, 0.0))
			a.count(a.int(100), 1, func(jit.Expr[int]) {
				xx, yy := x.Get().Mul(x.Get()), y.Get().Mul(y.Get())
				f.If(xx.Add(yy).Gt(jit.Const(f, 4.0)), f.Break)
				y.Set(x.Get().Add(x.Get()).Mul(y.Get()).Add(scaled(row, -1.25)))
				x.Set(xx.Sub(yy).Add(scaled(column, -2)))
				total.Set(total.Get().Add(a.int(1)))
			})
		})
	})
	return total.Get()
}

func insertionSort(a arguments) jit.Expr[int] {
	sorted := jit.AsPtr[int32](a.out)
	a.count(a.n, 1, func(i jit.Expr[int]) {
		item := jit.AsPtr[int32](a.in).Load(i)
		place := jit.NewVar(i)
		a.f.While(func() jit.Expr[bool] { return place.Get().Gt(a.int(0)) }, func() {
			before := place.Get().Sub(a.int(1))
			a.f.If(sorted.Load(before).Le(item), a.f.Break)
			sorted.Store(place.Get(), sorted.Load(before))
			place.Set(before)
		})
		sorted.Store(place.Get(), item)
	})
	return a.n
}

func binarySearch(a arguments) jit.Expr[int] {
	keys := jit.AsPtr[int32](a.out)
	a.count(a.n, 1, func(i jit.Expr[int]) { keys.Store(i, jit.Convert[int32](i.Mul(a.int(8)))) })
	total := jit.NewVar(a.int(0))
	a.count(a.n, 1, func(i jit.Expr[int]) {
		key := jit.AsPtr[int32](a.in).Load(i).And(jit.Const[int32](a.f, 0xffff))
		low, high := jit.NewVar(a.int(0)), jit.NewVar(a.n)
		a.f.While(func() jit.Expr[bool] { return low.Get().Lt(high.Get()) }, func() {
			middle := low.Get().Add(high.Get()).Shr(a.int(1))
			a.f.IfElse(keys.Load(middle).Lt(key), func() { low.Set(middle.Add(a.int(1))) }, func() { high.Set(middle) })
		})
		total.Set(total.Get().Add(low.Get()))
	})
	return total.Get()
}

// interpreter runs a loop of 512 random operations on two registers.
func interpreter(a arguments) jit.Expr[int] {
	f := a.f
	x, y := jit.NewVar(a.int(1)), jit.NewVar(a.int(2))
	a.count(a.n, 1, func(i jit.Expr[int]) {
		word := jit.Convert[int](jit.AsPtr[uint32](a.in).Load(i.And(a.int(511))))
		operand := word.Shr(a.int(3)).And(a.int(255))
		memory := jit.AsPtr[int](a.out)
		operations := []func(){
			func() { x.Set(x.Get().Add(operand)) },
			func() { x.Set(x.Get().Xor(y.Get())) },
			func() { y.Set(y.Get().Mul(a.int(31)).Add(x.Get())) },
			func() { memory.Store(operand, x.Get()) },
			func() { y.Set(y.Get().Sub(memory.Load(operand))) },
			func() { x.Set(x.Get().Shr(a.int(3)).Or(operand)) },
			func() { x.Set(x.Get().Max(y.Get())) },
		}
		var cases []jit.Case
		for code := range operations {
			cases = append(cases, jit.Case{Value: int64(code), Block: f.NewBlock()})
		}
		next := f.NewBlock()
		f.Switch(word.And(a.int(7)).Value(), next, cases...)
		for code, operation := range operations {
			f.SetBlock(cases[code].Block)
			operation()
			f.Jump(next)
		}
		f.SetBlock(next)
	})
	return x.Get().Add(y.Get())
}

// blur takes the mean of three by three bytes.
func blur(a arguments) jit.Expr[int] {
	width := a.n.Add(a.int(2))
	a.count(a.n, 1, func(row jit.Expr[int]) {
		a.count(a.n, 1, func(column jit.Expr[int]) {
			sum := jit.Const[uint32](a.f, 0)
			for cell := range 9 {
				at := row.Add(a.int(cell / 3)).Mul(width).Add(column).Add(a.int(cell % 3))
				sum = sum.Add(jit.Convert[uint32](jit.AsPtr[uint8](a.in).Load(at)))
			}
			jit.AsPtr[uint8](a.out).Store(row.Mul(a.n).Add(column), jit.Convert[uint8](sum.Div(sum.Const(9))))
		})
	})
	return a.n
}

// blend mixes two images by a third, sixteen bytes at a time.
func blend(a arguments) jit.Expr[int] {
	const lanes = 16
	plane := func(number int, i jit.Expr[int]) jit.Expr[uint16] {
		return jit.Convert[uint16](jit.AsPtr[uint8](a.in).LoadVector(a.n.Mul(a.int(number)).Add(i), lanes))
	}
	a.count(a.n, lanes, func(i jit.Expr[int]) {
		alpha := plane(2, i)
		sum := plane(0, i).Mul(alpha).Add(plane(1, i).Mul(alpha.Const(255).Sub(alpha))).Add(alpha.Const(128))
		jit.AsPtr[uint8](a.out).Store(i, jit.Convert[uint8](sum.Add(sum.Shr(sum.Const(8))).Shr(sum.Const(8))))
	})
	return a.n
}

// polynomial is a step of a shader, on eight floats at a time.
func polynomial(a arguments) jit.Expr[int] {
	const lanes = 8
	a.count(a.n, lanes, func(i jit.Expr[int]) {
		x := jit.AsPtr[float32](a.in).LoadVector(i, lanes)
		x = x.Mul(x.Const(7))
		x = x.Sub(x.Floor())
		y := x.Const(0.01)
		for _, coefficient := range []float32{0.04, 0.17, 0.5, 1, 1} {
			y = y.Mul(x).Add(x.Const(coefficient))
		}
		jit.AsPtr[float32](a.out).Store(i, jit.Select(x.Lt(x.Const(0.5)), y, y.Sqrt()))
	})
	return a.n
}
