package bitcode

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// Records of a function block.
const (
	instDeclareBlocks  = 1
	instBinary         = 2
	instCast           = 3
	instExtractLane    = 6
	instInsertLane     = 7
	instShuffle        = 8
	instReturn         = 10
	instBranch         = 11
	instSwitch         = 12
	instInvoke         = 13
	instUnreachable    = 15
	instPhi            = 16
	instAlloca         = 19
	instLoad           = 20
	instVAArg          = 23
	instExtractMember  = 26
	instInsertMember   = 27
	instCompare        = 28
	instSelect         = 29
	instIndirectBranch = 31
	instDebugLocAgain  = 33
	instCall           = 34
	instDebugLoc       = 35
	instFence          = 36
	instResume         = 39
	instAtomicLoad     = 41
	instGEP            = 43
	instStore          = 44
	instAtomicStore    = 45
	instCompareSwap    = 46
	instLandingPad     = 47
	instCleanupReturn  = 48
	instCatchSwitch    = 52
	instOperandBundle  = 55
	instUnary          = 56
	instCallBranch     = 57
	instFreeze         = 58
	instAtomicRMW      = 59
	instBlockAddrUsers = 60
	instLastDebug      = 66
)

// As records spell them.
const sequentiallyConsistent, alignmentOf16 = 6, 5

func (d *Decoder) instruction(code uint64) {
	switch code {
	case instDeclareBlocks:
		d.f.DeclareBlocks(d.next(), d.reader.BitsLeft())
		d.instructions--
	case instBinary:
		a := d.nextValue()
		b := d.nextValueOf(d.f.TypeOf(a))
		d.define(d.binary(d.next(), a, b))
		if flags := d.rest(); len(flags) > 0 && flags[0]&1 != 0 {
			promise(&d.f.Insts[len(d.f.Insts)-1])
		}
	case instUnary:
		d.define(d.negate(d.nextValue()))
	case instCast:
		a, to := d.nextValue(), d.nextType()
		d.defineAlias(d.cast(d.next(), a, to))
	case instFreeze:
		// Our values are never poison: each has definite bits.
		d.defineAlias(d.nextValue())
	case instCompare:
		a := d.nextValue()
		b := d.nextValueOf(d.f.TypeOf(a))
		d.define(d.compare(d.next(), a, b))
	case instSelect:
		a := d.nextValue()
		b := d.nextValueOf(d.f.TypeOf(a))
		d.define(d.choose(d.nextValue(), a, b))
	case instGEP:
		d.next() // the no-wrap flags
		g := d.startGEP(d.typeAt(d.next()), d.nextValue())
		for len(d.rest()) > 0 {
			g.step(d.nextValue())
		}
		d.defineAlias(g.finish())
	case instPhi:
		d.phi()
	case instAlloca:
		d.alloca()
	case instLoad, instAtomicLoad:
		address, t := d.nextAddress(), d.nextType()
		d.define(d.f.Emit(ir.Inst{Op: ir.Load, Type: t, A: address, Flags: d.accessFlags(t, code == instAtomicLoad) &^ ir.SeqCst}))
	case instStore, instAtomicStore:
		address, v := d.nextAddress(), d.nextValue()
		d.f.Emit(ir.Inst{Op: ir.Store, A: v, B: address, Flags: d.accessFlags(d.f.TypeOf(v), code == instAtomicStore) &^ ir.Aligned})
	case instCall:
		d.plainCall()
	case instReturn, instBranch, instSwitch, instIndirectBranch, instUnreachable, instResume, instInvoke, instCallBranch:
		d.endBlock(d.terminator(code))
	case instDebugLoc, instDebugLocAgain:
		d.instructions--
	default:
		d.rareInstruction(code)
	}
}

// promise applies the first flag of a binary operator: "exact" or "disjoint".
func promise(in *ir.Inst) {
	switch {
	case in.Op == ir.UDiv || in.Op == ir.SDiv:
		in.MarkExact()
	case in.Op == ir.Or && in.Type >= ir.I32 && in.Type <= ir.I64:
		// A sum can be part of an address.
		in.Op = ir.Add
	}
}

func (d *Decoder) rareInstruction(code uint64) {
	switch {
	case code == instExtractLane:
		d.define(d.extractLane(d.nextValue(), d.nextValue()))
	case code == instInsertLane:
		vector := d.nextValue()
		d.define(d.insertLane(vector, d.nextValueOf(d.f.TypeOf(vector).Element()), d.nextValue()))
	case code == instShuffle:
		a := d.nextValue()
		d.define(d.shuffle(a, d.nextValueOf(d.f.TypeOf(a)), uint64(d.nextID())))
	case code == instExtractMember:
		aggregate := d.nextValue()
		need(d.rest(), 1)
		d.define(d.extractMember(aggregate, d.rest()))
	case code == instInsertMember:
		aggregate, v := d.nextValue(), d.nextValue()
		d.define(d.insertMember(aggregate, v, d.rest()))
	case code == instVAArg:
		d.next() // the list's type
		list := d.nextValueOf(d.word)
		d.define(d.f.Emit(ir.Inst{Op: ir.VAArg, Type: d.nextType(), A: list}))
	case code == instFence:
		const singleThread = 0
		if d.next() == sequentiallyConsistent && d.next() != singleThread {
			d.f.Emit(ir.Inst{Op: ir.Fence})
		}
	case code == instCompareSwap:
		d.compareSwap()
	case code == instAtomicRMW:
		d.atomicRMW()
	case code == instLandingPad:
		d.landingPad()
	case code >= instCleanupReturn && code <= instCatchSwitch:
		ir.FailUnsupported("Windows-style exception handling")
	case code == instOperandBundle, code >= instBlockAddrUsers && code <= instLastDebug:
		d.instructions--
	default:
		ir.FailMalformed("the unknown instruction record %d", code)
	}
}

func (d *Decoder) nextAddress() ir.Value { return d.expect(d.nextValue(), d.word) }

func (d *Decoder) accessFlags(t ir.Type, atomic bool) (flags ir.Flags) {
	align := d.next()
	if d.next() != 0 {
		flags = ir.Volatile
	}
	if atomic {
		flags |= ir.Atomic
		if d.next() == sequentiallyConsistent {
			flags |= ir.SeqCst
		}
		checkAtomic(t)
		flags |= alignmentFlag(t, align)
	} else if t.IsVector() && t.TotalBits()%128 == 0 && align >= alignmentOf16 {
		flags |= ir.Aligned
	}
	return flags
}

func alignmentFlag(t ir.Type, encoded uint64) ir.Flags {
	if encoded != 0 && alignment(encoded) < uint64(t.Bytes()) {
		return ir.Underaligned
	}
	return 0
}

func checkAtomic(t ir.Type) {
	if !t.IsNumeric() || t.TotalBits() < 8 || t.TotalBits() > 128 || !ir.IsPow2(t.TotalBits()) {
		ir.FailUnsupported("an atomic access of type %v", t)
	}
}

func (d *Decoder) compareSwap() {
	address, expected := d.nextAddress(), d.nextValue()
	t := d.f.TypeOf(expected)
	pair, known := d.pairs[t]
	checkAtomic(t)
	if !known || !t.IsInt() || t.IsVector() {
		badOperands("cmpxchg")
	}
	old := d.f.Emit(ir.Inst{Op: ir.CompareSwap, Type: t, A: address, B: expected, C: d.nextValueOf(t)})
	d.f.Insts[old].Flags = alignmentFlag(t, optional(d.rest(), 5))
	swapped := d.compare(uint64(ir.EQ), old, expected)
	result := d.f.Emit(ir.MakeInsertMember(pair, d.f.NewZero(pair), old, 0))
	d.define(d.f.Emit(ir.MakeInsertMember(pair, result, swapped, 1)))
}

func (d *Decoder) atomicRMW() {
	address, v, code := d.nextAddress(), d.nextValue(), d.next()
	t, op := d.f.TypeOf(v), ir.RMW(code)
	onFloats := op >= ir.RMWFAdd && op <= ir.RMWFMin || op >= ir.RMWFMaximum
	checkAtomic(t)
	if code >= uint64(ir.NumRMW) || op != ir.RMWExchange && onFloats != t.IsFloat() {
		badOperands("atomicrmw")
	}
	d.define(d.f.Emit(ir.MakeAtomicRMW(op, alignmentFlag(t, optional(d.rest(), 3)), t, address, v)))
}

// atBlockStart insists that only phis came before, in a block that has predecessors.
func (d *Decoder) atBlockStart(instruction string) {
	f := d.f
	if d.block == 0 || int(d.block) >= len(f.Blocks) ||
		len(f.Code) > int(f.Blocks[d.block].Start) && f.Insts[f.Code[len(f.Code)-1]].Op != ir.Phi {
		ir.FailMalformed("a %s is not at the start of a block with predecessors", instruction)
	}
}

func (d *Decoder) phi() {
	d.atBlockStart("phi")
	f, t := d.f, d.nextType()
	n, start := len(d.rest())/2, len(f.Pool)
	f.Pool = append(f.Pool, make([]ir.Value, 2*n)...)
	for i := range n {
		id := uint32(len(d.values)) - uint32(signed(d.next()))
		if uint(id) < uint(len(d.values)) {
			v := d.expect(d.valueAt(id), t)
			f.Pool[start+i] = v
		} else {
			d.phiUses = append(d.phiUses, phiUse{uint32(start + i), id, t})
		}
		f.Pool[start+n+i] = d.nextBlock()
	}
	d.define(f.Emit(ir.MakeWithList(ir.Phi, t, ir.PoolIndex(start), n)))
}

func (d *Decoder) alloca() {
	f, t := d.f, d.nextType()
	countType, countID, flags := d.nextType(), d.next(), d.next()
	if !countType.IsInt() || countType.IsVector() {
		badOperands("alloca")
	}
	// Unlike other operands, the count has an absolute id.
	count := d.valueOf(uint32(countID), countType)
	size, align := d.Module.SizeOf(t), alignment(flags&31|flags>>8&7<<5)
	if align == 0 {
		align = d.Module.AlignOf(t)
	}
	if in := &f.Insts[count]; d.block == 0 && in.Op == ir.Const {
		d.define(f.NewSlot(boundedProduct(size, in.Bits()), align))
		return
	}
	bytes := f.Emit(ir.Inst{Op: ir.Mul, Type: d.word, A: d.cast(castIntToPtr, count, d.word), B: f.NewConst(d.word, size)})
	d.define(f.Emit(ir.MakeAlloca(d.word, bytes, align)))
}

func (d *Decoder) needPersonality() {
	if d.f.Global().Personality == ir.NoGlobal {
		ir.FailMalformed("a function that handles exceptions has no personality")
	}
}

func (d *Decoder) landingPad() {
	d.atBlockStart("landingpad")
	d.needPersonality()
	in := ir.Inst{Op: ir.LandingPad, Type: d.exceptionType(d.nextType())}
	if d.next() != 0 {
		in.MarkCleanup()
	}
	n := d.next()
	if n > uint64(len(d.rest())) {
		tooShort()
	}
	d.scratch = arena.Remake(d.scratch, 2*int(n))
	for i := range n {
		d.scratch[n+i] = ir.Value(min(d.next(), 1))
		d.scratch[i] = d.constant(uint64(d.nextID()))
	}
	in.SetList(d.f.NewList(d.scratch...), int(n))
	d.f.Blocks[d.block].IsLandingPad = true
	d.define(d.f.Emit(in))
}

// exceptionType insists on the pair of an exception and its selector.
func (d *Decoder) exceptionType(t ir.Type) ir.Type {
	if t.IsAggregate() {
		if fields := d.Module.Aggregate(t).Fields; len(fields) == 2 && fields[0] == d.word && fields[1] == ir.I32 {
			return t
		}
	}
	ir.FailUnsupported("an exception that is not a { ptr, i32 }")
	return t
}

func (d *Decoder) terminator(code uint64) ir.Inst {
	f := d.f
	switch code {
	case instReturn:
		if t := f.Global().Type; t != ir.Void {
			return ir.MakeWithList(ir.Return, ir.Void, f.NewList(d.expect(d.nextValue(), t)), 1)
		}
		return ir.Inst{Op: ir.Return}
	case instBranch:
		taken := d.nextBlock()
		if len(d.rest()) == 0 {
			return ir.MakeJump(taken)
		}
		other := d.nextBlock()
		return ir.MakeBranch(d.nextValueOf(ir.I1), taken, other)
	case instSwitch:
		return d.switchOn()
	case instIndirectBranch:
		d.next() // the address's type
		in := ir.Inst{Op: ir.IndirectJump, A: d.nextValueOf(d.word)}
		in.SetList(ir.PoolIndex(len(f.Pool)), len(d.rest()))
		for len(d.rest()) > 0 {
			f.Pool = append(f.Pool, d.nextBlock())
		}
		return in
	case instResume:
		exception := d.nextValue()
		d.exceptionType(f.TypeOf(exception))
		return ir.Inst{Op: ir.Resume, A: exception}
	case instInvoke:
		return d.invoke()
	case instCallBranch:
		return d.callBranch()
	}
	return ir.Inst{Op: ir.Unreachable}
}

func (d *Decoder) switchOn() ir.Inst {
	f, t := d.f, d.nextType()
	on, otherwise := d.nextValueOf(t), d.nextBlock()
	n := len(d.rest()) / 2
	d.scratch = arena.Remake(d.scratch, 2*n+1)
	for i := range n {
		d.scratch[i], d.scratch[n+i] = d.expect(d.constant(d.next()), t), d.nextBlock()
		if op := f.Insts[d.scratch[i]].Op; op != ir.Const && op != ir.Data && op != ir.Zero {
			badOperands("switch")
		}
	}
	if !t.IsInt() || t.IsVector() {
		badOperands("switch")
	}
	d.scratch[2*n] = otherwise
	return ir.MakeSwitch(on, f.NewList(d.scratch...), n)
}

func (d *Decoder) endBlock(terminator ir.Inst) {
	if v := d.f.EndBlock(d.block, terminator); terminator.Op == ir.Branch {
		d.branches = append(d.branches, numberedBranch{d.instructions, v})
	}
	d.block++
}
