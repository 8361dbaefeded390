package legalize

import (
	"slices"
	"strings"

	"example.com/sz/translator/internal/ir"
)

// intrinsic expands a target-neutral intrinsic. The reader has checked its signature.
func (l *Legalizer) intrinsic(in ir.Inst) ir.Value {
	id, t, args := ir.IntrinsicID(in.Aux), in.Type, l.list(l.f.List(&in)...)
	declared := l.f.GlobalAt(ir.GlobalID(l.f.Insts[in.A].A))
	switch id {
	case ir.MemCopy, ir.MemMove:
		l.copyMemory(ir.IntrinsicStem(declared.Name), args[0], args[1], args[2], strings.Contains(declared.Name, ".inline."))
		return 0
	case ir.MemSet:
		l.fillMemory(args[0], args[1], args[2], strings.Contains(declared.Name, ".inline."))
		return 0
	case ir.LoadRelative:
		entry := l.load(ir.I32, l.binary(ir.Add, args[0], l.resize(args[1], l.word, true)), 0, 0)
		return l.binary(ir.Add, args[0], l.resize(entry, l.word, true))
	case ir.ObjectSize:
		// The size is unknown by now: nothing if a lower bound is wanted, else everything.
		return l.choose(l.isNonZero(args[1]), l.zero(t), l.ones(t))
	case ir.UAddOverflow, ir.SAddOverflow, ir.USubOverflow, ir.SSubOverflow, ir.UMulOverflow, ir.SMulOverflow:
		result, overflow := l.checked(id, args[0], args[1])
		return l.join(t, result, overflow)
	case ir.Frexp, ir.Modf, ir.SinCos:
		first, second := l.splitFloat(id, args[0], l.partType(t, 1))
		return l.join(t, first, second)
	}
	switch {
	case id.IsSelected():
		ir.Refuse("the intrinsic %s", declared.Name)
	case id == ir.Reduce || id >= ir.ReduceFMin:
		return l.vectorIntrinsic(id, declared.IntrinsicOp, t, args)
	}
	return l.elementwise(id, ir.IntrinsicStem(declared.Name), t, args)
}

// elementwise expands an intrinsic that works on scalars, or alike on each lane.
func (l *Legalizer) elementwise(id ir.IntrinsicID, name string, t ir.Type, args []ir.Value) ir.Value {
	switch id {
	case ir.FunnelLeft, ir.FunnelRight:
		return l.funnel(id == ir.FunnelLeft, args[0], args[1], args[2])
	case ir.UShlSat, ir.SShlSat:
		return l.saturatingShift(args[0], args[1], id == ir.SShlSat)
	case ir.UCompare, ir.SCompare:
		above := ir.UGT
		if id == ir.SCompare {
			above = ir.SGT
		}
		greater, less := l.compare(above, args[0], args[1]), l.compare(above, args[1], args[0])
		return l.binary(ir.Sub, l.resize(greater, t, false), l.resize(less, t, false))
	case ir.CarrylessMul:
		return l.carrylessProduct(args[0], args[1])
	case ir.PointerMask:
		return l.binary(ir.And, args[0], args[1])
	case ir.MulAdd:
		return l.binary(ir.FAdd, l.binary(ir.FMul, args[0], args[1]), args[2])
	case ir.CopySign:
		return l.copySign(args[0], args[1])
	case ir.MinNum, ir.MaxNum, ir.Minimum, ir.Maximum, ir.MinimumNum, ir.MaximumNum:
		return l.extremum(id, args[0], args[1])
	}
	if !t.IsVector() {
		return l.scalarIntrinsic(id, name, t, args)
	}
	return l.lanewise(t, func(lane int) ir.Value {
		return l.scalarIntrinsic(id, name, t.Element(), l.each(len(args), func(i int) ir.Value {
			if l.typeOf(args[i]).IsVector() {
				return l.lane(args[i], lane)
			}
			return args[i]
		}))
	})
}

func (l *Legalizer) scalarIntrinsic(id ir.IntrinsicID, name string, t ir.Type, args []ir.Value) ir.Value {
	switch id {
	case ir.LibM:
		return l.libM(name, t, args)
	case ir.PowI:
		return l.powerInt(args[0], args[1])
	case ir.IsFPClass:
		return l.isClass(args[0], l.immediate(args[1]))
	case ir.Canonicalize:
		return l.binary(ir.FMul, args[0], l.twoToThe(t, 0))
	case ir.FPToUISat, ir.FPToSISat:
		return l.saturatingInt(args[0], t, id == ir.FPToSISat)
	case ir.ToHalfBits:
		return l.resize(l.bitsOf(l.asFloat(l.computable(args[0]), ir.F16)), t, false)
	case ir.FromHalfBits:
		return l.asFloat(l.computable(l.bitcast(l.resize(args[0], ir.I16, false), ir.F16)), t)
	}
	return l.fixedPoint(id, args[0], args[1], int(min(l.immediate(args[2]), uint64(t.Bits()))))
}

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
			ir.Reject("deinterleave2 does not give two halves of its operand")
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
		ir.Reject("an intrinsic of vectors gives a scalar")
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
