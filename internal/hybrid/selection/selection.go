// Package selection turns -include and -exclude patterns into a set of functions.
package selection

import (
	"errors"
	"fmt"
	"log"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"example.com/sz/internal/hybrid"
)

// Split separates a program's functions from its data.
func Split(items []hybrid.Item) (functions, data []hybrid.Item) {
	n := slices.IndexFunc(items, func(item hybrid.Item) bool { return item.Data })
	if n < 0 {
		n = len(items)
	}
	return items[:n], items[n:]
}

// Name is an item's demangled name.
func Name(item hybrid.Item) string { return demangle.Filter(item.Symbol) }

// Functions returns the indices of the selected functions, in order. With no include, it starts
// from all of them. A group moves as one: it is selected if a member is included and none excluded.
func Functions(functions []hybrid.Item, include, exclude []string) ([]int, error) {
	m := newMatcher(functions, "function")
	included, err := m.matchAll("include", include)
	if err != nil {
		return nil, err
	}
	excluded, err := m.matchAll("exclude", exclude)
	if err != nil {
		return nil, err
	}
	wanted := func(i int) bool { return (included[i] || len(include) == 0) && !excluded[i] }
	groups := make([][]int, len(functions))
	for i, f := range functions {
		groups[f.Group] = append(groups[f.Group], i)
	}
	var selected []int
	for _, members := range groups {
		moves := slices.ContainsFunc(members, wanted) && !slices.ContainsFunc(members, func(i int) bool { return excluded[i] })
		if len(members) > 0 && functions[members[0]].Missing {
			continue
		}
		if moves {
			selected = append(selected, members...)
		}
		if slices.ContainsFunc(members, func(i int) bool { return wanted(i) != moves }) {
			var names []string
			for _, i := range members {
				names = append(names, functions[i].Symbol)
			}
			if functions[members[0]].WholeFile {
				names = []string{"the functions of " + functions[members[0]].File}
			}
			log.Printf("%s cannot be separated, so the whole group is %s", strings.Join(names, ", "),
				map[bool]string{true: "included", false: "excluded"}[moves])
		}
	}
	slices.Sort(selected)
	return selected, nil
}

// CarryOver returns the functions that stand for a selection from another listing of the program,
// with the rest of their groups. In a whole file, the function itself may be gone.
func CarryOver(before []hybrid.Item, selected []int, functions []hybrid.Item) []int {
	wanted, files := map[[2]string]bool{}, map[string]bool{}
	for _, i := range selected {
		wanted[[2]string{before[i].File, before[i].Symbol}], files[before[i].File] = true, true
	}
	groups := make([]bool, len(functions))
	for _, f := range functions {
		groups[f.Group] = groups[f.Group] || wanted[[2]string{f.File, f.Symbol}] || f.WholeFile && files[f.File]
	}
	var carried []int
	for i, f := range functions {
		if groups[f.Group] {
			carried = append(carried, i)
		}
	}
	return carried
}

// Data returns the indices, among all the items, of the data that the patterns match.
func Data(items []hybrid.Item, patterns []string) ([]int, error) {
	functions, data := Split(items)
	matched, err := newMatcher(data, "datum").matchAll("include-data", patterns)
	var selected []int
	for i, ok := range matched {
		if ok {
			selected = append(selected, len(functions)+i)
		}
	}
	return selected, err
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

// names lists what a pattern may match.
func names(item hybrid.Item) []string {
	var all []string
	for _, symbol := range append([]string{item.Symbol}, item.Aliases...) {
		all = append(all, symbol, demangle.Filter(symbol), item.File+":"+symbol)
	}
	return all
}

// shortNames lists the same with the file's directory left out.
func shortNames(item hybrid.Item) []string {
	item.File = filepath.Base(item.File)
	return names(item)
}

type matcher struct {
	items []hybrid.Item
	noun  string
	// full and short are made on first use, since demangling a large program takes a while.
	full, short [][]string
}

func newMatcher(items []hybrid.Item, noun string) *matcher { return &matcher{items: items, noun: noun} }

func (m *matcher) matchAll(flag string, patterns []string) ([]bool, error) {
	matched := make([]bool, len(m.items))
	for _, pattern := range patterns {
		mark := m.markNames
		if indexOrRange.MatchString(pattern) {
			mark = m.markIndices
		}
		if err := mark(pattern, matched); err != nil {
			return nil, fmt.Errorf("-%s %s: %w", flag, pattern, err)
		}
	}
	return matched, nil
}

var indexOrRange = regexp.MustCompile(`^(\d+|\d*:\d*)$`)

func (m *matcher) markIndices(pattern string, matched []bool) error {
	first, last, isRange := strings.Cut(pattern, ":")
	// Atoi gives 0 for no digits and the largest int for too many, both of which suit.
	start, _ := strconv.Atoi(first)
	end, _ := strconv.Atoi(last)
	switch {
	case !isRange && start >= len(matched):
		return fmt.Errorf("there is no such %s among the %d that are numbered from 0", m.noun, len(matched))
	case !isRange:
		end = start + 1
	case last == "":
		end = math.MaxInt
	case end < start:
		return errors.New("the range ends before it starts")
	}
	for i := start; i < min(end, len(matched)); i++ {
		matched[i] = true
	}
	return nil
}

// markNames takes a pattern literally if it is some item's exact name, so that f(int) and
// operator* need no escapes, and else as a regular expression.
func (m *matcher) markNames(pattern string, matched []bool) error {
	if m.full == nil {
		for _, item := range m.items {
			m.full, m.short = append(m.full, names(item)), append(m.short, shortNames(item))
		}
	}
	mark := func(all [][]string, matches func(string) bool) (found bool) {
		for i, names := range all {
			if slices.ContainsFunc(names, matches) {
				matched[i], found = true, true
			}
		}
		return found
	}
	exact := func(name string) bool { return name == pattern }
	if mark(m.full, exact) || mark(m.short, exact) {
		return nil
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return fmt.Errorf("no %s has that name, and it is not a regular expression: %w", m.noun, err)
	}
	re.Longest()
	whole := func(name string) bool {
		at := re.FindStringIndex(name)
		return at != nil && at[1]-at[0] == len(name)
	}
	if mark(m.full, whole) || mark(m.short, whole) {
		return nil
	}
	return fmt.Errorf("it matches no %s; a pattern must match a whole name, and what was inlined everywhere has none (see szbuild -list)", m.noun)
}
