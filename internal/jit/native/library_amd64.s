#include "textflag.h"

// These are C functions. They run on the stack of their caller.

DATA ·memoryRoutines+0(SB)/8, $memmove<>(SB)
DATA ·memoryRoutines+8(SB)/8, $memset<>(SB)
DATA ·memoryRoutines+16(SB)/8, $memcmp<>(SB)
GLOBL ·memoryRoutines(SB), RODATA, $24

// From this length on, a string instruction is faster than a loop.
#define LONG_STRING 1024

// memmove copies DX bytes from SI to DI. It loads both ends first, and stores them last.
TEXT memmove<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVQ  DI, AX
	CMPQ  DX, $16
	JB    below16
	MOVOU (SI), X0
	MOVOU -16(SI)(DX*1), X1
	LEAQ  -16(DX), R8
	MOVQ  DI, CX
	SUBQ  SI, CX
	CMPQ  CX, DX
	JB    backward
	NEGQ  CX
	CMPQ  CX, DX
	JB    forward
	CMPQ  DX, $LONG_STRING
	JB    forward
	MOVQ  DX, CX
	REP; MOVSB
	RET

forward:
	XORL CX, CX

forwardLoop:
	ADDQ  $16, CX
	CMPQ  CX, R8
	JAE   ends
	MOVOU (SI)(CX*1), X2
	MOVOU X2, (DI)(CX*1)
	JMP   forwardLoop

backward:
	SUBQ  $16, R8
	JLE   ends
	MOVOU (SI)(R8*1), X2
	MOVOU X2, (DI)(R8*1)
	JMP   backward

ends:
	MOVOU X0, (DI)
	MOVOU X1, -16(DI)(DX*1)
	RET

below16:
	CMPQ DX, $8
	JB   below8
	MOVQ (SI), CX
	MOVQ -8(SI)(DX*1), R8
	MOVQ CX, (DI)
	MOVQ R8, -8(DI)(DX*1)
	RET

below8:
	CMPQ DX, $4
	JB   below4
	MOVL (SI), CX
	MOVL -4(SI)(DX*1), R8
	MOVL CX, (DI)
	MOVL R8, -4(DI)(DX*1)
	RET

below4:
	TESTQ   DX, DX
	JZ      done
	MOVQ    DX, R9
	SHRQ    $1, R9
	MOVBLZX (SI), CX
	MOVBLZX (SI)(R9*1), R10
	MOVBLZX -1(SI)(DX*1), R8
	MOVB    CX, (DI)
	MOVB    R10, (DI)(R9*1)
	MOVB    R8, -1(DI)(DX*1)

done:
	RET

// memset fills DX bytes at DI with the low byte of SI.
TEXT memset<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVQ       DI, R8
	MOVBLZX    SI, AX
	CMPQ       DX, $16
	JB         bytes
	CMPQ       DX, $LONG_STRING
	JAE        long
	IMULL      $0x01010101, AX
	MOVQ       AX, X0
	PSHUFD     $0, X0, X0

vectors:
	MOVOU X0, -16(DI)(DX*1)
	SUBQ  $16, DX
	CMPQ  DX, $16
	JA    vectors
	MOVOU X0, (DI)
	JMP   done

long:
	MOVQ DX, CX
	REP; STOSB
	JMP  done

bytes:
	SUBQ $1, DX
	JB   done
	MOVB AX, (DI)(DX*1)
	JMP  bytes

done:
	MOVQ R8, AX
	RET

// memcmp compares DX bytes at DI and SI.
TEXT memcmp<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
words:
	CMPQ DX, $8
	JB   bytes
	MOVQ (DI), AX
	CMPQ AX, (SI)
	JNE  bytes
	ADDQ $8, DI
	ADDQ $8, SI
	SUBQ $8, DX
	JMP  words

bytes:
	XORL    AX, AX
	SUBQ    $1, DX
	JB      done
	MOVBLZX (DI), AX
	MOVBLZX (SI), CX
	INCQ    DI
	INCQ    SI
	SUBL    CX, AX
	JZ      bytes

done:
	RET
