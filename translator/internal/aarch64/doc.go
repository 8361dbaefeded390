// Package aarch64 is the back end for 64-bit Arm: Armv8.0-A with NEON, on Linux.
//
// # The machine
//
// It has 31 general registers, x0 to x30, whose low halves are w0 to w30. The number 31 means the stack pointer in
// addresses and in additions of an immediate, and elsewhere a register that is always zero. Writing a w register
// clears the upper half. A call leaves its return address in x30. The 32 vector registers also hold scalar floats.
//
// Every instruction has 32 bits and three addresses, and only loads and stores touch memory. So immediates are
// short: 12 bits for an addition or a displacement, and a repeating run of ones for logic. The second operand of
// most integer instructions may be shifted or extended for free. Only comparisons set the flags, and a branch can
// also test a register for zero, or one of its bits.
//
// Memory is weakly ordered: atomics need the instructions that acquire and release.
//
// # Values
//
//   - An integer fills the low bits of a general register, and the bits above are undefined. An i1 is a w register
//     that is 0 or 1.
//   - A call keeps only the low halves of v8 to v15. So floats may be there, and vectors never are.
//   - x16 and x17 belong to the emitter, for offsets and constants that fit no instruction. x18 is the platform's.
//
// Code is position-independent. A global is found from its page of 4 KiB, or through the global offset table (GOT).
//
// # The files
//
// Package risc has all that other load-store machines need too. These files are tables:
//
//	aarch64.go, registers.go  the target, its registers, conditions and addressing modes
//	ops.go, encodings.go      the operations, and how each is encoded; intrinsics.go has those of arm_neon.h
//	forms.go, relocations.go  the operands of each form of instruction, and of those that name a label or a symbol
//	legal.go, equivalents.go  the IR that the selector accepts, and the instruction for each operation
//
// The rest is code. backend.go ties the passes together:
//
//	selector.go, select_*     instruction selection, a file for each family of operations
//	abi.go, asm.go            where arguments and results go, and the syntax of inline asm
//	combine.go                folding of shifts, extensions and products, before register allocation
//	emitter.go, pseudo.go     moves, the growth of the stack, and the expansion of pseudo-instructions
//	assembler.go              instructions to bytes, with references.go for labels and immediates.go for constants
//	printer.go                assembly text
package aarch64
