package hybrid

// A sandboxed program shares its executable with a runtime and a C library that are not sandboxed. For szcheck to
// judge the program alone, every object of it lists its functions, and the runtime's says that the list is complete.

import (
	"debug/elf"
	"fmt"
	"math"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/bodylist"
)

// wholeID is the id of all the functions of objects that are linked whole.
const wholeID = math.MaxUint32 - 1

// withAllListed returns a copy of an object, in which all its functions count.
func withAllListed(f *elfedit.File) *elfedit.File {
	listed := f.Clone()
	lists := newBodyLists(listed, arches[f.Machine])
	for _, s := range f.Symbols {
		if s.Type == elf.STT_FUNC && s.InSection() {
			header := bodylist.Header{Offset: uint32(s.Value), Size: uint32(s.Size), ID: wholeID}
			header.Choice = bodylist.Always
			lists.add(s.Section, bodylist.Body{Header: header, Name: s.Name})
		}
	}
	return listed
}

// listObjects lists the functions of the objects of an unmixed link.
func listObjects(objects []Object) (listed []Object, _ error) {
	for _, o := range objects {
		f, _, err := readObject(o.Data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", o.Name, err)
		}
		listed = append(listed, Object{Name: o.Name, Data: withAllListed(f).Bytes()})
	}
	return listed, nil
}

// markRuntime returns the runtime's object with the section that says that only listed code is the program's.
func markRuntime(runtime Object) (Object, error) {
	f, _, err := readObject(runtime.Data)
	if err != nil {
		return runtime, fmt.Errorf("%s: %w", runtime.Name, err)
	}
	mark := elfedit.Section{Name: bodylist.RuntimeSection, Type: elf.SHT_PROGBITS, Align: 1, Data: []byte{1}, Size: 1}
	f.AddSection(mark)
	return Object{Name: runtime.Name, Data: f.Bytes()}, nil
}
