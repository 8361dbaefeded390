package proof

import (
	"testing"

	"example.com/sz/proof/internal/cross"
	"example.com/sz/proof/internal/rig"
)

func caseName(c cross.Case) string { return c.Name }

func runBatch(szc rig.Szc, b cross.Batch) []rig.Result { return b.Run(szc) }

// TestCross compares each operation at each type with llc's code for it.
func TestCross(t *testing.T) { onTargets(t, proveCross) }

func proveCross(t *testing.T, target rig.Target) {
	all := cross.Batch{
		Cases: choose(target, cross.All(target), 700, caseName), Target: target,
		Reference: rig.LLC{LLVM: 19, Level: "-O0"},
		Appeals:   []rig.LLC{{LLVM: 22, Level: "-O2"}, {LLVM: 22, Level: "-O0"}},
	}
	if target.Name == "x8632" {
		// llc 19 passes fp128 to libgcc wrongly there.
		all.Reference.LLVM = 22
	}
	recent := all
	recent.Cases, recent.Reference.LLVM = choose(target, cross.Recent(target), 40, caseName), 22
	prove(t, target, "cross", append(all.Split(), recent.Split()...), cross.Batch.Prepare, runBatch)
}

// TestSSE does the same for the intrinsics of the SSE and SSE2 headers.
func TestSSE(t *testing.T) { onTargets(t, proveSSE) }

func proveSSE(t *testing.T, target rig.Target) {
	var batches []cross.Batch
	for _, v := range versions {
		for _, level := range []string{"-O0", "-O2"} {
			cases, err := cross.SSE(target, rig.LLC{LLVM: v, Level: level})
			if err != nil {
				t.Fatal(err)
			}
			all := cross.Batch{Cases: choose(target, cases, 24, caseName), Target: target, Reference: rig.LLC{LLVM: v, Level: "-O0"}}
			batches = append(batches, all.Split()...)
		}
	}
	prove(t, target, "sse", batches, cross.Batch.Prepare, runBatch)
}
