package hybrid

// Hexagon has RELA relocations, and issues its instructions in packets of up to four words. An address takes two words
// of a packet, an extender and its instruction. Each has a relocation that names the whole target, so both are
// redirected alike.
//
// The pc is the address of the packet, but a linker subtracts that of the word. So a relative addend also holds the
// word's offset in its packet: `{ r0 = #1; call f }` refers to f+4. A function that takes its own address does so with
// a relocation.

import (
	"debug/elf"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/hybrid/hexcode"
	"example.com/sz/internal/support/elfformat"
)

var hexagon = arch{
	format: elfformat.Format{Class: elf.ELFCLASS32},
	forms: formsByType(map[relocForm][]hexcode.Reloc{
		absolute: {hexcode.Abs32X, hexcode.Hi16, hexcode.Lo16},
		pointer:  {hexcode.Abs32},
		relative: append([]hexcode.Reloc{hexcode.PCRel32}, hexcode.PacketRelative...),
		viaGOT: {
			hexcode.GOT32X, hexcode.GOT16X, hexcode.GOT11X, hexcode.GOTHi16, hexcode.GOTLo16, hexcode.GOT32,
			hexcode.GOT16,
		},
	}),
	packetOffset: hexcode.PacketOffset,
	// A plain jump reaches only 8 MiB, and lld 19 adds no veneers.
	jump:           instructions(hexcode.Far(hexcode.Jump, 0)),
	jumpReloc:      elfedit.Reloc{Offset: 4, Type: uint32(hexcode.B22PCRelX), Addend: 4},
	moreJumpRelocs: []elfedit.Reloc{{Type: uint32(hexcode.B32PCRelX)}},
	nop:            instructions([]uint32{hexcode.Nop &^ hexcode.Last, hexcode.Nop}),
	trap:           instruction(hexcode.Trap),
	tracer:         &hexagonTracer,
	bodyListReloc:  uint32(hexcode.Abs32),
	lacksLibraries: true,
}
