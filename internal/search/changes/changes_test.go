package changes

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// In each form the pass changes line 4, and renumbers what lines 3 and 5 have.
func TestOnlyTheChangedLineIsNamed(t *testing.T) {
	wants := func(symbol string) bool { return symbol == "f" }
	gcc := func(text string) Listing { return ParseGCC(text, wants) }
	for name, test := range map[string]struct {
		parse func(string) Listing
		want  Origin
	}{
		"ir":     {func(text string) Listing { return ParseIR(text, wants) }, Origin{{"/a b/h.h", 4}, {"/src/f.c", 9}}},
		"mir":    {ParseMIR, Origin{{"a b/h.h", 4}, {"f.c", 9}}},
		"gimple": {gcc, Origin{{"f.c", 4}}},
		"rtl":    {gcc, Origin{{"f.c", 4}}},
	} {
		archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
		if err != nil {
			t.Fatal(err)
		}
		before, after := test.parse(string(archive.Files[0].Data)), test.parse(string(archive.Files[1].Data))
		change := Compare(before, after)
		if got := slices.CompactFunc(change.Origins, slices.Equal); !reflect.DeepEqual(got, []Origin{test.want}) {
			t.Errorf("%s: got %v, want %v, from\n%s", name, got, test.want, change.Diff)
		}
		if !strings.HasPrefix(change.Diff, "@@ line 4 @@\n") {
			t.Errorf("%s: the diff is\n%s", name, change.Diff)
		}
		if same := Compare(before, before); same.Diff != "" {
			t.Errorf("%s differs from itself:\n%s", name, same.Diff)
		}
	}
}
