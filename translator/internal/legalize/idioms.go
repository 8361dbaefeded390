package legalize

import (
	"math/bits"
	"slices"

	"example.com/sz/translator/internal/ir"
)

// This file recognizes the vector idioms of -O2: several operations on wide lanes that one instruction does on narrow
// lanes. LLVM's IR has no such instructions, so both vectorized loops and x86's intrinsics spell them out:
//
//	(zext a + zext b + 1) >> 1            pavgb
//	(sext a * sext b) >> 16               pmulhw
//	even lanes + odd lanes of a product   pmaddwd
//
// Once an extension is lowered it is hard to see, so the legalizer remembers the instructions of the input that it
// replaces. An idiom is matched on those, at its last instruction. The code for the others is then dead.

// startIdioms prepares for a function that has something to legalize.
func (l *Legalizer) startIdioms() {
	l.findsIdioms = l.Optimizes && l.hasVectors
	if !l.findsIdioms {
		return
	}
	if l.originals == nil {
		l.originals = map[ir.Value]ir.Inst{}
	}
	clear(l.originals)
	l.sums.isTerm = l.sums.isTerm[:0]
	if l.hasIdiomsOfSSE() {
		l.findTerms()
	}
}

// hasIdiomsOfSSE reports whether the target has the instructions for all idioms. Others have only those of gathers,
// high products and truncations.
func (l *Legalizer) hasIdiomsOfSSE() bool { return l.target.Allows(ir.Average, ir.V16I8, ir.V16I8) }

// isReviewed reports whether an operation on vectors is lowered even if it is legal. That holds for those that may end
// an idiom. It also holds for the extensions, with which all idioms start, so that startIdioms is sure to be called.
func (l *Legalizer) isReviewed(in *ir.Inst) bool {
	l.hasMetVectors = true
	switch in.Op {
	case ir.ZExt, ir.SExt:
		return l.Optimizes
	case ir.Add, ir.Mul, ir.Abs:
		return l.findsIdioms && in.Type.Bits() >= 32 && l.f.Insts[in.A].Op != ir.Load && l.hasIdiomsOfSSE()
	}
	return false
}

// concernsVectors reports whether an instruction may be a part of an idiom.
func (l *Legalizer) concernsVectors(in *ir.Inst) bool {
	isReduction := in.Op == ir.Intrinsic && in.IntrinsicID() == ir.Reduce
	return in.Type.IsVector() || isReduction || in.Op == ir.ICmp || in.Op == ir.Bitcast && l.typeOf(in.A).IsVector()
}

// replaceIdiom remembers v, lowers the idiom that ends with it, and reports whether there is one. The values from
// first on are new.
func (l *Legalizer) replaceIdiom(v, first ir.Value) bool {
	in := l.f.Insts[v]
	result := l.vectorIdiom(v, &in)
	l.originals[v] = in
	if result != 0 {
		l.f.Inherit(first, v)
		l.replace(v, result)
	}
	return result != 0
}

// original is the instruction that the input had for v.
func (l *Legalizer) original(v ir.Value) ir.Inst {
	if in := &l.f.Insts[v]; in.Op != ir.Copy {
		return *in
	}
	return l.originals[v]
}

// vectorIdiom lowers the idiom that ends with v, whose operands are still those of the input, or returns zero.
func (l *Legalizer) vectorIdiom(v ir.Value, in *ir.Inst) ir.Value {
	isGeneral := in.Op == ir.LShr || in.Op == ir.AShr || in.Op == ir.Trunc || in.Op == ir.Intrinsic
	if !isGeneral && !l.hasIdiomsOfSSE() {
		return 0
	}
	if in.Op == ir.ICmp {
		return l.compareWholeVectors(in)
	}
	if !l.isChunked(in.Type) {
		return 0
	}
	if int(v) < len(l.sums.isTerm) && l.sums.isTerm[v] {
		if term := l.equalSum(v, in); term != 0 {
			return term
		}
	}
	switch in.Op {
	case ir.LShr, ir.AShr:
		narrow, extension := l.shiftedIdiom(in)
		if narrow != 0 {
			// A truncation that follows finds the narrow value.
			*in = ir.Inst{Op: extension, Type: in.Type, A: narrow}
			return l.convert(extension, narrow, in.Type)
		}
	case ir.Trunc:
		if from := l.original(in.A); isExtension(from.Op) && l.typeOf(from.A).Bits() <= in.Type.Bits() {
			return l.resize(l.operand(from.A), in.Type, from.Op == ir.SExt)
		}
	case ir.ZExt, ir.SExt, ir.SIToFP, ir.FPExt:
		return l.loadAndWiden(in)
	case ir.Intrinsic:
		if in.IntrinsicID() == ir.MaskedGather {
			return l.gatherFromTable(in)
		}
	case ir.Add:
		return l.addPairsOfProducts(in)
	case ir.Mul:
		if factor, ok := l.splatOf(in.B); ok && ir.IsPow2(factor) {
			return l.binaryImm(ir.Shl, l.operand(in.A), bits.TrailingZeros64(factor))
		}
		return l.multiplySignedHalves(in)
	}
	return 0
}

// loadAndWiden matches a conversion of a load that fills several registers. It loads the lanes for each by themselves,
// so that the conversion can read memory, and nothing is shuffled.
func (l *Legalizer) loadAndWiden(in *ir.Inst) ir.Value {
	load := l.original(in.A)
	if load.Op != ir.Load || !load.Flags.IsPlain() || !l.isChunked(load.Type) || l.partCount(in.Type) == 1 {
		return 0
	}
	if load.Type.Bits() >= in.Type.Bits() || !l.allowsConversion(in.Op, in.Type, load.Type) {
		return 0
	}
	n := l.chunkType(in.Type).Lanes()
	piece := ir.Vector(n, load.Type.Element())
	if in.Type.Lanes()%n != 0 || piece.Bytes() < 4 || !l.isUnchangedSince(l.parts(l.operand(in.A))[0]) {
		return 0
	}
	return l.buildParts(in.Type, func(i int, register ir.Type) ir.Value {
		loaded := l.load(piece, l.f.Resolve(load.A), uint64(i*piece.Bytes()), load.Flags)
		return l.convert(in.Op, loaded, register)
	})
}

// isUnchangedSince reports whether v is a little earlier in the block, with no write to memory after it.
func (l *Legalizer) isUnchangedSince(v ir.Value) bool {
	const window = 64
	code := l.f.Code[l.f.Blocks[l.block].Start:]
	for _, earlier := range slices.Backward(code[max(len(code)-window, 0):]) {
		if earlier == v || l.f.Insts[earlier].Effects()&(ir.WritesMemory|ir.IsObservable) != 0 {
			return earlier == v
		}
	}
	return false
}

func isExtension(op ir.Op) bool { return op == ir.ZExt || op == ir.SExt }

// splatOf is the value in each lane of a constant of the input.
func (l *Legalizer) splatOf(v ir.Value) (value uint64, ok bool) {
	if !l.f.Insts[v].Op.IsConstant() {
		return 0, false
	}
	return l.constantValue(l.operand(v))
}

func (l *Legalizer) isSplatOf(v ir.Value, value uint64) bool {
	n, ok := l.splatOf(v)
	return ok && n == value
}

// fitsLanes reports whether v is plainly the extension of lanes of so many bits.
func (l *Legalizer) fitsLanes(v ir.Value, width int, signed bool) bool {
	in := l.original(v)
	if n, ok := l.splatOf(v); ok {
		if signed {
			n = (n + 1<<(width-1)) & ir.LowBits(in.Type.Bits())
		}
		return n <= ir.LowBits(width)
	}
	switch {
	case !isExtension(in.Op):
		return false
	case in.Op == ir.ZExt && signed:
		return l.typeOf(in.A).Bits() < width
	}
	return l.typeOf(in.A).Bits() <= width && (signed || in.Op == ir.ZExt)
}

// narrowed is a value that fitsLanes, in such lanes.
func (l *Legalizer) narrowed(v ir.Value, width int) ir.Value {
	in := l.original(v)
	t := in.Type.With(ir.Int(width))
	if n, ok := l.splatOf(v); ok {
		return l.integer(t, n)
	}
	return l.resize(l.operand(in.A), t, in.Op == ir.SExt)
}

// shiftedIdiom matches an average, or the high half of a product. It returns that, and how the shift extends it.
func (l *Legalizer) shiftedIdiom(shift *ir.Inst) (narrow ir.Value, extension ir.Op) {
	count, isSplat := l.splatOf(shift.B)
	if !isSplat {
		return 0, 0
	}
	half := shift.Type.Bits() / 2
	switch in := l.original(shift.A); {
	case in.Op == ir.Add && count == 1 && l.hasIdiomsOfSSE():
		return l.average(&in), ir.ZExt
	case in.Op != ir.Mul || half != 16 && half != 32 || count < uint64(half) || count >= uint64(2*half):
		return 0, 0
	default:
		for _, op := range [...]ir.Op{ir.UMulHigh, ir.SMulHigh} {
			signed := op == ir.SMulHigh
			fits := l.fitsLanes(in.A, half, signed) && l.fitsLanes(in.B, half, signed)
			if fits && l.allowsOnChunks(op, shift.Type.With(ir.Int(half))) {
				narrow = l.binary(op, l.narrowed(in.A, half), l.narrowed(in.B, half))
				break
			}
		}
	}
	if narrow != 0 && int(count) > half {
		narrow = l.binaryImm(shift.Op, narrow, int(count)-half)
	}
	if shift.Op == ir.AShr {
		return narrow, ir.SExt
	}
	return narrow, ir.ZExt
}

// average matches a + b + 1, in any order, and returns half of it in narrow lanes.
func (l *Legalizer) average(sum *ir.Inst) ir.Value {
	inner, last := l.original(sum.A), sum.B
	if inner.Op != ir.Add {
		inner, last = l.original(sum.B), sum.A
	}
	a, b := inner.A, inner.B
	switch {
	case inner.Op != ir.Add:
		return 0
	case l.isSplatOf(b, 1):
		b = last
	case !l.isSplatOf(last, 1):
		return 0
	}
	for _, width := range [...]int{8, 16} {
		if sum.Type.Bits() > width && l.fitsLanes(a, width, false) && l.fitsLanes(b, width, false) {
			return l.binary(ir.Average, l.narrowed(a, width), l.narrowed(b, width))
		}
	}
	return 0
}

// isProductOfShorts reports whether an instruction multiplies lanes of i32 whose values fit an i16.
func (l *Legalizer) isProductOfShorts(in *ir.Inst) bool {
	return in.Op == ir.Mul && in.Type.Bits() == 32 && l.fitsLanes(in.A, 16, true) && l.fitsLanes(in.B, 16, true)
}

// addProductPairs multiplies lanes of i16, and adds each pair of products.
func (l *Legalizer) addProductPairs(a, b ir.Value) ir.Value {
	t := ir.Vector(l.typeOf(a).Lanes()/2, ir.I32)
	return l.binary(ir.MulAddHalves, l.bitcast(a, t), l.bitcast(b, t))
}

// alternateLanes matches the even (0) or the odd (1) lanes of a vector, and returns that vector, or zero.
func (l *Legalizer) alternateLanes(v ir.Value) (whole ir.Value, parity int) {
	in := l.original(v)
	if in.Op != ir.Shuffle || l.typeOf(in.A).Lanes() != 2*in.Type.Lanes() {
		return 0, 0
	}
	for parity := range 2 {
		if isRun(l.f.Mask(&in), parity, 2) {
			return in.A, parity
		}
	}
	return 0, 0
}

// addPairsOfProducts matches the sum of the even and the odd lanes of a product, or that of the product of two
// vectors' even lanes and the product of their odd ones.
func (l *Legalizer) addPairsOfProducts(sum *ir.Inst) ir.Value {
	if sum.Type.Bits() != 32 {
		return 0
	}
	if whole, parity := l.alternateLanes(sum.A); whole != 0 {
		other, otherParity := l.alternateLanes(sum.B)
		product := l.original(whole)
		if other != whole || parity == otherParity || !l.isProductOfShorts(&product) {
			return 0
		}
		return l.addProductPairs(l.narrowed(product.A, 16), l.narrowed(product.B, 16))
	}
	first, parity := l.alternateFactors(sum.A)
	second, otherParity := l.alternateFactors(sum.B)
	if first[0] == 0 || parity == otherParity || first != second {
		return 0
	}
	return l.addProductPairs(l.operand(first[0]), l.operand(first[1]))
}

// alternateFactors matches the product of the even, or of the odd, lanes of two vectors of i16. It returns those in
// ascending order, or zeros.
func (l *Legalizer) alternateFactors(v ir.Value) (factors [2]ir.Value, parity int) {
	product := l.original(v)
	if product.Op != ir.Mul {
		return factors, 0
	}
	x, y := l.original(product.A), l.original(product.B)
	if x.Op != ir.SExt || y.Op != ir.SExt || l.typeOf(x.A).Bits() != 16 || l.typeOf(y.A).Bits() != 16 {
		return factors, 0
	}
	a, parity := l.alternateLanes(x.A)
	b, otherParity := l.alternateLanes(y.A)
	if a == 0 || b == 0 || parity != otherParity {
		return factors, 0
	}
	return [2]ir.Value{min(a, b), max(a, b)}, parity
}

// multiplySignedHalves matches a product of lanes of i64 whose values fit an i32.
func (l *Legalizer) multiplySignedHalves(product *ir.Inst) ir.Value {
	if !l.allowsOnChunks(ir.MulSignedLowHalves, product.Type) {
		return 0
	}
	factors := [...]ir.Value{product.A, product.B}
	for i, v := range factors {
		if right := l.original(v); right.Op == ir.AShr && l.isSplatOf(right.B, 32) {
			if left := l.original(right.A); left.Op == ir.Shl && l.isSplatOf(left.B, 32) {
				factors[i] = left.A
			}
		} else if !l.fitsLanes(v, 32, true) {
			return 0
		}
	}
	a, b := l.operand(factors[0]), l.operand(factors[1])
	return l.binary(ir.MulSignedLowHalves, a, b)
}

// compareWholeVectors matches a test for equality of integers that are the bits of vectors, or for zero of the "or" of
// all lanes. The lanes then need not move to general registers.
func (l *Legalizer) compareWholeVectors(test *ir.Inst) ir.Value {
	p := test.Pred()
	if p != ir.EQ && p != ir.NE || test.Type.IsVector() || l.f.Insts[test.A].Op != ir.Copy {
		return 0
	}
	left := l.original(test.A)
	vector := left.A
	if left.Op == ir.Intrinsic && l.isReduction(&left, ir.Or) {
		vector = l.f.List(&left)[0]
	} else if left.Op != ir.Bitcast {
		return 0
	}
	t := l.typeOf(vector)
	if !l.isChunked(t) || t.TotalBits()%l.chunkType(t).TotalBits() != 0 {
		return 0
	}
	bytes := ir.Vector(t.Bytes(), ir.I8)
	differences := l.bitcast(l.operand(vector), bytes)
	if right := l.original(test.B); left.Op == ir.Bitcast && right.Op == ir.Bitcast && l.isChunked(l.typeOf(right.A)) {
		differences = l.binary(ir.Xor, differences, l.bitcast(l.operand(right.A), bytes))
	} else if !l.isSplatOf(test.B, 0) {
		return 0
	}
	chunks := l.parts(differences)
	merged := chunks[0]
	for _, chunk := range chunks[1:] {
		merged = l.binary(ir.Or, merged, chunk)
	}
	return l.compare(p, l.signBits(l.wideMask(l.isNonZero(merged))), l.zero(ir.I32))
}

// isReduction reports whether an Intrinsic combines the lanes of a vector with op.
func (l *Legalizer) isReduction(in *ir.Inst, op ir.Op) bool {
	return in.IntrinsicID() == ir.Reduce && l.f.GlobalAt(l.f.Insts[in.A].Global()).IntrinsicOp == op
}
