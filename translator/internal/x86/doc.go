// Package x86 is the back end for x86-64 and x86-32, with SSE2 and the extensions that each function has. Both use
// the names of x86-64's registers here.
//
// # The machine
//
// x86-64 has 16 general registers and 16 SSE registers; x86-32 has 8 of each. Most instructions have
// two addresses: the result overwrites the first operand. One operand, "r/m", may be in memory at
// base + index<<scale + displacement. Arithmetic sets the flags, and jcc, setcc and cmovcc read them.
// A few instructions need fixed registers: a shift takes its count in cl, and a division uses rax and
// rdx. Writing 32 bits of a general register clears its upper half; writing 8 or 16 bits does not.
//
// An instruction is 1 to 15 bytes, and only the opcode is always there:
//
//	prefixes  REX  opcode  ModRM  SIB  displacement  immediate
//
// ModRM names a register and the r/m operand, and SIB adds an index to an address. REX, on x86-64
// only, selects 64-bit operands and the upper eight registers.
//
// AVX encodes each SSE instruction anew, with the VEX prefix. That names a third register, so the result need not
// overwrite an operand; it allows unaligned memory; and it widens most operations to the 256 bits of a ymm register,
// whose low half is the xmm register. One operation serves for all three forms.
//
// # Values
//
//   - An integer fills the low bits of a general register, and the bits above are undefined. So a
//     truncation is free, and arithmetic on i8 and i16 uses 32-bit instructions. An i1 is a byte
//     that is 0 or 1.
//   - Floats and vectors are in SSE registers, but for x86_fp80, which is in those of the x87: see x87.go.
//   - A "word" is as wide as a pointer, except for vector lanes and operand kinds, where it has Intel's
//     meaning of 16 bits.
//
// Code is position-independent. What another shared object may define is reached through the
// global offset table (GOT).
//
// # The files
//
// The description of the targets:
//
//	x86.go, arch.go        the two targets, and how they differ
//	registers.go           registers, condition codes and addressing modes
//	isa/*.txt              each operation's operands, encodings, features, traits and intrinsics
//	encoding.go            the types of the tables, with intrinsic.go
//	ops.go                 the operations, generated from isa, as encodings.go and intrinsics.go are
//	legal*.go              the IR that the selector accepts
//	abi.go, abi32.go       where arguments and results go
//
// The passes, in order:
//
//	selector.go, select_*  instruction selection under package lower, a file for each family of operations
//	asm_*                  inline asm, starting at asm_select.go
//	combine.go             folding of loads and other instructions, before register allocation
//	tidy.go                peepholes, after register allocation
//	upper_halves.go        vzeroupper, and the size of copies
//	emitter.go, pseudo.go  the walk over allocated code, and the expansion of pseudo-instructions
//	frame*.go              frame layout, prologue and epilogue, and call frame information
//	assembler*.go          instructions to bytes, with relocations.go and low_bytes.go
//	relax.go               the two forms of a branch, for package codebuf
//	sandbox.go             what Native Client's sandbox changes
//	printer.go             assembly text
package x86
