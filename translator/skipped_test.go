package translator

import (
	"os"
	"path/filepath"
	"testing"
)

// The code must find such a function as it does a global one, which on MIPS takes other relocations.
func TestSkippedStaticComesFromAnotherObject(t *testing.T) {
	other := filepath.Join(t.TempDir(), "other.c")
	if err := os.WriteFile(other, []byte("int left(void) { return 0; }\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	module := assemble(t, 19, readText(t, "testdata/skipped-static.ll"))
	for _, target := range []string{"x8664", "mips32"} {
		linkAndRun(t, target, translate(t, module, Options{Target: target, SkipUnimplemented: true}), other)
	}
}
