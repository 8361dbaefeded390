package edit

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// constants is a hash table of a function's Const, Zero and Address values, with open addressing.
type constants struct {
	table, spare []ir.Value
	count        int
}

func isInterned(op ir.Op) bool { return op == ir.Const || op == ir.Zero || op == ir.Address }

// resetConstants empties the table, for a function of so many values.
func (f *Func) resetConstants(values int) {
	const smallest = 16
	f.constants.table = arena.Remake(f.constants.table, ir.CeilPow2(max(values/2, smallest)))
	f.constants.count = 0
}

// internAll replaces each constant that repeats an earlier one.
func (f *Func) internAll() {
	f.resetConstants(len(f.Insts))
	for v := range ir.Value(len(f.Insts)) {
		switch in := &f.Insts[v]; {
		case isInterned(in.Op):
			if entry := f.findConstant(in); *entry != 0 {
				f.Replace(v, *entry)
			} else {
				f.addConstant(entry, v)
			}
		case in.Op == ir.Members || in.Flags&ir.ConstExpr != 0:
			// The sweep does not reach these. Their operands come before them.
			f.ResolveOperands(v)
		}
	}
}

// findConstant returns the entry that has a constant, or the empty one where it belongs.
func (f *Func) findConstant(in *ir.Inst) *ir.Value {
	const multiplier = 0x9e3779b97f4a7c15
	table := f.constants.table
	hash := (in.Bits() + uint64(in.Type)<<20 + uint64(in.Op)<<16 + uint64(in.C)<<40) * multiplier
	for i := int((hash ^ hash>>29) * multiplier >> 33); ; i++ {
		entry := &table[i&(len(table)-1)]
		if *entry == 0 || f.Insts[*entry] == *in {
			return entry
		}
	}
}

func (f *Func) addConstant(entry *ir.Value, v ir.Value) {
	c := &f.constants
	*entry = v
	c.count++
	if 2*c.count <= len(c.table) {
		return
	}
	c.table, c.spare = arena.Remake(c.spare, 4*len(c.table)), c.table
	for _, old := range c.spare {
		if old != 0 {
			*f.findConstant(&f.Insts[old]) = old
		}
	}
}

// intern is the one value for a Const, a Zero or an Address.
func (f *Func) intern(in ir.Inst) ir.Value {
	entry := f.findConstant(&in)
	if *entry != 0 {
		return *entry
	}
	v := f.New(in)
	f.addConstant(entry, v)
	return v
}

// Const is the one value for a scalar of up to 64 bits, truncated to its type.
func (f *Func) Const(t ir.Type, bits uint64) ir.Value {
	bits &= ir.LowBits(t.Bits())
	return f.intern(ir.Inst{Op: ir.Const, Type: t, A: ir.Value(bits), B: ir.Value(bits >> 32)})
}

// Zero is the one zero of any type.
func (f *Func) Zero(t ir.Type) ir.Value {
	if t.IsNumeric() && !t.IsVector() && t.Bits() <= 64 {
		return f.Const(t, 0)
	}
	return f.intern(ir.Inst{Op: ir.Zero, Type: t})
}

// Address is the one value for the address of a global, plus an offset.
func (f *Func) Address(g ir.GlobalID, offset int64) ir.Value {
	word := f.Module.Layout.Word
	return f.intern(ir.Inst{Op: ir.Address, Type: word, A: ir.Value(g), B: ir.Value(offset), C: ir.Value(offset >> 32)})
}

// MakeIntrinsic makes a call of an intrinsic that the module need not declare. name is like "llvm.memcpy".
func (f *Func) MakeIntrinsic(id ir.IntrinsicID, name string, t ir.Type, args ...ir.Value) ir.Inst {
	return ir.MakeIntrinsic(id, t, f.Address(f.Extern(name, "", ""), 0), f.NewList(args...), len(args))
}
