package x86

import (
	"encoding/binary"

	"example.com/sz/translator/internal/mir"
)

// This file encodes memory operands. ModRM has room for a base register and the width of a
// displacement; an index needs a SIB byte too. Two values of the r/m field are escapes, so the
// registers that have those encodings need a longer form:
//
//	(%rax)         ModRM
//	8(%rax,%rcx)   ModRM SIB disp8
//	(%rsp)         ModRM SIB         r/m = 4 means that SIB follows; likewise r12
//	(%rbp)         ModRM disp8       r/m = 5 with no displacement means no base; likewise r13
//	x(%rip)        ModRM disp32      which is an absolute address on x86-32

// Values for the fields of ModRM and SIB, in place.
const (
	modDisp8    = 1 << 6
	modDisp32   = 2 << 6
	modRegister = 3 << 6
	rmSIB       = 4
	rmNoBase    = 5
	sibNoIndex  = 4 << 3
)

// A segment is a segment override, as a prefix and in assembly text.
type segment struct {
	prefix byte
	name   string
}

// threadSegment is the segment of the thread control block.
func (a *arch) threadSegment() segment {
	if a.is32 {
		return segment{0x65, "%gs:"}
	}
	return segment{0x64, "%fs:"}
}

// putAddress writes ModRM, SIB and the displacement to out, which is at offset at in the function, and
// returns their length. The reg field of modRM is already set.
func (a *assembler) putAddress(out []byte, at uint32, in *mir.Inst, modRM byte, immediateBytes int) int {
	if in.Use[1] == 0 {
		return a.putBaseless(out, at, in, modRM, immediateBytes)
	}
	base := hwEncoding(in.Use[1]) & 7
	n := 1
	out[0] = modRM | base
	if in.Use[2] != 0 {
		index := hwEncoding(in.Use[2]) & 7
		out[0] = modRM | rmSIB
		out[1] = in.Scale<<6 | index<<3 | base
		n = 2
	} else if base == rmSIB {
		out[1] = sibNoIndex | base
		n = 2
	}
	binary.LittleEndian.PutUint32(out[n:], uint32(in.Disp()))
	switch {
	case in.Mode != mir.AtRegister:
		a.putSymbolicDisp(out[n:], at+uint32(n), in, 0)
	case in.Disp() == 0 && base != rmNoBase:
		return n
	case fitsByte(in.Disp()):
		out[0] |= modDisp8
		return n + 1
	}
	out[0] |= modDisp32
	return n + 4
}

// putBaseless is putAddress for an operand that is relative to rip, or in the thread control block.
func (a *assembler) putBaseless(out []byte, at uint32, in *mir.Inst, modRM byte, immediateBytes int) int {
	out[0] = modRM | rmNoBase
	if in.Mode != atTCB {
		// rip is the address of the instruction's end.
		a.putSymbolicDisp(out[1:], at+1, in, -4-int64(immediateBytes))
		return 5
	}
	n := 1
	if !a.is32 {
		// An absolute address needs SIB here.
		out[0] = modRM | rmSIB
		out[1] = sibNoIndex | rmNoBase
		n = 2
	}
	binary.LittleEndian.PutUint32(out[n:], uint32(in.Disp()))
	return n + 4
}
