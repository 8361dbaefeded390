package isa

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestTableIsCurrent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "table.txt")
	if output, err := exec.Command("../../../../scripts/generate-hexagon", path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	fresh, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if string(fresh) != tableText {
		t.Error("the table is not what LLVM gives; run scripts/generate-hexagon")
	}
}
