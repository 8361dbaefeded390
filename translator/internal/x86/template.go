package x86

import (
	"math"
	"math/bits"
	"sync"

	"example.com/sz/translator/internal/mir"
)

// This file makes the templates that putPlain fills in. It has the general encoder choose a form for a model of the
// instruction, whose registers only say which operand they are.

// A template is how to encode the instructions of one shape.
type template struct {
	shape uint32
	// opcode has its first byte lowest. An instruction without ModRM has its last byte there instead.
	opcode uint32
	// fields has what does not depend on the registers.
	fields fieldBits
	// def, first and second are the roles of Def, Use[0] and Use[1].
	def, first, second role

	prefix                                   uint8
	prefixBytes, opcodeBytes, immediateBytes uint8
	variation                                variation
	// vexMap is zero without VEX. With it, prefix is its last byte, and vvvvMask has the bits that Use[0] sets there.
	vexMap, vvvvMask uint8
	// isShort is set if there is only REX, the opcode and ModRM. It also makes the size a power of two.
	isShort bool
}

// A variation is how the opcode depends on more than the shape.
type variation uint8

const (
	noVariation      variation = iota
	byImmediateWidth           // as immFullOr8 says
	byCondition
	byShiftCount
)

// fieldBits is the part that a register has in an encoding, so that those of an instruction can be added up. The
// lowest byte has the low half of REX, and is not zero if that is needed. ModRM and SIB follow.
type fieldBits uint32

const (
	modRMShift, sibShift = 8, 16

	needsREX  fieldBits = 1 << 4
	hasSIB    fieldBits = 1 << 24
	needsDisp fieldBits = 1 << 25
	// isException, and any multiple of it, sends the instruction the general way.
	isException fieldBits = 1 << 26
)

// A role is what an instruction does with one of its registers. It is the start of a row of roleBits.
type role uint32

const (
	absent role = iota * role(mir.FirstVirtual)
	ignored
	asBase
	asIndexedBase
	asIndex
	// Each of these two is followed by its variants.
	asReg
	asRM = asReg + variants

	// The variants are for a low byte on x86-64 and on x86-32, for only general registers, and for all but rax.
	lowByte     = 1 * role(mir.FirstVirtual)
	lowByte32   = 2 * role(mir.FirstVirtual)
	onlyGeneral = 3 * role(mir.FirstVirtual)
	notRAX      = 4 * role(mir.FirstVirtual)
	variants    = 8 * role(mir.FirstVirtual)
)

func (r role) of(reg mir.Reg) fieldBits {
	return roleBits[(uint32(r)+uint32(reg))%uint32(len(roleBits))]
}

// roleBits is indexed by a role plus a register. It is filled in for the first back end.
var roleBits [2048]fieldBits

var fillRoleBits = sync.OnceFunc(func() {
	for i := range asRM + variants {
		r := mir.Reg(i) % mir.FirstVirtual
		roleBits[i] = (i - role(r)).bitsFor(r)
	}
})

func (r role) bitsFor(reg mir.Reg) fieldBits {
	low, high := fieldBits(hwEncoding(reg)&7), fieldBits(hwEncoding(reg)>>3)
	switch {
	case r == ignored || r == absent && reg == 0:
		return 0
	case r == absent || reg == 0 || isX87(reg):
		return isException
	case r == asIndex:
		return low<<(sibShift+3) | high<<1
	case r >= asRM:
		return low<<modRMShift | high | (r - asRM).variantBits(reg)
	case r >= asReg:
		return low<<(modRMShift+3) | high<<2 | (r - asReg).variantBits(reg)
	}
	if low == rmNoBase {
		high |= needsDisp
	}
	switch {
	case r == asIndexedBase:
		return rmSIB<<modRMShift | low<<sibShift | hasSIB | high
	case low == rmSIB:
		return rmSIB<<modRMShift | (sibNoIndex|low)<<sibShift | hasSIB | high
	}
	return low<<modRMShift | high
}

func (r role) variantBits(reg mir.Reg) fieldBits {
	if r >= notRAX && reg == rax {
		return isException
	}
	switch variant := r % notRAX; {
	case variant == lowByte && reg >= rsp:
		return needsREX
	case variant == lowByte32 && reg >= rsp, variant == onlyGeneral && reg >= xmm0:
		return isException
	}
	return 0
}

// The registers of a model. None is rax, which has special forms.
const modelDef, modelFirst, modelSecond = rcx, rdx, rbx

func modelOf(in *mir.Inst) mir.Inst {
	model := mir.Inst{Op: in.Op, Size: in.Size, Mode: in.Mode, Use: [3]mir.Reg{modelFirst, modelSecond}}
	if in.Def != 0 {
		model.Def = modelDef
	}
	model.SetImm(math.MaxInt32)
	return model
}

// isOnlyBytes is false for the operations that the emitter does more for than to encode them.
func isOnlyBytes(op mir.Op) bool {
	return op < firstPseudo && encodings[op].layout != branch && encodings[op].quirk != indirect
}

// newTemplate makes that of an instruction's shape, by the rules of putOperation or putVEX. If the shape is not plain,
// all its instructions are exceptions.
func (e *emitter) newTemplate(in *mir.Inst) template {
	model := modelOf(in)
	enc := &encodings[model.Op]
	hasOddImmediate := enc.immediate >= imm64 || enc.immediate != noImmediate && enc.traits&mir.Constrained != 0
	hasOddPrefix := in.Size == wideBytes || enc.is16(&model) && enc.prefix != 0
	if enc.usesVEX(e.vex) {
		hasOddPrefix = e.is32 || !enc.hasPlainVEX(in)
	}
	hasOddCondition := enc.quirk == conditional && enc.opcode>>8 != 0x0f
	hasOddOperands := !e.isPlainMode(in.Mode) || enc.layout == bare || hasOddCondition
	hasOddImmediate = hasOddImmediate || in.Mode == mir.AtConstant && enc.immediate != noImmediate
	t := template{shape: shapeOf(in)}
	if !isOnlyBytes(in.Op) || hasOddImmediate || hasOddPrefix || hasOddOperands {
		t.fields = isException
		return t
	}
	var f form
	if enc.usesVEX(e.vex) {
		f.layout = enc.layout
		f.reg, f.rm = enc.operands(&model)
		t.setVEXOpcode(enc, &model)
	} else {
		f.choose(enc, &model)
		t.setOpcode(enc, &f, &model)
		t.isShort = in.Mode == mir.NoMemory && t.prefixBytes|t.immediateBytes == 0 && t.variation == noVariation
	}
	t.first, t.second = ignored, ignored
	if model.Def != 0 {
		t.def = ignored
	}
	roles := [...]*role{modelDef: &t.def, modelFirst: &t.first, modelSecond: &t.second}
	if f.layout == toReg || f.layout == toRM {
		*roles[f.reg] = asReg + e.variantFor(enc.reg.size(&model))
	}
	if in.Mode == mir.NoMemory {
		*roles[f.rm] = asRM + e.variantFor(enc.rm.size(&model))
		if enc.quirk == testsAccumulator || enc.quirk == accumulator && t.variation == noVariation {
			*roles[f.rm] += notRAX
		}
	}
	if model.Def != 0 && t.def == ignored {
		t.fields = isException // nothing would notice an instruction of this shape without a result
	}
	return t
}

// isPlainMode reports whether an operand needs no symbol, and no label but that of the constant pool, from rip.
func (e *emitter) isPlainMode(mode mir.Mode) bool {
	return mode <= mir.AtOutgoing || mode == mir.AtConstant && !e.is32
}

// variantFor is that of the role of an operand of so many bytes.
func (e *emitter) variantFor(size uint8) role {
	switch {
	case size != 1:
		return 0
	case e.is32:
		return lowByte32
	}
	return lowByte
}

// setOpcode sets all that does not depend on the registers.
func (t *template) setOpcode(enc *encoding, f *form, model *mir.Inst) {
	t.prefix = enc.prefix
	if enc.is16(model) {
		t.prefix = operandSizePrefix
	}
	t.prefixBytes = min(t.prefix, 1)
	if enc.is64(model) {
		t.fields = rexW & 15
	}
	opcode := f.opcode
	t.opcodeBytes = uint8(max(bits.Len32(opcode)+7, 8) / 8)
	switch {
	case f.layout == inOpcode:
		t.fields |= fieldBits(byte(opcode)) << modRMShift
		opcode >>= 8
		t.opcodeBytes--
	case model.Mode == mir.NoMemory:
		t.fields |= modRegister << modRMShift
	}
	if f.layout == extended {
		t.fields |= fieldBits(enc.extension) << (modRMShift + 3)
	}
	t.opcode = bits.ReverseBytes32(opcode) >> (32 - 8*t.opcodeBytes)
	t.immediateBytes = uint8(f.immediateBytes)
	switch {
	case enc.immediate == immFullOr8 && f.opcode == enc.opcode:
		t.variation = byImmediateWidth
	case enc.quirk == conditional:
		t.variation = byCondition
	case enc.quirk == shiftByCount:
		t.variation = byShiftCount
	}
}

// hasPlainVEX reports whether an instruction's form with VEX has two operands in ModRM, and at most Use[0] in vvvv.
func (e *encoding) hasPlainVEX(in *mir.Inst) bool {
	hasForm := in.Size != wideBytes || e.forms&vex256 != 0
	hasTwoOperands := (e.layout == toReg || e.layout == toRM) && e.place != scattered
	return hasForm && hasTwoOperands && e.vvvv <= lastSource && e.immediate <= imm8
}

// setVEXOpcode is setOpcode for such a form.
func (t *template) setVEXOpcode(enc *encoding, model *mir.Inst) {
	t.vexMap, t.prefix = enc.vexBytes(model, 0)
	if enc.vvvv != 0 {
		t.vvvvMask = vexVVVV
	}
	t.opcode, t.opcodeBytes = uint32(byte(enc.opcode)), 1
	if enc.immediate == imm8 {
		t.immediateBytes = 1
	}
	if model.Mode == mir.NoMemory {
		t.fields = modRegister << modRMShift
	}
}
