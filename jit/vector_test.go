package jit_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/sz/jit"
)

var vectorLengths = []int{1, 2, 3, 4, 8, 16, 21, 64}

func TestVectors(t *testing.T) {
	forEachType(t, map[jit.Type]func(*suite){
		jit.Int8: vectors[int8], jit.Uint16: vectors[uint16], jit.Int32: vectors[int32], jit.Uint64: vectors[uint64],
		jit.Float32: vectors[float32], jit.Float64: vectors[float64],
	})
}

// onVectors checks an operation on two vectors of small whole numbers, whose result has any length.
func onVectors[T number, R jit.Scalar](s *suite, name string, lanes int, build binaryOp, want func(x, y []T) []R) {
	name = fmt.Sprintf("%s, %d lanes", name, lanes)
	s.builds = append(s.builds, func(m *jit.Module) {
		f := m.NewFunction(name, jit.Void, jit.Pointer, jit.Pointer, jit.Pointer)
		t := jit.Vector(lanes, jit.TypeFor[T]())
		f.Store(f.Param(2), build(f, f.Load(t, f.Param(0)), f.Load(t, f.Param(1))))
		f.Return()
	})
	s.checks = append(s.checks, func(t *testing.T, p *jit.Program) {
		call := routine[func(x, y *T, got *R)](t, p, name)
		random := rand.New(rand.NewPCG(3, 4))
		x, y := make([]T, lanes), make([]T, lanes)
		for round := range 8 {
			// In the first round all of x is below y, and in the second above.
			for i := range x {
				x[i], y[i] = T(random.IntN(100))-20, T(random.IntN(100))-20
				if round < 2 && x[i] < y[i] != (round == 0) {
					x[i], y[i] = y[i], x[i]
				}
			}
			wanted := want(x, y)
			got := make([]R, len(wanted))
			call(&x[0], &y[0], &got[0])
			if !slices.Equal(got, wanted) {
				t.Fatalf("%s: %v, %v gives %v, want %v", name, x, y, got, wanted)
			}
		}
	})
}

func vectors[T number](s *suite) {
	for _, n := range vectorLengths {
		movingLanes[T](s, n)
		acrossLanes[T](s, n)
	}
}

func movingLanes[T number](s *suite, n int) {
	onVectors(s, "Splat", n, func(f *function, x, _ jit.Value) jit.Value { return f.Splat(f.Extract(x, n-1), n) },
		func(x, _ []T) []T { return slices.Repeat(x[n-1:], n) })
	onVectors(s, "Insert", n,
		func(f *function, x, y jit.Value) jit.Value { return f.Insert(x, n/2, f.Extract(y, n/3)) },
		func(x, y []T) []T { return slices.Replace(slices.Clone(x), n/2, n/2+1, y[n/3]) })
	random := rand.New(rand.NewPCG(uint64(n), 5))
	for _, length := range []int{1, 5, 8} {
		lanes := make([]int, length)
		for i := range lanes {
			lanes[i] = random.IntN(2 * n)
		}
		onVectors(s, fmt.Sprint("Shuffle ", lanes), n,
			func(f *function, x, y jit.Value) jit.Value { return f.Shuffle(x, y, lanes...) },
			func(x, y []T) (picked []T) {
				for _, lane := range lanes {
					picked = append(picked, slices.Concat(x, y)[lane])
				}
				return picked
			})
	}
	onVectors(s, "Select by a scalar", n,
		func(f *function, x, y jit.Value) jit.Value { return f.Select(f.Extract(f.Lt(x, y), 0), x, y) },
		func(x, y []T) []T { return choose(x[0] < y[0], x, y) })
	if jit.TypeFor[T]().IsInteger() {
		onVectors(s, "Shl by a scalar", n,
			func(f *function, x, y jit.Value) jit.Value { return f.Shl(x, f.Convert(f.Extract(y, 0), jit.Uint8)) },
			func(x, y []T) (shifted []T) {
				for _, lane := range x {
					shifted = append(shifted, T(uint64(lane)<<(int(y[0])&(width[T]()-1))))
				}
				return shifted
			})
	}
}

func acrossLanes[T number](s *suite, n int) {
	below := func(x, y []T) (mask uint64) {
		for i := range x {
			mask |= choose[uint64](x[i] < y[i], 1<<i, 0)
		}
		return mask
	}
	onVectors(s, "SignBits of a mask", n, func(f *function, x, y jit.Value) jit.Value { return f.SignBits(f.Lt(x, y)) },
		func(x, y []T) []uint64 { return []uint64{below(x, y)} })
	onVectors(s, "SignBits", n, func(f *function, x, _ jit.Value) jit.Value { return f.SignBits(x) },
		func(x, _ []T) []uint64 {
			// The inputs are small, so those that are not have wrapped around.
			return []uint64{below(x, make([]T, n)) | below(slices.Repeat([]T{100}, n), x)}
		})
	onVectors(s, "Any", n, func(f *function, x, y jit.Value) jit.Value { return f.Any(f.Lt(x, y)) },
		func(x, y []T) []bool { return []bool{below(x, y) != 0} })
	onVectors(s, "All", n, func(f *function, x, y jit.Value) jit.Value { return f.All(f.Lt(x, y)) },
		func(x, y []T) []bool { return []bool{below(x, y) == 1<<n-1} })
	onVectors(s, "Reduce by Max", n, func(f *function, x, _ jit.Value) jit.Value { return f.Reduce(x, f.Max) },
		func(x, _ []T) []T { return []T{slices.Max(x)} })
	onVectors(s, "Reduce by Add", n, func(f *function, x, _ jit.Value) jit.Value { return f.Reduce(x, f.Add) },
		func(x, _ []T) []T {
			var sum T
			for _, lane := range x {
				sum += lane
			}
			return []T{sum}
		})
}
