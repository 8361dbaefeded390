package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sz/internal/program"
	"example.com/sz/internal/support/words"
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
	// Tweak is nil, but for a variant of a culprit.
	Tweak *Tweak
	// Dump, if set, has the compiler write a second file, whose digest then precedes the output.
	Dump *Dump
	// Source and ModFiles are set for Fortran: the file as it was read, and the modules that it has from others.
	Source   *FortranSource
	ModFiles ModFiles
}

// A Dump is a file that a compiler writes beside its output.
type Dump struct {
	// Flag is followed by the file's path.
	Flag   string
	Digest func(contents []byte) []byte
}

// newScratch makes a temporary directory, whose path holds wherever the compiler runs.
func newScratch() (string, error) {
	root, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(root, "sz-compile-")
}

// invoke runs the compiler. It returns an entry for the cache and, if the compiler has read a source,
// a rule for make that lists the headers.
func (j *job) invoke(ctx context.Context, stdin []byte, action ...string) (entry, rule []byte, err error) {
	scratch, err := newScratch()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	outputPath := filepath.Join(scratch, "output.o")
	rulePath := filepath.Join(scratch, "headers")
	dumpPath := filepath.Join(scratch, "dump")
	args := slices.Clone(j.flags)
	if stdin == nil && j.Source == nil && j.needsPreprocessing() {
		args = slices.Concat(args, j.fixedTimeFlags(), []string{"-MD", "-MF", rulePath})
	}
	if j.Dump != nil {
		args = append(args, j.Dump.Flag+dumpPath)
	}
	args = slices.Concat(args, action, []string{"-o", outputPath})
	isQuiet := slices.Contains(args, "-w")
	_, diagnostics, err := j.Compiler.Run(ctx, j.Module.Dir, stdin, j.profile.adapt(args, scratch)...)
	if err != nil {
		return nil, nil, cmp.Or(j.setup.failure, err) // the latter may name only flags that could have been dropped
	}
	var notes []string
	if j.profile.reads {
		notes = j.profileNotes(diagnostics)
	}
	j.Tweak.record(diagnostics)
	if j.Tweak == nil && (!j.profile.reads || !isQuiet && hasOtherWarnings(diagnostics)) {
		j.Toolchain.Warn(j.Module.Name, diagnostics)
	}

	rule, _ = os.ReadFile(rulePath)
	output, err := os.ReadFile(outputPath)
	output = j.profile.discardCounts(output)
	if j.Dump != nil {
		dump, _ := os.ReadFile(dumpPath) // a file that defines nothing may have none
		output = append(j.Dump.Digest(dump), output...)
	}
	return newEntry(notes, output), rule, err
}

// needsPreprocessing reports whether the module's file goes through the preprocessor.
func (c Compilation) needsPreprocessing() bool {
	extension := filepath.Ext(c.Module.Path)
	if c.Module.Is(program.Assembly) {
		return extension == ".S" || extension == ".sx" || slices.Contains(c.Flags, "assembler-with-cpp")
	}
	isPreprocessed := extension == c.Module.Language.Preprocessed && !slices.Contains(c.Flags, "-x")
	return c.Module.Is(program.Source) && !isPreprocessed
}

// sourceDate is the time, in seconds since 1970, at which all files seem to be compiled.
func sourceDate() int64 {
	seconds, _ := strconv.ParseInt(os.Getenv("SOURCE_DATE_EPOCH"), 10, 64) // without one it is 0
	return seconds
}

// fixedTimeFlags keep the clock out of the code. SOURCE_DATE_EPOCH would not do: clang ignores it before
// version 16, and gcc for __TIMESTAMP__.
func (j *job) fixedTimeFlags() []string {
	if j.Compiler.Family == Other {
		return nil
	}
	flags := []string{"-Wno-builtin-macro-redefined"}
	users := slices.Concat(j.flags, j.setup.words)
	date := time.Unix(sourceDate(), 0).UTC()
	for _, macro := range []struct{ name, layout string }{
		{"__DATE__", "Jan _2 2006"}, {"__TIME__", time.TimeOnly}, {"__TIMESTAMP__", time.ANSIC},
	} {
		if !words.AnyHasPrefix(users, macro.name, "-D"+macro.name, "-U"+macro.name) {
			flags = append(flags, fmt.Sprintf("-D%s=%q", macro.name, date.Format(macro.layout)))
		}
	}
	return flags
}

// operand returns the module's path in a form that is not taken for a flag.
func (c Compilation) operand() string {
	if strings.HasPrefix(c.Module.Path, "-") {
		return "./" + c.Module.Path
	}
	return c.Module.Path
}
