package changes

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"example.com/sz/internal/hybrid/inspect"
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

// Registers, slots and copies count only if nothing else differs.
func TestMachineCodeLooksPastTheAllocator(t *testing.T) {
	// Each instruction is on a line of its own, but a copy goes with the next.
	code := func(texts ...string) (m MachineCode) {
		line := 1
		for _, text := range texts {
			places := []inspect.Place{{File: "f.c", Line: line}}
			m.Add("f", []inspect.Instruction{{Text: text, Shape: text, Places: places}})
			if !strings.HasPrefix(text, "mov") {
				line++
			}
		}
		return m
	}
	for _, test := range []struct {
		before, after MachineCode
		line          int
	}{
		{code("add %eax,0x8(%rsp)", "shl $0x2,%eax"), code("mov %eax,%ecx", "add %ecx,0x4(%rsp)", "shl $0x3,%ecx"), 2},
		{code("add w0, w0, w1", "lsl w0, w0, #2"), code("mov w8, w0", "add w8, w8, w1", "lsr w0, w8, #2"), 2},
		{code("add %eax,%ecx", "shl $0x2,%eax"), code("add %edx,%ecx", "shl $0x2,%eax"), 1},
	} {
		change := test.before.Compare(test.after)
		if got := slices.CompactFunc(change.Origins, slices.Equal); len(got) != 1 || got[0][0].Line != test.line {
			t.Errorf("got %v, want line %d, from\n%s", got, test.line, change.Diff)
		}
	}
}
