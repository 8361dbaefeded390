package mips32

import (
	"strconv"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// The registers have their DWARF numbers, whose low five bits name them in an instruction.
const (
	zeroReg mir.Reg = 0
	at      mir.Reg = 1
	v0, v1          = at + 1, at + 2
	a0              = v1 + 1
	t0              = a0 + 4
	t7      mir.Reg = 15
	s0      mir.Reg = 16
	t8, t9          = s0 + 8, s0 + 9
	gp      mir.Reg = 28
	sp, fp          = gp + 1, gp + 2
	ra      mir.Reg = 31
	f0      mir.Reg = 32
	f12             = f0 + 12

	// The allocators have a scratch register of each kind, and one more for a branch on two registers.
	moveScratch, branchScratch = t8, t7
	floatScratch               = f0 + 18
	// These are the operands of risc.CopyBlocks.
	copyTo, copyFrom = t0 + 4, t0 + 5
	copyCount        = t0 + 6
)

const (
	allFloats mir.RegSet = 0x55555555 << f0
	// plainGeneral is the general registers that have no special job: $v0 to $t8.
	plainGeneral mir.RegSet = 1<<t9 - 1<<v0
	calleeSaved             = 0xff<<s0 | allFloats&^(1<<(f0+20)-1)
	callerSaved             = (plainGeneral | allFloats) &^ calleeSaved
	// argumentRegs is those of C's convention.
	argumentRegs mir.RegSet = 0xf<<a0 | 5<<f12
	allScratch   mir.RegSet = 1<<at | 1<<t9 | 1<<moveScratch | 1<<branchScratch | 1<<floatScratch
)

func number(r mir.Reg) uint32 { return uint32(r) & 31 }

func isFloat(r mir.Reg) bool { return r >= f0 }

var generalNames = [f0]string{
	"zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7",
	"s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra",
}

func regName(r mir.Reg) string {
	if isFloat(r) {
		return "$f" + strconv.Itoa(int(number(r)))
	}
	return "$" + generalNames[r]
}

// A condition is what a branch tests.
type condition = mir.Cond

const (
	// These are for risc.BranchOnRegister. All but the first two compare with zero.
	ifEqual condition = iota
	ifNotEqual
	ifNotPositive
	ifPositive
	ifNegative
	ifNotNegative
	// These are for risc.Branch, on the bit that a comparison of floats sets.
	ifFalse
	ifTrue
)

// The addressing modes of this target. Each names a Global.
const (
	atTLSIndex       = risc.FirstTargetMode + iota // the argument of __tls_get_addr, in the GOT
	atTLSOffset                                    // its offset from the thread pointer, which the GOT has
	atFixedTLSOffset                               // that offset, which the linker knows
)
