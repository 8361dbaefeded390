package proof

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"example.com/sz/proof/internal/abi"
	"example.com/sz/proof/internal/cross"
	"example.com/sz/proof/internal/rig"
)

// maxShrunk bounds the time spent on a fault that breaks most signatures.
const maxShrunk = 12

// TestABI calls from szc's code into llc's, and back, over generated signatures.
func TestABI(t *testing.T) { onTargets(t, proveABI) }

func proveABI(t *testing.T, target rig.Target) {
	if !target.IsARM32() {
		proveABIFor(t, target, "")
		return
	}
	t.Run("neon", func(t *testing.T) { proveABIFor(t, target.WithNEON(), "") })
	t.Run("scalar", func(t *testing.T) { proveABIFor(t, target.WithoutNEON(), "") })
}

// proveABIFor is the proof for functions that name a processor, or none. An extension changes only how vectors go.
func proveABIFor(t *testing.T, target rig.Target, processor string) {
	name := "abi"
	generate := abi.All
	sampleSize := 120
	if processor != "" {
		name += "@" + processor
		generate = abi.OfVectors
		sampleSize = 15
	}
	signatures := map[string]abi.Signature{}
	var batches []cross.Batch
	for _, v := range []rig.LLVM{19, 22} {
		var cases []cross.Case
		for _, s := range generate(target) {
			s.Name = fmt.Sprintf("llc%d/%s", v, s.Name)
			signatures[s.Name] = s
			cases = append(cases, s.Case(target))
		}
		all := cross.Batch{
			Cases:     chooseFor(target, processor, cases, sampleSize, caseName),
			Processor: processor,
			Target:    target,
			Reference: rig.LLC{LLVM: v, Level: "-O1"},
		}
		batches = append(batches, all.Split()...)
	}
	var failures atomic.Int32
	p := batchProof(name)
	p.check = func(b cross.Batch, szc rig.Szc) []rig.Result {
		results := b.Run(szc)
		for i, result := range results {
			s := signatures[result.Name]
			if result.Verdict == rig.Failed {
				failuresSoFar := failures.Add(1)
				if failuresSoFar <= maxShrunk {
					s, result = shrink(szc, b, s, result)
				}
			}
			result.Detail = s.String() + "\n" + result.Detail
			results[i] = result
		}
		return results
	}
	p.run(t, target, batches)
}

// shrink replaces a failing signature with the first simpler one that fails too, until there is none.
// It runs them with the batch's settings, and returns the last one with its failure.
func shrink(szc rig.Szc, b cross.Batch, s abi.Signature, failure rig.Result) (abi.Signature, rig.Result) {
	const candidatesPerBatch = 16
	for candidates := range slices.Chunk(s.Simpler(), candidatesPerBatch) {
		b.Cases = nil
		for _, candidate := range candidates {
			b.Cases = append(b.Cases, candidate.Case(b.Target))
		}
		for i, result := range b.Run(szc) {
			if result.Verdict == rig.Failed {
				return shrink(szc, b, candidates[i], result)
			}
		}
	}
	return s, failure
}
