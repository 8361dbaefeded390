package mips32

import "example.com/sz/translator/internal/risc"

// The operations. encodings.go says where each has its operands.
const (
	opAddu = risc.FirstTargetOp + iota
	opSubu
	opAnd
	opOr
	opXor
	opNor
	opSlt
	opSltu
	opMul
	opSllv
	opSrlv
	opSrav
	opRotrv
	opAddiu
	opAndi
	opOri
	opXori
	opSlti
	opSltiu
	opLui
	opSll
	opSrl
	opSra
	opRotr
	opExt // has its position in Imm, and its width in Scale
	opSeb
	opSeh
	opWsbh
	opClz
	// These replace Use[0] by Use[1] if Use[2] is zero, or is not.
	opMovz
	opMovn
	// These do so if the latest comparison of floats is false, or true.
	opMovf
	opMovt
	opIns // puts the low bits of Use[1] into Use[0], as opExt takes them out

	// Floats, of Size bytes.
	opFadd
	opFsub
	opFmul
	opFdiv
	opFmadd // Use[0]*Use[1] + Use[2], rounded twice
	opFmsub
	opFsqrt
	opFneg
	opFmov
	opFmovz
	opFmovn
	opFmovf
	opFmovt
	opFcmp // has its condition in Imm
	opTruncate
	opToSingle
	opToDouble
	opWordToSingle
	opWordToDouble
	opMfc1
	opMfhc1
	opMtc1
	opMthc1
	opCfc1

	// Accesses of Size bytes. The left and the right one are the two halves of an unaligned word.
	opLoad
	opLoadSigned
	opLoadLeft
	opLoadRight
	opStoreLeft
	opStoreRight
	opLoadLinked
	opStoreConditional
	opLoadFloat
	opStore
	opStoreFloat

	opMult
	opMultu
	opDiv
	opDivu
	opMfhi
	opMflo
	opTrapIfZero
	opSync
	opPref
	opRdhwr
	opBreak
	opTrap
	opNop
	opNal
	opJr
	opJalr

	// Pseudo-instructions.
	opField         // its risc.Field of Use[0]
	opFloatConstant // Imm64
	opHigh          // hi, after the operation that it has Wrapped
	opLow           // likewise lo
	opThreadPointer // in $v1, where the kernel emulates it fastest
	opModifyLoop    // applies the operation that it has Wrapped, or else stores Use[2], at the address Use[1]
	opSwapLoop      // stores Use[2] at the address Use[1], if Use[0] is there
	numOps

	firstPseudo = opField
)
