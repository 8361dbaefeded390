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

// expandTemplate fills the operands into the text of inline asm.
func (s *selector) expandTemplate(asm *ir.InlineAsm, st *asmStatement) string {
	var out strings.Builder
	// Within "$( a $| b $)", only the variant for the dialect is kept.
	variant, wanted := -1, 0
	if asm.Intel {
		wanted = 1
	}
	for rest := asm.Text; rest != ""; {
		text, escape, found := strings.Cut(rest, "$")
		rest = ""
		if found {
			escape, rest = cutEscape(escape)
		}
		isKept := variant < 0 || variant == wanted
		switch escape {
		case "":
		case "(":
			variant = 0
		case "|":
			variant++
		case ")":
			variant = -1
		default:
			operand := s.expandEscape(escape, st, asm.Intel)
			if strings.HasPrefix(operand, "(") && strings.HasSuffix(strings.TrimSpace(text), "+") {
				text += "0" // "4+%0" counts on a displacement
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
	n := max(len(text)-len(strings.TrimLeft(text, "0123456789")), min(len(text), 1))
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
	case o.place == atBlock:
		return target.LabelPlaceholder + strconv.Itoa(o.number) + "_" + strconv.Itoa(int(s.f.ID))
	case o.place == inX87:
		return fmt.Sprintf("%sst(%d)", percent, o.number)
	case o.place == inText:
		return s.constantText(&s.f.Insts[o.value], modifier, intel)
	case o.place == inMemory && o.reg == 0:
		return s.fixedText(o.fixed, modifier, intel)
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

type slotUse struct {
	snippet uint32
	slot    mir.SlotID
}

func (s *selector) fixedText(at address, modifier string, intel bool) string {
	base, symbol := "rip", target.GlobalPlaceholder
	if at.mode == mir.AtSlot {
		base, symbol = regName(rbp, s.wordBytes), slotSymbol
		s.slotUses = append(s.slotUses, slotUse{uint32(len(s.snippets)), mir.SlotID(at.ref)})
	}
	return memoryText(base, "+"+object.WithOffset(symbol+strconv.Itoa(int(at.ref)), int64(at.disp)), modifier, intel)
}

// Snippets implements target.Backend.
func (b *backend) Snippets() []string {
	if len(b.slotUses) == 0 {
		return b.snippets
	}
	b.emitter.code, b.emitter.selection = b.out, &b.selection
	b.emitter.layOutFrame()
	texts := slices.Clone(b.snippets)
	for _, use := range b.slotUses {
		texts[use.snippet] = fmt.Sprintf(".set %s%d,%d;%s", slotSymbol, use.slot, b.out.Slots[use.slot].Offset, texts[use.snippet])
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
	case "t", "g":
		if isSSE(o.reg) {
			return percent + map[string]string{"t": "y", "g": "z"}[modifier] + regName(o.reg, size)[1:]
		}
	case "A":
		return "*" + percent + regName(o.reg, size)
	}
	return percent + regName(o.reg, size)
}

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
