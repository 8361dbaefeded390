package ir

import "encoding/binary"

// NewConst adds a scalar constant of up to 64 bits, truncated to its type.
func (f *Func) NewConst(t Type, bits uint64) Value {
	bits &= LowBits(t.Bits())
	v, in := f.blank()
	in.Op, in.Type = Const, t
	in.A, in.B = Value(bits), Value(bits>>32)
	return v
}

// NewZero adds the zero of any type.
func (f *Func) NewZero(t Type) Value {
	if t.IsNumeric() && !t.IsVector() && t.Bits() <= 64 {
		return f.NewConst(t, 0)
	}
	return f.New(Inst{Op: Zero, Type: t})
}

// NewData adds a constant whose memory image is what was appended to Bytes since start.
func (f *Func) NewData(t Type, start int) Value {
	return f.New(Inst{Op: Data, Type: t, B: Value(start), C: Value(len(f.Bytes) - start)})
}

// NewWords adds a constant of up to 128 bits.
func (f *Func) NewWords(t Type, low, high uint64) Value {
	start := len(f.Bytes)
	f.Bytes = binary.LittleEndian.AppendUint64(f.Bytes, low)
	f.Bytes = binary.LittleEndian.AppendUint64(f.Bytes, high)[:start+t.Bytes()]
	return f.NewData(t, start)
}

// NewAddress adds the address of a global, plus an offset.
func (f *Func) NewAddress(g GlobalID, offset int64) Value {
	v, in := f.blank()
	in.Op, in.Type = Address, f.Module.Layout.Word
	in.A = Value(g)
	in.B, in.C = Value(offset), Value(offset>>32)
	return v
}

// NewSlot adds a stack slot and returns its address.
func (f *Func) NewSlot(size, align uint64) Value {
	v := f.New(Inst{Op: Slot, Type: f.Module.Layout.Word, A: Value(len(f.Slots))})
	f.Slots = append(f.Slots, StackSlot{Size: size, Align: align, Address: v})
	return v
}
