package nacl386

import (
	"fmt"
	"slices"
	"strings"
)

// A Violation is a broken rule. The zero value is none.
type Violation struct {
	// Rule is a short name, and Register the one that it is about, if any.
	Rule, Register string
	Message        string
}

// A Unit is what must lie in one bundle, and no jump may enter: an instruction, or a masked pair.
type Unit struct {
	// Inst is the instruction, or the pair's jump or call. MaskLength is the length of what precedes it.
	Inst
	MaskLength int
}

// DecodeUnit reads the unit that code starts with.
func DecodeUnit(code []byte) Unit {
	const maskLength, pairLength = 3, 5
	const andByte, andRegister, indirect = 0x83, 0xe0, 0xff
	isMask := len(code) >= pairLength && code[0] == andByte && code[1]&^7 == andRegister && int8(code[2]) == -BundleSize
	if isMask && code[3] == indirect {
		in := Decode(code[maskLength:])
		if in.Status == Known && in.IsIndirect() && !in.isInMemory() && in.modRM&7 == code[1]&7 {
			return Unit{in, maskLength}
		}
	}
	return Unit{Inst: Decode(code)}
}

// Size is in bytes.
func (u *Unit) Size() int { return u.MaskLength + u.Length }

// Places has a bit for each offset in a bundle at which the unit may start.
func (u *Unit) Places() uint32 {
	last := uint32(1) << (BundleSize - u.Size())
	if u.IsCall() {
		return last
	}
	return last<<1 - 1
}

// IsRewritten reports whether it bypasses the cache. Native Client's loader makes an ordinary access of that.
func (in *Inst) IsRewritten() bool { return in.row.flags&isRewritten != 0 }

// Violation is the rule that a known unit breaks wherever it stands.
func (u *Unit) Violation() Violation {
	switch {
	case u.row.flags&isForbidden != 0:
		return Violation{"forbidden", u.systemRegister(), u.Name() + " is forbidden"}
	case u.row.flags&isReturn != 0:
		return Violation{"return", "", "ret is forbidden; a return must pop its address, and jump to it masked"}
	case u.IsIndirect() && u.isInMemory():
		return Violation{"mask", "", "the target of an indirect " + u.Name() + " must be in a masked register"}
	case u.IsIndirect() && u.MaskLength == 0:
		register := generalName(u.modRM&7, 4)
		message := fmt.Sprintf("%s through %s must directly follow and $-32 of that register", u.Name(), register)
		return Violation{"mask", register, message}
	case u.isExactForm():
		return Violation{}
	case !u.isWellEncoded():
		return Violation{"encoding", "", u.Name() + " may not have this encoding"}
	}
	return u.prefixViolation()
}

// systemRegister is the segment, control or debug register among the operands, if any.
func (in *Inst) systemRegister() string {
	for _, operand := range in.row.operands {
		isSegment := operand[0] == '%' && strings.HasSuffix(operand, "s")
		if isSegment || operand == "S" || operand == "C" || operand == "D" {
			return in.registerText(operand)[1:]
		}
	}
	return ""
}

// isWellEncoded reports whether VEX has just the fields that the instruction takes, and no bit of x86-64's registers.
func (in *Inst) isWellEncoded() bool {
	hasStrayBits := in.vex.hasStrayBits || in.row.has("L") && in.bytes[in.Length-1]&^(7<<4) != 0
	return in.matchesVEX(in.row) && !hasStrayBits
}

// isExactForm reports whether it is one of the few that may have more prefixes, if all their bytes are just so: the
// long nops of assemblers, and loads of the two words at %gs.
func (in *Inst) isExactForm() bool {
	if in.prefixes == 0 {
		return false
	}
	const longestNop = "\x0f\x1f\x84\x00\x00\x00\x00\x00"
	prefixes, rest := string(in.bytes[:in.prefixes]), string(in.bytes[in.prefixes:in.Length])
	switch prefixes {
	case "\x66":
		return rest == longestNop || rest == "\x0f\x1f\x44\x00\x00"
	case "\x65":
		address, isLoad := strings.CutPrefix(rest, "\xa1")
		if in.opcode == 0x8b && in.modRM&^(7<<3) == 5 {
			address, isLoad = rest[2:], true
		}
		return isLoad && (address == "\x00\x00\x00\x00" || address == "\x04\x00\x00\x00")
	}
	return rest == longestNop && prefixes[0] == operandSize && strings.TrimLeft(prefixes, "\x66") == "\x2e"
}

func isSegment(prefix byte) bool { return len(prefixNames[prefix]) == 2 }

func (in *Inst) prefixViolation() Violation {
	prefixes := in.bytes[:in.prefixes]
	for i, prefix := range prefixes {
		name := prefixNames[prefix]
		var problem string
		switch earlier := prefixes[:i]; {
		case in.allows(prefix):
			if slices.ContainsFunc(earlier, func(other byte) bool { return in.excludes(other, prefix) }) {
				problem = fmt.Sprintf("the prefix %s may not follow %s", name, prefixNames[prefixes[i-1]])
			}
		case prefix == gs:
			return Violation{"segment", name, "gs serves only to load %gs:0 or %gs:4 into a register of 32 bits"}
		case isSegment(prefix):
			return Violation{"segment", name, "the segment " + name + " may not be named"}
		default:
			problem = fmt.Sprintf("%s may not have the prefix %s", in.Name(), name)
		}
		if problem != "" {
			return Violation{"prefix", "", problem}
		}
	}
	return Violation{}
}

func (in *Inst) allows(prefix byte) bool {
	has := func(f flags) bool { return in.row.flags&f != 0 }
	switch {
	case in.vex.isPresent:
		return false
	case prefix == in.row.prefix:
		return true
	}
	switch prefix {
	case operandSize:
		return in.row.hasVariableWidth() && !in.IsDirect()
	case lock:
		return has(takesLock) && in.isInMemory()
	case rep:
		return has(takesRep)
	case repne:
		return has(takesRepne)
	case taken, notTaken:
		return has(takesHint)
	}
	return false
}

// excludes reports whether a prefix may not come after an earlier one, although each is allowed.
func (in *Inst) excludes(earlier, later byte) bool {
	isString := in.row.has("_") // which takes one prefix, and so repeats no words
	areHints := isSegment(earlier) && isSegment(later)
	return earlier == later || isString || areHints || earlier == lock && later == operandSize
}
