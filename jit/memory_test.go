package jit_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"example.com/sz/jit"
)

func TestAddressesFollowGosLayout(t *testing.T) {
	type node struct {
		flag   bool
		colour [3]float32
		next   *node
	}
	m := jit.NewModule("layout")
	f := m.NewFunction("next", jit.Float32, jit.Pointer)
	next := f.Load(jit.Pointer, f.Offset(f.Param(0), int(unsafe.Offsetof(node{}.next))))
	colour := f.Load(jit.Vector(3, jit.Float32), f.Offset(next, int(unsafe.Offsetof(node{}.colour))))
	f.Return(f.Select(f.Load(jit.Bool, next), f.Extract(colour, 2), f.Extract(colour, 0)))

	types := []jit.Type{jit.Bool, jit.Int16, jit.Pointer, jit.Vector(3, jit.Float32), jit.Vector(8, jit.Float64)}
	for _, element := range types {
		f := m.NewFunction(element.String(), jit.Int64, jit.Int8, jit.Uint8, jit.Int64)
		p := f.Index(element, f.Index(element, f.Bitcast(f.Param(2), jit.Pointer), f.Param(0)), f.Param(1))
		p = f.Index(element, f.Index(element, p, f.Int(jit.Int16, -3)), f.Uint(jit.Uint32, 1<<31))
		f.Return(f.Bitcast(f.Offset(p, -1<<40), jit.Int64))
	}
	atEachLevel(t, m, func(t *testing.T, p *jit.Program) {
		list := &node{next: &node{true, [3]float32{1, 2, 3}, nil}}
		if got := routine[func(*node) float32](t, p, "next")(list); got != 3 {
			t.Errorf("got %v, want 3", got)
		}
		for i, size := range []int{1, 2, 8, 12, 64} {
			got := routine[func(int8, uint8, int) int](t, p, types[i].String())(-100, 200, 5)
			if want := 5 + (-100+200-3+1<<31)*size - 1<<40; got != want {
				t.Errorf("an element of %v is at %d, want %d", types[i], got, want)
			}
		}
	})
}

func TestStrides(t *testing.T) {
	strides := []int{1, 8, 24, 72, 4096, math.MaxInt32}
	m := jit.NewModule("strides")
	for _, stride := range strides {
		f := m.NewFunction(fmt.Sprint(stride), jit.Int64, jit.Int64, jit.Int16)
		p := f.Stride(stride, f.Bitcast(f.Param(0), jit.Pointer), f.Param(1))
		f.Return(f.Bitcast(f.Stride(stride, p, f.Int(jit.Int8, 3)), jit.Int64))
	}
	atEachLevel(t, m, func(t *testing.T, p *jit.Program) {
		for _, stride := range strides {
			got := routine[func(int, int16) int](t, p, fmt.Sprint(stride))(5, -100)
			if want := 5 + (-100+3)*stride; got != want {
				t.Errorf("with a stride of %d, got %d, want %d", stride, got, want)
			}
		}
	})
}

func TestCopyAndFill(t *testing.T) {
	sizes := []int{0, 1, 7, 40, 300}
	m := jit.NewModule("copy")
	for _, size := range append(sizes, -1) {
		f := m.NewFunction(fmt.Sprint(size), jit.Void, jit.Pointer, jit.Int32)
		n := choose(size < 0, f.Param(1), f.Int(jit.Int32, int64(size)))
		f.Copy(f.Offset(f.Param(0), 3), f.Param(0), n)
		f.Fill(f.Offset(f.Param(0), 400), f.Uint(jit.Uint8, 0xab), n)
		f.Return()
	}
	atEachLevel(t, m, func(t *testing.T, p *jit.Program) {
		for _, size := range sizes {
			for _, name := range []string{fmt.Sprint(size), "-1"} {
				got := bytes.Repeat([]byte("0123456789abc"), 60)
				want := slices.Clone(got)
				copy(want[3:], want[:size])
				copy(want[400:], bytes.Repeat([]byte{0xab}, size))
				routine[func(*byte, int32)](t, p, name)(&got[0], int32(size))
				if !bytes.Equal(got, want) {
					t.Errorf("routine %s on %d bytes: got %q, want %q", name, size, got, want)
				}
			}
		}
	})
}

func TestConstantsAndData(t *testing.T) {
	type constants struct {
		ints   [4]int16
		uints  [2]uint64
		floats [2]float32
		mask   [3]bool
		text   [4]byte
		entry  float64
		null   uintptr
	}
	m := jit.NewModule("constants")
	f := m.NewFunction("f", jit.Void, jit.Pointer, jit.Int64)
	var layout constants
	store := func(offset uintptr, x jit.Value) { f.Store(f.Offset(f.Param(0), int(offset)), x) }
	store(unsafe.Offsetof(layout.ints), f.Int(jit.Vector(4, jit.Int16), -32768, -1, 0, 32767))
	store(unsafe.Offsetof(layout.uints), f.Uint(jit.Vector(2, jit.Uint64), math.MaxUint64))
	store(unsafe.Offsetof(layout.floats), f.Float(jit.Vector(2, jit.Float32), 0.1, math.Inf(-1)))
	store(unsafe.Offsetof(layout.mask), f.Bool(true, false, true))
	store(unsafe.Offsetof(layout.text), f.Load(jit.Uint32, f.CString("a\"\n")))
	store(unsafe.Offsetof(layout.entry), jit.Table(f, []float64{1.5, 2.5, 3.5}).Load(jit.As[int](f.Param(1))).Value())
	store(unsafe.Offsetof(layout.null), f.Zero(jit.Pointer))
	f.Data(nil)
	f.Return()
	want := constants{
		[4]int16{-32768, -1, 0, 32767}, [2]uint64{math.MaxUint64, math.MaxUint64},
		[2]float32{0.1, float32(math.Inf(-1))},
		[3]bool{true, false, true}, [4]byte{'a', '"', '\n', 0}, 3.5, 0,
	}
	atEachLevel(t, m, func(t *testing.T, p *jit.Program) {
		got := constants{text: [4]byte{3: 1}, null: 1}
		routine[func(*constants, int)](t, p, "f")(&got, 2)
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func TestVolatileAccessesStay(t *testing.T) {
	m := jit.NewModule("volatile")
	for _, isVolatile := range []bool{false, true} {
		f := m.NewFunction(fmt.Sprint(isVolatile), jit.Int32, jit.Pointer)
		access := jit.Access{Align: 4, Volatile: isVolatile}
		f.StoreWith(f.Param(0), f.Int(jit.Int32, 1), access)
		f.StoreWith(f.Param(0), f.Int(jit.Int32, 2), access)
		f.Return(f.Add(f.LoadWith(jit.Int32, f.Param(0), access), f.LoadWith(jit.Int32, f.Param(0), access)))
		f.Configure(jit.SetLevel(jit.Aggressive))
	}
	p := compile(t, m)
	for name, want := range map[string]jit.Report{"false": {Stores: 1}, "true": {Loads: 2, Stores: 2}} {
		if got, _ := p.Report(name); got != want {
			t.Errorf("with Volatile %s there is left %+v, want %+v", name, got, want)
		}
		if got := routine[func(*int32) int32](t, p, name)(new(int32)); got != 4 {
			t.Errorf("with Volatile %s the result is %d, want 4", name, got)
		}
	}
}

var orders = []jit.Order{jit.Relaxed, jit.Acquire, jit.Release, jit.AcquireRelease, jit.SeqCst}

func TestAtomicsMatchGo(t *testing.T) {
	forEachType(t, map[jit.Type]func(*suite){
		jit.Int8: atomics[int8], jit.Int16: atomics[int16], jit.Int32: atomics[int32], jit.Int64: atomics[int64],
		jit.Uint8: atomics[uint8], jit.Uint16: atomics[uint16], jit.Uint32: atomics[uint32],
		jit.Uint64: atomics[uint64],
	})
}

func atomics[T integer](s *suite) {
	typ := jit.TypeFor[T]()
	// Each routine returns the old value.
	check := func(name string, build binaryOp, want func(old, x T) T) {
		s.builds = append(s.builds, func(m *jit.Module) {
			f := m.NewFunction(name, typ, jit.Pointer, typ)
			f.Return(build(f, f.Param(0), f.Param(1)))
		})
		values := edges[T]()
		s.checks = append(s.checks, func(t *testing.T, p *jit.Program) {
			call := routine[func(*T, T) T](t, p, name)
			for i, old := range values {
				x := values[(7*i+3)%len(values)]
				cells := [3]T{1, old, 1}
				if got := call(&cells[1], x); got != old || cells != [3]T{1, want(old, x), 1} {
					t.Fatalf("%s of %v on %v returns %v and leaves %v, want %v", name, x, old, got, cells, want(old, x))
				}
			}
		})
	}
	for _, o := range orders {
		for op, want := range map[jit.AtomicOp]func(old, x T) T{
			jit.AtomicAdd: func(old, x T) T { return old + x }, jit.AtomicSub: func(old, x T) T { return old - x },
			jit.AtomicAnd: func(old, x T) T { return old & x }, jit.AtomicOr: func(old, x T) T { return old | x },
			jit.AtomicXor: func(old, x T) T { return old ^ x }, jit.AtomicExchange: func(_, x T) T { return x },
			jit.AtomicMin: func(old, x T) T { return min(old, x) },
			jit.AtomicMax: func(old, x T) T { return max(old, x) },
		} {
			check(fmt.Sprint("Atomic ", op, o),
				func(f *function, p, x jit.Value) jit.Value { return f.Atomic(op, p, x, o) }, want)
		}
		check(fmt.Sprint("CompareExchange ", o), func(f *function, p, x jit.Value) jit.Value {
			seven := f.Int(typ, 7)
			old, exchanged := f.CompareExchange(p, seven, x, o)
			return f.Select(f.Eq(exchanged, f.Eq(old, seven)), old, f.Not(old))
		}, func(old, x T) T { return choose(old == 7, x, old) })
	}
	for _, o := range [][2]jit.Order{{jit.Relaxed, jit.Relaxed}, {jit.Acquire, jit.Release}, {jit.SeqCst, jit.SeqCst}} {
		check(fmt.Sprint("Load and Store ", o), func(f *function, p, x jit.Value) jit.Value {
			old := f.LoadWith(typ, p, jit.Access{Order: o[0]})
			f.Fence(max(o[1], jit.Acquire))
			f.StoreWith(p, x, jit.Access{Order: o[1]})
			return old
		}, func(_, x T) T { return x })
	}
}

func TestAtomicsSynchronizeThreads(t *testing.T) {
	const threads, rounds = 4, 20000
	type shared struct{ lock, guarded, counted int }
	m := jit.NewModule("threads")
	f := m.NewFunction("count", jit.Void, jit.Pointer)
	lock, guarded := f.Param(0), f.Offset(f.Param(0), int(unsafe.Offsetof(shared{}.guarded)))
	zero, one := f.Int(jit.Int64, 0), f.Int(jit.Int64, 1)
	jit.For(f, jit.Const(f, 0), jit.Const(f, rounds), 1, func(jit.Expr[int]) {
		f.Atomic(jit.AtomicAdd, f.Offset(f.Param(0), int(unsafe.Offsetof(shared{}.counted))), one, jit.Relaxed)
		f.While(func() jit.Expr[bool] {
			_, isLocked := f.CompareExchange(lock, zero, one, jit.Acquire)
			return jit.As[bool](isLocked).Not()
		}, nil)
		f.Store(guarded, f.Add(f.Load(jit.Int64, guarded), one))
		f.StoreWith(lock, zero, jit.Access{Order: jit.Release})
	})
	f.Return()
	atEachLevel(t, m, func(t *testing.T, p *jit.Program) {
		count := routine[func(*shared)](t, p, "count")
		var got shared
		var group sync.WaitGroup
		for range threads {
			group.Go(func() { count(&got) })
		}
		group.Wait()
		if want := (shared{0, threads * rounds, threads * rounds}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}
