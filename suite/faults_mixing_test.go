package suite

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/ianlancetaylor/demangle"

	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/support/shell"
)

var nameOrders = flag.Int("name-orders", 3, "in how many orders of its functions' names to mix each of the faults")

// mixingCase is what a case.json of testdata/faults says about a program's hybrids.
type mixingCase struct {
	Kind, Good, Bad, Args, Culprit string
	Unmixable                      bool
}

// TestInnocentHybrids checks that a case of the kind "mixing" passes whenever its culprit is good.
func TestInnocentHybrids(t *testing.T) {
	paths, _ := filepath.Glob("testdata/faults/*/case.json")
	for _, path := range paths {
		var c mixingCase
		data, err := os.ReadFile(path)
		check(t, err)
		check(t, json.Unmarshal(data, &c))
		if c.Kind == "mixing" && !c.Unmixable {
			t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) { c.testOrders(t, filepath.Dir(path)) })
		}
	}
}

// testOrders mixes the program as it is, and then with random prefixes to its functions' names.
func (c mixingCase) testOrders(t *testing.T, dir string) {
	sources, _ := filepath.Glob(filepath.Join(dir, "*.c*"))
	random := rand.New(rand.NewPCG(*seed, 0))
	renamed := map[string]string{}
	var names []string
	for range *nameOrders {
		rename := func(text string) string {
			return wordPattern.ReplaceAllStringFunc(text, func(word string) string { return renamed[word] + word })
		}
		m := newMixer(t, c.options(t, sources, rename), hybrid.Functions)
		isInnocent := func(item hybrid.Item) bool { return demangle.Filter(item.Symbol) != rename(c.Culprit) }
		culprit := slices.IndexFunc(m.Items(), func(item hybrid.Item) bool { return !isInnocent(item) })
		if culprit < 0 || len(m.groups()) != m.functions {
			t.Fatalf("want %s among functions that each move alone, got %v", rename(c.Culprit), m.Items())
		}
		m.checkHybrids(t, isInnocent, 2)
		if names == nil {
			names = c.renameable(m.Items()[:m.functions])
		}
		for i, place := range random.Perm(len(names)) {
			renamed[names[i]] = fmt.Sprintf("f%02d_", place)
		}
	}
}

var (
	wordPattern = regexp.MustCompile(`\w+`)
	// freeFunction matches the name of a function that is in no class or namespace, and is not reserved.
	freeFunction = regexp.MustCompile(`^([a-z]\w*)(<.*>)?$`)
)

// renameable returns the names of the functions that nothing outside the sources refers to.
func (c mixingCase) renameable(functions []hybrid.Item) (names []string) {
	for _, f := range functions {
		match := freeFunction.FindStringSubmatch(demangle.Filter(f.Symbol, demangle.NoParams))
		if match != nil && match[1] != "main" && !slices.Contains(wordPattern.FindAllString(c.Args, -1), match[1]) {
			names = append(names, match[1])
		}
	}
	return names
}

// options writes an edited copy of the sources, and returns how to build it.
func (c mixingCase) options(t *testing.T, sources []string, edit func(string) string) build.Options {
	options := build.Options{Good: c.Good, Bad: c.Bad}
	options.Tools.Cache = t.TempDir()
	dir := t.TempDir()
	for _, source := range sources {
		text, err := os.ReadFile(source)
		check(t, err)
		path := filepath.Join(dir, filepath.Base(source))
		check(t, os.WriteFile(path, []byte(edit(string(text))), 0o666))
		options.Inputs.Files = append(options.Inputs.Files, path)
	}
	args, err := shell.Split("args", c.Args)
	check(t, err)
	flags := flag.NewFlagSet("args", flag.ContinueOnError)
	flags.StringVar(&options.CFlags, "cflags", "", "")
	flags.StringVar(&options.Link.Flags, "ldflags", "", "")
	check(t, flags.Parse(args))
	return options
}
