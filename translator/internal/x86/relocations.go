package x86

import (
	"debug/elf"
	"encoding/binary"

	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/mir"
)

// A relocation is the ELF relocation type for an addressing mode, and the modifier that asks for it in assembly text.
type relocation struct {
	kind     uint32
	modifier string
}

var (
	relocations64 = [...]relocation{
		mir.AtGlobal:   {uint32(elf.R_X86_64_PC32), ""},
		atGOT:          {uint32(elf.R_X86_64_REX_GOTPCRELX), "@GOTPCREL"},
		atGOTTPOff:     {uint32(elf.R_X86_64_GOTTPOFF), "@GOTTPOFF"},
		atTPOff:        {uint32(elf.R_X86_64_TPOFF32), "@TPOFF"},
		atTLSGD:        {uint32(elf.R_X86_64_TLSGD), "@TLSGD"},
		atForeignBlock: {kind: uint32(elf.R_X86_64_PC32)},
	}
	relocations32 = [...]relocation{
		mir.AtGlobal:   {uint32(elf.R_386_GOTOFF), "@GOTOFF"},
		atGOT:          {uint32(elf.R_386_GOT32X), "@GOT"},
		atGOTTPOff:     {uint32(elf.R_386_TLS_GOTIE), "@GOTNTPOFF"},
		atTPOff:        {uint32(elf.R_386_TLS_LE), "@NTPOFF"},
		atTLSGD:        {uint32(elf.R_386_TLS_GD), "@TLSGD"},
		atForeignBlock: {kind: uint32(elf.R_386_GOTOFF)},
		atGOTBase:      {kind: uint32(elf.R_386_GOTPC)},
	}
)

// withoutREX is the relocation for atGOT in an instruction that has no REX prefix.
const withoutREX = uint32(elf.R_X86_64_GOTPCRELX)

func (a *arch) relocation(mode mir.Mode) *relocation {
	if a.is32 {
		return &relocations32[mode]
	}
	return &relocations64[mode]
}

func (a *arch) callRelocation(call *mir.Inst) relocation {
	switch {
	case !a.is32:
		return relocation{uint32(elf.R_X86_64_PLT32), "@PLT"}
	case call.ViaPLT():
		return relocation{uint32(elf.R_386_PLT32), "@PLT"}
	}
	return relocation{kind: uint32(elf.R_386_PC32)}
}

// putSymbolicDisp fills in a displacement that depends on a label or a symbol, and records its fixup
// or relocation. The field is at offset at in the function.
func (a *assembler) putSymbolicDisp(field []byte, at uint32, in *mir.Inst, addend int64) {
	value := uint32(0)
	switch kind := a.relocation(in.Mode).kind; {
	case in.Mode == mir.AtLabel && a.is32:
		a.AddDistance(at, in.Label(), a.picBase)
		value = uint32(in.Disp())
	case in.Mode == mir.AtLabel:
		a.AddDistance(at, in.Label(), codebuf.FromField)
		value = uint32(addend) + uint32(in.Disp())
	case in.Mode == atForeignBlock:
		a.RelocateBlock(at, kind, in.Global(), in.ForeignBlock(), addend)
	case in.Mode == atGOTBase:
		a.Relocate(at, kind, in.Global(), int64(at-a.Labels[a.picBase]))
	default:
		a.Relocate(at, kind, in.Global(), addend+int64(in.Disp()))
	}
	binary.LittleEndian.PutUint32(field, value)
}
