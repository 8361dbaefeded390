package hybrid

import (
	"debug/elf"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

// needs is what objects ask of the link command.
type needs struct {
	cxx          bool // the C++ library
	atomics      bool // libatomic
	fixedAddress bool // an executable that is not position-independent
}

var cxxRuntimePrefixes = []string{"_Z", "__cxa_", "__gxx_", "__dynamic_cast", "__once_proxy"}

// add notes what one more object needs.
func (n *needs) add(f *elfedit.File) {
	for i := range f.Symbols {
		if s := &f.Symbols[i]; !s.Defined() {
			n.cxx = n.cxx || hasAnyPrefix(s.Name, cxxRuntimePrefixes)
			n.atomics = n.atomics || strings.HasPrefix(s.Name, "__atomic_")
		}
	}
	arch := arches[f.Machine]
	for i := range f.Sections {
		n.fixedAddress = n.fixedAddress || arch.needsFixedAddress(&f.Sections[i])
	}
}

// needsFixedAddress reports whether a section has a relocation that the loader could not apply.
func (a *arch) needsFixedAddress(s *elfedit.Section) bool {
	if !s.Has(elf.SHF_ALLOC) {
		return false
	}
	for _, r := range s.Relocs {
		form := a.forms[r.Type]
		if form == absolute || form == pointer && !s.Has(elf.SHF_WRITE) {
			return true
		}
	}
	return false
}
