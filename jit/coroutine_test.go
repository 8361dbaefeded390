package jit_test

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"
	"weak"

	"example.com/sz/jit"
)

func begin[Y any](t testing.TB, p *jit.Program, name string, args ...any) *jit.Coroutine[Y] {
	t.Helper()
	c, err := jit.Begin[Y](p, name, args...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// sums has a coroutine that yields the running sums of a slice of int32.
func sums() *jit.Module {
	m := jit.NewModule("sums")
	f := m.NewCoroutine("sums", jit.Int32, jit.Pointer, jit.Int64)
	sum := jit.NewVar(jit.Const[int32](f, 0))
	jit.For(f, jit.Const(f, 0), jit.As[int](f.Param(1)), 1, func(i jit.Expr[int]) {
		sum.Set(sum.Get().Add(jit.AsPtr[int32](f.Param(0)).Load(i)))
		f.Yield(sum.Get().Value())
	})
	f.Return()
	return m
}

func TestCoroutineYieldsUntilItEnds(t *testing.T) {
	atEachLevel(t, sums(), func(t *testing.T, p *jit.Program) {
		c := begin[int32](t, p, "sums", []int32{1, 2, 3, 4})
		for first := range c.All() {
			if first != 1 {
				t.Errorf("the first is %d, want 1", first)
			}
			break
		}
		if rest := slices.Collect(c.All()); !slices.Equal(rest, []int32{3, 6, 10}) || c.Err() != nil {
			t.Errorf("the rest are %v, with the error %v", rest, c.Err())
		}
		destroyed := begin[int32](t, p, "sums", []int32{1, 2})
		destroyed.Await()
		destroyed.Destroy()
		for _, ended := range []*jit.Coroutine[int32]{c, destroyed, begin[int32](t, p, "sums", nil, 0), {}} {
			if value, ok := ended.Await(); ok || value != 0 {
				t.Errorf("after its end one gives %d, %v", value, ok)
			}
		}
	})
}

func TestCoroutineKeepsVectorsAndArrays(t *testing.T) {
	m := jit.NewModule("vectors")
	vector := jit.Vector(8, jit.Float32)
	f := m.NewCoroutine("f", vector, jit.Bool, vector, jit.Vector(8, jit.Bool), jit.Pointer, jit.Int64)
	array := f.StackArray(vector, 2)
	second := f.Index(vector, array, f.Convert(f.Param(0), jit.Int8))
	f.Store(second, f.Add(f.Param(1), f.Param(1)))
	isSmall := f.Lt(f.Param(1), f.Float(vector, 3))
	f.Yield(f.Splat(f.Convert(f.Load(jit.Uint8, f.Param(3)), jit.Float32), 8))
	f.Yield(f.Select(f.Or(isSmall, f.Param(2)), f.Load(vector, second), f.Zero(vector)))
	f.Return()
	atEachLevel(t, m, func(t *testing.T, p *jit.Program) {
		c := begin[[8]float32](t, p, "f", true, [8]float32{1, 2, 3, 4, 5, 6, 7, 8}, [8]bool{7: true}, "\x09")
		want := [][8]float32{{9, 9, 9, 9, 9, 9, 9, 9}, {2, 4, 7: 16}}
		if got := slices.Collect(c.All()); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestThousandsAreSuspendedAndDroppedOnesLeakNothing(t *testing.T) {
	const n = 20000
	p := compile(t, sums())
	coroutines := make([]*jit.Coroutine[int32], n)
	inputs := make([]weak.Pointer[[8]int32], n)
	for i := range coroutines {
		input := &[8]int32{int32(i), 1, 1}
		inputs[i] = weak.Make(input)
		coroutines[i] = begin[int32](t, p, "sums", input[:])
	}
	for round := range 3 {
		// Only the coroutines keep their inputs alive.
		runtime.GC()
		for i, c := range coroutines {
			if got, _ := c.Await(); int(got) != i+round || inputs[i].Value() == nil {
				t.Fatalf("coroutine %d gives %d in round %d, from %v", i, got, round, inputs[i].Value())
			}
		}
	}
	destroyed := slices.Clone(coroutines[:n/2])
	for _, c := range destroyed {
		c.Destroy()
	}
	clear(coroutines)
	runtime.GC()
	if i := slices.IndexFunc(inputs, func(p weak.Pointer[[8]int32]) bool { return p.Value() != nil }); i >= 0 {
		t.Errorf("the input of coroutine %d is still alive", i)
	}
	runtime.KeepAlive(destroyed)
}

func TestCoroutineKeepsWhatCallbacksReturn(t *testing.T) {
	var made weak.Pointer[[8]int]
	m := jit.NewModule("m")
	allocate := m.Callback("allocate", func() *[8]int {
		array := &[8]int{42}
		made = weak.Make(array)
		return array
	})
	f := m.NewCoroutine("f", jit.Int64)
	array := f.Call(allocate)
	f.Yield(f.Zero(jit.Int64))
	f.Yield(f.Load(jit.Int64, array))
	f.Return()
	c := begin[int](t, compile(t, m), "f")
	c.Await()
	runtime.GC()
	if got, _ := c.Await(); got != 42 || made.Value() == nil {
		t.Errorf("after a yield it reads %d from %v", got, made.Value())
	}
	c.Destroy()
	runtime.GC()
	if made.Value() != nil {
		t.Error("the array outlives the coroutine")
	}
	runtime.KeepAlive(c)
}

func TestCoroutineEndsWithItsError(t *testing.T) {
	p := compile(t, sums())
	faulty := begin[int32](t, p, "sums", unsafe.Pointer(nil), 1)
	if _, ok := faulty.Await(); ok || !errors.As(faulty.Err(), new(*jit.Fault)) {
		t.Errorf("reading nil gives %v, with the error %v", ok, faulty.Err())
	}
	orphan := begin[int32](t, p, "sums", []int32{1, 2})
	orphan.Await()
	p.Close()
	if _, ok := orphan.Await(); ok || !errors.Is(orphan.Err(), jit.ErrClosed) {
		t.Errorf("after Close it gives %v, with the error %v", ok, orphan.Err())
	}
}

func TestCoroutineCannotAwaitItself(t *testing.T) {
	var c *jit.Coroutine[bool]
	m := jit.NewModule("reentry")
	f := m.NewCoroutine("f", jit.Bool)
	f.Call(m.Callback("await", func() { c.Await() }))
	f.Yield(f.Bool(true))
	f.Return()
	c = begin[bool](t, compile(t, m), "f")
	defer func() {
		if e, _ := recover().(*jit.Error); e == nil || !strings.Contains(e.Message, "already running") {
			t.Errorf("the panic is %v", e)
		}
		if _, ok := c.Await(); ok {
			t.Error("it goes on after a panic")
		}
	}()
	c.Await()
}

func TestBeginChecksTypes(t *testing.T) {
	m := sums()
	m.NewFunction("plain", jit.Void).Return()
	p := compile(t, m)
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"yields int32, not float32":                  second(jit.Begin[float32](p, "sums", []int32{})),
		"takes [pointer int64], not [pointer]":       second(jit.Begin[int32](p, "sums", new(int32))),
		"argument 0 has the type map[int]int":        second(jit.Begin[int32](p, "sums", map[int]int{})),
		`"plain" is not a coroutine`:                 second(jit.Begin[int32](p, "plain")),
		"which only Go can begin":                    second(p.Address("sums")),
		`no routine "absent"`:                        second(jit.Begin[int32](p, "absent")),
		`"sums" is a coroutine, which must be begun`: second(jit.Func[func(unsafe.Pointer) bool](p, "sums")),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}
