package regalloc

import (
	"fmt"
	"maps"
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// A checker runs allocated code on symbols instead of numbers. It knows of each register and slot
// which values of the input it holds on every path, and at each instruction it requires that the
// operands are the ones that the input named. It shares no analysis with the allocators.
type checker struct {
	machine *mir.Machine
	f       *mir.Func
	input   []mir.Inst
	// constants numbers the constants, and constantIn gives the symbol of a register that is one.
	constants  map[mir.Inst]symbol
	constantIn map[mir.Reg]symbol
	labelAt    map[mir.LabelID]int
	// entries is what is known at each label that was reached, and pending is where that changed.
	entries map[int]facts
	pending []bool
	known   facts
	// changeable is the registers that an allocator may use.
	changeable mir.RegSet
	// final is set for the last pass, when what is known can shrink no further.
	final bool
}

// A symbol is a virtual register, what the input put in a physical one, or a constant.
type symbol uint32

// lowHalf marks the symbol of a vector of which only as much is left as a float takes.
const lowHalf symbol = 1 << 31

// facts lists the symbols that each location holds. The lists are shared, so they never change.
type facts map[location][]symbol

// Check proves the allocation that was just made of a function that MarksOrigins, and removes the marks.
func (r *rewriter) Check() {
	c := checker{
		machine: r.machine, f: r.f, input: r.input, constants: map[mir.Inst]symbol{}, constantIn: map[mir.Reg]symbol{},
		labelAt: map[mir.LabelID]int{}, entries: map[int]facts{0: {}}, pending: make([]bool, len(r.f.Insts)),
	}
	for class, set := range c.machine.Allocatable {
		c.changeable |= set | c.machine.Scratch[class].Bit()
	}
	if c.f.OmitsFramePointer {
		c.changeable |= c.machine.FramePointer.Bit()
	}
	for i := range c.input {
		if in := &c.input[i]; in.Rematerializable && in.Op != mir.Nop {
			c.constantIn[in.Def] = c.constant(in)
		}
	}
	for i := range c.f.Insts {
		if in := &c.f.Insts[i]; in.IsLabel() {
			c.labelAt[in.Label()] = i
		}
	}
	for c.pending[0] = true; slices.Contains(c.pending, true); {
		for i := range c.pending {
			if c.pending[i] {
				c.pending[i] = false
				c.run(i)
			}
		}
	}
	c.final = true
	for _, start := range slices.Sorted(maps.Keys(c.entries)) {
		c.run(start)
	}
	r.f.Insts = slices.DeleteFunc(r.f.Insts, func(in mir.Inst) bool { return in.Op == mir.Nop })
}

func (c *checker) constant(in *mir.Inst) symbol {
	identity := constantOf(in)
	if c.constants[identity] == 0 {
		c.constants[identity] = symbol(len(c.f.Classes) + len(c.constants))
	}
	return c.constants[identity]
}

func (c *checker) immediate(n int32) symbol {
	load := mir.Inst{Op: mir.LoadImmediate}
	load.SetImm(n)
	return c.constant(&load)
}

func (c *checker) symbolOf(v mir.Reg) symbol {
	if s, ok := c.constantIn[v]; ok {
		return s
	}
	return symbol(v)
}

// run goes from a label to the next, or to where control ends.
func (c *checker) run(start int) {
	c.known = maps.Clone(c.entries[start])
	insts := c.f.Insts
	for i := start; i < len(insts); i++ {
		in := &insts[i]
		switch {
		case in.IsLabel() && i != start:
			c.reach(in.Label())
			return
		case in.Op != mir.Nop:
			c.inserted(in)
		case c.input[in.Origin()].Op == mir.Copy:
			c.copied(&c.input[in.Origin()])
			continue
		case c.input[in.Origin()].Op == mir.Edge:
			c.rename(c.f.MovesOf(&c.input[in.Origin()]))
			continue
		default:
			i++
			c.original(&c.input[in.Origin()], &insts[i])
			in = &insts[i]
		}
		c.branch(in)
		if c.machine.Traits[in.Op]&mir.NoFallthrough != 0 || in.Op == mir.BranchTargets && c.endsBefore(i) {
			if next := c.nextReal(i); next == nil || next.Op != mir.BranchTargets {
				return
			}
		}
	}
}

func (c *checker) nextReal(i int) *mir.Inst {
	for i++; i < len(c.f.Insts); i++ {
		if in := &c.f.Insts[i]; in.Op != mir.Nop {
			return in
		}
	}
	return nil
}

// endsBefore reports whether the instruction that a BranchTargets speaks for cannot go on to the next.
func (c *checker) endsBefore(list int) bool {
	return c.machine.Traits[c.f.Insts[list-2].Op]&mir.NoFallthrough != 0
}

func (c *checker) branch(in *mir.Inst) {
	switch {
	case in.Op == mir.Jump || c.machine.Traits[in.Op]&(mir.Branches|mir.Unwinds) != 0:
		c.reach(in.Label())
	case in.Op == mir.BranchTargets:
		for _, label := range slices.Compact(slices.Sorted(slices.Values(c.f.TargetsOf(in)))) {
			c.reach(label)
		}
	}
}

// reach keeps at a label only what holds on this way to it too.
func (c *checker) reach(label mir.LabelID) {
	at, ok := c.labelAt[label]
	switch old := c.entries[at]; {
	case !ok:
		ir.FailInternal("label %d is used but stands nowhere", label)
	case old == nil:
		c.entries[at], c.pending[at] = maps.Clone(c.known), true
	case !c.final:
		for l, symbols := range old {
			if now := c.known[l]; !slices.Equal(symbols, now) {
				common := slices.DeleteFunc(slices.Clone(symbols), func(s symbol) bool { return !slices.Contains(now, s) })
				c.pending[at] = c.pending[at] || len(common) < len(symbols)
				old.set(l, common)
			}
		}
	}
}

func (known facts) set(l location, symbols []symbol) {
	known[l] = symbols
	if len(symbols) == 0 {
		delete(known, l)
	}
}

// inserted runs an instruction that the allocator added.
func (c *checker) inserted(in *mir.Inst) {
	switch def, slot := location(in.Def), slotLocation(in.Slot()); {
	case in.Op == mir.Copy:
		c.write(def, c.read(in.Use[0]))
	case in.Op == mir.Reload:
		c.write(def, c.fitting(c.known[slot], in.Size))
	case in.Op == mir.Spill:
		c.known.set(slot, c.fitting(c.read(in.Use[0]), min(in.Size, uint8(c.f.Slots[in.Slot()].Size))))
	case in.Op == mir.SpillImmediate:
		c.known.set(slot, []symbol{c.immediate(in.Imm())})
	case in.Op == mir.LoadImmediate:
		c.write(def, []symbol{c.immediate(in.Imm())})
	case in.Rematerializable:
		c.write(def, []symbol{c.constant(in)})
	case !in.IsLabel() && in.Op != mir.Jump:
		c.fail(in, "it is not in the input")
	}
}

// read gives the symbols of a register. The stack and frame pointers are always themselves.
func (c *checker) read(r mir.Reg) []symbol {
	if !c.changeable.Has(r) {
		return []symbol{symbol(r)}
	}
	return c.known[location(r)]
}

// fitting marks the values that are wider than an access.
func (c *checker) fitting(symbols []symbol, size uint8) []symbol {
	symbols = slices.Clone(symbols)
	for i, s := range symbols {
		if int(s) < len(c.f.Classes) && c.machine.SlotSize[c.f.Classes[s]] > size {
			symbols[i] |= lowHalf
		}
	}
	return symbols
}

func (c *checker) write(r location, symbols []symbol) {
	c.known.set(r, symbols)
	if c.final && (c.changeable &^ c.f.Clobbered).Has(mir.Reg(r)) {
		ir.FailInternal("register allocation: %s is changed, but would not be saved", c.machine.RegName(mir.Reg(r)))
	}
}

func (c *checker) copied(in *mir.Inst) {
	to, from := in.Def, in.Use[0]
	if !to.IsVirtual() {
		c.require(in, location(to), from)
	}
	c.rename([]mir.Move{{To: to, From: from}})
}

// rename gives each move's destination as a new name to all that hold its source.
func (c *checker) rename(moves []mir.Move) {
	names, replaced := map[symbol][]symbol{}, map[symbol]bool{}
	for _, move := range moves {
		from := c.symbolOf(move.From)
		if move.From == 0 {
			from = c.immediate(move.Imm)
		}
		to := symbol(move.To)
		names[from], replaced[to], replaced[to|lowHalf] = append(names[from], to), true, true
		if c.f.Classes[to] == mir.Float {
			names[from|lowHalf] = append(names[from|lowHalf], to)
		}
	}
	for l, symbols := range c.known {
		if !slices.ContainsFunc(symbols, func(s symbol) bool { return replaced[s] || names[s] != nil }) {
			continue
		}
		var renamed []symbol
		for _, s := range symbols {
			renamed = append(renamed, names[s]...)
			if !replaced[s] {
				renamed = append(renamed, s)
			}
		}
		c.known.set(l, renamed)
	}
}

// original checks an instruction of the input against what it became.
func (c *checker) original(in, out *mir.Inst) {
	traits := c.machine.Traits[in.Op]
	operands := [...]location{location(out.Use[0]), location(out.Use[1]), location(out.Use[2])}
	if in.Mode == mir.NoMemory && out.Mode == mir.AtSlot {
		operands[1] = slotLocation(out.Slot())
	}
	uses := in.Use
	if traits&mir.Commutes != 0 && in.Mode == mir.NoMemory && (!c.holds(operands[0], uses[0]) || !c.holds(operands[1], uses[1])) {
		uses[0], uses[1] = uses[1], uses[0]
	}
	for i, v := range uses {
		if v.IsVirtual() {
			c.require(in, operands[i], v)
		}
	}
	if in.Op != out.Op || traits&mir.Tied != 0 && out.Def != out.Use[0] || !in.Def.IsVirtual() && in.Def != out.Def {
		c.fail(in, "it became "+c.machine.Format(c.f, out))
	}
	if traits&mir.Constrained != 0 {
		constraint := c.f.ConstraintOf(in)
		for r := range constraint.Uses.All {
			c.require(in, location(r), r)
		}
		for r := range constraint.Clobbers.All {
			delete(c.known, location(r))
		}
		for r := range constraint.Defs.All {
			c.define(location(r), symbol(r))
		}
	}
	if in.Def != 0 {
		c.define(location(out.Def), c.symbolOf(in.Def))
	}
}

func (c *checker) define(r location, s symbol) {
	// A virtual register needs no forgetting: the first way into a loop knows nothing of it.
	if s < symbol(mir.FirstVirtual) {
		c.forget(s)
	}
	c.write(r, []symbol{s})
}

// forget drops the old value of a physical register of the input, which is about to get a new one.
func (c *checker) forget(stale symbol) {
	for l, symbols := range c.known {
		if slices.Contains(symbols, stale) {
			c.known.set(l, slices.DeleteFunc(slices.Clone(symbols), func(s symbol) bool { return s == stale }))
		}
	}
}

func (c *checker) holds(l location, v mir.Reg) bool {
	return slices.Contains(c.known[l], c.symbolOf(v))
}

func (c *checker) require(in *mir.Inst, l location, v mir.Reg) {
	if c.holds(l, v) {
		return
	}
	name := fmt.Sprint("slot ", l-firstSlot)
	if l < firstSlot {
		name = c.machine.RegName(mir.Reg(l))
	}
	c.fail(in, name+" does not hold its operand")
}

func (c *checker) fail(in *mir.Inst, reason string) {
	if c.final {
		ir.FailInternal("register allocation of %q: %s", c.machine.Format(c.f, in), reason)
	}
}
