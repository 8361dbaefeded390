// Package changes compares a function's code before and after a pass, and says from which source lines the
// difference comes.
//
// A pass renumbers much that it does not change. So statements are compared by a key, in which a numbered value
// is known by the place of its definition, and numbers that mean nothing are left out.
package changes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
)

// A Place is a line of a source file.
type Place struct {
	File string
	Line int
}

// An Origin is where a statement comes from, followed by the calls through which it was inlined.
type Origin []Place

// A Listing is code in any of a compiler's forms.
type Listing []statement

type statement struct {
	text, key string
	origin    Origin
	// symbol is its function's, if the dump says.
	symbol string
}

// in marks the statements as a function's.
func (l Listing) in(symbol string) Listing {
	for i := range l {
		l[i].symbol = symbol
	}
	return l
}

// ParsePlain lists each line of a dump that has no places.
func ParsePlain(dump string) (listing Listing) {
	for line := range strings.SplitSeq(strings.TrimSpace(dump), "\n") {
		listing = append(listing, statement{text: line, key: line})
	}
	return listing
}

// A Change is the difference between two listings.
type Change struct {
	// Diff is in the unified form, and each hunk's header has its first source line.
	Diff string
	// Origins are those of the statements that were removed, added or altered.
	Origins []Origin
	// Symbols are those of their functions, sorted.
	Symbols []string
}

// Compare returns the zero Change for the same code.
func Compare(before, after Listing) (c Change) {
	const context = 2
	var diff strings.Builder
	matcher := difflib.NewMatcherWithJunk(before.keys(), after.keys(), false, nil)
	for _, hunk := range matcher.GetGroupedOpCodes(context) {
		var body strings.Builder
		first := len(c.Origins)
		for _, op := range hunk {
			if op.Tag == 'e' {
				after[op.J1:op.J2].write(&body, ' ') // so that the wrong code reads on, in one numbering
				continue
			}
			removed, added := before[op.I1:op.I2], after[op.J1:op.J2]
			removed.write(&body, '-')
			added.write(&body, '+')
			c.Origins = append(c.Origins, removed.Origins()...)
			c.Origins = append(c.Origins, added.Origins()...)
			for _, s := range slices.Concat(removed, added) {
				if s.symbol != "" && !slices.Contains(c.Symbols, s.symbol) {
					c.Symbols = append(c.Symbols, s.symbol)
				}
			}
		}
		diff.WriteString("@@")
		if first < len(c.Origins) {
			fmt.Fprintf(&diff, " line %d @@", c.Origins[first][0].Line)
		}
		diff.WriteString("\n" + body.String())
	}
	c.Diff = diff.String()
	slices.Sort(c.Symbols)
	return c
}

func (l Listing) keys() (keys []string) {
	for _, s := range l {
		keys = append(keys, s.key)
	}
	return keys
}

func (l Listing) write(out *strings.Builder, mark byte) {
	for _, s := range l {
		for line := range strings.SplitSeq(s.text, "\n") {
			fmt.Fprintf(out, "%c%s\n", mark, line)
		}
	}
}

// Origins lists those that are known.
func (l Listing) Origins() (origins []Origin) {
	for _, s := range l {
		if len(s.origin) > 0 {
			origins = append(origins, s.origin)
		}
	}
	return origins
}

// with adds a place. Line 0 is a compiler's mark for code that has none.
func (o Origin) with(file, line string) Origin {
	number, _ := strconv.Atoi(line)
	if number == 0 {
		return o
	}
	return append(o, Place{file, number})
}
