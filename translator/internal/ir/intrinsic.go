package ir

// IntrinsicID names an intrinsic that is not simply an Op.
type IntrinsicID uint8

// The intrinsics.
const (
	NotIntrinsic IntrinsicID = iota
	// TargetIntrinsic is any other name under "llvm.": it is unsupported unless the target knows it.
	TargetIntrinsic
	Ignored       // has no effect and no result that is used at run time
	FirstArgument // returns its first argument
	AlwaysFalse
	AlwaysTrue
	ObjectSize
	Operation // the instruction Global.IntrinsicOp
	Reduce    // of a vector's lanes, with Global.IntrinsicOp
	LibM      // the C function of the same name

	MemCopy
	MemMove
	MemSet
	ClearCache
	LoadRelative
	FunnelLeft
	FunnelRight
	UAddOverflow
	SAddOverflow
	USubOverflow
	SSubOverflow
	UMulOverflow
	SMulOverflow
	UShlSat
	SShlSat
	UCompare
	SCompare
	UMulFix
	SMulFix
	UMulFixSat
	SMulFixSat
	UDivFix
	SDivFix
	UDivFixSat
	SDivFixSat
	CarrylessMul
	PointerMask
	AddCarry
	SubBorrow
	MulAdd
	CopySign
	MinNum
	MaxNum
	Minimum
	Maximum
	MinimumNum
	MaximumNum
	PowI
	Frexp
	Modf
	SinCos
	IsFPClass
	Canonicalize
	FPToUISat
	FPToSISat
	ToHalfBits
	FromHalfBits
	Constrained

	ReduceFMin
	ReduceFMax
	ReduceFMinimum
	ReduceFMaximum
	MaskedLoad
	MaskedStore
	MaskedGather
	MaskedScatter
	ExpandLoad
	CompressStore
	VectorReverse
	SpliceLeft
	SpliceRight
	Interleave
	Deinterleave
	VectorExtract
	VectorInsert
	StepVector
	ActiveLaneMask
	FirstActiveLane
	LastActiveValue
	VectorCompress

	// The target selects the rest.
	VAStart
	VACopy
	StackSave
	StackRestore
	FrameAddress
	ReturnAddress
	AddressOfReturnAddress
	CallFrameAddress
	ThreadPointer
	Trap
	DebugTrap
	Prefetch
	CycleCounter
	RoundingMode
	SaveAllRegisters
	BuiltinSetjmp
	BuiltinLongjmp
	TypeID
	// CompareSwapPair is a CompareSwap of two words, which the legalizer makes. It takes the address,
	// the expected words and the new words, and its two Results are the old words. Its Flags have the Ordering.
	CompareSwapPair
	// LoadLanes and StoreLanes are the masked accesses of one register, which the legalizer makes. They take the
	// address, a mask with lanes as wide as the data's, and for a store the data. Lanes that are not loaded are zero.
	LoadLanes
	StoreLanes
	// GatherLanes is the same for a gather. It takes the lanes to keep, a base address, a register of signed indices,
	// the mask, and a constant scale. It loads as many lanes as both the result and the indices have.
	GatherLanes
	// WordOf is the low (0) or the high (1) word of a double, and JoinWords the double that has a low and a high word.
	// The legalizer makes them for a machine of 32 bits.
	WordOf
	JoinWords
)

// IsSelected reports whether the target, not the legalizer, lowers the intrinsic.
func (id IntrinsicID) IsSelected() bool { return id == TargetIntrinsic || id >= VAStart }
