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
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return places
	}
	data, err := file.DWARF()
	if err != nil {
		return places
	}
	// By address, where an object's sections all start at 0.
	functions := map[uint64][]string{}
	symbols, _ := file.Symbols()
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && strings.HasPrefix(s.Name, "_Z") {
			functions[s.Value] = append(functions[s.Value], s.Name)
		}
	}
	var unit unit
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			return places
		}
		isStatic := entry.Tag == dwarf.TagVariable && entry.Val(dwarf.AttrLocation) != nil && unit.depth == 1
		switch {
		case entry.Tag == dwarf.TagCompileUnit:
			unit = newUnit(data, entry)
		case entry.Tag == dwarf.TagSubprogram && entry.Val(dwarf.AttrDeclaration) == nil, isStatic:
			if symbol, place := unit.define(entry); place.Line != 0 {
				places[symbol] = place
				// gcc gives a static C++ function only its plain name, and a constructor one of its two.
				address, ok := entry.Val(dwarf.AttrLowpc).(uint64)
				name, _ := unit.value(entry, dwarf.AttrName).(string)
				name, _, _ = strings.Cut(strings.TrimPrefix(name, "~"), "<")
				for _, other := range functions[address] {
					if _, known := places[other]; ok && !known && strings.Contains(other, fmt.Sprint(len(name), name)) {
						places[other] = place
					}
				}
			}
		case entry.Tag == 0:
			unit.depth--
		}
		if entry.Children {
			unit.depth++
		}
	}
}

// Find looks a symbol up, and allows for the suffix of a clone.
func Find(places map[string]Place, symbol string) Place {
	if place, ok := places[symbol]; ok {
		return place
	}
	original, _, _ := strings.Cut(symbol, ".")
	return places[original]
}

type unit struct {
	data  *dwarf.Data
	dir   string
	files []*dwarf.LineFile
	depth int
}

func newUnit(data *dwarf.Data, entry *dwarf.Entry) unit {
	u := unit{data: data}
	u.dir, _ = entry.Val(dwarf.AttrCompDir).(string)
	if lines, _ := data.LineReader(entry); lines != nil {
		u.files = lines.Files()
	}
	return u
}

func (u unit) define(entry *dwarf.Entry) (symbol string, place Place) {
	symbol, _ = u.value(entry, dwarf.AttrLinkageName).(string)
	if symbol == "" {
		symbol, _ = u.value(entry, dwarf.AttrName).(string)
	}
	line, _ := u.value(entry, dwarf.AttrDeclLine).(int64)
	index, ok := u.value(entry, dwarf.AttrDeclFile).(int64)
	if !ok || index < 0 || index >= int64(len(u.files)) || u.files[index] == nil {
		return "", Place{}
	}
	path := u.files[index].Name
	if !filepath.IsAbs(path) {
		path = filepath.Join(u.dir, path)
	}
	return symbol, Place{filepath.Clean(path), int(line)}
}

// value finds an attribute in an entry, or in the inline function or declaration that it completes.
func (u unit) value(entry *dwarf.Entry, attribute dwarf.Attr) any {
	const maxLinks = 4
	for range maxLinks {
		if value := entry.Val(attribute); value != nil {
			return value
		}
		origin, ok := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			origin, ok = entry.Val(dwarf.AttrSpecification).(dwarf.Offset)
			if !ok {
				break
			}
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
