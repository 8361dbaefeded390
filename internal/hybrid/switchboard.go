package hybrid

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"example.com/sz/internal/hybrid/elfedit"
)

// boardSection has a name that linkers keep, so that it can be found in a stripped executable.
const boardSection = "sz_switchboard"

// ErrNoSwitchboard means that jumps cannot select among this program's hybrids, and that each
// must be linked by [Program.Link].
var ErrNoSwitchboard = errors.New("the program cannot be switched by patching")

// Switchboard is an executable that holds both bodies of every function.
//
// Each function's address is a slot of two jumps, the first to the good body and the second to the
// bad. Selecting the bad body turns the first into a nop. No jump is ever edited, so the system
// linker alone has to know how far one reaches.
type Switchboard struct {
	program *Program
	path    string
	offset  int64  // of the slots in the file
	linked  []byte // the slots as the linker left them
	slots   []int  // where each item's first jump is; -1 for one in a whole file
}

// LinkSwitchboard writes a switchboard executable, at first with every function good.
func (p *Program) LinkSwitchboard(ctx context.Context, driver Driver, output string) (*Switchboard, error) {
	if err := p.checkSwitchable(); err != nil {
		return nil, err
	}
	board, slots := p.boardObject()
	s := &selection{Program: p, board: board}
	if err := driver.link(ctx, s.objects, output); err != nil {
		return nil, err
	}
	exe, err := elf.Open(output)
	if err != nil {
		return nil, err
	}
	defer func() { _ = exe.Close() }()
	section := exe.Section(boardSection)
	if section == nil || section.Size != board.Sections[1].Size {
		return nil, fmt.Errorf("%w: the link did not keep the section %s as it was", ErrNoSwitchboard, boardSection)
	}
	linked, err := section.Data()
	if err != nil {
		return nil, err
	}
	return &Switchboard{program: p, path: output, offset: int64(section.Offset), linked: linked, slots: slots}, nil
}

// Copy writes another switchboard executable, which is patched apart from this one.
func (b *Switchboard) Copy(output string) (*Switchboard, error) {
	syscall.ForkLock.RLock() // as in Select
	defer syscall.ForkLock.RUnlock()
	c := *b
	c.path = output
	return &c, copyFile(b.path, output)
}

// checkSwitchable looks for what must follow a function, but is not reached through its entry.
func (p *Program) checkSwitchable() error {
	hasFunction := map[*entity]bool{} // by root
	for i, item := range p.items {
		if !item.Data {
			hasFunction[p.choices[i].root()] = true
		}
		switch {
		case item.WholeFile && !item.Same:
			return fmt.Errorf("%w: %s is taken whole", ErrNoSwitchboard, item.File)
		case item.Data && !item.Same && !p.items[item.Group].Data && !p.choices[i].bound:
			return fmt.Errorf("%w: the data %s of %s move with a function", ErrNoSwitchboard, item.Symbol, item.File)
		}
	}
	for a := range p.atoms {
		if a.entity.walked && hasFunction[a.entity.root()] {
			return fmt.Errorf("%w: the section %s of %s moves with a function", ErrNoSwitchboard, a.header().Name, a.in.Name)
		}
		for _, l := range a.labels() {
			rival := p.globals[a.in.side.other()][l.name].atom()
			if !l.global || rival == nil {
				continue
			}
			if a.entity.bound || rival.entity != a.entity || a.kind == code && l.offset != 0 {
				return fmt.Errorf("%w: %s moves with a function, and other files may refer to it", ErrNoSwitchboard, l.name)
			}
		}
	}
	return nil
}

// boardObject returns the object that defines every function as a slot, and the slots' offsets.
func (p *Program) boardObject() (*elfedit.File, []int) {
	f := p.inputs[good][0].New()
	f.Name = "the switchboard"
	board := elfedit.Section{Name: boardSection, Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | elf.SHF_EXECINSTR, Align: 1}
	index := f.AddSection(board)
	f.AddSection(elfedit.Section{Name: ".note.GNU-stack", Type: elf.SHT_PROGBITS, Align: 1})
	// A link checks branches only if every object has a note that it is fit for that.
	for _, note := range p.inputs[good][0].Sections {
		if note.Name == ".note.gnu.property" && p.arch.landing != nil {
			f.AddSection(note)
		}
	}
	f.Symbols = slices.Grow(f.Symbols, 4*len(p.items))
	var slots []int
	defined := map[string]bool{}
	for i, e := range p.choices {
		if p.items[i].Data {
			break
		}
		if p.items[i].WholeFile {
			slots = append(slots, -1)
			continue
		}
		// Code may count on a function's alignment. An odd member pointer means virtual.
		trap := p.arch.trap
		align := max(2, uint64(len(trap)), e.atoms[good].alignment(), e.atoms[bad].alignment())
		board.Align = max(board.Align, align)
		board.Data = append(board.Data, bytes.Repeat(trap, -len(board.Data)&int(align-1)/len(trap))...)
		slot := len(board.Data)
		board.Data = append(board.Data, p.arch.landing...)
		slots = append(slots, len(board.Data))
		alias := e.alias()
		alias.Type = elf.STT_FUNC
		names := []elfedit.Symbol{alias}
		for _, a := range e.atoms {
			jump := p.arch.jumpReloc
			jump.Offset += uint64(len(board.Data))
			jump.Symbol = f.AddSymbol(e.body(a.in.side))
			board.Data, board.Relocs = append(board.Data, p.arch.jump...), append(board.Relocs, jump)
			for _, symbol := range a.symbols {
				names = append(names, a.in.Symbols[symbol])
			}
		}
		for _, s := range names {
			if !s.Local() && !defined[s.Name] {
				defined[s.Name] = true
				s.Section, s.Value, s.Size = index, uint64(slot), uint64(len(board.Data)-slot)
				f.AddSymbol(s)
			}
		}
	}
	board.Size = uint64(len(board.Data))
	f.Sections[index] = board
	return f, slots
}

// Select patches the executable in place, so that the given functions and the rest of their groups
// run their bad bodies, and all others their good ones.
func (b *Switchboard) Select(badItems []int) error {
	items, arch := b.program.items, b.program.arch
	badGroups := make([]bool, len(items))
	for _, i := range badItems {
		if i < 0 || i >= len(b.slots) {
			return fmt.Errorf("item %d is not one of the %d functions", i, len(b.slots))
		}
		badGroups[items[i].Group] = !items[i].Missing
	}
	patched := slices.Clone(b.linked)
	for i, slot := range b.slots {
		if badGroups[items[i].Group] && slot >= 0 {
			copy(patched[slot:], arch.nop)
		}
	}
	// A child forked while the file is open would hold it open, and the next run could not start.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	f, err := os.OpenFile(b.path, os.O_WRONLY, 0)
	if errors.Is(err, syscall.ETXTBSY) {
		f, err = replaceWithCopy(b.path) // a process of the last run has not gone yet
	}
	if err != nil {
		return err
	}
	_, err = f.WriteAt(patched, b.offset)
	return errors.Join(err, f.Close())
}

func replaceWithCopy(path string) (*os.File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil {
		return nil, err
	}
	if err := os.WriteFile(path, data, 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY, 0)
}
