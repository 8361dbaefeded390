package rig

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// LLVM is a major version of LLVM, as Debian installs it.
type LLVM int

// Tool is the path of one of its programs.
func (v LLVM) Tool(name string) string { return fmt.Sprintf("/usr/lib/llvm-%d/bin/%s", v, name) }

// Stamp changes when the installation does.
func (v LLVM) Stamp() string { return Stamp(v.Tool("llc")) }

// LLC is the reference code generator at one level.
type LLC struct {
	LLVM  LLVM
	Level string
}

func (l LLC) String() string { return fmt.Sprintf("llc-%d %s", l.LLVM, l.Level) }

// Compile makes a position-independent object, as szc does.
func (l LLC) Compile(dir, module, object string) error {
	return Run(dir, l.LLVM.Tool("llc"), l.Level, "-mattr=+sse2", "-relocation-model=pic", "-filetype=obj", "-o", object, module)
}

// Target is all that the proofs know of a machine.
type Target struct {
	Name, Triple, DataLayout string
	PointerBits              int
	CFlags, LinkFlags        []string
}

// Targets are keyed by szc's name for them.
var Targets = map[string]Target{
	"x8664": {
		Name: "x8664", Triple: "x86_64-pc-linux-gnu", PointerBits: 64,
		DataLayout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
	},
	"x8632": {
		Name: "x8632", Triple: "i686-unknown-linux-gnu", PointerBits: 32,
		DataLayout: "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128",
		CFlags:     []string{"-msse2"}, LinkFlags: []string{"-static"},
	},
}

// crossLibraries is where Debian puts the loader and the shared libraries of x86-32.
const crossLibraries = "/usr/i686-linux-gnu/lib"

// Dynamic is the target with position-independent executables, which may use shared libraries.
func (t Target) Dynamic() Target {
	if t.Name == "x8632" {
		t.LinkFlags = []string{"-Wl,--dynamic-linker=" + crossLibraries + "/ld-linux.so.2,--disable-new-dtags,-rpath=" + crossLibraries}
	}
	return t
}

// Static is the target with executables that hold all their code, at a fixed address.
func (t Target) Static() Target {
	t.LinkFlags = []string{"-static"}
	return t
}

// Header opens a module in text.
func (t Target) Header() string {
	return fmt.Sprintf("target datalayout = %q\ntarget triple = %q\n", t.DataLayout, t.Triple)
}

// Clang starts a command line for this target.
func (t Target) Clang(v LLVM, args ...string) []string {
	return slices.Concat([]string{v.Tool("clang"), "--target=" + t.Triple}, t.CFlags, args)
}

// Link runs lld on the inputs, with libm and libatomic, and returns its warnings.
// The flags are for clang's driver.
func (t Target) Link(dir, output string, flags []string, inputs ...string) (string, error) {
	template, err := t.linkTemplate(flags)
	if err != nil {
		return "", err
	}
	at := slices.Index(template, inputsMark)
	args := slices.Concat(template[:at], inputs, template[at+1:], []string{"--threads=1", "-o", output})
	_, warnings, err := Command{Dir: dir, Args: args}.Run()
	return warnings, err
}

const inputsMark = "INPUTS"

var (
	linkTemplates sync.Map
	quotedWord    = regexp.MustCompile(`"(\\.|[^"])*"`)
)

// linkTemplate asks clang once for the linker's command line, which halves the cost of each link.
func (t Target) linkTemplate(flags []string) ([]string, error) {
	args := t.Clang(19, slices.Concat([]string{"-###", "-fuse-ld=lld"}, t.LinkFlags, flags,
		[]string{"-Wl," + inputsMark + ",--as-needed", "-lm", "-latomic"})...)
	key := strings.Join(args, " ")
	if known, ok := linkTemplates.Load(key); ok {
		return known.([]string), nil
	}
	_, plan, err := Command{Args: args}.Run()
	if err != nil {
		return nil, err
	}
	var words []string
	for _, quoted := range quotedWord.FindAllString(plan, -1) {
		word, err := strconv.Unquote(quoted)
		if err != nil {
			return nil, fmt.Errorf("clang's link command has %s: %w", quoted, err)
		}
		words = append(words, word)
	}
	linkTemplates.Store(key, words)
	return words, nil
}

// Szc is the translator under proof, at one level and for one target.
type Szc struct {
	Path, Level string
	Target      Target
}

// Args is a whole command line.
func (s Szc) Args(module, output string, flags ...string) []string {
	return slices.Concat([]string{s.Path, "-verify", "-" + s.Level, "-target=" + s.Target.Name}, flags, []string{"-o", output, module})
}

// Translate runs szc in dir and returns its standard error.
func (s Szc) Translate(dir, module, output string, flags ...string) (string, error) {
	_, stderr, err := Command{Dir: dir, Args: s.Args(module, output, flags...), Seconds: 20}.Run()
	return stderr, err
}
