package explain

import (
	_ "embed"
	"strings"
	"testing"
)

//go:embed testdata/named.ll
var named string

// rustc and a linker discard the names of values, but opt names those that a pass makes.
func TestSameFunctions(t *testing.T) {
	numbered := strings.NewReplacer("vector.ph", "3", `"a b"`, "4", "#0", "#1").Replace(named)
	if !sameFunctions([]byte(named), []byte(numbered)) {
		t.Error("names count as a difference")
	}
	swapped := strings.Replace(numbered, "sub i32 %0, %1", "sub i32 %1, %0", 1)
	if sameFunctions([]byte(named), []byte(swapped)) {
		t.Error("the order of operands counts as no difference")
	}
}
