package arm32

import (
	"strconv"
	"strings"

	"example.com/sz/translator/internal/inlineasm"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
)

// This file knows the constraints and the operand modifiers of inline asm, which are GCC's.

var plainCodes = strings.NewReplacer("^Uv", "m", "^Uy", "m", "^Uq", "m", "^Um", "m", "^Ut", "m", "l", "r")

// PlainCodes implements risc.AsmSyntax.
func (*selector) PlainCodes(codes string) string {
	if !strings.HasPrefix(codes, "{") {
		return plainCodes.Replace(codes)
	}
	if kind, n := splitName(strings.Trim(codes, "{}")); kind == 's' && n%2 != 0 {
		ir.FailUnsupported("inline asm with an operand in %s", codes)
	}
	return codes
}

// splitName takes a name such as "r4" apart. The kind is zero for any other.
func splitName(name string) (kind byte, n mir.Reg) {
	if len(name) < 2 {
		return 0, 0
	}
	number, err := strconv.ParseUint(name[1:], 10, 5)
	if err != nil {
		return 0, 0
	}
	return name[0], mir.Reg(number)
}

var aliases = map[string]mir.Reg{"sb": r0 + 9, "sl": r0 + 10, "fp": fp, "ip": ip, "lr": lr}

// RegNamed implements risc.AsmSyntax. A float stands for its double, and a quad for the first of its two.
func (*selector) RegNamed(name string) mir.Reg {
	switch kind, n := splitName(name); {
	case kind == 'r' && (r0+n <= ip || r0+n == lr):
		return r0 + n
	case kind == 's':
		return d0 + n/2
	case kind == 'd' && n < 16:
		return d0 + n
	case kind == 'd':
		return d0 + n&^1
	case kind == 'q' && n < 16:
		return d0 + 2*n
	}
	return aliases[name]
}

// secondOfQuad is risc.Machine.AlsoClobbered.
func secondOfQuad(name string) mir.RegSet {
	if kind, n := splitName(name); kind == 'q' && n < 8 {
		return (d0 + 2*n + 1).Bit()
	}
	return 0
}

// ConditionNamed implements risc.AsmSyntax.
func (*selector) ConditionNamed(name string) (c condition, ok bool) { return nzcv.Named(name) }

// VectorsFor implements risc.AsmSyntax.
func (*selector) VectorsFor(codes string) mir.RegSet {
	switch {
	case strings.Contains(codes, "w"):
		return allFloats | allVectors | allVectors<<1
	case strings.Contains(codes, "t"):
		return allFloats
	case strings.Contains(codes, "x"):
		return allFloats & argumentRegs
	}
	return 0
}

// TakesConstant implements risc.AsmSyntax.
func (s *selector) TakesConstant(codes string, in *ir.Inst) bool {
	n := int32(in.Signed())
	fits := isImmediate
	if s.asksForThumb() {
		fits = isThumbImmediate
	}
	return strings.ContainsFunc(codes, func(code rune) bool {
		switch code {
		case 'I':
			return fits(n)
		case 'J':
			return n >= -wordReach && n <= wordReach
		case 'K':
			return fits(^n)
		case 'L':
			return fits(-n)
		case 'M':
			return n >= 0 && n <= 32 || ir.IsPow2(uint64(uint32(n)))
		case 'j':
			return n >= 0 && n <= 0xffff
		}
		return false
	})
}

// OperandText implements risc.AsmSyntax. The modifier Q names the low word of a pair, and H and R the high one.
// Those of a vector are e and f.
func (*selector) OperandText(o *inlineasm.Operand, modifier string) string {
	isQuad := isFloat(o.Reg) && o.Type.IsVector()
	switch isPlain := modifier == ""; {
	case o.Place == inlineasm.InMemory && isPlain, modifier == "a":
		return "[" + regName(o.Reg) + "]"
	case isQuad && (isPlain || modifier == "q"):
		return quadName(o.Reg)
	case isQuad && (modifier == "e" || modifier == "f"):
		return regName(o.Reg + mir.Reg(modifier[0]-'e'))
	case isQuad && modifier == "h":
		return listText(mir.SetOf(o.Reg, o.Reg+1))
	case isFloat(o.Reg) && isPlain && o.Type.Bytes() < 8:
		return singleName(o.Reg, 0)
	case isPlain, modifier == "Q", modifier == "P", modifier == "m":
		return regName(o.Reg)
	case (modifier == "H" || modifier == "R") && o.High != 0:
		return regName(o.High)
	}
	return ""
}

// ConstantText implements risc.AsmSyntax.
func (*selector) ConstantText(n int64, _ *inlineasm.Operand, modifier string) string {
	switch modifier {
	case "":
		return "#" + strconv.FormatInt(n, 10)
	case "B":
		n = ^n
	case "L":
		n &= 0xffff
	}
	return strconv.FormatInt(n, 10)
}
