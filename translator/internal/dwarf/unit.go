package dwarf

import (
	"debug/dwarf"
	"encoding/binary"
	"slices"

	"example.com/sz/translator/internal/ir"
)

// This file writes a unit's part of .debug_info, and in that its functions.
//
// A function that is never inlined has one entry. Any other has an abstract entry, with its names, and each copy of
// its code has an entry that refers to that one. A unit has its own abstract entries, even for the functions that
// LTO inlined from another.

// A unit is an ir.Unit that has code or variables in the object.
type unit struct {
	*ir.Unit
	*sections
	functions []*Function
	files     fileTable

	// start is the offset of its header.
	start int
	top   node
	nodes map[*ir.Entity]*node
	// pending is the nodes whose references have yet to be followed.
	pending []*node
	lengths map[*ir.Entity]*length
}

func newUnit(source *ir.Unit) *unit {
	return &unit{
		Unit:    source,
		files:   fileTable{numbers: map[ir.SourceFile]uint32{}, known: map[*ir.SourceFile]uint32{}},
		nodes:   map[*ir.Entity]*node{},
		lengths: map[*ir.Entity]*length{},
	}
}

func (u *unit) writeEntries() {
	u.files.number(u.File)
	u.findNodes()
	u.start = u.info.beginLength()
	u.info.uint16(version)
	u.info.reference(u.abbreviations, 0)
	u.info.byte(byte(u.info.wordBytes()))
	u.writeRoot()
	u.writeChildren(&u.top, true)
	u.info.endLength(u.start)
	for _, r := range u.references {
		binary.LittleEndian.PutUint32(u.info.bytes[r.field:], uint32(*r.to-u.start))
	}
	u.references = u.references[:0]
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

func (u *unit) writeSubprogram(n *node) {
	n.offset = len(u.info.bytes)
	isAbstract := n.isInlined || len(n.bodies) != 1
	if isAbstract {
		const wasInlined = 1
		// A debugger would add an abstract entry's parameters to those of each copy.
		hasParameters := n.Has(ir.IsDeclaration) && n.Type.Is(dwarf.TagSubroutineType) && len(n.Type.Members) > 0
		u.begin(dwarf.TagSubprogram, hasParameters || len(n.children) > 0)
		u.describe(n.Entity)
		if n.isInlined {
			u.number(dwarf.AttrInline, wasInlined)
		}
		u.end()
		if hasParameters {
			u.writeParameters(n.Type)
		}
		u.writeChildren(n, hasParameters)
	}
	for _, f := range n.bodies {
		isVariadic := u.HasVariables && n.Type.Is(dwarf.TagSubroutineType) && slices.Contains(n.Type.Members, nil)
		hasChildren := u.hasChildren(f, f.root) || isVariadic || !isAbstract && len(n.children) > 0
		u.begin(dwarf.TagSubprogram, hasChildren)
		u.addresses(f, piece{0, f.size})
		if u.HasVariables {
			u.expression(dwarf.AttrFrameBase, opFrameAddress)
		}
		if isAbstract {
			u.referTo(dwarf.AttrAbstractOrigin, &n.offset)
		} else {
			u.describe(n.Entity)
		}
		u.end()
		u.writeScope(f, f.root)
		if isVariadic {
			u.begin(dwarf.TagUnspecifiedParameters, false)
			u.end()
		}
		if !isAbstract {
			u.writeChildren(n, hasChildren)
		} else if hasChildren {
			u.endChildren()
		}
	}
}

func (u *unit) describe(e *ir.Entity) {
	hasDeclaration := u.HasVariables && e.Related != nil
	if hasDeclaration {
		u.refer(dwarf.AttrSpecification, e.Related)
	}
	if !hasDeclaration || e.LinkageName != e.Related.LinkageName {
		u.text(dwarf.AttrLinkageName, e.LinkageName)
	}
	if !hasDeclaration {
		u.text(dwarf.AttrName, e.Name)
	}
	u.declaredAt(e)
	u.flag(dwarf.AttrExternal, !e.Has(ir.IsLocalToUnit))
	u.flag(dwarf.AttrArtificial, e.Has(ir.IsArtificial))
	u.flag(dwarf.AttrMainSubprogram, e.Has(ir.IsMain))
	if !u.HasVariables {
		return
	}
	if e.Type != nil {
		u.refer(dwarf.AttrType, e.Type.Type)
	}
	u.flag(dwarf.AttrPrototyped, e.Has(ir.IsPrototyped))
	u.flag(dwarf.AttrNoreturn, e.Has(ir.NeverReturns))
	u.flag(dwarf.AttrDeclaration, e.Has(ir.IsDeclaration))
	u.access(e)
	if e.Has(ir.IsVirtual) {
		u.number(dwarf.AttrVirtuality, 1)
		u.expression(dwarf.AttrVtableElemLoc, binary.AppendUvarint([]byte{opConstu}, e.Number)...)
	}
}

// refer adds an attribute, unless the entity is nil.
func (u *unit) refer(name dwarf.Attr, e *ir.Entity) {
	if n := u.nodes[e]; n != nil {
		u.referTo(name, &n.offset)
	}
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

func (u *unit) hasChildren(f *Function, s *scope) bool {
	return len(s.children) > 0 || u.HasVariables && len(s.locals)+len(f.staticsOf(s)) > 0
}

// writeScope writes the variables, the lexical blocks and the inlined calls in one.
func (u *unit) writeScope(f *Function, s *scope) {
	if u.HasVariables {
		u.writeVariables(f, s)
	}
	for _, inner := range s.children {
		if inner.block != nil {
			u.begin(dwarf.TagLexDwarfBlock, u.hasChildren(f, inner))
		} else {
			frame := &f.frames[inner.frame]
			u.begin(dwarf.TagInlinedSubroutine, u.hasChildren(f, inner))
			u.refer(dwarf.AttrAbstractOrigin, frame.Entity)
			u.number(dwarf.AttrCallFile, u.files.number(frame.Call.File))
			u.number(dwarf.AttrCallLine, frame.Call.Line)
			u.number(dwarf.AttrCallColumn, frame.Call.Column)
		}
		u.addresses(f, inner.pieces...)
		u.end()
		u.writeScope(f, inner)
		if u.hasChildren(f, inner) {
			u.endChildren()
		}
	}
}

func (u *unit) writeVariables(f *Function, s *scope) {
	for i := range s.locals {
		v := &s.locals[i]
		if length := u.lengths[v.Entity]; length != nil {
			length.offset = len(u.info.bytes)
		}
		u.begin(v.Tag, false)
		u.text(dwarf.AttrName, v.Name)
		u.refer(dwarf.AttrType, v.Type)
		u.declaredAt(v.Entity)
		u.flag(dwarf.AttrArtificial, v.Has(ir.IsArtificial))
		u.localLocation(f, v, s.pieces[len(s.pieces)-1].end)
		u.end()
	}
	for _, v := range f.staticsOf(s) {
		u.begin(dwarf.TagVariable, false)
		u.describeStatic(v)
		u.end()
	}
}
