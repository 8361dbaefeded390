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
	signatures := map[string]abi.Signature{}
	var batches []cross.Batch
	for _, v := range []rig.LLVM{19, 22} {
		var cases []cross.Case
		for _, s := range abi.All(target) {
			s.Name = fmt.Sprintf("llc%d/%s", v, s.Name)
			signatures[s.Name] = s
			cases = append(cases, s.Case(target))
		}
		all := cross.Batch{Cases: choose(target, cases, 120, caseName), Target: target, Reference: rig.LLC{LLVM: v, Level: "-O1"}}
		batches = append(batches, all.Split()...)
	}
	var shrunk atomic.Int32
	prove(t, target, "abi", batches, cross.Batch.Prepare, func(szc rig.Szc, b cross.Batch) []rig.Result {
		results := b.Run(szc)
		for i, result := range results {
			s := signatures[result.Name]
			if result.Verdict == rig.Failed && shrunk.Add(1) <= maxShrunk {
				s, result = shrink(szc, b, s, result)
			}
			result.Detail = s.String() + "\n" + result.Detail
			results[i] = result
		}
		return results
	})
}

// shrink takes the first simpler signature that fails too, until there is none.
func shrink(szc rig.Szc, b cross.Batch, s abi.Signature, failure rig.Result) (abi.Signature, rig.Result) {
	for progress := true; progress; {
		progress = false
		for candidates := range slices.Chunk(s.Simpler(), 16) {
			b.Cases = nil
			for _, candidate := range candidates {
				b.Cases = append(b.Cases, candidate.Case(b.Target))
			}
			results := b.Run(szc)
			if i := slices.IndexFunc(results, func(r rig.Result) bool { return r.Verdict == rig.Failed }); i >= 0 {
				s, failure, progress = candidates[i], results[i], true
				break
			}
		}
	}
	return s, failure
}
