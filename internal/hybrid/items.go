package hybrid

import (
	"cmp"
	"slices"
)

// ConstructorsSymbol is the name of the item that stands for a file's constructors.
const ConstructorsSymbol = ".init_array"

// pendingItem is an item before it has an index.
type pendingItem struct {
	Item
	entity *entity
	unit   int
}

// listItems makes the items: the functions, and then the data.
func (p *Program) listItems(units []Unit) {
	functions, data := p.collectItems()
	sortItems(functions)
	sortItems(data)
	p.items = make([]Item, 0, len(functions)+len(data))
	groupOf := map[*entity]int{} // by root
	for i, item := range slices.Concat(functions, data) {
		root := item.entity.root()
		if _, ok := groupOf[root]; !ok {
			groupOf[root] = i
		}
		item.File = units[item.unit].Name
		item.Outside = units[item.unit].Outside
		item.Group = groupOf[root]
		item.Missing = root.missing
		item.Same = item.Same || item.Missing
		p.items = append(p.items, item.Item)
		p.itemEntities = append(p.itemEntities, item.entity)
	}
	for i, e := range p.itemEntities {
		if e.isFunction() && !e.first().in.sameIR {
			p.items[i].Callees = e.callees(groupOf)
		}
	}
}

func (p *Program) collectItems() (functions, data []*pendingItem) {
	for _, e := range p.entities {
		switch {
		case e.isFunction():
			functions = append(functions, e.item())
		case e.isPaired() && !e.literal && e.name != "":
			data = append(data, e.item())
		}
	}
	listedWeak := map[string]bool{}
	for unit := range p.inputs[good] {
		if e := p.constructorsOf(unit); e != nil {
			same := p.inputs[good][unit].constructorDigest() == p.inputs[bad][unit].constructorDigest()
			item := Item{Symbol: ConstructorsSymbol, Data: true, Same: same}
			data = append(data, &pendingItem{item, e, unit})
		}
		if whole := p.wholeFiles[unit]; whole != nil {
			for _, symbol := range whole.functionNames(p.arch, listedWeak) {
				item := Item{Symbol: symbol, Same: whole.same, WholeFile: true}
				functions = append(functions, &pendingItem{item, &whole.group, unit})
			}
		}
	}
	return functions, data
}

func sortItems(items []*pendingItem) {
	slices.SortStableFunc(items, func(a, b *pendingItem) int {
		return cmp.Or(cmp.Compare(a.unit, b.unit), cmp.Compare(a.Symbol, b.Symbol))
	})
}

func (e *entity) item() *pendingItem {
	item := Item{Symbol: e.name, Data: !e.isFunction(), Same: e.isSame()}
	for _, l := range e.first().labels() {
		if l.name != e.name {
			item.Aliases = append(item.Aliases, l.name)
		}
	}
	return &pendingItem{item, e, e.first().in.unit}
}

// callees returns the groups of the functions that a function refers to within its file. It takes
// them from both sides, since one may have inlined what the other calls.
func (e *entity) callees(groupOf map[*entity]int) []int {
	var callees []int
	for _, a := range e.atoms {
		for _, r := range a.refs {
			if r.target != nil && r.target.in == a.in && r.target.entity.isFunction() {
				callees = append(callees, groupOf[r.target.entity.root()])
			}
		}
	}
	slices.Sort(callees)
	return slices.Compact(callees)
}
