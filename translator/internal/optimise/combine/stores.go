package combine

import (
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// This file merges stores of bytes, as in "p[0] = x >> 8; p[1] = x". Two neighbours of one size become one of twice the
// size, which may then merge with the store before those. Wider stores are left, as they would lose their types.

// mergeStores is for a plain store, after any others in c.stores.
func (c *Combiner) mergeStores(v ir.Value) {
	if c.f.TypeOf(c.f.Insts[v].A) != ir.I8 {
		c.stores = c.stores[:0]
		return
	}
	for len(c.stores) > 0 {
		previous := c.stores[len(c.stores)-1]
		merged, ok := c.mergedStore(c.inst(previous), c.inst(v))
		if !ok {
			break
		}
		c.Change(v, merged)
		c.Remove(previous)
		c.stores = c.stores[:len(c.stores)-1]
	}
	c.stores = append(c.stores, v)
}

func (c *Combiner) mergedStore(low, high ir.Inst) (merged ir.Inst, ok bool) {
	f := c.f
	if low.Op != ir.Store {
		return merged, false
	}
	t := f.TypeOf(low.A)
	distance, ok := fold.Distance(f, high.B, low.B)
	if distance < 0 {
		low, high = high, low
		distance = -distance
	}
	if !ok || f.TypeOf(low.A) != f.TypeOf(high.A) || distance != int64(t.Bytes()) || t >= f.Module.Layout.Word {
		return merged, false
	}
	wide := ir.Int(2 * t.Bits())
	merged = ir.Inst{Op: ir.Store, Flags: low.Flags, B: low.B}
	if c.isNumber(low.A) && c.isNumber(high.A) {
		merged.A = f.Const(wide, f.Insts[high.A].Bits()<<t.Bits()|f.Insts[low.A].Bits())
		return merged, true
	}
	var bytes, upper sources
	c.steps = maxTracedValues
	c.trace(&bytes, low.A)
	c.trace(&upper, high.A)
	copy(bytes[t.Bytes():], upper[:t.Bytes()])
	merged.A = c.gather(wide, bytes[:wide.Bytes()])
	return merged, merged.A != 0
}
