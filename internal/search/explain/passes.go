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

// The stages of a compiler.
const (
	frontEnd  = "front end"
	optimiser = "optimiser"
	backEnd   = "back end"
)

// findPass settles the stage first. LLVM's own -opt-bisect-limit counts through both at once, and
// so blames whichever pass first gives the IR a shape that a faulty back end trips on.
func (q *inquiry) findPass(ctx context.Context) error {
	if err := q.open(ctx); err != nil {
		return err
	}
	if !q.compiler.Clang && !q.compiler.LLC {
		return errors.New("that needs clang or llc as the bad side")
	}
	input, err := q.bench.Input(ctx)
	if err != nil {
		return err
	}
	output := build.Output{Data: input}
	if q.compiler.Clang {
		output, err = q.bench.Optimise(ctx, input, limitOption(-1))
		if err != nil {
			return err
		}
	}
	optimised := output.Data
	q.before = optimised
	if fails, err := q.fails(ctx, "the bad back end on the optimised IR", q.Build.Bad.Words(), optimised); err != nil {
		return err
	} else if !fails {
		return errors.New("the failure goes when the optimiser and the back end are run apart")
	}
	agreeing, err := q.askOtherBackEnds(ctx, optimised)
	switch {
	case err != nil:
		return err
	case q.backEndAtFault:
		return q.searchBackEnd(ctx)
	case len(agreeing) == 0:
		return errors.New("no other back end compiles the same IR")
	}
	q.note("The optimised IR also fails when compiled by %s.", strings.Join(agreeing, ", and by "))
	if len(agreeing) == 1 && agreeing[0] == shell.Join(q.unoptimised()...) {
		q.note("No other compiler could take this IR, so a fault that the back end has even at -O0 would look the same.")
	}
	if !q.compiler.Clang {
		q.result.Stage = optimiser
		q.result.Summary = "The IR is already wrong when llc gets it. To name the pass, make clang the bad side."
		return nil
	}
	return q.searchOptimiser(ctx, input, passesIn(output.Log))
}

// unoptimised is the bad side with as little of its code generator as will do.
func (q *inquiry) unoptimised() []string {
	words := slices.DeleteFunc(q.Build.Bad.Words(), func(word string) bool { return strings.HasPrefix(word, "-O") })
	return append(words, "-O0")
}

// askOtherBackEnds looks for one that compiles the IR correctly, and returns those that do not.
// Our translator shares no code with LLVM, and reads every version's bitcode.
func (q *inquiry) askOtherBackEnds(ctx context.Context, bitcode []byte) (agreeing []string, _ error) {
	tried := []string{shell.Join(q.Build.Bad.Words()...)}
	for _, spec := range [][]string{q.Build.Good.Words(), q.unoptimised(), {"sz", "-Om1"}} {
		name := shell.Join(spec...)
		if slices.Contains(tried, name) {
			continue
		}
		tried = append(tried, name)
		fails, err := q.fails(ctx, "the back end of "+name+" on the optimised IR", spec, bitcode)
		switch _, isFatal := errors.AsType[fatal](err); {
		case isFatal:
			return nil, err
		case err != nil: // it need not know this IR
		case fails:
			agreeing = append(agreeing, name)
		default:
			q.backEndAtFault = true
			q.note("The same IR passes when compiled by %s.", name)
			return agreeing, nil
		}
	}
	return agreeing, nil
}

func (q *inquiry) searchBackEnd(ctx context.Context) error {
	q.result.Stage = backEnd
	q.result.Summary = fmt.Sprintf("The fault is in the back end of %s.", q.compilerName())
	spec := q.Build.Bad.Words()
	output, err := q.bench.Generate(ctx, spec, q.before, limitOption(-1))
	if err != nil {
		return err
	}
	passes := passesIn(output.Log)
	limit, err := firstFailing(len(passes), func(limit int) (bool, error) {
		return q.fails(ctx, fmt.Sprintf("%d of the back end's %d passes", limit, len(passes)), spec, q.before, limitOption(limit))
	})
	switch {
	case err != nil:
		return err
	case limit == 0:
		q.result.Summary = fmt.Sprintf("The fault is in the back end of %s, in a pass that cannot be turned off, "+
			"such as instruction selection.", q.compilerName())
	default:
		q.blame(passes[limit-1])
	}
	return nil
}

// searchOptimiser compiles each stage of the IR in the plainest way, to keep the back end out of it.
func (q *inquiry) searchOptimiser(ctx context.Context, input []byte, passes []string) error {
	limit, err := firstFailing(len(passes), func(limit int) (bool, error) {
		bitcode, err := q.bench.Optimise(ctx, input, limitOption(limit))
		if err != nil {
			return false, err
		}
		fails, err := q.fails(ctx, fmt.Sprintf("%d of the optimiser's %d passes", limit, len(passes)), q.unoptimised(), bitcode.Data)
		if fails {
			q.after = bitcode.Data
		}
		return fails, err
	})
	if err != nil {
		q.after = nil
		return err
	}
	if limit == 0 {
		q.before, q.after, q.result.Stage = q.after, nil, frontEnd
		q.result.Summary = fmt.Sprintf("It fails before %s runs any pass, so the fault is in the front end or in the program.", q.compilerName())
		return nil
	}
	if q.after == nil {
		q.after = q.before
	}
	q.result.Stage = optimiser
	q.blame(passes[limit-1])
	before, err := q.bench.Optimise(ctx, input, limitOption(limit-1))
	q.before = before.Data
	return err
}

func (q *inquiry) blame(pass string) {
	q.result.Pass = pass
	q.result.Summary = fmt.Sprintf("The first pass that breaks it is %s, in the %s of %s.", pass, q.result.Stage, q.compilerName())
}

// firstFailing returns a number of passes with which it fails, and with one less does not, or 0 if
// it fails with none. It is known to fail with them all.
func firstFailing(passes int, fails func(limit int) (bool, error)) (int, error) {
	low, high := -1, passes
	for limit := 0; high-low > 1; limit = (low + high) / 2 {
		switch failed, err := fails(limit); {
		case err != nil:
			return 0, err
		case failed:
			high = limit
		default:
			low = limit
		}
	}
	return high, nil
}

func limitOption(passes int) string { return fmt.Sprint("-opt-bisect-limit=", passes) }

var passLine = regexp.MustCompile(`(?m)^BISECT: running pass \(\d+\) (.*?) on `)

// passesIn lists the passes that ran, from what -opt-bisect-limit prints.
func passesIn(log string) (names []string) {
	for _, match := range passLine.FindAllStringSubmatch(log, -1) {
		names = append(names, match[1])
	}
	return names
}
