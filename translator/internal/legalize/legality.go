package legalize

import "example.com/sz/translator/internal/ir"

// firstIllegal is the first instruction that the target does not take, or zero, and the place of its block in Order.
func (l *Legalizer) firstIllegal() (at int, v ir.Value) {
	f := l.f
	// One run over all the code spares the branches at the end of each block.
	legal := uint32(l.countLegal(f.Code))
	if int(legal) == len(f.Code) {
		return len(f.Order), 0
	}
	for at, b := range f.Order {
		if f.Blocks[b].End <= legal {
			continue
		}
		code := f.BlockCode(b)
		if n := l.countLegal(code); n < len(code) {
			return at, code[n]
		}
	}
	return len(f.Order), 0
}

// countLegal is the number of instructions before the first illegal one. It asks isLegal only about the rarer
// operations.
func (l *Legalizer) countLegal(code []ir.Value) int {
	n := l.countPlain(code)
	for n < len(code) && l.isLegal(&l.f.Insts[code[n]]) {
		n += 1 + l.countPlain(code[n+1:])
	}
	return n
}

// countPlain is the number of instructions that are legal for their operations and scalar types alone. It has no branch
// that depends on the operation.
func (l *Legalizer) countPlain(code []ir.Value) int {
	insts := l.f.Insts
	for i, v := range code {
		in := &insts[v]
		result, operand := in.Type, insts[in.A].Type
		// Of the flags of an access, only an ordering can make it illegal.
		if result > ir.F128 || operand > ir.F128 || in.Flags.IsAtomic() {
			return i
		}
		if l.plain[in.Op][scalarBits[result]]>>(scalarBits[operand]&31)&1 == 0 {
			return i
		}
	}
	return len(code)
}

// findPlain fills l.plain for the target, but for loads and stores.
func (l *Legalizer) findPlain() {
	l.plainFor = l.target
	for op := ir.Add; op <= ir.NearbyInt; op++ {
		if !isDivision(op) {
			l.plain[op] = l.target.legal[op]
		}
	}
	for bit := range otherType {
		l.plain[ir.Phi][bit] = l.target.Registers >> bit & 1 * Types(ir.Void)
	}
	l.plain[ir.Jump][bitOf(ir.Void)] = Types(ir.Void)
	l.plain[ir.Branch][bitOf(ir.Void)] = Types(ir.I1)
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
		return l.target.Allows(in.Op, in.Type, f.Insts[in.A].Type) && (!in.Type.IsVector() || !l.isReviewed(in))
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
		// A wide one may turn out to need only the halves that its operands were made of.
		if !l.verifies && (in.Type != f.TypeOf(in.A) || isWide(in.Type)) {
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
