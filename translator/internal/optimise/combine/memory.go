package combine

import (
	"slices"

	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// This file has the rules for addresses, for intrinsics, and for instructions without a result.

const (
	maxScale = 3
	// maxDisplacement leaves selectors room to add to it.
	maxDisplacement = 1 << 24
)

// offset moves constants and shifts into an Offset. Its base stays the pointer that it is derived from, which alias
// analysis relies on.
func (c *Combiner) offset(in ir.Inst) ir.Value {
	width := in.Type.Bits()
	scale := in.Scale()
	// with makes the Offset of other operands, so many bytes further on.
	with := func(base, index ir.Value, scale uint8, further int64) ir.Value {
		disp := further + int64(in.Disp())
		if disp <= -maxDisplacement || disp >= maxDisplacement {
			return 0
		}
		return c.build(ir.MakeOffset(in.Type, base, index, scale, int32(disp)))
	}
	if base := c.inst(in.A); base.Op == ir.Offset {
		if base.B == 0 && (in.B == 0 || c.hasOneUse(in.A)) {
			return with(base.A, in.B, scale, int64(base.Disp()))
		}
		if in.B == 0 && c.hasOneUse(in.A) && c.f.BlockOf(in.A) == c.block {
			return with(base.A, base.B, base.Scale(), int64(base.Disp()))
		}
	}
	index := c.inst(in.B)
	if index.Op == ir.Const {
		return with(in.A, 0, 0, index.Signed()<<scale)
	}
	if x, n, ok := c.withConstant(in.B, ir.Add); ok && c.hasOneUse(in.B) {
		return with(in.A, x, scale, fold.Signed(width, n<<scale))
	}
	if x, n, ok := c.withConstant(in.B, ir.Shl); ok && n <= uint64(maxScale-scale) {
		return with(in.A, x, scale+uint8(n), 0)
	}
	if x, n, ok := c.withConstant(in.B, ir.AShr); ok && index.IsExact() && n == uint64(scale) {
		return with(in.A, x, 0, 0)
	}
	if index.Op != ir.SExt && index.Op != ir.ZExt || !c.hasOneUse(in.B) || !c.hasOneUse(index.A) {
		return 0
	}
	// p[i + 1], with a narrow i whose sum does not wrap.
	sum := c.inst(index.A)
	switch x, n, ok := c.withConstant(index.A, ir.Add); {
	case ok && index.Op == ir.SExt && sum.HasNoSignedWrap():
		return with(in.A, c.unary(ir.SExt, in.Type, x), scale, fold.Signed(sum.Type.Bits(), n)<<scale)
	case ok && index.Op == ir.ZExt && n <= ir.LowBits(sum.Type.Bits())-c.bits.Of(x).Max():
		return with(in.A, c.unary(ir.ZExt, in.Type, x), scale, int64(n<<scale))
	}
	return 0
}

// displacement is what an Offset adds to its base.
func (c *Combiner) displacement(in ir.Inst) ir.Value {
	if in.B == 0 {
		return c.f.Const(in.Type, uint64(in.Disp()))
	}
	return c.binaryImm(ir.Add, c.binaryImm(ir.Shl, in.B, uint64(in.Scale())), uint64(in.Disp()))
}

func (c *Combiner) intrinsic(in ir.Inst) ir.Value {
	f := c.f
	var args [3]ir.Value
	copy(args[:], f.List(&in))
	isFloat := func(v ir.Value, x float64) bool {
		return fold.IsFloat(in.Type) && c.isNumber(v) && f.Insts[v].Bits() == fold.FloatBits(in.Type, x)
	}
	switch id := in.IntrinsicID(); {
	case (id == ir.FunnelLeft || id == ir.FunnelRight) && args[0] == args[1] && isNative(in.Type):
		return c.binary(ir.RotateLeft+ir.Op(id-ir.FunnelLeft), args[0], args[2])
	case f.HasStrictFloats:
	case id == ir.MulAdd && isFloat(args[0], 1):
		return c.binary(ir.FAdd, args[1], args[2])
	case id == ir.MulAdd && isFloat(args[1], 1):
		return c.binary(ir.FAdd, args[0], args[2])
	case id == ir.LibM && isFloat(args[1], 2) && ir.IntrinsicStem(f.DirectCallee(&in).Name) == "pow":
		return c.binary(ir.FMul, args[0], args[0])
	}
	return 0
}

// statement rewrites an instruction that has no result, and keeps the lists of loads and stores.
func (c *Combiner) statement(v ir.Value, in ir.Inst) {
	if in.Op < ir.Load {
		return
	}
	if in.Op != ir.Store || !in.Flags.IsPlain() {
		c.stores = c.stores[:0]
	}
	if in.Op == ir.Load && in.Flags.IsPlain() {
		if len(c.loads) >= maxLoads {
			c.loads = slices.Delete(c.loads, 0, maxLoads/2)
		}
		c.loads = append(c.loads, v)
		return
	}
	c.loads = c.loads[:0]
	if c.OnlyFolds {
		return
	}
	switch in.Op {
	case ir.Store:
		if in.Flags.IsPlain() {
			c.store(v, in)
		}
	case ir.Branch:
		if x := c.inverted(in.A); x != 0 {
			swapped := ir.MakeBranch(x, in.Else(), in.Then())
			if in.Odds() != 0 {
				swapped.SetOdds(ir.MaxOdds - in.Odds() + 1)
			}
			c.Change(v, swapped)
		}
	case ir.Intrinsic:
		if id := in.IntrinsicID(); id >= ir.MemCopy && id <= ir.MemSet && in.Flags.IsPlain() {
			c.blockOperation(v, in)
		}
	}
}

func (c *Combiner) store(v ir.Value, in ir.Inst) {
	value := c.inst(in.A)
	if value.Op == ir.Bitcast && c.f.TypeOf(value.A) != value.Type && isRegister(c.f.TypeOf(value.A)) {
		in.A = value.A
		c.Change(v, in)
	}
	c.mergeStores(v)
}

// blockOperation turns a memcpy, memmove or memset of one register into a store.
func (c *Combiner) blockOperation(v ir.Value, in ir.Inst) {
	f := c.f
	to, from := f.List(&in)[0], f.List(&in)[1]
	size, isKnown := c.constant(f.List(&in)[2])
	isFill := in.IntrinsicID() == ir.MemSet
	if isKnown && size == 0 || !isFill && to == from {
		c.Remove(v)
		return
	}
	if !isKnown || size > 8 || !ir.IsPow2(size) || isFill && (!c.isNumber(from) || f.TypeOf(from) != ir.I8) {
		return
	}
	t := ir.Int(8 * int(size))
	flags := ir.AlignedTo(in.Flags.Align())
	var value ir.Value
	if isFill {
		value = f.Const(t, f.Insts[from].Bits()*0x0101010101010101)
	} else {
		value = c.build(ir.Inst{Op: ir.Load, Type: t, Flags: flags, A: from})
	}
	c.Change(v, ir.Inst{Op: ir.Store, Flags: flags, A: value, B: to})
}
