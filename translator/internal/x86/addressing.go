package x86

import (
	"debug/elf"
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
)

// Fields of the ModRM and SIB bytes.
const (
	modDisp8, modDisp32 = 0x40, 0x80
	rmSIB, rmNoBase     = 4, 5
	sibNoIndex          = 4 << 3
)

// A reference is the relocation behind a way of addressing, and what follows the symbol in text.
type reference struct {
	kind     uint32
	modifier string
}

var (
	references64 = [...]reference{
		mir.AtGlobal:   {uint32(elf.R_X86_64_PC32), ""},
		atGOT:          {uint32(elf.R_X86_64_REX_GOTPCRELX), "@GOTPCREL"},
		atThreadGOT:    {uint32(elf.R_X86_64_GOTTPOFF), "@GOTTPOFF"},
		atThreadOffset: {uint32(elf.R_X86_64_TPOFF32), "@TPOFF"},
		atTLSIndex:     {uint32(elf.R_X86_64_TLSGD), "@TLSGD"},
		atForeignBlock: {kind: uint32(elf.R_X86_64_PC32)},
	}
	references32 = [...]reference{
		mir.AtGlobal:   {uint32(elf.R_386_GOTOFF), "@GOTOFF"},
		atGOT:          {uint32(elf.R_386_GOT32X), "@GOT"},
		atThreadGOT:    {uint32(elf.R_386_TLS_GOTIE), "@GOTNTPOFF"},
		atThreadOffset: {uint32(elf.R_386_TLS_LE), "@NTPOFF"},
		atTLSIndex:     {uint32(elf.R_386_TLS_GD), "@TLSGD"},
		atForeignBlock: {kind: uint32(elf.R_386_GOTOFF)},
		atOffsetTable:  {kind: uint32(elf.R_386_GOTPC)},
	}
)

func (a *arch) reference(mode mir.Mode) *reference {
	if a.is32 {
		return &references32[mode]
	}
	return &references64[mode]
}

func (a *arch) callReference(call *mir.Inst) reference {
	switch {
	case !a.is32:
		return reference{uint32(elf.R_X86_64_PLT32), "@PLT"}
	case call.ViaPLT():
		return reference{uint32(elf.R_386_PLT32), "@PLT"}
	}
	return reference{kind: uint32(elf.R_386_PC32)}
}

// A segment holds the thread's control block.
type segment struct {
	prefix byte
	name   string
}

func (a *arch) threadSegment() segment {
	if a.is32 {
		return segment{0x65, "%gs:"}
	}
	return segment{0x64, "%fs:"}
}

// putAddress writes the ModRM byte and what follows it into out, which is at an offset in the
// function, and gives their length.
func (a *assembler) putAddress(out []byte, at uint32, in *mir.Inst, modRM byte, immediateBytes int) int {
	if in.Use[1] == 0 {
		return a.putBaseless(out, at, in, modRM, immediateBytes)
	}
	base, n := number(in.Use[1])&7, 1
	out[0] = modRM | base
	if in.Use[2] != 0 {
		out[0], out[1], n = modRM|rmSIB, in.Scale<<6|number(in.Use[2])&7<<3|base, 2
	} else if base == rmSIB {
		out[1], n = sibNoIndex|base, 2
	}
	binary.LittleEndian.PutUint32(out[n:], uint32(in.Disp()))
	switch {
	case in.Mode != mir.AtRegister:
		a.refer(out[n:], at+uint32(n), in, 0)
	case in.Disp() == 0 && base != rmNoBase:
		return n
	case fitsByte(in.Disp()):
		out[0] |= modDisp8
		return n + 1
	}
	out[0] |= modDisp32
	return n + 4
}

func (a *assembler) putBaseless(out []byte, at uint32, in *mir.Inst, modRM byte, immediateBytes int) int {
	n := 1
	out[0] = modRM | rmNoBase
	if in.Mode != atThreadBlock {
		// The displacement counts from the instruction's end.
		a.refer(out[1:], at+1, in, -4-int64(immediateBytes))
		return 5
	}
	if !a.is32 {
		out[0], out[1], n = modRM|rmSIB, sibNoIndex|rmNoBase, 2
	}
	binary.LittleEndian.PutUint32(out[n:], uint32(in.Disp()))
	return n + 4
}

// refer fills in a field, at an offset in the function, whose value is not known yet.
func (a *assembler) refer(field []byte, at uint32, in *mir.Inst, addend int64) {
	value := uint32(0)
	switch kind := a.reference(in.Mode).kind; {
	case in.Mode == mir.AtLabel && a.is32:
		a.anchored, value = append(a.anchored, fixup{at, in.Label()}), uint32(in.Disp())
	case in.Mode == mir.AtLabel:
		a.fixups, value = append(a.fixups, fixup{at, in.Label()}), uint32(addend)+uint32(in.Disp())-at
	case in.Mode == atForeignBlock:
		r := object.Reloc{Offset: uint64(at), Type: kind, Symbol: object.SymbolID(in.Global()), Addend: addend}
		a.BlockRelocs = append(a.BlockRelocs, target.BlockReloc{Reloc: r, Block: in.ForeignBlock()})
	case in.Mode == atOffsetTable:
		a.relocate(at, kind, in.Global(), int64(at-a.Labels[a.anchor]))
	default:
		a.relocate(at, kind, in.Global(), addend+int64(in.Disp()))
	}
	binary.LittleEndian.PutUint32(field, value)
}

func (a *assembler) relocate(at, kind uint32, global ir.GlobalID, addend int64) {
	a.Relocs = append(a.Relocs, object.Reloc{Offset: uint64(at), Type: kind, Symbol: object.SymbolID(global), Addend: addend})
}
