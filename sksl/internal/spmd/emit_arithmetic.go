package spmd

import "example.com/sz/jit"

var unaryMethods = map[Op]func(*jit.Function, jit.Value) jit.Value{
	Neg: (*jit.Function).Neg, Abs: (*jit.Function).Abs, Sqrt: (*jit.Function).Sqrt, Floor: (*jit.Function).Floor,
	Ceil: (*jit.Function).Ceil, Trunc: (*jit.Function).Trunc, RoundEven: (*jit.Function).RoundToEven,
}

var binaryMethods = [...]func(*jit.Function, jit.Value, jit.Value) jit.Value{
	Add: (*jit.Function).Add, Sub: (*jit.Function).Sub, Mul: (*jit.Function).Mul,
	Div: (*jit.Function).Div, UDiv: (*jit.Function).Div, URem: (*jit.Function).Rem,
	Min: (*jit.Function).Min, UMin: (*jit.Function).Min, Max: (*jit.Function).Max, UMax: (*jit.Function).Max,
	And: (*jit.Function).And, Or: (*jit.Function).Or, Xor: (*jit.Function).Xor,
	Shl: (*jit.Function).Shl, Shr: (*jit.Function).Shr, UShr: (*jit.Function).Shr,
	Equal: (*jit.Function).Eq, NotEqual: (*jit.Function).Ne,
	Less: (*jit.Function).Lt, ULess: (*jit.Function).Lt, LessEqual: (*jit.Function).Le, ULessEqual: (*jit.Function).Le,
}

func (e *emitter) arithmetic(in *inst, isVector bool) jit.Value {
	isShift := in.op == Shl || in.op == Shr || in.op == UShr
	x, y := e.get(in.a, isVector), e.get(in.b, isVector && (!isShift || e.varies(in.b)))
	switch in.op {
	case opSelect:
		return e.Select(x, y, e.get(in.c, isVector))
	case opMulAdd:
		return e.MulAdd(x, y, e.get(in.c, isVector))
	case Bitcast:
		return e.Bitcast(x, e.typeFor(in.typ, isVector))
	case IntToFloat, FloatToInt:
		return e.Convert(x, scalarTypes[in.typ])
	case UintToFloat:
		return e.Convert(e.Convert(x, jit.Uint32), jit.Float32)
	case FloatToUint:
		return e.Convert(e.ConvertSat(x, jit.Uint32), jit.Int32)
	case UShr, UDiv, URem, UMin, UMax, ULess, ULessEqual:
		result := binaryMethods[in.op](e.Function, e.Convert(x, jit.Uint32), e.Convert(y, jit.Uint32))
		return e.Convert(result, scalarTypes[in.typ])
	case Div:
		if in.typ == Int && isVector && !e.isConstant(in.b) {
			// No processor divides vectors of integers. A double holds enough of the quotient to truncate it right.
			return e.Convert(e.Div(e.Convert(x, jit.Float64), e.Convert(y, jit.Float64)), jit.Int32)
		}
	}
	if in.b == 0 {
		return unaryMethods[in.op](e.Function, x)
	}
	return binaryMethods[in.op](e.Function, x, y)
}
