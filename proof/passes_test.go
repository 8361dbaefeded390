package proof

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/sz/proof/internal/cross"
	"example.com/sz/proof/internal/rig"
	"example.com/sz/proof/internal/testprog"
)

// The values of -passes that are not lists for szc.
const (
	eachPass     = "each"
	randomPasses = "random"
)

// TestOptimiser runs a small sample of the proofs with -passes. The long runs are asked for with that flag.
func TestOptimiser(t *testing.T) {
	if *passes != "" || !isSample() {
		return
	}
	allLevels := *levels
	defer func() { *passes, *levels = "", allLevels }()
	*levels = "O2"
	*passes = "default"
	for _, prove := range []func(*testing.T, rig.Target){proveCsmith, proveTorture, proveStress} {
		onTargets(t, prove)
	}
	provePrograms(t, rig.Targets["x8664"])
	proveLines(t, rig.Targets["x8664"])
	proveHeaders(t, rig.Targets["x8664"], "sse", cross.SSE, 48)
	*passes = randomPasses
	onTargets(t, proveCsmith)
	proveTorture(t, rig.Targets["x8664"])
	*passes = eachPass
	proveCsmith(t, rig.Targets["x8664"])
}

// unoptimised is clang's flags for the IR that -passes is meant for: as its optimiser would get it at -O2.
func unoptimised(flags []string) []string {
	if *passes == "" || slices.Contains(flags, "-O0") {
		return flags
	}
	return slices.Concat(flags, []string{"-Xclang", "-disable-llvm-passes"})
}

// unoptimisedRust is the same for rustc. Its library stays as it was built.
func unoptimisedRust(flags ...string) []string {
	if *passes == "" {
		return flags
	}
	return slices.Concat(flags, []string{"-Cno-prepopulate-passes"})
}

// passNames asks szc, which lists them when it is given one that it lacks.
func passNames(t *testing.T, szc string) []string {
	_, message, _ := rig.Command{Args: []string{szc, "-passes=?", "-o", "/dev/null", "/dev/null"}}.Run()
	_, names, found := strings.Cut(message, "default, none, ")
	if !found {
		t.Fatalf("szc does not list its passes: %s", message)
	}
	names, _, _ = strings.Cut(names, "\n")
	return strings.Split(names, ", ")
}

// A passList names a column of a proof, and gives the passes for the item with each index.
type passList struct {
	name    string
	forItem func(index int) string
}

// passLists is what -passes asks for.
func passLists(t *testing.T, szc string) (lists []passList) {
	switch *passes {
	case eachPass:
		for _, name := range passNames(t, szc) {
			// Most passes find little to do until variables are in registers.
			lists = append(lists, passList{name, func(int) string { return name }})
			lists = append(lists, passList{"sroa," + name, func(int) string { return "sroa," + name }})
		}
		return lists
	case randomPasses:
		names := passNames(t, szc)
		return []passList{{randomPasses, func(index int) string { return randomOrder(names, index) }}}
	}
	return []passList{{*passes, func(int) string { return *passes }}}
}

// randomOrder has each pass once or twice.
func randomOrder(names []string, index int) string {
	rng := cross.Seeded(fmt.Sprint(*seed, "passes", index))
	order := slices.Concat(names, names)
	rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	return strings.Join(order, ",")
}

// proveCsmithBundles is the proof of csmith with -passes, which has more and smaller programs.
func proveCsmithBundles(t *testing.T, target rig.Target) {
	// About one program in eight does not finish.
	const firstSeed, bundleSize, bundleCount = 10_000, 25, 236
	bundles := make([]testprog.Bundle, bundleCount)
	for i := range bundles {
		b := &bundles[i]
		for n := range bundleSize {
			b.Seeds = append(b.Seeds, firstSeed+i*bundleSize+n)
		}
		b.Options = []string{"--max-funcs", "3", "--max-block-depth", "4"}
		b.Flags = unoptimised([]string{"-w", "-I/usr/include/csmith", "-O2"})
		b.Target = target
		b.LLC = rig.LLC{LLVM: versions[i%len(versions)], Level: "-O0"}
	}
	p := proof[testprog.Bundle]{
		name: "csmith",
		prepare: func(b testprog.Bundle) error {
			_, err := b.Reference()
			return err
		},
		check: testprog.Bundle.Check,
	}
	p.run(t, target, choose(target, bundles, 1, func(b testprog.Bundle) string { return b.CaseName(b.Seeds[0]) }))
}
