package hybrid

// Some instructions have room for only 16 bits of an addend. That is enough for the symbol that the compiler
// chose, but a promoted symbol is at the start of an atom, which may be a long pool of literals. So such an
// atom gets one more symbol for each 64 KiB, and a reference takes the nearest.

import (
	"fmt"

	"example.com/sz/internal/hybrid/elfedit"
)

const shortAddendSpan = 1 << 16

// nearestSpan returns the number of the symbol that is nearest to an offset. The promoted symbol is 0.
func nearestSpan(offset int64) int64 { return max(offset+shortAddendSpan/2, 0) / shortAddendSpan }

func (e *entity) spanSymbol(span int64) elfedit.Symbol {
	s := e.promotedSymbol()
	s.Name += fmt.Sprint(".", span)
	return s
}

// internSpan returns the index of one of an entity's further symbols, which it adds on first use.
func (e *editor) internSpan(target *entity, span int64) int {
	s := target.spanSymbol(span)
	if e.spanSymbols[s.Name] == 0 {
		e.spanSymbols[s.Name] = e.out.AddSymbol(s)
	}
	return e.spanSymbols[s.Name]
}

// exportSpans defines the further symbols of a winner.
func (e *editor) exportSpans(a *atom) {
	if e.arch.hasShortAddend == nil {
		return
	}
	for span := range nearestSpan(int64(a.size())) {
		symbol := e.internSpan(a.entity, span+1)
		s := &e.out.Symbols[symbol]
		a.define(s)
		s.Value += uint64(span+1) * shortAddendSpan
		s.Size = 0
	}
}

// shortenAddend moves a relocation from an entity's promoted symbol to a nearer one, if it has to.
func (e *editor) shortenAddend(reloc *elfedit.Reloc, target *entity) {
	if span := nearestSpan(reloc.Addend); span > 0 && e.arch.hasShortAddend[reloc.Type] {
		reloc.Symbol = e.internSpan(target, span)
		reloc.Addend -= span * shortAddendSpan
	}
}
