package compile

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
)

// statements splits asm into its statements and the separators between them.
func statements(text string) (pieces []string) {
	start, inString, inComment := 0, false, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n', c == ';' && !inString && !inComment:
			pieces = append(pieces, text[start:i], text[i:i+1])
			start, inString, inComment = i+1, false, false
		case c == '\\' && inString:
			i++
		case c == '"':
			inString = !inString
		case c == '#' && !inString:
			inComment = true
		}
	}
	return append(pieces, text[start:])
}

// cutDirective splits a statement, less any comment, after its first word.
func cutDirective(statement string) (directive, operands string) {
	statement, _, _ = strings.Cut(statement, "#")
	statement = strings.TrimSpace(statement)
	if end := strings.IndexAny(statement, " \t"); end >= 0 {
		return statement[:end], statement[end+1:]
	}
	return statement, ""
}

// assemblyText is all the module's asm as one file. It notes in a what stands for what.
func (j *job) assemblyText(a *assembly) (text []byte) {
	if hasStatements(j.module.Asm) {
		text = fmt.Appendf(text, "# 1 \"module asm\"\n%s\n.att_syntax\n", j.module.Asm)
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
	return append(j.standIns(a, string(text)), text...)
}

func (j *job) appendSnippet(text []byte, function ir.GlobalID, section, snippet string) []byte {
	enter := ".section " + section + `,"ax",@progbits`
	// The section flag "?" asks for the function's group.
	if comdat := j.module.Globals[function].Comdat; comdat != 0 && strings.Contains(snippet, "?") {
		enter = fmt.Sprintf(`.section %s,"axG",@progbits,%s%d,comdat`, section, standInGroup, comdat)
	}
	hasOwnFrame, hasSubsections := strings.Contains(snippet, ".cfi_startproc"), false
	pieces := statements(snippet)
	for i, statement := range pieces {
		switch directive, operands := cutDirective(statement); {
		case directive == ".text" && operands == "", directive == ".section" && operands == ".text":
			// To its author, that is the function's section.
			pieces[i] = enter
		case directive == ".subsection":
			hasSubsections = true
		case strings.HasPrefix(directive, ".cfi_") && !hasOwnFrame:
			// The frame is found from rbp, whatever the snippet does to the stack.
			pieces[i] = ""
		}
	}
	snippet = strings.Join(pieces, "")
	// The line marker makes the assembler's messages name the function. The subtraction fails if
	// the snippet leaves the code that follows it in another section.
	text = fmt.Appendf(text, "%s\n.L%[2]s:\n# 1 %q\n%s\n.skip (.-.L%[2]s)&0\n", enter, section, "function "+j.sourceName(function), snippet)
	if hasSubsections {
		// They come right after the snippet, not after the function.
		const lastSubsection = 8191
		text = fmt.Appendf(text, "jmp .L%[1]s.end\n.subsection %d\n.L%[1]s.end:\n", section, lastSubsection)
	}
	return text
}

// standIns defines a label for each of the module's definitions that the text gives another name,
// a version or a binding. The assembler would drop those directives for an undefined symbol.
func (j *job) standIns(a *assembly, text string) (labels []byte) {
	named := map[string]bool{}
	for _, statement := range statements(text) {
		directive, operands := cutDirective(statement)
		switch directive {
		case ".symver":
			plain, rest, _ := strings.Cut(operands, ",")
			versioned, _, _ := strings.Cut(rest, ",")
			a.versioned[strings.Trim(plain, " \t\"")] = strings.Replace(strings.Trim(versioned, " \t\""), "@@@", "@", 1)
			operands = plain
		case ".set", ".equ", ".equiv", ".globl", ".global":
		default:
			_, operands, _ = strings.Cut(directive+" "+operands, "=")
		}
		for name := range strings.FieldsFuncSeq(operands, func(c rune) bool { return strings.ContainsRune(" \t\",+-()", c) }) {
			named[name] = true
		}
	}
	for i := range j.module.Globals {
		id, g := ir.GlobalID(i), &j.module.Globals[i]
		if !g.Defined || g.Linkage == ir.Private || !named[j.sourceName(id)] {
			continue
		}
		section, name := standInSection+strconv.Itoa(i), object.QuoteName(j.sourceName(id))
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
