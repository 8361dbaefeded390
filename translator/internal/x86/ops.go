package x86

import "example.com/sz/translator/internal/mir"

// The operations. Def is the destination; Use[0] is the source in the instruction's reg field, or
// the old value of a tied Def; Use[1] is the r/m operand, or the base of an address.
//
// The order matters: passes test for ranges of operations, and reach a variant by adding to its first form.
const (
	// Integers. A form with an immediate follows its form with a register.
	opAdd mir.Op = mir.FirstTargetOp + iota
	opAddImm
	opOr
	opOrImm
	opAnd
	opAndImm
	opSub
	opSubImm
	opXor
	opXorImm
	opCmp
	opCmpImm
	opRol
	opRolImm
	opRor
	opRorImm
	opShl
	opShlImm
	opShr
	opShrImm
	opSar
	opSarImm
	opTest
	opTestImm
	opBt
	opAdc
	opAdcImm
	opSbb
	opSbbImm
	opAddFlags // add, sub and imul whose flags a later instruction reads
	opSubFlags
	opImulFlags
	opImul
	opImulImm
	opNeg
	opNot
	opMul
	opImulWide
	opDiv
	opIdiv
	opCdq
	opCqo
	opBsf
	opTzcnt // bsf on older processors, which is the same unless the operand is zero
	opBsr
	opBswap
	opSet
	opCmov

	// Integers, with the first operand in memory. They are in the order of those from opAdd on.
	opAddTo
	opAddImmTo
	opOrTo
	opOrImmTo
	opAndTo
	opAndImmTo
	opSubTo
	opSubImmTo
	opXorTo
	opXorImmTo
	opCmpTo

	// Moves of integers.
	opLoad
	opStore
	opStoreImm // to memory, or sign-extended to a 64-bit register
	opMovImm
	opMovAbs // takes an Imm64
	opMovzx8
	opMovzx16
	opMovsx8
	opMovsx16
	opMovsx32
	opLea
	opPush
	opPop
	opRepMovsb

	// Atomics.
	opXchg
	opXadd
	opCmpxchg
	opCmpxchgPair

	// Control.
	opJump
	opBranch
	opJumpIndirect
	opCall
	opCallIndirect
	opRet
	opRetImm
	opLeave
	opUd2
	opInt3

	// Fences, hints and control registers.
	opLfence
	opMfence
	opSfence
	opPause
	opEmms
	opRdtsc
	opXgetbv
	opPrefetchnta
	opPrefetcht0
	opPrefetcht1
	opPrefetcht2
	opClflush
	opLdmxcsr
	opStmxcsr

	// x87, on memory and then on the top of its stack.
	opFlds
	opFldl
	opFldt
	opFildl
	opFildll
	opFstps
	opFstpl
	opFstpt
	opFistpl
	opFistpll
	opFldcw
	opFnstcw
	opFadd
	opFsub
	opFmul
	opFdiv
	opFsqrt
	opFpop
	opFucomi

	// Moves of floats and vectors.
	opMovaps
	opLoadss
	opStoress
	opLoadsd
	opStoresd
	opLoadups
	opStoreups
	opMergess
	opMergesd
	opMovdIn
	opMovqIn
	opMovdOut
	opMovqOut
	opPinsrw
	opPextrw
	opMovmskps
	opMovmskpd
	opPmovmskb
	opMaskmov

	// Arithmetic on floats. Each comes for ss, sd, ps and pd, in that order.
	opAddss
	opAddsd
	opAddps
	opAddpd
	opSubss
	opSubsd
	opSubps
	opSubpd
	opMulss
	opMulsd
	opMulps
	opMulpd
	opDivss
	opDivsd
	opDivps
	opDivpd
	opMinss
	opMinsd
	opMinps
	opMinpd
	opMaxss
	opMaxsd
	opMaxps
	opMaxpd
	opSqrtss
	opSqrtsd
	opSqrtps
	opSqrtpd
	opCmpss
	opCmpsd
	opCmpps
	opCmppd

	// More on floats.
	opRcpss
	opRcpps
	opRsqrtss
	opRsqrtps
	opUcomiss
	opUcomisd
	opComiss
	opComisd
	opCvtss2sd
	opCvtsd2ss
	opCvtps2pd
	opCvtpd2ps
	opCvtdq2ps
	opCvtps2dq
	opCvttps2dq
	opCvtdq2pd
	opCvtpd2dq
	opCvttpd2dq
	opCvtsi2ss
	opCvtsi2sd
	opCvttss2si
	opCvttsd2si
	opCvtss2si
	opCvtsd2si

	// Vectors of integers. Those with several widths come from the narrowest up.
	opAndps
	opAndnps
	opOrps
	opXorps
	opPaddb
	opPaddw
	opPaddd
	opPaddq
	opPsubb
	opPsubw
	opPsubd
	opPsubq
	opPaddusb
	opPaddusw
	opPaddsb
	opPaddsw
	opPsubusb
	opPsubusw
	opPsubsb
	opPsubsw
	opPcmpeqb
	opPcmpeqw
	opPcmpeqd
	opPcmpgtb
	opPcmpgtw
	opPcmpgtd
	opPavgb
	opPavgw
	opPminub
	opPmaxub
	opPminsw
	opPmaxsw
	opPmullw
	opPmulhw
	opPmulhuw
	opPmuludq
	opPmaddwd
	opPsadbw
	opPsllw
	opPslld
	opPsllq
	opPsrlw
	opPsrld
	opPsrlq
	opPsraw
	opPsrad
	opPunpcklbw
	opPunpcklwd
	opPunpckldq
	opPunpcklqdq
	opPunpckhbw
	opPunpckhwd
	opPunpckhdq
	opPunpckhqdq
	opPacksswb
	opPackssdw
	opPackuswb
	opPsllwImm
	opPslldImm
	opPsllqImm
	opPsrlwImm
	opPsrldImm
	opPsrlqImm
	opPsrawImm
	opPsradImm
	opPslldqImm
	opPsrldqImm
	opPshufd
	opPshuflw
	opPshufhw
	opShufps

	// Pseudo-instructions, which the emitter expands.
	opClear   // zeroes Def, an SSE register
	opPICBase // sets Def to the PIC base of x86-32
	opReturn
	opTailJump   // to a global, or else to its CalleeReg
	opCallSite   // the call before unwinds to its Label, with its Action
	opGrowStack  // moves rsp below the address Use[0], with stack probes
	opTLSAddress // of its Global, in rax
	opSetjmp     // with the buffer in rdi and the result in rax
	opAsm        // its Snippet

	numOps
	firstPseudo = opClear
)

// isBasicALU reports whether op is add, or, and, sub or xor, with a register as its destination.
func isBasicALU(op mir.Op) bool { return op >= opAdd && op <= opXorImm }

// immediateForm is the variant of an integer operation that takes an immediate for its second operand.
func immediateForm(op mir.Op) mir.Op { return op + 1 }
