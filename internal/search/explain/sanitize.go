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

// Each sanitizer has a run of its own, since ASan stops at its first finding.
var sanitizers = []struct {
	name, flag, variable string
	finding              *regexp.Regexp
	byClang              bool
}{
	{"UBSan", "undefined", "UBSAN_OPTIONS", undefinedFinding, false},
	// gcc folds the likes of x + 1 > x before its sanitizer sees them.
	{"UBSan (clang's)", "undefined", "UBSAN_OPTIONS", undefinedFinding, true},
	{"ASan", "address", "ASAN_OPTIONS", addressFinding, false},
}

const maxFindings = 5

// Sanitize runs the test on the good build under UBSan and ASan.
func (l *Explainer) Sanitize(ctx context.Context) (f Findings, _ error) {
	defer l.Build.Close()
	for i, s := range sanitizers {
		if s.byClang && (len(f.Warnings) > 0 || !l.Build.Good.IsGCC()) {
			continue
		}
		executable := filepath.Join(l.Scratch, fmt.Sprint("sanitized-", i))
		if err := l.Pairing.LinkSanitized(ctx, s.flag, s.byClang, executable); err != nil {
			f.Notes = append(f.Notes, fmt.Sprintf("%s was not run: %s.", s.name, brief(err)))
			continue
		}
		// A test may hide the program's standard error, so the reports go to files.
		logs := executable + "-logs"
		quote := `"`
		if strings.Contains(logs, quote) {
			quote = "'"
		}
		setting := fmt.Sprintf("%s=detect_leaks=0:color=never:log_path=%s%s/log%[2]s", s.variable, quote, logs)
		run, verdict, err := l.Observe(ctx, "the good build under "+s.name, executable, runner.Options{Verbose: true, Env: []string{setting}, Logs: logs})
		if err != nil {
			return f, err
		}
		var found []string
		for _, match := range s.finding.FindAllSubmatch(run.Stderr, -1) {
			if text := string(match[1]); len(found) < maxFindings && !slices.Contains(found, text) {
				found = append(found, text)
				f.Warnings = append(f.Warnings, fmt.Sprintf("The fault may be the program's own. %s reports: %s", s.name, text))
			}
		}
		if len(found) == 0 && verdict == bisect.Pass {
			f.Notes = append(f.Notes, s.name+" reports nothing in the good build.")
		} else if len(found) == 0 {
			f.Notes = append(f.Notes, fmt.Sprintf("%s may not have run: the test does not pass under it (%s), yet it reports nothing.%s",
				s.name, run.Ending(), lastLine(run.Stderr)))
		}
	}
	return f, ctx.Err()
}

func lastLine(stderr []byte) string {
	const maxLength = 300
	text := strings.TrimSpace(string(stderr))
	text = text[strings.LastIndexByte(text, '\n')+1:]
	if text == "" {
		return ""
	}
	return " It ends: " + strings.ToValidUTF8(text[:min(len(text), maxLength)], "")
}
