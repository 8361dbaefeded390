// Package elfcode divides the executable sections of an ELF file among its functions, for any machine.
package elfcode

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/sz/internal/support/bodylist"
	"example.com/sz/szcheck/internal/finding"
)

// A Span is the code from one symbol to the next.
type Span struct {
	// Name is the function's. Outside all functions it is the nearest label's, or else the section's.
	Name    string
	Offset  uint64 // of Code from Name
	Section int    // the index in the file's
	Address uint64
	Code    []byte
	Data    bool // the symbol is a variable
	Gap     bool // no symbol covers it, so it may hold the linker's padding
	// BeforeFunction says that a function starts where it ends.
	BeforeFunction bool
}

// Place names a byte of the span.
func (s *Span) Place(at int) finding.Place {
	return finding.Place{Function: s.Name, Offset: s.Offset + uint64(at)}
}

// Spans returns all the code, in the order of the file. Of a hybrid, it returns only the code that is chosen.
func Spans(file *elf.File) ([]Span, error) {
	if len(file.Sections) == 0 {
		return nil, errors.New("the file has no section headers, so its code cannot be told from its data")
	}
	symbols, err := file.Symbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		symbols, err = file.DynamicSymbols()
	}
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, fmt.Errorf("damaged symbol table: %w", err)
	}
	bySection := map[int][]elf.Symbol{}
	for _, symbol := range symbols {
		kind := elf.ST_TYPE(symbol.Info)
		if symbol.Name != "" && kind <= elf.STT_FUNC && !strings.HasPrefix(symbol.Name, ".L") {
			bySection[int(symbol.Section)] = append(bySection[int(symbol.Section)], symbol)
		}
	}
	mixed, err := readHybrid(file)
	if err != nil {
		return nil, err
	}
	bodies := mixed.symbols()
	var spans []Span
	for i, section := range file.Sections {
		isSwitchboard := section.Name == bodylist.SlotSection && file.Type != elf.ET_REL
		if section.Flags&elf.SHF_EXECINSTR == 0 || section.Type == elf.SHT_NOBITS || isSwitchboard {
			continue
		}
		code, err := section.Data()
		if err != nil {
			return nil, fmt.Errorf("damaged section %s: %w", section.Name, err)
		}
		base := section.Addr
		if file.Type == elf.ET_REL {
			base = 0
		}
		for _, span := range divide(section.Name, base, code, slices.Concat(bodies, bySection[i])) {
			span.Section = i
			spans = append(spans, span)
		}
	}
	return slices.DeleteFunc(spans, mixed.leavesOut), nil
}

func divide(section string, base uint64, code []byte, symbols []elf.Symbol) []Span {
	slices.SortStableFunc(symbols, func(a, b elf.Symbol) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(b.Size, a.Size),
			cmp.Compare(elf.ST_TYPE(b.Info), elf.ST_TYPE(a.Info)))
	})
	var spans []Span
	add := func(span Span, from, to uint64) {
		if from < to {
			span.Address = base + from
			span.Code = code[from:to]
			spans = append(spans, span)
		}
	}
	size := uint64(len(code))
	open := Span{Name: section, Gap: true} // runs from start to the next symbol
	var start uint64
	inFunction := false // open is a function without a size
	for _, symbol := range symbols {
		at := symbol.Value - base
		isAlias := at == start && !open.Gap
		isInnerLabel := inFunction && symbol.Info == elf.ST_INFO(elf.STB_LOCAL, elf.STT_NOTYPE)
		if at < start || at >= size || isAlias || isInnerLabel {
			continue
		}
		open.BeforeFunction = elf.ST_TYPE(symbol.Info) == elf.STT_FUNC
		add(open, start, at)
		open = Span{Name: symbol.Name, Data: elf.ST_TYPE(symbol.Info) == elf.STT_OBJECT}
		start = at
		inFunction = symbol.Size == 0 && elf.ST_TYPE(symbol.Info) == elf.STT_FUNC
		if symbol.Size > 0 {
			start = at + min(symbol.Size, size-at)
			add(open, at, start)
			open = Span{Name: section, Offset: start, Gap: true}
		}
	}
	add(open, start, size)
	return spans
}
