package abi

import (
	"fmt"
	"slices"
	"strings"

	"example.com/sz/proof/internal/cross"
	"example.com/sz/proof/internal/rig"
)

// Case makes a caller and a callee. Each value goes from the input buffer, through the call
// in one direction or the other, to the output buffer.
func (s Signature) Case(target rig.Target) cross.Case {
	register := cross.Int(target.PointerBits)
	build := func() cross.Function {
		szcSide := &writer{Signature: s, register: register, target: target}
		f := szcSide.write()
		if s.wholeRegisters {
			llcSide := &writer{Signature: s, register: register, target: target, widens: true}
			f.ReferenceText = llcSide.write().Text
		}
		return f
	}
	return cross.Case{Name: s.Name, Build: build}
}

// writer writes one compiler's side. Both sides lay out the buffers alike.
type writer struct {
	Signature
	register cross.Type
	target   rig.Target
	// widens says that this side declares small integers as whole registers.
	widens bool

	f              cross.Function
	caller, callee cross.Code

	// These have an entry for each parameter, as the call, the callee's definition and its type write it.
	arguments, declarations, types []string
	// afterCall holds the functions that write the caller's code after the call.
	afterCall []func()
}

// A receiver writes the code that records a value in the output buffer, at the far end of the call.
type receiver func(to *cross.Code, received string)

func (w *writer) write() cross.Function {
	w.f.Rows = 12
	w.startCallee()
	for i, p := range w.parameters {
		w.pass(i, p)
	}
	if w.variadic > 0 {
		w.declarations = append(w.declarations, "...")
		w.types = append(w.types, "...")
		w.callee.Do("call void @llvm.va_end.p0(ptr %%list)")
	}
	result := w.returnAndCall()
	for _, finish := range w.afterCall {
		finish()
	}
	head := fmt.Sprintf("define %s %s @FN.peer(%s) nounwind", w.convention, result, strings.Join(w.declarations, ", "))
	if w.lowersSret() {
		head = strings.Replace(head, w.parameters[0].declaration(), "ptr", 1)
	}
	w.f.Text = fmt.Sprintf("%s {\n%s}\n\n%s", head, &w.callee, w.caller.Entry(""))
	return w.f
}

func (w *writer) startCallee() {
	w.callee.Do("%%in = load ptr, ptr @proof_in")
	w.callee.Do("%%out = load ptr, ptr @proof_out")
	// AArch64's stack pointer must always be aligned, though qemu does not check that.
	inquiry := "stacksave"
	if w.target.IsX86() {
		inquiry = "addressofreturnaddress"
	}
	if w.target.IsARM32() {
		w.callee.Do(`call void asm sideeffect alignstack "", ""()`) // or llc's leaves would not keep it
	}
	stack := w.callee.Let("call ptr @llvm.%s.p0()", inquiry)
	align := 16
	if w.target.IsEmbedded() {
		align = 8
	}
	w.recordAlignment("the stack's alignment", stack, align)
	if w.variadic > 0 {
		w.callee.Do("%%list = alloca [4 x i64], align 16")
		w.callee.Do("call void @llvm.va_start.p0(ptr %%list)")
	}
}

// pass writes both ends' code for one parameter.
func (w *writer) pass(index int, p parameter) {
	name := fmt.Sprint("parameter ", index)
	isFixed := index < w.fixed()
	declared := p
	var received string
	isSmall := isFixed && w.isSmall(p) && w.isExtendedInPlace(index)
	if isSmall {
		declared = w.declared(p)
	}
	if isFixed {
		received = fmt.Sprintf("%%p%d", index)
		w.declarations = append(w.declarations, declared.declaration()+" "+received)
		w.types = append(w.types, declared.passedType())
	} else {
		received = w.nextVariadic(p.leaf)
	}

	var sent string
	var receive receiver
	switch {
	case p.attribute == sret:
		sent = w.passSret(p, received)
	case p.attribute == byval:
		sent = w.passByval(name, p, received)
	case isSmall:
		sent, receive = w.sendSmall(&w.caller, name, p, w.parameterBits(p))
		receive(&w.callee, received)
	default:
		sent, receive = w.send(&w.caller, name, p.value)
		receive(&w.callee, received)
	}
	w.arguments = append(w.arguments, declared.declaration()+" "+sent)
}

// isExtendedInPlace reports whether a parameter's attribute is sure to be honoured. On AArch64 that takes a register,
// since llc stores only an i8's or an i16's own bytes on the stack.
func (w *writer) isExtendedInPlace(index int) bool {
	const registers = 8
	takesMore := func(p parameter) bool { return !p.isInteger() || p.leaf.Bits > w.register.Bits }
	isInRegister := index < registers && !slices.ContainsFunc(w.parameters[:index], takesMore)
	return !w.target.IsAArch64() || w.parameters[index].attribute == "" || isInRegister
}

// nextVariadic has the callee fetch an argument. llc has no va_arg for AAPCS64, whose list is
// {stack, the ends of the saved general and vector registers, and a negative offset from each}.
func (w *writer) nextVariadic(t cross.Type) string {
	c := &w.callee
	if !w.target.IsAArch64() {
		return c.Let("va_arg ptr %%list, %s", t)
	}
	class, step := 0, 8
	size := 8
	if t.Kind == cross.Floating {
		class, step = 1, 16
	}
	if t.Lanes > 0 {
		size = 16
	}
	offsetField := c.Let("getelementptr i32, ptr %%list, i32 %d", 6+class)
	offset := c.Let("load i32, ptr %s", offsetField)
	c.Do("store i32 %s, ptr %s", c.Let("add i32 %s, %d", offset, step), offsetField)
	end := c.Let("load ptr, ptr %s", c.Let("getelementptr ptr, ptr %%list, i32 %d", 1+class))
	saved := c.Let("getelementptr i8, ptr %s, i32 %s", end, offset)
	wasInRegister := c.Let("icmp slt i32 %s, 0", offset)

	stack := c.Let("load ptr, ptr %%list")
	above := c.Let("getelementptr i8, ptr %s, i32 %d", stack, size-1)
	aligned := c.Let("call ptr @llvm.ptrmask.p0.i64(ptr %s, i64 %d)", above, -size)
	next := c.Let("getelementptr i8, ptr %s, i32 %d", aligned, size)
	c.Do("store ptr %s, ptr %%list", c.Let("select i1 %s, ptr %s, ptr %s", wasInRegister, stack, next))
	return c.Let("load %s, ptr %s", t, c.Let("select i1 %s, ptr %s, ptr %s", wasInRegister, saved, aligned))
}

func (w *writer) hasSret() bool { return len(w.parameters) > 0 && w.parameters[0].attribute == sret }

// lowersSret reports whether this side spells out what sret means on x86-64 and MIPS: the callee gets a plain
// pointer, and returns it.
func (w *writer) lowersSret() bool {
	return w.widens && w.hasSret() && (w.target.Name == "x8664" || w.target.IsMIPS())
}

// returnAndCall ends the callee, makes the call, and returns the result's declaration.
func (w *writer) returnAndCall() string {
	declared := w.declared(w.result)
	result := strings.TrimSpace(declared.attribute + " " + declared.String())
	if w.lowersSret() {
		result = "ptr"
		w.arguments[0] = "ptr %result"
	}
	types := strings.Join(w.types, ", ")
	arguments := strings.Join(w.arguments, ", ")
	call := fmt.Sprintf("call %s %s (%s) %%peer(%s)", w.convention, result, types, arguments)
	if w.result.isVoid() {
		w.returnVoid(call)
	} else {
		w.returnValue(call)
	}
	return result
}

func (w *writer) returnVoid(call string) {
	wrongPointer := "0"
	if w.lowersSret() {
		w.callee.Do("ret ptr %%p0")
		returned := w.caller.Let("%s", call)
		differs := w.caller.Let("icmp ne ptr %%result, %s", returned)
		wrongPointer = w.caller.Let("zext i1 %s to i32", differs)
	} else {
		w.callee.Do("ret void")
		w.caller.Do("%s", call)
	}
	w.record(&w.caller, "whether sret's pointer was lost", wrongPointer)
}

func (w *writer) returnValue(call string) {
	var sent string
	var receive receiver
	if w.isSmall(w.result) {
		sent, receive = w.sendSmall(&w.callee, "the result", w.result, w.resultBits(w.result))
	} else {
		sent, receive = w.send(&w.callee, "the result", w.result.value)
	}
	w.callee.Do("ret %s %s", w.declared(w.result).value, sent)
	returned := w.caller.Let("%s", call)
	receive(&w.caller, returned)
}

// isSmall reports whether p is an integer that is narrower than a register.
func (w *writer) isSmall(p parameter) bool {
	return !p.inMemory() && p.isInteger() && p.leaf.Bits < w.register.Bits
}

// declared returns p as this side declares it.
func (w *writer) declared(p parameter) parameter {
	if w.widens && w.isSmall(p) {
		return parameter{value: leaf(w.register)}
	}
	return p
}

// parameterBits returns how many low bits of its register llc defines when it passes a small integer.
func (w *writer) parameterBits(p parameter) int {
	if p.attribute == "" && p.leaf.Bits == 1 && w.target.IsAArch64() {
		return 8
	}
	if p.attribute == "" {
		return p.leaf.Bits
	}
	return max(32, cross.CeilPow2(p.leaf.Bits))
}

// resultBits is parameterBits for a result. On x86, llc returns i8 and i16 unextended, and i1 as an i8.
func (w *writer) resultBits(p parameter) int {
	bits := p.leaf.Bits
	if w.target.IsX86() && p.attribute != "" && (bits == 1 || bits == 8 || bits == 16) {
		return max(bits, 8)
	}
	return w.parameterBits(p)
}

// sendSmall loads a small integer at one end of the call. Its receiver records only the defined bits.
func (w *writer) sendSmall(from *cross.Code, name string, p parameter, definedBits int) (string, receiver) {
	defined := cross.Int(definedBits)
	extend := "zext"
	if p.attribute == signext {
		extend = "sext"
	}
	in := w.f.Input(name, p.leaf, w.register.Bits)
	out := w.f.Output(name, defined, w.register.Bits)
	out.Echo = in

	sent := from.Load(in, p.leaf)
	if w.widens {
		sent = from.Resize(sent, p.leaf, defined, extend)
		sent = from.Resize(sent, defined, w.register, "zext")
		if definedBits < w.register.Bits {
			wholeSlot := from.Load(in, w.register)
			garbage := from.Let("and %s %s, %d", w.register, wholeSlot, int64(-1)<<definedBits)
			sent = from.Let("or %s %s, %s", w.register, sent, garbage)
		}
	}
	receive := func(to *cross.Code, received string) {
		resized := to.Resize(received, w.declared(p).leaf, defined, extend)
		to.Store(out, defined, resized, "zext")
	}
	return sent, receive
}

// send loads any other value at one end of the call, leaf by leaf.
func (w *writer) send(from *cross.Code, name string, v value) (string, receiver) {
	sent := "poison"
	outputs := map[string]*cross.Slot{}
	v.walk("", func(path string, t cross.Type) {
		in := w.f.Input(name+path, t, 0)
		outputs[path] = w.f.Output(name+path, t, 0)
		outputs[path].Echo = in
		part := from.Load(in, t)
		if path == "" {
			sent = part
		} else {
			sent = from.Let("insertvalue %s %s, %s %s%s", v, sent, t, part, path)
		}
	})
	receive := func(to *cross.Code, received string) {
		v.walk("", func(path string, t cross.Type) {
			part := received
			if path != "" {
				part = to.Let("extractvalue %s %s%s", v, received, path)
			}
			if t.Kind == cross.Floating && t.Lanes == 3 {
				// On AArch64, llc mistakes one on the stack for four lanes, and would store them all.
				to.StoreLanes(outputs[path], part)
			} else {
				to.Store(outputs[path], t, part, "zext")
			}
		})
	}
	return sent, receive
}

// passSret has the callee store a value through the pointer that it received, and the caller record
// the value after the call. It returns the caller's pointer.
func (w *writer) passSret(p parameter, received string) string {
	w.caller.Do("%%result = alloca %s, align %d", p.value, p.align)
	sent, receive := w.send(&w.callee, "sret", p.value)
	w.callee.Do("store %s %s, ptr %s, align %d", p.value, sent, received, p.align)
	w.afterCall = append(w.afterCall, func() {
		result := w.caller.Let("load %s, ptr %%result, align %d", p.value, p.align)
		receive(&w.caller, result)
	})
	return "%result"
}

// passByval has the caller store a value, and the callee record its copy and that copy's alignment.
// It returns the caller's pointer.
func (w *writer) passByval(name string, p parameter, received string) string {
	original := w.caller.Let("alloca %s, align %d", p.value, p.align)
	sent, receive := w.send(&w.caller, name, p.value)
	w.caller.Do("store %s %s, ptr %s, align %d", p.value, sent, original, p.align)
	copied := w.callee.Let("load %s, ptr %s, align %d", p.value, received, p.align)
	receive(&w.callee, copied)
	w.recordAlignment("the alignment of "+name, received, p.align)

	// The callee's copy is its own, so this store must not reach the original.
	w.callee.Do("store volatile i8 0, ptr %s", received)
	w.afterCall = append(w.afterCall, func() {
		firstByte := w.caller.Let("load volatile i8, ptr %s", original)
		firstBit := w.caller.Let("trunc i8 %s to i1", firstByte)
		word := w.caller.Let("zext i1 %s to i32", firstBit)
		w.record(&w.caller, "the caller's copy of "+name, word)
	})
	return original
}

// recordAlignment has the callee record a pointer's low bits. The pointer goes through volatile
// memory first, or the compiler would fold those bits from the declared alignment.
func (w *writer) recordAlignment(name, pointer string, align int) {
	slot := w.callee.Let("alloca ptr")
	w.callee.Do("store volatile ptr %s, ptr %s", pointer, slot)
	address := w.callee.Let("load volatile i32, ptr %s", slot)
	lowBits := w.callee.Let("and i32 %s, %d", address, align-1)
	w.record(&w.callee, name, lowBits)
}

// record stores an i32 in a new slot of the output buffer.
func (w *writer) record(code *cross.Code, name, word string) {
	slot := w.f.Output(name, cross.Int(32), 0)
	code.Store(slot, cross.Int(32), word, "")
}
