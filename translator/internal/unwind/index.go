package unwind

import "encoding/binary"

// This file packs the unwinding instructions of ARM's exception handling ABI. They fill words from the top byte down.

const (
	opFinish = 0xb0
	// The first byte of an entry that needs no personality: that with three bytes of instructions, or with more.
	shortModel, longModel = 0x80, 0x81
)

// pack appends bytes as words.
func pack(out []byte, bytes ...byte) []byte {
	for len(bytes)%4 != 0 {
		bytes = append(bytes, opFinish)
	}
	for ; len(bytes) > 0; bytes = bytes[4:] {
		out = binary.LittleEndian.AppendUint32(out, binary.BigEndian.Uint32(bytes))
	}
	return out
}

// InlineEntry is the word of the index for a function without an exception table, if its instructions fit one.
func InlineEntry(instructions []byte) (word uint32, fits bool) {
	bytes := [...]byte{shortModel, opFinish, opFinish, opFinish}
	fits = copy(bytes[1:], instructions) == len(instructions)
	return binary.BigEndian.Uint32(bytes[:]), fits
}

// TableEntry is that of .ARM.extab. One with a personality starts with a word for the distance to it.
func TableEntry(instructions []byte, hasPersonality bool) []byte {
	// Each has the count of its further words.
	if hasPersonality {
		return pack(make([]byte, 4), append([]byte{byte(len(instructions) / 4)}, instructions...)...)
	}
	entry := pack(nil, append([]byte{longModel, byte((len(instructions) + 1) / 4)}, instructions...)...)
	return append(entry, 0, 0, 0, 0) // it has no handlers
}
