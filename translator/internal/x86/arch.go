package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// An arch holds the differences between x86-32 and x86-64, apart from how they pass arguments and reach globals.
type arch struct {
	is32      bool
	word      ir.Type
	wordBytes uint8
	// general and vectors are all the registers of their classes.
	general, vectors         mir.RegSet
	calleeSaved, callerSaved mir.RegSet
	// The scratch registers are not allocatable, so pseudo-instructions and parallel moves can use them.
	scratch, sseScratch mir.Reg
	// canaryOffset is where the C library keeps the stack protector's canary in the thread control block.
	canaryOffset int32
	// copyPieces is the types in which memory is copied.
	copyPieces []ir.Type
	// sandboxes is set for the code of sandbox.go.
	sandboxes bool
}

const (
	calleeSaved64 mir.RegSet = 1<<rbx | 1<<r12 | 1<<r13 | 1<<r14 | 1<<r15
	calleeSaved32 mir.RegSet = 1<<rbx | 1<<rsi | 1<<rdi
	// frameRegs is the stack pointer and the frame pointer.
	frameRegs mir.RegSet = 1<<rsp | 1<<rbp
	// withLowByte is the registers whose low byte x86-32 can name.
	withLowByte mir.RegSet = 1<<rax | 1<<rcx | 1<<rdx | 1<<rbx
)

var (
	arch64 = arch{
		word:         ir.I64,
		wordBytes:    8,
		general:      allGeneral,
		vectors:      allSSE,
		calleeSaved:  calleeSaved64,
		callerSaved:  (allGeneral | allSSE) &^ (calleeSaved64 | frameRegs),
		scratch:      r11,
		sseScratch:   xmm0 + 15,
		canaryOffset: 0x28,
		copyPieces:   []ir.Type{ir.V2I64, ir.I64, ir.I32, ir.I16, ir.I8},
	}
	arch32 = arch{
		is32:         true,
		word:         ir.I32,
		wordBytes:    4,
		general:      0xff << rax,
		vectors:      0xff << xmm0,
		calleeSaved:  calleeSaved32,
		callerSaved:  (0xff<<rax | 0xff<<xmm0) &^ (calleeSaved32 | frameRegs),
		scratch:      rcx,
		sseScratch:   xmm0 + 7,
		canaryOffset: 0x14,
		copyPieces:   []ir.Type{ir.V2I64, ir.I32, ir.I16, ir.I8},
	}
)

// words is the size of n words, in bytes.
func (a *arch) words(n int) int32 { return int32(n) * int32(a.wordBytes) }

func (a *arch) wordBits() int { return 8 * int(a.wordBytes) }

// dwarfNumber is a register's number in call frame information.
func (a *arch) dwarfNumber(r mir.Reg) byte {
	if r >= rax && r < r8 && !a.is32 {
		return [...]byte{0, 2, 1, 3, 7, 6, 4, 5}[hwEncoding(r)]
	}
	return hwEncoding(r)
}

// pairType is the type that carries an integer of two words through inline asm.
func (a *arch) pairType() ir.Type {
	if a.is32 {
		return ir.F64
	}
	return ir.V2I64
}
