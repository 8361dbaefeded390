package hybrid

import (
	"context"
	"debug/elf"
	"fmt"

	"example.com/sz/internal/hybrid/elfedit"
)

// Link writes an executable in which the given items, and the rest of their groups, come from the
// bad side and all else from the good. The numbers are indices into [Program.Items].
func (p *Program) Link(ctx context.Context, driver Driver, badItems []int, output string) error {
	s, err := p.newSelection(badItems)
	if err != nil {
		return err
	}
	return driver.linkFiles(ctx, s.objects, output)
}

// selection says where each part of a hybrid comes from.
type selection struct {
	*Program
	badGroups map[*entity]bool // by root
	// board, if there is one, provides the functions in place of either side.
	board *elfedit.File
	// boardJumps are as in Switchboard.
	boardJumps []int
	// counted holds the functions that share a count of calls, if there are several.
	counted map[*entity]bool
}

func (p *Program) newSelection(badItems []int) (*selection, error) {
	s := &selection{Program: p, badGroups: map[*entity]bool{}}
	for _, i := range badItems {
		if i < 0 || i >= len(p.items) {
			return nil, fmt.Errorf("there is no item %d among %d", i, len(p.items))
		}
		s.badGroups[p.itemEntities[i].root()] = !p.items[i].Missing
	}
	return s, nil
}

// winner returns the side that provides an entity.
func (s *selection) winner(e *entity) side {
	if s.badGroups[e.root()] || e.needsBadAlignment() {
		return bad
	}
	return good
}

// needsBadAlignment reports whether the entity is a mergeable constant that the bad side aligns more
// strictly. A piece of a section cannot be realigned, but the bad side's equal copy can stand in for it.
func (e *entity) needsBadAlignment() bool {
	if !e.isShared() {
		return false
	}
	a := e.atoms[good]
	isMergeable := a.kind == constant && a.header().Has(elf.SHF_MERGE)
	return isMergeable && e.atoms[bad].alignment() > a.alignment() && e.isSame()
}

// isSwitched reports whether the switchboard provides an entity.
func (s *selection) isSwitched(e *entity) bool { return s.board != nil && e.isFunction() }

// wins reports whether an atom provides its entity.
func (s *selection) wins(a *atom) bool {
	return s.winner(a.entity) == a.in.side && !s.isSwitched(a.entity)
}

// objects yields both sides' objects, edited, one at a time. They keep the order of the inputs,
// and so do the constructors.
func (s *selection) objects(yield func(linkInput) bool) {
	lister := s.newBodyLister()
	for unit := range s.inputs[good] {
		if whole := s.wholeFiles[unit]; whole != nil {
			if !yield(s.wholeObject(whole, s.winner(&whole.group))) {
				return
			}
			continue
		}
		for _, inputs := range s.inputs {
			edited := s.edit(inputs[unit])
			lister.addList(inputs[unit], edited)
			if !yield(linkInput{file: edited}) {
				return
			}
		}
	}
	if s.board != nil {
		yield(linkInput{file: s.board})
	}
}
