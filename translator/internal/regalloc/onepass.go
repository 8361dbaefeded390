// The allocator of -Om1 must cost little more than copying the code, so it has no time for a flow
// graph or for liveness analysis. Yet keeping every value on the stack would make the code large,
// and so slow to encode as well as to run.
//
// It therefore works on one extended basic block (EBB) at a time: the code from one label to the next,
// which control enters only at the top but may leave anywhere. Within an EBB the registers are a cache
// of values. A value is reloaded when an instruction needs it, and evicted, least recently used first,
// when the registers run out.
//
// A value that another EBB uses is global. It has a stack slot of its own and is spilled where it is
// defined. So every EBB can start with only its phis in registers, and no edge needs repair. Any other
// value touches the stack only if it is evicted:
//
//	    v1 = load p          rax = load p
//	                         spill rax to slot 0     v1 is global
//	    v2 = add v1, 1       rcx = rax
//	                         rcx = add rcx, 1        v2 is not, and needs no slot
//	    store v2, p          store rcx, p
//	L1:                  L1:                         the cache is empty again
//	    store v1, q          rax = reload slot 0
//	                         store rax, q
//
// One backward scan (onepass_scan.go) finds each value's last use. One forward pass, in this file,
// then emits the code. onepass_cache.go keeps track of the registers, and onepass_edge.go lowers phis.

package regalloc

import "example.com/sz/translator/internal/mir"

// OnePass is the allocator of -Om1. It keeps its buffers between functions.
type OnePass struct {
	rewriter
	// values is indexed by register.
	values []value
	// position is that of the current instruction: its index plus one.
	position uint32
	// ebbEnd and nextCall are, during the scan, the last position of the current EBB and that of the next call.
	ebbEnd, nextCall uint32

	// holder is the value in each occupied register, and lastUsed the position that last touched it.
	holder   [mir.FirstVirtual]mir.Reg
	lastUsed [mir.FirstVirtual]uint32
	// A dirty register has the only copy of its value. A locked one carries an operand to, or a result
	// from, an instruction that needs that very register.
	occupied, dirty, locked mir.RegSet

	phiLocations
	parallelMove
	freeSlots [mir.NumClasses][]lazySlot
	// cycleSlot breaks cycles among the moves of an edge.
	cycleSlot lazySlot
}

// Reserve makes room for the code of so many IR values.
func (a *OnePass) Reserve(values int) { a.values = make([]value, 0, values*3/2) }

// Run rewrites f to use physical registers and stack slots.
func (a *OnePass) Run(f *mir.Func, machine *mir.Machine) {
	a.reset(f, machine)
	a.scan()
	input := f.Rewrite()
	a.input = input
	for i := range input {
		a.position = uint32(i + 1)
		switch in := &input[i]; {
		case in.Op > mir.LocalLabel:
			a.rewriteInst(in)
		case in.Op == mir.Nop:
		case in.Op == mir.Copy:
			a.rewriteCopy(in)
			a.markOrigin(a.position - 1)
		case in.Op == mir.Edge:
			a.rewriteEdge(in)
		default:
			f.Insts = append(f.Insts, *in)
			if in.Op == mir.Label {
				a.startEBB(in.Label())
			}
		}
	}
}

func (a *OnePass) reset(f *mir.Func, machine *mir.Machine) {
	a.f = f
	a.machine = machine
	a.occupied = 0
	a.dirty = 0
	a.locked = 0
	a.cycleSlot = 0
	for class := range a.freeSlots {
		a.freeSlots[class] = a.freeSlots[class][:0]
	}
	a.phiLocations.reset(f)
}

// rewriteInst brings an instruction's operands into registers, finds one for its result, and emits it.
func (a *OnePass) rewriteInst(in *mir.Inst) {
	traits := a.machine.Traits[in.Op]
	first, second := &a.values[in.Use[0]], &a.values[in.Use[1]]
	isInPlace := first.reg != 0 && second.reg != 0 && in.Use[2] == 0
	if !isInPlace || traits&(mir.Tied|mir.Constrained|mir.Commutes) != 0 || in.Def.IsPhysical() {
		a.rewriteWithMoves(in, traits)
		return
	}
	// Most instructions have their operands in registers, and take any for their result.
	r0, r1 := first.register(), second.register()
	a.lastUsed[r0], a.lastUsed[r1] = a.position, a.position
	a.releaseIfDead(first)
	a.releaseIfDead(second)
	if first.slot|second.slot != 0 {
		a.freeIfDead(in.Use[0])
		a.freeIfDead(in.Use[1])
	}
	var result mir.Reg
	if in.Def != 0 {
		result = a.allocate(in.Def, 0)
	}
	a.markOrigin(a.position - 1)
	a.emit(in, result, r0, r1)
	if result != 0 {
		a.define(in.Def, result)
	}
}

// emit appends an instruction of the input, with its registers.
func (a *OnePass) emit(in *mir.Inst, result, r0, r1 mir.Reg) *mir.Inst {
	n := len(a.f.Insts)
	a.f.Insts = append(a.f.Insts, *in)
	out := &a.f.Insts[n]
	out.Def = result
	out.Use[0], out.Use[1] = r0, r1
	return out
}

// rewriteWithMoves is rewriteInst for an instruction that may need reloads or copies, or has fixed registers.
func (a *OnePass) rewriteWithMoves(in *mir.Inst, traits mir.Traits) {
	def := in.Def
	v0, v1 := in.Use[0], in.Use[1]
	v2 := in.Use[2]
	if isCommutative(in, traits) && !a.canOverwrite(v0) && a.canOverwrite(v1) {
		v0, v1 = v1, v0
	}

	// Loading one operand must not evict another.
	r0, r1 := a.values[v0].register(), a.values[v1].register()
	r2 := a.values[v2].register()
	pinned := r0.Bit() | r1.Bit() | r2.Bit()
	// foldedSlot is set if the instruction reads v1 straight from the stack.
	var foldedSlot lazySlot
	if v1 != 0 {
		if r1 == 0 && traits&mir.TakesMemory != 0 && in.Mode == mir.NoMemory {
			foldedSlot = a.slotOf(v1)
		} else {
			r1 = a.load(v1, &pinned)
		}
	}
	if v2 != 0 {
		r2 = a.load(v2, &pinned)
	}
	if traits&mir.Tied != 0 {
		r0 = a.tie(def, v0, pinned)
	} else if v0 != 0 {
		r0 = a.load(v0, &pinned)
	}

	// A folded operand keeps its slot until the evictions below are done, or they could reuse it.
	a.freeIfDead(v0)
	if foldedSlot == 0 {
		a.freeIfDead(v1)
	}
	if v2 != 0 {
		a.freeIfDead(v2)
	}
	if traits&mir.Constrained != 0 {
		constraint := a.f.ConstraintOf(in)
		a.clobber(constraint.Defs|constraint.Clobbers, pinned)
		a.locked = a.locked&^constraint.Uses | constraint.Defs
	}
	result := def
	switch {
	case traits&mir.Tied != 0:
		result = r0
	case def.IsVirtual():
		result = a.allocate(def, 0)
	case def != 0:
		a.clobber(def.Bit(), pinned)
		a.lock(def)
	}

	a.markOrigin(a.position - 1)
	out := a.emit(in, result, r0, r1)
	out.Use[2] = r2
	if foldedSlot != 0 {
		out.Mode = mir.AtSlot
		out.SetSlot(foldedSlot.id())
		a.freeIfDead(v1)
	}
	if def.IsVirtual() {
		a.define(def, result)
	}
}

// canOverwrite reports whether v is in a register and dies here, so that a result may take its place.
func (a *OnePass) canOverwrite(v mir.Reg) bool {
	value := &a.values[v]
	return value.reg != 0 && value.lastUse <= a.position && !a.locked.Has(mir.Reg(value.reg))
}

// tie returns a register that holds v, for the result of a two-address instruction to overwrite.
func (a *OnePass) tie(def, v mir.Reg, pinned mir.RegSet) mir.Reg {
	if a.canOverwrite(v) {
		return mir.Reg(a.values[v].reg)
	}
	r := a.allocate(def, pinned|mir.Reg(a.values[v].reg).Bit())
	a.loadInto(r, v)
	return r
}

// rewriteCopy emits nothing if the destination can simply take over the source's register.
func (a *OnePass) rewriteCopy(in *mir.Inst) {
	to, from := in.Def, in.Use[0]
	switch {
	case !to.IsVirtual():
		if mir.Reg(a.values[from].reg) != to {
			a.f.Clobbered |= to.Bit()
			if a.occupied.Has(to) {
				a.clobber(to.Bit(), 0)
			}
			a.loadInto(to, from)
		}
		a.lock(to)
		a.freeIfDead(from)
	case from.IsVirtual():
		r := a.tie(to, from, 0)
		a.freeIfDead(from)
		a.define(to, r)
	default:
		r := from
		if value := &a.values[to]; value.lastUse != 0 {
			isAllocatable := a.machine.Allocatable[a.f.Classes[to]].Has(from)
			if !isAllocatable || a.wantsCalleeSaved(value) {
				r = a.allocate(to, 0)
				a.emitCopy(r, from)
			}
		}
		a.locked &^= from.Bit()
		a.define(to, r)
	}
}

// wantsCalleeSaved reports whether a free callee-saved register would spare v a spill.
func (a *OnePass) wantsCalleeSaved(v *value) bool {
	return v.crossesCall && !v.isGlobal && a.machine.CalleeSaved&^(a.occupied|a.locked) != 0
}
