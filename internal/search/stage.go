package search

import (
	"slices"

	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/search/runner"
)

const switchboardName = "switchboard"

// A stage is the program in one scope, with the groups whose code differs. Each group is known by its first item.
type stage struct {
	pairing *build.Pairing
	items   []hybrid.Item
	sameIR  bool
	// isTwin is set for one that is only traced, in place of another. See twin.go.
	isTwin bool
	// selected are the functions in scope that -include and -exclude pick.
	selected []int
	// suspects and others are the groups of functions in and out of that selection. data are the data
	// that move with no function, and outside the files that are out of scope.
	suspects, others, data, outside []int

	// These are set as the search gets to them. searched are the suspects and perhaps the data, and
	// failure is the run that failed with those bad.
	board    *build.Switchboard
	searched []int
	failure  *runner.Run
	trace    trace
}

func newStage(pairing *build.Pairing, selected []int, sameIR bool) *stage {
	s := &stage{pairing: pairing, items: pairing.Items(), sameIR: sameIR}
	s.selected = slices.DeleteFunc(selected, func(i int) bool { return s.items[i].Outside })
	differs := make([]bool, len(s.items))
	for _, item := range s.items {
		differs[item.Group] = differs[item.Group] || !item.Same
	}
	for i, item := range s.items {
		_, isSelected := slices.BinarySearch(s.selected, i)
		switch {
		case !differs[i]:
		case item.Outside:
			s.outside = append(s.outside, i)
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

func (s *stage) isData(group int) bool { return s.items[group].Data }

func (s *stage) functionCount() int {
	functions, _ := selection.Partition(s.items)
	return len(functions)
}

// pairedCount counts the functions of the files that are taken apart.
func (s *stage) pairedCount() (n int) {
	for _, item := range s.items {
		if !item.Data && !item.WholeFile {
			n++
		}
	}
	return n
}

// isMostlyUnpaired reports whether most functions have no counterpart on the other side.
func (s *stage) isMostlyUnpaired() bool { return s.pairing.Unpaired() > s.pairedCount() }

// allBut returns every group that differs, in scope or not, except those that are to stay good.
func (s *stage) allBut(good []int) []int {
	all := slices.Concat(s.suspects, s.others, s.data, s.outside)
	return slices.DeleteFunc(all, func(group int) bool { return slices.Contains(good, group) })
}

// sizes counts the items of each group.
func (s *stage) sizes(groups []int) []float64 {
	byGroup := make([]float64, len(s.items))
	for _, item := range s.items {
		byGroup[item.Group]++
	}
	sizes := make([]float64, len(groups))
	for i, group := range groups {
		sizes[i] = byGroup[group]
	}
	return sizes
}

func (s *stage) filesOf(groups []int) (files []string) {
	for _, group := range groups {
		files = append(files, s.items[group].File)
	}
	return slices.Compact(files)
}

// allFiles lists each file that has an item, once.
func (s *stage) allFiles() (files []string) {
	seen := map[string]bool{}
	for _, item := range s.items {
		if !seen[item.File] {
			seen[item.File] = true
			files = append(files, item.File)
		}
	}
	return files
}

// hasOnlyFiles reports whether every item is in one of those files.
func (s *stage) hasOnlyFiles(files []string) bool {
	return !slices.ContainsFunc(s.allFiles(), func(file string) bool { return !slices.Contains(files, file) })
}

// probe is the hybrid in which those groups are bad.
func (s *stage) probe(what string, how method, bad []int) probe {
	return probe{what: what, method: how, stage: s, bad: bad}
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
