// Package selection turns -include and -exclude patterns into a set of functions.
package selection

import (
	"slices"
	"strings"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/support/mangled"
	"example.com/sz/internal/support/progress"
)

// Patterns say which items are bad in a hybrid, or which functions are the suspects of a search.
type Patterns struct {
	Include, Exclude []string
	// IncludeData is for szbuild alone.
	IncludeData []string
}

// IsEmpty reports whether there is no pattern of any kind.
func (p Patterns) IsEmpty() bool { return len(p.Include)+len(p.Exclude)+len(p.IncludeData) == 0 }

// Partition separates a program's functions from its data.
func Partition(items []hybrid.Item) (functions, data []hybrid.Item) {
	n := slices.IndexFunc(items, func(item hybrid.Item) bool { return item.Data })
	if n < 0 {
		n = len(items)
	}
	return items[:n], items[n:]
}

// Name is an item's demangled name.
func Name(item hybrid.Item) string { return mangled.Demangle(item.Symbol) }

// Functions returns the indices of the selected functions, in order. With no include, it starts
// from all of them. A group moves as one: it is selected if a member is included and none excluded.
func (p Patterns) Functions(items []hybrid.Item, events progress.Sink) ([]int, error) {
	functions, _ := Partition(items)
	m := newMatcher(functions, "function")
	included, err := m.matchAll("include", p.Include)
	if err != nil {
		return nil, err
	}
	excluded, err := m.matchAll("exclude", p.Exclude)
	if err != nil {
		return nil, err
	}
	isExcluded := func(i int) bool { return excluded[i] }
	isWanted := func(i int) bool { return (included[i] || len(p.Include) == 0) && !excluded[i] }
	groups := make([][]int, len(functions))
	for i, f := range functions {
		groups[f.Group] = append(groups[f.Group], i)
	}
	var selected []int
	for _, members := range groups {
		if len(members) == 0 || functions[members[0]].Missing {
			continue
		}
		moves := slices.ContainsFunc(members, isWanted) && !slices.ContainsFunc(members, isExcluded)
		fate := "excluded"
		if moves {
			selected = append(selected, members...)
			fate = "included"
		}
		if slices.ContainsFunc(members, func(i int) bool { return isWanted(i) != moves }) {
			events.Notef("%s cannot be separated, so the whole group is %s", describeGroup(functions, members), fate)
		}
	}
	slices.Sort(selected)
	return selected, nil
}

func describeGroup(functions []hybrid.Item, members []int) string {
	if first := functions[members[0]]; first.WholeFile {
		return "the functions of " + first.File
	}
	var symbols []string
	for _, i := range members {
		symbols = append(symbols, functions[i].Symbol)
	}
	return strings.Join(symbols, ", ")
}

// Data returns the indices, among all the items, of the selected data.
func (p Patterns) Data(items []hybrid.Item) ([]int, error) {
	functions, data := Partition(items)
	matched, err := newMatcher(data, "datum").matchAll("include-data", p.IncludeData)
	var selected []int
	for i, ok := range matched {
		if ok {
			selected = append(selected, len(functions)+i)
		}
	}
	return selected, err
}

// CarryOver returns the functions that stand for a selection from another listing of the program,
// with the rest of their groups. In a whole file, the function itself may be gone.
func CarryOver(before []hybrid.Item, selected []int, items []hybrid.Item) []int {
	type name struct{ file, symbol string }
	wanted := map[name]bool{}
	files := map[string]bool{}
	for _, i := range selected {
		wanted[name{before[i].File, before[i].Symbol}] = true
		files[before[i].File] = true
	}
	functions, _ := Partition(items)
	groups := make([]bool, len(functions))
	for _, f := range functions {
		if wanted[name{f.File, f.Symbol}] || f.WholeFile && files[f.File] {
			groups[f.Group] = true
		}
	}
	var carried []int
	for i, f := range functions {
		if groups[f.Group] {
			carried = append(carried, i)
		}
	}
	return carried
}

// Pattern returns a pattern that matches one item, and no other of its kind.
func Pattern(items []hybrid.Item, index int) string {
	item := items[index]
	for i, other := range items {
		if i != index && other.Data == item.Data && slices.Contains(names(other), item.Symbol) {
			return item.File + ":" + item.Symbol
		}
	}
	if indexOrRange.MatchString(item.Symbol) {
		return item.File + ":" + item.Symbol
	}
	return item.Symbol
}
