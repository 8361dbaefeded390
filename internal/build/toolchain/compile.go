package toolchain

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/program"
)

// A Compilation is a compiler with its flags for a module. Each method adds an action, such as -c or -E.
type Compilation struct {
	Toolchain *Toolchain
	Compiler  *Compiler
	Module    *program.Module
	// Flags are all that the user's settings give.
	Flags []string
	// Added flags are ours, and are dropped if the compiler is too old for them.
	Added []string
	// Dump, if set, has the compiler write a second file, whose digest then precedes the output.
	Dump *Dump
}

// A Dump is a file that a compiler writes beside its output.
type Dump struct {
	// Flag is followed by the file's path.
	Flag   string
	Digest func(contents []byte) []byte
}

// Accepted returns the flags but for those that the compiler has refused.
func (c Compilation) Accepted() []string {
	return slices.DeleteFunc(slices.Clone(c.Flags), c.Compiler.refuses)
}

// invoke runs the compiler, and again without any dispensable flag that it does not know. It returns
// the output and, if the compiler has read a source, a rule for make that lists the headers.
func (c Compilation) invoke(ctx context.Context, stdin []byte, action ...string) (output, rule []byte, err error) {
	scratch, err := os.MkdirTemp("", "sz-compile-")
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	scratch, err = filepath.Abs(scratch)
	if err != nil {
		return nil, nil, err
	}
	outputPath := filepath.Join(scratch, "output.o")
	rulePath := filepath.Join(scratch, "headers")
	dumpPath := filepath.Join(scratch, "dump")
	if c.Dump != nil {
		action = append([]string{c.Dump.Flag + dumpPath}, action...)
	}
	if c.Module.Is(program.Source) && stdin == nil || filepath.Ext(c.Module.Path) == ".S" {
		action = append([]string{"-MD", "-MF", rulePath}, action...)
	}
	if err := c.runWithKnownFlags(ctx, stdin, slices.Concat(action, []string{"-o", outputPath})); err != nil {
		return nil, nil, err
	}
	rule, _ = os.ReadFile(rulePath)
	output, err = os.ReadFile(outputPath)
	if c.Dump != nil {
		dump, _ := os.ReadFile(dumpPath) // a file that defines nothing may have none
		output = append(c.Dump.Digest(dump), output...)
	}
	return output, rule, err
}

func (c Compilation) runWithKnownFlags(ctx context.Context, stdin []byte, action []string) error {
	for {
		flags := slices.DeleteFunc(slices.Concat(c.Flags, c.Added), func(flag string) bool {
			return c.Compiler.refuses(flag) && c.isDispensable(flag)
		})
		_, diagnostics, err := c.Compiler.Run(ctx, c.Module.Dir, stdin, slices.Concat(flags, action)...)
		if err == nil {
			c.Toolchain.Warn(c.Module.Name, diagnostics)
			return nil
		}
		if !c.recordRefusals(flags, diagnostics) {
			return err
		}
	}
}

// isDispensable reports whether a flag is ours or was written for another compiler.
func (c Compilation) isDispensable(flag string) bool {
	return slices.Contains(c.Added, flag) || slices.Contains(c.Module.Flags, flag)
}

var refusal = regexp.MustCompile(
	`error: (?:unrecognized command.line option|unknown argument:?|unsupported option) ['‘]([^'’]+)['’]`)

// recordRefusals reports whether the compiler has refused flags that it will not be given again.
func (c Compilation) recordRefusals(flags []string, diagnostics string) (found bool) {
	for _, match := range refusal.FindAllStringSubmatch(diagnostics, -1) {
		if flag := match[1]; slices.Contains(flags, flag) && c.isDispensable(flag) {
			name := filepath.Base(c.Compiler.Path())
			c.Toolchain.Events.Notef("%s does not know %s, so it compiles without", name, flag)
			c.Compiler.refused.Store(flag, true)
			found = true
		}
	}
	return found
}

// operand returns the module's path in a form that is not taken for a flag.
func (c Compilation) operand() string {
	if strings.HasPrefix(c.Module.Path, "-") {
		return "./" + c.Module.Path
	}
	return c.Module.Path
}
