package recording

// Some tests link their programs each time that they run, as `cc test.c lib.a && ./a.out` does. That would
// replace the hybrid with the good binary, so the wrapper then puts the hybrid in the place of its result.

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"example.com/sz/internal/program"
)

const (
	// HybridVariable holds the path of the executable or bundle that is being tested.
	HybridVariable = "SZBISECT_HYBRID"
	// substitutesVariable gives the file in the bundle for a build ID or a path, as JSON.
	substitutesVariable = "SZBISECT_SUBSTITUTES"
)

// Substituting returns the setting of a variable, under which a link of one of the binaries gives the hybrid.
// The path serves for a binary that holds the time, and the ID for one that is linked in a temporary directory.
func Substituting(binaries []*program.Binary) string {
	files := map[string]string{}
	for _, b := range binaries {
		files[b.ID] = b.File
		files[b.Output] = b.File
	}
	text, _ := json.Marshal(files) // strings cannot fail
	return substitutesVariable + "=" + string(text)
}

// substitute replaces a binary that has just been linked, if the bundle has a hybrid for it.
func substitute(id, output string) (isReplaced bool, err error) {
	var files map[string]string
	_ = json.Unmarshal([]byte(os.Getenv(substitutesVariable)), &files) // it is usually not set
	file := cmp.Or(files[id], files[output])
	if file == "" {
		return false, nil
	}
	hybrid, err := os.ReadFile(filepath.Join(os.Getenv(HybridVariable), file))
	if err != nil {
		return false, err
	}
	return true, renameio.WriteFile(output, hybrid, 0o777, renameio.WithTempDir(filepath.Dir(output)))
}
