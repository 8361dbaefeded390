// Package outfile writes the files that a user names as outputs, whole or not at all.
package outfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/google/renameio/v2"
)

// Check refuses, before any work is done, a path that cannot be written or that is one of the inputs.
func Check(path string, inputs []string) error {
	if path == "" {
		return errors.New("the output's name is empty")
	}
	dir := path[:strings.LastIndex(path, "/")+1] + "."
	if _, err := os.Stat(dir); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	if output, err := os.Stat(path); err == nil {
		if output.IsDir() {
			return fmt.Errorf("cannot write %s: it is a directory", path)
		}
		for _, name := range inputs {
			if input, err := os.Stat(name); err == nil && os.SameFile(input, output) {
				return fmt.Errorf("will not write %s: it is an input", path)
			}
		}
	}
	return nil
}

// Write replaces a file.
func Write(path string, data []byte) error {
	if path == "/dev/stdout" { // opening it again would truncate what has been printed
		_, err := os.Stdout.Write(data)
		return err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666) // renaming would replace a device, a pipe or a link
	}
	return renameio.WriteFile(path, data, 0o666)
}

// WriteJSON replaces a file with a value as indented JSON.
func WriteJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return Write(path, append(data, '\n'))
}
