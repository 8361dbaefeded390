package compile

import (
	"debug/elf"
	"slices"

	"example.com/sz/translator/internal/ir"
)

// placeAlias defines an alias at its aliasee, or an ifunc at its resolver.
func (m *merger) placeAlias(id ir.GlobalID) {
	g := &m.module.Globals[id]
	if g.Kind == ir.IFunc && m.Machine.LacksIFuncs {
		ir.FailUnsupported("an ifunc, which the loader of %s lacks", m.target.Name)
	}
	end := m.resolveAlias(id)
	aliasee, offset := end.global, end.offset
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

// An aliasEnd is where an alias leads in the end: a global of another kind, and an offset from it.
type aliasEnd struct {
	global ir.GlobalID
	offset int64
}

// resolveAlias follows a chain of aliases, and sums the offsets on the way. It remembers where each leads, or a
// long chain would take quadratic time.
func (m *merger) resolveAlias(id ir.GlobalID) aliasEnd {
	// steps has each alias on the way, with its offset from the next.
	var steps []aliasEnd
	end, isKnown := m.aliasEnds[id]
	for at := id; !isKnown; {
		address := m.initializer(at)
		e := m.flattener.Evaluate(&m.constants, address)
		isCycle := len(steps) > len(m.module.Globals)
		if !e.Plus.IsSet || e.Plus.IsBlock || e.Minus.IsSet || isCycle {
			ir.FailUnsupported("an alias that leads to no global")
		}
		steps = append(steps, aliasEnd{at, e.Addend})
		at = e.Plus.Global
		if m.module.Globals[at].Kind != ir.Alias && at != id {
			end = aliasEnd{global: at}
			break
		}
		end, isKnown = m.aliasEnds[at]
	}
	for _, step := range slices.Backward(steps) {
		end.offset += step.offset
		m.aliasEnds[step.global] = end
	}
	return end
}
