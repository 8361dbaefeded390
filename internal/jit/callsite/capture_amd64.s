#include "go_asm.h"
#include "textflag.h"

// A frame pointer points at the caller's, and the return address follows that.
TEXT ·Capture(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ s+0(FP), DI
	MOVQ BP, SI
	MOVQ (SP), AX
	MOVQ AX, (DI)
	MOVQ $(const_depth-1), CX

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
