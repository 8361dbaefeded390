package toolchain

// This file has what it takes to build for a target other than the host.

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"example.com/sz/internal/program"
	"example.com/sz/internal/support/platform"
	"example.com/sz/internal/support/words"
)

// CheckMachine catches a compiler that has ignored the target, as a gcc for the host does.
func (t *Toolchain) CheckMachine(object []byte) error {
	machine, ok := platform.MachineOf(object)
	if !ok || platform.OfMachine(machine) == t.Target {
		return nil
	}
	made := machine.String()
	if known := platform.OfMachine(machine); known != nil {
		made = known.Name
	}
	cure := "give -target"
	if t.Target == platform.Hexagon {
		cure = "use clang or llc"
	} else if t.Target.Cross() {
		cure = fmt.Sprintf("use clang or a cross compiler such as %s-gcc, which Debian has in g++-%[1]s",
			t.Target.Triple)
	}
	return fmt.Errorf("it made code for %s, and the target is %v: %s", made, t.Target, cure)
}

// DefaultTriple is the triple that a backend must be told, for IR that names none or is portable.
func (t *Toolchain) DefaultTriple(m *program.Module) string {
	if m.Language.Foreign != nil && slices.Contains(m.Language.Foreign.OtherTargets, t.Target) {
		return m.Triple
	}
	if !m.Is(program.IR) || m.Triple != "" || !t.Target.Cross() {
		return ""
	}
	return t.Target.LLVMTriple()
}

// TargetFlags make a compiler of a family, or its link, work for the target.
func (t *Toolchain) TargetFlags(family Family) (flags []string) {
	switch {
	case !t.Target.Cross():
	case family == Clang:
		flags = []string{"--target=" + t.Target.Triple}
	case family == GCC && t.Target == platform.X8632: // the host's gcc can do that one
		flags = []string{"-m32"}
	}
	if family != Other && t.AddsSSE2 {
		flags = append(flags, "-msse2", "-mfpmath=sse")
	}
	return flags
}

// CrossLinkFlags go before the user's own flags. A static program needs none of the target's
// libraries where it runs, and lld links for every target.
func (t *Toolchain) CrossLinkFlags(family Family, users []string) []string {
	if !t.Target.Cross() {
		return nil
	}
	flags := t.TargetFlags(family)
	needsLoader := words.AnyHasPrefix(users, "-fsanitize=address") ||
		family == Clang && words.AnyHasPrefix(users, "-fsanitize=")
	if !needsLoader && !words.AnyHasPrefix(users, "-shared", "-pie", "-static-pie") {
		flags = append(flags, "-static")
	}
	if t.IsFreestanding {
		flags = append(flags, "-nostdlib")
	}
	// gcc's unwind records for MIPS hold absolute addresses, which only GNU ld makes relative.
	needsGNU := t.Target == platform.MIPS32 && words.AnyHasPrefix(users, "-shared", "-pie", "-static-pie")
	if family == Clang && !needsGNU && !words.AnyHasPrefix(users, "-fuse-ld=", "--ld-path=") {
		if lld := t.findLLD(); lld != "" { // or else clang looks for the target's GNU ld
			flags = append(flags, "--ld-path="+lld)
		}
	}
	return flags
}

// findLLD takes any version's, since lld is a package of its own that the version in use may lack.
func (t *Toolchain) findLLD() string {
	// For Hexagon, clang takes a linker of any other name, such as ld.lld-19, for Qualcomm's.
	path, err := t.LLVM.Find("ld.lld")
	if err == nil && (t.Target != platform.Hexagon || filepath.Base(path) == "ld.lld") {
		return path
	}
	if path, err := exec.LookPath("ld.lld"); err == nil {
		return path
	}
	if paths, _ := filepath.Glob("/usr/lib/llvm-*/bin/ld.lld"); len(paths) > 0 {
		return paths[len(paths)-1]
	}
	return ""
}

// CrossGCC returns the path of a gcc for the target. Debian's may have only a name with its version.
func (t *Toolchain) CrossGCC() (string, error) {
	name := t.Target.Triple + "-gcc"
	path, err := t.lookUp(name)
	if paths, _ := filepath.Glob("/usr/bin/" + name + "-[0-9]*"); err != nil && len(paths) > 0 {
		return paths[len(paths)-1], nil
	}
	return path, err
}

var missingLibrary = regexp.MustCompile(`file not found|No such file|cannot (open|find)|unable to find library`)

// WithCrossCure adds what to try to the error of a program for another target that does not compile or link.
func (t *Toolchain) WithCrossCure(err error) error {
	if t.Target == platform.Hexagon {
		return t.withHexagonCure(err)
	}
	if !t.Target.Cross() || !missingLibrary.MatchString(err.Error()) {
		return err
	}
	return fmt.Errorf("%w\nAre the libraries for %v installed? On Debian: apt install "+
		"libc6-dev-%[3]s-cross libgcc-12-dev-%[3]s-cross libstdc++-12-dev-%[3]s-cross", err, t.Target, t.Target.Debian)
}
