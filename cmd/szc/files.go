package main

import (
	"fmt"
	"io"
	"os"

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

// sizeOf is zero if an input's size cannot be told before it is read.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if path == "-" {
		info, err = os.Stdin.Stat()
	}
	if err != nil {
		return 0
	}
	return info.Size()
}

func readInput(path string) ([]byte, error) {
	if path == "-" {
		// One byte over the limit is enough for the translator to refuse it.
		return io.ReadAll(io.LimitReader(os.Stdin, translator.MaxInputSize+1))
	}
	if sizeOf(path) > translator.MaxInputSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes", path, translator.MaxInputSize)
	}
	return os.ReadFile(path)
}
