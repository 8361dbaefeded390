package bitcode

import (
	"strconv"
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
	// refusal is what keeps a definition from being translated.
	refusal string
}

type moduleReader struct {
	*File
	layoutOf   func(string) ir.Layout
	dataLayout string
	sections   []string
	unnamed    int
	// withBodies lists the functions whose blocks follow, in order.
	withBodies []ir.GlobalID
}

func (m *moduleReader) read(body bitstream.Cursor) {
	var types, groups, lists, constants, bodies []bitstream.Cursor
	// Growing these would touch several times their size, and room that stays unused costs nothing.
	const shortName = 8
	room := min(len(m.names)/shortName, 1<<13)
	m.Module.Globals, m.globals = make([]ir.Global, 0, room), make([]globalEntry, 0, room)
	// Records of globals need the types, whose layout needs the triple, which comes after them.
	r := m.reader(body, blockModule)
	hasTypes := false
	readTypes := func() {
		if !hasTypes {
			hasTypes = true
			m.setLayout()
			for _, c := range types {
				m.readTypes(c)
			}
		}
	}
	for entry := r.Next(); entry != bitstream.End; entry = r.Next() {
		if entry == bitstream.Record {
			switch r.Code {
			case moduleVariable, moduleFunction, moduleAlias, moduleIFunc:
				readTypes()
			}
			m.record(r.Code, r.Operands)
			continue
		}
		switch r.Code {
		case blockInfo:
			m.info.Read(r.Body)
		case blockTypes:
			types = append(types, r.Body)
		case blockAttributeGroup:
			groups = append(groups, r.Body)
		case blockAttributeLists:
			lists = append(lists, r.Body)
		case blockConstants:
			constants = append(constants, r.Body)
		case blockMetadata:
			m.metadata.blocks = append(m.metadata.blocks, r.Body)
		case blockFunction:
			bodies = append(bodies, r.Body)
		}
	}
	readTypes()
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
		if ops[0] != 2 {
			ir.FailUnsupported("version %d of the module block", ops[0])
		}
	case moduleTriple:
		m.Module.Triple = text(ops)
	case moduleDataLayout:
		m.dataLayout = text(ops)
	case moduleAsm:
		m.Module.Asm = text(ops)
	case moduleSection:
		m.sections = append(m.sections, text(ops))
	case moduleSourceFile:
		m.Module.SourceFile = text(ops)
	case moduleComdat:
		const noDeduplicate = 4
		need(ops, 3)
		m.Module.Comdats = append(m.Module.Comdats, ir.Comdat{Name: m.name(ops), KeepAll: ops[2] == noDeduplicate})
	case moduleVariable:
		m.variable(ops)
	case moduleFunction:
		m.function(ops)
	case moduleAlias, moduleIFunc:
		m.indirect(code, ops)
	}
}

// name is the string that a record's first two operands locate.
func (m *moduleReader) name(ops []uint64) string {
	size := uint64(len(m.names))
	if ops[0] > size || ops[1] > size-ops[0] {
		ir.FailMalformed("a name lies outside the string table")
	}
	// A leading 1 only asks that no platform's prefix be added.
	name := strings.TrimPrefix(m.names[ops[0]:][:ops[1]], "\x01")
	if strings.IndexByte(name, 0) >= 0 {
		ir.FailMalformed("the name %q holds a zero byte", name)
	}
	return name
}

// newGlobal fills in what all kinds share. It is not Defined if only another module's copy counts.
func (m *moduleReader) newGlobal(kind ir.GlobalKind, ops []uint64, linkage, visibility, dsoLocal uint64) ir.Global {
	g := ir.Global{Kind: kind, Name: m.name(ops), Defined: true, Personality: ir.NoGlobal}
	if g.Name == "" {
		m.unnamed++
		g.Name = "__unnamed_" + strconv.Itoa(m.unnamed)
	}
	switch linkage {
	case 0:
	case 2:
		g.Linkage = ir.Appending
	case 3:
		g.Linkage = ir.Internal
	case 7, 16, 17, 18, 19: // extern_weak, weak, linkonce and their ODR forms
		g.Linkage = ir.Weak
	case 8:
		g.Linkage = ir.Common
	case 9:
		g.Linkage = ir.Private
	case 12: // available_externally
		g.Defined = false
	default:
		ir.FailMalformed("%s has the unknown linkage %d", g.Name, linkage)
	}
	if visibility > uint64(ir.Protected) {
		ir.FailMalformed("%s has the unknown visibility %d", g.Name, visibility)
	}
	g.Visibility = ir.Visibility(visibility)
	g.DSOLocal = dsoLocal != 0 || g.Linkage.IsLocal() || g.Visibility != ir.DefaultVisibility
	return g
}

func (m *moduleReader) place(g *ir.Global, align, section, comdat uint64) {
	if section > uint64(len(m.sections)) || comdat > uint64(len(m.Module.Comdats)) {
		ir.FailMalformed("%s is in a section or comdat that the module does not list", g.Name)
	}
	g.Align, g.Comdat = alignment(align), uint32(comdat)
	if section > 0 {
		g.Section = m.sections[section-1]
	}
}

func tlsModel(encoded uint64) ir.TLSModel {
	if encoded > uint64(ir.LocalExec) {
		return ir.GeneralDynamic
	}
	return ir.TLSModel(encoded)
}

func (m *moduleReader) add(g ir.Global, entry globalEntry) {
	m.Module.Globals = append(m.Module.Globals, g)
	m.globals = append(m.globals, entry)
}

func (m *moduleReader) variable(ops []uint64) {
	need(ops, 8)
	g := m.newGlobal(ir.Variable, ops, ops[5], optional(ops, 8), optional(ops, 15))
	g.Type, g.Constant, g.TLS = m.typeAt(ops[2]), ops[3]&1 != 0, tlsModel(optional(ops, 9))
	g.Defined = g.Defined && ops[4] != 0
	m.place(&g, ops[6], ops[7], optional(ops, 13))
	m.add(g, globalEntry{value: ops[4] - 1, attributes: optional(ops, 14)})
}

func (m *moduleReader) function(ops []uint64) {
	need(ops, 10)
	g := m.newGlobal(ir.Function, ops, ops[5], ops[9], optional(ops, 17))
	entry := globalEntry{signature: m.signatureAt(ops[2]), attributes: ops[6], personality: optional(ops, 16)}
	g.Type, g.Variadic, g.CallConv, g.IsCode = entry.signature.types[0], entry.signature.variadic, callConv(ops[3]), true
	if hasBody := ops[4] == 0; hasBody {
		m.withBodies = append(m.withBodies, ir.GlobalID(len(m.globals)))
	} else {
		g.Defined = false
	}
	m.place(&g, ops[7], ops[8], optional(ops, 14))
	switch {
	case optional(ops, 10) != 0:
		entry.refusal = "a garbage-collection strategy"
	case optional(ops, 12) != 0 || optional(ops, 15) != 0:
		entry.refusal = "prefix or prologue data"
	}
	g.Intrinsic, g.IntrinsicOp = ir.ClassifyIntrinsic(g.Name)
	if g.Intrinsic != ir.NotIntrinsic &&
		!m.Module.FitsIntrinsic(g.Intrinsic, g.IntrinsicOp, entry.signature.types) {
		g.Intrinsic = ir.TargetIntrinsic
	}
	m.add(g, entry)
}

func callConv(encoded uint64) ir.CallConv { return ir.CallConv(min(encoded, 255)) }

// indirect reads an alias or an ifunc.
func (m *moduleReader) indirect(code uint64, ops []uint64) {
	need(ops, 7)
	var g ir.Global
	if code == moduleAlias {
		g = m.newGlobal(ir.Alias, ops, ops[5], ops[6], optional(ops, 10))
		g.TLS = tlsModel(optional(ops, 8))
	} else {
		g = m.newGlobal(ir.IFunc, ops, ops[5], ops[6], optional(ops, 7))
	}
	g.Type = m.typeAt(ops[2])
	g.IsCode = m.types[ops[2]].signature != nil
	m.add(g, globalEntry{value: ops[4]})
}

// finishGlobals resolves what the records of globals refer to ahead of themselves.
func (m *moduleReader) finishGlobals() {
	for id := range m.globals {
		g, entry := &m.Module.Globals[id], &m.globals[id]
		list := m.attributesAt(entry.attributes)
		if list.sections != nil && g.Section == "" {
			g.Section, g.Sections = list.sections.code, &list.sections.SectionsByKind
		}
		if g.Kind != ir.Function {
			continue
		}
		g.FuncAttrs, g.ResultAttr = list.funcAttrs, list.result
		if g.FuncAttrs&ir.Instrumented != 0 {
			entry.refusal = "instrumentation by the code generator (-pg, -finstrument-functions or -fsplit-stack)"
		}
		if entry.personality != 0 {
			g.Personality = m.globalBehindCasts(entry.personality - 1)
		}
	}
}

func (m *moduleReader) globalBehindCasts(id uint64) ir.GlobalID {
	for range MaxNesting {
		if id < uint64(len(m.globals)) {
			return ir.GlobalID(id)
		}
		index := id - uint64(len(m.globals))
		if index >= uint64(len(m.constants.entries)) {
			break
		}
		c := &m.constants.entries[index]
		ops := m.constants.operandsOf(c)
		if c.code != constantCast || len(ops) < 3 {
			break
		}
		id = ops[2]
	}
	ir.FailUnsupported("a personality that is not a function")
	return ir.NoGlobal
}
