package search

import (
	"context"
	"slices"

	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
)

const switchboardName = "switchboard"

// A stage is the program at one split, with the groups whose code differs. Each group is known by its first item.
type stage struct {
	pairing *build.Pairing
	items   []hybrid.Item
	// selected are the functions that -include and -exclude pick.
	selected []int
	// suspects and others are the groups of functions in and out of that selection.
	// data are the data that move with no function.
	suspects, others, data []int
	// board is set once the switchboard is linked.
	board *hybrid.Switchboard
}

func newStage(pairing *build.Pairing, selected []int) *stage {
	s := &stage{pairing: pairing, items: pairing.Items(), selected: selected}
	differs := make([]bool, len(s.items))
	for _, item := range s.items {
		differs[item.Group] = differs[item.Group] || !item.Same
	}
	for i, item := range s.items {
		_, isSelected := slices.BinarySearch(selected, i)
		switch {
		case !differs[i]:
		case item.Data:
			s.data = append(s.data, i)
		case isSelected:
			s.suspects = append(s.suspects, i)
		default:
			s.others = append(s.others, i)
		}
	}
	orderByLastMember(s.items, s.suspects)
	if pairing.Inherits() {
		s.suspects = calleesFirst(s.items, s.suspects)
	}
	return s
}

func (s *stage) functionCount() int {
	functions, _ := selection.Partition(s.items)
	return len(functions)
}

// probe is the hybrid in which those groups are bad.
func (s *stage) probe(what string, how method, bad []int) probe {
	return probe{what: what, method: how, stage: s, bad: bad}
}

func (s *stage) link(ctx context.Context, bad []int, path string) error {
	err := s.pairing.Link(ctx, bad, path)
	if err != nil && ctx.Err() == nil {
		return splitError{"a hybrid does not link", err}
	}
	return err
}

// canPatch reports whether a switchboard can stand for the links. No jump can switch a whole file.
func (s *stage) canPatch() bool {
	return len(s.suspects) > 0 && !slices.ContainsFunc(s.suspects, func(i int) bool { return s.items[i].WholeFile })
}

// members lists the items of groups. Tables that only follow a function are left out.
func (s *stage) members(groups []int) []int {
	var members []int
	for i, item := range s.items {
		if slices.Contains(groups, item.Group) && item.Data == s.items[item.Group].Data {
			members = append(members, i)
		}
	}
	return members
}

// orderByLastMember makes the first culprit the one whose last function is listed earliest.
func orderByLastMember(items []hybrid.Item, groups []int) {
	last := make([]int, len(items))
	for i, item := range items {
		if !item.Data {
			last[item.Group] = i
		}
	}
	slices.SortFunc(groups, func(a, b int) int { return last[a] - last[b] })
}

// calleesFirst moves each group ahead of those that call it, and otherwise keeps the order.
func calleesFirst(items []hybrid.Item, groups []int) []int {
	callees := make([][]int, len(items))
	for _, item := range items {
		callees[item.Group] = append(callees[item.Group], item.Callees...)
	}
	wanted := make([]bool, len(items))
	for _, group := range groups {
		wanted[group] = true
	}
	ordered := make([]int, 0, len(groups))
	seen := make([]bool, len(items))
	var visit func(int)
	visit = func(group int) {
		if seen[group] {
			return
		}
		seen[group] = true
		for _, callee := range callees[group] {
			visit(callee)
		}
		if wanted[group] {
			ordered = append(ordered, group)
		}
	}
	for _, group := range groups {
		visit(group)
	}
	return ordered
}
