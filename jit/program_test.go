package jit_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"runtime/trace"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"example.com/sz/jit"
)

var routineCount = flag.Int("routines", 20_000, "make and close `N` routines in TestMemoryStaysFlat")

// constantModule has a routine "f" that returns n, and whose size depends on that.
func constantModule(n int) *jit.Module {
	m := jit.NewModule("constant")
	f := m.NewFunction("f", jit.Int64)
	table := make([]int, 1+n%97)
	table[0] = n
	f.Return(f.LoadWith(jit.Int64, jit.Table(f, table).Value(), jit.Access{Volatile: true}))
	return m
}

// A spinner is a call that runs until it is told to stop.
type spinner struct {
	program *jit.Program
	// state is 1 once the routine runs, and 2 to stop it.
	state *atomic.Int32
	done  chan struct{}
}

func startSpinner(t *testing.T) *spinner {
	m := jit.NewModule("spinner")
	f := m.NewFunction("spin", jit.Void, jit.Pointer)
	f.StoreWith(f.Param(0), f.Int(jit.Int32, 1), jit.Access{Order: jit.Release})
	f.While(func() jit.Expr[bool] {
		state := jit.As[int32](f.LoadWith(jit.Int32, f.Param(0), jit.Access{Order: jit.Acquire}))
		return state.Ne(state.Const(2))
	}, nil)
	f.Return()
	s := &spinner{compile(t, m), new(atomic.Int32), make(chan struct{})}
	spin := routine[func(*atomic.Int32)](t, s.program, "spin")
	go func() {
		defer close(s.done)
		spin(s.state)
	}()
	for s.state.Load() == 0 {
		runtime.Gosched()
	}
	return s
}

func (s *spinner) stop() {
	s.state.Store(2)
	<-s.done
}

// The routine ends only after these have, so a stall is a deadlock.
func TestALongRoutineStallsNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	s := startSpinner(t)
	runtime.GC()
	stacks := make([]byte, 1<<20)
	stacks = stacks[:runtime.Stack(stacks, true)]
	s.stop()
	if !strings.Contains(string(stacks), "startSpinner.func") {
		t.Errorf("the stacks lack the routine's caller:\n%s", stacks)
	}
}

func mappings(t *testing.T) []string {
	text, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestRoutinesSharePagesThatAreNeverWritable(t *testing.T) {
	const count = 200
	s := startSpinner(t) // its page takes new code while it runs
	defer s.stop()
	pages := map[uintptr]bool{}
	for n := range count {
		p := compile(t, constantModule(97*n))
		address, _ := p.Address("f")
		pages[address/uintptr(os.Getpagesize())] = true
		if got := routine[func() int](t, p, "f")(); got != 97*n {
			t.Fatalf("the routine for %d gives %d", 97*n, got)
		}
	}
	if len(pages) > count/4 {
		t.Errorf("%d small routines are on %d pages", count, len(pages))
	}
	for _, line := range mappings(t) {
		rights := strings.Fields(line)[1]
		if strings.Contains(rights, "w") && (strings.Contains(rights, "x") || strings.Contains(line, "sz-jit")) {
			t.Errorf("code can be written: %s", line)
		}
	}
}

func TestClose(t *testing.T) {
	p := compile(t, constantModule(1))
	plain, checked := routine[func() int](t, p, "f"), routine[func() (int, error)](t, p, "f")
	if err := errors.Join(p.Close(), p.Close()); err != nil {
		t.Fatal(err)
	}
	_, callErr := checked()
	_, funcErr := jit.Func[func() int](p, "f")
	_, addressErr := p.Address("f")
	panicked, _ := panicOf(func() { plain() }).(error)
	for _, err := range []error{callErr, funcErr, addressErr, panicked} {
		if !errors.Is(err, jit.ErrClosed) {
			t.Errorf("after Close, got the error %v", err)
		}
	}
}

func TestCloseDuringACallKeepsItsCode(t *testing.T) {
	s := startSpinner(t)
	defer s.stop()
	running, _ := s.program.Address("spin")
	s.program.Close()
	for range 1000 {
		if address, _ := compile(t, constantModule(0)).Address("f"); address == running {
			t.Fatal("the code was freed while it ran")
		}
	}
}

func TestAFunctionKeepsItsProgramAndNothingElseDoes(t *testing.T) {
	captured := new([64]int)
	observer := weak.Make(captured)
	f := func(captured *[64]int) func() int {
		m := jit.NewModule("m")
		f := m.NewFunction("f", jit.Int64)
		f.Return(f.Call(m.Callback("length", func() int { return len(captured[captured[0]:]) })))
		p, err := m.Compile()
		if err != nil {
			t.Fatal(err)
		}
		return routine[func() int](t, p, "f")
	}(captured)
	for range 3 {
		runtime.GC()
	}
	if got := f(); got != 64 {
		t.Errorf("after a collection the routine gives %d", got)
	}
	for round := 0; observer.Value() != nil; round++ {
		if round == 1000 {
			t.Fatal("a program that cannot be reached keeps its callback")
		}
		runtime.GC()
	}
}

func TestPointersStayAliveDuringACall(t *testing.T) {
	type object = [16]int
	var observers []weak.Pointer[object]
	fresh := func() *object {
		o := &object{21}
		observers = append(observers, weak.Make(o))
		return o
	}
	collect := func() {
		runtime.GC()
		for i, observer := range observers {
			if observer.Value() == nil {
				t.Errorf("object %d was freed during the call", i)
			}
		}
	}
	m := jit.NewModule("m")
	f := m.NewFunction("f", jit.Int64, jit.Int64, jit.Pointer, jit.Pointer, jit.Int64)
	returned := f.Call(m.Callback("fresh", fresh))
	f.Call(m.Callback("collect", collect))
	f.Return(f.Add(f.Load(jit.Int64, f.Param(1)), f.Load(jit.Int64, returned)))
	if got := routine[func(int, *object, []int) int](t, compile(t, m), "f")(0, fresh(), fresh()[:]); got != 42 {
		t.Errorf("the sum is %d", got)
	}
}

func residentBytes(t *testing.T) (bytes int) {
	debug.FreeOSMemory()
	text, err := os.ReadFile("/proc/self/statm")
	if err == nil {
		_, err = fmt.Sscan(string(text), new(int), &bytes)
	}
	if err != nil {
		t.Fatal(err)
	}
	return bytes * os.Getpagesize()
}

// A few routines outlive many others, and so could pin their pages.
func TestMemoryStaysFlat(t *testing.T) {
	var open [500]*jit.Program
	var highest, lowest uintptr = 0, ^uintptr(0)
	churn := func(count int) {
		for n := range count {
			p, err := constantModule(n).Compile(jit.SetLevel(levels[n%len(levels)]))
			if err != nil {
				t.Fatal(err)
			}
			if got := routine[func() int](t, p, "f")(); got != n {
				t.Fatalf("the routine for %d gives %d", n, got)
			}
			address, _ := p.Address("f")
			highest, lowest = max(highest, address), min(lowest, address)
			place := &open[n*n%len(open)]
			(*place).Close()
			*place = p
		}
	}
	heapBytes := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	churn(2000)
	heap, resident := heapBytes(), residentBytes(t)
	regions := len(mappings(t))
	churn(*routineCount)
	heap, resident = heapBytes()-heap, residentBytes(t)-resident
	regions = len(mappings(t)) - regions
	t.Logf("%d routines within %d KiB add %d KiB to the heap, %d KiB to the process and %d mappings",
		*routineCount, (highest-lowest)>>10, heap>>10, resident>>10, regions)
	if heap > 512<<10 || highest-lowest > 1<<20 || regions > 100 {
		t.Error("memory grows")
	}
	for _, p := range open {
		p.Close()
	}
}

// stressModule walks a list, recursing for each node, and has Go allocate as it goes.
func stressModule(next func(*link) *link) *jit.Module {
	m := jit.NewModule("stress")
	f := m.NewFunction("sum", jit.Int64, jit.Pointer)
	f.If(jit.As[bool](f.Eq(f.Param(0), f.Zero(jit.Pointer))), func() { f.Return(f.Int(jit.Int64, 0)) })
	// Many values live across the call, so that all the callee-saved registers do.
	var values []jit.Value
	for i := range 12 {
		word := f.LoadWith(jit.Int64, f.Param(0), jit.Access{Volatile: true})
		values = append(values, f.Add(word, f.Int(jit.Int64, int64(i))), f.Convert(word, jit.Float64))
	}
	scratch := f.StackArray(jit.Uint8, 3000)
	jit.For(f, jit.Const(f, 0), jit.Const(f, 20), 1, func(i jit.Expr[int]) {
		f.Fill(scratch, f.Int(jit.Uint8, 0), i.Mul(i.Const(150)).Value())
	})
	sum := f.Call(f, f.Call(m.Callback("next", next), f.Param(0)))
	for _, v := range values {
		sum = f.Add(sum, f.Convert(v, jit.Int64))
	}
	f.Return(f.Add(sum, f.Load(jit.Int64, scratch)))
	return m
}

type link struct {
	value int
	next  *link
}

func TestCallsUnderStress(t *testing.T) {
	const goroutines, rounds = 8, 100
	const length = 100
	defer debug.SetGCPercent(debug.SetGCPercent(5))
	if pprof.StartCPUProfile(io.Discard) == nil { // unless go test has
		defer pprof.StopCPUProfile()
	}
	if trace.Start(io.Discard) == nil {
		defer trace.Stop()
	}
	m := stressModule(func(l *link) *link {
		if l.next == nil {
			return nil
		}
		if l.value%10 == 0 {
			runtime.Gosched()
		}
		return new(*l.next)
	})
	faults := routine[func(*int) (int, error)](t, compile(t, faultyModule()), "load")
	var all sync.WaitGroup
	for g := range goroutines {
		all.Go(func() {
			for round := range rounds {
				var list *link
				for value := range length {
					list = &link{value, list}
				}
				p, err := m.Compile(jit.SetLevel(levels[(g+round)%len(levels)]))
				if err != nil {
					t.Error(err)
					return
				}
				sum, _ := jit.Func[func(*link) (int, error)](p, "sum")
				if round%4 == 0 {
					all.Go(func() { p.Close() })
				}
				const want = 24*length*(length-1)/2 + 66*length
				if sum == nil {
					t.Error("there is no function")
				} else if got, err := sum(list); got != want && !errors.Is(err, jit.ErrClosed) {
					t.Errorf("the sum is %d, %v, not %d", got, err, want)
				}
				if _, err := faults(nil); err == nil {
					t.Error("there is no fault")
				}
			}
		})
	}
	all.Wait()
}
