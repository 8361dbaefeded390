#include "textflag.h"

// func synchronizeCaches(start, end uintptr)
// CTR_EL0 has the log2 of the words in the shortest line of the data caches, from bit 16, and of the instruction caches.
TEXT ·synchronizeCaches(SB), NOSPLIT, $0-16
	MOVD start+0(FP), R1
	MOVD end+8(FP), R2
	MRS  CTR_EL0, R3
	MOVD $4, R4
	UBFX $16, R3, $4, R5
	LSL  R5, R4, R5
	NEG  R5, R0
	AND  R1, R0

clean:
	DC  CVAU, R0
	ADD R5, R0
	CMP R2, R0
	BLO clean
	DSB $11 // ISH
	AND $15, R3, R5
	LSL R5, R4, R5
	NEG R5, R0
	AND R1, R0

invalidate:
	WORD $0xd50b7520 // IC IVAU, R0
	ADD  R5, R0
	CMP  R2, R0
	BLO  invalidate
	DSB  $11
	ISB  $15
	RET
