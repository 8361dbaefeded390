package jit_test

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/jit"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed of the random routines")
	seeds     = flag.Uint64("seeds", 40, "the number of random routines that are compared with llc's")
)

// run gives a command its input, and returns its output.
func run(t *testing.T, input []byte, command ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	var complaints bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, &complaints)
	}
	return output
}

func textOf(t *testing.T, m *jit.Module) []byte {
	t.Helper()
	var text bytes.Buffer
	if err := m.WriteLLVM(&text); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func inputFor(seed uint64) []byte {
	input := make([]byte, inputBytes)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(input) // it never fails
	return input
}

// addRandom adds a routine that gives the callee each hash on its way, and the last.
func addRandom(m *jit.Module, seed uint64, callee jit.Callee) *jit.Function {
	f := m.NewFunction(fmt.Sprint("random", seed), jit.Void, jit.Pointer)
	yield := func(hash jit.Value) { f.Call(callee, hash) }
	yield(generate(f, seed, yield))
	f.Return()
	return f
}

// hashesByLLC runs the random routines as llc compiles them. It returns the hashes of each as text.
func hashesByLLC(t *testing.T, first, end uint64) []string {
	m := jit.NewModule("for llc")
	printf := m.VariadicExtern("printf", jit.Int32, jit.Pointer)
	show := m.NewFunction("show", jit.Void, jit.Uint64)
	show.Call(printf, show.CString("%lu "), show.Param(0))
	show.Return()
	main := m.NewFunction("main", jit.Int32)
	array := main.StackArray(jit.Uint8, inputBytes)
	for seed := first; seed < end; seed++ {
		main.Copy(array, main.Data(inputFor(seed)), main.Int(jit.Int32, inputBytes))
		main.Call(addRandom(m, seed, show), array)
		main.Call(printf, main.CString("\n"))
	}
	main.Return(main.Zero(jit.Int32))
	program := filepath.Join(t.TempDir(), "program")
	run(t, textOf(t, m), "llc-22", "-O0", "-relocation-model=pic", "-filetype=obj", "-o", program+".o")
	run(t, nil, "gcc", "-o", program, program+".o", "-lm")
	return strings.Split(string(run(t, nil, program)), "\n")
}

// Each routine is also built as a coroutine, which must yield the same hashes.
func TestRandomRoutinesMatchLLC(t *testing.T) {
	t.Parallel()
	first, end := *firstSeed, *firstSeed+*seeds
	want := hashesByLLC(t, first, end)
	var got strings.Builder
	show := func(hash uint64) { fmt.Fprint(&got, hash, " ") }
	expect := func(t *testing.T, kind string, seed uint64) {
		if got.String() != want[seed-first] {
			t.Errorf("the %s of seed %d gives %s, and llc's %s", kind, seed, &got, want[seed-first])
		}
		got.Reset()
	}
	onEachHost(t, func(m *jit.Module) {
		callback := m.Callback("show", show)
		for seed := first; seed < end; seed++ {
			addRandom(m, seed, callback)
			f := m.NewCoroutine(fmt.Sprint("yielding", seed), jit.Uint64, jit.Pointer)
			f.Yield(generate(f, seed, f.Yield))
			f.Return()
		}
	}, func(t *testing.T, p *jit.Program) {
		for seed := first; seed < end; seed++ {
			routine[func(*byte)](t, p, fmt.Sprint("random", seed))(&inputFor(seed)[0])
			expect(t, "routine", seed)
			for hash := range begin[uint64](t, p, fmt.Sprint("yielding", seed), &inputFor(seed)[0]).All() {
				show(hash)
			}
			expect(t, "coroutine", seed)
		}
	})
}

// everything has each kind of instruction, constant and global that the random routines lack.
func everything() *jit.Module {
	m := jit.NewModule(`odd "name"`)
	f := m.NewFunction(`7 "wonders" é\`, jit.Pointer, jit.Pointer, jit.Int8, jit.Vector(64, jit.Bool))
	p, small := f.Param(0), f.Param(1)
	for _, o := range orders {
		for op := jit.AtomicAdd; op <= jit.AtomicExchange; op++ {
			f.Atomic(op, p, small, o)
			f.Atomic(op, p, f.Convert(small, jit.Uint32), o)
		}
		f.Atomic(jit.AtomicExchange, p, p, o)
		f.CompareExchange(p, f.Zero(jit.Pointer), f.Uint(jit.Pointer, 1<<63), o)
		f.Fence(max(o, jit.Acquire))
	}
	for _, t := range []jit.Type{jit.Bool, jit.Float32, jit.Pointer} {
		x := f.LoadWith(t, p, jit.Access{Volatile: true, Order: jit.Acquire})
		f.StoreWith(p, x, jit.Access{Align: 256, Volatile: true, Order: jit.SeqCst})
	}
	f.Fill(f.Bitcast(f.SignBits(f.Param(2)), jit.Pointer), f.Convert(small, jit.Uint8), f.Bitcast(p, jit.Int64))
	signalling := jit.Const(f, math.Float32frombits(0x7fa00001), 0.1).Value()
	f.Printf("%v %v", f.MulAdd(signalling, signalling, signalling), f.Bool(true, false))
	f.Call(m.VariadicExtern("printf", jit.Int32, jit.Pointer), f.CString("%d\n\xff"), small, f.Float(jit.Float32, 1))
	f.CallAddress(jit.Bool, f.Uint(jit.Pointer, 4096), small, f.Bool(true), f.Data(nil))
	trap, unreachable := f.NewBlock(), f.NewBlock()
	f.If(jit.As[bool](f.Lt(p, f.AddressOf(f))), func() { f.Return(f.Variable(p).Get()) })
	f.Switch(small, trap, jit.Case{Value: -128, Block: unreachable})
	f.SetBlock(trap)
	f.Trap()
	f.SetBlock(unreachable)
	f.Unreachable()
	co := m.NewCoroutine("coroutine", jit.Uint64, jit.Pointer)
	co.Yield(generate(co, 1, co.Yield))
	co.Return()
	addRandom(m, 2, m.Callback("show", func(uint64) {}))
	return m
}

func TestLLVMAcceptsTheText(t *testing.T) {
	t.Parallel()
	text := textOf(t, everything())
	if !slices.Equal(text, textOf(t, everything())) {
		t.Error("the text differs between two builds")
	}
	for _, version := range []string{"19", "22"} {
		run(t, text, "llvm-as-"+version, "-o", os.DevNull)
		for _, machine := range []string{"x86_64", "aarch64"} {
			run(t, text, "llc-"+version, "-O0", "-mtriple="+machine+"-linux-gnu", "-o", os.DevNull)
		}
	}
}
