package legalize

import (
	"math/bits"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// markIllegal fills l.illegal, and reports whether it marks any. One run over all the code spares the branches at the
// end of each block.
func (l *Legalizer) markIllegal() bool {
	code := l.f.Code
	at := l.countLegal(code)
	l.illegal = l.illegal[:0]
	if at == len(code) {
		return false
	}
	l.illegal = arena.Remake(l.illegal, len(code)/64+1)
	for at < len(code) {
		l.illegal[at/64] |= 1 << (at % 64)
		at += 1 + l.countLegal(code[at+1:])
	}
	return true
}

// nextIllegal is the first index from start on that l.illegal marks, or end if that is less.
func (l *Legalizer) nextIllegal(start, end uint32) uint32 {
	for ; start < end && int(start/64) < len(l.illegal); start = start&^63 + 64 {
		if marks := l.illegal[start/64] >> (start % 64); marks != 0 {
			return min(start+uint32(bits.TrailingZeros64(marks)), end)
		}
	}
	return end
}

// firstIllegal is the first instruction in Order that the target does not take, or zero.
func (l *Legalizer) firstIllegal() ir.Value {
	f := l.f
	if !l.markIllegal() {
		return 0
	}
	for _, b := range f.Order {
		if at := l.nextIllegal(f.Blocks[b].Start, f.Blocks[b].End); at < f.Blocks[b].End {
			return f.Code[at]
		}
	}
	return 0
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
	insts, plain := l.f.Insts, &l.plain
	bitsOf := &scalarBits
	for i, v := range code {
		in := &insts[v]
		result, operand := in.Type, insts[in.A].Type
		// Of the flags of an access, only an ordering can make it illegal.
		if result > ir.F128 || operand > ir.F128 || in.Flags.IsAtomic() {
			return i
		}
		if plain[in.Op][bitsOf[result]%typeSetBits]>>(bitsOf[operand]%typeSetBits)&1 == 0 {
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
			copy(l.plain[op][:], l.target.legal[op][:])
		}
	}
	for bit := range otherType {
		l.plain[ir.Phi][bit] = l.target.Registers >> bit & 1 * Types(ir.Void)
	}
	for _, op := range [...]ir.Op{ir.Jump, ir.InvokeJump, ir.Unreachable} {
		l.plain[op][bitOf(ir.Void)] = Types(ir.Void)
	}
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
		if t := l.f.TypeOf(v); t != l.word && !l.direct.Has(t) {
			return false
		}
	}
	return true
}
