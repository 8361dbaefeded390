package mips32

import (
	"debug/elf"
	"encoding/binary"
	"math/bits"

	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/risc"
)

// An assembler encodes real instructions, whose operands all fit.
type assembler struct {
	codebuf.Buffer
	// f has the globals.
	f *ir.Func
	// fillsSlots is set if any branch may take an earlier instruction into its delay slot. Otherwise only a return
	// does, and only the release of the frame.
	fillsSlots bool
	recent     window
}

func isAccess(op mir.Op) bool { return op >= opLoad && op <= opStoreFloat }

func accessOf(in *mir.Inst) *access { return &accesses[in.Op][bits.TrailingZeros8(in.Size)] }

// word is an instruction with the operands that most have.
func (e *encoding) word(def, first, second mir.Reg, imm int32) uint32 {
	f := e.form
	registers := number(def)*f.fields[0] | number(first)*f.fields[1] | number(second)*f.fields[2]
	return e.bits | registers | uint32(imm)&f.immMask<<(f.immShift&31)
}

// encode is the word for an instruction.
func encode(in *mir.Inst) uint32 {
	if isAccess(in.Op) {
		return encodeAccess(in)
	}
	e := &encodings[in.Op]
	code := e.word(in.Def, in.Use[0], in.Use[1], in.Imm())
	code |= number(in.Use[2])*e.form.fields[3] | uint32(in.Size>>3)*e.form.double
	switch in.Op {
	case opExt:
		code |= uint32(in.Scale-1) * rd
	case opIns:
		code |= (uint32(in.Imm()) + uint32(in.Scale) - 1) * rd
	}
	return code
}

func encodeAccess(in *mir.Inst) uint32 {
	registers := number(in.Use[1])*rs | number(risc.Transferred(in))*rt
	return accessOf(in).opcode<<26 | registers | uint32(uint16(in.Disp()))
}

func (a *assembler) putWord(code uint32) {
	a.Instructions++
	a.Bytes = binary.LittleEndian.AppendUint32(a.Bytes, code)
}

// put assembles one instruction.
func (a *assembler) put(in *mir.Inst) {
	a.putWord(encode(in))
	if a.fillsSlots {
		a.recent.add(effectOf(in), a.Here())
	}
	if a.Lists {
		a.List(a.Here()-wordBytes, "\t"+instructionText(in, ""))
	}
}

// instruction makes one with up to two registers and an immediate for operands.
func instruction(op mir.Op, def, first, second mir.Reg, imm int32) mir.Inst {
	in := mir.Inst{Op: op, Size: wordBytes, Def: def, Use: [3]mir.Reg{first, second}}
	in.SetImm(imm)
	return in
}

// putOn assembles such an instruction, which is no access. It is so common that only a listing makes a mir.Inst.
func (a *assembler) putOn(op mir.Op, def, first, second mir.Reg, imm int32) {
	e := &encodings[op]
	a.putWord(e.word(def, first, second, imm))
	if a.fillsSlots || def == sp {
		a.recent.add(e.effect(def, first, second), a.Here())
	}
	if a.Lists {
		in := instruction(op, def, first, second, imm)
		a.List(a.Here()-wordBytes, "\t"+instructionText(&in, ""))
	}
}

// putAccess assembles a load or a store of a word.
func (a *assembler) putAccess(op mir.Op, r, base mir.Reg, disp int32) {
	in := wordAccess(op, r, mir.Based(base).Plus(disp))
	a.put(&in)
}

func wordAccess(op mir.Op, r mir.Reg, address mir.Address) mir.Inst {
	if encodings[op].form == storing {
		return address.With(op, wordBytes, r)
	}
	in := address.Into(op, wordBytes)
	in.Def = r
	return in
}

// A relocation asks the linker for a part of a global's address or of its entry.
type relocation struct {
	kind   elf.R_MIPS
	id     ir.GlobalID
	addend int32
}

// putRelocatedOn assembles opLui, opAddiu or the opLoad of a word, with a relocation for its number.
func (a *assembler) putRelocatedOn(op mir.Op, def, source mir.Reg, r relocation) {
	in := mir.Inst{Op: op, Size: wordBytes, Def: def}
	if op == opLoad {
		in.Mode, in.Use[1] = mir.AtRegister, source
	} else {
		in.Use[0] = source
	}
	a.putRelocated(&in, r)
}

// putRelocated assembles an instruction whose immediate or displacement the linker fills in.
func (a *assembler) putRelocated(in *mir.Inst, r relocation) {
	a.Relocate(a.Here(), uint32(r.kind), r.id, int64(r.addend))
	a.putWord(encode(in))
	if a.fillsSlots {
		a.recent.add(effectOf(in), a.Here())
	}
	if a.Lists {
		symbol := object.WithOffset(object.QuoteName(a.f.GlobalAt(r.id).Name), int64(r.addend))
		a.List(a.Here()-wordBytes, "\t"+instructionText(in, modifiers[r.kind]+"("+symbol+")"))
	}
}

func fitsSigned(n int32) bool { return n == int32(int16(n)) }

func fitsUnsigned(n int32) bool { return n == int32(uint16(n)) }

// putConstant sets a register to a number.
func (a *assembler) putConstant(r mir.Reg, n int32) {
	switch {
	case fitsSigned(n):
		a.putOn(opAddiu, r, zeroReg, 0, n)
	case fitsUnsigned(n):
		a.putOn(opOri, r, zeroReg, 0, n)
	default:
		a.putOn(opLui, r, 0, 0, int32(uint32(n)>>16))
		if low := n & 0xffff; low != 0 {
			a.putOn(opOri, r, r, 0, low)
		}
	}
}

// Pad implements codebuf.Encoder. Zeros are a nop.
func (*assembler) Pad(gap []byte, _ bool) { clear(gap) }
