// Package source holds the text of a shader, and reports errors at places in it.
package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxErrors is the number of errors after which the rest are dropped.
const MaxErrors = 20

// excerptWidth is the most characters shown on either side of an error, since minified shaders are one long line.
const excerptWidth = 80

// Pos is an offset in bytes into a File's text.
type Pos int32

// A File is the text of one program.
type File struct {
	Name string
	Text string
}

// NewFile returns the file with that text, less any byte order mark.
func NewFile(name, text string) *File {
	return &File{Name: name, Text: strings.TrimPrefix(text, "\ufeff")}
}

// An Error is a fault at one place in a program.
type Error struct {
	File    string
	Line    int // from 1
	Column  int // from 1, in characters
	Message string
	Excerpt string // the line of source, and under it a line with a caret; empty if the file is not text
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s:%d:%d: error: %s\n%s", e.File, e.Line, e.Column, e.Message, e.Excerpt)
	return strings.TrimSuffix(text, "\n")
}

// Errors is a list of faults in the order of their places.
type Errors []*Error

func (l Errors) Error() string {
	texts := make([]string, len(l))
	for i, e := range l {
		texts[i] = e.Error()
	}
	return strings.Join(texts, "\n")
}

// Errorf describes a fault at pos.
func (f *File) Errorf(pos Pos, format string, args ...any) *Error {
	before, after := f.Text[:pos], f.Text[pos:]
	line := 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	before = before[strings.LastIndexAny(before, "\r\n")+1:]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	return &Error{
		File:    f.Name,
		Line:    line,
		Column:  1 + utf8.RuneCountInString(before),
		Message: fmt.Sprintf(format, args...),
		Excerpt: excerpt([]rune(before), []rune(after)),
	}
}

// excerpt shows a line with a caret under the start of after. Tabs are repeated, so that it lines up at any tab width.
func excerpt(before, after []rune) string {
	if len(before) > excerptWidth {
		before = append([]rune("..."), before[len(before)-excerptWidth:]...)
	}
	if len(after) > excerptWidth {
		after = append(after[:excerptWidth], []rune("...")...)
	}
	blank := func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}
	harmless := func(r rune) rune {
		if r != '\t' && (r < ' ' || r >= 0x7f && r < 0xa0) {
			return utf8.RuneError // A terminal would obey a control character.
		}
		return r
	}
	return strings.Map(harmless, string(before)+string(after)) + "\n" + strings.Map(blank, string(before)) + "^"
}

// A Reporter collects the errors in one file.
type Reporter struct {
	File   *File
	places []Pos
	errors Errors
}

// Errorf records a fault, unless one is known at the same place: the second is nearly always an echo of the first.
func (r *Reporter) Errorf(pos Pos, format string, args ...any) {
	i, known := slices.BinarySearch(r.places, pos)
	if known || r.Full() {
		return
	}
	r.places = slices.Insert(r.places, i, pos)
	r.errors = slices.Insert(r.errors, i, r.File.Errorf(pos, format, args...))
}

// Full reports whether further errors would be dropped.
func (r *Reporter) Full() bool { return len(r.errors) >= MaxErrors }

// Err returns the Errors so far, or nil.
func (r *Reporter) Err() error {
	if len(r.errors) == 0 {
		return nil
	}
	return r.errors
}
