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

// findLines sets the explanation's lines, excerpt and diff. The compiler's own dumps show just what the pass does.
// Where they have no places, or nothing to compare, the machine code serves.
func (d *diagnosis) findLines(ctx context.Context) error {
	if d.guilty == nil {
		return d.compareBackEnds(ctx)
	}
	err := d.compareDumps(ctx)
	if err == nil || d.guilty.objects == nil || ctx.Err() != nil {
		return err
	}
	return d.compareObjects(ctx)
}

var errNoPlaces = errors.New("the code that differs has no line information")

func (d *diagnosis) compareDumps(ctx context.Context) error {
	before, after, err := d.aroundPass(ctx)
	if err != nil {
		return err
	}
	// Before inlining, the pass may have changed only a function that the culprit calls.
	for _, wants := range []func(string) bool{d.isMember, func(string) bool { return true }} {
		was, is := before(wants), after(wants)
		if len(was) == 0 && len(is) > 0 && d.guilty.objects != nil {
			return errors.New("the pass makes all of the function's code anew")
		}
		if change := changes.Compare(was, is); change.Diff != "" {
			return d.recordChange(change, slices.Concat(was, is))
		}
	}
	return errors.New("the pass changes no statement, but only what is known of the code")
}

func (d *diagnosis) isMember(symbol string) bool {
	original, _, _ := strings.Cut(symbol, ".") // a clone, or a cold part
	return slices.Contains(d.symbols, symbol) || slices.Contains(d.symbols, original)
}

// recordChange keeps an earlier diff, unless this one has places.
func (d *diagnosis) recordChange(change changes.Change, code changes.Listing) error {
	if d.result.Diff == "" || len(change.Origins) > 0 {
		d.result.Diff = abridge(change.Diff)
	}
	if d.changed == nil && d.guilty != nil && len(d.symbols) > 1 {
		d.setChanged(change.Symbols)
	}
	if len(change.Origins) == 0 {
		return errNoPlaces
	}
	d.recordLines(change.Origins, code)
	return nil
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

func (d *diagnosis) aroundBackEndPass(ctx context.Context) (before, after parser, _ error) {
	input, err := d.optimisedWithLines(ctx)
	if err != nil {
		return nil, nil, err
	}
	spec := d.Build.Bad.Words()
	symbols := d.changed
	if symbols == nil {
		symbols = d.symbols
	}
	was, is, err := d.dumpBackEndPass(ctx, spec, symbols, func(options []string) (string, error) {
		output, err := d.workbench.Generate(ctx, spec, input, slices.Concat(d.guilty.with, options)...)
		return output.Log, err
	})
	if err != nil {
		return nil, nil, err
	}
	return d.parseBoth(ctx, was, is)
}

// optimisedWithLines returns the IR as the bad side's back end gets it, but with line tables.
func (d *diagnosis) optimisedWithLines(ctx context.Context) ([]byte, error) {
	input, err := d.workbench.InputWithLines(ctx)
	if err != nil || !d.compiler.Clang {
		return input, err
	}
	optimised, err := d.workbench.Optimise(ctx, input)
	return optimised.Data, err
}

// dumpBackEndPass has run print some functions on each side of every run of the pass. The guilty run is the last
// that the limit allows. spec is a back end that has the same pass.
func (d *diagnosis) dumpBackEndPass(
	ctx context.Context, spec, symbols []string, run func(options []string) (log string, err error),
) (before, after snapshot, _ error) {
	name, err := d.backEndPassArgument(ctx, spec)
	if err != nil {
		return before, after, err
	}
	options := []string{"-print-before=" + name, "-print-after=" + name, "-print-module-scope"}
	for _, symbol := range symbols {
		options = append(options, "-filter-print-funcs="+symbol)
	}
	log, err := run(options)
	if err != nil {
		return before, after, err
	}
	if !d.endsInGuiltyPass(log) {
		return before, after, errOtherPipeline
	}
	at := strings.LastIndex(log, "BISECT: running pass")
	earlier, later := logEntry.Split(log[:at], -1), logEntry.Split(log[at:], 4)
	if len(later) < 3 {
		return before, after, errors.New("the back end does not print the code around that pass")
	}
	return snapshot{data: []byte(earlier[len(earlier)-1])}, snapshot{data: []byte(later[2])}, nil
}

// logEntry matches the line that opens a dump, or tells of a pass.
var logEntry = regexp.MustCompile(`(?m)^(BISECT: |([#;] )?\*\*\* IR Dump ).*$`)

// backEndPassArgument finds what options call the guilty pass, from the titles of a small function's dumps.
func (d *diagnosis) backEndPassArgument(ctx context.Context, spec []string) (string, error) {
	small, err := d.runLLVM(ctx, "llvm-as", anyLoop)
	if err != nil {
		return "", err
	}
	output, err := d.workbench.Generate(ctx, spec, small, "-print-after-all")
	if err != nil {
		return "", err
	}
	if strings.Contains(output.Log, " ("+d.guilty.name+") ***") { // since LLVM 22, the log has that name
		return d.guilty.name, nil
	}
	title := regexp.MustCompile(`IR Dump After ` + regexp.QuoteMeta(d.guilty.name) + ` \((\S+)\)`)
	match := title.FindStringSubmatch(output.Log)
	if match == nil {
		return "", errors.New("the back end does not print the code around that pass")
	}
	return match[1], nil
}
