package legalize

import "example.com/sz/translator/internal/ir"

// returnsInMemory reports whether a result needs more registers than there are. The caller then
// passes a place for it, before all other arguments.
func (l *Legalizer) returnsInMemory(conv ir.CallConv, t ir.Type) bool {
	return t != ir.Void && !l.direct.Has(t) && !l.target.CanReturn(conv, l.passedTypes(t))
}

// parameters replaces the Params that open the entry block, and gives the rest of it.
func (l *Legalizer) parameters(code []ir.Value) []ir.Value {
	f, position := l.f, 0
	l.passed.truncate(0)
	param := func(t ir.Type, attr ir.Attr) ir.Value {
		position++
		return l.emit(ir.MakeParam(t, position-1, attr))
	}
	if l.returnsInMemory(f.Global().CallConv, f.Global().Type) {
		l.resultAddress = param(l.word, ir.AttrSRet)
	}
	for ; f.Insts[code[0]].Op == ir.Param; code = code[1:] {
		in := f.Insts[code[0]]
		if l.direct.Has(in.Type) && in.Position() == position {
			f.Code, position = append(f.Code, code[0]), position+1
			continue
		}
		l.pass(l.zero(in.Type), in.ParamAttr())
		registers := l.each(len(l.passed.values), func(i int) ir.Value {
			return param(l.typeOf(l.passed.values[i]), l.passed.attrs[i])
		})
		l.passed.truncate(0)
		l.replace(code[0], l.receive(in.Type, &registers))
	}
	return code
}

func (l *Legalizer) returnValue(v ir.Value) {
	first := len(l.passed.values)
	if l.resultAddress != 0 {
		l.store(v, l.resultAddress, 0, 0)
	} else {
		l.pass(v, l.f.Global().ResultAttr)
	}
	values := l.passed.values[first:]
	l.emit(ir.MakeWithList(ir.Return, ir.Void, l.f.NewList(values...), len(values)))
	l.passed.truncate(first)
}

// call emits in, whose arguments and result may be of any type.
func (l *Legalizer) call(in ir.Inst, args []ir.Value, attrs []ir.Attr) ir.Value {
	f, t, first := l.f, in.Type, len(l.passed.values)
	if f.Insts[in.A].Op == ir.Asm {
		return l.inlineAsm(in, args, attrs)
	}
	var place ir.Value
	if l.returnsInMemory(in.CallConv(), t) {
		place = l.resultAddress
		if in.Flags&ir.MustTail == 0 || place == 0 {
			place = f.NewSlot(l.m.SizeOf(t), min(l.m.AlignOf(t), 1<<12))
		}
		l.passed.add(place, ir.AttrSRet)
		in.Flags &^= ir.Tail
	}
	for i, arg := range args {
		l.pass(arg, attrs[i])
	}
	var results []ir.Type
	if t != ir.Void && !l.direct.Has(t) {
		in.Type = ir.Void
		if place == 0 {
			results = l.passedTypes(t)
		}
	}
	in.SetList(f.NewList(l.passed.values[first:]...), len(l.passed.values)-first)
	f.NewList(l.passed.attrs[first:]...)
	l.passed.truncate(first)
	switch call := l.emit(in); {
	case in.Type == t:
		return call
	case place != 0:
		return l.load(t, place, 0, 0)
	}
	registers := l.each(len(results), func(i int) ir.Value { return l.result(i, results[i]) })
	return l.receive(t, &registers)
}

// library calls a routine of libc, libm or libgcc, whose name comes in pieces.
func (l *Legalizer) library(result ir.Type, prefix, stem, suffix string, args ...ir.Value) ir.Value {
	// libgcc has its halves in vector registers, whatever the module's version does.
	direct := l.direct
	l.direct |= Types(ir.F16, ir.BF16)
	callee := l.f.NewAddress(l.f.Extern(prefix, stem, suffix), 0)
	v := l.call(ir.Inst{Op: ir.Call, Type: result, A: callee}, args, l.each(len(args), func(int) ir.Attr { return ir.AttrLibrary }))
	l.direct = direct
	return v
}

// asmRegister is the type of the one register that holds an operand of inline asm.
func (l *Legalizer) asmRegister(t ir.Type) ir.Type {
	switch form := l.formOf(t); {
	case form == inRegister:
		return t
	case (form == asWords || form == asChunks) && l.partCount(t) == 1:
		return l.partType(t, 0)
	case t == ir.I128 && l.word == ir.I64:
		return l.wordVector()
	case t == ir.I64:
		return ir.F64
	}
	ir.FailUnsupported("an operand of inline asm of type %v", t)
	return t
}

// inlineAsm gives each operand one register, and each of several outputs a Result.
func (l *Legalizer) inlineAsm(in ir.Inst, args []ir.Value, attrs []ir.Attr) ir.Value {
	t := in.Type
	registers := l.each(len(args), func(i int) ir.Value {
		if register := l.asmRegister(l.typeOf(args[i])); l.partCount(l.typeOf(args[i])) > 1 {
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
	count, output := 1, func(int) ir.Type { return t }
	if t.IsAggregate() {
		count, output = l.partCount(t), func(i int) ir.Type { return l.partType(t, i) }
	}
	outputs := l.each(count, func(i int) ir.Value { return l.result(i, l.asmRegister(output(i))) })
	for i, v := range outputs {
		switch want := output(i); {
		case want.IsVector():
			outputs[i] = l.join(want, v)
		case l.partCount(want) > 1:
			outputs[i] = l.bitcast(v, want)
		default:
			outputs[i] = l.resize(v, want, false)
		}
	}
	if t.IsAggregate() {
		return l.join(t, outputs...)
	}
	return outputs[0]
}
