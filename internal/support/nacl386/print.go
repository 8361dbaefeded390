package nacl386

import (
	"fmt"
	"slices"
	"strings"
)

var (
	wordNames    = strings.Fields("ax cx dx bx sp bp si di")
	byteNames    = strings.Fields("al cl dl bl ah ch dh bh")
	segmentNames = strings.Fields("es cs ss ds fs gs seg6 seg7")
	addresses16  = strings.Fields("%bx,%si %bx,%di %bp,%si %bp,%di %si %di %bp %bx")
)

func generalName(number byte, width int) string {
	switch width {
	case 1:
		return byteNames[number]
	case 2:
		return wordNames[number]
	}
	return "e" + wordNames[number]
}

// Texts has the unit's instructions in AT&T's syntax. target stands for that of a direct jump or call.
func (u *Unit) Texts(target string) []string {
	if u.MaskLength == 0 {
		return []string{u.text(target)}
	}
	return []string{"and $-32,%" + generalName(u.modRM&7, 4), u.text(target)}
}

func (in *Inst) text(target string) string {
	var words, operands []string
	for _, prefix := range in.bytes[:in.prefixes] {
		isImplied := prefix == in.row.prefix || prefix == operandSize && in.row.hasVariableWidth() && !in.IsDirect()
		if !isImplied && (!isSegment(prefix) || !in.hasAddress()) {
			words = append(words, prefixNames[prefix])
		}
	}
	at := in.immediatesAt
	for _, operand := range in.row.operands {
		size := in.immediateSize(operand)
		switch operand[0] {
		case '_':
		case 'J':
			operands = append(operands, target)
		case 'O':
			operands = append(operands, in.segmentText()+number(in.signed(at, size)))
		case 'F':
			operands = append(operands, "$"+number(in.signed(at, size-2)), "$"+number(in.signed(at+size-2, 2)&0xffff))
		case 'I':
			value := in.signed(at, size)
			if operand == "Ib" {
				value &= 0xff
			}
			operands = append(operands, "$"+number(value))
		default:
			operands = append(operands, in.operandText(operand))
		}
		at += size
	}
	if in.IsIndirect() {
		operands[0] = "*" + operands[0]
	}
	slices.Reverse(operands)
	return strings.TrimSpace(strings.Join(append(words, in.Name()+in.suffix(), strings.Join(operands, ",")), " "))
}

func number(n int32) string {
	if -64 <= n && n <= 64 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%#x", n)
}

func (in *Inst) hasAddress() bool { return in.row.has("O") || in.row.hasModRM && in.isInMemory() }

// suffix gives the width, where no register shows it.
func (in *Inst) suffix() string {
	isNeeded := in.row.has("_") || in.row.has("E") && in.isInMemory() && !in.row.has("GVS") && !in.IsIndirect()
	if !isNeeded || in.vex.isPresent || strings.HasPrefix(in.row.name, "set") {
		return ""
	}
	return [...]string{1: "b", 2: "w", 4: "l"}[in.width(in.row.operands[0])]
}

func (in *Inst) operandText(operand string) string {
	if strings.IndexByte("EMWX", operand[0]) >= 0 && in.isInMemory() {
		return in.segmentText() + in.addressText()
	}
	return in.registerText(operand)
}

func (in *Inst) registerText(operand string) string {
	var n byte
	switch operand[0] {
	case '%':
		return operand
	case 'E', 'R', 'W', 'U', 'T':
		n = in.modRM & 7
	case 'G', 'V', 'S', 'C', 'D':
		n = in.modRM >> 3 & 7
	case 'B', 'H':
		n = in.vex.register
	case 'Z':
		n = byte(in.opcode & 7)
	case 'L':
		n = in.bytes[in.Length-1] >> 4 & 7
	}
	switch operand[0] {
	case 'E', 'R', 'G', 'B', 'Z', 'A':
		return "%" + generalName(n, in.width(operand))
	case 'T':
		return fmt.Sprintf("%%st(%d)", n)
	case 'S':
		return "%" + segmentNames[n]
	case 'C', 'D':
		return fmt.Sprintf("%%%sr%d", strings.ToLower(operand), n)
	}
	switch {
	case in.row.form == mmx || operand[1:] == "m":
		return fmt.Sprintf("%%mm%d", n)
	case in.vex.isWide && operand[1:] != "x":
		return fmt.Sprintf("%%ymm%d", n)
	}
	return fmt.Sprintf("%%xmm%d", n)
}

func (in *Inst) segmentText() (text string) {
	for _, prefix := range in.bytes[:in.prefixes] {
		if isSegment(prefix) {
			text += "%" + prefixNames[prefix] + ":"
		}
	}
	return text
}

func (in *Inst) addressText() string {
	const hasSIB, noIndex = 4, 4
	size := in.immediatesAt - in.displacementAt
	hasBase := in.modRM>>6 != 0 || size == 0
	var base, index string
	switch rm := in.modRM & 7; {
	case in.hasPrefix(addressSize):
		base = addresses16[rm]
	case rm != hasSIB:
		base = "%" + generalName(rm, 4)
	default:
		sib := in.bytes[in.modRMAt+1]
		base = "%" + generalName(sib&7, 4)
		if n := sib >> 3 & 7; in.row.has("X") {
			index = fmt.Sprintf(",%%xmm%d,%d", n, 1<<(sib>>6))
		} else if n != noIndex {
			index = fmt.Sprintf(",%%%s,%d", generalName(n, 4), 1<<(sib>>6))
		}
	}
	var text string
	if size > 0 {
		text = number(in.signed(in.displacementAt, size))
	}
	switch {
	case hasBase:
		return text + "(" + base + index + ")"
	case index != "":
		return text + "(" + index + ")"
	}
	return text
}
