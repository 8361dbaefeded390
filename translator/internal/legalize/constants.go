package legalize

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
)

// splitConstant is the legal form of a constant. It emits no code, so it may be used anywhere.
func (l *Legalizer) splitConstant(in ir.Inst) ir.Value {
	f := l.f
	t := in.Type
	switch {
	case in.Op == ir.Zero:
		return l.zero(t)
	case in.Op == ir.Members && l.formOf(t) != asMask:
		members := f.List(&in)
		return l.buildParts(t, func(i int, _ ir.Type) ir.Value { return l.operand(members[i]) })
	case in.Op == ir.Members:
		lanes := f.List(&in)
		return l.constantVector(t, func(i int) uint64 { return f.Insts[lanes[i]].Bits() })
	case in.Op == ir.Const:
		return l.integer(t, in.Bits())
	case t.IsAggregate() || l.formOf(t) == asLanes:
		image := f.Image(&in)
		return l.buildParts(t, func(i int, element ir.Type) ir.Value {
			return l.integer(element, readElement(image, i, element.Bytes()))
		})
	case t.IsVector():
		image := f.Image(&in)
		return l.constantVector(t, func(i int) uint64 { return readElement(image, i, t.Element().Bytes()) })
	}
	image := f.Image(&in)
	return l.buildParts(t, func(i int, word ir.Type) ir.Value {
		return f.NewConst(word, readElement(image, i, word.Bytes()))
	})
}

// readElement reads element i of an array whose elements have size bytes. The image may end within it.
func readElement(image []byte, i, size int) uint64 {
	var bytes [8]byte
	copy(bytes[:size], image[i*size:])
	return binary.LittleEndian.Uint64(bytes[:])
}

// constantVector makes a vector from the bits of its lanes, which are at most 64 wide.
func (l *Legalizer) constantVector(t ir.Type, lane func(i int) uint64) ir.Value {
	f := l.f
	switch l.formOf(t) {
	case asMask:
		return l.fromParts(t, l.constantVector(promotedMaskType(t), func(i int) uint64 { return -(lane(i) & 1) }))
	case asLanes:
		return l.buildParts(t, func(i int, element ir.Type) ir.Value { return l.integer(element, lane(i)) })
	}
	return l.buildParts(t, func(chunk int, register ir.Type) ir.Value {
		start := len(f.Bytes)
		n := register.Lanes()
		for i := range n {
			// The lanes that widening adds repeat the last, so that a splat stays one.
			bits := lane(min(chunk*n+i, t.Lanes()-1))
			f.Bytes = binary.LittleEndian.AppendUint64(f.Bytes, bits)[:start+(i+1)*t.Element().Bytes()]
		}
		return f.NewData(register, start)
	})
}

func (l *Legalizer) zero(t ir.Type) ir.Value {
	if l.target.Registers.Has(t) {
		l.checkGrowth(1)
		return l.f.NewZero(t)
	}
	return l.buildParts(t, func(_ int, part ir.Type) ir.Value { return l.zero(part) })
}

// integer is the constant of any numeric type whose bits, in each lane, are x.
func (l *Legalizer) integer(t ir.Type, x uint64) ir.Value {
	return l.constantFromWords(t, func(word int) uint64 {
		if word > 0 {
			return 0
		}
		return x
	})
}

// bitRange is the constant that has the bits from low up to, but not including, high.
func (l *Legalizer) bitRange(t ir.Type, low, high int) ir.Value {
	return l.constantFromWords(t, func(word int) uint64 {
		return ir.LowBits(max(high-64*word, 0)) &^ ir.LowBits(max(low-64*word, 0))
	})
}

func (l *Legalizer) ones(t ir.Type) ir.Value      { return l.bitRange(t, 0, t.Bits()) }
func (l *Legalizer) signBit(t ir.Type) ir.Value   { return l.bitRange(t, t.Bits()-1, t.Bits()) }
func (l *Legalizer) signedMax(t ir.Type) ir.Value { return l.bitRange(t, 0, t.Bits()-1) }

// constantFromWords is the number, or splat of one, whose 64-bit words bits returns, lowest first.
func (l *Legalizer) constantFromWords(t ir.Type, bits func(word int) uint64) ir.Value {
	switch form := l.formOf(t); {
	case form == asLanes:
		lane := l.constantFromWords(t.Element(), bits)
		return l.buildParts(t, func(int, ir.Type) ir.Value { return lane })
	case t.IsVector():
		lane := bits(0)
		return l.constantVector(t, func(int) uint64 { return lane })
	case form == asWords:
		return l.buildParts(t, func(i int, word ir.Type) ir.Value {
			at := i * l.wordBits
			return l.f.NewConst(word, bits(at/64)>>(at%64)&ir.LowBits(t.Bits()-at))
		})
	case t.Bits() > 64:
		return l.f.NewWords(t, bits(0), bits(1))
	}
	l.checkGrowth(1)
	return l.f.NewConst(t, bits(0))
}

// constantValue is the value of an integer constant below 2^64, or of a splat of one.
func (l *Legalizer) constantValue(v ir.Value) (value uint64, ok bool) {
	switch in := &l.f.Insts[v]; {
	case in.Op == ir.Const:
		return in.Bits(), true
	case in.Op == ir.Zero:
		return 0, true
	case in.Op == ir.Data && in.Type.IsVector():
		image := l.f.Image(in)
		size := in.Type.Element().Bytes()
		isSplat := string(image[size:]) == string(image[:len(image)-size])
		return readElement(image, 0, size), isSplat
	case in.Op != ir.Parts:
		return 0, false
	case in.Type.IsVector():
		value, ok = l.constantValue(l.f.List(in)[0])
		for _, part := range l.f.List(in)[1:] {
			other, isKnown := l.constantValue(part)
			ok = ok && isKnown && other == value
		}
		return value & ir.LowBits(in.Type.Bits()), ok
	default:
		for i, part := range l.f.List(in) {
			word, isKnown := l.constantValue(part)
			if !isKnown || word != 0 && i*l.wordBits >= 64 {
				return 0, false
			}
			value |= word << (i * l.wordBits)
		}
		return value, true
	}
}

// immediate is an operand of an intrinsic that LLVM requires to be constant.
func (l *Legalizer) immediate(v ir.Value) uint64 {
	value, ok := l.constantValue(v)
	if !ok {
		ir.FailMalformed("an intrinsic's operand is not the constant that it must be")
	}
	return value
}
