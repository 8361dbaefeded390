package jit

import (
	"fmt"
	"io"
	"os"
	"reflect"
	"sync"
	"unsafe"

	"example.com/sz/internal/jit/callsite"
	"example.com/sz/internal/jit/code"
)

var goTypes = [...]reflect.Type{
	Bool: reflect.TypeFor[bool](), Pointer: reflect.TypeFor[uintptr](),
	Int8: reflect.TypeFor[int8](), Int16: reflect.TypeFor[int16](),
	Int32: reflect.TypeFor[int32](), Int64: reflect.TypeFor[int64](),
	Uint8: reflect.TypeFor[uint8](), Uint16: reflect.TypeFor[uint16](),
	Uint32: reflect.TypeFor[uint32](), Uint64: reflect.TypeFor[uint64](),
	Float32: reflect.TypeFor[float32](), Float64: reflect.TypeFor[float64](),
}

// goType is the type of Go that has the same layout.
func (t Type) goType() reflect.Type {
	if t.code().IsVector() {
		return reflect.ArrayOf(t.Lanes(), goTypes[t.Element()])
	}
	return goTypes[t]
}

// A printer is where a module's routines print.
type printer struct {
	mutex  sync.Mutex
	output io.Writer
}

func (m *Module) ownPrinter() *printer {
	if m.printer == nil {
		m.printer = &printer{output: os.Stderr}
	}
	return m.printer
}

// SetOutput says where [Function.Printf] writes, in place of the standard error. Writes never overlap.
func (m *Module) SetOutput(w io.Writer) {
	if w == nil {
		m.fail("the writer is nil")
	} else if m.isOpen() {
		m.ownPrinter().output = w
	}
}

// Printf prints values each time that the routine gets here, for debugging. The format is that of [fmt.Printf], to
// which a vector is an array and a Pointer is a uintptr.
func (f *Function) Printf(format string, args ...Value) {
	if !f.canEmit() {
		return
	}
	var layout code.Frame
	types := make([]reflect.Type, len(args))
	offsets := make([]int, len(args))
	for i, arg := range args {
		if !f.use(arg) {
			return
		}
		types[i] = arg.Type().goType()
		offsets[i] = layout.Reserve(code.StackSlot{Type: arg.typ, Count: 1})
	}
	record := f.StackArray(Uint64, layout.Size/Uint64.Size()+1)
	for i, arg := range args {
		f.Store(f.Offset(record, offsets[i]), arg)
	}
	m := f.module
	if m.firstPrintf == nil {
		m.firstPrintf = callsite.Here()
	}
	p := m.ownPrinter()
	callback := func(record unsafe.Pointer) {
		values := make([]any, len(types))
		for i, t := range types {
			values[i] = reflect.NewAt(t, unsafe.Add(record, offsets[i])).Elem().Interface()
		}
		p.mutex.Lock()
		defer p.mutex.Unlock()
		fmt.Fprintf(p.output, format, values...)
	}
	signature := code.Signature{Params: []code.Type{code.Pointer}}
	index := m.add(code.Global{Name: m.privateName("print"), Signature: signature, Link: callback})
	f.call(code.Void, f.address(index), []Value{record}, 0)
}
