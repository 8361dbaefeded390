package build

import (
	"bytes"
	"context"
	"debug/elf"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/build/cache"
)

// isolation says what a compiler may assume about the other definitions in a file. Whatever it
// assumes breaks when the other side provides them.
type isolation uint8

const (
	asGiven  isolation = iota // anything
	sealed                    // nothing
	inlining                  // that a copy of a function will do for a call of it
)

var (
	sectionFlags = []string{"-ffunction-sections", "-fdata-sections"}
	noPasses     = []string{"-Xclang", "-disable-llvm-passes"}

	// gccMixing keeps the calling convention, every static variable, and each function fit for
	// callers that gcc has not seen.
	gccMixing = []string{
		"-fno-ipa-ra", "-fno-ipa-stack-alignment", "-fno-ipa-reference-addressable",
		"-fno-ipa-vrp", "-fno-ipa-bit-cp", "-fno-ipa-icf", "-fno-ipa-pta",
	}
	gccIsolation = map[isolation][]string{
		inlining: gccMixing,
		sealed: append([]string{
			"-fno-inline", "-fno-partial-inlining", "-fno-ipa-cp", "-fno-ipa-sra",
			"-fno-ipa-modref", "-fno-ipa-pure-const", "-fno-ipa-reference",
		}, gccMixing...),
	}
)

func (b *Build) unoptimisedIR(ctx context.Context, run compilation) ([]byte, error) {
	return b.compileSource(ctx, run, append([]string{"-w", "-S", "-emit-llvm"}, noPasses...)...)
}

// compileIsolated has clang, which has no such flags, write a module's IR before any pass has run,
// and then compile that with its definitions weakened.
func (b *Build) compileIsolated(ctx context.Context, run compilation, how isolation, action ...string) (isolatedIR, error) {
	text, err := b.unoptimisedIR(ctx, run)
	if err != nil {
		return isolatedIR{}, err
	}
	text, bindings := weakenDefinitions(text, how)
	action = slices.Concat(action, []string{"-w", "-Qunused-arguments", "-x", "ir", "-"})
	key := cache.Key("isolated", run.cc.key, cache.Sum(text), flagsKey(run.dir, slices.Concat(run.flags, action)))
	data, err := b.cache.Do(key, func() ([]byte, error) {
		data, _, err := b.invoke(ctx, run, text, action...)
		return data, err
	})
	return isolatedIR{data, bindings}, err
}

const (
	irName    = `@("[^"]*"|[-\w$.]+)`
	irLinkage = `(?:(private|internal|available_externally|linkonce_odr|linkonce|weak_odr|weak|common|appending|extern_weak|external) )?`
)

var (
	irFunction     = regexp.MustCompile(`^define ` + irLinkage + `.*?` + irName + `\(`)
	irVariable     = regexp.MustCompile(`^` + irName + ` = ` + irLinkage + `(?:[\w()]+ )*?(global|constant|alias|ifunc) `)
	irAttributes   = regexp.MustCompile(`^.*\) [^()"]*?(#\d+)`)
	irAlwaysInline = regexp.MustCompile(`^attributes (#\d+) = \{.* alwaysinline `)
	irEscape       = regexp.MustCompile(`\\[[:xdigit:]]{2}`)
)

// weakLinkage gives the linkage that a function takes in place of its own. LLVM assumes nothing
// about a weak or linkonce definition, and of an _odr one only that it may be inlined.
var weakLinkage = map[isolation]map[string]string{
	sealed:   {"": "weak", "internal": "linkonce hidden", "linkonce_odr": "linkonce", "weak_odr": "weak"},
	inlining: {"": "weak_odr", "internal": "weak_odr hidden", "linkonce_odr": "weak_odr"},
}

var (
	weakVariable = map[string]string{"": "weak", "internal": "weak hidden"}
	ownBinding   = map[string]elf.SymBind{"": elf.STB_GLOBAL, "internal": elf.STB_LOCAL}
)

// weakenDefinitions edits a module's text, and returns the bindings that its symbols should have.
func weakenDefinitions(text []byte, how isolation) ([]byte, map[string]elf.SymBind) {
	alwaysInline := map[string]bool{}
	for line := range bytes.Lines(text) {
		if match := irAlwaysInline.FindSubmatch(line); match != nil {
			alwaysInline[string(match[1])] = true
		}
	}
	out, bindings := make([]byte, 0, len(text)+len(text)/16), map[string]elf.SymBind{}
	for line := range bytes.Lines(text) {
		var name, old, weak string
		var at int
		if match := irFunction.FindSubmatch(line); match != nil {
			name, old, at = string(match[2]), string(match[1]), len("define ")
			switch attributes := irAttributes.FindSubmatchIndex(line); {
			case old != "" && attributes != nil && alwaysInline[string(line[attributes[2]:attributes[3]])]:
			case bytes.Contains(line, []byte(` section ".text.startup"`)): // initialisers stay with their data
			case old == "available_externally" && how == sealed && attributes != nil: // another file has the definition
				line = slices.Concat(line[:attributes[2]], []byte("noinline "), line[attributes[2]:])
			default:
				weak = weakLinkage[how][old]
			}
		} else if match := irVariable.FindSubmatch(line); match != nil && string(match[3]) == "global" {
			name, old, at = string(match[1]), string(match[2]), len("@ = ")+len(match[1])
			weak = weakVariable[old]
		}
		if weak == "" {
			out = append(out, line...)
			continue
		}
		if bind, ok := ownBinding[old]; ok {
			bindings[symbolOf(name)] = bind
		}
		out = append(append(out, line[:at]...), weak+" "...)
		out = append(out, line[at+len(old):]...)
	}
	return out, bindings
}

// symbolOf undoes the quoting of a name. A leading \01 marks one that the source gave in assembly.
func symbolOf(name string) string {
	name = irEscape.ReplaceAllStringFunc(strings.Trim(name, `"`), func(escape string) string {
		char, _ := hex.DecodeString(escape[1:]) // the pattern has checked it
		return string(char)
	})
	return strings.TrimPrefix(name, "\x01")
}
