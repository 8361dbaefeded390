package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The letters of the operands in each field, and of those that are vector registers.
const (
	regField   = "GV"
	rmField    = "EWRUMXOT"
	vvvvField  = "BH"
	vectorRegs = "VWUHLX"
)

// What the widths mean in package x86.
var (
	generalKinds = map[string]string{"b": "byteReg", "w": "wordReg", "d": "dwordReg", "q": "qwordReg"}
	vectorKinds  = map[string]string{"x": "vectorReg", "qq": "ymmReg"}
	sizings      = map[string]string{"y": "by64", "v": "byWidth", "bv": "withByte"}
	immediates   = map[string]string{"b": "imm8", "w": "imm16", "z": "immFull", "zb": "immFullOr8", "q": "imm64"}
	fixedBytes   = map[string]int{"b": 1, "w": 2, "d": 4, "q": 8, "dq": 16, "qq": 32}
	scaledBytes  = map[string]int{"x": 16, "h": 8, "f": 4, "e": 2}
)

var traitWords = []string{
	"pure", "tied", "commutes", "setsFlags", "readsFlags", "constrained", "calls", "branches", "unwinds",
	"noFallthrough", "traps",
}

// A literal is the fields of a struct in Go's syntax.
type literal []string

func (l *literal) set(field, value string) {
	if value != "" {
		*l = append(*l, field+": "+value)
	}
}

// encodingLiteral is the row as an x86.encoding. The compiler rejects a word that is no trait or quirk.
func (r *row) encodingLiteral() string {
	var l literal
	l.set("name", fmt.Sprintf("%q", r.mnemonic))
	r.setOpcode(&l)
	r.setOperands(&l)
	var forms []string
	for i, form := range []string{"legacy", "vex128", "vex256"} {
		if r.features[i] != "" {
			forms = append(forms, form)
		}
	}
	l.set("forms", strings.Join(forms, " | "))
	for _, word := range r.words {
		switch {
		case word == "pointerSized":
			l.set(word, "true")
		case word != "folds" && !slices.Contains(traitWords, word):
			l.set("quirk", word)
		}
	}
	l.set("traits", r.traits(r.features[0] == ""))
	return "{" + strings.Join(l, ", ") + "}"
}

func (r *row) setOpcode(l *literal) {
	if r.encoding == "-" {
		return
	}
	encoding, extension, _ := strings.Cut(r.encoding, "/")
	prefixes := strings.Split(strings.ToLower(encoding), ".")
	l.set("opcode", "0x"+prefixes[len(prefixes)-1])
	l.set("extension", extension)
	var mandatory, sizing string
	for _, prefix := range prefixes[:len(prefixes)-1] {
		switch {
		case prefix == "w":
			sizing = "always64"
		case prefix == "v1":
			sizing = "alwaysVEXW"
		case mandatory != "":
			sizing = "always16"
			fallthrough
		default:
			mandatory = "0x" + prefix
		}
	}
	for _, o := range r.operands {
		sizing = cmp.Or(sizing, sizings[o.width])
	}
	l.set("prefix", mandatory)
	l.set("sizing", sizing)
}

func (r *row) setOperands(l *literal) {
	l.set("layout", r.layout())
	l.set("vvvv", r.vvvvRole())
	for _, o := range r.operands {
		switch {
		case o.isIn(regField):
			l.set("reg", o.kind())
		case o.isIn(rmField):
			l.set("rm", o.kind())
			o.setAccess(l)
		case o.field == 'I':
			l.set("immediate", immediates[o.width])
		case o.field == 'L':
			l.set("immediate", "immRegister")
		}
	}
}

func (r *row) layout() string {
	switch reg, rm := r.find(regField), r.find(rmField); {
	case r.find("J") >= 0:
		return "branch"
	case r.find("O") >= 0:
		return "inOpcode"
	case rm < 0:
		return "bare"
	case reg < 0:
		return "extended"
	case reg < rm:
		return "toReg"
	}
	return "toRM"
}

func (r *row) vvvvRole() string {
	switch position := r.find(vvvvField); {
	case position < 0:
		return ""
	case position == 0:
		return "destination"
	case position == 2:
		return "lastSource"
	case r.has("tied") || r.layout() == "toRM":
		return "thirdRegister"
	}
	return "firstSource"
}

func (o operand) kind() string {
	switch {
	case o.isIn(vectorRegs):
		return cmp.Or(vectorKinds[o.width], "sseReg")
	case o.field == 'M':
		return ""
	case o.field == 'T':
		return "x87Reg"
	}
	return generalKinds[o.width]
}

// setAccess describes an r/m operand in memory.
func (o operand) setAccess(l *literal) {
	switch {
	case o.isIn("RUOT"):
		l.set("place", "onlyRegister")
		return
	case o.field == 'M':
		l.set("place", "onlyMemory")
	case o.field == 'X':
		l.set("place", "scattered")
		return
	}
	if n := o.memoryBytes(); n != 0 {
		l.set("memoryBytes", fmt.Sprint(n))
	}
	if scaledBytes[o.width] != 0 {
		l.set("memoryScales", "true")
	}
}

func (o operand) memoryBytes() int {
	return cmp.Or(fixedBytes[o.memoryWidth], fixedBytes[o.width], scaledBytes[o.width])
}

// traits is those of the legacy form, or of the VEX forms, which need neither a tied operand nor aligned memory.
func (r *row) traits(vex bool) string {
	var traits []string
	for _, word := range traitWords {
		if r.has(word) || word == "tied" && !vex && r.find("H") >= 0 {
			traits = append(traits, "mir."+capitalized(word))
		}
	}
	if r.has("folds") {
		if vex || r.operands[r.find(rmField)].memoryBytes() < 16 {
			traits = append(traits, "mir.TakesMemory")
		} else {
			traits = append(traits, "mir.TakesVector")
		}
	}
	return strings.Join(traits, " | ")
}
