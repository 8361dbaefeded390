package jit_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"

	"example.com/sz/jit"
)

// A monkey calls any method of a Function, with any arguments.
type monkey struct {
	*rand.Rand
	f *jit.Function
	// seen has values of each type of Go, from the start and from results.
	seen map[reflect.Type][]reflect.Value
}

func (k *monkey) see(values ...any) {
	for _, x := range values {
		k.keep(reflect.ValueOf(x))
	}
}

func (k *monkey) keep(v reflect.Value) { k.seen[v.Type()] = append(k.seen[v.Type()], v) }

func newMonkey(m *jit.Module, seed uint64) *monkey {
	params := []jit.Type{jit.Pointer, jit.Bool, jit.Int32, jit.Uint8, jit.Float64}
	params = append(params, jit.Vector(4, params[1+seed%4]), jit.Vector(4, jit.Bool))
	k := &monkey{Rand: rand.New(rand.NewPCG(seed, 0)), seen: map[reflect.Type][]reflect.Value{}}
	if seed%2 == 0 {
		k.f = m.NewFunction("f", jit.Void, params...)
	} else {
		k.f = m.NewCoroutine("f", jit.Int32, params...)
	}
	for i, t := range params {
		k.see(t, k.f.Param(i))
	}
	k.see(jit.Value{}, jit.Void, jit.Type(0x1ff), jit.Int64, k.f.Block(), jit.As[bool](k.f.Param(1)), k.f.Add, "%v")
	k.seen[reflect.TypeFor[jit.Callee]()] = []reflect.Value{
		reflect.ValueOf(k.f), reflect.ValueOf(m.Callback("g", func(int32) {})),
	}
	return k
}

func (k *monkey) value(t reflect.Type) reflect.Value {
	if seen := k.seen[t]; len(seen) > 0 {
		return seen[k.IntN(len(seen))]
	}
	v := reflect.New(t).Elem()
	switch {
	case v.CanInt():
		v.SetInt(k.Int64N(6) - 1)
	case v.CanUint():
		v.SetUint(k.Uint64N(10))
	case t.Kind() == reflect.Slice:
		for range k.IntN(3) {
			v = reflect.Append(v, k.value(t.Elem()))
		}
	case t.Kind() == reflect.Struct && t.Field(0).IsExported():
		for _, field := range v.Fields() {
			field.Set(k.value(field.Type()))
		}
	}
	return v
}

func (k *monkey) call(index int) {
	method := reflect.ValueOf(k.f).Method(index)
	var args []reflect.Value
	for t := range method.Type().Ins() {
		args = append(args, k.value(t))
	}
	for _, result := range choose(method.Type().IsVariadic(), method.CallSlice, method.Call)(args) {
		k.keep(result)
	}
}

// Whatever is called, the result is code or an Error. That holds after a mistake, and after compiling, too.
func TestNoCallCrashesTheBuilder(t *testing.T) {
	methods := reflect.TypeFor[*jit.Function]().NumMethod()
	compiled := 0
	for seed := range uint64(200 * methods) {
		m := jit.NewModule("monkey")
		k := newMonkey(m, seed)
		for range 1 + seed%3 {
			k.call(k.IntN(methods))
		}
		if !k.f.HasEnded() {
			k.f.Return()
		}
		p, err := m.Compile(jit.SetLevel(levels[k.IntN(len(levels))]))
		if _, isMisuse := errors.AsType[*jit.Error](err); err != nil && !isMisuse {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if err == nil {
			compiled++
			p.Close()
		}
		k.call(k.IntN(methods))
	}
	if compiled < 10*methods {
		t.Errorf("only %d modules were right, which tests little", compiled)
	}
}
