package x86

import (
	"encoding/binary"

	"example.com/sz/translator/internal/codebuf"
)

// This file has the code whose length package codebuf decides. A jump takes 2 bytes if its target is within 128,
// and otherwise 5, or 6 with a condition.

const (
	// The opcodes of jcc and jmp with an 8-bit displacement.
	shortBranch = 0x70
	shortJump   = 0xeb
	shortLength = 2
	// The same with 32 bits. That of jcc follows 0x0f.
	longBranch = 0x80
	longJump   = 0xe9
)

var (
	jumpReach   = codebuf.Reach{ShortBytes: shortLength, LongBytes: 5, Min: shortLength - 128, Max: shortLength + 127}
	branchReach = codebuf.Reach{ShortBytes: shortLength, LongBytes: 6, Min: shortLength - 128, Max: shortLength + 127}
)

// EncodeReference implements codebuf.Encoder.
func (*arch) EncodeReference(out []byte, shortOpcode uint32, distance int32) {
	switch fromEnd := uint32(distance) - uint32(len(out)); {
	case len(out) == shortLength:
		out[0], out[1] = byte(shortOpcode), byte(fromEnd)
	case shortOpcode == shortJump:
		out[0] = longJump
		binary.LittleEndian.PutUint32(out[1:], fromEnd)
	default:
		out[0], out[1] = 0x0f, byte(shortOpcode)+longBranch-shortBranch
		binary.LittleEndian.PutUint32(out[2:], fromEnd)
	}
}

// nops is the multi-byte nops, indexed by length.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

// Pad implements codebuf.Encoder.
func (*arch) Pad(gap []byte, isReached bool) {
	for len(gap) > 0 {
		filler := "\xcc" // int3
		if isReached {
			filler = nops[min(len(gap), len(nops)-1)]
		}
		copy(gap, filler)
		gap = gap[len(filler):]
	}
}
