package aarch64

import (
	"encoding/binary"
	"fmt"

	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// An assembler encodes real instructions, whose operands all fit.
type assembler struct {
	codebuf.Buffer
	// globalName serves the listing.
	globalName func(id ir.GlobalID) string
}

func (a *assembler) putWord(word uint32) {
	a.Instructions++
	a.Bytes = binary.LittleEndian.AppendUint32(a.Bytes, word)
}

// listLast adds the listing's line for the latest instruction.
func (a *assembler) listLast(format string, args ...any) {
	a.List(a.Here()-4, "\t"+fmt.Sprintf(format, args...))
}

// put assembles one instruction.
func (a *assembler) put(in *mir.Inst) {
	e := encodingOf(in.Op)
	f := &forms[e.form]
	word := e.bits
	switch {
	case f.registers != memoryAccess:
		word |= e.registerBits(in) | f.sizeBits(in.Size)
		if f.immediate != noImmediate {
			word |= e.immediateBits(in)
		} else if in.Scale != 0 {
			word |= upperHalf
		}
	case e.form == pair:
		word |= pairBits(in)
	default:
		word |= a.accessBits(in)
	}
	a.putWord(word)
	if a.Lists {
		a.listLast("%s", a.instruction(in))
	}
}

// upperHalf is the bit Q, which picks the high half of a vector, or the whole.
const upperHalf = 1 << 30

// fieldMasks has, for each form, the bits of the register fields that it uses.
var fieldMasks = func() (masks [len(forms)]uint32) {
	shifts := [...]uint32{'d': 0, 'n': 5, 'm': 16, 'a': 10}
	for id, f := range forms {
		for i := 1; i < len(f.syntax); i++ {
			if isPlaceholder(f.syntax[i-1]) && f.syntax[i] != 'i' {
				masks[id] |= 31 << shifts[f.syntax[i]]
			}
		}
		if f.immediate == extension3 {
			masks[id] |= 31 << shifts['m']
		}
	}
	masks[fromSystem], masks[toSystem] = 31, 31
	return masks
}()

func isPlaceholder(c byte) bool { return c >= 'A' && c <= 'Z' }

// fields is the registers in an instruction's fields.
func (e *encoding) fields(in *mir.Inst) (d, n, m, a mir.Reg) {
	switch order := forms[e.form].registers; {
	case order == swapping:
		return in.Use[2], in.Use[1], in.Def, 0
	case order == withTable:
		return in.Def, firstInRow, in.Use[1], 0
	case order == sourceFirst:
		return in.Use[0], in.Use[1], in.Def, in.Use[2]
	case order == resultFirst:
		return in.Def, in.Use[1], in.Use[0], in.Use[2]
	case order == fromTable:
		return firstInRow, in.Use[1], 0, 0
	case e.traits&mir.Tied != 0:
		return in.Def, in.Use[1], in.Use[2], 0
	}
	return in.Def, in.Use[0], in.Use[1], in.Use[2]
}

func (e *encoding) registerBits(in *mir.Inst) uint32 {
	d, n, m, a := e.fields(in)
	return (number(d) | number(n)<<5 | number(m)<<16 | number(a)<<10) & fieldMasks[e.form]
}

func (f *form) sizeBits(size uint8) uint32 {
	switch f.sizing {
	case wordSize:
		return uint32(size>>3) << 31
	case accessSize:
		return log2(size) << 30
	case floatSize:
		return floatType[size] << 22
	case laneSize:
		return log2(size) << 22
	case floatLane:
		return uint32(size>>3) << 22
	case narrowerLane:
		return uint32(size>>2) << 22
	}
	return 0
}

func (e *encoding) immediateBits(in *mir.Inst) uint32 {
	imm, scale := uint32(in.Imm()), uint32(in.Scale)
	if p := placements[forms[e.form].immediate]; p.isPlain {
		return imm<<p.imm | scale<<p.scale
	}
	is64 := uint32(in.Size >> 3)
	switch forms[e.form].immediate {
	case unsigned12:
		if imm > 0xfff {
			return 1<<22 | imm>>12<<10
		}
		return imm << 10
	case bitPattern:
		fields, _ := encodeLogical(uint64(in.Imm64()), in.Size)
		return fields << 10
	case bitRange:
		return is64<<22 | imm<<16 | scale<<10
	case bitPosition:
		return is64<<22 | imm<<10
	case condition4:
		return uint32(in.Cond()) << 12
	case flagsElse:
		if e.form == chainedImm {
			scale |= imm << 16
		}
		return uint32(in.Cond())<<12 | scale
	case intSize:
		return imm >> 3 << 31
	case otherFloat:
		return floatType[imm] << 15
	case ordering:
		if e.form == readModifyWrite {
			return imm << 22
		}
		return imm>>1<<22 | imm&1<<15
	}
	return e.laneBits(in)
}

// laneBits is immediateBits for the operations on vectors.
func (e *encoding) laneBits(in *mir.Inst) uint32 {
	imm, scale := uint32(in.Imm()), uint32(in.Scale)
	size := uint32(in.Size)
	switch forms[e.form].immediate {
	case laneIndex:
		if e.form == laneToInt {
			return (2*imm+1)*size<<16 | size>>3*upperHalf
		}
		return (2*imm+1)*size<<16 | scale*size<<11
	case factorLane:
		quarter := imm * size / 4
		return quarter>>1<<11 | quarter&1<<21
	case byte8:
		return imm>>5<<16 | imm&31<<5
	case leftCount:
		return (8*size+imm)<<16 | scale*upperHalf
	case rightCount:
		return (16*size-imm)<<16 | scale*upperHalf
	case tableLength:
		return (imm - 1) << 13
	case rowOfLanes:
		return (1-scale)*upperHalf | log2(in.Size)<<10
	}
	// The offset of the lane takes the bit Q, and the three below the operation, which has its size.
	offset := scale * size
	return offset>>3*upperHalf | offset&7<<10 | size>>3<<10 | min(log2(in.Size), 2)<<14
}

// The bits that pick the addressing mode of a load or a store.
const (
	scaledOffset   = 1 << 24
	registerOffset = 1<<21 | 2<<10
	postIndexBits  = 1 << 10
	preIndexBits   = 3 << 10
)

func isSymbolic(mode mir.Mode) bool { return mode == risc.AtGOT || mode >= inPage }

func accessSizeBits(size uint8) uint32 { return log2(size)<<30 | uint32(size>>4)<<23 }

// indexExtension is the extension that an addressing mode applies to its index.
func indexExtension(mode mir.Mode) int32 {
	if mode == mir.AtRegister {
		return extension(8, false)
	}
	return extension(4, mode == atSignedIndex)
}

func (a *assembler) accessBits(in *mir.Inst) uint32 {
	word := accessSizeBits(in.Size) | number(in.Use[1])<<5 | number(risc.Transferred(in))
	unscaled := uint32(in.Disp()) & 0x1ff << 12
	switch {
	case isSymbolic(in.Mode):
		a.relocateLow(in)
		return word | scaledOffset
	case in.Mode == risc.PreIndexed:
		return word | unscaled | preIndexBits
	case in.Mode == risc.PostIndexed:
		return word | unscaled | postIndexBits
	case in.Use[2] != 0:
		isScaled := uint32(min(in.Scale, 1))
		return word | registerOffset | number(in.Use[2])<<16 | uint32(indexExtension(in.Mode))<<13 | isScaled<<12
	case fitsScaled(in.Disp(), in.Size):
		return word | scaledOffset | uint32(in.Disp())>>log2(in.Size)<<10
	}
	return word | unscaled
}

// pairBits encodes the operands of a load or store of two registers, of which the second is Use[2].
func pairBits(in *mir.Inst) uint32 {
	word := uint32(in.Disp()>>log2(in.Size)) & 0x7f << 15
	word |= number(in.Use[2])<<10 | number(in.Use[1])<<5 | number(risc.Transferred(in))
	if in.Op == opLoadFloatPair || in.Op == opStoreFloatPair {
		word |= (log2(in.Size) - 2) << 30
	} else {
		word |= uint32(in.Size>>3) << 31
	}
	switch in.Mode {
	case risc.PostIndexed:
		return word | 1<<23
	case risc.PreIndexed:
		return word | 3<<23
	}
	return word | 2<<23
}

// putOn assembles an operation on up to two registers and an immediate.
func (a *assembler) putOn(op mir.Op, size uint8, def, first, second mir.Reg, imm int32) {
	in := mir.Inst{Op: op, Size: size, Def: def, Use: [3]mir.Reg{first, second}}
	in.SetImm(imm)
	a.put(&in)
}

// putConstant sets a general register in the fewest instructions, of at most four.
func (a *assembler) putConstant(r mir.Reg, n uint64) {
	size := uint8(8)
	if n>>32 == 0 {
		size = 4
	}
	var zeros, ones uint8
	for i := range size / 2 {
		switch uint16(n >> (16 * i)) {
		case 0:
			zeros++
		case 0xffff:
			ones++
		}
	}
	in := mir.Inst{Op: opMovz, Size: size, Def: r}
	if max(zeros, ones) < size/2-1 && isLogicalImm(n, size) {
		in.Op = opOrrImm
		in.SetImm64(int64(n))
		a.put(&in)
		return
	}
	// The first instruction fills the other halfwords with the background.
	var background uint16
	if ones > zeros {
		in.Op = opMovn
		background = 0xffff
	}
	for in.Scale = range size / 2 {
		half := uint16(n >> (16 * in.Scale))
		if half == background && (in.Scale > 0 || max(zeros, ones) < size/2) {
			continue
		}
		if in.Op == opMovn {
			half = ^half
		}
		in.SetImm(int32(half))
		a.put(&in)
		in.Op = opMovk
	}
}
