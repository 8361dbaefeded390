package legalize

import (
	"strings"

	"example.com/sz/translator/internal/ir"
)

// intrinsic expands a target-neutral intrinsic. The reader has checked its signature.
func (l *Legalizer) intrinsic(in ir.Inst) ir.Value {
	id, t, args := in.IntrinsicID(), in.Type, l.list(l.f.List(&in)...)
	declared := l.f.GlobalAt(l.f.Insts[in.A].Global())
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
	case ir.AddCarry, ir.SubBorrow:
		step := ir.UAddOverflow
		if id == ir.SubBorrow {
			step = ir.USubOverflow
		}
		partial, first := l.checked(step, args[1], args[2])
		result, second := l.checked(step, partial, l.resize(l.isNonZero(args[0]), l.typeOf(partial), false))
		return l.join(t, l.resize(l.binary(ir.Or, first, second), ir.I8, false), result)
	case ir.Frexp, ir.Modf, ir.SinCos:
		first, second := l.splitFloat(id, args[0], l.partType(t, 1))
		return l.join(t, first, second)
	}
	switch {
	case id.IsSelected() && t == doubled(l.word) && l.areDirect(l.f.List(&in)):
		in.Type = ir.Void
		l.emit(in)
		return l.build(t, l.result)
	case id.IsSelected():
		ir.FailUnsupported("the intrinsic %s", declared.Name)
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
		return l.multiplyAdd(args[0], args[1], args[2])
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
