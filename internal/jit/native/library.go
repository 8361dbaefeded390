package native

import (
	"math"
	"sync"
	_ "unsafe" // for go:linkname
)

// memoryRoutines has the addresses of C functions in assembly, which fills it in.
var memoryRoutines struct{ memmove, memset, memcmp uintptr }

// Builtin finds one of the routines that a code generator may call on its own, for a program that has no C library.
// Those on memory are in assembly. Those on floats are callbacks, for a machine that lacks an instruction.
func Builtin(name string) (t Target, ok bool) {
	switch name {
	case "memcpy", "memmove":
		return Target{Address: memoryRoutines.memmove}, true
	case "memset":
		return Target{Address: memoryRoutines.memset}, true
	case "memcmp", "bcmp":
		return Target{Address: memoryRoutines.memcmp}, true
	}
	if b := mathCallbacks()[name]; b != nil {
		return b.Target(), true
	}
	return Target{}, false
}

// MathSignature is that of a Builtin on floats, or nil.
func MathSignature(name string) *Signature {
	if b := mathCallbacks()[name]; b != nil {
		return b.signature
	}
	return nil
}

var unaryMath = map[string]func(float64) float64{
	"floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "round": math.Round,
	"roundeven": math.RoundToEven, "rint": math.RoundToEven, "nearbyint": math.RoundToEven,
	"sqrt": math.Sqrt, "cbrt": math.Cbrt, "fabs": math.Abs,
	"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
	"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh,
	"exp": math.Exp, "exp2": math.Exp2, "log": math.Log, "log2": math.Log2, "log10": math.Log10,
}

var binaryMath = map[string]func(x, y float64) float64{
	"fmod": math.Mod, "pow": math.Pow, "atan2": math.Atan2,
	"fmin": ignoringNaN(math.Min), "fmax": ignoringNaN(math.Max),
}

var mathCallbacks = sync.OnceValue(func() map[string]*Callback {
	functions := map[string]any{"fma": math.FMA, "fmaf": fusedMulAdd32}
	for name, f := range unaryMath {
		functions[name] = f
		functions[name+"f"] = func(x float32) float32 { return float32(f(float64(x))) }
	}
	for name, f := range binaryMath {
		functions[name] = f
		functions[name+"f"] = func(x, y float32) float32 { return float32(f(float64(x), float64(y))) }
	}
	callbacks := map[string]*Callback{}
	for name, f := range functions {
		callbacks[name], _ = NewCallback(f) // floats are always accepted
	}
	return callbacks
})

func ignoringNaN(choose func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return choose(x, y)
	}
}

// fusedMulAdd32 rounds once. The product is exact as a float64, and the sum is rounded to odd, which keeps what the
// last rounding needs to know.
func fusedMulAdd32(x, y, z float32) float32 {
	product := float64(float64(x) * float64(y))
	addend := float64(z)
	sum := product + addend
	// Knuth's two-sum gives what that has lost. It is NaN if the sum is not finite.
	part := sum - product
	lost := (product - (sum - part)) + (addend - part)
	if math.Abs(lost) > 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}

// LookUpC finds a function of the C library, or returns zero. It is nil unless the program imports jit/libc.
var LookUpC func(name string) uintptr

// The runtime promises to keep this: see go.dev/issue/67401.
//
//go:linkname iscgo runtime.iscgo
var iscgo bool

// HasC reports whether a C library has started the program's threads, as C functions need.
func HasC() bool { return iscgo }
