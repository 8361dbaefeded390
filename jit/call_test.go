package jit_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"example.com/sz/jit"
)

// relay compiles a routine that passes its arguments to a Go function, and returns that one's result.
func relay[F any](t testing.TB, callback F, result jit.Type, params ...jit.Type) F {
	t.Helper()
	m := jit.NewModule("relay")
	f := m.NewFunction("relay", result, params...)
	var args []jit.Value
	for i := range params {
		args = append(args, f.Param(i))
	}
	if value := f.Call(m.Callback("callback", callback), args...); result == jit.Void {
		f.Return()
	} else {
		f.Return(value)
	}
	return routine[F](t, compile(t, m), "relay")
}

// checkRelay has random arguments go from Go through C's ABI and back, and a result the other way.
func checkRelay[F any](t *testing.T) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	goType := reflect.TypeFor[F]()
	var got []reflect.Value
	var results []reflect.Value
	callback := reflect.MakeFunc(goType, func(args []reflect.Value) []reflect.Value {
		got = args
		return results
	})
	var params []jit.Type
	for in := range goType.Ins() {
		params = append(params, typesOf(in)...)
	}
	result := jit.Void
	for out := range goType.Outs() {
		result = typesOf(out)[0]
	}
	relayed := reflect.ValueOf(relay(t, callback.Interface().(F), result, params...))
	for range 20 {
		var args []reflect.Value
		for in := range goType.Ins() {
			args = append(args, randomArgument(random, in))
		}
		results = nil
		for out := range goType.Outs() {
			results = append(results, randomArgument(random, out))
		}
		returned := relayed.Call(args)
		sent := fmt.Sprint(interfacesOf(args), interfacesOf(results))
		if arrived := fmt.Sprint(interfacesOf(got), interfacesOf(returned)); arrived != sent {
			t.Fatalf("%v: %s arrive as %s", goType, sent, arrived)
		}
	}
}

func interfacesOf(values []reflect.Value) (all []any) {
	for _, v := range values {
		all = append(all, v.Interface())
	}
	return all
}

func typesOf(t reflect.Type) []jit.Type {
	return map[reflect.Kind][]jit.Type{
		reflect.Bool: {jit.Bool}, reflect.Int8: {jit.Int8}, reflect.Int16: {jit.Int16}, reflect.Int32: {jit.Int32},
		reflect.Int: {jit.Int64}, reflect.Uint8: {jit.Uint8}, reflect.Uint16: {jit.Uint16},
		reflect.Uint32: {jit.Uint32}, reflect.Uint64: {jit.Uint64},
		reflect.Float32: {jit.Float32}, reflect.Float64: {jit.Float64}, reflect.Pointer: {jit.Pointer},
		reflect.Slice: {jit.Pointer, jit.Int64}, reflect.String: {jit.Pointer, jit.Int64},
	}[t.Kind()]
}

func randomArgument(random *rand.Rand, t reflect.Type) reflect.Value {
	var value any = random.Uint64()
	switch t.Kind() {
	case reflect.Bool:
		value = random.IntN(2) == 0
	case reflect.Float32, reflect.Float64:
		value = random.NormFloat64()
	case reflect.Pointer:
		value = new(int)
	case reflect.String, reflect.Slice:
		value = fmt.Sprint(random.Int())
	}
	return reflect.ValueOf(value).Convert(t)
}

func TestArgumentsPassBothWays(t *testing.T) {
	type celsius float32
	checkRelay[func()](t)
	checkRelay[func(bool) bool](t)
	checkRelay[func(int8, uint8, int16, uint16, int32, uint32) int8](t)
	checkRelay[func(float32, int, float64, celsius) float32](t)
	checkRelay[func(*int, []byte, string, float64) *int](t)
	// These fill Go's registers, and overflow C's.
	checkRelay[func(a, b, c, d, e, f int, g int8, h uint16, i *int) uint16](t)
	checkRelay[func(a, b, c, d, e, f, g, h float32, i, j, k []byte) float64](t)
	// These overflow Go's too.
	checkRelay[func(a, b, c, d, e, f, g, h, i float32, j float64, k int) float32](t)
	checkRelay[func(a, b, c, d []byte, e bool, f, g, h, i, j, k, l, m, n float64, o int16, p string) *int](t)
	checkRelay[func(a, b, c, d, e, f, g, h, i, j int32)](t)
}

func TestFuncChecksTheSignature(t *testing.T) {
	m := jit.NewModule("m")
	f := m.NewFunction("f", jit.Int32, jit.Int32)
	f.Return(f.Param(0))
	p := compile(t, m)
	errorOf := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"is a func(int32) int32, not a func(uint32) int32": errorOf(jit.Func[func(uint32) int32](p, "f")),
		"not a func(int32)":             errorOf(jit.Func[func(int32)](p, "f")),
		"not a func() int32":            errorOf(jit.Func[func() int32](p, "f")),
		"int is not the type of a func": errorOf(jit.Func[int](p, "f")),
		"is variadic":                   errorOf(jit.Func[func(...int32) int32](p, "f")),
		"more than one result":          errorOf(jit.Func[func(int32) (int32, bool)](p, "f")),
		"cannot have the type [4]int32": errorOf(jit.Func[func([4]int32) int32](p, "f")),
		`no routine "g"`:                errorOf(jit.Func[func()](p, "g")),
		"does not come from Compile":    errorOf(jit.Func[func()](new(jit.Program), "f")),
	} {
		mistake, ok := errors.AsType[*jit.Error](err)
		if !ok || !strings.Contains(mistake.Message, want) || !strings.HasSuffix(mistake.File, "call_test.go") {
			t.Errorf("got the error %v, want one in this file with %q", err, want)
		}
	}
}

func TestCallsAllocateNothing(t *testing.T) {
	add := relay(t, func(x int, p *float64) float64 { return float64(x) + *p }, jit.Float64, jit.Int64, jit.Pointer)
	half := 0.5
	if allocations := testing.AllocsPerRun(100, func() { add(1, &half) }); allocations != 0 {
		t.Errorf("a call with a callback makes %v allocations", allocations)
	}
}

func TestCallsNest(t *testing.T) {
	const depth = 2000 // which also makes the goroutine's stack move many times
	var sum func(int) int
	sum = relay(t, func(n int) int {
		if n == 0 {
			runtime.GC()
			return 0
		}
		return n + sum(n-1)
	}, jit.Int64, jit.Int64)
	if got := sum(depth); got != depth*(depth+1)/2 {
		t.Errorf("the sum to %d is %d", depth, got)
	}
}

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func TestPanicsAndGoexitPassThroughRoutines(t *testing.T) {
	var descend func(int)
	var atBottom func()
	descend = relay(t, func(n int) {
		if n == 0 {
			atBottom()
		} else {
			descend(n - 1)
		}
	}, jit.Void, jit.Int64)
	for range 300 {
		atBottom = func() { panic("from the callback") }
		if got := panicOf(func() { descend(3) }); got != "from the callback" {
			t.Fatalf("the panic is %v", got)
		}
	}
	// Go's own faults still reach its handler.
	var nowhere *int
	atBottom = func() { *nowhere = 1 }
	if _, ok := panicOf(func() { descend(1) }).(runtime.Error); !ok {
		t.Error("a nil pointer in a callback is no run-time error")
	}
	atBottom = runtime.Goexit
	returned := make(chan bool)
	go func() {
		hasReturned := false
		defer func() { returned <- hasReturned }()
		descend(3)
		hasReturned = true
	}()
	if <-returned {
		t.Error("the call has returned after Goexit")
	}
}

func faultyModule() *jit.Module {
	m := jit.NewModule("faults")
	load := m.NewFunction("load", jit.Int64, jit.Pointer)
	load.Return(load.Load(jit.Int64, load.Param(0)))
	trap := m.NewFunction("trap", jit.Int64, jit.Pointer)
	trap.Trap()
	jump := m.NewFunction("jump", jit.Int64, jit.Pointer)
	jump.Return(jump.Add(jump.CallAddress(jit.Int64, jump.Param(0)), jump.Int(jit.Int64, 1)))
	fill := m.NewFunction("fill", jit.Int64, jit.Pointer)
	fill.Fill(fill.Param(0), fill.Int(jit.Uint8, 1), fill.Int(jit.Int64, 2000))
	fill.Return(fill.Int(jit.Int64, 0))
	for name, words := range map[string]int{"recurse": 1, "leap": 3 << 17} {
		f := m.NewFunction(name, jit.Int64, jit.Pointer)
		frame := f.StackArray(jit.Int64, words)
		f.Return(f.Add(f.Call(f, frame), f.LoadWith(jit.Int64, f.Param(0), jit.Access{Volatile: true})))
	}
	return m
}

func TestFaultsAreErrors(t *testing.T) {
	atEachLevel(t, faultyModule(), func(t *testing.T, p *jit.Program) {
		for _, name := range []string{"load", "trap", "jump", "fill", "recurse", "leap"} {
			overflows := name == "recurse" || name == "leap"
			var argument *int
			if overflows {
				argument = new(int)
			}
			_, err := routine[func(*int) (int, error)](t, p, name)(argument)
			fault, ok := errors.AsType[*jit.Fault](err)
			if !ok || fault.Routine != name || fault.StackOverflow != overflows {
				t.Fatalf("%s fails with %#v", name, err)
			}
			if isAccess := fault.Signal == syscall.SIGSEGV; isAccess == (name == "trap") {
				t.Errorf("%s raises %v", name, fault.Signal)
			}
		}
		load := routine[func(*int) int](t, p, "load")
		if got := fmt.Sprint(panicOf(func() { load(nil) })); !strings.Contains(got, "routine load accessed") {
			t.Errorf("without an error as a result, the panic is %s", got)
		}
		if got := load(new(7)); got != 7 {
			t.Errorf("after the faults, the routine gives %d", got)
		}
	})
}

func TestHugeFramesAreRefused(t *testing.T) {
	m := jit.NewModule("m")
	f := m.NewFunction("huge", jit.Void)
	// The builder allows this much, but the routine needs a little more.
	f.StoreWith(f.StackArray(jit.Uint8, 4<<20), f.Variable(f.Int(jit.Uint8, 1)).Get(), jit.Access{Volatile: true})
	f.Call(f)
	f.Return()
	_, err := m.Compile(jit.SetLevel(jit.None))
	if err == nil || !strings.Contains(err.Error(), "routine huge: its var") {
		t.Errorf("the error is %v", err)
	}
}

func TestProgramsImportRoutines(t *testing.T) {
	library, err := faultyModule().Compile()
	if err != nil {
		t.Fatal(err)
	}
	address, _ := library.Address("load")
	newUser := func() *jit.Module {
		m := jit.NewModule("user")
		f := m.NewFunction("twice", jit.Int64, jit.Pointer)
		byAddress := f.CallAddress(jit.Int64, f.Uint(jit.Pointer, uint64(address)), f.Param(0))
		f.Return(f.Add(byAddress, f.Call(m.Import(library, "load"), f.Param(0))))
		return m
	}
	late := newUser()
	twice := routine[func(*int) (int, error)](t, compile(t, newUser()), "twice")
	library.Close()
	compile(t, faultyModule(), jit.SetLevel(jit.None)) // this would take the place of what was freed
	if got, err := twice(new(21)); got != 42 || err != nil {
		t.Errorf("after Close of what it imports, the routine gives %d, %v", got, err)
	}
	if _, err := twice(nil); err == nil || !strings.Contains(err.Error(), "routine load ") {
		t.Errorf("a fault in the imported routine is %v", err)
	}
	if _, err := late.Compile(); !errors.Is(err, jit.ErrClosed) {
		t.Errorf("compiling after Close of an import gives %v", err)
	}
	if err := newUser().Err(); !errors.Is(err, jit.ErrClosed) {
		t.Errorf("importing after Close gives %v", err)
	}
}

func TestCFunctionsWithoutTheLibrary(t *testing.T) {
	m := jit.NewModule("m")
	f := m.NewFunction("f", jit.Float64, jit.Pointer, jit.Int64)
	memcmp := m.Extern("memcmp", jit.Int32, jit.Pointer, jit.Pointer, jit.Int64)
	order := f.Call(memcmp, f.Param(0), f.CString("ab"), f.Param(1))
	pow := m.Extern("pow", jit.Float64, jit.Float64, jit.Float64)
	f.Return(f.Call(pow, f.Float(jit.Float64, 2), f.Convert(order, jit.Float64)))
	if got := routine[func(string) float64](t, compile(t, m), "f")("ae"); got != 8 {
		t.Errorf("2 to the difference of e and b is %v", got)
	}

	m = jit.NewModule("m")
	f = m.NewFunction("f", jit.Int32)
	f.Return(f.Call(m.Extern("getpid", jit.Int32)))
	if _, err := m.Compile(); err == nil || !strings.Contains(err.Error(), `must import _ "example.com/sz/jit/libc"`) {
		t.Errorf("the error is %v", err)
	}
}
