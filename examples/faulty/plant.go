package main

import (
	"bytes"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
)

// int3 raises SIGTRAP, and at one byte it fits in any function.
const int3 = 0xcc

// plant overwrites the first instruction of each victim that the object defines.
func plant(object []byte, victims []string) error {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return fmt.Errorf("the wrapped backend's output: %w", err)
	}
	if file.Machine != elf.EM_X86_64 && file.Machine != elf.EM_386 {
		return fmt.Errorf("faults can be planted only in x86 code, not in %v", file.Machine)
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
			object[file.Sections[symbol.Section].Offset+symbol.Value] = int3
			dropFirstRelocation(object, file, symbol)
		}
	}
	return nil
}

// dropFirstRelocation is needed because linkers rewrite the opcode before a GOT or TLS relocation,
// which would undo the fault, or refuse an opcode that they do not expect there.
func dropFirstRelocation(object []byte, file *elf.File, function elf.Symbol) {
	const longestOpcode = 4
	word := uint64(8)
	if file.Class == elf.ELFCLASS32 {
		word = 4
	}
	for _, table := range file.Sections {
		if table.Type != elf.SHT_RELA && table.Type != elf.SHT_REL || table.Info != uint32(function.Section) {
			continue
		}
		// An entry starts with its offset, and the next word with its type, both little-endian.
		for entry := range slices.Chunk(object[table.Offset:][:table.Size], int(table.Entsize)) {
			offset := uint64(file.ByteOrder.Uint32(entry))
			if offset > function.Value && offset <= function.Value+min(longestOpcode, function.Size-1) {
				entry[word] = byte(elf.R_X86_64_NONE)
			}
		}
	}
}
