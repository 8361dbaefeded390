package main

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"example.com/sz/internal/support/heap"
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
		heap.Prepare(0)
		// One byte over the limit is enough for the translator to refuse it.
		return io.ReadAll(io.LimitReader(os.Stdin, translator.MaxInputSize+1))
	}
	if info, err := os.Stat(path); err == nil {
		if info.Size() > translator.MaxInputSize {
			return nil, fmt.Errorf("%s is larger than the limit of %d bytes", path, translator.MaxInputSize)
		}
		heap.Prepare(info.Size())
	}
	return os.ReadFile(path)
}
