package x86

import (
	"encoding/binary"
	"slices"

	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// Most instructions are plain: their memory operand names no symbol. Their bytes follow from their shape,
// which is the operation, its width and the addressing mode, but for the numbers of the registers, the displacement and
// the immediate. A module has about a hundred shapes, so the emitter makes a template for each (template.go), and
// encodes runs of plain instructions in one loop. That takes the simplest labels and branches too, to keep runs long.
// A listing takes the general way, so assembling it shows that both ways give the same bytes.

// A plainEncoder is the emitter's state for plain instructions.
type plainEncoder struct {
	// templates is a cache, by the hash of the shape. It is for functions with or without VEX.
	templates        [1 << templateBits]template
	templatesHaveVEX bool
	// hasQuadwordFrame is set if frameAccess can reach the slots.
	hasQuadwordFrame bool
}

const (
	templateBits = 9
	// plainRoom is the capacity that putPlain needs for one instruction, counting its wide stores past the end.
	plainRoom = 32

	storeOpcode, loadOpcode = 0x89, 0x8b
	// shiftByOne is added to the opcode of a shift by an immediate.
	shiftByOne = 0x10
	// arithmeticOpcode is that of add, cmp and their like with a full immediate.
	arithmeticOpcode, onAccumulator = 0x81, 5
	// forwardBranch is what putJump writes for a branch to a label that is yet to come.
	forwardBranch, forwardBranchBytes = 0x0f | longBranch<<8 | 0xffff_fffc<<16, 6
)

func shapeOf(in *mir.Inst) uint32 { return uint32(in.Op) | uint32(in.Size)<<16 | uint32(in.Mode)<<24 }

func (e *emitter) templateFor(shape uint32) *template {
	const goldenRatio = 0x9e37_79b1
	return &e.templates[shape*goldenRatio>>(32-templateBits)]
}

// putRun encodes instructions for as long as they are plain, have one position and find room. It returns the rest.
func (e *emitter) putRun(insts []mir.Inst) []mir.Inst {
	if e.Lists {
		return insts
	}
	return e.putPlain(insts)
}

// putOne assembles a real instruction, which is likely to be plain.
func (e *emitter) putOne(in *[1]mir.Inst) {
	if len(e.putRun(in[:])) > 0 {
		e.put(&in[0])
	}
}

// putPlain is putRun without a listing. Its loop seldom makes a call, so that its variables stay in registers.
//
//nolint:funlen // its parts are too large for Go to inline
func (e *emitter) putPlain(insts []mir.Inst) []mir.Inst {
	position, start := insts[0].Position, len(e.Bytes)
	e.Instructions += len(insts)
	// With its length for its capacity, the slice takes a register less.
	for insts = slices.Clip(insts); len(insts) > 0; insts = insts[1:len(insts):len(insts)] {
		in := &insts[0]
		if in.Position != position || uint(start+plainRoom) > uint(cap(e.Bytes)) {
			break
		}
		out := (*[plainRoom]byte)(e.Bytes[start : start+plainRoom : start+plainRoom])
		if in.Mode == mir.AtSlot && movesQuadword(in) && e.hasQuadwordFrame {
			code, length := frameAccess(in.Def|in.Use[0], in.Def != 0, in.Disp()+e.code.Slots[in.Slot()].Offset)
			binary.LittleEndian.PutUint64(out[:], code)
			start += length
			continue
		}
		switch {
		case in.Op >= mir.FirstTargetOp:
		case in.Op == mir.Label && e.isPlainLabel(in):
			e.Bytes = e.Bytes[:start]
			e.BindUnlisted(in.Label())
			e.Instructions--
			continue
		case in.Op == mir.Spill && isSSE(in.Use[0]):
			in.Op = slotOp(in.Use[0], in.Size, opStore, opStoresd, opStoreups)
		case in.Op == mir.Reload && isSSE(in.Def):
			in.Op = slotOp(in.Def, in.Size, opLoad, opLoadsd, opLoadups)
		}
		if in.Op < mir.FirstTargetOp {
			if in.Op != mir.Copy && in.Op != mir.Spill && in.Op != mir.Reload {
				break
			}
			// The allocator's moves of words need no template. They have REX.W on x86-64, and no REX on x86-32.
			fields := (asReg + onlyGeneral).of(in.Use[0])
			opcode, length := uint64(storeOpcode), uint64(1)
			var operands uint64
			if in.Op == mir.Copy {
				fields += (asRM + onlyGeneral).of(in.Def)
				operands = uint64(fields>>modRMShift) | modRegister
			} else {
				if in.Op == mir.Reload {
					fields, opcode = (asReg + onlyGeneral).of(in.Def), loadOpcode
				}
				if in.Mode != mir.AtSlot || in.Size != e.wordBytes {
					break
				}
				fields += asBase.of(e.frame.base)
				operands, length = fields.withDisp(in.Disp() + e.code.Slots[in.Slot()].Offset)
			}
			if fields >= isException {
				break
			}
			out[0] = rexW | byte(fields)
			n := uint64(e.wordBytes >> 3 & 1)
			binary.LittleEndian.PutUint64(out[n:n+8:n+8], operands<<8|opcode)
			start += int(n+length) + 1
			continue
		}

		if in.Op == opBranch {
			if !e.isPlainBranch(insts) {
				break
			}
			binary.LittleEndian.PutUint64(out[:], forwardBranch+uint64(in.Cond())<<8)
			start += forwardBranchBytes
			e.AddDistance(uint32(start-4), in.Label(), codebuf.FromField)
			continue
		}
		t := e.templateFor(shapeOf(in))
		if t.shape != shapeOf(in) {
			*t = e.newTemplate(in) // for the next time, since the loop must not go on after a call
			break
		}
		fields := t.fields + t.def.of(in.Def) + t.first.of(in.Use[0])
		if t.isShort {
			fields += t.second.of(in.Use[1])
			if fields >= isException {
				break
			}
			code := t.opcode | uint32(byte(fields>>modRMShift))<<(t.opcodeBytes&3*8)
			n := (uint(byte(fields)) + 255) >> 8 & 1
			out[0] = rex | byte(fields)&15
			binary.LittleEndian.PutUint32(out[n:n+4:n+4], code)
			start += int(n) + int(t.opcodeBytes) + 1
			continue
		}
		var operands uint64
		length := uint64(1)
		switch in.Mode {
		case mir.NoMemory:
			fields += t.second.of(in.Use[1])
			operands = uint64(fields >> modRMShift)
		case mir.AtConstant:
			operands, length = uint64(byte(fields>>modRMShift)|rmNoBase)|uint64(in.Disp()-4)<<8, 5
		default:
			base, disp := in.Use[1], in.Disp()
			switch in.Mode {
			case mir.AtRegister:
			case mir.AtSlot:
				base, disp = e.frame.base, disp+e.code.Slots[in.Slot()].Offset
			case mir.AtIncoming:
				base, disp = e.frame.base, disp+e.frame.incoming
			case mir.AtOutgoing:
				base = rsp
			}
			if in.Use[2] == 0 {
				fields += asBase.of(base)
			} else {
				fields += asIndexedBase.of(base) + asIndex.of(in.Use[2]) + fieldBits(in.Scale)<<(sibShift+6)
			}
			operands, length = fields.withDisp(disp)
		}
		opcode, immediateBytes := t.opcode, t.immediateBytes
		if t.variation != noVariation {
			opcode, immediateBytes = t.vary(in)
			if immediateBytes > 1 && in.Mode == mir.NoMemory && fields&(7<<modRMShift|rexB&15) == 0 {
				if opcode != arithmeticOpcode {
					break
				}
				// rax has a form without ModRM, whose opcode has the extension from there.
				opcode, length = uint32(operands)&(7<<3)|onAccumulator, 0
			}
		}
		if fields >= isException {
			break
		}

		// Each part is stored whether or not it is needed, and the next one overwrites what is not.
		var n uint64
		if t.vexMap == 0 {
			out[0] = t.prefix
			n = uint64(t.prefixBytes & 1)
			out[n] = rex | byte(fields)&15
			n += (uint64(byte(fields)) + 255) >> 8
		} else {
			// With an upper register in r/m, swapping the operands may give the short prefix.
			if fields&(rexB&15) != 0 && in.Mode == mir.NoMemory || t.vvvvMask != 0 && in.Use[0] == 0 {
				break
			}
			first, second := ^byte(fields)<<5|t.vexMap, t.prefix^hwEncoding(in.Use[0])<<3&t.vvvvMask
			n = uint64(putVEXBytes(out[:], first, second))
		}
		binary.LittleEndian.PutUint32(out[n:n+4:n+4], opcode)
		n += uint64(t.opcodeBytes & 3)
		binary.LittleEndian.PutUint64(out[n:n+8:n+8], operands)
		n += length & 7
		binary.LittleEndian.PutUint32(out[n:n+4:n+4], uint32(in.Imm()))
		start += int(n) + int(immediateBytes)
		if in.Mode == mir.AtConstant {
			e.AddDistance(uint32(start-4), e.Pool, codebuf.FromField)
		}
	}
	e.Bytes = e.Bytes[:start]
	e.Instructions -= len(insts)
	return insts
}

// isPlainLabel reports whether a label needs no padding and no mark for indirect branches.
func (e *emitter) isPlainLabel(in *mir.Inst) bool {
	return in.Alignment() <= 1 && len(e.isIndirectTarget) == 0
}

// isPlainBranch reports whether the first instruction, a branch, goes forwards, has a length that is known at once, and
// has no jump after it to absorb.
func (e *emitter) isPlainBranch(insts []mir.Inst) bool {
	return len(insts) > 1 && insts[1].Op != mir.Jump && !e.Relaxes && insts[0].Cond() < ifOrderedEqual &&
		e.Labels[insts[0].Label()] == target.NoOffset
}

// movesQuadword reports whether an instruction loads or stores all of a general register, with no index.
func movesQuadword(in *mir.Inst) bool {
	isMove := in.Op == opLoad || in.Op == opStore || in.Op == mir.Reload || in.Op == mir.Spill
	return isMove && in.Size == 8 && in.Use[2] == 0 && in.Def|in.Use[0] < xmm0
}

// frameAccess encodes such a move from or to disp(%rbp). A third of -Om1's code is those.
func frameAccess(r mir.Reg, isLoad bool, disp int32) (code uint64, length int) {
	const store = rexW | storeOpcode<<8 | (modDisp8|rmNoBase)<<16
	number := uint64(r - rax)
	code = store | number&8>>1 | number&7<<19 | uint64(disp)<<24
	if isLoad {
		code += (loadOpcode - storeOpcode) << 8
	}
	if fitsByte(disp) {
		return code, 4
	}
	return code + (modDisp32-modDisp8)<<16, 7
}

// withDisp is the bytes of a memory operand, from ModRM to the displacement, and their number.
func (f fieldBits) withDisp(disp int32) (operands, length uint64) {
	operands, length = uint64(uint16(f>>modRMShift))|uint64(disp)<<8, 1
	if f&hasSIB != 0 {
		operands, length = uint64(uint16(f>>modRMShift))|uint64(disp)<<16, 2
	}
	if disp != int32(int8(disp)) {
		return operands | modDisp32, length + 4
	}
	if fieldBits(disp)|f&needsDisp != 0 {
		return operands | modDisp8, length + 1
	}
	return operands, length
}

// vary is the opcode and the length of the immediate for an instruction whose template has a variation.
func (t *template) vary(in *mir.Inst) (opcode uint32, immediateBytes uint8) {
	switch imm := in.Imm(); {
	case t.variation == byCondition:
		return t.opcode + uint32(in.Cond())<<8, 0
	case t.variation == byShiftCount && imm == 1:
		return t.opcode + shiftByOne, 0
	case t.variation == byShiftCount:
	case imm == int32(int8(imm)):
		return t.opcode + 2, 1
	}
	return t.opcode, t.immediateBytes
}
