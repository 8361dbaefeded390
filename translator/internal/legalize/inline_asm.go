package legalize

import (
	"slices"

	"example.com/sz/translator/internal/ir"
)

// asmRegister is the type of the one register that holds an operand of inline asm.
func (l *Legalizer) asmRegister(t ir.Type) ir.Type {
	switch form := l.formOf(t); {
	case form == inRegister:
		return t
	case (form == asWords || form == asChunks) && l.partCount(t) == 1:
		return l.partType(t, 0)
	case t == ir.I128 && l.word == ir.I64 && l.hasVectors:
		return l.wordVector()
	case t == ir.I64 && l.target.Registers.Has(ir.F64):
		return ir.F64
	}
	ir.FailUnsupported("an operand of inline asm of type %v", t)
	return t
}

// fitRegisters reports whether the arguments, and the result or each of its members, take at most one register each.
func (l *Legalizer) fitRegisters(result ir.Type, args []ir.Value) bool {
	fits := func(t ir.Type) bool { return l.target.Registers.Has(t) || l.isChunked(t) && l.partCount(t) == 1 }
	if slices.ContainsFunc(args, func(v ir.Value) bool { return !fits(l.typeOf(v)) }) {
		return false
	}
	if !result.IsAggregate() {
		return result == ir.Void || fits(result)
	}
	for i := range l.partCount(result) {
		if !fits(l.partType(result, i)) {
			return false
		}
	}
	return true
}

// callOnRegisters lowers inline asm, or an intrinsic of the target's. It gives each operand one register, and each
// output a Result.
func (l *Legalizer) callOnRegisters(in ir.Inst, args []ir.Value, attrs []ir.Attr) ir.Value {
	t := in.Type
	isDouble := func(t ir.Type) bool {
		return in.Op == ir.Call && l.target.AsmTakesDoubles && l.isChunked(t) && l.isShortVector(t)
	}
	registers := l.makeValues(len(args), func(i int) ir.Value {
		operand := l.typeOf(args[i])
		register := l.asmRegister(operand)
		switch {
		case isDouble(operand):
			return l.shortToDouble(args[i])
		case l.partCount(operand) > 1:
			return l.bitcast(args[i], register)
		}
		return l.parts(args[i])[0]
	})
	in.Type = ir.Void
	in.SetList(l.f.NewList(registers...), len(registers))
	l.f.NewList(attrs...)
	l.emit(in)
	if t == ir.Void {
		return 0
	}
	count := 1
	outputType := func(int) ir.Type { return t }
	if t.IsAggregate() {
		count = l.partCount(t)
		outputType = func(i int) ir.Type { return l.partType(t, i) }
	}
	outputs := l.makeValues(count, func(i int) ir.Value {
		if isDouble(outputType(i)) {
			return l.result(i, ir.F64)
		}
		return l.result(i, l.asmRegister(outputType(i)))
	})
	for i, v := range outputs {
		switch want := outputType(i); {
		case isDouble(want):
			outputs[i] = l.doubleToShort(v, want)
		case want.IsVector():
			outputs[i] = l.fromParts(want, v)
		case l.partCount(want) > 1:
			outputs[i] = l.bitcast(v, want)
		default:
			outputs[i] = l.zextOrTrunc(v, want)
		}
	}
	if t.IsAggregate() {
		return l.fromParts(t, outputs...)
	}
	return outputs[0]
}
