package mips32

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/mir"
)

// instructionText spells an instruction. symbol, if it is not empty, stands for its immediate or displacement.
func instructionText(in *mir.Inst, symbol string) string {
	e := &encodings[in.Op]
	var text strings.Builder
	text.WriteString(mnemonic(in))
	operands, literal, _ := strings.Cut(e.form.syntax, "'")
	if operands != "" {
		text.WriteByte('\t')
	}
	for _, c := range operands {
		switch c {
		case 'd':
			text.WriteString(regName(in.Def))
		case '0', '1', '2':
			text.WriteString(regName(in.Use[c-'0']))
		case 'z':
			text.WriteString(regName(zeroReg))
		case 'i':
			text.WriteString(cmp.Or(symbol, strconv.Itoa(int(in.Imm()))))
		case 'w':
			text.WriteString(strconv.Itoa(int(in.Scale)))
		case 'm':
			text.WriteString(cmp.Or(symbol, strconv.Itoa(int(in.Disp()))) + "(" + regName(in.Use[1]) + ")")
		case 'o':
			text.WriteByte('0')
		default:
			text.WriteRune(c)
		}
	}
	return text.String() + literal
}

func mnemonic(in *mir.Inst) string {
	if isAccess(in.Op) {
		return accessOf(in).name
	}
	name := strings.Replace(encodings[in.Op].name, "?", [...]string{"s", "d"}[in.Size/8], 1)
	if in.Op == opFcmp {
		return strings.Replace(name, "!", floatConditions[in.Imm()], 1)
	}
	return name
}

// branchText spells a branch.
func branchText(c condition, first, second mir.Reg, label string) string {
	text := "\t" + branches[c].name + "\t"
	switch {
	case c == ifEqual && first|second == zeroReg:
		return "\tb\t" + label
	case c <= ifNotEqual:
		text += regName(first) + ", " + regName(second) + ", "
	case c < ifFalse:
		text += regName(first) + ", "
	}
	return text + label
}

// respell is object.Machine.Respell. It knows the instructions that add or load with a symbol's part.
func respell(code []byte, kind uint32, target string) string {
	modifier, isKnown := modifiers[elf.R_MIPS(kind)]
	in, isDecoded := decodeImmediate(binary.LittleEndian.Uint32(code))
	if !isKnown || !isDecoded {
		return ""
	}
	return ".set push; .set noat; " + instructionText(&in, modifier+"("+target+")") + "; .set pop"
}

// decodeImmediate finds the operation and the registers of an instruction that has an immediate of 16 bits.
func decodeImmediate(code uint32) (in mir.Inst, ok bool) {
	base, r := mir.Reg(code/rs&31), mir.Reg(code/rt&31)
	for op := opAddiu; op <= opLui; op++ {
		if encodings[op].bits>>26 == code>>26 {
			return instruction(op, r, base, 0, 0), true
		}
	}
	for op := opLoad; op <= opStoreFloat; op++ {
		for log, a := range accesses[op] {
			if a.name == "" || a.opcode != code>>26 {
				continue
			}
			if op == opLoadFloat || op == opStoreFloat {
				r += f0
			}
			in = wordAccess(op, r, mir.Based(base))
			in.Size = 1 << log
			return in, true
		}
	}
	return in, false
}
