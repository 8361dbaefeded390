package arm32

import (
	"strconv"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// The low four bits of a register name it in an instruction.
const (
	r0     mir.Reg = 16
	r4, fp         = r0 + 4, r0 + 11
	ip, sp         = r0 + 12, r0 + 13
	lr, pc         = r0 + 14, r0 + 15
	d0     mir.Reg = 32
	// A vector has the number of its low half. Those from q8 on overlap no register that the allocators give to floats.
	q8            = d0 + 16
	vectorScratch = q8 + 14

	// floatScratch is the first that a callee saves, since any other may hold an argument.
	floatScratch = d0 + 8
	// These are the operands of risc.CopyBlocks.
	copyTo, copyFrom = r0 + 1, r0 + 2
	copyCount        = r0 + 3
)

const (
	allFloats  mir.RegSet = 0xffff << d0
	allVectors mir.RegSet = 0x5555 << q8
	// plainGeneral is the general registers that have no special job: r0 to r10.
	plainGeneral mir.RegSet = 1<<fp - 1<<r0
	argumentRegs mir.RegSet = 0xf<<r0 | 0xff<<d0
	calleeSaved             = (plainGeneral | allFloats) &^ argumentRegs
	callerSaved             = argumentRegs | allVectors | 1<<ip | 1<<lr
	allScratch   mir.RegSet = 1<<ip | 1<<lr | 1<<floatScratch | 1<<vectorScratch
)

func number(r mir.Reg) uint32 { return uint32(r) & 15 }

func isFloat(r mir.Reg) bool { return r >= d0 }

func isVector(r mir.Reg) bool { return r >= q8 }

var specialNames = [...]string{"sp", "lr", "pc"}

func regName(r mir.Reg) string {
	switch {
	case isFloat(r):
		return "d" + strconv.Itoa(int(r-d0))
	case r >= sp:
		return specialNames[r-sp]
	}
	return "r" + strconv.Itoa(int(number(r)))
}

// quadName is that of the vector whose low half is r.
func quadName(r mir.Reg) string { return "q" + strconv.Itoa(int(r-d0)/2) }

func dwarfNumber(r mir.Reg) uint16 {
	const firstDouble = 256
	if isFloat(r) {
		return firstDouble + uint16(r-d0)
	}
	return uint16(number(r))
}

// singleName is that of the lower (0) or the upper (1) half of a register for doubles.
func singleName(r mir.Reg, half uint32) string { return "s" + strconv.Itoa(int(2*number(r)+half)) }

// A condition is one of package nzcv.
type condition = mir.Cond

// The addressing modes of this target. Each names a Global.
const (
	atTLSIndex       = risc.FirstTargetMode + iota // the argument of __tls_get_addr, in the GOT
	atTLSOffset                                    // its offset from the thread pointer, which the GOT has
	atFixedTLSOffset                               // that offset, which the linker knows
)
