package hybrid

// Patch is bytes to write at an offset of a file.
type Patch struct {
	Offset int64
	Bytes  []byte
}

// Patches returns, for each of some groups, what [Switchboard.Select] writes to make it bad. With
// them, a hybrid can be made where the objects are not at hand.
func (b *Switchboard) Patches(groups []int) [][]Patch {
	items, byGroup := b.program.items, map[int][]Patch{}
	for i, slot := range b.slots {
		if slot >= 0 && !items[i].Missing {
			byGroup[items[i].Group] = append(byGroup[items[i].Group], Patch{b.offset + int64(slot), b.program.arch.nop})
		}
	}
	patches := make([][]Patch, len(groups))
	for i, group := range groups {
		patches[i] = byGroup[group]
	}
	return patches
}
