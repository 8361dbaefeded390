// Command isa generates package x86's operations and tables from the description of the instructions, which is the
// text files beside it. Run it with "go generate ./translator/internal/x86".
//
// A row describes one operation:
//
//	pmaddwd   Vx,Hx,Wx   66.0FF5   base,avx,avx2   pure folds commutes : sse2.pmadd.wd avx2.pmadd.wd
//
// The first column is the mnemonic, which also names the constant, or else Name:mnemonic.
//
// The operands are in Intel's order, and in the notation of the opcode map in its manual. A capital gives the field:
//
//	G, V   ModRM's reg field: a general register, or a vector register
//	E, W   ModRM's r/m field: such a register, or memory
//	R, U   likewise, but only a register
//	M, X   only memory; X has a vector of indices
//	B, H   VEX's vvvv field. Without VEX, that operand is tied to the destination
//	L      a register in the immediate
//	O      a register in the opcode
//	T      an x87 register in the r/m field, beside the top of the stack
//	I, J   an immediate, or a branch's target
//
// The rest gives the width, and after a slash that in memory if it differs:
//
//	b, w, d, q, dq, qq   1, 2, 4, 8, 16 or 32 bytes
//	y, v, bv             the instruction's Size: 4 or 8; also 2; also 1
//	x                    16 bytes, or 32 if Size is 32
//	h, f, e              a half, a fourth or an eighth of that
//	z, zb                an immediate of Size, up to 4 bytes; or also one sign-extended byte
//
// The encoding is prefixes, W for REX.W or VEX.W, V1 for VEX.W alone, the opcode, and its extension after a slash.
//
// The forms are LLVM's names for the features that the legacy, VEX.128 and VEX.256 encodings need. A dash or nothing
// means that there is no such form, and "base" that every processor has it.
//
// Then come the traits of package mir and a quirk of package x86, if any. "folds" lets a load become the r/m operand.
//
// After a colon, which may also start a line of its own, are the intrinsics that follow "llvm.x86.". Braces list
// alternatives, as in a shell. Unless =shape says otherwise, the arguments are the operands that are read, in order.
//
// Comments are copied to the constants. The order of the rows matters: passes test for ranges of operations, and reach
// a variant by adding to its first form.
package main

import (
	"embed"
	"log"
	"os"
)

//go:embed *.txt
var description embed.FS

// parts is the files of the description, in the order of their operations.
var parts = []string{"integer.txt", "system.txt", "moves.txt", "float.txt", "vector.txt", "pseudo.txt"}

func main() {
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for name, source := range files {
		if err := os.WriteFile(name, source, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
