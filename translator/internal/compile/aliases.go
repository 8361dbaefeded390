package compile

import (
	"debug/elf"

	"example.com/sz/translator/internal/ir"
)

// placeAlias defines an alias at its aliasee, or an ifunc at its resolver.
func (m *merger) placeAlias(id ir.GlobalID) {
	g := &m.module.Globals[id]
	aliasee, offset := m.resolveAlias(id)
	to := m.Symbols[aliasee]
	if f := m.functionOf[aliasee]; f != nil && m.isSkipped(f) || m.skippedIFuncs[aliasee] {
		m.skippedAliases = append(m.skippedAliases, Skipped{g.Name, "an alias of " + to.Name})
		m.Symbols[id].Binding = uint8(elf.STB_GLOBAL)
		m.skippedIFuncs[id] = g.Kind == ir.IFunc
		return
	}
	if !to.IsInSection() || uint64(offset) > m.Section(to.Section).Size {
		ir.FailUnsupported("an alias of %s, or of a place outside it, that this module does not define", to.Name)
	}
	kind := elf.STT_OBJECT
	size := to.Size
	switch aliaseeKind := m.module.Globals[aliasee].Kind; {
	case g.Kind == ir.IFunc || aliaseeKind == ir.IFunc:
		kind = elf.STT_GNU_IFUNC
	case g.IsCode || aliaseeKind == ir.Function:
		kind = elf.STT_FUNC
	case m.module.IsSized(g.Type):
		size = min(m.module.SizeOf(g.Type), size)
	}
	m.define(id, kind, to.Section, to.Value+uint64(offset), size)
}

// resolveAlias follows a chain of aliases to another kind of global, and sums the offsets on the way.
func (m *merger) resolveAlias(id ir.GlobalID) (aliasee ir.GlobalID, offset int64) {
	aliasee = id
	for steps := 0; aliasee == id || m.module.Globals[aliasee].Kind == ir.Alias; steps++ {
		address := m.initializer(aliasee)
		e := m.flattener.Evaluate(&m.constants, address)
		isCycle := steps > len(m.module.Globals)
		if !e.Plus.IsSet || e.Plus.IsBlock || e.Minus.IsSet || isCycle {
			ir.FailUnsupported("an alias that leads to no global")
		}
		aliasee = e.Plus.Global
		offset += e.Addend
	}
	return aliasee, offset
}
