package suite

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/sz/bisect"
	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/testutil/cmdtest"
)

// searchCase is what a case.json of testdata/faults says about the search.
type searchCase struct {
	Kind, Good, Bad, Args, Setup, Culprit string
	// Inputs names the sources, if they are not C or C++.
	Inputs    string
	AlsoRight string `json:"also_right"`
	Unmixable bool
	cause
}

// guiltyFlags are the answers to the cases of the kind "link".
var guiltyFlags = map[string]string{"fastmath-link-flush": "-ffast-math", "linker-icf-handlers": "-Wl,--icf=all"}

// TestFaults searches each case as it is, and then with its functions and its files in other orders.
func TestFaults(t *testing.T) {
	szbisect := filepath.Join(cmdtest.Install(t), "szbisect")
	paths, _ := filepath.Glob("testdata/faults/*/case.json")
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range paths {
		dir := filepath.Dir(path)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			var c searchCase
			readJSON(t, path, &c)
			sources, _ := filepath.Glob(filepath.Join(dir, "*.c*"))
			for input := range strings.FieldsSeq(c.Inputs) {
				sources = append(sources, filepath.Join(dir, input))
			}
			for order := range *nameOrders {
				rename := c.renamer(t, sources, order)
				report := c.search(t, szbisect, sources, rename)
				c.checkAnswer(t, report, guiltyFlags[filepath.Base(dir)], rename)
				c.check(t, report)
				c.cause = cause{} // one order is enough for that
				slices.Reverse(sources)
			}
		})
	}
}

// definedFunction matches the name in a definition that starts its line.
var definedFunction = regexp.MustCompile(
	`(?m)^(?:\S+\) )?[^\s#/][^(=\n]*?\b([a-z]\w*)\([^()]*(?:\([^()]*\)[^()]*)*\) ?\{`)

// renamer returns an edit that gives the functions another alphabetical order: the first leaves
// it, the second reverses it, and the rest are random.
func (c searchCase) renamer(t *testing.T, sources []string, order int) func(string) string {
	var names []string
	for _, source := range sources {
		text, err := os.ReadFile(source)
		check(t, err)
		for _, match := range definedFunction.FindAllStringSubmatch(string(text), -1) {
			if name := match[1]; name != "main" && !strings.Contains(c.Args, "="+name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	slices.Reverse(names)
	if order > 1 {
		rand.New(rand.NewPCG(*seed, uint64(order))).Shuffle(len(names), func(i, j int) {
			names[i], names[j] = names[j], names[i]
		})
	}
	return func(text string) string {
		return wordPattern.ReplaceAllStringFunc(text, func(word string) string {
			if place := slices.Index(names, word); place >= 0 && order > 0 {
				return fmt.Sprintf("%c_%s", 'c'+4*place%24, word) // some come before main, and some after
			}
			return word
		})
	}
}

func (c searchCase) search(t *testing.T, szbisect string, sources []string, edit func(string) string) bisect.Report {
	dir := t.TempDir()
	line := []string{szbisect, "-cache", "off", "-json", "report.json", "-good", c.Good, "-bad", c.Bad}
	line = append(line, c.flags(t)...)
	for _, source := range sources {
		text, err := os.ReadFile(source)
		check(t, err)
		check(t, os.WriteFile(filepath.Join(dir, filepath.Base(source)), []byte(edit(string(text))), 0o666))
		line = append(line, filepath.Base(source))
	}
	cmd := exec.Command("sh", "-ec", c.Setup+"\n"+shell.Join(line...)+" "+c.Args)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var report bisect.Report
	readJSON(t, filepath.Join(dir, "report.json"), &report)
	return report
}

func (c searchCase) checkAnswer(t *testing.T, report bisect.Report, flag string, rename func(string) string) {
	t.Helper()
	found := report.Culprits[0]
	isRight := found.Kind == bisect.KindLink && slices.Equal(found.Flags, []string{flag})
	if c.Kind != "link" {
		isRight = len(found.Functions) == 1 &&
			slices.Contains([]string{rename(c.Culprit), c.AlsoRight}, found.Functions[0].Name)
	}
	if !isRight || !found.Cures || !found.SameSymptom || len(report.Culprits) > 1 {
		t.Errorf("want %s%s, proven; got %+v", rename(c.Culprit), flag, report.Culprits)
	}
	limit := bits.Len(uint(report.Functions-1)) + 12
	if isPlain := c.Kind == "mixing" && !c.Unmixable; isPlain && report.Runs > limit {
		t.Errorf("%d runs, over %d", report.Runs, limit)
	}
}
