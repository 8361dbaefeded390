// This file resolves the references that have to wait until every symbol has its place.

package compile

import (
	"debug/elf"
	"encoding/binary"
	"math/bits"

	"example.com/sz/translator/internal/data"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
)

// A placedFixup is a fixup in the initializer of the global owner. Its Offset is from the start of section.
type placedFixup struct {
	data.Fixup
	section object.SectionID
	owner   ir.GlobalID
}

// resolveBlockRelocs makes the relocations for a function's blockaddresses that name other functions.
func (m *merger) resolveBlockRelocs(id ir.GlobalID) {
	f := m.functionOf[id]
	if f == nil {
		return
	}
	for _, use := range f.blockRelocs {
		symbol, offset := m.locate(data.BlockPlace(ir.GlobalID(use.Symbol), use.Block))
		user := &m.Symbols[id]
		r := object.Reloc{Offset: user.Value + use.Offset, Type: use.Type, Symbol: symbol, Addend: use.Addend + offset}
		m.Relocate(user.Section, r)
	}
}

// locate returns a symbol, and the distance from it to a place.
func (m *merger) locate(p data.Place) (object.SymbolID, int64) {
	if !p.IsBlock {
		if g := &m.module.Globals[p.Global]; isSpecial(g) {
			ir.FailMalformed("the address of %s is taken", g.Name)
		}
		return object.SymbolID(p.Global), 0
	}
	f := m.functionOf[p.Global]
	switch {
	case f != nil && m.isSkipped(f):
		// The function was left out, and only it could jump to its block, so any address will do.
		return object.SymbolID(p.Global), 0
	case f == nil || int(p.Block) >= len(f.blockOffsets) || f.blockOffsets[p.Block] == target.NoOffset:
		ir.FailMalformed("a blockaddress names a block that does not exist")
	}
	// The function's own symbol could be preempted, so this takes its section's.
	symbol := &m.Symbols[p.Global]
	return m.Section(symbol.Section).Symbol, int64(symbol.Value) + int64(f.blockOffsets[p.Block])
}

func (m *merger) resolveFixups() error {
	for i := range m.fixups {
		fixup := &m.fixups[i]
		if err := m.catchFor(fixup.owner, func(ir.GlobalID) { m.resolveFixup(fixup) }); err != nil {
			return err
		}
	}
	return nil
}

// resolveFixup fills in a field, or makes its relocation.
func (m *merger) resolveFixup(fixup *placedFixup) {
	size := len(fixup.Field)
	if !fixup.Plus.IsSet || !ir.IsPow2(size) {
		ir.FailUnsupported("an initializer that no relocation can express")
	}
	symbol, addend := m.locate(fixup.Plus)
	r := object.Reloc{Offset: fixup.Offset, Symbol: symbol, Addend: addend + fixup.Addend}
	types := &m.Machine.Absolute
	if fixup.Minus.IsSet {
		baseID, distance := m.locate(fixup.Minus)
		plus, base := &m.Symbols[symbol], &m.Symbols[baseID]
		from := int64(base.Value) + distance
		inOneSection := plus.Section == base.Section && base.IsInSection()
		if symbol == baseID || inOneSection && plus.Binding == uint8(elf.STB_LOCAL) {
			difference := int64(plus.Value) + r.Addend - from
			copy(fixup.Field, binary.LittleEndian.AppendUint64(nil, uint64(difference)))
			return
		}
		// A PC-relative relocation can subtract only an address in the field's own section.
		if base.Section != fixup.section {
			ir.FailUnsupported("the difference of two addresses in other sections")
		}
		types = &m.Machine.Relative
		r.Addend += int64(fixup.Offset) - from
	}
	r.Type = types[bits.TrailingZeros(uint(size))]
	if r.Type == 0 {
		ir.FailUnsupported("an address in a field of %d bytes, for which %s has no relocation", size, m.target.Name)
	}
	// A relative pointer to a function that may be in another library goes through the PLT.
	g := &m.module.Globals[fixup.Plus.Global]
	isGlobalFunction := g.IsCode && !fixup.Plus.IsBlock && !g.Linkage.IsLocal()
	if fixup.Minus.IsSet && size == 4 && isGlobalFunction {
		r.Type = m.Machine.Call
	}
	m.Relocate(fixup.section, r)
}
