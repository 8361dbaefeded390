package proof

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"example.com/sz/proof/internal/rig"
	"example.com/sz/proof/internal/testprog"
)

var versions = []rig.LLVM{14, 19, 22}

// TestCsmith compares the checksums that random C programs print.
func TestCsmith(t *testing.T) { onTargets(t, proveCsmith) }

func proveCsmith(t *testing.T, target rig.Target) {
	const wanted = 2002 // two of these are listed as exceptions
	// About one program in eight does not finish, so there are seeds to spare.
	programs := make([]testprog.Program, wanted*3/2)
	for i := range programs {
		programs[i] = csmithProgram(target, i+1)
	}
	programs = choose(target, programs, 8, programName)

	// Each round takes just enough seeds to reach the count, so the set is always the same.
	var finishing atomic.Int64
	taken := 0
	for finishing.Load() < wanted && taken < len(programs) {
		round := programs[taken:min(taken+wanted-int(finishing.Load()), len(programs))]
		taken += len(round)
		rig.Each(round, func(p testprog.Program) {
			if prepareProgram(p) == nil {
				finishing.Add(1)
			}
		})
	}
	if *long && only == nil && finishing.Load() < wanted {
		t.Errorf("only %d programs finish with llc, of %d wanted", finishing.Load(), wanted)
	}
	compareWithLLC(t, target, "csmith", programs[:taken])
}

// lastFullSizeSeed ends the programs of csmith's default size. Later ones have at most three
// functions where those have ten, which makes them several times as quick to prepare.
const lastFullSizeSeed = 1000

func csmithProgram(target rig.Target, seed int) testprog.Program {
	generate := []string{"csmith", "--seed", strconv.Itoa(seed), "--output", "random.c"}
	key := []any{"csmith", seed}
	if seed > lastFullSizeSeed {
		generate, key = append(generate, "--max-funcs", "3"), append(key, "small")
	}
	v, level := versions[seed%len(versions)], []string{"-O0", "-O1", "-O2", "-O3"}[seed%4]
	return testprog.Program{
		Name: fmt.Sprintf("%d/clang%d/%s", seed, v, level[1:]), Key: append(key, level, rig.Stamp("/usr/bin/csmith")),
		Target: target, LLC: rig.LLC{LLVM: v, Level: "-O0"}, Seconds: 1,
		Emit: func(dir string) error {
			if err := rig.Run(dir, generate...); err != nil {
				return err
			}
			return testprog.Clang(dir, target, v, []string{"-w", "-I/usr/include/csmith", level}, "random.c")
		},
	}
}

// stressModule is random IR that is valid but not fit to run.
type stressModule struct {
	llvm       rig.LLVM
	seed, size int
}

func (m stressModule) name() string { return fmt.Sprintf("%d/llvm%d", m.seed, m.llvm) }

func (m stressModule) generate(target rig.Target) (string, error) {
	return rig.Cached("stress", []any{m, m.llvm.Stamp(), target}, func(dir string) error {
		text, _, err := rig.Command{Args: []string{m.llvm.Tool("llvm-stress"), fmt.Sprint("-seed=", m.seed), fmt.Sprint("-size=", m.size)}}.Run()
		if err != nil {
			return err
		}
		if err := rig.Write(dir, "stress.ll", target.Header()+text); err != nil {
			return err
		}
		return rig.Run(dir, m.llvm.Tool("llvm-as"), "stress.ll")
	})
}

func (m stressModule) check(szc rig.Szc) rig.Result {
	dir, err := m.generate(szc.Target)
	if rig.AsFailure(err) != nil {
		return rig.Result{Name: m.name(), Verdict: rig.NoVerdict, Detail: err.Error()}
	}
	if err == nil {
		object := filepath.Join(scratch, fmt.Sprintf("stress%d.o", m.seed))
		defer rig.Remove(object)
		_, err = szc.Translate(dir, "stress.bc", object)
	}
	if err != nil {
		text, _ := os.ReadFile(filepath.Join(dir, "stress.ll")) // The error above says why, if it is missing.
		return rig.Result{Name: m.name(), Verdict: rig.Failed, Detail: err.Error(), Files: map[string]string{"stress.ll": string(text)}}
	}
	return rig.Result{Name: m.name(), Verdict: rig.Passed}
}

// TestStress demands that szc translates llvm-stress's modules, with its verifier content.
func TestStress(t *testing.T) { onTargets(t, proveStress) }

func proveStress(t *testing.T, target rig.Target) {
	modules := make([]stressModule, 1000)
	for i := range modules {
		modules[i] = stressModule{llvm: versions[i%len(versions)], seed: i + 1, size: []int{20, 100, 300, 1000}[i%4]}
	}
	prepare := func(m stressModule) error {
		_, err := m.generate(target)
		return err
	}
	prove(t, target, "stress", choose(target, modules, 24, stressModule.name), prepare, func(szc rig.Szc, m stressModule) []rig.Result {
		return []rig.Result{m.check(szc)}
	})
}
