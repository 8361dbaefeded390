// The allocator of -Om1 must cost little more than copying the code, so it has no time for a flow
// graph or for liveness analysis. Yet keeping every value on the stack would make the code large,
// and so slow to encode as well as to run.
//
// It therefore makes one walk, backwards, in which liveness comes for free. The first use that it meets is
// a value's last, and gives it a register. The definition frees that again, and one that it meets before any
// use is dead. Selectors rely on that: they compute a value even if all its users fold it in. A value on its
// way to a fixed register, such as an argument, simply takes that one.
//
// Registers hold values only within an extended basic block (EBB): the code from one label to the next, which
// control enters only at the top but may leave anywhere. A value that still has a register at the label is
// reloaded there, and one that loses its register is reloaded at that point. That gives it a stack slot, to
// which its definition then spills it. So every EBB starts with only its phis in registers, and no edge needs
// repair:
//
//	    v1 = load p          rax = load p
//	                         spill rax to slot 0     since v1 has a slot by now
//	    v2 = add v1, 1       rax = add rax, 1        v2 has none
//	    store v2, p          store rax, p
//	L1:                  L1:
//	                         rax = reload slot 0
//	    store v1, q          store rax, q
//
// The output grows backwards too: what is emitted first for an instruction runs last. onepass_cache.go keeps track of
// the registers, onepass_fixed.go deals with fixed ones, and onepass_edge.go with labels and phis.

package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// OnePass is the allocator of -Om1. It keeps its buffers between functions.
type OnePass struct {
	rewriter
	traits []mir.Traits
	// The output is out[first:]. While there is room, that is the end of the buffer which code is the start of.
	code, out []mir.Inst
	first     int
	// index is that of the current instruction in code. Those after it may be overwritten.
	index int
	// liveFlags is SetsFlags while the flags are live.
	liveFlags mir.Traits
	// ebb is the current one, and earlierEBBs those yet to come.
	ebb         mir.EBB
	earlierEBBs []mir.EBB

	// values is indexed by register.
	values []value
	// holder is the value in each register that is taken, but not locked. A locked one carries an operand to, or a
	// result from, an instruction that needs that very register.
	holder        [mir.FirstVirtual]mir.Reg
	taken, locked mir.RegSet
	// volatile has the allocatable registers of each class that the prologue need not save.
	volatile [mir.NumClasses]mir.RegSet

	phiLocations
	parallelMove
	// ordered is a buffer for the parallel moves, in the order in which they run.
	ordered []move
	// isShared is indexed by slot. It marks those that return to freeSlots at their value's definition.
	isShared  []bool
	freeSlots [mir.NumClasses][]lazySlot
	// cycleSlot breaks cycles among the moves of an edge.
	cycleSlot lazySlot
}

// A value is where the code that follows expects a virtual register: in a physical one, in a slot, or in both.
type value struct {
	reg  mir.Reg
	slot lazySlot
}

// noOperand is the reg of the value zero. Modulo FirstVirtual, it is zero too.
const noOperand = mir.FirstVirtual

// Reserve makes room for the code of so many IR values.
func (a *OnePass) Reserve(values int) { a.values = make([]value, 0, values*3/2) }

// Run rewrites f to use physical registers and stack slots.
func (a *OnePass) Run(f *mir.Func, machine *mir.Machine) {
	a.reset(f, machine)
	for a.index = len(a.code); a.rewriteRun(); {
		switch in := &a.code[a.index]; {
		case in.Op == mir.Copy:
			a.rewriteCopy(in)
		case in.Op == mir.Edge:
			a.rewriteEdge(in)
		case in.Op != mir.Nop:
			a.rewriteLabel(in)
		}
	}
	f.SetTail(a.out, a.first)
}

func (a *OnePass) reset(f *mir.Func, machine *mir.Machine) {
	a.f = f
	a.machine = machine
	a.traits = machine.Traits
	a.code = f.Insts
	if f.MarksOrigins {
		a.input = append(a.input[:0], a.code...)
	}
	a.out = f.Insts[:cap(f.Insts)]
	a.first = len(a.out)
	a.liveFlags = 0
	a.earlierEBBs = f.EBBs
	a.enterEBB()
	// A physical register is in itself for ever, so that an operand needs no test of its kind.
	a.values = arena.Remake(a.values, len(f.Classes))
	*(*[mir.FirstVirtual]value)(a.values) = fixedValues
	a.taken, a.locked = 0, 0
	a.cycleSlot = 0
	a.isShared = arena.Remake(a.isShared, len(f.Slots))
	for class := range a.freeSlots {
		a.freeSlots[class] = a.freeSlots[class][:0]
		a.volatile[class] = machine.Allocatable[class] &^ machine.CalleeSaved
	}
	a.findPhis()
}

var fixedValues = func() (values [mir.FirstVirtual]value) {
	for r := range values {
		values[r].reg = mir.Reg(r)
	}
	values[0].reg = noOperand
	return values
}()

// rewriteRun goes back from the current instruction to the next copy, edge or label, and reports whether there is one.
// For each on the way, it frees the register of the result, finds some for the operands, and emits it.
func (a *OnePass) rewriteRun() bool {
	code, values := a.code[:a.index], a.values
	for i := len(code) - 1; i >= 0; i-- {
		a.index = i
		in := &code[i]
		if in.Op <= mir.LocalLabel {
			return true
		}
		traits := a.traits[in.Op]
		result := values[in.Def]
		isUnused := uint32(result.reg%noOperand)|uint32(result.slot) == 0
		if isUnused && traits&(mir.Pure|a.liveFlags) == mir.Pure && !in.HasSideEffects {
			continue
		}
		a.liveFlags = a.liveFlags&^traits | traits&mir.ReadsFlags/(mir.ReadsFlags/mir.SetsFlags)
		if traits&(mir.Constrained|mir.Unwinds|mir.Delimits) != 0 || in.Def.IsPhysical() {
			a.rewriteFixed(in, traits)
			continue
		}
		if result.reg == 0 || result.slot != 0 {
			result.reg = a.spillResult(in.Def, 0)
		}
		r0, r1 := values[in.Use[0]].reg, values[in.Use[1]].reg
		switch {
		case traits&mir.Tied == 0:
			a.taken &^= result.reg.Bit()
			if r0 == 0 {
				r0 = a.allocate(in.Use[0], r1.Bit()|values[in.Use[2]].reg.Bit())
				r1 = values[in.Use[1]].reg
			}
		case r0 != 0 || r1 == 0 && a.isGlobal(in.Use[0]):
			a.taken &^= result.reg.Bit()
			a.emitTied(in, traits, result.reg)
			continue
		default:
			// The first operand dies here, so the register stays taken.
			r0 = result.reg
			values[in.Use[0]].reg, a.holder[r0%mir.FirstVirtual] = r0, in.Use[0]
			if in.Use[1] == in.Use[0] {
				r1 = r0
			}
		}
		if r1 == 0 && in.Use[2] == 0 && (in.Mode != mir.NoMemory || !a.isGlobal(in.Use[1])) {
			r1 = a.allocate(in.Use[1], r0.Bit())
		}
		if r1 == 0 || in.Use[2] != 0 {
			a.emitWithOperands(in, result.reg, r0, in.Use[1])
			continue
		}
		out := a.prepend()
		*out = *in
		out.Def = result.reg % noOperand
		out.Use[0], out.Use[1] = r0%noOperand, r1%noOperand
		a.mark()
	}
	return false
}

// emitWithOperands emits an instruction whose first operand has the register r0. It finds one for the second, v1, and
// the third.
func (a *OnePass) emitWithOperands(in *mir.Inst, result, r0, v1 mir.Reg) {
	r1, r2 := a.values[v1].reg, a.values[in.Use[2]].reg
	if r2 == 0 {
		r2 = a.allocate(in.Use[2], r0.Bit()|r1.Bit())
		r1 = a.values[v1].reg
	}
	isInSlot := r1 == 0 && a.traits[in.Op]&mir.TakesMemory != 0 && in.Mode == mir.NoMemory && a.isGlobal(v1)
	if r1 == 0 && !isInSlot {
		r1 = a.allocate(v1, r0.Bit()|r2.Bit())
	}
	out := a.prepend()
	*out = *in
	out.Def = result % noOperand
	out.Use[0], out.Use[1] = r0%noOperand, r1%noOperand
	out.Use[2] = r2 % noOperand
	if isInSlot {
		out.Mode = mir.AtSlot
		out.SetSlot(a.slotOf(v1).id())
	}
	a.mark()
}

// mark is markOrigin for the current instruction, before the output.
func (a *OnePass) mark() {
	if a.f.MarksOrigins {
		a.prependMark()
	}
}

func (a *OnePass) prependMark() { a.add(mir.Nop).SetOrigin(uint32(a.index)) }

// prepend makes room for one more instruction. The pointer is valid until the next call.
func (a *OnePass) prepend() *mir.Inst {
	if a.first <= a.index+1 {
		n := len(a.out)
		a.out = append(make([]mir.Inst, a.first+n/2+1, n+n/2+1), a.out[a.first:]...)
		a.first += n/2 + 1
	}
	a.first--
	return &a.out[a.first]
}

// add puts an instruction before the output, for the caller to fill in.
func (a *OnePass) add(op mir.Op) *mir.Inst {
	out := a.prepend()
	*out = mir.Inst{Op: op}
	return out
}

func (a *OnePass) addCopy(to, from mir.Reg) {
	out := a.add(mir.Copy)
	out.Def, out.Use[0] = to, from
}

// addSlotAccess adds a spill of source, or a reload of def.
func (a *OnePass) addSlotAccess(op mir.Op, def, source mir.Reg, slot mir.SlotID, class mir.RegClass) *mir.Inst {
	out := a.add(op)
	out.Size = a.machine.SlotSize[class]
	out.Mode = mir.AtSlot
	out.Def, out.Use[0] = def, source
	out.SetSlot(slot)
	return out
}
