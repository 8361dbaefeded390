package translator

import "testing"

// Each pair of predicates is joined by "and" and by "or", which AArch64 tests with a conditional comparison. The
// program compares that with the same logic on integers, for operands that give the flags every value.
func TestChainsOfComparisons(t *testing.T) {
	type chain struct{ First, Logic, Second, Operand string }
	var chains []chain
	predicates := []string{"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"}
	for i, second := range predicates {
		for _, logic := range []string{"and", "or"} {
			chains = append(chains, chain{predicates[9-i], logic, second, "%c"}, chain{second, logic, second, "1"})
		}
	}
	module := assemble(t, 19, render(t, "chains", fields{"Chains": chains}))
	linkAndRun(t, "aarch64", translate(t, module, Options{Target: "aarch64", Level: O2}))
}
