package fold

import (
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// This file has the identities whose result is an operand, an operand's operand or a constant.

// IsCommutative reports whether the operands of op may be exchanged.
func IsCommutative(op ir.Op) bool {
	return op == ir.Add || op == ir.Mul || op >= ir.And && op <= ir.SAddSat || op == ir.FAdd || op == ir.FMul
}

func identity(f *edit.Func, in ir.Inst) ir.Value {
	switch {
	case in.Op == ir.ICmp:
		return comparison(f, in)
	case in.Op == ir.FCmp && in.Type == ir.I1 && (in.Pred() == ir.FFalse || in.Pred() == ir.FTrue):
		return f.Const(ir.I1, boolean(in.Pred() == ir.FTrue))
	case !in.Op.IsBinary():
		return cancel(f, in)
	}
	if IsCommutative(in.Op) && f.Insts[in.A].Op == ir.Const {
		in.A, in.B = in.B, in.A
	}
	a, b := &f.Insts[in.A], &f.Insts[in.B]
	switch {
	case in.Op.IsFloat():
		if b.Op == ir.Const && IsFloat(in.Type) && isFloatIdentity(in.Op, in.Type, b.Bits()) {
			return in.A
		}
		return 0
	case b.Op == ir.Const || b.Op == ir.Zero:
		return withConstant(f, in, b.Bits())
	case a.Op == ir.Const && a.Bits() == 0 && in.Op >= ir.UDiv && in.Op <= ir.AShr:
		return in.A
	case in.A == in.B:
		return withItself(f, in)
	}
	if v := absorb(f, in.Op, in.A, in.B); v != 0 || !IsCommutative(in.Op) {
		return v
	}
	return absorb(f, in.Op, in.B, in.A)
}

func isFloatIdentity(op ir.Op, t ir.Type, bits uint64) bool {
	switch op {
	case ir.FAdd:
		return bits == SignBit(t.Bits())
	case ir.FSub:
		return bits == 0
	case ir.FMul, ir.FDiv:
		return Float(t, bits) == 1
	}
	return false
}

// withConstant folds an operation whose B is n. Only zero may be a vector, or have over 64 bits.
func withConstant(f *edit.Func, in ir.Inst, n uint64) ir.Value {
	isOnes := IsWord(in.Type) && n == ir.LowBits(in.Type.Bits())
	switch op := in.Op; {
	case n == 0 && (op == ir.Mul || op == ir.And || op == ir.UMin), isOnes && (op == ir.Or || op == ir.UMax):
		return in.B
	case n == 0 && (op == ir.Add || op == ir.Sub || op >= ir.Shl && op <= ir.Xor),
		n == 0 && (op >= ir.UMax && op <= ir.SSubSat || op == ir.RotateLeft || op == ir.RotateRight),
		n == 1 && (op == ir.Mul || op == ir.UDiv || op == ir.SDiv),
		isOnes && (op == ir.And || op == ir.UMin):
		return in.A
	case n == 1 && (op == ir.URem || op == ir.SRem), isOnes && op == ir.SRem,
		n >= uint64(in.Type.Bits()) && op >= ir.Shl && op <= ir.AShr:
		return f.Zero(in.Type)
	}
	return absorb(f, in.Op, in.A, in.B)
}

func withItself(f *edit.Func, in ir.Inst) ir.Value {
	switch in.Op {
	case ir.Sub, ir.Xor, ir.URem, ir.SRem, ir.USubSat, ir.SSubSat:
		return f.Zero(in.Type)
	case ir.And, ir.Or, ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		return in.A
	}
	return 0
}

// absorb folds x op y, where x is an operation on y.
func absorb(f *edit.Func, op ir.Op, x, y ir.Value) ir.Value {
	inner := &f.Insts[x]
	if op == ir.Sub {
		if v := difference(f, x, y); v != 0 {
			return v
		}
		inner = &f.Insts[x]
	}
	if !inner.Op.IsBinary() || inner.A != y && inner.B != y {
		return 0
	}
	rest := inner.A + inner.B - y
	switch {
	case op == ir.Add && inner.Op == ir.Sub && inner.B == y,
		op == ir.Sub && inner.Op == ir.Add,
		op == ir.Xor && inner.Op == ir.Xor:
		return rest
	case op == inner.Op && (op == ir.And || op == ir.Or || op >= ir.SMin && op <= ir.UMax):
		return x
	case op == ir.And && inner.Op == ir.Or, op == ir.Or && inner.Op == ir.And:
		return y
	}
	return 0
}

// difference folds the subtraction of two addresses that are a constant apart, and x - (x - y).
func difference(f *edit.Func, x, y ir.Value) ir.Value {
	if inner := &f.Insts[y]; inner.Op == ir.Sub && inner.A == x {
		return inner.B
	}
	if distance, ok := Distance(f, x, y); ok {
		return f.Const(f.TypeOf(x), uint64(distance))
	}
	return 0
}

// Distance is x - y, if they are one value or one global, each plus a constant.
func Distance(f *edit.Func, x, y ir.Value) (distance int64, ok bool) {
	x, from := splitConstant(f, x)
	y, to := splitConstant(f, y)
	a, b := &f.Insts[x], &f.Insts[y]
	if a.Op == ir.Address && b.Op == ir.Address && a.Global() == b.Global() {
		return from + a.AddressOffset() - to - b.AddressOffset(), true
	}
	return from - to, x == y && IsWord(a.Type)
}

func splitConstant(f *edit.Func, v ir.Value) (base ir.Value, n int64) {
	switch in := &f.Insts[v]; {
	case in.Op == ir.Offset && in.B == 0:
		return in.A, int64(in.Disp())
	case in.Op == ir.Add && f.Insts[in.B].Op == ir.Const:
		return in.A, f.Insts[in.B].Signed()
	}
	return v, 0
}

// cancel folds an operation on one value that undoes or repeats the one before.
func cancel(f *edit.Func, in ir.Inst) ir.Value {
	inner := &f.Insts[in.A]
	undoes := false
	switch in.Op {
	case ir.Abs, ir.FAbs:
		if inner.Op == in.Op {
			return in.A
		}
	case ir.FNeg, ir.ByteSwap, ir.BitReverse:
		undoes = inner.Op == in.Op
	case ir.Bitcast:
		undoes = inner.Op == ir.Bitcast && inner.Type != in.Type
	case ir.Trunc:
		undoes = inner.Op == ir.ZExt || inner.Op == ir.SExt
	case ir.FPTrunc:
		undoes = inner.Op == ir.FPExt
	}
	if undoes && f.TypeOf(inner.A) == in.Type {
		return inner.A
	}
	return 0
}

func comparison(f *edit.Func, in ir.Inst) ir.Value {
	t, p := f.TypeOf(in.A), in.Pred()
	if in.Type != ir.I1 {
		return 0
	}
	if in.A == in.B {
		return f.Const(ir.I1, boolean(holds(p, false, true)))
	}
	if f.Insts[in.A].Op == ir.Const {
		in.A, in.B = in.B, in.A
		p = p.Swapped()
	}
	if distance, ok := Distance(f, in.A, in.B); ok && p <= ir.NE {
		return f.Const(ir.I1, boolean(holds(p, false, uint64(distance)&ir.LowBits(t.Bits()) == 0)))
	}
	a, b := &f.Insts[in.A], &f.Insts[in.B]
	if b.Op != ir.Const {
		return 0
	}
	allowed := RangeOf(p, t.Bits(), b.Bits())
	switch {
	case allowed.IsEmpty() || allowed.IsFull():
		return f.Const(ir.I1, boolean(allowed.IsFull()))
	case p <= ir.NE && b.Bits() == 0 && isObject(f, in.A):
		return f.Const(ir.I1, boolean(p == ir.NE))
	case allowed.Contains(0) || !allowed.Contains(1):
		return 0
	case t == ir.I1:
		return in.A
	case a.Op == ir.ZExt && f.TypeOf(a.A) == ir.I1:
		return a.A
	}
	return 0
}

// isObject reports whether an address is in a stack slot or at a global that must exist, and so is not null.
func isObject(f *edit.Func, v ir.Value) bool {
	base, n := splitConstant(f, v)
	switch in := &f.Insts[base]; in.Op {
	case ir.Slot:
		return uint64(n) <= f.Slots[in.SlotIndex()].Size
	case ir.Address:
		g := f.GlobalAt(in.Global())
		n += in.AddressOffset()
		isInside := n == 0 || g.Kind == ir.Variable && f.Module.IsSized(g.Type) && uint64(n) <= f.Module.SizeOf(g.Type)
		return isInside && (g.Defined || g.Linkage != ir.Weak) && g.Kind <= ir.Function
	}
	return false
}

func choice(f *edit.Func, in ir.Inst) ir.Value {
	condition := &f.Insts[in.A]
	then, otherwise := &f.Insts[in.B], &f.Insts[in.C]
	switch {
	case in.B == in.C, condition.Op == ir.Const && condition.Bits() != 0:
		return in.B
	case condition.Op == ir.Const, condition.Op == ir.Zero:
		return in.C
	case in.Type == ir.I1 && then.Op == ir.Const && otherwise.Op == ir.Const && then.Bits() > otherwise.Bits():
		return in.A
	case condition.Op != ir.ICmp || f.Insts[condition.B].Op != ir.Const:
		// Two pointers that are equal may still point into different objects.
		return 0
	case condition.Pred() == ir.EQ && condition.B == in.B && condition.A == in.C:
		return in.C
	case condition.Pred() == ir.NE && condition.A == in.B && condition.B == in.C:
		return in.B
	}
	return 0
}

func offset(f *edit.Func, in ir.Inst) ir.Value {
	n := int64(in.Disp())
	if index := &f.Insts[in.B]; index.Op == ir.Const {
		n += index.Signed() << in.Scale()
	} else if in.B != 0 {
		return 0
	}
	switch base := &f.Insts[in.A]; {
	case n == 0:
		return in.A
	case base.Op == ir.Const:
		return f.Const(in.Type, base.Bits()+uint64(n))
	case base.Op == ir.Address && n == int64(int32(n)):
		return f.Address(base.Global(), base.AddressOffset()+n)
	}
	return 0
}
