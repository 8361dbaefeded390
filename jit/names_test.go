// Some operations are calls of the C library's functions, whose names a module may give to others.

package jit_test

import (
	"encoding/json"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sz/internal/jit/plan"
	"example.com/sz/jit"
)

func addNamesakes(m *jit.Module) {
	floor := m.NewFunction("floor", jit.Float64, jit.Float64)
	floor.Return(floor.Neg(floor.Floor(floor.Param(0))))
	f := m.NewFunction("memmove", jit.Float64, jit.Pointer, jit.Int64)
	f.Copy(f.Param(0), f.Offset(f.Param(0), jit.Float64.Size()), f.Param(1))
	f.Fill(f.Offset(f.Param(0), jit.Float64.Size()), f.Zero(jit.Uint8), f.Param(1))
	f.Call(m.Callback("memset", func() {}))
	divisor := f.Call(m.Callback("fmod", func() float64 { return 2 }))
	divisor = f.Call(m.Callback("fabs", func(x float64) float64 { return 2 * x }), divisor)
	f.Return(f.Call(floor, f.Rem(f.Load(jit.Float64, f.Param(0)), divisor)))
}

func TestNamesOfTheCLibraryAreFree(t *testing.T) {
	jit.AllowBisection()
	onEachHost(t, addNamesakes, func(t *testing.T, p *jit.Program) {
		memory := [2]float64{0, 10.5}
		got := routine[func(*[2]float64, int) float64](t, p, "memmove")(&memory, jit.Float64.Size())
		if want := -math.Floor(math.Mod(10.5, 4)); got != want || memory != [2]float64{10.5, 0} {
			t.Errorf("got %v and the memory %v, want %v", got, memory, want)
		}
	})
}

// gdb and the sides of a search get the module as an object or as text.
func TestNamesAreFreeUnderTools(t *testing.T) {
	t.Parallel()
	settings := []string{"SZJIT_SYMBOLS=gdb"}
	llc := []string{"llc-19", "-filetype=obj", "-relocation-model=pic"}
	for _, side := range []plan.Side{{Flags: []string{"-O2"}}, {Command: llc}} {
		text, _ := json.Marshal(plan.Plan{Sides: []plan.Side{side, side}})
		path := filepath.Join(t.TempDir(), "plan")
		if err := os.WriteFile(path, text, 0o666); err != nil {
			t.Fatal(err)
		}
		settings = append(settings, plan.Variable+"="+path)
	}
	for _, setting := range settings {
		cmd := exec.Command("sh", "-c", `$JIT_TEST_RUNNER "$0" -test.run OfTheCLibraryAreFree//Default`, os.Args[0])
		cmd.Env = append(cmd.Environ(), setting)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("with %s: %v\n%s", setting, err, output)
		}
	}
}

func TestOnlyNamesThatClashChangeInFiles(t *testing.T) {
	m := jit.NewModule("m")
	addNamesakes(m)
	m.NewFunction("ceil", jit.Void).Return()
	text := string(textOf(t, m))
	for _, symbol := range []string{"@.floor(", "@.memmove(", "@.memset(", "@.fmod(", "@fabs(", "@ceil("} {
		if !strings.Contains(text, symbol) {
			t.Errorf("there is no %s in:\n%s", symbol, text)
		}
	}
	if err := m.WriteObject(io.Discard); err == nil || !strings.Contains(err.Error(), "calls the C library's") {
		t.Errorf("an object has one symbol for each name, yet the error is %v", err)
	}
}
