package edit

import "example.com/sz/translator/internal/ir"

// maxAddressDepth bounds the walk up a chain of offsets.
const maxAddressDepth = 16

// ConstantOffset is what an Offset adds to its base, if that is a constant.
func (f *Func) ConstantOffset(in *ir.Inst) (offset int64, isConstant bool) {
	if in.B == 0 {
		return int64(in.Disp()), true
	}
	index := &f.Insts[f.Resolve(in.B)]
	if index.Op != ir.Const {
		return 0, false
	}
	return index.Signed()<<in.Scale() + int64(in.Disp()), true
}

// SplitAddress strips the constant offsets from an address.
func (f *Func) SplitAddress(address ir.Value) (base ir.Value, offset int64) {
	base = f.Resolve(address)
	for range maxAddressDepth {
		in := &f.Insts[base]
		if in.Op != ir.Offset {
			break
		}
		step, isConstant := f.ConstantOffset(in)
		if !isConstant {
			break
		}
		base = f.Resolve(in.A)
		offset += step
	}
	return base, offset
}

// BaseOf strips all offsets from an address.
func (f *Func) BaseOf(address ir.Value) ir.Value {
	base := f.Resolve(address)
	for depth := 0; depth < maxAddressDepth && f.Insts[base].Op == ir.Offset; depth++ {
		base = f.Resolve(f.Insts[base].A)
	}
	return base
}

// Resize truncates or zero-extends an integer, just before an instruction.
func (f *Func) Resize(v ir.Value, t ir.Type, at ir.Value) ir.Value {
	switch from := f.TypeOf(v); {
	case from.Bits() < t.Bits():
		return f.InsertBefore(at, ir.Inst{Op: ir.ZExt, Type: t, A: v})
	case from.Bits() > t.Bits():
		return f.InsertBefore(at, ir.Inst{Op: ir.Trunc, Type: t, A: v})
	}
	return v
}
