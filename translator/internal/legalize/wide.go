package legalize

import "example.com/sz/translator/internal/ir"

// maxUnrolledWords is the widest multiplication that is written out. Wider ones loop, which keeps
// the code for any operation about proportional to its width.
const maxUnrolledWords = 4

// wideBinary works on integers of two or more whole words.
func (l *Legalizer) wideBinary(op ir.Op, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	if t.Bits() <= l.wordBits {
		ir.FailInternal("the target has no %v of %v", op, t)
	}
	switch op {
	case ir.Add, ir.Sub:
		return l.join(t, l.addWords(op, l.parts(a), l.parts(b))...)
	case ir.Mul:
		return l.wideProduct(a, b)
	case ir.Shl, ir.LShr, ir.AShr:
		return l.wideShift(op, a, b)
	case ir.And, ir.Or, ir.Xor:
		return l.pairwise(a, b, func(a, b ir.Value) ir.Value { return l.binary(op, a, b) })
	}
	if t.Bits() == 2*l.wordBits {
		return l.library(t, [...]string{"__udiv", "__div", "__umod", "__mod"}[op-ir.UDiv], modeOf(t), "3", a, b)
	}
	if op == ir.UDiv || op == ir.URem {
		return l.longDivision(a, b)[(op-ir.UDiv)/2]
	}
	signA, signB := l.signOf(a), l.signOf(b)
	results := l.longDivision(l.negateWhere(a, signA), l.negateWhere(b, signB))
	if op == ir.SDiv {
		return l.negateWhere(results[0], l.binary(ir.Xor, signA, signB))
	}
	return l.negateWhere(results[1], signA)
}

func (l *Legalizer) addWords(op ir.Op, a, b []ir.Value) []ir.Value {
	id := ir.UAddOverflow
	if op == ir.Sub {
		id = ir.USubOverflow
	}
	var carry ir.Value
	return l.each(len(a), func(i int) ir.Value {
		word, out := l.checked(id, a[i], b[i])
		if i > 0 {
			var second ir.Value
			word, second = l.checked(id, word, l.resize(carry, l.word, false))
			out = l.binary(ir.Or, out, second)
		}
		carry = out
		return word
	})
}

// timesWord is the low words of a times one word.
func (l *Legalizer) timesWord(a []ir.Value, word ir.Value) []ir.Value {
	low := l.each(len(a), func(i int) ir.Value { return l.binary(ir.Mul, a[i], word) })
	high := l.each(len(a)-1, func(i int) ir.Value { return l.binary(ir.UMulHigh, a[i], word) })
	copy(low[1:], l.addWords(ir.Add, low[1:], high))
	return low
}

func (l *Legalizer) wideProduct(a, b ir.Value) ir.Value {
	t, as, bs := l.typeOf(a), l.parts(a), l.parts(b)
	n := len(as)
	if n == 2 && l.isSignOf(as[1], as[0]) && l.isSignOf(bs[1], bs[0]) && l.target.Allows(ir.SMulHigh, l.word, l.word) {
		return l.join(t, l.binary(ir.Mul, as[0], bs[0]), l.binary(ir.SMulHigh, as[0], bs[0]))
	}
	if n <= maxUnrolledWords {
		sum := l.timesWord(as, bs[0])
		for i := 1; i < n; i++ {
			copy(sum[i:], l.addWords(ir.Add, sum[i:], l.timesWord(as[:n-i], bs[i])))
		}
		return l.join(t, sum...)
	}
	// Horner's rule, from b's top word down.
	state := l.list(l.zero(t), b)
	l.countDown(n, state, func(s []ir.Value) {
		row := l.join(t, l.timesWord(as, l.parts(s[1])[n-1])...)
		s[0] = l.binary(ir.Add, l.with(ir.Shl, s[0], l.wordBits), row)
		s[1] = l.with(ir.Shl, s[1], l.wordBits)
	})
	return state[0]
}

// isSignOf reports whether a word only extends the sign of another.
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

// longDivision gives the quotient and the remainder, a bit at a time. The dividend's bits leave
// the first at the top as the quotient's come in.
func (l *Legalizer) longDivision(a, b ir.Value) []ir.Value {
	t := l.typeOf(a)
	state := l.list(a, l.zero(t))
	l.countDown(t.Bits(), state, func(s []ir.Value) {
		remainder := l.funnel(true, s[1], s[0], l.integer(t, 1))
		fits := l.binary(ir.Or, l.isNegative(s[1]), l.compare(ir.UGE, remainder, b))
		s[1] = l.choose(fits, l.binary(ir.Sub, remainder, b), remainder)
		s[0] = l.binary(ir.Or, l.with(ir.Shl, s[0], 1), l.resize(fits, t, false))
	})
	return state
}

// wideShift moves whole words, by each bit of the amount in turn if it is not known, and then
// the bits within them.
func (l *Legalizer) wideShift(op ir.Op, a, by ir.Value) ir.Value {
	words, amount := l.parts(a), l.parts(by)[0]
	n, fill := len(words), l.zero(l.word)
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
	if bits, ok := l.known(amount); ok {
		distance := int(min(bits/uint64(l.wordBits), uint64(n)))
		words = l.each(n, func(i int) ir.Value { return source(i, distance) })
	} else {
		for distance := 1; distance < n; distance *= 2 {
			moves := l.isNonZero(l.with(ir.And, amount, distance*l.wordBits))
			words = l.each(n, func(i int) ir.Value { return l.choose(moves, source(i, distance), words[i]) })
		}
	}
	return l.build(l.typeOf(a), func(i int, _ ir.Type) ir.Value {
		if op == ir.Shl {
			return l.funnel(true, words[i], source(i, 1), amount)
		}
		return l.funnel(false, source(i, 1), words[i], amount)
	})
}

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
	if value, ok := l.known(b); ok && value == 0 && (p == ir.SLT || p == ir.SGE) {
		return l.compare(p, as[last], bs[last])
	}
	result := l.compare(p.Unsigned(), as[0], bs[0])
	for i := 1; i <= last; i++ {
		order := p.Unsigned()
		if i == last {
			order = p
		}
		result = l.choose(l.compare(ir.EQ, as[i], bs[i]), result, l.compare(order, as[i], bs[i]))
	}
	return result
}
