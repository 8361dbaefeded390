package lower

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// This file matches patterns of IR that many machines have one instruction for.

// AndMask is the constant of an "and" in the current EBB.
func (b *Builder) AndMask(v ir.Value) (mask uint64, ok bool) {
	in := &b.F.Insts[v]
	if in.Op != ir.And || b.F.Insts[in.B].Op != ir.Const || !b.IsInEBB(v) {
		return 0, false
	}
	return b.F.Insts[in.B].Bits(), true
}

// MatchBitTest matches an i1 that tells whether one bit of x is set, or whether it is clear. Otherwise x is zero.
func (b *Builder) MatchBitTest(v ir.Value) (x ir.Value, bit int, isSet bool) {
	in := &b.F.Insts[v]
	if in.Op == ir.Trunc && b.IsInEBB(v) {
		return in.A, 0, true
	}
	if in.Op != ir.ICmp || b.F.Insts[in.B].Op != ir.Const || !b.CanRecompare(v) {
		return 0, 0, false
	}
	p, n := in.Pred(), b.F.Insts[in.B].Signed()
	if p == ir.SLT && n == 0 || p == ir.SGT && n == -1 {
		return in.A, b.F.TypeOf(in.A).Bits() - 1, p == ir.SLT
	}
	if mask, ok := b.AndMask(in.A); ok && ir.IsPow2(mask) && p <= ir.NE && n == 0 {
		return b.F.Insts[in.A].A, bits.TrailingZeros64(mask), p == ir.NE
	}
	return 0, 0, false
}

// Negated is the operand of an FNeg in the current EBB, or zero.
func (b *Builder) Negated(v ir.Value) ir.Value {
	if in := &b.F.Insts[v]; in.Op == ir.FNeg && b.IsInEBB(v) {
		return in.A
	}
	return 0
}

// SplatValue is the lane that a constant vector repeats, if it does.
func (b *Builder) SplatValue(v ir.Value) (lane uint64, ok bool) {
	in := &b.F.Insts[v]
	if in.Op != ir.Data {
		return 0, in.Op == ir.Zero
	}
	image, size := b.F.Image(in), in.Type.Bits()/8
	return binary.LittleEndian.Uint64(image) & ir.LowBits(8*size), bytes.Equal(image[size:], image[:len(image)-size])
}

// RepeatedLane matches a shuffle in the current EBB that repeats one lane, of a vector or a scalar. The source is zero
// for anything else.
func (b *Builder) RepeatedLane(v ir.Value) (source ir.Value, lane int32) {
	in := &b.F.Insts[v]
	if in.Op != ir.Shuffle || !b.IsInEBB(v) {
		return 0, 0
	}
	m, source, _ := b.MaskOf(in)
	pick := int(m.Lanes[0])
	if pick < 0 || pick >= m.N || !m.IsSplatOf(pick) {
		return 0, 0
	}
	if scalar, _ := b.InsertedAt(source, uint64(pick)); scalar != 0 {
		return scalar, 0
	}
	return source, int32(pick)
}

// MatchWidening matches a shuffle that extends the low (0) or the high (1) half of first's lanes. The legalizer does
// that by interleaving them with zeros, or with their signs.
func (b *Builder) MatchWidening(m *ShuffleMask, first, second ir.Value) (half uint8, signed, ok bool) {
	upper := &b.F.Insts[second]
	signed = upper.Op == ir.ICmp && upper.Pred() == ir.SLT && upper.A == first && b.F.Insts[upper.B].Op == ir.Zero
	if m.N == 2 || !signed && upper.Op != ir.Zero {
		return 0, false, false
	}
	if m.interleaves(false, 0) {
		return 0, signed, true
	}
	return 1, signed, m.interleaves(false, 1)
}
