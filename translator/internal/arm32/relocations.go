package arm32

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"example.com/sz/internal/support/elfformat"
	"example.com/sz/translator/internal/object"
)

// buildAttributes is pairs of a tag and its value. Linkers learn from them which instructions they may add.
var buildAttributes = []byte{
	6, 10, // ARMv7
	7, 'A', // its profile
	8, 1, // ARM instructions
	9, 2, // Thumb-2, which inline asm may have
	10, 4, // VFPv3 with 16 doubles
	23, 3, // IEEE 754
	24, 1, // data may need an alignment of 8
	25, 1, // the stack keeps that
	28, 1, // floats are passed in their own registers
}

// attributesSection is the contents of .ARM.attributes. Each of its two levels starts with its length.
func attributesSection() []byte {
	const version, ofFile = 'A', 1
	length := func(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }
	inner := slices.Concat([]byte{ofFile}, length(5+len(buildAttributes)), buildAttributes)
	outer := append([]byte("aeabi\x00"), inner...)
	return slices.Concat([]byte{version}, length(4+len(outer)), outer)
}

func objectMachine() *object.Machine {
	const attributesType, version5 = 0x70000003, 0x05000000
	return &object.Machine{
		ELF:     elf.EM_ARM,
		Is32Bit: true,
		Flags:   version5,
		ABISections: []object.ABISection{
			{Name: ".ARM.attributes", Type: attributesType, Align: 1, Contents: attributesSection()},
		},
		UnwindType:      elf.SHT_PROGBITS,
		Call:            uint32(elf.R_ARM_REL32),
		Absolute:        [4]uint32{uint32(elf.R_ARM_ABS8), uint32(elf.R_ARM_ABS16), uint32(elf.R_ARM_ABS32)},
		Relative:        [4]uint32{2: uint32(elf.R_ARM_REL32)},
		Branch:          uint32(elf.R_ARM_JUMP24),
		RelocName:       relocName,
		Nop:             "\x00\xf0\x20\xe3",
		CodeMarker:      "$a",
		Field:           relocatedField,
		AtStartsComment: true,
	}
}

// relocName corrects the name that package elf has from an old version of the ABI.
func relocName(kind uint32) string {
	if elf.R_ARM(kind) == elfformat.ARMThumbCall {
		return "R_ARM_THM_CALL"
	}
	return elf.R_ARM(kind).String()
}

// spellings has the expression that asks for a relocation in assembly text.
var spellings = map[elf.R_ARM]string{
	elf.R_ARM_ABS8:     "%s",
	elf.R_ARM_ABS16:    "%s",
	elf.R_ARM_ABS32:    "%s",
	elf.R_ARM_REL32:    "%s-.",
	elf.R_ARM_PREL31:   "%s(prel31)",
	elf.R_ARM_GOT_PREL: "%s(GOT_PREL)",
	elf.R_ARM_TLS_GD32: "%s(TLSGD)",
	elf.R_ARM_TLS_IE32: "%s(GOTTPOFF)",
	elf.R_ARM_TLS_LE32: "%s(TPOFF)",
}

func relocatedField(kind uint32) object.Field {
	field := elfformat.ARMAddendField(kind)
	if elf.R_ARM(kind) == elf.R_ARM_PREL31 {
		field.Immediate = nil // our addends are positive, so the word has nothing else
	}
	return object.Field{Bytes: field.Size, Immediate: field.Immediate, Spelling: spellings[elf.R_ARM(kind)]}
}
