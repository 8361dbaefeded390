// Package bench times package jit beside LLVM's ORC JIT, in one process and on the same IR.
// docs/reference/jit-speed.md has the method and the figures.
package bench

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"example.com/sz/jit"
)

var orcPath = flag.String("orc", "", "keep the driver of ORC in this `FILE`, and build it only if that is missing")

// orcCompile is orc_compile of testdata/orc.cpp.
var orcCompile func(text string, optimises bool, took *time.Duration) uintptr

func loadORC(b *testing.B) {
	if orcCompile != nil {
		return
	}
	path := *orcPath
	if path == "" {
		path = filepath.Join(b.TempDir(), "orc.so")
	}
	if _, err := os.Stat(path); err != nil {
		const script = `g++ -O1 -shared -fPIC -o "$0" testdata/orc.cpp $(llvm-config-19 --cxxflags --ldflags --libs)`
		if output, err := exec.Command("sh", "-c", script, path).CombinedOutput(); err != nil {
			b.Fatalf("cannot build the driver of ORC, which needs g++ and llvm-19-dev: %v\n%s", err, output)
		}
	}
	// ORC looks for the C library's functions among the global symbols.
	purego.RegisterLibFunc(&orcCompile, must(purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL)), "orc_compile")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func textOf(b *testing.B, m *jit.Module) string {
	var text strings.Builder
	if err := m.WriteLLVM(&text); err != nil {
		b.Fatal(err)
	}
	return text.String()
}

// processorTime is that of the whole process, and so counts the garbage collector's threads.
func processorTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t) // Linux has that clock
	return time.Duration(t.Nano())
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkCompile times the way from the first call of the builder to a Go function.
func BenchmarkCompile(b *testing.B) {
	loadORC(b)
	for _, level := range []jit.Level{jit.None, jit.Default} {
		for _, s := range shapes {
			for _, size := range []int{100, 10_000} {
				name := fmt.Sprint(level, "/", s.name, "/", size)
				b.Run(name, func(b *testing.B) { compareCompilers(b, level, s, size) })
			}
		}
	}
}

func compareCompilers(b *testing.B, level jit.Level, s shape, size int) {
	k := s.kernel(statementsFor(b, s, size))
	text := textOf(b, k.module())
	times := max(2000/size, 1)
	var ours, theirs, ratios []float64
	orcCompile(text, level != jit.None, new(time.Duration))
	for b.Loop() {
		var sum, took time.Duration
		for range times {
			if orcCompile(text, level != jit.None, &took) == 0 {
				b.Fatal("LLVM refuses the module")
			}
			sum += took
		}
		ours = append(ours, timeCompiles(k, level, 20*times))
		theirs = append(theirs, float64(sum.Microseconds())/float64(times))
		ratios = append(ratios, theirs[len(theirs)-1]/ours[len(ours)-1])
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(countInstructions(text)), "instructions")
	b.ReportMetric(median(ours), "µs")
	b.ReportMetric(median(theirs), "µs-ORC")
	b.ReportMetric(median(ratios), "times-as-fast")
}

// timeCompiles returns the microseconds of one. Closing is left out, as it is for ORC.
func timeCompiles(k kernel, level jit.Level, times int) float64 {
	programs := make([]*jit.Program, times)
	start := processorTime()
	for i := range programs {
		programs[i] = must(k.module().Compile(jit.SetLevel(level)))
		must(jit.Func[kernelFunc](programs[i], "routine"))
	}
	took := processorTime() - start
	for _, p := range programs {
		p.Close()
	}
	return float64(took.Microseconds()) / float64(times)
}

func countInstructions(text string) int { return strings.Count(text, "\n  ") }

// statementsFor is the fewest statements that give so many instructions.
func statementsFor(b *testing.B, s shape, instructions int) int {
	low, high := 0, instructions
	for low < high {
		if middle := (low + high) / 2; countInstructions(textOf(b, s.kernel(middle).module())) < instructions {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// BenchmarkKernels runs the code of both, with the ten passes, by turns.
func BenchmarkKernels(b *testing.B) {
	loadORC(b)
	var logSum float64
	var count int
	for _, k := range kernels {
		b.Run(k.name, func(b *testing.B) {
			logSum += math.Log(compareCode(b, k))
			count++
		})
	}
	fmt.Printf("geometric mean of %d kernels: %.3f of ORC's time\n", count, math.Exp(logSum/float64(count)))
}

func compareCode(b *testing.B, k kernel) float64 {
	m := k.module()
	address := orcCompile(textOf(b, m), true, nil)
	if address == 0 {
		b.Fatal("LLVM refuses the module")
	}
	caller, f := newRoutine()
	f.Return(f.CallAddress(jit.Int64, f.Uint(jit.Pointer, uint64(address)), f.Param(0), f.Param(1), f.Param(2)))
	ours, theirs := load(b, m, jit.Default), load(b, caller, jit.Default)
	in := k.input()
	var ratios, times []float64
	for b.Loop() {
		ourResult, ourTime := k.run(ours, in, k.rounds)
		theirResult, theirTime := k.run(theirs, in, k.rounds)
		if !bytes.Equal(ourResult, theirResult) {
			b.Fatal("the results differ")
		}
		times = append(times, float64(ourTime.Microseconds()))
		ratios = append(ratios, float64(ourTime)/float64(theirTime))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times), "µs")
	b.ReportMetric(median(ratios), "of-ORC")
	return median(ratios)
}

func load(t testing.TB, m *jit.Module, level jit.Level) kernelFunc {
	p, err := m.Compile(jit.SetLevel(level))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	return must(jit.Func[kernelFunc](p, "routine"))
}

func TestKernelsAgreeAtAllLevels(t *testing.T) {
	all := slices.Clone(kernels)
	for _, s := range shapes {
		all = append(all, s.kernel(200))
	}
	for _, k := range all {
		m, in := k.module(), k.input()
		want, _ := k.run(load(t, m, jit.None), in, 1)
		for level := jit.Less; level <= jit.Aggressive; level++ {
			if got, _ := k.run(load(t, m, level), in, 1); !bytes.Equal(got, want) {
				t.Errorf("%s gives another result at the level %v than at None", k.name, level)
			}
		}
	}
}

// BenchmarkCall gives the cost of a call from Go, and of one back into Go.
func BenchmarkCall(b *testing.B) {
	m, f := newRoutine()
	callback := m.Callback("callback", func(x int) int { return x + 1 })
	sum := jit.NewVar(jit.Const(f, 0))
	jit.For(f, jit.Const(f, 0), jit.As[int](f.Param(2)), 1, func(jit.Expr[int]) {
		sum.Set(jit.As[int](f.Call(callback, sum.Get().Value())))
	})
	f.Return(sum.Get().Value())
	routine := load(b, m, jit.Default)
	b.Run("routine", func(b *testing.B) {
		b.ReportAllocs()
		defer reportProcessorTime(b, processorTime())
		for range b.N {
			routine(nil, nil, 0)
		}
	})
	b.Run("callback", func(b *testing.B) {
		defer reportProcessorTime(b, processorTime())
		routine(nil, nil, b.N)
	})
}

func reportProcessorTime(b *testing.B, start time.Duration) {
	b.ReportMetric(float64(processorTime()-start)/float64(b.N), "ns/op")
}
