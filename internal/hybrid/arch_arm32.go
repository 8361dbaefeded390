package hybrid

// ARM32 has REL relocations, with addends inside the instructions, and two instruction sets. A Thumb
// function's address is odd. The system linker learns that from the function's symbol, and so changes a bl to a
// blx or adds a veneer. So every symbol that we define for a function must say which it is.
//
// Position-independent code loads a distance from a literal pool, and adds the pc to it. The addend then
// holds the way from the literal to that instruction. Other code has an address in a movw and a movt.
//
// The mapping symbols $a, $t and $d mark ARM code, Thumb code and data. gcc reaches neighbouring variables from
// a section anchor, and LLVM from .L_MergedGlobals. A function's entry in .ARM.exidx stands for an FDE, and
// its table in .ARM.extab for an exception table.

import (
	"debug/elf"

	"example.com/sz/internal/hybrid/armcode"
	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/elfformat"
)

var arm32 = arch{
	format: elfformat.ARM,
	forms: formsByType(map[relocForm][]elf.R_ARM{
		absolute: {elf.R_ARM_MOVW_ABS_NC, elf.R_ARM_MOVT_ABS, elf.R_ARM_THM_MOVW_ABS_NC, elf.R_ARM_THM_MOVT_ABS},
		pointer:  {elf.R_ARM_ABS32, elf.R_ARM_TARGET1},
		relative: {
			elf.R_ARM_CALL, elf.R_ARM_JUMP24, elf.R_ARM_PC24, elf.R_ARM_PLT32, elfformat.ARMThumbCall,
			elf.R_ARM_THM_JUMP24, elf.R_ARM_THM_JUMP19, elf.R_ARM_THM_JUMP11, elf.R_ARM_THM_JUMP8,
		},
		pooled: {
			elf.R_ARM_REL32, elf.R_ARM_MOVW_PREL_NC, elf.R_ARM_MOVT_PREL, elf.R_ARM_THM_MOVW_PREL_NC,
			elf.R_ARM_THM_MOVT_PREL,
		},
		viaGOT: {elf.R_ARM_GOT32, elf.R_ARM_GOT_PREL, elf.R_ARM_TARGET2},
	}),
	codeBias: 4,
	moreBias: byType[int64](4, elf.R_ARM_CALL, elf.R_ARM_JUMP24, elf.R_ARM_PC24, elf.R_ARM_PLT32),
	hasShortAddend: byType(true,
		elf.R_ARM_MOVW_ABS_NC, elf.R_ARM_MOVT_ABS, elf.R_ARM_THM_MOVW_ABS_NC, elf.R_ARM_THM_MOVT_ABS,
		elf.R_ARM_MOVW_PREL_NC, elf.R_ARM_MOVT_PREL, elf.R_ARM_THM_MOVW_PREL_NC, elf.R_ARM_THM_MOVT_PREL),
	// A b would need a veneer to reach Thumb code. Even ip is kept, in which gcc passes a nested function's chain.
	jump: instructions([]uint32{
		0xe92d0003, // push {r0, r1}
		0xe59f0008, // ldr r0, distance
		0xe08f0000, // add r0, pc, r0
		0xe58d0004, // str r0, [sp, #4]
		0xe8bd8001, // pop {r0, pc}
		0x00000000, // distance:
	}),
	jumpReloc:      elfedit.Reloc{Offset: 20, Type: uint32(elf.R_ARM_REL32), Addend: 4},
	skip:           instruction(0xea000004), // b .+24
	nop:            instruction(0xe1a00000), // mov r0, r0
	trap:           instruction(0xe7f001f0), // the udf that Linux takes for a breakpoint
	tracer:         &arm32Tracer,
	omittedReloc:   arm32OmittedReloc,
	markerPrefixes: []string{"$a", "$t", "$d", ".LANCHOR"},
}

// arm32OmittedReloc recognises the load of a literal to which the pc is then added. It tries both instruction
// sets, since the caller acts only on a sum that is just the address of a function.
func arm32OmittedReloc(code []byte, at int) (omission, bool) {
	for _, set := range []armcode.Set{armcode.ARM, armcode.Thumb} {
		load, size := set.Fetch(code, int64(at))
		register, literal, isLoad := set.LoadsLiteral(load, int64(at))
		distance, isInside := armcode.Word(code, literal)
		if !isLoad || !isInside {
			continue
		}
		if pc, ok := findAddedPC(set, code, int64(at)+size, register); ok {
			r := elfedit.Reloc{Offset: uint64(literal), Type: uint32(elf.R_ARM_REL32), Addend: literal - pc}
			return omission{r, (pc + distance) &^ 1}, true
		}
	}
	return omission{}, false
}

// findAddedPC returns the value that is next added to a register, if the pc is.
func findAddedPC(set armcode.Set, code []byte, at int64, register uint32) (pc int64, ok bool) {
	const reach = 256 // instructions that a scheduler may put between the two
	for range reach {
		next, size := set.Fetch(code, at)
		if added, isAdd := set.AddsPC(next); isAdd && added == register {
			return set.PC(at), true
		}
		if loaded, _, isLoad := set.LoadsLiteral(next, at); size == 0 || isLoad && loaded == register {
			break
		}
		at += size
	}
	return 0, false
}
