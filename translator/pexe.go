package translator

import (
	"errors"

	"example.com/sz/translator/internal/pexe"
)

// PexeText gives a finalized PNaCl program as LLVM text for i686 Linux, which LLVM 14 to 22 read.
// Its symbols are those that Translate gives the same program.
func PexeText(program []byte) ([]byte, error) { return PexeTextFor(program, pexe.Triple) }

// PexeTextFor is PexeText for the triple of any target that a pexe suits: x86-32, ARM32 or MIPS32.
func PexeTextFor(program []byte, triple string) ([]byte, error) {
	if !pexe.IsPexe(program) {
		return nil, errors.New("not a finalized pexe, which starts with PEXE; pnacl-finalize makes one")
	}
	return pexe.Text(program, triple)
}
