package ir

import (
	"slices"

	"example.com/sz/translator/internal/arena"
)

// An Orderer fills Func.Order. It keeps its buffers between functions.
type Orderer struct {
	reached []bool
	// skipped marks the blocks that sourceOrder has passed without reaching them.
	skipped []bool
	stack   []visit
	defined []bool
}

// A visit is a block on the depth-first stack. next counts the successors already visited.
type visit struct {
	block Block
	next  uint32
}

// Run lists the reachable blocks, each after its dominators. The source's order is the better
// layout, so it is kept if it has that property; otherwise the order is reverse postorder.
func (o *Orderer) Run(f *Func) {
	foldBranches(f)
	kept := o.sourceOrder(f)
	if !kept {
		o.reversePostorder(f)
	}
	if !kept || len(f.Order) < len(f.Blocks) || f.HasForwardUses {
		o.checkDefinitions(f)
	}
}

// foldBranches turns branches on constants into jumps. That makes unreachable the code that
// __builtin_constant_p guards, which need not compile or link.
func foldBranches(f *Func) {
	insts, code := f.Insts, f.Code
	for i := range f.Blocks {
		end := &insts[code[f.Blocks[i].End-1]]
		if insts[end.A].Op != Const || end.Op != Branch {
			continue
		}
		taken, other := end.Then(), end.Else()
		if f.Insts[end.A].Bits() == 0 {
			taken, other = other, taken
		}
		// Keep the edge if a phi refers to it.
		if f.Insts[f.BlockCode(other)[0]].Op != Phi {
			*end = MakeJump(taken)
		}
	}
}

// checkDefinitions rejects input that breaks an invariant of the passes: in Order, each value is
// defined before its uses, except for those in phis.
func (o *Orderer) checkDefinitions(f *Func) {
	insts := f.Insts
	o.defined = arena.Remake(o.defined, len(insts))
	defined := o.defined
	for v := range insts {
		defined[v] = insts[v].Op.IsConstant() || insts[v].Flags&ConstExpr != 0
	}
	for _, b := range f.Order {
		for _, v := range f.BlockCode(b) {
			in := &insts[v]
			shape := ops[in.Op].shape
			isSound := defined[in.A&shape.mask(hasA)] && defined[in.B&shape.mask(hasB)] &&
				defined[in.C&shape.mask(hasC)]
			if shape&hasList != 0 && in.Op != Phi {
				for _, operand := range f.List(in) {
					isSound = isSound && defined[operand]
				}
			}
			if !isSound {
				FailMalformed("a value is used where its definition does not reach")
			}
			defined[v] = true
		}
	}
}

// sourceOrder lists the reachable blocks in the order of the source. It succeeds if each comes after
// one of its predecessors. Then a whole path from the entry precedes it, and so do its dominators.
func (o *Orderer) sourceOrder(f *Func) bool {
	o.reached = arena.Remake(o.reached, len(f.Blocks))
	o.skipped = arena.Remake(o.skipped, len(f.Blocks))
	reached, skipped := o.reached[:len(f.Blocks)], o.skipped[:len(f.Blocks)]
	reached[0] = true
	f.Order = slices.Grow(f.Order[:0], len(f.Blocks))
	order, n := f.Order[:len(f.Blocks)], 0
	for b := range f.Blocks {
		if !reached[b] {
			skipped[b] = true
			continue
		}
		order[n] = Block(b)
		n++
		end := &f.Insts[f.Code[f.Blocks[b].End-1]]
		if end.IsJumpOrBranch() {
			first, second := end.BothTargets()
			if skipped[first] || skipped[second] {
				return false
			}
			reached[first], reached[second] = true, true
			continue
		}
		var buffer [2]Block
		for _, s := range f.Successors(end, &buffer) {
			if skipped[s] {
				return false
			}
			reached[s] = true
		}
	}
	f.Order = f.Order[:n]
	return true
}

func (o *Orderer) reversePostorder(f *Func) {
	clear(o.reached)
	o.reached[0] = true
	f.Order = f.Order[:0]
	o.stack = append(o.stack[:0], visit{})
	var buffer [2]Block
	for len(o.stack) > 0 {
		top := &o.stack[len(o.stack)-1]
		successors := f.Successors(f.Terminator(top.block), &buffer)
		if int(top.next) == len(successors) {
			f.Order = append(f.Order, top.block)
			o.stack = o.stack[:len(o.stack)-1]
			continue
		}
		// Visit the successors backwards. That puts the first one next in the order, where it is the fallthrough.
		top.next++
		if s := successors[len(successors)-int(top.next)]; !o.reached[s] {
			o.reached[s] = true
			o.stack = append(o.stack, visit{block: s})
		}
	}
	slices.Reverse(f.Order)
}
