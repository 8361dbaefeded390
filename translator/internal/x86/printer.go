package x86

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
)

// This file writes instructions in AT&T syntax.

// disp32Prefix keeps an assembler from shortening a branch, which would make the offsets in our tables wrong.
const disp32Prefix = "{disp32} "

func (a *assembler) globalText(in *mir.Inst, modifier string) string {
	return object.WithOffset(object.QuoteName(a.globalName(in.Global()))+modifier, int64(in.Disp()))
}

// instruction is the text of an instruction that was assembled to so many bytes.
func (a *assembler) instruction(in *mir.Inst, length uint32) string {
	e := &encodings[in.Op]
	name := e.name
	if e.quirk == conditional {
		name += conditionNames[in.Cond()]
	}
	switch suffixes := [...]string{1: "b", 2: "w", 4: "l", 8: "q"}; {
	case in.Op == opCmpxchgPair:
		name += strconv.Itoa(2*int(in.Size)) + "b"
	case e.pointerSized:
		name += suffixes[a.wordBytes]
	case e.sizing >= by64:
		name += suffixes[in.Size]
	}
	if e.usesVEX(a.vex) {
		name = vexMnemonic(name, in, e)
	}
	if e.layout == branch && in.Op != opCall && length > shortLength {
		name = disp32Prefix + name
	}
	if operands := a.operands(in, e); len(operands) > 0 {
		return "\t" + name + "\t" + strings.Join(operands, ", ")
	}
	return "\t" + name
}

func vexMnemonic(name string, in *mir.Inst, e *encoding) string {
	if e.forms&legacy != 0 {
		name = "v" + name
	}
	switch inRegister := in.Mode == mir.NoMemory; {
	case e.quirk == swappable && inRegister && isUpperReg(in.Use[1]):
		return "{vex3} " + name
	case e.quirk == alsoEVEX:
		return "{vex} " + name
	case e.quirk == narrows && !inRegister:
		return name + regName(xmm0, in.Size)[:1]
	}
	return name
}

// operands lists an instruction's operands in AT&T's order, with the destination last.
func (a *assembler) operands(in *mir.Inst, e *encoding) (operands []string) {
	switch {
	case e.immediate == imm16:
		return []string{"$" + strconv.Itoa(int(in.Imm()))}
	case e.layout == bare:
		return nil
	case e.layout == branch && in.Mode == mir.AtGlobal:
		return []string{a.globalText(in, a.callRelocation(in).modifier)}
	case e.layout == branch:
		return []string{a.LabelName(in.Label())}
	}
	reg, rm := e.operands(in)
	var vvvv mir.Reg
	if e.usesVEX(a.vex) {
		reg, vvvv, rm = e.vexOperands(in)
	}
	switch {
	case in.Mode != mir.NoMemory:
		operands = []string{a.addressText(in)}
	case e.pointerSized:
		operands = []string{"%" + regName(rm, a.wordBytes)}
	default:
		operands = []string{"%" + regName(rm, e.rm.size(in))}
	}
	if e.quirk == indirect {
		operands[0] = "*" + operands[0]
	}
	if e.layout == toReg || e.layout == toRM {
		operands = append(operands, "%"+regName(reg, e.reg.size(in)))
		if e.layout == toRM {
			slices.Reverse(operands)
		}
	}
	switch {
	case vvvv == 0:
	case e.vvvv == destination:
		operands = append(operands, "%"+regName(vvvv, e.rm.size(in)))
	case e.vvvv == lastSource:
		operands = slices.Insert(operands, 0, "%"+regName(vvvv, e.reg.size(in)))
	default:
		operands = slices.Insert(operands, 1, "%"+regName(vvvv, e.reg.size(in)))
	}
	switch {
	case e.immediate == immRegister:
		return append([]string{"%" + regName(in.Use[2], e.reg.size(in))}, operands...)
	case in.Op == opFcmovne:
		return append(operands, "%st")
	case e.quirk == shiftByCL:
		return append([]string{"%cl"}, operands...)
	case e.immediate == imm64:
		return append([]string{"$" + strconv.FormatInt(in.Imm64(), 10)}, operands...)
	case e.immediate != noImmediate:
		return append([]string{"$" + strconv.Itoa(int(int32(e.immediateOf(in))))}, operands...)
	}
	return operands
}

func (a *assembler) addressText(in *mir.Inst) string {
	displacement := ""
	switch in.Mode {
	case mir.AtRegister:
		if in.Disp() != 0 {
			displacement = strconv.Itoa(int(in.Disp()))
		}
	case mir.AtLabel:
		displacement = a.LabelName(in.Label())
		if a.is32 {
			displacement += "-" + a.LabelName(a.picBase)
		}
		displacement = object.WithOffset(displacement, int64(in.Disp()))
	case atTCB:
		return a.threadSegment().name + strconv.Itoa(int(in.Disp()))
	default:
		displacement = a.globalText(in, a.relocation(in.Mode).modifier)
	}
	if in.Use[1] == 0 {
		return displacement + "(%rip)"
	}
	base := regName(in.Use[1], a.wordBytes)
	e := &encodings[in.Op]
	if in.Use[2] == 0 || e.hasThirdRegister() {
		return fmt.Sprintf("%s(%%%s)", displacement, base)
	}
	index := regName(in.Use[2], a.wordBytes)
	if e.place == scattered {
		index = regName(in.Use[2], e.rm.size(in))
	}
	return fmt.Sprintf("%s(%%%s,%%%s,%d)", displacement, base, index, 1<<in.Scale)
}
