// Package fold finds what an instruction comes to without making another: a constant, or a value that exists. It also
// says which bits of a value are known.
//
// Every value has definite bits, and undef and poison read as zero. Where LLVM's result is poison, as after a signed
// overflow or a shift by too much, ours is any value. That does not spread: "and false, x" is false whatever x is. A
// freeze is a Bitcast to the same type, which nothing looks through.
package fold

import (
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// Inst returns a constant or an existing value that equals an instruction, or else zero. The instruction need not be
// in the function, and its operands must be resolved. Nothing is inserted.
func Inst(f *edit.Func, instruction *ir.Inst) ir.Value {
	// Making a constant moves f.Insts.
	in := *instruction
	switch {
	case in.Op < ir.Add:
		return 0
	case f.HasStrictFloats && in.Effects()&ir.UsesFloatState != 0:
		return 0
	case in.Op <= ir.FCmp:
		if f.Insts[in.A].Op.IsConstant() && f.Insts[in.B].Op.IsConstant() {
			if v := constant(f, in); v != 0 {
				return v
			}
		}
		return f.Resolve(identity(f, in))
	}
	return f.Resolve(other(f, in))
}

// other folds the operations that are not arithmetic on A and B.
func other(f *edit.Func, in ir.Inst) ir.Value {
	switch in.Op {
	case ir.Select:
		return choice(f, in)
	case ir.Offset:
		return offset(f, in)
	case ir.ExtractMember:
		return extractMember(f, in)
	case ir.ExtractLane:
		return extractLane(f, in)
	case ir.InsertLane:
		return insertLane(f, in)
	case ir.Shuffle:
		return shuffle(f, in)
	case ir.Load:
		if address := &f.Insts[in.A]; address.Op == ir.Address && in.Flags.IsPlain() {
			return f.ConstantAt(address.Global(), address.AddressOffset(), in.Type)
		}
	case ir.Intrinsic:
		return intrinsic(f, in)
	case ir.Call:
		return libraryCall(f, in)
	}
	return 0
}

// IsWord reports whether t is an integer of up to 64 bits, whose constants are ir.Const.
func IsWord(t ir.Type) bool { return t <= ir.I64 && t.IsInt() }

// constant evaluates an operation on A and B, which are constants or absent.
func constant(f *edit.Func, in ir.Inst) ir.Value {
	a, b := &f.Insts[in.A], &f.Insts[in.B]
	switch {
	case in.Op == ir.Bitcast:
		return Reinterpret(f, in.A, in.Type)
	case in.Type.IsVector():
		return lanewise(f, in)
	case a.Type.IsVector():
		return 0
	case a.Type.Bits() > 64 || in.Type.Bits() > 64:
		return wide(f, in)
	case a.Op == ir.Const && (in.B == 0 || b.Op == ir.Const):
		if bits, ok := scalar(&in, a.Type, in.Type, a.Bits(), b.Bits()); ok {
			return f.Const(in.Type, bits)
		}
	}
	return 0
}

// scalar evaluates an operation on numbers of up to 64 bits. The result may have bits above its width.
func scalar(in *ir.Inst, from, to ir.Type, a, b uint64) (bits uint64, ok bool) {
	switch {
	case from.IsFloat() || to.IsFloat():
		return float(in, from, to, a, b)
	case in.Op == ir.ICmp:
		return boolean(Compare(in.Pred(), from.Bits(), a, b)), true
	case in.Op.IsBinary():
		return Binary(in.Op, from.Bits(), a, b)
	}
	return unary(in.Op, from.Bits(), a)
}

func boolean(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
