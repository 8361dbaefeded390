// Package words has the small operations on flags and messages that several stages need.
package words

import (
	"fmt"
	"slices"
	"strings"
)

// HasAnyPrefix reports whether a word starts with one of the prefixes.
func HasAnyPrefix(word string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// AnyHasPrefix reports whether one of a list's words starts with one of the prefixes.
func AnyHasPrefix(list []string, prefixes ...string) bool {
	return slices.ContainsFunc(list, func(word string) bool { return HasAnyPrefix(word, prefixes...) })
}

// FirstFew lists names for a message, and only counts those past the first few.
func FirstFew(names []string) string {
	const most = 8
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Count gives a number with its noun, such as "1 run" or "2 runs".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
