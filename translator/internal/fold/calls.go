package fold

import (
	"cmp"
	"math"

	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// This file folds intrinsics and the C library's functions, on constants. Of mathematics it has only what is exact,
// since the host's library need not round as the program's does.

func intrinsic(f *edit.Func, in ir.Inst) ir.Value {
	var args [3]uint64
	if in.ListLen() == 0 || in.ListLen() > len(args) || in.Type == ir.Void {
		return 0
	}
	for i, v := range f.List(&in) {
		arg := &f.Insts[f.Resolve(v)]
		if arg.Op != ir.Const {
			return 0
		}
		args[i] = arg.Bits()
	}
	t := f.TypeOf(f.List(&in)[0])
	if t.IsFloat() {
		return floatIntrinsic(f, in, t, args)
	}
	width := t.Bits()
	switch id := in.IntrinsicID(); id {
	case ir.FunnelLeft:
		return f.Const(t, funnelLeft(width, args[0], args[1], args[2]%uint64(width)))
	case ir.FunnelRight:
		return f.Const(t, funnelLeft(width, args[0], args[1], uint64(width)-args[2]%uint64(width)))
	case ir.UCompare:
		return integer(f, in.Type, cmp.Compare(args[0], args[1]))
	case ir.SCompare:
		return integer(f, in.Type, cmp.Compare(Signed(width, args[0]), Signed(width, args[1])))
	case ir.UAddOverflow, ir.SAddOverflow, ir.USubOverflow, ir.SSubOverflow, ir.UMulOverflow, ir.SMulOverflow:
		op := ir.Add + ir.Op(id-ir.UAddOverflow)/2
		overflows := overflowsUnsigned(op, width, args[0], args[1])
		if isSigned := (id-ir.UAddOverflow)%2 == 1; isSigned {
			overflows = OverflowsSigned(op, width, args[0], args[1])
		}
		result, _ := Binary(op, width, args[0], args[1])
		members := f.NewList(f.Const(t, result), f.Const(ir.I1, boolean(overflows)))
		return f.New(ir.MakeWithList(ir.Members, in.Type, members, 2))
	}
	return 0
}

// integer is the constant n, or zero if t is too wide for an ir.Const.
func integer(f *edit.Func, t ir.Type, n int) ir.Value {
	if !IsWord(t) {
		return 0
	}
	return f.Const(t, uint64(n))
}

var roundings = map[string]func(float64) float64{
	"floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "round": math.Round, "roundeven": math.RoundToEven,
}

func floatIntrinsic(f *edit.Func, in ir.Inst, t ir.Type, args [3]uint64) ir.Value {
	if !IsFloat(t) || in.Type != t {
		return 0
	}
	x, y := Float(t, args[0]), Float(t, args[1])
	result := math.NaN()
	switch in.IntrinsicID() {
	case ir.CopySign:
		sign := SignBit(t.Bits())
		return f.Const(t, args[0]&^sign|args[1]&sign)
	case ir.MinNum, ir.Minimum, ir.MinimumNum:
		result = min(x, y)
	case ir.MaxNum, ir.Maximum, ir.MaximumNum:
		result = max(x, y)
	case ir.MulAdd:
		// The target may fuse it or not, which makes no difference where the product is exact.
		product := Float(t, FloatBits(t, x*y))
		if math.FMA(x, y, -product) == 0 && (math.Abs(product) > 1e-30 || x == 0 || y == 0) {
			result = product + Float(t, args[2])
		}
	case ir.LibM:
		if round := roundings[ir.IntrinsicStem(f.GlobalAt(f.Insts[in.A].Global()).Name)]; round != nil {
			result = round(x)
		}
	}
	if math.IsNaN(result) {
		return 0
	}
	return f.Const(t, FloatBits(t, result))
}

// maxString bounds the bytes that are read from a constant string.
const maxString = 256

func libraryCall(f *edit.Func, in ir.Inst) ir.Value {
	n := in.ListLen()
	if n == 0 || n > 3 || !IsWord(in.Type) {
		return 0
	}
	var args [3]ir.Inst
	for i, v := range f.List(&in) {
		args[i] = f.Insts[f.Resolve(v)]
	}
	if args[0].Op != ir.Address {
		return 0
	}
	switch name := f.LibraryCallee(&in); {
	case name == "strlen" && n == 1:
		if length, ok := StringLength(f, args[0]); ok {
			return integer(f, in.Type, length)
		}
	case name == "strcmp" && n == 2:
		return compareBytes(f, in.Type, &args, math.MaxUint64, true)
	case (name == "strncmp" || name == "memcmp" || name == "bcmp") && args[2].Op == ir.Const:
		return compareBytes(f, in.Type, &args, args[2].Bits(), name == "strncmp")
	}
	return 0
}

// StringLength is that of a short constant string at an address.
func StringLength(f *edit.Func, address ir.Inst) (length int, ok bool) {
	for i := range maxString {
		if c, ok := byteAt(f, &address, i); !ok || c == 0 {
			return i, ok
		}
	}
	return 0, false
}

func byteAt(f *edit.Func, address *ir.Inst, i int) (c int, ok bool) {
	if address.Op != ir.Address {
		return 0, false
	}
	in := &f.Insts[0]
	if v := f.ConstantAt(address.Global(), address.AddressOffset()+int64(i), ir.I8); v != 0 {
		in = &f.Insts[v]
	}
	return int(in.Bits()), in.Op == ir.Const
}

func compareBytes(f *edit.Func, t ir.Type, args *[3]ir.Inst, length uint64, stopsAtZero bool) ir.Value {
	for i := range maxString {
		if uint64(i) == length {
			return f.Zero(t)
		}
		a, isKnown := byteAt(f, &args[0], i)
		b, isOtherKnown := byteAt(f, &args[1], i)
		if !isKnown || !isOtherKnown {
			break
		}
		if a != b || a == 0 && stopsAtZero {
			return integer(f, t, cmp.Compare(a, b))
		}
	}
	return 0
}
