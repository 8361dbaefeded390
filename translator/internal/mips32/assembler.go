package mips32

import (
	"debug/elf"
	"encoding/binary"
	"math/bits"

	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
)

// An assembler encodes real instructions, whose operands all fit.
type assembler struct {
	codebuf.Buffer
	// f has the globals.
	f *ir.Func
	// fillsSlots is set if any branch may take an earlier instruction into its delay slot, and not only a return.
	fillsSlots bool
	recent     window
}

func isAccess(op mir.Op) bool { return op >= opLoad && op <= opStoreFloat }

func accessOf(in *mir.Inst) *access { return &accesses[in.Op][bits.TrailingZeros8(in.Size)] }

// encode is the word for an instruction.
func encode(in *mir.Inst) uint32 {
	e := &encodings[in.Op]
	f := e.form
	code := e.bits | uint32(in.Imm())&f.immMask<<f.immShift | uint32(in.Size>>3)*f.double
	code |= number(in.Def)*f.fields[0] | number(in.Use[0])*f.fields[1]
	code |= number(in.Use[1])*f.fields[2] | number(in.Use[2])*f.fields[3]
	switch {
	case isAccess(in.Op):
		code |= accessOf(in).opcode<<26 | uint32(uint16(in.Disp()))
	case in.Op == opExt:
		code |= uint32(in.Scale-1) * rd
	case in.Op == opIns:
		code |= (uint32(in.Imm()) + uint32(in.Scale) - 1) * rd
	}
	return code
}

func (a *assembler) putWord(code uint32) {
	a.Instructions++
	a.Bytes = binary.LittleEndian.AppendUint32(a.Bytes, code)
}

// put assembles one instruction.
func (a *assembler) put(in *mir.Inst) {
	a.putWord(encode(in))
	a.recent.add(in, a.Here())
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

// putOn assembles such an instruction.
func (a *assembler) putOn(op mir.Op, def, first, second mir.Reg, imm int32) {
	in := instruction(op, def, first, second, imm)
	a.put(&in)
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

// putRelocated assembles an instruction whose immediate or displacement the linker fills in.
func (a *assembler) putRelocated(in mir.Inst, kind elf.R_MIPS, id ir.GlobalID, addend int32) {
	a.Relocate(a.Here(), uint32(kind), id, int64(addend))
	a.putWord(encode(&in))
	a.recent.add(&in, a.Here())
	if a.Lists {
		symbol := object.WithOffset(object.QuoteName(a.f.GlobalAt(id).Name), int64(addend))
		a.List(a.Here()-wordBytes, "\t"+instructionText(&in, modifiers[kind]+"("+symbol+")"))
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
