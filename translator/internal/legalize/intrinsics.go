package legalize

import (
	"strings"

	"example.com/sz/translator/internal/ir"
)

// intrinsic expands a target-neutral intrinsic. The reader has checked its signature.
func (l *Legalizer) intrinsic(in ir.Inst) ir.Value {
	id := in.IntrinsicID()
	t := in.Type
	args := l.tempList(l.f.List(&in)...)
	declared := l.f.GlobalAt(l.f.Insts[in.A].Global())
	switch id {
	case ir.MemCopy, ir.MemMove:
		name := ir.IntrinsicStem(declared.Name)
		l.copyMemory(name, args[0], args[1], args[2], partFlags(ir.Void, in.Flags), mustInline(declared))
		return 0
	case ir.MemSet:
		l.fillMemory(args[0], args[1], args[2], partFlags(ir.Void, in.Flags), mustInline(declared))
		return 0
	case ir.ClearCache:
		if !l.target.Library.HasCoherentCache {
			l.libcall(ir.Void, "", "__clear_cache", "", args...)
		}
		return 0
	case ir.LoadRelative:
		entry := l.load(ir.I32, l.binary(ir.Add, args[0], l.sextOrTrunc(args[1], l.word)), 0, ir.AlignedTo(4))
		return l.binary(ir.Add, args[0], l.sextOrTrunc(entry, l.word))
	case ir.ObjectSize:
		// The size is unknown by now: 0 if a lower bound is wanted, and otherwise -1.
		return l.selectValue(l.isNonZero(args[1]), l.zero(t), l.ones(t))
	case ir.UAddOverflow, ir.SAddOverflow, ir.USubOverflow, ir.SSubOverflow, ir.UMulOverflow, ir.SMulOverflow:
		result, overflow := l.withOverflow(id, args[0], args[1])
		return l.fromParts(t, result, overflow)
	case ir.AddCarry, ir.SubBorrow: // (carry, a, b)
		step := ir.UAddOverflow
		if id == ir.SubBorrow {
			step = ir.USubOverflow
		}
		partial, first := l.withOverflow(step, args[1], args[2])
		result, second := l.withOverflow(step, partial, l.zextOrTrunc(l.isNonZero(args[0]), l.typeOf(partial)))
		return l.fromParts(t, l.zextOrTrunc(l.binary(ir.Or, first, second), ir.I8), result)
	case ir.Frexp, ir.Modf, ir.SinCos:
		first, second := l.mathWithTwoResults(id, args[0], l.partType(t, 1))
		return l.fromParts(t, first, second)
	}
	switch {
	case id.IsSelected() && t == doubled(l.word) && l.areDirect(l.f.List(&in)):
		// The selector returns a result of two words as two Results.
		in.Type = ir.Void
		l.emit(in)
		return l.buildParts(t, l.result)
	case id == ir.TargetIntrinsic && l.target.Passing.HasShortVectors && l.fitRegisters(t, args):
		// As with inline asm, each operand gets one register. The declaration has the types that they had.
		return l.callOnRegisters(in, args, nil)
	case id == ir.TargetIntrinsic && t.IsAggregate() && l.areDirect(args):
		return l.callOnRegisters(in, args, nil)
	case id.IsSelected():
		if l.target.RefuseIntrinsic != nil {
			l.target.RefuseIntrinsic(declared.Name, l.target.Features)
		}
		ir.FailUnsupported("the intrinsic %s", declared.Name)
	case id == ir.Reduce || id >= ir.ReduceFMin:
		return l.vectorIntrinsic(id, declared.IntrinsicOp, t, args)
	}
	return l.elementwise(id, ir.IntrinsicStem(declared.Name), t, args)
}

// mustInline reports whether a memory intrinsic is a form such as llvm.memcpy.inline, which forbids a libcall.
func mustInline(intrinsic *ir.Global) bool { return strings.Contains(intrinsic.Name, ".inline.") }

// elementwise expands an intrinsic that works on scalars, or on each lane independently.
func (l *Legalizer) elementwise(id ir.IntrinsicID, name string, t ir.Type, args []ir.Value) ir.Value {
	if op := mathOp(id, name); l.allowsMath(op, t) && len(args) == operandCount(op) {
		return l.emitMath(op, t, args)
	}
	if id == ir.LibM && name == "round" && l.allowsMath(ir.RoundToZero, t) && l.typeOf(args[0]) == t {
		return l.roundAway(args[0])
	}
	switch id {
	case ir.FunnelLeft, ir.FunnelRight:
		return l.funnelShift(id == ir.FunnelLeft, args[0], args[1], args[2])
	case ir.UShlSat, ir.SShlSat:
		return l.saturatingShift(args[0], args[1], id == ir.SShlSat)
	case ir.UCompare, ir.SCompare:
		above := ir.UGT
		if id == ir.SCompare {
			above = ir.SGT
		}
		greater := l.compare(above, args[0], args[1])
		less := l.compare(above, args[1], args[0])
		return l.binary(ir.Sub, l.zextOrTrunc(greater, t), l.zextOrTrunc(less, t))
	case ir.CarrylessMul:
		return l.carrylessProduct(args[0], args[1])
	case ir.PointerMask:
		return l.binary(ir.And, args[0], args[1])
	case ir.MulAdd:
		if l.target.FusesByLibrary && (t.Element() == ir.F32 || t.Element() == ir.F64) {
			return l.elementwise(ir.LibM, "fma", t, args)
		}
		return l.multiplyAdd(args[0], args[1], args[2])
	case ir.CopySign:
		return l.copySign(args[0], args[1])
	case ir.MinNum, ir.MaxNum, ir.Minimum, ir.Maximum, ir.MinimumNum, ir.MaximumNum:
		return l.minMax(id, args[0], args[1])
	}
	if !t.IsVector() {
		return l.scalarIntrinsic(id, name, t, args)
	}
	return l.scalarize(t, func(lane int) ir.Value {
		lanes := l.makeValues(len(args), func(i int) ir.Value {
			if l.typeOf(args[i]).IsVector() {
				return l.lane(args[i], lane)
			}
			return args[i]
		})
		return l.elementwise(id, name, t.Element(), lanes)
	})
}

func (l *Legalizer) scalarIntrinsic(id ir.IntrinsicID, name string, t ir.Type, args []ir.Value) ir.Value {
	switch id {
	case ir.LibM:
		return l.libM(name, t, args)
	case ir.PowI:
		return l.powerInt(args[0], args[1])
	case ir.IsFPClass:
		return l.isFPClass(args[0], l.immediate(args[1]))
	case ir.Canonicalize:
		return l.binary(ir.FMul, args[0], l.pow2Constant(t, 0))
	case ir.FPToUISat, ir.FPToSISat:
		return l.floatToIntSat(args[0], t, id == ir.FPToSISat)
	case ir.ToHalfBits:
		return l.zextOrTrunc(l.bitsOf(l.convertFloat(l.promoteHalf(args[0]), ir.F16)), t)
	case ir.FromHalfBits:
		return l.convertFloat(l.promoteHalf(l.bitcast(l.zextOrTrunc(args[0], ir.I16), ir.F16)), t)
	}
	scale := min(l.immediate(args[2]), uint64(t.Bits()))
	return l.fixedPoint(id, args[0], args[1], int(scale))
}
