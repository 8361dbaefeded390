// Package rerun stores the user's test, so that a script can run it again when the search is long over.
//
// Such a script starts szbisect with a flag of its own, and the path of what has been stored.
package rerun

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"time"

	"example.com/sz/internal/search/runner"
)

// A Test is the user's, with all that it takes to judge a run.
type Test struct {
	runner.Test
	// Dir is the absolute path of the directory in which it runs.
	Dir string
	// Good is the good build's run.
	Good *runner.Run
	// Limit is the search's time-out.
	Limit time.Duration
	// Chances is how many runs a failure gets in which to show.
	Chances int
	// IsParallel is set if several runs may be under way at once, and IsNoisy if passing runs print different things.
	IsParallel, IsNoisy bool
}

// Encode returns the contents of a file for [Load].
func Encode(value any) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(value)
	return data.Bytes(), err
}

// Load reads a stored value.
func Load(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(value); err != nil {
		return fmt.Errorf("%s is damaged, or another version of szbisect wrote it: %w", path, err)
	}
	return nil
}
