// Jitapp compiles routines with package jit on several goroutines, and checks them, for the tests of szbisect -jit.
//
// Each module has two routines, of which outerN calls innerN and that calls back into Go. The one that -fault chooses
// has undefined behaviour: it writes to one variable through a pointer to another, which works until the optimiser
// forwards a store.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"example.com/sz/jit"
)

var (
	modules   = flag.Int("modules", 12, "make `N` modules")
	faults    = flag.String("fault", "", "give a fault to the inner routines of this `LIST` of modules")
	names     = flag.String("names", "distinct", "`HOW` routines are named: distinct, equal or random")
	isStamped = flag.Bool("stamp", false, "put a random number in the code")
	optsIn    = flag.Bool("opt-in", true, "allow bisection")
)

func main() {
	flag.Parse()
	if *optsIn {
		jit.AllowBisection()
	}
	var group errgroup.Group
	for _, n := range rand.Perm(*modules) {
		group.Go(func() error { return check(n) })
	}
	if err := group.Wait(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func suffix(n int) string {
	return map[string]string{"distinct": strconv.Itoa(n), "random": strconv.Itoa(rand.Int())}[*names]
}

// calls is on the heap, and so has another address in each run.
var calls = new(atomic.Int64)

func check(n int) error {
	m := jit.NewModule("app")
	name := suffix(n)
	inner := m.NewFunction("inner"+name, jit.Int64, jit.Int64)
	buildInner(inner, n, m.Callback("double", func(x int) int { return 2 * x }))

	outer := m.NewFunction("outer"+name, jit.Int64, jit.Int64)
	if n == 0 {
		counter := outer.Uint(jit.Pointer, uint64(uintptr(unsafe.Pointer(calls))))
		outer.Atomic(jit.AtomicAdd, counter, outer.Int(jit.Int64, 1), jit.Relaxed)
	}
	table := jit.Table(outer, []int{100, 200, 300})
	outer.Return(outer.Add(outer.Call(inner, outer.Param(0)), table.Load(jit.As[int](outer.Param(0))).Value()))

	p, err := m.Compile()
	if err != nil {
		return err
	}
	defer p.Close()
	routine, err := jit.Func[func(int) (int, error)](p, "outer"+name)
	if err != nil {
		return err
	}
	if got, err := routine(2); err != nil || got != 304+n {
		return fmt.Errorf("module %d is wrong", n)
	}
	return nil
}

// buildInner makes the routine 2*x + n.
func buildInner(f *jit.Function, n int, double *jit.Extern) {
	if *isStamped {
		f.StoreWith(f.StackArray(jit.Int32, 1), f.Int(jit.Int32, int64(rand.Int32())), jit.Access{Volatile: true})
	}
	result := f.Add(f.Call(double, f.Param(0)), f.Int(jit.Int64, int64(n)))
	if slices.Contains(strings.Split(*faults, ","), strconv.Itoa(n)) {
		one, other := f.StackArray(jit.Int64, 1), f.StackArray(jit.Int64, 1)
		f.Store(other, f.Zero(jit.Int64))
		distance := f.Sub(f.Bitcast(other, jit.Int64), f.Bitcast(one, jit.Int64))
		f.Store(f.Index(jit.Uint8, one, distance), result)
		result = f.Load(jit.Int64, other)
	}
	f.Return(result)
}
