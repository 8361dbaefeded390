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

func objectOf(t *testing.T, m *jit.Module) []byte {
	t.Helper()
	var object bytes.Buffer
	if err := m.WriteObject(&object); err != nil {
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
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.o"), objectOf(t, m), 0o666); err != nil {
		t.Fatal(err)
	}
	compiler := platform.Host().Triple + "-gcc-12"
	cmd := exec.Command("sh", "-c", compiler+" -static main.o -o main && $JIT_TEST_RUNNER ./main")
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil || string(output) != "42\n" {
		t.Errorf("got %q, %v", output, err)
	}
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
