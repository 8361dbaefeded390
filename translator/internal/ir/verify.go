package ir

import "slices"

// Verify checks the rules of the IR: blocks are well formed, types agree, each phi covers its
// edges, and definitions dominate their uses. It reports the first violation through fail, which is
// FailMalformed for the reader's output and FailInternal after a pass. It runs only under -verify, so
// it allocates freely.
func (f *Func) Verify(fail func(format string, args ...any)) {
	v := verifier{
		f:     f,
		fail:  fail,
		preds: f.predecessors(),
		rank:  make([]int, len(f.Blocks)),
		place: make([]place, len(f.Insts)),
	}
	for i, b := range f.Order {
		isRepeated := v.rank[b] != 0
		isFirst, isEntry := i == 0, b == 0
		if isRepeated || isFirst != isEntry {
			fail("block b%d is out of place in the order", b)
		}
		v.rank[b] = i + 1
		v.placeCode(b)
	}
	v.numberDominatorTree()
	for _, b := range f.Order {
		for _, value := range f.BlockCode(b) {
			v.checkUses(value)
			if !f.typesAgree(&f.Insts[value]) {
				fail("the types of %s don't agree", f.Format(value))
			}
		}
	}
}

type verifier struct {
	f     *Func
	fail  func(format string, args ...any)
	preds [][]Block
	// rank is one more than a block's position in Order, or zero if it is unreachable.
	rank  []int
	place []place
	// first is a block's preorder number in the dominator tree, and size is that of its subtree. So it
	// dominates the blocks whose numbers lie in [first, first+size).
	first, size []int
}

// A place is the position of an instruction. index counts from one within the block.
type place struct {
	block Block
	index int
}

// placeCode records the place of each instruction of a block, and checks that it may be there.
func (v *verifier) placeCode(b Block) {
	f := v.f
	code := f.BlockCode(b)
	for i, value := range code {
		in := &f.Insts[value]
		previous := Phi
		if i > 0 {
			previous = f.Insts[code[i-1]].Op
		}
		canHaveResults := previous == Call || previous == Intrinsic || previous == LandingPad
		switch {
		case v.place[value].index != 0 || in.Op <= Copy || in.Flags&ConstExpr != 0,
			in.Op.IsTerminator() != (i == len(code)-1),
			in.Op == Phi && previous != Phi,
			in.Op == Param && b != 0,
			in.Op == Result && previous != Result && !canHaveResults:
			v.fail("%s is out of place in b%d", f.Format(value), b)
		}
		v.place[value] = place{b, i + 1}
	}
}

// immediateDominators finds each block's parent in the dominator tree by the iterative method
// of Cooper, Harvey and Kennedy, which needs only that Order lists a block after its dominators.
func (v *verifier) immediateDominators() []Block {
	const none = ^Block(0)
	order := v.f.Order
	parent := slices.Repeat([]Block{none}, len(v.f.Blocks))
	parent[0] = 0
	for changed := true; changed; {
		changed = false
		for _, b := range order[1:] {
			common := none
			for _, p := range v.preds[b] {
				if parent[p] != none && common == none {
					common = p
				}
				for parent[p] != none && p != common {
					if v.rank[p] > v.rank[common] {
						p = parent[p]
					} else {
						common = parent[common]
					}
				}
			}
			if common == none || v.rank[common] >= v.rank[b] {
				v.fail("block b%d comes before all that leads to it", b)
			}
			changed = changed || parent[b] != common
			parent[b] = common
		}
	}
	return parent
}

// numberDominatorTree fills first and size.
func (v *verifier) numberDominatorTree() {
	order := v.f.Order
	parent := v.immediateDominators()
	v.first = make([]int, len(parent))
	v.size = make([]int, len(parent))
	for _, b := range slices.Backward(order) {
		v.size[b]++
		if b != 0 {
			v.size[parent[b]] += v.size[b]
		}
	}
	used := make([]int, len(parent))
	for _, b := range order[1:] {
		v.first[b] = v.first[parent[b]] + 1 + used[parent[b]]
		used[parent[b]] += v.size[b]
	}
}

// dominates reports whether a value is available at a use.
func (v *verifier) dominates(value Value, use place) bool {
	if in := &v.f.Insts[value]; in.Op.IsConstant() || in.Flags&ConstExpr != 0 {
		return in.Flags&ConstExpr == 0 || v.f.HasConstExprs
	}
	def := v.place[value]
	if def.block == use.block {
		return def.index != 0 && def.index < use.index
	}
	offset := v.first[use.block] - v.first[def.block]
	return def.index != 0 && offset >= 0 && offset < v.size[def.block]
}

func (v *verifier) checkUses(user Value) {
	f := v.f
	at := v.place[user]
	check := func(operand Value) Value {
		if !v.dominates(operand, at) {
			v.fail("%%%d does not dominate its use in %s", operand, f.Format(user))
		}
		return operand
	}
	switch in := &f.Insts[user]; in.Op {
	case LandingPad:
	case Phi:
		incoming := map[Block]bool{}
		preds := v.preds[at.block]
		for i, from := range f.Extras(in) {
			incoming[from] = true
			// A phi uses its operand at the end of the predecessor.
			at = place{from, len(f.Code) + 1}
			if v.rank[from] != 0 {
				check(f.List(in)[i])
			}
		}
		for _, p := range preds {
			if !incoming[p] {
				v.fail("%s has no value for b%d", f.Format(user), p)
			}
		}
	default:
		f.MapOperands(user, check)
	}
}

func (f *Func) typesAgree(in *Inst) bool {
	t := in.Type
	word := f.Module.Layout.Word
	is := func(v Value, t Type) bool { return f.TypeOf(v) == t }
	switch op := in.Op; {
	case op.IsBinary():
		return is(in.A, t) && is(in.B, t) && t.IsFloat() == op.IsFloat()
	case op.IsUnary():
		return is(in.A, t) && t.IsFloat() == op.IsFloat()
	case op.IsMath():
		return is(in.A, t) && t.IsFloat()
	case op.IsConversion():
		// Between vector registers a conversion may use half the lanes, and a scalar float leaves bits unused.
		from := f.TypeOf(in.A)
		inVectorRegisters := min(from.TotalBits(), t.TotalBits()) >= 64 && (from.IsVector() || t.IsVector())
		return IsValidConversion(op, from, t) || inVectorRegisters
	}
	switch in.Op {
	case NarrowToSigned, NarrowToUnsigned:
		return is(in.B, f.TypeOf(in.A)) && f.TypeOf(in.A).Bits() == 2*t.Bits()
	case ICmp, FCmp, AddOverflows, SubOverflows, MulOverflows:
		return is(in.B, f.TypeOf(in.A)) && t.IsInt() && t.SameShape(f.TypeOf(in.A))
	case Select:
		return is(in.B, t) && is(in.C, t) && (f.TypeOf(in.A).Element() == I1 || t.IsVector() && is(in.A, t.AsInt()))
	case Offset:
		return is(in.A, word) && (in.B == 0 || is(in.B, word))
	case Load, AtomicRMW, CompareSwap, VAArg, Call, IndirectJump, Alloca:
		return is(in.A, word)
	case Store:
		return is(in.B, word)
	case ExtractLane:
		return t == f.TypeOf(in.A).Element()
	case InsertLane:
		return is(in.A, t) && is(in.B, t.Element())
	case Shuffle:
		return is(in.B, f.TypeOf(in.A)) && t.Element() == f.TypeOf(in.A).Element()
	case Branch:
		return is(in.A, I1)
	case Phi:
		return !slices.ContainsFunc(f.List(in), func(v Value) bool { return !is(v, t) })
	case Switch:
		return !slices.ContainsFunc(f.List(in), func(v Value) bool { return !is(v, f.TypeOf(in.A)) })
	}
	return true
}
