// Package hybrid links hybrids of two builds of a program, choosing a side for each function.
//
// It works on ELF objects with a section per function and per datum, and knows nothing of how they
// were made. [Pair] matches the two sides' definitions. [Program.Link] then links both sides'
// objects with the losing definitions weakened, and with one copy of all data.
// [Program.LinkSwitchboard] links once for a whole search: every function is reached through a
// jump, and a hybrid is that executable with some of the jumps patched.
package hybrid

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"example.com/sz/internal/hybrid/elfedit"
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
	// Private lists the static functions that a side calls in a way of its own. Each side keeps its
	// copy, as a part of the functions that reach it.
	Private []string
	// Cut says how far the objects can be taken apart.
	Cut Cut
	// Missing lists the functions that the bad side left out. They always come from the good.
	Missing []string
}

// Cut says what a file's two objects agree on, which the objects themselves don't show.
type Cut uint8

const (
	// SameIR objects come from one module, so a name means the same in both.
	SameIR Cut = iota
	// ByFunction objects come from two runs of a compiler. The names that it made up mean nothing.
	ByFunction
	// ByCalls is for such objects if a function may count on the code of another. Those that call
	// each other or share a static variable move together.
	ByCalls
	// ByFile objects are linked as they are, one or the other.
	ByFile
)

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
	// WholeFile is set if the item's group is all of its file.
	WholeFile bool
	// Missing is set if only the good side has the item, or another of its group.
	Missing bool
	// Callees are the functions of its file that a compiler may have looked at to compile it.
	Callees []int
}

// Program is a paired program. Its methods may be called concurrently.
type Program struct {
	arch     *arch
	inputs   [2][]*input        // by side, then by unit
	wholes   map[int]*wholeFile // by unit; their inputs are empty
	globals  [2]map[string]definition
	entities []*entity
	items    []Item
	choices  []*entity // what each item stands for
}

// Pair matches the functions and data of the two sides.
func Pair(units []Unit) (*Program, error) {
	p := &Program{wholes: map[int]*wholeFile{}}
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
	p.groupWalked()
	p.markMissing(units)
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
		var files [2]*elfedit.File
		for s, data := range [][]byte{good: unit.Good, bad: unit.Bad} {
			f, arch, err := readObject(data)
			if err == nil && p.arch != nil && arch != p.arch {
				err = fmt.Errorf("it is for %v, unlike the others", f.Machine)
			}
			if err != nil {
				return fmt.Errorf("%s: the %v side's object: %w", unit.Name, side(s), err)
			}
			f.Name = fmt.Sprintf("%s (%v)", unit.Name, side(s))
			p.arch, files[s] = arch, f
		}
		p.standIn(files, unit.Missing)
		if unit.Cut == ByFile || unit.Cut != SameIR && slices.ContainsFunc(files[:], p.lacksFunctionSections) {
			p.wholes[i] = &wholeFile{files: files, same: bytes.Equal(unit.Good, unit.Bad)}
			files = [2]*elfedit.File{files[good].New(), files[bad].New()}
		}
		private := slices.Sorted(slices.Values(unit.Private))
		for s, f := range files {
			in := &input{File: f, arch: p.arch, unit: i, side: side(s), cut: unit.Cut, private: private}
			in.split()
			in.exposeAddresses()
			p.inputs[s] = append(p.inputs[s], in)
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

func readObject(data []byte) (*elfedit.File, *arch, error) {
	f, err := elfedit.Read(data, func(machine elf.Machine) (elfedit.Format, bool) {
		if arch := arches[machine]; arch != nil {
			return arch.format, true
		}
		return elfedit.Format{}, false
	})
	if isLTO(data, f) {
		return nil, nil, errLTO
	}
	if err != nil {
		return nil, nil, err
	}
	return f, arches[f.Machine], nil
}

var errLTO = errors.New("it was compiled for link-time optimisation and holds no machine code: " +
	"build it again without -flto, or with -ffat-lto-objects")

// isLTO recognises LLVM's bitcode, and an object of gcc's that holds nothing else than its IR.
func isLTO(data []byte, f *elfedit.File) bool {
	return bytes.HasPrefix(data, []byte("BC\xc0\xde")) ||
		f != nil && slices.ContainsFunc(f.Symbols, func(s elfedit.Symbol) bool { return s.Name == "__gnu_lto_slim" })
}
