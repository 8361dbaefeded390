// This file decides which loops to vectorise: those of one block that count, step through arrays, and carry nothing
// from one iteration to the next but counters and sums of integers. widen.go writes the code.
//
// The loop itself stays. A vector loop runs before it, if the arrays turn out not to overlap, and leaves it the
// iterations that fill no vector. If what follows needs more than the counters and sums, it leaves it at least one.

package loop

import (
	"example.com/sz/translator/internal/alias"
	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

const (
	// vectorBytes is two of most targets' registers, which hides the latency of one.
	vectorBytes = 32
	maxLanes    = 16
	// maxVectorisedSize bounds a loop's instructions, and maxChecks the pairs of its accesses that may overlap.
	maxVectorisedSize = 64
	maxChecks         = 10
)

// A Vectoriser is the pass.
type Vectoriser struct {
	f       *edit.Func
	aliases alias.Analysis
	uses    *analysis.Uses
	loop    *analysis.Loop
	code    []ir.Value
	test    exitTest
	// step is the size of the counter's step.
	step       uint64
	countsDown bool
	// values is indexed like code.
	values   []loopValue
	accesses []ir.Value
	checks   [][2]ir.Value
	lanes    int
	// goesUp and goesDown say which ways the arrays are walked. Downwards, the last lane has the first iteration.
	goesUp, goesDown bool
	// mayFinish is set if the vector loop may do the last iteration.
	mayFinish bool
}

// A loopValue is what an instruction of the loop is, and what stands for it in the new code.
type loopValue struct {
	// A linear value grows by stride in each iteration. Any other needs a vector.
	isLinear, isSum bool
	stride          uint64
	// users counts its uses in the loop.
	users int
	// first is a linear value in the first iteration, and scalar in the vector loop's first lane.
	first, scalar, vector ir.Value
	// reached is, for the next value of a phi, what it is after the vector loop.
	reached ir.Value
}

// Run vectorises the loops of f.
func (z *Vectoriser) Run(f *edit.Func) {
	g := f.Global()
	isForbidden := g.FuncAttrs&(ir.GeneralOnly|ir.StrictAlign) != 0 || g.Facts&ir.OptimizeForSize != 0
	if isForbidden || f.HasStrictFloats || !f.HasCycles() {
		return
	}
	z.f = f
	f.EnsurePreheaders()
	hasAliases := false
	loops := f.Loops().All
	for i := range loops {
		z.loop = &loops[i]
		if len(z.loop.Blocks) != 1 || z.loop.Preheader == analysis.None || !z.counts() || !z.classify() {
			continue
		}
		if !hasAliases {
			hasAliases = true
			z.uses = f.Uses()
			z.aliases.Start(f)
		}
		if z.findChecks() {
			z.widen()
		}
	}
}

// counts reports whether the loop counts to a limit, and perhaps often enough.
func (z *Vectoriser) counts() bool {
	f := z.f
	t, ok := exitTestOf(f, z.loop, z.loop.Header)
	z.test = t
	if !ok || f.TypeOf(t.start).Bits() < 32 {
		return false
	}
	step := fold.Signed(f.TypeOf(t.start).Bits(), t.step)
	distance, isKnown := fold.Distance(f, t.limit, t.start)
	pred := t.pred.Unsigned()
	z.countsDown = step < 0
	if z.countsDown {
		step, distance = -step, -distance
		pred = pred.Swapped()
	}
	z.step = uint64(step)
	isBelow := pred == ir.NE || pred == ir.ULT || pred == ir.ULE
	return isBelow && ir.IsPow2(z.step) && z.step <= vectorBytes && (!isKnown || distance > maxLanes*step)
}

// of is nil for a value from outside the loop.
func (z *Vectoriser) of(v ir.Value) *loopValue {
	if v == 0 || z.f.BlockOf(v) != z.loop.Header {
		return nil
	}
	return &z.values[z.f.IndexOf(v)-z.f.IndexOf(z.code[0])]
}

// strideOf is that of a linear value, or zero for an invariant one.
func (z *Vectoriser) strideOf(v ir.Value) (stride uint64, isLinear bool) {
	if value := z.of(v); value != nil {
		return value.stride, value.isLinear
	}
	return 0, true
}

// classify reports whether every instruction can be done in lanes, and chooses their number.
func (z *Vectoriser) classify() bool {
	f := z.f
	z.code = f.BlockCode(z.loop.Header)
	if len(z.code) > maxVectorisedSize {
		return false
	}
	z.values = arena.Remake(z.values, len(z.code))
	z.accesses = z.accesses[:0]
	z.goesUp, z.goesDown = false, false
	z.countUsers()
	widest := 1
	hasResult := false
	for i, v := range z.code[:len(z.code)-1] {
		in, value := &f.Insts[v], &z.values[i]
		value.stride, value.isLinear = z.linear(v)
		if value.isLinear || v == f.Terminator(z.loop.Header).A && value.users == 1 {
			continue
		}
		t := in.Type
		if in.Op == ir.Store || in.Op == ir.ICmp || in.Op == ir.FCmp {
			t = f.TypeOf(in.A)
		}
		if !z.canWiden(v, t) {
			return false
		}
		hasResult = hasResult || in.Op == ir.Store || in.Op == ir.Phi
		widest = max(widest, t.Bytes())
	}
	z.lanes = min(vectorBytes/widest, maxLanes)
	return hasResult && len(z.accesses) > 0 && (!z.goesUp || !z.goesDown)
}

func (z *Vectoriser) countUsers() {
	var buffer [3]ir.Value
	for _, v := range z.code {
		fixed, list := z.f.Operands(&z.f.Insts[v], &buffer)
		for _, operands := range [...][]ir.Value{fixed, list} {
			for _, operand := range operands {
				if value := z.of(operand); value != nil {
					value.users++
				}
			}
		}
	}
}

func (z *Vectoriser) linear(v ir.Value) (stride uint64, isLinear bool) {
	f := z.f
	in := &f.Insts[v]
	if !fold.IsWord(in.Type) {
		return 0, false
	}
	if in.Op == ir.Phi {
		c, ok := counterOf(f, z.loop, v)
		return c.step, ok
	}
	if in.Op > ir.Trunc && in.Op != ir.Offset {
		return 0, false
	}
	a, isFirstLinear := z.strideOf(in.A)
	b, isSecondLinear := z.strideOf(in.B)
	switch constant := &f.Insts[in.B]; {
	case in.Op == ir.Add, in.Op == ir.Trunc:
		stride = a + b
	case in.Op == ir.Sub:
		stride = a - b
	case in.Op == ir.Offset:
		stride = a + b<<in.Scale()
	case in.Op == ir.Mul && constant.Op == ir.Const:
		stride = a * constant.Bits()
	case in.Op == ir.Shl && constant.Op == ir.Const && constant.Bits() < uint64(in.Type.Bits()):
		stride = a << constant.Bits()
	default:
		return 0, false
	}
	return stride & ir.LowBits(in.Type.Bits()), isFirstLinear && isSecondLinear
}

// canWiden reports whether an instruction on the type t has a form in lanes that is cheap on every target.
func (z *Vectoriser) canWiden(v ir.Value, t ir.Type) bool {
	f := z.f
	in := &f.Insts[v]
	isLane := func(t ir.Type) bool { return fold.IsFloat(t) || fold.IsWord(t) && t.Bits() >= 8 && ir.IsPow2(t.Bits()) }
	if !isLane(t) {
		return z.isComparison(v) && in.Op != ir.ICmp && in.Op != ir.FCmp
	}
	switch in.Op {
	case ir.Phi:
		return z.isSum(v)
	case ir.Load, ir.Store:
		z.accesses = append(z.accesses, v)
		stride, isLinear := z.strideOf(z.addressOf(v))
		isInvariant := in.Op == ir.Load && stride == 0
		size := uint64(t.Bytes())
		goesUp, goesDown := stride == size, stride == -size&ir.LowBits(f.Module.Layout.Word.Bits())
		z.goesUp, z.goesDown = z.goesUp || goesUp, z.goesDown || goesDown
		return in.Flags.IsPlain() && isLinear && (goesUp || goesDown || isInvariant)
	case ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor, ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FNeg, ir.FAbs, ir.Sqrt, ir.FCmp:
		return true
	case ir.Mul, ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.Abs, ir.ICmp:
		return t != ir.I64
	case ir.Shl, ir.LShr, ir.AShr:
		return f.Insts[in.B].Op == ir.Const && (in.Op != ir.AShr || t != ir.I64)
	case ir.Select:
		return z.isComparison(in.A)
	case ir.ZExt, ir.SExt, ir.FPExt:
		return isLane(f.TypeOf(in.A)) || z.isComparison(in.A)
	case ir.Trunc, ir.FPTrunc:
		return isLane(f.TypeOf(in.A))
	case ir.FPToSI:
		return t == ir.I32 && isLane(f.TypeOf(in.A))
	case ir.SIToFP:
		return f.TypeOf(in.A) == ir.I32
	}
	return in.Op == ir.Intrinsic && in.IntrinsicID() == ir.MulAdd
}

// isComparison reports whether a value is one in the loop, or logic on such.
func (z *Vectoriser) isComparison(v ir.Value) bool {
	in, value := &z.f.Insts[v], z.of(v)
	if in.Type == ir.I1 && in.Op >= ir.And && in.Op <= ir.Xor {
		// The operands that are in the loop have passed canWiden.
		return value != nil && z.isMask(in.A) && z.isMask(in.B)
	}
	return value != nil && (in.Op == ir.ICmp || in.Op == ir.FCmp)
}

func (z *Vectoriser) isMask(v ir.Value) bool {
	return z.of(v) != nil && !z.of(v).isLinear
}

// isSum reports whether a phi gathers integers with one operation whose order does not matter.
func (z *Vectoriser) isSum(phi ir.Value) bool {
	f := z.f
	next := f.Incoming(&f.Insts[phi], z.loop.Header)
	in := &f.Insts[next]
	gathers := in.Op == ir.Add || in.Op == ir.Sub && in.A == phi || in.Op >= ir.And && in.Op <= ir.UMax
	if !gathers || z.of(next) == nil || in.A != phi && in.B != phi {
		return false
	}
	z.of(phi).isSum = true
	return z.of(phi).users == 1 && z.of(next).users == 1
}

func (z *Vectoriser) addressOf(access ir.Value) ir.Value {
	if in := &z.f.Insts[access]; in.Op == ir.Store {
		return in.B
	}
	return z.f.Insts[access].A
}

// findChecks lists the pairs of accesses that only their addresses can tell apart, and reports whether they are few.
func (z *Vectoriser) findChecks() bool {
	f := z.f
	z.checks = z.checks[:0]
	for i, later := range z.accesses {
		for _, earlier := range z.accesses[:i] {
			x, y := &f.Insts[earlier], &f.Insts[later]
			isHarmless := x.Op == ir.Load && y.Op == ir.Load || z.addressOf(earlier) == z.addressOf(later)
			if !isHarmless && z.aliases.TagsMayAlias(x.AccessTag(), y.AccessTag()) {
				z.checks = append(z.checks, [2]ir.Value{earlier, later})
			}
		}
	}
	return len(z.checks) <= maxChecks
}
