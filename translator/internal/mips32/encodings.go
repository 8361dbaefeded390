package mips32

import "example.com/sz/translator/internal/mir"

// An encoding is an operation's instruction, with its operands zero.
type encoding struct {
	// name has a "?" for the letter of a float's format, and a "!" for the condition of a comparison.
	name   string
	bits   uint32
	form   *form
	traits mir.Traits
	// reads and writes are the resources that it uses without naming them.
	reads, writes resources
}

// A form says where an instruction has its operands.
type form struct {
	// fields has, for Def and each Use, the factor that moves a register's number to its place, or zero.
	fields [4]uint32
	// Imm is masked, and then shifted.
	immMask  uint32
	immShift uint8
	// double is the bit that makes it work on doubles.
	double uint32
	// In syntax, d is Def, a digit below 3 a Use, z the zero register, i the Imm, w the width of a field, m the memory
	// operand and o a zero. After a quote, all stands for itself.
	syntax string
}

// The places of the fields. A float's fs is at rd, its ft at rt, and its fd at sa.
const (
	rs, rt = 1 << 21, 1 << 16
	rd, sa = 1 << 11, 1 << 6
)

const (
	special2, special3 = 0x1c << 26, 0x1f << 26
	cop1, cop1x        = 0x11 << 26, 0x13 << 26
	// single and word are the formats of a float's operand.
	single, word = cop1 | 16<<21, cop1 | 20<<21
	doubleBit    = 1 << 21
	whenTrue     = 1 << 16
)

var (
	threeRegs    = &form{fields: [4]uint32{rd, rs, rt}, syntax: "d, 0, 1"}
	shiftByReg   = &form{fields: [4]uint32{rd, rt, rs}, syntax: "d, 0, 1"}
	withImm      = &form{fields: [4]uint32{rt, rs}, immMask: 0xffff, syntax: "d, 0, i"}
	onlyImm      = &form{fields: [4]uint32{rt}, immMask: 0xffff, syntax: "d, i"}
	shiftByImm   = &form{fields: [4]uint32{rd, rt}, immMask: 31, immShift: 6, syntax: "d, 0, i"}
	extract      = &form{fields: [4]uint32{rt, rs}, immMask: 31, immShift: 6, syntax: "d, 0, i, w"}
	insert       = &form{fields: [4]uint32{rt, 0, rs}, immMask: 31, immShift: 6, syntax: "d, 1, i, w"}
	twoRegs      = &form{fields: [4]uint32{rd, rt}, syntax: "d, 0"}
	counting     = &form{fields: [4]uint32{rd | rt, rs}, syntax: "d, 0"}
	moveOnReg    = &form{fields: [4]uint32{rd, 0, rs, rt}, syntax: "d, 1, 2"}
	moveOnFlag   = &form{fields: [4]uint32{rd, 0, rs}, syntax: "d, 1, '$fcc0"}
	threeFloats  = &form{fields: [4]uint32{sa, rd, rt}, double: doubleBit, syntax: "d, 0, 1"}
	fourFloats   = &form{fields: [4]uint32{sa, rd, rt, rs}, double: 1, syntax: "d, 2, 0, 1"}
	twoFloats    = &form{fields: [4]uint32{sa, rd}, double: doubleBit, syntax: "d, 0"}
	conversion   = &form{fields: [4]uint32{sa, rd}, syntax: "d, 0"}
	floatOnReg   = &form{fields: [4]uint32{sa, 0, rd, rt}, double: doubleBit, syntax: "d, 1, 2"}
	floatOnFlag  = &form{fields: [4]uint32{sa, 0, rd}, double: doubleBit, syntax: "d, 1, '$fcc0"}
	comparison   = &form{fields: [4]uint32{0, rd, rt}, immMask: 7, double: doubleBit, syntax: "0, 1"}
	fromFloat    = &form{fields: [4]uint32{rt, rd}, syntax: "d, 0"}
	toFloat      = &form{fields: [4]uint32{rd, rt}, syntax: "0, d"}
	toHighWord   = &form{fields: [4]uint32{rd, 0, rt}, syntax: "1, d"}
	fromSpecial  = &form{fields: [4]uint32{rt}, immMask: 31, immShift: 11, syntax: "d, $i"}
	loading      = &form{fields: [4]uint32{rt, 0, rs}, syntax: "d, m"}
	storing      = &form{fields: [4]uint32{0, rt, rs}, syntax: "0, m"}
	product      = &form{fields: [4]uint32{0, rs, rt}, syntax: "0, 1"}
	quotient     = &form{fields: [4]uint32{0, rs, rt}, syntax: "z, 0, 1"}
	onlyResult   = &form{fields: [4]uint32{rd}, syntax: "d"}
	onlyOperand  = &form{fields: [4]uint32{0, rs}, syntax: "0"}
	trapping     = &form{fields: [4]uint32{0, rs}, immMask: 0x3ff, immShift: 6, syntax: "0, z, i"}
	prefetching  = &form{fields: [4]uint32{0, rs}, immMask: 31, immShift: 16, syntax: "i, o(0)"}
	noOperands   = &form{}
	nextButOne   = &form{syntax: "z, .+8"}
	pureTied     = mir.Pure | mir.Tied
	pureOnFlag   = pureTied | mir.ReadsFlags
	neverReturns = mir.NoFallthrough | mir.Traps
	pureCompares = mir.Pure | mir.SetsFlags
)

var encodings = [numOps]encoding{
	opAddu:  {name: "addu", bits: 0x21, form: threeRegs, traits: mir.Pure},
	opSubu:  {name: "subu", bits: 0x23, form: threeRegs, traits: mir.Pure},
	opAnd:   {name: "and", bits: 0x24, form: threeRegs, traits: mir.Pure},
	opOr:    {name: "or", bits: 0x25, form: threeRegs, traits: mir.Pure},
	opXor:   {name: "xor", bits: 0x26, form: threeRegs, traits: mir.Pure},
	opNor:   {name: "nor", bits: 0x27, form: threeRegs, traits: mir.Pure},
	opSlt:   {name: "slt", bits: 0x2a, form: threeRegs, traits: mir.Pure},
	opSltu:  {name: "sltu", bits: 0x2b, form: threeRegs, traits: mir.Pure},
	opMul:   {name: "mul", bits: special2 | 2, form: threeRegs, traits: mir.Pure, writes: hiAndLo},
	opSllv:  {name: "sllv", bits: 4, form: shiftByReg, traits: mir.Pure},
	opSrlv:  {name: "srlv", bits: 6, form: shiftByReg, traits: mir.Pure},
	opSrav:  {name: "srav", bits: 7, form: shiftByReg, traits: mir.Pure},
	opRotrv: {name: "rotrv", bits: sa | 6, form: shiftByReg, traits: mir.Pure},
	opAddiu: {name: "addiu", bits: 9 << 26, form: withImm, traits: mir.Pure},
	opAndi:  {name: "andi", bits: 12 << 26, form: withImm, traits: mir.Pure},
	opOri:   {name: "ori", bits: 13 << 26, form: withImm, traits: mir.Pure},
	opXori:  {name: "xori", bits: 14 << 26, form: withImm, traits: mir.Pure},
	opSlti:  {name: "slti", bits: 10 << 26, form: withImm, traits: mir.Pure},
	opSltiu: {name: "sltiu", bits: 11 << 26, form: withImm, traits: mir.Pure},
	opLui:   {name: "lui", bits: 15 << 26, form: onlyImm, traits: mir.Pure},
	opSll:   {name: "sll", bits: 0, form: shiftByImm, traits: mir.Pure},
	opSrl:   {name: "srl", bits: 2, form: shiftByImm, traits: mir.Pure},
	opSra:   {name: "sra", bits: 3, form: shiftByImm, traits: mir.Pure},
	opRotr:  {name: "rotr", bits: rs | 2, form: shiftByImm, traits: mir.Pure},
	opExt:   {name: "ext", bits: special3, form: extract, traits: mir.Pure},
	opSeb:   {name: "seb", bits: special3 | 0x420, form: twoRegs, traits: mir.Pure},
	opSeh:   {name: "seh", bits: special3 | 0x620, form: twoRegs, traits: mir.Pure},
	opWsbh:  {name: "wsbh", bits: special3 | 0xa0, form: twoRegs, traits: mir.Pure},
	opClz:   {name: "clz", bits: special2 | 0x20, form: counting, traits: mir.Pure},
	opMovz:  {name: "movz", bits: 10, form: moveOnReg, traits: pureTied},
	opMovn:  {name: "movn", bits: 11, form: moveOnReg, traits: pureTied},
	opMovf:  {name: "movf", bits: 1, form: moveOnFlag, traits: pureOnFlag, reads: floatFlag},
	opMovt:  {name: "movt", bits: whenTrue | 1, form: moveOnFlag, traits: pureOnFlag, reads: floatFlag},
	opIns:   {name: "ins", bits: special3 | 4, form: insert, traits: pureTied},

	opFadd:         {name: "add.?", bits: single, form: threeFloats, traits: mir.Pure},
	opFsub:         {name: "sub.?", bits: single | 1, form: threeFloats, traits: mir.Pure},
	opFmul:         {name: "mul.?", bits: single | 2, form: threeFloats, traits: mir.Pure},
	opFdiv:         {name: "div.?", bits: single | 3, form: threeFloats, traits: mir.Pure},
	opFmadd:        {name: "madd.?", bits: cop1x | 0x20, form: fourFloats, traits: mir.Pure},
	opFmsub:        {name: "msub.?", bits: cop1x | 0x28, form: fourFloats, traits: mir.Pure},
	opFsqrt:        {name: "sqrt.?", bits: single | 4, form: twoFloats, traits: mir.Pure},
	opFneg:         {name: "neg.?", bits: single | 7, form: twoFloats, traits: mir.Pure},
	opFmov:         {name: "mov.?", bits: single | 6, form: twoFloats, traits: mir.Pure},
	opFmovz:        {name: "movz.?", bits: single | 0x12, form: floatOnReg, traits: pureTied},
	opFmovn:        {name: "movn.?", bits: single | 0x13, form: floatOnReg, traits: pureTied},
	opFmovf:        {name: "movf.?", bits: single | 0x11, form: floatOnFlag, traits: pureOnFlag, reads: floatFlag},
	opFmovt:        {name: "movt.?", bits: single | 0x10011, form: floatOnFlag, traits: pureOnFlag, reads: floatFlag},
	opFcmp:         {name: "c.!.?", bits: single | 0x30, form: comparison, traits: pureCompares, writes: floatFlag},
	opTruncate:     {name: "trunc.w.?", bits: single | 13, form: twoFloats, traits: mir.Pure},
	opToSingle:     {name: "cvt.s.d", bits: single | doubleBit | 0x20, form: conversion, traits: mir.Pure},
	opToDouble:     {name: "cvt.d.s", bits: single | 0x21, form: conversion, traits: mir.Pure},
	opWordToSingle: {name: "cvt.s.w", bits: word | 0x20, form: conversion, traits: mir.Pure},
	opWordToDouble: {name: "cvt.d.w", bits: word | 0x21, form: conversion, traits: mir.Pure},
	opMfc1:         {name: "mfc1", bits: cop1, form: fromFloat, traits: mir.Pure},
	opMfhc1:        {name: "mfhc1", bits: cop1 | 3<<21, form: fromFloat, traits: mir.Pure},
	opMtc1:         {name: "mtc1", bits: cop1 | 4<<21, form: toFloat, traits: mir.Pure},
	opMthc1:        {name: "mthc1", bits: cop1 | 7<<21, form: toHighWord, traits: pureTied},
	opCfc1:         {name: "cfc1", bits: cop1 | 2<<21, form: fromSpecial, writes: everything},

	// accesses has the names and the bits of these.
	opLoad:             {name: "load", form: loading, traits: mir.Pure, reads: memory},
	opLoadSigned:       {name: "loadsigned", form: loading, traits: mir.Pure, reads: memory},
	opLoadLeft:         {name: "lwl", form: loading, traits: pureTied, reads: memory},
	opLoadRight:        {name: "lwr", form: loading, traits: pureTied, reads: memory},
	opStoreLeft:        {name: "swl", form: storing, writes: memory},
	opStoreRight:       {name: "swr", form: storing, writes: memory},
	opLoadLinked:       {name: "ll", form: loading, writes: everything},
	opStoreConditional: {name: "sc", form: storing, writes: everything},
	opLoadFloat:        {name: "loadfloat", form: loading, traits: mir.Pure, reads: memory},
	opStore:            {name: "store", form: storing, writes: memory},
	opStoreFloat:       {name: "storefloat", form: storing, writes: memory},

	opMult:       {name: "mult", bits: 0x18, form: product, writes: hiAndLo},
	opMultu:      {name: "multu", bits: 0x19, form: product, writes: hiAndLo},
	opDiv:        {name: "div", bits: 0x1a, form: quotient, writes: hiAndLo},
	opDivu:       {name: "divu", bits: 0x1b, form: quotient, writes: hiAndLo},
	opMfhi:       {name: "mfhi", bits: 0x10, form: onlyResult, reads: hiAndLo},
	opMflo:       {name: "mflo", bits: 0x12, form: onlyResult, reads: hiAndLo},
	opTrapIfZero: {name: "teq", bits: 0x34, form: trapping, writes: everything},
	opSync:       {name: "sync", bits: 15, form: noOperands, writes: everything},
	opPref:       {name: "pref", bits: 0x33 << 26, form: prefetching},
	opRdhwr:      {name: "rdhwr", bits: special3 | 0x3b, form: fromSpecial, writes: everything},
	opBreak:      {name: "break", bits: 13, form: noOperands, writes: everything},
	opTrap:       {name: "break", bits: 13, form: noOperands, traits: neverReturns, writes: everything},
	opNop:        {name: "nop", form: noOperands, writes: everything},
	opNal:        {name: "bltzal", bits: 0x04100001, form: nextButOne, writes: everything},
	opJr:         {name: "jr", bits: 8, form: onlyOperand, traits: mir.NoFallthrough, writes: everything},
	opJalr:       {name: "jalr", bits: 31*rd | 9, form: onlyOperand, writes: everything},

	opField:         {name: "field", traits: mir.Pure},
	opFloatConstant: {name: "floatconstant", traits: mir.Pure},
	opHigh:          {name: "high", traits: mir.Pure},
	opLow:           {name: "low", traits: mir.Pure},
	opThreadPointer: {name: "threadpointer", traits: mir.Constrained},
	opModifyLoop:    {name: "modifyloop", traits: mir.Tied},
	opSwapLoop:      {name: "swaploop"},
}

// An access is a load or a store of one size.
type access struct {
	name   string
	opcode uint32
}

// accesses is indexed by operation, and then by the log2 of its size.
var accesses = [...][4]access{
	opLoad:             {{"lbu", 0x24}, {"lhu", 0x25}, {"lw", 0x23}},
	opLoadSigned:       {{"lb", 0x20}, {"lh", 0x21}},
	opLoadLeft:         {2: {"lwl", 0x22}},
	opLoadRight:        {2: {"lwr", 0x26}},
	opStoreLeft:        {2: {"swl", 0x2a}},
	opStoreRight:       {2: {"swr", 0x2e}},
	opLoadLinked:       {2: {"ll", 0x30}},
	opStoreConditional: {2: {"sc", 0x38}},
	opLoadFloat:        {2: {"lwc1", 0x31}, {"ldc1", 0x35}},
	opStore:            {{"sb", 0x28}, {"sh", 0x29}, {"sw", 0x2b}},
	opStoreFloat:       {2: {"swc1", 0x39}, {"sdc1", 0x3d}},
}

// floatConditions is indexed by the bits of a comparison's condition: unordered, equal and less, from the lowest.
var floatConditions = [...]string{"f", "un", "eq", "ueq", "olt", "ult", "ole", "ule"}

// branches is indexed by condition. Opposite ones differ in the bit inversion.
var branches = [...]struct {
	name            string
	bits, inversion uint32
}{
	ifEqual:       {"beq", 4 << 26, 1 << 26},
	ifNotEqual:    {"bne", 5 << 26, 1 << 26},
	ifNotPositive: {"blez", 6 << 26, 1 << 26},
	ifPositive:    {"bgtz", 7 << 26, 1 << 26},
	ifNegative:    {"bltz", 1 << 26, whenTrue},
	ifNotNegative: {"bgez", 1<<26 | whenTrue, whenTrue},
	ifFalse:       {"bc1f", cop1 | 8<<21, whenTrue},
	ifTrue:        {"bc1t", cop1 | 8<<21 | whenTrue, whenTrue},
}

// simpleInstructions is those of inline asm that need no external assembler.
var simpleInstructions = map[string]uint32{
	"nop": 0, "ssnop": 0x40, "ehb": 0xc0, "pause": 0x140, "sync": 15, "break": 13,
}
