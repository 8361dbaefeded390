package combine

import (
	"slices"

	"example.com/sz/translator/internal/ir"
)

// This file recognizes what C can only spell with shifts and ors: rotates, byte swaps, and loads of whole words.
//
// For the last two it finds where each byte of the result comes from. p[0]<<24 | p[1]<<16 | p[2]<<8 | p[3] has the
// bytes at p+3, p+2, p+1 and p, from the lowest up, and so is a load and a byte swap.

// permutation rewrites an Or, or an Add or Xor whose operands have no bit in common.
func (c *Combiner) permutation(in ir.Inst) ir.Value {
	if !isNative(in.Type) {
		return 0
	}
	left, right := c.inst(in.A), c.inst(in.B)
	if left.Op == ir.LShr {
		left, right = right, left
	}
	if left.Op == ir.Shl && right.Op == ir.LShr && left.A == right.A {
		if v := c.rotate(in.Op, left.A, left.B, right.B); v != 0 {
			return v
		}
	}
	var bytes sources
	c.steps = maxTracedValues
	if in.Type == ir.I8 || !c.hasOneUse(in.A) || !c.hasOneUse(in.B) || !c.traceBoth(&bytes, in) {
		return 0
	}
	return c.gather(in.Type, bytes[:in.Type.Bytes()])
}

// rotate rewrites x<<up op x>>down.
func (c *Combiner) rotate(op ir.Op, x, up, down ir.Value) ir.Value {
	width := uint64(c.f.TypeOf(x).Bits())
	m, isConstant := c.constant(up)
	if n, ok := c.constant(down); ok && isConstant && m+n == width {
		return c.binary(ir.RotateLeft, x, up)
	}
	// With an amount of zero both shifts give x, and only an Or of those is x.
	if op != ir.Or {
		return 0
	}
	if amount := c.complemented(up, down, width); amount != 0 {
		return c.binary(ir.RotateLeft, x, amount)
	}
	if amount := c.complemented(down, up, width); amount != 0 {
		return c.binary(ir.RotateRight, x, amount)
	}
	return 0
}

// complemented is the amount of a rotate, if the shifts by amount and by rest add up to the width.
func (c *Combiner) complemented(amount, rest ir.Value, width uint64) ir.Value {
	// unmasked looks through what does not change an amount modulo the width.
	unmasked := func(v ir.Value) ir.Value {
		for {
			in := c.inst(v)
			_, n, isMask := c.withConstant(v, ir.And)
			isResized := in.Op >= ir.Trunc && in.Op <= ir.SExt && isNative(in.Type) && isNative(c.f.TypeOf(in.A))
			if !isResized && (!isMask || ^n&(width-1) != 0) {
				return v
			}
			v = in.A
		}
	}
	difference := c.inst(unmasked(rest))
	if difference.Op != ir.Sub || !c.isNumber(difference.A) || c.f.Insts[difference.A].Bits()%width != 0 {
		return 0
	}
	if unmasked(difference.B) != unmasked(amount) {
		return 0
	}
	return amount
}

// A source is where a byte comes from: a value, or memory at an offset from an address. It is empty for a zero.
type source struct {
	value ir.Value
	// index is the variable part of an address, as in an Offset.
	index    ir.Value
	scale    uint8
	isMemory bool
	offset   int64
}

type sources [8]source

// maxTracedValues is enough for eight loads, each extended, shifted and joined to the rest.
const maxTracedValues = 48

// traceBoth finds the bytes of an operation in which one operand or the other is zero in each.
func (c *Combiner) traceBoth(bytes *sources, in ir.Inst) bool {
	var other sources
	c.trace(bytes, in.A)
	c.trace(&other, in.B)
	for i, s := range other {
		if s.value != 0 && bytes[i].value != 0 {
			return false
		}
		if s.value != 0 {
			bytes[i] = s
		}
	}
	return true
}

// trace finds the bytes of an integer of whole bytes.
func (c *Combiner) trace(bytes *sources, v ir.Value) {
	in := c.inst(v)
	c.steps--
	if c.steps > 0 && c.traceOperation(bytes, v, in) {
		return
	}
	*bytes = sources{}
	for i := range in.Type.Bytes() {
		bytes[i] = source{value: v, offset: int64(i)}
	}
}

func (c *Combiner) traceOperation(bytes *sources, v ir.Value, in ir.Inst) bool {
	size := in.Type.Bytes()
	switch in.Op {
	case ir.Or, ir.Add, ir.Xor:
		return c.hasOneUse(v) && c.traceBoth(bytes, in)
	case ir.Load:
		return c.hasOneUse(v) && slices.Contains(c.loads, v) && c.traceLoad(bytes, in)
	case ir.ZExt, ir.Trunc:
		if !isNative(c.f.TypeOf(in.A)) {
			return false
		}
		c.trace(bytes, in.A)
		clear(bytes[size:])
		return true
	case ir.ByteSwap:
		c.trace(bytes, in.A)
		slices.Reverse(bytes[:size])
		return true
	case ir.And, ir.Shl, ir.LShr, ir.AShr, ir.RotateLeft:
		n, ok := c.constant(in.B)
		return ok && c.traceWithConstant(bytes, v, in, n)
	}
	return false
}

func (c *Combiner) traceLoad(bytes *sources, load ir.Inst) bool {
	first := source{value: load.A, isMemory: true}
	switch address := c.inst(load.A); address.Op {
	case ir.Offset:
		first = source{address.A, address.B, address.Scale(), true, int64(address.Disp())}
		if base := c.inst(address.A); address.B == 0 && base.Op == ir.Offset {
			first = source{base.A, base.B, base.Scale(), true, first.offset + int64(base.Disp())}
		}
	case ir.Address:
		first.value = c.f.Address(address.Global(), 0)
		first.offset = address.AddressOffset()
	}
	*bytes = sources{}
	for i := range load.Type.Bytes() {
		bytes[i] = first
		first.offset++
	}
	return max(first.offset, -first.offset) < maxDisplacement
}

func (c *Combiner) traceWithConstant(bytes *sources, v ir.Value, in ir.Inst, n uint64) bool {
	size := in.Type.Bytes()
	if in.Op != ir.And && (n%8 != 0 || n >= uint64(in.Type.Bits())) {
		return false
	}
	var operand sources
	c.trace(&operand, in.A)
	*bytes = sources{}
	by := int(n / 8)
	switch in.Op {
	case ir.Shl:
		copy(bytes[by:size], operand[:])
	case ir.LShr:
		copy(bytes[:], operand[by:size])
	case ir.AShr:
		copy(bytes[:], operand[by:size])
		for i := size - by; i < size; i++ {
			bytes[i] = source{value: v, offset: int64(i)}
		}
	case ir.RotateLeft:
		copy(bytes[by:size], operand[:])
		copy(bytes[:by], operand[size-by:size])
	default:
		for i := range size {
			if mask := uint8(n >> (8 * i)); mask == 0xff {
				bytes[i] = operand[i]
			} else if mask != 0 {
				return false
			}
		}
	}
	return true
}

// gather makes the value with some bytes, if those that are not zero are a run of one source, in either order.
func (c *Combiner) gather(t ir.Type, bytes []source) ir.Value {
	isSet := func(s source) bool { return s.value != 0 }
	shift := max(slices.IndexFunc(bytes, isSet), 0)
	run := bytes[shift:]
	for len(run) > 0 && !isSet(run[len(run)-1]) {
		run = run[:len(run)-1]
	}
	if len(run) < 2 || !ir.IsPow2(len(run)) {
		return 0
	}
	isSwapped := run[0].offset > run[1].offset
	if isSwapped {
		slices.Reverse(run)
	}
	first := run[0]
	for i, s := range run {
		s.offset -= int64(i)
		if s != first {
			return 0
		}
	}
	narrow := ir.Int(8 * len(run))
	var v ir.Value
	if first.isMemory {
		word := c.f.Module.Layout.Word
		address := c.build(ir.MakeOffset(word, first.value, first.index, first.scale, int32(first.offset)))
		v = c.build(ir.Inst{Op: ir.Load, Type: narrow, A: address})
		c.loads = append(c.loads, v)
	} else {
		v = c.resize(ir.ZExt, narrow, c.binaryImm(ir.LShr, first.value, uint64(8*first.offset)))
	}
	if isSwapped {
		v = c.unary(ir.ByteSwap, narrow, v)
	}
	return c.binaryImm(ir.Shl, c.resize(ir.ZExt, t, v), uint64(8*shift))
}
