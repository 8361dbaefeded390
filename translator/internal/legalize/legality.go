package legalize

import "example.com/sz/translator/internal/ir"

// firstIllegal is the first instruction that the target does not take, or zero.
func (l *Legalizer) firstIllegal() ir.Value {
	f := l.f
	for _, b := range f.Order {
		for _, v := range f.BlockCode(b) {
			if !l.isLegal(&f.Insts[v]) {
				return v
			}
		}
	}
	return 0
}

func (l *Legalizer) isLegal(in *ir.Inst) bool {
	f := l.f
	// Up to NearbyInt, only the operation and its types matter, except in a division by a constant.
	if in.Op <= ir.NearbyInt {
		if isDivision(in.Op) && f.Insts[in.B].Op == ir.Const {
			if magnitude, _ := l.constantDivisor(in.Op, in.B); magnitude != 0 {
				return false
			}
		}
		return l.target.Allows(in.Op, in.Type, f.Insts[in.A].Type)
	}
	switch in.Op {
	case ir.Jump, ir.Branch, ir.IndirectJump, ir.InvokeJump, ir.AsmJump, ir.Unreachable, ir.Fence, ir.Alloca, ir.Result:
		return true
	case ir.Phi:
		return l.target.Registers.Has(in.Type)
	case ir.Param:
		return l.direct.Has(in.Type)
	case ir.LandingPad:
		return in.Type == ir.Void
	case ir.Intrinsic:
		return in.IntrinsicID().IsSelected() && l.passesDirectly(in)
	case ir.Call, ir.Return:
		return l.passesDirectly(in)
	case ir.Load, ir.Store:
		if (l.needsAlignment != 0 || in.Flags.IsAtomic()) && !l.isLegalAccess(in) {
			return false
		}
	case ir.AtomicRMW:
		if !l.allowsRMW(in.RMW(), in.Type) || !l.isLegalAccess(in) {
			return false
		}
	case ir.CompareSwap:
		if !l.isLegalAccess(in) {
			return false
		}
	case ir.ExtractLane:
		if !l.isLaneIndex(in.B, f.TypeOf(in.A)) {
			return false
		}
	case ir.InsertLane:
		if !l.isLaneIndex(in.C, in.Type) || !l.target.Registers.Has(in.Type.Element()) {
			return false
		}
	case ir.Shuffle:
		if in.Type != f.TypeOf(in.A) {
			return false
		}
	}
	return l.target.Allows(in.Op, in.Type, f.Insts[in.A].Type)
}

// isLegalAccess reports whether the target takes the alignment and the ordering of an access.
func (l *Legalizer) isLegalAccess(in *ir.Inst) bool {
	t := in.Type
	if in.Op == ir.Store {
		t = l.f.TypeOf(in.A)
	}
	if !in.Flags.IsAtomic() {
		return !l.isMisaligned(t, in.Flags)
	}
	isInteger := t.IsInt() && !t.IsVector()
	return isInteger && l.isAtomicInOneAccess(t, in.Flags) && !l.needsFences(in.Flags)
}

// isLaneIndex reports whether index is a constant within a vector.
func (l *Legalizer) isLaneIndex(index ir.Value, vector ir.Type) bool {
	in := &l.f.Insts[index]
	return in.Op == ir.Const && in.Bits() < uint64(vector.Lanes())
}

func (l *Legalizer) passesDirectly(in *ir.Inst) bool {
	return l.areDirect(l.f.List(in)) && (in.Type == ir.Void || l.direct.Has(in.Type))
}

func (l *Legalizer) areDirect(values []ir.Value) bool {
	for _, v := range values {
		if !l.direct.Has(l.f.TypeOf(v)) {
			return false
		}
	}
	return true
}
