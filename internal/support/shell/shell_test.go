package shell

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestSplitAgreesWithSh(t *testing.T) {
	for _, line := range []string{
		`-DEOL="\"\n\"" "a\b\\c\$"`,
		`'a\b' a\ b '' ""`,
		`a#b '#c' ""#d`,
		"a \\\n b\\\nc\t'é 日'",
	} {
		printed, err := exec.Command("sh", "-c", `printf '%s\0' `+line).Output()
		if err != nil {
			t.Fatal(err)
		}
		want := strings.Split(strings.TrimSuffix(string(printed), "\x00"), "\x00")
		if got, err := Split("args", line); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
	if got, _ := Split("args", "a #b"); !slices.Equal(got, []string{"a", "#b"}) {
		t.Errorf("a word that starts with # is lost: %q", got)
	}
	if _, err := Split("args", `"open`); err == nil {
		t.Error("an open quote is accepted")
	}
}
