// This file reads and writes numbers that are not just one whole part. All targets are little-endian.

package sroa

import "example.com/sz/translator/internal/ir"

// read is the number of type t at a byte, or zero if it is undefined.
func (p *Promoter) read(first uint32, t ir.Type) ir.Value {
	end := first + uint32(t.Bytes())
	index := p.bytes[first].part
	if part := &p.parts[index]; end <= part.end {
		return p.extract(p.current[index], first-part.first, t)
	}
	whole := integerFor(t)
	var sum ir.Value
	for at := first; at < end; index++ {
		part := &p.parts[index]
		size := min(part.end, end) - at
		if v := p.extract(p.current[index], at-part.first, ir.Int(8*int(size))); v != 0 {
			v = p.shift(ir.Shl, p.resize(v, whole), at-first)
			if sum != 0 {
				v = p.emit(ir.Inst{Op: ir.Or, Type: whole, A: sum, B: v})
			}
			sum = v
		}
		at += size
	}
	return p.convert(sum, t)
}

// write puts a number of type t, which may be undefined, at a byte.
func (p *Promoter) write(first uint32, t ir.Type, v ir.Value) {
	end := first + uint32(t.Bytes())
	for at, index := first, p.bytes[first].part; at < end; index++ {
		part := &p.parts[index]
		size := min(part.end, end) - at
		switch {
		case size == part.end-part.first:
			p.bind(index, p.extract(v, at-first, part.typ))
		case v == 0:
		case size == end-first:
			p.bind(index, p.insert(p.current[index], part.typ, at-part.first, v))
		default:
			bits := p.extract(v, at-first, ir.Int(8*int(size)))
			p.bind(index, p.insert(p.current[index], part.typ, at-part.first, bits))
		}
		at += size
	}
}

func integerFor(t ir.Type) ir.Type { return ir.Int(8 * t.Bytes()) }

// lanesFor is the type that has a vector's bits in lanes like the type lane, if one of those starts at an offset.
func lanesFor(vector ir.Type, offset uint32, lane ir.Type) (lanes ir.Type, ok bool) {
	size := lane.Bytes()
	if lane.IsVector() || lane.Bits()%8 != 0 {
		lane = integerFor(lane)
	}
	isRegular := vector.IsVector() && vector.Bits()%8 == 0 && ir.IsPow2(size) && size <= 8
	if !isRegular || vector.Bytes()%size != 0 || int(offset)%size != 0 {
		return 0, false
	}
	if vector.Bits() == 8*size {
		return vector, true
	}
	return ir.Vector(vector.Bytes()/size, lane), true
}

// extract is the number of type t at an offset in v.
func (p *Promoter) extract(v ir.Value, offset uint32, t ir.Type) ir.Value {
	if v == 0 {
		return 0
	}
	f := p.f
	from := f.TypeOf(v)
	if from.Bytes() == t.Bytes() {
		return p.convert(v, t)
	}
	if lanes, ok := lanesFor(from, offset, t); ok {
		lane := f.Const(ir.I32, uint64(offset)/uint64(t.Bytes()))
		return p.convert(p.emit(ir.Inst{Op: ir.ExtractLane, Type: lanes.Element(), A: p.convert(v, lanes), B: lane}), t)
	}
	return p.convert(p.resize(p.shift(ir.LShr, p.convert(v, integerFor(from)), offset), integerFor(t)), t)
}

// insert is old, of type t, with v at an offset.
func (p *Promoter) insert(old ir.Value, t ir.Type, offset uint32, v ir.Value) ir.Value {
	f := p.f
	old = p.defined(old, t)
	size := f.TypeOf(v).Bytes()
	if lanes, ok := lanesFor(t, offset, f.TypeOf(v)); ok {
		lane := f.Const(ir.I32, uint64(offset)/uint64(size))
		old, v = p.convert(old, lanes), p.convert(v, lanes.Element())
		in := ir.Inst{Op: ir.InsertLane, Type: lanes, A: old, B: v, C: lane}
		return p.convert(p.emit(in), t)
	}
	whole := integerFor(t)
	mask := p.filled(0xff, t)
	clear(mask[offset:][:size])
	kept := p.emit(ir.Inst{Op: ir.And, Type: whole, A: p.convert(old, whole), B: p.integer(mask)})
	moved := p.shift(ir.Shl, p.resize(p.convert(v, ir.Int(8*size)), whole), offset)
	return p.convert(p.emit(ir.Inst{Op: ir.Or, Type: whole, A: kept, B: moved}), t)
}

// convert is v as another type of as many bytes.
func (p *Promoter) convert(v ir.Value, t ir.Type) ir.Value {
	if v == 0 || p.f.TypeOf(v) == t {
		return v
	}
	if bits := p.f.TypeOf(v).TotalBits(); bits != t.TotalBits() {
		v = p.resize(p.bitcast(v, ir.Int(bits)), ir.Int(t.TotalBits()))
	}
	return p.bitcast(v, t)
}

func (p *Promoter) bitcast(v ir.Value, t ir.Type) ir.Value {
	switch in := &p.f.Insts[v]; {
	case in.Type == t:
		return v
	case in.Op == ir.Zero || in.Op == ir.Const && in.Bits() == 0:
		return p.f.Zero(t)
	}
	return p.emit(ir.Inst{Op: ir.Bitcast, Type: t, A: v})
}

// resize truncates or zero-extends an integer.
func (p *Promoter) resize(v ir.Value, t ir.Type) ir.Value {
	return p.f.Resize(v, t, p.at)
}

// shift shifts an integer by a number of bytes.
func (p *Promoter) shift(op ir.Op, v ir.Value, distance uint32) ir.Value {
	if distance == 0 {
		return v
	}
	t := p.f.TypeOf(v)
	var amount [maxSlotBytes]byte
	amount[0], amount[1] = byte(8*distance), byte(8*distance>>8)
	return p.emit(ir.Inst{Op: op, Type: t, A: v, B: p.integer(amount[:t.Bytes()])})
}

// repeat is the number of type t whose bytes are all the same.
func (p *Promoter) repeat(b byte, t ir.Type) ir.Value {
	if b == 0 {
		return p.f.Zero(t)
	}
	return p.convert(p.integer(p.filled(b, t)), t)
}

// filled is the image of such a number, until the next call.
func (p *Promoter) filled(b byte, t ir.Type) []byte {
	p.image = p.image[:0]
	for range t.Bytes() {
		p.image = append(p.image, b)
	}
	return p.image
}

// integer is the constant with a memory image.
func (p *Promoter) integer(image []byte) ir.Value {
	f := p.f
	t := ir.Int(8 * len(image))
	if len(image) > 8 {
		f.Bytes = append(f.Bytes, image...)
		return f.NewData(t, len(f.Bytes)-len(image))
	}
	var bits uint64
	for i, b := range image {
		bits |= uint64(b) << (8 * i)
	}
	return f.Const(t, bits)
}
