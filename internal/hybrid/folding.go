package hybrid

// A linker that folds identical code (--icf) works on whole sections. Taking a file apart gives each
// function a section, so a hybrid's link could fold functions that the user's link leaves alone, and
// a program that compares their addresses would fail.
//
// No flag exempts a section in every linker. So such a section gets a tail that no other has.

import (
	"debug/elf"
	"encoding/binary"
	"slices"
)

// findFoldable returns the functions of an object that share their section with no other.
func findFoldable(object []byte) (map[string]bool, error) {
	f, _, err := readObject(object)
	if err != nil {
		return nil, err
	}
	isShared := map[int]bool{} // by section
	for _, s := range f.Symbols {
		if s.Type == elf.STT_FUNC && s.Value != 0 {
			isShared[s.Section] = true
		}
	}
	foldable := map[string]bool{}
	for _, s := range f.Symbols {
		if s.Type == elf.STT_FUNC && s.InSection() && !isShared[s.Section] {
			foldable[s.Name] = true
		}
	}
	return foldable, nil
}

// preventFolding makes each section of code unique, unless the user's link could fold its function too.
func (e *editor) preventFolding() {
	if e.in.foldable == nil {
		return
	}
	for i, atoms := range e.in.atoms {
		s := &e.out.Sections[i]
		isText := isNamed(s, ".text") || isNamed(s, ".ltext")
		if !isText || len(atoms) == 0 || atoms[0].isFoldable() {
			continue
		}
		s.Data = slices.Concat(s.Data, e.arch.trap)
		for _, number := range []int{e.in.unit, int(e.in.side), i} {
			s.Data = binary.LittleEndian.AppendUint32(s.Data, uint32(number))
		}
		s.Size = uint64(len(s.Data))
	}
}

func (a *atom) isFoldable() bool {
	return slices.ContainsFunc(a.symbols, func(i int) bool { return a.in.foldable[a.in.Symbols[i].Name] })
}
