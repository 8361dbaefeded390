// Package arm32 is the back end for ARMv7-A with hard float: little-endian, with the AAPCS, on Linux.
//
// # The machine
//
// It has 16 general registers, of which the last three are the stack pointer, the link register and the program
// counter. Every instruction of the ARM set has 32 bits, and may depend on the flags. The second operand of most is a
// register that is shifted, or eight bits that are rotated. A shift by a register takes its count from the low byte,
// and not modulo the width. Division, fused products and NEON are optional.
//
// Integers may be at any address, but floats must be aligned. Memory is weakly ordered, and atomics are loops of
// exclusive accesses between barriers.
//
// # Values
//
//   - An integer fills the low bits of a general register, and the bits above are undefined. An i1 is 0 or 1.
//   - Each of the 16 registers for doubles is also two for floats. A float is kept in the lower half, so that no
//     register is part of another. Only calls use the upper halves: see halves.go.
//   - With NEON, a vector is in one of q8 to q15, which no float shares. Only calls and inline asm use the lower ones.
//     Without it, vectors are scalars. An i64 is two words.
//   - ip belongs to the emitter, and lr, d8 and q15 are the allocators' scratch registers.
//
// All code but inline asm is ARM, even for a function that asks for Thumb. The two call each other freely. It is
// position-independent: the distance to a global is a literal after the function, as references.go says.
//
// # The files
//
// Package risc has all that other load-store machines need too. These files are tables:
//
//	arm32.go, registers.go   the target, its registers and conditions
//	ops.go, encodings.go     the operations, and how each is encoded
//	neon_encodings.go        those of NEON, with neon_intrinsics.go for what only an intrinsic asks for
//	relocations.go           the object's ABI, and how data name a symbol
//	legal.go                 the IR that the selector accepts
//
// The rest is code. backend.go ties the passes together:
//
//	selector.go, select_*    instruction selection, a file for each family of operations
//	abi.go, halves.go        where arguments and results go
//	asm.go                   the syntax of inline asm
//	combine.go               folding of shifts, extensions and products, before register allocation
//	emitter.go, pseudo.go    moves, the frame, and the expansion of pseudo-instructions
//	unwind.go                the instructions for the unwinder
//	assembler.go             instructions to bytes, with references.go for labels and symbols
//	printer.go               assembly text
//	neon_assembler.go        both of those, for NEON
package arm32
