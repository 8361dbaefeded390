package legalize

import (
	"strings"

	"example.com/sz/translator/internal/ir"
)

// A floatFormat is the layout of a floating-point type.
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

// modeOf is GCC's machine mode for a type, as in the names of libgcc's routines.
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

// resizeSuffix is modeOf(t) + "2", which ends the name of a conversion to the float t. It allocates no string.
func resizeSuffix(t ir.Type) string {
	const all = "hf2bf2sf2df2xf2tf2"
	at := strings.Index(all, modeOf(t))
	return all[at : at+3]
}

// halves is the 16-bit floats.
var halves = Types(ir.F16, ir.BF16)

// isHalf reports whether t is one of the 16-bit floats, which are promoted to f32.
func isHalf(t ir.Type) bool { return t.IsFloat() && t.Bits() == 16 }

// convertFloat converts between floating-point types, in either direction.
func (l *Legalizer) convertFloat(a ir.Value, to ir.Type) ir.Value {
	switch from := l.typeOf(a); {
	case from == to:
		return a
	case to.Bits() < from.Bits():
		return l.convert(ir.FPTrunc, a, to)
	}
	return l.convert(ir.FPExt, a, to)
}

// promoteHalf extends a 16-bit float to f32, and leaves any other alone.
func (l *Legalizer) promoteHalf(a ir.Value) ir.Value {
	if t := l.typeOf(a); isHalf(t) {
		return l.convertFloat(a, t.With(ir.F32))
	}
	return a
}

// floatBinary lowers scalar arithmetic that the target lacks, by promotion or to a libcall.
func (l *Legalizer) floatBinary(op ir.Op, a, b ir.Value) ir.Value {
	switch t := l.typeOf(a); {
	case isHalf(t):
		return l.convertFloat(l.binary(op, l.promoteHalf(a), l.promoteHalf(b)), t)
	case op == ir.FRem:
		return l.mathCall("fmod", t, a, b)
	default:
		name := [...]string{"__add", "__sub", "__mul", "__div"}[op-ir.FAdd]
		return l.libcall(t, name, modeOf(t), "3", a, b)
	}
}

// mathCall calls the C library's function for the type of the first argument.
func (l *Legalizer) mathCall(name string, result ir.Type, args ...ir.Value) ir.Value {
	t := l.typeOf(args[0])
	suffix := ""
	switch t {
	case ir.F16, ir.BF16:
		wider := ir.F32
		if name == "fma" {
			wider = ir.F64 // f32 would round twice
		}
		returned := result
		if result == t {
			returned = wider
		}
		widened := l.makeValues(len(args), func(i int) ir.Value {
			if l.typeOf(args[i]) == t {
				return l.convertFloat(args[i], wider)
			}
			return args[i]
		})
		return l.convertFloat(l.mathCall(name, returned, widened...), result)
	case ir.F32:
		suffix = "f"
	case ir.F80, l.target.Library.LongDouble:
		suffix = "l"
	case ir.F128:
		suffix = "f128"
	}
	return l.libcall(result, "", name, suffix, args...)
}

// floatCompare lowers a scalar comparison that the target lacks, by promotion or to libcalls.
func (l *Legalizer) floatCompare(p ir.Pred, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	if isHalf(t) {
		return l.compare(p, l.promoteHalf(a), l.promoteHalf(b))
	}
	// Each routine's result compares with zero as its operands do, unless they are unordered.
	routine := func(name string, test ir.Pred) ir.Value {
		return l.compare(test, l.libcall(ir.I32, name, modeOf(t), "2", a, b), l.zero(ir.I32))
	}
	switch p {
	case ir.FFalse:
		return l.boolean(false)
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

// lowerFloatConversion converts between floats where the target cannot.
func (l *Legalizer) lowerFloatConversion(a ir.Value, to ir.Type) ir.Value {
	switch from := l.typeOf(a); {
	case from == ir.BF16:
		// A bfloat is the high half of an f32.
		bits := l.binaryImm(ir.Shl, l.zextOrTrunc(l.bitsOf(a), ir.I32), 16)
		return l.convertFloat(l.bitcast(bits, ir.F32), to)
	case from == ir.F16 && to != ir.F32:
		return l.convertFloat(l.promoteHalf(a), to)
	case to.Bits() > from.Bits():
		return l.libcall(to, "__extend", modeOf(from), resizeSuffix(to), a)
	case from == ir.F32 && to == ir.BF16:
		// Only the newest libgcc has this one. Adding just under half a unit, and the lowest bit that
		// stays, rounds to even. A NaN is only made quiet.
		bits := l.bitsOf(a)
		rounded := l.binaryImm(ir.Add, bits, 0x7fff)
		rounded = l.binary(ir.Add, rounded, l.binaryImm(ir.And, l.binaryImm(ir.LShr, bits, 16), 1))
		result := l.selectValue(l.isNaN(a), l.binaryImm(ir.Or, bits, 1<<formatOf(from).quietBit()), rounded)
		return l.bitcast(l.highHalf(result), to)
	default:
		return l.libcall(to, "__trunc", modeOf(from), resizeSuffix(to), a)
	}
}

// powerOfTwo is the scalar float 2^exponent, for a non-negative i32, or infinity if that is too large.
func (l *Legalizer) powerOfTwo(t ir.Type, exponent ir.Value) ir.Value {
	format := formatOf(t)
	biased := l.binaryImm(ir.Add, exponent, format.bias())
	if n, ok := l.constantValue(biased); ok {
		biased = l.integer(ir.I32, min(n, ir.LowBits(format.exponentBits)))
	} else {
		biased = l.binaryImm(ir.UMin, biased, 1<<format.exponentBits-1)
	}
	bits := l.binaryImm(ir.Shl, l.zextOrTrunc(biased, t.AsInt()), format.exponentShift)
	if format.explicitOne {
		bits = l.binary(ir.Or, bits, l.bitRange(t.AsInt(), format.exponentShift-1, format.exponentShift))
	}
	return l.bitcast(bits, t)
}

// pow2Constant is the constant 2^exponent, as a float or a vector of floats.
func (l *Legalizer) pow2Constant(t ir.Type, exponent int) ir.Value {
	if t.IsVector() {
		format := formatOf(t)
		return l.integer(t, uint64(format.bias()+exponent)<<format.exponentShift)
	}
	return l.powerOfTwo(t, l.integer(ir.I32, uint64(exponent)))
}

// multiplyAdd expands llvm.fmuladd. It subtracts where clang has negated an operand, as for c - a*b and a*b - c.
func (l *Legalizer) multiplyAdd(a, b, c ir.Value) ir.Value {
	if positive := l.matchFNeg(a); positive != 0 {
		return l.binary(ir.FSub, c, l.binary(ir.FMul, positive, b))
	}
	if positive := l.matchFNeg(c); positive != 0 {
		return l.binary(ir.FSub, l.binary(ir.FMul, a, b), positive)
	}
	return l.binary(ir.FAdd, l.binary(ir.FMul, a, b), c)
}

// matchFNeg is the operand of v if that is an fneg, and otherwise zero.
func (l *Legalizer) matchFNeg(v ir.Value) ir.Value {
	parts := l.parts(v)
	for _, part := range parts {
		if l.f.Insts[part].Op != ir.FNeg {
			return 0
		}
	}
	return l.buildParts(l.typeOf(v), func(i int, _ ir.Type) ir.Value { return l.f.Resolve(l.f.Insts[parts[i]].A) })
}
