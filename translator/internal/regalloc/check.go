// A wrong allocation seldom crashes the translator, and may miscompile just one rare path of one function.
// So under -verify each allocation is proved, by abstract interpretation of the allocated code.
//
// The checker runs the code on symbols instead of numbers. Its state is the set of the input's values that
// each register and slot holds. What the allocator inserted moves symbols about. An instruction of the
// input must find the symbol of each operand in the location that it was given:
//
//	allocated code      input              state after it
//	rax = load p        v1 = load p        rax: v1
//	spill rax to s0                        rax: v1, s0: v1
//	call f              call f             s0: v1
//	store rax, q        store v1, q        fails: rax does not hold v1
//
// At a label the state is the intersection of those on all the edges into it. The checker iterates to a
// fixed point, and then makes a last pass that reports errors. It shares no analysis with the allocators,
// which only mark where each instruction of the input went.

package regalloc

import (
	"fmt"
	"maps"
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

type checker struct {
	machine *mir.Machine
	f       *mir.Func
	input   []mir.Inst
	// constants gives the symbol for each constantKey, and constantIn that of each register with a constant.
	constants  map[mir.Inst]symbol
	constantIn map[mir.Reg]symbol
	// labelAt is the index of each label's instruction.
	labelAt map[mir.LabelID]int
	// entries is the state at each label that was reached, and pending marks those where it changed. Both
	// are indexed by instruction.
	entries map[int]state
	pending []bool
	// known is the state at the current instruction.
	known state
	// allocatable is the registers that an allocator may write.
	allocatable mir.RegSet
	// isLastPass is set once the states have reached their fixed point.
	isLastPass bool
}

// A symbol is a virtual register, what the input put in a physical one, or a constant.
type symbol uint32

// These mark the symbol of a vector that went through a narrow spill or reload. With its low 8 bytes it still serves
// as a float, and with 16 as a vector that is not wide.
const (
	low8Bytes  symbol = 1 << 31
	low16Bytes symbol = 1 << 30
)

// A state lists the symbols that each location holds. The lists are shared, so they never change.
type state map[location][]symbol

// Check proves the allocation that was just made of a function that MarksOrigins, and removes the marks.
func (r *rewriter) Check() {
	c := newChecker(r)
	c.pending[0] = true
	for slices.Contains(c.pending, true) {
		for i := range c.pending {
			if c.pending[i] {
				c.pending[i] = false
				c.run(i)
			}
		}
	}
	c.isLastPass = true
	for _, start := range slices.Sorted(maps.Keys(c.entries)) {
		c.run(start)
	}
	r.f.RemoveMarks()
}

func newChecker(r *rewriter) *checker {
	c := &checker{
		machine:    r.machine,
		f:          r.f,
		input:      r.input,
		constants:  map[mir.Inst]symbol{},
		constantIn: map[mir.Reg]symbol{},
		labelAt:    map[mir.LabelID]int{},
		entries:    map[int]state{0: {}},
		pending:    make([]bool, len(r.f.Insts)),
	}
	for class, set := range c.machine.Allocatable {
		c.allocatable |= set | c.machine.Scratch[class].Bit() | c.machine.SecondScratch[class]
	}
	if c.f.OmitsFramePointer {
		c.allocatable |= c.machine.FramePointer.Bit()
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
	return c
}

func (c *checker) constant(in *mir.Inst) symbol {
	key := constantKey(in)
	if c.constants[key] == 0 {
		c.constants[key] = symbol(len(c.f.Classes) + len(c.constants))
	}
	return c.constants[key]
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

// run interprets the code from a label to the next, or to where control ends.
func (c *checker) run(start int) {
	c.known = maps.Clone(c.entries[start])
	insts := c.f.Insts
	for i := start; i < len(insts); i++ {
		in := &insts[i]
		if in.IsLabel() && i != start {
			c.meet(in.Label())
			return
		}
		if in.Op != mir.Nop {
			c.runInserted(in)
		} else {
			switch origin := &c.input[in.Origin()]; origin.Op {
			case mir.Copy:
				c.runCopy(origin)
				continue
			case mir.Edge:
				c.rename(c.f.MovesOf(origin))
				continue
			default:
				i++
				in = &insts[i]
				c.runOriginal(origin, in)
			}
		}
		c.meetTargets(in)
		if c.endsControl(i) {
			return
		}
	}
}

// nextInst is the first instruction after i that is not a mark, or nil.
func (c *checker) nextInst(i int) *mir.Inst {
	for next := i + 1; next < len(c.f.Insts); next++ {
		if in := &c.f.Insts[next]; in.Op != mir.Nop {
			return in
		}
	}
	return nil
}

// endsControl reports whether nothing runs after instruction i, and no BranchTargets is left to visit.
func (c *checker) endsControl(i int) bool {
	last := &c.f.Insts[i]
	if last.Op == mir.BranchTargets {
		last = &c.f.Insts[i-2] // the instruction that it describes, before its own mark
	}
	if c.machine.Traits[last.Op]&mir.NoFallthrough == 0 {
		return false
	}
	next := c.nextInst(i)
	return next == nil || next.Op != mir.BranchTargets
}

// meetTargets passes the current state to the labels that an instruction may go to.
func (c *checker) meetTargets(in *mir.Inst) {
	switch {
	case in.Op == mir.Jump || c.machine.Traits[in.Op]&(mir.Branches|mir.Unwinds) != 0:
		c.meet(in.Label())
	case in.Op == mir.BranchTargets:
		for _, label := range slices.Compact(slices.Sorted(slices.Values(c.f.TargetsOf(in)))) {
			c.meet(label)
		}
	}
}

// meet intersects the state at a label with the current one.
func (c *checker) meet(label mir.LabelID) {
	at, ok := c.labelAt[label]
	switch old := c.entries[at]; {
	case !ok:
		ir.FailInternal("label %d is used but stands nowhere", label)
	case old == nil:
		c.entries[at] = maps.Clone(c.known)
		c.pending[at] = true
	case !c.isLastPass:
		for l, symbols := range old {
			now := c.known[l]
			if slices.Equal(symbols, now) {
				continue
			}
			common := slices.DeleteFunc(slices.Clone(symbols), func(s symbol) bool { return !slices.Contains(now, s) })
			if len(common) < len(symbols) {
				c.pending[at] = true
			}
			old.set(l, common)
		}
	}
}

func (s state) set(l location, symbols []symbol) {
	s[l] = symbols
	if len(symbols) == 0 {
		delete(s, l)
	}
}

// runInserted interprets an instruction that the allocator added.
func (c *checker) runInserted(in *mir.Inst) {
	def := location(in.Def)
	slot := slotLocation(in.Slot())
	switch {
	case in.Op == mir.Copy:
		c.write(def, c.read(in.Use[0]))
	case in.Op == mir.Reload:
		c.write(def, c.truncate(c.known[slot], in.Size))
	case in.Op == mir.Spill:
		size := min(in.Size, uint8(c.f.Slots[in.Slot()].Size))
		c.known.set(slot, c.truncate(c.read(in.Use[0]), size))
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

// read returns the symbols of a register. The stack and frame pointers always hold their own.
func (c *checker) read(r mir.Reg) []symbol {
	if !c.allocatable.Has(r) {
		return []symbol{symbol(r)}
	}
	return c.known[location(r)]
}

// truncate marks the values that are wider than an access of size bytes.
func (c *checker) truncate(symbols []symbol, size uint8) []symbol {
	symbols = slices.Clone(symbols)
	for i, s := range symbols {
		whole := s &^ low16Bytes
		switch {
		case int(whole) >= len(c.f.Classes) || c.machine.SlotSize[c.f.Classes[whole]] <= size:
		case size == c.machine.SlotSize[mir.Vector]:
			symbols[i] = whole | low16Bytes
		default:
			symbols[i] = whole | low8Bytes
		}
	}
	return symbols
}

// write sets a register, and requires that the prologue knows of that.
func (c *checker) write(r location, symbols []symbol) {
	c.known.set(r, symbols)
	if c.isLastPass && (c.allocatable &^ c.f.Clobbered).Has(mir.Reg(r)) {
		ir.FailInternal("register allocation: %s is changed, but would not be saved", c.machine.RegName(mir.Reg(r)))
	}
}

// runCopy interprets a Copy of the input. Any move that it took has run already.
func (c *checker) runCopy(in *mir.Inst) {
	to, from := in.Def, in.Use[0]
	if !to.IsVirtual() {
		c.require(in, location(to), from)
	}
	c.rename([]mir.Move{{To: to, From: from}})
}

// rename interprets parallel moves of the input. Whatever holds a move's source now holds its destination
// too, and nothing holds the destination's old value.
func (c *checker) rename(moves []mir.Move) {
	names := map[symbol][]symbol{}
	replaced := map[symbol]bool{}
	for _, move := range moves {
		from := c.symbolOf(move.From)
		if move.From == 0 {
			from = c.immediate(move.Imm)
		}
		to := symbol(move.To)
		names[from] = append(names[from], to)
		replaced[to] = true
		replaced[to|low8Bytes] = true
		replaced[to|low16Bytes] = true
		if c.f.Classes[to] == mir.Float {
			names[from|low8Bytes] = append(names[from|low8Bytes], to)
		}
		if c.f.Classes[to] != mir.Wide {
			names[from|low16Bytes] = append(names[from|low16Bytes], to)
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

// runOriginal checks an instruction of the input against what it became, and interprets it.
func (c *checker) runOriginal(in, out *mir.Inst) {
	traits := c.machine.Traits[in.Op]
	operands := [...]location{location(out.Use[0]), location(out.Use[1]), location(out.Use[2])}
	if in.Mode == mir.NoMemory && out.Mode == mir.AtSlot {
		operands[1] = slotLocation(out.Slot())
	}
	uses := in.Use
	if isCommutative(in, traits) && (!c.holds(operands[0], uses[0]) || !c.holds(operands[1], uses[1])) {
		uses[0], uses[1] = uses[1], uses[0]
	}
	for i, v := range uses {
		if v.IsVirtual() {
			c.require(in, operands[i], v)
		}
	}
	breaksTie := traits&mir.Tied != 0 && out.Def != out.Use[0]
	movesFixedResult := !in.Def.IsVirtual() && in.Def != out.Def
	if in.Op != out.Op || breaksTie || movesFixedResult {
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
	// A virtual register's value from the last iteration needs no kill: the meet with the loop's entry drops it.
	if s < symbol(mir.FirstVirtual) {
		c.kill(s)
	}
	c.write(r, []symbol{s})
}

// kill drops the old value of a physical register of the input, which is about to get a new one.
func (c *checker) kill(stale symbol) {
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
	name := fmt.Sprint("slot ", l.slot())
	if !l.isSlot() {
		name = c.machine.RegName(mir.Reg(l))
	}
	c.fail(in, name+" does not hold its operand")
}

// fail reports an error in the last pass. Before that, the states are not final.
func (c *checker) fail(in *mir.Inst, reason string) {
	if c.isLastPass {
		ir.FailInternal("register allocation of %q: %s", c.machine.Format(c.f, in), reason)
	}
}
