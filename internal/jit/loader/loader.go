// Package loader gives an image its address: it adds a stub for each function outside, applies the relocations, and
// writes the result to executable memory.
package loader

import (
	"encoding/binary"
	"fmt"
	"os"

	"example.com/sz/internal/jit/backend"
	"example.com/sz/internal/jit/execmem"
	"example.com/sz/internal/jit/native"
)

// A function outside may be any distance away, so a symbol that needs it gets an entry after the image:
//
//	| stub | its target | the target's context | the symbol's address, as in a global offset table |
//
// The stub loads the context and jumps to the target.
const (
	targetOffset  = 16
	contextOffset = 24
	addressOffset = 32
	entryBytes    = 40
	entryAlign    = 16
)

// A Resolver finds a symbol that an image does not define.
type Resolver func(*backend.Symbol) (native.Target, error)

// An entry is its offset in the image, and the target of a symbol that is not defined.
type entry struct {
	offset int
	target native.Target
}

// Load changes m, whose Bytes are of no use afterwards. isPrivate asks for execmem.AllocatePrivate.
func Load(m *backend.Image, resolve Resolver, isPrivate bool) (block execmem.Block, err error) {
	if err := CheckLimits(m); err != nil {
		return block, err
	}
	entries, err := addEntries(m, resolve)
	if err != nil {
		return block, err
	}
	if isPrivate {
		block, err = execmem.AllocatePrivate(len(m.Bytes))
	} else {
		block, err = execmem.Allocate(len(m.Bytes), max(m.Align, 1))
	}
	if err != nil {
		return block, err
	}
	err = relocate(m, entries, uint64(block.Address()))
	if err == nil {
		err = block.Write(m.Bytes)
	}
	if err != nil {
		block.Free()
	}
	return block, err
}

// CheckLimits fails for an image that could not run safely. Load calls it.
func CheckLimits(m *backend.Image) error {
	if m.Align > os.Getpagesize() {
		return fmt.Errorf("an alignment of %d bytes is more than a page", m.Align)
	}
	for i := range m.Symbols {
		if s := &m.Symbols[i]; s.FrameBytes > native.MaxFrameBytes {
			const format = "routine %s: its variables take %d bytes of the stack, and the limit is %d"
			return fmt.Errorf(format, s.Name, s.FrameBytes, native.MaxFrameBytes)
		}
	}
	return nil
}

// addEntries returns them by symbol.
func addEntries(m *backend.Image, resolve Resolver) (entries []entry, err error) {
	if len(m.Relocs) > 0 {
		entries = make([]entry, len(m.Symbols))
	}
	for _, r := range m.Relocs {
		s, e := &m.Symbols[r.Symbol], &entries[r.Symbol]
		if e.offset != 0 || s.IsDefined && !usesTable(r.Type) {
			continue
		}
		e.offset = m.Reserve(entryBytes, entryAlign)
		if s.IsDefined {
			continue
		}
		e.target, err = resolve(s)
		if err != nil {
			return nil, err
		}
		bytes := m.Bytes[e.offset:]
		copy(bytes, stub)
		binary.LittleEndian.PutUint64(bytes[targetOffset:], uint64(e.target.Address))
		binary.LittleEndian.PutUint64(bytes[contextOffset:], uint64(e.target.Context))
	}
	return entries, nil
}

func relocate(m *backend.Image, entries []entry, base uint64) error {
	for _, r := range m.Relocs {
		s, e := &m.Symbols[r.Symbol], &entries[r.Symbol]
		address := base + uint64(e.offset)
		if s.IsDefined {
			address = base + uint64(s.Offset)
		}
		if usesTable(r.Type) {
			if !s.IsDefined && e.target.Context == 0 {
				address = uint64(e.target.Address)
			}
			binary.LittleEndian.PutUint64(m.Bytes[e.offset+addressOffset:], address)
			address = base + uint64(e.offset) + addressOffset
		}
		if err := apply(r.Type, m.Bytes[r.Offset:], base+uint64(r.Offset), address+uint64(r.Addend)); err != nil {
			return fmt.Errorf("a reference to %s: %w", s.Name, err)
		}
	}
	return nil
}

// checkDistance fails unless a distance fits a signed field of so many bits.
func checkDistance(distance uint64, bits int) error {
	if signed := int64(distance); signed>>(bits-1) != signed>>63 {
		return fmt.Errorf("the module is too large: the instruction cannot reach %d bytes", signed)
	}
	return nil
}

func putDistance32(field []byte, distance uint64) error {
	binary.LittleEndian.PutUint32(field, uint32(distance))
	return checkDistance(distance, 32)
}
