package hexagon

// Where text comes from: the C preprocessor, a source that still needs that, or a compiler for another machine.

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"example.com/sz/szcheck/internal/finding"
)

var (
	lineMarker = regexp.MustCompile(`^#\s*(\d+)\s+("(?:[^"\\]|\\.)*")`)
	// preprocessorLine leaves out what may be prose, such as "# if it is zero".
	preprocessorLine = regexp.MustCompile(`^#(define\s|if\b|\s*include\s*[<"]|\s*ifn?def\s)`)
	// mnemonicFirst is how other machines write instructions. Hexagon's are assignments, or have parentheses first.
	mnemonicFirst = regexp.MustCompile(`^[a-z][\w.]*\s+[^\s(=][^=]*$`)
)

// origin is what the text has shown of its source.
type origin struct {
	markers []marker
	// lacksMacros says that the text needs a file or a preprocessor, which may define any statement.
	lacksMacros       bool
	needsPreprocessor bool
	foreign           int // how many unknown statements look like another machine's
	firstForeign      recorded
}

// A marker gives the source of a line, and so of those after it.
type marker struct {
	line   int
	source finding.Source
}

// comment takes a line that starts with #, which the assembler ignores.
func (r *textReader) comment(text string) {
	if match := lineMarker.FindStringSubmatch(text); match != nil && r.nesting == 0 {
		line, _ := strconv.Atoi(match[1])
		file, _ := strconv.Unquote(match[2])
		r.markers = append(r.markers, marker{r.line + 1, finding.Source{File: file, Line: line}})
	} else if !r.needsPreprocessor && preprocessorLine.MatchString(text) {
		r.needsPreprocessor = true
		r.lacksMacros = true
		r.pass("this is read as a comment; run the C preprocessor first, as with clang -E", text)
	}
}

func (o *origin) sourceOf(line int) finding.Source {
	after := sort.Search(len(o.markers), func(i int) bool { return o.markers[i].line > line })
	if after == 0 {
		return finding.Source{}
	}
	m := o.markers[after-1]
	m.source.Line += line - m.line
	return m.source
}

func (o *origin) noteUnknown(text string, line int) {
	if !mnemonicFirst.MatchString(text) {
		return
	}
	if o.foreign == 0 {
		o.firstForeign = recorded{strings.Join(strings.Fields(text), " "), line}
	}
	o.foreign++
}

// checkMachine refuses text that is mostly another machine's, which would otherwise pass with only warnings.
func (o *origin) checkMachine(known int) error {
	if o.lacksMacros || o.foreign <= max(known, 1) {
		return nil
	}
	return fmt.Errorf("it is not Hexagon's assembly (line %d has %q); i386 code is checked only as ELF",
		o.firstForeign.line, o.firstForeign.text)
}
