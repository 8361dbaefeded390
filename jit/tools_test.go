package jit_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"example.com/sz/internal/support/platform"
	"example.com/sz/jit"
)

func objectOf(t *testing.T, m *jit.Module, edits ...jit.Edit) []byte {
	t.Helper()
	var object bytes.Buffer
	if err := m.WriteObject(&object, edits...); err != nil {
		t.Fatal(err)
	}
	return object.Bytes()
}

func TestAnObjectLinksWithC(t *testing.T) {
	m := jit.NewModule("greeting")
	f := m.NewFunction("main", jit.Int32)
	twice := m.NewFunction("twice", jit.Int32, jit.Int32)
	twice.Return(twice.Add(twice.Param(0), twice.Param(0)))
	twice.Configure(jit.SetLevel(jit.None))
	f.Call(m.VariadicExtern("printf", jit.Int32, jit.Pointer), f.CString("%d\n"), f.Call(twice, f.Int(jit.Int32, 21)))
	f.Return(f.Int(jit.Int32, 0))
	if output := runWithC(t, objectOf(t, m), ""); output != "42\n" {
		t.Errorf("got %q", output)
	}
}

// runWithC links an object with C, and returns what the program prints.
func runWithC(t *testing.T, object []byte, source string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.o"), object, 0o666); err != nil {
		t.Fatal(err)
	}
	compiler := platform.Host().Triple + "-gcc-12"
	cmd := exec.Command("sh", "-c", compiler+" -static main.o -xc - -o main && $JIT_TEST_RUNNER ./main")
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(source)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	return string(output)
}

func objectByLLC(t *testing.T, m *jit.Module) []byte {
	t.Helper()
	return run(t, textOf(t, m), "llc-19", "-filetype=obj", "-mtriple="+platform.Host().Triple)
}

// A code generator may find that the lowest bit of a register is the result already. C reads the whole byte.
func TestBoolResultsAreZeroOrOne(t *testing.T) {
	m := jit.NewModule("m")
	f := m.NewFunction("odd", jit.Bool, jit.Int32)
	f.Return(f.Ne(f.And(f.Param(0), f.Int(jit.Int32, 1)), f.Zero(jit.Int32)))
	g := m.NewFunction("lane", jit.Bool, jit.Int32)
	g.Return(g.Extract(g.Gt(g.Splat(g.Param(0), 4), g.Int(jit.Vector(4, jit.Int32), 9, 6, 9, 9)), 1))
	const source = `#include <stdio.h>
		char odd(int), lane(int);
		int main() { printf("%d %d %d %d", odd(6), odd(7), lane(6), lane(7)); }`
	objects := map[string][]byte{
		"None": objectOf(t, m, jit.SetLevel(jit.None)), "Default": objectOf(t, m), "llc": objectByLLC(t, m),
	}
	for name, object := range objects {
		if output := runWithC(t, object, source); output != "0 1 0 1" {
			t.Errorf("from %s, C gets %s", name, output)
		}
	}
	atEachLevel(t, m, func(t *testing.T, p *jit.Program) {
		if odd := routine[func(int32) bool](t, p, "odd"); odd(6) || !odd(7) {
			t.Errorf("Go gets %v and %v", odd(6), odd(7))
		}
	})
}

func TestFeaturesOfTheHostAreUsed(t *testing.T) {
	codeWithout := func(features ...string) string {
		m := jit.NewModule("m")
		m.DisableFeatures(features...)
		f := m.NewFunction("f", jit.Void, jit.Pointer)
		lanes := f.Load(jit.Vector(8, jit.Int32), f.Param(0))
		f.Store(f.Param(0), f.Add(lanes, lanes))
		f.Atomic(jit.AtomicAdd, f.Param(0), f.Int(jit.Int32, 1), jit.Relaxed)
		f.Return()
		if isWide := cpu.X86.HasAVX2 && len(features) == 0; isWide != (m.VectorBytes() == 32) {
			t.Errorf("without %v, vectors have %d bytes", features, m.VectorBytes())
		}
		file, err := elf.NewFile(bytes.NewReader(objectOf(t, m)))
		if err != nil {
			t.Fatal(err)
		}
		text, _ := file.Section(".text").Data()
		return string(text)
	}
	if differs := codeWithout() != codeWithout("avx2", "lse"); differs != (cpu.X86.HasAVX2 || cpu.ARM64.HasATOMICS) {
		t.Errorf("the code differs without AVX2 and LSE: %v", differs)
	}
	m := jit.NewModule("m")
	m.DisableFeatures("avx3")
	if err := m.Err(); err == nil || !strings.Contains(err.Error(), `unknown feature "avx3"`) {
		t.Errorf("the error is %v", err)
	}
}

// TestSymbolsChild is what the next test runs in another process. By itself it checks that nothing is written.
func TestSymbolsChild(t *testing.T) {
	compile(t, constantModule(1)).Close()
	p := compile(t, faultyModule())
	address, _ := p.Address("trap")
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	lines, _ := os.ReadFile(path)
	isNamed := regexp.MustCompile(fmt.Sprintf(`(?m)^%x [0-9a-f]+ trap$`, address)).Match(lines)
	isWanted := strings.Contains(os.Getenv("SZJIT_SYMBOLS"), "perf")
	if isWanted {
		defer os.Remove(path)
	}
	if isNamed != isWanted {
		t.Errorf("trap is at %x, and the map has %q", address, lines)
	}
	if got := routine[func(*int) int](t, p, "load")(new(3)); got != 3 {
		t.Errorf("the routine gives %d", got)
	}
}

func TestPerfIsToldTheNames(t *testing.T) {
	for tools, want := range map[string]string{"perf": "PASS", "perf,gdb": "PASS", "vtune": "the choices are"} {
		cmd := exec.Command("sh", "-c", `$JIT_TEST_RUNNER "$0" -test.run TestSymbolsChild`, os.Args[0])
		cmd.Env = append(cmd.Environ(), "SZJIT_SYMBOLS="+tools)
		if output, _ := cmd.CombinedOutput(); !strings.Contains(string(output), want) {
			t.Errorf("with %s:\n%s", tools, output)
		}
	}
}
