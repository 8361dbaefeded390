package x86

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/inlineasm"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
)

// expandTemplate is the text of a statement, with its operands filled in.
func (s *selector) expandTemplate(st *inlineasm.Statement) string {
	intel := st.Asm.Intel
	text := st.Expand(syntax.Comment, func(before string, o *inlineasm.Operand, modifier string) string {
		operand := s.operandText(o, modifier, intel)
		if strings.HasPrefix(operand, "(") && strings.HasSuffix(strings.TrimSpace(before), "+") {
			return "0" + operand // "4+%0" needs a displacement to add to
		}
		return operand
	})
	if intel && strings.TrimSpace(text) != "" {
		return ".intel_syntax noprefix\n" + text + "\n.att_syntax"
	}
	return text
}

func (s *selector) operandText(o *inlineasm.Operand, modifier string, intel bool) string {
	percent := "%"
	if intel || modifier == "V" {
		percent = ""
	}
	switch {
	case o.Place == inlineasm.OnRegStack:
		return fmt.Sprintf("%sst(%d)", percent, o.Depth)
	case o.Place == inlineasm.AsImmediate:
		return s.constantText(&s.F.Insts[o.Value], modifier, intel)
	case o.Place == inlineasm.InMemory && o.Reg == 0:
		return s.frameOrGlobalText(o.Memory, modifier, intel)
	case o.Place == inlineasm.InMemory || modifier == "a":
		return memoryText(regName(o.Reg, s.wordBytes), "", modifier, intel)
	case o.Place == inlineasm.InReg:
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
func (s *selector) frameOrGlobalText(at mir.Address, modifier string, intel bool) string {
	base := "rip"
	var symbol string
	if at.Mode == mir.AtSlot {
		base = regName(rbp, s.wordBytes)
		symbol = slotSymbol + strconv.Itoa(int(at.Slot()))
		s.slotUses = append(s.slotUses, slotUse{snippet: uint32(len(s.SnippetTexts)), slot: at.Slot()})
	} else {
		symbol = inlineasm.GlobalText(at.Global())
	}
	return memoryText(base, "+"+object.WithOffset(symbol, int64(at.Disp)), modifier, intel)
}

// Snippets implements target.Backend. It defines the symbol of each slot in front of the text that names it.
func (b *backend) Snippets() []string {
	if len(b.slotUses) == 0 {
		return b.SnippetTexts
	}
	b.emitter.code = b.Out
	b.emitter.Selection = &b.Selection
	b.emitter.layOutFrame()
	texts := slices.Clone(b.SnippetTexts)
	for _, use := range b.slotUses {
		definition := fmt.Sprintf(".set %s%d,%d;", slotSymbol, use.slot, b.Out.Slots[use.slot].Offset)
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
func (a *arch) registerText(o *inlineasm.Operand, percent, modifier string) string {
	size := min(lower.SizeOf(o.Type), a.wordBytes)
	switch modifier {
	case "b", "w", "k", "q":
		size = min(1<<strings.Index("bwkq", modifier), a.wordBytes)
	case "h":
		if o.Reg > rbx {
			ir.FailUnsupported("inline asm that wants the second byte of %s", regName(o.Reg, 8))
		}
		return percent + highByteName(o.Reg)
	case "t":
		if isSSE(o.Reg) {
			return percent + "ymm" + strconv.Itoa(int(hwEncoding(o.Reg)))
		}
	case "g":
		if isSSE(o.Reg) {
			return percent + "zmm" + strconv.Itoa(int(hwEncoding(o.Reg)))
		}
	case "":
		if isSSE(o.Reg) && isWide(o.Type) {
			return a.registerText(o, percent, "t")
		}
	case "A":
		return "*" + percent + regName(o.Reg, size)
	}
	return percent + regName(o.Reg, size)
}

// constantText is the text of an immediate operand. Some modifiers drop the marker before it.
func (s *selector) constantText(in *ir.Inst, modifier string, intel bool) string {
	var text, marker string
	if !intel {
		marker = "$"
	}
	switch {
	case in.Op == ir.Address:
		text = object.WithOffset(inlineasm.GlobalText(in.Global()), in.AddressOffset())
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
