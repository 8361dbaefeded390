package tree

// Builtin is a built-in function. Overloads that do the same work share one.
type Builtin uint8

// The built-in functions.
const (
	_ Builtin = iota

	// These work on each slot of floats. All arguments have the result's shape: a scalar has been made a Splat.
	Radians
	Degrees
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Atan2 // atan(y, x)
	Sinh
	Cosh
	Tanh
	Asinh
	Acosh
	Atanh
	Pow
	Exp
	Log
	Exp2
	Log2
	Sqrt
	InverseSqrt
	Floor
	Ceil
	Fract
	Trunc
	Round
	RoundEven
	Mod
	Saturate
	Mix
	Step
	Smoothstep
	Fma // a*b + c, rounded once or twice
	MatrixCompMult
	Modf // its second argument is a target, for the whole part

	// These do the same for floats, ints or uints.
	Abs
	Sign
	Min
	Max
	Clamp

	// These work on each slot, and their result holds another kind of number than some argument.
	Select // mix(x, y, bools): y where true. x and y hold any kind of number
	IsNaN
	IsInf
	FloatBitsToInt
	FloatBitsToUint
	IntBitsToFloat
	UintBitsToFloat
	LessThan
	LessThanEqual
	GreaterThan
	GreaterThanEqual
	EqualEach // also of bools
	NotEqualEach

	// These take a vector of bools.
	Any
	All
	NotEach

	// These take floats or vectors of them.
	Length
	Distance
	Dot
	Cross
	Normalize
	FaceForward
	Reflect
	Refract // its third argument stays a scalar

	// These take or give matrices, of which the first two must be square.
	Inverse
	Determinant
	Transpose
	OuterProduct

	// These are between a float2 and a uint.
	PackUnorm2x16
	UnpackUnorm2x16

	// These are Skia's own.
	Unpremul     // half4(c.rgb / max(c.a, 0.0001), c.a)
	ToLinearSrgb // of a half3
	FromLinearSrgb

	// Print takes one or more values of any types that have slots, and is void.
	Print

	// NumBuiltins is above every Builtin.
	NumBuiltins
)

var builtinNames = [NumBuiltins]string{
	Radians: "radians", Degrees: "degrees", Sin: "sin", Cos: "cos", Tan: "tan", Asin: "asin", Acos: "acos",
	Atan: "atan", Atan2: "atan", Sinh: "sinh", Cosh: "cosh", Tanh: "tanh", Asinh: "asinh", Acosh: "acosh",
	Atanh: "atanh", Pow: "pow", Exp: "exp", Log: "log", Exp2: "exp2", Log2: "log2", Sqrt: "sqrt",
	InverseSqrt: "inversesqrt", Floor: "floor", Ceil: "ceil", Fract: "fract", Trunc: "trunc", Round: "round",
	RoundEven: "roundEven", Mod: "mod", Saturate: "saturate", Mix: "mix", Step: "step", Smoothstep: "smoothstep",
	Fma: "fma", MatrixCompMult: "matrixCompMult", Modf: "modf", Abs: "abs", Sign: "sign", Min: "min", Max: "max",
	Clamp: "clamp", Select: "mix", IsNaN: "isnan", IsInf: "isinf", FloatBitsToInt: "floatBitsToInt",
	FloatBitsToUint: "floatBitsToUint", IntBitsToFloat: "intBitsToFloat", UintBitsToFloat: "uintBitsToFloat",
	LessThan: "lessThan", LessThanEqual: "lessThanEqual", GreaterThan: "greaterThan",
	GreaterThanEqual: "greaterThanEqual", EqualEach: "equal", NotEqualEach: "notEqual", Any: "any", All: "all",
	NotEach: "not", Length: "length", Distance: "distance", Dot: "dot", Cross: "cross", Normalize: "normalize",
	FaceForward: "faceforward", Reflect: "reflect", Refract: "refract", Inverse: "inverse",
	Determinant: "determinant", Transpose: "transpose", OuterProduct: "outerProduct", PackUnorm2x16: "packUnorm2x16",
	UnpackUnorm2x16: "unpackUnorm2x16", Unpremul: "unpremul", ToLinearSrgb: "toLinearSrgb",
	FromLinearSrgb: "fromLinearSrgb", Print: "print",
}

// String returns the name by which a program calls b.
func (b Builtin) String() string { return builtinNames[b] }
