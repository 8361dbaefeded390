package resection

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/elfformat"
)

// rewrite replaces the divided sections with their pieces, and reports whether there were any.
func (o *file) rewrite() bool {
	var divided []*layout
	movesCode := false
	for _, l := range o.layouts {
		if o.settle(l) {
			divided = append(divided, l)
			movesCode = movesCode || l.isCode() && len(l.pieces) > 1
		}
	}
	names := map[string]int{}
	for _, s := range o.Sections {
		names[s.Name]++
	}
	for _, l := range divided {
		o.addSections(l, names)
	}
	o.retarget()
	for _, l := range divided {
		o.moveRelocs(l)
		o.moveSymbols(l)
		if l.isCode() {
			o.addMarks(l)
			o.restoreLinks(l)
		}
		if l.unwindIndex != nil {
			o.divideIndex(l)
		}
	}
	if movesCode {
		o.dropDebugInformation()
	}
	return len(divided) > 0
}

// settle forms a section's pieces, and reports whether they are to replace it.
func (o *file) settle(l *layout) bool {
	switch {
	case l.whole:
		return false
	case l.isCode():
		o.formCodePieces(l)
	default:
		l.formPieces()
	}
	hasNothingToName := len(l.pieces) == 1 && l.pieces[0].name() == ""
	needsMuchPadding := slices.ContainsFunc(l.pieces, func(p piece) bool { return p.start-p.origin > maxPadding })
	l.whole = hasNothingToName || needsMuchPadding
	return !l.whole
}

// name is that of the piece's first region that has one.
func (p *piece) name() string {
	for _, r := range p.regions {
		if r.name != "" {
			return r.name
		}
	}
	return ""
}

// addSections makes a section of each piece. The first takes the place of the original, so that what
// links to that, and its section symbol, stay valid.
func (o *file) addSections(l *layout, names map[string]int) {
	for i := range l.pieces {
		p := &l.pieces[i]
		s := l.Section
		s.Name = sectionName(l, p, names)
		s.Size = uint64(p.end - p.origin)
		s.Align = uint64(p.align)
		s.Relocs = nil
		if l.Data != nil {
			s.Data = append(make([]byte, p.start-p.origin, s.Size), l.Data[p.start:p.end]...)
		}
		if i == 0 {
			p.section = l.index
			o.Sections[l.index] = s
		} else {
			p.section = o.AddSection(s)
		}
	}
}

// sectionName follows the compilers. Names are made unique, or else ld -r would join the pieces again.
func sectionName(l *layout, p *piece, names map[string]int) string {
	name := strings.TrimSuffix(l.Name, ".")
	if p.name() != "" {
		name += "." + p.name()
	}
	names[name]++
	if names[name] == 1 {
		return name
	}
	if p.name() == "" {
		return fmt.Sprintf("%s.%d", name, names[name])
	}
	return fmt.Sprintf("%s.%d.%s", strings.TrimSuffix(l.Name, "."), names[name], p.name())
}

func (o *file) symbolOf(p *piece) int {
	if p.symbol == 0 {
		p.symbol = o.AddSymbol(elfedit.Symbol{Type: elf.STT_SECTION, Section: p.section})
	}
	return p.symbol
}

// retarget points each reference by section at its home's new section.
func (o *file) retarget() {
	for i := range o.references {
		r := &o.references[i]
		if r.bySection && !r.to.whole {
			p := r.to.pieceAt(r.home)
			reloc := r.entry()
			reloc.Addend += int64(o.Symbols[reloc.Symbol].Value) - p.origin
			reloc.Symbol = o.symbolOf(p)
		}
	}
}

func (o *file) addReloc(p *piece, r elfedit.Reloc) {
	r.Offset -= uint64(p.origin)
	s := &o.Sections[p.section]
	s.Relocs = append(s.Relocs, r)
}

func (o *file) moveRelocs(l *layout) {
	for _, r := range l.Relocs {
		o.addReloc(l.pieceAt(int64(r.Offset)), r)
	}
}

func (o *file) moveSymbols(l *layout) {
	for _, i := range l.symbols {
		s := &o.Symbols[i]
		address := int64(s.Value)
		p := l.pieceAt(address)
		if isMapping(s) {
			address = min(address, p.end)
		}
		s.Section = p.section
		s.Value = uint64(address - p.origin)
	}
}

// entrySymbol returns a local symbol for a function that has been moved.
func (o *file) entrySymbol(function *region) int {
	if s := o.Symbols[function.symbol]; !s.Local() {
		s.Name += "$local"
		s.Bind = elf.STB_LOCAL
		s.Other = 0
		function.symbol = o.AddSymbol(s)
	}
	return function.symbol
}

// restoreLinks turns the links between pieces into relocations, and appends the traps and veneers.
func (o *file) restoreLinks(l *layout) {
	relocate := func(from *piece, k link) {
		r := elfedit.Reloc{Offset: uint64(k.field), Type: k.relocType, Addend: k.field - k.base}
		if to := l.pieceAt(k.target); o.machine.interworks {
			r.Symbol = o.entrySymbol(l.regionAt(k.target))
		} else {
			r.Symbol = o.symbolOf(to)
			r.Addend += k.target - to.origin
		}
		o.addReloc(from, r)
	}
	v := o.machine.veneer
	for _, k := range l.links {
		p := l.pieceAt(k.field)
		if p == l.pieceAt(k.target) {
			continue
		}
		field := o.Sections[p.section].Data[k.field-p.origin:]
		switch {
		case k.kind == shortLink:
			v.shorten(field, o.veneerOffset(p, k.target)-k.base)
			continue
		case o.Machine == elf.EM_AARCH64:
			clearAArch64Field(field, k.relocType)
		case o.Machine == elf.EM_QDSP6:
			clearHexagonField(field)
		case o.Format.IsREL():
			o.Format.ClearAddend(field, elfformat.Reloc{Type: k.relocType})
		default:
			clear(field[:4])
		}
		relocate(p, k)
	}
	for i := range l.pieces {
		p := &l.pieces[i]
		s := &o.Sections[p.section]
		if p.hasTrap {
			s.Data = append(s.Data, o.machine.trap...)
		}
		for _, target := range p.veneers {
			at := o.veneerOffset(p, target)
			s.Data = append(s.Data, v.code...)
			relocate(p, link{field: at + v.field, base: at + v.base, target: target, relocType: v.relocType})
		}
		s.Size = uint64(len(s.Data))
		s.SortRelocs()
	}
}

// dropDebugInformation removes DWARF, whose tables of lines, ranges and locations count from the start
// of a section, with no relocations to correct.
func (o *file) dropDebugInformation() {
	isDropped := func(section int) bool { return o.Sections[section].Type == elf.SHT_NULL }
	isNeeded := make([]bool, len(o.Sections))
	for i := range o.Sections {
		s := &o.Sections[i]
		if isDebug(s) {
			continue
		}
		for _, r := range s.Relocs {
			if target := &o.Symbols[r.Symbol]; target.InSection() {
				isNeeded[target.Section] = true
			}
		}
	}
	for i := range o.Sections {
		s := &o.Sections[i]
		switch {
		case !isDebug(s):
		case isNeeded[i] || o.definesGlobal(i):
			// gcc's LTO refers to debug information by symbol, from other objects. An empty section will do.
			*s = elfedit.Section{Name: s.Name, Type: s.Type, Align: 1}
		default:
			*s = elfedit.Section{}
		}
	}
	for i := range o.Groups {
		o.Groups[i].Members = slices.DeleteFunc(o.Groups[i].Members, isDropped)
	}
	o.Groups = slices.DeleteFunc(o.Groups, func(g elfedit.Group) bool { return len(g.Members) == 0 })
}

func (o *file) definesGlobal(section int) bool {
	return slices.ContainsFunc(o.layouts[section].symbols, func(i int) bool { return !o.Symbols[i].Local() })
}
