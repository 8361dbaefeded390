// This file copies callees into their caller.
//
// It lists each block that has a site again, at the end of Code. The callee's entry continues the block that is open,
// its other blocks follow, and the rest of the caller's block goes into a new one, to which the returns jump.

package inline

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

type splicer struct {
	copier edit.Copier
	// open is the block that is being filled, from Code[start] on.
	open  ir.Block
	start int
	// firsts and lasts have the first and the last copy of each of the callee's blocks, which invokes may split.
	firsts, lasts []ir.Block
	// returns lists the blocks that return, and results what each returns.
	returns []ir.Block
	results []ir.Value
	// scoped lists the slots whose lives are the call's.
	scoped  []ir.Value
	hasLife []bool
}

func (n *Inliner) spliceAll() {
	f := n.f
	for sites := n.sites; len(sites) > 0; {
		b := f.BlockOf(sites[0].call)
		code := f.BlockCode(b)
		n.begin(b)
		for _, v := range code {
			if len(sites) > 0 && sites[0].call == v {
				n.splice(&sites[0])
				sites = sites[1:]
			}
			f.Code = append(f.Code, v)
		}
		if end := &f.Insts[code[len(code)-1]]; end.Op == ir.InvokeJump && f.Insts[code[len(code)-2]].Op != ir.Call {
			*end = ir.MakeJump(end.Target())
		}
		n.end()
		if n.open == b {
			continue
		}
		var buffer [2]ir.Block
		for _, s := range f.Successors(f.Terminator(n.open), &buffer) {
			f.RenamePredecessor(s, b, n.open)
		}
	}
}

func (n *Inliner) begin(b ir.Block) { n.open, n.start = b, len(n.f.Code) }

func (n *Inliner) end() { n.f.SetSpan(n.open, n.start, len(n.f.Code)) }

// emit adds an instruction, with the source position of another, to the open block.
func (n *Inliner) emit(in ir.Inst, like ir.Value) ir.Value {
	v := n.f.Emit(in)
	n.f.Inherit(v, like)
	return v
}

func (n *Inliner) splice(s *site) {
	f, callee := n.f, s.callee
	n.copier.StartInlining(&callee.Func, f, s.call)
	n.passArguments(s)
	n.startLives(s)
	word := f.Module.Layout.Word
	var stack ir.Value
	if callee.traits&hasAlloca != 0 {
		stack = n.emit(f.MakeIntrinsic(ir.StackSave, "llvm.stacksave", word), s.call)
	}
	result := n.copyBlocks(s)
	n.copier.Finish()
	if stack != 0 {
		n.emit(f.MakeIntrinsic(ir.StackRestore, "llvm.stackrestore", ir.Void, stack), s.call)
	}
	for _, slot := range n.scoped {
		n.emit(ir.Inst{Op: ir.LifeEnd, A: slot}, s.call)
	}
	if result != 0 {
		f.Replace(s.call, result)
	} else {
		f.Remove(s.call)
	}
}

// passArguments maps the parameters to the arguments, or to copies of those that are passed by value.
func (n *Inliner) passArguments(s *site) {
	f, callee := n.f, s.callee
	n.scoped = n.scoped[:0]
	for _, v := range callee.BlockCode(0) {
		param := &callee.Insts[v]
		if param.Op != ir.Param {
			continue
		}
		arg := f.List(&f.Insts[s.call])[param.Position()]
		if memory := f.Module.ByValOf(param.ParamAttr()); memory != nil {
			slot := f.NewSlot(memory.Size, memory.Align)
			n.scoped = append(n.scoped, slot)
			n.emit(ir.Inst{Op: ir.LifeStart, A: slot}, s.call)
			size := f.Const(f.Module.Layout.Word, memory.Size)
			n.emit(f.MakeIntrinsic(ir.MemCopy, "llvm.memcpy", ir.Void, slot, arg, size), s.call)
			arg = slot
		}
		n.copier.Values[v] = arg
	}
}

// startLives marks the lives of the callee's slots that have no marks of their own.
func (n *Inliner) startLives(s *site) {
	callee := s.callee
	if len(callee.Slots) == 0 {
		return
	}
	n.hasLife = arena.Remake(n.hasLife, len(callee.Insts))
	for _, v := range callee.Code {
		if in := &callee.Insts[v]; in.Op == ir.LifeStart {
			n.hasLife[in.A] = true
		}
	}
	for _, slot := range callee.Slots {
		if !n.hasLife[slot.Address] {
			copied := n.copier.Operand(slot.Address)
			n.scoped = append(n.scoped, copied)
			n.emit(ir.Inst{Op: ir.LifeStart, A: copied}, s.call)
		}
	}
}

// copyBlocks copies the callee, leaves open the block in which the caller goes on, and returns the result if any.
func (n *Inliner) copyBlocks(s *site) ir.Value {
	f, callee := n.f, s.callee
	if entry := callee.BlockCode(0); callee.Terminator(0).Op == ir.Return {
		n.copyCode(s, entry[:len(entry)-1])
		return n.resultOf(callee, callee.Terminator(0))
	}
	n.firsts = arena.Remake(n.firsts, len(callee.Blocks))
	n.lasts = arena.Remake(n.lasts, len(callee.Blocks))
	n.returns, n.results = n.returns[:0], n.results[:0]
	after := f.AddBlocks(len(callee.Order))
	for i, b := range callee.Order[1:] {
		n.firsts[b] = after + 1 + ir.Block(i)
		f.Blocks[n.firsts[b]].IsLandingPad = callee.Blocks[b].IsLandingPad
	}
	for _, b := range callee.Order {
		if b != 0 {
			n.begin(n.firsts[b])
		}
		code := callee.BlockCode(b)
		n.copyCode(s, code[:len(code)-1])
		n.copyTerminator(s, code[len(code)-1], after)
		n.lasts[b] = n.open
		n.end()
	}
	n.finishPhis(callee)
	n.begin(after)
	return n.mergeResults(s)
}

func (n *Inliner) copyCode(s *site, code []ir.Value) {
	f := n.f
	for _, v := range code {
		if s.callee.Insts[v].Op == ir.Param {
			continue
		}
		copied := n.copier.Inst(v)
		f.Code = append(f.Code, copied)
		switch in := &f.Insts[copied]; {
		case in.Op == ir.LandingPad && s.pad != 0:
			n.addClauses(in, &s.clauses)
		case in.Op == ir.Call:
			// The callee's frame is now part of the caller's.
			in.Flags &^= ir.Tail
			if s.callee.DirectCallee(&s.callee.Insts[v]) == nil {
				n.indirect = append(n.indirect, copied)
			}
			if s.pad != 0 && mayUnwind(f.Func, in) {
				n.makeInvoke(copied, s.pad)
			}
		}
	}
}

func (n *Inliner) copyTerminator(s *site, v ir.Value, after ir.Block) {
	f := n.f
	copied := n.copier.Inst(v)
	f.Code = append(f.Code, copied)
	switch in := &f.Insts[copied]; {
	case in.Op == ir.Return:
		n.returns = append(n.returns, n.open)
		n.results = append(n.results, n.resultOf(s.callee, &s.callee.Insts[v]))
		f.Insts[copied] = ir.MakeJump(after)
	case in.Op == ir.Resume && s.pad != 0:
		f.AddIncoming(s.exception, n.open, in.A)
		*in = ir.MakeJump(s.resumed)
	default:
		f.MapSuccessors(in, func(b ir.Block) ir.Block { return n.firsts[b] })
	}
}

func (n *Inliner) resultOf(callee *Callee, ret *ir.Inst) ir.Value {
	if ret.ListLen() == 0 {
		return 0
	}
	return n.copier.Operand(callee.List(ret)[0])
}

func (n *Inliner) finishPhis(callee *Callee) {
	f := n.f
	for _, b := range callee.Order[1:] {
		for _, v := range callee.BlockCode(b) {
			if callee.Insts[v].Op != ir.Phi {
				break
			}
			n.copier.FinishPhi(v)
			preds := f.Extras(&f.Insts[n.copier.Values[v]])
			for i, from := range preds {
				preds[i] = n.lasts[from]
			}
		}
	}
}

func (n *Inliner) mergeResults(s *site) ir.Value {
	f := n.f
	t := f.TypeOf(s.call)
	switch {
	case t == ir.Void:
		return 0
	case len(n.results) == 0:
		return f.Zero(t)
	case !slices.ContainsFunc(n.results, func(v ir.Value) bool { return v != n.results[0] }):
		return n.results[0]
	}
	list := f.NewList(n.results...)
	f.Pool = append(f.Pool, n.returns...)
	return n.emit(ir.MakeWithList(ir.Phi, t, list, len(n.results)), s.call)
}
