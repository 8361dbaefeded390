package elfformat

// MIPS builds an address from two instructions, and each holds half of the addend:
//
//	lui   $2, %hi(table+70000)       R_MIPS_HI16   1
//	addiu $2, $2, %lo(table+70000)   R_MIPS_LO16   4464
//
// A linker needs both halves to round the high one, and takes the low half from the next R_MIPS_LO16
// in the table that has the same symbol. So the table's order has a meaning, which is not that of the
// code. Several high halves may share a low one, and a low one may stand alone.

// Halves names the types of relocation that share an addend.
type Halves struct {
	High, Low uint32
	// Page is a high half if its symbol is local. Otherwise it has no addend.
	Page uint32
}

// Join gives the whole addend to both halves. The relocations must be in the order of their table.
func (h *Halves) Join(relocs []Reloc, isLocal func(symbol uint32) bool) {
	waiting := map[uint32][]int{} // the high halves since the symbol's last low one
	wholes := map[uint32][]int64{}
	var alone []int
	for i, r := range relocs {
		switch {
		case r.Type == h.High, r.Type == h.Page && isLocal(r.Symbol):
			waiting[r.Symbol] = append(waiting[r.Symbol], i)
		case r.Type == h.Low && len(waiting[r.Symbol]) == 0:
			alone = append(alone, i)
		case r.Type == h.Low:
			for _, high := range waiting[r.Symbol] {
				relocs[high].Addend += r.Addend
				relocs[i].Addend = relocs[high].Addend
			}
			wholes[r.Symbol] = append(wholes[r.Symbol], relocs[i].Addend)
			delete(waiting, r.Symbol)
		}
	}
	for _, i := range alone {
		relocs[i].Addend = nearestWhole(relocs[i].Addend, wholes[relocs[i].Symbol])
	}
}

// nearestWhole completes a low half that stands alone. The code uses it with the high half of
// another pair, whose address is the same or a few bytes away.
func nearestWhole(low int64, wholes []int64) int64 {
	best, least := low, int64(1<<16)
	for _, whole := range wholes {
		distance := int64(int16(low - whole))
		if size := max(distance, -distance); size < least {
			best, least = whole+distance, size
		}
	}
	return best
}

// Order returns relocations with whole addends in an order for their table: each high half comes just
// before a low half with its symbol and addend, if there is one. The others keep their order.
func (h *Halves) Order(relocs []Reloc) []Reloc {
	type address struct {
		symbol uint32
		addend int64
	}
	hasLow := map[address]bool{}
	for _, r := range relocs {
		if r.Type == h.Low {
			hasLow[address{r.Symbol, r.Addend}] = true
		}
	}
	isPaired := func(r Reloc) bool {
		return (r.Type == h.High || r.Type == h.Page) && hasLow[address{r.Symbol, r.Addend}]
	}
	highs := map[address][]Reloc{}
	for _, r := range relocs {
		if at := (address{r.Symbol, r.Addend}); isPaired(r) {
			highs[at] = append(highs[at], r)
		}
	}
	ordered := make([]Reloc, 0, len(relocs))
	for _, r := range relocs {
		if at := (address{r.Symbol, r.Addend}); r.Type == h.Low {
			ordered = append(ordered, highs[at]...)
			delete(highs, at)
		}
		if !isPaired(r) {
			ordered = append(ordered, r)
		}
	}
	return ordered
}
