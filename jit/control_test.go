package jit_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/sz/jit"
)

func TestLoopsMatchGo(t *testing.T) {
	inGo := func(n int32) (sum int32) {
		for i := n; i > 0; i -= 3 {
			if i%2 == 0 {
				continue
			}
			for j := int32(0); ; j++ {
				if j*j > i {
					break
				} else if sum > 5000 {
					return -sum
				}
				sum += j ^ i
			}
		}
		return sum
	}
	m := jit.NewModule("loops")
	f := m.NewFunction("f", jit.Int32, jit.Int32)
	n := jit.As[int32](f.Param(0))
	sum := jit.NewVar(n.Const(0))
	jit.For(f, n, n.Const(0), -3, func(i jit.Expr[int32]) {
		f.If(i.Rem(i.Const(2)).Eq(i.Const(0)), f.Continue)
		j := jit.NewVar(i.Const(0))
		f.While(nil, func() {
			f.IfElse(j.Get().Mul(j.Get()).Gt(i), f.Break, func() {
				f.If(sum.Get().Gt(n.Const(5000)), func() { f.Return(sum.Get().Neg().Value()) })
			})
			sum.Set(sum.Get().Add(j.Get().Xor(i)))
			j.Set(j.Get().Add(i.Const(1)))
		})
	})
	f.Return(sum.Get().Value())
	atEachLevel(t, m, func(t *testing.T, p *jit.Program) {
		for n := int32(-2); n < 120; n++ {
			if got := routine[func(int32) int32](t, p, "f")(n); got != inGo(n) {
				t.Fatalf("%d gives %d, want %d", n, got, inGo(n))
			}
		}
	})
}

func TestBreakInAConditionLeavesItsOwnLoop(t *testing.T) {
	m := jit.NewModule("rounds")
	f := m.NewFunction("rounds", jit.Int64)
	rounds := jit.NewVar(jit.Const(f, 0))
	jit.For(f, jit.Const(f, 0), jit.Const(f, 5), 1, func(i jit.Expr[int]) {
		f.While(func() jit.Expr[bool] {
			f.If(rounds.Get().Gt(i), f.Break)
			return jit.Const(f, true)
		}, func() { rounds.Set(rounds.Get().Add(i.Const(1))) })
	})
	f.Return(rounds.Get().Value())
	atEachLevel(t, m, func(t *testing.T, p *jit.Program) {
		if got := routine[func() int](t, p, "rounds")(); got != 5 {
			t.Errorf("got %d, want 5", got)
		}
	})
}

func TestNothingNeedFollowBranchesThatAllReturn(t *testing.T) {
	m := jit.NewModule("sign")
	f := m.NewFunction("sign", jit.Int8, jit.Float64)
	x := jit.As[float64](f.Param(0))
	give := func(n int64) func() { return func() { f.Return(f.Int(jit.Int8, n)) } }
	f.IfElse(x.Lt(x.Const(0)), give(-1), func() { f.IfElse(x.Gt(x.Const(0)), give(1), give(0)) })
	atEachLevel(t, m, func(t *testing.T, p *jit.Program) {
		sign := routine[func(float64) int8](t, p, "sign")
		if got := []int8{sign(-2), sign(math.NaN()), sign(3)}; !slices.Equal(got, []int8{-1, 0, 1}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestSwitchWithBlocksInAnyOrder(t *testing.T) {
	labels := []int64{-128, -1, 0, 1, 2, 3, 4, 5, 7, 127}
	m := jit.NewModule("switch")
	f := m.NewFunction("f", jit.Int64, jit.Int8)
	entry := f.Block()
	otherwise, never := f.NewBlock(), f.NewBlock()
	var cases []jit.Case
	for _, label := range labels {
		// The entry grows while the other blocks are filled.
		f.SetBlock(entry)
		result := f.Mul(f.Convert(f.Param(0), jit.Int64), f.Int(jit.Int64, label+1000))
		cases = append(cases, jit.Case{Value: label, Block: f.NewBlock()})
		f.SetBlock(cases[len(cases)-1].Block)
		f.Return(result)
	}
	f.SetBlock(never)
	f.Unreachable()
	f.SetBlock(otherwise)
	f.Trap()
	f.SetBlock(entry)
	f.Switch(f.Param(0), otherwise, append(cases, jit.Case{Value: 99, Block: never})...)
	atEachLevel(t, m, func(t *testing.T, p *jit.Program) {
		call := routine[func(int8) (int64, error)](t, p, "f")
		for _, label := range labels {
			if got, err := call(int8(label)); got != label*(label+1000) || err != nil {
				t.Errorf("%d gives %d, %v", label, got, err)
			}
		}
		if _, err := call(6); !errors.As(err, new(*jit.Fault)) {
			t.Errorf("the trap gives %v", err)
		}
	})
}

func TestRoutinesCallEachOther(t *testing.T) {
	m := jit.NewModule("calls")
	even, odd := m.NewFunction("even", jit.Bool, jit.Uint8), m.NewFunction("odd", jit.Bool, jit.Uint8)
	for f, other := range map[*jit.Function]*jit.Function{even: odd, odd: even} {
		n := jit.As[uint8](f.Param(0))
		f.If(n.Eq(n.Const(0)), func() { f.Return(f.Bool(f == even)) })
		f.Return(f.CallAddress(jit.Bool, f.AddressOf(other), n.Sub(n.Const(1)).Value()))
	}
	// There are more arguments than registers, of every kind, and the name is one that compilers know.
	vector, mask := jit.Vector(8, jit.Float32), jit.Vector(8, jit.Bool)
	params := slices.Repeat([]jit.Type{jit.Int8, jit.Float64, vector, mask}, 9)
	sum := m.NewFunction("sqrt", vector, params...)
	f := m.NewFunction("f", jit.Float32, jit.Int8)
	total := sum.Zero(vector)
	var args []jit.Value
	for i, t := range params {
		x := sum.Convert(sum.Param(i), jit.Float32)
		total = sum.Add(total, jit.As[float32](x).Mul(jit.Const(sum, float32(i)).Splat(8)).Value())
		arg := f.Splat(f.Param(0), t.Lanes())
		if t == mask {
			args = append(args, f.Lt(arg, f.Int(arg.Type(), 0, 0, 0, -9, -9, -9, -9, -9)))
		} else {
			args = append(args, f.Convert(arg, t))
		}
	}
	sum.Return(total)
	f.Return(f.Reduce(f.Call(sum, args...), f.Add))
	var want float32
	for i, t := range params {
		want += float32(i) * choose[float32](t == mask, 3, -2*8)
	}
	atEachLevel(t, m, func(t *testing.T, p *jit.Program) {
		if isEven := routine[func(uint8) bool](t, p, "even"); !isEven(200) || isEven(201) {
			t.Error("200 is not even, or 201 is")
		}
		if got := routine[func(int8) float32](t, p, "f")(-2); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestPrintf(t *testing.T) {
	var output strings.Builder
	m := jit.NewModule("print")
	m.SetOutput(&output)
	f := m.NewFunction("f", jit.Void, jit.Int8)
	x := f.Param(0)
	lanes := f.Convert(f.Add(f.Splat(x, 3), f.Int(jit.Vector(3, jit.Int8), 0, 1, 2)), jit.Float32)
	f.Printf("%v %v %.1f %v %#x",
		x, f.Convert(x, jit.Uint16), lanes, f.Lt(lanes, f.Zero(lanes.Type())), f.Uint(jit.Pointer, 255))
	f.Printf(".")
	f.Return()
	atEachLevel(t, m, func(t *testing.T, p *jit.Program) {
		output.Reset()
		routine[func(int8)](t, p, "f")(-1)
		if want := "-1 65535 [-1.0 0.0 1.0] [true false false] 0xff."; output.String() != want {
			t.Errorf("got %q, want %q", &output, want)
		}
	})
}

func TestTypedOperationsAreThoseOfTheBuilder(t *testing.T) {
	type ints = jit.Expr[int32]
	var s suite
	typed := func(name string, op func(x, y ints) ints, want func(x, y int32) int32) {
		binary(&s, name, func(_ *function, x, y jit.Value) jit.Value {
			return op(jit.As[int32](x), jit.As[int32](y)).Value()
		}, want)
	}
	typed("bits", func(x, y ints) ints { return x.And(y).Shl(x.Const(3)).Or(y.Not().Shr(x.Const(9))).Xor(x.Abs()) },
		func(x, y int32) int32 { return (x&y<<3 | ^y>>9) ^ max(x, -x) })
	typed("arithmetic", func(x, y ints) ints { return x.Const(5).Sub(x).Div(y.Max(y.Const(1))).Min(y).Neg() },
		func(x, y int32) int32 { return -min((5-x)/max(y, 1), y) })
	typed("choices", func(x, y ints) ints {
		return jit.Select(x.Le(y).And(x.Ne(y.Const(7))), x.Const(1), jit.Convert[int32](x.Ge(y.Const(2))).Add(y))
	}, func(x, y int32) int32 { return choose(x <= y && x != 7, 1, choose[int32](x >= 2, 1, 0)+y) })
	typed("floats",
		func(x, _ ints) ints { return jit.Convert[int32](jit.Convert[float32](x).Abs().Sqrt().Floor()) },
		func(x, _ int32) int32 { return int32(float32(math.Sqrt(math.Abs(float64(float32(x)))))) })
	onVectors(&s, "lanes", 4, func(_ *function, a, b jit.Value) jit.Value {
		x, y := jit.As[int32](a), jit.As[int32](b)
		v := jit.NewVar(y)
		v.Set(jit.Select(jit.All(x.Lt(y)), x.Sum(), jit.Select(jit.Any(x.Lt(y)), x.Extract(1), y.Extract(2))))
		return v.Get().Value()
	}, func(x, y []int32) []int32 {
		below := []bool{x[0] < y[0], x[1] < y[1], x[2] < y[2], x[3] < y[3]}
		lane := choose(slices.Contains(below, true), x[1], y[2])
		lane = choose(slices.Contains(below, false), lane, x[0]+x[1]+x[2]+x[3])
		return []int32{lane, lane, lane, lane}
	})
	s.run(t)
}

func TestBuildersAreIndependent(t *testing.T) {
	shared := sums()
	var group sync.WaitGroup
	for worker := range 8 {
		group.Go(func() {
			for n := range 50 {
				m := jit.NewModule(fmt.Sprint(worker))
				f := m.NewFunction("f", jit.Int64)
				sum := jit.NewVar(jit.Const(f, worker))
				for range n {
					f.If(jit.Const(f, true), func() { sum.Set(sum.Get().Add(jit.Const(f, 2))) })
				}
				f.Return(sum.Get().Value())
				level := jit.SetLevel(levels[n%len(levels)])
				if got := routine[func() int](t, compile(t, m, level), "f")(); got != worker+2*n {
					t.Errorf("got %d, want %d", got, worker+2*n)
				}
				if got, _ := begin[int32](t, compile(t, shared, level), "sums", []int32{7}).Await(); got != 7 {
					t.Errorf("the shared module gives %d, want 7", got)
				}
			}
		})
	}
	group.Wait()
}
