// Package linker links hybrids of two builds of a program, choosing a side for each function.
//
// It takes ELF objects that two code generators made from the same LLVM modules, with a section per
// function and per datum. [Pair] matches the two sides' definitions. [Program.Link] then links one
// hybrid. [Program.LinkSwitchboard] links once for a whole search: every function is reached through
// a jump, and a hybrid is that executable with some of the jumps patched.
package linker

import (
	"context"
	"fmt"

	"example.com/sz/internal/hybrid"
)

// Unit is one module of the program, compiled by both sides. They must agree on calling conventions.
type Unit struct {
	// Name is how messages and [Function.File] refer to the module.
	Name string
	// Good and Bad are the contents of the two objects.
	Good, Bad []byte
}

// Function is what a hybrid takes from one side or the other. Writable data come from the good side.
type Function struct {
	Symbol, File string
	// Group is the index of the first of the functions that cannot be separated from this one.
	Group int
	// Same is set if the two sides agree in bytes, references and all that the function owns.
	Same bool
}

// Driver says how to call the system's linker.
type Driver struct {
	// C and CXX are compiler drivers. CXX is used where the objects need the C++ library.
	C, CXX string
	// Flags follow the objects.
	Flags []string
}

func (d Driver) internal() hybrid.Driver { return hybrid.Driver{C: d.C, CXX: d.CXX, Flags: d.Flags} }

// Program is a paired program. Its methods may be called concurrently.
type Program struct {
	paired    *hybrid.Program
	functions []Function
}

// Pair matches the functions and data of the two sides.
func Pair(units []Unit) (*Program, error) {
	all := make([]hybrid.Unit, len(units))
	for i, u := range units {
		all[i] = hybrid.Unit{Name: u.Name, Good: u.Good, Bad: u.Bad, Split: hybrid.Functions, SameIR: true}
	}
	paired, err := hybrid.Pair(all)
	if err != nil {
		return nil, err
	}
	p := &Program{paired: paired}
	for _, item := range paired.Items() {
		if !item.Data {
			function := Function{Symbol: item.Symbol, File: item.File, Group: item.Group, Same: item.Same}
			p.functions = append(p.functions, function)
		}
	}
	return p, nil
}

// Functions are in the order of the units, and then by symbol. The caller must not change the list.
func (p *Program) Functions() []Function { return p.functions }

// Link writes an executable in which the given functions, and the rest of their groups, come from
// the bad side and all else from the good. The numbers are indices into [Program.Functions].
func (p *Program) Link(ctx context.Context, driver Driver, bad []int, output string) error {
	for _, i := range bad {
		if i < 0 || i >= len(p.functions) {
			return fmt.Errorf("item %d is not one of the %d functions", i, len(p.functions))
		}
	}
	return p.paired.Link(ctx, driver.internal(), bad, output)
}

// ErrNoSwitchboard means that jumps cannot select among this program's hybrids, and that each
// must be linked by [Program.Link].
var ErrNoSwitchboard = hybrid.ErrNoSwitchboard

// Switchboard is an executable that holds both bodies of every function.
type Switchboard struct{ board *hybrid.Switchboard }

// LinkSwitchboard writes a switchboard executable, at first with every function good.
func (p *Program) LinkSwitchboard(ctx context.Context, driver Driver, output string) (*Switchboard, error) {
	board, err := p.paired.LinkSwitchboard(ctx, driver.internal(), output)
	if err != nil {
		return nil, err
	}
	return &Switchboard{board}, nil
}

// Select patches the executable in place, so that the given functions and the rest of their groups
// run their bad bodies, and all others their good ones.
func (b *Switchboard) Select(bad []int) error { return b.board.Select(bad) }
