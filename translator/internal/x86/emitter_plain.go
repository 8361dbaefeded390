package x86

import (
	"encoding/binary"

	"example.com/sz/translator/internal/mir"
)

// Two instructions in three are plain: a copy, spill, load, store, lea or arithmetic on general registers of 32 or 64
// bits, which is only REX, one byte of opcode and the operands. This file encodes runs of those in one loop, with few
// branches. A listing takes the general way, so assembling it shows that both ways give the same bytes.

// A plainForm is how to encode an operation whose operands are plain.
type plainForm struct {
	// withMemory and withRegister are its opcodes, by where the r/m operand is. Zero means that it is not plain.
	withMemory, withRegister byte
	// isReversed is set if, between registers, the destination is in the r/m field.
	isReversed bool
	// spills and reloads are what it adds to the statistics.
	spills, reloads uint8
}

var plainForms = func() (forms [numOps]plainForm) {
	for op := mir.FirstTargetOp; op < firstPseudo; op++ {
		e := &encodings[op]
		isSimple := e.forms == legacy && e.prefix == 0 && e.opcode <= 0xff && e.immediate == noImmediate
		isGeneral := e.sizing >= by64 && e.reg == sizedReg && e.rm == sizedReg
		opcode := byte(e.opcode)
		switch {
		case !isSimple || !isGeneral:
		case e.layout == toReg && e.quirk == reversible:
			forms[op] = plainForm{withMemory: opcode, withRegister: opcode - 2, isReversed: true}
		case e.layout == toReg && e.quirk == noQuirk:
			forms[op] = plainForm{withMemory: opcode, withRegister: opcode}
		case e.layout == toRM && e.quirk == noQuirk && e.traits&mir.Tied == 0:
			forms[op] = plainForm{withMemory: opcode}
		}
	}
	forms[opTest].withRegister = forms[opTest].withMemory
	forms[mir.Copy] = plainForm{withRegister: forms[opLoad].withRegister, isReversed: true}
	forms[mir.Spill] = plainForm{withMemory: forms[opStore].withMemory, spills: 1}
	forms[mir.Reload] = plainForm{withMemory: forms[opLoad].withMemory, reloads: 1}
	return forms
}()

// leastDispBytes is indexed by the low bits of a base register.
var leastDispBytes = [8]uint8{rmNoBase: 1}

// putPlain encodes instructions for as long as they are plain, have one position and find room. It returns how many.
func (e *emitter) putPlain(insts []mir.Inst) (count int) {
	out := e.Bytes[len(e.Bytes):cap(e.Bytes)]
	position := insts[0].Position
	at := 0
	for ; count < len(insts); count++ {
		in := &insts[count]
		f := &plainForms[in.Op]
		reg, rm := in.Def, in.Use[1]
		size := in.Size
		if in.Op == mir.Copy {
			rm, size = in.Use[0], e.wordBytes
		}
		if reg == 0 {
			reg = in.Use[0]
		}
		if reg >= xmm0 || (size-4)&^4 != 0 || in.Position != position || at+maxInstBytes > len(out) {
			break
		}
		// bytes has those after REX, the first lowest, and prefix the low bits of REX.
		var bytes uint64
		var length int
		prefix := size & 8
		if in.Mode == mir.NoMemory {
			if f.withRegister == 0 {
				break
			}
			if f.isReversed {
				reg, rm = rm, reg
			}
			bytes = uint64(f.withRegister) | uint64(modRegister|hwEncoding(rm)&7)<<8
			length = 2
		} else {
			disp := in.Disp()
			if in.Mode == mir.AtSlot {
				rm = e.frame.base
				disp += e.code.Slots[in.Slot()].Offset
			}
			if in.Mode > mir.AtSlot || f.withMemory == 0 || rm == 0 {
				break
			}
			base := uint64(hwEncoding(rm) & 7)
			bytes = base<<8 | uint64(uint32(disp))<<16
			length = 2
			if index := in.Use[2]; index != 0 {
				sib := uint64(in.Scale<<6|hwEncoding(index)&7<<3) | base
				bytes = rmSIB<<8 | sib<<16 | bytes>>16<<24
				length = 3
				prefix |= hwEncoding(index) >> 3 << 1
			} else if base == rmSIB {
				bytes = rmSIB<<8 | (sibNoIndex|rmSIB)<<16 | bytes>>16<<24
				length = 3
			}
			dispBytes := 4
			if fitsByte(disp) {
				dispBytes = 1
			}
			if disp == 0 {
				dispBytes = int(leastDispBytes[base])
			}
			mod := uint64(dispBytes&1 | dispBytes>>1)
			bytes |= uint64(f.withMemory) | mod<<14
			length += dispBytes
			e.Spills += int(f.spills)
			e.Reloads += int(f.reloads)
		}
		bytes |= uint64(hwEncoding(reg)&7) << 11
		prefix |= hwEncoding(reg)>>3<<2 | hwEncoding(rm)>>3
		// Without REX, the other bytes overwrite it.
		out[at] = rex | prefix
		at += int(prefix+15) >> 4
		binary.LittleEndian.PutUint64(out[at:at+8:at+8], bytes)
		at += length
	}
	e.Bytes = e.Bytes[:len(e.Bytes)+at]
	e.Instructions += count
	return count
}
