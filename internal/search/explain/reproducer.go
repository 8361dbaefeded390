package explain

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/shell"
)

// reproducer is the files for a compiler's tracker, and what its report says of them.
type reproducer struct {
	*inquiry
	files map[string][]byte
	// Commands are run in the reproducer's directory. Checked says what running them has shown.
	Commands []string
	Checked  string
}

func (q *inquiry) writeReproducer(ctx context.Context) error {
	r := &reproducer{inquiry: q, files: map[string][]byte{}}
	source, text, err := q.bench.Preprocessed(ctx)
	if err != nil {
		return err
	}
	if source != "" {
		r.files[source] = text
	}
	if q.before == nil && source == "" {
		q.before, err = q.bench.Input(ctx)
		if err != nil {
			return err
		}
	}
	switch {
	case q.after != nil:
		err = r.addPass(ctx)
	case q.before != nil:
		err = r.addCodeGeneration(ctx)
	}
	if err != nil && source == "" {
		return err
	} else if err != nil {
		q.note("The reproducer has no IR: %s.", brief(err))
	}
	if source != "" {
		r.command([]string{q.compilerName()}, withoutPreprocessing(q.compiler.Flags), []string{"-S", source, "-o", "source.s"})
	}
	if len(r.Commands) > 0 {
		r.files["run.sh"] = []byte("#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n" + strings.Join(r.Commands, "\n") + "\n")
	}
	r.files["README.md"], err = r.report(ctx)
	if err != nil {
		return err
	}
	return r.save()
}

func (r *reproducer) command(parts ...[]string) {
	r.Commands = append(r.Commands, shell.Join(slices.Concat(parts...)...))
}

// save leaves the whole directory or none.
func (r *reproducer) save() error {
	dir := filepath.Join(r.Scratch, filepath.Base(r.Reproducer))
	err := os.Mkdir(dir, 0o777)
	for name, data := range r.files {
		mode := os.FileMode(0o666)
		if name == "run.sh" {
			mode = 0o777
		}
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, mode))
	}
	if err == nil {
		err = os.Rename(dir, r.Reproducer)
	}
	if err != nil {
		return fatal{err}
	}
	r.result.Reproducer = r.Reproducer
	return nil
}

// withoutPreprocessing drops the flags that a preprocessed file has no use for, and that name paths.
func withoutPreprocessing(flags []string) (kept []string) {
	for i := 0; i < len(flags); i++ {
		switch preprocessorFlag.FindString(flags[i]) {
		case "":
			kept = append(kept, flags[i])
		case flags[i]: // its value is the next word
			i++
		}
	}
	return kept
}

var preprocessorFlag = regexp.MustCompile(`^-(I|D|U|include|imacros|isystem|iquote|idirafter)`)

//go:embed README.md.tmpl
var reportTemplate string

func (r *reproducer) report(ctx context.Context) ([]byte, error) {
	version := []byte(r.Build.Bad.String())
	if r.compiler.Path != "" {
		banner, _, _ := run(ctx, r.compiler.Path, nil, "--version") // the SPEC will do otherwise
		if line := versionLine.Find(banner); line != nil {
			version = bytes.TrimSpace(line)
		}
	}
	good, bad := firstDifference(r.Good, r.Bad)
	t, err := template.New("").Funcs(template.FuncMap{"code": code, "fence": fence}).Parse(reportTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, map[string]any{
		"Functions": r.Functions, "Result": r.result, "Compiler": r.Build.Bad.String(), "GoodSide": r.Build.Good.String(),
		"Version": string(version), "Commands": strings.Join(r.Commands, "\n"), "Checked": r.Checked,
		"Good": good, "Bad": bad, "Files": slices.Sorted(maps.Keys(r.files)), "Listings": r.listings(),
	})
	return out.Bytes(), err
}

var versionLine = regexp.MustCompile(`.*\d+\.\d+.*`)

// listings are the IR files that are short enough to paste.
func (r *reproducer) listings() (listings [][2]string) {
	const maxLines = 200
	for _, name := range []string{"function.ll", "before.ll", "after.ll"} {
		if text := bytes.Join(definition.FindAll(r.files[name], -1), nil); len(text) > 0 && bytes.Count(text, []byte("\n")) <= maxLines {
			listings = append(listings, [2]string{name, string(text)})
		}
	}
	return listings
}

// firstDifference shows two runs from where their outputs part.
func firstDifference(good, bad *runner.Run) (string, string) {
	const maxLines, maxLength = 3, 200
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

func code(text string) string {
	quotes := delimiter(text, "`")
	if len(quotes) > 1 {
		text = " " + text + " "
	}
	return quotes + text + quotes
}

func fence(language, text string) string {
	return fmt.Sprintf("%s%s\n%s\n%[1]s", delimiter(text, "```"), language, strings.TrimRight(text, "\n"))
}
