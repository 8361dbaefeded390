package loop

import (
	"math/bits"
	"slices"

	"example.com/sz/translator/internal/alias"
	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// An IdiomFinder turns a rotated loop that only fills or copies arrays into calls of memset and memcpy. The loop's
// block then runs once, with its counters as in the last iteration. It keeps its buffers between functions.
type IdiomFinder struct {
	f          *edit.Func
	aliases    alias.Analysis
	hasAliases bool
	loop       *analysis.Loop
	test       exitTest
	streams    []stream
}

// A stream is a load or a store that moves on by its own size in each iteration.
type stream struct {
	access ir.Value
	size   uint64
	// whole covers all that it may touch.
	whole alias.Location
}

const maxIdiomSize = 32

// Run is the pass.
func (n *IdiomFinder) Run(f *edit.Func) {
	// A loop may be how the library itself does it.
	g := f.Global()
	isLibrary := slices.Contains([]string{"memset", "memcpy", "memmove", "bzero"}, g.Name)
	if !f.HasCycles() || isLibrary || g.FuncAttrs&ir.NoBuiltins != 0 {
		return
	}
	n.f = f
	n.hasAliases = false
	f.EnsurePreheaders()
	var found []*analysis.Loop
	for i := range f.Loops().All {
		if l := &f.Loops().All[i]; n.matches(l) {
			found = append(found, l)
		}
	}
	for _, l := range found {
		n.matches(l)
		n.rewrite()
	}
}

func (n *IdiomFinder) isInvariant(v ir.Value) bool {
	return n.f.Insts[v].Op.IsConstant() || n.f.BlockOf(v) != n.loop.Header
}

// matches makes a loop the current one, and reports whether it can go.
func (n *IdiomFinder) matches(l *analysis.Loop) (ok bool) {
	f := n.f
	n.loop = l
	n.streams = n.streams[:0]
	if len(l.Blocks) != 1 || l.Preheader == analysis.None || len(f.BlockCode(l.Header)) > maxIdiomSize {
		return false
	}
	n.test, ok = exitTestOf(f, l, l.Header)
	if !ok || !n.isCountable() {
		return false
	}
	for _, v := range f.BlockCode(l.Header) {
		switch in := &f.Insts[v]; {
		case in.Op == ir.Phi:
			_, ok = counterOf(f, l, v)
		case in.Op == ir.Load || in.Op == ir.Store:
			ok = n.addStream(v)
		case !in.Op.IsTerminator():
			ok = f.EffectsOf(in) == 0
		}
		if !ok {
			return false
		}
	}
	return n.streamsAreApart()
}

// isCountable reports whether lastIteration knows the exit test.
func (n *IdiomFinder) isCountable() bool {
	t := n.f.TypeOf(n.test.limit)
	step := fold.Signed(t.Bits(), n.test.step)
	if t > n.f.Module.Layout.Word {
		return false
	}
	switch n.test.pred.Unsigned() {
	case ir.NE:
		// An address that stepped over its limit would run off its object.
		return step == 1 || step == -1 || t == n.f.Module.Layout.Word && step > 0 && ir.IsPow2(n.test.step)
	case ir.ULT:
		return step == 1
	case ir.UGT:
		return step == -1
	}
	return false
}

func addressOf(in *ir.Inst) ir.Value {
	if in.Op == ir.Store {
		return in.B
	}
	return in.A
}

func (n *IdiomFinder) addStream(v ir.Value) bool {
	f := n.f
	in := f.Insts[v]
	t := in.Type
	if in.Op == ir.Store {
		t = f.TypeOf(in.A)
		if !n.isFill(in.A) && (f.Insts[in.A].Op != ir.Load || n.isInvariant(in.A)) {
			return false
		}
	}
	if !in.Flags.IsPlain() || !fold.HasImage(t) || n.strideOf(addressOf(&in)) != uint64(t.Bytes()) {
		return false
	}
	if !n.hasAliases {
		n.aliases.Start(f)
		n.hasAliases = true
	}
	whole, _ := n.aliases.Accessed(&in)
	whole.Offset, whole.Size = -alias.Unbounded/2, alias.Unbounded
	n.streams = append(n.streams, stream{v, uint64(t.Bytes()), whole})
	return true
}

// everyByte repeats a byte when multiplied by it.
const everyByte = 0x0101010101010101

// isFill reports whether all bytes of a value are the same, in every iteration.
func (n *IdiomFinder) isFill(v ir.Value) bool {
	in := &n.f.Insts[v]
	isRepeated := in.Op == ir.Const && in.Bits() == in.Bits()&0xff*everyByte&ir.LowBits(in.Type.Bits())
	return isRepeated || in.Op == ir.Zero || in.Type == ir.I8 && n.isInvariant(v)
}

// strideOf is how much an address or an index grows in each iteration, or zero if that is not known.
func (n *IdiomFinder) strideOf(v ir.Value) uint64 {
	f := n.f
	if c, ok := counterOf(f, n.loop, v); ok {
		return c.step
	}
	switch in := &f.Insts[v]; {
	case in.Op == ir.Offset && in.B == 0 && !n.isInvariant(v):
		return n.strideOf(in.A)
	case in.Op == ir.Offset && in.B != 0 && n.isInvariant(in.A):
		return n.strideOf(in.B) << in.Scale()
	case in.Op == ir.ZExt && f.Insts[in.A].Op == ir.Phi:
		// It cannot wrap if it goes on only while its next value is below the limit.
		c, ok := counterOf(f, n.loop, in.A)
		start := &f.Insts[c.start]
		isTested := ok && n.test.counter == counter{in.A, c.start, 1, 1} && c.step == 1 && n.test.pred == ir.ULT
		if isTested && start.Op == ir.Const && start.Signed() >= 0 {
			return 1
		}
	}
	return 0
}

func (n *IdiomFinder) streamsAreApart() (hasStore bool) {
	for i := range n.streams {
		if n.f.Insts[n.streams[i].access].Op != ir.Store {
			continue
		}
		hasStore = true
		for j := range n.streams {
			if i != j && n.aliases.MayAlias(&n.streams[i].whole, &n.streams[j].whole) {
				return false
			}
		}
	}
	return hasStore
}

func (n *IdiomFinder) insert(op ir.Op, t ir.Type, a, b ir.Value) ir.Value {
	if op >= ir.Trunc && op <= ir.SExt && n.f.TypeOf(a) == t {
		return a
	}
	return n.insertInst(ir.Inst{Op: op, Type: t, A: a, B: b})
}

func (n *IdiomFinder) insertInst(in ir.Inst) ir.Value {
	in.A, in.B = n.f.Resolve(in.A), n.f.Resolve(in.B)
	if v := fold.Inst(n.f, &in); v != 0 {
		return v
	}
	return n.f.InsertAtEnd(n.loop.Preheader, in)
}

// clamps keeps a limit from lying before the counter's first value.
var clamps = map[ir.Pred]ir.Op{ir.ULT: ir.UMax, ir.SLT: ir.SMax, ir.UGT: ir.UMin, ir.SGT: ir.SMin}

// lastIteration is its number, from zero, as a word.
func (n *IdiomFinder) lastIteration() ir.Value {
	f, test := n.f, n.test
	t := f.TypeOf(test.limit)
	first, limit := n.insert(ir.Add, t, test.start, f.Const(t, test.lead)), test.limit
	step := fold.Signed(t.Bits(), test.step)
	if bound, ok := clamps[test.pred]; ok {
		limit = n.insert(bound, t, limit, first)
	}
	if step < 0 {
		first, limit = limit, first
		step = -step
	}
	shift := f.Const(t, uint64(bits.TrailingZeros64(uint64(step))))
	return n.insert(ir.ZExt, f.Module.Layout.Word, n.insert(ir.LShr, t, n.insert(ir.Sub, t, limit, first), shift), 0)
}

// atFirst computes in the preheader what an address or an index is in the first iteration.
func (n *IdiomFinder) atFirst(v ir.Value) ir.Value {
	in := n.f.Insts[v]
	switch {
	case n.isInvariant(v):
		return v
	case in.Op == ir.Phi:
		return n.f.Incoming(&in, n.loop.Preheader)
	}
	in.A, in.B = n.atFirst(in.A), n.atFirst(in.B)
	return n.insertInst(in)
}

func (n *IdiomFinder) rewrite() {
	f, word := n.f, n.f.Module.Layout.Word
	last := n.lastIteration()
	count := n.insert(ir.Add, word, last, f.Const(word, 1))
	for _, s := range n.streams {
		store := f.Insts[s.access]
		if store.Op != ir.Store {
			continue
		}
		to, length := n.atFirst(store.B), n.insert(ir.Mul, word, count, f.Const(word, s.size))
		var call ir.Inst
		switch value := f.Insts[store.A]; {
		case !n.isFill(store.A):
			call = f.MakeIntrinsic(ir.MemCopy, "llvm.memcpy", ir.Void, to, n.atFirst(value.A), length)
		case value.Type == ir.I8:
			call = f.MakeIntrinsic(ir.MemSet, "llvm.memset", ir.Void, to, store.A, length)
		default:
			call = f.MakeIntrinsic(ir.MemSet, "llvm.memset", ir.Void, to, f.Const(ir.I8, value.Bits()), length)
		}
		f.InsertAtEnd(n.loop.Preheader, call)
		f.Remove(s.access)
	}
	n.runOnlyLast(last)
}

// runOnlyLast drops the back edge, and starts each counter at its last value.
func (n *IdiomFinder) runOnlyLast(last ir.Value) {
	f, l := n.f, n.loop
	for _, phi := range f.Phis(l.Header) {
		c, _ := counterOf(f, l, phi)
		t, word := f.TypeOf(phi), f.Module.Layout.Word
		resize := ir.Trunc
		if t > word {
			resize = ir.ZExt
		}
		distance := n.insert(ir.Mul, t, n.insert(resize, t, last, 0), f.Const(t, c.step))
		f.AddIncoming(phi, l.Preheader, n.insert(ir.Add, t, c.start, distance))
	}
	_, exit := OnlyExit(f, l)
	f.SetTerminator(l.Header, ir.MakeJump(exit))
}
