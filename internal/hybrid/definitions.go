package hybrid

import (
	"slices"

	"example.com/sz/internal/hybrid/elfedit"
)

// Definition is what one side's object holds for an item.
type Definition struct {
	// Symbols name the item, and then the code of this side alone that it reaches, such as its clones.
	Symbols []string
	// Unpaired are those of the other symbols that are functions of the source, and not parts or clones.
	Unpaired []string
	// Size counts the bytes of them all.
	Size uint64

	file *elfedit.File
}

// Object returns the object file that holds the definition, or nil if there is none.
func (d Definition) Object() []byte {
	if d.file == nil {
		return nil
	}
	return d.file.Bytes()
}

// Definitions returns both sides' definitions of an item. Those of a list of constructors are the
// functions in it.
func (p *Program) Definitions(item int) (fromGood, fromBad Definition) {
	e := p.itemEntities[item]
	for _, whole := range p.wholeFiles {
		if e == &whole.group {
			symbol := p.items[item].Symbol
			if !whole.isLTO {
				fromBad = findDefinition(whole.files[bad], symbol)
			}
			return findDefinition(whole.files[good], symbol), fromBad
		}
	}
	if e.first().kind == constructors {
		unit := e.first().in.unit
		return p.inputs[good][unit].initialisers(), p.inputs[bad][unit].initialisers()
	}
	if !e.isPaired() {
		return Definition{}, Definition{}
	}
	return e.atoms[good].definition(), e.atoms[bad].definition()
}

// initialisers collects the functions that a file's lists of constructors run.
func (in *input) initialisers() Definition {
	all := Definition{file: in.File}
	for list := range in.keptAtoms {
		for _, r := range list.refs {
			if list.kind == constructors && r.target != nil && r.target.in == in {
				d := r.target.definition()
				all.Symbols = append(all.Symbols, d.Symbols...)
				all.Size += d.Size
			}
		}
	}
	return all
}

// Unpaired counts the functions of the source that pair with nothing, on the side that has fewer.
// The other side may only have inlined less.
func (p *Program) Unpaired() int {
	var counts [2]int
	for _, e := range p.entities {
		if a := e.first(); a.kind == code && !e.isPaired() && e.name != "" && !isGenerated(e.name) {
			counts[a.in.side]++
		}
	}
	return min(counts[good], counts[bad])
}

// findDefinition finds a function in a whole file. One side may have inlined it away.
func findDefinition(f *elfedit.File, name string) Definition {
	for _, s := range f.Symbols {
		if s.Name == name && s.InSection() {
			return Definition{Symbols: []string{name}, Size: s.Size, file: f}
		}
	}
	return Definition{}
}

// definition collects an atom, and the unpaired code of its file that it reaches, breadth first.
func (a *atom) definition() Definition {
	d := Definition{file: a.in.File}
	parts := []*atom{a}
	for i := 0; i < len(parts); i++ {
		part := parts[i]
		d.Size += part.size()
		if labels := part.labels(); len(labels) > 0 {
			d.Symbols = append(d.Symbols, labels[0].name)
			if i > 0 && !isGenerated(labels[0].name) {
				d.Unpaired = append(d.Unpaired, labels[0].name)
			}
		}
		for _, r := range part.refs {
			isCodeInFile := r.target != nil && r.target.kind == code && r.target.in == a.in
			if isCodeInFile && !r.target.isPaired() && !slices.Contains(parts, r.target) {
				parts = append(parts, r.target)
			}
		}
	}
	return d
}
