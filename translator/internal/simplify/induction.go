package simplify

import (
	"cmp"
	"math/bits"
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// This file is strength reduction of the addresses in loops. Optimised IR indexes its arrays with one counter, but
// a load-store machine needs an addition for each address that its accesses cannot compute themselves. Such an
// address gets a pointer of its own, whose increment the machine may fold into the access:
//
//	i = phi 0, j                    p = phi a, q
//	x = load (offset a + i<<3)  =>  x = load p
//	j = add i, 2                    q = offset p + 16
//
// No analysis of loops is needed for that to be right. The address uses the counter, so the counter's block, the
// header, dominates it. Its base dominates it too, and so dominates the header if it comes earlier in Func.Order.
// The order of the blocks is only a guess at which loops are small enough to have registers to spare.

const (
	// maxLoopBlocks bounds the distance from a loop's header to its latch.
	maxLoopBlocks = 8
	// maxFactor bounds each constant of an address, so that their products cannot overflow.
	maxFactor = 1 << 12
	// linearDepth is how many operations may lie between a counter and an index.
	linearDepth = 3
)

// A reducer keeps its buffers between functions.
type reducer struct {
	// blockRank is indexed by block: its index in Func.Order plus one. valueRank is that of each value's block.
	blockRank, valueRank []uint32
	pointers             []pointer
	accesses             []access
	insertions           []insertion
}

// A loop has one edge into its header from outside, and one back.
type loop struct{ entry, header, latch ir.Block }

// A counter is a phi of a loop's header that grows by a constant.
type counter struct {
	phi, start ir.Value
	step       int64
}

// A sequence is the addresses base + counter*stride.
type sequence struct {
	base ir.Value
	counter
	stride int64
}

// A pointer is a sequence that a loop accesses.
type pointer struct {
	sequence
	// last is the last of its accesses. The pointer has that one's displacement, and advances right after it.
	last access
	// savesAddition is set if one of its accesses cannot compute its address.
	savesAddition bool
}

// An access is a load or a store, at an index in Func.Code, of the Offset address: a pointer plus a displacement.
type access struct {
	at      uint32
	address ir.Value
	pointer int
	disp    int64
}

// An insertion is a new instruction, which goes before an index in Func.Code.
type insertion struct {
	before uint32
	value  ir.Value
}

func (s *Simplifier) reduceStrength() {
	f := s.f
	s.blockRank = arena.Remake(s.blockRank, len(f.Blocks))
	for i, b := range f.Order {
		s.blockRank[b] = uint32(i + 1)
	}
	s.valueRank = s.valueRank[:0]
	s.insertions = s.insertions[:0]
	for _, header := range f.Order {
		l, ok := s.smallLoopAt(header)
		if !ok {
			continue
		}
		if len(s.valueRank) == 0 {
			s.rankValues()
		}
		s.reduceLoop(l)
	}
	if len(s.insertions) > 0 {
		s.insertAll()
		f.ResolveCopies()
	}
}

func (s *Simplifier) rankValues() {
	s.valueRank = arena.Remake(s.valueRank, len(s.f.Insts))
	for _, b := range s.f.Order {
		for _, v := range s.f.BlockCode(b) {
			s.valueRank[v] = s.blockRank[b]
		}
	}
}

// smallLoopAt matches the header of a loop of a few blocks, without calls.
func (s *Simplifier) smallLoopAt(header ir.Block) (l loop, ok bool) {
	f := s.f
	phi := &f.Insts[f.BlockCode(header)[0]]
	if phi.Op != ir.Phi || phi.ListLen() != 2 {
		return l, false
	}
	l = loop{entry: f.Extras(phi)[0], header: header, latch: f.Extras(phi)[1]}
	if s.blockRank[l.entry] > s.blockRank[l.latch] {
		l.entry, l.latch = l.latch, l.entry
	}
	first, last := s.blockRank[header], s.blockRank[l.latch]
	if s.blockRank[l.entry] == 0 || s.blockRank[l.entry] >= first || last < first || last-first >= maxLoopBlocks {
		return l, false
	}
	for _, b := range f.Order[first-1 : last] {
		if slices.ContainsFunc(f.BlockCode(b), func(v ir.Value) bool { return f.Insts[v].Op == ir.Call }) {
			return l, false
		}
	}
	// Nothing may stand between a call and the terminator that belongs to it.
	end := f.Terminator(l.entry).Op
	return l, end == ir.Jump || end == ir.Branch
}

// reduceLoop looks at the header and the latch, which run in every iteration.
func (s *Simplifier) reduceLoop(l loop) {
	s.replaceLaggards(l)
	s.pointers = s.pointers[:0]
	s.accesses = s.accesses[:0]
	s.findAccesses(l, l.header)
	if l.latch != l.header {
		s.findAccesses(l, l.latch)
	}
	for i := range s.pointers {
		p := &s.pointers[i]
		if !p.savesAddition {
			continue
		}
		phi := s.addPointer(l, p)
		for _, a := range s.accesses {
			if a.pointer == i {
				s.f.Insts[a.address] = ir.MakeOffset(s.word, phi, 0, 0, int32(a.disp-p.last.disp))
			}
		}
	}
}

func (s *Simplifier) findAccesses(l loop, b ir.Block) {
	f := s.f
	for at := f.Blocks[b].Start; at < f.Blocks[b].End; at++ {
		in := &f.Insts[f.Code[at]]
		address, t := in.A, in.Type
		if in.Op == ir.Store {
			address, t = in.B, f.TypeOf(in.A)
		} else if in.Op != ir.Load {
			continue
		}
		offset := &f.Insts[address]
		walked, disp, ok := s.sequenceOf(l, offset)
		if !ok {
			continue
		}
		i := slices.IndexFunc(s.pointers, func(p pointer) bool { return p.sequence == walked })
		if i < 0 {
			i = len(s.pointers)
			if i == s.target.Addressing.LoopPointers {
				continue
			}
			s.pointers = append(s.pointers, pointer{sequence: walked})
		}
		p := &s.pointers[i]
		p.last = access{at: at, address: address, pointer: i, disp: disp}
		s.accesses = append(s.accesses, p.last)
		isFree := offset.B == walked.phi && offset.Disp() == 0 && s.target.Addressing.TakesIndex(offset.Scale(), t)
		p.savesAddition = p.savesAddition || !isFree
	}
}

// sequenceOf matches an address that is a sequence plus a displacement.
func (s *Simplifier) sequenceOf(l loop, offset *ir.Inst) (walked sequence, disp int64, ok bool) {
	if offset.Op != ir.Offset || offset.B == 0 || offset.Flags&ir.FeedsPhi != 0 || !canDisplace(offset, 0) {
		return walked, 0, false
	}
	if int(offset.A) >= len(s.valueRank) || s.valueRank[offset.A] >= s.blockRank[l.header] {
		return walked, 0, false
	}
	walked = sequence{base: offset.A, stride: 1 << offset.Scale()}
	disp = int64(offset.Disp())
	index := s.f.Resolve(offset.B)
	for range linearDepth {
		in := &s.f.Insts[index]
		if in.Op != ir.Add && in.Op != ir.Mul && in.Op != ir.Shl {
			break
		}
		switch n, isSmall := s.smallConstant(in.B); {
		case !isSmall || in.Op == ir.Shl && (n < 0 || n > int64(bits.Len(maxFactor))):
			return walked, 0, false
		case in.Op == ir.Add:
			disp += n * walked.stride
		case in.Op == ir.Mul:
			walked.stride *= n
		default:
			walked.stride <<= n
		}
		index = s.f.Resolve(in.A)
	}
	walked.counter = s.counterOf(l, index)
	return walked, disp, walked.phi != 0 && max(walked.stride, -walked.stride) <= maxFactor && canDisplace(offset, disp)
}

func (s *Simplifier) smallConstant(v ir.Value) (n int64, ok bool) {
	in := &s.f.Insts[v]
	if in.Op != ir.Const {
		return 0, false
	}
	return in.Signed(), in.Signed() >= -maxFactor && in.Signed() <= maxFactor
}

// inputsOf is what a phi of a loop's header gets from the entry and from the latch. Any other value has zeros.
func (s *Simplifier) inputsOf(l loop, v ir.Value) (start, next ir.Value) {
	in := &s.f.Insts[v]
	if in.Op != ir.Phi || int(v) >= len(s.valueRank) || s.valueRank[v] != s.blockRank[l.header] || in.ListLen() != 2 {
		return 0, 0
	}
	inputs := s.f.List(in)
	if s.f.Extras(in)[0] == l.entry {
		return inputs[0], inputs[1]
	}
	return inputs[1], inputs[0]
}

// counterOf matches a counter. For any other value its phi is zero.
func (s *Simplifier) counterOf(l loop, v ir.Value) counter {
	start, next := s.inputsOf(l, v)
	if increment := &s.f.Insts[next]; increment.Op == ir.Add && increment.A == v {
		if step, isSmall := s.smallConstant(increment.B); isSmall {
			return counter{phi: v, start: start, step: step}
		}
	}
	return counter{}
}

// replaceLaggards turns each phi that has a counter's value from the iteration before into a sum. LLVM makes those
// of an index that it has already computed on entry.
func (s *Simplifier) replaceLaggards(l loop) {
	f := s.f
	code := f.BlockCode(l.header)
	phis := slices.IndexFunc(code, func(v ir.Value) bool { return f.Insts[v].Op != ir.Phi })
	afterPhis := f.Blocks[l.header].Start + uint32(phis)
	for _, v := range code[:phis] {
		start, next := s.inputsOf(l, v)
		leader := s.counterOf(l, next)
		own, isOwnSmall := s.smallConstant(start)
		leading, isLeadingSmall := s.smallConstant(leader.start)
		if isOwnSmall && isLeadingSmall && leading-own == leader.step {
			t := f.TypeOf(v)
			lag := f.NewConst(t, uint64(-leader.step)&ir.LowBits(t.Bits()))
			f.Replace(v, s.insert(afterPhis, afterPhis, ir.Inst{Op: ir.Add, Type: t, A: leader.phi, B: lag}))
		}
	}
}

// addPointer adds a pointer's start, its phi and its increment, and returns the phi.
func (s *Simplifier) addPointer(l loop, p *pointer) ir.Value {
	f := s.f
	entryEnd := f.Blocks[l.entry].End - 1
	first := ir.MakeOffset(s.word, p.base, p.start, 0, int32(p.last.disp))
	switch n, isSmall := s.smallConstant(p.start); {
	case isSmall:
		first = ir.MakeOffset(s.word, p.base, 0, 0, int32(p.last.disp+n*p.stride))
	case p.stride > 0 && p.stride <= 1<<maxScale && ir.IsPow2(uint64(p.stride)):
		first.SetScale(uint8(bits.TrailingZeros64(uint64(p.stride))))
	default:
		stride := f.NewConst(s.word, uint64(p.stride)&ir.LowBits(s.word.Bits()))
		first.B = s.insert(entryEnd, entryEnd, ir.Inst{Op: ir.Mul, Type: s.word, A: p.start, B: stride})
	}
	first.Flags = ir.FeedsPhi
	inputs := f.NewList(s.insert(entryEnd, entryEnd, first), 0, l.entry, l.latch)
	headerStart := f.Blocks[l.header].Start
	phi := s.insert(headerStart, headerStart, ir.MakeWithList(ir.Phi, s.word, inputs, 2))
	next := ir.MakeOffset(s.word, phi, 0, 0, int32(p.step*p.stride))
	next.Flags = ir.FeedsPhi
	f.Pool[inputs+1] = s.insert(p.last.at+1, p.last.at, next)
	return phi
}

// insert makes an instruction that will go before one index in Func.Code, with the source position of another.
func (s *Simplifier) insert(before, positionOf uint32, in ir.Inst) ir.Value {
	v := s.f.New(in)
	s.f.Inherit(v, s.f.Code[positionOf])
	s.insertions = append(s.insertions, insertion{before, v})
	return v
}

// insertAll lists the blocks again, with the insertions and without the replaced phis. The blocks lie in Func.Code
// as they do in Func.Order.
func (s *Simplifier) insertAll() {
	f := s.f
	slices.SortStableFunc(s.insertions, func(a, b insertion) int { return cmp.Compare(a.before, b.before) })
	pending := s.insertions
	s.oldCode, f.Code = f.Code, s.oldCode[:0]
	for _, b := range f.Order {
		span := &f.Blocks[b]
		start := uint32(len(f.Code))
		for at := span.Start; at < span.End; at++ {
			for ; len(pending) > 0 && pending[0].before == at; pending = pending[1:] {
				f.Code = append(f.Code, pending[0].value)
			}
			if v := s.oldCode[at]; f.Insts[v].Op != ir.Copy {
				f.Code = append(f.Code, v)
			}
		}
		span.Start, span.End = start, uint32(len(f.Code))
	}
}
