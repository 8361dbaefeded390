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
	instDeclareAhead  = 43
	instIndirectCall  = 44
)

func (d *Decoder) instruction(code uint64) {
	f := d.f
	switch code {
	case instDeclareBlocks:
		d.f.DeclareBlocks(d.next(), d.reader.BitsLeft())
	case instDeclareAhead:
		d.declareAhead()
	case instBinary:
		d.binary()
	case instCast:
		d.cast()
	case instCompare:
		d.compare()
	case instSelect:
		a := d.nextValue()
		t := f.TypeOf(a)
		b, condition := d.nextValueOf(t), d.nextValue()
		if f.TypeOf(condition) != ir.I1 {
			d.expect(condition, t.With(ir.I1))
		}
		d.emit(ir.Inst{Op: ir.Select, Type: t, A: condition, B: a, C: b})
	case instExtractLane:
		vector, t := d.nextVector()
		d.emit(ir.Inst{Op: ir.ExtractLane, Type: t.Element(), A: vector, B: d.nextValueOf(ir.I32)})
	case instInsertLane:
		vector, t := d.nextVector()
		d.emit(ir.Inst{Op: ir.InsertLane, Type: t, A: vector, B: d.nextValueOf(t.Element()), C: d.nextValueOf(ir.I32)})
	case instPhi:
		d.phi()
	case instAlloca:
		d.alloca()
	case instLoad:
		address := d.nextValueOf(word)
		d.next() // the alignment
		d.emit(ir.Inst{Op: ir.Load, Type: d.nextType(), A: address})
	case instStore:
		address := d.nextValueOf(word)
		d.emit(ir.Inst{Op: ir.Store, A: d.nextValue(), B: address})
	case instCall, instIndirectCall:
		d.call(code == instCall)
	case instReturn:
		d.endBlock(d.returnValue())
	case instBranch:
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

var (
	intOps   = [...]ir.Op{ir.Add, ir.Sub, ir.Mul, ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.Shl, ir.LShr, ir.AShr, ir.And, ir.Or, ir.Xor}
	floatOps = [len(intOps)]ir.Op{0: ir.FAdd, 1: ir.FSub, 2: ir.FMul, 4: ir.FDiv, 6: ir.FRem}
)

func (d *Decoder) binary() {
	f, a := d.f, d.nextValue()
	t, op := f.TypeOf(a), ir.Nop
	b := d.nextValueOf(t)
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
	// PNaCl promises that a division by zero traps. The processor sees to that, unless the
	// division is folded away.
	if by := &f.Insts[b]; op >= ir.UDiv && op <= ir.SRem && (by.Op == ir.Zero || by.Op == ir.Const && by.Bits() == 0) {
		f.Emit(ir.MakeIntrinsic(ir.Trap, ir.Void, f.NewAddress(ir.GlobalID(d.globalCount()), 0), 0, 0))
		d.define(f.NewZero(t))
		return
	}
	d.emit(ir.Inst{Op: op, Type: t, A: a, B: b})
}

func (d *Decoder) cast() {
	// The codes up to castFPExt are in the order of ir's conversions.
	const castFPExt, castBitcast = 8, 11
	a, to, code := d.nextValue(), d.nextType(), d.next()
	op := ir.Bitcast
	if code <= castFPExt {
		op = ir.Trunc + ir.Op(code)
	}
	if code > castFPExt && code != castBitcast || !ir.IsValidConversion(op, d.f.TypeOf(a), to) {
		badOperands("a cast")
	}
	d.emit(ir.Inst{Op: op, Type: to, A: a})
}

func (d *Decoder) compare() {
	a := d.nextValue()
	t, op := d.f.TypeOf(a), ir.ICmp
	b, predicate := d.nextValueOf(t), d.next()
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

func (d *Decoder) phi() {
	f := d.f
	if d.block == 0 || int(d.block) >= len(f.Blocks) ||
		len(f.Code) > int(f.Blocks[d.block].Start) && f.Insts[f.Code[len(f.Code)-1]].Op != ir.Phi {
		ir.FailMalformed("a phi is not at the start of a block with predecessors")
	}
	t := d.nextType()
	n, start := len(d.operands)/2, len(f.Pool)
	f.Pool = slices.Grow(f.Pool, 2*n)[:start+2*n]
	for i := start; i < start+n; i++ {
		if id := d.nextID - uint32(signed(d.next())); id < d.nextID {
			f.Pool[i] = d.expect(d.valueAt(id), t)
		} else {
			d.phiUses = append(d.phiUses, phiUse{uint32(i), id, t})
		}
		f.Pool[i+n] = d.nextBlock()
	}
	d.emit(ir.MakeWithList(ir.Phi, t, ir.PoolIndex(start), n))
}

func (d *Decoder) alloca() {
	size, align := d.nextValueOf(word), alignment(d.next())
	if in := &d.f.Insts[size]; d.block == 0 && in.Op == ir.Const {
		d.define(d.f.NewSlot(in.Bits(), align))
		return
	}
	d.emit(ir.MakeAlloca(word, size, align))
}

// call reads a direct call, whose types are the callee's, or an indirect one, which states its
// result and passes whatever it has.
func (d *Decoder) call(direct bool) {
	// The lowest bit allows a tail call, which we never make.
	if d.next()>>1 != uint64(ir.CConv) {
		ir.FailMalformed("a call has a convention that a pexe cannot have")
	}
	id := d.nextValueID()
	d.scratch = d.scratch[:0]
	if !direct {
		callee, result := d.expect(d.valueAt(id), word), d.resultType(d.next())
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
	for _, t := range callee.signature[1:] {
		d.scratch = append(d.scratch, d.nextValueOf(t))
	}
	if callee.intrinsic != nil {
		d.intrinsic(ir.GlobalID(id), d.scratch)
		return
	}
	d.emitCall(d.valueAt(id), callee.signature[0], 0)
}

// emitCall passes the arguments in scratch.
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

func (d *Decoder) switchOn() ir.Inst {
	// A case once was a list of ranges, and still starts by saying that it is one single value.
	const operandsOfACase = 4
	f, t := d.f, d.nextType()
	on, otherwise, declared := d.nextValueOf(t), d.nextTarget(), d.next()
	n, start := len(d.operands)/operandsOfACase, len(f.Pool)
	if !t.IsInt() || t.IsVector() || declared != uint64(n) {
		badOperands("switch")
	}
	f.Pool, d.cases = slices.Grow(f.Pool, 2*n+1)[:start+2*n], d.cases[:0]
	for i := start; i < start+n; i++ {
		if ranges, isSingle := d.next(), d.next(); ranges != 1 || isSingle != 1 {
			badOperands("switch")
		}
		value := signed(d.next()) & ir.LowBits(t.Bits())
		f.Pool[i], f.Pool[i+n], d.cases = f.NewConst(t, value), d.nextTarget(), append(d.cases, value)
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
