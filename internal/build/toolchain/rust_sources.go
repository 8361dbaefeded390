package toolchain

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Inputs lists what the call reads: its files, as rustc names them, and its variables, as NAME=VALUE.
func (c *RustcCall) Inputs(ctx context.Context) (files, variables []string, _ error) {
	scratch, err := newScratch()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	path := filepath.Join(scratch, ruleName)
	rustc := Compiler{Command: c.Command}
	args := []string{"--emit=dep-info=" + path, "--", c.Root}
	if _, _, err := rustc.runWith(ctx, c.Env, c.Dir, nil, args); err != nil {
		return nil, nil, err
	}
	rule, err := os.ReadFile(path)
	unescape := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\\`, `\`)
	for line := range strings.SplitSeq(string(rule), "\n") {
		setting, isVariable := strings.CutPrefix(line, "# env-dep:")
		name, isFile := strings.CutSuffix(line, ":")
		switch {
		case isVariable && strings.Contains(setting, "="):
			variables = append(variables, unescape.Replace(setting))
		case isFile && !isVariable:
			files = append(files, strings.ReplaceAll(name, `\ `, " "))
		}
	}
	slices.Sort(variables)
	return files, variables, err
}
