package proof

import (
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"

	"example.com/sz/proof/internal/rig"
	"example.com/sz/proof/internal/testprog"
)

// TestCsmith compares the checksums that random C programs print.
func TestCsmith(t *testing.T) { onTargets(t, proveCsmith) }

func proveCsmith(t *testing.T, target rig.Target) {
	if *passes != "" {
		proveCsmithBundles(t, target)
		return
	}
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
		missing := wanted - int(finishing.Load())
		round := programs[taken:min(taken+missing, len(programs))]
		taken += len(round)
		rig.Each(round, func(p testprog.Program) {
			if err := prepareProgram(p); err == nil {
				finishing.Add(1)
			}
		})
	}
	if *long && only == nil && finishing.Load() < wanted {
		t.Errorf("only %d programs finish with llc, of %d wanted", finishing.Load(), wanted)
	}
	compareWithLLC(t, target, "csmith", programs[:taken])
}

// lastFullSizeSeed is the last seed whose program has csmith's default size. Later ones have at most
// three functions, not ten, which makes them several times as quick to prepare.
const lastFullSizeSeed = 1000

func csmithProgram(target rig.Target, seed int) testprog.Program {
	generate := []string{"csmith", "--seed", strconv.Itoa(seed), "--output", "random.c"}
	key := []any{"csmith", seed}
	if seed > lastFullSizeSeed {
		generate = append(generate, "--max-funcs", "3")
		key = append(key, "small")
	}
	v := versions[seed%len(versions)]
	level := fmt.Sprint("-O", seed%4)
	return testprog.Program{
		Name:      fmt.Sprintf("%d/clang%d/%s", seed, v, level[1:]),
		Key:       append(key, level, rig.Stamp("/usr/bin/csmith")),
		Target:    target,
		LLC:       rig.LLC{LLVM: v, Level: "-O0"},
		Seconds:   1,
		MayNotEnd: true,
		Emit: func(dir string) error {
			if err := rig.Run(dir, generate...); err != nil {
				return err
			}
			return testprog.Clang(dir, target, v, []string{"-w", "-I/usr/include/csmith", level}, "random.c")
		},
	}
}
