package native

import (
	"fmt"
	"reflect"
	"runtime"
	"unsafe"
)

// A Callback is a Go function that machine code can call. Code holds its address, which does not keep it alive.
type Callback struct {
	signature *Signature
	function  reflect.Value
	// closure is the function as a call needs it.
	closure unsafe.Pointer
	// lengths lists the words that are the lengths of slices. The capacity follows each.
	lengths []int
}

// NewCallback checks a Go function.
func NewCallback(function any) (*Callback, error) {
	s, err := NewSignature(reflect.TypeOf(function))
	if err != nil {
		return nil, err
	}
	b := &Callback{signature: s, function: reflect.ValueOf(function)}
	switch {
	case b.function.IsNil():
		return nil, fmt.Errorf("the %T is nil", function)
	case s.HasError:
		return nil, fmt.Errorf("%T returns an error, which a routine cannot take; it may panic instead", function)
	}
	reflect.NewAt(s.goType, unsafe.Pointer(&b.closure)).Elem().Set(b.function)
	next := 0
	for in := range s.goType.Ins() {
		if in.Kind() == reflect.Slice || in.Kind() == reflect.String {
			next++
		}
		if in.Kind() == reflect.Slice {
			b.lengths = append(b.lengths, s.params[next].goIndex)
		}
		next++
	}
	return b, nil
}

// Target is where a call of b must jump, with Context in r11 or x17.
func (b *Callback) Target() Target {
	return Target{Address: addresses.toGo, Context: uintptr(unsafe.Pointer(b))}
}

// A Target is code outside an image. Context is zero for all but a Callback.
type Target struct{ Address, Context uintptr }

// keptPointers keeps alive what callbacks have returned, until the call or the coroutine ends.
type keptPointers map[unsafe.Pointer]struct{}

// serve calls b for the code that waits on the stack of c.
func (b *Callback) serve(c *control, kept *keptPointers) {
	s := b.signature
	var word uint64
	var pointer unsafe.Pointer
	if s.fitsRegisters() {
		var args registers
		b.readArguments(c, args.ints[:], args.floats[:])
		pointer = callClosure(b.closure, &args, s.result.isPointer)
		word = *s.result.word(args.ints[:], args.floats[:])
	} else {
		word, pointer = b.callByReflection(c)
	}
	*c.result(&s.result) = s.result.extend(word)
	if pointer != nil {
		if *kept == nil {
			*kept = keptPointers{}
		}
		(*kept)[pointer] = struct{}{}
	}
}

func (b *Callback) readArguments(c *control, ints, floats []uint64) {
	stack := unsafe.Add(c.sp, returnAddressBytes)
	for i := range b.signature.params {
		p := &b.signature.params[i]
		*p.word(ints, floats) = p.extend(*c.argument(p, stack))
	}
	for _, length := range b.lengths {
		ints[length+1] = ints[length]
	}
}

func (b *Callback) callByReflection(c *control) (word uint64, pointer unsafe.Pointer) {
	s := b.signature
	ints, floats := make([]uint64, s.ints), make([]uint64, s.floats)
	b.readArguments(c, ints, floats)
	var args []reflect.Value
	for in := range s.goType.Ins() {
		args = append(args, valueOf(in, nextWords(in, &ints, &floats)))
	}
	results := b.function.Call(args)
	if s.Result == nil {
		return 0, nil
	}
	if s.result.isPointer {
		pointer = results[0].UnsafePointer()
	}
	words := []uint64{0}
	storeValue(bytesOf(words), results[0])
	runtime.KeepAlive(results)
	return words[0], pointer
}

// callClosure calls a Go function of any signature that fits the registers, and leaves its result in the first of
// them. It also returns the result if that is a pointer.
//
//go:noescape
func callClosure(closure unsafe.Pointer, args *registers, returnsPointer bool) unsafe.Pointer
