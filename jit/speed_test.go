package jit_test

import (
	"fmt"
	"testing"

	"example.com/sz/jit"
)

// buildRounds builds about 20 instructions in two blocks for each round, in both layers.
func buildRounds(rounds int) *jit.Module {
	m := jit.NewModule("rounds")
	f := m.NewFunction("f", jit.Int32, jit.Pointer, jit.Int32)
	array := jit.AsPtr[int32](f.Param(0))
	sum := jit.NewVar(jit.As[int32](f.Param(1)))
	for i := range rounds {
		x := array.Load(jit.Const(f, i)).Mul(sum.Get()).Xor(jit.Const(f, int32(i)))
		y := f.Shr(f.Add(x.Value(), f.Param(1)), f.Int(jit.Int32, 3))
		f.If(x.Lt(jit.As[int32](y)), func() {
			f.Store(f.Index(jit.Int32, f.Param(0), f.And(y, f.Int(jit.Int32, 15))), y)
			sum.Set(sum.Get().Sub(x).Add(x.Const(1)))
		})
	}
	f.Return(sum.Get().Value())
	return m
}

func TestBuildingAllocatesNothingForAnInstruction(t *testing.T) {
	// The buffers grow by doubling, and only if no earlier module has left its own.
	const rounds, most = 2000, 200
	if got := testing.AllocsPerRun(1, func() { buildRounds(rounds) }); got > most {
		t.Errorf("%d rounds take %v allocations", rounds, got)
	}
}

// BenchmarkBuild times a module from its first call to its code.
func BenchmarkBuild(b *testing.B) {
	for _, rounds := range []int{5, 500} {
		for _, level := range levels {
			b.Run(fmt.Sprintf("%d instructions/%v", 20*rounds, level), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					must(buildRounds(rounds).Compile(jit.SetLevel(level))).Close()
				}
			})
		}
	}
}
