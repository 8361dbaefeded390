package mips32

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/inlineasm"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file knows the constraints and the operand modifiers of inline asm, which are GCC's.

var plainCodes = strings.NewReplacer("^ZC", "m", "R", "m", "d", "r", "y", "r")

// PlainCodes implements risc.AsmSyntax.
func (*selector) PlainCodes(codes string) string {
	switch {
	case codes == "c":
		return "{$25}"
	case codes == "{$1}", codes == "{$at}":
		ir.FailUnsupported("inline asm with an operand in $at")
	case strings.HasPrefix(codes, "{"):
		return codes
	}
	return plainCodes.Replace(codes)
}

// RegNamed implements risc.AsmSyntax. An odd float is part of the even one before it.
func (*selector) RegNamed(name string) mir.Reg {
	name = strings.TrimPrefix(name, "$")
	digits, isFloat := strings.CutPrefix(name, "f")
	switch n, err := strconv.ParseUint(digits, 10, 5); {
	case err != nil:
		return mir.Reg(max(slices.Index(generalNames[:], name), 0))
	case isFloat:
		return f0 + mir.Reg(n&^1)
	default:
		return mir.Reg(n)
	}
}

// ConditionNamed implements risc.AsmSyntax. There are no flag outputs.
func (*selector) ConditionNamed(string) (c condition, ok bool) { return 0, false }

// VectorsFor implements risc.AsmSyntax.
func (*selector) VectorsFor(codes string) mir.RegSet {
	if strings.Contains(codes, "f") {
		return allFloats
	}
	return 0
}

// TakesConstant implements risc.AsmSyntax.
func (*selector) TakesConstant(codes string, in *ir.Inst) bool {
	n := int32(in.Signed())
	return strings.ContainsFunc(codes, func(code rune) bool {
		switch code {
		case 'I':
			return fitsSigned(n)
		case 'J':
			return n == 0
		case 'K':
			return in.Bits() <= 0xffff
		case 'L':
			return n&0xffff == 0
		case 'N':
			return n < 0 && fitsUnsigned(-n)
		case 'O':
			return n >= -1<<14 && n < 1<<14
		case 'P':
			return n > 0 && fitsUnsigned(n)
		}
		return false
	})
}

// OperandText implements risc.AsmSyntax. The modifier L names the low word of a pair, and D and M the high one.
func (*selector) OperandText(o *inlineasm.Operand, modifier string) string {
	isLow, isHigh := modifier == "" || modifier == "L" || modifier == "z", modifier == "D" || modifier == "M"
	switch {
	case o.Place == inlineasm.InMemory && isLow, modifier == "a":
		return "0(" + numberedName(o.Reg) + ")"
	case o.Place == inlineasm.InMemory && isHigh:
		return "4(" + numberedName(o.Reg) + ")"
	case isLow:
		return numberedName(o.Reg)
	case isHigh && o.High != 0:
		return numberedName(o.High)
	}
	return ""
}

// numberedName is how compilers spell a register in inline asm, whose macros may rely on that.
func numberedName(r mir.Reg) string {
	if isFloat(r) {
		return regName(r)
	}
	return "$" + strconv.Itoa(int(r))
}

// ConstantText implements risc.AsmSyntax.
func (*selector) ConstantText(n int64, _ *inlineasm.Operand, modifier string) string {
	switch {
	case modifier == "z" && n == 0:
		return "$0"
	case modifier == "X":
		return fmt.Sprintf("%#x", uint64(n))
	case modifier == "x":
		return fmt.Sprintf("%#x", uint16(n))
	case modifier == "m":
		n--
	case modifier == "y":
		n = int64(bits.TrailingZeros64(uint64(n)))
	}
	return strconv.FormatInt(n, 10)
}
