package optimise_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/sz/translator"
	"example.com/sz/translator/internal/optimise"
)

// Each file in testdata shows what passes must do and must not. It starts with a line such as "; passes: sroa,adce".
// Any other line that starts with one of these is about the next function that the file defines:
//
//	; want: REGEXP   matches its IR after the passes, further down than the "want" before it
//	; not: REGEXP    matches nowhere in that
//	; code: REGEXP   matches its assembly
//	; gone           no code is made for it
//
// With "; passes: each", the checks hold after every pass alone, after each with sroa before it, and after the recipe.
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
			assembler := exec.CommandContext(t.Context(), "llvm-as-19", path, "-o", "-")
			assembler.Stderr = t.Output()
			module, err := assembler.Output()
			if err != nil {
				t.Fatal(err)
			}
			for _, passes := range listsFor(t, source) {
				t.Run(passes, func(t *testing.T) {
					checkFile(t, string(source), optimisedFunctions(t, module, passes))
				})
			}
		})
	}
}

func TestEveryPassHasFiles(t *testing.T) {
	for _, name := range optimise.Names() {
		paths, _ := filepath.Glob(filepath.Join("testdata", name, "*.ll")) // The pattern is valid.
		if len(paths) == 0 {
			t.Errorf("testdata/%s has no file", name)
		}
	}
}

func listsFor(t *testing.T, source []byte) []string {
	passes := passesLine.FindSubmatch(source)
	if passes == nil {
		t.Fatal("the file names no passes")
	}
	if string(passes[1]) != "each" {
		return []string{string(passes[1])}
	}
	lists := []string{"default"}
	for _, name := range optimise.Names() {
		lists = append(lists, name, "sroa,"+name)
	}
	return lists
}

var (
	passesLine = regexp.MustCompile(`(?m)^; passes: (\S+)$`)
	checkLine  = regexp.MustCompile(`^; (want: |not: |code: |gone$)`)
	definition = regexp.MustCompile(`^define [^@]*@([\w.]+)`)
)

const assemblySuffix = ".s"

// optimisedFunctions is the IR that the back end gets for each function, and under another name what it makes of that.
func optimisedFunctions(t *testing.T, module []byte, passes string) map[string]string {
	t.Helper()
	var log bytes.Buffer
	options := translator.Options{
		Target: "x8664", Passes: passes, Verify: true, Verbose: "inst,asm", Log: &log,
	}
	if _, err := translator.Translate(t.Context(), module, options); err != nil {
		t.Fatal(err)
	}
	functions := map[string]string{}
	for dump := range strings.SplitSeq(log.String(), "*** ") {
		if name, code, ok := strings.Cut(dump, " after load\n"); ok {
			functions[name] = code
		} else if name, rest, ok := strings.Cut(dump, " after "); ok {
			functions[name+assemblySuffix] = rest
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
		if checkLine.MatchString(line) {
			checks = append(checks, line)
		} else if name := definition.FindStringSubmatch(line); name != nil {
			checkFunction(t, name[1], functions[name[1]], functions[name[1]+assemblySuffix], checks)
			checked += len(checks)
			checks = nil
		}
	}
	if checked == 0 || len(checks) > 0 {
		t.Error("the file has no checks, or some after its last function")
	}
}

func checkFunction(t *testing.T, name, code, assembly string, checks []string) {
	t.Helper()
	rest := code
	for _, check := range checks {
		kind, pattern, _ := strings.Cut(check, ": ")
		expression := regexp.MustCompile("(?m)" + pattern)
		holds := code != ""
		switch kind {
		case "; gone":
			holds = !holds
		case "; code":
			holds = expression.MatchString(assembly)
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
			t.Errorf("%s fails %q:\n%s%s", name, check, code, assembly)
			return
		}
	}
}
