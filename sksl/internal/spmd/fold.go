package spmd

import "math"

// This file computes operations on constants, with the results that the machine would give.

// foldUnary leaves to the machine a conversion that is out of range, since each has its own result.
func foldUnary(op Op, bits uint32) (result uint32, ok bool) {
	x := float64(math.Float32frombits(bits))
	switch op {
	case Bitcast:
		return bits, true
	case FloatToInt:
		return uint32(int32(x)), math.Abs(x) < 1<<31
	case FloatToUint:
		return uint32(int64(x)), x >= 0 && x < 1<<32
	case IntToFloat:
		x = float64(int32(bits))
	case UintToFloat:
		x = float64(bits)
	case Neg:
		x = -x
	case Abs:
		x = math.Abs(x)
	case Sqrt:
		x = math.Sqrt(x)
	case Floor:
		x = math.Floor(x)
	case Ceil:
		x = math.Ceil(x)
	case Trunc:
		x = math.Trunc(x)
	case RoundEven:
		x = math.RoundToEven(x)
	}
	return math.Float32bits(float32(x)), true
}

func foldFloats(op Op, x, y float32) uint32 {
	switch op {
	case Add:
		return math.Float32bits(x + y)
	case Sub:
		return math.Float32bits(x - y)
	case Mul:
		return math.Float32bits(x * y)
	case Div:
		return math.Float32bits(x / y)
	case Min, Max:
		if op == Min && x < y || op == Max && x > y {
			return math.Float32bits(x)
		}
		return math.Float32bits(y)
	}
	return compare(op, x, y)
}

// foldInts also serves for Bools. The builder has made divisors and shift counts safe.
func foldInts(op Op, x, y uint32) uint32 {
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return uint32(int32(x) / int32(y))
	case UDiv:
		return x / y
	case URem:
		return x % y
	case Min:
		return uint32(min(int32(x), int32(y)))
	case Max:
		return uint32(max(int32(x), int32(y)))
	case UMin:
		return min(x, y)
	case UMax:
		return max(x, y)
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case Shl:
		return x << y
	case Shr:
		return uint32(int32(x) >> y)
	case UShr:
		return x >> y
	case ULess:
		return compare(Less, x, y)
	case ULessEqual:
		return compare(LessEqual, x, y)
	}
	return compare(op, int32(x), int32(y))
}

func compare[T float32 | int32 | uint32](op Op, x, y T) uint32 {
	if op == Equal && x == y || op == NotEqual && x != y || op == Less && x < y || op == LessEqual && x <= y {
		return 1
	}
	return 0
}
