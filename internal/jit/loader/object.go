// This file makes images in other ways than by compiling: from an object file, and from two others.

package loader

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"

	"example.com/sz/internal/jit/backend"
	"example.com/sz/internal/jit/code"
)

// An Object is a relocatable ELF file as an image.
type Object struct {
	backend.Image
	// Sections has the offset in the image of each section that is there, by its index.
	Sections map[elf.SectionIndex]int
}

// ReadObject takes the object that a code generator has made of m.WithSymbols.
func ReadObject(file []byte, m *code.Module) (*Object, error) {
	f, err := elf.NewFile(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("not an object file: %w", err)
	}
	if f.Type != elf.ET_REL || f.Class != elf.ELFCLASS64 || f.Machine != machine {
		return nil, fmt.Errorf("the file is %v for %v, not an object for %v", f.Type, f.Machine, machine)
	}
	o := &Object{Sections: map[elf.SectionIndex]int{}}
	for _, step := range []func(*elf.File) error{o.readSections, o.readSymbols, o.readRelocs} {
		if err := step(f); err != nil {
			return nil, err
		}
	}
	err = o.matchGlobals(m.WithSymbols())
	RestoreNames(&o.Image)
	return o, err
}

// RestoreNames undoes code.Module.WithSymbols in an image.
func RestoreNames(m *backend.Image) {
	for i := range m.Symbols {
		m.Symbols[i].Name = code.NameOf(m.Symbols[i].Name)
	}
	for i := range m.Reports {
		m.Reports[i].Name = code.NameOf(m.Reports[i].Name)
	}
}

func (o *Object) readSections(f *elf.File) error {
	for i, s := range f.Sections {
		if s.Flags&elf.SHF_ALLOC == 0 || s.Type == elf.SHT_NOTE {
			continue
		}
		contents, err := s.Data()
		if err != nil && s.Size > 0 {
			return fmt.Errorf("section %s: %w", s.Name, err)
		}
		o.Sections[elf.SectionIndex(i)] = o.Append(contents, int(s.Addralign))
	}
	return nil
}

// readSymbols keeps their numbers.
func (o *Object) readSymbols(f *elf.File) error {
	symbols, err := f.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	o.Symbols = make([]backend.Symbol, 1, len(symbols)+1)
	for _, s := range symbols {
		start, isDefined := o.Sections[s.Section]
		o.Symbols = append(o.Symbols, backend.Symbol{
			Name: s.Name, Offset: start + int(s.Value), Size: int(s.Size),
			IsDefined: isDefined, IsRoutine: isDefined && elf.ST_TYPE(s.Info) == elf.STT_FUNC,
		})
	}
	return nil
}

func (o *Object) readRelocs(f *elf.File) error {
	for _, s := range f.Sections {
		start, isLoaded := o.Sections[elf.SectionIndex(s.Info)]
		if s.Type != elf.SHT_RELA || !isLoaded {
			continue
		}
		table := make([]elf.Rela64, s.Size/uint64(binary.Size(elf.Rela64{})))
		if err := binary.Read(s.Open(), f.ByteOrder, table); err != nil {
			return fmt.Errorf("section %s: %w", s.Name, err)
		}
		for _, r := range table {
			symbol := int(elf.R_SYM64(r.Info))
			if elf.R_TYPE64(r.Info) == 0 { // R_X86_64_NONE or R_AARCH64_NONE
				continue
			}
			if symbol >= len(o.Symbols) || r.Off >= f.Sections[s.Info].Size {
				return fmt.Errorf("section %s has a relocation that is out of range", s.Name)
			}
			o.Relocs = append(o.Relocs,
				backend.Reloc{Offset: start + int(r.Off), Symbol: symbol, Type: elf.R_TYPE64(r.Info), Addend: r.Addend})
		}
	}
	o.Reserve(8, 1) // so that no field, which is at most that long, can run over the end
	return nil
}

// matchGlobals gives the declarations their links, and checks that each routine is there.
func (o *Object) matchGlobals(m *code.Module) error {
	byName := map[string]*backend.Symbol{}
	for i := range o.Symbols {
		byName[o.Symbols[i].Name] = &o.Symbols[i]
	}
	for _, g := range m.Globals {
		s := byName[g.Name]
		if g.Body != nil && (s == nil || !s.IsRoutine) {
			return fmt.Errorf("the object lacks the routine %s", g.Name)
		}
		if s != nil {
			s.Link = g.Link
		}
	}
	return nil
}

// Mix joins two images of one module. Each routine, also for the calls of it, is that of the image that takesOther
// chooses. Each image keeps its own constants.
func Mix(one, other *backend.Image, takesOther func(routine string) bool) *backend.Image {
	m := &backend.Image{}
	chosen := map[string]backend.Symbol{}
	for _, from := range []*backend.Image{one, other} {
		start := m.Append(from.Bytes, from.Align)
		for _, r := range from.Relocs {
			r.Offset += start
			r.Symbol += len(m.Symbols)
			m.Relocs = append(m.Relocs, r)
		}
		for _, report := range from.Reports {
			if takesOther(report.Name) == (from == other) {
				m.Reports = append(m.Reports, report)
			}
		}
		for _, s := range from.Symbols {
			s.Offset += start
			m.Symbols = append(m.Symbols, s)
			if s.IsRoutine && takesOther(s.Name) == (from == other) {
				chosen[s.Name] = s
			}
		}
	}
	for i, s := range m.Symbols {
		if winner, isChosen := chosen[s.Name]; isChosen && s.IsRoutine {
			m.Symbols[i] = winner
		}
	}
	return m
}
