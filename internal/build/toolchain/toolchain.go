// Package toolchain finds compilers and LLVM's tools for one target, and runs them through the cache.
// It knows nothing of sides or of mixing.
package toolchain

import (
	"cmp"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/platform"
	"example.com/sz/internal/support/progress"
)

// A Toolchain is safe for concurrent use. Its fields must not change once it is in use.
type Toolchain struct {
	Target *platform.Target
	LLVM   *llvm.Tools
	Cache  *cache.Cache
	Events progress.Sink
	// AddsSSE2 makes x86-32 mean what it does to the translator. Without SSE2, llc passes floats
	// and vectors in other places.
	AddsSSE2 bool
	// PinsHexagon gives all versions of LLVM one default processor. IsFreestanding is set if there is no C library.
	PinsHexagon, IsFreestanding bool

	// compilers holds a func() (*Compiler, error) for each command that has been looked up.
	compilers sync.Map
	// refusals holds each refusal of any rehearsal.
	refusals sync.Map
	// Most compilations read the same headers, and search the same directories.
	headers  fileMemo[*header]
	listings fileMemo[map[string]bool]
}

// drivers is a compiler's name for each language that it has.
type drivers map[*program.Language]string

var (
	gccDrivers   = drivers{program.C: "gcc", program.CXX: "g++", program.Fortran: "gfortran"}
	clangDrivers = drivers{program.C: "clang", program.CXX: "clang++"}
	ccDrivers    = drivers{program.C: "cc", program.CXX: "c++", program.Fortran: "gfortran"}
	szccDrivers  = drivers{program.C: "szcc", program.CXX: "szc++"}
	siblings     = []drivers{gccDrivers, clangDrivers, ccDrivers, szccDrivers}
)

func (d drivers) of(language *program.Language) string { return cmp.Or(d[language], d[program.C]) }

func (d drivers) has(name string) bool { return slices.Contains(slices.Collect(maps.Values(d)), name) }

// Path finds a program or, if it is a compiler with a sibling for the language, that sibling. Bare
// names of LLVM's tools resolve to the version in use, and gcc's to the cross compiler for the target.
func (t *Toolchain) Path(name string, language *program.Language) (string, error) {
	parts := program.DriverName.FindStringSubmatch(name)
	if parts == nil {
		return t.lookUp(name)
	}
	prefix := parts[1]
	bare := parts[2]
	version := parts[3]
	family := siblings[slices.IndexFunc(siblings, func(d drivers) bool { return d.has(bare) })]
	if prefix == "" && !TakesTarget(bare) && t.Target.Cross() {
		cross := t.Target.Triple + "-" + gccDrivers.of(language) + version
		if path, err := t.lookUp(cross); err == nil {
			return path, nil
		}
	}
	if path, err := t.lookUp(prefix + family.of(language) + version); err == nil {
		return path, nil
	}
	return t.lookUp(name)
}

// TakesTarget reports whether a driver's name is that of one that compiles for any target, as clang does.
func TakesTarget(name string) bool {
	return strings.Contains(name, "clang") || szccDrivers.has(name)
}

// lookUp returns an absolute path, since the program may run in another directory.
func (t *Toolchain) lookUp(name string) (string, error) {
	find := exec.LookPath
	if slices.Contains([]string{"clang", "clang++", "llvm-as", "llvm-dis", "llvm-link"}, name) {
		find = t.LLVM.Find
	}
	path, err := find(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// Warn passes on what a tool has printed about a file, if anything.
func (t *Toolchain) Warn(file, diagnostics string) {
	if text := strings.TrimSpace(diagnostics); text != "" {
		t.Events.Notef("%s:\n%s", file, text)
	}
}
