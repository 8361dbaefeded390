#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

DATA ·addresses+0(SB)/8, $fromGo<>(SB)
DATA ·addresses+8(SB)/8, $toGo<>(SB)
DATA ·addresses+16(SB)/8, $onSignal<>(SB)
GLOBL ·addresses(SB), RODATA, $24

// CONTROL turns an address on a stack into that of its control block.
#define CONTROL(r) \
	ORR $(const_slotBytes-1), r; \
	SUB $(const_controlBytes-1), r

// LEAVE returns from switchStack. A C function may have had another value in g.
#define LEAVE(c) \
	MOVD control_goSP(c), R10; \
	MOVD R10, RSP; \
	MOVD control_goFP(c), R29; \
	MOVD control_goLR(c), R30; \
	MOVD control_goG(c), g; \
	RET

// These apply macros to each pair of registers and its offset from R9, which is a control or registers.
#define EACH_ARGUMENT(ints, floats, at) \
	ints(R0, R1, 0); ints(R2, R3, 16); ints(R4, R5, 32); ints(R6, R7, 48); \
	floats(F0, F1, at); floats(F2, F3, at+16); floats(F4, F5, at+32); floats(F6, F7, at+48)

#define EACH_CALLEE_SAVED(ints, floats, at) \
	ints(R19, R20, at); ints(R21, R22, at+16); ints(R23, R24, at+32); \
	ints(R25, R26, at+48); ints(R27, g, at+64); ints(R29, R30, at+80); \
	floats(F8, F9, at+96); floats(F10, F11, at+112); floats(F12, F13, at+128); floats(F14, F15, at+144)

#define LOAD_INTS(a, b, at) LDP (at)(R9), (a, b)
#define SAVE_INTS(a, b, at) STP (a, b), (at)(R9)
#define LOAD_FLOATS(a, b, at) FLDPD (at)(R9), (a, b)
#define SAVE_FLOATS(a, b, at) FSTPD (a, b), (at)(R9)

// func switchStack(c *control)
TEXT ·switchStack(SB), NOSPLIT|NOFRAME, $0-8
	MOVD c+0(FP), R9
	MOVD RSP, R10
	MOVD R10, control_goSP(R9)
	MOVD R29, control_goFP(R9)
	MOVD R30, control_goLR(R9)
	MOVD g, control_goG(R9)
	MOVD control_sp(R9), R10
	MOVD R10, RSP
	ISB  $15 // another core may have written the code
	MOVD control_entry(R9), R16
	CBZ  R16, resume
	EACH_ARGUMENT(LOAD_INTS, LOAD_FLOATS, control_floats)
	MOVD  R9, R19
	CALL  (R16)
	MOVD  R0, control_ints(R19)
	FMOVD F0, control_floats(R19)
	MOVD  $const_returned, R10
	MOVD  R10, control_stop(R19)
	LEAVE(R19)

resume:
	EACH_CALLEE_SAVED(LOAD_INTS, LOAD_FLOATS, control_saved)
	MOVD  control_ints(R9), R0
	FMOVD control_floats(R9), F0
	RET   // from toGo

// toGo is a C function that suspends its caller. R17 is the *Callback.
TEXT toGo<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVD RSP, R10
	MOVD R10, R9
	CONTROL(R9)
	EACH_ARGUMENT(SAVE_INTS, SAVE_FLOATS, control_floats)
	EACH_CALLEE_SAVED(SAVE_INTS, SAVE_FLOATS, control_saved)
	MOVD R10, control_sp(R9)
	MOVD R17, control_callback(R9)
	MOVD $const_called, R10
	MOVD R10, control_stop(R9)
	LEAVE(R9)

// Fields of the kernel's siginfo and ucontext.
#define SI_CODE 8
#define SI_ADDR 16
#define UC_R9 256
#define UC_SP 432
#define UC_PC 440

// onSignal is a signal handler. After a fault on one of our stacks, it has the thread continue at afterFault.
TEXT onSignal<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVWU R0, R0
	MOVW  SI_CODE(R1), R9
	CMP   $0, R9
	BLE   forward // sent by a process
	MOVD  UC_SP(R2), R9
	LSR   $const_addressBits, R9, R10
	CBNZ  R10, forward
	LSR   $const_slotShift, R9, R10
	LSR   $5, R10, R11
	MOVD  $·stackSlots(SB), R12
	MOVWU (R12)(R11<<2), R11
	LSRW  R10, R11, R11
	TBZ   $0, R11, forward
	CONTROL(R9)
	MOVD  R0, control_stop(R9)
	MOVD  SI_ADDR(R1), R10
	MOVD  R10, control_address(R9)
	MOVD  UC_PC(R2), R10
	MOVD  R10, control_pc(R9)
	MOVD  R9, UC_R9(R2)
	MOVD  $afterFault<>(SB), R10
	MOVD  R10, UC_PC(R2)
	RET

forward:
	MOVD $·nextHandlers(SB), R9
	MOVD (R9)(R0<<3), R16
	JMP  (R16)

TEXT afterFault<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	LEAVE(R9)

// The frame of fromGo: the arguments and results of callBinding, and then what it needs itself.
#define POINTERS 24
#define WORD_RESULT 96
#define ERROR_RESULT 112
#define HAS_INT_RESULT 128
#define REGISTERS 136

#define MASK_POINTER(r, at) \
	MOVD (binding_pointerMasks+at)(R26), R10; \
	AND  R10, r; \
	MOVD r, (POINTERS+at)(RSP)

#define MASK_POINTERS(a, b, at) MASK_POINTER(a, at); MASK_POINTER(b, at+8)
#define IGNORE(a, b, at)

// fromGo is the code of a binding, and is called by Go's internal ABI: see cmd/compile/abi-internal.md.
TEXT fromGo<>(SB), NOSPLIT|WRAPPER, $264-0
	NO_LOCAL_POINTERS
	ADD   $REGISTERS, RSP, R9
	EACH_ARGUMENT(SAVE_INTS, SAVE_FLOATS, registers_floats)
	MOVD  R8, 64(R9)
	EACH_ARGUMENT(MASK_POINTERS, IGNORE, 0)
	MASK_POINTER(R8, 64)
	MOVD  R26, 8(RSP)
	MOVD  R9, 16(RSP)
	MOVBU binding_hasIntResult(R26), R10
	MOVB  R10, HAS_INT_RESULT(RSP)
	CALL  ·callBinding(SB)
	FMOVD WORD_RESULT(RSP), F0
	LDP   ERROR_RESULT(RSP), (R0, R1)
	MOVBU HAS_INT_RESULT(RSP), R10
	CBZ   R10, done
	MOVD  R1, R2
	MOVD  R0, R1
	MOVD  WORD_RESULT(RSP), R0

done:
	RET

// func callClosure(closure unsafe.Pointer, args *registers, returnsPointer bool) unsafe.Pointer
// The frame is for the callee to spill its arguments.
TEXT ·callClosure(SB), WRAPPER, $136-32
	NO_LOCAL_POINTERS
	MOVD  closure+0(FP), R26
	MOVD  args+8(FP), R9
	EACH_ARGUMENT(LOAD_INTS, LOAD_FLOATS, registers_floats)
	MOVD  64(R9), R8
	MOVD  (R26), R16
	CALL  (R16)
	MOVD  args+8(FP), R9
	MOVD  R0, registers_ints(R9)
	FMOVD F0, registers_floats(R9)
	MOVBU returnsPointer+16(FP), R10
	NEG   R10, R10
	AND   R10, R0
	MOVD  R0, ret+24(FP)
	RET
