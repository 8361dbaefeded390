package libc_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"example.com/sz/jit"
	"example.com/sz/jit/libc"
)

func Example() {
	m := jit.NewModule("example")
	snprintf := m.VariadicExtern("snprintf", jit.Int32, jit.Pointer, jit.Int64, jit.Pointer)
	f := m.NewFunction("format", jit.Int32, jit.Pointer, jit.Int64, jit.Float64)
	gamma := f.Call(m.Extern("tgamma", jit.Float64, jit.Float64), f.Param(2))
	f.Return(f.Call(snprintf, f.Param(0), f.Param(1), f.CString("%s(%g) = %g"), f.CString("gamma"), f.Param(2), gamma))
	p, err := m.Compile()
	if err != nil {
		panic(err)
	}
	defer p.Close()
	format, err := jit.Func[func([]byte, float64) int32](p, "format")
	if err != nil {
		panic(err)
	}
	text := make([]byte, 64)
	fmt.Println(string(text[:format(text, 5)]))
	// Output: gamma(5) = 24
}

func load[F any](t *testing.T, m *jit.Module) F {
	t.Helper()
	p, err := m.Compile()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	f, err := jit.Func[F](p, "f")
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// C's frames lie between the routine and Go, and so the call must stay on its thread.
func TestCCallsBackIntoGo(t *testing.T) {
	var mutex sync.Mutex
	threads := map[*int32]int{}
	compare := func(a, b, call *int32) int32 {
		runtime.Gosched()
		mutex.Lock()
		defer mutex.Unlock()
		if thread, isKnown := threads[call]; isKnown && thread != syscall.Gettid() {
			t.Error("a call has moved to another thread")
		}
		threads[call] = syscall.Gettid()
		return *a - *b
	}
	m := jit.NewModule("m")
	qsort := m.Extern("qsort_r", jit.Void, jit.Pointer, jit.Int64, jit.Int64, jit.Pointer, jit.Pointer)
	f := m.NewFunction("f", jit.Void, jit.Pointer, jit.Int64)
	f.Call(qsort, f.Param(0), f.Param(1), f.Int(jit.Int64, 4), f.AddressOf(m.Callback("compare", compare)), f.Param(0))
	f.Return()
	direct := load[func([]int32)](t, m)

	// This program has no callback of its own, and no C function.
	sorter, err := m.Compile()
	if err != nil {
		t.Fatal(err)
	}
	defer sorter.Close()
	address, _ := sorter.Address("f")
	m = jit.NewModule("by address")
	f = m.NewFunction("f", jit.Void, jit.Pointer, jit.Int64)
	f.CallAddress(jit.Void, f.Uint(jit.Pointer, uint64(address)), f.Param(0), f.Param(1))
	f.Return()
	sorts := []func([]int32){direct, load[func([]int32)](t, m)}

	var all sync.WaitGroup
	for seed := range uint64(8) {
		all.Go(func() {
			var numbers []int32
			for _, n := range rand.New(rand.NewPCG(seed, 0)).Perm(100) {
				numbers = append(numbers, int32(n))
			}
			sorts[seed%2](numbers)
			if !slices.IsSorted(numbers) {
				t.Errorf("got %v", numbers)
			}
		})
	}
	runtime.GC()
	all.Wait()
}

func TestAFaultInCIsAnError(t *testing.T) {
	m := jit.NewModule("m")
	f := m.NewFunction("f", jit.Int64, jit.Pointer)
	f.Return(f.Call(m.Extern("strlen", jit.Int64, jit.Pointer), f.Param(0)))
	length := load[func(*byte) (int, error)](t, m)
	if _, err := length(nil); err == nil || !strings.Contains(err.Error(), "routine f accessed an invalid") {
		t.Errorf("the error is %v", err)
	}
	if got, err := length(&[]byte("abc\x00")[0]); got != 3 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestOpenAddsALibrary(t *testing.T) {
	m := jit.NewModule("m")
	f := m.NewFunction("f", jit.Int32)
	f.Return(f.Call(m.Extern("omp_in_parallel", jit.Int32)))
	if _, err := m.Compile(); err == nil || !strings.Contains(err.Error(), "no C library has the function omp_in_") {
		t.Errorf("the error is %v", err)
	}
	if err := libc.Open("libgomp.so.1"); err != nil {
		t.Fatal(err)
	}
	if got := load[func() int32](t, m)(); got != 0 {
		t.Errorf("got %d", got)
	}
	if err := libc.Open("libmissing.so"); err == nil || !strings.Contains(err.Error(), "libmissing.so") {
		t.Errorf("the error is %v", err)
	}
}
