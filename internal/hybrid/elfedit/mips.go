package elfedit

// On MIPS the meaning of a load from the GOT depends on its symbol's binding, which editing changes:
//
//	lw $2, %got(x)($gp)        R_MIPS_GOT16   the address of a global x, but only the page of a local one
//	addiu $2, $2, %lo(x)       R_MIPS_LO16    the rest of a local one
//
// So a File has the types that the 64-bit ABIs use for this, which mean the same for any symbol:
// R_MIPS_GOT_DISP for an address, and R_MIPS_GOT_PAGE with R_MIPS_GOT_OFST. Linkers do not all take
// those in an o32 object, so writing turns them back into what suits the symbol by then.

import (
	"debug/elf"
	"errors"

	"example.com/sz/internal/support/elfformat"
)

// The fields of e_flags.
const (
	mipsN32        = 0x20
	mipsCompressed = 0x06000000 // MIPS16 and microMIPS
	mipsISAShift   = 28
	mipsRelease6   = 9 // the first of its ISAs
)

func checkMIPSFlags(flags uint32) error {
	switch {
	case flags&mipsN32 != 0:
		return errors.New("of the ABIs of MIPS only o32 is supported, and this is n32")
	case flags&mipsCompressed != 0:
		return errors.New("MIPS16 and microMIPS code is not supported")
	case flags>>mipsISAShift >= mipsRelease6:
		return errors.New("release 6 of MIPS is not supported")
	}
	return nil
}

// A highHalves says how the addresses of a symbol begin.
type highHalves struct{ page, absolute bool }

// readMIPSGOT gives the loads from the GOT their own types. It leaves those of a symbol whose low halves
// cannot be told from those of absolute addresses, which takes an ld -r of two kinds of code.
func (f *File) readMIPSGOT() {
	inFile := map[int]highHalves{}
	for i := range f.Sections {
		f.findHighHalves(&f.Sections[i], inFile)
	}
	for i := range f.Sections {
		inSection := map[int]highHalves{}
		f.findHighHalves(&f.Sections[i], inSection)
		for j := range f.Sections[i].Relocs {
			r := &f.Sections[i].Relocs[j]
			highs, ok := inSection[r.Symbol]
			if !ok { // it may be the cold part of a function
				highs = inFile[r.Symbol]
			}
			isPaged := highs.page && !highs.absolute
			switch t := elf.R_MIPS(r.Type); {
			case t == elf.R_MIPS_GOT16 && !f.Symbols[r.Symbol].Local():
				r.Type = uint32(elf.R_MIPS_GOT_DISP)
			case t == elf.R_MIPS_GOT16 && isPaged:
				r.Type = uint32(elf.R_MIPS_GOT_PAGE)
			case t == elf.R_MIPS_LO16 && isPaged:
				r.Type = uint32(elf.R_MIPS_GOT_OFST)
			}
		}
	}
}

func (f *File) findHighHalves(s *Section, bySymbol map[int]highHalves) {
	for _, r := range s.Relocs {
		isPage := elf.R_MIPS(r.Type) == elf.R_MIPS_GOT16 && f.Symbols[r.Symbol].Local()
		isAbsolute := elf.R_MIPS(r.Type) == elf.R_MIPS_HI16
		if old := bySymbol[r.Symbol]; isPage || isAbsolute {
			bySymbol[r.Symbol] = highHalves{old.page || isPage, old.absolute || isAbsolute}
		}
	}
}

// writeMIPSGOT gives relocations the types of o32. A global has no page, so its whole address is loaded,
// and the offset becomes a constant in the code. The caller keeps that within 16 bits.
func (w *writer) writeMIPSGOT(relocs []elfformat.Reloc, code []byte) []elfformat.Reloc {
	written := relocs[:0]
	for _, r := range relocs {
		isLocal := int(r.Symbol) < w.locals
		t := elf.R_MIPS(r.Type)
		switch {
		case t == elf.R_MIPS_GOT_OFST && !isLocal:
			r.Type = uint32(elf.R_MIPS_LO16)
			w.Format.AppendReloc(nil, code, r)
			continue
		case t == elf.R_MIPS_GOT_OFST:
			t = elf.R_MIPS_LO16
		case t == elf.R_MIPS_GOT_PAGE && isLocal:
			t = elf.R_MIPS_GOT16
		case t == elf.R_MIPS_GOT_PAGE, t == elf.R_MIPS_GOT_DISP && !isLocal:
			t, r.Addend = elf.R_MIPS_GOT16, 0
		case t == elf.R_MIPS_GOT_DISP, t == elf.R_MIPS_CALL16 && isLocal:
			t = elf.R_MIPS_GOT_LO16 // the one type that gives a local's whole address a slot
		}
		r.Type = uint32(t)
		written = append(written, r)
	}
	return written
}
