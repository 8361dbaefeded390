package inlineasm

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/target"
)

// An OperandText spells an operand with a modifier, which may be empty. before is the text since the last escape.
type OperandText func(before string, o *Operand, modifier string) string

// Expand substitutes the operands for the escapes, such as $0 and ${1:k}, in the statement's text. comment is
// what starts a comment in the target's assembly.
func (st *Statement) Expand(comment string, spell OperandText) string {
	var out strings.Builder
	// Within "$( a $| b $)", only the variant for the dialect is kept.
	const outside = -1
	variant := outside
	wanted := 0
	if st.Asm.Intel {
		wanted = 1
	}
	for rest := st.Asm.Text; rest != ""; {
		text, escape, found := strings.Cut(rest, "$")
		rest = ""
		if found {
			escape, rest = cutEscape(escape)
		}
		isKept := variant == outside || variant == wanted
		switch escape {
		case "":
		case "(":
			variant = 0
		case "|":
			variant++
		case ")":
			variant = outside
		case "$":
			text += "$"
		case ":uid":
			text += fmt.Sprintf("%d%06d", st.builder.F.ID+1, len(st.builder.SnippetTexts))
		case ":comment":
			text += comment
		case ":private":
			text += ".L"
		default:
			text += st.operandText(text, escape, spell)
		}
		if isKept {
			out.WriteString(text)
		}
	}
	return out.String()
}

// cutEscape splits what follows a dollar sign: a number, something in braces, or one character.
func cutEscape(text string) (escape, rest string) {
	if inner, isBraced := strings.CutPrefix(text, "{"); isBraced {
		escape, rest, _ = strings.Cut(inner, "}")
		return escape, rest
	}
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	n := min(max(digits, 1), len(text))
	return text[:n], text[n:]
}

func (st *Statement) operandText(before, escape string, spell OperandText) string {
	position, modifier, _ := strings.Cut(escape, ":")
	n, err := strconv.Atoi(position)
	if err != nil || n < 0 || n >= len(st.Operands) {
		ir.FailUnsupported("inline asm that names the operand %q, which it does not have", "$"+escape)
	}
	o := &st.Operands[n]
	if o.Place == AsLabel {
		return target.LabelPlaceholder + strconv.Itoa(int(o.label)) + "_" + strconv.Itoa(int(st.builder.F.ID))
	}
	return spell(before, o, modifier)
}

// GlobalText is what stands for a global in the text.
func GlobalText(id ir.GlobalID) string { return target.GlobalPlaceholder + strconv.Itoa(int(id)) }
