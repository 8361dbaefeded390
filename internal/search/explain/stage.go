package explain

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/sz/internal/build"
	"example.com/sz/internal/support/shell"
)

// LLVM's -opt-bisect-limit=N runs only the first N optional passes, but it counts through the optimiser and
// the back end at once. So it blames whichever pass first gives the IR a shape that a faulty back end gets wrong.
//
// The search therefore settles the stage first, by giving the optimised IR to other back ends. That one of them
// passes is not enough, since wrong IR may work by luck. The IR is held to be wrong if
//
//   - no other back end passes, or
//   - one fails that shares no code with the bad side's, or
//   - a passing one fails once the IR's poison is given a value (poison.go).
//
// Otherwise the bad side's back end is at fault. Then the passes of that stage alone are bisected.

// The stages of a compiler.
const (
	frontEnd  = "front end"
	optimiser = "optimiser"
	backEnd   = "back end"
)

// searchStages finds the faulty stage of a bad side that has IR, and then the faulty pass in it.
func (d *diagnosis) searchStages(ctx context.Context) error {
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
	d.before = output.Data
	fails, err := d.fails(ctx, "the bad back end on the optimised IR", d.Build.Bad.Words(), d.before)
	if err != nil {
		return err
	}
	if !fails && d.workbench.KeepCoroutines() { // the fault may need them as they are
		return d.searchStages(ctx)
	}
	if !fails {
		return errors.New("the failure goes when the optimiser and the back end are run apart")
	}
	if err := d.settleStage(ctx); err != nil {
		return err
	}
	switch {
	case d.backEndAtFault:
		return d.searchBackEnd(ctx)
	case d.compiler.Clang:
		return d.searchOptimiser(ctx, input, stepsIn(output.Log))
	}
	d.result.Stage = optimiser
	d.result.Summary = "The IR is already wrong when " + d.compilerName() + " gets it. " +
		"To name the pass, make clang the bad side."
	return nil
}

// settleStage sets backEndAtFault, or else the referee.
func (d *diagnosis) settleStage(ctx context.Context) error {
	passing, failing, err := d.tryOtherBackEnds(ctx)
	if err != nil {
		return err
	}
	if len(passing)+len(failing) == 0 {
		return errors.New("no other back end compiles the same IR")
	}
	if len(failing) > 0 {
		d.note("The optimised IR also fails when compiled by %s.", listSpecs(failing))
	}
	d.referee = d.Build.Bad.Words()
	if len(failing) > 0 {
		d.referee = failing[0]
	}
	if len(passing) == 0 {
		if len(failing) == 1 && slices.Equal(failing[0], d.unoptimised()) {
			d.note("No other compiler could take this IR, " +
				"so a fault that the back end has even at -O0 would look the same.")
		}
		return nil
	}
	if slices.ContainsFunc(failing, d.isUnrelated) {
		d.note("It passes when compiled by %s, but unrelated back ends seldom share a fault.", listSpecs(passing))
		return nil
	}
	isLuck, err := d.dependsOnPoison(ctx, passing[0])
	if isLuck {
		d.note("It passes when compiled by %s, but only by luck: the result depends on poison or undef.",
			listSpecs(passing))
	} else {
		d.note("The same IR passes when compiled by %s.", listSpecs(passing))
	}
	d.backEndAtFault = !isLuck
	d.rightBackEnds = passing
	return err
}

func listSpecs(specs [][]string) string {
	var names []string
	for _, spec := range specs {
		names = append(names, shell.Join(spec...))
	}
	return strings.Join(names, ", and by ")
}

// unoptimised is the bad side's SPEC at -O0, which runs the least of its back end.
func (d *diagnosis) unoptimised() []string {
	words := slices.DeleteFunc(d.Build.Bad.Words(), func(word string) bool { return strings.HasPrefix(word, "-O") })
	return append(words, "-O0")
}

func (d *diagnosis) usesLLVM() bool { return d.compiler.Clang || d.compiler.LLC }

// outsider is a back end that shares no code with the bad side's. Our translator reads every version's bitcode.
func (d *diagnosis) outsider() []string {
	if d.usesLLVM() {
		return []string{"sz", "-Om1"}
	}
	return []string{"llc", "-O0"}
}

func (d *diagnosis) isUnrelated(spec []string) bool { return slices.Equal(spec, d.outsider()) }

// tryOtherBackEnds sorts those that can compile the optimised IR by whether the test then passes.
func (d *diagnosis) tryOtherBackEnds(ctx context.Context) (passing, failing [][]string, _ error) {
	specs := [][]string{d.Build.Good.Words(), d.outsider()}
	if d.usesLLVM() {
		specs = slices.Insert(specs, 0, d.unoptimised())
	}
	tried := []string{shell.Join(d.Build.Bad.Words()...)}
	for _, spec := range specs {
		name := shell.Join(spec...)
		if slices.Contains(tried, name) {
			continue
		}
		tried = append(tried, name)
		fails, err := d.fails(ctx, "the back end of "+name+" on the optimised IR", spec, d.before)
		switch {
		case onlyFatal(ctx, err) != nil:
			return nil, nil, err
		case err != nil: // this back end may not support the IR
		case fails:
			failing = append(failing, spec)
		default:
			passing = append(passing, spec)
		}
	}
	return passing, failing, nil
}
