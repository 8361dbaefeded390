package bitcode

import "example.com/sz/translator/internal/ir"

// The methods in this file consume the operands of the current instruction record, in order.

// next consumes one operand.
func (d *Decoder) next() uint64 {
	i := d.consumed
	if uint(i) >= uint(len(d.reader.Operands)) {
		panic(errTooShort)
	}
	d.consumed++
	return d.reader.Operands[i]
}

// rest is the operands that are not consumed yet.
func (d *Decoder) rest() []uint64 { return d.reader.Operands[d.consumed:] }

func (d *Decoder) hasMore() bool { return d.consumed < len(d.reader.Operands) }

// nextID consumes a relative value id, and returns the absolute one.
func (d *Decoder) nextID() uint32 { return uint32(len(d.values)) - uint32(d.next()) }

// nextType consumes a type that must have a size.
func (d *Decoder) nextType() ir.Type {
	id := d.next()
	if types := d.types; id < uint64(len(types)) && types[id].IsNumeric() {
		return types[id].Type
	}
	return d.sized(d.typeAt(id))
}

func (d *Decoder) nextBlock() ir.Block {
	n := d.next()
	if n < uint64(len(d.f.Blocks)) {
		return ir.Block(n)
	}
	return d.f.CheckedBlock(n)
}

// known is the value with an id if it is defined and, if a constant, materialized. Otherwise it is zero. The methods
// below try it first, since they run for every operand and each further call would cost as much as they do.
func (d *Decoder) known(id uint32) ir.Value {
	if values := d.values; uint(id) < uint(len(values)) {
		return values[id]
	}
	return 0
}

// nextValue consumes a value, and its type too if it is a forward reference.
func (d *Decoder) nextValue() ir.Value {
	id := d.nextID()
	if v := d.known(id); v != 0 {
		return v
	}
	if uint(id) >= uint(len(d.values)) {
		return d.newPlaceholder(id, d.nextType())
	}
	return d.constant(uint64(id))
}

// nextAddress consumes a value that must be a pointer.
func (d *Decoder) nextAddress() ir.Value {
	if v := d.known(d.nextID()); d.f.TypeOf(v) == d.word {
		return v
	}
	d.consumed--
	return d.expect(d.nextValue(), d.word)
}

// nextValueOf consumes a value whose type the record implies.
func (d *Decoder) nextValueOf(t ir.Type) ir.Value {
	id := d.nextID()
	if v := d.known(id); v != 0 && d.f.TypeOf(v) == t {
		return v
	}
	return d.valueOf(id, t)
}

func (d *Decoder) valueOf(id uint32, t ir.Type) ir.Value {
	if uint(id) >= uint(len(d.values)) {
		return d.newPlaceholder(id, d.sized(t))
	}
	if v := d.values[id]; v != 0 {
		return d.expect(v, t)
	}
	return d.expect(d.constant(uint64(id)), t)
}

// valueAt is a value that must be defined by now.
func (d *Decoder) valueAt(id uint32) ir.Value {
	if uint(id) >= uint(len(d.values)) {
		ir.FailMalformed("value %d is used but never defined", id)
	}
	if v := d.values[id]; v != 0 {
		return v
	}
	return d.constant(uint64(id))
}
