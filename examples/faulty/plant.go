package main

import (
	"bytes"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
)

// trap is an instruction that raises a signal, mostly SIGTRAP, and is short enough to fit in any function.
type trap struct {
	code []byte
	// reach is how far after an instruction's start its relocation may lie.
	reach uint64
}

var traps = map[elf.Machine]trap{
	elf.EM_X86_64:  {code: []byte{0xcc}, reach: 4},                // int3
	elf.EM_386:     {code: []byte{0xcc}, reach: 4},                // int3
	elf.EM_AARCH64: {code: []byte{0, 0, 0x20, 0xd4}, reach: 0},    // brk #0
	elf.EM_ARM:     {code: []byte{0xf0, 1, 0xf0, 0xe7}, reach: 0}, // the udf that Linux takes for a breakpoint
	elf.EM_MIPS:    {code: []byte{0x0d, 0, 0, 0}, reach: 0},       // break
	elf.EM_QDSP6:   {code: []byte{0, 0xc0, 0x80, 0x48}, reach: 0}, // a store through gp, which is null
}

var thumbTrap = trap{code: []byte{1, 0xde}}

// sandboxTrap is a bundle of hlt, which raises SIGSEGV and leaves the code valid in Native Client's sandbox.
var sandboxTrap = trap{code: bytes.Repeat([]byte{0xf4}, 32), reach: 31}

// plant overwrites the first instruction of each named function that the object defines.
func plant(object []byte, functions []string, isSandboxed bool) error {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return fmt.Errorf("the wrapped backend's output: %w", err)
	}
	machineTrap, ok := traps[file.Machine]
	if !ok {
		return fmt.Errorf("faults cannot be planted in code for %v", file.Machine)
	}
	if isSandboxed {
		machineTrap = sandboxTrap
	}
	symbols, err := file.Symbols()
	if err != nil {
		return err
	}
	var source string
	for _, symbol := range symbols {
		switch elf.ST_TYPE(symbol.Info) {
		case elf.STT_FILE:
			source = filepath.Base(symbol.Name)
		case elf.STT_FUNC:
			named := slices.Contains(functions, symbol.Name) || slices.Contains(functions, source+":"+symbol.Name)
			if !named || symbol.Size == 0 {
				continue
			}
			if symbol.Section >= elf.SHN_LORESERVE {
				return fmt.Errorf("%s: its section's number is too large", symbol.Name)
			}
			trap := machineTrap
			if file.Machine == elf.EM_ARM && symbol.Value%2 != 0 {
				trap = thumbTrap
				symbol.Value--
			}
			start := file.Sections[symbol.Section].Offset + symbol.Value
			copy(object[start:], trap.code)
			dropFirstRelocation(object, file, symbol, trap.reach)
		}
	}
	return nil
}

// dropFirstRelocation removes any relocation of a function's first instruction. A linker rewrites the
// opcode before a GOT or TLS relocation, which would undo the fault, or refuses an opcode that it
// does not expect there. But for x86, every relocation is written into the instruction itself.
func dropFirstRelocation(object []byte, file *elf.File, function elf.Symbol, reach uint64) {
	// An entry starts with its offset, and its next word starts with its type. Both are little-endian.
	typeStart, typeEnd := 8, 12
	if file.Class == elf.ELFCLASS32 {
		typeStart, typeEnd = 4, 5
	}
	first := function.Value
	last := first + min(reach, function.Size-1)
	for _, table := range file.Sections {
		isRelocations := table.Type == elf.SHT_RELA || table.Type == elf.SHT_REL
		if !isRelocations || table.Info != uint32(function.Section) {
			continue
		}
		entries := object[table.Offset : table.Offset+table.Size]
		for entry := range slices.Chunk(entries, int(table.Entsize)) {
			offset := uint64(file.ByteOrder.Uint32(entry))
			if first <= offset && offset <= last {
				clear(entry[typeStart:typeEnd]) // type 0 is no relocation on every architecture
			}
		}
	}
}
