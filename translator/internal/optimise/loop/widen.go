// This file writes the vector loop that vectorise.go has chosen:
//
//	preheader:  if there are enough iterations and nothing overlaps, go to body, and otherwise to join
//	body:       the loop's instructions, in lanes
//	after:      gathers the lanes of each sum, and leaves if no iteration is left
//	join:       phis for where the loop goes on from

package loop

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

func (z *Vectoriser) widen() {
	f, l := z.f, z.loop
	setup := f.End(l.Preheader)
	join := f.NewBlock(ir.MakeJump(l.Header))
	after := f.NewBlock(ir.MakeJump(join))
	body := f.NewBlock(ir.Inst{Op: ir.Unreachable})
	f.SetPosition(f.End(body), f.PositionOf(f.End(l.Header)))
	z.mayFinish = z.exportsOnlyCarried()
	z.findFirsts(setup)
	distance, mayRun := z.count(setup)
	for _, pair := range z.checks {
		mayRun = z.apply(setup, ir.And, mayRun, z.areApart(pair[0], pair[1], distance, setup))
	}
	phis := f.Phis(l.Header)
	for _, phi := range phis {
		z.startPhi(phi, body, setup)
	}
	for _, v := range z.code[len(phis) : len(z.code)-1] {
		z.widenInst(v, f.End(body), setup)
	}
	for _, phi := range phis {
		start := f.Incoming(&f.Insts[phi], l.Preheader)
		reached := z.finishPhi(phi, start, body, after)
		if phi == z.test.phi {
			advance := ir.Add
			if z.countsDown {
				advance = ir.Sub
			}
			again := ir.MakeCompare(ir.ICmp, ir.NE, ir.I1, reached, z.apply(setup, advance, start, distance))
			f.SetTerminator(body, ir.MakeBranch(f.InsertAtEnd(body, again), body, after))
		}
		resumed := f.NewPhiFrom(join, f.TypeOf(phi), []ir.Block{l.Preheader, after})
		copy(f.List(&f.Insts[resumed]), []ir.Value{start, reached})
		f.AddIncoming(phi, join, resumed)
		z.nextOf(phi).reached = reached
	}
	f.SetTerminator(l.Preheader, ir.MakeBranch(mayRun, body, join))
	if z.mayFinish {
		z.leaveIfDone(after, join)
	}
}

func (z *Vectoriser) nextOf(phi ir.Value) *loopValue {
	return z.of(z.f.Incoming(&z.f.Insts[phi], z.loop.Header))
}

func (z *Vectoriser) isExported(v ir.Value) bool { return z.uses.Count(v) > z.of(v).users }

// exportsOnlyCarried reports whether all that is used after the loop is next values of its phis.
func (z *Vectoriser) exportsOnlyCarried() bool {
	for _, v := range z.code {
		isNext := func(phi ir.Value) bool { return z.nextOf(phi) == z.of(v) && phi != v }
		if z.isExported(v) && !slices.ContainsFunc(z.f.Phis(z.loop.Header), isNext) {
			return false
		}
	}
	return true
}

// leaveIfDone repeats the test of the vector loop's last iteration, and joins the loop's results with its own.
func (z *Vectoriser) leaveIfDone(after, join ir.Block) {
	f, t := z.f, z.test
	tested := z.applyConst(f.End(after), ir.Add, z.nextOf(t.phi).reached, t.lead-t.step)
	goesOn := z.compare(f.End(after), t.pred, tested, t.limit)
	from, to := OnlyExit(f, z.loop)
	exit := f.SplitEdge(from, to)
	f.SetTerminator(after, ir.MakeBranch(goesOn, join, exit))
	for i, v := range z.code {
		if !z.isExported(v) {
			continue
		}
		// The loop gets a copy, so that the phi takes just the uses outside.
		inside := f.InsertBefore(v, f.Insts[v])
		for _, user := range z.code {
			f.MapOperands(user, func(operand ir.Value) ir.Value {
				if operand == v {
					return inside
				}
				return operand
			})
		}
		joined := f.NewPhiFrom(exit, f.TypeOf(v), []ir.Block{from, after})
		copy(f.List(&f.Insts[joined]), []ir.Value{inside, z.values[i].reached})
		f.Replace(v, joined)
	}
}

// emit inserts an instruction before another, unless it folds.
func (z *Vectoriser) emit(at ir.Value, in ir.Inst) ir.Value {
	if v := fold.Inst(z.f, &in); v != 0 {
		return v
	}
	return z.f.InsertBefore(at, in)
}

func (z *Vectoriser) apply(at ir.Value, op ir.Op, a, b ir.Value) ir.Value {
	return z.emit(at, ir.Inst{Op: op, Type: z.f.TypeOf(a), A: a, B: b})
}

func (z *Vectoriser) applyConst(at ir.Value, op ir.Op, a ir.Value, n uint64) ir.Value {
	return z.apply(at, op, a, z.f.Const(z.f.TypeOf(a), n))
}

func (z *Vectoriser) compare(at ir.Value, p ir.Pred, a, b ir.Value) ir.Value {
	return z.emit(at, ir.MakeCompare(ir.ICmp, p, ir.I1, a, b))
}

// copyLinear copies a linear instruction, on the values that pick chooses for its operands.
func (z *Vectoriser) copyLinear(v, at ir.Value, pick func(*loopValue) ir.Value) ir.Value {
	in := z.f.Insts[v]
	in.Flags = 0
	for _, operand := range [...]*ir.Value{&in.A, &in.B} {
		if value := z.of(*operand); value != nil {
			*operand = pick(value)
		}
	}
	return z.emit(at, in)
}

func (z *Vectoriser) findFirsts(setup ir.Value) {
	f := z.f
	for i, v := range z.code {
		switch value := &z.values[i]; {
		case !value.isLinear:
		case f.Insts[v].Op == ir.Phi:
			value.first = f.Incoming(&f.Insts[v], z.loop.Preheader)
		default:
			value.first = z.copyLinear(v, setup, func(operand *loopValue) ir.Value { return operand.first })
		}
	}
}

// count is how far the vector loop takes the counter, and whether it runs at all.
func (z *Vectoriser) count(setup ir.Value) (distance, runs ir.Value) {
	f, t := z.f, z.test
	first := z.applyConst(setup, ir.Add, t.start, t.lead)
	low, high := first, t.limit
	if z.countsDown {
		low, high = high, low
	}
	distance = z.apply(setup, ir.Sub, high, low)
	if z.mayFinish {
		distance = z.applyConst(setup, ir.Add, distance, z.step)
	}
	distance = z.applyConst(setup, ir.And, distance, -z.step*uint64(z.lanes))
	runs = z.compare(setup, ir.NE, distance, f.Zero(f.TypeOf(distance)))
	if t.pred != ir.NE {
		runs = z.apply(setup, ir.And, runs, z.compare(setup, t.pred, first, t.limit))
	}
	return distance, runs
}

// areApart is the condition under which two accesses may be done in lanes.
func (z *Vectoriser) areApart(earlier, later, distance, setup ir.Value) ir.Value {
	f := z.f
	word := f.Module.Layout.Word
	var starts, sizes [2]ir.Value
	var strides [2]uint64
	for i, access := range [...]ir.Value{earlier, later} {
		starts[i] = z.addressOf(access)
		if value := z.of(starts[i]); value != nil {
			starts[i], strides[i] = value.first, value.stride
		}
		if z.goesDown {
			// In a mirror it goes up, from the end of its first element.
			end := z.applyConst(setup, ir.Add, starts[i], uint64(z.accessedType(access).Bytes()))
			starts[i] = z.apply(setup, ir.Sub, f.Zero(word), end)
			strides[i] = -strides[i] & ir.LowBits(word.Bits())
		}
	}
	gap := z.apply(setup, ir.Sub, starts[1], starts[0])
	if strides[0] == strides[1] {
		// The order changes only if the later access is ahead, by less than a vector.
		ahead := z.applyConst(setup, ir.Sub, gap, 1)
		return z.compare(setup, ir.UGE, ahead, f.Const(word, strides[0]*uint64(z.lanes)-1))
	}
	trips := z.applyConst(setup, ir.LShr, distance, uint64(bits.TrailingZeros64(z.step)))
	for i, access := range [...]ir.Value{earlier, later} {
		if strides[i] == 0 {
			sizes[i] = f.Const(word, uint64(f.TypeOf(access).Bytes()))
		} else {
			sizes[i] = z.applyConst(setup, ir.Mul, f.Resize(trips, word, setup), strides[i])
		}
	}
	back := z.apply(setup, ir.Sub, starts[0], starts[1])
	return z.apply(setup, ir.And, z.compare(setup, ir.UGE, gap, sizes[0]), z.compare(setup, ir.UGE, back, sizes[1]))
}

func (z *Vectoriser) startPhi(phi ir.Value, body ir.Block, setup ir.Value) {
	f := z.f
	value, t := z.of(phi), f.TypeOf(phi)
	start := f.Incoming(&f.Insts[phi], z.loop.Preheader)
	if value.isSum {
		t = ir.Vector(z.lanes, t)
		// The start goes in at the end. Where it may count twice, it also serves as the neutral element.
		if op := f.Insts[f.Incoming(&f.Insts[phi], z.loop.Header)].Op; op <= ir.Sub || op == ir.Xor {
			start = f.Zero(t)
		} else {
			start = z.splat(start, setup)
		}
	}
	copied := f.NewPhiFrom(body, t, []ir.Block{z.loop.Preheader, body})
	f.List(&f.Insts[copied])[0] = start
	if value.isSum {
		value.vector = copied
	} else {
		value.scalar = copied
	}
}

// finishPhi closes the vector loop's copy of a phi, and returns the phi's value after that loop.
func (z *Vectoriser) finishPhi(phi, start ir.Value, body, after ir.Block) ir.Value {
	f := z.f
	value, t := z.of(phi), f.TypeOf(phi)
	if !value.isSum {
		step := f.Const(t, value.stride*uint64(z.lanes))
		next := f.InsertAtEnd(body, ir.Inst{Op: ir.Add, Type: t, A: value.scalar, B: step})
		f.AddIncoming(value.scalar, body, next)
		return next
	}
	next := f.Incoming(&f.Insts[phi], z.loop.Header)
	op, lanes := f.Insts[next].Op, z.of(next).vector
	f.AddIncoming(value.vector, body, lanes)
	if op == ir.Sub {
		op = ir.Add
	}
	return z.apply(f.End(after), op, start, z.gather(op, lanes, f.End(after)))
}

// gather combines the lanes of a vector, by folding its upper half onto the lower until one is left.
func (z *Vectoriser) gather(op ir.Op, v, at ir.Value) ir.Value {
	f := z.f
	for live := z.lanes / 2; live > 0; live /= 2 {
		whole := f.TypeOf(v)
		// It shrinks only down to one register.
		t := ir.Vector(max(live, min(whole.Lanes(), vectorBytes/2/whole.Element().Bytes())), whole.Element())
		var halves [2]ir.Value
		for i := range halves {
			var mask [maxLanes]ir.Value
			for lane := range t.Lanes() {
				mask[lane] = ir.Value((i*live + lane) % whole.Lanes())
			}
			halves[i] = z.emit(at, ir.MakeShuffle(t, v, f.Zero(whole), f.NewList(mask[:t.Lanes()]...)))
		}
		v = z.apply(at, op, halves[0], halves[1])
	}
	return z.emit(at, ir.Inst{Op: ir.ExtractLane, Type: f.TypeOf(v).Element(), A: v, B: f.Const(ir.I32, 0)})
}

func (z *Vectoriser) widenInst(v, at, setup ir.Value) {
	f := z.f
	in, value := f.Insts[v], z.of(v)
	inLanes := func(operand ir.Value) ir.Value { return z.inLanes(operand, at, setup) }
	switch {
	case value.isLinear:
		value.scalar = z.copyLinear(v, at, func(operand *loopValue) ir.Value { return operand.scalar })
		return
	case v == f.Terminator(z.loop.Header).A && value.users == 1:
		return
	case in.Op == ir.Load && (z.of(in.A) == nil || z.of(in.A).stride == 0):
		if address := z.of(in.A); address != nil {
			in.A = address.first
		}
		value.vector = z.splat(f.InsertBefore(setup, in), setup)
		return
	case in.Op == ir.Load:
		in = ir.Inst{Op: ir.Load, Flags: in.Flags, Type: in.Type, A: z.lowestAddress(v, at)}
	case in.Op == ir.Store:
		in = ir.Inst{Op: ir.Store, Flags: in.Flags, A: inLanes(in.A), B: z.lowestAddress(v, at)}
	case in.Op == ir.Intrinsic:
		args := [3]ir.Value(f.List(&in))
		in.SetList(f.NewList(inLanes(args[0]), inLanes(args[1]), inLanes(args[2])), len(args))
	default:
		// Sums in another order may wrap where the loop's did not.
		in.Flags = 0
		in.A, in.B = inLanes(in.A), inLanes(in.B)
		in.C = inLanes(in.C)
	}
	if in.Type != ir.Void {
		in.Type = ir.Vector(z.lanes, in.Type)
	}
	value.vector = f.InsertBefore(at, in)
	f.Inherit(value.vector, v)
}

func (z *Vectoriser) accessedType(access ir.Value) ir.Type {
	if in := &z.f.Insts[access]; in.Op == ir.Store {
		return z.f.TypeOf(in.A)
	}
	return z.f.TypeOf(access)
}

// lowestAddress is that of an access's first lane.
func (z *Vectoriser) lowestAddress(access, at ir.Value) ir.Value {
	address := z.of(z.addressOf(access)).scalar
	if !z.goesDown {
		return address
	}
	below := (z.lanes - 1) * z.accessedType(access).Bytes()
	return z.emit(at, ir.MakeOffset(z.f.Module.Layout.Word, address, 0, 0, int32(-below)))
}

// inLanes is the vector of an operand's values in consecutive iterations.
func (z *Vectoriser) inLanes(v, at, setup ir.Value) ir.Value {
	f := z.f
	value := z.of(v)
	switch {
	case v == 0:
		return 0
	case value == nil:
		return z.splat(v, setup)
	case value.vector == 0:
		first, step := uint64(0), value.stride
		if z.goesDown {
			first, step = step*uint64(z.lanes-1), -step
		}
		steps := z.constantLanes(f.TypeOf(v), first, step)
		value.vector = z.apply(at, ir.Add, z.splat(value.scalar, at), steps)
	}
	return value.vector
}

func (z *Vectoriser) splat(v, at ir.Value) ir.Value {
	f := z.f
	if in := &f.Insts[v]; in.Op == ir.Const {
		return z.constantLanes(in.Type, in.Bits(), 0)
	}
	t := ir.Vector(z.lanes, f.TypeOf(v))
	first := f.InsertBefore(at, ir.Inst{Op: ir.InsertLane, Type: t, A: f.Zero(t), B: v, C: f.Const(ir.I32, 0)})
	var mask [maxLanes]ir.Value
	return f.InsertBefore(at, ir.MakeShuffle(t, first, f.Zero(t), f.NewList(mask[:z.lanes]...)))
}

func (z *Vectoriser) constantLanes(element ir.Type, first, step uint64) ir.Value {
	var image [8*maxLanes + 8]byte
	for lane := range z.lanes {
		binary.LittleEndian.PutUint64(image[lane*element.Bytes():], first+uint64(lane)*step)
	}
	t := ir.Vector(z.lanes, element)
	return fold.FromImage(z.f, t, image[:t.Bytes()])
}
