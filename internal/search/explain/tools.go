package explain

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// tool returns an LLVM tool of the bad side's own version: its path, and its name for a report.
func (d *diagnosis) tool(name string) (path, shown string, err error) {
	if d.compiler.Rustc { // it has an LLVM of its own, without the tools. A newer one reads its IR
		path, err = d.Build.LLVM().FindNewest(name)
		return path, commandFor(path, filepath.Base(path)), err
	}
	path, err = d.toolBeside(d.compiler.Path, name)
	if err != nil {
		return "", "", err
	}
	versioned := name + versionSuffix.FindString(d.compiler.Path)
	return path, commandFor(path, versioned, filepath.Base(path)), nil
}

// toolBeside returns the path of an LLVM tool that is installed with a program, or else of the build's own.
func (d *diagnosis) toolBeside(program, name string) (string, error) {
	if resolved, err := filepath.EvalSymlinks(program); err == nil && program != "" {
		beside, _ := filepath.Abs(filepath.Join(filepath.Dir(resolved), name)) // a bare name is sought on PATH
		if path, err := exec.LookPath(beside); err == nil {
			return path, nil
		}
	}
	return d.Build.LLVM().Find(name)
}

// commandFor returns the first of the names that runs the program at path, or else its full path.
func commandFor(path string, names ...string) string {
	program, _ := os.Stat(path)
	for _, name := range names {
		found, _ := exec.LookPath(name)
		if info, err := os.Stat(found); err == nil && os.SameFile(info, program) {
			return name
		}
	}
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

var versionSuffix = regexp.MustCompile(`-\d+$`)

// runTool runs a program. Its error includes the diagnostics.
func runTool(ctx context.Context, path string, stdin []byte, args ...string) (stdout []byte, stderr string, err error) {
	var diagnostics strings.Builder
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Stderr = &diagnostics
	stdout, err = cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", filepath.Base(path), err, diagnostics.String())
	}
	return stdout, diagnostics.String(), err
}
