package x86

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
)

// expandTemplate substitutes the operands for the escapes, such as $0 and ${1:k}, in the text of inline asm.
func (s *selector) expandTemplate(asm *ir.InlineAsm, st *asmStatement) string {
	var out strings.Builder
	// Within "$( a $| b $)", only the variant for the dialect is kept.
	const outside = -1
	variant := outside
	wanted := 0
	if asm.Intel {
		wanted = 1
	}
	for rest := asm.Text; rest != ""; {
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
		default:
			operand := s.expandEscape(escape, st, asm.Intel)
			if strings.HasPrefix(operand, "(") && strings.HasSuffix(strings.TrimSpace(text), "+") {
				text += "0" // "4+%0" needs a displacement to add to
			}
			text += operand
		}
		if isKept {
			out.WriteString(text)
		}
	}
	if asm.Intel && strings.TrimSpace(out.String()) != "" {
		return ".intel_syntax noprefix\n" + out.String() + "\n.att_syntax"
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

func (s *selector) expandEscape(escape string, st *asmStatement, intel bool) string {
	switch escape {
	case "$":
		return "$"
	case ":uid":
		return fmt.Sprintf("%d%06d", s.f.ID+1, len(s.snippets))
	case ":comment":
		return "#"
	case ":private":
		return ".L"
	}
	position, modifier, _ := strings.Cut(escape, ":")
	n, err := strconv.Atoi(position)
	if err != nil || n < 0 || n >= len(st.operands) {
		ir.FailUnsupported("inline asm that names the operand %q, which it does not have", "$"+escape)
	}
	percent := "%"
	if intel || modifier == "V" {
		percent = ""
	}
	switch o := &st.operands[n]; {
	case o.place == asLabel:
		return target.LabelPlaceholder + strconv.Itoa(int(o.label)) + "_" + strconv.Itoa(int(s.f.ID))
	case o.place == inX87:
		return fmt.Sprintf("%sst(%d)", percent, o.x87Depth)
	case o.place == asImmediate:
		return s.constantText(&s.f.Insts[o.value], modifier, intel)
	case o.place == inMemory && o.reg == 0:
		return s.frameOrGlobalText(o.memory, modifier, intel)
	case o.place == inMemory || modifier == "a":
		return memoryText(regName(o.reg, s.wordBytes), "", modifier, intel)
	case o.place == inReg:
		return s.registerText(o, percent, modifier)
	}
	ir.FailUnsupported("inline asm that names a flag output in its text")
	return ""
}

// slotSymbol, with a number, stands for the offset of a slot until the frame is laid out.
const slotSymbol = ".L__sz_slot_"

// A slotUse is a slot that the text of a snippet names.
type slotUse struct {
	snippet uint32
	slot    mir.SlotID
}

// frameOrGlobalText is the text of a memory operand that needs no register of its own.
func (s *selector) frameOrGlobalText(at address, modifier string, intel bool) string {
	base := "rip"
	var symbol string
	if at.mode == mir.AtSlot {
		base = regName(rbp, s.wordBytes)
		symbol = slotSymbol + strconv.Itoa(int(at.slot()))
		s.slotUses = append(s.slotUses, slotUse{snippet: uint32(len(s.snippets)), slot: at.slot()})
	} else {
		symbol = target.GlobalPlaceholder + strconv.Itoa(int(at.global()))
	}
	return memoryText(base, "+"+object.WithOffset(symbol, int64(at.disp)), modifier, intel)
}

// Snippets implements target.Backend. It defines the symbol of each slot in front of the text that names it.
func (b *backend) Snippets() []string {
	if len(b.slotUses) == 0 {
		return b.snippets
	}
	b.emitter.code = b.out
	b.emitter.selection = &b.selection
	b.emitter.layOutFrame()
	texts := slices.Clone(b.snippets)
	for _, use := range b.slotUses {
		definition := fmt.Sprintf(".set %s%d,%d;", slotSymbol, use.slot, b.out.Slots[use.slot].Offset)
		texts[use.snippet] = definition + texts[use.snippet]
	}
	return texts
}

func memoryText(base, offset, modifier string, intel bool) string {
	if modifier == "H" {
		offset += "+8"
	}
	if intel {
		return "[" + base + offset + "]"
	}
	return offset + "(%" + base + ")"
}

// registerText is the name of an operand's register, at the width that a GCC operand modifier asks for.
func (a *arch) registerText(o *asmOperand, percent, modifier string) string {
	size := min(sizeOf(o.typ), a.wordBytes)
	switch modifier {
	case "b", "w", "k", "q":
		size = min(1<<strings.Index("bwkq", modifier), a.wordBytes)
	case "h":
		if o.reg > rbx {
			ir.FailUnsupported("inline asm that wants the second byte of %s", regName(o.reg, 8))
		}
		return percent + highByteName(o.reg)
	case "t":
		if isSSE(o.reg) {
			return percent + "ymm" + strconv.Itoa(int(hwEncoding(o.reg)))
		}
	case "g":
		if isSSE(o.reg) {
			return percent + "zmm" + strconv.Itoa(int(hwEncoding(o.reg)))
		}
	case "A":
		return "*" + percent + regName(o.reg, size)
	}
	return percent + regName(o.reg, size)
}

// constantText is the text of an immediate operand. Some modifiers drop the marker before it.
func (s *selector) constantText(in *ir.Inst, modifier string, intel bool) string {
	var text, marker string
	if !intel {
		marker = "$"
	}
	switch {
	case in.Op == ir.Address:
		text = object.WithOffset(target.GlobalPlaceholder+strconv.Itoa(int(in.Global())), in.AddressOffset())
		if intel {
			marker = "offset "
		}
		if modifier == "a" && !s.is32 {
			return text + "(%rip)"
		}
	case modifier == "n":
		text = strconv.FormatInt(-in.Signed(), 10)
	case in.Type == ir.I1:
		text = strconv.Itoa(int(in.Bits32()))
	default:
		text = strconv.FormatInt(in.Signed(), 10)
	}
	if modifier != "" && strings.Contains("acnlPp", modifier) {
		return text
	}
	return marker + text
}
