package spmd

// A table finds the latest value that was made from an instruction. It is a hash table with open addressing, whose
// keys stay in the function. Go's map was the greatest cost of building.
type table struct {
	slots []Value // a power of two of them, at most half in use
	used  int
}

// find returns the slot that has the instruction, or an empty one for it.
func (t *table) find(insts []inst, in inst) *Value {
	const mix = 0x9e3779b97f4a7c15
	hash := (uint64(in.a)<<32 | uint64(in.imm) ^ uint64(in.c)) * mix
	hash = (hash ^ hash>>32 ^ uint64(in.b)<<16 ^ uint64(in.op)<<8 ^ uint64(in.typ)) * mix
	for i := int(hash >> 33); ; i++ {
		slot := &t.slots[i&(len(t.slots)-1)]
		if *slot == 0 || insts[*slot] == in {
			return slot
		}
	}
}

// fill puts a value in the slot that find has returned for it.
func (t *table) fill(insts []inst, slot *Value, v Value) {
	*slot = v
	t.used++
	if 2*t.used <= len(t.slots) {
		return
	}
	old := t.slots
	t.slots = make([]Value, 4*len(old))
	for _, v := range old {
		if v != 0 {
			*t.find(insts, insts[v]) = v
		}
	}
}
