package legalize

import "example.com/sz/translator/internal/ir"

// returnsInMemory reports whether a result needs more registers than there are. It is then demoted to
// memory: the caller passes its address as a hidden first argument, as for sret.
func (l *Legalizer) returnsInMemory(conv ir.CallConv, isVariadic bool, t ir.Type) bool {
	if t == ir.Void || l.direct.Has(t) {
		return false
	}
	rules := &l.target.Passing
	if isVariadic && rules.VariadicConv != ir.CConv {
		conv = rules.VariadicConv
	}
	return !rules.CanReturn(conv, l.passedTypes(t)) || rules.ReturnsInMemory != nil && rules.ReturnsInMemory(l.m, t)
}

// resultFlags is the flags of an access to a result in memory.
func (l *Legalizer) resultFlags(t ir.Type) ir.Flags { return inSlot.At(l.m.AlignOf(t)) }

// parameters lowers the Params that open the entry block, and returns the rest of it.
func (l *Legalizer) parameters(code []ir.Value) []ir.Value {
	f := l.f
	l.passed.truncate(0)
	position := 0
	param := func(t ir.Type, attr ir.Attr) ir.Value {
		v := l.emit(ir.MakeParam(t, position, attr))
		position++
		return v
	}
	if l.returnsInMemory(f.Global().CallConv, f.Global().Variadic, f.Global().Type) {
		l.resultAddress = param(l.word, ir.AttrSRet)
	}
	for ; f.Insts[code[0]].Op == ir.Param; code = code[1:] {
		in := f.Insts[code[0]]
		if l.direct.Has(in.Type) && in.Position() == position {
			f.Code = append(f.Code, code[0])
			position++
			continue
		}
		// Passing a dummy of the type tells which registers it arrives in.
		l.pass(l.zero(in.Type), in.ParamAttr())
		registers := l.makeValues(len(l.passed.values), func(i int) ir.Value {
			return param(l.typeOf(l.passed.values[i]), l.passed.attrs[i])
		})
		l.passed.truncate(0)
		l.replace(code[0], l.receive(in.Type, &registers))
	}
	f.NumParams = position
	return code
}

func (l *Legalizer) returnValue(v ir.Value) {
	first := len(l.passed.values)
	if l.resultAddress != 0 {
		l.store(v, l.resultAddress, 0, l.resultFlags(l.typeOf(v)))
	} else {
		l.pass(v, l.f.Global().ResultAttr)
	}
	values := l.passed.values[first:]
	l.emit(ir.MakeWithList(ir.Return, ir.Void, l.f.NewList(values...), len(values)))
	l.passed.truncate(first)
}

// call lowers a call whose arguments and result may be of any type.
func (l *Legalizer) call(in ir.Inst, args []ir.Value, attrs []ir.Attr) ir.Value {
	f := l.f
	t := in.Type
	first := len(l.passed.values)
	if f.Insts[in.A].Op == ir.Asm {
		return l.callOnRegisters(in, args, attrs)
	}
	var sret ir.Value
	if l.returnsInMemory(in.CallConv(), in.Flags&ir.Variadic != 0, t) {
		// A musttail call passes on the caller's own.
		sret = l.resultAddress
		if in.Flags&ir.MustTail == 0 || sret == 0 {
			// llc counts on the preferred alignment, which for a vector may be more than the type needs.
			sret = f.NewSlot(l.m.SizeOf(t), min(max(l.m.AlignOf(t), vectorBits/8), 1<<12))
		}
		l.passed.add(sret, ir.AttrSRet)
		in.Flags &^= ir.Tail
	}
	for i, arg := range args {
		l.pass(arg, attrs[i])
	}
	var results []ir.Type
	if t != ir.Void && !l.direct.Has(t) {
		in.Type = ir.Void
		if sret == 0 {
			results = l.passedTypes(t)
		}
	}
	in.SetList(f.NewList(l.passed.values[first:]...), len(l.passed.values)-first)
	f.NewList(l.passed.attrs[first:]...)
	l.passed.truncate(first)
	call := l.emit(in)
	switch {
	case in.Type == t:
		return call
	case sret != 0:
		return l.load(t, sret, 0, l.resultFlags(t))
	}
	registers := l.makeValues(len(results), func(i int) ir.Value { return l.result(i, results[i]) })
	return l.receive(t, &registers)
}

// libcall calls a routine of libc, libm or libgcc, whose name comes in pieces.
func (l *Legalizer) libcall(result ir.Type, prefix, stem, suffix string, args ...ir.Value) ir.Value {
	// libgcc takes 16-bit floats as the ABI says, whatever the module's version of LLVM does.
	direct, asWords := l.direct, l.asWords
	promotesHalves := l.promotesHalves
	l.asWords, l.promotesHalves = l.target.Passing.AsWords, false
	l.direct |= halves & l.target.Registers &^ l.asWords
	conv := ir.CConv
	if renamed := l.target.Library.Renamed; len(renamed) > 0 && renamed[prefix+stem+suffix] != "" {
		stem = renamed[prefix+stem+suffix]
		prefix, suffix = "", ""
		conv = l.target.Library.RenamedConv
	}
	callee := l.f.NewAddress(l.f.Extern(prefix, stem, suffix), 0)
	attrs := l.makeValues(len(args), func(int) ir.Attr { return ir.AttrLibrary })
	l.markLibraryRegisters(args, attrs)
	v := l.call(ir.MakeCall(conv, 0, result, callee, 0, 0), args, attrs)
	l.direct, l.asWords = direct, asWords
	l.promotesHalves = promotesHalves
	return v
}

// resume goes on unwinding after a cleanup.
func (l *Legalizer) resume(exception ir.Value) {
	personality := l.f.Global().Personality
	isCXX := personality != ir.NoGlobal && l.f.GlobalAt(personality).Name == "__gxx_personality_v0"
	if l.target.Library.EndsCleanup && isCXX {
		l.libcall(ir.Void, "__cxa_end_cleanup", "", "")
	} else {
		l.libcall(ir.Void, "_Unwind_Resume", "", "", exception)
	}
}

// markLibraryRegisters is for x86-32's -mregparm, with which the library too was built.
func (l *Legalizer) markLibraryRegisters(args []ir.Value, attrs []ir.Attr) {
	left := l.m.LibraryRegisters
	for i := 0; i < len(args) && left > 0 && l.word == ir.I32; i++ {
		t := l.typeOf(args[i])
		if !t.IsInt() || t.IsVector() || t.Bits() > 64 {
			continue
		}
		words := uint64(l.partCount(t))
		if words > left {
			return
		}
		left -= words
		attrs[i] |= ir.AttrInReg
	}
}
