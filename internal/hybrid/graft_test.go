package hybrid_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/sz/internal/hybrid"
)

// The program checks that the candidate's definitions win, and that the file's constructors run once.
func TestAGraftReplacesWhatItDefines(t *testing.T) {
	dir := t.TempDir()
	object := func(name string) []byte {
		path := filepath.Join(dir, name+".o")
		source := filepath.Join("testdata", "graft", name+".cpp")
		compile := exec.Command("g++", "-ffunction-sections", "-fdata-sections", "-c", source, "-o", path)
		if log, err := compile.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, log)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	host, candidate, err := hybrid.Graft(object("host"), object("candidate"))
	if err != nil {
		t.Fatal(err)
	}
	objects := []hybrid.Object{{Data: object("other")}, {Data: candidate}, {Data: host}}
	program := filepath.Join(dir, "program")
	if err := (hybrid.Driver{C: "g++", CXX: "g++"}).Link(t.Context(), objects, program); err != nil {
		t.Fatal(err)
	}
	if err := exec.Command(program).Run(); err != nil {
		t.Error(err)
	}
}
