package proof

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/sz/proof/internal/rig"
	"example.com/sz/proof/internal/testprog"
)

// TestTorture runs gcc.c-torture/execute, whose programs abort when they are miscompiled.
func TestTorture(t *testing.T) { onTargets(t, proveTorture) }

func proveTorture(t *testing.T, target rig.Target) {
	compareWithLLC(t, target, "torture", choose(target, torturePrograms(t, target), 50, programName))
}

func torturePrograms(t *testing.T, target rig.Target) []testprog.Program {
	root, err := tortureSources()
	if err != nil {
		t.Fatal(err)
	}
	var programs []testprog.Program
	for _, pattern := range []string{"*.c", "ieee/*.c", "builtins/*.c"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		if err != nil || len(paths) == 0 {
			t.Fatalf("no %s in %s: %v", pattern, root, err)
		}
		for _, path := range paths {
			if strings.HasSuffix(path, "-lib.c") {
				continue // it is part of another test
			}
			// At -O0 clang forbids optimising.
			if *passes == "" {
				programs = append(programs, tortureProgram(target, root, path, "-O0"))
			}
			programs = append(programs, tortureProgram(target, root, path, "-O2"))
		}
	}
	return programs
}

func programName(p testprog.Program) string { return p.Name }

func compareWithLLC(t *testing.T, target rig.Target, name string, programs []testprog.Program) {
	p := proof[testprog.Program]{name: name, prepare: prepareProgram, check: checkProgram}
	p.run(t, target, programs)
}

func checkProgram(p testprog.Program, szc rig.Szc) []rig.Result {
	return []rig.Result{p.Check(szc, "obj")}
}

func prepareProgram(p testprog.Program) error {
	_, err := p.Reference()
	return err
}

// tortureSources unpacks the tests from Debian's package, which need not be installed.
func tortureSources() (string, error) {
	const script = `set -e
apt-get download gcc-12-source
dpkg-deb --fsys-tarfile gcc-12-source_*.deb | tar -xO --wildcards '*/gcc-12*.tar.xz' |
	tar -xJ --strip-components=3 --wildcards '*/gcc/testsuite/gcc.c-torture/execute' '*/gcc/testsuite/gcc.dg/*.[ch]'
rm gcc-12-source_*.deb`
	dir, err := rig.Cached("gcc-12-source", nil, func(dir string) error {
		if err := rig.Run(dir, "sh", "-c", script); err != nil {
			// Not wrapped: a failed download must not be cached as a verdict.
			return fmt.Errorf("cannot get Debian's gcc-12-source; try apt-get update: %s", err.Error())
		}
		return nil
	})
	return filepath.Join(dir, "gcc.c-torture", "execute"), err
}

var (
	// oldC has clang accept the old C that gcc 12 only warns of.
	oldC = []string{
		"-w", "-Wno-implicit-int", "-Wno-implicit-function-declaration", "-Wno-int-conversion",
		"-Wno-incompatible-function-pointer-types", "-Wno-return-type",
	}
	optionsDirective = regexp.MustCompile(`dg-(additional-)?options.*`)
	// dialectFlag matches the options of a test that change what it means.
	dialectFlag     = regexp.MustCompile(`-std=\w+|-f(` + strings.Join(dialectFeatures, "|") + `)`)
	dialectFeatures = []string{
		`wrapv`, `no-strict-(aliasing|overflow)`, `gnu89-inline`, `no-builtin[\w-]*`,
		`(un)?signed-char`, `exceptions`, `(no-)?common`,
	}
)

func tortureProgram(target rig.Target, root, path, level string) testprog.Program {
	name := strings.TrimSuffix(strings.TrimPrefix(path, root+"/"), ".c")
	sources := []string{path}
	if strings.HasPrefix(name, "builtins/") {
		sources = append(sources, filepath.Join(root, name+"-lib.c"), filepath.Join(root, "builtins/lib/main.c"))
	}
	common, llc := unoptimised(append(slices.Clip(oldC), level)), rig.LLC{LLVM: 19, Level: level}
	key := []any{name, level, oldC, dialectFlag.String()}
	if *passes != "" {
		key = append(key, common)
		llc.Level = "-O0"
	}
	return testprog.Program{
		Name:    name + "/" + level[1:],
		Key:     key,
		Target:  target,
		LLC:     llc,
		Seconds: 4,
		Emit: func(dir string) error {
			text, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			directives := strings.Join(optionsDirective.FindAllString(string(text), -1), " ")
			flags := slices.Concat(common, dialectFlag.FindAllString(directives, -1))
			return testprog.Clang(dir, target, 19, flags, sources...)
		},
	}
}
