package arm32

import (
	"encoding/binary"
	"math/bits"

	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
	"example.com/sz/translator/internal/risc"
)

// An assembler encodes real instructions, whose operands all fit.
type assembler struct {
	codebuf.Buffer
	literalPool
}

func isAccess(op mir.Op) bool { return op >= opLoad && op <= opStoreFloat }

func accessOf(in *mir.Inst) *access { return &accesses[in.Op-opLoad][bits.TrailingZeros8(in.Size)] }

// rotatedImm encodes a number that is eight bits, rotated right by an even count. It takes the least such count.
func rotatedImm(n int32) (code uint32, ok bool) {
	for count := range 16 {
		if low := bits.RotateLeft32(uint32(n), 2*count); low <= 0xff {
			return uint32(count)<<8 | low, true
		}
	}
	return 0, false
}

func isImmediate(n int32) bool {
	_, ok := rotatedImm(n)
	return ok
}

// encode is the word for an instruction.
func encode(in *mir.Inst) uint32 {
	e := &encodings[in.Op]
	f := e.form
	code := e.bits | number(in.Def)*f.fields[0] | number(in.Use[0])*f.fields[1]
	code |= number(in.Use[1])*f.fields[2] | number(in.Use[2])*f.fields[3]
	if e.traits&mir.ReadsFlags != 0 && isConditional(in.Op) {
		code |= uint32(in.Cond()) << 28
	} else {
		code |= alwaysBits
	}
	switch imm := uint32(in.Imm()); f.extra {
	case shifted:
		code |= imm<<5 | uint32(in.Scale)<<7
	case rotated:
		field, _ := rotatedImm(in.Imm())
		code |= field
	case halfword:
		code |= imm>>12*rn | imm&0xfff
	case bitField:
		code |= imm<<7 | uint32(in.Scale-1)*rn
	case sized:
		code |= uint32(in.Size>>3) * doubleBit
	case floatBits:
		code |= uint32(in.Size>>3)*doubleBit | imm>>4*rn | imm&15
	case exclusive:
		code |= exclusiveSizes[bits.TrailingZeros8(in.Size)].bits
	case memory:
		code |= memoryBits(in)
	}
	return code
}

const (
	alwaysBits       = uint32(nzcv.Always) << 28
	upBit, beforeBit = 1 << 23, 1 << 24
)

// isPlainWord matches the commonest access: of a word, a little above a register.
func isPlainWord(in *mir.Inst) bool {
	return in.Size == wordBytes && in.Mode == mir.AtRegister && in.Use[2] == 0 && uint32(in.Disp()) <= wordReach
}

// encodePlainWord is a short way to encode that.
func encodePlainWord(in *mir.Inst) uint32 {
	registers := number(risc.Transferred(in))*rd | number(in.Use[1])*rn
	return alwaysBits | accesses[in.Op-opLoad][2].bits | upBit | beforeBit | registers | uint32(in.Disp())
}

// memoryBits is the operation of an access, and all of its operand but the registers.
func memoryBits(in *mir.Inst) uint32 {
	const indexBit, halfImmBit, writeBackBit = 1 << 25, 1 << 22, 1 << 21
	a := accessOf(in)
	code, distance := a.bits, uint32(-in.Disp())
	if in.Disp() >= 0 {
		code, distance = code|upBit, uint32(in.Disp())
	}
	if isVector(in.Def) {
		code |= upperD
	}
	switch in.Mode {
	case risc.PreIndexed:
		code |= beforeBit | writeBackBit
	case mir.AtRegister:
		code |= beforeBit
	}
	switch hasIndex := in.Use[2] != 0; {
	case hasIndex && a.reach == wordReach:
		return code | indexBit | uint32(in.Scale)<<7
	case hasIndex:
		return code
	case a.reach == halfReach:
		return code | halfImmBit | distance>>4<<8 | distance&15
	case a.reach == floatReach:
		return code | distance/wordBytes
	}
	return code | distance
}

func (a *assembler) putWord(code uint32) {
	a.Instructions++
	a.Bytes = binary.LittleEndian.AppendUint32(a.Bytes, code)
}

// listLast gives the latest instruction its text.
func (a *assembler) listLast(text string) { a.List(a.Here()-wordBytes, "\t"+text) }

// put assembles one instruction.
func (a *assembler) put(in *mir.Inst) {
	a.putWord(encode(in))
	if a.Lists {
		a.listLast(instructionText(in))
	}
}

// instruction makes one with up to two registers and an immediate for operands.
func instruction(op mir.Op, def, first, second mir.Reg, imm int32) mir.Inst {
	in := mir.Inst{Op: op, Size: wordBytes, Def: def, Use: [3]mir.Reg{first, second}}
	in.SetImm(imm)
	return in
}

// putOn assembles an instruction on registers.
func (a *assembler) putOn(op mir.Op, def, first, second mir.Reg) {
	a.putShifted(op, def, first, second, shiftLeft, 0)
}

// putImm assembles the twin of an operation that takes an immediate.
func (a *assembler) putImm(op mir.Op, def, first mir.Reg, imm int32) {
	a.putShifted(immediateForm(op), def, first, 0, imm, 0)
}

// putShifted assembles an instruction whose second operand is shifted.
func (a *assembler) putShifted(op mir.Op, def, first, second mir.Reg, kind int32, count uint8) {
	// A copy of what instruction has just written would stall.
	in := mir.Inst{Op: op, Size: wordBytes, Scale: count, Def: def}
	in.Use[0], in.Use[1] = first, second
	in.SetImm(kind)
	a.put(&in)
}

// wordAccess is a load or a store of a word.
func wordAccess(op mir.Op, r mir.Reg, address mir.Address) mir.Inst {
	if op == opStore {
		return address.With(op, wordBytes, r)
	}
	in := address.Into(op, wordBytes)
	in.Def = r
	return in
}

func (a *assembler) putAccess(op mir.Op, r mir.Reg, address mir.Address) {
	in := wordAccess(op, r, address)
	a.put(&in)
}

// putConstant sets a register to a number.
func (a *assembler) putConstant(r mir.Reg, n int32) {
	switch {
	case isImmediate(n):
		a.putImm(opMov, r, 0, n)
	case isImmediate(^n):
		a.putImm(opMvn, r, 0, ^n)
	default:
		low, high := instruction(opMovw, r, 0, 0, n&0xffff), instruction(opMovt, r, 0, 0, int32(uint32(n)>>16))
		a.put(&low)
		if high.Imm() != 0 {
			a.put(&high)
		}
	}
}

// lowestPiece is the lowest bits of a number that make an immediate.
func lowestPiece(n uint32) uint32 { return n & (0xff << (bits.TrailingZeros32(n) &^ 1)) }

// AddOffset implements risc.Encoder. It adds eight bits at a time, and so needs no other register.
func (a *assembler) AddOffset(to, from mir.Reg, n int32, _ mir.Reg) {
	op, left := opAdd, uint32(n)
	if n < 0 {
		op, left = opSub, -left
	}
	for left != 0 || to != from {
		piece := lowestPiece(left)
		a.putImm(op, to, from, int32(piece))
		left -= piece
		from = to
	}
}

// putList assembles a push or a pop, of general registers or of a run of doubles.
func (a *assembler) putList(isPop bool, regs mir.RegSet) {
	code, name := uint32(0xe92d0000), "stmdb\tsp!, "
	if isPop {
		code, name = 0xe8bd0000, "ldm\tsp!, "
	}
	switch first := regs.First(); {
	case !isFloat(first):
		code |= uint32(regs >> r0)
	case isPop:
		code, name = 0xecbd0b00|number(first)*rd|uint32(2*regs.Len()), "vpop\t"
	default:
		code, name = 0xed2d0b00|number(first)*rd|uint32(2*regs.Len()), "vpush\t"
	}
	a.putWord(code)
	if a.Lists {
		a.listLast(name + listText(regs))
	}
}

// Pad implements codebuf.Encoder.
func (*assembler) Pad(gap []byte, isReached bool) {
	clear(gap)
	for ; isReached && len(gap) >= wordBytes; gap = gap[wordBytes:] {
		binary.LittleEndian.PutUint32(gap, encode(&mir.Inst{Op: opNop}))
	}
}
