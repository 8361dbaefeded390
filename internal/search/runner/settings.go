package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"example.com/sz/internal/support/outfile"
	"example.com/sz/internal/support/shell"
)

// Settings describe a test as the user gives it. The fields are those of [Test], unsplit and unchecked.
type Settings struct {
	Command, Args, Runner, Stdin, Install string
	// Timeout is 0 if the search is to choose its own limits.
	Timeout time.Duration
}

// Test checks the settings. -install must not overwrite any of the inputs.
func (s Settings) Test(inputs []string) (test Test, err error) {
	test = Test{Command: s.Command, Stdin: s.Stdin}
	test.Args, err = shell.Split("args", s.Args)
	if err != nil {
		return test, err
	}
	test.Runner, err = FindEmulator(s.Runner)
	if err != nil {
		return test, err
	}
	if s.Stdin != "" {
		if err := checkStdin(s.Stdin); err != nil {
			return test, fmt.Errorf("-stdin %s: %w", s.Stdin, err)
		}
	}
	if s.Install != "" {
		test.Install, err = installPath(s.Install, inputs)
	}
	return test, err
}

// FindEmulator turns the value of -runner into a [Test.Runner]. Its path is absolute, since a test may
// change its directory.
func FindEmulator(line string) ([]string, error) {
	words, err := shell.Split("runner", line)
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

func checkStdin(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	isStream := info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 || path == "/dev/stdin"
	if info.IsDir() || isStream {
		return errors.New("every run reads it afresh, so it must be a file")
	}
	return nil
}

// installPath follows links, so that a library's other names lead to the hybrid too.
func installPath(given string, inputs []string) (string, error) {
	if err := outfile.Check(given, inputs); err != nil {
		return "", fmt.Errorf("-install: %w", err)
	}
	if info, err := os.Stat(given); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("-install %s: it is not an ordinary file", given)
	}
	path, err := filepath.EvalSymlinks(given)
	if errors.Is(err, fs.ErrNotExist) {
		path = given
	} else if err != nil {
		return "", fmt.Errorf("-install: %w", err)
	}
	return filepath.Abs(path)
}
