package proof

import (
	"path/filepath"
	"strings"
	"testing"

	"example.com/sz/proof/internal/rig"
	"example.com/sz/proof/internal/testprog"
)

// TestRust translates a program with all that it uses of Rust's standard library. That library
// is installed only for the host, so the test ignores -targets.
func TestRust(t *testing.T) {
	target := rig.Targets["x8664"]
	source, err := filepath.Abs("testdata/rust/main.rs")
	if err != nil {
		t.Fatal(err)
	}
	var builds []build
	for _, flags := range [][]string{{"-Copt-level=3"}, {"-Copt-level=0", "-g"}} {
		name := "rust/" + strings.Join(flags, "")[2:]
		flags = unoptimisedRust(flags...)
		rustc := append([]string{"rustc", "--edition=2021", "-Clto=fat", "--emit=llvm-bc,link", source}, flags...)
		p := testprog.Program{
			Name:      name,
			Key:       []any{rustVersion(t), flags, readFile(t, source)},
			Target:    target,
			LLC:       rig.LLC{LLVM: 22, Level: "-O0"},
			LinkFlags: []string{"-pthread", "-lgcc_s"},
			Seconds:   5,
			Emit: func(dir string) error {
				defer rig.Remove(filepath.Join(dir, "main"))
				return rig.Run(dir, rustc...)
			},
		}
		builds = append(builds, throughFiletypes(p)...)
	}
	if isSample() {
		builds = builds[:1]
	}
	proveBuilds(t, target, "rust", choose(target, builds, 1, buildName))
}

func rustVersion(t *testing.T) string {
	version, _, err := rig.Command{Args: []string{"rustc", "-vV"}}.Run()
	if err != nil {
		t.Fatal(err)
	}
	return version
}
