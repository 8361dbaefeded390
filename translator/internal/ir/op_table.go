package ir

// A shape says which fields of an instruction hold value operands.
type shape uint8

const (
	hasA shape = 1 << iota
	hasB
	hasC
	hasList // Func.List

	hasAB  = hasA | hasB
	hasABC = hasAB | hasC
)

// mask keeps a field if it is an operand, and otherwise makes it zero. Shapes follow no pattern that a branch
// predictor could learn.
func (s shape) mask(field shape) Value { return -Value(s & field / field) }

// ops has the mnemonic and the operands of each operation.
var ops = [NumOps]struct {
	name  string
	shape shape
}{
	Nop:       {"nop", 0},
	Const:     {"const", 0},
	Zero:      {"zero", 0},
	Data:      {"data", 0},
	Members:   {"members", hasList},
	Address:   {"address", 0},
	BlockAddr: {"blockaddress", 0},
	Slot:      {"slot", 0},
	Asm:       {"asm", 0},
	Parts:     {"parts", hasList},
	Copy:      {"copy", hasA},

	Add:          {"add", hasAB},
	Sub:          {"sub", hasAB},
	Mul:          {"mul", hasAB},
	UDiv:         {"udiv", hasAB},
	SDiv:         {"sdiv", hasAB},
	URem:         {"urem", hasAB},
	SRem:         {"srem", hasAB},
	Shl:          {"shl", hasAB},
	LShr:         {"lshr", hasAB},
	AShr:         {"ashr", hasAB},
	And:          {"and", hasAB},
	Or:           {"or", hasAB},
	Xor:          {"xor", hasAB},
	SMin:         {"smin", hasAB},
	SMax:         {"smax", hasAB},
	UMin:         {"umin", hasAB},
	UMax:         {"umax", hasAB},
	UAddSat:      {"uadd.sat", hasAB},
	SAddSat:      {"sadd.sat", hasAB},
	USubSat:      {"usub.sat", hasAB},
	SSubSat:      {"ssub.sat", hasAB},
	UMulHigh:     {"umulhigh", hasAB},
	SMulHigh:     {"smulhigh", hasAB},
	RotateLeft:   {"rotl", hasAB},
	RotateRight:  {"rotr", hasAB},
	MulLowHalves: {"mul.lowhalves", hasAB},
	MulAddHalves: {"muladd.halves", hasAB},
	FAdd:         {"fadd", hasAB},
	FSub:         {"fsub", hasAB},
	FMul:         {"fmul", hasAB},
	FDiv:         {"fdiv", hasAB},
	FRem:         {"frem", hasAB},
	FLesser:      {"flesser", hasAB},
	FGreater:     {"fgreater", hasAB},

	MulSignedLowHalves: {"smul.lowhalves", hasAB},
	Average:            {"average", hasAB},
	SumDifferences:     {"sum.differences", hasAB},
	LookUpBytes:        {"lookup.bytes", hasAB},
	ShlEach:            {"shl.each", hasAB},
	LShrEach:           {"lshr.each", hasAB},
	AShrEach:           {"ashr.each", hasAB},

	Abs:           {"abs", hasA},
	PopCount:      {"ctpop", hasA},
	LeadingZeros:  {"ctlz", hasA},
	TrailingZeros: {"cttz", hasA},
	ByteSwap:      {"bswap", hasA},
	BitReverse:    {"bitreverse", hasA},
	FNeg:          {"fneg", hasA},
	FAbs:          {"fabs", hasA},
	Sqrt:          {"sqrt", hasA},

	Trunc:    {"trunc", hasA},
	ZExt:     {"zext", hasA},
	SExt:     {"sext", hasA},
	FPToUI:   {"fptoui", hasA},
	FPToSI:   {"fptosi", hasA},
	UIToFP:   {"uitofp", hasA},
	SIToFP:   {"sitofp", hasA},
	FPTrunc:  {"fptrunc", hasA},
	FPExt:    {"fpext", hasA},
	Bitcast:  {"bitcast", hasA},
	SignBits: {"signbits", hasA},

	AddOverflows:     {"add.overflows", hasAB},
	SubOverflows:     {"sub.overflows", hasAB},
	MulOverflows:     {"mul.overflows", hasAB},
	NarrowToSigned:   {"narrow.signed", hasAB},
	NarrowToUnsigned: {"narrow.unsigned", hasAB},
	ICmp:             {"icmp", hasAB},
	FCmp:             {"fcmp", hasAB},
	Select:           {"select", hasABC},
	Offset:           {"offset", hasAB},
	ShlAll:           {"shl.all", hasAB},
	LShrAll:          {"lshr.all", hasAB},
	AShrAll:          {"ashr.all", hasAB},
	ExtractMember:    {"extractvalue", hasA},
	InsertMember:     {"insertvalue", hasAB},
	ExtractLane:      {"extractelement", hasAB},
	InsertLane:       {"insertelement", hasABC},
	Shuffle:          {"shufflevector", hasAB},

	ShlPair:  {"shl.pair", hasABC},
	LShrPair: {"lshr.pair", hasABC},

	FMulAdd:     {"fma", hasABC},
	FMinNum:     {"minnum", hasAB},
	FMaxNum:     {"maxnum", hasAB},
	FMinimum:    {"minimum", hasAB},
	FMaximum:    {"maximum", hasAB},
	Floor:       {"floor", hasA},
	Ceil:        {"ceil", hasA},
	RoundToZero: {"ftrunc", hasA},
	Round:       {"round", hasA},
	RoundEven:   {"roundeven", hasA},
	Rint:        {"rint", hasA},
	NearbyInt:   {"nearbyint", hasA},

	Param:       {"param", 0},
	Phi:         {"phi", hasList},
	Result:      {"result", 0},
	Load:        {"load", hasA},
	Store:       {"store", hasAB},
	AtomicRMW:   {"atomicrmw", hasAB},
	CompareSwap: {"cmpxchg", hasABC},
	Fence:       {"fence", 0},
	LifeStart:   {"life.start", hasA},
	LifeEnd:     {"life.end", hasA},
	Alloca:      {"alloca", hasA},
	VAArg:       {"va_arg", hasA},
	Call:        {"call", hasA | hasList},
	Intrinsic:   {"intrinsic", hasA | hasList},
	LandingPad:  {"landingpad", hasList},

	Jump:         {"br", 0},
	Branch:       {"br", hasA},
	Switch:       {"switch", hasA | hasList},
	IndirectJump: {"indirectbr", hasA},
	InvokeJump:   {"invoked", 0},
	AsmJump:      {"callbr", 0},
	Return:       {"ret", hasList},
	Resume:       {"resume", hasA},
	Unreachable:  {"unreachable", 0},
}

func (op Op) String() string { return ops[op].name }
