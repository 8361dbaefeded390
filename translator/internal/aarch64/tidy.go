package aarch64

import (
	"slices"

	"example.com/sz/translator/internal/mir"
)

// This file has the peepholes of -O2 on loads and stores, which need to know their registers:
//
//	ldr x0, [x1]; add x1, x1, #8         =>  ldr x0, [x1], #8
//	ldr x0, [x1, #8]; add x1, x1, #8     =>  ldr x0, [x1, #8]!
//	ldr x0, [x2]; ldr x1, [x2, #8]       =>  ldp x0, x1, [x2]

// window is how many instructions a peephole looks ahead.
const window = 16

func isPlainAccess(in *mir.Inst) bool {
	return in.Op >= opLoad && in.Op <= opStoreFloat && in.Mode == mir.AtRegister && in.Use[2] == 0
}

func isStore(op mir.Op) bool { return op == opStore || op == opStoreFloat }

// isSimple reports whether an instruction touches only the registers that it names, and goes on to the next.
func isSimple(in *mir.Inst) bool {
	switch in.Op {
	case mir.Nop, mir.Copy, mir.LoadImmediate, mir.Spill, mir.Reload, opStore, opStoreFloat:
		return true
	}
	return encodingOf(in.Op).traits&mir.Pure != 0 && in.Op != opLoadPair && in.Op != opLoadFloatPair
}

func writes(in *mir.Inst, r mir.Reg) bool {
	return in.Def == r || in.Use[1] == r && (in.Mode == preIndexed || in.Mode == postIndexed)
}

func touches(in *mir.Inst, r mir.Reg) bool { return in.Def == r || slices.Contains(in.Use[:], r) }

func following(insts []mir.Inst, i int) []mir.Inst { return insts[i+1 : min(i+1+window, len(insts))] }

// Tidy implements target.Backend. It folds the update of a base register into an access before it.
func (*backend) Tidy(code *mir.Func) {
	for i := range code.Insts {
		in := &code.Insts[i]
		if base := in.Use[1]; isPlainAccess(in) && transferred(in) != base {
			foldUpdate(in, following(code.Insts, i))
		}
	}
}

func foldUpdate(access *mir.Inst, next []mir.Inst) {
	base := access.Use[1]
	for i := range next {
		in := &next[i]
		if !isSimple(in) {
			return
		}
		if !touches(in, base) {
			continue
		}
		step := in.Imm()
		if in.Op == opSubImm {
			step = -step
		}
		isUpdate := (in.Op == opAddImm || in.Op == opSubImm) && in.Size == 8 && in.Def == base && in.Use[0] == base
		switch {
		case !isUpdate || !fitsUnscaled(step):
			return
		case access.Disp() == 0:
			access.Mode = postIndexed
		case access.Disp() == step:
			access.Mode = preIndexed
		default:
			return
		}
		access.SetDisp(step)
		*in = mir.Inst{}
		return
	}
}

// pairForm is the variant of a load or a store that moves two registers, or Nop.
func pairForm(op mir.Op) mir.Op {
	switch op {
	case opLoad:
		return opLoadPair
	case opLoadFloat:
		return opLoadFloatPair
	case opStore:
		return opStorePair
	case opStoreFloat:
		return opStoreFloatPair
	}
	return mir.Nop
}

// pairAccesses joins the accesses of adjacent memory. It runs once the frame is laid out, so it serves spills too.
func (e *emitter) pairAccesses() {
	insts := e.code.Insts
	for i := range insts {
		in := &insts[i]
		if in.Op == mir.Spill || in.Op == mir.Reload {
			e.turnIntoAccess(in)
		}
		if in.Op >= opLoad && in.Op <= opStoreFloat {
			e.resolveAddress(in)
		}
	}
	for i := range insts {
		if in := &insts[i]; isPlainAccess(in) && pairForm(in.Op) != mir.Nop && in.Size >= 4 && !in.HasSideEffects {
			joinNeighbour(in, following(insts, i))
		}
	}
}

// joinNeighbour moves a later load up to a load, or a store down to a later store.
func joinNeighbour(first *mir.Inst, next []mir.Inst) {
	base, stores := first.Use[1], isStore(first.Op)
	if first.Def == base {
		return
	}
	for i := range next {
		in := &next[i]
		if areAdjacent(first, in) && stores {
			makePair(in, first)
			return
		}
		isInUse := func(between mir.Inst) bool { return touches(&between, in.Def) }
		if areAdjacent(first, in) && in.Def != first.Def && !slices.ContainsFunc(next[:i], isInUse) {
			makePair(first, in)
			return
		}
		isAccess := in.Op >= opLoad && in.Op <= opStoreFloat
		changesValue := stores && first.Use[0] != zeroReg && writes(in, first.Use[0])
		if !isSimple(in) || in.HasSideEffects || writes(in, base) || changesValue {
			return
		}
		if isStore(in.Op) || stores && isAccess {
			return
		}
	}
}

func areAdjacent(first, second *mir.Inst) bool {
	if second.Op != first.Op || second.Size != first.Size || second.Use[1] != first.Use[1] {
		return false
	}
	low, high := min(first.Disp(), second.Disp()), max(first.Disp(), second.Disp())
	return isPlainAccess(second) && !second.HasSideEffects && high-low == int32(first.Size) && fitsPair(low, first.Size)
}

// makePair makes one access do the work of another too, and deletes that.
func makePair(kept, other *mir.Inst) {
	low, high := kept, other
	if other.Disp() < kept.Disp() {
		low, high = other, kept
	}
	first, second := transferred(low), transferred(high)
	kept.SetDisp(low.Disp())
	kept.Op = pairForm(kept.Op)
	kept.Def = 0
	kept.Use[0], kept.Use[2] = first, second
	*other = mir.Inst{}
}
