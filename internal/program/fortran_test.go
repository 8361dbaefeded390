package program

import (
	"fmt"
	"strings"
	"testing"
)

func TestOutline(t *testing.T) {
	for _, c := range []struct{ command, text, want string }{
		{"a.f90", "MODULE A; use B, only: x ! use c\nuse :: d\nuse, intrinsic :: e\nend module a", "{[a] [b d] []}"},
		{"a.f90", "us&\n! a comment\n  &e &\n b\n!$ use c\nuser = 1\nprint *, 'x&\n&; use d; !'", "{[] [b c] []}"},
		{"a.f90", "module procedures\nmodule procedure s\nmodule subroutine t\n", "{[procedures] [] []}"},
		{"a.f90", "submodule (a) b\nsubmodule (a : b) c\n Include 'X.inc' ! it", "{[a@b a@c] [a a@b] [X.inc]}"},
		{"a.f", "C     USE A\n      U S E\n     &  B\n\tUSE\n\t1C\r\n", "{[] [b c] []}"},
		{"a.f", fmt.Sprintf("%-72s00010", "      USE A"), "{[] [a] []}"},
		{"a.f -ffixed-line-length-none", fmt.Sprintf("%-72sB", "      USE A"), "{[] [ab] []}"},
		{"a.f -ffree-form", "use a", "{[] [a] []}"},
	} {
		line := strings.Fields(c.command)
		if got := fmt.Sprint(DialectOf(line[0], line[1:]).Outline([]byte(c.text))); got != c.want {
			t.Errorf("%s: %q: got %s, want %s", c.command, c.text, got, c.want)
		}
	}
}
