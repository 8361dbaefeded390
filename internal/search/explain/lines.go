package explain

// Which source lines does the guilty pass change? Its input and output are compared, from a compilation that marks
// each statement with its place. That compilation is never tested, since -g must not change the code.

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/search/changes"
)

// A parser lists the functions for whose symbols wants is true, in code from one side of the pass.
type parser = func(wants func(symbol string) bool) changes.Listing

// findLines sets the explanation's lines, excerpt and diff.
func (d *diagnosis) findLines(ctx context.Context) error {
	if d.guilty == nil {
		return nil
	}
	before, after, err := d.aroundPass(ctx)
	if err != nil {
		return err
	}
	isMember := func(symbol string) bool {
		original, _, _ := strings.Cut(symbol, ".") // a clone, or a cold part
		return slices.Contains(d.symbols, symbol) || slices.Contains(d.symbols, original)
	}
	// Before inlining, the pass may have changed only a function that the culprit calls.
	for _, wants := range []func(string) bool{isMember, func(string) bool { return true }} {
		was, is := before(wants), after(wants)
		if len(was) == 0 && len(is) > 0 {
			d.recordLines(is.Origins(), is)
			if len(d.result.Lines) > 0 {
				d.note("The pass makes all of the function's code anew, so every line is marked.")
			}
			return nil
		}
		if change := changes.Compare(was, is); change.Diff != "" {
			d.result.Diff = abridge(change.Diff)
			d.recordLines(change.Origins, was)
			if len(change.Origins) == 0 {
				return errors.New("the code that the pass changed has no line information")
			}
			return nil
		}
	}
	return errors.New("the pass changes no statement, but only what is known of the code")
}

// abridge keeps a diff short enough to read.
func abridge(diff string) string {
	const maxLines = 300
	lines := slices.Collect(strings.Lines(strings.ToValidUTF8(diff, "\ufffd")))
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], fmt.Sprintf("@@ and %d more lines @@\n", len(lines)-maxLines))
	}
	return strings.Join(lines, "")
}

// aroundPass returns the code just before the guilty pass and just after it.
func (d *diagnosis) aroundPass(ctx context.Context) (before, after parser, err error) {
	switch {
	case d.guilty.kind == llvmOptimiserPass:
		return d.aroundOptimiserPass(ctx)
	case d.guilty.kind == llvmBackEndPass:
		return d.aroundBackEndPass(ctx)
	case d.guilty.snapshots == nil:
		return nil, nil, errors.New("the compiler cannot show its code around that pass")
	}
	was, is, err := d.guilty.snapshots(ctx)
	if err != nil {
		return nil, nil, err
	}
	d.guilty.taken = []snapshot{was, is}
	return d.parseBoth(ctx, was, is)
}

func (d *diagnosis) parseBoth(ctx context.Context, was, is snapshot) (before, after parser, _ error) {
	before, err := d.parse(ctx, was)
	if err == nil {
		after, err = d.parse(ctx, is)
	}
	return before, after, err
}

func (d *diagnosis) parse(ctx context.Context, s snapshot) (parser, error) {
	if s.isBitcode {
		text, err := d.runLLVM(ctx, "llvm-dis", s.data)
		if err != nil {
			return nil, err
		}
		s.data = text
	}
	text := string(s.data)
	return func(wants func(string) bool) changes.Listing {
		switch {
		case strings.HasPrefix(text, translatorHeading):
			return changes.ParsePlain(text)
		case strings.Contains(text, ";; Function "):
			return changes.ParseGCC(text, wants)
		case strings.Contains(text, "# Machine code for function "):
			return changes.ParseMIR(text)
		}
		return changes.ParseIR(text, wants)
	}, nil
}

// runLLVM runs one of LLVM's tools as a filter.
func (d *diagnosis) runLLVM(ctx context.Context, name string, input []byte, args ...string) ([]byte, error) {
	path, _, err := d.tool(name)
	if err != nil {
		return nil, err
	}
	output, _, err := runTool(ctx, path, input, slices.Concat(args, []string{"-o", "-"})...)
	return output, err
}

var errOtherPipeline = errors.New("with line tables, the compiler runs other passes")

// endsInGuiltyPass reports whether that is the last to have run, by the log of -opt-bisect-limit.
func (d *diagnosis) endsInGuiltyPass(log string) bool {
	all := passesIn(log)
	return len(all) > 0 && all[len(all)-1] == d.guilty.name
}

func (d *diagnosis) aroundOptimiserPass(ctx context.Context) (before, after parser, _ error) {
	input, err := d.workbench.InputWithLines(ctx)
	if err != nil {
		return nil, nil, err
	}
	is, err := d.workbench.Optimise(ctx, input, d.guilty.with...)
	if err != nil {
		return nil, nil, err
	}
	if !d.endsInGuiltyPass(is.Log) {
		return nil, nil, errOtherPipeline
	}
	was, err := d.workbench.Optimise(ctx, input, d.guilty.without...)
	if err != nil {
		return nil, nil, err
	}
	return d.parseBoth(ctx, snapshot{isBitcode: true, data: was.Data}, snapshot{isBitcode: true, data: is.Data})
}

// aroundBackEndPass has the back end print the function on each side of every run of the pass. The guilty run is
// the last that the limit allows.
func (d *diagnosis) aroundBackEndPass(ctx context.Context) (before, after parser, _ error) {
	input, err := d.workbench.InputWithLines(ctx)
	if err != nil {
		return nil, nil, err
	}
	if d.compiler.Clang {
		optimised, err := d.workbench.Optimise(ctx, input)
		if err != nil {
			return nil, nil, err
		}
		input = optimised.Data
	}
	name, err := d.backEndPassArgument(ctx)
	if err != nil {
		return nil, nil, err
	}
	options := append(slices.Clone(d.guilty.with), "-print-before="+name, "-print-after="+name, "-print-module-scope",
		"-filter-print-funcs="+strings.Join(d.symbols, ","))
	output, err := d.workbench.Generate(ctx, d.Build.Bad.Words(), input, options...)
	if err != nil {
		return nil, nil, err
	}
	if !d.endsInGuiltyPass(output.Log) {
		return nil, nil, errOtherPipeline
	}
	at := strings.LastIndex(output.Log, "BISECT: running pass")
	earlier, later := logEntry.Split(output.Log[:at], -1), logEntry.Split(output.Log[at:], 4)
	if len(later) < 3 {
		return nil, nil, errors.New("the back end does not print the code around that pass")
	}
	return d.parseBoth(ctx, snapshot{data: []byte(earlier[len(earlier)-1])}, snapshot{data: []byte(later[2])})
}

// logEntry matches the line that opens a dump, or tells of a pass.
var logEntry = regexp.MustCompile(`(?m)^(BISECT: |([#;] )?\*\*\* IR Dump ).*$`)

// backEndPassArgument finds what options call the guilty pass, from the titles of a small function's dumps.
func (d *diagnosis) backEndPassArgument(ctx context.Context) (string, error) {
	small, err := d.runLLVM(ctx, "llvm-as", anyLoop)
	if err != nil {
		return "", err
	}
	output, err := d.workbench.Generate(ctx, d.Build.Bad.Words(), small, "-print-after-all")
	if err != nil {
		return "", err
	}
	title := regexp.MustCompile(`IR Dump After ` + regexp.QuoteMeta(d.guilty.name) + ` \((\S+)\)`)
	match := title.FindStringSubmatch(output.Log)
	if match == nil {
		return "", errors.New("the back end does not print the code around that pass")
	}
	return match[1], nil
}
