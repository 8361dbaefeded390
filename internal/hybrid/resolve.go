package hybrid

// Pairing and grouping need to know which atom refers to which, but a relocation has only a symbol
// and an addend. The symbol may be defined in several files, or be no more than a section's start.
//
// So symbols are first resolved for each side alone, as the system linker would: the first copy of a
// COMDAT group is kept, and the strongest definition of a global prevails. Each relocation then becomes
// a ref, with its target atom and its route. The route says what a hybrid must do with it:
//
//	call g                   viaGlobal   nothing: the system linker finds the winning g
//	lea .rodata.str+9, %rdi  viaLocal    point it at the winner, or it stays with this side's copy
//	.long .text.f+40         intoBody    keep it with this side's f, since it fits no other

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"sort"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

// route says how a reference finds its target.
type route uint8

const (
	// viaGlobal goes through a global symbol, so the system linker picks the definition.
	viaGlobal route = iota
	// viaLocal goes through a static, a section symbol or a local alias, and would bypass the selection.
	viaLocal
	// intoBody goes to a place in one side's code, and makes sense for that side only.
	intoBody
	// throughIfunc goes to whatever the target, a resolver, returns. See ifunc.go.
	throughIfunc
	// borrowed goes to the other side's pool of literals. See literalpool.go.
	borrowed
)

// ref is a relocation with its target worked out.
type ref struct {
	reloc  int   // index among the relocations of the atom's section
	target *atom // nil if it is outside the program
	addend int64 // from the start of target
	route  route
}

// offsetOf returns where in the atom one of its references is.
func (a *atom) offsetOf(r ref) uint64 { return a.header().Relocs[r.reloc].Offset - a.start }

// definition is a global symbol in the file that provides it. The zero value is for one that no file does.
type definition struct {
	in     *input
	symbol int
}

func (d definition) exists() bool { return d.in != nil }

func (d definition) entry() *elfedit.Symbol { return &d.in.Symbols[d.symbol] }

// atom returns nil for a symbol that is undefined, common or absolute.
func (d definition) atom() *atom {
	if !d.exists() {
		return nil
	}
	return d.in.atomOf(d.symbol)
}

// resolve gives the atoms of each side their symbols and references.
func (p *Program) resolve() {
	for s, inputs := range p.inputs {
		globals := map[string]definition{}
		signatures := map[string]bool{}
		for _, in := range inputs {
			in.discardDuplicateGroups(signatures)
			in.defineGlobals(globals)
		}
		p.globals[s] = globals
		for _, in := range inputs {
			in.attachSymbols(globals)
			in.findConstructors()
			p.resolveRefs(in)
		}
	}
	p.wrapped = p.findWrapped()
}

// discardDuplicateGroups discards the COMDAT groups whose signatures have been seen, and adds the others'.
func (in *input) discardDuplicateGroups(seen map[string]bool) {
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

// defineGlobals adds the file's definitions, where they are the first or override a weaker one.
func (in *input) defineGlobals(globals map[string]definition) {
	for i := range in.Symbols {
		symbol := &in.Symbols[i]
		if symbol.Local() || !symbol.Defined() {
			continue
		}
		a := in.atomOf(i)
		isDiscarded := a != nil && a.discarded
		isThunk := a == nil && in.arch.isThunk(symbol.Name)
		if isDiscarded || isThunk {
			continue
		}
		if old := globals[symbol.Name]; !old.exists() || strength(symbol) > strength(old.entry()) {
			globals[symbol.Name] = definition{in, i}
		}
	}
}

// strength orders definitions: a common one overrides a weak one, and a strong one overrides both.
func strength(s *elfedit.Symbol) int {
	switch {
	case s.Bind != elf.STB_GLOBAL:
		return 0
	case s.Section == elfedit.Common:
		return 1
	}
	return 2
}

// attachSymbols gives each atom its local symbols, and those of its globals that prevail.
func (in *input) attachSymbols(globals map[string]definition) {
	for i := range in.Symbols {
		symbol := &in.Symbols[i]
		a := in.atomOf(i)
		if a == nil || in.arch.isMarker(symbol) {
			continue
		}
		if symbol.Local() || globals[symbol.Name] == (definition{in, i}) {
			a.symbols = append(a.symbols, i)
		}
	}
}

func (in *input) findConstructors() {
	for a := range in.keptAtoms {
		if a.kind == constructors {
			in.firstConstructors = a
			return
		}
	}
}

// addOmittedRelocs adds the relocation that an assembler omits where a static function takes its
// own address. Without one, that pointer would differ from the one that other functions get.
func (in *input) addOmittedRelocs() {
	if in.arch.omittedReloc == nil {
		return
	}
	for section, atoms := range in.atoms {
		if len(atoms) == 0 || atoms[0].kind != code {
			continue
		}
		omitted := in.findOmittedRelocs(section)
		if len(omitted) == 0 {
			continue
		}
		s := &in.Sections[section]
		for _, o := range omitted {
			// It is a function's symbol, since only that can say Thumb.
			function := in.atomAt(section, o.target)
			entry := elfedit.Symbol{Name: strings.TrimPrefix(s.Name, ".text.") + "$local"}
			function.define(&entry)
			o.Symbol = in.AddSymbol(entry)
			s.Relocs = append(s.Relocs, o.Reloc)
		}
		s.SortRelocs()
	}
}

// findOmittedRelocs looks at every offset of a section for an instruction that has no relocation,
// and takes the address of one of the section's functions.
func (in *input) findOmittedRelocs(section int) []omission {
	var omitted []omission
	for at := range in.Sections[section].Data {
		o, ok := in.unrelocatedAddress(section, at)
		// Two instructions may load one literal.
		if ok && int64(in.atomAt(section, o.target).start) == o.target && !slices.Contains(omitted, o) {
			omitted = append(omitted, o)
		}
	}
	return omitted
}

// unrelocatedAddress returns the relocation that was omitted for an instruction, if it takes an address
// in its section. The address from which the large code model finds the GOT does not count.
func (in *input) unrelocatedAddress(section, at int) (omission, bool) {
	s := &in.Sections[section]
	r, ok := in.arch.omittedReloc(s.Data, at)
	if !ok {
		return r, false
	}
	next := firstRelocFrom(s.Relocs, r.Offset)
	if next < len(s.Relocs) && s.Relocs[next].Offset == r.Offset {
		return r, false
	}
	const prologueRelocs = 64 // at most
	following := s.Relocs[firstRelocFrom(s.Relocs, uint64(r.target)):]
	findsGOT := func(other elfedit.Reloc) bool {
		return in.arch.forms[other.Type] == toGOT && int64(other.Offset)-other.Addend == r.target
	}
	return r, !slices.ContainsFunc(following[:min(len(following), prologueRelocs)], findsGOT)
}

// firstRelocFrom returns the index of the first relocation at or after an offset.
func firstRelocFrom(relocs []elfedit.Reloc, offset uint64) int {
	return sort.Search(len(relocs), func(i int) bool { return relocs[i].Offset >= offset })
}

// resolveRefs gives each atom its references, and each function its unwind records.
func (p *Program) resolveRefs(in *input) {
	for a := range in.keptAtoms {
		relocs := a.header().Relocs
		first, end := firstRelocFrom(relocs, a.start), firstRelocFrom(relocs, a.end)
		for i := first; i < end; i++ {
			r := p.resolveRef(a, relocs[i])
			r.reloc = i
			// Debug information mostly refers to more of itself, which needs no editing.
			reachesProgram := r.target != nil && r.target.kind != metadata
			if a.header().Has(elf.SHF_ALLOC) || reachesProgram {
				a.refs = append(a.refs, r)
			}
		}
		if isUnwind(a.header()) {
			a.attachUnwind()
		} else if isUnwindIndex(a.header()) {
			a.attachIndexEntry()
		}
	}
}

func (p *Program) resolveRef(from *atom, r elfedit.Reloc) ref {
	symbol := &from.in.Symbols[r.Symbol]
	if symbol.Local() {
		return from.resolveInFile(r)
	}
	prevailing := p.globals[from.in.side][symbol.Name]
	if prevailing == (definition{from.in, r.Symbol}) {
		return from.resolveInFile(r)
	}
	target := prevailing.atom()
	if target == nil {
		return ref{addend: r.Addend}
	}
	offset := int64(prevailing.entry().Value - target.start)
	if prevailing.entry().Type == elf.STT_GNU_IFUNC {
		return ref{target: target, addend: offset + r.Addend, route: throughIfunc}
	}
	return ref{target: target, addend: offset + r.Addend, route: viaGlobal}
}

// resolveInFile resolves one of the atom's relocations, whose symbol its own file provides.
func (a *atom) resolveInFile(r elfedit.Reloc) ref {
	in := a.in
	target := in.atomOf(r.Symbol)
	if target == nil || target.discarded {
		return ref{addend: r.Addend}
	}
	form := in.arch.forms[r.Type]
	bias := a.bias(r)
	symbol := &in.Symbols[r.Symbol]
	address := int64(symbol.Value) + r.Addend
	via := viaLocal
	switch {
	case symbol.Type == elf.STT_GNU_IFUNC:
		via = throughIfunc
	case !symbol.Local():
		via = viaGlobal
	case symbol.Type == elf.STT_SECTION && target.kind == code:
		target = in.atomAt(symbol.Section, address+bias)
	case symbol.Type == elf.STT_SECTION:
		target = in.atomAt(symbol.Section, address) // as linkers pick a mergeable piece
	}
	addend := address - int64(target.start)

	if target.kind == code {
		isPastEntry := addend+bias > 0
		// An entry of a jump table is relative to a base that the object does not record.
		isInTable := (form == relative || form == pooled) && a.kind != code && r.Addend != 0
		hasUnknownBase := isInTable || form == pooled && symbol.Type == elf.STT_SECTION
		mayBeInside := form != viaGOT && (isPastEntry || hasUnknownBase)
		if a.kind == metadata || mayBeInside {
			via = intoBody
		}
	}
	return ref{target: target, addend: addend, route: via}
}

// bias is added to the addend of one of the atom's relocations to get the target.
func (a *atom) bias(r elfedit.Reloc) int64 {
	switch arch := a.in.arch; {
	case a.kind != code:
	case arch.forms[r.Type] == relative && arch.packetOffset != nil:
		return -arch.packetOffset(a.header().Data, int64(r.Offset))
	case arch.forms[r.Type] == relative:
		return arch.codeBias + arch.moreBias[r.Type]
	case arch.forms[r.Type] == pooled:
		return -r.Addend
	}
	return 0
}

// attachUnwind hands an FDE and its CIE to the function that they describe, which is the target of
// the FDE's first relocation. It does nothing for a CIE.
func (a *atom) attachUnwind() {
	if len(a.bytes()) < unwindHeaderSize || len(a.refs) == 0 || a.refs[0].route != intoBody {
		return
	}
	distanceToCIE := binary.LittleEndian.Uint32(a.bytes()[unwindLengthSize:])
	if distanceToCIE == 0 {
		return
	}
	cie := a.in.atomAt(a.section, int64(a.start)+unwindLengthSize-int64(distanceToCIE))
	function := a.refs[0].target
	function.unwind = append(function.unwind, a, cie)
}

// attachIndexEntry hands an entry of .ARM.exidx to the function that it describes.
func (a *atom) attachIndexEntry() {
	for _, r := range a.refs {
		if r.route == intoBody && a.offsetOf(r) == 0 {
			r.target.unwind = append(r.target.unwind, a)
		}
	}
}
