// Package mips32 is the back end for MIPS32 release 2: little-endian, with the o32 ABI, on Linux.
//
// # The machine
//
// It has 32 general registers, of which the first is always zero. Every instruction has 32 bits and three addresses,
// and only loads and stores touch memory. An immediate or a displacement has 16 bits. There is no index, and an access
// must be aligned, but a pair of instructions reads or writes a word at any address.
//
// There are no flags for integers: a comparison writes 0 or 1 to a register, and a branch tests two registers for
// equality or one for its sign. A comparison of floats sets one bit. Products and quotients go to the registers hi
// and lo. The instruction after a branch, in its delay slot, runs before the branch takes effect.
//
// Memory is weakly ordered, and sync is the one fence. Atomics are loops of ll and sc, on whole words.
//
// # Values
//
//   - An integer fills the low bits of a general register, and the bits above are undefined. An i1 is 0 or 1.
//   - Floats use only the even registers, and reach the high word of a double with mfhc1 and mthc1. Such code runs
//     whether the registers have 32 or 64 bits, which is the ABI that Debian uses, FPXX.
//   - Vectors are scalars, and an i64 is two words: the legalizer sees to both.
//   - $at and $t9 belong to the emitter, and $gp to the global offset table (GOT).
//
// Code is position-independent. Nothing is addressed from the program counter, so a caller passes the callee's own
// address in $t9, and from that the callee finds the GOT. got.go has the rest.
//
// # The files
//
// Package risc has all that other load-store machines need too. These files are tables:
//
//	mips32.go, registers.go  the target, its registers and conditions
//	ops.go, encodings.go     the operations, and how each is encoded
//	relocations.go           the object's ABI, and how an instruction names a symbol
//	legal.go                 the IR that the selector accepts
//
// The rest is code. backend.go ties the passes together:
//
//	selector.go, select_*    instruction selection, a file for each family of operations
//	abi.go, asm.go           where arguments and results go, and the syntax of inline asm
//	combine.go               folding of extensions, products and addresses, before register allocation
//	emitter.go, pseudo.go    moves, the growth of the stack, and the expansion of pseudo-instructions
//	got.go                   addresses of globals, calls, and the upkeep of $gp
//	assembler.go             instructions to bytes, with branches.go for labels and delay.go for delay slots
//	printer.go               assembly text
package mips32
