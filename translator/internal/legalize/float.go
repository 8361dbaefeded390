package legalize

import "example.com/sz/translator/internal/ir"

// A floatFormat places the exponent among a float's bits.
type floatFormat struct {
	exponentShift, exponentBits int
	// explicitOne is set if the leading bit of the significand is stored, just below the exponent.
	explicitOne bool
}

func formatOf(t ir.Type) floatFormat {
	switch t.Element() {
	case ir.F16:
		return floatFormat{10, 5, false}
	case ir.BF16:
		return floatFormat{7, 8, false}
	case ir.F32:
		return floatFormat{23, 8, false}
	case ir.F64:
		return floatFormat{52, 11, false}
	case ir.F80:
		return floatFormat{64, 15, true}
	}
	return floatFormat{112, 15, false}
}

func (f floatFormat) bias() int { return 1<<(f.exponentBits-1) - 1 }

// quietBit is the position of the bit that makes a NaN quiet.
func (f floatFormat) quietBit() int {
	if f.explicitOne {
		return f.exponentShift - 2
	}
	return f.exponentShift - 1
}

// modeOf is how the names of libgcc's routines spell a type.
func modeOf(t ir.Type) string {
	switch t {
	case ir.I32:
		return "si"
	case ir.I64:
		return "di"
	case ir.I128:
		return "ti"
	case ir.F16:
		return "hf"
	case ir.BF16:
		return "bf"
	case ir.F32:
		return "sf"
	case ir.F64:
		return "df"
	case ir.F80:
		return "xf"
	}
	return "tf"
}

// resizeSuffix is modeOf a float with the "2" that ends the names of conversions between floats.
func resizeSuffix(t ir.Type) string {
	const all = "hf2bf2sf2df2xf2tf2"
	for i := 0; ; i += 3 {
		if all[i:i+2] == modeOf(t) {
			return all[i : i+3]
		}
	}
}

// isHalf reports whether t is one of the 16-bit floats, which are computed as f32.
func isHalf(t ir.Type) bool { return t.IsFloat() && t.Bits() == 16 }

// asFloat converts between floating-point types, in either direction.
func (l *Legalizer) asFloat(a ir.Value, to ir.Type) ir.Value {
	switch from := l.typeOf(a); {
	case from == to:
		return a
	case to.Bits() < from.Bits():
		return l.convert(ir.FPTrunc, a, to)
	}
	return l.convert(ir.FPExt, a, to)
}

// computable is a, or the f32 that equals a 16-bit float.
func (l *Legalizer) computable(a ir.Value) ir.Value {
	if t := l.typeOf(a); isHalf(t) {
		return l.asFloat(a, t.With(ir.F32))
	}
	return a
}

func (l *Legalizer) floatBinary(op ir.Op, a, b ir.Value) ir.Value {
	switch t := l.typeOf(a); {
	case isHalf(t):
		return l.asFloat(l.binary(op, l.computable(a), l.computable(b)), t)
	case op == ir.FRem:
		return l.mathCall("fmod", t, a, b)
	default:
		return l.library(t, [...]string{"__add", "__sub", "__mul", "__div"}[op-ir.FAdd], modeOf(t), "3", a, b)
	}
}

// mathCall calls the C library's function for the type of the first argument.
func (l *Legalizer) mathCall(name string, result ir.Type, args ...ir.Value) ir.Value {
	t, suffix := l.typeOf(args[0]), ""
	switch t {
	case ir.F16, ir.BF16:
		wider, returned := ir.F32, result
		if name == "fma" {
			wider = ir.F64 // f32 would round twice
		}
		if result == t {
			returned = wider
		}
		widened := l.each(len(args), func(i int) ir.Value {
			if l.typeOf(args[i]) == t {
				return l.asFloat(args[i], wider)
			}
			return args[i]
		})
		return l.asFloat(l.mathCall(name, returned, widened...), result)
	case ir.F32:
		suffix = "f"
	case ir.F80:
		suffix = "l"
	case ir.F128:
		suffix = "f128"
	}
	return l.library(result, "", name, suffix, args...)
}

func (l *Legalizer) floatCompare(p ir.Pred, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	if isHalf(t) {
		return l.compare(p, l.computable(a), l.computable(b))
	}
	// Each routine's result compares with zero as its operands do, unless they are unordered.
	routine := func(name string, test ir.Pred) ir.Value {
		return l.compare(test, l.library(ir.I32, name, modeOf(t), "2", a, b), l.zero(ir.I32))
	}
	switch p {
	case ir.FFalse:
		return l.truth(false)
	case ir.FOEQ:
		return routine("__eq", ir.EQ)
	case ir.FOGT:
		return routine("__gt", ir.SGT)
	case ir.FOGE:
		return routine("__ge", ir.SGE)
	case ir.FOLT:
		return routine("__lt", ir.SLT)
	case ir.FOLE:
		return routine("__le", ir.SLE)
	case ir.FORD:
		return routine("__unord", ir.EQ)
	case ir.FONE:
		return l.binary(ir.And, routine("__unord", ir.EQ), routine("__eq", ir.NE))
	}
	return l.not(l.floatCompare(p.Inverse(), a, b))
}

func (l *Legalizer) isNaN(a ir.Value) ir.Value { return l.compare(ir.FUNO, a, a) }

// resizeFloat converts between floats where the target cannot.
func (l *Legalizer) resizeFloat(a ir.Value, to ir.Type) ir.Value {
	switch from := l.typeOf(a); {
	case from == ir.BF16:
		return l.asFloat(l.bitcast(l.with(ir.Shl, l.resize(l.bitsOf(a), ir.I32, false), 16), ir.F32), to)
	case from == ir.F16 && to != ir.F32:
		return l.asFloat(l.computable(a), to)
	case to.Bits() > from.Bits():
		return l.library(to, "__extend", modeOf(from), resizeSuffix(to), a)
	case from == ir.F32 && to == ir.BF16:
		// Only the newest libgcc has this one. Adding just under half, and the last bit kept, rounds to even.
		bits := l.bitsOf(a)
		rounded := l.binary(ir.Add, l.with(ir.Add, bits, 0x7fff), l.with(ir.And, l.with(ir.LShr, bits, 16), 1))
		return l.bitcast(l.highHalf(l.choose(l.isNaN(a), l.with(ir.Or, bits, 1<<22), rounded)), to)
	default:
		return l.library(to, "__trunc", modeOf(from), resizeSuffix(to), a)
	}
}

// powerOfTwo is 2 to a non-negative i32, or infinity if that is too large.
func (l *Legalizer) powerOfTwo(t ir.Type, exponent ir.Value) ir.Value {
	format := formatOf(t)
	biased := l.with(ir.Add, exponent, format.bias())
	if n, ok := l.known(biased); ok {
		biased = l.integer(ir.I32, min(n, ir.LowBits(format.exponentBits)))
	} else {
		biased = l.with(ir.UMin, biased, 1<<format.exponentBits-1)
	}
	bits := l.with(ir.Shl, l.resize(biased, t.AsInt(), false), format.exponentShift)
	if format.explicitOne {
		bits = l.binary(ir.Or, bits, l.bitRange(t.AsInt(), format.exponentShift-1, format.exponentShift))
	}
	return l.bitcast(bits, t)
}

func (l *Legalizer) twoToThe(t ir.Type, exponent int) ir.Value {
	if format := formatOf(t); t.IsVector() {
		return l.integer(t, uint64(format.bias()+exponent)<<format.exponentShift)
	}
	return l.powerOfTwo(t, l.integer(ir.I32, uint64(exponent)))
}

// multiplyAdd subtracts where clang has negated an operand, as it does for c - a*b and a*b - c.
func (l *Legalizer) multiplyAdd(a, b, c ir.Value) ir.Value {
	if positive := l.withoutNegation(a); positive != 0 {
		return l.binary(ir.FSub, c, l.binary(ir.FMul, positive, b))
	}
	if positive := l.withoutNegation(c); positive != 0 {
		return l.binary(ir.FSub, l.binary(ir.FMul, a, b), positive)
	}
	return l.binary(ir.FAdd, l.binary(ir.FMul, a, b), c)
}

// withoutNegation is the value that v negates, or zero.
func (l *Legalizer) withoutNegation(v ir.Value) ir.Value {
	parts := l.parts(v)
	for _, part := range parts {
		if l.f.Insts[part].Op != ir.FNeg {
			return 0
		}
	}
	return l.build(l.typeOf(v), func(i int, _ ir.Type) ir.Value { return l.f.Resolve(l.f.Insts[parts[i]].A) })
}
