package aarch64

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/inlineasm"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
)

// This file knows the constraints and the operand modifiers of inline asm, which are GCC's.

// PlainCodes implements risc.AsmSyntax.
func (*selector) PlainCodes(codes string) string { return codes }

// RegNamed implements risc.AsmSyntax.
func (*selector) RegNamed(name string) mir.Reg {
	digits := strings.TrimLeft(name, "xwvzqdshb")
	switch n, err := strconv.ParseUint(digits, 10, 5); {
	case name == "fp":
		return framePointer
	case name == "lr":
		return linkReg
	case err != nil || len(name) != len(digits)+1:
	case name[0] != 'x' && name[0] != 'w':
		return v0 + mir.Reg(n)
	case n < 31:
		return x0 + mir.Reg(n)
	}
	return 0
}

// ConditionNamed implements risc.AsmSyntax.
func (*selector) ConditionNamed(name string) (c condition, ok bool) { return nzcv.Named(name) }

// VectorsFor implements risc.AsmSyntax.
func (*selector) VectorsFor(codes string) mir.RegSet {
	switch {
	case strings.ContainsAny(codes, "wX"):
		return allVectors
	case strings.Contains(codes, "x"):
		return 0xffff << v0
	case strings.Contains(codes, "y"):
		return 0xff << v0
	}
	return 0
}

// TakesConstant implements risc.AsmSyntax.
func (*selector) TakesConstant(codes string, in *ir.Inst) bool {
	n := in.Signed()
	return strings.ContainsFunc(codes, func(code rune) bool {
		switch code {
		case 'I':
			return isArithmeticImm(n)
		case 'J':
			return isArithmeticImm(-n)
		case 'K':
			return isLogicalImm(in.Bits(), 4)
		case 'L':
			return isLogicalImm(in.Bits(), 8)
		case 'Z', 'z':
			return n == 0
		case 'M', 'N':
			return !strings.Contains(codes, "r") // the assembler checks that one move can make it
		}
		return false
	})
}

// OperandText implements risc.AsmSyntax.
func (*selector) OperandText(o *inlineasm.Operand, modifier string) string {
	switch size := strings.Index(sizeLetters, modifier); {
	case o.Place == inlineasm.InFlags:
	case o.Place == inlineasm.InMemory || modifier == "a":
		return "[" + regName(o.Reg, 8) + "]"
	case !isVector(o.Reg) && modifier == "w":
		return regName(o.Reg, 4)
	case !isVector(o.Reg) && (modifier == "" || modifier == "x"):
		return regName(o.Reg, 8)
	case isVector(o.Reg) && modifier == "":
		return fmt.Sprint("v", number(o.Reg))
	case isVector(o.Reg) && size >= 0:
		return regName(o.Reg, 1<<size)
	}
	return ""
}

// ConstantText implements risc.AsmSyntax.
func (*selector) ConstantText(n int64, o *inlineasm.Operand, modifier string) string {
	switch {
	case n == 0 && modifier == "w":
		return "wzr"
	case n == 0 && (modifier == "x" || modifier == "" && strings.Contains(o.Codes, "z")):
		return "xzr"
	}
	return strconv.FormatInt(n, 10)
}

// assembleSimple is risc.Machine.AssembleSimple.
func assembleSimple(words []string) (word uint32, ok bool) {
	if word, ok := simpleInstructions[strings.Join(words, " ")]; ok {
		return word, true
	}
	return assemblePrefetch(words)
}

// assemblePrefetch takes a statement such as "prfm pldl1keep, [x3]", which libraries write for want of an intrinsic.
func assemblePrefetch(words []string) (word uint32, ok bool) {
	if len(words) != 4 || words[0] != "prfm" || words[2] != "," {
		return 0, false
	}
	operation, ok := prefetchOperations[strings.ToLower(words[1])]
	base, _ := strconv.ParseUint(strings.Trim(words[3], "[x]"), 10, 5) // the comparison below rejects any other text
	isPlain := words[3] == "[x"+strconv.FormatUint(base, 10)+"]" && base < 31
	return encodingOf(opPrefetch).bits | uint32(base)<<5 | operation, ok && isPlain
}
