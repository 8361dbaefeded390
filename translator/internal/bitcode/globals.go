package bitcode

import (
	"strconv"

	"example.com/sz/translator/internal/ir"
)

// The operands of the records of globals, by position. All start with the offset and size of the name.
const (
	globalType    = 2
	globalLinkage = 5

	variableFlags       = 3 // the lowest bit says that it is constant
	variableInitializer = 4 // one more than a value id, or zero for a declaration
	variableAlignment   = 6
	variableSection     = 7
	variableVisibility  = 8
	variableTLS         = 9
	variableComdat      = 13
	variableAttributes  = 14
	variableDSOLocal    = 15
	variableSanitizers  = 18
	variableCodeModel   = 19 // one more than LLVM's number, or zero

	functionConvention    = 3
	functionIsDeclaration = 4
	functionAttributes    = 6
	functionAlignment     = 7
	functionSection       = 8
	functionVisibility    = 9
	functionGC            = 10
	functionPrologue      = 12
	functionComdat        = 14
	functionPrefix        = 15
	functionPersonality   = 16
	functionDSOLocal      = 17

	aliasTarget     = 4 // or an ifunc's resolver
	aliasVisibility = 6 // an ifunc's too
	aliasTLS        = 8
	aliasDSOLocal   = 10
	ifuncDSOLocal   = 7
)

// Linkages, as records encode them.
const (
	linkageExternal            = 0
	linkageAppending           = 2
	linkageInternal            = 3
	linkageExternWeak          = 7
	linkageCommon              = 8
	linkagePrivate             = 9
	linkageAvailableExternally = 12
	linkageWeak                = 16
	linkageWeakODR             = 17
	linkageLinkOnce            = 18
	linkageLinkOnceODR         = 19
)

// newGlobal fills in the fields that all kinds share. An available_externally global is not Defined.
func (m *moduleReader) newGlobal(kind ir.GlobalKind, ops []uint64, visibility, dsoLocal uint64) ir.Global {
	g := ir.Global{Kind: kind, Name: m.name(ops), Defined: true, Personality: ir.NoGlobal}
	if g.Name == "" {
		m.unnamed++
		g.Name = "__unnamed_" + strconv.Itoa(m.unnamed)
	}
	switch linkage := ops[globalLinkage]; linkage {
	case linkageExternal:
	case linkageAppending:
		g.Linkage = ir.Appending
	case linkageInternal:
		g.Linkage = ir.Internal
	case linkageExternWeak, linkageWeak, linkageWeakODR, linkageLinkOnce, linkageLinkOnceODR:
		g.Linkage = ir.Weak
	case linkageCommon:
		g.Linkage = ir.Common
	case linkagePrivate:
		g.Linkage = ir.Private
	case linkageAvailableExternally:
		g.Defined = false
	default:
		ir.FailMalformed("%s has the unknown linkage %d", g.Name, linkage)
	}
	if visibility > uint64(ir.Protected) {
		ir.FailMalformed("%s has the unknown visibility %d", g.Name, visibility)
	}
	g.Facts = linkageFacts(ops[globalLinkage])
	g.Visibility = ir.Visibility(visibility)
	g.DSOLocal = dsoLocal != 0 || g.Linkage.IsLocal() || g.Visibility != ir.DefaultVisibility
	return g
}

// place sets where g goes. section and comdat are one more than an index, or zero for none.
func (m *moduleReader) place(g *ir.Global, align, section, comdat uint64) {
	if section > uint64(len(m.sections)) || comdat > uint64(len(m.Module.Comdats)) {
		ir.FailMalformed("%s is in a section or comdat that the module does not list", g.Name)
	}
	g.Align = alignment(align)
	g.Comdat = uint32(comdat)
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
	need(ops, variableSection+1)
	g := m.newGlobal(ir.Variable, ops, optional(ops, variableVisibility), optional(ops, variableDSOLocal))
	g.Type = m.typeAt(ops[globalType])
	g.Constant = ops[variableFlags]&1 != 0
	g.TLS = tlsModel(optional(ops, variableTLS))
	g.Defined = g.Defined && ops[variableInitializer] != 0
	m.place(&g, ops[variableAlignment], ops[variableSection], optional(ops, variableComdat))
	if model := optional(ops, variableCodeModel); model != 0 {
		g.Distance = ir.Near
		if codeModel(model-1) == ir.LargeModel {
			g.Distance = ir.Far
		}
	}
	const isTagged = 1 << 2
	if optional(ops, variableSanitizers)&isTagged != 0 {
		m.Module.Warnings.Add(droppedWarning(memoryTagging))
	}
	m.add(g, globalEntry{value: ops[variableInitializer] - 1, attributes: optional(ops, variableAttributes)})
}

func (m *moduleReader) function(ops []uint64) {
	need(ops, functionVisibility+1)
	g := m.newGlobal(ir.Function, ops, ops[functionVisibility], optional(ops, functionDSOLocal))
	sig := m.signatureAt(ops[globalType])
	entry := globalEntry{
		signature:   sig,
		attributes:  ops[functionAttributes],
		personality: optional(ops, functionPersonality),
	}
	g.Type = sig.result()
	g.Variadic = sig.variadic
	g.CallConv = callConv(ops[functionConvention])
	g.IsCode = true
	if ops[functionIsDeclaration] == 0 {
		m.withBodies = append(m.withBodies, ir.GlobalID(len(m.globals)))
	} else {
		g.Defined = false
	}
	m.place(&g, ops[functionAlignment], ops[functionSection], optional(ops, functionComdat))
	switch {
	case optional(ops, functionGC) != 0:
		entry.unsupported = "a garbage-collection strategy"
	case optional(ops, functionPrologue) != 0 || optional(ops, functionPrefix) != 0:
		entry.unsupported = "prefix or prologue data"
	}
	g.Intrinsic, g.IntrinsicOp = ir.ClassifyIntrinsic(g.Name)
	if g.Intrinsic != ir.NotIntrinsic && !m.Module.FitsIntrinsic(g.Intrinsic, g.IntrinsicOp, sig.types) {
		g.Intrinsic = ir.TargetIntrinsic
	}
	m.add(g, entry)
}

func callConv(encoded uint64) ir.CallConv { return ir.CallConv(min(encoded, 255)) }

func (m *moduleReader) aliasOrIFunc(code uint64, ops []uint64) {
	need(ops, aliasVisibility+1)
	var g ir.Global
	if code == moduleAlias {
		g = m.newGlobal(ir.Alias, ops, ops[aliasVisibility], optional(ops, aliasDSOLocal))
		g.TLS = tlsModel(optional(ops, aliasTLS))
	} else {
		g = m.newGlobal(ir.IFunc, ops, ops[aliasVisibility], optional(ops, ifuncDSOLocal))
	}
	g.Type = m.typeAt(ops[globalType])
	g.IsCode = m.types[ops[globalType]].signature != nil
	m.add(g, globalEntry{value: ops[aliasTarget]})
}

// finishGlobals resolves the forward references of globals: their attributes and personalities.
func (m *moduleReader) finishGlobals() {
	for id := range m.globals {
		g := &m.Module.Globals[id]
		entry := &m.globals[id]
		list := m.attributesAt(entry.attributes)
		if list.sections != nil && g.Section == "" {
			g.Section = list.sections.code
			g.Sections = &list.sections.SectionsByKind
		}
		if m.isInterposable(g) {
			g.Facts |= ir.Interposable | ir.Inexact
		}
		if g.Kind != ir.Function {
			continue
		}
		g.FuncAttrs = list.funcAttrs | m.defaultProtection(list)
		entry.calls = callKindOf(g, entry.signature, list)
		g.Features = list.features
		g.ResultAttr = list.result
		g.Facts |= list.facts
		g.Requests = list.requests
		if r := g.Requests; r != nil && (r.IsForbidden || r.IsDiscouraged) {
			m.Module.HasComplaints = true
		}
		if list.refusal != "" {
			entry.unsupported = list.refusal
		}
		if g.Defined {
			for _, warning := range list.warnings {
				m.Module.Warnings.Add(warning)
			}
		}
		if entry.personality != 0 {
			g.Personality = m.stripCasts(entry.personality - 1)
		}
	}
}

// stripCasts finds the global that a personality is, under any constant casts.
func (m *moduleReader) stripCasts(id uint64) ir.GlobalID {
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
		id = ops[2] // of [opcode, type, operand]
	}
	ir.FailUnsupported("a personality that is not a function")
	return ir.NoGlobal
}
