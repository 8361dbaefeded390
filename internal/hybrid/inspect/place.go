package inspect

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"path/filepath"
	"strings"
)

// Place is where something is defined. The zero Place is unknown.
type Place struct {
	File string
	Line int
}

// Places reads an object's debug information, and returns where its functions and variables are
// defined, by symbol. An object without any gives none.
func Places(object []byte) map[string]Place {
	places := map[string]Place{}
	object, _ = withDebugRelocated(object, "")
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return places
	}
	data, err := file.DWARF()
	if err != nil {
		return places
	}
	functions := cxxFunctionsByAddress(file)
	var unit compileUnit
	depth := 0 // 1 for the children of a compile unit
	entries := data.Reader()
	for {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			return places
		}
		isFunction := entry.Tag == dwarf.TagSubprogram && entry.Val(dwarf.AttrDeclaration) == nil
		isFileVariable := entry.Tag == dwarf.TagVariable && entry.Val(dwarf.AttrLocation) != nil && depth == 1
		switch {
		case entry.Tag == dwarf.TagCompileUnit:
			unit = newCompileUnit(data, entry)
			depth = 0
		case isFunction, isFileVariable:
			unit.addPlaces(places, entry, functions)
		case entry.Tag == 0: // the end of a list of children
			depth--
		}
		if entry.Children {
			depth++
		}
	}
}

// cxxFunctionsByAddress lists the mangled functions. In an object all sections start at 0, so many
// share an address.
func cxxFunctionsByAddress(file *elf.File) map[uint64][]string {
	functions := map[uint64][]string{}
	symbols, _ := file.Symbols()
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && strings.HasPrefix(s.Name, "_Z") {
			if file.Machine == elf.EM_ARM {
				s.Value &^= 1 // it marks Thumb code
			}
			functions[s.Value] = append(functions[s.Value], s.Name)
		}
	}
	return functions
}

// Find looks a symbol up, and allows for the suffix of a clone.
func Find(places map[string]Place, symbol string) Place {
	if place, ok := places[symbol]; ok {
		return place
	}
	original, _, _ := strings.Cut(symbol, ".")
	return places[original]
}

type compileUnit struct {
	data  *dwarf.Data
	dir   string
	name  string
	files []*dwarf.LineFile
}

func newCompileUnit(data *dwarf.Data, entry *dwarf.Entry) compileUnit {
	u := compileUnit{data: data}
	u.dir, _ = entry.Val(dwarf.AttrCompDir).(string)
	u.name, _ = entry.Val(dwarf.AttrName).(string)
	if lines, _ := data.LineReader(entry); lines != nil {
		u.files = lines.Files()
	}
	return u
}

// addPlaces records the place of a function or variable under its symbols.
func (u compileUnit) addPlaces(places map[string]Place, entry *dwarf.Entry, cxxFunctions map[uint64][]string) {
	symbol, place := u.definition(entry)
	if place.Line == 0 {
		return
	}
	// Two Fortran procedures may each contain one of the same name, and nothing here tells which is which.
	if known, ok := places[symbol]; ok && known != place && u.value(entry, dwarf.AttrLinkageName) == nil {
		places[symbol] = Place{}
	} else {
		places[symbol] = place
	}

	// gcc gives a static C++ function only its plain name, and a constructor one of its two symbols.
	// The others are those at the same address that have the name in their mangling.
	address, ok := entry.Val(dwarf.AttrLowpc).(uint64)
	if !ok {
		return
	}
	name, _ := u.value(entry, dwarf.AttrName).(string)
	name = strings.TrimPrefix(name, "~")
	name, _, _ = strings.Cut(name, "<")
	mangled := fmt.Sprint(len(name), name)
	for _, other := range cxxFunctions[address] {
		if _, known := places[other]; !known && strings.Contains(other, mangled) {
			places[other] = place
		}
	}
}

// definition returns an entry's symbol and place, or zeros if it names no file.
func (u compileUnit) definition(entry *dwarf.Entry) (symbol string, place Place) {
	symbol, _ = u.value(entry, dwarf.AttrLinkageName).(string)
	if symbol == "" {
		symbol, _ = u.value(entry, dwarf.AttrName).(string)
	}
	line, _ := u.value(entry, dwarf.AttrDeclLine).(int64)
	index, ok := u.value(entry, dwarf.AttrDeclFile).(int64)
	if !ok || index < 0 || index >= int64(len(u.files)) || u.files[index] == nil {
		return "", Place{}
	}
	return symbol, Place{u.resolve(u.files[index].Name), int(line)}
}

// resolve completes the path of a file of the line table.
func (u compileUnit) resolve(path string) string {
	switch {
	case filepath.IsAbs(u.name) && path == filepath.Join(u.dir, u.name):
		// In DWARF 5, debug/dwarf puts the directory even before an absolute name, which clang gives the main file.
		return filepath.Clean(u.name)
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(u.dir, path)
}

// value finds an attribute in an entry, or in the inline function or declaration that it completes.
func (u compileUnit) value(entry *dwarf.Entry, attribute dwarf.Attr) any {
	const maxLinks = 4
	for range maxLinks {
		if value := entry.Val(attribute); value != nil {
			return value
		}
		origin, ok := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			origin, ok = entry.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
		if !ok {
			break
		}
		entries := u.data.Reader()
		entries.Seek(origin)
		entry, _ = entries.Next()
		if entry == nil {
			break
		}
	}
	return nil
}
