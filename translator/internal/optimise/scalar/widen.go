package scalar

import (
	"slices"

	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// A Widener makes the counters of loops as wide as addresses. It keeps its buffers between functions.
//
// An int that indexes an array is sign-extended in each round. If its step is nsw it never wraps, so a wide counter has
// the same values, and so has nsw arithmetic on that: the extension of i*n + 1 is wide(i)*wide(n) + 1.
// An unsigned one may wrap, but does not if it counts by one while it is below a limit.
type Widener struct {
	f    *edit.Func
	uses *analysis.Uses
	loop *analysis.Loop
	word ir.Type
	one  ir.Value

	// family lists the counter, and what is computed from it and from invariants.
	family []ir.Value
	// extension is SExt or ZExt, for the current counter.
	extension ir.Op
	// wide has the wide form of those that have been given one.
	wide []wideValue
}

type wideValue struct {
	value     ir.Value
	extension ir.Op
}

const maxFamily = 64

// Run is the pass.
func (w *Widener) Run(f *edit.Func) {
	w.word = f.Module.Layout.Word
	if !f.HasCycles() {
		return
	}
	w.f = f
	f.EnsurePreheaders()
	w.one = f.Const(ir.I32, 1)
	w.uses = f.Uses()
	w.wide = arena.Remake(w.wide, len(f.Insts))
	// Outer loops come first, so that an inner one that starts from their counter finds it wide.
	for i := range slices.Backward(f.Loops().All) {
		w.loop = &f.Loops().All[i]
		if w.loop.Preheader == analysis.None || len(f.Graph().Preds(w.loop.Header)) != 2 {
			continue
		}
		for _, phi := range f.Phis(w.loop.Header) {
			if f.Insts[phi].Op == ir.Phi && w.countsUpFromZero(phi) {
				w.divideUnsigned(phi)
			}
			for _, w.extension = range [...]ir.Op{ir.SExt, ir.ZExt} {
				if f.Insts[phi].Op == ir.Phi && f.TypeOf(phi) == ir.I32 && w.word == ir.I64 {
					w.counter(phi)
				}
			}
		}
	}
}

// countsUpFromZero reports whether a phi starts at zero or above, and grows without wrapping.
func (w *Widener) countsUpFromZero(phi ir.Value) bool {
	f := w.f
	isNatural := func(v ir.Value) bool { return f.Insts[v].Op == ir.Const && f.Insts[v].Signed() >= 0 }
	next := &f.Insts[f.Incoming(&f.Insts[phi], f.Graph().Preds(w.loop.Header)[1])]
	grows := next.Op == ir.Add && next.HasNoSignedWrap() && next.A == phi && isNatural(next.B)
	return grows && isNatural(f.Incoming(&f.Insts[phi], w.loop.Preheader))
}

// divideUnsigned rewrites the signed divisions of a value that is not negative, and of its extensions.
func (w *Widener) divideUnsigned(v ir.Value) {
	f := w.f
	for _, user := range w.uses.Users(v) {
		switch in := &f.Insts[user]; {
		case in.Op == ir.SExt:
			w.divideUnsigned(user)
		case (in.Op == ir.SDiv || in.Op == ir.SRem) && f.Insts[in.B].Op == ir.Const && f.Insts[in.B].Signed() > 0:
			in.Op -= ir.SDiv - ir.UDiv
			f.Changed()
		}
	}
}

func (w *Widener) isInvariant(v ir.Value) bool { return isOutside(w.f, w.loop, w.f.Resolve(v)) }

// derives reports whether an instruction is nsw arithmetic on a value and an invariant. Of an unsigned
// counter, only the next value is known not to wrap.
func (w *Widener) derives(user, from ir.Value) bool {
	in := &w.f.Insts[user]
	if w.extension == ir.ZExt {
		isStep := in.Op == ir.Add && in.A == from && in.B == w.one
		return isStep && w.f.Insts[from].Op == ir.Phi && !w.isInvariant(user)
	}
	switch in.Op {
	case ir.Add, ir.Sub, ir.Mul:
	case ir.Shl:
		if w.f.Insts[in.B].Op != ir.Const {
			return false
		}
	default:
		return false
	}
	isOfBoth := in.A == from && w.isInvariant(in.B) || in.B == from && w.isInvariant(in.A)
	return isOfBoth && in.HasNoSignedWrap() && !w.isInvariant(user)
}

func (w *Widener) counter(phi ir.Value) {
	f := w.f
	preheader, latch := w.loop.Preheader, f.Graph().Preds(w.loop.Header)[1]
	start, next := f.Incoming(&f.Insts[phi], preheader), f.Incoming(&f.Insts[phi], latch)
	if int(next) >= len(w.wide) || !w.derives(next, phi) || f.Insts[next].Op > ir.Sub || !w.findFamily(phi) {
		return
	}
	if w.extension == ir.ZExt && (!w.isBelowLimit(next, latch, w.loop.Header) || !w.startsBelowLimit(start)) {
		return
	}
	wide := f.NewPhi(w.loop.Header, w.word)
	w.wide[phi] = wideValue{wide, w.extension}
	first, second := w.extend(start), w.widen(next)
	copy(f.List(&f.Insts[wide]), []ir.Value{first, second})
	for _, v := range w.family {
		for _, user := range w.uses.Users(v) {
			if in := &f.Insts[user]; in.Op == w.extension && in.Type == w.word {
				f.Replace(user, w.widen(v))
			} else if in.Op == ir.ICmp && (v == phi || v == next) {
				w.comparison(user, v)
			}
		}
	}
	f.Replace(next, f.InsertBefore(next, ir.Inst{Op: ir.Trunc, Type: ir.I32, A: second}))
	f.Replace(phi, f.InsertBefore(f.Start(w.loop.Header), ir.Inst{Op: ir.Trunc, Type: ir.I32, A: wide}))
}

// isBelowLimit reports whether an edge is taken only if a value is less than some other, as unsigned numbers.
func (w *Widener) isBelowLimit(v ir.Value, from, to ir.Block) bool {
	f := w.f
	end := f.Terminator(from)
	if end.Op != ir.Branch || end.Then() == end.Else() || f.Insts[end.A].Op != ir.ICmp {
		return false
	}
	test := &f.Insts[end.A]
	pred := test.Pred()
	if end.Then() != to {
		pred = pred.Inverse()
	}
	return pred == ir.ULT && f.Resolve(test.A) == v || pred == ir.UGT && f.Resolve(test.B) == v
}

// startsBelowLimit reports whether one can be added to a counter's first value. Rotation leaves the test that shows it.
func (w *Widener) startsBelowLimit(start ir.Value) bool {
	if in := &w.f.Insts[start]; in.Op == ir.Const {
		return in.Signed() != -1
	}
	guards := w.f.Graph().Preds(w.loop.Preheader)
	return len(guards) == 1 && w.isBelowLimit(start, guards[0], w.loop.Preheader)
}

// findFamily reports whether the loop extends any of its members.
func (w *Widener) findFamily(phi ir.Value) (isExtended bool) {
	f := w.f
	w.family = append(w.family[:0], phi)
	for i := 0; i < len(w.family); i++ {
		for _, user := range w.uses.Users(w.family[i]) {
			in := &f.Insts[user]
			isExtended = isExtended || in.Op == w.extension && in.Type == w.word && !w.isInvariant(user)
			if len(w.family) < maxFamily && w.derives(user, w.family[i]) {
				w.family = append(w.family, user)
			}
		}
	}
	return isExtended
}

// extend is the wide form of an invariant.
func (w *Widener) extend(v ir.Value) ir.Value {
	f := w.f
	if int(v) < len(w.wide) && w.wide[v].extension == w.extension {
		return w.wide[v].value
	}
	in := ir.Inst{Op: w.extension, Type: w.word, A: f.Resolve(v)}
	if folded := fold.Inst(f, &in); folded != 0 {
		return folded
	}
	return f.InsertAtEnd(w.loop.Preheader, in)
}

// widen is the wide form of a member of the family.
func (w *Widener) widen(v ir.Value) ir.Value {
	if w.isInvariant(v) {
		return w.extend(v)
	}
	if w.wide[v].value == 0 {
		in := w.f.Insts[v]
		in.Type = w.word
		in.A, in.B = w.widen(in.A), w.widen(in.B)
		w.wide[v] = wideValue{w.f.InsertBefore(v, in), w.extension}
	}
	return w.wide[v].value
}

// comparison widens one of the counter with an invariant. Sign extension keeps both orders.
func (w *Widener) comparison(v, counter ir.Value) {
	in := w.f.Insts[v]
	if w.extension == ir.ZExt && in.Pred().IsSigned() {
		return
	}
	if other := in.A + in.B - counter; other != counter && w.isInvariant(other) && !w.isInvariant(v) {
		a, b := w.widen(in.A), w.widen(in.B)
		w.f.Insts[v].A, w.f.Insts[v].B = a, b
	}
}
