package variables

// This file reduces allocated code to steps that move values about. It runs straight after allocation, while marks
// still tell which instruction of the allocator's input each one is, as they do for the allocation checker. Only the
// virtual registers that some variable is bound to are followed, with those that are copied to or from them.

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// A symbol is a virtual register, or past those a constant.
type symbol uint32

// A location is a physical register, or from mir.FirstVirtual on a slot.
type location uint32

func slotLocation(slot mir.SlotID) location { return location(mir.FirstVirtual) + location(slot) }

func (l location) isSlot() bool { return l >= location(mir.FirstVirtual) }

func (l location) slot() mir.SlotID { return mir.SlotID(l - location(mir.FirstVirtual)) }

type stepKind uint8

const (
	startsBlock stepKind = iota // at the label
	goesTo                      // may go to the label
	stops                       // control does not go on
	clobbers                    // the regs, and to if that is a slot
	clobbersAll
	defines // the symbol in to
	moves   // size bytes from from to to, or with no size all
	renames // by the moves in renamings[from:to]
	crosses // likewise, for the phis of the label that comes next
)

type step struct {
	kind     stepKind
	size     uint8
	symbol   symbol
	label    mir.LabelID
	to, from location
	regs     mir.RegSet
}

type renaming struct{ to, from symbol }

// An instruction is one of the allocated code. Its steps start at first, in the block that starts at block. If it
// clobbers anything, the first says so.
type instruction struct {
	first, block uint32
	written      location
	isCall       bool
	// isBarrier is set if no later pass moves another across it, and isWithin if a debugger may see it half done.
	isBarrier, isWithin bool
	// isEmitted is set once it is found in the code. If not, its neighbours distrust the location that it writes.
	isEmitted, distrustsSlots bool
	distrusted                mir.RegSet
}

// A result is a virtual register whose value an instruction leaves in a physical one.
type result struct{ virtual, physical mir.Reg }

type stepMaker struct {
	steps        []step
	renamings    []renaming
	instructions []instruction
	// groups is a union-find forest of the virtual registers, and isFollowed is indexed by its roots.
	groups     []mir.Reg
	isFollowed []bool
	// constants has the symbols of the constants that are followed, and constantIn those of their registers.
	constants  map[mir.Inst]symbol
	constantIn map[mir.Reg]symbol
	// results is indexed like the allocator's input.
	results map[uint32][]result
	// arguments is the results of the entry, before any were pruned. entry is the step after them.
	arguments []result
	entry     uint32
	block     uint32
}

func (l *Locator) group(r mir.Reg) mir.Reg {
	for l.groups[r] != 0 {
		if above := l.groups[l.groups[r]]; above != 0 {
			l.groups[r] = above
		}
		r = l.groups[r]
	}
	return r
}

func (l *Locator) join(a, b mir.Reg) {
	if a.IsVirtual() && b.IsVirtual() && l.group(a) != l.group(b) {
		l.groups[l.group(a)] = l.group(b)
	}
}

func (l *Locator) follows(r mir.Reg) bool { return r.IsVirtual() && l.isFollowed[l.group(r)] }

func constantKey(in *mir.Inst) mir.Inst {
	key := *in
	key.Def, key.Position = 0, 0
	return key
}

func immediateKey(n int32) mir.Inst {
	key := mir.Inst{Op: mir.LoadImmediate}
	key.SetImm(n)
	return key
}

func (l *Locator) intern(key mir.Inst) symbol {
	if l.constants[key] == 0 {
		l.constants[key] = symbol(len(l.code.Classes) + len(l.constants))
	}
	return l.constants[key]
}

func (l *Locator) symbolOf(r mir.Reg) symbol {
	if s, isConstant := l.constantIn[r]; isConstant {
		return s
	}
	return symbol(r)
}

// chooseSymbols finds what to follow in the allocator's input.
func (l *Locator) chooseSymbols(input []mir.Inst) {
	code := l.code
	l.groups = arena.Remake(l.groups, len(code.Classes))
	l.isFollowed = arena.Remake(l.isFollowed, len(code.Classes))
	clear(l.constants)
	clear(l.constantIn)
	clear(l.results)
	for i := range input {
		if in := &input[i]; in.Op == mir.Copy {
			l.join(in.Def, in.Use[0])
		} else if in.Op == mir.Edge {
			for _, move := range code.MovesOf(in) {
				l.join(move.To, move.From)
			}
		}
	}
	for _, r := range l.wanted {
		l.isFollowed[l.group(r)] = true
	}
	var definedAt [mir.FirstVirtual]uint32
	for i := range input {
		switch in := &input[i]; {
		case in.Def.IsPhysical():
			definedAt[in.Def] = uint32(i)
		case !l.follows(in.Def):
		case in.Rematerializable:
			l.constantIn[in.Def] = l.intern(constantKey(in))
		case in.Op == mir.Copy && in.Use[0].IsPhysical():
			at := definedAt[in.Use[0]]
			l.results[at] = append(l.results[at], result{in.Def, in.Use[0]})
		}
		if in := &input[i]; l.machine.Traits[in.Op]&mir.Constrained != 0 {
			for r := range code.ConstraintOf(in).Defs.All {
				definedAt[r] = uint32(i)
			}
		}
	}
	for i := range code.Moves {
		if move := &code.Moves[i]; move.From == 0 && l.follows(move.To) {
			l.intern(immediateKey(move.Imm))
		}
	}
}

func (l *Locator) makeSteps(input []mir.Inst) {
	l.steps = append(l.steps[:0], step{kind: startsBlock, label: mir.LabelID(l.code.NumLabels)})
	l.renamings = l.renamings[:0]
	l.instructions = l.instructions[:0]
	l.block, l.entry = 0, 0
	insts := l.code.Insts
	for i := 0; i < len(insts); i++ {
		if insts[i].Op != mir.Nop {
			l.addInstruction(&insts[i], nil, 0)
			continue
		}
		switch index := insts[i].Origin(); input[index].Op {
		case mir.Copy:
			l.addRenaming(renames, []mir.Move{{To: input[index].Def, From: input[index].Use[0]}})
		case mir.Edge:
			l.addRenaming(crosses, l.code.MovesOf(&input[index]))
		default:
			i++
			l.addInstruction(&insts[i], &input[index], index)
		}
	}
}

func (l *Locator) addRenaming(kind stepKind, moves []mir.Move) {
	first := len(l.renamings)
	for _, move := range moves {
		switch {
		case !l.follows(move.To) || move.From.IsPhysical():
		case move.From == 0:
			l.renamings = append(l.renamings, renaming{symbol(move.To), l.constants[immediateKey(move.Imm)]})
		default:
			l.renamings = append(l.renamings, renaming{symbol(move.To), l.symbolOf(move.From)})
		}
	}
	if len(l.renamings) > first {
		l.steps = append(l.steps, step{kind: kind, from: location(first), to: location(len(l.renamings))})
	}
}

// addInstruction adds the steps of one. Unless the allocator has inserted it, it has an origin at an index.
func (l *Locator) addInstruction(in, origin *mir.Inst, index uint32) {
	traits := l.machine.Traits[in.Op]
	made := instruction{first: uint32(len(l.steps)), written: location(in.Def), isCall: traits&mir.Calls != 0}
	made.isWithin = traits&mir.Constrained != 0
	made.isBarrier = traits&(mir.Constrained|mir.Branches|mir.NoFallthrough) != 0 || in.IsLabel()
	if in.Op == mir.Spill || in.Op == mir.SpillImmediate {
		made.written = slotLocation(in.Slot())
	}
	if in.IsLabel() {
		l.block = made.first
		l.steps = append(l.steps, step{kind: startsBlock, label: in.Label()})
	} else {
		l.addClobbers(in, made.written)
		l.addResults(in, origin, made.written, index)
		l.addTargets(in)
	}
	made.block = l.block
	l.instructions = append(l.instructions, made)
}

func (l *Locator) addClobbers(in *mir.Inst, written location) {
	s := step{kind: clobbers, to: written, regs: in.Def.Bit() &^ 1}
	if traits := l.machine.Traits[in.Op]; traits&mir.Constrained != 0 {
		s.regs |= l.code.ConstraintOf(in).Defs | l.code.ConstraintOf(in).Clobbers
		// An epilogue restores all registers, and after a longjmp nothing is where it was.
		leaves := traits&mir.NoFallthrough != 0
		if leaves || traits&mir.Calls != 0 && l.code.ReturnsTwice {
			s.kind = clobbersAll
		}
	}
	if in.Op == mir.Copy && in.Def == in.Use[0] {
		s.regs = 0
	}
	l.steps = append(l.steps, s)
}

func (l *Locator) addResults(in, origin *mir.Inst, to location, index uint32) {
	define := func(s symbol, in location) {
		if s != 0 {
			l.steps = append(l.steps, step{kind: defines, symbol: s, to: in})
		}
	}
	switch {
	case origin != nil && l.follows(origin.Def):
		define(l.symbolOf(origin.Def), to)
	case origin != nil:
	case in.Op == mir.Copy, in.Op == mir.Spill:
		l.steps = append(l.steps, step{kind: moves, to: to, from: location(in.Use[0]), size: in.Size})
	case in.Op == mir.Reload:
		l.steps = append(l.steps, step{kind: moves, to: to, from: slotLocation(in.Slot()), size: in.Size})
	case in.Op == mir.LoadImmediate, in.Op == mir.SpillImmediate:
		define(l.constants[immediateKey(in.Imm())], to)
	case in.Rematerializable:
		define(l.constants[constantKey(in)], to)
	}
	if origin == nil {
		return
	}
	results := l.results[index]
	isEntry := in.Op == mir.LiveIn && l.entry == 0
	if isEntry {
		results = l.arguments
	}
	for _, r := range results {
		if l.follows(r.virtual) {
			define(symbol(r.virtual), location(r.physical))
		}
	}
	if isEntry {
		l.entry = uint32(len(l.steps))
	}
}

func (l *Locator) addTargets(in *mir.Inst) {
	traits := l.machine.Traits[in.Op]
	switch {
	case in.Op == mir.Jump || traits&(mir.Branches|mir.Unwinds) != 0:
		l.steps = append(l.steps, step{kind: goesTo, label: in.Label()})
	case in.Op == mir.BranchTargets:
		// It describes the instruction before it.
		last := &l.steps[len(l.steps)-2]
		if last.kind == stops {
			last.kind = clobbers
			traits |= mir.NoFallthrough
		}
		for _, label := range slices.Compact(slices.Sorted(slices.Values(l.code.TargetsOf(in)))) {
			l.steps = append(l.steps, step{kind: goesTo, label: label})
		}
	}
	if traits&mir.NoFallthrough != 0 {
		l.steps = append(l.steps, step{kind: stops})
	}
}
