package hybrid_test

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/hybrid"
)

func TestSameCoversAllThatAFunctionOwns(t *testing.T) {
	p := pair(t, unit(t, "same.cpp", "-fno-pic"))
	for _, item := range p.Items() {
		if want := strings.HasPrefix(item.Symbol, "same_") || item.Symbol == "table"; item.Same != want {
			t.Errorf("%s: Same is %v", item.Symbol, item.Same)
		}
	}
}

func TestDataComeFromTheGoodSideUnlessSelected(t *testing.T) {
	p := pair(t, unit(t, "data.c"))
	outputs := map[string]string{"main": "1 1 1 0", "local": "2 1 1 0", "global": "1 2 1 0", ".init_array": "1 1 2 0"}
	for symbol, want := range outputs {
		if got := printed(t, p, symbol); got != want {
			t.Errorf("with %s bad, got %q, want %q", symbol, got, want)
		}
	}
}

func TestVariablesWithOtherNamesPairByUse(t *testing.T) {
	p := pair(t, unit(t, "renamed.c"))
	if groups := groupsOf(p); groups != nil {
		t.Errorf("groups: %q", groups)
	}
	if got := printed(t, p, "bump"); got != "2" {
		t.Errorf("got %q, want 2", got)
	}
}

func TestUsersOfDataThatCannotBePairedMoveTogether(t *testing.T) {
	p := pair(t, unit(t, "unpaired.c", "-fno-data-sections"))
	if got, want := groupsOf(p), []string{"get set"}; !slices.Equal(got, want) {
		t.Errorf("groups are %q, want %q", got, want)
	}
	if got := printed(t, p, "get"); got != "221" {
		t.Errorf("got %q, want 221", got)
	}
}

func TestLinkerSetHasEachEntryOnceThoughTheyCannotBePaired(t *testing.T) {
	u := unit(t, "linkerset.c")
	u.SameIR = false
	p := pair(t, u)
	for symbol, want := range map[string]string{"main": "13", "bump": "23"} {
		if got := printed(t, p, symbol); got != want {
			t.Errorf("with %s bad, got %q, want %q", symbol, got, want)
		}
	}
	checkNoSwitchboard(t, p)
}

func TestGlobalLabelTableFollowsItsFunction(t *testing.T) {
	p := pair(t, unit(t, "labeltable.S"))
	printed(t, p)
	printed(t, p, "main")
	checkNoSwitchboard(t, p)
}

func TestTies(t *testing.T) {
	a := unitFromText(t, "c", "void a(void) {} void b(void) {}")
	a.Ties = map[string][]string{"b": {"tag"}}
	b := unitFromText(t, "c", "void c(void) {} void d(void) {}")
	b.Ties = map[string][]string{"d": {"tag"}, "c": {"another"}}
	if got, want := groupsOf(pair(t, a, b)), []string{"b d"}; !slices.Equal(got, want) {
		t.Errorf("groups are %q, want %q", got, want)
	}
}

func TestSelectWhileTheExecutableRuns(t *testing.T) {
	p := pair(t, unit(t, "waits.c"))
	exe := filepath.Join(t.TempDir(), "exe")
	board, err := p.LinkSwitchboard(t.Context(), driver(), exe)
	if err != nil {
		t.Fatal(err)
	}
	running := exec.Command(exe)
	stdin, _ := running.StdinPipe()
	if err := running.Start(); err != nil {
		t.Fatal(err)
	}
	err = board.Select([]int{0})
	if err := errors.Join(err, stdin.Close(), running.Wait()); err != nil {
		t.Fatal(err)
	}
	if got := string(output(t, nil, exe)); got != "2" {
		t.Errorf("got %q, want 2", got)
	}
}

// Extended section numbers start at 65,280.
func TestManyFunctions(t *testing.T) {
	t.Parallel()
	const n = 70000
	var source strings.Builder
	for i := range n {
		fmt.Fprintf(&source, ".section .text.f%d,\"ax\"\n.type f%[1]d,@function\nf%[1]d: mov $ X, %%eax\nret\n", i)
	}
	fmt.Fprintf(&source, ".section .text.main,\"ax\"\n.globl main\n.type main,@function\n"+
		"main: call f%d\nsub $2, %%eax\nret\n.section .note.GNU-stack\n", n-1)
	p := pair(t, unitFromText(t, "assembler-with-cpp", source.String()))
	exe := filepath.Join(t.TempDir(), "exe")
	board, err := p.LinkSwitchboard(t.Context(), driver("-fuse-ld=lld"), exe)
	if err != nil {
		t.Fatal(err)
	}
	last := indexOf(t, p, fmt.Sprint("f", n-1))
	if err := board.Select([]int{last}); err != nil {
		t.Fatal(err)
	}
	output(t, nil, exe)
}

func TestDamagedObjectsGiveErrors(t *testing.T) {
	u := unit(t, "exceptions.cpp")
	_, err := hybrid.Pair([]hybrid.Unit{{Name: "a.c", Good: u.Good, Bad: []byte("BC\xc0\xde")}})
	const want = "a.c: the bad side's object: it was compiled for link-time optimisation"
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v", err)
	}
	// Pair may accept a damaged object, but must not panic.
	for at := range u.Bad {
		for _, flip := range []byte{0x01, 0x88} {
			damaged := slices.Clone(u.Bad)
			damaged[at] ^= flip
			_, _ = hybrid.Pair([]hybrid.Unit{{Name: "a.c", Good: u.Good, Bad: damaged, SameIR: true}})
		}
	}
}
