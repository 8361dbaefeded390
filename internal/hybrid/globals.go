package hybrid

import (
	"debug/elf"

	"example.com/sz/internal/hybrid/elfedit"
)

// Globals are the global symbols that an object defines and needs.
type Globals struct {
	// Defined says of each definition whether it is strong, so that no other object may have it.
	Defined map[string]bool
	// Needed leaves out weak references, which pull in no member of an archive.
	Needed []string
}

// ReadGlobals lists an object's global symbols. It also checks that the object can be mixed.
func ReadGlobals(data []byte) (Globals, error) {
	f, arch, err := readObject(data)
	if err != nil {
		return Globals{}, err
	}
	g := Globals{Defined: map[string]bool{}}
	for i := range f.Symbols {
		s := &f.Symbols[i]
		if s.Local() || arch.isThunk(s.Name) {
			continue
		}
		if s.Defined() {
			g.Defined[s.Name] = s.Bind == elf.STB_GLOBAL && s.Section != elfedit.Common
		} else if s.Bind != elf.STB_WEAK {
			g.Needed = append(g.Needed, s.Name)
		}
	}
	return g, nil
}
