package recording

// A build may strip an object or an archive before it links that, which changes the hash. Such an object is
// known by its name, its code and data, and its global symbols.

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"example.com/sz/internal/build/cache"
)

// hashOf returns that of the object which the wrapper has compiled, if this one was stripped from it, or else
// its own.
func (s store) hashOf(name string, data []byte) string {
	hash := cache.Sum(data)
	if exists(s.path("compiled", hash)) {
		return hash
	}
	namesakes, _ := s.list("names", filepath.Base(name)) // without them, it stays as it is
	if namesakes == nil {
		return hash
	}
	wanted := contentKey(data)
	for _, namesake := range namesakes {
		original, _ := os.ReadFile(s.path("objects", namesake))
		if wanted != "" && contentKey(original) == wanted {
			return namesake
		}
	}
	return hash
}

// contentKey sums up what stripping leaves alone. It is empty for an object with no code or data.
func contentKey(object []byte) string {
	f, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return ""
	}
	var parts []string
	for _, section := range f.Sections {
		if section.Flags&elf.SHF_ALLOC != 0 && section.Type != elf.SHT_NOTE && section.Size > 0 {
			data, _ := section.Data() // .bss has only a size
			parts = append(parts, fmt.Sprint(section.Name, " ", section.Size, " ", cache.Sum(data)))
		}
	}
	symbols, err := f.Symbols()
	if err != nil || parts == nil {
		return ""
	}
	for _, symbol := range symbols {
		// An assembler names the table of addresses even where no relocation does, and strip then drops it.
		if elf.ST_BIND(symbol.Info) != elf.STB_LOCAL && symbol.Name != "_GLOBAL_OFFSET_TABLE_" {
			parts = append(parts, fmt.Sprint(symbol.Name, " ", symbol.Info, symbol.Other, symbol.Value, symbol.Size))
		}
	}
	slices.Sort(parts)
	return cache.Key(parts...)
}
