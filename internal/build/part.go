package build

// A recorded build has many binaries, and a source may be in several. Each binary is paired by itself,
// as a part. The pairing then has one item for a function, which a hybrid switches wherever it is.

import (
	"context"
	"fmt"
	"slices"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/resection"
	"example.com/sz/internal/program"
)

// A part is one binary of a pairing.
type part struct {
	pairing *Pairing
	binary  *program.Binary
	modules []*program.Module
	// units has one for each module, but the LTO files share one. unitOf gives its index, by module.
	units    []hybrid.Unit
	unitOf   map[*program.Module]int
	ltoFiles []string
	matched  *hybrid.Program
	// items are the part's own. places gives the index of each among the pairing's.
	items  []hybrid.Item
	places []int
}

func (p *Pairing) newPart(ctx context.Context, binary *program.Binary) (*part, error) {
	made := &part{pairing: p, binary: binary, unitOf: map[*program.Module]int{}}
	for i, m := range p.modules {
		if m.IsIn(binary) {
			made.unitOf[m] = len(made.units)
			made.modules = append(made.modules, m)
			made.units = append(made.units, p.units[i])
		}
	}
	files, err := made.mergeLTOUnits(ctx)
	if err != nil {
		return nil, err
	}
	if err := made.resectionUnits(ctx); err != nil {
		return nil, err
	}
	made.matched, err = hybrid.Pair(made.units)
	if err != nil {
		return nil, err
	}
	made.items = files.apply(made.matched.Items())
	return made, nil
}

// resectionUnits gives each function and datum a section of its own, where no compiler has been asked to.
func (p *part) resectionUnits(ctx context.Context) error {
	return inParallel(ctx, len(p.units), func(_ context.Context, i int) (err error) {
		u := &p.units[i]
		isPrepared := p.pairing.preparation() != asGiven && !p.isLTOUnit(i)
		if u.Split == hybrid.Files || u.SameIR || isPrepared {
			return nil
		}
		u.Bad, err = hybrid.MatchLinkage(u.Bad, u.Good)
		for _, object := range []*[]byte{&u.Good, &u.Bad} {
			if err == nil {
				*object, err = resection.Object(*object)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", u.Name, err)
		}
		return nil
	})
}

// ownItems returns the part's items that are in the groups of some of the pairing's.
func (p *part) ownItems(items []int) (own []int) {
	all := p.pairing.items
	isWanted := make([]bool, len(all))
	for _, item := range items {
		isWanted[all[item].Group] = true
	}
	for i, place := range p.places {
		if isWanted[all[place].Group] {
			own = append(own, i)
		}
	}
	return own
}

// mergeItems lists each function and datum of the parts once, and sets their places.
func mergeItems(parts []*part) []hybrid.Item {
	merged := placeItems(parts)
	if len(parts) == 1 && len(merged) == len(parts[0].items) {
		return parts[0].items
	}
	root := func(i int) int {
		for merged[i].Group != i {
			i = merged[i].Group
		}
		return i
	}
	for _, p := range parts {
		for i, item := range p.items {
			m := &merged[p.places[i]]
			if item.Symbol != m.Symbol && !slices.Contains(m.Aliases, item.Symbol) {
				m.Aliases = append(slices.Clip(m.Aliases), item.Symbol)
			}
			m.Same = m.Same && item.Same
			m.WholeFile = m.WholeFile || item.WholeFile
			m.Missing = m.Missing || item.Missing
			for _, callee := range item.Callees {
				if !slices.Contains(m.Callees, p.places[callee]) {
					m.Callees = append(m.Callees, p.places[callee])
				}
			}
			a, b := root(p.places[i]), root(p.places[item.Group])
			merged[max(a, b)].Group = min(a, b)
		}
	}
	for i := range merged {
		merged[i].Group = root(i)
	}
	return merged
}

// placeItems returns the distinct items, functions first, each in a group of its own.
func placeItems(parts []*part) (merged []hybrid.Item) {
	type key struct {
		file, symbol string
		// repeat tells namesakes in one part apart.
		repeat int
	}
	for _, p := range parts {
		p.places = make([]int, len(p.items))
	}
	sourceFunctionOf := parts[0].pairing.sourceFunctions()
	for _, isData := range []bool{false, true} {
		known := map[key]int{}
		for _, p := range parts {
			repeats := map[key]int{}
			for i, item := range p.items {
				if item.Data != isData {
					continue
				}
				name := key{file: item.File, symbol: item.Symbol}
				k := key{item.File, item.Symbol, repeats[name]}
				repeats[name]++
				if f, ok := sourceFunctionOf(item); ok {
					k = key{file: f.file, symbol: f.path}
				}
				if _, ok := known[k]; !ok {
					known[k] = len(merged)
					item.Group = len(merged)
					item.Callees = nil
					merged = append(merged, item)
				}
				p.places[i] = known[k]
			}
		}
	}
	return merged
}
