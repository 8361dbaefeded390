package aarch64

import (
	"debug/elf"
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
)

// This file assembles the instructions that name a label or a symbol.
//
// A conditional branch reaches 1 MiB, or 32 KiB if it tests a bit. Beyond that it is inverted, and skips a jump.
// The address of a label and the load of a constant reach 1 MiB too. Beyond that the distance is built in x17:
//
//	adr x16, .; movz w17, #low; movk w17, #high, lsl #16; ldr d0, [x16, w17, sxtw]

// Jump implements risc.Encoder.
func (a *assembler) Jump(label mir.LabelID) {
	a.Instructions++
	a.Reference(label, 0, &jumpReach, jumpBits)
	if a.Lists {
		a.listLast("b\t%s", a.LabelName(label))
	}
}

// branch assembles an risc.Branch or an risc.BranchOnRegister.
func (a *assembler) branch(in *mir.Inst) {
	reach := &branchReach
	word := number(in.Use[0]) | uint32(in.Cond()&1)*nonZeroBit
	switch c := in.Cond(); {
	case c < ifZero:
		word = branchBits | uint32(c)
	case c < ifBitClear:
		word |= zeroBranchBits | uint32(in.Size>>3)<<31
	default:
		word |= bitBranchBits | uint32(in.Scale>>5)<<31 | uint32(in.Scale&31)<<19
		reach = &bitBranchReach
	}
	a.Instructions++
	a.Reference(in.Label(), 0, reach, word)
	if a.Lists {
		label := a.LabelName(in.Label())
		a.ListReference(branchText(in, in.Cond())+label, branchText(in, in.Cond().Inverse())+".+8\n\tb\t"+label)
	}
}

// branchIf branches on the flags, or on the low half of a register.
func (a *assembler) branchIf(c condition, r mir.Reg, label mir.LabelID) {
	in := mir.Inst{Size: 4, Use: [3]mir.Reg{r}}
	in.SetCond(c)
	in.SetLabel(label)
	a.branch(&in)
}

func (a *assembler) putLabelAddress(r mir.Reg, label mir.LabelID) {
	a.Instructions++
	a.Reference(label, 0, &dataReach, adrBits|number(r))
	if a.Lists {
		a.ListReference("\tadr\t"+regName(r, 8)+", "+a.LabelName(label), "")
	}
}

// putLiteral loads 4, 8 or 16 bytes from the constant pool.
func (a *assembler) putLiteral(r mir.Reg, size uint8, offset int32) {
	a.Instructions++
	a.Reference(a.Pool, offset, &dataReach, literalBits|(log2(size)-2)<<30|number(r))
	if a.Lists {
		a.ListReference("\tldr\t"+regName(r, size)+", "+object.WithOffset(a.LabelName(a.Pool), int64(offset)), "")
	}
}

// EncodeReference implements codebuf.Encoder. code is the short form, without the distance.
func (*assembler) EncodeReference(out []byte, code uint32, distance int32) {
	put := func(word uint32) {
		binary.LittleEndian.PutUint32(out, word)
		out = out[4:]
	}
	switch {
	case len(out) == int(dataReach.LongBytes):
		put(adrBits | number(ip0))
		put(encodings[opMovz].bits | uint32(distance)&0xffff<<5 | number(ip1))
		put(encodings[opMovk].bits | 1<<21 | uint32(distance)>>16<<5 | number(ip1))
		last := encodings[opAddExtended].bits | 1<<31
		if code&^31 != adrBits {
			last = encodings[opLoadFloat].bits | registerOffset | accessSizeBits(4<<(code>>30))
		}
		put(last | number(ip1)<<16 | uint32(extension(4, true))<<13 | number(ip0)<<5 | code&31)
	case len(out) == int(branchReach.LongBytes):
		inversion := uint32(nonZeroBit)
		if code&^15 == branchBits {
			inversion = 1
		}
		put(code ^ inversion | 2<<5)
		put(jumpBy(distance - 4))
	case code == jumpBits:
		put(jumpBy(distance))
	case code&0x7e000000 == bitBranchBits:
		put(code | uint32(distance)>>2&(1<<14-1)<<5)
	default:
		put(code | uint32(distance)>>2&(1<<19-1)<<5)
	}
}

func jumpBy(distance int32) uint32 {
	if distance < -1<<27 || distance >= 1<<27 {
		ir.FailUnsupported("a function of more than 128 MiB")
	}
	return jumpBits | uint32(distance)>>2&(1<<26-1)
}

// Pad implements codebuf.Encoder. Zeros are an undefined instruction.
func (*assembler) Pad(gap []byte, isReached bool) {
	clear(gap)
	for ; isReached && len(gap) >= 4; gap = gap[4:] {
		binary.LittleEndian.PutUint32(gap, nopBits)
	}
}

// relocateLow adds the relocation of the load or store that is about to be put.
func (a *assembler) relocateLow(in *mir.Inst) {
	kind := symbolModes[in.Mode].load.kind
	if in.Mode == inPage {
		kind = lowRelocations[log2(in.Size)]
	}
	a.Relocate(a.Here(), uint32(kind), in.Global(), int64(in.Disp()))
}

// putPage sets a register to the page of a symbol.
func (a *assembler) putPage(r mir.Reg, mode mir.Mode, id ir.GlobalID, disp int32) {
	page := symbolModes[mode].page
	a.Relocate(a.Here(), uint32(page.kind), id, int64(disp))
	a.putWord(adrpBits | number(r))
	if a.Lists {
		a.listLast("adrp\t%s, %s", regName(r, 8), a.symbolText(page, id, disp))
	}
}

// putAddSymbol adds twelve bits that the linker fills in.
func (a *assembler) putAddSymbol(to, from mir.Reg, part relocation, id ir.GlobalID, disp int32) {
	word := encodings[opAddImm].bits | 1<<31 | number(from)<<5 | number(to)
	if part.kind == elf.R_AARCH64_TLSLE_ADD_TPREL_HI12 {
		word |= 1 << 22
	}
	a.Relocate(a.Here(), uint32(part.kind), id, int64(disp))
	a.putWord(word)
	if a.Lists {
		a.listLast("add\t%s, %s, %s", regName(to, 8), regName(from, 8), a.symbolText(part, id, disp))
	}
}

// putLoadEntry loads a word of a symbol's entry in the GOT, whose page is in a register.
func (a *assembler) putLoadEntry(to, page mir.Reg, mode mir.Mode, id ir.GlobalID) {
	in := mir.Inst{Op: opLoad, Size: 8, Def: to, Mode: mode, Use: [3]mir.Reg{1: page}}
	in.SetGlobal(id)
	a.put(&in)
}

// putForeignBlock sets a register to the address of another function's block. Text cannot name that, so a listing
// has bytes for it.
func (a *assembler) putForeignBlock(in *mir.Inst) {
	a.RelocateBlock(a.Here(), uint32(symbolModes[inPage].page.kind), in.Global(), in.ForeignBlock(), 0)
	a.putWord(adrpBits | number(in.Def))
	a.RelocateBlock(a.Here(), uint32(symbolModes[inPage].add.kind), in.Global(), in.ForeignBlock(), 0)
	a.putWord(encodings[opAddImm].bits | 1<<31 | number(in.Def)<<5 | number(in.Def))
}

// putCall calls a global, or jumps to it.
func (a *assembler) putCall(id ir.GlobalID, links bool) {
	kind, name := elf.R_AARCH64_JUMP26, "b"
	word := uint32(jumpBits)
	if links {
		kind, name = elf.R_AARCH64_CALL26, "bl"
		word = callBits
	}
	a.Relocate(a.Here(), uint32(kind), id, 0)
	a.putWord(word)
	if a.Lists {
		a.listLast("%s\t%s", name, object.QuoteName(a.globalName(id)))
	}
}

// putTLSCall leaves in x0 the offset of a variable from the thread pointer, by way of its TLS descriptor. The linker
// relaxes only exactly these instructions.
func (a *assembler) putTLSCall(id ir.GlobalID) {
	const resolver = x0 + 1
	a.putPage(x0, atTLSDesc, id, 0)
	a.putLoadEntry(resolver, x0, atTLSDesc, id)
	a.putAddSymbol(x0, x0, symbolModes[atTLSDesc].add, id, 0)
	if a.Lists {
		a.List(a.Here(), "\t.tlsdesccall\t"+object.QuoteName(a.globalName(id)))
	}
	a.Relocate(a.Here(), uint32(elf.R_AARCH64_TLSDESC_CALL), id, 0)
	a.putOn(opBlr, 8, 0, resolver, 0, 0)
}

// putTLSAdd adds the offset of a variable from the thread pointer, which may be up to 16 MiB.
func (a *assembler) putTLSAdd(to, from mir.Reg, id ir.GlobalID) {
	a.putAddSymbol(to, from, relocation{elf.R_AARCH64_TLSLE_ADD_TPREL_HI12, ":tprel_hi12:"}, id, 0)
	a.putAddSymbol(to, to, relocation{elf.R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, ":tprel_lo12_nc:"}, id, 0)
}
