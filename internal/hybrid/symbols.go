package hybrid

import (
	"debug/elf"

	"example.com/sz/internal/hybrid/elfedit"
)

// Rebind returns an object in which the named definitions have the given bindings. It undoes what
// was done to a module to keep a compiler from counting on its definitions.
func Rebind(data []byte, bindings map[string]elf.SymBind) ([]byte, error) {
	f, _, err := readObject(data)
	if err != nil {
		return nil, err
	}
	for i := range f.Symbols {
		s := &f.Symbols[i]
		if bind, ok := bindings[s.Name]; ok && s.Section != elfedit.Undefined && !s.Local() {
			s.Bind = bind
			if s.Local() {
				s.Other = uint8(elf.STV_DEFAULT)
			}
		}
	}
	return f.Bytes(), nil
}

// Globals are the symbols by which an object is tied to the rest of a program.
type Globals struct {
	// Defined says of each definition whether it is strong, so that no other object may have it.
	Defined map[string]bool
	// Needed leaves out weak references, which pull in no member of an archive.
	Needed []string
}

// ReadGlobals also checks that an object is one that can be mixed.
func ReadGlobals(data []byte) (Globals, error) {
	f, arch, err := readObject(data)
	if err != nil {
		return Globals{}, err
	}
	g := Globals{Defined: map[string]bool{}}
	for i := range f.Symbols {
		switch s := &f.Symbols[i]; {
		case s.Local(), arch.isHelper(s.Name):
		case s.Section != elfedit.Undefined:
			g.Defined[s.Name] = s.Bind == elf.STB_GLOBAL && s.Section != elfedit.Common
		case s.Bind != elf.STB_WEAK:
			g.Needed = append(g.Needed, s.Name)
		}
	}
	return g, nil
}
