package aarch64

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/risc"
)

// This file writes instructions as assembly text.

func (a *assembler) symbolText(r relocation, id ir.GlobalID, disp int32) string {
	return r.modifier + object.WithOffset(object.QuoteName(a.globalName(id)), int64(disp))
}

// instruction is the text of a real instruction.
func (a *assembler) instruction(in *mir.Inst) string {
	e := encodingOf(in.Op)
	f := &forms[e.form]
	name := e.name
	switch {
	case f.registers == memoryAccess:
		return a.accessText(in, e)
	case f.immediate == bitRange:
		return bitfieldText(in)
	case f.immediate == ordering:
		name += [...]string{"", "l", "a", "al"}[in.Imm()]
	case in.Scale != 0 && strings.Contains(f.syntax, "H"):
		name += "2"
	}
	if f.sizing == accessSize {
		name += sizeSuffixes[in.Size]
	}
	syntax := strings.TrimSpace(name + "\t" + f.syntax)
	var text strings.Builder
	for syntax != "" {
		if isPlaceholder(syntax[0]) {
			text.WriteString(e.operandText(in, syntax[0], syntax[1]))
			syntax = syntax[2:]
		} else {
			text.WriteByte(syntax[0])
			syntax = syntax[1:]
		}
	}
	return text.String()
}

// operandText spells a placeholder of a form's syntax.
func (e *encoding) operandText(in *mir.Inst, spelling, field byte) string {
	if field == 'i' {
		return e.immediateText(in)
	}
	d, n, m, a := e.fields(in)
	r := [...]mir.Reg{'d': d, 'n': n, 'm': m, 'a': a}[field]
	switch spelling {
	case 'R', 'F':
		return regName(r, in.Size)
	case 'X':
		return regName(r, 8)
	case 'W':
		return regName(r, 4)
	case 'J', 'K':
		return regName(r, uint8(in.Imm()))
	case 'G':
		return regName(r, 2*in.Size)
	case 'V':
		return vectorName(r, in.Size, 16)
	case 'B':
		return vectorName(r, 1, 16)
	case 'L':
		return vectorName(r, 2*in.Size, 16)
	case 'H':
		return vectorName(r, in.Size, 8<<in.Scale)
	case 'E':
		return fmt.Sprintf("%s[%d]", vectorName(r, in.Size, 0), in.Imm())
	case 'Z':
		return fmt.Sprintf("%s[%d]", vectorName(r, in.Size, 0), in.Scale)
	case 'T':
		return rowText(in, 16>>in.Scale)
	}
	return fmt.Sprintf("%s[%d]", rowText(in, 0), in.Scale)
}

// vectorName is the name of so many bytes of a vector, or if that is zero of one of its lanes.
func vectorName(r mir.Reg, laneBytes, bytes uint8) string {
	lanes := ""
	if bytes != 0 {
		lanes = strconv.Itoa(int(bytes / laneBytes))
	}
	return fmt.Sprintf("v%d.%s%c", number(r), lanes, sizeLetters[log2(laneBytes)])
}

func rowText(in *mir.Inst, bytes uint8) string {
	var names []string
	for i := range mir.Reg(in.Imm()) {
		names = append(names, vectorName(firstInRow+i, in.Size, bytes))
	}
	return "{" + strings.Join(names, ", ") + "}"
}

func (e *encoding) immediateText(in *mir.Inst) string {
	imm := in.Imm()
	switch forms[e.form].immediate {
	case shiftOperand:
		if in.Scale == 0 && imm == shiftedLeft {
			return ""
		}
		return fmt.Sprintf(", %s #%d", shiftNames[imm], in.Scale)
	case extension3:
		return fmt.Sprintf("%s, %s #%d", regName(in.Use[1], 1<<(imm&3)), extensionNames[imm], in.Scale)
	case bitPattern:
		return fmt.Sprintf("#%#x", uint64(in.Imm64())&ir.LowBits(8*int(in.Size)))
	case halfword:
		if in.Scale != 0 {
			return fmt.Sprintf("#%d, lsl #%d", imm, 16*in.Scale)
		}
	case condition4:
		return nzcv.Names[in.Cond()]
	case flagsElse:
		text := fmt.Sprintf("#%d, %s", in.Scale, nzcv.Names[in.Cond()])
		if e.form == chained {
			return text
		}
		return fmt.Sprintf("#%d, %s", imm, text)
	case float8:
		return fmt.Sprintf("#%.8f", decodeFloat(imm))
	}
	return fmt.Sprint("#", imm)
}

// bitfieldText spells a move of a bitfield as a shift, an extraction or an insertion.
func bitfieldText(in *mir.Inst) string {
	registers := regName(in.Def, in.Size) + ", " + regName(in.Use[0], in.Size)
	switch f := fieldOf(in); {
	case f.IsShiftLeft(in.Size) && !f.Signed:
		return fmt.Sprintf("lsl\t%s, #%d", registers, f.To)
	case f.IsShiftRight(in.Size):
		return fmt.Sprintf("%s\t%s, #%d", shiftNames[rightShift(f)], registers, f.From)
	case f.To == 0:
		return fmt.Sprintf("%sx\t%s, #%d, #%d", encodings[in.Op].name, registers, f.From, f.Width)
	default:
		return fmt.Sprintf("%siz\t%s, #%d, #%d", encodings[in.Op].name, registers, f.To, f.Width)
	}
}

func (a *assembler) accessText(in *mir.Inst, e *encoding) string {
	r := risc.Transferred(in)
	if e.form == pair {
		registers := regName(r, in.Size) + ", " + regName(in.Use[2], in.Size)
		return e.name + "\t" + registers + ", " + a.addressText(in, zeroReg)
	}
	name := e.name + "r"
	if in.Mode == mir.AtRegister && in.Use[2] == 0 && !fitsScaled(in.Disp(), in.Size) {
		name = e.name + "ur"
	}
	size := in.Size
	switch in.Op {
	case opLoad, opStore:
		name += sizeSuffixes[size]
	case opLoadSigned4, opLoadSigned8:
		name += "s" + "bhw"[log2(size):][:1]
		size = 4 << (in.Op - opLoadSigned4)
	}
	return name + "\t" + regName(r, size) + ", " + a.addressText(in, in.Use[2])
}

func (a *assembler) addressText(in *mir.Inst, index mir.Reg) string {
	base := regName(in.Use[1], 8)
	switch {
	case isSymbolic(in.Mode):
		return fmt.Sprintf("[%s, %s]", base, a.symbolText(symbolModes[in.Mode].load, in.Global(), in.Disp()))
	case in.Mode == risc.PreIndexed:
		return fmt.Sprintf("[%s, #%d]!", base, in.Disp())
	case in.Mode == risc.PostIndexed:
		return fmt.Sprintf("[%s], #%d", base, in.Disp())
	case index == 0 && in.Disp() == 0:
		return "[" + base + "]"
	case index == 0:
		return fmt.Sprintf("[%s, #%d]", base, in.Disp())
	case in.Mode == mir.AtRegister && in.Scale == 0:
		return fmt.Sprintf("[%s, %s]", base, regName(index, 8))
	case in.Mode == mir.AtRegister:
		return fmt.Sprintf("[%s, %s, lsl #%d]", base, regName(index, 8), in.Scale)
	case in.Scale == 0:
		return fmt.Sprintf("[%s, %s, %s]", base, regName(index, 4), extensionNames[indexExtension(in.Mode)])
	}
	return fmt.Sprintf("[%s, %s, %s #%d]", base, regName(index, 4), extensionNames[indexExtension(in.Mode)], in.Scale)
}

// branchText is a branch with a given condition, up to its label.
func branchText(in *mir.Inst, c condition) string {
	switch test := [...]string{"z", "nz"}[c&1]; {
	case c < ifZero:
		return "\tb." + nzcv.Names[c] + "\t"
	case c < ifBitClear:
		return fmt.Sprintf("\tcb%s\t%s, ", test, regName(in.Use[0], in.Size))
	default:
		return fmt.Sprintf("\ttb%s\t%s, #%d, ", test, regName(in.Use[0], 4<<(in.Scale/32)), in.Scale)
	}
}

func wholeRegName(r mir.Reg) string { return regName(r, 8) }

// regName is the name of a register that holds a scalar of so many bytes.
func regName(r mir.Reg, size uint8) string {
	width := "w"
	if size == 8 {
		width = "x"
	}
	switch {
	case isVector(r):
		width = sizeLetters[log2(size):][:1]
	case r == sp:
		return strings.TrimPrefix(width+"sp", "x")
	case r == zeroReg:
		return width + "zr"
	}
	return width + strconv.Itoa(int(number(r)))
}
