package x86

import (
	"strconv"

	"example.com/sz/translator/internal/mir"
)

// The registers, in the order of their numbers in an instruction.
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
)

const (
	allGeneral mir.RegSet = 0xffff << rax
	allSSE     mir.RegSet = 0xffff << xmm0
)

// number is the register's four bits in an instruction.
func number(r mir.Reg) byte { return byte(r-1) & 15 }

func isSSE(r mir.Reg) bool { return r >= xmm0 }

// regName spells so many bytes of a register, without a percent sign.
func regName(r mir.Reg, size uint8) string {
	n := int(number(r))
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

// A condition is a test of the flags, numbered as in an instruction.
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
	// Only a branch takes these two, which the emitter makes of several.
	ifOrderedEqual
	ifUnorderedOrUnequal
)

var conditionNames = [...]string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"}

// The ways of addressing that need a relocation or a segment.
const (
	atGOT          = mir.FirstTargetMode + iota // the Global's entry in the global offset table
	atThreadGOT                                 // likewise, holding its offset from the thread pointer
	atThreadOffset                              // Use[1] plus the Global's offset from the thread pointer
	atThreadBlock                               // Disp in the thread's control block
	atTLSIndex                                  // the Global's argument for __tls_get_addr
	atForeignBlock                              // the ForeignBlock of the function Global
	atOffsetTable                               // the global offset table, which is the Global, from the anchor in Use[1]
)
