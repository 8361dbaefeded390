package jitcode

import (
	"math/bits"

	"example.com/sz/internal/jit/code"
	"example.com/sz/translator/internal/ir"
)

// A counterpart is what the IR has for an operation: an instruction with the same operands, or else an intrinsic.
type counterpart struct {
	// hasA, hasB and hasC have all bits set if the field is an operand, which spares a branch that has no pattern.
	hasA, hasB, hasC code.Value

	op        ir.Op
	intrinsic ir.IntrinsicID
}

// counterparts follows from the names, which are LLVM's on both sides.
var counterparts = func() (table [code.NumOps]counterpart) {
	for op := range code.NumOps {
		for _, has := range []*code.Value{&table[op].hasA, &table[op].hasB, &table[op].hasC}[:op.Operands()] {
			*has = ^code.Value(0)
		}
		table[op].intrinsic, table[op].op = ir.ClassifyIntrinsic("llvm." + op.String())
		if !op.IsElementwise() {
			table[op].op = ir.Nop
		}
		if op.IsBinary() || op.IsConversion() || op == code.FNeg || op >= code.ICmp && op <= code.Select {
			for same := range ir.NumOps {
				if same.String() == op.String() {
					table[op].op = same
				}
			}
		}
	}
	return table
}()

func (r *Reader) emit(op ir.Op, t ir.Type, a, b, c ir.Value) ir.Value {
	v, in := r.f.Append()
	in.Op, in.Type = op, t
	in.A, in.B = a, b
	in.C = c
	return v
}

func (r *Reader) instruction(in *code.Inst) ir.Value {
	t := typeOf(in.Type)
	same, values := &counterparts[in.Op], r.values
	a, b := values[in.A&same.hasA], values[in.B&same.hasB]
	c := values[in.C&same.hasC]
	switch {
	case same.op != ir.Nop:
		v, out := r.f.Append()
		out.Op, out.Type = same.op, t
		out.SetPred(ir.Pred(in.Pred()))
		out.A, out.B = a, b
		out.C = c
		return v
	case in.Op == code.Element:
		return r.element(a, b, uint64(in.Index()))
	case in.Op >= code.Load:
		return r.access(in, t, a, b, c)
	case in.Op.IsElementwise():
		return r.intrinsic(in.Op, t, []ir.Value{a, b, c}[:in.Op.Operands()]...)
	}
	return r.computation(in, t, a, b)
}

func (r *Reader) intrinsic(op code.Op, t ir.Type, args ...ir.Value) ir.Value {
	f := r.f
	declaration := f.NewAddress(f.Extern("llvm.", op.String(), ""), 0)
	return f.Emit(ir.MakeIntrinsic(counterparts[op].intrinsic, t, declaration, f.NewList(args...), len(args)))
}

func (r *Reader) computation(in *code.Inst, t ir.Type, a, b ir.Value) ir.Value {
	f := r.f
	switch in.Op {
	case code.Param:
		return f.Emit(ir.MakeParam(t, in.Index(), 0))
	case code.UMulHigh:
		return r.mulHigh(ir.ZExt, t, a, b)
	case code.SMulHigh:
		return r.mulHigh(ir.SExt, t, a, b)
	case code.Extract:
		return r.emit(ir.ExtractLane, t, a, r.integer(ir.I32, uint64(in.Index())), 0)
	case code.Insert:
		return r.emit(ir.InsertLane, t, a, b, r.integer(ir.I32, uint64(in.Index())))
	case code.Splat:
		return r.splat(t, a)
	case code.Shuffle:
		mask := ir.PoolIndex(len(f.Pool))
		for _, lane := range r.from.Mask(in) {
			f.Pool = append(f.Pool, ir.Value(lane))
		}
		return f.Emit(ir.MakeShuffle(t, a, b, mask))
	case code.MaskBits:
		packed := r.emit(ir.Bitcast, ir.Int(f.TypeOf(a).Lanes()), a, 0, 0)
		if f.TypeOf(packed) == t {
			return packed
		}
		return r.emit(ir.ZExt, t, packed, 0, 0)
	}
	// Pointers are integers in IR, so PtrToInt and IntToPtr change nothing.
	return a
}

// asOffset finds the operands of the Offset that adds index*size, if one can.
func asOffset(insts []ir.Inst, index ir.Value, size uint64) (scaled ir.Value, scale uint8, disp int32, ok bool) {
	const maxScale = 8
	in := &insts[index]
	if offset := in.Bits() * size; in.Op == ir.Const && offset == uint64(int32(offset)) {
		return 0, 0, int32(offset), true
	}
	return index, uint8(bits.TrailingZeros64(size)), 0, size <= maxScale && size&(size-1) == 0
}

// element is base + index*size, where no Offset can scale the index.
func (r *Reader) element(base, index ir.Value, size uint64) ir.Value {
	if ir.IsPow2(size) {
		index = r.emit(ir.Shl, word, index, r.integer(word, uint64(bits.TrailingZeros64(size))), 0)
	} else {
		index = r.emit(ir.Mul, word, index, r.integer(word, size), 0)
	}
	return r.f.Emit(ir.MakeOffset(word, base, index, 0, 0))
}

func (r *Reader) mulHigh(extend ir.Op, t ir.Type, a, b ir.Value) ir.Value {
	wide := t.With(ir.Int(2 * t.Bits()))
	product := r.emit(ir.Mul, wide, r.emit(extend, wide, a, 0, 0), r.emit(extend, wide, b, 0, 0), 0)
	return r.emit(ir.Trunc, t, r.emit(ir.LShr, wide, product, r.integer(wide, uint64(t.Bits())), 0), 0, 0)
}

func (r *Reader) splat(t ir.Type, scalar ir.Value) ir.Value {
	f := r.f
	zero := f.NewZero(t)
	first := r.emit(ir.InsertLane, t, zero, scalar, r.integer(ir.I32, 0))
	mask := ir.PoolIndex(len(f.Pool))
	f.Pool = append(f.Pool, make([]ir.Value, t.Lanes())...)
	return f.Emit(ir.MakeShuffle(t, first, zero, mask))
}

func (r *Reader) access(in *code.Inst, t ir.Type, address, b, c ir.Value) (v ir.Value) {
	f := r.f
	switch in.Op {
	case code.Atomic:
		v = f.Emit(ir.MakeAtomicRMW(ir.RMW(in.Index()), 0, t, address, b))
	case code.CompareSwap:
		v = r.emit(ir.CompareSwap, t, address, b, c)
	case code.Fence:
		v = r.emit(ir.Fence, t, 0, 0, 0)
	case code.Move, code.Fill:
		return r.intrinsic(in.Op, t, address, b, c, r.integer(ir.I1, 0))
	case code.Call:
		return r.call(in, t, address)
	default:
		return r.maskedAccess(in, t, address, b, c)
	}
	f.Insts[v].Flags = accessFlags[in.Access()]
	return v
}

// accessFlags is indexed by code.Access.
var accessFlags = func() (table [1 << 8]ir.Flags) {
	for i := range table {
		access := code.Access(i)
		table[i] = ir.AlignedTo(uint64(access.Align())).WithOrdering(ir.Ordering(access.Ordering()))
		if access&code.Volatile != 0 {
			table[i] |= ir.Volatile
		}
	}
	return table
}()

func (r *Reader) maskedAccess(in *code.Inst, t ir.Type, address, mask, lanes ir.Value) ir.Value {
	if in.Op == code.Gather || in.Op == code.Scatter {
		list := r.from.List(in)
		mask, lanes = r.values[list[0]], r.values[list[1]]
		indices := r.values[list[2]]
		words := r.f.TypeOf(indices)
		size := r.integer(words, uint64(r.f.TypeOf(lanes).Element().Bytes()))
		address = r.emit(ir.Add, words, r.splat(words, address), r.emit(ir.Mul, words, indices, size, 0), 0)
	}
	if t == ir.Void {
		return r.intrinsic(in.Op, t, lanes, address, mask)
	}
	return r.intrinsic(in.Op, t, address, mask, lanes)
}

// list copies an instruction's list to the pool.
func (r *Reader) list(in *code.Inst) ir.PoolIndex {
	start := len(r.f.Pool)
	for _, v := range r.from.List(in) {
		r.f.Pool = append(r.f.Pool, r.values[v])
	}
	return ir.PoolIndex(start)
}

func (r *Reader) call(in *code.Inst, result ir.Type, callee ir.Value) ir.Value {
	f := r.f
	args := r.list(in)
	for _, passed := range r.from.Extras(in) {
		var attr ir.Attr
		switch t := code.Type(passed); {
		case t.Size() >= 4 || t.IsVector():
		case t.IsSigned():
			attr = ir.AttrSExt
		default:
			attr = ir.AttrZExt
		}
		f.Pool = append(f.Pool, attr)
	}
	var flags ir.Flags
	if _, isVariadic := in.FixedParams(); isVariadic {
		flags = ir.Variadic
	}
	call := f.Emit(ir.MakeCall(ir.CConv, flags, result, callee, args, len(r.from.List(in))))
	// A callback may have the name of any function of the C library.
	f.Insts[call].MarkNoBuiltin()
	return call
}
