// This file writes the one input of the external assembler. asm.go has the method.

package compile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
)

// statements splits asm into its statements and the separators between them.
func statements(text, comment string) (pieces []string) {
	start := 0
	inString, inComment := false, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n', c == ';' && !inString && !inComment:
			pieces = append(pieces, text[start:i], text[i:i+1])
			start = i + 1
			inString, inComment = false, false
		case c == '\\' && inString:
			i++
		case c == '"':
			inString = !inString
		case !inString && (strings.HasPrefix(text[i:], comment) || c == '#' && strings.TrimSpace(text[start:i]) == ""):
			inComment = true
		}
	}
	return append(pieces, text[start:])
}

// cutDirective splits a statement, less any comment, after its first word.
func cutDirective(statement, comment string) (directive, operands string) {
	statement, _, _ = strings.Cut(statement, comment)
	statement = strings.TrimSpace(statement)
	if end := strings.IndexAny(statement, " \t"); end >= 0 {
		return statement[:end], statement[end+1:]
	}
	return statement, ""
}

// assemblyText is all the module's asm as one file. It fills in the maps of a.
func (j *job) assemblyText(a *assembly) (text []byte) {
	if hasStatements(j.module.Asm) {
		text = fmt.Appendf(text, "# 1 \"module asm\"\n%s\n%s\n", j.module.Asm, j.target.Syntax.Default)
	}
	for i := range j.functions {
		f := &j.functions[i]
		if !awaitsAssembler(f) {
			continue
		}
		for index, snippet := range f.asm.texts {
			name := snippetSection + strconv.Itoa(len(a.owners))
			a.owners[name] = snippetOwner{f, index}
			text = j.appendSnippet(text, f.id, name, snippet)
		}
	}
	if len(text) == 0 {
		return nil
	}
	standIns := j.defineStandIns(a, string(text))
	return slices.Concat([]byte(j.target.Syntax.Opening), standIns, text)
}

// appendSnippet appends a function's snippet, in a section of its own.
func (j *job) appendSnippet(text []byte, function ir.GlobalID, section, snippet string) []byte {
	enter := ".section " + section + `,"ax",%progbits`
	// The section flag "?" asks for the function's group.
	if comdat := j.module.Globals[function].Comdat; comdat != 0 && strings.Contains(snippet, "?") {
		enter = fmt.Sprintf(`.section %s,"axG",%%progbits,%s%d,comdat`, section, standInGroup, comdat)
	}
	hasOwnFrame := strings.Contains(snippet, ".cfi_startproc")
	hasSubsections := false
	syntax := &j.target.Syntax
	pieces := statements(snippet, syntax.Comment)
	for i, statement := range pieces {
		switch directive, operands := cutDirective(statement, syntax.Comment); {
		case directive == ".text" && operands == "", directive == ".section" && operands == ".text":
			// The snippet means to return to the function's section.
			pieces[i] = enter
		case directive == ".subsection":
			hasSubsections = true
		case strings.HasPrefix(directive, ".cfi_") && !hasOwnFrame:
			// The unwinder finds the frame from its pointer, whatever the snippet does to the stack.
			pieces[i] = ""
			if directive != ".cfi_adjust_cfa_offset" {
				j.module.Warnings.Add("the .cfi_ directives of inline asm are left out")
			}
		}
	}
	snippet = strings.Join(pieces, "")
	text = fmt.Appendf(text, "%s\n.L%s:\n", enter, section)
	// The line marker makes the assembler's messages name the function.
	text = fmt.Appendf(text, "# 1 %q\n%s\n", "function "+j.sourceName(function), snippet)
	// The subtraction fails if the snippet leaves the code that follows it in another section.
	text = fmt.Appendf(text, ".skip (.-.L%s)&0\n", section)
	if syntax.Literals != "" && strings.Contains(snippet, "=") {
		// The assembler would put those at the end of the section, where control runs into them.
		end := ".L" + section + ".literals"
		text = fmt.Appendf(text, "%s %s\n%s\n%s:\n", syntax.Jump, end, syntax.Literals, end)
	}
	if hasSubsections {
		// Subsections land right after the snippet, not after the function, so jump over them.
		const lastSubsection = 8191
		end := ".L" + section + ".end"
		text = fmt.Appendf(text, "%s %s\n.subsection %d\n%s:\n", syntax.Jump, end, lastSubsection, end)
	}
	return text
}

// defineStandIns defines a label for each of the module's definitions that the text gives another
// name, a version or a binding. The assembler would drop those directives for an undefined symbol.
func (j *job) defineStandIns(a *assembly, text string) (labels []byte) {
	named := a.scanDirectives(text, j.target.Syntax.Comment)
	for i := range j.module.Globals {
		id := ir.GlobalID(i)
		g := &j.module.Globals[i]
		if !g.Defined || g.Linkage == ir.Private || !named[j.sourceName(id)] {
			continue
		}
		section := standInSection + strconv.Itoa(i)
		name := object.QuoteName(j.sourceName(id))
		a.standIns[section] = id
		labels = fmt.Appendf(labels, ".pushsection %s,\"a\"\n%s:\n.popsection\n", section, name)
		// A version inherits the binding.
		if g.Linkage == ir.Weak {
			labels = fmt.Appendf(labels, ".weak %s\n", name)
		} else if !g.Linkage.IsLocal() {
			labels = fmt.Appendf(labels, ".globl %s\n", name)
		}
	}
	return labels
}

// scanDirectives returns the names that .symver, .globl and assignments mention. It fills a.versioned.
func (a *assembly) scanDirectives(text, comment string) map[string]bool {
	unquote := func(name string) string { return strings.Trim(name, " \t\"") }
	isSeparator := func(c rune) bool { return strings.ContainsRune(" \t\",+-()", c) }
	named := map[string]bool{}
	for _, statement := range statements(text, comment) {
		directive, operands := cutDirective(statement, comment)
		switch directive {
		case ".symver":
			plain, rest, _ := strings.Cut(operands, ",")
			versioned, _, _ := strings.Cut(rest, ",")
			a.versioned[unquote(plain)] = strings.Replace(unquote(versioned), "@@@", "@", 1)
			operands = plain
		case ".set", ".equ", ".equiv", ".globl", ".global":
		default:
			_, operands, _ = strings.Cut(directive+" "+operands, "=")
		}
		for name := range strings.FieldsFuncSeq(operands, isSeparator) {
			named[name] = true
		}
	}
	return named
}
