package legalize

import "example.com/sz/translator/internal/ir"

// This file takes wide registers, of 256 bits, apart into their halves, and puts them together.
//
// A machine that has them works within each half cheaply, and across the two only with a few instructions. So all
// that concerns single lanes is done on a half. Both directions are shuffles whose result and operands differ in
// size, and taking the half of a concatenation gives its operand back, so chains of them stay on the halves.

// isWide reports whether a register's type is a vector of 256 bits.
func isWide(register ir.Type) bool { return register.IsVector() && register.TotalBits() == wideBits }

// An extractedHalf is a half of a wide register.
type extractedHalf struct{ whole, half ir.Value }

// half is the low (0) or the high (1) half of a wide register.
func (l *Legalizer) half(wide ir.Value, h int) ir.Value {
	if known := l.knownHalf(wide, h); known != 0 {
		return known
	}
	if l.lastHalves[h].whole != wide {
		t := narrowChunk(l.typeOf(wide))
		half := l.emitShuffle(t, wide, wide, func(i int) int { return h*t.Lanes() + i })
		l.lastHalves[h] = extractedHalf{wide, half}
	}
	return l.lastHalves[h].half
}

// knownHalf is a half of a constant or of a concatenation, and zero for any other register.
func (l *Legalizer) knownHalf(wide ir.Value, h int) ir.Value {
	f := l.f
	in := f.Insts[f.Resolve(wide)]
	t := narrowChunk(in.Type)
	switch in.Op {
	case ir.Zero:
		return l.zero(t)
	case ir.Data:
		start := len(f.Bytes)
		f.Bytes = append(f.Bytes, f.Image(&in)[h*t.Bytes():][:t.Bytes()]...)
		return f.NewData(t, start)
	case ir.Shuffle:
		if l.typeOf(in.A) != t {
			return 0
		}
		n := t.Lanes()
		for source, operand := range [...]ir.Value{in.A, in.B} {
			if isRun(f.Mask(&in)[h*n:][:n], source*n, 1) {
				return f.Resolve(operand)
			}
		}
	}
	return 0
}

// isRun reports whether the defined lanes of a mask count up from first, by a stride.
func isRun(mask []ir.Value, first, stride int) bool {
	for i, pick := range mask {
		if pick != ir.UndefinedLane && int(pick) != first+stride*i {
			return false
		}
	}
	return true
}

// concatenate makes a wide register of two halves.
func (l *Legalizer) concatenate(low, high ir.Value) ir.Value {
	t := l.typeOf(low)
	return l.emitShuffle(ir.Vector(2*t.Lanes(), t.Element()), low, high, func(i int) int { return i })
}

// narrowRegisters is the registers of a vector, with each wide one as two.
func (l *Legalizer) narrowRegisters(vector ir.Value) []ir.Value {
	chunks := l.parts(vector)
	if !isWide(l.typeOf(chunks[0])) {
		return chunks
	}
	return l.makeValues(2*len(chunks), func(i int) ir.Value { return l.half(chunks[i/2], i%2) })
}

// fromNarrowRegisters builds a vector 128 bits at a time. It asks for no register that has only spare lanes.
func (l *Legalizer) fromNarrowRegisters(t ir.Type, register func(i int, narrow ir.Type) ir.Value) ir.Value {
	if !l.isChunked(t) || !isWide(l.chunkType(t)) {
		return l.buildParts(t, register)
	}
	narrow := narrowChunk(t)
	return l.buildParts(t, func(i int, _ ir.Type) ir.Value {
		low := register(2*i, narrow)
		if (2*i+1)*narrow.Lanes() >= t.Lanes() {
			return l.concatenate(low, l.zero(narrow))
		}
		return l.concatenate(low, register(2*i+1, narrow))
	})
}
