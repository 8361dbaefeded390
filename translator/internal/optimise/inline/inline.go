// Package inline replaces calls by the bodies of their callees.
//
// The callees have been optimised already, with their own calls inlined, so their sizes are close to the truth and
// one decision for each call is enough. policy.go decides, splice.go copies, and unwind.go leads the callee's
// exceptions to the caller's landing pad.
package inline

import (
	"slices"

	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// A Module has the bodies of the other functions.
type Module interface {
	// Callee is the body behind a global, or nil. isSettled says whether its own calls have been inlined.
	Callee(id ir.GlobalID) (body *Callee, isSettled bool)
	// Uses counts the references to a global, where any but a call counts as several.
	Uses(id ir.GlobalID) int
}

// maxDepth bounds the calls of always_inline functions that are inlined within each other on a cycle.
const maxDepth = 8

// An Inliner is the pass.
type Inliner struct {
	f      *edit.Func
	module Module
	// sites is in the order of the code.
	sites []site
	// size is that of the caller, with what has been chosen so far.
	size int
	// isCold is indexed by block.
	isCold []bool
	// indirect lists the calls that have had no known callee, and revisits says that only those are candidates.
	indirect []ir.Value
	revisits bool
	estimator
	splicer
}

// A site is a call that is to be inlined.
type site struct {
	call   ir.Value
	callee *Callee
	// pad takes the exceptions of the callee's calls, and resumed those that it resumes, in the phi exception.
	// All are zero unless the call is an invoke.
	pad, resumed ir.Block
	exception    ir.Value
	// clauses is the LandingPad of the invoke.
	clauses ir.Inst
}

// Run inlines into f the calls that pay, or with onlyAlways just those that must be.
func (n *Inliner) Run(f *edit.Func, m Module, onlyAlways bool) {
	n.f, n.module = f, m
	n.indirect = n.indirect[:0]
	n.revisits = false
	n.inline(onlyAlways)
}

// Revisit looks at the calls whose callees have become known since Run, and reports whether it inlined any.
func (n *Inliner) Revisit(onlyAlways bool) (hasInlined bool) {
	f := n.f
	isDirect := func(v ir.Value) bool { return f.Insts[v].Op == ir.Call && f.DirectCallee(&f.Insts[v]) != nil }
	n.revisits = true
	return slices.ContainsFunc(n.indirect, isDirect) && n.inline(onlyAlways)
}

func (n *Inliner) inline(onlyAlways bool) (hasInlined bool) {
	f := n.f
	var firstCopy ir.Value
	for range maxDepth {
		hasUnsettled := n.choose(onlyAlways, firstCopy)
		if len(n.sites) == 0 {
			break
		}
		hasInlined = true
		firstCopy = ir.Value(len(f.Insts))
		n.preparePads()
		n.spliceAll()
		f.Commit()
		if !hasUnsettled {
			break
		}
	}
	return hasInlined
}

// choose fills sites, and reports whether any callee's own calls have yet to be inlined. Those are then looked
// at in the next round, as the values from firstCopy on, but only if they lead off the cycle.
func (n *Inliner) choose(onlyAlways bool, firstCopy ir.Value) (hasUnsettled bool) {
	f := n.f
	n.sites = n.sites[:0]
	n.size = -1
	slices.Sort(n.indirect)
	for _, v := range f.Code {
		call := &f.Insts[v]
		if call.Op != ir.Call {
			continue
		}
		if f.DirectCallee(call) == nil {
			if !n.revisits {
				n.indirect = append(n.indirect, v)
			}
			continue
		}
		callee, isSettled := n.module.Callee(f.Insts[call.A].Global())
		if callee == nil || !n.canInline(call, callee) {
			continue
		}
		isForced := (f.OwnFacts(call)|callee.Declaration.Facts)&ir.AlwaysInline != 0
		_, wasIndirect := slices.BinarySearch(n.indirect, v)
		isCandidate, mayBeOnlyCall := wasIndirect || !n.revisits, isSettled
		if firstCopy != 0 {
			isCandidate, mayBeOnlyCall = v >= firstCopy && isSettled, false
		}
		if isForced || !onlyAlways && isCandidate && n.pays(v, callee, mayBeOnlyCall) {
			hasUnsettled = hasUnsettled || !isSettled
			n.sites = append(n.sites, site{call: v, callee: callee})
			n.mergeAttributes(callee)
		}
	}
	return hasUnsettled
}

// What becomes of the attributes of a callee. It may have any other only if its caller has that too.
const (
	inherited = ir.ProtectStack | ir.ProtectAlways | ir.NoJumpTables | ir.NoImplicitFloat
	dropped   = ir.RealignStack | ir.KeepFramePointer | ir.LeavesOmitFramePointer | ir.StatesFramePointer |
		ir.NoTailCalls | ir.CallIsNoBuiltin | ir.AvoidsPLT | ir.Untracked | ir.NoBuiltins
)

// canInline reports whether inlining would be right.
func (n *Inliner) canInline(call *ir.Inst, callee *Callee) bool {
	f := n.f
	caller, g := f.Global(), &callee.Declaration
	own := f.OwnFacts(call)
	isForced := (own|g.Facts)&ir.AlwaysInline != 0
	switch {
	case callee.traits&(immovable|isRecursive) != 0, callee.ID == f.ID, call.Flags&(ir.MustTail|ir.ReturnsTwice) != 0:
	case own&ir.NoInline != 0, g.Facts&ir.NoInline != 0 && own&ir.AlwaysInline == 0:
	case !isForced && (g.Facts&(ir.Interposable|ir.NoOptimize) != 0 || callee.traits&usesOwnFrame != 0):
	case !isForced && g.Facts&^caller.Facts&ir.NullIsValid != 0:
	case !isForced && g.FuncAttrs&^caller.FuncAttrs&^(inherited|dropped) != 0, g.FuncAttrs&ir.Naked != 0:
	case g.Requests != nil && !n.canDropRequests(g.Requests):
	case !isForced && (g.FuncAttrs^caller.FuncAttrs)&ir.ThumbMode != 0: // its asm is for the other instruction set
	case !caller.Features.Has(g.Features), callee.traits&hasWideCall != 0 && caller.Features != g.Features:
	case callee.traits&hasLandingPad != 0 && caller.Personality != ir.NoGlobal && caller.Personality != g.Personality:
	default:
		return n.signaturesAgree(call, callee)
	}
	return false
}

// canDropRequests reports whether they are only about the function's own entry, exit and frame.
func (n *Inliner) canDropRequests(r *ir.Requests) bool {
	return !r.IsForbidden && !r.IsDiscouraged && len(r.EntryHooks) == 0 && len(r.ExitHooks) == 0
}

// signaturesAgree reports whether a call passes just what its callee takes. In C it need not.
func (n *Inliner) signaturesAgree(call *ir.Inst, callee *Callee) bool {
	f := n.f
	g := &callee.Declaration
	args, attrs := f.List(call), f.Extras(call)
	count := 0
	for _, v := range callee.BlockCode(0) {
		param := &callee.Insts[v]
		if param.Op != ir.Param {
			continue
		}
		i := param.Position()
		count++
		if i >= len(args) || f.TypeOf(args[i]) != param.Type {
			return false
		}
		if (f.Module.ByValOf(attrs[i]) == nil) != (f.Module.ByValOf(param.ParamAttr()) == nil) {
			return false
		}
	}
	return call.Type == g.Type && call.CallConv() == g.CallConv && (count == len(args) || g.Variadic)
}

func (n *Inliner) mergeAttributes(callee *Callee) {
	n.f.HasStrictFloats = n.f.HasStrictFloats || callee.HasStrictFloats
	caller := n.f.Global()
	if added := callee.Declaration.FuncAttrs & inherited &^ caller.FuncAttrs; added != 0 {
		caller.FuncAttrs |= added
	}
	if callee.traits&hasLandingPad != 0 {
		caller.Personality = callee.Declaration.Personality
	}
}
