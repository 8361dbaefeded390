package explain

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/search/runner"
)

// Findings is what the sanitizers say of the good build.
type Findings struct{ Warnings, Notes []string }

var (
	undefinedFinding = regexp.MustCompile(`(?m)^(.*: runtime error: .*)`)
	addressFinding   = regexp.MustCompile(`(?m)^SUMMARY: AddressSanitizer: (.*)`)
)

type sanitizer struct {
	name     string
	flag     string // the value of -fsanitize
	variable string // the environment variable for its options
	finding  *regexp.Regexp
	byClang  bool // built by clang, as a second opinion on a good side that is gcc
}

// Each sanitizer has a run of its own, since ASan stops at its first finding.
var sanitizers = []sanitizer{
	{name: "UBSan", flag: "undefined", variable: "UBSAN_OPTIONS", finding: undefinedFinding},
	// gcc folds the likes of x + 1 > x before its sanitizer sees them.
	{name: "UBSan (clang's)", flag: "undefined", variable: "UBSAN_OPTIONS", finding: undefinedFinding, byClang: true},
	{name: "ASan", flag: "address", variable: "ASAN_OPTIONS", finding: addressFinding},
}

const maxFindings = 5

// Sanitize runs the test on the good build under UBSan and ASan.
func (e *Explainer) Sanitize(ctx context.Context) (f Findings, _ error) {
	defer e.Build.Close()
	for i, s := range sanitizers {
		if s.byClang && (len(f.Warnings) > 0 || !e.Build.Good.IsGCC()) {
			continue
		}
		executable := filepath.Join(e.Scratch, fmt.Sprint("sanitized-", i))
		if err := e.Pairing.LinkSanitized(ctx, s.flag, s.byClang, executable); err != nil {
			f.Notes = append(f.Notes, fmt.Sprintf("%s was not run: %s.", s.name, brief(err)))
			continue
		}
		run, verdict, err := e.Observe(ctx, "the good build under "+s.name, executable, s.options(executable+"-logs"))
		if err != nil {
			return f, err
		}
		f.add(s, run, verdict)
	}
	return f, ctx.Err()
}

// options send the reports to files in the directory logs, since a test may hide standard error.
func (s sanitizer) options(logs string) runner.Options {
	quote := `"`
	if strings.Contains(logs, quote) {
		quote = "'"
	}
	setting := fmt.Sprintf("%s=detect_leaks=0:color=never:log_path=%s%s/log%[2]s", s.variable, quote, logs)
	return runner.Options{Verbose: true, Env: []string{setting}, Logs: logs}
}

// findings returns the first few distinct findings in a run's standard error.
func (s sanitizer) findings(stderr []byte) (found []string) {
	for _, match := range s.finding.FindAllSubmatch(stderr, -1) {
		if text := string(match[1]); len(found) < maxFindings && !slices.Contains(found, text) {
			found = append(found, text)
		}
	}
	return found
}

// add records what one sanitizer's run shows.
func (f *Findings) add(s sanitizer, run *runner.Run, verdict bisect.Verdict) {
	found := s.findings(run.Stderr)
	switch {
	case len(found) > 0:
		for _, text := range found {
			warning := fmt.Sprintf("The fault may be the program's own. %s reports: %s", s.name, text)
			f.Warnings = append(f.Warnings, warning)
		}
	case verdict == bisect.Pass:
		f.Notes = append(f.Notes, s.name+" reports nothing in the good build.")
	default:
		const format = "%s may not have run: the test does not pass under it (%s), yet it reports nothing.%s"
		f.Notes = append(f.Notes, fmt.Sprintf(format, s.name, run.Ending(), lastLine(run.Stderr)))
	}
}

// lastLine returns a sentence that quotes the last line of standard error, or "" if there is none.
func lastLine(stderr []byte) string {
	const maxLength = 300
	text := strings.TrimSpace(string(stderr))
	text = text[strings.LastIndexByte(text, '\n')+1:]
	if text == "" {
		return ""
	}
	return " It ends: " + strings.ToValidUTF8(text[:min(len(text), maxLength)], "")
}
