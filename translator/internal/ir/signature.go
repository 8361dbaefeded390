package ir

import (
	"slices"
	"strings"
)

// signatures gives the forms that an intrinsic may have, so that later passes can trust its
// operands. Spaces separate the forms. Each has a letter for the result, then one for each parameter:
//
//	I, F, V  the overloaded type T, the same throughout a form: integers, floats, or any vector
//	j, b, q  any integers, i1 or pointers, with as many lanes as T
//	e        T's element
//	i, p, v  a scalar integer, a pointer, void
//	O, X, D  a struct of T and then b, j or T
//	C        a struct of an i8 and then T
//	w        a vector with T's element
//	?, *     any one type, any further parameters
var signatures = [...]string{
	TargetIntrinsic:        "?*",
	Ignored:                "?*",
	FirstArgument:          "II* FF*",
	AlwaysFalse:            "i*",
	AlwaysTrue:             "i*",
	ObjectSize:             "ipi*",
	LibM:                   "FF FFF FFFF jF FFj",
	Constrained:            "?*",
	MemCopy:                "vppi*",
	MemMove:                "vppi*",
	MemSet:                 "vpii*",
	ClearCache:             "vpp",
	LoadRelative:           "ppi",
	FunnelLeft:             "IIII",
	FunnelRight:            "IIII",
	UAddOverflow:           "OII",
	SAddOverflow:           "OII",
	USubOverflow:           "OII",
	SSubOverflow:           "OII",
	UMulOverflow:           "OII",
	SMulOverflow:           "OII",
	UShlSat:                "III",
	SShlSat:                "III",
	UCompare:               "jII",
	SCompare:               "jII",
	UMulFix:                "IIIi",
	SMulFix:                "IIIi",
	UMulFixSat:             "IIIi",
	SMulFixSat:             "IIIi",
	UDivFix:                "IIIi",
	SDivFix:                "IIIi",
	UDivFixSat:             "IIIi",
	SDivFixSat:             "IIIi",
	CarrylessMul:           "III",
	PointerMask:            "III",
	AddCarry:               "CiII",
	SubBorrow:              "CiII",
	MulAdd:                 "FFFF",
	CopySign:               "FFF",
	MinNum:                 "FFF",
	MaxNum:                 "FFF",
	Minimum:                "FFF",
	Maximum:                "FFF",
	MinimumNum:             "FFF",
	MaximumNum:             "FFF",
	PowI:                   "FFi",
	Frexp:                  "XF",
	Modf:                   "DF",
	SinCos:                 "DF",
	IsFPClass:              "bFi",
	Canonicalize:           "FF",
	FPToUISat:              "jF",
	FPToSISat:              "jF",
	ToHalfBits:             "jF",
	FromHalfBits:           "Fj",
	ReduceFMin:             "eF",
	ReduceFMax:             "eF",
	ReduceFMinimum:         "eF",
	ReduceFMaximum:         "eF",
	MaskedLoad:             "VpibV VpbV",
	MaskedStore:            "vVpib vVpb",
	MaskedGather:           "VqibV VqbV",
	MaskedScatter:          "vVqib vVqb",
	ExpandLoad:             "VpbV",
	CompressStore:          "vVpb",
	SpliceLeft:             "VVVi",
	SpliceRight:            "VVVi",
	Interleave:             "wVV",
	Deinterleave:           "?V",
	VectorReverse:          "VV",
	VectorExtract:          "Vwi",
	VectorInsert:           "VVwi",
	StepVector:             "I",
	ActiveLaneMask:         "Iii",
	FirstActiveLane:        "iIi",
	LastActiveValue:        "eVbe",
	VectorCompress:         "VVbV",
	VAStart:                "vp",
	VACopy:                 "vpp",
	StackSave:              "p",
	StackRestore:           "vp",
	FrameAddress:           "pi",
	ReturnAddress:          "pi",
	AddressOfReturnAddress: "p",
	CallFrameAddress:       "pi",
	ThreadPointer:          "p",
	Trap:                   "v*",
	DebugTrap:              "v",
	Prefetch:               "vpiii",
	CycleCounter:           "i",
	RoundingMode:           "i",
	SaveAllRegisters:       "v",
	BuiltinSetjmp:          "ip",
	BuiltinLongjmp:         "vp",
	TypeID:                 "ip",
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
	form, isVariadic := strings.CutSuffix(form, "*")
	if len(types) < len(form) || len(types) > len(form) && !isVariadic {
		return false
	}
	var overloaded Type
	if i := strings.IndexAny(form, "IFV"); i >= 0 {
		overloaded = types[i]
	}
	for i := range len(form) {
		if !m.fitsLetter(form[i], types[i], overloaded) {
			return false
		}
	}
	return true
}

func (m *Module) fitsLetter(letter byte, t, overloaded Type) bool {
	switch letter {
	case 'I':
		return t == overloaded && t.IsInt()
	case 'F':
		return t == overloaded && t.IsFloat()
	case 'V':
		return t == overloaded && t.IsVector()
	case 'j':
		return t.IsInt() && t.SameShape(overloaded)
	case 'b':
		return t == overloaded.With(I1)
	case 'q':
		return t == overloaded.With(m.Layout.Word)
	case 'e':
		return t == overloaded.Element() && overloaded.IsVector()
	case 'w':
		return t.IsVector() && t.Element() == overloaded.Element()
	case 'i':
		return t.IsInt() && !t.IsVector()
	case 'p':
		return t == m.Layout.Word
	case 'v':
		return t == Void
	case 'C':
		isPair := t.IsAggregate() && slices.Equal(m.Aggregate(t).Fields, []Type{I8, overloaded})
		return isPair && !overloaded.IsVector()
	case 'O', 'X', 'D':
		if !t.IsAggregate() {
			return false
		}
		fields := m.Aggregate(t).Fields
		second := "bjF"[strings.IndexByte("OXD", letter)]
		return len(fields) == 2 && fields[0] == overloaded && m.fitsLetter(second, fields[1], overloaded)
	}
	return true
}
