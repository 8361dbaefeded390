// This file deals with calls in tail position.

package optimise

import (
	"slices"

	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// needsFrame reports whether a callee might use the function's frame.
func needsFrame(f *edit.Func) bool {
	var buffer [3]ir.Value
	isSlot := func(v ir.Value) bool { return f.Insts[v].Op == ir.Slot }
	for _, v := range f.Code {
		in := &f.Insts[v]
		fixed, list := f.Operands(in, &buffer)
		switch {
		case in.Op == ir.Alloca, in.Op == ir.Param && f.Module.ByValOf(in.ParamAttr()) != nil,
			in.Op == ir.Call && in.Flags&(ir.ReturnsTwice|ir.MustTail) != 0,
			in.Op == ir.Intrinsic && in.IntrinsicID() >= ir.VAStart && in.IntrinsicID() <= ir.CallFrameAddress,
			isIntrinsic(in, ir.BuiltinSetjmp), isIntrinsic(in, ir.SaveAllRegisters):
			return true
		case len(f.Slots) > 0 && (slices.ContainsFunc(fixed, isSlot) || slices.ContainsFunc(list, isSlot)):
			return true
		}
	}
	return f.Global().FuncAttrs&ir.NoTailCalls != 0 || f.Global().Requests != nil
}

// markTailCalls lets the back end turn calls into jumps.
func markTailCalls(f *edit.Func) {
	if needsFrame(f) {
		return
	}
	for _, b := range f.Order {
		if code := f.BlockCode(b); len(code) > 1 && isPlainCall(f, &f.Insts[code[len(code)-2]]) {
			f.Insts[code[len(code)-2]].Flags |= ir.Tail
		}
	}
}

func isPlainCall(f *edit.Func, in *ir.Inst) bool {
	isCall := in.Op == ir.Call && in.Flags&ir.Unwinds == 0 && f.Insts[in.A].Op != ir.Asm
	return isCall && f.OwnFacts(in)&ir.NoTail == 0
}

// A recursion is a block that ends in "return f(...)", or in "return f(...) op x" if combine is not zero.
type recursion struct {
	block         ir.Block
	call, combine ir.Value
}

// identities has the operations in which results can be gathered in any order, each with its neutral element.
var identities = map[ir.Op]uint64{ir.Add: 0, ir.Or: 0, ir.Xor: 0, ir.Mul: 1, ir.And: ^uint64(0)}

// removeTailRecursion turns a function's calls of itself into jumps to its start. What it would have done to their
// results it does to an accumulator, which then goes into every value that it returns.
func removeTailRecursion(f *edit.Func) {
	var found []recursion
	op := ir.Nop
	for _, b := range f.Order {
		r, ok := recursionIn(f, b)
		if ok && (r.combine == 0 || op == ir.Nop || op == f.Insts[r.combine].Op) {
			op = max(op, f.Insts[r.combine].Op)
			found = append(found, r)
		}
	}
	if len(found) == 0 || found[0].block == 0 || needsFrame(f) {
		return
	}
	header, phis := loopFromEntry(f)
	t := f.Global().Type
	var gathered ir.Value
	if op != ir.Nop {
		gathered = f.NewPhiFrom(header, t, []ir.Block{0})
		f.AddIncoming(gathered, 0, f.Const(t, identities[op]))
	}
	for _, r := range found {
		for i, phi := range phis {
			f.AddIncoming(phi, r.block, f.List(&f.Insts[r.call])[i])
		}
		if r.combine != 0 {
			in := f.Insts[r.combine]
			f.Insts[r.combine] = ir.Inst{Op: op, Type: t, A: gathered, B: in.A + in.B - r.call}
			f.AddIncoming(gathered, r.block, r.combine)
		} else if gathered != 0 {
			f.AddIncoming(gathered, r.block, gathered)
		}
		f.Remove(r.call)
		f.SetTerminator(r.block, ir.MakeJump(header))
	}
	f.Commit()
	for _, b := range f.Order {
		if end := *f.Terminator(b); end.Op == ir.Return && gathered != 0 {
			f.List(&end)[0] = f.InsertAtEnd(b, ir.Inst{Op: op, Type: t, A: gathered, B: f.List(&end)[0]})
		}
	}
}

func recursionIn(f *edit.Func, b ir.Block) (r recursion, ok bool) {
	code := f.BlockCode(b)
	if len(code) < 2 {
		return r, false
	}
	last := code[len(code)-2]
	r = recursion{block: b, call: last}
	if in := &f.Insts[last]; in.Op.IsBinary() && len(code) > 2 {
		r.call, r.combine = code[len(code)-3], last
		_, gathers := identities[in.Op]
		if !gathers || in.Type > ir.I64 || (in.A == r.call) == (in.B == r.call) {
			return r, false
		}
	}
	call := &f.Insts[r.call]
	return r, isPlainCall(f, call) && callsItself(f, call) && returnsOnly(f, b, last)
}

func callsItself(f *edit.Func, call *ir.Inst) bool {
	g := f.Global()
	if f.DirectCallee(call) != g || g.Facts&ir.Interposable != 0 || g.Variadic || call.Type != g.Type {
		return false
	}
	params := f.Code[:f.IndexOf(f.Start(0))]
	return slices.EqualFunc(f.List(call), params, func(a, b ir.Value) bool { return f.TypeOf(a) == f.TypeOf(b) })
}

// returnsOnly reports whether all that follows a block's code is a return, of v if of anything.
func returnsOnly(f *edit.Func, b ir.Block, v ir.Value) bool {
	end := f.Terminator(b)
	var result ir.Value
	if end.Op == ir.Jump {
		next := end.Target()
		end = &f.Insts[f.Start(next)]
		if end.Op == ir.Return && end.ListLen() > 0 && f.BlockOf(f.List(end)[0]) == next {
			result = f.Incoming(&f.Insts[f.List(end)[0]], b)
		}
	}
	return end.Op == ir.Return && (end.ListLen() == 0 || result == v || f.List(end)[0] == v)
}

// loopFromEntry moves the entry's code to a new block, in which each parameter is a phi.
func loopFromEntry(f *edit.Func) (header ir.Block, phis []ir.Value) {
	count := f.IndexOf(f.Start(0))
	code := f.BlockCode(0)
	header = f.AddBlocks(1)
	var entry []ir.Value
	for _, v := range code[:count] {
		// The old value has all the uses, so it becomes the phi.
		param := f.New(f.Insts[v])
		entry = append(entry, param)
		f.Insts[v] = ir.MakeWithList(ir.Phi, f.TypeOf(v), f.NewList(param, 0), 1)
	}
	f.SetCode(header, code)
	f.SetCode(0, append(entry, f.New(ir.MakeJump(header))))
	for _, s := range f.Graph().Succs(0) {
		f.RenamePredecessor(s, 0, header)
	}
	return header, code[:count]
}
