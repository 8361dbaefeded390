package ir

import "strings"

// ClassifyIntrinsic finds the intrinsic with a function's name, and its Op if it has one. Overloaded
// names end in types, so the longest known prefix counts.
func ClassifyIntrinsic(name string) (IntrinsicID, Op) {
	stem, ok := strings.CutPrefix(name, "llvm.")
	if !ok {
		return NotIntrinsic, Nop
	}
	stem = withoutTypes(stem)
	for {
		if op := operationNamed(stem); op != Nop {
			return Operation, op
		}
		if op := reductionNamed(stem); op != Nop {
			return Reduce, op
		}
		if id := intrinsicNamed(stem); id != NotIntrinsic {
			return id, Nop
		}
		dot := strings.LastIndexByte(stem, '.')
		if dot < 0 {
			return TargetIntrinsic, Nop
		}
		stem = stem[:dot]
	}
}

// withoutTypes drops the last words of a name that are such as i32, p0 or v4f32. Looking those up would be slow.
func withoutTypes(name string) string {
	for {
		dot := strings.LastIndexByte(name, '.')
		word := name[dot+1:]
		if dot < 0 || len(word) < 2 || !strings.ContainsRune("ifpv", rune(word[0])) || word[1]-'0' > 9 {
			return name
		}
		name = name[:dot]
	}
}

func operationNamed(name string) Op {
	for op := SMin; op <= Sqrt; op++ {
		if ops[op].name == name {
			return op
		}
	}
	return Nop
}

func reductionNamed(name string) Op {
	if name, ok := strings.CutPrefix(name, "vector.reduce."); ok {
		for op := Add; op <= FMul; op++ {
			if ops[op].name == name {
				return op
			}
		}
	}
	return Nop
}

func intrinsicNamed(name string) IntrinsicID {
	for id, names := range &intrinsicNames {
		for _, n := range names {
			if n == name {
				return IntrinsicID(id)
			}
		}
	}
	return NotIntrinsic
}

// intrinsicNames has the names of each intrinsic, without "llvm." and the suffixes for types.
var intrinsicNames = [...][]string{
	Ignored: {
		"lifetime.start", "lifetime.end", "dbg", "assume", "donothing", "sideeffect", "invariant.start",
		"invariant.end", "experimental.noalias.scope.decl", "var.annotation", "codeview.annotation",
		"pseudoprobe", "fake.use", "va_end", "pcmarker",
	},
	FirstArgument: {
		"expect", "annotation", "ptr.annotation", "launder.invariant.group", "strip.invariant.group",
		"ssa.copy", "threadlocal.address", "arithmetic.fence",
	},
	AlwaysFalse: {"is.constant", "get.dynamic.area.offset", "readsteadycounter"},
	AlwaysTrue: {
		"allow.runtime.check", "allow.ubsan.check", "experimental.widenable.condition",
		"type.test", "public.type.test",
	},
	ObjectSize: {"objectsize"},
	LibM: {
		"sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "pow", "exp", "exp2",
		"exp10", "log", "log2", "log10", "fma", "floor", "ceil", "trunc", "rint", "nearbyint", "round",
		"roundeven", "lround", "llround", "lrint", "llrint", "ldexp",
	},
	MemCopy:      {"memcpy"},
	MemMove:      {"memmove"},
	MemSet:       {"memset"},
	ClearCache:   {"clear_cache"},
	LoadRelative: {"load.relative"},
	FunnelLeft:   {"fshl"},
	FunnelRight:  {"fshr"},
	UAddOverflow: {"uadd.with.overflow"},
	SAddOverflow: {"sadd.with.overflow"},
	USubOverflow: {"usub.with.overflow"},
	SSubOverflow: {"ssub.with.overflow"},
	UMulOverflow: {"umul.with.overflow"},
	SMulOverflow: {"smul.with.overflow"},
	UShlSat:      {"ushl.sat"},
	SShlSat:      {"sshl.sat"},
	UCompare:     {"ucmp"},
	SCompare:     {"scmp"},
	UMulFix:      {"umul.fix"},
	SMulFix:      {"smul.fix"},
	UMulFixSat:   {"umul.fix.sat"},
	SMulFixSat:   {"smul.fix.sat"},
	UDivFix:      {"udiv.fix"},
	SDivFix:      {"sdiv.fix"},
	UDivFixSat:   {"udiv.fix.sat"},
	SDivFixSat:   {"sdiv.fix.sat"},
	CarrylessMul: {"clmul"},
	PointerMask:  {"ptrmask"},
	AddCarry:     {"x86.addcarry"},
	SubBorrow:    {"x86.subborrow"},

	MulAdd:       {"fmuladd"},
	CopySign:     {"copysign"},
	MinNum:       {"minnum"},
	MaxNum:       {"maxnum"},
	Minimum:      {"minimum"},
	Maximum:      {"maximum"},
	MinimumNum:   {"minimumnum"},
	MaximumNum:   {"maximumnum"},
	PowI:         {"powi"},
	Frexp:        {"frexp"},
	Modf:         {"modf"},
	SinCos:       {"sincos"},
	IsFPClass:    {"is.fpclass"},
	Canonicalize: {"canonicalize"},
	FPToUISat:    {"fptoui.sat"},
	FPToSISat:    {"fptosi.sat"},
	ToHalfBits:   {"convert.to.fp16"},
	FromHalfBits: {"convert.from.fp16"},
	Constrained:  {"experimental.constrained"},

	ReduceFMin:      {"vector.reduce.fmin"},
	ReduceFMax:      {"vector.reduce.fmax"},
	ReduceFMinimum:  {"vector.reduce.fminimum"},
	ReduceFMaximum:  {"vector.reduce.fmaximum"},
	MaskedLoad:      {"masked.load"},
	MaskedStore:     {"masked.store"},
	MaskedGather:    {"masked.gather"},
	MaskedScatter:   {"masked.scatter"},
	ExpandLoad:      {"masked.expandload"},
	CompressStore:   {"masked.compressstore"},
	VectorReverse:   {"vector.reverse", "experimental.vector.reverse"},
	SpliceLeft:      {"vector.splice", "experimental.vector.splice"},
	SpliceRight:     {"vector.splice.right"},
	Interleave:      {"vector.interleave2"},
	Deinterleave:    {"vector.deinterleave2"},
	VectorExtract:   {"vector.extract", "experimental.vector.extract"},
	VectorInsert:    {"vector.insert", "experimental.vector.insert"},
	StepVector:      {"stepvector", "experimental.stepvector"},
	ActiveLaneMask:  {"get.active.lane.mask"},
	FirstActiveLane: {"experimental.cttz.elts"},
	LastActiveValue: {"experimental.vector.extract.last.active"},
	VectorCompress:  {"experimental.vector.compress"},

	VAStart:                {"va_start"},
	VACopy:                 {"va_copy"},
	StackSave:              {"stacksave", "stackaddress"},
	StackRestore:           {"stackrestore"},
	FrameAddress:           {"frameaddress"},
	ReturnAddress:          {"returnaddress"},
	AddressOfReturnAddress: {"addressofreturnaddress"},
	CallFrameAddress:       {"eh.dwarf.cfa"},
	ThreadPointer:          {"thread.pointer"},
	Trap:                   {"trap", "ubsantrap"},
	DebugTrap:              {"debugtrap"},
	Prefetch:               {"prefetch"},
	CycleCounter:           {"readcyclecounter"},
	RoundingMode:           {"get.rounding", "flt.rounds"},
	SaveAllRegisters:       {"eh.unwind.init"},
	BuiltinSetjmp:          {"eh.sjlj.setjmp"},
	BuiltinLongjmp:         {"eh.sjlj.longjmp"},
	TypeID:                 {"eh.typeid.for"},
}

// IntrinsicStem is the first word of an intrinsic's name, such as "sin", whether constrained or not.
func IntrinsicStem(name string) string {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "llvm."), "experimental.constrained.")
	stem, _, _ := strings.Cut(name, ".")
	return stem
}
