package x86

import (
	"encoding/binary"
	"slices"

	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// An assembler encodes real instructions, whose stack slots are already resolved to a register and a displacement.
type assembler struct {
	*arch
	codebuf.Buffer
	// vex is set in a function with AVX, whose SSE instructions get the VEX prefix.
	vex bool
	// picBase is the label that the memory operands of x86-32 are relative to.
	picBase mir.LabelID
	// globalName serves the listing.
	globalName func(id ir.GlobalID) string
}

// maxInstBytes is the capacity that put needs for one instruction, counting its wide stores past the end.
const maxInstBytes = 24

func fitsByte(n int32) bool { return n == int32(int8(n)) }

// put assembles one instruction.
func (a *assembler) put(in *mir.Inst) {
	start := a.Here()
	e := &encodings[in.Op]
	if cap(a.Bytes)-len(a.Bytes) < maxInstBytes {
		a.Bytes = slices.Grow(a.Bytes, maxInstBytes)
	}
	a.Instructions++
	switch {
	case e.usesVEX(a.vex):
		a.putVEX(in, e)
	case e.layout != branch:
		a.putOperation(in, e)
	case in.Mode == mir.AtGlobal:
		a.putToGlobal(in)
	default:
		a.putJump(shortOpcode(in), in.Label())
		if a.Lists && a.Relaxes {
			a.ListReference(a.instruction(in, shortLength), a.instruction(in, shortLength+1))
			return
		}
	}
	if a.Lists && a.hasSyntax(in.Mode) {
		a.List(start, a.instruction(in, a.Here()-start))
	}
}

// hasSyntax is false for the addressing modes that assembly text cannot express, or that assemblers would
// encode differently. The listing has raw bytes for those.
func (a *arch) hasSyntax(mode mir.Mode) bool {
	return mode < atForeignBlock && (!a.is32 || mode != atTCB)
}

// A form is the variant of an encoding that one instruction's operands call for.
type form struct {
	opcode         uint32
	layout         layout
	reg, rm        mir.Reg
	immediateBytes int
}

func (f *form) choose(e *encoding, in *mir.Inst) {
	f.opcode = e.opcode
	f.layout = e.layout
	f.reg, f.rm = e.operands(in)
	isByte := e.sizing == withByte && in.Size == 1
	switch e.immediate {
	case imm8:
		f.immediateBytes = 1
	case imm16:
		f.immediateBytes = 2
	case immFull, immFullOr8:
		f.immediateBytes = int(min(in.Size, 4))
		if e.immediate == immFullOr8 && !isByte && fitsByte(in.Imm()) {
			f.opcode += 2
			f.immediateBytes = 1
		}
	case imm64:
		f.immediateBytes = 8
	}
	switch inRegister := in.Mode == mir.NoMemory; {
	case e.quirk == noQuirk:
	case e.quirk == conditional:
		f.opcode += uint32(in.Cond())
	case e.quirk == reversible && inRegister:
		f.opcode -= 2
		f.reg, f.rm = f.rm, f.reg
	case e.quirk == accumulator && inRegister && f.rm == rax && f.opcode == e.opcode:
		f.opcode = uint32(e.extension)<<3 | 5
		f.layout = bare
	case e.quirk == testsAccumulator && inRegister && f.rm == rax:
		f.opcode = 0xa9
		f.layout = bare
	case e.quirk == shiftByCount && in.Imm() == 1:
		f.opcode = 0xd1
		f.immediateBytes = 0
	}
	if isByte {
		f.opcode--
	}
}

const operandSizePrefix = 0x66

// The REX prefix with each of its bits, and with none.
const (
	rexB = 0x40 | 1<<iota
	rexX
	rexR
	rexW
	rex = 0x40
)

// rexFor is the REX prefix that a register needs in a field, or zero. Without one, the encodings of
// spl, bpl, sil and dil would mean ah, ch, dh and bh.
func rexFor(r mir.Reg, size uint8, bit byte) byte {
	switch n := hwEncoding(r); {
	case n >= 8:
		return bit
	case n >= 4 && size == 1:
		return rex
	}
	return 0
}

// putOperation encodes any instruction but a direct branch or call.
func (a *assembler) putOperation(in *mir.Inst, e *encoding) {
	var f form
	f.choose(e, in)
	base := len(a.Bytes)
	out := (*[maxInstBytes]byte)(a.Bytes[base : base+maxInstBytes])
	n := 0
	add := func(b byte) {
		out[n] = b
		n++
	}

	// Legacy prefixes.
	if in.Mode == atTCB {
		add(a.threadSegment().prefix)
	}
	if e.is16(in) {
		add(operandSizePrefix)
	}
	if e.prefix != 0 {
		add(e.prefix)
	}

	// REX.
	var prefix byte
	regField := e.extension
	if e.is64(in) {
		prefix = rexW
	}
	if f.layout == toReg || f.layout == toRM {
		prefix |= rexFor(f.reg, e.reg.size(in), rexR)
		regField = hwEncoding(f.reg) & 7
	}
	switch {
	case f.layout == bare:
	case in.Mode == mir.NoMemory:
		prefix |= rexFor(f.rm, e.rm.size(in), rexB)
	default:
		if in.Use[1] >= r8 {
			prefix |= rexB
		}
		if in.Use[2] >= r8 {
			prefix |= rexX
		}
	}
	if prefix != 0 {
		add(prefix)
	}

	// The opcode.
	if f.opcode > 0xffff {
		add(byte(f.opcode >> 16))
	}
	if f.opcode > 0xff {
		add(byte(f.opcode >> 8))
	}
	add(byte(f.opcode))

	// ModRM, SIB and the displacement.
	switch {
	case f.layout == bare:
	case f.layout == inOpcode:
		out[n-1] += hwEncoding(f.rm) & 7
	case in.Mode == mir.NoMemory:
		add(modRegister | regField<<3 | hwEncoding(f.rm)&7)
	default:
		n += a.putAddress(out[n:], uint32(base+n), in, regField<<3, f.immediateBytes)
	}

	// The immediate: all eight bytes are stored, and the length keeps those that count.
	binary.LittleEndian.PutUint64(out[n:], uint64(e.immediateOf(in)))
	a.Bytes = a.Bytes[:base+n+f.immediateBytes]
}

func (a *assembler) jump(label mir.LabelID) {
	if !a.Lists {
		a.Instructions++
		a.putJump(shortJump, label)
		return
	}
	in := mir.Inst{Op: opJump}
	in.SetLabel(label)
	a.put(&in)
}

func (a *assembler) jumpIf(c condition, label mir.LabelID) {
	if !a.Lists {
		a.Instructions++
		a.putJump(shortBranch+byte(c), label)
		return
	}
	in := mir.Inst{Op: opBranch}
	in.SetCond(c)
	in.SetLabel(label)
	a.put(&in)
}

// putToGlobal encodes a direct call or jump to a global.
func (a *assembler) putToGlobal(in *mir.Inst) {
	opcode := encodings[in.Op].opcode
	if in.Op == opBranch {
		a.PutBytes(byte(opcode >> 8))
		opcode += uint32(in.Cond())
	}
	a.Relocate(a.Here()+1, a.callRelocation(in).kind, in.Global(), -4)
	a.Bytes = append(a.Bytes, byte(opcode), 0, 0, 0, 0)
}

// shortOpcode is that of the short form of a jump or a branch to a label.
func shortOpcode(in *mir.Inst) byte {
	if in.Op == opBranch {
		return shortBranch + byte(in.Cond())
	}
	return shortJump
}

// putJump encodes a jump or a branch to a label. Without relaxation, only a backward one can get the short form.
func (a *assembler) putJump(shortOpcode byte, label mir.LabelID) {
	if a.Relaxes {
		reach := &branchReach
		if shortOpcode == shortJump {
			reach = &jumpReach
		}
		a.Reference(label, 0, reach, uint32(shortOpcode))
		return
	}
	to := a.Labels[label]
	if distance := int32(to - a.Here() - shortLength); to != target.NoOffset && fitsByte(distance) {
		a.Bytes = append(a.Bytes, shortOpcode, byte(distance))
		return
	}
	// The distance is from the end of the field, so that starts as -4.
	if shortOpcode == shortJump {
		a.Bytes = append(a.Bytes, longJump, 0xfc, 0xff, 0xff, 0xff)
	} else {
		a.Bytes = append(a.Bytes, 0x0f, shortOpcode+longBranch-shortBranch, 0xfc, 0xff, 0xff, 0xff)
	}
	a.AddDistance(a.Here()-4, label, codebuf.FromField)
}
