#include "textflag.h"

DATA __jit_debug_descriptor+0(SB)/4, $1 // the version
GLOBL __jit_debug_descriptor(SB), NOPTR, $24

DATA ·gdbInterface+0(SB)/8, $__jit_debug_descriptor(SB)
GLOBL ·gdbInterface(SB), RODATA, $8

TEXT __jit_debug_register_code(SB), NOSPLIT|NOFRAME, $0-0
	RET

// func notifyGDB()
TEXT ·notifyGDB(SB), NOSPLIT|NOFRAME, $0-0
	JMP __jit_debug_register_code(SB)
