package elfformat

import "debug/elf"

// A group section is a 32-bit word of flags, and then a word with the index of each member.
const (
	groupWordSize = 4
	groupComdat   = 1 // GRP_COMDAT
)

// GroupHeader describes a group section. Its signature is a symbol of the section symtab.
func GroupHeader(name, symtab, signature uint32, members int) elf.Section64 {
	return elf.Section64{
		Name:      name,
		Type:      uint32(elf.SHT_GROUP),
		Size:      uint64((1 + members) * groupWordSize),
		Link:      symtab,
		Info:      signature,
		Addralign: groupWordSize,
		Entsize:   groupWordSize,
	}
}

// AppendGroup appends the contents of a group section. A member's relocations are a member too.
func AppendGroup(to []byte, comdat bool, members []uint32) []byte {
	var flags uint32
	if comdat {
		flags = groupComdat
	}
	to = order.AppendUint32(to, flags)
	for _, member := range members {
		to = order.AppendUint32(to, member)
	}
	return to
}

// Group is the contents of a group section.
type Group []byte

// HasFlags reports whether the group is long enough for its other methods to be called.
func (g Group) HasFlags() bool { return len(g) >= groupWordSize }

// IsComdat reports whether a linker keeps only one of the groups with this one's signature.
func (g Group) IsComdat() bool { return order.Uint32(g)&groupComdat != 0 }

// Members yields the indexes of the group's sections.
func (g Group) Members(yield func(uint32) bool) {
	for rest := g[groupWordSize:]; len(rest) >= groupWordSize; rest = rest[groupWordSize:] {
		if !yield(order.Uint32(rest)) {
			return
		}
	}
}
