package linker

import "slices"

// Definition is what one side's object holds for an item.
type Definition struct {
	// Symbols name the item, and then the code of this side alone that it reaches, such as its clones.
	Symbols []string
	// Size counts the bytes of them all.
	Size uint64

	in *input
}

// Object returns the object file that holds the definition, or nil if there is none.
func (d Definition) Object() []byte {
	if d.in == nil {
		return nil
	}
	return d.in.Bytes()
}

// Definitions returns both sides' definitions of an item. A list of constructors has none,
// and neither has a function of a whole file.
func (p *Program) Definitions(item int) (fromGood, fromBad Definition) {
	e := p.choices[item]
	if !e.paired() {
		return
	}
	return e.atoms[good].definition(), e.atoms[bad].definition()
}

func (a *atom) definition() (d Definition) {
	if a == nil {
		return d
	}
	d.in = a.in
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
