package program

import (
	"slices"
	"strings"
	"testing"
)

func rustOptions(line string) RustOptions { return ParseRustOptions(strings.Fields(line)) }

func TestSideFollowsRustBuild(t *testing.T) {
	for _, c := range []struct{ build, side, want string }{
		{"a.rs -Copt-level=3 --test", "--codegen opt-level=0", "a.rs -C opt-level=3 --test -C opt-level=0"},
		{"--edition=2018 --cfg a -vV", "--edition 2021 --cfg=b", "--cfg a -vV --edition 2021 --cfg b"},
		{"-C embed_bitcode=no -g", "-Clto", "-g -C lto"},
		{"--crate-type proc-macro", "-O -Clto=fat", "--crate-type proc-macro -O"},
		{"--check-cfg cfg(a) -Lnative=x -- -", "", "-L native=x -"},
	} {
		if got := strings.Join(rustOptions(c.build).Followed(rustOptions(c.side)).Args(), " "); got != c.want {
			t.Errorf("%q, then %q: got %q, want %q", c.build, c.side, got, c.want)
		}
	}
}

func TestRustOptimises(t *testing.T) {
	for line, want := range map[string]bool{"": false, "-O": true, "-O -Copt_level=0": false, "-C opt-level=s": true} {
		if got := rustOptions(line).Optimises(); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func TestRustOutputPaths(t *testing.T) {
	for line, want := range map[string]string{
		"":                                      "/w/liba.a",
		"--emit=dep-info,link --out-dir /t":     "/t/liba.a",
		"-o out/b.a":                            "/w/out/b.a",
		"--emit dep-info=b.d --emit link -o b":  "/w/b",
		"--emit dep-info,link -o out/b":         "/w/out/liba.a",
		"--emit link=out/b.a --out-dir out/tmp": "/w/out/b.a",
	} {
		if got := rustOptions(line).OutputPaths("/w", []string{"liba.a"}); !slices.Equal(got, []string{want}) {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
