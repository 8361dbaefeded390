package jit

import (
	"iter"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"example.com/sz/internal/jit/code"
)

// A Coroutine is one run of a routine from [Module.NewCoroutine], which yields values of the type Y.
//
// While it is suspended it is only a few bytes of Go's memory, and has no stack or goroutine. So it can move between
// goroutines, and one that is dropped is collected like any other value.
type Coroutine[Y any] struct {
	// suspended is &running while the coroutine runs, and nil after its end.
	suspended atomic.Pointer[activation]
	err       error
}

// An activation is all that a coroutine needs to go on.
type activation struct {
	resume func(frame unsafe.Pointer) (bool, error)
	frame  unsafe.Pointer
	// args keeps alive what the frame points to, since the collector does not look in there.
	args []any
}

var running activation

// Begin starts a coroutine, which runs when its first value is awaited.
//
// The types of Y and of the arguments must match the routine's as for [Func], except that a vector is an array. What
// the arguments point to is kept alive until the coroutine ends, and so is each pointer that a callback returns to it.
func Begin[Y any](p *Program, name string, args ...any) (*Coroutine[Y], error) {
	r, err := p.routine(name)
	if err != nil {
		return nil, err
	}
	layout := r.frame
	if layout == nil {
		return nil, misuse("%q is not a coroutine", name)
	}
	if y := reflect.TypeFor[Y](); typeInMemory(y) != layout.Yield {
		return nil, misuse("%q yields %v, not %v", name, layout.Yield, y)
	}
	resume, err := bind[func(unsafe.Pointer) (bool, error)](p, name, r)
	if err != nil {
		return nil, err
	}
	memory := unsafe.Pointer(unsafe.SliceData(make([]byte, layout.Size+code.FrameAlign)))
	a := &activation{resume, unsafe.Add(memory, -uintptr(memory)%code.FrameAlign), slices.Clone(args)}
	if err := a.storeArguments(name, layout); err != nil {
		return nil, err
	}
	c := new(Coroutine[Y])
	c.suspended.Store(a)
	return c, nil
}

// typeInMemory is the type that has the layout of one of Go, or Void.
func typeInMemory(t reflect.Type) code.Type {
	if t.Kind() == reflect.Array {
		return code.Vector(t.Len(), typeInMemory(t.Elem()))
	}
	scalar, _ := code.TypeFor(t)
	return scalar
}

func (a *activation) storeArguments(name string, layout *code.Frame) error {
	var types []code.Type
	var values []reflect.Value
	add := func(v reflect.Value) {
		types = append(types, typeInMemory(v.Type()))
		values = append(values, v)
	}
	for i, arg := range a.args {
		switch v := reflect.ValueOf(arg); {
		case arg == nil:
			add(reflect.ValueOf(unsafe.Pointer(nil)))
		case v.Kind() == reflect.Slice || v.Kind() == reflect.String:
			add(reflect.ValueOf(v.UnsafePointer()))
			add(reflect.ValueOf(v.Len()))
		case typeInMemory(v.Type()).IsValue():
			add(v)
		default:
			return misuse("argument %d has the type %T, which a routine cannot take", i, arg)
		}
	}
	if !slices.Equal(types, layout.Params) {
		return misuse("%q takes %v, not %v", name, layout.Params, types)
	}
	for i, v := range values {
		if types[i] == code.Pointer {
			v = reflect.ValueOf(v.Pointer())
		}
		reflect.NewAt(v.Type(), unsafe.Add(a.frame, layout.Offsets[i])).Elem().Set(v)
	}
	return nil
}

// Await runs the coroutine until it yields a value. It returns false once the coroutine has returned, has been
// destroyed, or has failed: see [Coroutine.Err]. A callback's panic passes through, and ends the coroutine.
//
// It panics with an [*Error] if the coroutine is already running, on this or another goroutine.
func (c *Coroutine[Y]) Await() (value Y, ok bool) {
	a := c.suspended.Load()
	if a == nil {
		return value, false
	}
	if a == &running || !c.suspended.CompareAndSwap(a, &running) {
		panic(misuse("the coroutine is already running"))
	}
	defer func() {
		var next *activation
		if ok {
			next = a
		}
		// If it has been destroyed meanwhile, it stays so.
		c.suspended.CompareAndSwap(&running, next)
	}()
	ok, c.err = a.resume(a.frame)
	if ok {
		value = *(*Y)(a.frame)
	}
	runtime.KeepAlive(a)
	return value, ok
}

// All iterates over the values that are still to come. If the loop ends early, the coroutine stays suspended.
func (c *Coroutine[Y]) All() iter.Seq[Y] {
	return func(yield func(Y) bool) {
		for {
			value, ok := c.Await()
			if !ok || !yield(value) {
				return
			}
		}
	}
}

// Err is why the coroutine has ended early, such as a [*Fault] or [ErrClosed]. It is nil if it has not failed.
func (c *Coroutine[Y]) Err() error { return c.err }

// Destroy ends the coroutine, and lets go of its memory and its arguments at once. If it is running, it ends at its
// next Yield.
func (c *Coroutine[Y]) Destroy() { c.suspended.Store(nil) }
