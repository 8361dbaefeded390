package native

import (
	"reflect"
	"runtime"
	"unsafe"
)

// A binding is a Go closure whose code is the assembly fromGo, which takes the registers of any signature.
type binding struct {
	code uintptr
	// pointerMasks is all ones for each register that holds a pointer.
	pointerMasks [goInts]uintptr
	// hasIntResult moves the error from the first two registers to the next.
	hasIntResult bool

	routine   Routine
	signature *Signature
}

// Bind returns a function that calls r. s must be the signature of F. If F returns no error, a failure is a panic.
func Bind[F any](r Routine, s *Signature) F {
	b := &binding{code: addresses.fromGo, routine: r, signature: s}
	if !s.fitsRegisters() {
		return reflect.MakeFunc(s.goType, b.callByReflection).Interface().(F)
	}
	for _, p := range s.params {
		if p.isPointer {
			b.pointerMasks[p.goIndex] = ^uintptr(0)
		}
	}
	b.hasIntResult = s.Result != nil && !s.result.isFloat
	return *(*F)(unsafe.Pointer(&b))
}

// callBinding is the Go half of fromGo. The collector sees no pointer in that one's frame, so those among the
// arguments and the result are passed again with their true type.
//
//nolint:unused // the assembly calls it
func callBinding(
	b *binding, args *registers, pointers [goInts]unsafe.Pointer,
) (word uint64, pointer unsafe.Pointer, err error) {
	word, pointer, err = b.routine.call(b.signature, args.ints[:], args.floats[:])
	runtime.KeepAlive(pointers)
	if err != nil {
		err = b.fail(err)
	}
	return word, pointer, err
}

func (b *binding) fail(cause error) error {
	err := b.routine.Explain(cause)
	if !b.signature.HasError {
		panic(err)
	}
	return err
}

func (b *binding) callByReflection(args []reflect.Value) (results []reflect.Value) {
	s := b.signature
	ints, floats := make([]uint64, s.ints), make([]uint64, s.floats)
	intsLeft, floatsLeft := ints, floats
	for _, arg := range args {
		storeValue(nextWords(arg.Type(), &intsLeft, &floatsLeft), arg)
	}
	word, pointer, err := b.routine.call(s, ints, floats)
	if err != nil {
		err = b.fail(err)
	}
	if s.Result != nil {
		results = append(results, valueOf(s.Result, bytesOf([]uint64{word})))
	}
	if s.HasError {
		results = append(results, reflect.ValueOf(&err).Elem())
	}
	runtime.KeepAlive(args)
	runtime.KeepAlive(pointer)
	return results
}
