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
type Widener struct {
	f    *edit.Func
	uses *analysis.Uses
	loop *analysis.Loop
	word ir.Type

	// family lists the counter, and what is computed from it and from invariants.
	family []ir.Value
	// wide has the wide form of those that have been given one.
	wide []ir.Value
}

const maxFamily = 64

// Run is the pass.
func (w *Widener) Run(f *edit.Func) {
	w.word = f.Module.Layout.Word
	if w.word != ir.I64 || !f.HasCycles() {
		return
	}
	w.f = f
	f.EnsurePreheaders()
	w.uses = f.Uses()
	w.wide = arena.Remake(w.wide, len(f.Insts))
	// Outer loops come first, so that an inner one that starts from their counter finds it wide.
	for i := range slices.Backward(f.Loops().All) {
		w.loop = &f.Loops().All[i]
		if w.loop.Preheader == analysis.None || len(f.Graph().Preds(w.loop.Header)) != 2 {
			continue
		}
		for _, phi := range f.Phis(w.loop.Header) {
			if f.Insts[phi].Op == ir.Phi && f.TypeOf(phi) == ir.I32 {
				w.counter(phi)
			}
		}
	}
}

func (w *Widener) isInvariant(v ir.Value) bool { return isOutside(w.f, w.loop, w.f.Resolve(v)) }

// derives reports whether an instruction is nsw arithmetic on a value and an invariant.
func (w *Widener) derives(user, from ir.Value) bool {
	in := &w.f.Insts[user]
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
	wide := f.NewPhi(w.loop.Header, w.word)
	w.wide[phi] = wide
	first, second := w.extend(start), w.widen(next)
	copy(f.List(&f.Insts[wide]), []ir.Value{first, second})
	for _, v := range w.family {
		for _, user := range w.uses.Users(v) {
			if in := &f.Insts[user]; in.Op == ir.SExt && in.Type == w.word {
				f.Replace(user, w.widen(v))
			} else if in.Op == ir.ICmp && (v == phi || v == next) {
				w.comparison(user, v)
			}
		}
	}
	f.Replace(next, f.InsertBefore(next, ir.Inst{Op: ir.Trunc, Type: ir.I32, A: second}))
	f.Replace(phi, f.InsertBefore(f.Start(w.loop.Header), ir.Inst{Op: ir.Trunc, Type: ir.I32, A: wide}))
}

// findFamily reports whether the loop extends any of its members.
func (w *Widener) findFamily(phi ir.Value) (isExtended bool) {
	f := w.f
	w.family = append(w.family[:0], phi)
	for i := 0; i < len(w.family); i++ {
		for _, user := range w.uses.Users(w.family[i]) {
			in := &f.Insts[user]
			isExtended = isExtended || in.Op == ir.SExt && in.Type == w.word && !w.isInvariant(user)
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
	if int(v) < len(w.wide) && w.wide[v] != 0 {
		return w.wide[v]
	}
	in := ir.Inst{Op: ir.SExt, Type: w.word, A: f.Resolve(v)}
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
	if w.wide[v] == 0 {
		in := w.f.Insts[v]
		in.Type = w.word
		in.A, in.B = w.widen(in.A), w.widen(in.B)
		w.wide[v] = w.f.InsertBefore(v, in)
	}
	return w.wide[v]
}

// comparison widens one of the counter with an invariant. Sign extension keeps both orders.
func (w *Widener) comparison(v, counter ir.Value) {
	in := w.f.Insts[v]
	if other := in.A + in.B - counter; other != counter && w.isInvariant(other) && !w.isInvariant(v) {
		a, b := w.widen(in.A), w.widen(in.B)
		w.f.Insts[v].A, w.f.Insts[v].B = a, b
	}
}
