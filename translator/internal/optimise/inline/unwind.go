// This file inlines an invoke.
//
// The callee's calls become invokes, its landing pads also get the clauses of the caller's, and what it resumes goes
// on in the caller's handler. Only the unwinder may enter a landing pad, so that handler becomes an ordinary block
// with a phi for the exception, and gets new landing pads before it:
//
//	pad:      e1 = landingpad; br resumed          for the callee's calls
//	resumed:  e2 = phi e1, ...; br handler         for its resumes
//	others:   e3 = landingpad; br handler          for the invokes that stay
//	handler:  e = phi e2, e3

package inline

import (
	"cmp"
	"slices"

	"example.com/sz/translator/internal/ir"
)

func (n *Inliner) preparePads() {
	f := n.f
	var invokes []*site
	for i := range n.sites {
		s := &n.sites[i]
		mayThrow := s.callee.traits&(hasLandingPad|hasResume|hasUnwindingCall) != 0
		if f.Insts[s.call].Flags&ir.Unwinds != 0 && mayThrow {
			invokes = append(invokes, s)
		}
	}
	slices.SortStableFunc(invokes, func(a, b *site) int { return cmp.Compare(n.handlerOf(a), n.handlerOf(b)) })
	for len(invokes) > 0 {
		handler := n.handlerOf(invokes[0])
		count := 1
		for count < len(invokes) && n.handlerOf(invokes[count]) == handler {
			count++
		}
		n.prepareHandler(handler, invokes[:count])
		invokes = invokes[count:]
	}
}

func (n *Inliner) handlerOf(s *site) ir.Block {
	return n.f.Terminator(n.f.BlockOf(s.call)).UnwindTarget()
}

func (n *Inliner) prepareHandler(handler ir.Block, sites []*site) {
	f := n.f
	landing := f.BlockCode(handler)[len(f.Phis(handler))]
	clauses := f.Insts[landing]
	needsBlocks := len(f.Phis(handler)) > 0
	for _, s := range sites {
		s.pad, s.clauses = handler, clauses
		needsBlocks = needsBlocks || s.callee.traits&hasResume != 0
	}
	if !needsBlocks {
		return
	}
	var preds []ir.Block
	var exceptions []ir.Value
	for _, s := range sites {
		from := f.BlockOf(s.call)
		s.resumed = f.SplitEdge(from, handler)
		s.pad = f.SplitEdge(from, s.resumed)
		caught := n.makeLandingPad(s.pad, clauses, landing)
		s.exception = f.NewPhiFrom(s.resumed, clauses.Type, []ir.Block{s.pad})
		f.List(&f.Insts[s.exception])[0] = caught
		preds = append(preds, s.resumed)
		exceptions = append(exceptions, s.exception)
	}
	hasLeft := func(p ir.Block) bool { return f.Terminator(p).UnwindTarget() != handler }
	if others := slices.DeleteFunc(slices.Clone(f.Graph().Preds(handler)), hasLeft); len(others) > 0 {
		shared := f.JoinEdges(others, handler)
		preds = append(preds, shared)
		exceptions = append(exceptions, n.makeLandingPad(shared, clauses, landing))
	}
	list := f.NewList(exceptions...)
	f.Pool = append(f.Pool, preds...)
	f.Insts[landing] = ir.MakeWithList(ir.Phi, clauses.Type, list, len(preds))
	f.Blocks[handler].IsLandingPad = false
}

// makeLandingPad puts a copy of a LandingPad into a block that has only a jump.
func (n *Inliner) makeLandingPad(b ir.Block, clauses ir.Inst, like ir.Value) ir.Value {
	f := n.f
	f.Blocks[b].IsLandingPad = true
	f.CopyEntries(&clauses, f.Func)
	v := f.InsertAtEnd(b, clauses)
	f.Inherit(v, like)
	return v
}

// makeInvoke ends the open block after a call, with an edge to a landing pad.
func (n *Inliner) makeInvoke(call ir.Value, pad ir.Block) {
	f := n.f
	f.Insts[call].Flags |= ir.Unwinds
	next := f.AddBlocks(1)
	n.emit(ir.MakeInvokeJump(next, pad), call)
	n.end()
	n.begin(next)
}

// addClauses makes an inner LandingPad also stop for what an outer one does.
func (n *Inliner) addClauses(inner, outer *ir.Inst) {
	f := n.f
	if outer.IsCleanup() {
		inner.MarkCleanup()
	}
	if outer.ListLen() == 0 {
		return
	}
	clauses, areFilters := slices.Clone(f.List(inner)), slices.Clone(f.Extras(inner))
	for i, clause := range f.List(outer) {
		isFilter := f.Extras(outer)[i]
		if known := slices.Index(clauses, clause); known < 0 || areFilters[known] != isFilter {
			clauses = append(clauses, clause)
			areFilters = append(areFilters, isFilter)
		}
	}
	inner.SetList(f.NewList(clauses...), len(clauses))
	f.Pool = append(f.Pool, areFilters...)
}
