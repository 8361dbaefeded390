package aarch64

// A form is a shape of instruction: its operands, and where they go in its 32 bits.
//
// An instruction has up to four register fields, d, n, m and a, at the bits 0, 5, 16 and 10. A form's syntax names
// each after a capital for how it is spelled:
//
//	R, X, W  a general register of Size bytes, of 8, or of 4;  J  one of Imm bytes
//	F, G     a float of Size bytes, or of twice that;           K  one of Imm bytes
//	V, L     a vector with lanes of Size bytes, or of twice that
//	B        a vector of bytes
//	H        the low half of V, or its high half if Scale is 1, which adds a "2" to the mnemonic
//	E, Z     the lane of V at Imm, or at Scale
//	T        Imm vectors in a row, as V or, if Scale is 1, as their low halves;  U  one lane of those, at Scale
//
// "Ii" is the immediate.
type form struct {
	syntax    string
	registers registerOrder
	sizing    sizing
	immediate immediate
}

// A registerOrder says which operands go in the fields d, n, m and a.
type registerOrder uint8

const (
	inOrder      registerOrder = iota // Def, Use[0], Use[1], Use[2]; if the operation is tied, Use[0] is left out
	sourceFirst                       // Use[0], Use[1], Def, Use[2]
	resultFirst                       // Def, Use[1], Use[0], Use[2]
	memoryAccess                      // Def or Use[0], and the memory operand
	swapping                          // Use[2], Use[1], Def
	withTable                         // Def, firstInRow, Use[1]
	fromTable                         // firstInRow, Use[1]
)

// firstInRow is the first register of an operand that is several in a row.
const firstInRow = v0 + 16

// A sizing says how Size is encoded.
type sizing uint8

const (
	unsized      sizing = iota
	wordSize            // bit 31 is set for 8 bytes
	accessSize          // its log2 is at bit 30
	floatSize           // two bits at 22
	laneSize            // its log2 is at bit 22
	floatLane           // bit 22 is set for 8 bytes
	narrowerLane        // bit 22 is set for 4 bytes
)

// An immediate is the kind of an instruction's other operands.
type immediate uint8

const (
	noImmediate  immediate = iota
	shiftOperand           // the kind in Imm, and the amount in Scale
	extension3             // likewise
	unsigned12             // Imm has 12 bits, which may be shifted left by 12
	bitPattern             // Imm64
	bitRange               // the rotation in Imm, and the highest bit in Scale
	bitPosition            // Imm
	halfword               // Imm, at the halfword Scale
	condition4             // Cond
	flagsElse              // Cond, the flags in Scale for when it fails, and any number to compare with in Imm
	float8                 // Imm, as encoded
	intSize                // that of the integer operand, in Imm
	otherFloat             // the size of the result, in Imm
	laneIndex              // Imm; for a move between lanes, that of the source is Scale
	factorLane             // Imm
	byteIndex              // Imm
	byte8                  // Imm
	leftCount              // Imm
	rightCount             // Imm
	ordering               // Imm
	numberAt0              // Imm, at a bit
	numberAt5
	numberAt8
	tableLength // Imm
	rowOfLanes  // the lanes of a U or a T
	rowOfOneLane
)

type formID uint8

const (
	bare formID = iota
	shifted
	extended
	arithmeticImm
	logicalImm
	testShifted
	testExtended
	testArithmeticImm
	testLogicalImm
	move
	bitfield
	extract
	oneInt
	twoInts
	threeInts
	widening
	conditional
	chained
	chainedImm
	moveWide
	checksum
	load
	store
	pair
	prefetch
	loadOrdered
	storeOrdered
	storeExclusive
	loadExclusivePair
	storeExclusivePair
	readModifyWrite
	compareSwap
	compareSwapPair
	toRegister
	hint
	barrier
	fromSystem
	toSystem
	oneFloat
	twoFloats
	threeFloats
	floatImm
	fromInt
	toInt
	compareFloats
	compareWithZero
	conditionalFloat
	resizeFloat
	oneFloatVector
	firstFloatLane
	twoFloatVectors
	byLane
	longFloats
	narrowFloats
	oneVector
	twoVectors
	twoByteVectors
	dotProduct
	twoLong
	wide
	pairsLong
	oneNarrow
	twoNarrow
	across
	acrossLong
	shiftLeft
	shiftRight
	shiftLong
	shiftNarrow
	byteImm
	extractBytes
	lookUp
	splatLane
	splatInt
	laneToFloat
	laneToInt
	insertLane
	insertInt
	lookUpRow
	structures
	oneStructure
)

var forms = [...]form{
	shifted:           {"Rd, Rn, RmIi", inOrder, wordSize, shiftOperand},
	extended:          {"Rd, Rn, Ii", inOrder, wordSize, extension3},
	arithmeticImm:     {"Rd, Rn, Ii", inOrder, wordSize, unsigned12},
	logicalImm:        {"Rd, Rn, Ii", inOrder, wordSize, bitPattern},
	testShifted:       {"Rn, RmIi", inOrder, wordSize, shiftOperand},
	testExtended:      {"Rn, Ii", inOrder, wordSize, extension3},
	testArithmeticImm: {"Rn, Ii", inOrder, wordSize, unsigned12},
	testLogicalImm:    {"Rn, Ii", inOrder, wordSize, bitPattern},
	move:              {"Rd, Rm", resultFirst, wordSize, noImmediate},
	bitfield:          {"Rd, Rn, Ii", inOrder, wordSize, bitRange},
	extract:           {"Rd, Rn, Rm, Ii", inOrder, wordSize, bitPosition},
	oneInt:            {"Rd, Rn", inOrder, wordSize, noImmediate},
	twoInts:           {"Rd, Rn, Rm", inOrder, wordSize, noImmediate},
	threeInts:         {"Rd, Rn, Rm, Ra", inOrder, wordSize, noImmediate},
	widening:          {"Xd, Wn, Wm, Xa", inOrder, unsized, noImmediate},
	conditional:       {"Rd, Rn, Rm, Ii", inOrder, wordSize, condition4},
	chained:           {"Rn, Rm, Ii", inOrder, wordSize, flagsElse},
	chainedImm:        {"Rn, Ii", inOrder, wordSize, flagsElse},
	moveWide:          {"Rd, Ii", inOrder, wordSize, halfword},
	checksum:          {"Wd, Wn, Rm", inOrder, unsized, noImmediate},

	load:               {"", memoryAccess, unsized, noImmediate},
	store:              {"", memoryAccess, unsized, noImmediate},
	pair:               {"", memoryAccess, unsized, noImmediate},
	prefetch:           {"Ii, [Xn]", inOrder, unsized, numberAt0},
	loadOrdered:        {"Rd, [Xn]", resultFirst, accessSize, noImmediate},
	storeOrdered:       {"Rd, [Xn]", sourceFirst, accessSize, noImmediate},
	storeExclusive:     {"Wm, Rd, [Xn]", sourceFirst, accessSize, noImmediate},
	loadExclusivePair:  {"Xd, Xa, [Xn]", resultFirst, unsized, noImmediate},
	storeExclusivePair: {"Wm, Xd, Xa, [Xn]", sourceFirst, unsized, noImmediate},
	readModifyWrite:    {"Rm, Rd, [Xn]", resultFirst, accessSize, ordering},
	compareSwap:        {"Rm, Rd, [Xn]", swapping, accessSize, ordering},
	compareSwapPair:    {"x0, x1, x2, x3, [x4]", inOrder, unsized, ordering},

	toRegister: {"Xn", inOrder, unsized, noImmediate},
	hint:       {"Ii", inOrder, unsized, numberAt5},
	barrier:    {"Ii", inOrder, unsized, numberAt8},
	fromSystem: {"", inOrder, unsized, noImmediate},
	toSystem:   {"", sourceFirst, unsized, noImmediate},

	oneFloat:         {"Fd, Fn", inOrder, floatSize, noImmediate},
	twoFloats:        {"Fd, Fn, Fm", inOrder, floatSize, noImmediate},
	threeFloats:      {"Fd, Fn, Fm, Fa", inOrder, floatSize, noImmediate},
	floatImm:         {"Fd, Ii", inOrder, floatSize, float8},
	fromInt:          {"Fd, Jn", inOrder, floatSize, intSize},
	toInt:            {"Jd, Fn", inOrder, floatSize, intSize},
	compareFloats:    {"Fn, Fm", inOrder, floatSize, noImmediate},
	compareWithZero:  {"Fn, #0.0", inOrder, floatSize, noImmediate},
	conditionalFloat: {"Fd, Fn, Fm, Ii", inOrder, floatSize, condition4},
	resizeFloat:      {"Kd, Fn", inOrder, floatSize, otherFloat},
	oneFloatVector:   {"Vd, Vn", inOrder, floatLane, noImmediate},
	firstFloatLane:   {"Fd, Fn", inOrder, floatLane, noImmediate},
	twoFloatVectors:  {"Vd, Vn, Vm", inOrder, floatLane, noImmediate},
	byLane:           {"Vd, Vn, Em", inOrder, floatLane, factorLane},
	longFloats:       {"Ld, Hn", inOrder, narrowerLane, noImmediate},
	narrowFloats:     {"Hd, Ln", inOrder, narrowerLane, noImmediate},

	oneVector:      {"Vd, Vn", inOrder, laneSize, noImmediate},
	twoVectors:     {"Vd, Vn, Vm", inOrder, laneSize, noImmediate},
	twoByteVectors: {"Vd, Vn, Vm", inOrder, unsized, noImmediate},
	dotProduct:     {"Vd, Bn, Bm", inOrder, laneSize, noImmediate},
	twoLong:        {"Ld, Hn, Hm", inOrder, laneSize, noImmediate},
	wide:           {"Ld, Ln, Hm", inOrder, laneSize, noImmediate},
	pairsLong:      {"Ld, Vn", inOrder, laneSize, noImmediate},
	oneNarrow:      {"Hd, Ln", inOrder, laneSize, noImmediate},
	twoNarrow:      {"Hd, Ln, Lm", inOrder, laneSize, noImmediate},
	across:         {"Fd, Vn", inOrder, laneSize, noImmediate},
	acrossLong:     {"Gd, Vn", inOrder, laneSize, noImmediate},
	shiftLeft:      {"Vd, Vn, Ii", inOrder, unsized, leftCount},
	shiftRight:     {"Vd, Vn, Ii", inOrder, unsized, rightCount},
	shiftLong:      {"Ld, Hn, Ii", inOrder, unsized, leftCount},
	shiftNarrow:    {"Hd, Ln, Ii", inOrder, unsized, rightCount},
	byteImm:        {"Vd, Ii", inOrder, unsized, byte8},
	extractBytes:   {"Vd, Vn, Vm, Ii", inOrder, unsized, byteIndex},
	lookUp:         {"Vd, {Vn}, Vm", inOrder, unsized, noImmediate},
	splatLane:      {"Vd, En", inOrder, unsized, laneIndex},
	splatInt:       {"Vd, Rn", inOrder, unsized, laneIndex},
	laneToFloat:    {"Fd, En", inOrder, unsized, laneIndex},
	laneToInt:      {"Rd, En", inOrder, unsized, laneIndex},
	insertLane:     {"Ed, Zn", inOrder, unsized, laneIndex},
	insertInt:      {"Ed, Rn", inOrder, unsized, laneIndex},
	lookUpRow:      {"Vd, Tn, Vm", withTable, unsized, tableLength},
	structures:     {"Td, [Xn]", fromTable, unsized, rowOfLanes},
	oneStructure:   {"Ud, [Xn]", fromTable, unsized, rowOfOneLane},
}

// placements has the immediates that go into an instruction as they are: the lowest bit of Imm, and that of Scale if
// there is one.
var placements = [rowOfOneLane + 1]struct {
	isPlain    bool
	imm, scale uint8
}{
	shiftOperand: {true, 22, 10},
	extension3:   {true, 13, 10},
	halfword:     {true, 5, 21},
	float8:       {true, 13, 0},
	byteIndex:    {true, 11, 0},
	numberAt0:    {true, 0, 0},
	numberAt5:    {true, 5, 0},
	numberAt8:    {true, 8, 0},
}

// floatType is the two bits for a scalar float, indexed by its size.
var floatType = [...]uint32{2: 3, 4: 0, 8: 1}

var (
	shiftNames     = [...]string{"lsl", "lsr", "asr"}
	extensionNames = [...]string{"uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"}
	// sizeSuffixes ends the mnemonic of an access, by its size.
	sizeSuffixes = [...]string{1: "b", 2: "h", 4: "", 8: ""}
)
