#include "textflag.h"

// A frame pointer points at the caller's, and the return address follows that.
TEXT ·capture(SB), NOSPLIT|NOFRAME, $0-16
	MOVD   addresses+0(FP), R0
	MOVD   R29, R1
	MOVD.P R30, 8(R0)
	MOVD   depth+8(FP), R2
	SUB    $1, R2
	MOVD   $(1<<24), R5

next:
	LDP    (R1), (R3, R4)
	MOVD.P R4, 8(R0)
	SUB    R1, R3, R4
	MOVD   R3, R1
	CMP    R5, R4
	BHI    done
	SUB    $1, R2
	CBNZ   R2, next

done:
	RET
