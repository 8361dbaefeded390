package analysis

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// Uses says which instructions use each value. A value that is newer than the table has no uses.
type Uses struct {
	counts []uint32
	// pairs has each operand and then its user. They are sorted into users on demand.
	pairs    []ir.Value
	users    lists
	hasUsers bool
}

// Find counts the uses in the reachable blocks.
func (u *Uses) Find(f *ir.Func) {
	u.hasUsers = false
	u.counts = arena.Remake(u.counts, len(f.Insts))
	u.pairs = u.pairs[:0]
	var buffer [3]ir.Value
	for _, b := range f.Order {
		for _, v := range f.BlockCode(b) {
			fixed, list := f.Operands(&f.Insts[v], &buffer)
			for _, operand := range fixed {
				u.counts[operand]++
				u.pairs = append(u.pairs, operand, v)
			}
			for _, operand := range list {
				u.counts[operand]++
				u.pairs = append(u.pairs, operand, v)
			}
		}
	}
}

// Count is the number of operands that are v.
func (u *Uses) Count(v ir.Value) int {
	if int(v) >= len(u.counts) {
		return 0
	}
	return int(u.counts[v])
}

// Users lists, in the order of the code, an instruction for each operand that is v.
func (u *Uses) Users(v ir.Value) []ir.Value {
	if int(v) >= len(u.counts) {
		return nil
	}
	if !u.hasUsers {
		u.hasUsers = true
		u.users.reset(len(u.counts))
		copy(u.users.starts[2:], u.counts)
		u.users.allocate()
		for i := 0; i < len(u.pairs); i += 2 {
			u.users.add(u.pairs[i], u.pairs[i+1])
		}
	}
	return u.users.of(v)
}
