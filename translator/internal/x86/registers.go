package x86

import (
	"strconv"

	"example.com/sz/translator/internal/mir"
)

// The registers, in the order of their hardware encodings.
const (
	rax mir.Reg = iota + 1
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15
	xmm0
	st0 = xmm0 + 16
)

const (
	allGeneral mir.RegSet = 0xffff << rax
	allSSE     mir.RegSet = 0xffff << xmm0
	// allX87 leaves out the eighth, which operations push into.
	allX87     mir.RegSet = 0x7f << st0
	x87Scratch            = st0 + 6
)

// hwEncoding is the four bits that name a register in an instruction.
func hwEncoding(r mir.Reg) byte { return byte(r-1) & 15 }

func isSSE(r mir.Reg) bool { return allSSE.Has(r) }

func isX87(r mir.Reg) bool { return r >= st0 }

// regName is the name of a register at a width in bytes, without a percent sign.
func regName(r mir.Reg, size uint8) string {
	n := int(hwEncoding(r))
	if isX87(r) {
		return "st(" + strconv.Itoa(n) + ")"
	}
	if isSSE(r) && size == 32 {
		return "ymm" + strconv.Itoa(n)
	}
	if isSSE(r) {
		return "xmm" + strconv.Itoa(n)
	}
	if r >= r8 {
		return "r" + strconv.Itoa(n) + [...]string{1: "b", 2: "w", 4: "d", 8: ""}[size]
	}
	stem := "axcxdxbxspbpsidi"[2*n : 2*n+2]
	switch {
	case size == 1 && r <= rbx:
		return stem[:1] + "l"
	case size == 1:
		return stem + "l"
	}
	return [...]string{2: "", 4: "e", 8: "r"}[size] + stem
}

// A condition is a condition code, with the number that it has in jcc, setcc and cmovcc.
type condition = mir.Cond

const (
	ifOverflow condition = iota
	ifNoOverflow
	ifBelow
	ifAboveOrEqual
	ifEqual
	ifNotEqual
	ifBelowOrEqual
	ifAbove
	ifSign
	ifNoSign
	ifParity
	ifNoParity
	ifLess
	ifGreaterOrEqual
	ifLessOrEqual
	ifGreater
	// These two are pseudo-conditions for opBranch alone. The emitter expands each into two branches.
	ifOrderedEqual
	ifUnorderedOrUnequal
)

var conditionNames = [...]string{
	"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g",
}

// The addressing modes that need a relocation or a segment override.
const (
	atGOT          = mir.FirstTargetMode + iota // the Global's entry in the GOT
	atGOTTPOff                                  // the entry that holds its offset from the thread pointer
	atTPOff                                     // Use[1] plus the Global's offset from the thread pointer
	atTCB                                       // Disp in the thread control block
	atTLSGD                                     // the Global's argument for __tls_get_addr
	atForeignBlock                              // the ForeignBlock of the function Global
	atGOTBase                                   // the GOT, which is the Global, from the PIC base in Use[1]
	inSegment                                   // as mir.AtRegister, after the prefix that is its Ref
)
