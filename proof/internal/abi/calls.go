package abi

import (
	"fmt"
	"strings"

	"example.com/sz/proof/internal/cross"
	"example.com/sz/proof/internal/rig"
)

// Case makes a caller and a callee. Each value goes from the input buffer, through the call
// in one direction or the other, to the output buffer.
func (s Signature) Case(target rig.Target) cross.Case {
	return cross.Case{Name: s.Name, Build: func() cross.Function {
		f := (&writer{Signature: s, register: cross.Int(target.PointerBits)}).write()
		if s.spy {
			f.ReferenceText = (&writer{Signature: s, register: cross.Int(target.PointerBits), spying: true}).write().Text
		}
		return f
	}}
}

// writer writes one compiler's side. Both sides lay out the buffers alike.
type writer struct {
	Signature
	register cross.Type
	spying   bool

	f              cross.Function
	caller, callee cross.Code
}

func (w *writer) write() cross.Function {
	w.f.Rows = 12
	w.callee.Do("%%in = load ptr, ptr @proof_in")
	w.callee.Do("%%out = load ptr, ptr @proof_out")
	w.record(&w.callee, "the stack's alignment", w.lowBits(&w.callee, w.callee.Let("call ptr @llvm.addressofreturnaddress.p0()"), 16))
	if w.variadic > 0 {
		w.callee.Do("%%list = alloca [3 x i64], align 16")
		w.callee.Do("call void @llvm.va_start.p0(ptr %%list)")
	}
	var arguments, declarations, types []string
	var afterCall []func()
	for i, p := range w.parameters {
		name, received := fmt.Sprint("parameter ", i), fmt.Sprintf("%%p%d", i)
		declared := w.declared(p)
		if i < w.fixed() {
			declarations = append(declarations, declared.declaration()+" "+received)
			types = append(types, map[bool]string{true: "ptr", false: declared.String()}[p.inMemory()])
		} else {
			declared = p
			received = w.callee.Let("va_arg ptr %%list, %s", p.value)
		}
		var sent string
		switch {
		case p.inMemory():
			var finish func()
			sent, finish = w.throughMemory(name, p, received)
			afterCall = append(afterCall, finish)
		case i < w.fixed() && w.isSmall(p):
			var receive func(*cross.Code, string)
			sent, receive = w.sendSmall(&w.caller, name, p, w.definedBits(p, false))
			receive(&w.callee, received)
		default:
			var receive func(*cross.Code, string)
			sent, receive = w.send(&w.caller, name, p.value)
			receive(&w.callee, received)
		}
		arguments = append(arguments, declared.declaration()+" "+sent)
	}
	if w.variadic > 0 {
		declarations, types = append(declarations, "..."), append(types, "...")
		w.callee.Do("call void @llvm.va_end.p0(ptr %%list)")
	}
	result := w.returnAndCall(strings.Join(types, ", "), arguments)
	for _, finish := range afterCall {
		finish()
	}
	head := fmt.Sprintf("define %s %s @FN.peer(%s) nounwind", w.convention, result, strings.Join(declarations, ", "))
	if w.seesSret() {
		head = strings.Replace(head, w.parameters[0].declaration(), "ptr", 1)
	}
	w.f.Text = fmt.Sprintf("%s {\n%s}\n\n%s", head, &w.callee, w.caller.Entry(""))
	return w.f
}

func (w *writer) hasSret() bool { return len(w.parameters) > 0 && w.parameters[0].attribute == sret }

// seesSret says that this side spells out what sret means on x86-64: a pointer passed and returned.
func (w *writer) seesSret() bool { return w.spying && w.hasSret() && w.register.Bits == 64 }

// returnAndCall ends the callee, makes the call, and returns the result's declaration.
func (w *writer) returnAndCall(types string, arguments []string) string {
	declared := w.declared(w.result)
	result := strings.TrimSpace(declared.attribute + " " + declared.String())
	if w.seesSret() {
		result, arguments[0] = "ptr", "ptr %result"
	}
	call := fmt.Sprintf("call %s %s (%s) %%peer(%s)", w.convention, result, types, strings.Join(arguments, ", "))
	if w.result.isVoid() {
		wrongPointer := "0"
		if w.seesSret() {
			w.callee.Do("ret ptr %%p0")
			differs := w.caller.Let("icmp ne ptr %%result, %s", w.caller.Let("%s", call))
			wrongPointer = w.caller.Let("zext i1 %s to i32", differs)
		} else {
			w.callee.Do("ret void")
			w.caller.Do("%s", call)
		}
		w.record(&w.caller, "whether sret's pointer was lost", wrongPointer)
		return result
	}
	var sent string
	var receive func(*cross.Code, string)
	if w.isSmall(w.result) {
		sent, receive = w.sendSmall(&w.callee, "the result", w.result, w.definedBits(w.result, true))
	} else {
		sent, receive = w.send(&w.callee, "the result", w.result.value)
	}
	w.callee.Do("ret %s %s", declared.value, sent)
	receive(&w.caller, w.caller.Let("%s", call))
	return result
}

func (w *writer) isSmall(p parameter) bool {
	return !p.inMemory() && p.isInteger() && p.leaf.Bits < w.register.Bits
}

func (w *writer) declared(p parameter) parameter {
	if w.spying && w.isSmall(p) {
		return parameter{value: leaf(w.register)}
	}
	return p
}

// definedBits is how far llc extends a small integer. It returns i8 and i16 as they are, and i1 as i8.
func (w *writer) definedBits(p parameter, returned bool) int {
	bits := p.leaf.Bits
	switch {
	case p.attribute == "":
		return bits
	case returned && (bits == 1 || bits == 8 || bits == 16):
		return max(bits, 8)
	}
	return max(32, cross.CeilPow2(bits))
}

// sendSmall reads an integer narrower than a register. The function that it returns writes
// the code that records its defined bits at the other end.
func (w *writer) sendSmall(from *cross.Code, name string, p parameter, definedBits int) (string, func(*cross.Code, string)) {
	t, defined := p.leaf, cross.Int(definedBits)
	extend := map[bool]string{true: "sext", false: "zext"}[p.attribute == signext]
	in, out := w.f.Input(name, t, w.register.Bits), w.f.Output(name, defined, w.register.Bits)
	out.Echo = in
	sent := from.Load(in, t)
	if w.spying {
		sent = from.Resize(from.Resize(sent, t, defined, extend), defined, w.register, "zext")
		if definedBits < w.register.Bits {
			garbage := from.Let("and %s %s, %d", w.register, from.Load(in, w.register), int64(-1)<<definedBits)
			sent = from.Let("or %s %s, %s", w.register, sent, garbage)
		}
	}
	return sent, func(to *cross.Code, received string) {
		to.Store(out, defined, to.Resize(received, w.declared(p).leaf, defined, extend), "zext")
	}
}

// send reads any other value, leaf by leaf, and returns how to record it at the other end.
func (w *writer) send(from *cross.Code, name string, v value) (string, func(*cross.Code, string)) {
	sent := "poison"
	outputs := map[string]*cross.Slot{}
	v.walk("", func(path string, t cross.Type) {
		in := w.f.Input(name+path, t, 0)
		outputs[path] = w.f.Output(name+path, t, 0)
		outputs[path].Echo = in
		if part := from.Load(in, t); path == "" {
			sent = part
		} else {
			sent = from.Let("insertvalue %s %s, %s %s%s", v, sent, t, part, path)
		}
	})
	return sent, func(to *cross.Code, received string) {
		v.walk("", func(path string, t cross.Type) {
			part := received
			if path != "" {
				part = to.Let("extractvalue %s %s%s", v, received, path)
			}
			to.Store(outputs[path], t, part, "zext")
		})
	}
}

// throughMemory passes a byval or sret parameter. It returns the caller's pointer, and what
// the caller does after the call.
func (w *writer) throughMemory(name string, p parameter, received string) (string, func()) {
	access := func(code *cross.Code, pointer string) string {
		return code.Let("load %s, ptr %s, align %d", p.value, pointer, p.align)
	}
	if p.attribute == sret {
		w.caller.Do("%%result = alloca %s, align %d", p.value, p.align)
		sent, receive := w.send(&w.callee, "sret", p.value)
		w.callee.Do("store %s %s, ptr %s, align %d", p.value, sent, received, p.align)
		return "%result", func() { receive(&w.caller, access(&w.caller, "%result")) }
	}
	original := w.caller.Let("alloca %s, align %d", p.value, p.align)
	sent, receive := w.send(&w.caller, name, p.value)
	w.caller.Do("store %s %s, ptr %s, align %d", p.value, sent, original, p.align)
	receive(&w.callee, access(&w.callee, received))
	w.record(&w.callee, "the alignment of "+name, w.lowBits(&w.callee, received, p.align))
	// The callee's copy is its own, so this must not reach the original.
	w.callee.Do("store volatile i8 0, ptr %s", received)
	return original, func() {
		first := w.caller.Let("trunc i8 %s to i1", w.caller.Let("load volatile i8, ptr %s", original))
		w.record(&w.caller, "the caller's copy of "+name, w.caller.Let("zext i1 %s to i32", first))
	}
}

// lowBits hides the pointer in memory first, or the compiler would answer from what it was promised.
func (w *writer) lowBits(code *cross.Code, pointer string, align int) string {
	hidden := code.Let("alloca ptr")
	code.Do("store volatile ptr %s, ptr %s", pointer, hidden)
	return code.Let("and i32 %s, %d", code.Let("load volatile i32, ptr %s", hidden), align-1)
}

func (w *writer) record(code *cross.Code, name, word string) {
	code.Store(w.f.Output(name, cross.Int(32), 0), cross.Int(32), word, "")
}
