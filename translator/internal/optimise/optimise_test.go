package optimise_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/sz/translator"
)

// Each file in testdata shows what passes must do and must not. It starts with a line such as "; passes: sroa,adce".
// Any other line that starts with one of these is about the next function that the file defines:
//
//	; want: REGEXP   matches its IR after the passes, further down than the "want" before it
//	; not: REGEXP    matches nowhere in that
//	; gone           no code is made for it
//
// The IR is as szc -verbose=inst prints it. A file is for x86-64, and is assembled by LLVM 19.
func TestPasses(t *testing.T) {
	paths, err := filepath.Glob("testdata/*/*.ll")
	if err != nil || len(paths) == 0 {
		t.Fatal("no files", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimPrefix(path, "testdata/"), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			checkFile(t, string(source), optimisedFunctions(t, source))
		})
	}
}

var (
	passesLine = regexp.MustCompile(`(?m)^; passes: (\S+)$`)
	definition = regexp.MustCompile(`^define [^@]*@([\w.]+)`)
)

// optimisedFunctions is the IR that the back end gets for each function.
func optimisedFunctions(t *testing.T, source []byte) map[string]string {
	t.Helper()
	passes := passesLine.FindSubmatch(source)
	if passes == nil {
		t.Fatal("the file names no passes")
	}
	var log bytes.Buffer
	options := translator.Options{
		Target: "x8664", Passes: string(passes[1]), Verify: true, Verbose: "inst", Log: &log,
	}
	if _, err := translator.Translate(t.Context(), source, options); err != nil {
		t.Fatal(err)
	}
	functions := map[string]string{}
	for dump := range strings.SplitSeq(log.String(), "*** ") {
		if name, code, ok := strings.Cut(dump, " after load\n"); ok {
			functions[name] = code
		}
	}
	return functions
}

func checkFile(t *testing.T, source string, functions map[string]string) {
	t.Helper()
	var checks []string
	checked := 0
	for line := range strings.Lines(source) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "; want: ") || strings.HasPrefix(line, "; not: ") || line == "; gone" {
			checks = append(checks, line)
		} else if name := definition.FindStringSubmatch(line); name != nil {
			checkFunction(t, name[1], functions[name[1]], checks)
			checked += len(checks)
			checks = nil
		}
	}
	if checked == 0 || len(checks) > 0 {
		t.Error("the file has no checks, or some after its last function")
	}
}

func checkFunction(t *testing.T, name, code string, checks []string) {
	t.Helper()
	rest := code
	for _, check := range checks {
		kind, pattern, _ := strings.Cut(check, ": ")
		expression := regexp.MustCompile("(?m)" + pattern)
		holds := code != ""
		switch kind {
		case "; gone":
			holds = !holds
		case "; not":
			holds = holds && !expression.MatchString(code)
		default:
			match := expression.FindStringIndex(rest)
			holds = match != nil
			if holds {
				rest = rest[match[1]:]
			}
		}
		if !holds {
			t.Errorf("%s fails %q:\n%s", name, check, code)
			return
		}
	}
}
