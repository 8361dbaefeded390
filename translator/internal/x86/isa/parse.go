package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A row is one operation, in the words of the description.
type row struct {
	// constant is the operation's name in Go.
	constant, mnemonic string
	operands           []operand
	encoding           string
	// features has those of the legacy, VEX.128 and VEX.256 forms, or "" for a form that does not exist.
	features   [3]string
	words      []string
	intrinsics []string
	// heading is the lines of comment before the row, and comment is the one at its end.
	heading []string
	comment string
}

// An operand is the parts of a code such as Ed/b.
type operand struct {
	field              byte
	width, memoryWidth string
}

// column matches a word, in which quotes protect spaces.
var column = regexp.MustCompile(`(?:[^\s"]|"[^"]*")+`)

func readRows() (rows []*row, err error) {
	for _, part := range parts {
		text, err := description.ReadFile(part)
		if err != nil {
			return nil, err
		}
		more, err := parseRows(string(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", part, err)
		}
		rows = append(rows, more...)
	}
	return rows, nil
}

func parseRows(text string) (rows []*row, err error) {
	var heading []string
	for line := range strings.Lines(text) {
		code, comment, _ := strings.Cut(strings.TrimSpace(line), "#")
		columns := column.FindAllString(code, -1)
		var intrinsics []string
		if colon := slices.Index(columns, ":"); colon >= 0 {
			columns, intrinsics = columns[:colon], columns[colon+1:]
		}
		switch {
		case len(columns) >= 4:
			r := parseRow(columns)
			r.heading, r.comment = heading, comment
			heading = nil
			rows = append(rows, r)
		case len(columns) > 0 || len(intrinsics) > 0 && len(rows) == 0:
			return nil, fmt.Errorf("too few columns in %q", line)
		case comment != "":
			heading = append(heading, comment)
		}
		for _, pattern := range intrinsics {
			last := rows[len(rows)-1]
			last.intrinsics = append(last.intrinsics, expandBraces(pattern)...)
		}
	}
	return rows, nil
}

func parseRow(columns []string) *row {
	name, mnemonic, isNamed := strings.Cut(columns[0], ":")
	if !isNamed {
		mnemonic = name
	}
	r := &row{
		constant: "op" + capitalized(name), mnemonic: strings.Trim(mnemonic, `"`),
		encoding: columns[2], words: columns[4:],
	}
	if columns[1] != "-" {
		for code := range strings.SplitSeq(columns[1], ",") {
			width, memoryWidth, _ := strings.Cut(code[1:], "/")
			r.operands = append(r.operands, operand{code[0], width, memoryWidth})
		}
	}
	copy(r.features[:], strings.Split(strings.ReplaceAll(columns[3], "-", ""), ","))
	return r
}

func capitalized(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func expandBraces(pattern string) (all []string) {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		return []string{pattern}
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		all = append(all, expandBraces(before+choice+after)...)
	}
	return all
}

// find is the index of the operand in one of some fields, or -1.
func (r *row) find(fields string) int {
	return slices.IndexFunc(r.operands, func(o operand) bool { return o.isIn(fields) })
}

func (o operand) isIn(fields string) bool { return strings.IndexByte(fields, o.field) >= 0 }

func (r *row) has(word string) bool { return slices.Contains(r.words, word) }
