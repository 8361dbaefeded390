package explain

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"example.com/sz/bisect"
	"example.com/sz/internal/search/report"
	"example.com/sz/internal/search/runner"
)

//go:embed README.md.tmpl
var readmeTemplate string

// readme returns the text of the bug report.
func (r *reproducer) readme(ctx context.Context) ([]byte, error) {
	good, bad := firstDifference(r.Good, r.Bad)
	t, err := template.New("").Funcs(template.FuncMap{"code": code, "fence": fence}).Parse(readmeTemplate)
	if err != nil {
		return nil, err
	}
	input := r.Functions[0].File
	if r.files["function.ll"] != nil {
		input = "function.ll"
	}
	var out bytes.Buffer
	err = t.Execute(&out, map[string]any{
		"Functions": r.Functions,
		"Subject":   r.subject(),
		"Result":    r.result,
		"Compiler":  r.Build.Bad.String(),
		"GoodSide":  r.Build.Good.String(),
		"Version":   r.compilerVersion(ctx),
		"Commands":  strings.Join(r.Commands, "\n"),
		"Input":     input,
		"Checked":   r.Checked,
		"Good":      good,
		"Bad":       bad,
		"Files":     r.fileNames(),
		"Call":      report.CallSentence(&r.result),
		"Lines":     report.LinesSentence(&r.result),
		"Excerpt":   excerptText(r.result.Excerpt),
		"Reduced":   r.reduced(),
		"Check":     r.check,
		"Listings":  r.listings(),
	})
	return out.Bytes(), err
}

// fileNames gives a directory's name for all that it holds.
func (r *reproducer) fileNames() (names []string) {
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		names = append(names, strings.SplitAfter(path, "/")[0])
	}
	return slices.Compact(names)
}

var versionLine = regexp.MustCompile(`.*\d+\.\d+.*`)

// compilerVersion returns the version that the bad compiler prints, or else its SPEC.
func (r *reproducer) compilerVersion(ctx context.Context) string {
	if r.compiler.Path != "" {
		banner, _, _ := runTool(ctx, r.compiler.Path, nil, "--version")
		if line := versionLine.Find(banner); line != nil {
			return string(bytes.TrimSpace(line))
		}
	}
	return r.Build.Bad.String()
}

// listing is the function definitions of an IR file, or the whole of a reduced one.
type listing struct{ File, Language, Text string }

// reduced returns nil if there is no such file. Its text is empty if it is too long to paste.
func (r *reproducer) reduced() *listing {
	const maxLines = 500
	if r.result.Reduction == nil {
		return nil
	}
	l := &listing{File: filepath.Base(r.result.Reduction.File)}
	l.Language = map[string]string{".ll": "llvm", ".i": "c", ".ii": "c++", ".rs": "rust"}[filepath.Ext(l.File)]
	if r.result.Reduction.To <= maxLines {
		l.Text = strings.ToValidUTF8(string(r.files[l.File]), "\ufffd")
	}
	return l
}

// listings are the IR files that are short enough to paste.
func (r *reproducer) listings() (listings []listing) {
	const maxLines = 200
	for _, name := range []string{"function.ll", "before.ll", "after.ll"} {
		text := bytes.Join(definition.FindAll(r.files[name], -1), nil)
		if len(text) > 0 && bytes.Count(text, []byte("\n")) <= maxLines {
			listings = append(listings, listing{File: name, Text: string(text)})
		}
	}
	return listings
}

// excerptText marks each changed line with >.
func excerptText(excerpt []bisect.SourceLine) string {
	var text strings.Builder
	for _, passage := range report.Passages(excerpt) {
		fmt.Fprintf(&text, "%s:\n", passage[0].File)
		for _, line := range passage {
			mark := ' '
			if line.Changed {
				mark = '>'
			}
			fmt.Fprintf(&text, "%c %5d  %s\n", mark, line.Line, line.Text)
		}
	}
	return text.String()
}

// firstDifference shows two runs from the first line where their outputs differ.
func firstDifference(good, bad *runner.Run) (string, string) {
	const maxLines = 3
	const maxLength = 200
	a, b := slices.Collect(bytes.Lines(good.Stdout)), slices.Collect(bytes.Lines(bad.Stdout))
	same := 0
	for same < min(len(a), len(b)) && bytes.Equal(a[same], b[same]) {
		same++
	}
	show := func(run *runner.Run, lines [][]byte) (text string) {
		for _, line := range lines[same:min(len(lines), same+maxLines)] {
			text += strings.TrimSuffix(string(line[:min(len(line), maxLength)]), "\n") + "\n"
		}
		return strings.ToValidUTF8(text, "\ufffd") + "(" + run.Ending() + ")"
	}
	return show(good, a), show(bad, b)
}

// delimiter is a run of backquotes that the text does not hold, so that it stays text in Markdown.
func delimiter(text, shortest string) string {
	for strings.Contains(text, shortest) {
		shortest += "`"
	}
	return shortest
}

// code formats text as a Markdown code span.
func code(text string) string {
	quotes := delimiter(text, "`")
	if len(quotes) > 1 {
		text = " " + text + " "
	}
	return quotes + text + quotes
}

// fence formats text as a Markdown code block.
func fence(language, text string) string {
	return fmt.Sprintf("%s%s\n%s\n%[1]s", delimiter(text, "```"), language, strings.TrimRight(text, "\n"))
}
