package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"example.com/sz/translator"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// overwritesInput reports whether path is the regular file that input names, or that "-" is redirected from.
func overwritesInput(path, input string) bool {
	written, err := os.Stat(path)
	if err != nil || !written.Mode().IsRegular() {
		return false
	}
	read, err := os.Stat(input)
	if input == "-" {
		read, err = os.Stdin.Stat()
	}
	return err == nil && os.SameFile(read, written)
}

func readInput(path string) ([]byte, error) {
	if path == "-" {
		// One byte over the limit is enough for the translator to refuse it.
		return io.ReadAll(io.LimitReader(os.Stdin, translator.MaxInputSize+1))
	}
	if info, err := os.Stat(path); err == nil && info.Size() > translator.MaxInputSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes", path, translator.MaxInputSize)
	}
	return os.ReadFile(path)
}

// writeOutput replaces a file atomically. It does not call fsync, which would take longer than the
// translation.
func writeOutput(path string, contents []byte) error {
	if path == "-" {
		_, err := os.Stdout.Write(contents)
		return err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		// Renaming would replace a device, a pipe or a link with a regular file.
		return os.WriteFile(path, contents, 0o666)
	}
	temporaryName := fmt.Sprintf(".szc-%d-%s", os.Getpid(), filepath.Base(path))
	temporary := filepath.Join(filepath.Dir(path), temporaryName)
	err := os.WriteFile(temporary, contents, 0o666)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		pathError.Path = path // the user does not know the temporary name
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have been made
	}
	return err
}
