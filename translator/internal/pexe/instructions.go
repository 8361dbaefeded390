package pexe

import (
	"slices"

	"example.com/sz/translator/internal/ir"
)

// Records of a function block.
const (
	instDeclareBlocks = 1
	instBinary        = 2
	instCast          = 3
	instExtractLane   = 6
	instInsertLane    = 7
	instReturn        = 10
	instBranch        = 11
	instSwitch        = 12
	instUnreachable   = 15
	instPhi           = 16
	instAlloca        = 19
	instLoad          = 20
	instStore         = 24
	instCompare       = 28
	instSelect        = 29
	instCall          = 34
	instForwardRef    = 43
	instIndirectCall  = 44
)

func (d *Decoder) instruction(code uint64) {
	f := d.f
	switch code {
	case instDeclareBlocks:
		d.f.DeclareBlocks(d.next(), d.reader.BitsLeft())
	case instForwardRef:
		d.declareForwardRef()
	case instBinary:
		d.binary()
	case instCast:
		d.cast()
	case instCompare:
		d.compare()
	case instSelect: // [a, b, condition]
		a := d.nextValue()
		t := f.TypeOf(a)
		b := d.nextValueOf(t)
		condition := d.nextValue()
		if f.TypeOf(condition) != ir.I1 {
			d.expect(condition, t.With(ir.I1))
		}
		d.emit(ir.Inst{Op: ir.Select, Type: t, A: condition, B: a, C: b})
	case instExtractLane: // [vector, index]
		vector, t := d.nextVector()
		d.emit(ir.Inst{Op: ir.ExtractLane, Type: t.Element(), A: vector, B: d.nextValueOf(ir.I32)})
	case instInsertLane: // [vector, lane, index]
		vector, t := d.nextVector()
		lane := d.nextValueOf(t.Element())
		d.emit(ir.Inst{Op: ir.InsertLane, Type: t, A: vector, B: lane, C: d.nextValueOf(ir.I32)})
	case instPhi:
		d.phi()
	case instAlloca:
		d.alloca()
	case instLoad: // [address, alignment, type]
		address := d.nextValueOf(word)
		flags := d.nextAlignment()
		d.emit(ir.Inst{Op: ir.Load, Flags: flags, Type: d.nextType(), A: address})
	case instStore: // [address, value, alignment]
		address := d.nextValueOf(word)
		v := d.nextValue()
		d.emit(ir.Inst{Op: ir.Store, Flags: d.nextAlignment(), A: v, B: address})
	case instCall, instIndirectCall:
		d.call(code == instCall)
	case instReturn:
		d.endBlock(d.returnValue())
	case instBranch: // [block], or [block, block, condition]
		taken := d.nextTarget()
		in := ir.MakeJump(taken)
		if len(d.operands) > 0 {
			other := d.nextTarget()
			in = ir.MakeBranch(d.nextValueOf(ir.I1), taken, other)
		}
		d.endBlock(in)
	case instSwitch:
		d.endBlock(d.switchOn())
	case instUnreachable:
		d.endBlock(ir.Inst{Op: ir.Unreachable})
	default:
		ir.FailMalformed("the unknown instruction record %d", code)
	}
}

// The binary operators, by opcode.
var (
	intOps = [...]ir.Op{
		ir.Add, ir.Sub, ir.Mul, ir.UDiv, ir.SDiv, ir.URem, ir.SRem,
		ir.Shl, ir.LShr, ir.AShr, ir.And, ir.Or, ir.Xor,
	}
	floatOps = [len(intOps)]ir.Op{0: ir.FAdd, 1: ir.FSub, 2: ir.FMul, 4: ir.FDiv, 6: ir.FRem}
)

// binary reads [a, b, opcode].
func (d *Decoder) binary() {
	f := d.f
	a := d.nextValue()
	t := f.TypeOf(a)
	b := d.nextValueOf(t)
	op := ir.Nop
	switch code := d.next(); {
	case code >= uint64(len(intOps)):
	case t.IsInt():
		op = intOps[code]
	default:
		op = floatOps[code]
	}
	if op == ir.Nop {
		badOperands("a binary operator")
	}
	// PNaCl guarantees that a division by zero traps. The processor's does, but one by a constant
	// could be folded away, so that becomes an explicit trap.
	if op >= ir.UDiv && op <= ir.SRem && isZero(&f.Insts[b]) {
		trap := f.NewAddress(ir.GlobalID(d.globalCount()), 0)
		f.Emit(ir.MakeIntrinsic(ir.Trap, ir.Void, trap, 0, 0))
		d.define(f.NewZero(t))
		return
	}
	d.emit(ir.Inst{Op: op, Type: t, A: a, B: b})
}

func isZero(in *ir.Inst) bool { return in.Op == ir.Zero || in.Op == ir.Const && in.Bits() == 0 }

// cast reads [a, type, opcode].
func (d *Decoder) cast() {
	// The codes up to castFPExt are in the order of ir's conversions.
	const castFPExt, castBitcast = 8, 11
	a := d.nextValue()
	to := d.nextType()
	code := d.next()
	op := ir.Bitcast
	if code <= castFPExt {
		op = ir.Trunc + ir.Op(code)
	}
	if code > castFPExt && code != castBitcast || !ir.IsValidConversion(op, d.f.TypeOf(a), to) {
		badOperands("a cast")
	}
	d.emit(ir.Inst{Op: op, Type: to, A: a})
}

// compare reads [a, b, predicate].
func (d *Decoder) compare() {
	a := d.nextValue()
	t := d.f.TypeOf(a)
	b := d.nextValueOf(t)
	predicate := d.next()
	op := ir.ICmp
	switch {
	case t.IsFloat() && predicate <= uint64(ir.FTrue):
		op = ir.FCmp
	case !t.IsInt() || predicate < uint64(ir.EQ) || predicate > uint64(ir.SLE):
		badOperands("a comparison")
	}
	d.emit(ir.MakeCompare(op, ir.Pred(predicate), t.With(ir.I1), a, b))
}

func (d *Decoder) nextVector() (ir.Value, ir.Type) {
	v := d.nextValue()
	if !d.f.TypeOf(v).IsVector() {
		badOperands("extractelement or insertelement")
	}
	return v, d.f.TypeOf(v)
}

// atBlockStart reports whether the current block is not the entry, and holds only phis so far.
func (d *Decoder) atBlockStart() bool {
	f := d.f
	if d.block == 0 || int(d.block) >= len(f.Blocks) {
		return false
	}
	isEmpty := len(f.Code) <= int(f.Blocks[d.block].Start)
	return isEmpty || f.Insts[f.Code[len(f.Code)-1]].Op == ir.Phi
}

// phi reads [type, (value, block)...]. Its relative ids are signed.
func (d *Decoder) phi() {
	f := d.f
	if !d.atBlockStart() {
		ir.FailMalformed("a phi is not at the start of a block with predecessors")
	}
	t := d.nextType()
	n := len(d.operands) / 2
	start := len(f.Pool)
	f.Pool = slices.Grow(f.Pool, 2*n)[:start+2*n]
	for i := start; i < start+n; i++ {
		id := d.nextID - uint32(signed(d.next()))
		if id < d.nextID {
			f.Pool[i] = d.expect(d.valueAt(id), t)
		} else {
			d.phiRefs = append(d.phiRefs, phiRef{ir.PoolIndex(i), id, t})
		}
		f.Pool[i+n] = d.nextBlock()
	}
	d.emit(ir.MakeWithList(ir.Phi, t, ir.PoolIndex(start), n))
}

// alloca reads [size, alignment]. In the entry block, one of constant size becomes a stack slot.
func (d *Decoder) alloca() {
	size := d.nextValueOf(word)
	align := alignment(d.next())
	if in := &d.f.Insts[size]; d.block == 0 && in.Op == ir.Const {
		d.define(d.f.NewSlot(in.Bits(), align))
		return
	}
	d.emit(ir.MakeAlloca(word, size, align))
}

// call reads a direct call, [convention, callee, arguments...], whose types are the callee's, or an
// indirect one, [convention, callee, result's type, arguments...].
func (d *Decoder) call(direct bool) {
	// The lowest bit allows a tail call, which we never make.
	if convention := d.next() >> 1; convention != uint64(ir.CConv) {
		ir.FailMalformed("a call has a convention that a pexe cannot have")
	}
	id := d.nextValueID()
	d.scratch = d.scratch[:0]
	if !direct {
		callee := d.expect(d.valueAt(id), word)
		result := d.resultType(d.next())
		for len(d.operands) > 0 {
			d.scratch = append(d.scratch, d.nextValue())
		}
		d.emitCall(callee, result, 0)
		return
	}
	if uint(id) >= uint(len(d.functions)) || len(d.operands) != len(d.functions[id].signature)-1 {
		badOperands("a call")
	}
	callee := &d.functions[id]
	for _, t := range callee.signature.parameters() {
		d.scratch = append(d.scratch, d.nextValueOf(t))
	}
	if callee.intrinsic != nil {
		d.intrinsic(ir.GlobalID(id), d.scratch)
		return
	}
	d.emitCall(d.valueAt(id), callee.signature.result(), 0)
}

// emitCall emits a call whose arguments are in scratch.
func (d *Decoder) emitCall(callee ir.Value, result ir.Type, flags ir.Flags) {
	f := d.f
	start := f.NewList(d.scratch...)
	for _, v := range d.scratch {
		checkPassed(f.TypeOf(v))
		f.Pool = append(f.Pool, 0) // no attributes
	}
	checkPassed(result)
	d.emit(ir.MakeCall(ir.CConv, flags, result, callee, start, len(d.scratch)))
}

func (d *Decoder) returnValue() ir.Inst {
	if t := d.f.Global().Type; t != ir.Void {
		return ir.MakeWithList(ir.Return, ir.Void, d.f.NewList(d.nextValueOf(t)), 1)
	}
	if len(d.operands) > 0 {
		badOperands("ret")
	}
	return ir.Inst{Op: ir.Return}
}

// switchOn reads [type, value, default block, n, n times (1, 1, case, block)].
// The format allows a case to be a list of ranges. The two ones say that it is a single value.
func (d *Decoder) switchOn() ir.Inst {
	const operandsOfACase = 4
	f := d.f
	t := d.nextType()
	on := d.nextValueOf(t)
	otherwise := d.nextTarget()
	declared := d.next()
	n := len(d.operands) / operandsOfACase
	start := len(f.Pool)
	if !t.IsInt() || t.IsVector() || declared != uint64(n) {
		badOperands("switch")
	}
	f.Pool = slices.Grow(f.Pool, 2*n+1)[:start+2*n]
	d.cases = d.cases[:0]
	for i := start; i < start+n; i++ {
		ranges := d.next()
		isSingle := d.next()
		if ranges != 1 || isSingle != 1 {
			badOperands("switch")
		}
		value := signed(d.next()) & ir.LowBits(t.Bits())
		f.Pool[i] = f.NewConst(t, value)
		f.Pool[i+n] = d.nextTarget()
		d.cases = append(d.cases, value)
	}
	slices.Sort(d.cases)
	if len(slices.Compact(d.cases)) != n {
		ir.FailMalformed("a switch has a case twice")
	}
	f.Pool = append(f.Pool, otherwise)
	return ir.MakeSwitch(on, ir.PoolIndex(start), n)
}

func (d *Decoder) endBlock(terminator ir.Inst) {
	d.f.EndBlock(d.block, terminator)
	d.block++
}
