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

	"example.com/sz/internal/build"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/platform"
	"example.com/sz/internal/support/shell"
)

// Package returns the tree of the program's Debian package.
func (p *Program) Package(ctx context.Context) (string, error) {
	if p.Debian == nil {
		return "", errors.New("${PACKAGE} needs the key debian")
	}
	return p.store.unpack(ctx, *p.Debian)
}

// Options returns base, made into the options with which szbuild builds the program's sources.
func (p *Program) Options(ctx context.Context, base build.Options) (build.Options, error) {
	e := expander{ctx: ctx, Program: p}
	base.Inputs.Files = slices.DeleteFunc(e.paths("sources", p.Sources), func(path string) bool {
		return slices.Contains(p.Omit, filepath.Base(path))
	})
	var flags []string
	for _, pattern := range p.Headers {
		dirs := slices.DeleteFunc(e.paths("headers", []string{pattern}), func(path string) bool { return !isDir(path) })
		if len(dirs) == 0 {
			e.fail("headers", fmt.Errorf("%s matches no directory: name those that hold the headers", pattern))
		}
		for _, dir := range dirs {
			if !slices.Contains(flags, "-I"+dir) {
				flags = append(flags, "-I"+dir)
			}
		}
	}
	machine := cmp.Or(base.Target, cmp.Or(platform.Host(), platform.X8664).Name)
	flags = slices.Concat(flags, e.words("cflags", p.CFlags), e.words("target-cflags", p.TargetCFlags[machine]))
	base.CFlags = strings.TrimSpace(shell.Join(flags...) + " " + base.CFlags)
	base.Link.Flags = strings.TrimSpace(shell.Join(e.words("ldflags", p.LDFlags)...) + " " + base.Link.Flags)
	if e.err == nil && len(base.Inputs.Files) == 0 {
		return base, errors.New("omit leaves no sources")
	}
	return base, e.err
}

// Module compiles the program to one module of bitcode. It returns base, made into the options
// with which szbuild builds that module: their only input.
func (p *Program) Module(ctx context.Context, base build.Options) (build.Options, error) {
	sources, err := p.Options(ctx, base)
	if err != nil {
		return base, err
	}
	b, err := build.New(ctx, sources, p.store.events)
	if err != nil {
		return base, err
	}
	defer b.Close()
	merged, err := build.Merge(ctx, b, p.dir)
	if err != nil {
		return base, err
	}
	path, err := p.store.Keep(p.Name+".bc", merged.Bitcode)
	base.Inputs.Files = []string{path}
	base.Tools.LLVM = b.LLVM().Name()
	base.CFlags = merged.CFlags
	base.Link.Flags = sources.Link.Flags
	return base, err
}

// HasVerdict reports whether the manifest says how to tell a right run from a wrong one.
func (p *Program) HasVerdict() bool { return p.Test+p.Expected != "" }

// Check returns a shell command, for szbisect -test, that runs {} and succeeds if it is right.
// Without a verdict of its own, the program must print what is in the file reference.
func (p *Program) Check(ctx context.Context, reference string) (string, error) {
	e := expander{ctx: ctx, Program: p}
	if p.Test != "" {
		return e.exports() + e.enter() + "{ " + strings.TrimSpace(p.Test) + "\n}", e.err
	}
	if p.Expected != "" {
		reference = e.file("expected", p.Expected)
	}
	// A pipe stops a wrong program that would print for ever. Its status has to go through the pipe too.
	return fmt.Sprintf(`%s(%s || echo "exit status $?" | tee /dev/stderr) | cmp - %s`, e.enter(), e.run(), runner.Quote(reference)), e.err
}

// Record returns a shell command that runs {}, and leaves what it prints in the file reference.
func (p *Program) Record(ctx context.Context, reference string) (string, error) {
	e := expander{ctx: ctx, Program: p}
	return e.enter() + e.run() + " >" + runner.Quote(reference), e.err
}

// expander turns a program's values into paths and words. It keeps the first error.
type expander struct {
	*Program
	ctx context.Context
	err error
}

// enter starts a test in an empty directory, with copies of the data, which the program may change.
// Failing at that says nothing about the program.
func (e *expander) enter() string {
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
		export := fmt.Sprintf("export %s=%s; ", match[1], runner.Quote(e.expand("test", "${"+match[1]+"}", verbatim)))
		if !strings.Contains(command, export) {
			command += export
		}
	}
	return command
}

func (e *expander) run() string {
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
				paths, seen[path] = append(paths, path), true
			}
		}
	}
	return paths
}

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
