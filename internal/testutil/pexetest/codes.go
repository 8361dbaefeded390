package pexetest

// The numbers of PNaCl's bitcode format. A record is its code and then its operands.

import "strings"

// header is the magic number, and one field that says version 2.
const header = "PEXE\x01\x00\x08\x00\x11\x00\x04\x00\x02\x00\x00\x00"

// The ids of blocks.
const (
	blockModule    = 8
	blockConstants = 11
	blockFunction  = 12
	blockNames     = 14
	blockTypes     = 17
	blockVariables = 19
)

// The codes of records, by the block that holds them.
const (
	moduleVersion  = 1
	moduleFunction = 8

	nameEntry = 1

	typeCount    = 1
	typeVoid     = 2
	typeFloat    = 3
	typeDouble   = 4
	typeInteger  = 7
	typeVector   = 12
	typeFunction = 21

	variableHeader   = 0
	variableCompound = 1
	variableZeros    = 2
	variableBytes    = 3
	variableAddress  = 4
	variableCount    = 5

	constantSetType = 1
	constantUndef   = 3
	constantInteger = 4
	constantFloat   = 6

	instDeclareBlocks  = 1
	instBinary         = 2
	instCast           = 3
	instExtractElement = 6
	instInsertElement  = 7
	instReturn         = 10
	instBranch         = 11
	instSwitch         = 12
	instUnreachable    = 15
	instPhi            = 16
	instAlloca         = 19
	instLoad           = 20
	instStore          = 24
	instCompare        = 28
	instSelect         = 29
	instCall           = 34
	instForwardType    = 43
	instCallIndirect   = 44
)

// The values of some operands.
const (
	callingConventionC = 0
	tailCall           = 1 // a bit below the calling convention
	linkageExternal    = 0
	linkageInternal    = 3
	alignedToByte      = 1
	firstIntPredicate  = 32
)

// The index of an operation in its list is its encoding. "-" marks an unused one.
var (
	intOps          = strings.Fields("add sub mul udiv sdiv urem srem shl lshr ashr and or xor")
	floatOps        = strings.Fields("fadd fsub fmul - fdiv - frem")
	casts           = strings.Fields("trunc zext sext fptoui fptosi uitofp sitofp fptrunc fpext - - bitcast")
	intPredicates   = strings.Fields("eq ne ugt uge ult ule sgt sge slt sle")
	floatPredicates = []string{
		"ffalse", "foeq", "fogt", "foge", "folt", "fole", "fone", "ford",
		"funo", "fueq", "fugt", "fuge", "fult", "fule", "fune", "ftrue",
	}
)
