package translator

import (
	"strconv"
	"testing"
)

// On MIPS, one instruction reaches only 16,384 entries of the GOT.
func TestLargeGOT(t *testing.T) {
	const count = 17_000
	module := assemble(t, 19, render(t, "many-globals", fields{"Count": count}))
	for _, options := range waysToTranslate(module) {
		got := linkAndRun(t, options.Target, translate(t, module, options))
		if want := strconv.Itoa(count * (count - 1) / 2); string(got) != want {
			t.Errorf("%s: got %s, want %s", nameOf(options), got, want)
		}
	}
}
