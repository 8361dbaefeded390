package arm32

import (
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// The operations with a flexible second operand. It is Use[1], shifted by Scale bits in the way that Imm says. Each
// has a twin, its immediateForm, in which it is Imm.
const (
	opAdd = risc.FirstTargetOp + iota
	opSub
	opRsb
	opAnd
	opOrr
	opEor
	opBic
	opMov
	opMvn
	opAdc
	opSbc
	opAdds
	opSubs
	opSbcs
	opCmp
	opCmn
	opTst
	// These take effect only if the flags meet their Cond. Otherwise the moves leave Use[0].
	opCmpIf
	opMovIf
	opMvnIf

	firstImmediateForm
	toImmediateForm = firstImmediateForm - opAdd
)

func immediateForm(op mir.Op) mir.Op { return op + toImmediateForm }

// The ways to shift a second operand.
const (
	shiftLeft = iota
	shiftRight
	shiftRightSigned
	rotateRight
)

// The other operations. encodings.go says where each has its operands.
const (
	opLsl = firstImmediateForm + toImmediateForm + iota
	opLsr
	opAsr
	opRor
	opMul
	opMla   // Use[0]*Use[1] + Use[2]
	opMls   // Use[2] - Use[0]*Use[1]
	opSmmul // the high word of a signed product
	opUmull // that of an unsigned one
	opUdiv
	opSdiv
	opUbfx // has its position in Imm, and its width in Scale
	opSbfx
	opClz
	opRbit
	opRev
	opThreadPointer
	opMovw
	opMovt

	// Floats, of Size bytes.
	opFadd
	opFsub
	opFmul
	opFdiv
	opFmla // Use[0] + Use[1]*Use[2], rounded twice
	opFma  // likewise, rounded once
	opFneg
	opFabs
	opFsqrt
	opFmov
	opFmovIf
	opFmovImm // has the eight bits of its constant in Imm
	opToSingle
	opToDouble
	// The integer of these four is in a register for floats.
	opFromSigned
	opFromUnsigned
	opToSigned
	opToUnsigned
	opFromWord
	opLowWord
	opHighWord
	opJoinWords
	opFromUpper // the float in the upper half of Use[0]
	opToUpper   // Use[0], with the float Use[1] in its upper half
	opFloatStatus
	opFloatFlags
	opFcmp // both are followed by opFloatFlags
	opFcmpZero

	// Accesses of Size bytes.
	opLoad
	opLoadSigned
	opLoadFloat
	opStore
	opStoreFloat

	opLoadExclusive
	opStoreExclusive // sets Def to 0 if it has stored Use[0]
	opClearExclusive
	opBarrier
	opPrefetch
	opBreak
	opTrap
	opNop
	opBx
	opBlx

	// Pseudo-instructions.
	opSetIf        // 1 if the flags meet its Cond, and otherwise 0
	opModifyLoop   // applies the operation that it has Wrapped to Use[2], at the address Use[1]
	opSwapLoop     // stores Use[2] at the address Use[1], if Use[0] is there
	opSwapPairLoop // stores r2 and r3 at the address r4, if r0 and r1 are there
	opLoadPair     // sets r0 and r1 at once, from the address r0
	opProfile      // calls its Global with r0 pushed
	opSetjmp       // completes the buffer at r0, and sets r0
	opLongjmp      // resumes from the buffer at r0
	numOps

	firstPseudo = opSetIf
)
