package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/shell"
)

// expander turns a program's values into paths and words. It keeps the first error.
type expander struct {
	*Program
	ctx context.Context
	err error
}

// setup returns shell text that starts a test in an empty directory, with copies of the data, which
// the program may change. If that fails, the test exits 125: it cannot tell.
func (e *expander) setup() string {
	command := `cd "$TMPDIR"`
	if len(e.Data) > 0 {
		command += " && cp -RL " + runner.Quote(e.paths("data", e.Data)...) + " ."
	}
	return command + " || exit 125; "
}

var ownVariable = regexp.MustCompile(`\$\{?(HERE|PACKAGE)\b`)

// exports gives the shell those of the manifest's own variables that a test uses.
func (e *expander) exports() (command string) {
	for _, match := range ownVariable.FindAllStringSubmatch(e.Test, -1) {
		name := match[1]
		value := e.expand("test", "${"+name+"}", verbatim)
		export := fmt.Sprintf("export %s=%s; ", name, runner.Quote(value))
		if !strings.Contains(command, export) {
			command += export
		}
	}
	return command
}

// invocation returns the shell command that runs {} with its arguments and input.
func (e *expander) invocation() string {
	command := strings.TrimSpace("{} " + runner.Quote(e.words("args", e.Args)...))
	if e.Stdin != "" {
		command += " <" + runner.Quote(e.file("stdin", e.Stdin))
	}
	return command
}

func (e *expander) fail(key string, err error) {
	if err != nil && e.err == nil {
		e.err = fmt.Errorf("%s: %w", key, err)
	}
}

var variable = regexp.MustCompile(`\$\{\w+\}`)

// expand replaces each ${NAME} with its value, passed through escape.
func (e *expander) expand(key, text string, escape func(string) string) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) (value string) {
		var err error
		switch name := strings.Trim(reference, "${}"); {
		case e.err != nil:
		case name == "HERE":
			value = e.dir
		case name == "PACKAGE":
			value, err = e.Package(e.ctx)
		default:
			value = os.Getenv(name)
			if value == "" {
				err = fmt.Errorf("the variable %s is not set", name)
			}
		}
		e.fail(key, err)
		return escape(value)
	})
}

func verbatim(text string) string { return text }

// words splits a line before it expands it, so that a value with spaces stays one word.
func (e *expander) words(key, line string) []string {
	words, err := shell.Split(key, line)
	e.fail(key, errors.Unwrap(err))
	for i, word := range words {
		words[i] = e.expand(key, word, verbatim)
	}
	return words
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace

// paths returns the files that patterns match, each once.
func (e *expander) paths(key string, patterns []string) (paths []string) {
	seen := map[string]bool{}
	for _, pattern := range patterns {
		pattern = e.expand(key, pattern, escapeGlob)
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(escapeGlob(e.dir), pattern)
		}
		matches, err := filepath.Glob(pattern)
		if len(matches) == 0 {
			e.fail(key, fmt.Errorf("%s: %w", pattern, cmp.Or(err, os.ErrNotExist)))
		}
		for _, path := range matches {
			if !seen[path] {
				seen[path] = true
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// includeFlags returns an -I flag for each directory of headers.
func (e *expander) includeFlags() []string {
	var flags []string
	for _, pattern := range e.Headers {
		matches := e.paths("headers", []string{pattern})
		dirs := slices.DeleteFunc(matches, func(path string) bool { return !isDir(path) })
		if len(dirs) == 0 {
			e.fail("headers", fmt.Errorf("%s matches no directory: name those that hold the headers", pattern))
		}
		for _, dir := range dirs {
			if !slices.Contains(flags, "-I"+dir) {
				flags = append(flags, "-I"+dir)
			}
		}
	}
	return flags
}

// file returns the absolute path of a file that must exist.
func (e *expander) file(key, path string) string {
	path = e.expand(key, path, verbatim)
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.dir, path)
	}
	if _, err := os.Stat(path); err != nil {
		e.fail(key, fmt.Errorf("%s: %w", path, errors.Unwrap(err)))
	} else if isDir(path) {
		e.fail(key, fmt.Errorf("%s is a directory", path))
	}
	return path
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
