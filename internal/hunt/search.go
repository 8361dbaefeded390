package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"example.com/sz/bisect"
)

// errRelink means that the switchboard cannot be trusted with this program.
var errRelink = errors.New("linking each hybrid instead")

// maker returns the path of an executable in which the given items are bad.
type maker func(ctx context.Context, bad []int) (string, error)

func (h *hunt) link(ctx context.Context, bad []int) (string, error) {
	return h.path("hybrid"), h.program.Link(ctx, h.build.Driver, bad, h.path("hybrid"))
}

func (h *hunt) try(ctx context.Context, what string, build maker, bad []int, limit time.Duration) (result, error) {
	exe, err := build(ctx, bad)
	if err != nil {
		return result{}, err
	}
	return h.run(ctx, what, exe, limit)
}

func (h *hunt) searchByPatching(ctx context.Context) (bisect.Culprit, error) {
	board, err := h.program.LinkSwitchboard(ctx, h.build.Driver, h.path("switchboard"))
	if err != nil {
		// The unmixed builds have linked, so whatever is wrong may be the switchboard's alone.
		return bisect.Culprit{}, cmp.Or(ctx.Err(), fmt.Errorf("%w; %w", err, errRelink))
	}
	patch := func(_ context.Context, bad []int) (string, error) { return h.path("switchboard"), board.Select(bad) }

	allGood, err := h.try(ctx, "no suspect bad", patch, nil, h.limit())
	if err != nil {
		return bisect.Culprit{}, err
	}
	if allGood.verdict != bisect.Pass {
		return bisect.Culprit{}, fmt.Errorf("the switchboard disagrees with the good build; %w", errRelink)
	}
	allBad, err := h.try(ctx, "all suspects bad", patch, h.suspects, h.limit())
	if err != nil {
		return bisect.Culprit{}, err
	}
	if allBad.verdict != bisect.Fail {
		return bisect.Culprit{}, fmt.Errorf("the switchboard does not show the failure; %w", errRelink)
	}
	culprit, err := h.search(ctx, patch, h.suspects, allBad)
	if errors.Is(err, errUnconfirmed) {
		err = fmt.Errorf("%w; %w", err, errRelink)
	}
	return culprit, err
}

// searchByLinking also reaches what no jump can switch: the data.
func (h *hunt) searchByLinking(ctx context.Context) (bisect.Culprit, error) {
	allGood, err := h.try(ctx, "no suspect bad", h.link, nil, h.limit())
	if err != nil {
		return bisect.Culprit{}, err
	}
	if allGood.verdict != bisect.Pass {
		return bisect.Culprit{}, inconclusive("the good build passes, but not a hybrid of good functions only (%s). "+
			"The test may be flaky, or depend on addresses or the time%s", allGood.reason, allGood.output())
	}
	suspects, allBad, err := h.failingSuspects(ctx)
	if err != nil {
		return bisect.Culprit{}, err
	}
	culprit, err := h.search(ctx, h.link, suspects, allBad)
	if errors.Is(err, errUnconfirmed) {
		err = inconclusive("the same hybrid failed once and then did not: the test is flaky")
	}
	return culprit, err
}

// failingSuspects returns what to search: the selected functions if they fail, or else the data too.
func (h *hunt) failingSuspects(ctx context.Context) ([]int, result, error) {
	steps := []struct {
		what    string
		added   []int
		bad     []int
		outside bool
	}{
		{"all suspects bad", h.suspects, h.suspects, false},
		{"all functions bad", h.others, slices.Concat(h.suspects, h.others), true},
		{"all suspects and data bad", h.data, slices.Concat(h.data, h.suspects), false},
	}
	for i, step := range steps {
		if i == len(steps)-1 {
			log.Printf("the bad build fails, but its functions pass with the good side's data; data that differ: %d", len(h.data))
		}
		if len(step.added) == 0 {
			continue
		}
		switch r, err := h.try(ctx, step.what, h.link, step.bad, h.limit()); {
		case err != nil:
			return nil, r, err
		case r.verdict == bisect.Skip:
			return nil, r, inconclusive("the test cannot tell with %s%s", step.what, r.output())
		case r.verdict == bisect.Fail && step.outside:
			return nil, r, inconclusive("the selected functions pass: the fault needs one that -include or -exclude leaves out")
		case r.verdict == bisect.Fail:
			return step.bad, r, nil
		}
	}
	return nil, result{}, inconclusive("the bad build fails, but no hybrid does, even with the bad side's data. " +
		"The test may be flaky, or the fault may depend on where things lie in memory")
}

var errUnconfirmed = errors.New("the culprit does not fail in an ordinary link")

// search bisects suspects that fail together, as allBad has shown, and confirms what it finds.
func (h *hunt) search(ctx context.Context, build maker, suspects []int, allBad result) (bisect.Culprit, error) {
	itemsOf := func(set []int) []int {
		items := make([]int, len(set))
		for i, n := range set {
			items[i] = suspects[n]
		}
		return items
	}
	// The search ends on a set that it has seen fail, and no smaller one has.
	smallest, size := allBad, len(suspects)
	oracle := func(ctx context.Context, set []int) (bisect.Verdict, error) {
		r, err := h.try(ctx, fmt.Sprintf("%d of %d bad", len(set), len(suspects)), build, itemsOf(set), h.limit())
		if r.verdict == bisect.Fail && len(set) <= size {
			smallest, size = r, len(set)
		}
		return r.verdict, err
	}
	set, err := bisect.Search{Suspects: len(suspects), Oracle: oracle}.First(ctx)
	if errors.Is(err, bisect.ErrInconclusive) {
		err = inconclusive("the test cannot tell (exit status 125) for too many hybrids")
	}
	if err != nil {
		return bisect.Culprit{}, err
	}
	return h.confirm(ctx, itemsOf(set), smallest.TimedOut)
}

// confirm tries a culprit alone in an ordinary link, with more time if it has timed out.
func (h *hunt) confirm(ctx context.Context, groups []int, timedOut bool) (bisect.Culprit, error) {
	limit, usual := h.limit(), h.limit()
	if timedOut {
		limit = h.longerLimit()
	}
	r, err := h.try(ctx, "the culprit alone, linked", h.link, groups, limit)
	if err != nil {
		return bisect.Culprit{}, err
	}
	if r.TimedOut && !timedOut {
		return h.confirm(ctx, groups, true)
	}
	switch slow := timedOut && r.verdict == bisect.Pass; {
	case slow && h.timeout != 0 && r.Duration > usual:
		log.Printf("the culprit is slow rather than wrong: it fails only by -timeout %v", h.timeout)
	case slow && h.timeout == 0 && r.Duration > usual/2:
		log.Printf("that hybrid was only slow; starting again with a time-out of %v", h.limit().Round(time.Second))
		return bisect.Culprit{}, errOnlySlow
	case r.verdict != bisect.Fail:
		return bisect.Culprit{}, errUnconfirmed
	}
	culprit := h.describe(groups)
	culprit.Confirmed, culprit.Hang = true, r.TimedOut
	return culprit, nil
}
