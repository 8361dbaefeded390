package hybrid

import (
	"debug/elf"
	"encoding/binary"
	"sort"

	"example.com/sz/internal/hybrid/elfedit"
)

// route says how a reference finds its target.
type route uint8

const (
	// byName goes through a global symbol, so the system linker picks the definition.
	byName route = iota
	// local goes to a static, a section or a local alias, and would bypass the selection.
	local
	// intoBody goes to a place in one side's code, and makes sense for that side only.
	intoBody
)

// ref is a relocation with its target worked out.
type ref struct {
	reloc  int   // index among the relocations of the atom's section
	target *atom // nil if it is outside the program
	addend int64 // from the start of target
	route  route
}

// definition is a global symbol in the file that provides it.
type definition struct {
	in     *input
	symbol int
}

func (d definition) entry() *elfedit.Symbol { return &d.in.Symbols[d.symbol] }

func (d definition) atom() *atom {
	if d.in == nil {
		return nil
	}
	return d.in.atomOf(d.symbol)
}

// resolveSymbols decides, as the system linker would for one side alone, which COMDAT groups are
// kept and which definition of each global symbol prevails.
func (p *Program) resolveSymbols(s side) {
	globals, signatures := map[string]definition{}, map[string]bool{}
	for _, in := range p.inputs[s] {
		in.discardCopies(signatures)
		for i := range in.Symbols {
			symbol := &in.Symbols[i]
			a := in.atomOf(i)
			if symbol.Local() || symbol.Section == elfedit.Undefined || a != nil && a.discarded || a == nil && p.arch.isHelper(symbol.Name) {
				continue
			}
			if old, ok := globals[symbol.Name]; !ok || strength(symbol) > strength(old.entry()) {
				globals[symbol.Name] = definition{in, i}
			}
		}
	}
	for _, in := range p.inputs[s] {
		for i := range in.Symbols {
			symbol, a := &in.Symbols[i], in.atomOf(i)
			if a != nil && !p.arch.isMarker(symbol) && (symbol.Local() || globals[symbol.Name] == definition{in, i}) {
				a.symbols = append(a.symbols, i)
			}
		}
	}
	p.globals[s] = globals
}

func strength(s *elfedit.Symbol) int {
	switch {
	case s.Bind != elf.STB_GLOBAL:
		return 0
	case s.Section == elfedit.Common:
		return 1
	}
	return 2
}

func (in *input) discardCopies(seen map[string]bool) {
	for _, g := range in.Groups {
		if !g.Comdat {
			continue
		}
		signature := in.SignatureOf(g)
		for _, member := range g.Members {
			for _, a := range in.atoms[member] {
				a.discarded = seen[signature]
			}
		}
		seen[signature] = true
	}
}

// exposeAddresses adds the relocation that an assembler omits where a static function takes its
// own address. Without one, that pointer would differ from the one that other functions get.
func (in *input) exposeAddresses() {
	arch := in.arch
	for i, atoms := range in.atoms {
		if len(atoms) == 0 || atoms[0].kind != code || arch.addressAt == nil {
			continue
		}
		s, symbol := &in.Sections[i], 0
		original := s.Relocs
		for at := range s.Data {
			r, ok := arch.addressAt(s.Data, at)
			if target := r.Addend + arch.codeBias; !ok || int64(in.atomAt(i, target).start) != target {
				continue
			}
			if j := firstReloc(original, r.Offset); j < len(original) && original[j].Offset == r.Offset {
				continue
			}
			if symbol == 0 {
				symbol = in.AddSymbol(elfedit.Symbol{Type: elf.STT_SECTION, Section: i})
			}
			r.Symbol = symbol
			s.Relocs = append(s.Relocs, r)
		}
		if symbol != 0 {
			s.SortRelocs()
		}
	}
}

func firstReloc(relocs []elfedit.Reloc, offset uint64) int {
	return sort.Search(len(relocs), func(i int) bool { return relocs[i].Offset >= offset })
}

// resolveRefs gives each atom its references, and each function its unwind records.
func (p *Program) resolveRefs(in *input) {
	for a := range in.all {
		relocs := a.header().Relocs
		first, end := firstReloc(relocs, a.start), firstReloc(relocs, a.end)
		for i := first; i < end; i++ {
			r := p.resolveRef(a, relocs[i])
			r.reloc = i
			// Debug information mostly refers to more of itself, which needs no care.
			if a.header().Has(elf.SHF_ALLOC) || r.target != nil && r.target.kind != metadata {
				a.refs = append(a.refs, r)
			}
		}
		if isUnwind(a.header()) {
			a.attachUnwind()
		}
	}
}

func (p *Program) resolveRef(from *atom, r elfedit.Reloc) ref {
	in, symbol := from.in, &from.in.Symbols[r.Symbol]
	form, bias := p.arch.forms[r.Type], int64(0)
	if form == relative && from.kind == code {
		bias = p.arch.codeBias
	}
	address := int64(symbol.Value) + r.Addend
	target, via := in.atomOf(r.Symbol), local
	switch d := p.globals[in.side][symbol.Name]; {
	case !symbol.Local() && d != definition{in, r.Symbol}:
		target = d.atom()
		if target == nil {
			return ref{addend: r.Addend}
		}
		return ref{target: target, addend: int64(d.entry().Value-target.start) + r.Addend}
	case target == nil || target.discarded:
		return ref{addend: r.Addend}
	case !symbol.Local() || symbol.Type == elf.STT_GNU_IFUNC:
		via = byName
	case symbol.Type == elf.STT_SECTION && target.kind == code:
		target = in.atomAt(symbol.Section, address+bias)
	case symbol.Type == elf.STT_SECTION:
		target = in.atomAt(symbol.Section, address) // as linkers pick a mergeable piece
	}
	addend := address - int64(target.start)
	// An entry of a jump table is relative to a base that the object does not record.
	unknownBase := form == relative && from.kind != code && r.Addend != 0
	if target.kind == code && (from.kind == metadata || form != indirect && (addend+bias > 0 || unknownBase)) {
		via = intoBody
	}
	return ref{target: target, addend: addend, route: via}
}

// attachUnwind hands an FDE and its CIE to the function that they describe. After its length, an
// FDE holds the distance back to its CIE (a CIE holds 0), and then the function's address.
func (a *atom) attachUnwind() {
	if len(a.bytes()) < 8 || len(a.refs) == 0 || a.refs[0].route != intoBody {
		return
	}
	if back := binary.LittleEndian.Uint32(a.bytes()[4:]); back != 0 {
		function := a.refs[0].target
		function.unwind = append(function.unwind, a, a.in.atomAt(a.section, int64(a.start)+4-int64(back)))
	}
}
