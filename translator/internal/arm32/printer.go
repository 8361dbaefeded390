package arm32

import (
	"math/bits"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
	"example.com/sz/translator/internal/risc"
)

// instructionText spells an instruction.
func instructionText(in *mir.Inst) string {
	f := encodings[in.Op].form
	text := mnemonic(in)
	if f.syntax != "" {
		text += "\t"
	}
	for rest := f.syntax; rest != ""; {
		operand, isOperand := operandText(in, rest)
		switch {
		case isOperand:
			text, rest = text+operand, rest[2:]
		case rest[0] == '%':
			text, rest = text+extraText(in, f.extra), rest[1:]
		default:
			text, rest = text+rest[:1], rest[1:]
		}
	}
	return text
}

func mnemonic(in *mir.Inst) string {
	if isAccess(in.Op) {
		return accessOf(in).name
	}
	name := encodings[in.Op].name
	if isConditional(in.Op) {
		name = strings.Replace(name, "?", nzcv.Names[in.Cond()], 1)
	}
	if stem, isExclusive := strings.CutSuffix(name, "+"); isExclusive {
		return stem + exclusiveSizes[bits.TrailingZeros8(in.Size)].suffix
	}
	return strings.Replace(name, "*", [...]string{"f32", "f64"}[in.Size/8], 1)
}

// operandText spells the register that a form's syntax starts with, if it does.
func operandText(in *mir.Inst, syntax string) (text string, ok bool) {
	if len(syntax) < 2 || !strings.Contains("rsuDf", syntax[:1]) || !strings.Contains("d012", syntax[1:2]) {
		return "", false
	}
	r := in.Def
	if syntax[1] != 'd' {
		r = in.Use[syntax[1]-'0']
	}
	switch kind := syntax[0]; {
	case kind == 'u':
		return singleName(r, 1), true
	case kind == 's', kind == 'f' && in.Size == wordBytes:
		return singleName(r, 0), true
	}
	return regName(r), true
}

func immediateText(n int32) string { return "#" + strconv.Itoa(int(n)) }

func shiftText(kind int32, count uint8) string {
	if count == 0 {
		return ""
	}
	return ", " + [...]string{"lsl ", "lsr ", "asr ", "ror "}[kind] + immediateText(int32(count))
}

func extraText(in *mir.Inst, kind extra) string {
	switch {
	case kind == shifted:
		return shiftText(in.Imm(), in.Scale)
	case kind == bitField:
		return immediateText(in.Imm()) + ", " + immediateText(int32(in.Scale))
	case kind == floatBits:
		return "#" + strconv.FormatFloat(expandFloat(in.Imm()), 'e', 7, 64)
	case kind == memory:
		return memoryText(in)
	case kind != exclusive:
		return immediateText(in.Imm())
	case in.Size != 8:
		return ""
	case in.Op == opLoadExclusive:
		return ", " + regName(in.Def+1)
	}
	return ", " + regName(in.Use[0]+1)
}

func memoryText(in *mir.Inst) string {
	base := "[" + regName(in.Use[1])
	switch {
	case in.Use[2] != 0:
		return base + ", " + regName(in.Use[2]) + shiftText(shiftLeft, in.Scale) + "]"
	case in.Mode == risc.PostIndexed:
		return base + "], " + immediateText(in.Disp())
	case in.Mode == risc.PreIndexed:
		return base + ", " + immediateText(in.Disp()) + "]!"
	case in.Disp() == 0:
		return base + "]"
	}
	return base + ", " + immediateText(in.Disp()) + "]"
}

func listText(regs mir.RegSet) string {
	var names []string
	for r := range regs.All {
		names = append(names, regName(r))
	}
	return "{" + strings.Join(names, ", ") + "}"
}
