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

// nextID consumes a relative value id, and returns the absolute one.
func (d *Decoder) nextID() uint32 { return uint32(len(d.values)) - uint32(d.next()) }

func (d *Decoder) nextType() ir.Type { return d.sized(d.typeAt(d.next())) }

func (d *Decoder) nextBlock() ir.Block { return d.f.CheckedBlock(d.next()) }

// nextValue consumes a value, and its type too if it is a forward reference.
func (d *Decoder) nextValue() ir.Value {
	id := d.nextID()
	if uint(id) >= uint(len(d.values)) {
		return d.newPlaceholder(id, d.nextType())
	}
	if v := d.values[id]; v != 0 {
		return v
	}
	return d.constant(uint64(id))
}

// nextAddress consumes a value that must be a pointer.
func (d *Decoder) nextAddress() ir.Value { return d.expect(d.nextValue(), d.word) }

// nextValueOf consumes a value whose type the record implies.
func (d *Decoder) nextValueOf(t ir.Type) ir.Value { return d.valueOf(d.nextID(), t) }

func (d *Decoder) valueOf(id uint32, t ir.Type) ir.Value {
	if uint(id) >= uint(len(d.values)) {
		return d.newPlaceholder(id, d.sized(t))
	}
	return d.expect(d.valueAt(id), t)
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
