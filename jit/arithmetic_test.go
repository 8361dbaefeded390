package jit_test

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"testing"

	"example.com/sz/jit"
)

type (
	function = jit.Function
	integer  interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
	float  interface{ float32 | float64 }
	number interface{ integer | float }
)

// forEachType runs a suite for each, so that no module is very large.
func forEachType(t *testing.T, fills map[jit.Type]func(*suite)) {
	for typ, fill := range fills {
		t.Run(typ.String(), func(t *testing.T) {
			t.Parallel()
			var s suite
			fill(&s)
			s.run(t)
		})
	}
}

func TestArithmeticMatchesGo(t *testing.T) {
	forEachType(t, map[jit.Type]func(*suite){
		jit.Int8: integers[int8], jit.Int16: integers[int16], jit.Int32: integers[int32], jit.Int64: integers[int64],
		jit.Uint8: integers[uint8], jit.Uint16: integers[uint16], jit.Uint32: integers[uint32],
		jit.Uint64: integers[uint64], jit.Float32: floats[float32], jit.Float64: floats[float64], jit.Bool: bools,
	})
}

func TestConversionsMatchGo(t *testing.T) {
	forEachType(t, map[jit.Type]func(*suite){
		jit.Int8: conversions[int8], jit.Int16: conversions[int16], jit.Int32: conversions[int32],
		jit.Int64: conversions[int64], jit.Uint8: conversions[uint8], jit.Uint16: conversions[uint16],
		jit.Uint32: conversions[uint32], jit.Uint64: conversions[uint64],
		jit.Float32: conversions[float32], jit.Float64: conversions[float64],
	})
}

func choose[T any](condition bool, x, y T) T {
	if condition {
		return x
	}
	return y
}

func numbers[T number](s *suite) {
	binary(s, "Add", (*function).Add, func(x, y T) T { return x + y })
	binary(s, "Sub", (*function).Sub, func(x, y T) T { return x - y })
	binary(s, "Mul", (*function).Mul, func(x, y T) T { return x * y })
	unary(s, "Neg", (*function).Neg, func(x T) T { return -x })
	binary(s, "Min", (*function).Min, func(x, y T) T { return choose(x < y, x, y) })
	binary(s, "Max", (*function).Max, func(x, y T) T { return choose(x > y, x, y) })
	binary(s, "Minimum", (*function).Minimum, func(x, y T) T { return min(x, y) })
	binary(s, "Maximum", (*function).Maximum, func(x, y T) T { return max(x, y) })
	binary(s, "Eq", (*function).Eq, func(x, y T) bool { return x == y })
	binary(s, "Ne", (*function).Ne, func(x, y T) bool { return x != y })
	binary(s, "Lt", (*function).Lt, func(x, y T) bool { return x < y })
	binary(s, "Le", (*function).Le, func(x, y T) bool { return x <= y })
	binary(s, "Gt", (*function).Gt, func(x, y T) bool { return x > y })
	binary(s, "Ge", (*function).Ge, func(x, y T) bool { return x >= y })
	add(s, "Select", 3, func(f *function, x, y, z jit.Value) jit.Value { return f.Select(f.Lt(x, z), y, z) },
		func(x, y, z T) []T { return []T{choose(x < z, y, z)} })
}

func relation[T number](s *suite, r jit.Relation) {
	binary(s, fmt.Sprint("Compare ", r), func(f *function, x, y jit.Value) jit.Value { return f.Compare(x, r, y) },
		func(x, y T) bool {
			return r&choose(x < y, jit.Below, choose(x > y, jit.Above, choose(x == y, jit.Equal, jit.Unordered))) != 0
		})
}

func width[T number]() int { return 8 * jit.TypeFor[T]().Size() }

func bounds[T integer]() (least, greatest T) {
	if jit.TypeFor[T]().IsSigned() {
		least = 1 << (width[T]() - 1)
	}
	return least, ^least
}

func exactly[T integer](x T) *big.Int {
	if x < 0 {
		return big.NewInt(int64(x))
	}
	return new(big.Int).SetUint64(uint64(x))
}

func nearest[T integer](x *big.Int) T {
	switch least, greatest := bounds[T](); {
	case x.Cmp(exactly(least)) < 0:
		return least
	case x.Cmp(exactly(greatest)) > 0:
		return greatest
	case x.Sign() < 0:
		return T(x.Int64())
	}
	return T(x.Uint64())
}

func integers[T integer](s *suite) {
	numbers[T](s)
	bitwise[T](s)
	for _, r := range []jit.Relation{jit.Unordered, jit.Unordered | jit.Above, jit.Below | jit.Equal | jit.Above} {
		relation[T](s, r)
	}
	binary(s, "Div", (*function).Div, func(x, y T) T { return choose(y == 0, 0, x/choose(y == 0, 1, y)) })
	binary(s, "Rem", (*function).Rem, func(x, y T) T { return choose(y == 0, x, x%choose(y == 0, 1, y)) })
	if jit.TypeFor[T]().IsSigned() {
		unary(s, "Abs", (*function).Abs, func(x T) T { return max(x, -x) })
	}
	binary(s, "AddSat", (*function).AddSat,
		func(x, y T) T { return nearest[T](new(big.Int).Add(exactly(x), exactly(y))) })
	binary(s, "SubSat", (*function).SubSat,
		func(x, y T) T { return nearest[T](new(big.Int).Sub(exactly(x), exactly(y))) })
	binary(s, "MulHigh", (*function).MulHigh, func(x, y T) T {
		product := new(big.Int).Mul(exactly(x), exactly(y))
		return nearest[T](product.Rsh(product, uint(width[T]())))
	})
	binary(s, "Mask", func(f *function, x, y jit.Value) jit.Value { return f.Mask(f.Lt(x, y), x.Type()) },
		func(x, y T) T { return choose(x < y, ^T(0), 0) })
}

func bitwise[T integer](s *suite) {
	n := width[T]()
	unsigned := func(x T) uint64 { return uint64(x) << (64 - n) >> (64 - n) }
	count := func(y T) int { return int(y) & (n - 1) }
	binary(s, "And", (*function).And, func(x, y T) T { return x & y })
	binary(s, "Or", (*function).Or, func(x, y T) T { return x | y })
	binary(s, "Xor", (*function).Xor, func(x, y T) T { return x ^ y })
	unary(s, "Not", (*function).Not, func(x T) T { return ^x })
	binary(s, "Shl", (*function).Shl, func(x, y T) T { return x << count(y) })
	binary(s, "Shr", (*function).Shr, func(x, y T) T { return x >> count(y) })
	binary(s, "RotateLeft", (*function).RotateLeft,
		func(x, y T) T { return x<<count(y) | T(unsigned(x)>>(n-count(y))) })
	unary(s, "OnesCount", (*function).OnesCount, func(x T) T { return T(bits.OnesCount64(unsigned(x))) })
	unary(s, "LeadingZeros", (*function).LeadingZeros, func(x T) T { return T(n - bits.Len64(unsigned(x))) })
	unary(s, "TrailingZeros", (*function).TrailingZeros,
		func(x T) T { return T(min(n, bits.TrailingZeros64(uint64(x)))) })
	unary(s, "ReverseBits", (*function).ReverseBits, func(x T) T { return T(bits.Reverse64(uint64(x)) >> (64 - n)) })
	unary(s, "ReverseBytes", (*function).ReverseBytes,
		func(x T) T { return T(bits.ReverseBytes64(uint64(x)) >> (64 - n)) })
}

// fused is x*y + z, rounded once.
func fused[T float](x, y, z T) T {
	result := math.FMA(float64(x), float64(y), float64(z))
	if width[T]() == 64 || result == 0 || math.IsNaN(result) || math.IsInf(result, 0) {
		return T(result)
	}
	const enoughBits = 1000
	exact := new(big.Float).SetPrec(enoughBits).SetFloat64(float64(x) * float64(y))
	rounded, _ := exact.Add(exact, big.NewFloat(float64(z))).Float32()
	return T(rounded)
}

func unfused[T float](x, y, z T) T {
	return T(x*y) + z //nolint:unconvert // it keeps Go from fusing the two
}

func floats[T float](s *suite) {
	numbers[T](s)
	for r := range 2 * jit.Unordered {
		relation[T](s, r)
	}
	as := func(op func(float64) float64) func(T) T { return func(x T) T { return T(op(float64(x))) } }
	binary(s, "Div", (*function).Div, func(x, y T) T { return x / y })
	binary(s, "Rem", (*function).Rem, func(x, y T) T { return T(math.Mod(float64(x), float64(y))) })
	binary(s, "CopySign", (*function).CopySign, func(x, y T) T { return T(math.Copysign(float64(x), float64(y))) })
	unary(s, "Abs", (*function).Abs, as(math.Abs))
	unary(s, "Sqrt", (*function).Sqrt, as(math.Sqrt))
	unary(s, "Floor", (*function).Floor, as(math.Floor))
	unary(s, "Ceil", (*function).Ceil, as(math.Ceil))
	unary(s, "Trunc", (*function).Trunc, as(math.Trunc))
	unary(s, "Round", (*function).Round, as(math.Round))
	unary(s, "RoundToEven", (*function).RoundToEven, as(math.RoundToEven))
	add(s, "FMA", 3, (*function).FMA, func(x, y, z T) []T { return []T{fused(x, y, z)} })
	add(s, "MulAdd", 3, (*function).MulAdd, func(x, y, z T) []T { return []T{fused(x, y, z), unfused(x, y, z)} })
	add(s, "Mul and Add", 3, func(f *function, x, y, z jit.Value) jit.Value { return f.Add(f.Mul(x, y), z) },
		func(x, y, z T) []T { return []T{unfused(x, y, z)} })
}

func bools(s *suite) {
	binary(s, "And", (*function).And, func(x, y bool) bool { return x && y })
	binary(s, "Or", (*function).Or, func(x, y bool) bool { return x || y })
	binary(s, "Xor", (*function).Xor, func(x, y bool) bool { return x != y })
	binary(s, "Eq", (*function).Eq, func(x, y bool) bool { return x == y })
	binary(s, "Lt", (*function).Lt, func(x, y bool) bool { return !x && y })
	unary(s, "Not", (*function).Not, func(x bool) bool { return !x })
	unary(s, "Variable", func(f *function, x jit.Value) jit.Value { return f.Variable(x).Get() },
		func(x bool) bool { return x })
	add(s, "Select", 3, (*function).Select, func(x, y, z bool) []bool { return []bool{choose(x, y, z)} })
	unary(s, "Convert", convertTo[int8], func(x bool) int8 { return choose[int8](x, 1, 0) })
	unary(s, "Convert", convertTo[uint64], func(x bool) uint64 { return choose[uint64](x, 1, 0) })
	unary(s, "Convert", convertTo[float32], func(x bool) float32 { return choose[float32](x, 1, 0) })
}

func convertTo[R number](f *function, x jit.Value) jit.Value { return f.Convert(x, jit.TypeFor[R]()) }

func conversions[T number](s *suite) {
	toInteger[T, int8](s)
	toInteger[T, int16](s)
	toInteger[T, int32](s)
	toInteger[T, int64](s)
	toInteger[T, uint8](s)
	toInteger[T, uint16](s)
	toInteger[T, uint32](s)
	toInteger[T, uint64](s)
	unary(s, "Convert", convertTo[float32], func(x T) float32 { return float32(x) })
	unary(s, "Convert", convertTo[float64], func(x T) float64 { return float64(x) })
}

// whole is a number without its fraction. An infinity is very large, and a NaN is nil.
func whole[T number](x T) *big.Int {
	switch t := jit.TypeFor[T](); {
	case t.IsSigned():
		return exactly(int64(x))
	case t.IsInteger():
		return exactly(uint64(x))
	case math.IsNaN(float64(x)):
		return nil
	}
	result, _ := big.NewFloat(min(max(float64(x), -math.MaxFloat64), math.MaxFloat64)).Int(nil)
	return result
}

func toInteger[T number, R integer](s *suite) {
	add(s, "Convert", 1, func(f *function, x, _, _ jit.Value) jit.Value { return convertTo[R](f, x) },
		func(x, _, _ T) []R {
			if n := whole(x); jit.TypeFor[T]().IsFloat() && (n == nil || exactly(nearest[R](n)).Cmp(n) != 0) {
				return nil
			}
			return []R{R(x)}
		})
	unary(s, "ConvertSat", func(f *function, x jit.Value) jit.Value { return f.ConvertSat(x, jit.TypeFor[R]()) },
		func(x T) R {
			if n := whole(x); n != nil {
				return nearest[R](n)
			}
			return 0
		})
}

func TestBitcastKeepsTheBits(t *testing.T) {
	var s suite
	bitcast := func(t jit.Type) func(*function, jit.Value) jit.Value {
		return func(f *function, x jit.Value) jit.Value { return f.Bitcast(x, jit.Vector(x.Type().Lanes(), t)) }
	}
	unary(&s, "Bitcast", bitcast(jit.Uint32), math.Float32bits)
	unary(&s, "Bitcast", bitcast(jit.Uint64), math.Float64bits)
	unary(&s, "Bitcast", bitcast(jit.Float32), math.Float32frombits)
	unary(&s, "Bitcast", bitcast(jit.Float64), math.Float64frombits)
	unary(&s, "Bitcast", bitcast(jit.Int16), func(x uint16) int16 { return int16(x) })
	unary(&s, "through bytes", func(f *function, x jit.Value) jit.Value {
		bytes := f.Bitcast(x, jit.Vector(x.Type().Size(), jit.Uint8))
		return f.Bitcast(f.Add(bytes, bytes), x.Type())
	}, func(x uint32) uint32 { return x & 0x7f7f7f7f << 1 })
	s.run(t)
}
