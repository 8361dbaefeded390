package linker_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/linker"
)

func TestHybridsByLinkingAndByPatching(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	module, err := os.ReadFile("testdata/answer.ll")
	check(err)
	compile := func(answer string) []byte {
		llc := exec.Command("llc-19", "-relocation-model=pic", "-function-sections", "-data-sections", "-filetype=obj")
		llc.Stdin = strings.NewReader(strings.ReplaceAll(string(module), "ANSWER", answer))
		object, err := llc.Output()
		check(err)
		return object
	}
	program, err := linker.Pair([]linker.Unit{{Name: "m", Good: compile("0"), Bad: compile("7")}})
	check(err)
	want := []linker.Function{{Symbol: "answer", File: "m"}, {Symbol: "main", File: "m", Group: 1, Same: true}}
	if got := program.Functions(); !slices.Equal(got, want) {
		t.Fatalf("the functions are %+v", got)
	}
	driver := linker.Driver{C: "clang-19"}
	linked := filepath.Join(t.TempDir(), "linked")
	patched := filepath.Join(t.TempDir(), "patched")
	board, err := program.LinkSwitchboard(t.Context(), driver, patched)
	check(err)
	for bad, status := range []int{7, 0} {
		check(program.Link(t.Context(), driver, []int{bad}, linked))
		check(board.Select([]int{bad}))
		for _, path := range []string{linked, patched} {
			hybrid := exec.Command(path)
			err := hybrid.Run()
			if hybrid.ProcessState.ExitCode() != status {
				t.Errorf("%s with %s bad: %v, want status %d", filepath.Base(path), want[bad].Symbol, err, status)
			}
		}
	}
	if program.Link(t.Context(), driver, []int{2}, linked) == nil || board.Select([]int{2}) == nil {
		t.Error("an index past the functions is accepted")
	}
}
