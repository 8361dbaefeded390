package ir

// Externs interns the names of library routines. A name comes in pieces so that looking it up again
// allocates no string.
type Externs struct {
	Globals []Global
	ids     map[[3]string]GlobalID
}

// Extern is the global for the library routine with the concatenated name.
func (f *Func) Extern(prefix, stem, suffix string) GlobalID {
	e := &f.Externs
	key := [3]string{prefix, stem, suffix}
	index, known := e.ids[key]
	if !known {
		if e.ids == nil {
			e.ids = map[[3]string]GlobalID{}
		}
		index = GlobalID(len(e.Globals))
		e.ids[key] = index
		e.Globals = append(e.Globals, Global{Name: prefix + stem + suffix, Kind: Function, IsCode: true})
	}
	return GlobalID(len(f.Module.Globals)) + index
}

// GlobalAt is the module's global or the extern with an id.
func (f *Func) GlobalAt(id GlobalID) *Global {
	if n := GlobalID(len(f.Module.Globals)); id >= n {
		return &f.Externs.Globals[id-n]
	}
	return &f.Module.Globals[id]
}
