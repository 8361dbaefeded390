package legalize

import "example.com/sz/translator/internal/ir"

func (l *Legalizer) beginBlock(b ir.Block) {
	l.block = b
	l.f.Order = append(l.f.Order, b)
	l.f.Blocks[b].Start = uint32(len(l.f.Code))
}

func (l *Legalizer) endBlock() { l.f.Blocks[l.block].End = uint32(len(l.f.Code)) }

func (l *Legalizer) newBlock() ir.Block {
	l.f.Blocks = append(l.f.Blocks, ir.Span{})
	return ir.Block(len(l.f.Blocks) - 1)
}

// loop runs body at least once, and again while it says so. The body changes state in place, and
// the last state stays there.
func (l *Legalizer) loop(state []ir.Value, body func() (again ir.Value)) {
	before, head, after := l.block, l.newBlock(), l.newBlock()
	l.emit(ir.MakeJump(head))
	l.endBlock()
	l.beginBlock(head)
	phis := l.each(len(state), func(i int) ir.Value {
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

// countDown runs body n times.
func (l *Legalizer) countDown(n int, state []ir.Value, body func(state []ir.Value)) {
	all := l.temp(len(state) + 1)
	all[0] = l.integer(ir.I32, uint64(n))
	copy(all[1:], state)
	l.loop(all, func() ir.Value {
		body(all[1:])
		all[0] = l.with(ir.Sub, all[0], 1)
		return l.isNonZero(all[0])
	})
	copy(state, all[1:])
}

// newPhi emits a phi for each register of a type, with room for n edges.
func (l *Legalizer) newPhi(t ir.Type, n int) ir.Value {
	if !l.target.Registers.Has(t) {
		return l.build(t, func(_ int, part ir.Type) ir.Value { return l.newPhi(part, n) })
	}
	return l.emit(ir.MakeWithList(ir.Phi, t, l.f.NewList(l.temp(2*n)...), n))
}

func (l *Legalizer) setIncoming(phi ir.Value, edge int, v ir.Value, from ir.Block) {
	in := &l.f.Insts[phi]
	if in.Op == ir.Phi {
		l.f.List(in)[edge], l.f.Extras(in)[edge] = v, from
		return
	}
	for i, part := range l.parts(v) {
		l.setIncoming(l.parts(phi)[i], edge, part, from)
	}
}

// finishPhis gives the source's phis their operands, now that all have a legal form.
func (l *Legalizer) finishPhis() {
	f := l.f
	for i := range l.oldPhis {
		old := &l.oldPhis[i]
		for edge := range old.ListLen() {
			from := f.Extras(&old.Inst)[edge]
			reached := from == 0 || l.lastPiece[from] != 0
			if reached {
				from = l.lastPiece[from]
			}
			l.arena = l.arena[:0]
			switch {
			case old.replacement == 0:
				f.Extras(&old.Inst)[edge] = from
			case reached:
				l.setIncoming(old.replacement, edge, l.operand(f.List(&old.Inst)[edge]), from)
			default:
				l.setIncoming(old.replacement, edge, l.zero(old.Type), from)
			}
		}
	}
}

func (l *Legalizer) landingPad(in ir.Inst) ir.Value {
	t := in.Type
	in.Type = ir.Void
	l.emit(in)
	return l.build(t, l.result)
}

func (l *Legalizer) result(position int, t ir.Type) ir.Value {
	return l.emit(ir.MakeResult(t, position))
}

// switchOn switches on an odd integer's register, or on which case a wide integer equals.
func (l *Legalizer) switchOn(in ir.Inst) {
	on, wide := in.A, len(l.parts(in.A)) > 1
	in.A = l.parts(on)[0]
	if wide {
		in.A = l.ones(ir.I32)
	}
	for i, value := range l.f.List(&in) {
		label := l.parts(value)[0]
		if wide {
			label = l.integer(ir.I32, uint64(i))
			in.A = l.choose(l.compare(ir.EQ, on, value), label, in.A)
		}
		l.f.List(&in)[i] = label
	}
	l.emit(in)
}

// choose is a select of any type.
func (l *Legalizer) choose(condition, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	if l.typeOf(condition).IsVector() {
		return l.chooseLanes(condition, a, b)
	}
	if value, ok := l.known(condition); a == b || ok && value != 0 {
		return a
	} else if ok {
		return b
	}
	if l.target.Registers.Has(t) {
		return l.emit(ir.Inst{Op: ir.Select, Type: t, A: condition, B: a, C: b})
	}
	return l.pairwise(a, b, func(a, b ir.Value) ir.Value { return l.choose(condition, a, b) })
}
