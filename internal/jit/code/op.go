package code

// An Op is the operation of an instruction. It means what LLVM's of the same name does. In the comments, A, B and C
// are the operands, "list" is Func.List, and other capitalized names are accessors of Inst.
type Op uint8

// The operations.
const (
	Nop Op = iota

	// Constants are in no block, and may be used anywhere.
	Const   // Bits, in each lane
	Lanes   // a vector whose lanes differ: see Func.Lane
	Address // of the global at Index
	Slot    // the address of the stack slot at Index

	// A and B have the result's type.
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
	FAdd
	FSub
	FMul
	FDiv
	FRem

	// Intrinsics whose operands have the result's type.
	SMin
	SMax
	UMin
	UMax
	UAddSat
	SAddSat
	USubSat
	SSubSat
	Abs
	PopCount
	LeadingZeros
	TrailingZeros
	ByteSwap
	BitReverse
	FAbs
	Sqrt
	Floor
	Ceil
	RoundToZero
	Round
	RoundEven
	CopySign
	Minimum
	Maximum
	FMA
	MulAdd
	FunnelLeft

	// Conversions of A. A float that is out of an integer's range gives some value, and not poison.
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
	PtrToInt
	IntToPtr

	FNeg
	UMulHigh // the upper half of the product of A and B
	SMulHigh
	ICmp     // A Pred B
	FCmp     // likewise
	Select   // A ? B : C
	Extract  // the lane of A at Index
	Insert   // A with B in the lane at Index
	Splat    // A in each lane
	Shuffle  // lanes of A and then B, picked by Func.Mask
	MaskBits // the lanes of the mask A, as the bits of a Uint64
	Element  // A + B*Index, where B is an Int64
	Param    // the parameter at Index

	// Accesses have an Access.
	Load          // from A, which may be a Variable
	Store         // B to A, likewise
	Atomic        // applies the AtomicOp at Index to the memory at A and to B; the result is the old value
	CompareSwap   // stores C at A if B is there; the result is the old value
	Fence         // by its Ordering
	MaskedLoad    // from A where the mask B is set, and otherwise the lanes of C
	MaskedStore   // C to A where B is set
	CompressStore // likewise, with the stored lanes side by side
	Gather        // like MaskedLoad, from elements at A; list: the mask, the other lanes, the Int64 indices
	Scatter       // like MaskedStore; list: the mask, the lanes, the indices
	Move          // C bytes from B to A
	Fill          // C bytes at A with the byte B
	Call          // of A; list: the arguments, then their types

	Jump   // to Target
	Yield  // like Jump, but a coroutine is suspended in between; only a Draft has it
	Branch // to Then if A, and otherwise to Else
	Switch // on A; list: the constants, then their blocks, then the default
	Return // A, if there is a result
	Trap
	Unreachable

	NumOps
)

// IsConstant reports whether op's instructions are in no block.
func (op Op) IsConstant() bool { return op <= Slot }

// IsBinary reports whether op is one of LLVM's binary instructions.
func (op Op) IsBinary() bool { return op >= Add && op <= FRem }

// IsElementwise reports whether op is an intrinsic whose operands have the result's type.
func (op Op) IsElementwise() bool { return op >= SMin && op <= FunnelLeft }

// IsConversion reports whether op converts its operand to another type.
func (op Op) IsConversion() bool { return op >= Trunc && op <= IntToPtr }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op >= Jump }

// String is LLVM's name for the instruction, or for the intrinsic without "llvm." and its types.
func (op Op) String() string { return ops[op].name }

// Operands is how many of A, B and C are values.
func (op Op) Operands() int { return ops[op].operands }

func (op Op) hasList() bool { return op == Gather || op == Scatter || op == Call || op == Switch }

var ops = [NumOps]struct {
	name     string
	operands int
}{
	Add: {"add", 2}, Sub: {"sub", 2}, Mul: {"mul", 2},
	UDiv: {"udiv", 2}, SDiv: {"sdiv", 2}, URem: {"urem", 2}, SRem: {"srem", 2},
	Shl: {"shl", 2}, LShr: {"lshr", 2}, AShr: {"ashr", 2},
	And: {"and", 2}, Or: {"or", 2}, Xor: {"xor", 2},
	FAdd: {"fadd", 2}, FSub: {"fsub", 2}, FMul: {"fmul", 2}, FDiv: {"fdiv", 2}, FRem: {"frem", 2},

	SMin: {"smin", 2}, SMax: {"smax", 2}, UMin: {"umin", 2}, UMax: {"umax", 2},
	UAddSat: {"uadd.sat", 2}, SAddSat: {"sadd.sat", 2}, USubSat: {"usub.sat", 2}, SSubSat: {"ssub.sat", 2},
	Abs: {"abs", 1}, PopCount: {"ctpop", 1}, LeadingZeros: {"ctlz", 1}, TrailingZeros: {"cttz", 1},
	ByteSwap: {"bswap", 1}, BitReverse: {"bitreverse", 1},
	FAbs: {"fabs", 1}, Sqrt: {"sqrt", 1},
	Floor: {"floor", 1}, Ceil: {"ceil", 1}, RoundToZero: {"trunc", 1}, Round: {"round", 1}, RoundEven: {"roundeven", 1},
	CopySign: {"copysign", 2}, Minimum: {"minimum", 2}, Maximum: {"maximum", 2},
	FMA: {"fma", 3}, MulAdd: {"fmuladd", 3}, FunnelLeft: {"fshl", 3},

	Trunc: {"trunc", 1}, ZExt: {"zext", 1}, SExt: {"sext", 1},
	FPToUI: {"fptoui", 1}, FPToSI: {"fptosi", 1}, UIToFP: {"uitofp", 1}, SIToFP: {"sitofp", 1},
	FPTrunc: {"fptrunc", 1}, FPExt: {"fpext", 1},
	Bitcast: {"bitcast", 1}, PtrToInt: {"ptrtoint", 1}, IntToPtr: {"inttoptr", 1},

	FNeg: {"fneg", 1}, UMulHigh: {"umulhigh", 2}, SMulHigh: {"smulhigh", 2},
	ICmp: {"icmp", 2}, FCmp: {"fcmp", 2}, Select: {"select", 3},
	Extract: {"extractelement", 1}, Insert: {"insertelement", 2}, Splat: {"splat", 1}, Shuffle: {"shufflevector", 2},
	MaskBits: {"maskbits", 1}, Element: {"getelementptr", 2},

	Load: {"load", 1}, Store: {"store", 2}, Atomic: {"atomicrmw", 2}, CompareSwap: {"cmpxchg", 3}, Fence: {"fence", 0},
	MaskedLoad: {"masked.load", 3}, MaskedStore: {"masked.store", 3}, CompressStore: {"masked.compressstore", 3},
	Gather: {"masked.gather", 1}, Scatter: {"masked.scatter", 1},
	Move: {"memmove", 3}, Fill: {"memset", 3}, Call: {"call", 1},

	Jump: {"br", 0}, Branch: {"br", 1}, Switch: {"switch", 1}, Return: {"ret", 1},
	Trap: {"trap", 0}, Unreachable: {"unreachable", 0},
}

// A Pred is the predicate of a comparison, numbered as in LLVM. For floats it is a set of outcomes: from the lowest
// bit on, equal, greater, less and unordered.
type Pred uint8

// The predicates of integers.
const (
	EQ Pred = 32 + iota
	NE
	UGT
	UGE
	ULT
	ULE
	SGT
	SGE
	SLT
	SLE
)

var predicateNames = [...]string{
	"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
	EQ: "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle",
}

// An AtomicOp is the operation of an Atomic, numbered as in bitcode.
type AtomicOp uint8

// The operations.
const (
	AtomicExchange AtomicOp = iota
	AtomicAdd
	AtomicSub
	AtomicAnd
	_
	AtomicOr
	AtomicXor
	AtomicSMax
	AtomicSMin
	AtomicUMax
	AtomicUMin
)

var atomicNames = [...]string{"xchg", "add", "sub", "and", "", "or", "xor", "max", "min", "umax", "umin"}

// An Ordering is how an access synchronizes, numbered as in bitcode.
type Ordering uint8

// The orderings.
const (
	NotAtomic Ordering = iota
	_
	Monotonic
	Acquire
	Release
	AcquireRelease
	SeqCst
)

var orderingNames = [...]string{"", "", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}

// An Access qualifies an access to memory. From its lowest bit on it has the log2 of the alignment, the Ordering, and
// whether it is volatile. The zero Access is plain, and may be at any address.
type Access uint8

// Volatile marks an access that is neither removed nor reordered.
const Volatile Access = 1 << 6

// MaxAlign is the greatest alignment that an Access can state.
const MaxAlign = 128

// MakeAccess makes an Access that is not volatile.
func MakeAccess(log2Align int, o Ordering) Access { return Access(log2Align) | Access(o)<<3 }

// Align is what the address is a multiple of.
func (a Access) Align() int { return 1 << (a & 7) }

// Ordering is how the access synchronizes.
func (a Access) Ordering() Ordering { return Ordering(a >> 3 & 7) }
