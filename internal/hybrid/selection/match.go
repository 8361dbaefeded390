package selection

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/support/mangled"
)

// names lists what a pattern may match.
func names(item hybrid.Item) []string {
	var all []string
	for _, symbol := range append([]string{item.Symbol}, item.Aliases...) {
		all = append(all, symbol, mangled.Demangle(symbol), item.File+":"+symbol)
	}
	return all
}

// shortNames lists the same with the file's directory left out.
func shortNames(item hybrid.Item) []string {
	item.File = filepath.Base(item.File)
	return names(item)
}

// A matcher marks the items that patterns match. noun is what messages call one.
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
			m.full = append(m.full, names(item))
			m.short = append(m.short, shortNames(item))
		}
	}
	mark := func(all [][]string, matches func(string) bool) (found bool) {
		for i, names := range all {
			if slices.ContainsFunc(names, matches) {
				matched[i] = true
				found = true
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
	return fmt.Errorf("it matches no %s; a pattern must match a whole name, "+
		"and what was inlined everywhere has none (see szbuild -list)", m.noun)
}
