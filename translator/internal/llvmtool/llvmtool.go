// Package llvmtool runs the two LLVM programs that the translator may need, both to parse text.
package llvmtool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/bitcode"
)

// installed lists the copies of a tool on PATH: the preferred version, then the others from the newest
// down, then the one without a version in its name.
func installed(tool string, preferred int) (paths []string) {
	names := []string{tool + "-" + strconv.Itoa(preferred)}
	for version := bitcode.NewestVersion; version >= bitcode.OldestVersion; version-- {
		names = append(names, tool+"-"+strconv.Itoa(version))
	}
	for _, name := range append(names, tool) {
		if path, err := exec.LookPath(name); err == nil && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func run(ctx context.Context, path string, input []byte, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return nil, errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return output, nil
}

// AssembleMachineCode assembles text into an ELF object.
func AssembleMachineCode(ctx context.Context, text []byte, triple string, llvmVersion int) ([]byte, error) {
	paths := installed("llvm-mc", llvmVersion)
	if len(paths) == 0 {
		return nil, fmt.Errorf("it needs llvm-mc-%d or another llvm-mc, and none is on PATH", llvmVersion)
	}
	return run(ctx, paths[0], text, "-triple="+triple, "-filetype=obj", "-position-independent", "-o", "-")
}

// AssembleIR turns LLVM text into bitcode. The syntax changes between versions, so it tries the llvm-as
// of the clang that wrote the text first, and then the others.
func AssembleIR(ctx context.Context, text []byte) ([]byte, error) {
	var first error
	for _, path := range installed("llvm-as", writerVersion(text)) {
		module, err := run(ctx, path, text, "-o", "-")
		if err == nil {
			return module, nil
		}
		if first == nil {
			first = fmt.Errorf("the input is not LLVM bitcode, and not valid LLVM text: %w", err)
		}
	}
	if first == nil {
		first = errors.New("the input is not bitcode; reading it as LLVM text needs llvm-as, and none is on PATH")
	}
	return nil, first
}

// writerVersion is the major version of clang in a module's llvm.ident, or zero.
func writerVersion(text []byte) int {
	const marker = "clang version "
	at := bytes.LastIndex(text, []byte(marker))
	if at < 0 {
		return 0
	}
	major, _, _ := bytes.Cut(text[at+len(marker):], []byte("."))
	version, _ := strconv.Atoi(string(major))
	return version
}
