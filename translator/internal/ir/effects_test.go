package ir

import "testing"

func TestEffects(t *testing.T) {
	intrinsic := func(id IntrinsicID, flags Flags) Inst {
		in := MakeIntrinsic(id, Void, 0, 0, 0)
		in.Flags = flags
		return in
	}
	for _, test := range []struct {
		in          Inst
		want        Effects
		isRemovable bool
	}{
		{Inst{Op: Add}, 0, true},
		{Inst{Op: FNeg}, 0, true},
		{Inst{Op: FAdd}, UsesFloatState, true},
		{Inst{Op: SDiv, Flags: exact}, MayTrap, true},
		{Inst{Op: Phi}, IsPinned, true},
		{Inst{Op: Load, Flags: AlignedTo(16)}, ReadsMemory | MayTrap, true},
		{Inst{Op: Load, Flags: Volatile}, ReadsMemory | MayTrap | IsObservable, false},
		{Inst{Op: Load, Flags: AlignedTo(4).WithOrdering(Acquire)}, ReadsMemory | MayTrap | IsObservable, false},
		{Inst{Op: Store}, WritesMemory | MayTrap, false},
		{Inst{Op: Fence}, ReadsMemory | WritesMemory | IsObservable, false},
		{Inst{Op: Call}, anyEffect, false},
		{Inst{Op: Return}, IsPinned | IsObservable, false},
		{intrinsic(FunnelLeft, 0), 0, true},
		{intrinsic(MemSet, 0), WritesMemory | MayTrap, false},
		{intrinsic(MemSet, Volatile), WritesMemory | MayTrap | IsObservable, false},
		{intrinsic(TargetIntrinsic, 0), anyEffect, false},
		{intrinsic(Trap, 0), anyEffect, false},
	} {
		if got := test.in.Effects(); got != test.want || test.in.IsRemovable() != test.isRemovable {
			t.Errorf("%+v has the effects %b, want %b, and removable: %v", test.in, got, test.want, test.isRemovable)
		}
	}
}
