package runner

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build/recording"
	"example.com/sz/internal/support/shell"
)

// programName is every run's argv[0].
const programName = "program"

// pathVariable holds the executable's path. A shell never reads a variable's value as syntax.
const pathVariable = recording.HybridVariable

// launcher returns the path that a test runs. With an emulator, that is a wrapper script, which it
// writes in dir. So a test can run {} or pass it on, as it would a native program.
func (t Test) launcher(executable, dir string) (string, error) {
	executable = cmp.Or(t.Install, executable)
	if len(t.Runner) == 0 {
		return executable, nil
	}
	emulated := shell.Join(append(slices.Clone(t.Runner), executable)...)
	// qemu takes argv[0] from this variable. With another runner it is the path.
	script := fmt.Sprintf("#!/bin/sh\nQEMU_ARGV0=%s exec %s \"$@\"\n", programName, emulated)
	path := filepath.Join(dir, "runner")
	return path, os.WriteFile(path, []byte(script), 0o777)
}

// command returns the program that tests an executable, and its arguments from argv[0] on.
func (t Test) command(executable string) (path string, args []string) {
	if t.Command == "" {
		return executable, append([]string{programName}, t.Args...)
	}
	if t.Variables != nil {
		return "/bin/sh", []string{"sh", "-c", t.Command}
	}
	return "/bin/sh", []string{"sh", "-c", substitute(t.Command, executable)}
}

// Quote quotes words for a [Test.Command], where {} would stand for the executable even inside quotes.
func Quote(words ...string) string { return strings.ReplaceAll(shell.Join(words...), "{}", "{''}") }

// substitute replaces each {} with a path, as one word whatever quotes the command has open there.
func substitute(command, path string) string {
	if !strings.ContainsAny(path, " \t\n'\"\\$`&|;<>()*?[]#~{}!") {
		return strings.ReplaceAll(command, "{}", path)
	}
	var out strings.Builder
	// closers is a stack of the characters that end the open quotes and subshells.
	// Each $( ), ( ) and pair of backquotes starts afresh, outside any quotes.
	closers := []byte{0}
	for i := 0; i < len(command); i++ {
		text := command[i : i+1]
		closer := closers[len(closers)-1]
		switch c := command[i]; {
		case strings.HasPrefix(command[i:], "{}"):
			text = pathReference(closer)
			i++
		case c == closer:
			closers = closers[:len(closers)-1]
		case closer == '\'': // nothing else is special in single quotes
		case c == '\\' && i+1 < len(command):
			text = command[i : i+2]
			i++
		case c == '(' && (closer != '"' || command[i-1] == '$'):
			closers = append(closers, ')')
		case c == '"', c == '`', c == '\'' && closer != '"':
			closers = append(closers, c)
		}
		out.WriteString(text)
	}
	return out.String()
}

// pathReference returns shell text that expands to the path as one word, inside the given quote.
func pathReference(quote byte) string {
	const value = "${" + pathVariable + "}"
	switch quote {
	case '"':
		return value
	case '\'':
		return `'"` + value + `"'`
	}
	return `"` + value + `"`
}
