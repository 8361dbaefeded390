package build

// clang has no flags that stop its interprocedural passes. But LLVM assumes nothing about a weak or
// linkonce definition, since the linker may replace it, and of an _odr one only that it may be inlined.
// So clang writes a module's IR before any pass has run, every definition there is made weak, and
// clang compiles the result. The symbols then get their own bindings back in the object.

import (
	"bytes"
	"context"
	"debug/elf"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
)

var noPasses = []string{"-Xclang", "-disable-llvm-passes"}

// weakenedIR is a module, or what has been compiled from it, with the bindings that its symbols had.
type weakenedIR struct {
	data     []byte
	bindings bindings
}

type bindings map[string]elf.SymBind

// restore gives an object's symbols their bindings back.
func (b bindings) restore(object []byte) ([]byte, error) {
	if len(b) == 0 {
		return object, nil
	}
	return hybrid.Rebind(object, b)
}

func compilePreparedByClang(ctx context.Context, c toolchain.Compilation, split hybrid.Split) (object, error) {
	compiled, err := compileWeakened(ctx, c, split, append(slices.Clone(sectionFlags), "-c")...)
	if err != nil {
		return object{}, err
	}
	data, err := hybrid.Rebind(compiled.data, compiled.bindings)
	return object{data: data}, err
}

func unoptimisedIR(ctx context.Context, c toolchain.Compilation) ([]byte, error) {
	return c.Run(ctx, append([]string{"-w", "-S", "-emit-llvm"}, noPasses...)...)
}

func compileWeakened(
	ctx context.Context, c toolchain.Compilation, split hybrid.Split, action ...string,
) (weakenedIR, error) {
	text, err := unoptimisedIR(ctx, c)
	if err != nil {
		return weakenedIR{}, err
	}
	ir := weakenDefinitions(text, split)
	ir.data, err = c.RunOn(ctx, ir.data, slices.Concat(action, []string{"-w", "-Qunused-arguments", "-x", "ir"})...)
	return ir, err
}

const (
	irName    = `@("[^"]*"|[-\w$.]+)`
	irLinkage = `(?:(private|internal|available_externally|linkonce_odr|linkonce|weak_odr|weak|common|` +
		`appending|extern_weak|external) )?`
)

var (
	irFunction = regexp.MustCompile(`^define ` + irLinkage + `.*?` + irName + `\(`)
	irVariable = regexp.MustCompile(
		`^` + irName + ` = ` + irLinkage + `(?:[\w()]+ )*?(global|constant|alias|ifunc) `)
	irAttributes   = regexp.MustCompile(`^.*\) [^()"]*?(#\d+)`)
	irAlwaysInline = regexp.MustCompile(`^attributes (#\d+) = \{.* alwaysinline `)
	irResolver     = regexp.MustCompile(`^@\S+ = (?:\w+ )*ifunc .*` + irName)
	irEscape       = regexp.MustCompile(`\\[[:xdigit:]]{2}`)
)

// These give the linkage that a definition takes in place of its own. The empty one is external.
var (
	weakFunction = map[hybrid.Split]map[string]string{
		hybrid.Functions: {"": "weak", "internal": "linkonce hidden", "linkonce_odr": "linkonce", "weak_odr": "weak"},
		hybrid.Inlined:   {"": "weak_odr", "internal": "weak_odr hidden", "linkonce_odr": "weak_odr"},
	}
	weakVariable = map[string]string{"": "weak", "internal": "weak hidden"}
)

// ownBinding is the binding of each linkage that is not weak already.
var ownBinding = map[string]elf.SymBind{"": elf.STB_GLOBAL, "internal": elf.STB_LOCAL}

// A weakener edits a module's text, line by line.
type weakener struct {
	split hybrid.Split
	// alwaysInline holds the attribute groups, such as #3, that have alwaysinline.
	alwaysInline map[string]bool
	// resolvers holds those of ifuncs. LLVM would replace the ifunc of an _odr one, and so change its address.
	resolvers map[string]bool
	bindings  bindings
}

func weakenDefinitions(text []byte, split hybrid.Split) weakenedIR {
	w := weakener{split: split, alwaysInline: map[string]bool{}, resolvers: map[string]bool{}, bindings: bindings{}}
	for line := range bytes.Lines(text) {
		if match := irAlwaysInline.FindSubmatch(line); match != nil {
			w.alwaysInline[string(match[1])] = true
		}
		if !bytes.Contains(line, []byte(" ifunc ")) {
			continue
		}
		if match := irResolver.FindSubmatch(line); match != nil {
			w.resolvers[string(match[1])] = true
		}
	}
	out := make([]byte, 0, len(text)+len(text)/16)
	for line := range bytes.Lines(text) {
		out = append(out, w.edit(line)...)
	}
	return weakenedIR{out, w.bindings}
}

func (w weakener) edit(line []byte) []byte {
	if match := irFunction.FindSubmatch(line); match != nil {
		return w.editFunction(line, string(match[2]), string(match[1]))
	}
	if match := irVariable.FindSubmatch(line); match != nil && string(match[3]) == "global" {
		name, linkage := string(match[1]), string(match[2])
		return w.relink(line, len("@ = ")+len(name), name, linkage, weakVariable[linkage])
	}
	return line
}

func (w weakener) editFunction(line []byte, name, linkage string) []byte {
	group := irAttributes.FindSubmatchIndex(line)
	switch {
	case linkage != "" && group != nil && w.alwaysInline[string(line[group[2]:group[3]])]:
		return line
	case bytes.Contains(line, []byte(` section ".text.startup"`)): // initialisers stay with their data
		return line
	case w.resolvers[name]:
		return w.relink(line, len("define "), name, linkage, weakFunction[hybrid.Functions][linkage])
	case linkage == "available_externally" && w.split == hybrid.Functions && group != nil:
		// Another file has the definition, so the call must stay.
		return slices.Concat(line[:group[2]], []byte("noinline "), line[group[2]:])
	}
	return w.relink(line, len("define "), name, linkage, weakFunction[w.split][linkage])
}

// relink replaces the linkage that stands at an offset of the line, if there is a weak one for it.
func (w weakener) relink(line []byte, at int, name, linkage, weak string) []byte {
	if weak == "" {
		return line
	}
	if binding, ok := ownBinding[linkage]; ok {
		w.bindings[symbolOf(name)] = binding
	}
	return slices.Concat(line[:at], []byte(weak+" "), line[at+len(linkage):])
}

// symbolOf undoes the quoting of a name. A leading \01 marks one that the source gave in assembly.
func symbolOf(name string) string {
	name = irEscape.ReplaceAllStringFunc(strings.Trim(name, `"`), func(escape string) string {
		char, _ := hex.DecodeString(escape[1:]) // the pattern has checked it
		return string(char)
	})
	return strings.TrimPrefix(name, "\x01")
}
