#include "textflag.h"

// A frame pointer points at the caller's, and the return address follows that.
TEXT ·capture(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ addresses+0(FP), DI
	MOVQ BP, SI
	MOVQ (SP), AX
	MOVQ AX, (DI)
	MOVQ depth+8(FP), CX
	DECQ CX

next:
	ADDQ $8, DI
	MOVQ 8(SI), AX
	MOVQ AX, (DI)
	MOVQ SI, DX
	MOVQ (SI), SI
	MOVQ SI, AX
	SUBQ DX, AX
	CMPQ AX, $(1<<24)
	JHI  done
	DECQ CX
	JNE  next

done:
	RET
