package ir

import "slices"

// Verify checks the rules of the IR: blocks are well formed, types agree, each phi covers its
// edges, and definitions dominate their uses. It reports the first breach through fail, which is
// FailMalformed for what the reader made and FailInternal after a pass. It is for -verify, and allocates freely.
func (f *Func) Verify(fail func(format string, args ...any)) {
	v := verifier{
		f: f, fail: fail, preds: f.predecessors(),
		rank: make([]int, len(f.Blocks)), place: make([]place, len(f.Insts)),
	}
	for i, b := range f.Order {
		if v.rank[b] != 0 || i == 0 != (b == 0) {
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
	// rank is one more than a block's position in Order.
	rank  []int
	place []place
	// A block dominates those whose first lies in its [first, first+size).
	first, size []int
}

// A place is where a value is defined. index counts from one.
type place struct {
	block Block
	index int
}

func (v *verifier) placeCode(b Block) {
	f, code := v.f, v.f.BlockCode(b)
	for i, value := range code {
		in := &f.Insts[value]
		previous := Phi
		if i > 0 {
			previous = f.Insts[code[i-1]].Op
		}
		switch {
		case v.place[value].index != 0 || in.Op <= Copy || in.Flags&ConstExpr != 0,
			in.Op.IsTerminator() != (i == len(code)-1),
			in.Op == Phi && previous != Phi,
			in.Op == Param && b != 0,
			in.Op == Result && previous != Result && previous != Call && previous != Intrinsic && previous != LandingPad:
			v.fail("%s is out of place in b%d", f.Format(value), b)
		}
		v.place[value] = place{b, i + 1}
	}
}

// numberDominatorTree finds immediate dominators by the iterative method of Cooper, Harvey and
// Kennedy, which needs only that Order lists a block after its dominators.
func (v *verifier) numberDominatorTree() {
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
	v.first, v.size = make([]int, len(parent)), make([]int, len(parent))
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

func (v *verifier) reaches(value Value, use place) bool {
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
	f, at := v.f, v.place[user]
	check := func(operand Value) Value {
		if !v.reaches(operand, at) {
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
			incoming[from], at = true, (place{from, len(f.Code) + 1})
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
	t, word := in.Type, f.Module.Layout.Word
	is := func(v Value, t Type) bool { return f.TypeOf(v) == t }
	switch op := in.Op; {
	case op.IsBinary():
		return is(in.A, t) && is(in.B, t) && t.IsFloat() == op.IsFloat()
	case op.IsUnary():
		return is(in.A, t) && t.IsFloat() == op.IsFloat()
	case op.IsConversion():
		// Between vector registers a conversion may use half the lanes, and a float has spare bits.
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
		return is(in.B, t) && is(in.C, t) && f.TypeOf(in.A).Element() == I1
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
