package explain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/program"
	"example.com/sz/internal/search/runner"
)

// Findings is what the sanitizers say of the good build. The zero value knows nothing yet.
type Findings struct{ runs map[*sanitizer]sanitizerRun }

type sanitizer struct {
	name     string
	flag     string
	variable string // the environment variable for its options, if it has one
	// start matches the first line of a report, and the first group of text matches its gist.
	start, text *regexp.Regexp
	byClang     bool // built by clang, whatever the good side is
}

var (
	undefinedReport = regexp.MustCompile(`(?m)^(.*: runtime error: .*)`)
	fortranReport   = regexp.MustCompile(`(?m)^((?:At line .*\n)?Fortran runtime error: .*)`)
	reportStart     = regexp.MustCompile(`(?:ERROR|WARNING): \w+Sanitizer`)
	reportSummary   = regexp.MustCompile(`(?m)^SUMMARY: \w+Sanitizer: (.*)`)
	typeMismatch    = regexp.MustCompile(`(?m)^(?:READ|WRITE) of size .*? with (type .*)`)
)

// Each sanitizer has a run of its own, since they exclude each other or stop at their first finding.
var (
	ubsan = &sanitizer{"UBSan", undefinedChecks, "UBSAN_OPTIONS", undefinedReport, undefinedReport, false}
	// gcc folds the likes of x + 1 > x before its sanitizer sees them.
	clangUBSan = &sanitizer{"UBSan (clang's)", undefinedChecks, "UBSAN_OPTIONS", undefinedReport, undefinedReport, true}
	asan       = &sanitizer{"ASan", "-fsanitize=address", "ASAN_OPTIONS", reportStart, reportSummary, false}
	// gfortran's own checks know an array's bounds, where ASan sees only the end of its memory.
	fcheck = &sanitizer{"-fcheck", "-fcheck=bounds,do,mem,pointer", "", fortranReport, fortranReport, false}
	// These two have false alarms, so they are asked only about a suspicion.
	msan  = &sanitizer{"MSan", "-fsanitize=memory", "MSAN_OPTIONS", reportStart, reportSummary, true}
	tysan = &sanitizer{"TySan", "-fsanitize=type", "TYSAN_OPTIONS", reportStart, typeMismatch, true}
)

const undefinedChecks = "-fsanitize=undefined,float-cast-overflow"

// A sanitizerRun is the outcome of the test under one sanitizer.
type sanitizerRun struct {
	findings []finding
	// problem says why the lack of findings means nothing, if so.
	problem string
}

// A finding is one report of a sanitizer.
type finding struct {
	by   *sanitizer
	text string
	// frames are the lines of its stack traces, from the name of the function on.
	frames []string
	// owner is the like for the function whose variable ASan has seen misused.
	owner string
}

// Sanitize runs the test on the good build under UBSan and ASan, and Fortran's under -fcheck too.
func (e *Explainer) Sanitize(ctx context.Context) (Findings, error) {
	defer e.Build.Close()
	f := Findings{runs: map[*sanitizer]sanitizerRun{}}
	for _, s := range []*sanitizer{ubsan, clangUBSan, asan, fcheck} {
		if s == clangUBSan && !e.Build.Good.IsGCC() || s == fcheck && !e.Pairing.Has(program.Fortran) {
			continue
		}
		if _, err := e.sanitize(ctx, f, s); err != nil {
			return f, err
		}
	}
	return f, ctx.Err()
}

// sanitize returns a sanitizer's run, which it adds to the findings if it is new.
func (e *Explainer) sanitize(ctx context.Context, f Findings, s *sanitizer) (sanitizerRun, error) {
	if known, ok := f.runs[s]; ok {
		return known, nil
	}
	executable := filepath.Join(e.Scratch, fmt.Sprint("sanitized-", len(f.runs)))
	defer runner.RemoveTree(executable)
	by, err := e.linkSanitized(ctx, s, executable)
	if err != nil {
		f.runs[s] = sanitizerRun{problem: fmt.Sprintf("%s was not run: %s.", s.name, brief(err))}
		return f.runs[s], nil
	}
	options := s.options(executable + "-logs")
	if target := e.Build.Target(); target.Cross() && os.Getenv("QEMU_LD_PREFIX") == "" {
		// This link may be the only dynamic one, so the runner need not name the libraries. Its -L overrides this.
		options.Env = append(options.Env, "QEMU_LD_PREFIX=/usr/"+target.Triple)
	}
	run, verdict, err := e.Observe(ctx, "the good build under "+s.name, executable, options)
	if err != nil {
		return sanitizerRun{}, fatalError{err}
	}
	result := sanitizerRun{findings: s.findings(string(run.Stderr))}
	if len(result.findings) == 0 && verdict != bisect.Pass {
		const format = "%s may not have run: the test does not pass under it (%s), yet it reports nothing.%s"
		result.problem = fmt.Sprintf(format, s.name, run.Ending(), lastLine(run.Stderr))
		if s == asan && len(run.Stderr) == 0 {
			result.problem += " It fills new memory and moves data, so the program may count on either."
		}
	}
	switch {
	case by != build.ByCrossGCC, len(result.findings) > 0:
	case verdict != bisect.Pass:
		const format = "Only gcc has %s for this machine. It reports nothing, but the test fails with its build (%s).%s"
		result.problem = fmt.Sprintf(format, s.name, run.Ending(), lastLine(run.Stderr))
	case s == ubsan:
		result.problem = "Only gcc has UBSan for this machine. It reports nothing, but sees less than clang's."
	}
	f.runs[s] = result
	return result, nil
}

// linkSanitized tries each compiler that may have a sanitizer's libraries. Its error is that of the first.
func (e *Explainer) linkSanitized(ctx context.Context, s *sanitizer, executable string) (build.Sanitizing, error) {
	candidates := []build.Sanitizing{build.ByGoodSide}
	switch {
	case s.byClang:
		candidates[0] = build.ByNewestClang
	case !e.Build.Good.IsGCC():
		// Each clang has run-time libraries of its own, and few people install those of an old one or another machine.
		candidates = append(candidates, build.ByNewestClang)
		if e.Build.Target().Cross() {
			candidates = append(candidates, build.ByCrossGCC)
		}
	}
	var first error
	for _, by := range candidates {
		err := e.Pairing.LinkSanitized(ctx, s.flag, by, executable)
		if err == nil {
			return by, nil
		}
		first = cmp.Or(first, err)
	}
	return candidates[0], first
}

// options send the reports to files in the directory logs, since a test may hide standard error.
func (s *sanitizer) options(logs string) runner.Options {
	if s.variable == "" {
		return runner.Options{Verbose: true}
	}
	quote := `"`
	if strings.Contains(logs, quote) {
		quote = "'"
	}
	const common = "detect_leaks=0:detect_stack_use_after_return=1:color=never:print_stacktrace=1"
	setting := fmt.Sprintf("%s=%s:log_path=%s%s/log%[3]s", s.variable, common, quote, logs)
	return runner.Options{Verbose: true, Env: []string{setting}, Logs: logs}
}

const framePattern = `\n *#\d+ +0x[[:xdigit:]]+ +(?:in )?(.*)`

var (
	stackFrame = regexp.MustCompile(framePattern)
	ownerFrame = regexp.MustCompile(` in frame` + framePattern)
)

// findings returns the distinct ones in a run's standard error.
func (s *sanitizer) findings(stderr string) (found []finding) {
	starts := append(s.start.FindAllStringIndex(stderr, -1), []int{len(stderr)})
	seen := map[string]bool{}
	for i := range len(starts) - 1 {
		report := stderr[starts[i][0]:starts[i+1][0]]
		gist := s.text.FindStringSubmatch(report)
		if gist == nil {
			continue
		}
		f := finding{by: s, text: strings.ReplaceAll(gist[1], "\n", ": ")}
		for _, frame := range stackFrame.FindAllStringSubmatch(report, -1) {
			f.frames = append(f.frames, frame[1])
		}
		if owner := ownerFrame.FindStringSubmatch(report); owner != nil {
			f.owner = owner[1]
		}
		if s == tysan && len(f.frames) > 0 { // the others say where
			f.text += ", in " + f.frames[0]
		}
		if !seen[f.text] {
			seen[f.text] = true
			found = append(found, f)
		}
	}
	return found
}

// isIn reports whether the finding's owner, or one of its innermost frames, is of one of the functions.
func (f finding) isIn(functions []bisect.Function, depth int) bool {
	isRuntime := func(frame string) bool { return runtimeFrame.MatchString(frame) }
	frames := slices.DeleteFunc(slices.Clone(f.frames), isRuntime)
	frames = append(frames[:min(depth, len(frames))], f.owner)
	return slices.ContainsFunc(functions, func(function bisect.Function) bool {
		// Demanglers differ in all but the bare name, and gcc adds suffixes such as .isra.0.
		names := regexp.QuoteMeta(function.Symbol) + "|" + regexp.QuoteMeta(bareName(function.Name))
		return slices.ContainsFunc(frames, regexp.MustCompile(`(?:^|[ :])(?:`+names+`)(?:[ (<.\[]|$)`).MatchString)
	})
}

var (
	// runtimeFrame matches a sanitizer's own function, such as its memcpy.
	runtimeFrame = regexp.MustCompile(`^__(?:interceptor|[a-z]+san)_|libsanitizer|compiler-rt|^\?\?\?$|^_gfortran_`)
	brackets     = regexp.MustCompile(`<[^<>]*>|\([^()]*\)|\[[^\[\]]*\]`)
	lastName     = regexp.MustCompile(`(~?\w+)(?:\.\w+)*(?: const| &+)*$`)
)

// bareName is a function's name without its scope, parameters and suffixes.
func bareName(name string) string {
	for brackets.MatchString(name) {
		name = brackets.ReplaceAllString(name, "")
	}
	if match := lastName.FindStringSubmatch(strings.TrimSpace(name)); match != nil {
		return match[1]
	}
	return name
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
