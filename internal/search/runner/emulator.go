package runner

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"example.com/sz/internal/cli"
)

// FindRunner turns the value of -runner into a [Test.Runner]. Its path is absolute, since a test may
// change its directory.
func FindRunner(line string) ([]string, error) {
	words, err := cli.Split("runner", line)
	if len(words) == 0 {
		return nil, err
	}
	words[0], err = exec.LookPath(words[0])
	if err == nil {
		words[0], err = filepath.Abs(words[0])
	}
	if err != nil {
		return nil, fmt.Errorf("-runner: %w", err)
	}
	return words, nil
}
