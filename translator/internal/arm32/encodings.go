package arm32

import "example.com/sz/translator/internal/mir"

// An encoding is an operation's instruction, with its operands zero.
type encoding struct {
	// name has a "?" for the condition, a "*" for the type of a float, and a "+" for the size of an exclusive access.
	name string
	// bits leaves out the condition, unless the instruction can have none.
	bits   uint32
	form   *form
	traits mir.Traits
}

// A form says where an instruction has its operands.
type form struct {
	// fields has, for Def and each Use, the factor that moves a register's number to its place, or zero.
	fields [4]uint32
	// extra is what else it has.
	extra extra
	// In syntax, an operand is a kind and then d for Def or the number of a Use. The kinds are r for a general
	// register, s and u for the lower and upper half of a double, D for a double, and f for a float of Size bytes.
	// A % stands for the extra, and all else for itself.
	syntax string
}

type extra uint8

const (
	nothing   extra = iota
	shifted         // the shift of a flexible operand
	rotated         // Imm, as eight bits and a rotation
	halfword        // Imm, of 16 bits
	bitField        // Imm and Scale
	sized           // the bit for doubles
	floatBits       // that, and Imm as a float of eight bits
	exclusive       // the size of the access
	memory          // a whole memory operand, and the size
)

// The places of the fields.
const rn, rd, rs, rm = 1 << 16, 1 << 12, 1 << 8, 1

const (
	immediateBit = 1 << 25
	flagsBit     = 1 << 20
	doubleBit    = 1 << 8
	// These add one to the number of a float that is at rd, rn or rm.
	upperD, upperN, upperM = 1 << 22, 1 << 7, 1 << 5
)

var (
	binaryForm  = &form{[4]uint32{rd, rn, rm}, shifted, "rd, r0, r1%"}
	moving      = &form{[4]uint32{rd, 0, rm}, shifted, "rd, r1%"}
	comparing   = &form{[4]uint32{0, rn, rm}, shifted, "r0, r1%"}
	shiftByReg  = &form{[4]uint32{rd, rm, rs}, nothing, "rd, r0, r1"}
	product     = &form{[4]uint32{rn, rm, rs}, nothing, "rd, r0, r1"}
	productSum  = &form{[4]uint32{rn, rm, rs, rd}, nothing, "rd, r0, r1, r2"}
	longProduct = &form{[4]uint32{rn, rm, rs}, nothing, "ip, rd, r0, r1"}
	extracting  = &form{[4]uint32{rd, rm}, bitField, "rd, r0, %"}
	unary       = &form{[4]uint32{rd, rm}, nothing, "rd, r0"}
	withHalf    = &form{[4]uint32{rd}, halfword, "rd, %"}
	threeFloats = &form{[4]uint32{rd, rn, rm}, sized, "fd, f0, f1"}
	floatSum    = &form{[4]uint32{rd, 0, rn, rm}, sized, "fd, f1, f2"}
	twoFloats   = &form{[4]uint32{rd, rm}, sized, "fd, f0"}
	fromInt     = &form{[4]uint32{rd, rm}, sized, "fd, s0"}
	toInt       = &form{[4]uint32{rd, rm}, sized, "sd, f0"}
	onlyOperand = &form{[4]uint32{0, rm}, nothing, "r0"}
)

func spelled(syntax string, fields ...uint32) *form {
	f := &form{syntax: syntax}
	copy(f.fields[:], fields)
	return f
}

// immediateForms has that of the twin of an operation with a flexible operand.
var immediateForms = map[*form]*form{
	binaryForm: {[4]uint32{rd, rn}, rotated, "rd, r0, %"},
	moving:     {[4]uint32{rd}, rotated, "rd, %"},
	comparing:  {[4]uint32{0, rn}, rotated, "r0, %"},
}

const (
	pure       = mir.Pure
	setting    = mir.Pure | mir.SetsFlags
	reading    = mir.Pure | mir.ReadsFlags
	pureTied   = mir.Pure | mir.Tied
	tiedOnFlag = pureTied | mir.ReadsFlags
)

var encodings = withImmediateForms([numOps]encoding{
	opAdd:   {"add", 4 << 21, binaryForm, pure},
	opSub:   {"sub", 2 << 21, binaryForm, pure},
	opRsb:   {"rsb", 3 << 21, binaryForm, pure},
	opAnd:   {"and", 0 << 21, binaryForm, pure},
	opOrr:   {"orr", 12 << 21, binaryForm, pure},
	opEor:   {"eor", 1 << 21, binaryForm, pure},
	opBic:   {"bic", 14 << 21, binaryForm, pure},
	opMov:   {"mov", 13 << 21, moving, pure},
	opMvn:   {"mvn", 15 << 21, moving, pure},
	opAdc:   {"adc", 5 << 21, binaryForm, reading},
	opSbc:   {"sbc", 6 << 21, binaryForm, reading},
	opAdds:  {"adds", 4<<21 | flagsBit, binaryForm, setting},
	opSubs:  {"subs", 2<<21 | flagsBit, binaryForm, setting},
	opSbcs:  {"sbcs", 6<<21 | flagsBit, binaryForm, setting | reading},
	opCmp:   {"cmp", 10<<21 | flagsBit, comparing, setting},
	opCmn:   {"cmn", 11<<21 | flagsBit, comparing, setting},
	opTst:   {"tst", 8<<21 | flagsBit, comparing, setting},
	opCmpIf: {"cmp?", 10<<21 | flagsBit, comparing, setting | reading},
	opMovIf: {"mov?", 13 << 21, moving, tiedOnFlag},
	opMvnIf: {"mvn?", 15 << 21, moving, tiedOnFlag},

	opLsl:           {"lsl", 0x01a00010, shiftByReg, pure},
	opLsr:           {"lsr", 0x01a00030, shiftByReg, pure},
	opAsr:           {"asr", 0x01a00050, shiftByReg, pure},
	opRor:           {"ror", 0x01a00070, shiftByReg, pure},
	opMul:           {"mul", 0x00000090, product, pure},
	opMla:           {"mla", 0x00200090, productSum, pure},
	opMls:           {"mls", 0x00600090, productSum, pure},
	opSmmul:         {"smmul", 0x0750f010, product, pure},
	opUmull:         {"umull", 0x0080c090, longProduct, pure},
	opUdiv:          {"udiv", 0x0730f010, product, pure},
	opSdiv:          {"sdiv", 0x0710f010, product, pure},
	opUbfx:          {"ubfx", 0x07e00050, extracting, pure},
	opSbfx:          {"sbfx", 0x07a00050, extracting, pure},
	opClz:           {"clz", 0x016f0f10, unary, pure},
	opRbit:          {"rbit", 0x06ff0f30, unary, pure},
	opRev:           {"rev", 0x06bf0f30, unary, pure},
	opThreadPointer: {"mrc", 0x0e1d0f70, spelled("p15, #0, rd, c13, c0, #3", rd), pure},
	opMovw:          {"movw", 0x03000000, withHalf, pure},
	opMovt:          {"movt", 0x03400000, withHalf, pureTied},

	opFadd:         {"vadd.*", 0x0e300a00, threeFloats, pure},
	opFsub:         {"vsub.*", 0x0e300a40, threeFloats, pure},
	opFmul:         {"vmul.*", 0x0e200a00, threeFloats, pure},
	opFdiv:         {"vdiv.*", 0x0e800a00, threeFloats, pure},
	opFmla:         {"vmla.*", 0x0e000a00, floatSum, pureTied},
	opFma:          {"vfma.*", 0x0ea00a00, floatSum, pureTied},
	opFneg:         {"vneg.*", 0x0eb10a40, twoFloats, pure},
	opFabs:         {"vabs.*", 0x0eb00ac0, twoFloats, pure},
	opFsqrt:        {"vsqrt.*", 0x0eb10ac0, twoFloats, pure},
	opFmov:         {"vmov.*", 0x0eb00a40, twoFloats, pure},
	opFmovIf:       {"vmov?.*", 0x0eb00a40, &form{[4]uint32{rd, 0, rm}, sized, "fd, f1"}, tiedOnFlag},
	opFmovImm:      {"vmov.*", 0x0eb00a00, &form{[4]uint32{rd}, floatBits, "fd, %"}, pure},
	opToSingle:     {"vcvt.f32.f64", 0x0eb70bc0, spelled("sd, D0", rd, rm), pure},
	opToDouble:     {"vcvt.f64.f32", 0x0eb70ac0, spelled("Dd, s0", rd, rm), pure},
	opFromSigned:   {"vcvt.*.s32", 0x0eb80ac0, fromInt, pure},
	opFromUnsigned: {"vcvt.*.u32", 0x0eb80a40, fromInt, pure},
	opToSigned:     {"vcvt.s32.*", 0x0ebd0ac0, toInt, pure},
	opToUnsigned:   {"vcvt.u32.*", 0x0ebc0ac0, toInt, pure},
	opFromWord:     {"vmov", 0x0e000a10, spelled("sd, r0", rn, rd), pure},
	opLowWord:      {"vmov", 0x0e100a10, spelled("rd, s0", rd, rn), pure},
	opHighWord:     {"vmov", 0x0e100a10 | upperN, spelled("rd, u0", rd, rn), pure},
	opJoinWords:    {"vmov", 0x0c400b10, spelled("Dd, r0, r1", rm, rd, rn), pure},
	opFromUpper:    {"vmov.f32", 0x0eb00a40 | upperM, spelled("sd, u0", rd, rm), pure},
	opToUpper:      {"vmov.f32", 0x0eb00a40 | upperD, spelled("ud, s1", rd, 0, rm), pureTied},
	opFloatStatus:  {"vmrs", 0x0ef10a10, spelled("rd, fpscr", rd), 0},
	opFloatFlags:   {"vmrs", 0x0ef1fa10, spelled("APSR_nzcv, fpscr"), 0},
	opFcmp:         {"vcmp.*", 0x0eb40a40, &form{[4]uint32{0, rd, rm}, sized, "f0, f1"}, setting},
	opFcmpZero:     {"vcmp.*", 0x0eb50a40, &form{[4]uint32{0, rd}, sized, "f0, #0"}, setting},

	// accesses has the names and the bits of these.
	opLoad:       {"load", 0, &form{[4]uint32{rd, 0, rn, rm}, memory, "rd, %"}, pure},
	opLoadSigned: {"loadsigned", 0, &form{[4]uint32{rd, 0, rn, rm}, memory, "rd, %"}, pure},
	opLoadFloat:  {"loadfloat", 0, &form{[4]uint32{rd, 0, rn}, memory, "fd, %"}, pure},
	opStore:      {"store", 0, &form{[4]uint32{0, rd, rn, rm}, memory, "r0, %"}, 0},
	opStoreFloat: {"storefloat", 0, &form{[4]uint32{0, rd, rn}, memory, "f0, %"}, 0},

	opLoadExclusive:  {"ldrex+", 0x01900f9f, &form{[4]uint32{rd, 0, rn}, exclusive, "rd%, [r1]"}, 0},
	opStoreExclusive: {"strex+", 0x01800f90, &form{[4]uint32{rd, rm, rn}, exclusive, "rd, r0%, [r1]"}, 0},
	opClearExclusive: {"clrex", 0xf57ff01f, spelled(""), 0},
	opBarrier:        {"dmb", 0xf57ff05b, spelled("ish"), 0},
	opPrefetch:       {"pld", 0xf5d0f000, spelled("[r0]", 0, rn), 0},
	opBreak:          {"bkpt", 0xe1200070, spelled("#0"), 0},
	opTrap:           {"udf", 0xe7ffdefe, spelled("#65006"), mir.NoFallthrough | mir.Traps},
	opNop:            {"nop", 0x0320f000, spelled(""), 0},
	opBx:             {"bx", 0x012fff10, onlyOperand, mir.NoFallthrough},
	opBlx:            {"blx", 0x012fff30, onlyOperand, 0},

	opSetIf:        {name: "setif", traits: reading},
	opModifyLoop:   {name: "modifyloop", traits: mir.Tied},
	opSwapLoop:     {name: "swaploop", traits: mir.Tied},
	opSwapPairLoop: {name: "swappairloop", traits: mir.Constrained},
	opLoadPair:     {name: "loadpair", traits: mir.Constrained},
	opProfile:      {name: "profile", traits: mir.Constrained | mir.Calls},
	opSetjmp:       {name: "setjmp", traits: mir.Constrained | mir.Calls},
	opLongjmp:      {name: "longjmp", traits: mir.Constrained},
})

func withImmediateForms(table [numOps]encoding) *[numOps]encoding {
	for op := opAdd; op < firstImmediateForm; op++ {
		e := table[op]
		table[immediateForm(op)] = encoding{e.name, e.bits | immediateBit, immediateForms[e.form], e.traits}
	}
	return &table
}

// isConditional reports whether an operation has its Cond in its instruction.
func isConditional(op mir.Op) bool {
	return encodings[op].traits&mir.ReadsFlags != 0 && !takesCarry(op)
}

func takesCarry(op mir.Op) bool {
	if op >= firstImmediateForm {
		op -= toImmediateForm
	}
	return op == opAdc || op == opSbc || op == opSbcs
}

// An access is a load or a store of one size.
type access struct {
	name string
	bits uint32
	// reach is its largest displacement, which tells its three kinds apart.
	reach int32
}

const wordReach, halfReach, floatReach = 4095, 255, 1020

// accesses is indexed by an operation less opLoad, and then by the log2 of its size.
var accesses = [...][4]access{
	{{"ldrb", 0x04500000, wordReach}, {"ldrh", 0x001000b0, halfReach}, {"ldr", 0x04100000, wordReach}},
	{{"ldrsb", 0x001000d0, halfReach}, {"ldrsh", 0x001000f0, halfReach}},
	{2: {"vldr", 0x0c100a00, floatReach}, {"vldr", 0x0c100b00, floatReach}},
	{{"strb", 0x04400000, wordReach}, {"strh", 0x000000b0, halfReach}, {"str", 0x04000000, wordReach}},
	{2: {"vstr", 0x0c000a00, floatReach}, {"vstr", 0x0c000b00, floatReach}},
}

// exclusiveSizes is indexed by the log2 of the size.
var exclusiveSizes = [...]struct {
	suffix string
	bits   uint32
}{{"b", 2 << 21}, {"h", 3 << 21}, {"", 0}, {"d", 1 << 21}}

// simpleInstructions is those of inline asm that need no external assembler.
var simpleInstructions = map[string]uint32{"nop": 0xe320f000, "yield": 0xe320f001}
