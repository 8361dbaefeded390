package proof

import (
	"slices"
	"testing"

	"example.com/sz/proof/internal/cross"
	"example.com/sz/proof/internal/rig"
)

func caseName(c cross.Case) string { return c.Name }

func batchProof(name string) proof[cross.Batch] {
	return proof[cross.Batch]{name: name, prepare: cross.Batch.Prepare, check: cross.Batch.Run}
}

// TestCross compares each operation at each type with llc's code for it.
func TestCross(t *testing.T) {
	onTargets(t, func(t *testing.T, target rig.Target) {
		if !target.IsARM32() {
			proveCross(t, target)
			return
		}
		t.Run("neon", func(t *testing.T) { proveCross(t, target) })
		t.Run("scalar", func(t *testing.T) { proveCross(t, target.WithoutNEON()) })
	})
}

// crossBatch has the references for cases in IR.
func crossBatch(target rig.Target, cases []cross.Case) cross.Batch {
	all := cross.Batch{
		Cases:       cases,
		Target:      target,
		Reference:   rig.LLC{LLVM: 19, Level: "-O0"},
		Tiebreakers: []rig.LLC{{LLVM: 22, Level: "-O2"}, {LLVM: 22, Level: "-O0"}},
	}
	if target.Name == "x8632" {
		// llc 19 passes fp128 to libgcc wrongly there.
		all.Reference.LLVM = 22
	}
	return all
}

func proveCross(t *testing.T, target rig.Target) {
	all := crossBatch(target, choose(target, cross.All(target), 700, caseName))
	recent := all
	recent.Cases = choose(target, cross.Recent(target), 40, caseName)
	recent.Reference.LLVM = 22
	batchProof("cross").run(t, target, slices.Concat(all.Split(), recent.Split()))
}

// TestSSE does the same for the intrinsics of the MMX, SSE and SSE2 headers.
func TestSSE(t *testing.T) {
	onTargets(t, func(t *testing.T, target rig.Target) { proveHeaders(t, target, "sse", cross.SSE, 48) })
}

// TestExtensions does the same for those from SSE3 to AVX2.
func TestExtensions(t *testing.T) {
	onTargets(t, func(t *testing.T, target rig.Target) { proveHeaders(t, target, "extensions", cross.Extensions, 160) })
}

func proveHeaders(
	t *testing.T, target rig.Target, name string, list func(rig.Target, rig.LLC) ([]cross.Case, error), sampleSize int,
) {
	if !target.IsX86() {
		return
	}
	var batches []cross.Batch
	for i, v := range versions {
		clangLevels := []string{"-O0", "-O2"}
		if isSample() {
			// Reading the headers is most of the cost, so a sample has each clang at just one level, the
			// other on the other target.
			clangLevels = clangLevels[(i+int(*seed%2)+target.PointerBits/32)%2:][:1]
		}
		for _, level := range clangLevels {
			cases, err := list(target, rig.LLC{LLVM: v, Level: level})
			if err != nil {
				t.Fatal(err)
			}
			all := cross.Batch{
				Cases:         choose(target, cases, sampleSize, caseName),
				Target:        target,
				Reference:     rig.LLC{LLVM: v, Level: "-O0"},
				IsUnoptimised: *passes != "",
			}
			batches = append(batches, all.Split()...)
		}
	}
	batchProof(name).run(t, target, batches)
}

// TestNEON does the same for those of arm_neon.h.
func TestNEON(t *testing.T) { onTargets(t, proveNEON) }

func proveNEON(t *testing.T, target rig.Target) {
	if target.IsARM32() {
		target = target.WithNEON()
		target.CFlags = []string{"-march=armv8-a", "-mfpu=neon-fp-armv8"}
	} else if !target.IsAArch64() {
		return
	}
	var batches []cross.Batch
	for _, clang := range []rig.LLC{{LLVM: 19, Level: "-O0"}, {LLVM: 22, Level: "-O2"}} {
		cases, err := cross.NEON(target, clang)
		if err != nil {
			t.Fatal(err)
		}
		all := cross.Batch{
			Cases:         choose(target, cases, 60, caseName),
			Target:        target,
			Reference:     rig.LLC{LLVM: clang.LLVM, Level: "-O1"},
			IsUnoptimised: *passes != "",
		}
		batches = append(batches, all.Split()...)
	}
	batchProof("neon").run(t, target, batches)
}
