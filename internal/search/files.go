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

// startsFromFiles reports whether whole files are bisected first. They are not if the functions can be
// mixed without compiling again, if the search goes no finer than files, or if the user has picked functions.
// Nor are crates, which are compiled against each other.
func (d *driver) startsFromFiles() bool {
	b := d.subject.build
	return !b.SameIR() && !b.IsPlanned() && !b.HasCrates() && b.Splits[0] != hybrid.Files && !d.hasPatterns()
}

// A fileResult is what the search of whole files hands on to the finer ones.
type fileResult struct {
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
func (d *driver) findFiles(ctx context.Context) (fileResult, error) {
	s := d.stage
	narrowed := fileResult{failure: d.tester.bad}
	if len(s.suspects) == 1 {
		narrowed.files = s.filesOf(s.suspects)
		return narrowed, nil
	}
	if d.tester.width > 1 {
		if err := d.checkControl(ctx, linked); err != nil {
			return narrowed, err
		}
	}
	b := d.newBisection(linked, s.suspects, d.tester.bad)
	b.search.Weights = s.sizes(s.suspects) // by their items, which are bisected next
	// The functions' search proves what this one finds. Only -all counts on it to miss no file.
	b.search.Provisional = !d.options.Strategy.All
	isTraced, err := d.traceByTwin(ctx)
	if err != nil {
		return narrowed, err
	}
	if isTraced {
		b.search.Weights = s.sizesThatRan(s.suspects)
		b.search.Unlikely = s.unlikely(s.suspects)
		d.events.Notef("the test runs %d of the %d files", len(s.suspectsThatRan()), len(s.suspects))
	}
	const laterRuns = 6
	d.tester.expect(s.functionCount(), laterRuns)
	blamed, err := b.run(ctx)
	if errors.Is(err, blame.ErrOnlyMixing) {
		d.events.Notef("too many files fail when they are parted, so all are taken apart")
		return narrowed, nil
	}
	if err != nil {
		return narrowed, err
	}
	var guilty []int
	for _, c := range blamed.Culprits {
		guilty = slices.Concat(guilty, c.Members, c.Needs)
	}
	if !blamed.Cures && !blamed.IsExhausted && !blamed.IsApparent { // one of them may hold the culprit's partner
		guilty = slices.Concat(guilty, slices.Concat(blamed.Others...))
	}
	slices.Sort(guilty)
	guilty = slices.Compact(guilty)
	narrowed.files = s.filesOf(b.groups(guilty))
	narrowed.failure = cmp.Or(b.failure(guilty), narrowed.failure)
	narrowed.isTested = true
	narrowed.hasManyFaults = blamed.IsExhausted
	for _, set := range blamed.Partners {
		narrowed.partners = append(narrowed.partners, s.filesOf(b.groups(set)))
	}
	d.events.Notef("the fault is in %s", words.FirstFew(narrowed.files))
	return narrowed, nil
}
