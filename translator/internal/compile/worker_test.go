package compile

import (
	"os/exec"
	"path/filepath"
	"testing"
	"unsafe"

	"example.com/sz/translator/internal/aarch64"
	"example.com/sz/translator/internal/arm32"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mips32"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// Every pass walks arrays of these, so their size is much of the translator's speed.
func TestInstructionSizes(t *testing.T) {
	if size := unsafe.Sizeof(ir.Inst{}); size != 20 {
		t.Errorf("an ir.Inst takes %d bytes", size)
	}
	if size := unsafe.Sizeof(mir.Inst{}); size != 40 {
		t.Errorf("a mir.Inst takes %d bytes", size)
	}
}

func TestWarmWorkerAllocatesNothing(t *testing.T) {
	forLevelsAndTargets(t, checkAllocations)
	forLevels(t, aarch64.Target(), checkAllocations)
	forLevels(t, arm32.Target(), checkAllocations)
	forLevels(t, mips32.Target(), checkAllocations)
}

func checkAllocations(t *testing.T, machine *target.Target, optimize bool) {
	for _, name := range []string{"everyday.ll", "run/indirectbr.ll"} {
		module, err := exec.Command("llvm-as-19", filepath.Join("../../testdata", name), "-o", "-").Output()
		if err != nil {
			t.Fatal(err)
		}
		j := &job{ctx: t.Context(), options: &Options{Targets: []*target.Target{machine}, Optimize: optimize}}
		j.open(module)
		w := j.newWorker()
		for i := range j.functions {
			// The arenas that keep the results take a new block now and then, far less than once a run.
			f := &j.functions[i]
			n := testing.AllocsPerRun(200, func() { w.compile(f) })
			if n != 0 || f.failure != nil {
				t.Errorf("%s: %v allocations, failure %v", j.sourceName(f.id), n, f.failure)
			}
		}
	}
}
