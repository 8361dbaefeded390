package bitcode

import (
	"strings"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// Records of the module block.
const (
	moduleVersion    = 1
	moduleTriple     = 2
	moduleDataLayout = 3
	moduleAsm        = 4
	moduleSection    = 5
	moduleVariable   = 7
	moduleFunction   = 8
	moduleComdat     = 12
	moduleAlias      = 14
	moduleSourceFile = 16
	moduleIFunc      = 18
)

// A globalEntry is what the reader keeps of a global beside its ir.Global.
type globalEntry struct {
	body       bitstream.Cursor
	signature  *signature
	attributes uint64
	// value is the id of the initializer, the aliased constant or the resolver.
	value uint64
	// personality is one more than the id of a constant.
	personality uint64
	// unsupported names what keeps a definition from being translated, if anything does.
	unsupported string
	calls       callKind
}

type moduleReader struct {
	*File
	layoutOf   func(string) ir.Layout
	dataLayout string
	sections   []string
	// unnamed counts the globals that have no name.
	unnamed int
	// typeBlocks wait for the triple, which comes after them and decides their layout.
	typeBlocks []bitstream.Cursor
	hasTypes   bool
	// withBodies lists the functions whose blocks follow, in order.
	withBodies []ir.GlobalID
}

func (m *moduleReader) read(body bitstream.Cursor) {
	var groups, lists, constants, bodies []bitstream.Cursor
	// Reserve the globals from the size of their names and of the module. Growing the slices would take several
	// times as much memory.
	const shortName, smallGlobalBits = 8, 2048
	room := min(len(m.stringTable)/shortName, int(body.BitsLeft()/smallGlobalBits), 1<<13)
	m.Module.Globals = make([]ir.Global, 0, room)
	m.globals = make([]globalEntry, 0, room)
	bodies = make([]bitstream.Cursor, 0, room/2)
	r := m.reader(body, blockModule)
	for entry := r.Next(); entry != bitstream.End; entry = r.Next() {
		if entry == bitstream.Record {
			switch r.Code {
			case moduleVariable, moduleFunction, moduleAlias, moduleIFunc:
				m.needTypes()
			}
			m.record(r.Code, r.Operands)
			continue
		}
		switch r.Code {
		case blockInfo:
			m.info.Read(r.Body)
		case blockTypes:
			m.typeBlocks = append(m.typeBlocks, r.Body)
		case blockAttributeGroup:
			groups = append(groups, r.Body)
		case blockAttributeLists:
			lists = append(lists, r.Body)
		case blockConstants:
			constants = append(constants, r.Body)
		case blockMetadata:
			m.metadataBlocks = append(m.metadataBlocks, r.Body)
		case blockMetadataKinds:
			m.kindBlocks = append(m.kindBlocks, r.Body)
		case blockBundleTags:
			m.bundleBlocks = append(m.bundleBlocks, r.Body)
		case blockFunction:
			bodies = append(bodies, r.Body)
		}
	}
	m.needTypes()
	m.readAttributes(groups, lists)
	for _, c := range constants {
		m.constants.read(m.File, m.reader(c, blockConstants))
	}
	if len(bodies) != len(m.withBodies) {
		ir.FailMalformed("the module defines %d functions but holds %d bodies", len(m.withBodies), len(bodies))
	}
	for i, id := range m.withBodies {
		m.globals[id].body = bodies[i]
	}
	m.readModuleFlags()
	m.finishGlobals()
	if m.hasDebugInformation {
		m.readUnits()
	}
}

// needTypes reads the types, unless that is done already.
func (m *moduleReader) needTypes() {
	if m.hasTypes {
		return
	}
	m.hasTypes = true
	m.setLayout()
	for _, body := range m.typeBlocks {
		m.readTypes(body)
	}
}

func (m *moduleReader) setLayout() {
	layout := m.layoutOf(m.Module.Triple)
	// LLVM 18 raised the alignment of i128, and each module's code assumes its own.
	if m.Module.LLVMVersion < 18 && !strings.Contains(m.dataLayout, "i128:128") {
		layout.WideIntAlign = layout.I64Align
	}
	if strings.HasPrefix(m.dataLayout, "E") {
		ir.FailUnsupported("a big-endian data layout")
	}
	m.Module.Layout = layout
}

func (m *moduleReader) record(code uint64, ops []uint64) {
	switch code {
	case moduleVersion:
		need(ops, 1)
		if version := ops[0]; version != 2 {
			ir.FailUnsupported("version %d of the module block", version)
		}
	case moduleTriple:
		m.Module.Triple = text(ops)
	case moduleDataLayout:
		m.dataLayout = text(ops)
	case moduleAsm:
		m.Module.Asm = text(ops)
		if strings.HasPrefix(m.Module.Triple, "thumb") { // the assembler starts in ARM code
			m.Module.Asm = ".thumb; " + m.Module.Asm
		}
	case moduleSection:
		m.sections = append(m.sections, text(ops))
	case moduleSourceFile:
		m.Module.SourceFile = text(ops)
	case moduleComdat: // [name's offset, name's size, selection kind]
		const noDeduplicate = 4
		need(ops, 3)
		m.Module.Comdats = append(m.Module.Comdats, ir.Comdat{Name: m.name(ops), KeepAll: ops[2] == noDeduplicate})
	case moduleVariable:
		m.variable(ops)
	case moduleFunction:
		m.function(ops)
	case moduleAlias, moduleIFunc:
		m.aliasOrIFunc(code, ops)
	}
}

// name is the string that a record's first two operands locate in the string table.
func (m *moduleReader) name(ops []uint64) string {
	offset, size := ops[0], ops[1]
	tableSize := uint64(len(m.stringTable))
	if offset > tableSize || size > tableSize-offset {
		ir.FailMalformed("a name lies outside the string table")
	}
	// A leading \x01 only turns off name mangling.
	name := strings.TrimPrefix(m.stringTable[offset:][:size], "\x01")
	if strings.IndexByte(name, 0) >= 0 {
		ir.FailMalformed("the name %q holds a zero byte", name)
	}
	return name
}
