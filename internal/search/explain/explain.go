// Package explain goes on from a culprit to its cause: a stage and a pass of the compiler, or
// undefined behaviour in the program. The culprit stands either way, so a step that fails becomes a
// note, not an error.
package explain

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/search/rerun"
	"example.com/sz/internal/search/runner"
)

// An Explainer explains the culprits of one program and its test.
type Explainer struct {
	Build   *build.Build
	Pairing *build.Pairing
	Tester
	// Scratch is an absolute path of a directory for files.
	Scratch string

	// Test is nil if no script can run it, and NoTest then says why.
	Test   *rerun.Test
	NoTest error
	// Runs counts those that scripts have made, past the Tester.
	Runs int

	explained []*diagnosis
	// probes counts the executables so far, to give each a name of its own.
	probes int
}

// A Tester runs the user's test.
type Tester interface {
	// Judge tests an executable, whose path must be unique. what describes it for the user.
	Judge(ctx context.Context, what, executable string) (bisect.Verdict, error)
	// Observe runs the test on an executable once, with a generous time limit.
	Observe(ctx context.Context, what, executable string, options runner.Options) (*runner.Run, bisect.Verdict, error)
}

// Case is a culprit, with the runs of the two hybrids that differ in it alone.
type Case struct {
	bisect.Culprit
	Good, Bad *runner.Run
	// NeedsOthers is set if the culprit fails so only while some innocent functions are bad too.
	NeedsOthers bool
	// Reproducer is the directory to write.
	Reproducer string
	// Kit is another, for what the reproducer's check needs of the user's program and test.
	Kit string
	// FindCall is given the symbols that the guilty pass changes. Its error is one that ends the search.
	FindCall func(ctx context.Context, changed []string) (Call, error)
}

// fatalError marks an error of the test itself, which ends the search.
type fatalError struct{ error }

func (f fatalError) Unwrap() error { return f.error }

// diagnosis is the state of the work on one culprit.
type diagnosis struct {
	*Explainer
	Case
	findings Findings
	// workbench is nil if the culprit cannot be compiled again, and noWorkbench then says why.
	workbench   *build.Workbench
	noWorkbench error
	compiler    build.Compiler
	symbols     []string
	result      bisect.Explanation
	// name stands for the compiler if there is no build.
	name string
	// before and after are the module's bitcode around the faulty pass. For a back end, before is its input.
	before, after []byte
	// backEndAtFault means that another back end compiles the same IR correctly.
	backEndAtFault bool
	// referee is the SPEC of the back end by which the optimiser's results are judged.
	referee []string
	// rightBackEnds are the SPECs of those that compile it correctly, if backEndAtFault.
	rightBackEnds [][]string
	// guilty is set once a pass is named.
	guilty *guiltyPass
	// place is the part of the compiler at fault, in words, if that is known but no pass is named.
	place string
	// isOptimisation is set if only an option of the optimiser is known to be at fault.
	isOptimisation bool
	// remedies are flags that each cure the failure by turning an optimisation off.
	remedies []string
	// cure is the narrowest flags that rustc passes with, if no one pass can be turned off by its name.
	cure []string
	// changed are the symbols that the guilty pass changes. changesModule is set if it does more than edit functions.
	changed       []string
	changesModule bool
	// variants says whether each that has been tested fails, by its key.
	variants map[string]bool
	// reproducer is set once it has been written.
	reproducer *reproducer
}

// Explain explains a culprit, given what the sanitizers found.
func (e *Explainer) Explain(ctx context.Context, findings Findings, c Case) (*bisect.Explanation, error) {
	defer e.Build.Close()
	d := &diagnosis{Explainer: e, Case: c, findings: findings, variants: map[string]bool{}}
	e.explained = append(e.explained, d)
	steps := []struct {
		run     func(context.Context) error
		failure string
	}{
		{d.findPass, "No pass is named"},
		{d.judge, "There is no verdict"},
		{d.findLines, "No line is named"},
		{d.findCall, "No call is named"},
		{d.writeReproducer, "There is no reproducer, and so nothing for a reducer"},
		{d.writeCheck, "There is no check for a reducer"},
	}
	for _, step := range steps {
		err := step.run(ctx)
		if f, ok := errors.AsType[fatalError](err); ok || ctx.Err() != nil {
			return nil, errors.Join(f.error, ctx.Err())
		}
		if err != nil {
			d.recordFailure(step.failure, err)
		}
	}
	return &d.result, nil
}

// recordFailure says why a step failed: in the summary if there is none yet, or else in a note.
func (d *diagnosis) recordFailure(failure string, err error) {
	if d.result.Summary == "" {
		d.result.Summary = fmt.Sprintf("%s: %s.", failure, brief(err))
	} else {
		d.note("%s: %s.", failure, brief(err))
	}
}

func (d *diagnosis) note(format string, args ...any) {
	d.result.Notes = append(d.result.Notes, fmt.Sprintf(format, args...))
}

// brief puts an error's first two lines on one. For a tool, the second is its first diagnostic.
func brief(err error) string {
	lines := strings.Split(err.Error(), "\n")
	start := strings.Join(lines[:min(2, len(lines))], ": ")
	return strings.TrimSuffix(strings.Join(strings.Fields(start), " "), ".")
}

// openWorkbench prepares to recompile one of the culprit's files.
func (d *diagnosis) openWorkbench(ctx context.Context, file string) (err error) {
	defer func() { d.noWorkbench = err }()
	if d.NeedsOthers {
		return errors.New("the culprit cannot be compiled apart from its partners")
	}
	workbench, err := d.Pairing.Workbench(file)
	if err != nil {
		return err
	}
	d.symbols = nil
	for _, f := range d.Functions {
		if f.File == file {
			d.symbols = append(d.symbols, f.Symbol)
		} else {
			workbench.AddFellow(f.File, f.Symbol)
		}
	}
	d.compiler, err = workbench.Compiler(ctx)
	if err != nil {
		return err
	}
	d.workbench = workbench
	return nil
}

func (d *diagnosis) compilerName() string {
	if d.name != "" {
		return d.name
	}
	if d.compiler.Path == "" {
		return d.Build.Bad.Words()[0]
	}
	return commandFor(d.compiler.Path, filepath.Base(d.compiler.Path))
}
