package hybrid

import "debug/elf"

// Rebind returns an object in which the named global definitions have the given bindings. It is for
// a module whose definitions were made weak, to keep the compiler from counting on them.
func Rebind(data []byte, bindings map[string]elf.SymBind) ([]byte, error) {
	f, _, err := readObject(data)
	if err != nil {
		return nil, err
	}
	for i := range f.Symbols {
		s := &f.Symbols[i]
		bind, ok := bindings[s.Name]
		if !ok || !s.Defined() || s.Local() {
			continue
		}
		s.Bind = bind
		if bind == elf.STB_LOCAL {
			s.Other = uint8(elf.STV_DEFAULT)
		}
	}
	return f.Bytes(), nil
}
