package hybrid

import (
	"cmp"
	"slices"
)

// listed is an item before it has an index.
type listed struct {
	Item
	entity *entity
	unit   int
}

// list makes the items.
func (p *Program) list(units []Unit) {
	var functions, data []*listed
	for _, e := range p.entities {
		switch {
		case e.isFunction():
			functions = append(functions, e.listing())
		case e.paired() && !e.literal && e.name != "":
			data = append(data, e.listing())
		}
	}
	inlines := map[string]bool{}
	for unit := range units {
		if e := p.constructors(unit); e != nil {
			same := p.inputs[good][unit].constructorDigest() == p.inputs[bad][unit].constructorDigest()
			data = append(data, &listed{Item{Symbol: ".init_array", Data: true, Same: same}, e, unit})
		}
		if whole := p.wholes[unit]; whole != nil {
			for _, symbol := range whole.contents(p.arch, inlines) {
				functions = append(functions, &listed{Item{Symbol: symbol, Same: whole.same, WholeFile: true}, &whole.group, unit})
			}
		}
	}
	p.items = make([]Item, 0, len(functions)+len(data))
	groups := map[*entity]int{}
	for _, all := range [][]*listed{functions, data} {
		slices.SortStableFunc(all, func(a, b *listed) int { return cmp.Or(a.unit-b.unit, cmp.Compare(a.Symbol, b.Symbol)) })
		for _, l := range all {
			root := l.entity.root()
			if _, ok := groups[root]; !ok {
				groups[root] = len(p.items)
			}
			l.File, l.Group, l.Missing = units[l.unit].Name, groups[root], root.missing
			l.Same = l.Same || l.Missing
			p.items, p.choices = append(p.items, l.Item), append(p.choices, l.entity)
		}
	}
	p.listCallees(groups)
}

func (e *entity) listing() *listed {
	l := &listed{Item{Symbol: e.name, Data: !e.isFunction(), Same: e.same()}, e, e.first().in.unit}
	for _, label := range e.first().labels() {
		if label.name != e.name {
			l.Aliases = append(l.Aliases, label.name)
		}
	}
	return l
}

// listCallees takes the calls from both sides, since one may have inlined what the other calls.
func (p *Program) listCallees(groups map[*entity]int) {
	for i, e := range p.choices {
		if !e.isFunction() || e.first().in.cut == SameIR {
			continue
		}
		item := &p.items[i]
		for _, a := range e.atoms {
			for _, r := range a.refs {
				if r.target != nil && r.target.in == a.in && r.target.entity.isFunction() {
					item.Callees = append(item.Callees, groups[r.target.entity.root()])
				}
			}
		}
		slices.Sort(item.Callees)
		item.Callees = slices.Compact(item.Callees)
	}
}
