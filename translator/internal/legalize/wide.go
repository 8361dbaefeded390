package legalize

import "example.com/sz/translator/internal/ir"

// This file expands operations on wide integers, those of two or more whole words, into operations on words.

// maxUnrolledWords is the widest multiplication that is unrolled. Wider ones loop, which keeps
// the code for any operation about proportional to its width.
const maxUnrolledWords = 4

// wideBinary expands a basic binary operation.
func (l *Legalizer) wideBinary(op ir.Op, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	switch op {
	case ir.Add, ir.Sub:
		return l.fromParts(t, l.addWords(op, l.parts(a), l.parts(b))...)
	case ir.Mul:
		return l.wideProduct(a, b)
	case ir.Shl, ir.LShr, ir.AShr:
		return l.wideShift(op, a, b)
	case ir.And, ir.Or, ir.Xor:
		return l.mapParts(a, b, func(a, b ir.Value) ir.Value { return l.binary(op, a, b) })
	}
	return l.wideDivision(op, a, b)
}

// wideDivision expands a division or remainder. libgcc has no routines for more than two words.
func (l *Legalizer) wideDivision(op ir.Op, a, b ir.Value) ir.Value {
	if l.typeOf(a).Bits() == 2*l.wordBits {
		return l.divisionLibcall(op, a, b)
	}
	if op == ir.UDiv || op == ir.URem {
		quotient, remainder := l.longDivision(a, b)
		if op == ir.UDiv {
			return quotient
		}
		return remainder
	}
	signA, signB := l.signOf(a), l.signOf(b)
	quotient, remainder := l.longDivision(l.negateIf(a, signA), l.negateIf(b, signB))
	if op == ir.SDiv {
		return l.negateIf(quotient, l.binary(ir.Xor, signA, signB))
	}
	return l.negateIf(remainder, signA)
}

func (l *Legalizer) divisionLibcall(op ir.Op, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	return l.libcall(t, [...]string{"__udiv", "__div", "__umod", "__mod"}[op-ir.UDiv], modeOf(t), "3", a, b)
}

// addWords adds or subtracts two lists of words, with a ripple carry.
func (l *Legalizer) addWords(op ir.Op, a, b []ir.Value) []ir.Value {
	id := ir.UAddOverflow
	if op == ir.Sub {
		id = ir.USubOverflow
	}
	var carry ir.Value
	return l.makeValues(len(a), func(i int) ir.Value {
		word, out := l.withOverflow(id, a[i], b[i])
		if i > 0 {
			var second ir.Value
			word, second = l.withOverflow(id, word, l.zextOrTrunc(carry, l.word))
			out = l.binary(ir.Or, out, second)
		}
		carry = out
		return word
	})
}

// timesWord multiplies a by one word, and truncates the product to the length of a.
func (l *Legalizer) timesWord(a []ir.Value, word ir.Value) []ir.Value {
	low := l.makeValues(len(a), func(i int) ir.Value { return l.binary(ir.Mul, a[i], word) })
	high := l.makeValues(len(a)-1, func(i int) ir.Value { return l.binary(ir.UMulHigh, a[i], word) })
	copy(low[1:], l.addWords(ir.Add, low[1:], high))
	return low
}

func (l *Legalizer) wideProduct(a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	as, bs := l.parts(a), l.parts(b)
	n := len(as)
	areExtendedWords := n == 2 && l.isSignOf(as[1], as[0]) && l.isSignOf(bs[1], bs[0])
	if areExtendedWords && l.target.Allows(ir.SMulHigh, l.word, l.word) {
		return l.fromParts(t, l.binary(ir.Mul, as[0], bs[0]), l.binary(ir.SMulHigh, as[0], bs[0]))
	}
	if n <= maxUnrolledWords {
		sum := l.timesWord(as, bs[0])
		for i := 1; i < n; i++ {
			copy(sum[i:], l.addWords(ir.Add, sum[i:], l.timesWord(as[:n-i], bs[i])))
		}
		return l.fromParts(t, sum...)
	}
	// Horner's rule, from b's top word down.
	const sum, rest = 0, 1 // indices in the loop's state
	state := l.tempList(l.zero(t), b)
	l.repeat(n, state, func(s []ir.Value) {
		row := l.fromParts(t, l.timesWord(as, l.parts(s[rest])[n-1])...)
		s[sum] = l.binary(ir.Add, l.binaryImm(ir.Shl, s[sum], l.wordBits), row)
		s[rest] = l.binaryImm(ir.Shl, s[rest], l.wordBits)
	})
	return state[sum]
}

// isSignOf reports whether the word high is the sign extension of low.
func (l *Legalizer) isSignOf(high, low ir.Value) bool {
	insts := l.f.Insts
	sign, word := &insts[high], &insts[low]
	if sign.Op == ir.Const {
		return word.Op == ir.Const && sign.Signed() == word.Signed()>>63
	}
	if sign.Op != ir.AShr || insts[sign.B].Op != ir.Const || insts[sign.B].Bits() != uint64(l.wordBits-1) {
		return false
	}
	return sign.A == low || word.Op == ir.SExt && insts[sign.A] == *word
}

// longDivision is unsigned shift-and-subtract division. The quotient starts as the dividend, whose bits are
// shifted out into the remainder as its own are shifted in.
func (l *Legalizer) longDivision(a, b ir.Value) (quotient, remainder ir.Value) {
	const q, r = 0, 1 // their indices in the loop's state
	t := l.typeOf(a)
	state := l.tempList(a, l.zero(t))
	l.repeat(t.Bits(), state, func(s []ir.Value) {
		shifted := l.funnelShift(true, s[r], s[q], l.integer(t, 1))
		fits := l.binary(ir.Or, l.isNegative(s[r]), l.compare(ir.UGE, shifted, b))
		s[r] = l.selectValue(fits, l.binary(ir.Sub, shifted, b), shifted)
		s[q] = l.binary(ir.Or, l.binaryImm(ir.Shl, s[q], 1), l.zextOrTrunc(fits, t))
	})
	return state[q], state[r]
}

// wideShift first moves whole words, as a barrel shifter does if the amount is not constant. Then it
// moves the bits within them with funnel shifts.
func (l *Legalizer) wideShift(op ir.Op, a, by ir.Value) ir.Value {
	words := l.parts(a)
	amount := l.parts(by)[0]
	n := len(words)
	fill := l.zero(l.word)
	if op == ir.AShr {
		fill = l.signOf(words[n-1])
	}
	direction := 1
	if op == ir.Shl {
		direction = -1
	}
	source := func(i, distance int) ir.Value {
		i += direction * distance
		if i >= 0 && i < n {
			return words[i]
		}
		return fill
	}
	if bits, ok := l.constantValue(amount); ok {
		distance := int(min(bits/uint64(l.wordBits), uint64(n)))
		words = l.makeValues(n, func(i int) ir.Value { return source(i, distance) })
	} else {
		for distance := 1; distance < n; distance *= 2 {
			moves := l.isNonZero(l.binaryImm(ir.And, amount, distance*l.wordBits))
			words = l.makeValues(n, func(i int) ir.Value { return l.selectValue(moves, source(i, distance), words[i]) })
		}
	}
	withinWord := l.binaryImm(ir.And, amount, l.wordBits-1)
	return l.buildParts(l.typeOf(a), func(i int, _ ir.Type) ir.Value {
		// The word at the end has only the fill to shift in.
		if op == ir.Shl && i == 0 || op != ir.Shl && i == n-1 {
			return l.binary(op, words[i], withinWord)
		}
		if op == ir.Shl {
			return l.funnelShift(true, words[i], source(i, 1), amount)
		}
		return l.funnelShift(false, source(i, 1), words[i], amount)
	})
}

// wideCompare expands a comparison. The highest word that differs decides an order, and only the top one has a sign.
func (l *Legalizer) wideCompare(p ir.Pred, a, b ir.Value) ir.Value {
	as, bs := l.parts(a), l.parts(b)
	last := len(as) - 1
	if last == 0 {
		ir.FailInternal("the target cannot compare %v", l.typeOf(a))
	}
	if p == ir.EQ || p == ir.NE {
		differences := l.zero(l.word)
		for i := range as {
			differences = l.binary(ir.Or, differences, l.binary(ir.Xor, as[i], bs[i]))
		}
		return l.compare(p, differences, l.zero(l.word))
	}
	if value, ok := l.constantValue(b); ok && value == 0 && (p == ir.SLT || p == ir.SGE) {
		return l.compare(p, as[last], bs[last])
	}
	result := l.compare(p.Unsigned(), as[0], bs[0])
	for i := 1; i <= last; i++ {
		order := p.Unsigned()
		if i == last {
			order = p
		}
		result = l.selectValue(l.compare(ir.EQ, as[i], bs[i]), result, l.compare(order, as[i], bs[i]))
	}
	return result
}
