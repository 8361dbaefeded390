// Package explain goes on from a culprit to its cause: a stage and a pass of the compiler, or
// undefined behaviour in the program. It only ever adds to an answer, so what it cannot do is a note.
package explain

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/search/runner"
)

// An Explainer has the program and its test.
type Explainer struct {
	Build   *build.Build
	Pairing *build.Pairing
	Tester
	// Scratch is an absolute path of a directory for files.
	Scratch string

	// probes counts the executables so far, to give each a name of its own.
	probes int
}

// A Tester runs the user's test.
type Tester interface {
	// Judge tests an executable, whose name is not used for any other.
	Judge(ctx context.Context, what, executable string) (bisect.Verdict, error)
	// Observe runs the test on one once, with time to spare.
	Observe(ctx context.Context, what, executable string, options runner.Options) (*runner.Run, bisect.Verdict, error)
}

// Case is a culprit, with the runs of the two hybrids that differ in it alone.
type Case struct {
	bisect.Culprit
	Good, Bad *runner.Run
	// Reproducer is the directory to write.
	Reproducer string
}

// fatal marks an error of the test itself, which ends the search.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

// inquiry is the explanation of one culprit.
type inquiry struct {
	*Explainer
	Case
	bench    *build.Workbench
	compiler build.Compiler
	symbols  []string
	result   bisect.Explanation
	// before and after are the module's bitcode around the guilty pass. For a back end, before is its input.
	before, after []byte
	// backEndAtFault means that another back end compiles the same IR correctly.
	backEndAtFault bool
}

// Explain explains a culprit, given what the sanitizers found.
func (l *Explainer) Explain(ctx context.Context, findings Findings, c Case) (*bisect.Explanation, error) {
	defer l.Build.Close()
	q := &inquiry{Explainer: l, Case: c}
	for _, f := range c.Functions {
		q.symbols = append(q.symbols, f.Symbol)
	}
	q.result.Warnings, q.result.Notes = findings.Warnings, slices.Clone(findings.Notes)
	for _, step := range []struct {
		run     func(context.Context) error
		failure string
	}{{q.findPass, "No pass is named"}, {q.writeReproducer, "There is no reproducer"}} {
		err := step.run(ctx)
		if f, ok := errors.AsType[fatal](err); ok || ctx.Err() != nil {
			return nil, errors.Join(f.error, ctx.Err())
		}
		if err != nil && q.result.Summary == "" {
			q.result.Summary = fmt.Sprintf("%s: %s.", step.failure, brief(err))
		} else if err != nil {
			q.note("%s: %s.", step.failure, brief(err))
		}
		if q.bench == nil {
			break
		}
	}
	return &q.result, nil
}

func (q *inquiry) note(format string, args ...any) {
	q.result.Notes = append(q.result.Notes, fmt.Sprintf(format, args...))
}

// brief is the start of an error, on one line. A tool's diagnostics follow the first.
func brief(err error) string {
	lines := strings.Split(err.Error(), "\n")
	return strings.Join(strings.Fields(strings.Join(lines[:min(2, len(lines))], ": ")), " ")
}

func (q *inquiry) open(ctx context.Context) error {
	file := q.Functions[0].File
	if q.Kind == bisect.KindData {
		return errors.New("the culprit is data")
	}
	if slices.ContainsFunc(q.Functions, func(f bisect.Function) bool { return f.File != file }) {
		return errors.New("the culprit spans several files")
	}
	bench, err := q.Pairing.Workbench(file)
	if err == nil {
		q.compiler, err = bench.Compiler(ctx)
	}
	if err == nil {
		q.bench = bench
	}
	return err
}

func (q *inquiry) compilerName() string {
	return commandFor(q.compiler.Path, filepath.Base(q.compiler.Path))
}

// fails reports whether the culprit fails when a SPEC's code generator compiles this bitcode.
func (q *inquiry) fails(ctx context.Context, what string, spec []string, bitcode []byte, llvmOptions ...string) (bool, error) {
	q.probes++
	executable := filepath.Join(q.Scratch, fmt.Sprint("explanation-", q.probes))
	defer runner.RemoveTree(executable)
	object, err := q.bench.Generate(ctx, spec, bitcode, llvmOptions...)
	if err == nil {
		err = q.bench.Link(ctx, object.Data, q.symbols, executable)
	}
	if err != nil {
		return false, err
	}
	switch verdict, err := q.Judge(ctx, what, executable); {
	case err != nil:
		return false, fatal{err}
	case verdict == bisect.Skip:
		return false, fmt.Errorf("the test cannot tell with %s", what)
	default:
		return verdict == bisect.Fail, nil
	}
}
