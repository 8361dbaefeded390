package legalize

import (
	"slices"

	"example.com/sz/translator/internal/ir"
)

// vectorIntrinsic expands an intrinsic whose lanes depend on each other.
func (l *Legalizer) vectorIntrinsic(id ir.IntrinsicID, op ir.Op, t ir.Type, args []ir.Value) ir.Value {
	// The masked accesses lost their alignment operand in LLVM 22, so some count from the end.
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
		return l.reduce(args[0], func(a, b ir.Value) ir.Value { return l.extremum(id-ir.ReduceFMin+ir.MinNum, a, b) })
	case ir.MaskedLoad, ir.MaskedGather, ir.ExpandLoad:
		return l.maskedLoad(id, args[0], args[last-1], args[last])
	case ir.MaskedStore, ir.MaskedScatter, ir.CompressStore:
		l.maskedStore(id, args[0], args[1], args[last])
		return 0
	case ir.FirstActiveLane:
		active := l.flatten(l.isNonZero(args[0]))
		return l.resize(l.unary(ir.TrailingZeros, active), t, false)
	case ir.LastActiveValue:
		result := args[2]
		for i := range l.typeOf(args[0]).Lanes() {
			result = l.choose(l.lane(args[1], i), l.lane(args[0], i), result)
		}
		return result
	case ir.VectorCompress:
		result, next := args[2], l.zero(l.word)
		for i := range t.Lanes() {
			active := l.lane(args[1], i)
			result = l.choose(active, l.insertLane(result, l.lane(args[0], i), next), result)
			next = l.binary(ir.Add, next, l.resize(active, l.word, false))
		}
		return result
	}
	return l.rearrange(id, t, args)
}

// rearrange expands the intrinsics that only move or number lanes.
func (l *Legalizer) rearrange(id ir.IntrinsicID, t ir.Type, args []ir.Value) ir.Value {
	switch id {
	case ir.VectorReverse:
		return l.pick(args[0], args[0], t.Lanes(), func(i int) int { return t.Lanes() - 1 - i })
	case ir.SpliceLeft, ir.SpliceRight:
		// A negative offset counts back from the end of the first vector.
		n, first := t.Lanes(), int(int32(l.immediate(args[2])))
		if id == ir.SpliceRight {
			first = n - first
		} else if first < 0 {
			first += n
		}
		return l.pick(args[0], args[1], n, func(i int) int { return min(max(first, 0), n) + i })
	case ir.Interleave:
		n := l.typeOf(args[0]).Lanes()
		return l.pick(args[0], args[1], t.Lanes(), func(i int) int { return i/2%n + i%2*n })
	case ir.Deinterleave:
		whole := l.typeOf(args[0])
		half := ir.Vector(whole.Lanes()/2, whole.Element())
		if !t.IsAggregate() || !slices.Equal(l.m.Aggregate(t).Fields, []ir.Type{half, half}) {
			ir.FailMalformed("deinterleave2 does not give two halves of its operand")
		}
		return l.build(t, func(odd int, _ ir.Type) ir.Value {
			return l.pick(args[0], args[0], half.Lanes(), func(i int) int { return 2*i + odd })
		})
	case ir.VectorExtract:
		return l.slice(args[0], l.firstLane(args[1]), t.Lanes())
	case ir.VectorInsert:
		first, n := l.firstLane(args[2]), l.typeOf(args[1]).Lanes()
		return l.pick(args[0], l.slice(args[1], -first, t.Lanes()), t.Lanes(), func(i int) int {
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
		return l.lanewise(t, func(i int) ir.Value { return l.integer(t.Element(), uint64(i)) })
	}
	count := l.resize(args[1], l.typeOf(args[0]), false)
	active := l.resize(l.binary(ir.USubSat, count, args[0]), max(l.typeOf(count), ir.I32), false)
	return l.lanewise(t, func(i int) ir.Value {
		return l.resize(l.compare(ir.UGT, active, l.integer(l.typeOf(active), uint64(i))), t.Element(), false)
	})
}

func (l *Legalizer) firstLane(index ir.Value) int { return int(min(l.immediate(index), ir.MaxLanes)) }
