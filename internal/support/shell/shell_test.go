package shell

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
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

func TestJoinWritesAnyBytesAsValidText(t *testing.T) {
	want := []string{"caf\xe9.c", "\xff", "é'\x80\x81 %s\n", "é", `'"$(printf '\351')"'`, Join("\xe9")}
	line := Join(want...)
	if !utf8.ValidString(line) {
		t.Errorf("%q is not UTF-8", line)
	}
	printed, err := exec.Command("sh", "-c", `printf '%s\0' `+line).Output()
	if err != nil || string(printed) != strings.Join(want, "\x00")+"\x00" {
		t.Errorf("sh reads %s as %q, %v", line, printed, err)
	}
	if got, err := Split("args", line); err != nil || !slices.Equal(got, want) {
		t.Errorf("Split reads %s as %q, %v", line, got, err)
	}
}
