package bazel

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sz/internal/build"
	"example.com/sz/internal/build/llvm"
)

func TestASidesProgramIsFoundFromAnyDirectory(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for spec, want := range map[string]string{
		"gcc -Ia/b":             "gcc -Ia/b",
		"$(execpath //a:b) -O0": "$(execpath //a:b) -O0",
		"./cc -I$(GENDIR)":      dir + "/cc -I$(GENDIR)",
		"plugin:bin/mine":       "plugin:" + dir + "/bin/mine",
		`"a b"/c$c '-Dx y'`:     "'" + dir + "/a b/c$$c' '-Dx y'",
	} {
		sides, err := parseSides(build.Options{Bad: spec})
		if err != nil || sides[1].spec != want {
			t.Errorf("%s: got %s, %v; want %s", spec, sides[1].spec, err, want)
		}
	}
}

func TestARebuiltCompilerIsAnotherSide(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine")
	tools, err := llvm.Choose(t.Context(), "", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, word := range []string{path, pluginPrefix + path} {
		var identities []string
		for _, flag := range []string{"-O1", "-O1", "-O2"} {
			if err := os.WriteFile(path, []byte("#!/bin/sh\nexec cc "+flag+" \"$@\"\n"), 0o777); err != nil {
				t.Fatal(err)
			}
			identities = append(identities, side{words: []string{word}}.identity(t.Context(), tools))
		}
		if identities[0] != identities[1] || identities[1] == identities[2] {
			t.Errorf("%s: the identities are %s", word, strings.Join(identities, ", "))
		}
	}
}
