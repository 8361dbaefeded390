package ir

// Op is the operation of an instruction. The comments give the meaning of Inst's fields.
type Op uint8

// Constants. They stand in no block and may be used anywhere.
const (
	Nop       Op = iota
	Const        // A, B: the low and high bits of a scalar of up to 64, zero-extended
	Zero         // any other type, all bits clear; undef and poison read as zero too
	Data         // Func.Bytes[B:B+C] is the value's image in memory
	Members      // list: the members of an aggregate or the lanes of a vector
	Address      // A: a global; B, C: the low and high bits of an offset
	BlockAddr    // A: a function; B: one of its blocks
	Slot         // A: index in Func.Slots; the slot's address
	Asm          // A: index in Func.Asms; only ever called
	Parts        // list: what the legalizer splits a value into
	Copy         // A, under another name until Func.ResolveCopies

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
	MulLowHalves // the low halves of each pair of lanes, as unsigned numbers
	MulAddHalves // the low halves' product plus the high halves', as signed numbers
	FAdd
	FSub
	FMul
	FDiv
	FLesser  // A if it is less than B, and else B
	FGreater // likewise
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

	// The signed lanes of A and then B, each limited to the range of a lane half as wide.
	NarrowToSigned
	NarrowToUnsigned

	ICmp    // Aux: Pred. Once legal, a vector's result has lanes as wide as A's, all ones or zero
	FCmp    // likewise
	Select  // A ? B : C
	Offset  // A + B<<Aux + int32(C); B may be absent
	ShlAll  // every lane of A by the i32 B
	LShrAll // likewise
	AShrAll // likewise

	ExtractMember // member B of A
	InsertMember  // A with member C replaced by B
	ExtractLane   // lane B of A
	InsertLane    // A with lane C replaced by B
	Shuffle       // lanes of A then B, picked by Func.Pool[C:]

	Param  // A: position; B: Attr
	Phi    // list: a value for each predecessor, then those blocks
	Result // A: position among the results of the call or landing pad just before

	Load         // from A
	Store        // A to B
	AtomicRMW    // Aux: RMW; B with what is at A, giving what was there
	CompareSwap  // C to A if B is there, giving what was there
	Fence        // sequentially consistent; x86 needs no weaker one
	Alloca       // A bytes of stack, aligned to 1<<Aux
	VAArg        // the next argument from the va_list at A
	Call         // A; list: the arguments, then their Attrs; Aux: CallConv
	Intrinsic    // Aux: IntrinsicID; A: its declaration's Address; list: the arguments
	LandingPad   // list: the clauses, then for each 1 if it is a filter
	Jump         // to block B
	Branch       // to block B if A, else C; Aux: the odds
	Switch       // on A; list: the cases, then their blocks, then the default
	IndirectJump // to the address A, which is one of the blocks Func.Pool[B:B+C]
	InvokeJump   // follows a call that Unwinds: to block B, or on an exception C
	AsmJump      // follows an asm goto: to the first of Func.Pool[B:B+C], or another from within it
	Return       // list: the values
	Resume       // unwinding, with A
	Unreachable

	NumOps
)

// IsConstant reports whether op's instructions stand outside the blocks.
func (op Op) IsConstant() bool { return op < Parts }

// IsBinary reports whether op takes two operands of its result's type.
func (op Op) IsBinary() bool { return op >= Add && op <= FRem }

// IsUnary reports whether op takes one operand of its result's type.
func (op Op) IsUnary() bool { return op >= Abs && op <= Sqrt }

// IsConversion reports whether op makes one type of another.
func (op Op) IsConversion() bool { return op >= Trunc && op <= Bitcast }

// IsFloat reports whether a unary or binary op works on floating-point numbers.
func (op Op) IsFloat() bool { return op >= FAdd && op <= FRem || op >= FNeg && op <= Sqrt }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op >= Jump }

// A shape says which fields of an instruction hold values.
type shape uint8

const (
	hasA shape = 1 << iota
	hasB
	hasC
	hasList // Func.Pool[B:B+C]

	hasAB  = hasA | hasB
	hasABC = hasAB | hasC
)

var ops = [NumOps]struct {
	name  string
	shape shape
}{
	Nop: {"nop", 0}, Const: {"const", 0}, Zero: {"zero", 0}, Data: {"data", 0}, Members: {"members", hasList},
	Address: {"address", 0}, BlockAddr: {"blockaddress", 0}, Slot: {"slot", 0}, Asm: {"asm", 0},
	Parts: {"parts", hasList}, Copy: {"copy", hasA},

	Add: {"add", hasAB}, Sub: {"sub", hasAB}, Mul: {"mul", hasAB},
	UDiv: {"udiv", hasAB}, SDiv: {"sdiv", hasAB}, URem: {"urem", hasAB}, SRem: {"srem", hasAB},
	Shl: {"shl", hasAB}, LShr: {"lshr", hasAB}, AShr: {"ashr", hasAB},
	And: {"and", hasAB}, Or: {"or", hasAB}, Xor: {"xor", hasAB},
	SMin: {"smin", hasAB}, SMax: {"smax", hasAB}, UMin: {"umin", hasAB}, UMax: {"umax", hasAB},
	UAddSat: {"uadd.sat", hasAB}, SAddSat: {"sadd.sat", hasAB},
	USubSat: {"usub.sat", hasAB}, SSubSat: {"ssub.sat", hasAB},
	UMulHigh: {"umulhigh", hasAB}, SMulHigh: {"smulhigh", hasAB},
	RotateLeft: {"rotl", hasAB}, RotateRight: {"rotr", hasAB},
	MulLowHalves: {"mul.lowhalves", hasAB}, MulAddHalves: {"muladd.halves", hasAB},
	FAdd: {"fadd", hasAB}, FSub: {"fsub", hasAB}, FMul: {"fmul", hasAB}, FDiv: {"fdiv", hasAB}, FRem: {"frem", hasAB},
	FLesser: {"flesser", hasAB}, FGreater: {"fgreater", hasAB},

	Abs: {"abs", hasA}, PopCount: {"ctpop", hasA}, LeadingZeros: {"ctlz", hasA}, TrailingZeros: {"cttz", hasA},
	ByteSwap: {"bswap", hasA}, BitReverse: {"bitreverse", hasA},
	FNeg: {"fneg", hasA}, FAbs: {"fabs", hasA}, Sqrt: {"sqrt", hasA},

	Trunc: {"trunc", hasA}, ZExt: {"zext", hasA}, SExt: {"sext", hasA},
	FPToUI: {"fptoui", hasA}, FPToSI: {"fptosi", hasA}, UIToFP: {"uitofp", hasA}, SIToFP: {"sitofp", hasA},
	FPTrunc: {"fptrunc", hasA}, FPExt: {"fpext", hasA}, Bitcast: {"bitcast", hasA}, SignBits: {"signbits", hasA},

	AddOverflows: {"add.overflows", hasAB}, SubOverflows: {"sub.overflows", hasAB}, MulOverflows: {"mul.overflows", hasAB},
	NarrowToSigned: {"narrow.signed", hasAB}, NarrowToUnsigned: {"narrow.unsigned", hasAB},
	ICmp: {"icmp", hasAB}, FCmp: {"fcmp", hasAB}, Select: {"select", hasABC}, Offset: {"offset", hasAB},
	ShlAll: {"shl.all", hasAB}, LShrAll: {"lshr.all", hasAB}, AShrAll: {"ashr.all", hasAB},
	ExtractMember: {"extractvalue", hasA}, InsertMember: {"insertvalue", hasAB},
	ExtractLane: {"extractelement", hasAB}, InsertLane: {"insertelement", hasABC}, Shuffle: {"shufflevector", hasAB},

	Param: {"param", 0}, Phi: {"phi", hasList}, Result: {"result", 0},
	Load: {"load", hasA}, Store: {"store", hasAB}, AtomicRMW: {"atomicrmw", hasAB}, CompareSwap: {"cmpxchg", hasABC},
	Fence: {"fence", 0}, Alloca: {"alloca", hasA}, VAArg: {"va_arg", hasA},
	Call: {"call", hasA | hasList}, Intrinsic: {"intrinsic", hasA | hasList}, LandingPad: {"landingpad", hasList},

	Jump: {"br", 0}, Branch: {"br", hasA}, Switch: {"switch", hasA | hasList}, IndirectJump: {"indirectbr", hasA},
	InvokeJump: {"invoked", 0}, AsmJump: {"callbr", 0}, Return: {"ret", hasList}, Resume: {"resume", hasA},
	Unreachable: {"unreachable", 0},
}

func (op Op) String() string { return ops[op].name }

// Pred is the predicate of a comparison, numbered as in LLVM.
// The bits of a floating-point one are, from the lowest: equal, greater, less, unordered.
type Pred uint8

// The predicates.
const (
	FFalse Pred = iota
	FOEQ
	FOGT
	FOGE
	FOLT
	FOLE
	FONE
	FORD
	FUNO
	FUEQ
	FUGT
	FUGE
	FULT
	FULE
	FUNE
	FTrue
)

// The integer predicates.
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

var predicates = [...]struct {
	name             string
	swapped, inverse Pred
}{
	FFalse: {"false", FFalse, FTrue}, FOEQ: {"oeq", FOEQ, FUNE}, FOGT: {"ogt", FOLT, FULE}, FOGE: {"oge", FOLE, FULT},
	FOLT: {"olt", FOGT, FUGE}, FOLE: {"ole", FOGE, FUGT}, FONE: {"one", FONE, FUEQ}, FORD: {"ord", FORD, FUNO},
	FUNO: {"uno", FUNO, FORD}, FUEQ: {"ueq", FUEQ, FONE}, FUGT: {"ugt", FULT, FOLE}, FUGE: {"uge", FULE, FOLT},
	FULT: {"ult", FUGT, FOGE}, FULE: {"ule", FUGE, FOGT}, FUNE: {"une", FUNE, FOEQ}, FTrue: {"true", FTrue, FFalse},
	EQ: {"eq", EQ, NE}, NE: {"ne", NE, EQ},
	UGT: {"ugt", ULT, ULE}, UGE: {"uge", ULE, ULT}, ULT: {"ult", UGT, UGE}, ULE: {"ule", UGE, UGT},
	SGT: {"sgt", SLT, SLE}, SGE: {"sge", SLE, SLT}, SLT: {"slt", SGT, SGE}, SLE: {"sle", SGE, SGT},
}

func (p Pred) String() string { return predicates[p].name }

// Swapped is the predicate that gives the same answer with the operands exchanged.
func (p Pred) Swapped() Pred { return predicates[p].swapped }

// Inverse is the predicate that gives the opposite answer.
func (p Pred) Inverse() Pred { return predicates[p].inverse }

// IsSigned reports whether p orders signed integers.
func (p Pred) IsSigned() bool { return p >= SGT }

// Unsigned is the predicate that orders unsigned integers as p does its own.
func (p Pred) Unsigned() Pred {
	if p.IsSigned() {
		return p - SGT + UGT
	}
	return p
}

// RMW is the operation of an AtomicRMW, numbered as in bitcode.
type RMW uint8

// The operations.
const (
	RMWExchange RMW = iota
	RMWAdd
	RMWSub
	RMWAnd
	RMWNand
	RMWOr
	RMWXor
	RMWMax
	RMWMin
	RMWUMax
	RMWUMin
	RMWFAdd
	RMWFSub
	RMWFMax
	RMWFMin
	RMWIncrementWrap
	RMWDecrementWrap
	RMWSubIfEnough
	RMWSubSat
	RMWFMaximum
	RMWFMinimum
	NumRMW
)

// IsValidConversion reports whether op can make one type of the other.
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
