package explain

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/build"
	"example.com/sz/internal/support/shell"
)

// Which pass miscompiles the culprit? LLVM's -opt-bisect-limit=N runs only the first N optional
// passes, but it counts through the optimiser and the back end at once. So it blames whichever pass
// first gives the IR a shape that a faulty back end gets wrong.
//
// The search therefore settles the stage first, by giving the optimised IR to other back ends. If one
// of them compiles it correctly, the bad side's back end is at fault. Otherwise the IR is already
// wrong. Then it bisects the passes of that stage alone.

// The stages of a compiler.
const (
	frontEnd  = "front end"
	optimiser = "optimiser"
	backEnd   = "back end"
)

// findPass finds the faulty stage, and then the faulty pass in it.
func (d *diagnosis) findPass(ctx context.Context) error {
	if err := d.openWorkbench(ctx); err != nil {
		return err
	}
	if !d.compiler.Clang && !d.compiler.LLC {
		return errors.New("that needs clang or llc as the bad side")
	}
	input, err := d.workbench.Input(ctx)
	if err != nil {
		return err
	}
	output := build.Output{Data: input}
	if d.compiler.Clang {
		output, err = d.workbench.Optimise(ctx, input, limitOption(-1))
		if err != nil {
			return err
		}
	}
	optimised := output.Data
	d.before = optimised
	fails, err := d.fails(ctx, "the bad back end on the optimised IR", d.Build.Bad.Words(), optimised)
	if err != nil {
		return err
	}
	if !fails {
		return errors.New("the failure goes when the optimiser and the back end are run apart")
	}
	alsoFailing, err := d.tryOtherBackEnds(ctx, optimised)
	switch {
	case err != nil:
		return err
	case d.backEndAtFault:
		return d.searchBackEnd(ctx)
	case len(alsoFailing) == 0:
		return errors.New("no other back end compiles the same IR")
	}
	d.note("The optimised IR also fails when compiled by %s.", strings.Join(alsoFailing, ", and by "))
	if len(alsoFailing) == 1 && alsoFailing[0] == shell.Join(d.unoptimised()...) {
		d.note("No other compiler could take this IR, " +
			"so a fault that the back end has even at -O0 would look the same.")
	}
	if !d.compiler.Clang {
		d.result.Stage = optimiser
		d.result.Summary = "The IR is already wrong when llc gets it. To name the pass, make clang the bad side."
		return nil
	}
	return d.searchOptimiser(ctx, input, passesIn(output.Log))
}

// unoptimised is the bad side's SPEC at -O0, which runs the least of its back end.
func (d *diagnosis) unoptimised() []string {
	words := slices.DeleteFunc(d.Build.Bad.Words(), func(word string) bool { return strings.HasPrefix(word, "-O") })
	return append(words, "-O0")
}

// tryOtherBackEnds looks for one that compiles the IR correctly, and returns those that do not.
// Our translator shares no code with LLVM, and reads every version's bitcode.
func (d *diagnosis) tryOtherBackEnds(ctx context.Context, bitcode []byte) (alsoFailing []string, _ error) {
	tried := []string{shell.Join(d.Build.Bad.Words()...)}
	for _, spec := range [][]string{d.Build.Good.Words(), d.unoptimised(), {"sz", "-Om1"}} {
		name := shell.Join(spec...)
		if slices.Contains(tried, name) {
			continue
		}
		tried = append(tried, name)
		fails, err := d.fails(ctx, "the back end of "+name+" on the optimised IR", spec, bitcode)
		_, isFatal := errors.AsType[fatalError](err)
		switch {
		case isFatal:
			return nil, err
		case err != nil: // this back end may not support the IR
		case fails:
			alsoFailing = append(alsoFailing, name)
		default:
			d.backEndAtFault = true
			d.note("The same IR passes when compiled by %s.", name)
			return alsoFailing, nil
		}
	}
	return alsoFailing, nil
}

// searchBackEnd bisects the back end's passes.
func (d *diagnosis) searchBackEnd(ctx context.Context) error {
	d.result.Stage = backEnd
	d.result.Summary = fmt.Sprintf("The fault is in the back end of %s.", d.compilerName())
	spec := d.Build.Bad.Words()
	output, err := d.workbench.Generate(ctx, spec, d.before, limitOption(-1))
	if err != nil {
		return err
	}
	passes := passesIn(output.Log)
	limit, err := firstFailing(len(passes), func(limit int) (bool, error) {
		what := fmt.Sprintf("%d of the back end's %d passes", limit, len(passes))
		return d.fails(ctx, what, spec, d.before, limitOption(limit))
	})
	switch {
	case err != nil:
		return err
	case limit == 0:
		d.result.Summary = fmt.Sprintf("The fault is in the back end of %s, in a pass that cannot be turned off, "+
			"such as instruction selection.", d.compilerName())
	default:
		d.blame(passes[limit-1])
		optimised := d.before
		d.guilty = llvmPass(llvmBackEndPass, passes, limit)
		d.guilty.link = func(ctx context.Context, switches []string, output string) error {
			return d.linkIR(ctx, spec, optimised, switches, output)
		}
	}
	return nil
}

// searchOptimiser bisects the optimiser's passes. It generates code at -O0, to keep the back end out of it.
func (d *diagnosis) searchOptimiser(ctx context.Context, input []byte, passes []string) error {
	d.referee = d.unoptimised()
	limit, err := firstFailing(len(passes), func(limit int) (bool, error) {
		bitcode, err := d.workbench.Optimise(ctx, input, limitOption(limit))
		if err != nil {
			return false, err
		}
		what := fmt.Sprintf("%d of the optimiser's %d passes", limit, len(passes))
		fails, err := d.fails(ctx, what, d.referee, bitcode.Data)
		if fails {
			d.after = bitcode.Data
		}
		return fails, err
	})
	if err != nil {
		d.after = nil
		return err
	}
	if limit == 0 {
		d.before = d.after
		d.after = nil
		d.result.Stage = frontEnd
		d.result.Summary = fmt.Sprintf("It fails before %s runs any pass, "+
			"so the fault is in the front end or in the program.", d.compilerName())
		return nil
	}
	if d.after == nil {
		d.after = d.before
	}
	d.result.Stage = optimiser
	d.blame(passes[limit-1])
	before, err := d.workbench.Optimise(ctx, input, limitOption(limit-1))
	d.before = before.Data
	d.guilty = llvmPass(llvmOptimiserPass, passes, limit)
	d.guilty.link = func(ctx context.Context, switches []string, output string) error {
		bitcode, err := d.workbench.Optimise(ctx, input, switches...)
		if err != nil {
			return err
		}
		return d.linkIR(ctx, d.referee, bitcode.Data, nil, output)
	}
	d.guilty.snapshots = func(context.Context) (snapshot, snapshot, error) {
		return snapshot{true, d.before}, snapshot{true, d.after}, nil
	}
	return err
}

// llvmPass describes the last of so many passes.
func llvmPass(kind passKind, passes []string, limit int) *guiltyPass {
	return &guiltyPass{
		kind:    kind,
		name:    passes[limit-1],
		with:    []string{limitOption(limit)},
		without: []string{limitOption(limit - 1)},
	}
}

func (d *diagnosis) blame(pass string) {
	d.result.Pass = pass
	d.result.Summary = fmt.Sprintf("The first pass that breaks it is %s, in the %s of %s.",
		pass, d.result.Stage, d.compilerName())
}

// firstFailing bisects for a limit at which the test fails, while at one less it passes. It returns 0
// if the test fails with no passes, which it tries first. The test is known to fail with them all.
func firstFailing(passes int, fails func(limit int) (bool, error)) (int, error) {
	passing, failing := -1, passes
	for limit := 0; failing-passing > 1; limit = (passing + failing) / 2 {
		failed, err := fails(limit)
		if err != nil {
			return 0, err
		}
		if failed {
			failing = limit
		} else {
			passing = limit
		}
	}
	return failing, nil
}

// limitOption makes LLVM run only so many optional passes, or all for -1, and log each.
func limitOption(passes int) string { return fmt.Sprint("-opt-bisect-limit=", passes) }

var passLine = regexp.MustCompile(`(?m)^BISECT: running pass \(\d+\) (.*?) on `)

// passesIn lists the passes that ran, from what -opt-bisect-limit prints.
func passesIn(log string) (names []string) {
	for _, match := range passLine.FindAllStringSubmatch(log, -1) {
		names = append(names, match[1])
	}
	return names
}
