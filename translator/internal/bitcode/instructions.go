package bitcode

import (
	"slices"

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

// instruction decodes a record of a function block. Function counts each record in d.instructions, so those
// that are not instructions take that back.
func (d *Decoder) instruction(code uint64) {
	switch code {
	case instDeclareBlocks: // [count]
		d.f.DeclareBlocks(d.next(), d.reader.BitsLeft())
		d.instructions--
	case instBinary: // [a, b, opcode, flags if any]
		a := d.nextValue()
		b := d.nextValueOf(d.f.TypeOf(a))
		d.define(d.binary(d.next(), a, b))
		if flags := d.rest(); len(flags) > 0 {
			d.applyFlags(&d.f.Insts[len(d.f.Insts)-1], flags[0])
		}
	case instUnary: // [a, opcode]
		d.define(d.negate(d.nextValue()))
	case instCast: // [a, type, opcode]
		a := d.nextValue()
		to := d.nextType()
		d.defineAlias(d.cast(d.next(), a, to))
	case instFreeze:
		d.freeze(d.nextValue())
	case instCompare: // [a, b, predicate]
		a := d.nextValue()
		b := d.nextValueOf(d.f.TypeOf(a))
		d.define(d.compare(d.next(), a, b))
	case instSelect: // [a, b, condition]
		a := d.nextValue()
		b := d.nextValueOf(d.f.TypeOf(a))
		d.define(d.selectValue(d.nextValue(), a, b))
	case instGEP: // [no-wrap flags, source type, base, indices...]
		d.next()
		source := d.nextType()
		var g gep
		g.start(d, source, d.nextValue())
		for d.hasMore() {
			g.step(d.nextValue())
		}
		d.defineAlias(g.finish())
	case instPhi:
		d.phi()
	case instAlloca:
		d.alloca()
	case instLoad, instAtomicLoad: // [address, type, the operands of accessFlags]
		address := d.nextAddress()
		t := d.nextType()
		flags := d.accessFlags(t, code == instAtomicLoad)
		v, in := d.f.Append()
		in.Op, in.Type = ir.Load, t
		in.A = address
		in.Flags = flags
		d.define(v)
		d.noteAccess(v)
	case instStore, instAtomicStore: // [address, value, the operands of accessFlags]
		address := d.nextAddress()
		v := d.nextValue()
		flags := d.accessFlags(d.f.TypeOf(v), code == instAtomicStore)
		store, in := d.f.Append()
		in.Op = ir.Store
		in.A, in.B = v, address
		in.Flags = flags
		d.noteAccess(store)
	case instCall:
		d.plainCall()
	case instBranch:
		d.branch()
	case instReturn, instSwitch, instIndirectBranch, instUnreachable, instResume, instInvoke, instCallBranch:
		d.endBlock(d.terminator(code))
	case instDebugLoc, instDebugLocAgain:
		d.instructions--
	default:
		d.rareInstruction(code)
	}
}

// freeze defines a value with definite bits. All have, unless the optimiser uses flags such as nsw.
func (d *Decoder) freeze(v ir.Value) {
	if t := d.f.TypeOf(v); d.Optimises && t.IsInt() {
		v = d.f.Emit(ir.Inst{Op: ir.Bitcast, Type: t, A: v})
	}
	d.defineAlias(v)
}

// applyFlags applies those of a binary operator. The lowest is exact on a division, and disjoint on an or.
func (d *Decoder) applyFlags(in *ir.Inst, flags uint64) {
	const exactOrDisjoint, noSignedWrap = 1, 2
	switch {
	case in.Op <= ir.Mul || in.Op == ir.Shl:
		if d.Optimises && flags&noSignedWrap != 0 {
			in.MarkNoSignedWrap()
		}
	case flags&exactOrDisjoint == 0:
	case in.Op == ir.UDiv || in.Op == ir.SDiv:
		in.MarkExact()
	case in.Op == ir.Or && in.Type >= ir.I32 && in.Type <= ir.I64:
		// Unlike an or, an add can fold into an address mode.
		in.Op = ir.Add
	}
}

func (d *Decoder) rareInstruction(code uint64) {
	switch {
	case code == instExtractLane: // [vector, index]
		vector := d.nextValue()
		d.define(d.extractLane(vector, d.nextValue()))
	case code == instInsertLane: // [vector, lane, index]
		vector := d.nextValue()
		lane := d.nextValueOf(d.f.TypeOf(vector).Element())
		d.define(d.insertLane(vector, lane, d.nextValue()))
	case code == instShuffle: // [a, b, mask]
		a := d.nextValue()
		b := d.nextValueOf(d.f.TypeOf(a))
		d.define(d.shuffle(a, b, uint64(d.nextID())))
	case code == instExtractMember: // [aggregate, indices...]
		aggregate := d.nextValue()
		need(d.rest(), 1)
		d.define(d.extractMember(aggregate, d.rest()))
	case code == instInsertMember: // [aggregate, value, indices...]
		aggregate := d.nextValue()
		v := d.nextValue()
		d.define(d.insertMember(aggregate, v, d.rest()))
	case code == instVAArg: // [list's type, list, result's type]
		d.next()
		list := d.nextValueOf(d.word)
		d.define(d.f.Emit(ir.Inst{Op: ir.VAArg, Type: d.nextType(), A: list}))
	case code == instFence:
		d.fence()
	case code == instCompareSwap:
		d.compareSwap()
	case code == instAtomicRMW:
		d.atomicRMW()
	case code == instLandingPad:
		d.landingPad()
	case code >= instCleanupReturn && code <= instCatchSwitch:
		ir.FailUnsupported("Windows-style exception handling")
	case code == instOperandBundle: // [tag, values...]
		d.bundles = append(d.bundles, d.next())
		d.instructions--
	case code >= instBlockAddrUsers && code <= instLastDebug:
		d.instructions--
	default:
		ir.FailMalformed("the unknown instruction record %d", code)
	}
}

// isAtBlockStart reports whether the current block is not the entry, and holds only phis so far.
func (d *Decoder) isAtBlockStart() bool {
	f := d.f
	if d.block == 0 || int(d.block) >= len(f.Blocks) {
		return false
	}
	return len(f.Code) <= int(f.Blocks[d.block].Start) || f.Insts[f.Code[len(f.Code)-1]].Op == ir.Phi
}

func (d *Decoder) checkAtBlockStart(instruction string) {
	if !d.isAtBlockStart() {
		ir.FailMalformed("a %s is not at the start of a block with predecessors", instruction)
	}
}

// phi reads [type, (value, block)...]. Its relative ids are signed.
func (d *Decoder) phi() {
	d.checkAtBlockStart("phi")
	f := d.f
	t := d.nextType()
	ops := d.rest()
	n := len(ops) / 2
	start := len(f.Pool)
	f.Pool = slices.Grow(f.Pool, 2*n)[:start+2*n]
	for i := range n {
		block := f.CheckedBlock(ops[2*i+1])
		v := d.phiInput(ir.PoolIndex(start+i), uint32(len(d.values))-uint32(signed(ops[2*i])), t)
		f.Pool[start+i], f.Pool[start+n+i] = v, block
	}
	d.define(f.Emit(ir.MakeWithList(ir.Phi, t, ir.PoolIndex(start), n)))
}

// phiInput is the value for an operand of a phi. It is zero for a forward reference, which is patched later.
func (d *Decoder) phiInput(operand ir.PoolIndex, id uint32, t ir.Type) ir.Value {
	if uint(id) < uint(len(d.values)) {
		return d.valueOf(id, t)
	}
	d.phiRefs = append(d.phiRefs, phiRef{operand, id, t})
	return 0
}

func (d *Decoder) needPersonality() {
	if d.f.Global().Personality == ir.NoGlobal {
		ir.FailMalformed("a function that handles exceptions has no personality")
	}
}

// landingPad reads [type, is cleanup, n, n times (is filter, clause)].
func (d *Decoder) landingPad() {
	d.checkAtBlockStart("landingpad")
	d.needPersonality()
	t := d.nextType()
	d.checkExceptionType(t)
	in := ir.Inst{Op: ir.LandingPad, Type: t}
	if isCleanup := d.next(); isCleanup != 0 {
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

// checkExceptionType checks that t is the pair of an exception and its selector.
func (d *Decoder) checkExceptionType(t ir.Type) {
	if t.IsAggregate() {
		if fields := d.Module.Aggregate(t).Fields; len(fields) == 2 && fields[0] == d.word && fields[1] == ir.I32 {
			return
		}
	}
	ir.FailUnsupported("an exception that is not a { ptr, i32 }")
}
