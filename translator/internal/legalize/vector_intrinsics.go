package legalize

import (
	"slices"

	"example.com/sz/translator/internal/ir"
)

// vectorIntrinsic expands an intrinsic whose lanes depend on each other.
func (l *Legalizer) vectorIntrinsic(id ir.IntrinsicID, op ir.Op, t ir.Type, args []ir.Value) ir.Value {
	// The masked accesses have no alignment operand from LLVM 22 on, so those after it are indexed from the end.
	last := len(args) - 1
	switch id {
	case ir.Reduce:
		combine := func(a, b ir.Value) ir.Value { return l.binary(op, a, b) }
		if op.IsFloat() {
			return l.reduceInOrder(args[0], args[1], 0, combine)
		}
		if t == ir.I1 && maskLogic(op) != ir.Nop {
			return l.reduceMask(maskLogic(op), args[0])
		}
		return l.reduce(args[0], combine)
	case ir.ReduceFMin, ir.ReduceFMax, ir.ReduceFMinimum, ir.ReduceFMaximum:
		step := id - ir.ReduceFMin + ir.MinNum
		return l.reduce(args[0], func(a, b ir.Value) ir.Value { return l.minMax(step, a, b) })
	case ir.MaskedLoad, ir.MaskedGather, ir.ExpandLoad:
		return l.maskedLoad(id, args[0], args[last-1], args[last])
	case ir.MaskedStore, ir.MaskedScatter, ir.CompressStore:
		l.maskedStore(id, args[0], args[1], args[last])
		return 0
	case ir.FirstActiveLane:
		active := l.toInteger(l.isNonZero(args[0]))
		return l.zextOrTrunc(l.unary(ir.TrailingZeros, active), t)
	case ir.LastActiveValue: // (vector, mask, default)
		result := args[2]
		for i := range l.typeOf(args[0]).Lanes() {
			result = l.selectValue(l.lane(args[1], i), l.lane(args[0], i), result)
		}
		return result
	case ir.VectorCompress: // (vector, mask, default)
		result := args[2]
		next := l.zero(l.word)
		for i := range t.Lanes() {
			active := l.lane(args[1], i)
			result = l.selectValue(active, l.insertLane(result, l.lane(args[0], i), next), result)
			next = l.binary(ir.Add, next, l.zextOrTrunc(active, l.word))
		}
		return result
	}
	return l.rearrange(id, t, args)
}

// rearrange expands the intrinsics that only move or number lanes.
func (l *Legalizer) rearrange(id ir.IntrinsicID, t ir.Type, args []ir.Value) ir.Value {
	switch id {
	case ir.VectorReverse:
		return l.shuffleWith(args[0], args[0], t.Lanes(), func(i int) int { return t.Lanes() - 1 - i })
	case ir.SpliceLeft, ir.SpliceRight:
		// A negative offset counts back from the end of the first vector.
		n := t.Lanes()
		first := int(int32(l.immediate(args[2])))
		if id == ir.SpliceRight {
			first = n - first
		} else if first < 0 {
			first += n
		}
		return l.shuffleWith(args[0], args[1], n, func(i int) int { return min(max(first, 0), n) + i })
	case ir.Interleave:
		n := l.typeOf(args[0]).Lanes()
		return l.shuffleWith(args[0], args[1], t.Lanes(), func(i int) int { return i/2%n + i%2*n })
	case ir.Deinterleave:
		whole := l.typeOf(args[0])
		half := ir.Vector(whole.Lanes()/2, whole.Element())
		if !t.IsAggregate() || !slices.Equal(l.m.Aggregate(t).Fields, []ir.Type{half, half}) {
			ir.FailMalformed("deinterleave2 does not give two halves of its operand")
		}
		return l.buildParts(t, func(odd int, _ ir.Type) ir.Value {
			return l.shuffleWith(args[0], args[0], half.Lanes(), func(i int) int { return 2*i + odd })
		})
	case ir.VectorExtract:
		return l.subvector(args[0], l.firstLane(args[1]), t.Lanes())
	case ir.VectorInsert:
		first := l.firstLane(args[2])
		n := l.typeOf(args[1]).Lanes()
		moved := l.subvector(args[1], -first, t.Lanes())
		return l.shuffleWith(args[0], moved, t.Lanes(), func(i int) int {
			if i >= first && i < first+n {
				i += t.Lanes()
			}
			return i
		})
	}
	if !t.IsVector() {
		ir.FailMalformed("an intrinsic of vectors gives a scalar")
	}
	if id == ir.StepVector {
		return l.scalarize(t, func(i int) ir.Value { return l.integer(t.Element(), uint64(i)) })
	}
	return l.activeLaneMask(t, args[0], args[1])
}

// activeLaneMask is the mask whose lane i is set if base+i < count.
func (l *Legalizer) activeLaneMask(t ir.Type, base, count ir.Value) ir.Value {
	count = l.zextOrTrunc(count, l.typeOf(base))
	active := l.zextOrTrunc(l.binary(ir.USubSat, count, base), max(l.typeOf(count), ir.I32))
	return l.scalarize(t, func(i int) ir.Value {
		return l.zextOrTrunc(l.compare(ir.UGT, active, l.integer(l.typeOf(active), uint64(i))), t.Element())
	})
}

func (l *Legalizer) firstLane(index ir.Value) int { return int(min(l.immediate(index), ir.MaxLanes)) }
