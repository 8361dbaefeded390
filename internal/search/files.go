package search

// Between compilers the search starts from whole files. Their objects are the very ones of the two
// builds, so nothing that we do can hide the fault, and only the guilty files are compiled again.

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/search/blame"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/words"
)

// startsFromFiles is false where the functions are at hand anyway, or the user has picked among them.
func (d *driver) startsFromFiles() bool {
	b := d.subject.build
	return !b.SameIR() && !b.IsPlanned() && b.Splits[0] != hybrid.Files && !d.hasPatterns()
}

// A lead is what the search of whole files hands on to the finer ones.
type lead struct {
	// files are those to take apart, or nil for all.
	files []string
	// failure is how they fail with all else good.
	failure *runner.Run
	// isTested is set if hybrids have been seen to pass, so that the test and the link are sound.
	isTested bool
	// hasManyFaults is set if the search has already spent its effort on telling faults from partners.
	hasManyFaults bool
	// partners are sets of files.
	partners [][]string
}

// findFiles bisects the files whose objects differ. There must be some.
func (d *driver) findFiles(ctx context.Context) (lead, error) {
	s := d.stage
	found := lead{failure: d.tester.bad}
	if len(s.suspects) == 1 {
		found.files = s.filesOf(s.suspects)
		return found, nil
	}
	if d.tester.width > 1 {
		if err := d.checkControl(ctx, linked); err != nil {
			return found, err
		}
	}
	b := d.newBisection(linked, s.suspects, d.tester.bad)
	b.search.Weights = s.sizes(s.suspects) // a file's functions must be bisected too
	const laterRuns = 6
	d.tester.expect(s.functionCount(), laterRuns)
	result, err := b.run(ctx)
	if errors.Is(err, blame.ErrOnlyMixing) {
		d.events.Notef("too many files fail when they are parted, so all are taken apart")
		return found, nil
	}
	if err != nil {
		return found, err
	}
	var guilty []int
	for _, c := range result.Culprits {
		guilty = slices.Concat(guilty, c.Members, c.Needs)
	}
	if !result.Cures && !result.IsExhausted { // one of them may hold the culprit's partner
		guilty = slices.Concat(guilty, slices.Concat(result.Others...))
	}
	slices.Sort(guilty)
	guilty = slices.Compact(guilty)
	found.files = s.filesOf(b.groups(guilty))
	found.failure = cmp.Or(b.failure(guilty), found.failure)
	found.isTested = true
	found.hasManyFaults = result.IsExhausted
	for _, set := range result.Partners {
		found.partners = append(found.partners, s.filesOf(b.groups(set)))
	}
	d.events.Notef("the fault is in %s", words.FirstFew(found.files))
	return found, nil
}
