package ir

import (
	"slices"
	"strings"
)

// signatures gives the forms that an intrinsic may have, so that later passes can trust its
// operands. A form is the result, then the parameters, a letter each:
//
//	I, F, V  one and the same type: integers, floats, or a vector
//	j, b     integers or i1 in that type's shape; q for pointers, e for its element
//	i, p, v  a scalar integer, a pointer, void
//	O, X, D  a struct of that type and then b, j or itself
//	C        a struct of an i8 and then that type
//	w        a vector with that type's elements
//	?, *     any one type, any further parameters
var signatures = [...]string{
	TargetIntrinsic: "?*", Ignored: "?*", FirstArgument: "II* FF*", AlwaysFalse: "i*", AlwaysTrue: "i*",
	ObjectSize: "ipi*", LibM: "FF FFF FFFF jF FFj", Constrained: "?*",
	MemCopy: "vppi*", MemMove: "vppi*", MemSet: "vpii*", LoadRelative: "ppi",
	FunnelLeft: "IIII", FunnelRight: "IIII",
	UAddOverflow: "OII", SAddOverflow: "OII", USubOverflow: "OII", SSubOverflow: "OII",
	UMulOverflow: "OII", SMulOverflow: "OII", UShlSat: "III", SShlSat: "III", UCompare: "jII", SCompare: "jII",
	UMulFix: "IIIi", SMulFix: "IIIi", UMulFixSat: "IIIi", SMulFixSat: "IIIi",
	UDivFix: "IIIi", SDivFix: "IIIi", UDivFixSat: "IIIi", SDivFixSat: "IIIi",
	CarrylessMul: "III", PointerMask: "III", AddCarry: "CiII", SubBorrow: "CiII",
	MulAdd: "FFFF", CopySign: "FFF", MinNum: "FFF", MaxNum: "FFF", Minimum: "FFF", Maximum: "FFF",
	MinimumNum: "FFF", MaximumNum: "FFF", PowI: "FFi", Frexp: "XF", Modf: "DF", SinCos: "DF",
	IsFPClass: "bFi", Canonicalize: "FF", FPToUISat: "jF", FPToSISat: "jF", ToHalfBits: "jF", FromHalfBits: "Fj",
	ReduceFMin: "eF", ReduceFMax: "eF", ReduceFMinimum: "eF", ReduceFMaximum: "eF",
	MaskedLoad: "VpibV VpbV", MaskedStore: "vVpib vVpb", MaskedGather: "VqibV VqbV", MaskedScatter: "vVqib vVqb",
	ExpandLoad: "VpbV", CompressStore: "vVpb",
	SpliceLeft: "VVVi", SpliceRight: "VVVi", Interleave: "wVV", Deinterleave: "?V",
	VectorReverse: "VV", VectorExtract: "Vwi", VectorInsert: "VVwi", StepVector: "I", ActiveLaneMask: "Iii",
	FirstActiveLane: "iIi", LastActiveValue: "eVbe", VectorCompress: "VVbV",
	VAStart: "vp", VACopy: "vpp", StackSave: "p", StackRestore: "vp", FrameAddress: "pi", ReturnAddress: "pi",
	AddressOfReturnAddress: "p", CallFrameAddress: "pi", ThreadPointer: "p", Trap: "v*", DebugTrap: "v",
	Prefetch: "vpiii", CycleCounter: "i", RoundingMode: "i", SaveAllRegisters: "v",
	BuiltinSetjmp: "ip", BuiltinLongjmp: "vp", TypeID: "ip",
}

func signatureOf(id IntrinsicID, op Op) string {
	switch {
	case id == Reduce && op.IsFloat():
		return "eeF"
	case id == Reduce:
		return "eI"
	case id != Operation:
		return signatures[id]
	case op.IsBinary() && op.IsFloat():
		return "FFF"
	case op.IsBinary():
		return "III"
	case op.IsFloat():
		return "FF"
	}
	return "II IIi"
}

// FitsIntrinsic reports whether types, a result and then parameters, are a form of an intrinsic.
func (m *Module) FitsIntrinsic(id IntrinsicID, op Op, types []Type) bool {
	for form := range strings.FieldsSeq(signatureOf(id, op)) {
		if m.fitsForm(form, types) {
			return true
		}
	}
	return false
}

func (m *Module) fitsForm(form string, types []Type) bool {
	form, open := strings.CutSuffix(form, "*")
	if len(types) < len(form) || len(types) > len(form) && !open {
		return false
	}
	var main Type
	if i := strings.IndexAny(form, "IFV"); i >= 0 {
		main = types[i]
	}
	for i := range len(form) {
		if !m.fitsLetter(form[i], types[i], main) {
			return false
		}
	}
	return true
}

func (m *Module) fitsLetter(letter byte, t, main Type) bool {
	switch letter {
	case 'I':
		return t == main && t.IsInt()
	case 'F':
		return t == main && t.IsFloat()
	case 'V':
		return t == main && t.IsVector()
	case 'j':
		return t.IsInt() && t.SameShape(main)
	case 'b':
		return t == main.With(I1)
	case 'q':
		return t == main.With(m.Layout.Word)
	case 'e':
		return t == main.Element() && main.IsVector()
	case 'w':
		return t.IsVector() && t.Element() == main.Element()
	case 'i':
		return t.IsInt() && !t.IsVector()
	case 'p':
		return t == m.Layout.Word
	case 'v':
		return t == Void
	case 'C':
		return t.IsAggregate() && slices.Equal(m.Aggregate(t).Fields, []Type{I8, main}) && !main.IsVector()
	case 'O', 'X', 'D':
		if !t.IsAggregate() {
			return false
		}
		fields := m.Aggregate(t).Fields
		second := "bjF"[strings.IndexByte("OXD", letter)]
		return len(fields) == 2 && fields[0] == main && m.fitsLetter(second, fields[1], main)
	}
	return true
}
