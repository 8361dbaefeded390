package scalar

import (
	"example.com/sz/translator/internal/alias"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// This file is the part of GVN that finds what a load would read.
//
// It searches backwards from the load for a provider: a store, a load or a memset of the same bytes, with nothing that
// may write them in between. At a join it goes on in each predecessor, with that one's input in the place of a phi in
// the address. If every path has a provider, phis bring their values to the load. If only one predecessor of the
// load's block lacks one, the load moves there. Each search has a budget.

// memory is the state of those searches.
type memory struct {
	// accesses lists the instructions that load or may write, block by block.
	accesses []access
	blocks   []memoryBlock
	// next is the index of the first access that has not been visited.
	next uint32
	// mayHaveLeft is set once the current block has had an instruction that may not return.
	mayHaveLeft bool

	// The current search.
	load   ir.Inst
	budget int
	// join is the first block above the load that has several predecessors, and atJoin the location at its start.
	join   ir.Block
	atJoin alias.Location
	ends   []blockEnd
	// phi is the value at the start of join.
	phi ir.Value
}

type access struct {
	value ir.Value
	// isSimple means that it touches its location alone, and is not atomic.
	isLoad, isSimple, isLocated bool
	location                    alias.Location
}

type memoryBlock struct {
	// first and end delimit its accesses.
	first, end uint32
	// found is an index in ends, if that entry is for this block.
	found uint32
}

// A blockEnd is what a search has found at the end of a block.
type blockEnd struct {
	block    ir.Block
	location alias.Location
	// provider is nil if the block passes on what it starts with.
	provider *access
	value    ir.Value
}

const (
	searchBudget = 160
	// blockCost is what a block takes from the budget, where an access takes one.
	blockCost = 3
)

func (g *GVN) listAccesses() {
	f, m := g.f, &g.memory
	m.accesses = m.accesses[:0]
	m.blocks = arena.Remake(m.blocks, len(f.Blocks))
	for _, b := range f.Order {
		m.blocks[b].first = uint32(len(m.accesses))
		for _, v := range f.BlockCode(b) {
			if in := &f.Insts[v]; in.Op == ir.Load || in.Op > ir.Load && f.EffectsOf(in)&ir.WritesMemory != 0 {
				m.accesses = append(m.accesses, access{value: v, isLoad: in.Op == ir.Load})
			}
		}
		m.blocks[b].end = uint32(len(m.accesses))
	}
}

func (g *GVN) enterBlock(b ir.Block) {
	g.memory.next = g.memory.blocks[b].first
	g.memory.mayHaveLeft = false
}

func (g *GVN) locate(a *access) {
	in := g.f.Insts[a.value]
	a.isLocated = true
	// A load that has been replaced still tells what is in memory.
	if in.Op != ir.Copy {
		a.location, a.isSimple = g.aliases.Accessed(&in)
		a.isSimple = a.isSimple && !in.Flags.IsAtomic()
	}
}

// visitAccess removes a load or a store that is redundant.
func (g *GVN) visitAccess(b ir.Block, v ir.Value) {
	f, m := g.f, &g.memory
	if m.next < m.blocks[b].end && m.accesses[m.next].value == v {
		a := &m.accesses[m.next]
		g.locate(a)
		switch in := f.Insts[v]; {
		case !in.Flags.IsPlain():
		case in.Op == ir.Load:
			g.visitLoad(b, a)
		case in.Op == ir.Store:
			g.visitStore(b, a)
		case alias.IsBlockOperation(&in) && in.IntrinsicID() != ir.MemSet && !g.isEarly:
			g.visitCopy(b, a)
		}
		m.next++
	}
	m.mayHaveLeft = m.mayHaveLeft || g.aliases.MayNotReturn(&f.Insts[v])
}

// visitStore removes a store of what is there already.
func (g *GVN) visitStore(b ir.Block, store *access) {
	f, m := g.f, &g.memory
	stored := f.Insts[store.value].A
	if op := f.Insts[stored].Op; op != ir.Load && op != ir.Const {
		return
	}
	m.load = ir.Inst{Type: f.TypeOf(stored)}
	m.budget = searchBudget / 8
	provider, _ := g.searchUp(b, &store.location)
	// A store of another type would change what may alias the location.
	if provider != nil && provider.location == store.location && g.provided(provider) == stored {
		g.combiner.Remove(store.value)
	}
}

func (g *GVN) visitLoad(b ir.Block, load *access) {
	f, m := g.f, &g.memory
	m.load = f.Insts[load.value]
	m.budget = searchBudget
	g.made = g.made[:0]
	provider, join := g.searchUp(b, &load.location)
	var value ir.Value
	if provider != nil {
		value = g.extract(provider, &load.location, load.value)
	} else if join != 0 && !g.isEarly {
		value = g.searchJoin(b, join, load)
	}
	if value == 0 {
		return
	}
	for _, v := range g.made {
		if f.Insts[v].Op > ir.Copy {
			g.combiner.Adopt(v)
		}
	}
	g.combiner.Replace(load.value, value)
	if provider != nil {
		for _, v := range g.made {
			g.visit(v)
		}
	}
}

// searchUp looks for a provider before the current access, and on through single predecessors. If it meets nothing
// up to a join, it returns that.
func (g *GVN) searchUp(b ir.Block, l *alias.Location) (provider *access, join ir.Block) {
	m := &g.memory
	for end := m.next; ; end = m.blocks[b].end {
		provider, isClear := g.scan(m.blocks[b].first, end, l)
		if !isClear || b == 0 {
			return provider, 0
		}
		preds := g.f.Graph().Preds(b)
		if g.isComputedIn(b, l) {
			return nil, 0
		}
		if len(preds) > 1 {
			return nil, b
		}
		b = preds[0]
	}
}

// isComputedIn reports whether a location has no meaning before a block.
func (g *GVN) isComputedIn(b ir.Block, l *alias.Location) bool {
	f := g.f
	isComputed := func(v ir.Value) bool { return f.BlockOf(v) == b && f.Insts[v].Op != ir.Phi }
	return isComputed(l.Base) || isComputed(l.Index)
}

// scan looks backwards through some accesses. They are clear if none provides the location or may write it.
func (g *GVN) scan(first, end uint32, l *alias.Location) (provider *access, isClear bool) {
	m := &g.memory
	m.budget -= blockCost
	for i := end; i > first && m.budget > 0; i-- {
		m.budget--
		a := &m.accesses[i-1]
		if !a.isLocated {
			g.locate(a)
		}
		switch {
		case !a.isSimple:
			if g.aliases.MayWrite(a.value, l) {
				return nil, false
			}
		case a.location.Base == l.Base && a.location.Covers(l) && g.canExtract(a, l):
			return a, false
		case !a.isLoad && g.aliases.MayAlias(&a.location, l) && !g.aliases.IsConstant(l):
			if g.f.Insts[a.value].Op != ir.Nop {
				return nil, false
			}
		}
	}
	return nil, m.budget > 0
}

// searchJoin returns the value of a load that nothing affects between the start of join and itself, or zero.
func (g *GVN) searchJoin(b, join ir.Block, load *access) ir.Value {
	f, m := g.f, &g.memory
	m.join, m.atJoin = join, load.location
	m.ends = m.ends[:0]
	canMove := b == join && !m.mayHaveLeft
	var lacking blockEnd
	hasMoved := false
	for _, p := range f.Graph().Preds(join) {
		mark := len(m.ends)
		l := g.translate(m.atJoin, join, p)
		if g.isAvailable(p, l) {
			continue
		}
		// What was found on the way may have counted on a cycle that has now failed.
		m.ends = m.ends[:mark]
		isCheap := f.Terminator(p).Op == ir.Jump && !f.Graph().IsBackEdge(p, join) && l.Offset == int64(int32(l.Offset))
		if !canMove || hasMoved || !isCheap || m.budget <= 0 || g.endOf(p) != nil {
			return 0
		}
		hasMoved = true
		lacking = blockEnd{block: p, location: l}
	}
	if hasMoved {
		if g.endOf(lacking.block) != nil {
			return 0
		}
		lacking.value = g.insertLoad(lacking.block, &lacking.location)
		g.addEnd(lacking)
	}
	m.phi = 0
	return g.valueAtStart(join, &m.phi)
}

// translate is a location at the start of a block, as it is at the end of a predecessor.
func (g *GVN) translate(l alias.Location, b, pred ir.Block) alias.Location {
	f := g.f
	incoming := func(v ir.Value) ir.Value {
		if f.Insts[v].Op == ir.Phi && f.BlockOf(v) == b {
			g.memory.budget -= f.Insts[v].ListLen() / 8
			return f.Incoming(&f.Insts[v], pred)
		}
		return v
	}
	if base, index := incoming(l.Base), incoming(l.Index); base != l.Base || index != l.Index {
		return g.aliases.Rebase(l, base, index)
	}
	return l
}

func (g *GVN) endOf(b ir.Block) *blockEnd {
	m := &g.memory
	if i := m.blocks[b].found; int(i) < len(m.ends) && m.ends[i].block == b {
		return &m.ends[i]
	}
	return nil
}

func (g *GVN) addEnd(end blockEnd) {
	m := &g.memory
	m.blocks[end.block].found = uint32(len(m.ends))
	m.ends = append(m.ends, end)
}

// isAvailable reports whether every path to the end of a block has a provider.
func (g *GVN) isAvailable(b ir.Block, l alias.Location) bool {
	m := &g.memory
	if end := g.endOf(b); end != nil {
		return end.location.Equals(&l)
	}
	provider, isClear := g.scan(m.blocks[b].first, m.blocks[b].end, &l)
	g.addEnd(blockEnd{block: b, location: l, provider: provider})
	switch {
	case !isClear:
		return provider != nil
	case b == 0 || g.isComputedIn(b, &l):
		return false
	case b == m.join:
		return l.Equals(&m.atJoin)
	}
	for _, p := range g.f.Graph().Preds(b) {
		if !g.isAvailable(p, g.translate(l, b, p)) {
			return false
		}
	}
	return true
}

func (g *GVN) valueAtEnd(b ir.Block) ir.Value {
	m := &g.memory
	switch end := g.endOf(b); {
	case end.value != 0:
		return end.value
	case end.provider == &m.accesses[m.next]:
		return m.phi
	case end.provider != nil:
		end.value = g.extract(end.provider, &end.location, g.f.End(b))
		return end.value
	case b == m.join:
		return m.phi
	default:
		return g.valueAtStart(b, &end.value)
	}
}

// valueAtStart joins the values at the ends of a block's predecessors. It puts a phi in memo first, for cycles.
func (g *GVN) valueAtStart(b ir.Block, memo *ir.Value) ir.Value {
	f := g.f
	preds := f.Graph().Preds(b)
	if len(preds) == 1 {
		*memo = g.valueAtEnd(preds[0])
		return *memo
	}
	phi := f.NewPhi(b, g.memory.load.Type)
	*memo = phi
	g.made = append(g.made, phi)
	for i, p := range preds {
		input := g.valueAtEnd(p)
		f.List(&f.Insts[phi])[i] = input
	}
	removeIfTrivial(f, phi)
	return f.Resolve(phi)
}

// insert adds an instruction, unless it folds.
func (g *GVN) insert(at ir.Value, in ir.Inst) ir.Value {
	if v := fold.Inst(g.f, &in); v != 0 {
		return v
	}
	v := g.f.InsertBefore(at, in)
	g.made = append(g.made, v)
	return v
}

// insertLoad makes the current load at the end of a block.
func (g *GVN) insertLoad(b ir.Block, l *alias.Location) ir.Value {
	f := g.f
	word, at := f.Module.Layout.Word, f.End(b)
	index := l.Index
	if index != 0 && f.TypeOf(index) != word {
		index = g.insert(at, ir.Inst{Op: ir.SExt, Type: word, A: index})
	}
	load := g.memory.load
	load.A = g.insert(at, ir.MakeOffset(word, l.Base, index, l.Scale, int32(l.Offset)))
	return g.insert(at, load)
}

// provided is the value that a load has read or a store has written, or zero.
func (g *GVN) provided(a *access) ir.Value {
	f := g.f
	switch in := &f.Insts[a.value]; {
	case in.Op == ir.Copy && f.Insts[f.Resolve(a.value)].Op != ir.Nop:
		return f.Resolve(a.value)
	case in.Op == ir.Load && in.Flags.IsPlain():
		return a.value
	case in.Op == ir.Store && in.Flags.IsPlain():
		return f.Resolve(in.A)
	}
	return 0
}

// isScalar reports whether t is a number that fills one to eight bytes.
func isScalar(t ir.Type) bool { return fold.HasImage(t) && !t.IsVector() && t.Bits() <= 64 }

// canExtract reports whether extract can make the current load's value from an access that covers its location.
func (g *GVN) canExtract(a *access, l *alias.Location) bool {
	t := g.memory.load.Type
	value := g.provided(a)
	if value == 0 {
		return g.constantIn(a, l) != 0
	}
	// What replaced a load was found by its type.
	if g.f.Insts[a.value].Op == ir.Copy && a.location.Tag != l.Tag && a.location.Tag != 0 {
		return false
	}
	from := g.f.TypeOf(value)
	if a.location.Size == l.Size {
		return from == t || fold.HasImage(from) && fold.HasImage(t)
	}
	return !a.isLoad && isScalar(from) && isScalar(t)
}

// constantIn is the current load's value after a memset of a constant, or a copy from one. Otherwise it is zero.
func (g *GVN) constantIn(a *access, l *alias.Location) ir.Value {
	f, t := g.f, g.memory.load.Type
	in := f.Insts[a.value]
	if !alias.IsBlockOperation(&in) || !in.Flags.IsPlain() {
		return 0
	}
	switch from := f.Insts[f.Resolve(f.List(&in)[1])]; {
	case in.IntrinsicID() != ir.MemSet:
		if from.Op == ir.Address {
			return f.ConstantAt(from.Global(), from.AddressOffset()+l.Offset-a.location.Offset, t)
		}
	case from.Op == ir.Const && from.Bits() == 0:
		return f.Zero(t)
	case from.Op == ir.Const && from.Type == ir.I8 && isScalar(t):
		return f.Const(t, from.Bits()*0x0101010101010101)
	}
	return 0
}

// extract makes the current load's value from a provider, with instructions before at.
func (g *GVN) extract(a *access, l *alias.Location, at ir.Value) ir.Value {
	f, t := g.f, g.memory.load.Type
	v := g.provided(a)
	if v == 0 {
		return g.constantIn(a, l)
	}
	if load := &f.Insts[a.value]; load.Op == ir.Load && load.AccessTag() != l.Tag {
		load.SetAccessTag(0)
		a.location.Tag = 0
	}
	convert := func(op ir.Op, to ir.Type) {
		if f.TypeOf(v) != to {
			v = g.insert(at, ir.Inst{Op: op, Type: to, A: v})
		}
	}
	if a.location.Size != l.Size {
		whole := f.TypeOf(v).AsInt()
		convert(ir.Bitcast, whole)
		by := f.Const(whole, uint64(8*(l.Offset-a.location.Offset)))
		v = g.insert(at, ir.Inst{Op: ir.LShr, Type: whole, A: v, B: by})
		convert(ir.Trunc, t.AsInt())
	}
	convert(ir.Bitcast, t)
	return v
}
