// Package unwind writes the tables that let exceptions and debuggers leave our frames: the call
// frame information of .eh_frame, and the language-specific data that a personality routine reads.
package unwind

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
)

// Pointer encodings.
const (
	encodingULEB     = 0x01
	encodingRelative = 0x1b // four signed bytes, from where they stand
	encodingIndirect = 0x80
	encodingOmitted  = 0xff
)

// TypeEntrySize is the size of an entry of the table of types.
const TypeEntrySize = 4

// Exceptions collects one function's handlers. It keeps its buffers between functions.
type Exceptions struct {
	// Types lists what the function catches; ir.NoGlobal catches all. An id is an index plus one.
	Types   []ir.GlobalID
	Sites   []CallSite
	typeIDs map[ir.GlobalID]int
	actions []byte
	filters []byte
	encoded []byte
}

// A CallSite is a call that has a landing pad, by offsets in its function.
type CallSite struct {
	Start, End, Pad, Action uint32
	// Adjoins is set if no other call comes between it and the site before.
	Adjoins bool
}

// AddSite takes the sites in the order of the code. The personality reads the table from its start
// for each frame, so neighbours that go to one pad share an entry.
func (e *Exceptions) AddSite(site CallSite) {
	if n := len(e.Sites) - 1; n >= 0 && site.Adjoins && e.Sites[n].Pad == site.Pad && e.Sites[n].Action == site.Action {
		e.Sites[n].End = site.End
	} else {
		e.Sites = append(e.Sites, site)
	}
}

// Reset empties e for another function.
func (e *Exceptions) Reset() {
	for _, id := range e.Types {
		delete(e.typeIDs, id)
	}
	e.Types, e.Sites, e.actions, e.filters = e.Types[:0], e.Sites[:0], e.actions[:0], e.filters[:0]
}

// TypeID is the selector that the personality gives for a type, named by its address or by null.
func (e *Exceptions) TypeID(f *ir.Func, typeInfo ir.Value) int {
	id := ir.NoGlobal
	switch in := &f.Insts[typeInfo]; {
	case in.Op == ir.Address && in.AddressOffset() == 0:
		id = in.Global()
	case in.Op != ir.Const || in.Bits() != 0:
		ir.FailUnsupported("an exception type that is neither a global nor null")
	}
	if e.typeIDs == nil {
		e.typeIDs = map[ir.GlobalID]int{}
	}
	if e.typeIDs[id] == 0 {
		e.Types = append(e.Types, id)
		e.typeIDs[id] = len(e.Types)
	}
	return e.typeIDs[id]
}

// AddPad records the clauses of a landing pad, and gives the action for its call sites.
func (e *Exceptions) AddPad(f *ir.Func, pad *ir.Inst) uint32 {
	if pad.ListLen() == 0 {
		return 0
	}
	// Each record is a selector and the distance to the next record, which here always follows.
	const follows, last = 1, 0
	action := uint32(len(e.actions)) + 1
	for i, clause := range f.List(pad) {
		if isFilter := f.Extras(pad)[i] != 0; isFilter {
			e.actions = AppendSLEB(e.actions, e.addFilter(f, clause))
		} else {
			e.actions = AppendSLEB(e.actions, int64(e.TypeID(f, clause)))
		}
		e.actions = append(e.actions, follows)
	}
	if pad.IsCleanup() {
		e.actions = append(e.actions, 0, follows)
	}
	e.actions[len(e.actions)-1] = last
	return action
}

// addFilter records the types that may pass, and gives the filter's selector.
func (e *Exceptions) addFilter(f *ir.Func, array ir.Value) int64 {
	selector := -int64(len(e.filters)) - 1
	switch in := f.Insts[array]; {
	case in.Op == ir.Members:
		for _, typeInfo := range f.List(&in) {
			e.filters = binary.AppendUvarint(e.filters, uint64(e.TypeID(f, typeInfo)))
		}
	case in.Op != ir.Zero || !in.Type.IsAggregate():
		ir.FailMalformed("a filter is not an array of types")
	case f.Module.Aggregate(in.Type).Length > 0:
		e.filters = binary.AppendUvarint(e.filters, uint64(e.TypeID(f, f.NewZero(f.Module.Layout.Word))))
	}
	e.filters = append(e.filters, 0)
	return selector
}

// AppendTable appends the language-specific data of a function with so many bytes of code. The
// entry for the type with id n is left zero, at n entries before typesEnd.
func (e *Exceptions) AppendTable(out []byte, codeSize uint32) (table []byte, typesEnd int) {
	// The personality terminates on a call that no entry covers, so entries fill the gaps that have one.
	sites, covered := e.encoded[:0], uint32(0)
	entry := func(end, pad, action uint32) {
		if end > covered {
			for _, n := range [...]uint32{covered, end - covered, pad, action} {
				sites = binary.AppendUvarint(sites, uint64(n))
			}
			covered = end
		}
	}
	for _, site := range e.Sites {
		if site.Adjoins {
			covered = site.Start
		}
		entry(site.Start, 0, 0)
		entry(site.End, site.Pad, site.Action)
	}
	entry(codeSize, 0, 0)
	e.encoded = sites

	var length [binary.MaxVarintLen32]byte
	sitesLength := binary.AppendUvarint(length[:0], uint64(len(sites)))
	out = append(out, encodingOmitted) // pads are offsets from the function's start
	if len(e.Types)+len(e.filters) == 0 {
		out = append(out, encodingOmitted)
	} else {
		out = append(out, encodingIndirect|encodingRelative)
		out = binary.AppendUvarint(out, uint64(1+len(sitesLength)+len(sites)+len(e.actions)+TypeEntrySize*len(e.Types)))
	}
	out = append(append(append(append(out, encodingULEB), sitesLength...), sites...), e.actions...)
	out = append(out, make([]byte, TypeEntrySize*len(e.Types))...)
	return append(out, e.filters...), len(out)
}

// AppendSLEB appends a signed number in DWARF's variable-length form.
func AppendSLEB(out []byte, n int64) []byte {
	for n < -64 || n > 63 {
		out, n = append(out, byte(n)|0x80), n>>7
	}
	return append(out, byte(n)&0x7f)
}
