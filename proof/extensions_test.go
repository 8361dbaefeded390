package proof

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"example.com/sz/proof/internal/cross"
	"example.com/sz/proof/internal/rig"
	"example.com/sz/proof/internal/testprog"
)

// The proofs in this file repeat others for functions that may use the extensions of x86.

// These have SSE4.2; AVX without AVX2; and AVX2 with FMA, F16C and BMI.
var processors = flag.String("processors", "x86-64-v2,sandybridge,x86-64-v3", "the x86 processors to prove for")

// onProcessors runs a proof for each x86 target and each processor that the flags ask for.
func onProcessors(t *testing.T, prove func(t *testing.T, target rig.Target, processor string)) {
	onTargets(t, func(t *testing.T, target rig.Target) {
		if !target.IsX86() {
			return
		}
		for processor := range strings.SplitSeq(*processors, ",") {
			t.Run(processor, func(t *testing.T) { prove(t, target, processor) })
		}
	})
}

// chooseFor is choose, with a sample that differs between processors too.
func chooseFor[T any](target rig.Target, processor string, items []T, sampleSize int, name func(T) string) []T {
	target.Name += processor
	return choose(target, items, sampleSize, name)
}

// TestIdioms compares sequences on vectors with llc's code for them, without any extension.
func TestIdioms(t *testing.T) {
	onTargets(t, func(t *testing.T, target rig.Target) {
		batch := crossBatch(target, choose(target, cross.Idioms(target), 100, caseName))
		batchProof("idioms").run(t, target, batch.Split())
	})
}

func TestExtendedIdioms(t *testing.T) {
	onProcessors(t, func(t *testing.T, target rig.Target, processor string) {
		batch := crossBatch(target, chooseFor(target, processor, cross.Idioms(target), 100, caseName))
		batch.Processor = processor
		batchProof("idioms@"+processor).run(t, target, batch.Split())
	})
}

func TestExtendedCross(t *testing.T) {
	onProcessors(t, func(t *testing.T, target rig.Target, processor string) {
		batch := crossBatch(target, chooseFor(target, processor, cross.All(target), 150, caseName))
		batch.Processor = processor
		batchProof("cross@"+processor).run(t, target, batch.Split())
	})
}

func TestExtendedABI(t *testing.T) {
	onProcessors(t, func(t *testing.T, target rig.Target, processor string) { proveABIFor(t, target, processor) })
}

// TestExtendedPrograms runs programs of csmith and of the torture tests.
func TestExtendedPrograms(t *testing.T) {
	onProcessors(t, func(t *testing.T, target rig.Target, processor string) {
		target.CFlags = append(slices.Clone(target.CFlags), "-march="+processor)
		optimized := slices.DeleteFunc(torturePrograms(t, target), func(p testprog.Program) bool {
			return strings.HasSuffix(p.Name, "O0")
		})
		compareWithLLC(t, target, "torture@"+processor, chooseFor(target, processor, optimized, 4, programName))
		random := make([]testprog.Program, 200)
		for i := range random {
			random[i] = csmithProgram(target, lastFullSizeSeed+1+i)
		}
		compareWithLLC(t, target, "csmith@"+processor, chooseFor(target, processor, random, 2, programName))
	})
}
