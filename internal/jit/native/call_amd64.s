#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

DATA ·addresses+0(SB)/8, $fromGo<>(SB)
DATA ·addresses+8(SB)/8, $toGo<>(SB)
DATA ·addresses+16(SB)/8, $onSignal<>(SB)
GLOBL ·addresses(SB), RODATA, $24

// CONTROL turns an address on a stack into that of its control block.
#define CONTROL(r) \
	ORQ  $(const_slotBytes-1), r; \
	SUBQ $(const_controlBytes-1), r

// LEAVE returns from switchStack.
#define LEAVE(c) \
	MOVQ control_goSP(c), SP; \
	MOVQ control_goFP(c), BP; \
	RET

// EACH_C_ARGUMENT and EACH_GO_ARGUMENT apply a macro to each register and its offset in a control, or in registers.
#define EACH_FLOAT(do, at) \
	do(X0, at+0); do(X1, at+8); do(X2, at+16); do(X3, at+24); \
	do(X4, at+32); do(X5, at+40); do(X6, at+48); do(X7, at+56)

#define EACH_C_ARGUMENT(do) \
	do(DI, 0); do(SI, 8); do(DX, 16); do(CX, 24); do(R8, 32); do(R9, 40); \
	EACH_FLOAT(do, control_floats)

#define EACH_CALLEE_SAVED(do) \
	do(BP, control_saved); do(BX, control_saved+8); do(R12, control_saved+16); \
	do(R13, control_saved+24); do(R14, control_saved+32); do(R15, control_saved+40)

#define EACH_GO_INT(do) \
	do(AX, 0); do(BX, 8); do(CX, 16); do(DI, 24); do(SI, 32); do(R8, 40); do(R9, 48); do(R10, 56); do(R11, 64)

#define EACH_GO_ARGUMENT(do) \
	EACH_GO_INT(do); \
	EACH_FLOAT(do, registers_floats)

#define LOAD_CONTROL(r, at) MOVQ (at)(AX), r
#define SAVE_CONTROL(r, at) MOVQ r, (at)(AX)
#define LOAD_REGISTER(r, at) MOVQ (at)(R12), r
#define SAVE_REGISTER(r, at) MOVQ r, (at)(R12)

// func switchStack(c *control)
TEXT ·switchStack(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ  c+0(FP), AX
	MOVQ  SP, control_goSP(AX)
	MOVQ  BP, control_goFP(AX)
	MOVQ  control_sp(AX), SP
	MOVQ  control_entry(AX), R11
	TESTQ R11, R11
	JZ    resume
	EACH_C_ARGUMENT(LOAD_CONTROL)
	MOVQ  AX, BX
	CALL  R11
	MOVQ  AX, control_ints(BX)
	MOVQ  X0, control_floats(BX)
	MOVQ  $const_returned, control_stop(BX)
	LEAVE(BX)

resume:
	EACH_CALLEE_SAVED(LOAD_CONTROL)
	MOVQ control_floats(AX), X0
	MOVQ control_ints(AX), AX
	RET  // from toGo

// toGo is a C function that suspends its caller. R11 is the *Callback.
TEXT toGo<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVQ SP, AX
	CONTROL(AX)
	EACH_C_ARGUMENT(SAVE_CONTROL)
	EACH_CALLEE_SAVED(SAVE_CONTROL)
	MOVQ SP, control_sp(AX)
	MOVQ R11, control_callback(AX)
	MOVQ $const_called, control_stop(AX)
	LEAVE(AX)

// Fields of the kernel's siginfo and ucontext.
#define SI_CODE 8
#define SI_ADDR 16
#define UC_RAX 144
#define UC_RSP 160
#define UC_RIP 168

// onSignal is a signal handler. After a fault on one of our stacks, it has the thread continue at afterFault.
TEXT onSignal<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	CMPL  SI_CODE(SI), $0
	JLE   forward // sent by a process
	MOVQ  UC_RSP(DX), AX
	MOVQ  AX, CX
	SHRQ  $const_slotShift, CX
	CMPQ  CX, $(1<<(const_addressBits-const_slotShift))
	JAE   forward
	LEAQ  ·stackSlots(SB), R8
	BTL   CX, (R8)
	JCC   forward
	CONTROL(AX)
	MOVL  DI, DI
	MOVQ  DI, control_stop(AX)
	MOVQ  SI_ADDR(SI), CX
	MOVQ  CX, control_address(AX)
	MOVQ  UC_RIP(DX), CX
	MOVQ  CX, control_pc(AX)
	MOVQ  AX, UC_RAX(DX)
	LEAQ  afterFault<>(SB), CX
	MOVQ  CX, UC_RIP(DX)
	RET

forward:
	MOVL DI, AX
	LEAQ ·nextHandlers(SB), CX
	MOVQ (CX)(AX*8), AX
	JMP  AX

TEXT afterFault<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVQ BP, control_saved(AX)
	CLD
	LEAVE(AX)

// The frame of fromGo: the arguments and results of callBinding, and then what it needs itself.
#define POINTERS 16
#define WORD_RESULT 88
#define ERROR_RESULT 104
#define HAS_INT_RESULT 120
#define REGISTERS 128

#define MASK_POINTER(r, at) \
	ANDQ (binding_pointerMasks+at)(DX), r; \
	MOVQ r, (POINTERS+at)(SP)

// fromGo is the code of a binding, and is called by Go's internal ABI: see cmd/compile/abi-internal.md.
TEXT fromGo<>(SB), NOSPLIT|WRAPPER, $264-0
	NO_LOCAL_POINTERS
	LEAQ REGISTERS(SP), R12
	EACH_GO_ARGUMENT(SAVE_REGISTER)
	EACH_GO_INT(MASK_POINTER)
	MOVQ DX, 0(SP)
	MOVQ R12, 8(SP)
	MOVB binding_hasIntResult(DX), AX
	MOVB AX, HAS_INT_RESULT(SP)
	CALL ·callBinding(SB)
	MOVQ WORD_RESULT(SP), X0
	MOVQ ERROR_RESULT(SP), AX
	MOVQ (ERROR_RESULT+8)(SP), BX
	CMPB HAS_INT_RESULT(SP), $0
	JEQ  done
	MOVQ BX, CX
	MOVQ AX, BX
	MOVQ WORD_RESULT(SP), AX

done:
	RET

// func callClosure(closure unsafe.Pointer, args *registers, returnsPointer bool) unsafe.Pointer
// The frame is for the callee to spill its arguments.
TEXT ·callClosure(SB), WRAPPER, $136-32
	NO_LOCAL_POINTERS
	MOVQ    closure+0(FP), DX
	MOVQ    args+8(FP), R12
	EACH_GO_ARGUMENT(LOAD_REGISTER)
	MOVQ    (DX), R12
	CALL    R12
	MOVQ    args+8(FP), R12
	MOVQ    AX, registers_ints(R12)
	MOVQ    X0, registers_floats(R12)
	MOVBQZX returnsPointer+16(FP), CX
	NEGQ    CX
	ANDQ    CX, AX
	MOVQ    AX, ret+24(FP)
	RET
