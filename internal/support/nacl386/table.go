package nacl386

// The table is general.txt and vector.txt. A group there has operands, words, a colon, and then opcodes with their
// names, which may go on in indented lines:
//
//	V,H,W ps pd sse xmm ymm: 0F58 add*  0F59 mul*
//
// The operands are in Intel's order, and "-" is none. Each is a fixed register such as %cl, or a letter:
//
//	E  R  M     ModRM's r/m: a general register or memory; only a register; only memory
//	G  B  Z  A  a general register: in ModRM's reg; in VEX; in the opcode; the accumulator
//	W  U  X     ModRM's r/m: a vector register or memory; only a register; memory with a vector of indices
//	V  H  L     a vector register: in ModRM's reg; in VEX, and absent without that; in a last byte
//	T           an x87 register in r/m
//	S  C  D     a segment, control or debug register in reg
//	I  J  O  F  an immediate; a distance; an absolute address; a far pointer
//	_           the implied operands of a string instruction
//
// A second letter is the width: b, w and d for 1, 2 and 4 bytes, v for 4 or with the prefix 66 for 2, and s for a
// byte that is extended. For a vector, x means xmm even beside ymm, and m means MMX.
//
// The words are those of flagsNamed, prefixesNamed and formsNamed. ps, pd, ss and sd also replace a * in the name.
//
// An opcode may end in /N for ModRM's reg, in =XX for all of ModRM, in +r for a register, or in +c for a condition,
// which is added to the name. 8F09 and 8F0A are the maps of XOP. In a name such as psllvd|q, VEX.W picks the last
// letter. Otherwise it must be clear, or with the word w1 set.

import (
	_ "embed" // for the table
	"slices"
	"strconv"
	"strings"
	"sync"
)

var (
	//go:embed general.txt
	generalText string
	//go:embed vector.txt
	vectorText string
)

type flags uint16

const (
	takesLock flags = 1 << iota
	takesRep
	takesRepne
	takesHint
	isJump
	isCall
	isReturn
	isForbidden
	isRewritten
	needsW1
)

var flagsNamed = map[string]flags{
	"lock": takesLock, "rep": takesRep, "repne": takesRepne, "hint": takesHint,
	"jump": isJump, "call": isCall, "return": isReturn,
	"forbidden": isForbidden, "rewritten": isRewritten, "w1": needsW1,
}

// anyPrefix is for an opcode that means the same whichever of 66, F2 and F3 comes before it.
const anyPrefix = 1

// prefixesNamed has the prefixes that are a part of an opcode. NP means none.
var prefixesNamed = map[string]byte{
	"NP": 0, "66": operandSize, "F3": rep, "F2": repne, "ps": 0, "pd": operandSize, "ss": rep, "sd": repne,
}

// A form is one way of encoding the instructions of a group.
type form uint8

const (
	general form = iota
	mmx          // with no prefix, whatever the group's
	sse
	generalVEX
	xmmVEX
	ymmVEX
)

var formsNamed = map[string]form{"mmx": mmx, "sse": sse, "vex": generalVEX, "xmm": xmmVEX, "ymm": ymmVEX}

func (f form) hasVEX() bool { return f >= generalVEX }

var conditions = strings.Fields("o no b ae e ne be a s ns p np l ge le g")

// A key is an opcode's bytes, with those of its map.
type key struct {
	opcode uint32
	hasVEX bool
}

// A row is one form of one instruction.
type row struct {
	name     string
	operands []string
	letters  uint64 // the set of the operands' first letters
	flags    flags
	form     form
	prefix   byte
	// The ModRM byte, if there is one, has modRMBits under modRMMask.
	hasModRM             bool
	modRMMask, modRMBits byte
}

// has reports whether an operand starts with one of some letters.
func (r *row) has(letters string) bool { return r.letters&setOf(letters) != 0 }

func setOf(letters string) (set uint64) {
	for i := range len(letters) {
		set |= 1 << (letters[i] % 64)
	}
	return set
}

// hasVariableWidth reports whether the prefix 66 makes the operands 16 bits wide.
func (r *row) hasVariableWidth() bool {
	return slices.ContainsFunc(r.operands, func(o string) bool { return o[1:] == "v" })
}

type table map[key][]*row

var theTable = sync.OnceValue(func() table {
	t := table{}
	for line := range strings.Lines(strings.ReplaceAll(generalText+vectorText, "\n  ", " ")) {
		if header, members, isGroup := strings.Cut(line, ":"); isGroup && line[0] != '#' {
			t.addGroup(strings.Fields(header), strings.Fields(members))
		}
	}
	return t
})

func (t table) addGroup(header, members []string) {
	var shared row
	if header[0] != "-" {
		shared.operands = strings.Split(header[0], ",")
	}
	var forms []form
	var prefixes []string
	for _, word := range header[1:] {
		_, isPrefix := prefixesNamed[word]
		switch {
		case isPrefix:
			prefixes = append(prefixes, word)
		case formsNamed[word] != general:
			forms = append(forms, formsNamed[word])
		case flagsNamed[word] != 0:
			shared.flags |= flagsNamed[word]
		default:
			panic("unknown word in the table: " + word)
		}
	}
	if forms == nil {
		forms = []form{general}
	}
	if prefixes == nil {
		prefixes = []string{""}
	}
	for member := range slices.Chunk(members, 2) {
		for _, prefix := range prefixes {
			for _, f := range forms {
				t.add(shared.variant(strings.Replace(member[1], "*", prefix, 1), prefix, f), member[0])
			}
		}
	}
}

func (r row) variant(name, prefix string, f form) row {
	r.name = name
	r.form = f
	switch {
	case f == mmx:
	case prefix == "":
		r.prefix = anyPrefix
	default:
		r.prefix = prefixesNamed[prefix]
	}
	if f >= xmmVEX {
		r.name = "v" + name
	} else {
		r.operands = slices.DeleteFunc(slices.Clone(r.operands), func(o string) bool { return o == "H" })
	}
	for _, operand := range r.operands {
		r.letters |= setOf(operand[:1])
	}
	r.hasModRM = r.has("ERMGWUXVTSCD")
	return r
}

func (t table) add(r row, opcode string) {
	var suffix string
	if at := strings.IndexAny(opcode, "/=+"); at >= 0 {
		opcode, suffix = opcode[:at], opcode[at:]
	}
	count := 1
	switch {
	case suffix == "":
	case suffix == "+r":
		count = 8
	case suffix == "+c":
		count = len(conditions)
	case suffix[0] == '/':
		r.modRMMask, r.modRMBits = 7<<3, byte(hexadecimal(suffix[1:]))<<3
	default:
		r.hasModRM = true
		r.modRMMask, r.modRMBits = 0xff, byte(hexadecimal(suffix[1:]))
	}
	for i := range count {
		each := r
		if suffix == "+c" {
			each.name += conditions[i]
		}
		k := key{hexadecimal(opcode) + uint32(i), r.form.hasVEX()}
		t[k] = append(t[k], &each)
	}
}

func hexadecimal(text string) uint32 {
	n, err := strconv.ParseUint(text, 16, 32)
	if err != nil {
		panic(err)
	}
	return uint32(n)
}
