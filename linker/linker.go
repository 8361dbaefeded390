// Package linker links hybrids of two builds of a program, choosing a side for each function.
//
// It works on ELF objects with a section per function and per datum, and knows nothing of how they
// were made. [Pair] matches the two sides' definitions. [Program.Link] then links both sides'
// objects with the losing definitions weakened, and with one copy of all data.
// [Program.LinkSwitchboard] links once for a whole search: every function is reached through a
// jump, and a hybrid is that executable with some of the jumps patched.
package linker

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/sz/linker/internal/object"
)

type side uint8

const (
	good side = iota
	bad
)

func (s side) other() side { return 1 - s }

func (s side) String() string { return [...]string{"good", "bad"}[s] }

// Unit is one file of the program, compiled by both sides.
type Unit struct {
	// Name is how messages and [Item.File] refer to the file.
	Name string
	// Good and Bad are the contents of the two objects.
	Good, Bad []byte
	// Ties gives tags to the file's functions, by symbol. Functions that share a tag, in any
	// file, move together. It is for what objects don't show, such as a disputed calling convention.
	Ties map[string][]string
}

// Item is something that a hybrid takes from one side or the other.
type Item struct {
	// Symbol is the name that the compiler gave it, and Aliases are its other names.
	Symbol  string
	Aliases []string
	File    string
	// Data is set for a variable, a named constant, or a file's list of constructors.
	Data bool
	// Group is the index of the first of the items that cannot be separated from this one.
	Group int
	// Same is set if the two sides agree in bytes, references and all that the item owns.
	Same bool
}

// Program is a paired program. Its methods may be called concurrently.
type Program struct {
	arch     *arch
	inputs   [2][]*input // by side, then by unit
	globals  [2]map[string]definition
	entities []*entity
	items    []Item
	choices  []choice // parallel to items
}

// choice is what an item stands for: an entity, or else the constructors of a unit.
type choice struct {
	entity *entity
	unit   int
}

// Pair matches the functions and data of the two sides.
func Pair(units []Unit) (*Program, error) {
	p := &Program{}
	if err := p.load(units); err != nil {
		return nil, err
	}
	for _, pass := range []func(unit int){p.pairByName, p.pairByUse, p.adoptUnpaired} {
		for unit := range units {
			pass(unit)
		}
	}
	p.group()
	p.tie(units)
	for unit := range units {
		p.pairByContent(unit)
	}
	for a := range p.atoms {
		for _, r := range a.refs {
			if r.redirected() {
				r.target.entity.aliased = true
			}
		}
	}
	p.list(units)
	return p, nil
}

// Items lists the functions, in input order and then by symbol, and after them the data in the
// same order. The caller must not change it.
func (p *Program) Items() []Item { return p.items }

func (p *Program) load(units []Unit) error {
	if len(units) == 0 {
		return errors.New("there are no objects to pair")
	}
	for i, unit := range units {
		for s, data := range [][]byte{good: unit.Good, bad: unit.Bad} {
			f, arch, err := readObject(data)
			if err == nil && p.arch != nil && arch != p.arch {
				err = fmt.Errorf("it is for %v, unlike the others", f.Machine)
			}
			if err != nil {
				return fmt.Errorf("%s: the %v side's object: %w", unit.Name, side(s), err)
			}
			f.Name = fmt.Sprintf("%s (%v)", unit.Name, side(s))
			in := &input{File: f, unit: i, side: side(s)}
			in.split()
			in.exposeAddresses(arch)
			p.arch, p.inputs[s] = arch, append(p.inputs[s], in)
		}
	}
	for s, inputs := range p.inputs {
		p.resolveSymbols(side(s))
		for _, in := range inputs {
			p.resolveRefs(in)
		}
	}
	return nil
}

func readObject(data []byte) (*object.File, *arch, error) {
	f, err := object.Read(data)
	if err != nil {
		return nil, nil, err
	}
	if arches[f.Machine] == nil {
		return nil, nil, fmt.Errorf("the architecture %v is not supported", f.Machine)
	}
	return f, arches[f.Machine], nil
}

// list makes the items.
func (p *Program) list(units []Unit) {
	var functions, data []choice
	for _, e := range p.entities {
		switch c := (choice{e, e.first().in.unit}); {
		case e.isFunction():
			functions = append(functions, c)
		case e.paired() && !e.literal && e.name != "":
			data = append(data, c)
		}
	}
	for unit := range units {
		if p.inputs[good][unit].constructorDigest()+p.inputs[bad][unit].constructorDigest() != "" {
			data = append(data, choice{unit: unit})
		}
	}
	for _, choices := range [][]choice{functions, data} {
		slices.SortStableFunc(choices, func(a, b choice) int {
			return cmp.Or(a.unit-b.unit, cmp.Compare(a.symbol(), b.symbol()))
		})
		p.choices = append(p.choices, choices...)
	}
	groups := map[*entity]int{}
	for i, c := range p.choices {
		item := Item{Symbol: c.symbol(), File: units[c.unit].Name, Data: i >= len(functions), Group: i}
		if e := c.entity; e == nil {
			item.Same = p.inputs[good][c.unit].constructorDigest() == p.inputs[bad][c.unit].constructorDigest()
		} else {
			if _, ok := groups[e.root()]; !ok {
				groups[e.root()] = i
			}
			item.Group, item.Same = groups[e.root()], e.same()
			for _, l := range e.first().labels() {
				if l.name != e.name {
					item.Aliases = append(item.Aliases, l.name)
				}
			}
		}
		p.items = append(p.items, item)
	}
}

func (c choice) symbol() string {
	if c.entity == nil {
		return ".init_array"
	}
	return c.entity.name
}
