// This file connects the inliner to the program, and infers what functions do.

package optimise

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/optimise/inline"
)

// Callee implements inline.Module.
func (p *Program) Callee(id ir.GlobalID) (body *inline.Callee, isSettled bool) {
	if int(id) >= len(p.globals) {
		return nil, false
	}
	g := &p.globals[id]
	if g.aliasee != nil {
		g = g.aliasee
	}
	if g.body == nil || !g.isLive || g.hasAddressedBlocks {
		return nil, false
	}
	return &g.body.Callee, g.isSettled
}

// Uses implements inline.Module.
func (p *Program) Uses(id ir.GlobalID) int { return p.globals[id].uses }

// findAliasee notes the function that an alias stands for, if neither can be replaced.
func (p *Program) findAliasee(id ir.GlobalID, target *ir.Inst) {
	alias := &p.module.Globals[id]
	if alias.Kind != ir.Alias || target.Op != ir.Address || target.AddressOffset() != 0 {
		return
	}
	if alias.Facts&ir.Interposable == 0 {
		p.globals[id].aliasee = &p.globals[target.Global()]
	}
}

func (o *Optimiser) inline(onlyAlways bool) {
	if o.program != nil {
		o.inlinesOnlyAlways = onlyAlways || o.f.Global().Facts&ir.NoOptimize != 0
		o.inliner.Run(&o.f, o.program, o.inlinesOnlyAlways)
	}
}

// inferFacts finds what a function cannot do. That says nothing of another definition that the linker may prefer.
func (o *Optimiser) inferFacts() {
	f := &o.f
	if f.Global().Facts&ir.Inexact != 0 {
		return
	}
	facts := ir.NoUnwind | ir.NoReturn | ir.WillReturn | ir.NoReads | ir.NoWrites | ir.OnlyArgMemory
	if f.HasCycles() {
		facts &^= ir.WillReturn
	}
	for _, v := range f.Code {
		if in := &f.Insts[v]; in.Op >= ir.Load {
			facts &= o.factsOf(in)
		}
	}
	if r := f.Global().Requests; r != nil && len(r.EntryHooks)+len(r.ExitHooks) > 0 {
		facts &= ir.NoReturn
	}
	o.inferred = facts | o.uncapturedParameters()
}

// factsOf is those that an instruction leaves true of its function.
func (o *Optimiser) factsOf(in *ir.Inst) ir.Facts {
	f := &o.f
	const all, memory = ^ir.Facts(0), ir.NoReads | ir.NoWrites | ir.OnlyArgMemory
	isPlain := in.Effects()&ir.IsObservable == 0
	switch {
	case in.Op == ir.Return:
		return ^ir.NoReturn
	case in.Op == ir.Resume:
		return ^ir.NoUnwind
	case in.Op.IsTerminator(), isLifeMark(in.Op), in.Op == ir.LandingPad, in.Op == ir.Alloca:
		return all
	case in.Op == ir.Load && isPlain:
		return o.accessFacts(in.A, ir.NoReads)
	case in.Op == ir.Store && isPlain:
		return o.accessFacts(in.B, ir.NoWrites)
	case isPlain && (isIntrinsic(in, ir.MemCopy) || isIntrinsic(in, ir.MemMove)):
		return o.accessFacts(f.List(in)[0], ir.NoWrites) & o.accessFacts(f.List(in)[1], ir.NoReads)
	case isPlain && isIntrinsic(in, ir.MemSet):
		return o.accessFacts(f.List(in)[0], ir.NoWrites)
	case in.Op == ir.Call && f.Insts[in.A].Op == ir.Asm:
		return f.OwnFacts(in)&ir.NoUnwind | ir.NoReturn
	case in.Op == ir.Call:
		facts := f.CallFacts(in) | ir.NoReturn
		if !facts.Has(ir.NoReads | ir.NoWrites) {
			facts &^= ir.OnlyArgMemory
		}
		if f.DirectCallee(in) == f.Global() {
			facts |= ir.NoUnwind | ir.NoReads | ir.NoWrites
		}
		return facts
	case in.Effects()&(ir.ReadsMemory|ir.WritesMemory|ir.IsObservable) != 0:
		return ^(memory | ir.WillReturn)
	}
	return all
}

// accessFacts is what an access at an address leaves true. It ends the fact broken, unless it is to the own frame.
func (o *Optimiser) accessFacts(address ir.Value, broken ir.Facts) ir.Facts {
	switch o.f.Insts[o.f.BaseOf(address)].Op {
	case ir.Slot:
		return ^ir.Facts(0)
	case ir.Param:
		return ^broken
	}
	return ^(broken | ir.OnlyArgMemory)
}

// uncapturedParameters finds those that are only loaded from, stored to, and passed on to their like.
func (o *Optimiser) uncapturedParameters() (facts ir.Facts) {
	f := &o.f
	for _, v := range f.BlockCode(0) {
		if in := &f.Insts[v]; in.Op == ir.Param && in.Type == f.Module.Layout.Word && !o.isCaptured(v, 0) {
			facts |= ir.Uncaptured(in.Position())
		}
	}
	return facts
}

func (o *Optimiser) isCaptured(address ir.Value, depth int) bool {
	const maxDepth = 4
	f := &o.f
	for _, v := range f.Uses().Users(address) {
		isSafe := false
		switch in := &f.Insts[v]; in.Op {
		case ir.Load:
			isSafe = in.Flags.IsPlain()
		case ir.Store:
			isSafe = in.Flags.IsPlain() && in.A != address
		case ir.Offset:
			isSafe = in.B != address && depth < maxDepth && !o.isCaptured(v, depth+1)
		case ir.ICmp:
			isSafe = in.Pred() <= ir.NE && in.B == f.Zero(f.TypeOf(address))
		case ir.Intrinsic:
			isSafe = in.IntrinsicID() >= ir.MemCopy && in.IntrinsicID() <= ir.MemSet && f.List(in)[2] != address
		case ir.Call:
			isSafe = in.A != address
			for i, arg := range f.List(in) {
				isSafe = isSafe && (arg != address || f.CallFacts(in).Has(ir.Uncaptured(i)))
			}
		}
		if !isSafe {
			return true
		}
	}
	return false
}
