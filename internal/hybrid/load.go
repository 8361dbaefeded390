package hybrid

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/elfformat"
)

// input is one side's object for one file.
type input struct {
	*elfedit.File
	arch *arch
	unit int
	side side
	// split and sameIR are the unit's.
	split  Split
	sameIR bool
	// private is Unit.Private, sorted.
	private []string
	// foldable holds the functions that the link may fold, or is nil for all. See folding.go.
	foldable map[string]bool
	// atoms is indexed by section, and ordered by address.
	atoms [][]*atom
	// firstConstructors is the first of the file's lists of constructors and destructors, or nil.
	firstConstructors *atom
}

// load reads each unit's objects, and divides them into atoms.
func (p *Program) load(units []Unit) error {
	if len(units) == 0 {
		return errors.New("there are no objects to pair")
	}
	for i, unit := range units {
		objects := [2][]byte{good: unit.Good, bad: unit.Bad}
		isLTO := unit.Split == Files && IsLTO(unit.Bad)
		if isLTO {
			unit.Bad = unit.Good
		}
		files, err := p.readUnit(unit)
		if err != nil {
			return err
		}
		p.addStubs(files, unit.Missing)
		if p.mustStayWhole(unit, files) {
			same := bytes.Equal(objects[good], objects[bad])
			p.wholeFiles[i] = &wholeFile{objects: objects, files: files, isLTO: isLTO, same: same}
			files = [2]*elfedit.File{files[good].New(), files[bad].New()}
		}
		var foldable map[string]bool
		if unit.Plain != nil {
			foldable, err = findFoldable(unit.Plain)
			if err != nil {
				return fmt.Errorf("%s: %w", unit.Name, err)
			}
		}
		private := slices.Sorted(slices.Values(unit.Private))
		for s, f := range files {
			in := &input{
				File: f, arch: p.arch, unit: i, side: side(s), split: unit.Split, sameIR: unit.SameIR,
				private: private, foldable: foldable,
			}
			in.takeApart()
			p.inputs[s] = append(p.inputs[s], in)
		}
	}
	if units[0].Sandboxed {
		p.arch = x8632Sandboxed()
	}
	return nil
}

// readUnit parses a unit's objects. The first that it reads sets the program's architecture.
func (p *Program) readUnit(unit Unit) ([2]*elfedit.File, error) {
	var files [2]*elfedit.File
	for s, data := range [][]byte{good: unit.Good, bad: unit.Bad} {
		f, arch, err := readObject(data)
		if err == nil && p.arch != nil && arch != p.arch {
			err = fmt.Errorf("it is for %v, unlike the others", f.Machine)
		}
		if err != nil {
			return files, fmt.Errorf("%s: the %v side's object: %w", unit.Name, side(s), err)
		}
		p.arch = arch
		f.Name = fmt.Sprintf("%s (%v)", unit.Name, side(s))
		files[s] = f
	}
	return files, nil
}

var errLTO = errors.New("it was compiled for link-time optimisation and holds no machine code: " +
	"build it again without -flto, or with -ffat-lto-objects")

func readObject(data []byte) (*elfedit.File, *arch, error) {
	if isBitcode(data) {
		return nil, nil, errLTO
	}
	f, err := elfedit.Read(data, formatOf)
	if err != nil {
		return nil, nil, err
	}
	if isSlimLTO(f) {
		return nil, nil, errLTO
	}
	return f, arches[f.Machine], nil
}

func formatOf(machine elf.Machine) (elfformat.Format, bool) {
	if arch := arches[machine]; arch != nil {
		return arch.format, true
	}
	return elfformat.Format{}, false
}

func isBitcode(data []byte) bool { return bytes.HasPrefix(data, []byte("BC\xc0\xde")) }

// isSlimLTO recognises an object of gcc's that holds nothing but its IR.
func isSlimLTO(f *elfedit.File) bool {
	return slices.ContainsFunc(f.Symbols, func(s elfedit.Symbol) bool { return s.Name == "__gnu_lto_slim" })
}
