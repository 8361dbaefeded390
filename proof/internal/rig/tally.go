package rig

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Verdict is how one case ended.
type Verdict string

// The verdicts. Only Failed fails a test.
const (
	Passed        Verdict = "passed"
	PassedAnother Verdict = "passed against another llc as the first crashes"
	Failed        Verdict = "failed"
	Excepted      Verdict = "listed as exceptions"
	NoVerdict     Verdict = "left out as they fail with LLVM alone"
	LLCWrong      Verdict = "left out as llc is wrong"
)

// Result is a verdict with its evidence.
type Result struct {
	Name    string
	Verdict Verdict
	Detail  string
	// Files reproduce a failure: contents by name.
	Files map[string]string
}

// Tally counts the results of one proof, and keeps the evidence of its failures.
type Tally struct {
	t          *testing.T
	title, dir string
	exceptions []*regexp.Regexp

	mu     sync.Mutex
	counts map[Verdict]int
	// lines are those of index.tsv: one for each case that did not simply pass.
	lines []string
}

// shownFailures is how many failures are printed, so that a broken translator does not bury the first.
const shownFailures = 40

// NewTally empties the proof's directory under failures/, and prints the counts when the test ends.
func NewTally(t *testing.T, proof string, szc Szc) *Tally {
	title := strings.TrimSpace(fmt.Sprintf("%s %s -%s %s", proof, szc.Target.Name, szc.Level, szc.Passes))
	tally := &Tally{t: t, title: title, counts: map[Verdict]int{}}
	var err error
	tally.dir, err = filepath.Abs(filepath.Join("failures", fileName(tally.title)))
	if err != nil {
		t.Fatal(err)
	}
	tally.exceptions, err = readExceptions(filepath.Join("testdata", "exceptions.txt"))
	if err != nil {
		t.Fatal(err)
	}
	Remove(tally.dir)
	t.Cleanup(tally.finish)
	return tally
}

func readExceptions(path string) ([]*regexp.Regexp, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var patterns []*regexp.Regexp
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(line, "#") {
			continue
		}
		if len(words) == 1 {
			return nil, fmt.Errorf("%s: %s has no reason", path, words[0])
		}
		pattern, err := regexp.Compile("^(?:" + words[0] + ")$")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

// Add counts a result. It may be called from any goroutine.
func (tally *Tally) Add(r Result) {
	tally.mu.Lock()
	defer tally.mu.Unlock()
	if r.Verdict == Failed && tally.isException(r.Name) {
		r.Verdict = Excepted
	}
	tally.counts[r.Verdict]++
	if r.Verdict == Passed {
		return
	}
	oneLine := strings.Join(strings.Fields(Clip(r.Detail, 4)), " ")
	tally.lines = append(tally.lines, fmt.Sprintf("%s\t%s\t%s\n", r.Verdict, r.Name, oneLine))
	if r.Verdict != Failed {
		return
	}
	dir := filepath.Join(tally.dir, fileName(r.Name))
	tally.save(dir, "failure.txt", r.Name+"\n"+r.Detail+"\n")
	for name, text := range r.Files {
		tally.save(dir, name, text)
	}
	if tally.counts[Failed] <= shownFailures {
		tally.t.Errorf("%s: %s\nsee %s", r.Name, Clip(r.Detail, 16), dir)
	}
}

// processorInTitle matches the processor that follows a proof's name. An exception holds for all processors.
var processorInTitle = regexp.MustCompile(`@\S+`)

// isException reports whether exceptions.txt lists a case, by its name after the proof, target and level.
func (tally *Tally) isException(name string) bool {
	fullName := strings.ReplaceAll(processorInTitle.ReplaceAllString(tally.title, ""), " ", "/") + "/" + name
	return slices.ContainsFunc(tally.exceptions, func(p *regexp.Regexp) bool { return p.MatchString(fullName) })
}

func (tally *Tally) save(dir, name, text string) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		tally.t.Error(err)
		return
	}
	if err := Write(dir, name, text); err != nil {
		tally.t.Error(err)
	}
}

func (tally *Tally) finish() {
	summary := fmt.Sprintf("%s: %d passed", tally.title, tally.counts[Passed])
	for _, verdict := range slices.Sorted(maps.Keys(tally.counts)) {
		if verdict != Passed {
			summary += fmt.Sprintf(", %d %s", tally.counts[verdict], verdict)
		}
	}
	fmt.Println(summary)
	if len(tally.lines) > 0 {
		slices.Sort(tally.lines)
		tally.save(tally.dir, "index.tsv", strings.Join(tally.lines, ""))
	}
	if tally.counts[Failed] > shownFailures {
		tally.t.Errorf("all %d failures are listed in %s", tally.counts[Failed], filepath.Join(tally.dir, "index.tsv"))
	}
	if tally.counts[Passed] == 0 && tally.counts[NoVerdict] > 0 {
		tally.t.Errorf("nothing was proven:\n%s", Clip(strings.Join(tally.lines, ""), 5))
	}
}

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

func fileName(name string) string { return unsafeInName.ReplaceAllString(name, "_") }
