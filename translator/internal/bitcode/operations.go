package bitcode

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
)

// This file checks and makes the operations that can be instructions or constant expressions.

// emit adds an instruction to the current block. Within a constant, it adds a constant expression instead.
func (d *Decoder) emit(in ir.Inst) ir.Value {
	v := d.f.Emit(in)
	if d.nesting > 0 {
		d.takeAsConstant(v)
	}
	return v
}

// add is emit for the commonest operations. The caller may fill in the other fields.
func (d *Decoder) add(op ir.Op, t ir.Type, a, b ir.Value) (ir.Value, *ir.Inst) {
	v, in := d.f.Append()
	in.Op, in.Type = op, t
	in.A, in.B = a, b
	if d.nesting > 0 {
		d.takeAsConstant(v)
	}
	return v, in
}

// takeAsConstant takes the instruction just emitted out of its block.
func (d *Decoder) takeAsConstant(v ir.Value) {
	f := d.f
	f.Insts[v].Flags = ir.ConstExpr
	f.HasConstExprs = true
	f.Code = f.Code[:len(f.Code)-1]
}

// expect checks that v has type t, and returns it.
func (d *Decoder) expect(v ir.Value, t ir.Type) ir.Value {
	if d.f.Insts[v].Type != t {
		d.wrongType(v, t)
	}
	return v
}

func (d *Decoder) wrongType(v ir.Value, t ir.Type) {
	d.sized(t)
	ir.FailMalformed("a value of type %v stands where %v is needed", d.f.TypeOf(v), t)
}

func badOperands(instruction string) {
	ir.FailMalformed("the operands of %s do not fit it", instruction)
}

// The binary operators, by opcode.
var (
	intOps = [...]ir.Op{
		ir.Add, ir.Sub, ir.Mul, ir.UDiv, ir.SDiv, ir.URem, ir.SRem,
		ir.Shl, ir.LShr, ir.AShr, ir.And, ir.Or, ir.Xor,
	}
	floatOps = [len(intOps)]ir.Op{0: ir.FAdd, 1: ir.FSub, 2: ir.FMul, 4: ir.FDiv, 6: ir.FRem}
)

// binary and compare take operands of one type.
func (d *Decoder) binary(code uint64, a, b ir.Value) ir.Value {
	t := d.f.TypeOf(a)
	op := ir.Nop
	switch {
	case code >= uint64(len(intOps)):
	case t.IsInt():
		op = intOps[code]
	case t.IsFloat():
		op = floatOps[code]
	}
	if op == ir.Nop {
		badOperands("a binary operator")
	}
	v, _ := d.add(op, t, a, b)
	return v
}

func (d *Decoder) negate(a ir.Value) ir.Value {
	t := d.f.TypeOf(a)
	if !t.IsFloat() {
		badOperands("fneg")
	}
	return d.emit(ir.Inst{Op: ir.FNeg, Type: t, A: a})
}

// Codes of casts. Those up to castFPExt are in the order of ir's conversions.
const (
	castFPExt     = 8
	castPtrToInt  = 9
	castIntToPtr  = 10
	castBitcast   = 11
	castPtrToAddr = 13
)

// cast converts a. Pointers are integers, so a cast of one is a change of width or returns a itself.
func (d *Decoder) cast(code uint64, a ir.Value, to ir.Type) ir.Value {
	from := d.f.TypeOf(a)
	op := ir.Bitcast
	switch {
	case code <= castFPExt:
		op = ir.Trunc + ir.Op(code)
	case code == castPtrToInt || code == castIntToPtr || code == castPtrToAddr:
		if to.Bits() < from.Bits() {
			op = ir.Trunc
		} else if to.Bits() > from.Bits() {
			op = ir.ZExt
		}
	}
	if !ir.IsValidConversion(op, from, to) || code > castPtrToAddr {
		badOperands("a cast")
	}
	if op == ir.Bitcast && from == to {
		return a
	}
	if in := &d.f.Insts[a]; in.Op == ir.Const && (op == ir.Trunc || op == ir.ZExt) && to.Bits() <= 64 {
		return d.f.NewConst(to, in.Bits())
	}
	if in := &d.f.Insts[a]; in.Op == ir.Data && op == ir.Trunc && !to.IsVector() && to.Bits() <= 64 {
		return d.f.NewConst(to, binary.LittleEndian.Uint64(d.f.Image(in))&ir.LowBits(to.Bits()))
	}
	v, _ := d.add(op, to, a, 0)
	return v
}

func (d *Decoder) compare(predicate uint64, a, b ir.Value) ir.Value {
	t := d.f.TypeOf(a)
	op := ir.ICmp
	switch {
	case t.IsFloat() && predicate <= uint64(ir.FTrue):
		op = ir.FCmp
	case !t.IsInt() || predicate < uint64(ir.EQ) || predicate > uint64(ir.SLE):
		badOperands("a comparison")
	}
	v, in := d.add(op, t.With(ir.I1), a, b)
	in.SetPred(ir.Pred(predicate))
	return v
}

func (d *Decoder) selectValue(condition, a, b ir.Value) ir.Value {
	t := d.f.TypeOf(a)
	if d.f.TypeOf(condition) != ir.I1 {
		d.expect(condition, t.With(ir.I1))
	}
	return d.emit(ir.Inst{Op: ir.Select, Type: t, A: condition, B: a, C: d.expect(b, t)})
}

// laneType checks the operands that extractelement and insertelement share.
func (d *Decoder) laneType(vector, index ir.Value) ir.Type {
	t, indexType := d.f.TypeOf(vector), d.f.TypeOf(index)
	if !t.IsVector() || !indexType.IsInt() || indexType.IsVector() {
		badOperands("extractelement or insertelement")
	}
	return t.Element()
}

func (d *Decoder) extractLane(vector, index ir.Value) ir.Value {
	return d.emit(ir.Inst{Op: ir.ExtractLane, Type: d.laneType(vector, index), A: vector, B: index})
}

func (d *Decoder) insertLane(vector, lane, index ir.Value) ir.Value {
	d.expect(lane, d.laneType(vector, index))
	return d.emit(ir.Inst{Op: ir.InsertLane, Type: d.f.TypeOf(vector), A: vector, B: lane, C: index})
}

func (d *Decoder) shuffle(a, b ir.Value, maskID uint64) ir.Value {
	t := d.f.TypeOf(a)
	if !t.IsVector() {
		badOperands("shufflevector")
	}
	mask := ir.PoolIndex(len(d.f.Pool))
	lanes := d.shuffleMask(maskID, 2*t.Lanes())
	return d.emit(ir.MakeShuffle(ir.Vector(lanes, t.Element()), a, d.expect(b, t), mask))
}

// member checks an index into an aggregate, and returns the member's type.
func (d *Decoder) member(t ir.Type, index uint64) ir.Type {
	if !t.IsAggregate() || index >= min(d.Module.Aggregate(t).Length, 1<<32) {
		badOperands("extractvalue or insertvalue")
	}
	member, _ := d.Module.Member(t, index)
	return member
}

// extractMember lowers an extractvalue to one ExtractMember for each index.
func (d *Decoder) extractMember(aggregate ir.Value, path []uint64) ir.Value {
	for _, index := range path {
		t := d.member(d.f.TypeOf(aggregate), index)
		aggregate = d.emit(ir.MakeExtractMember(t, aggregate, int(index)))
	}
	return aggregate
}

// insertMember lowers an insertvalue. With several indices, it extracts the inner aggregate and inserts it again.
func (d *Decoder) insertMember(aggregate, v ir.Value, path []uint64) ir.Value {
	need(path, 1)
	if len(path) > 1 {
		v = d.insertMember(d.extractMember(aggregate, path[:1]), v, path[1:])
	}
	t := d.f.TypeOf(aggregate)
	d.expect(v, d.member(t, path[0]))
	return d.emit(ir.MakeInsertMember(t, aggregate, v, int(path[0])))
}
