package risc

import (
	"slices"

	"example.com/sz/translator/internal/mir"
)

// This file has the peepholes of -O2 on loads and stores, which need to know their registers:
//
//	ldr x0, [x1]; add x1, x1, #8         =>  ldr x0, [x1], #8
//	ldr x0, [x1, #8]; add x1, x1, #8     =>  ldr x0, [x1, #8]!
//	ldr x0, [x2]; ldr x1, [x2, #8]       =>  ldp x0, x1, [x2]

// PeepholeWindow is how many instructions a peephole looks ahead.
const PeepholeWindow = 16

func (m *Machine) isPlainAccess(in *mir.Inst) bool {
	return m.isAccess(in.Op) && in.Mode == mir.AtRegister && in.Use[2] == 0
}

// isSimple reports whether an instruction touches only the registers that it names, and goes on to the next.
func (m *Machine) isSimple(in *mir.Inst) bool {
	switch in.Op {
	case mir.Nop, mir.Copy, mir.LoadImmediate, mir.Spill, mir.Reload, m.Store, m.StoreFloat:
		return true
	}
	return m.Traits[in.Op]&mir.Pure != 0 && in.Op != m.LoadPair && in.Op != m.LoadFloatPair
}

func writes(in *mir.Inst, r mir.Reg) bool {
	return in.Def == r || in.Use[1] == r && (in.Mode == PreIndexed || in.Mode == PostIndexed)
}

func touches(in *mir.Inst, r mir.Reg) bool { return in.Def == r || slices.Contains(in.Use[:], r) }

func following(insts []mir.Inst, i int) []mir.Inst {
	return insts[i+1 : min(i+1+PeepholeWindow, len(insts))]
}

// foldUpdates folds the update of a base register into an access before it.
func (m *Machine) foldUpdates(code *mir.Func) {
	for i := range code.Insts {
		in := &code.Insts[i]
		if base := in.Use[1]; m.isPlainAccess(in) && Transferred(in) != base {
			m.foldUpdate(in, following(code.Insts, i))
		}
	}
}

func (m *Machine) foldUpdate(access *mir.Inst, next []mir.Inst) {
	base := access.Use[1]
	for i := range next {
		in := &next[i]
		if !m.isSimple(in) {
			return
		}
		if !touches(in, base) {
			continue
		}
		step := in.Imm()
		if in.Op == m.SubImm {
			step = -step
		}
		isSum := (in.Op == m.AddImm || in.Op == m.SubImm) && int(in.Size) == m.Word.Bytes()
		isUpdate := isSum && in.Def == base && in.Use[0] == base
		switch {
		case !isUpdate || !m.FitsUpdate(step):
			return
		case access.Disp() == 0:
			access.Mode = PostIndexed
		case access.Disp() == step:
			access.Mode = PreIndexed
		default:
			return
		}
		access.SetDisp(step)
		*in = mir.Inst{}
		return
	}
}

// pairAccesses joins the accesses of adjacent memory. It runs once the frame is laid out, so it serves spills too.
func (e *Emitter) pairAccesses() {
	m := e.machine
	insts := e.code.Insts
	for i := range insts {
		in := &insts[i]
		if in.Op == mir.Spill || in.Op == mir.Reload {
			e.turnIntoAccess(in)
		}
		if m.isAccess(in.Op) {
			e.resolveAddress(in)
		}
	}
	for i := range insts {
		in := &insts[i]
		if m.isPlainAccess(in) && m.pairForm(in.Op) != mir.Nop && in.Size >= 4 && !in.HasSideEffects {
			m.joinNeighbour(in, following(insts, i))
		}
	}
}

// joinNeighbour moves a later load up to a load, or a store down to a later store.
func (m *Machine) joinNeighbour(first *mir.Inst, next []mir.Inst) {
	base, stores := first.Use[1], m.isStore(first.Op)
	if first.Def == base {
		return
	}
	for i := range next {
		in := &next[i]
		if m.areAdjacent(first, in) && stores {
			m.makePair(in, first)
			return
		}
		isInUse := func(between mir.Inst) bool { return touches(&between, in.Def) }
		if m.areAdjacent(first, in) && in.Def != first.Def && !slices.ContainsFunc(next[:i], isInUse) {
			m.makePair(first, in)
			return
		}
		changesValue := stores && first.Use[0] != 0 && writes(in, first.Use[0])
		if !m.isSimple(in) || in.HasSideEffects || writes(in, base) || changesValue {
			return
		}
		if m.isStore(in.Op) || stores && m.isAccess(in.Op) {
			return
		}
	}
}

func (m *Machine) areAdjacent(first, second *mir.Inst) bool {
	if second.Op != first.Op || second.Size != first.Size || second.Use[1] != first.Use[1] {
		return false
	}
	low, high := min(first.Disp(), second.Disp()), max(first.Disp(), second.Disp())
	isPlain := m.isPlainAccess(second) && !second.HasSideEffects
	return isPlain && high-low == int32(first.Size) && m.FitsPair(low, first.Size)
}

// makePair makes one access do the work of another too, and deletes that.
func (m *Machine) makePair(kept, other *mir.Inst) {
	low, high := kept, other
	if other.Disp() < kept.Disp() {
		low, high = other, kept
	}
	first, second := Transferred(low), Transferred(high)
	kept.SetDisp(low.Disp())
	kept.Op = m.pairForm(kept.Op)
	kept.Def = 0
	kept.Use[0], kept.Use[2] = first, second
	*other = mir.Inst{}
}
