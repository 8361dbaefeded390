package legalize

import (
	"cmp"

	"example.com/sz/translator/internal/ir"
)

func (l *Legalizer) beginBlock(b ir.Block) {
	l.block = b
	l.lastHalves = [2]extractedHalf{}
	l.f.Order = append(l.f.Order, b)
	l.f.Blocks[b].Start = uint32(len(l.f.Code))
}

func (l *Legalizer) endBlock() { l.f.Blocks[l.block].End = uint32(len(l.f.Code)) }

func (l *Legalizer) newBlock() ir.Block {
	l.f.Blocks = append(l.f.Blocks, ir.Span{})
	return ir.Block(len(l.f.Blocks) - 1)
}

// loop splits the current block and emits a do-while loop. state holds the loop-carried values: on entry
// their initial values, for body their phis, which it overwrites with the next values, and afterwards the last.
func (l *Legalizer) loop(state []ir.Value, body func() (again ir.Value)) {
	before := l.block
	head := l.newBlock()
	after := l.newBlock()
	l.emit(ir.MakeJump(head))
	l.endBlock()
	l.beginBlock(head)
	phis := l.makeValues(len(state), func(i int) ir.Value {
		phi := l.newPhi(l.typeOf(state[i]), 2)
		l.setIncoming(phi, 0, state[i], before)
		return phi
	})
	copy(state, phis)
	again := body()
	for i, phi := range phis {
		l.setIncoming(phi, 1, state[i], l.block)
	}
	l.emit(ir.MakeBranch(again, head, after))
	l.endBlock()
	l.beginBlock(after)
}

// repeat emits a loop that runs body n times, and at least once.
func (l *Legalizer) repeat(n int, state []ir.Value, body func(state []ir.Value)) {
	all := l.tempValues(len(state) + 1)
	all[0] = l.integer(ir.I32, uint64(n))
	copy(all[1:], state)
	l.loop(all, func() ir.Value {
		body(all[1:])
		all[0] = l.binaryImm(ir.Sub, all[0], 1)
		return l.isNonZero(all[0])
	})
	copy(state, all[1:])
}

// newPhi emits a phi for each register of a type, with room for n edges.
func (l *Legalizer) newPhi(t ir.Type, n int) ir.Value {
	if !l.target.Registers.Has(t) {
		return l.buildParts(t, func(_ int, part ir.Type) ir.Value { return l.newPhi(part, n) })
	}
	return l.emit(ir.MakeWithList(ir.Phi, t, l.f.NewList(l.tempValues(2*n)...), n))
}

func (l *Legalizer) setIncoming(phi ir.Value, edge int, v ir.Value, from ir.Block) {
	in := &l.f.Insts[phi]
	if in.Op == ir.Phi {
		l.f.List(in)[edge] = v
		l.f.Extras(in)[edge] = from
		return
	}
	for i, part := range l.parts(v) {
		l.setIncoming(l.parts(phi)[i], edge, part, from)
	}
}

// finishPhis fills in the operands and predecessors of the input's phis, once all blocks are legal.
func (l *Legalizer) finishPhis() {
	f := l.f
	if len(f.Blocks) > len(l.lastBlock) {
		l.renameSources()
	}
	for i := range l.oldPhis {
		old := &l.oldPhis[i]
		for edge, from := range f.Extras(&old.Inst) {
			l.arena = l.arena[:0]
			if isReached := from == 0 || l.lastBlock[from] != 0; isReached {
				l.setIncoming(old.replacement, edge, l.operand(f.List(&old.Inst)[edge]), l.lastBlock[from])
			} else {
				l.setIncoming(old.replacement, edge, l.zero(old.Type), from)
			}
		}
	}
}

// renameSources gives the phis that were kept the predecessors that loops have split off.
func (l *Legalizer) renameSources() {
	f := l.f
	for _, v := range f.Code {
		if in := &f.Insts[v]; in.Op == ir.Phi && v < l.firstNew {
			sources := f.Extras(in)
			for edge, from := range sources {
				sources[edge] = cmp.Or(l.lastBlock[from], from)
			}
		}
	}
}

// landingPad splits the exception and its selector into two Results.
func (l *Legalizer) landingPad(in ir.Inst) ir.Value {
	t := in.Type
	in.Type = ir.Void
	l.emit(in)
	return l.buildParts(t, l.result)
}

func (l *Legalizer) result(position int, t ir.Type) ir.Value {
	return l.emit(ir.MakeResult(t, position))
}

// switchOn lowers a switch. A promoted integer is switched on in its register. An expanded one is compared
// with each case, and the switch is on the index of the one that it equals.
func (l *Legalizer) switchOn(in ir.Inst) {
	on := in.A
	wide := len(l.parts(on)) > 1
	in.A = l.parts(on)[0]
	if wide {
		in.A = l.ones(ir.I32)
	}
	t := l.typeOf(in.A)
	for !l.target.Allows(ir.Switch, ir.Void, t) && t != l.word {
		t = l.widerType(t)
	}
	for i, value := range l.f.List(&in) {
		label := l.parts(value)[0]
		if wide {
			label = l.integer(ir.I32, uint64(i))
			in.A = l.selectValue(l.compare(ir.EQ, on, value), label, in.A)
		}
		label = l.zextOrTrunc(label, t)
		l.f.List(&in)[i] = label
	}
	in.A = l.zextOrTrunc(in.A, t)
	l.emit(in)
}

// selectValue lowers a select of any type.
func (l *Legalizer) selectValue(condition, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	if l.typeOf(condition).IsVector() {
		return l.selectLanes(condition, a, b)
	}
	value, isConstant := l.constantValue(condition)
	if a == b || isConstant && value != 0 {
		return a
	}
	if isConstant {
		return b
	}
	switch {
	case l.target.Allows(ir.Select, t, ir.I1):
		return l.emit(ir.Inst{Op: ir.Select, Type: t, A: condition, B: a, C: b})
	case !l.target.Registers.Has(t):
		return l.mapParts(a, b, func(a, b ir.Value) ir.Value { return l.selectValue(condition, a, b) })
	case t.IsVector():
		mask := l.sextOrTrunc(condition, l.word)
		masks := l.bitcast(l.scalarize(l.wordVector(), func(int) ir.Value { return mask }), t.AsInt())
		return l.bitcast(l.blend(masks, l.bitsOf(a), l.bitsOf(b)), t)
	case t.IsFloat():
		return l.bitcast(l.selectValue(condition, l.bitsOf(a), l.bitsOf(b)), t)
	case t == l.word:
		return l.blend(l.sextOrTrunc(condition, t), a, b)
	}
	return l.zextOrTrunc(l.selectValue(condition, l.widen(a, false), l.widen(b, false)), t)
}

// blend has the bits of a where the mask has ones, and elsewhere those of b.
func (l *Legalizer) blend(mask, a, b ir.Value) ir.Value {
	return l.binary(ir.Xor, b, l.binary(ir.And, mask, l.binary(ir.Xor, a, b)))
}
