package search

import (
	"fmt"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/words"
)

// notes says in sentences what the fields of a culprit's entry cannot, and what is not proven of it.
func (d *driver) notes(all answer, found culprit, c bisect.Culprit) (notes []string) {
	s := d.stage
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if len(found.changes) > 0 && all.ranker == nil {
		add("No function is at fault: %s fail with %s.", s.describeGoodObjects(), describeChanges(found.changes))
	}
	if len(c.LTOFiles) > 0 {
		add("It needs link-time optimisation of %s.", words.FirstFew(c.LTOFiles))
	}
	if len(found.needs) > 0 {
		add("To fail as the bad build does, it needs these from the bad side too: %s.", s.describeGroups(found.needs))
	}
	if found.isInseparable {
		add("Each of these also fails alone, and only all of them cure the bad build. Some may be only partners.")
	}
	if found.isInseparable && len(d.layouts.types) > 0 {
		add("Note that %s. With the same flags for that on both sides, the search can go further.",
			d.layouts.describe())
	}
	for _, i := range s.members(found.groups) {
		if item := s.items[i]; isInitialiser(item) && !item.Same {
			add("The code that initialises the variables of %s differs between the sides.", item.File)
		}
	}
	if names := s.unpairedNames(found.groups); len(names) > 0 {
		add("It stands also for these, which only one side has as functions of their own: %s.", words.FirstFew(names))
	}
	if s.isMostlyUnpaired() {
		add("Only %d of %d functions pair between the sides, so the search can go no finer.",
			s.pairedCount(), s.pairedCount()+s.pairing.Unpaired())
	}
	if all.ranker != nil { // the rest is of failures
		return notes
	}
	if !c.SameSymptom && len(all.culprits) == 1 {
		add("The culprit alone does not fail in just the way that the bad build does.")
	}
	if all.cureUnknown != "" {
		add("Not proven from both ends: whether the bad build passes without this could not be checked, since %s.",
			all.cureUnknown)
	} else if !c.Cures {
		add("Not proven from both ends: the bad build still fails with this taken from the good side. %s",
			d.otherCauses(all))
	}
	return notes
}

// describeGoodObjects says what a hybrid with nothing bad is linked from.
func (s *stage) describeGoodObjects() string {
	if s.pairing.Split == hybrid.Files {
		return "the good side's own objects"
	}
	return "the good side's functions, each in a section of its own,"
}

func (d *driver) otherCauses(all answer) string {
	text := "There is another fault, which -all looks for, or this only disagrees with a partner."
	if d.options.Strategy.All || d.hasPatterns() {
		text = "There is a fault outside these, or this only disagrees with a partner."
	}
	if len(all.others) > 0 {
		text += " These fail too: " + d.stage.describeGroups(slices.Concat(all.others...)) + "."
	}
	return text
}

func (s *stage) unpairedNames(groups []int) (names []string) {
	for _, symbol := range slices.Concat(s.unpaired(groups, program.Bad), s.unpaired(groups, program.Good)) {
		names = append(names, newFunction(symbol, "").Name)
	}
	return names
}
