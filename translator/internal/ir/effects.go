package ir

// Effects are what an instruction does or depends on, other than its result and its operands. A pass that moves,
// merges or removes instructions asks for them here, and keeps no list of operations of its own.
type Effects uint8

// The effects. An instruction with none may be computed anywhere that its operands are.
const (
	ReadsMemory Effects = 1 << iota
	WritesMemory
	// MayTrap means that it must not run on a path where it did not.
	MayTrap
	// UsesFloatState means that it reads the rounding mode or sets the flags of exceptions, as calls may too.
	UsesFloatState
	// IsObservable means that it stays even if nothing uses it, and in order with all other accesses.
	IsObservable
	// IsPinned means that its place is part of its meaning, as with a phi or a terminator.
	IsPinned

	anyEffect = ReadsMemory | WritesMemory | MayTrap | UsesFloatState | IsObservable
)

// effects has the operations that have any.
var effects = func() (table [NumOps]Effects) {
	set := func(e Effects, ops ...Op) {
		for _, op := range ops {
			table[op] = e
		}
	}
	set(MayTrap, UDiv, SDiv, URem, SRem)
	set(UsesFloatState, FAdd, FSub, FMul, FDiv, FRem, FLesser, FGreater, Sqrt, FCmp)
	set(UsesFloatState, FPToUI, FPToSI, UIToFP, SIToFP, FPTrunc, FPExt)
	for op := FMulAdd; op <= NearbyInt; op++ {
		set(UsesFloatState, op)
	}
	set(IsPinned, Param, Phi, Result)
	set(ReadsMemory|MayTrap, Load)
	set(WritesMemory|MayTrap, Store)
	set(ReadsMemory|WritesMemory|MayTrap, VAArg)
	set(ReadsMemory|WritesMemory|MayTrap|IsObservable, AtomicRMW, CompareSwap)
	set(ReadsMemory|WritesMemory|IsObservable, Fence)
	set(WritesMemory, LifeStart, LifeEnd)
	set(IsPinned|MayTrap, Alloca)
	set(anyEffect, Call, Intrinsic)
	set(IsPinned|IsObservable, LandingPad)
	for op := Jump; op < NumOps; op++ {
		set(IsPinned|IsObservable, op)
	}
	return table
}()

// intrinsicEffects has the intrinsics that the legalizer expands, and that have any.
var intrinsicEffects = func() (table [VAStart]Effects) {
	set := func(e Effects, ids ...IntrinsicID) {
		for _, id := range ids {
			table[id] = e
		}
	}
	set(ReadsMemory|WritesMemory|MayTrap, MemCopy, MemMove)
	set(ReadsMemory|MayTrap, LoadRelative, MaskedLoad, MaskedGather, ExpandLoad)
	set(WritesMemory|MayTrap, MemSet, MaskedStore, MaskedScatter, CompressStore)
	set(MayTrap, UDivFix, SDivFix, UDivFixSat, SDivFixSat)
	set(anyEffect, ClearCache)
	set(UsesFloatState, LibM, Reduce, ReduceFMin, ReduceFMax, ReduceFMinimum, ReduceFMaximum)
	for id := MulAdd; id <= Constrained; id++ {
		set(UsesFloatState, id)
	}
	return table
}()

// Effects is all that an instruction may do. It errs on the side of more.
func (in *Inst) Effects() Effects {
	e := effects[in.Op]
	switch {
	case in.Op == Intrinsic && !in.IntrinsicID().IsSelected():
		e = intrinsicEffects[in.IntrinsicID()]
	case in.Op != Load && in.Op != Store:
		return e
	}
	if !in.Flags.IsPlain() {
		e |= IsObservable
	}
	return e
}

// IsRemovable reports whether an instruction whose result is not used may be dropped.
func (in *Inst) IsRemovable() bool { return in.Effects()&(WritesMemory|IsObservable) == 0 }
