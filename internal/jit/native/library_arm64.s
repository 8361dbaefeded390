#include "textflag.h"

// These are C functions. They run on the stack of their caller.

DATA ·memoryRoutines+0(SB)/8, $memmove<>(SB)
DATA ·memoryRoutines+8(SB)/8, $memset<>(SB)
DATA ·memoryRoutines+16(SB)/8, $memcmp<>(SB)
GLOBL ·memoryRoutines(SB), RODATA, $24

// memmove copies R2 bytes from R1 to R0.
TEXT memmove<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVD R0, R3
	SUB  R1, R0, R4
	CMP  R2, R4
	BLO  backward

forwardPairs:
	CMP   $16, R2
	BLO   forwardBytes
	LDP.P 16(R1), (R4, R5)
	STP.P (R4, R5), 16(R3)
	SUB   $16, R2
	B     forwardPairs

forwardBytes:
	CBZ     R2, done
	MOVBU.P 1(R1), R4
	MOVB.P  R4, 1(R3)
	SUB     $1, R2
	B       forwardBytes

backward:
	ADD R2, R1
	ADD R2, R3

backwardPairs:
	CMP   $16, R2
	BLO   backwardBytes
	LDP.W -16(R1), (R4, R5)
	STP.W (R4, R5), -16(R3)
	SUB   $16, R2
	B     backwardPairs

backwardBytes:
	CBZ     R2, done
	MOVBU.W -1(R1), R4
	MOVB.W  R4, -1(R3)
	SUB     $1, R2
	B       backwardBytes

done:
	RET

// memset fills R2 bytes at R0 with the low byte of R1.
TEXT memset<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVD R0, R3
	AND  $0xff, R1
	MOVD $0x0101010101010101, R4
	MUL  R4, R1

pairs:
	CMP   $16, R2
	BLO   bytes
	STP.P (R1, R1), 16(R3)
	SUB   $16, R2
	B     pairs

bytes:
	CBZ    R2, done
	MOVB.P R1, 1(R3)
	SUB    $1, R2
	B      bytes

done:
	RET

// memcmp compares R2 bytes at R0 and R1.
TEXT memcmp<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVD R0, R3
	MOVD ZR, R0

words:
	CMP  $8, R2
	BLO  bytes
	MOVD (R3), R4
	MOVD (R1), R5
	CMP  R4, R5
	BNE  bytes
	ADD  $8, R3
	ADD  $8, R1
	SUB  $8, R2
	B    words

bytes:
	CBZ     R2, done
	MOVBU.P 1(R3), R4
	MOVBU.P 1(R1), R5
	SUB     $1, R2
	SUB     R5, R4, R0
	CBZ     R0, bytes

done:
	RET
