// This file checks an operation against a Go function: on scalars and vectors, on operands from memory and on
// constants, for each host and at each level.

package jit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"example.com/sz/jit"
)

// A builder adds an operation. It may ignore operands.
type builder func(f *jit.Function, x, y, z jit.Value) jit.Value

// A suite is checks that share a module.
type suite struct {
	builds []func(m *jit.Module)
	checks []func(t *testing.T, p *jit.Program)
}

func (s *suite) run(t *testing.T) {
	onEachHost(t, func(m *jit.Module) {
		for _, build := range s.builds {
			build(m)
		}
	}, func(t *testing.T, p *jit.Program) {
		for _, check := range s.checks {
			check(t, p)
		}
	})
}

// edges is the values of a type at which operations tend to go wrong.
func edges[T jit.Scalar]() (values []T) {
	add := func(bits uint64) { values = append(values, *(*T)(unsafe.Pointer(&bits))) }
	t := jit.TypeFor[T]()
	floats := []float64{
		0, 0.49999997, 0.5, 1, 1.5, 2.5, 7.3, 127.5, 128, 255.9, 256, 32768, 65536, 1<<23 + 1, 1 << 31, 1 << 32,
		1<<52 + 1, 1 << 63, 1 << 64, 1e-40, math.MaxFloat32, math.Inf(1),
	}
	switch top := uint64(1) << (8*t.Size() - 1); {
	case t == jit.Bool:
		add(0)
		add(1)
	case t.IsInteger():
		for _, bits := range []uint64{0, 1, 2, 7, 33, 127, 255, 256, 0x8001, top - 1, top, 0x1234_5678_9abc_def1} {
			add(bits)
			add(-bits)
		}
	default:
		for _, x := range append(floats, math.NaN()) {
			bits := math.Float64bits(x)
			if t == jit.Float32 {
				bits = uint64(math.Float32bits(float32(x)))
			}
			add(bits)
			add(bits | top)
		}
	}
	return values
}

// laneCounts has a scalar, a length that fills no register, and the usual ones. All divide laneMultiple.
var laneCounts = []int{1, 3, 4, 8, 16}

const laneMultiple = 48

// operands has all pairs of edges in x and y, and then random ones.
func operands[T jit.Scalar]() (x, y, z []T) {
	values := edges[T]()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() T {
		if jit.TypeFor[T]() == jit.Bool {
			return values[random.IntN(len(values))]
		}
		bits := random.Uint64()
		return *(*T)(unsafe.Pointer(&bits))
	}
	for _, a := range values {
		for _, b := range values {
			x, y = append(x, a), append(y, b)
			z = append(z, values[random.IntN(len(values))])
		}
	}
	for n := 0; n < 2*laneMultiple || len(x)%laneMultiple != 0; n++ {
		x, y = append(x, pick()), append(y, pick())
		z = append(z, pick())
	}
	return x, y, z
}

// same tells 0 from -0, and takes all NaNs as one.
func same[T jit.Scalar](a, b T) bool {
	var bits [2]uint64
	*(*T)(unsafe.Pointer(&bits[0])) = a
	*(*T)(unsafe.Pointer(&bits[1])) = b
	isNaN := func(x, self T) bool { return x != self }
	return bits[0] == bits[1] || isNaN(a, a) && isNaN(b, b)
}

// A reference is what Go makes of an operation. It may allow several results, or with none any.
type reference[T, R jit.Scalar] func(x, y, z T) []R

// A check is one of an operation from T to R.
type check[T, R jit.Scalar] struct {
	*suite
	name  string
	build builder
	want  reference[T, R]
}

// add adds the checks of an operation to a suite.
func add[T, R jit.Scalar](s *suite, name string, arity int, build builder, want reference[T, R]) {
	c := check[T, R]{s, fmt.Sprintf("%s of %T to %T", name, *new(T), *new(R)), build, want}
	x, y, z := operands[T]()
	c.folded(x, y, z)
	values := edges[T]()
	// y starts with the edges, and ends with random values.
	few := slices.Concat(y[:len(values)], y[len(y)-2*laneMultiple+len(values):])
	if arity == 1 {
		c.inLoops(laneCounts, few, few, few, false)
		return
	}
	c.inLoops(laneCounts, x, y, z, false)
	// The builder, the optimiser and the back end all treat constants specially.
	for _, i := range []int{0, 3, 6, len(values) - 4} {
		if i >= 0 && i < len(values) {
			c.inLoops([]int{1, 8}, few, slices.Repeat(values[i:i+1], len(few)), z, true)
		}
	}
}

func (c check[T, R]) expect(routineName string, x, y, z []T, call func(p *jit.Program, t *testing.T, got []R)) {
	wanted := make([][]R, len(x))
	for i := range x {
		wanted[i] = c.want(x[i], y[i], z[i])
	}
	c.checks = append(c.checks, func(t *testing.T, p *jit.Program) {
		got := make([]R, len(x))
		call(p, t, got)
		for i, want := range wanted {
			if len(want) > 0 && !slices.ContainsFunc(want, func(r R) bool { return same(r, got[i]) }) {
				t.Errorf("%s: %v, %v, %v gives %v, want %v", routineName, x[i], y[i], z[i], got[i], want)
				return
			}
		}
	})
}

func (c check[T, R]) inLoops(laneCounts []int, x, y, z []T, isYConstant bool) {
	for _, lanes := range laneCounts {
		name := fmt.Sprintf("%s, %d lanes, #%d", c.name, lanes, len(c.builds))
		c.builds = append(c.builds, func(m *jit.Module) {
			f := m.NewFunction(name, jit.Void, jit.Pointer, jit.Pointer, jit.Pointer, jit.Pointer, jit.Int64)
			jit.For(f, jit.Const(f, 0), jit.As[int](f.Param(4)), lanes, func(i jit.Expr[int]) {
				load := func(param int) jit.Value { return jit.AsPtr[T](f.Param(param)).LoadVector(i, lanes).Value() }
				second := jit.Const(f, y[0]).Splat(lanes).Value()
				if !isYConstant {
					second = load(1)
				}
				jit.AsPtr[R](f.Param(3)).Store(i, jit.As[R](c.build(f, load(0), second, load(2))))
			})
			f.Return()
		})
		c.expect(name, x, y, z, func(p *jit.Program, t *testing.T, got []R) {
			routine[func(x, y, z *T, got []R)](t, p, name)(&x[0], &y[0], &z[0], got)
		})
	}
}

// folded checks the operation on some constants, as scalars and as one vector.
func (c check[T, R]) folded(x, y, z []T) {
	const n, lanes = 12, 4
	sample := func(all []T) (some []T) {
		for i := range n {
			some = append(some, all[(i*131+len(c.builds))%len(all)])
		}
		return some
	}
	x, y = sample(x), sample(y)
	z = sample(z)
	name := c.name + ", folded"
	c.builds = append(c.builds, func(m *jit.Module) {
		f := m.NewFunction(name, jit.Void, jit.Pointer)
		store := func(from, to int) {
			constant := func(all []T) jit.Value { return jit.Const(f, all[from:to]...).Value() }
			result := c.build(f, constant(x), constant(y), constant(z))
			jit.AsPtr[R](f.Param(0)).Store(jit.Const(f, from), jit.As[R](result))
		}
		store(0, lanes)
		for i := lanes; i < n; i++ {
			store(i, i+1)
		}
		f.Return()
	})
	c.expect(name, x, y, z, func(p *jit.Program, t *testing.T, got []R) { routine[func(*R)](t, p, name)(&got[0]) })
}

func unary[T, R jit.Scalar](s *suite, name string, op func(*jit.Function, jit.Value) jit.Value, want func(x T) R) {
	add(s, name, 1, func(f *jit.Function, x, _, _ jit.Value) jit.Value { return op(f, x) },
		func(x, _, _ T) []R { return []R{want(x)} })
}

type binaryOp = func(f *jit.Function, x, y jit.Value) jit.Value

func binary[T, R jit.Scalar](s *suite, name string, op binaryOp, want func(x, y T) R) {
	add(s, name, 2, func(f *jit.Function, x, y, _ jit.Value) jit.Value { return op(f, x, y) },
		func(x, y, _ T) []R { return []R{want(x, y)} })
}
