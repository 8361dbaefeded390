package scalar

import (
	"slices"

	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// This file is the part of LICM that promotes memory: a location that a loop stores to, and that nothing else in the
// loop may touch, is loaded before the loop and stored on each edge out of it. One of the stores must be sure to run,
// or the new ones could race with another thread.

type promoter struct {
	// exits lists the edges out of the loop.
	exits []exit
	// atEnd has the location's value at the end of each block.
	atEnd []ir.Value
	phis  []ir.Value
	// isStale marks the headers of loops that have been changed by a promotion within them.
	isStale []bool
}

type exit struct {
	from, to ir.Block
	// middle is the block that splits the edge, or zero.
	middle ir.Block
}

const (
	maxExits    = 8
	maxPromoted = 8
	// maxPromotionRounds is how many loops out a store can move.
	maxPromotionRounds = 3
)

func (m *LICM) promoteAll() {
	f := m.f
	for range maxPromotionRounds {
		f.Commit()
		m.loops = f.Loops()
		m.isStale = arena.Remake(m.isStale, len(f.Blocks))
		m.atEnd = arena.Remake(m.atEnd, len(f.Blocks))
		needsAnother := false
		for i := range m.loops.All {
			l := &m.loops.All[i]
			if m.isStale[l.Header] || !m.survey(l) || !m.promoteInLoop() {
				continue
			}
			for outer := l.Parent; outer != nil; outer = outer.Parent {
				m.isStale[outer.Header] = true
				needsAnother = true
			}
		}
		if !needsAnother {
			return
		}
	}
}

// promoteInLoop reports whether it has promoted anything.
func (m *LICM) promoteInLoop() bool {
	f := m.f
	if m.mayLeave || !m.findExits() {
		return false
	}
	promoted := 0
	for i := range m.writes {
		store := &m.writes[i]
		if promoted == maxPromoted || !store.isSimple || f.Insts[store.value].Op != ir.Store {
			continue
		}
		isOwn := m.aliases.IsPrivate(&store.location) && m.aliases.IsDereferenceable(&store.location)
		isFixed := m.isInvariant(f.Insts[store.value].B, maxFreeDepth)
		if isFixed && (isOwn || m.isCertain(store.value)) && m.isAlone(store) {
			m.promote(store)
			promoted++
		}
	}
	return promoted > 0
}

// findExits reports whether the loop has a few, and each can be split.
func (m *LICM) findExits() bool {
	m.exits = m.exits[:0]
	for _, b := range m.loop.Blocks {
		for _, s := range m.f.Graph().Succs(b) {
			if m.loops.Contains(m.loop, s) {
				continue
			}
			if len(m.exits) == maxExits || !m.f.CanRedirect(b, s) {
				return false
			}
			m.exits = append(m.exits, exit{from: b, to: s})
		}
	}
	return len(m.exits) > 0
}

// accessedType is the type of a load or a store.
func accessedType(f *edit.Func, in *ir.Inst) ir.Type {
	if in.Op == ir.Store {
		return f.TypeOf(in.A)
	}
	return in.Type
}

// isAlone reports whether all that may touch a store's location are loads and stores of just that, with its type.
func (m *LICM) isAlone(store *loopAccess) bool {
	f, l := m.f, &store.location
	t := accessedType(f, &f.Insts[store.value])
	for i := range m.accesses {
		m.budget--
		a := &m.accesses[i]
		in := &f.Insts[a.value]
		switch {
		case m.budget < 0:
			return false
		case in.Op <= ir.Copy:
		case !a.isSimple:
			if m.aliases.MayRead(a.value, l) || m.aliases.MayWrite(a.value, l) {
				return false
			}
		case a.location.Equals(l):
			if accessedType(f, in) != t || a.location.Tag != l.Tag {
				return false
			}
		case m.aliases.MayAlias(&a.location, l):
			return false
		}
	}
	return !t.IsAggregate()
}

func (m *LICM) promote(store *loopAccess) {
	f := m.f
	model := f.Insts[store.value]
	t := f.TypeOf(model.A)
	model.B = m.outside(model.B)
	// Only a store that is sure to run vouches for its alignment.
	if !m.isCertain(store.value) {
		model.Flags = 0
	}
	load := ir.Inst{Op: ir.Load, Type: t, Flags: model.Flags, A: model.B}
	load.SetAccessTag(model.AccessTag())
	m.atEnd[m.loop.Preheader] = f.InsertAtEnd(m.loop.Preheader, load)
	m.phis = m.phis[:0]
	accesses := m.accesses
	for _, b := range m.loop.Blocks {
		current := m.valueAtStart(b, t)
		f.NoteLostStore(m.aliases.SlotOf(&store.location), f.End(m.loop.Preheader), f.End(b))
		for ; len(accesses) > 0 && f.BlockOf(accesses[0].value) == b; accesses = accesses[1:] {
			a := &accesses[0]
			switch in := &f.Insts[a.value]; {
			case !a.isSimple || !a.location.Equals(&store.location):
			case in.Op == ir.Load:
				f.Replace(a.value, current)
			default:
				current = in.A
				f.Remove(a.value)
			}
		}
		m.atEnd[b] = current
	}
	for _, phi := range m.phis {
		for i, p := range f.Extras(&f.Insts[phi]) {
			f.List(&f.Insts[phi])[i] = m.atEnd[p]
		}
	}
	for _, phi := range slices.Backward(m.phis) {
		removeIfTrivial(f, phi)
	}
	for i := range m.exits {
		e := &m.exits[i]
		if e.middle == 0 {
			e.middle = f.SplitEdge(e.from, e.to)
		}
		model.A = m.atEnd[e.from]
		f.InsertAtEnd(e.middle, model)
	}
}

func (m *LICM) valueAtStart(b ir.Block, t ir.Type) ir.Value {
	f := m.f
	preds := f.Graph().Preds(b)
	differs := func(p ir.Block) bool { return m.atEnd[p] != m.atEnd[preds[0]] }
	if !f.Graph().StartsCycle(b) && !slices.ContainsFunc(preds, differs) {
		return m.atEnd[preds[0]]
	}
	m.phis = append(m.phis, f.NewPhi(b, t))
	return m.phis[len(m.phis)-1]
}

// removeIfTrivial replaces a phi that has only one input besides itself.
func removeIfTrivial(f *edit.Func, phi ir.Value) {
	var only ir.Value
	for _, input := range f.List(&f.Insts[phi]) {
		input = f.Resolve(input)
		if input == phi || input == only {
			continue
		}
		if only != 0 {
			return
		}
		only = input
	}
	f.Replace(phi, only)
}

// isOutside reports whether a value is defined outside a loop.
func isOutside(f *edit.Func, l *analysis.Loop, v ir.Value) bool {
	return f.Insts[v].Op.IsConstant() || !f.Loops().Contains(l, f.BlockOf(v))
}
