package hybrid

import (
	"slices"

	"example.com/sz/internal/hybrid/elfedit"
)

// Definition is what one side's object holds for an item.
type Definition struct {
	// Symbols name the item, and then the code of this side alone that it reaches, such as its clones.
	Symbols []string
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

// Definitions returns both sides' definitions of an item. A list of constructors has none.
func (p *Program) Definitions(item int) (fromGood, fromBad Definition) {
	e := p.choices[item]
	for _, w := range p.wholes {
		if e == &w.group {
			return definitionIn(w.files[good], p.items[item].Symbol), definitionIn(w.files[bad], p.items[item].Symbol)
		}
	}
	if !e.paired() {
		return
	}
	return e.atoms[good].definition(), e.atoms[bad].definition()
}

// definitionIn finds a function in a whole file. One side may have inlined it away.
func definitionIn(f *elfedit.File, name string) Definition {
	for _, s := range f.Symbols {
		if s.Name == name && s.Section > 0 {
			return Definition{[]string{name}, s.Size, f}
		}
	}
	return Definition{}
}

func (a *atom) definition() (d Definition) {
	if a == nil {
		return d
	}
	d.file = a.in.File
	for parts, i := []*atom{a}, 0; i < len(parts); i++ {
		d.Size += parts[i].size()
		if labels := parts[i].labels(); len(labels) > 0 {
			d.Symbols = append(d.Symbols, labels[0].name)
		}
		for _, r := range parts[i].refs {
			if t := r.target; t != nil && t.kind == code && t.in == a.in && !t.entity.paired() && !slices.Contains(parts, t) {
				parts = append(parts, t)
			}
		}
	}
	return d
}
