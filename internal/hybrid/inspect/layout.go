package inspect

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"maps"
	"slices"
)

// DifferentLayouts names the structs, classes and unions that two objects' debug information lays out
// differently. Code from one then cannot share such a value with code from the other.
func DifferentLayouts(a, b []byte) (names []string) {
	first, second := layouts(a), layouts(b)
	for _, name := range slices.Sorted(maps.Keys(first)) {
		// Types in unnamed scopes can share a name, so it takes only one match to agree.
		isShared := func(layout string) bool { return slices.Contains(second[name], layout) }
		if len(second[name]) > 0 && !slices.ContainsFunc(first[name], isShared) {
			names = append(names, name)
		}
	}
	return names
}

// layouts returns, by name, a description of each type's size and its members' offsets.
func layouts(object []byte) map[string][]string {
	byName := map[string][]string{}
	object, _ = withDebugRelocated(object, "")
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return byName
	}
	data, err := file.DWARF()
	if err != nil {
		return byName
	}
	entries, types := data.Reader(), data.Reader()
	scopes := []string{""} // for each open entry, the prefix of its children's names
	for {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			return byName
		}
		if entry.Tag == 0 {
			scopes = scopes[:max(1, len(scopes)-1)]
			continue
		}
		name, isNamed := entry.Val(dwarf.AttrName).(string)
		name = scopes[len(scopes)-1] + name
		if entry.Tag == dwarf.TagCompileUnit {
			scopes = append(scopes, "")
		} else if entry.Children {
			scopes = append(scopes, name+"::")
		}
		if !isNamed || !isRecord(entry) && entry.Tag != dwarf.TagTypedef {
			continue
		}
		offset := entry.Offset
		if entry.Tag == dwarf.TagTypedef {
			offset, _ = entry.Val(dwarf.AttrType).(dwarf.Offset)
		}
		types.Seek(offset)
		if layout, ok := readLayout(types, entry.Tag == dwarf.TagTypedef); ok {
			byName[name] = append(byName[name], layout)
		}
	}
}

func isRecord(entry *dwarf.Entry) bool {
	return entry.Tag == dwarf.TagStructType || entry.Tag == dwarf.TagClassType || entry.Tag == dwarf.TagUnionType
}

// readLayout describes the record that the reader is at. A typedef stands only for one that has no name.
func readLayout(r *dwarf.Reader, isTypedef bool) (layout string, ok bool) {
	record, err := r.Next()
	if record == nil || err != nil || !isRecord(record) || isTypedef && record.Val(dwarf.AttrName) != nil {
		return "", false
	}
	size, isDefined := record.Val(dwarf.AttrByteSize).(int64)
	layout = fmt.Sprint(size)
	for record.Children {
		member, err := r.Next()
		if member == nil || err != nil || member.Tag == 0 {
			break
		}
		// Compilers describe bit-fields, a union's members and the pointer to a vtable in ways of their own.
		offset, _ := member.Val(dwarf.AttrDataMemberLoc).(int64)
		isPlain := member.Val(dwarf.AttrBitSize) == nil && member.Val(dwarf.AttrArtificial) == nil
		if member.Tag == dwarf.TagMember && isPlain && offset != 0 {
			layout += fmt.Sprint(" ", offset) // not its name, which a compiler's own header may choose
		}
		r.SkipChildren()
	}
	return layout, isDefined
}
