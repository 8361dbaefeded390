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
	lines  []string
}

// shownFailures keeps a broken translator from burying the first messages.
const shownFailures = 40

// NewTally empties the proof's directory under failures/, and prints the counts when the test ends.
func NewTally(t *testing.T, proof string, szc Szc) *Tally {
	y := &Tally{t: t, title: fmt.Sprintf("%s %s -%s", proof, szc.Target.Name, szc.Level), counts: map[Verdict]int{}}
	var err error
	y.dir, err = filepath.Abs(filepath.Join("failures", fileName(y.title)))
	if err != nil {
		t.Fatal(err)
	}
	y.exceptions, err = readExceptions(filepath.Join("testdata", "exceptions.txt"))
	if err != nil {
		t.Fatal(err)
	}
	Remove(y.dir)
	t.Cleanup(y.finish)
	return y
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
func (y *Tally) Add(r Result) {
	y.mu.Lock()
	defer y.mu.Unlock()
	fullName := strings.ReplaceAll(y.title, " ", "/") + "/" + r.Name
	if r.Verdict == Failed && slices.ContainsFunc(y.exceptions, func(p *regexp.Regexp) bool { return p.MatchString(fullName) }) {
		r.Verdict = Excepted
	}
	y.counts[r.Verdict]++
	if r.Verdict == Passed {
		return
	}
	y.lines = append(y.lines, fmt.Sprintf("%s\t%s\t%s\n", r.Verdict, r.Name, strings.Join(strings.Fields(Clip(r.Detail, 4)), " ")))
	if r.Verdict != Failed {
		return
	}
	dir := filepath.Join(y.dir, fileName(r.Name))
	y.save(dir, "failure.txt", r.Name+"\n"+r.Detail+"\n")
	for name, text := range r.Files {
		y.save(dir, name, text)
	}
	if y.counts[Failed] <= shownFailures {
		y.t.Errorf("%s: %s\nsee %s", r.Name, Clip(r.Detail, 16), dir)
	}
}

func (y *Tally) save(dir, name, text string) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		y.t.Error(err)
	} else if err := Write(dir, name, text); err != nil {
		y.t.Error(err)
	}
}

func (y *Tally) finish() {
	summary := fmt.Sprintf("%s: %d passed", y.title, y.counts[Passed])
	for _, verdict := range slices.Sorted(maps.Keys(y.counts)) {
		if verdict != Passed {
			summary += fmt.Sprintf(", %d %s", y.counts[verdict], verdict)
		}
	}
	fmt.Println(summary)
	if len(y.lines) > 0 {
		slices.Sort(y.lines)
		y.save(y.dir, "index.tsv", strings.Join(y.lines, ""))
	}
	if y.counts[Failed] > shownFailures {
		y.t.Errorf("all %d failures are listed in %s", y.counts[Failed], filepath.Join(y.dir, "index.tsv"))
	}
	if y.counts[Passed] == 0 && y.counts[NoVerdict] > 0 {
		y.t.Errorf("nothing was proven:\n%s", Clip(strings.Join(y.lines, ""), 5))
	}
}

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

func fileName(name string) string { return unsafeInName.ReplaceAllString(name, "_") }
