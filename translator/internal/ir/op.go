package ir

// Op is the operation of an instruction. In the comments, A, B and C are its value operands, "list" is
// Func.List followed by Func.Extras, and the other capitalized names are accessors of Inst.
type Op uint8

// Constants. They are in no block and may be used anywhere.
const (
	Nop       Op = iota
	Const        // Bits: a scalar of up to 64 bits
	Zero         // any other type, all bits clear; undef and poison read as zero too
	Data         // Func.Image: the value's bytes in memory
	Members      // list: the members of an aggregate or the lanes of a vector
	Address      // of Global, plus AddressOffset
	BlockAddr    // of AddressedBlock in the function Global
	Slot         // the address of Func.Slots[SlotIndex]
	Asm          // Func.Asms[AsmIndex]; only ever a callee
	Parts        // list: the legal values that the legalizer splits a value into
	Copy         // of A, until Func.ResolveCopies removes its uses

	// Binary operations: A and B have the result's type.
	Add
	Sub
	Mul
	UDiv
	SDiv
	URem
	SRem
	Shl
	LShr
	AShr
	And
	Or
	Xor
	SMin
	SMax
	UMin
	UMax
	UAddSat
	SAddSat
	USubSat
	SSubSat
	UMulHigh
	SMulHigh
	RotateLeft
	RotateRight
	MulLowHalves // the unsigned product of the low halves of A's and B's lanes
	MulAddHalves // the signed product of the lanes' low halves plus that of their high halves

	// More that only the legalizer makes, on vectors.
	MulSignedLowHalves // like MulLowHalves, but signed
	Average            // (A + B + 1) / 2, unsigned and without overflow
	SumDifferences     // the sum of the absolute differences of each lane's unsigned bytes
	LookUpBytes        // for each byte of B, which is below 16, that byte of the same 128 bits of A
	ShlEach            // shifts each lane of A by that of B
	LShrEach           // likewise
	AShrEach           // likewise

	// Binary operations on floats.
	FAdd
	FSub
	FMul
	FDiv
	FLesser  // A < B ? A : B
	FGreater // A > B ? A : B
	FRem

	// Unary operations: A has the result's type.
	Abs
	PopCount
	LeadingZeros
	TrailingZeros
	ByteSwap
	BitReverse
	FNeg
	FAbs
	Sqrt

	// Conversions of A.
	Trunc
	ZExt
	SExt
	FPToUI
	FPToSI
	UIToFP
	SIToFP
	FPTrunc
	FPExt
	Bitcast
	SignBits // the top bit of each lane, gathered in an i32

	// Whether the operation on A and B, as signed numbers, overflows.
	AddOverflows
	SubOverflows
	MulOverflows

	// The signed lanes of A and then B, each saturated to a lane half as wide.
	NarrowToSigned
	NarrowToUnsigned

	ICmp    // A Pred B. Once legal, a vector's result has lanes as wide as A's, all ones or zero
	FCmp    // likewise
	Select  // A ? B : C. Once legal, the condition of a vector may be the result of such a comparison
	Offset  // A + B<<Scale + Disp; B may be absent
	ShlAll  // shifts every lane of A by the i32 B
	LShrAll // likewise
	AShrAll // likewise

	// A above B, shifted by C modulo their width. Only the legalizer makes them.
	ShlPair  // the upper word of that
	LShrPair // the lower word

	// Intrinsics on floats, as instructions. The legalizer makes them only for a target that declares them.
	FMulAdd // A*B + C, rounded once
	FMinNum // of A and B, as are the next three
	FMaxNum
	FMinimum
	FMaximum
	Floor // of A, as are the rest
	Ceil
	RoundToZero
	Round // ties away from zero
	RoundEven
	Rint
	NearbyInt

	ExtractMember // the ExtractedMember of A
	InsertMember  // A with its InsertedMember replaced by B
	ExtractLane   // lane B of A
	InsertLane    // A with lane C replaced by B
	Shuffle       // lanes of A then B, picked by Func.Mask

	Param  // the parameter at Position, passed as ParamAttr says
	Phi    // list: a value for each predecessor, then those blocks
	Result // the result at Position of the call or landing pad just before

	Load         // from A
	Store        // A to B
	AtomicRMW    // applies RMW to the memory at A and to B; the result is the old value
	CompareSwap  // stores C at A if B is there; the result is the old value
	Fence        // by the Ordering in its Flags
	LifeStart    // the Slot A is in use from here, with undefined contents; only the optimiser sees it
	LifeEnd      // the Slot A is no longer in use; likewise
	Alloca       // A bytes of stack, aligned to Align
	VAArg        // the next argument from the va_list at A
	Call         // of A, by CallConv; list: the arguments, then their Attrs
	Intrinsic    // IntrinsicID; A: its declaration's Address; list: the arguments
	LandingPad   // list: the clauses, then for each 1 if it is a filter
	Jump         // to Target
	Branch       // to Then if A, and otherwise to Else; has Odds
	Switch       // on A; list: the cases, then their blocks, then the default
	IndirectJump // to the address A, which is that of a block in its list
	InvokeJump   // follows a call that Unwinds: to Target, or on an exception to UnwindTarget
	AsmJump      // follows an asm goto: to the first block in its list; the asm may jump to the others
	Return       // list: the values
	Resume       // goes on unwinding, with the exception A
	Unreachable

	NumOps
)

// IsConstant reports whether op's instructions are in no block.
func (op Op) IsConstant() bool { return op < Parts }

// IsBinary reports whether op takes two operands of its result's type.
func (op Op) IsBinary() bool { return op >= Add && op <= FRem }

// IsUnary reports whether op takes one operand of its result's type.
func (op Op) IsUnary() bool { return op >= Abs && op <= Sqrt }

// IsConversion reports whether op converts its operand to another type.
func (op Op) IsConversion() bool { return op >= Trunc && op <= Bitcast }

// IsFloat reports whether a unary or binary op works on floating-point numbers.
func (op Op) IsFloat() bool { return op >= FAdd && op <= FRem || op >= FNeg && op <= Sqrt }

// IsMath reports whether op is one of the intrinsics on floats, from FMulAdd to NearbyInt.
func (op Op) IsMath() bool { return op >= FMulAdd && op <= NearbyInt }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op >= Jump }

// IsValidConversion reports whether op can convert between two types.
func IsValidConversion(op Op, from, to Type) bool {
	if op == Bitcast {
		return from == to || from.IsNumeric() && to.IsNumeric() && from.TotalBits() == to.TotalBits()
	}
	if !from.SameShape(to) {
		return false
	}
	switch op {
	case Trunc:
		return from.IsInt() && to.IsInt() && to.Bits() < from.Bits()
	case ZExt, SExt:
		return from.IsInt() && to.IsInt() && to.Bits() > from.Bits()
	case FPToUI, FPToSI:
		return from.IsFloat() && to.IsInt()
	case UIToFP, SIToFP:
		return from.IsInt() && to.IsFloat()
	case FPTrunc:
		return from.IsFloat() && to.IsFloat() && to.Bits() < from.Bits()
	}
	return from.IsFloat() && to.IsFloat() && to.Bits() > from.Bits()
}
