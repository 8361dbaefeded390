package build

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/program/platform"
	"example.com/sz/translator"
)

// claim is what an input or a setting says of the target.
type claim struct {
	who string
	// target is nil if we have none such. Then foreign says what it is.
	target  *platform.Target
	foreign string
}

func claimOfTriple(who, triple string) claim { return claim{who, platform.OfTriple(triple), triple} }

// chooseTarget returns the one target that the settings and the inputs name, or else the host.
func (b *Build) chooseTarget() (*platform.Target, error) {
	var claims []claim
	if name := b.settings.Target; name != "" {
		t, err := platform.Named(name)
		if err != nil {
			return nil, err
		}
		claims = append(claims, claim{who: "-target", target: t})
	}
	for _, m := range b.modules {
		claims = append(claims, m.claims()...)
	}
	claims = append(claims, claimsOfFlags("-cflags", b.cflags)...)
	claims = slices.Concat(claims, b.Good.claims(), b.Bad.claims())
	if len(claims) == 0 {
		return cmp.Or(platform.Host(), platform.X8664), nil
	}
	for _, c := range claims {
		switch first := claims[0]; {
		case c.target == nil:
			return nil, fmt.Errorf("%s is for %s, and the targets are %s", c.who, c.foreign, platform.Names)
		case c.target != first.target:
			return nil, fmt.Errorf("%s is for %v, but %s is for %v: a program has one target", c.who, c.target, first.who, first.target)
		}
	}
	return claims[0].target, nil
}

// claims also notes a module's triple, and a pexe that is named as bitcode. What cannot be read says
// nothing, and fails when it is compiled.
func (m *module) claims() (claims []claim) {
	for _, side := range []string{"good", "bad"} {
		if machine, ok := platform.MachineOf(m.finished[side]); ok {
			claims = append(claims, claim{fmt.Sprintf("%s of the %s tree", m.name, side), platform.OfMachine(machine), machine.String()})
		}
	}
	if m.language >= textIR {
		ir, _ := os.ReadFile(within(m.dir, m.path))
		if bytes.HasPrefix(ir, []byte("PEXE")) {
			m.language = pexe
		}
		m.triple = translator.Triple(ir)
		if m.triple != "" {
			claims = append(claims, claimOfTriple(m.name, m.triple))
		}
	}
	return append(claims, claimsOfFlags("the command for "+m.name, m.flags)...)
}

func (s *Side) claims() []claim {
	who := fmt.Sprintf("the %s side (%s)", s.name, s.spec)
	claims := claimsOfFlags(who, s.args)
	if s.kind != compilerSide || len(claims) > 0 {
		return claims
	}
	// A cross compiler's name starts with its triple. Other names may hold anything.
	if c := claimOfTriple(who, filepath.Base(s.command[len(s.command)-1])); c.target != nil && c.target.Cross() {
		return []claim{c}
	}
	return nil
}

// claimsOfFlags returns the last of the flags with which clang, gcc or llc is given a target.
func claimsOfFlags(who string, flags []string) (last []claim) {
	for i, flag := range flags {
		switch name, value, hasValue := strings.Cut(strings.TrimLeft(flag, "-"), "="); {
		case flag == "-m32":
			last = []claim{{who: who, target: platform.X8632}}
		case !strings.HasPrefix(flag, "-") || name != "target" && name != "mtriple":
		case hasValue:
			last = []claim{claimOfTarget(who, value)}
		case i+1 < len(flags):
			last = []claim{claimOfTarget(who, flags[i+1])}
		}
	}
	return last
}

// claimOfTarget takes a triple, or the name that the translator's own -target takes.
func claimOfTarget(who, value string) claim {
	if t, err := platform.Named(value); err == nil {
		return claim{who: who, target: t}
	}
	return claimOfTriple(who, value)
}

// checkMachine catches a side that has ignored the target, as a gcc for the host does.
func (b *Build) checkMachine(object []byte) error {
	machine, ok := platform.MachineOf(object)
	if !ok || platform.OfMachine(machine) == b.Target {
		return nil
	}
	made := machine.String()
	if t := platform.OfMachine(machine); t != nil {
		made = t.Name
	}
	cure := "give -target"
	if b.Target.Cross() {
		cure = fmt.Sprintf("use clang or a cross compiler such as %s-gcc, which Debian has in g++-%[1]s", b.Target.Triple)
	}
	return fmt.Errorf("it made code for %s, and the target is %v: %s", made, b.Target, cure)
}

// defaultTriple is the triple that a backend must be told, for IR that names none.
func (b *Build) defaultTriple(m *module) string {
	if m.language < textIR || m.triple != "" || !b.Target.Cross() {
		return ""
	}
	return b.Target.Triple
}

// targetFlags make a compiler of a family, or its link, work for the target.
func (b *Build) targetFlags(f family) (flags []string) {
	switch {
	case !b.Target.Cross():
	case f == clang:
		flags = []string{"--target=" + b.Target.Triple}
	case f == gcc && b.Target == platform.X8632: // the host's gcc can do that one
		flags = []string{"-m32"}
	}
	if f != other && b.addsSSE2() {
		flags = append(flags, "-msse2", "-mfpmath=sse")
	}
	return flags
}

// addsSSE2 reports whether x86-32 is to mean what it does to the translator. Without SSE2, llc
// passes floats and vectors in other places. A project's own -m32 is left as it is.
func (b *Build) addsSSE2() bool {
	return b.Target == platform.X8632 && (b.settings.Target != "" || b.Good.isTranslator() || b.Bad.isTranslator())
}

// crossLinkFlags go before the user's own flags. A static program needs none of the target's
// libraries where it runs, and lld links for every target.
func (b *Build) crossLinkFlags(f family, users []string) []string {
	if !b.Target.Cross() {
		return nil
	}
	flags := b.targetFlags(f)
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(users, func(flag string) bool { return hasAnyPrefix(flag, prefixes...) })
	}
	needsLoader := has("-fsanitize=address") || f == clang && has("-fsanitize=")
	if !needsLoader && !has("-shared", "-pie", "-static-pie") {
		flags = append(flags, "-static")
	}
	if f == clang && !has("-fuse-ld=", "--ld-path=") {
		if lld := b.findLLD(); lld != "" { // or else clang looks for the target's GNU ld
			flags = append(flags, "--ld-path="+lld)
		}
	}
	return flags
}

// findLLD takes any version's, since it is a package of its own that the one in use may lack.
func (b *Build) findLLD() string {
	if path, err := b.LLVM.Find("ld.lld"); err == nil {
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

// crossCure is what to try when a program for another target does not compile or link.
func (b *Build) crossCure(err error) error {
	if b.Target == platform.AArch64 && untranslatable.MatchString(err.Error()) {
		return fmt.Errorf("%w\nFor %v, take an llc or a compiler in place of sz, such as 'llc -O0'", err, b.Target)
	}
	if !b.Target.Cross() || !missingLibrary.MatchString(err.Error()) {
		return err
	}
	return fmt.Errorf("%w\nAre the libraries for %v installed? On Debian: apt install libc6-dev-%[3]s-cross libgcc-12-dev-%[3]s-cross libstdc++-12-dev-%[3]s-cross",
		err, b.Target, b.Target.Debian)
}

var (
	untranslatable = regexp.MustCompile(`unsupported(: a module for the)? target "`)
	missingLibrary = regexp.MustCompile(`file not found|No such file|cannot (open|find)|unable to find library`)
)
