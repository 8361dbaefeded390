package hybrid_test

import (
	"debug/elf"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/support/bodylist"
)

// chosenBodies names those of a hybrid for x86-32, each with the digit of the side whose constant it holds.
func chosenBodies(t *testing.T, exe string) string {
	t.Helper()
	f, err := elf.Open(exe)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	contents := func(name string) (data []byte) {
		if s := f.Section(name); s != nil {
			data, _ = s.Data()
		}
		return data
	}
	chosen, _, err := bodylist.Read(contents(bodylist.Section), contents(bodylist.SlotSection))
	if err != nil {
		t.Fatal(err)
	}
	text := contents(".text")
	var names []string
	for _, b := range chosen {
		code := text[uint64(b.Base+b.Offset)-f.Section(".text").Addr:][:b.Size]
		_, rest, _ := strings.Cut(string(code), "sz")
		names = append(names, b.Name+rest[:min(len(rest), 1)])
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestBodyList(t *testing.T) {
	const target = "--target=i686-linux-gnu"
	u := unit(t, "bodies.cpp", target, "-fno-pic")
	p := pair(t, u)
	for _, linker := range []string{"-fuse-ld=bfd", "-fuse-ld=lld -s -Wl,--gc-sections", "-fuse-ld=mold"} {
		d := driver(append(strings.Fields(linker), target)...)
		patched, linked := filepath.Join(t.TempDir(), "patched"), filepath.Join(t.TempDir(), "linked")
		board, err := p.LinkSwitchboard(t.Context(), d, patched)
		if err != nil {
			t.Fatal(err)
		}
		for symbol, want := range map[string]string{
			"main":    "inlined1 main2 outer1",
			"inlined": "inlined2 main1 outer1",
			"outer":   "inlined1 innermost2 main1 only_bad2 outer2",
		} {
			bad := []int{indexOf(t, p, symbol)}
			if err := errors.Join(board.Select(bad), p.Link(t.Context(), d, bad, linked)); err != nil {
				t.Fatal(err)
			}
			for _, exe := range []string{patched, linked} {
				if got := chosenBodies(t, exe); got != want {
					t.Errorf("%s, %s with %s bad: got %q, want %q", linker, filepath.Base(exe), symbol, got, want)
				}
			}
		}
	}
}
