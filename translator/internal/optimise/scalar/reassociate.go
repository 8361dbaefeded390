package scalar

import (
	"cmp"
	"slices"

	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// A Reassociator regroups trees of one associative operation on integers. It keeps its buffers between functions.
//
// It folds the constants of a tree, cancels its terms, and groups those that a loop does not change, for LICM. A tree
// with nothing to gain keeps its shape, which the programmer may have chosen, and its nsw.
type Reassociator struct {
	f     *edit.Func
	uses  *analysis.Uses
	loops *analysis.Loops
	// isInner marks the operations that are part of a later one's tree.
	isInner []bool
	root    ir.Value
	terms   []term
}

// A term is a leaf of a tree.
type term struct {
	value      ir.Value
	isNegative bool
	// depth counts the loops around the root in which it changes.
	depth int
}

const maxTerms = 16

// Run is the pass.
func (r *Reassociator) Run(f *edit.Func) {
	r.f = f
	r.uses = f.Uses()
	r.loops = nil
	if f.HasCycles() {
		r.loops = f.Loops()
	}
	r.isInner = arena.Remake(r.isInner, len(f.Insts))
	for _, v := range slices.Backward(f.Code) {
		r.root = v
		switch in := f.Insts[v]; {
		case r.isInner[v]:
		case in.Op == ir.Offset:
			r.address(in)
		case familyOf(in.Op) != ir.Nop && fold.IsWord(in.Type):
			r.tree(in)
		}
	}
}

// familyOf is the operation of the trees that op can be in, or Nop.
func familyOf(op ir.Op) ir.Op {
	switch op {
	case ir.Add, ir.Mul, ir.And, ir.Or, ir.Xor:
		return op
	case ir.Sub:
		return ir.Add
	}
	return ir.Nop
}

// depthOf is the depth of the innermost loop that has both a value and the root.
func (r *Reassociator) depthOf(v ir.Value) int {
	if r.loops == nil || r.f.Insts[v].Op.IsConstant() {
		return 0
	}
	l := r.loops.Of(r.f.BlockOf(r.root))
	for i := 0; l != nil && i < maxLoopDepth && !r.loops.Contains(l, r.f.BlockOf(v)); i++ {
		l = l.Parent
	}
	if l == nil {
		return 0
	}
	return l.Depth
}

// collect lists the terms of an operation.
func (r *Reassociator) collect(in *ir.Inst, isNegative bool, room int) int {
	f := r.f
	for i, v := range [...]ir.Value{in.A, in.B} {
		operand := &f.Insts[v]
		sign := isNegative != (i == 1 && in.Op == ir.Sub)
		isPart := familyOf(operand.Op) == familyOf(in.Op) && r.uses.Count(v) == 1 && f.BlockOf(v) == f.BlockOf(r.root)
		if isPart && room > 0 {
			r.isInner[v] = true
			room = r.collect(operand, sign, room-1)
		} else {
			r.terms = append(r.terms, term{v, sign, r.depthOf(v)})
		}
	}
	return room
}

func (r *Reassociator) tree(root ir.Inst) {
	f := r.f
	op, t := familyOf(root.Op), root.Type
	r.terms = r.terms[:0]
	r.collect(&root, false, maxTerms-2)
	before := len(r.terms)
	if before == 2 {
		return
	}
	constant, hasConstant := r.foldConstants(op, t)
	r.cancel(op)
	after, invariants := len(r.terms), 0
	if hasConstant {
		after++
	}
	for _, term := range r.terms {
		if term.depth < r.depthOf(r.root) {
			invariants++
		}
	}
	if after == before && (invariants < 2 || invariants == len(r.terms)) {
		return
	}
	slices.SortStableFunc(r.terms, func(a, b term) int { return cmp.Compare(a.depth, b.depth) })
	result := r.join(op, t)
	switch {
	case result == 0:
		result = f.Const(t, constant)
	case hasConstant:
		result = r.insert(ir.Inst{Op: op, Type: t, A: result, B: f.Const(t, constant)})
	}
	f.Replace(r.root, result)
}

// foldConstants takes the constants out of the terms.
func (r *Reassociator) foldConstants(op ir.Op, t ir.Type) (result uint64, found bool) {
	kept := r.terms[:0]
	for _, term := range r.terms {
		in := &r.f.Insts[term.value]
		if in.Op != ir.Const {
			kept = append(kept, term)
			continue
		}
		n := in.Bits()
		if term.isNegative {
			n = -n
		}
		if found {
			n, _ = fold.Binary(op, t.Bits(), result, n)
		}
		result, found = n, true
	}
	r.terms = kept
	return result, found
}

// cancel drops x - x, x ^ x, and the second of x & x or x | x.
func (r *Reassociator) cancel(op ir.Op) {
	for i := 0; i < len(r.terms) && op != ir.Mul; i++ {
		opposite := r.terms[i]
		opposite.isNegative = op == ir.Add && !opposite.isNegative
		j := slices.Index(r.terms[i+1:], opposite)
		if j < 0 {
			continue
		}
		r.terms = slices.Delete(r.terms, i+1+j, i+2+j)
		if op == ir.Add || op == ir.Xor {
			r.terms = slices.Delete(r.terms, i, i+1)
		}
		i--
	}
}

// join combines the terms from left to right. It returns zero if there are none.
func (r *Reassociator) join(op ir.Op, t ir.Type) ir.Value {
	if len(r.terms) == 0 {
		return 0
	}
	// The result so far is the negation of what is wanted, until a term is added.
	result, isNegative := r.terms[0].value, r.terms[0].isNegative
	for _, term := range r.terms[1:] {
		in := ir.Inst{Op: op, Type: t, A: result, B: term.value}
		if term.isNegative != isNegative {
			in.Op = ir.Sub
			if isNegative {
				in.A, in.B = in.B, in.A
			}
			isNegative = false
		}
		result = r.insert(in)
	}
	if isNegative {
		result = r.insert(ir.Inst{Op: ir.Sub, Type: t, A: r.f.Zero(t), B: result})
	}
	return result
}

func (r *Reassociator) insert(in ir.Inst) ir.Value { return r.f.InsertBefore(r.root, in) }

// address rewrites p[n + i] as (p + n)[i], in a loop that changes only i.
func (r *Reassociator) address(in ir.Inst) {
	f := r.f
	sum := f.Insts[in.B]
	depth := r.depthOf(r.root)
	if sum.Op != ir.Add || r.uses.Count(in.B) != 1 || f.Insts[sum.B].Op == ir.Const || r.depthOf(in.A) >= depth {
		return
	}
	if r.depthOf(sum.A) >= depth {
		sum.A, sum.B = sum.B, sum.A
	}
	if r.depthOf(sum.A) >= depth || r.depthOf(sum.B) < depth {
		return
	}
	base := r.insert(ir.MakeOffset(in.Type, in.A, sum.A, in.Scale(), 0))
	f.Replace(r.root, r.insert(ir.MakeOffset(in.Type, base, sum.B, in.Scale(), in.Disp())))
}
