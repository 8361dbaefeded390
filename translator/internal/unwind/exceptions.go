// Package unwind writes the tables that let exceptions and debuggers unwind a frame: the call frame
// information of .eh_frame, and the language-specific data area (LSDA) that a personality routine reads.
package unwind

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// The pointer encodings, DW_EH_PE_*.
const (
	encodingULEB     = 0x01
	encodingRelative = 0x1b // pcrel and sdata4
	encodingIndirect = 0x80
	encodingOmitted  = 0xff
)

// TypeEntrySize is the size of an entry of the type table.
const TypeEntrySize = 4

// Exceptions collects one function's handlers. It keeps its buffers between functions.
type Exceptions struct {
	// Types lists what the function catches; ir.NoGlobal catches all. An id is an index plus one.
	Types   []ir.GlobalID
	Sites   []CallSite
	typeIDs map[ir.GlobalID]int
	// ListsFilterTypes is set if an exception specification has entries like those of Types, and not their ids, as on
	// ARM. FilterTypes then has those, and ir.NoGlobal after each list.
	ListsFilterTypes bool
	FilterTypes      []ir.GlobalID
	// These are the encoded action, exception specification and call site tables.
	actions   []byte
	filters   []byte
	siteTable []byte
}

// A CallSite is a call that has a landing pad.
type CallSite struct {
	// Start and End are offsets in the function.
	Start, End uint32
	// pad is the landing pad: its PadLabel while the code is being encoded, and then its PadOffset.
	pad uint32
	// Action is from AddPad.
	Action uint32
	// Adjoins is set if no other call comes between it and the site before.
	Adjoins bool
}

// PadLabel is the label of the landing pad, until SetPadOffset.
func (s *CallSite) PadLabel() mir.LabelID { return mir.LabelID(s.pad) }

// SetPadLabel sets PadLabel.
func (s *CallSite) SetPadLabel(label mir.LabelID) { s.pad = uint32(label) }

// PadOffset is the offset of the landing pad in the function. AppendTable needs it.
func (s *CallSite) PadOffset() uint32 { return s.pad }

// SetPadOffset sets PadOffset.
func (s *CallSite) SetPadOffset(offset uint32) { s.pad = offset }

// AddSite takes the sites in the order of the code. The personality reads the table from its start
// for each frame, so neighbours that go to one pad share an entry.
func (e *Exceptions) AddSite(site CallSite) {
	if site.Adjoins && len(e.Sites) > 0 {
		last := &e.Sites[len(e.Sites)-1]
		if last.PadLabel() == site.PadLabel() && last.Action == site.Action {
			last.End = site.End
			return
		}
	}
	e.Sites = append(e.Sites, site)
}

// Reset empties e for another function.
func (e *Exceptions) Reset() {
	for _, id := range e.Types {
		delete(e.typeIDs, id)
	}
	e.Types = e.Types[:0]
	e.Sites = e.Sites[:0]
	e.actions = e.actions[:0]
	e.filters = e.filters[:0]
	e.FilterTypes = e.FilterTypes[:0]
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

// AddPad records the clauses of a landing pad, and returns the action for its call sites.
func (e *Exceptions) AddPad(f *ir.Func, pad *ir.Inst) uint32 {
	if pad.ListLen() == 0 {
		return 0
	}
	// Each record is a selector and the distance to the next record, which here always follows.
	const follows, last = 1, 0
	action := uint32(len(e.actions)) + 1
	for i, clause := range f.List(pad) {
		var selector int64
		if isFilter := f.Extras(pad)[i] != 0; isFilter {
			selector = e.addFilter(f, clause)
		} else {
			selector = int64(e.TypeID(f, clause))
		}
		e.actions = AppendSLEB(e.actions, selector)
		e.actions = append(e.actions, follows)
	}
	if pad.IsCleanup() {
		e.actions = append(e.actions, 0, follows)
	}
	e.actions[len(e.actions)-1] = last
	return action
}

// addFilter records an exception specification, the types that may be thrown, and returns its selector.
func (e *Exceptions) addFilter(f *ir.Func, array ir.Value) int64 {
	selector := -int64(len(e.filters)) - 1
	if e.ListsFilterTypes {
		selector = -int64(len(e.FilterTypes)) - 1
	}
	switch in := f.Insts[array]; {
	case in.Op == ir.Members:
		for _, typeInfo := range f.List(&in) {
			e.addFilterType(f, typeInfo)
		}
	case in.Op != ir.Zero || !in.Type.IsAggregate():
		ir.FailMalformed("a filter is not an array of types")
	case f.Module.Aggregate(in.Type).Length > 0:
		null := f.NewZero(f.Module.Layout.Word)
		e.addFilterType(f, null)
	}
	if e.ListsFilterTypes {
		e.listFilterType(ir.NoGlobal)
	} else {
		e.filters = append(e.filters, 0)
	}
	return selector
}

func (e *Exceptions) listFilterType(id ir.GlobalID) {
	e.FilterTypes = append(e.FilterTypes, id)
	e.filters = append(e.filters, make([]byte, TypeEntrySize)...)
}

func (e *Exceptions) addFilterType(f *ir.Func, typeInfo ir.Value) {
	id := e.TypeID(f, typeInfo)
	if e.ListsFilterTypes {
		e.listFilterType(e.Types[id-1])
	} else {
		e.filters = binary.AppendUvarint(e.filters, uint64(id))
	}
}

// AppendTable appends the LSDA of a function with so many bytes of code. The entry for the type with
// id n is left zero, at n entries before typesEnd.
func (e *Exceptions) AppendTable(out []byte, codeSize uint32) (table []byte, typesEnd int) {
	e.encodeSites(codeSize)
	var buffer [binary.MaxVarintLen32]byte
	sitesLength := binary.AppendUvarint(buffer[:0], uint64(len(e.siteTable)))
	typesSize := TypeEntrySize * len(e.Types)

	out = append(out, encodingOmitted) // LPStart: pads are offsets from the function's start
	if len(e.Types)+len(e.filters) == 0 {
		out = append(out, encodingOmitted)
	} else {
		toTypesEnd := 1 + len(sitesLength) + len(e.siteTable) + len(e.actions) + typesSize
		out = append(out, encodingIndirect|encodingRelative)
		out = binary.AppendUvarint(out, uint64(toTypesEnd))
	}
	out = append(out, encodingULEB)
	out = append(out, sitesLength...)
	out = append(out, e.siteTable...)
	out = append(out, e.actions...)
	out = append(out, make([]byte, typesSize)...)
	typesEnd = len(out)
	return append(out, e.filters...), typesEnd
}

// encodeSites fills e.siteTable. The personality terminates the program at a call that no entry covers,
// so each gap between sites that may have a call gets an entry without a pad.
func (e *Exceptions) encodeSites(codeSize uint32) {
	table := e.siteTable[:0]
	covered := uint32(0)
	coverUpTo := func(end, pad, action uint32) {
		if end > covered {
			for _, n := range [...]uint32{covered, end - covered, pad, action} {
				table = binary.AppendUvarint(table, uint64(n))
			}
			covered = end
		}
	}
	for _, site := range e.Sites {
		if site.Adjoins {
			covered = site.Start
		}
		coverUpTo(site.Start, 0, 0)
		coverUpTo(site.End, site.PadOffset(), site.Action)
	}
	coverUpTo(codeSize, 0, 0)
	e.siteTable = table
}

// AppendSLEB appends a signed number as LEB128.
func AppendSLEB(out []byte, n int64) []byte {
	for n < -64 || n > 63 {
		out = append(out, byte(n)|0x80)
		n >>= 7
	}
	return append(out, byte(n)&0x7f)
}
