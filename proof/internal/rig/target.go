package rig

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Target is all that the proofs know of a machine.
type Target struct {
	Name, Triple, DataLayout string
	PointerBits              int
	CFlags, LinkFlags        []string
	LLCFlags, SzcFlags       []string
	// Emulator starts the command line of a program that the host cannot run.
	Emulator []string
	// Sysroot is where Debian puts the loader and the shared libraries that it needs.
	Sysroot string
}

// IsX86 reports whether the target is x86-64 or x86-32.
func (t Target) IsX86() bool { return strings.HasPrefix(t.Name, "x86") }

// IsAArch64 reports whether the target is AArch64.
func (t Target) IsAArch64() bool { return t.Name == "aarch64" }

// IsARM32 reports whether the target is ARM32.
func (t Target) IsARM32() bool { return t.Name == "arm32" }

// IsEmbedded reports whether the target is ARM32 or MIPS32. Their conventions and their libgcc are much alike.
func (t Target) IsEmbedded() bool { return t.IsARM32() || t.IsMIPS() }

// WithNEON is ARM32 with that extension, which changes how vectors are passed.
func (t Target) WithNEON() Target {
	t.LLCFlags = []string{"-mattr=+neon"}
	return t
}

// WithoutNEON is ARM32 with szc kept off it too. Otherwise only llc is.
func (t Target) WithoutNEON() Target {
	t.SzcFlags = t.LLCFlags
	return t
}

// HasNEON reports whether the target came from WithNEON.
func (t Target) HasNEON() bool { return slices.Contains(t.LLCFlags, "-mattr=+neon") }

// IsMIPS reports whether the target is MIPS32.
func (t Target) IsMIPS() bool { return t.Name == "mips32" }

// Run is the command line that runs a program.
func (t Target) Run(program string) []string { return append(slices.Clone(t.Emulator), program) }

// Seconds scales a limit on processor time, for the emulator.
func (t Target) Seconds(onHost int) int {
	const slowdown = 5
	if t.Emulator != nil {
		return slowdown * onHost
	}
	return onHost
}

// Targets are keyed by szc's name for them.
var Targets = map[string]Target{
	"x8664": {
		Name:        "x8664",
		Triple:      "x86_64-pc-linux-gnu",
		PointerBits: 64,
		DataLayout:  "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
		LLCFlags:    []string{"-mattr=+sse2"},
	},
	"x8632": {
		Name:        "x8632",
		Triple:      "i686-unknown-linux-gnu",
		PointerBits: 32,
		DataLayout:  "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128",
		CFlags:      []string{"-msse2"},
		LinkFlags:   []string{"-static"},
		LLCFlags:    []string{"-mattr=+sse2"},
	},
	"aarch64": {
		Name:        "aarch64",
		Triple:      "aarch64-unknown-linux-gnu",
		PointerBits: 64,
		DataLayout:  "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128",
		LinkFlags:   []string{"-static"},
		// At -O0 llc would use GlobalISel, which passes odd types in ways of its own.
		LLCFlags: []string{"-global-isel=false"},
		// Real signatures of pointers take qemu far longer than its own kind.
		Emulator: []string{"qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", sysrootOfAArch64},
		Sysroot:  sysrootOfAArch64,
	},
	"arm32": {
		Name:        "arm32",
		Triple:      "armv7-unknown-linux-gnueabihf",
		PointerBits: 32,
		DataLayout:  "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
		LinkFlags:   []string{"-static"},
		// With NEON, llc's vectors would flush tiny floats to zero.
		LLCFlags: []string{"-mattr=-neon"},
		Emulator: []string{"qemu-arm", "-L", sysrootOfARM32},
		Sysroot:  sysrootOfARM32,
	},
	"mips32": {
		Name:        "mips32",
		Triple:      "mipsel-unknown-linux-gnu",
		PointerBits: 32,
		DataLayout:  "e-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64",
		LinkFlags:   []string{"-static"},
		// The processor and its features are clang's defaults. The fast instruction selector of -O0 miscompiles.
		LLCFlags: []string{"-mcpu=mips32r2", "-mattr=+fpxx,+nooddspreg", "-fast-isel=false"},
		Emulator: []string{"qemu-mipsel", "-L", sysrootOfMIPS},
		Sysroot:  sysrootOfMIPS,
	},
}

const (
	sysrootOfAArch64 = "/usr/aarch64-linux-gnu"
	sysrootOfARM32   = "/usr/arm-linux-gnueabihf"
	sysrootOfMIPS    = "/usr/mipsel-linux-gnu"
)

// crossLibraries is where Debian puts the loader and the shared libraries of x86-32.
const crossLibraries = "/usr/i686-linux-gnu/lib"

// Dynamic is the target with position-independent executables, which may use shared libraries.
func (t Target) Dynamic() Target {
	t.LinkFlags = nil
	if t.Name == "x8632" {
		loader := crossLibraries + "/ld-linux.so.2"
		t.LinkFlags = []string{"-Wl,--dynamic-linker=" + loader + ",--disable-new-dtags,-rpath=" + crossLibraries}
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

// inputsMark stands for the inputs in a link's template.
const inputsMark = "INPUTS"

var (
	linkTemplates sync.Map
	quotedWord    = regexp.MustCompile(`"(\\.|[^"])*"`)
)

// linkTemplate asks clang once for the linker's command line, which halves the cost of each link.
func (t Target) linkTemplate(flags []string) ([]string, error) {
	args := t.Clang(19, "-###", "-fuse-ld=lld")
	args = append(args, t.LinkFlags...)
	args = append(args, flags...)
	args = append(args, "-Wl,"+inputsMark+",--as-needed", "-lm", "-latomic")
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
