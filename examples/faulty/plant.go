package main

import (
	"bytes"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
)

// trap is an instruction that raises SIGTRAP, and is short enough to fit in any function.
type trap struct {
	code []byte
	// reach is how far after an instruction's start its relocation may lie.
	reach uint64
}

var traps = map[elf.Machine]trap{
	elf.EM_X86_64:  {[]byte{0xcc}, 4},             // int3
	elf.EM_386:     {[]byte{0xcc}, 4},             // int3
	elf.EM_AARCH64: {[]byte{0, 0, 0x20, 0xd4}, 0}, // brk #0
}

// plant overwrites the first instruction of each victim that the object defines.
func plant(object []byte, victims []string) error {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return fmt.Errorf("the wrapped backend's output: %w", err)
	}
	trap, ok := traps[file.Machine]
	if !ok {
		return fmt.Errorf("faults can be planted only in x86 and AArch64 code, not in %v", file.Machine)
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
			named := slices.Contains(victims, symbol.Name) || slices.Contains(victims, source+":"+symbol.Name)
			if !named || symbol.Size == 0 {
				continue
			}
			if symbol.Section >= elf.SHN_LORESERVE {
				return fmt.Errorf("%s: its section's number is too large", symbol.Name)
			}
			copy(object[file.Sections[symbol.Section].Offset+symbol.Value:], trap.code)
			dropFirstRelocation(object, file, symbol, trap.reach)
		}
	}
	return nil
}

// dropFirstRelocation is needed because linkers rewrite the opcode before a GOT or TLS relocation,
// which would undo the fault, or refuse an opcode that they do not expect there. On AArch64 any
// relocation is filled into the instruction itself.
func dropFirstRelocation(object []byte, file *elf.File, function elf.Symbol, reach uint64) {
	word, typeSize := 8, 4
	if file.Class == elf.ELFCLASS32 {
		word, typeSize = 4, 1
	}
	for _, table := range file.Sections {
		if table.Type != elf.SHT_RELA && table.Type != elf.SHT_REL || table.Info != uint32(function.Section) {
			continue
		}
		// An entry starts with its offset, and the next word with its type, both little-endian.
		for entry := range slices.Chunk(object[table.Offset:][:table.Size], int(table.Entsize)) {
			offset := uint64(file.ByteOrder.Uint32(entry))
			if offset >= function.Value && offset <= function.Value+min(reach, function.Size-1) {
				clear(entry[word:][:typeSize]) // 0 is no relocation on every architecture
			}
		}
	}
}
