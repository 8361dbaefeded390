package hybrid

// A search runs many hybrids, and a link can take far longer than the test. Each link also moves
// addresses, which can change how a fault shows.
//
// So the program is linked once, with both bodies of every function. Both sides' definitions lose to
// one more object, the board, which defines each function as a slot of two jumps:
//
//	f:  jmp f.good.3    # a nop where f is bad
//	    jmp f.bad.3
//
// A probe writes nops over the first jumps of its bad functions, in the executable itself: see
// patches.go. No jump is ever edited, so the system linker alone has to know how far one reaches.
// Every pointer to a function is the address of its slot.
//
// A jump cannot switch data or a whole file. If those must follow a function, there is no switchboard.

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/bodylist"
)

// The section of the slots has a name that linkers keep, so that it can be found in a stripped
// executable. It is the first of the board.
const (
	slotSectionName  = bodylist.SlotSection
	slotSectionIndex = 1
)

// noJump is in Switchboard.jumps for a function of a whole file, which has no slot.
const noJump = -1

// ErrNoSwitchboard means that jumps cannot select among this program's hybrids, and that each
// must be linked by [Program.Link].
var ErrNoSwitchboard = errors.New("the program cannot be switched by patching")

// Switchboard is an executable that holds both bodies of every function, and is patched to choose
// between them.
type Switchboard struct {
	program *Program
	path    string
	offset  int64  // of the slots in the file
	linked  []byte // the slots as the linker left them
	jumps   []int  // by function item: the offset of its first jump in linked, or noJump
	marks   string // the file that a traced run writes to, if there can be one
}

// LinkSwitchboard writes a switchboard executable, at first with every function good.
func (p *Program) LinkSwitchboard(ctx context.Context, driver Driver, output string) (*Switchboard, error) {
	return p.LinkTraceable(ctx, driver, output, "")
}

// LinkTraceable is [Program.LinkSwitchboard] for one that has [Switchboard.Trace]. marks is the absolute
// path of a file for that. If it is empty, the switchboard is an ordinary one.
func (p *Program) LinkTraceable(ctx context.Context, driver Driver, output, marks string) (*Switchboard, error) {
	if err := p.checkSwitchable(); err != nil {
		return nil, err
	}
	board, jumps := p.buildBoard(marks)
	s := &selection{Program: p, board: board, boardJumps: jumps}
	if err := driver.linkFiles(ctx, s.objects, output); err != nil {
		return nil, err
	}
	exe, err := elf.Open(output)
	if err != nil {
		return nil, err
	}
	defer func() { _ = exe.Close() }()
	section := exe.Section(slotSectionName)
	if section == nil || section.Size != board.Sections[slotSectionIndex].Size {
		return nil, fmt.Errorf("%w: the link did not keep the section %s as it was", ErrNoSwitchboard, slotSectionName)
	}
	linked, err := section.Data()
	if err != nil {
		return nil, err
	}
	b := &Switchboard{program: p, path: output, offset: int64(section.Offset), linked: linked, jumps: jumps}
	if marks != "" {
		b.marks = marks
		err = b.Select(nil)
	}
	return b, err
}

// checkSwitchable looks for what must follow a function, but is not reached through its entry point.
func (p *Program) checkSwitchable() error {
	hasFunction := map[*entity]bool{} // by root
	for i, item := range p.items {
		e := p.itemEntities[i]
		if !item.Data {
			hasFunction[e.root()] = true
		}
		if item.Same || item.Outside {
			continue
		}
		if item.WholeFile {
			return fmt.Errorf("%w: %s is taken whole", ErrNoSwitchboard, item.File)
		}
		movesWithFunction := !p.items[item.Group].Data // functions are listed first
		if item.Data && movesWithFunction && !e.perSide {
			return fmt.Errorf("%w: the data %s of %s move with a function", ErrNoSwitchboard, item.Symbol, item.File)
		}
	}
	for a := range p.atoms {
		if a.entity.inUnpairedSet && hasFunction[a.entity.root()] {
			section := a.header().Name
			return fmt.Errorf("%w: the section %s of %s moves with a function", ErrNoSwitchboard, section, a.in.Name)
		}
		if err := p.checkGlobalsSwitchable(a); err != nil {
			return err
		}
	}
	return nil
}

// checkGlobalsSwitchable looks for a global name of an atom that both sides define, and that one link
// cannot resolve for all hybrids.
func (p *Program) checkGlobalsSwitchable(a *atom) error {
	for _, l := range a.labels() {
		if !l.global {
			continue
		}
		other := p.globals[a.in.side.other()][l.name].atom()
		if other == nil {
			continue
		}
		isInsideBody := a.kind == code && l.offset != 0
		if a.entity.perSide || other.entity != a.entity || isInsideBody {
			return fmt.Errorf("%w: %s moves with a function, and other files may refer to it", ErrNoSwitchboard, l.name)
		}
	}
	return nil
}

// buildBoard returns the object that defines every function as a slot, and Switchboard.jumps.
func (p *Program) buildBoard(marks string) (board *elfedit.File, jumps []int) {
	first := p.inputs[good][0]
	board = first.New()
	board.Name = "the switchboard"
	board.Flags &^= p.arch.notBoardFlags
	board.AddSection(elfedit.Section{
		Name:  slotSectionName,
		Type:  elf.SHT_PROGBITS,
		Flags: elf.SHF_ALLOC | elf.SHF_EXECINSTR,
		Align: 1,
	})
	board.AddSection(elfedit.Section{Name: ".note.GNU-stack", Type: elf.SHT_PROGBITS, Align: 1})
	// A link turns branch protection on only if every object has a note that it supports it.
	for _, note := range first.Sections {
		if note.Name == ".note.gnu.property" && p.arch.landingPad != nil {
			board.AddSection(note)
		}
	}
	const symbolsPerSlot = 4 // the two bodies, the promoted name and usually one global
	board.Symbols = slices.Grow(board.Symbols, symbolsPerSlot*len(p.items))

	b := boardBuilder{Program: p, file: board, slots: &board.Sections[slotSectionIndex], defined: map[string]bool{}}
	b.marks = marks
	if marks != "" {
		b.addTracer()
	}
	for i, item := range p.items {
		if item.Data {
			break
		}
		jump := noJump
		if !item.WholeFile {
			jump = b.addSlot(p.itemEntities[i])
		}
		jumps = append(jumps, jump)
	}
	if p.arch.fillsAlignment {
		b.align(b.slots.Align)
	}
	b.slots.Size = b.end()
	if marks != "" {
		b.finishTracer()
	}
	return board, jumps
}

type boardBuilder struct {
	*Program
	file    *elfedit.File
	slots   *elfedit.Section
	defined map[string]bool // the names given to slots so far
	marks   string          // as in Switchboard
}

func (b *boardBuilder) end() uint64 { return uint64(len(b.slots.Data)) }

func (b *boardBuilder) emit(instruction []byte) { b.slots.Data = append(b.slots.Data, instruction...) }

// addSlot adds a function's slot, and returns the offset of its first jump.
func (b *boardBuilder) addSlot(function *entity) int {
	// Code may count on a function's alignment. In C++, an odd member pointer means a virtual function.
	const minAlign = 2
	b.align(max(minAlign, function.atoms[good].alignment(), function.atoms[bad].alignment()))
	start := b.end()
	b.emit(b.arch.landingPad)
	if b.marks != "" {
		b.emit(b.arch.tracer.call(-int(b.end())))
	}
	firstJump := b.end()
	b.emitJump(function.bodySymbol(good))
	b.emitJump(function.bodySymbol(bad))

	promoted := function.promotedSymbol()
	promoted.Type = elf.STT_FUNC
	b.nameSlot(promoted, start)
	if ifunc, isNeeded := b.promotedIfunc(function); isNeeded {
		b.nameSlot(ifunc, start)
	}
	for _, a := range function.atoms {
		for _, i := range a.symbols {
			b.nameSlot(a.in.Symbols[i], start)
		}
	}
	return int(firstJump)
}

// align pads with traps to a multiple of alignment, and of the size of an instruction.
func (b *boardBuilder) align(alignment uint64) {
	alignment = max(alignment, uint64(len(b.arch.trap)))
	b.slots.Align = max(b.slots.Align, alignment)
	padding := -b.end() & (alignment - 1)
	for range padding / uint64(len(b.arch.trap)) {
		b.emit(b.arch.trap)
	}
}

func (b *boardBuilder) emitJump(target elfedit.Symbol) {
	symbol := b.file.AddSymbol(target)
	add := func(reloc elfedit.Reloc) {
		reloc.Offset += b.end()
		reloc.Symbol = symbol
		b.slots.Relocs = append(b.slots.Relocs, reloc)
	}
	for _, reloc := range b.arch.moreJumpRelocs {
		add(reloc)
	}
	add(b.arch.jumpReloc)
	b.emit(b.arch.jump)
}

// nameSlot defines a symbol as the last slot, unless it is local or already defined.
func (b *boardBuilder) nameSlot(s elfedit.Symbol, start uint64) {
	if s.Local() || b.defined[s.Name] {
		return
	}
	b.defined[s.Name] = true
	if b.isWrapped(s.Name) {
		s.Bind = elf.STB_GLOBAL
	}
	s.Section = slotSectionIndex
	s.Value = start
	s.Thumb = false
	s.Size = b.end() - start
	b.file.AddSymbol(s)
}
