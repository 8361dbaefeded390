package aarch64

import (
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// The operations. forms.go says which fields of an instruction each one uses. A register of zero is the zero
// register.
//
// The order matters: passes test for ranges of operations, and reach a variant by adding to its first form.
const (
	// Arithmetic. Each operation on a shifted register is followed by those on an extended one and on an immediate.
	opAdd = risc.FirstTargetOp + iota
	opAddExtended
	opAddImm
	opSub
	opSubExtended
	opSubImm
	opCmp
	opCmpExtended
	opCmpImm
	opCmn
	opCmnExtended
	opCmnImm

	// Logic. Each is followed by its form with the second operand inverted, and that on an immediate.
	opAnd
	opBic
	opAndImm
	opOrr
	opOrn
	opOrrImm
	opEor
	opEon
	opEorImm
	opTst
	opTstImm

	// More on integers.
	opAdds
	opSubs
	opAdc
	opSbc
	opSbcs
	opCcmp
	opCcmpImm
	opMov
	opUbfm
	opSbfm
	opExtr
	opLsl
	opLsr
	opAsr
	opRor
	opMul
	opMadd
	opMsub
	opUmaddl
	opSmaddl
	opUmulh
	opSmulh
	opUdiv
	opSdiv
	opRbit
	opClz
	opRev32
	opRev64
	opCsel
	opCsinc
	opCsinv
	opCsneg
	opMovz
	opMovn
	opMovk

	// Loads and stores. A load zero-extends, unless it says to how many bytes it sign-extends.
	opLoad
	opLoadSigned4
	opLoadSigned8
	opLoadFloat
	opStore
	opStoreFloat
	opLoadPair
	opLoadFloatPair
	opStorePair
	opStoreFloatPair
	opPrefetch

	// Atomics. Those that acquire or release follow those that don't. From opSwp on, Imm has the ordering.
	opLdar
	opStlr
	opLdxr
	opLdaxr
	opStxr
	opStlxr
	opLdxp
	opLdaxp
	opStxp
	opStlxp
	opSwp
	opLdadd
	opLdclr
	opLdeor
	opLdset
	opCas
	opCasp

	// Control, and the system.
	opBlr
	opBr
	opRet
	opTrap
	opBrk
	opHint
	opDmb
	opDsb
	opIsb
	opThreadPointer
	opCounter
	opGetFPCR
	opSetFPCR

	// Floats. Each operation on a scalar is followed by that on lanes.
	opFadd
	opFaddLanes
	opFsub
	opFsubLanes
	opFmul
	opFmulLanes
	opFdiv
	opFdivLanes
	opFmin
	opFminLanes
	opFmax
	opFmaxLanes
	opFminnm
	opFminnmLanes
	opFmaxnm
	opFmaxnmLanes
	opFneg
	opFnegLanes
	opFabs
	opFabsLanes
	opFsqrt
	opFsqrtLanes
	opFrintm
	opFrintmLanes
	opFrintp
	opFrintpLanes
	opFrintz
	opFrintzLanes
	opFrinta
	opFrintaLanes
	opFrintn
	opFrintnLanes
	opFrintx
	opFrintxLanes
	opFrinti
	opFrintiLanes
	opFmadd
	opFmla
	opFmsub
	opFmls
	opScvtf
	opScvtfLanes
	opUcvtf
	opUcvtfLanes
	opFcvtzs
	opFcvtzsLanes
	opFcvtzu
	opFcvtzuLanes

	// More on floats.
	opFnmsub
	opFmulByLane
	opFmlaByLane
	opFmlsByLane
	opFmov
	opFmovImm
	opFmovIn
	opFmovOut
	opFcmp
	opFcmpZero
	opFcsel
	opFcvt
	opFcvtl
	opFcvtn
	opFcmeq
	opFcmge
	opFcmgt

	// Vectors of integers. An unsigned operation is followed by its signed form.
	opAndLanes
	opBicLanes
	opOrrLanes
	opEorLanes
	opBsl
	opNot
	opAddLanes
	opSubLanes
	opMulLanes
	opMla
	opUmin
	opSmin
	opUmax
	opSmax
	opUqadd
	opSqadd
	opUqsub
	opSqsub
	opUshl
	opSshl
	opUshr
	opSshr
	opUshll
	opSshll
	opUmull
	opSmull
	opUaddw
	opSaddw
	opCmhi
	opCmgt
	opCmhs
	opCmge
	opCmeq
	opShl
	opNeg
	opAbs
	opClzLanes
	opCnt
	opRbitLanes
	opAddp
	opAddv
	opUaddlp
	opXtn
	opMovi

	// Moves of lanes.
	opZip1
	opZip2
	opUzp1
	opUzp2
	opTrn1
	opTrn2
	opRevIn16
	opRevIn32
	opRevIn64
	opExt
	opTbl
	opTbx
	opDupLane
	opDupInt
	opDupScalar
	opInsLane
	opInsInt
	opUmov

	// Pseudo-instructions, beside those of package risc.
	opPage           // of its Global plus Disp
	opTLSOffset      // of its Global from the thread pointer, in x0
	opTLSAdd         // adds to Use[0] that offset, which the linker knows
	opStripSignature // from the return address Use[0]
	opModifyLoop     // applies the operation Disp to Use[2] and the memory at Use[1]
	opSwapLoop       // stores Use[2] at Use[1] if Use[0] is there
	opGuardRegister  // reads the one of guardRegisters at Imm
	opAtomicPair     // loads x0 and x1 from the address in x4; Cond is its ordering
	opSwapPairLoop   // as opCasp

	// Each row of the table intrinsics is an operation too.
	firstIntrinsic
	firstPseudo = opPage
)

// extendedForm is the variant of an addition, subtraction or comparison whose second operand is extended.
func extendedForm(op mir.Op) mir.Op { return op + 1 }

// invertedForm is the variant of a logical operation whose second operand is inverted.
func invertedForm(op mir.Op) mir.Op { return op + 1 }

// immediateForm is the variant of any of those that takes an immediate.
func immediateForm(op mir.Op) mir.Op { return op + 2 }
