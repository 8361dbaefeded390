package dwarf

import (
	"debug/dwarf"
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
)

// This file writes a unit's part of .debug_info.
//
// A function that is never inlined has one entry. Any other has an abstract entry, with its names, and each copy of
// its code has an entry that refers to that one. A unit has its own abstract entries, even for the functions that
// LTO inlined from another.

// A unit is an ir.Unit that has code in the object.
type unit struct {
	*ir.Unit
	*sections
	functions []*Function
	files     fileTable

	// start is the offset of its header.
	start       int
	top         scope
	scopes      map[*ir.Scope]*scope
	subprograms map[*ir.Subprogram]*subprogram
	// origins is the references to abstract entries, which may come later.
	origins []origin
}

// A scope is the members of an ir.Scope, or of the top level, in the order of their first use.
type scope struct {
	*ir.Scope
	scopes      []*scope
	subprograms []*subprogram
}

type subprogram struct {
	*ir.Subprogram
	// bodies is its copies that are not inlined.
	bodies    []*Function
	isInlined bool
	// abstract is the offset of its abstract entry.
	abstract int
}

type origin struct {
	field int
	of    *subprogram
}

func newUnit(source *ir.Unit) *unit {
	return &unit{
		Unit:        source,
		files:       fileTable{numbers: map[ir.SourceFile]uint32{}, known: map[*ir.SourceFile]uint32{}},
		scopes:      map[*ir.Scope]*scope{},
		subprograms: map[*ir.Subprogram]*subprogram{},
	}
}

func (u *unit) scope(source *ir.Scope) *scope {
	if source == nil {
		return &u.top
	}
	s := u.scopes[source]
	if s == nil {
		s = &scope{Scope: source}
		u.scopes[source] = s
		parent := u.scope(source.Parent)
		parent.scopes = append(parent.scopes, s)
	}
	return s
}

func (u *unit) subprogram(source *ir.Subprogram) *subprogram {
	s := u.subprograms[source]
	if s == nil {
		s = &subprogram{Subprogram: source}
		u.subprograms[source] = s
		parent := u.scope(source.Scope)
		parent.subprograms = append(parent.subprograms, s)
	}
	return s
}

func (u *unit) writeEntries() {
	u.files.number(u.File)
	for _, f := range u.functions {
		own := u.subprogram(f.frames[0].Subprogram)
		own.bodies = append(own.bodies, f)
		for id := 1; id < len(f.frames); id++ {
			if len(f.extents[id].pieces) > 0 {
				u.subprogram(f.frames[id].Subprogram).isInlined = true
			}
		}
	}
	u.start = u.info.beginLength()
	u.info.uint16(version)
	u.info.reference(u.abbreviations, 0)
	u.info.byte(byte(u.info.wordBytes()))
	u.writeRoot()
	u.writeMembers(&u.top)
	u.info.endLength(u.start)
	for _, o := range u.origins {
		binary.LittleEndian.PutUint32(u.info.bytes[o.field:], uint32(o.of.abstract-u.start))
	}
}

func (u *unit) writeRoot() {
	u.begin(dwarf.TagCompileUnit, true)
	u.text(dwarf.AttrProducer, u.Producer)
	u.attribute(dwarf.AttrLanguage, formUint16).uint16(u.Language)
	u.attribute(dwarf.AttrName, formString).string(u.File.Name)
	u.attribute(dwarf.AttrCompDir, formString).string(u.File.Directory)
	u.attribute(dwarf.AttrStmtList, formSectionOffset).reference(u.lines, len(u.lines.bytes))
	u.attribute(dwarf.AttrLowpc, formAddress).word(0)
	u.attribute(dwarf.AttrRanges, formSectionOffset).reference(u.ranges, len(u.ranges.bytes))
	u.end()
	for _, f := range u.functions {
		u.writeRange(f, piece{0, f.size})
	}
	u.endRanges()
}

// writeRange relocates both ends, so that a range in a function that the linker drops is empty. An entry that sets a
// base address would save relocations, but GNU's addr2line misreads one of 32 bits.
func (u *unit) writeRange(f *Function, p piece) {
	u.ranges.address(f, p.start)
	u.ranges.address(f, p.end)
}

func (u *unit) endRanges() {
	u.ranges.word(0)
	u.ranges.word(0)
}

func (u *unit) writeMembers(parent *scope) {
	for _, s := range parent.subprograms {
		u.writeSubprogram(s)
	}
	for _, s := range parent.scopes {
		tag := dwarf.Tag(s.Tag)
		if tag != dwarf.TagNamespace && tag != dwarf.TagClassType && tag != dwarf.TagUnionType {
			tag = dwarf.TagStructType
		}
		u.begin(tag, true)
		u.text(dwarf.AttrName, s.Name)
		u.flag(dwarf.AttrDeclaration, tag != dwarf.TagNamespace)
		u.end()
		u.writeMembers(s)
	}
	u.endChildren()
}

func (u *unit) writeSubprogram(s *subprogram) {
	if s.isInlined {
		const wasInlined = 1
		s.abstract = len(u.info.bytes)
		u.begin(dwarf.TagSubprogram, false)
		u.describe(s)
		u.number(dwarf.AttrInline, wasInlined)
		u.end()
	}
	for _, f := range s.bodies {
		u.begin(dwarf.TagSubprogram, f.hasCalls(0))
		u.addresses(f, piece{0, f.size})
		if s.isInlined {
			u.refer(s)
		} else {
			u.describe(s)
		}
		u.end()
		u.writeCalls(f, 0)
	}
}

func (u *unit) describe(s *subprogram) {
	u.text(dwarf.AttrLinkageName, s.LinkageName)
	u.text(dwarf.AttrName, s.Name)
	u.number(dwarf.AttrDeclFile, u.files.number(s.File))
	u.number(dwarf.AttrDeclLine, s.Line)
	u.flag(dwarf.AttrExternal, !s.IsLocal)
	u.flag(dwarf.AttrArtificial, s.IsArtificial)
	u.flag(dwarf.AttrMainSubprogram, s.IsMain)
}

func (u *unit) refer(s *subprogram) {
	u.origins = append(u.origins, origin{len(u.info.bytes), s})
	u.attribute(dwarf.AttrAbstractOrigin, formUnitOffset).uint32(0)
}

// addresses adds the attributes that say where an entry's code is.
func (u *unit) addresses(f *Function, pieces ...piece) {
	if len(pieces) == 1 {
		u.attribute(dwarf.AttrLowpc, formAddress).address(f, pieces[0].start)
		u.attribute(dwarf.AttrHighpc, formUint32).uint32(pieces[0].end - pieces[0].start)
		return
	}
	u.attribute(dwarf.AttrRanges, formSectionOffset).reference(u.ranges, len(u.ranges.bytes))
	for _, p := range pieces {
		u.writeRange(f, p)
	}
	u.endRanges()
}

// writeCalls writes the calls that were inlined into a frame, as the children of its entry.
func (u *unit) writeCalls(f *Function, caller ir.FrameID) {
	for _, id := range f.extents[caller].calls {
		frame := &f.frames[id]
		u.begin(dwarf.TagInlinedSubroutine, f.hasCalls(id))
		u.refer(u.subprograms[frame.Subprogram])
		u.addresses(f, f.extents[id].pieces...)
		u.number(dwarf.AttrCallFile, u.files.number(frame.Call.File))
		u.number(dwarf.AttrCallLine, frame.Call.Line)
		u.number(dwarf.AttrCallColumn, frame.Call.Column)
		u.end()
		u.writeCalls(f, id)
	}
	if f.hasCalls(caller) {
		u.endChildren()
	}
}
