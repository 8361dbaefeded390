package sksl_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"golang.org/x/sys/cpu"

	"example.com/sz/sksl"
)

// A domain picks an argument.
type domain func(*rand.Rand) float64

func between(low, high float64) domain {
	return func(r *rand.Rand) float64 { return low + (high-low)*r.Float64() }
}

// powersOfTwo picks magnitudes evenly.
func powersOfTwo(low, high float64) domain {
	return func(r *rand.Rand) float64 { return math.Exp2(between(low, high)(r)) }
}

func ofX(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

// The bounds are those in the package's comment.
var approximations = []struct {
	call     string
	exact    func(x, y float64) float64
	x        domain
	bound    float64
	relative bool
	reduces  bool // by a multiple of pi, which needs FMA to be exact
}{
	{call: "sin(x)", exact: ofX(math.Sin), x: between(-4, 4), bound: 2e-7, reduces: true},
	{call: "sin(x)", exact: ofX(math.Sin), x: between(-1e4, 1e4), bound: 2e-7, reduces: true},
	{call: "cos(x)", exact: ofX(math.Cos), x: between(-4, 4), bound: 2e-7, reduces: true},
	{call: "cos(x)", exact: ofX(math.Cos), x: between(-1e4, 1e4), bound: 2e-7, reduces: true},
	{call: "tan(x)", exact: ofX(math.Tan), x: between(-1.3, 1.3), bound: 1e-6},
	{call: "asin(x)", exact: ofX(math.Asin), x: between(-1, 1), bound: 4e-7},
	{call: "acos(x)", exact: ofX(math.Acos), x: between(-1, 1), bound: 4e-7},
	{call: "atan(x)", exact: ofX(math.Atan), x: powersOfTwo(-20, 20), bound: 6e-7},
	{call: "atan(y, x)", exact: func(x, y float64) float64 { return math.Atan2(y, x) }, x: between(-3, 3), bound: 6e-7},
	{call: "exp2(x)", exact: ofX(math.Exp2), x: between(-126, 127.99), bound: 2e-7, relative: true},
	{call: "exp(x)", exact: ofX(math.Exp), x: between(-10, 10), bound: 1e-6, relative: true},
	{call: "log2(x)", exact: ofX(math.Log2), x: powersOfTwo(-126, 127), bound: 2e-7},
	{call: "log2(x)", exact: ofX(math.Log2), x: between(0.25, 4), bound: 2e-7},
	{call: "log(x)", exact: ofX(math.Log), x: powersOfTwo(-10, 10), bound: 2e-7},
	{call: "pow(x, y)", exact: math.Pow, x: powersOfTwo(-5, 5), bound: 2e-6, relative: true},
	{call: "pow(x, 24)", exact: ofX(power24), x: between(0.75, 1.3), bound: 2e-6},
	{call: "sinh(x)", exact: ofX(math.Sinh), x: between(-10, 10), bound: 1e-6},
	{call: "cosh(x)", exact: ofX(math.Cosh), x: between(-10, 10), bound: 1e-6},
	{call: "tanh(x)", exact: ofX(math.Tanh), x: between(-10, 10), bound: 1e-6},
	{call: "asinh(x)", exact: ofX(math.Asinh), x: between(-4, 4), bound: 4e-7},
	{call: "asinh(x)", exact: ofX(math.Asinh), x: powersOfTwo(-20, 100), bound: 4e-7},
	{call: "acosh(x)", exact: ofX(math.Acosh), x: powersOfTwo(0, 30), bound: 4e-7},
	{call: "atanh(x)", exact: ofX(math.Atanh), x: between(-0.9999, 0.9999), bound: 4e-7},
	{call: "inversesqrt(x)", exact: ofX(inverseSqrt), x: powersOfTwo(-100, 100), bound: 2e-7, relative: true},
	{call: "degrees(radians(x))", exact: ofX(identity), x: between(-360, 360), bound: 2e-7},
	{call: "toLinearSrgb(half3(x)).r", exact: ofX(toLinear), x: between(-1, 1), bound: 1e-6},
	{call: "fromLinearSrgb(toLinearSrgb(half3(x))).r", exact: ofX(identity), x: between(-1, 1), bound: 1e-6},
}

func identity(x float64) float64    { return x }
func power24(x float64) float64     { return math.Pow(x, 24) }
func inverseSqrt(x float64) float64 { return 1 / math.Sqrt(x) }

func toLinear(x float64) float64 {
	if math.Abs(x) < 0.04045 {
		return x / 12.92
	}
	return math.Copysign(math.Pow((math.Abs(x)+0.055)/1.055, 2.4), x)
}

// TestAccuracy measures the built-in functions against Go's, and with -v prints the worst error of each. y is between
// -2 and 2.
func TestAccuracy(t *testing.T) {
	const samples = 40000
	hasFMA := runtime.GOARCH != "amd64" || cpu.X86.HasFMA
	for _, a := range approximations {
		r := rand.New(rand.NewPCG(1, 2))
		inputs := make([]sksl.Color, samples)
		for i := range inputs {
			inputs[i] = sksl.Color{R: float32(a.x(r)), G: float32(between(-2, 2)(r))}
		}
		feed := sksl.Callback(func(x, _ int, c *sksl.Color) { *c = inputs[x] })
		filter := compile(t, fmt.Sprintf("half4 main(half4 c) { float x = c.r, y = c.g; return half4(%s); }", a.call))
		scalar, vector := colors(t, samples, 1, feed, filter), colors(t, samples, 0, feed, filter)

		worst := 0.0
		for i, input := range inputs {
			x, y := float64(input.R), float64(input.G)
			want := a.exact(x, y)
			scale := math.Abs(want)
			if !a.relative {
				scale = max(scale, 1)
			}
			bound := a.bound
			if a.reduces && !hasFMA {
				bound += 6e-8 * math.Abs(x)
			}
			deviation := math.Abs(float64(vector[i].R)-want) / scale
			if !(deviation <= bound) || scalar[i] != vector[i] {
				t.Errorf("%s of %v: got %v, in one lane %v, want %v", a.call, input, vector[i].R, scalar[i].R, want)
				break
			}
			worst = max(worst, deviation)
		}
		t.Logf("%-42s %.2g", a.call, worst)
	}
}

// A sine above 1 would make a NaN of acos(sin(x)). This tries every float near the peak, and then huge ones.
func TestSineStaysInRange(t *testing.T) {
	effect := compile(t, `
		half4 main(float2 p) {
			float near = intBitsToFloat(floatBitsToInt(1.569) + int(p.x)), huge = exp2(p.x / 250);
			return half4(sin(near), cos(near - 1.5707964), sin(huge), cos(-huge));
		}`)
	for x, c := range colors(t, 31000, 0, effect) {
		if !isNear(c, sksl.Color{}, 1) {
			t.Fatalf("step %d: got %v", x, c)
		}
	}
}
