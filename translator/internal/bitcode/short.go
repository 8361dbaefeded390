package bitcode

import (
	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// Most records are a load, store, branch, cast, comparison, binary operator or getelementptr on scalars, whose operands
// are defined already. The general way takes a call for each operand, which costs more than the work. So each method
// here reads the common case of one record straight from the stream. For any other case, such as a forward reference
// or an error, it adds no instruction and returns false, and the general way starts over.

// The indices in shortShapes.
const (
	loadShape = iota + 1
	storeShape
	binaryShape
	flaggedBinaryShape
	castShape
	flaggedCastShape
	compareShape
	jumpShape
	branchShape
	gepShape
	phiShape
	callShape
)

var shortShapes = [...]bitstream.Shape{
	loadShape:          {Code: instLoad, Items: 1, Others: 3},
	storeShape:         {Code: instStore, Items: 2, Others: 2},
	binaryShape:        {Code: instBinary, Items: 2, Others: 1},
	flaggedBinaryShape: {Code: instBinary, Items: 2, Others: 2},
	castShape:          {Code: instCast, Items: 1, Others: 2},
	flaggedCastShape:   {Code: instCast, Items: 1, Others: 3, IgnoresRest: true},
	compareShape:       {Code: instCompare, Items: 2, Others: 1},
	jumpShape:          {Code: instBranch, Items: 1},
	branchShape:        {Code: instBranch, Items: 3},
	gepShape:           {Code: instGEP, Others: 2, HasList: true},
	phiShape:           {Code: instPhi, HasList: true},
	callShape:          {Code: instCall, HasList: true},
}

// shortRecords reads records for as long as they are of those cases.
func (d *Decoder) shortRecords() {
	for {
		shape, l, b := d.shortcuts.Match(d.reader.Peek())
		if d.hasDebugInformation && shape != 0 {
			d.notePosition(shortShapes[shape].Code, nil)
		}
		isRead := false
		switch shape {
		case loadShape:
			isRead = d.shortLoad(l, b)
		case storeShape:
			isRead = d.shortStore(l, b)
		case binaryShape, flaggedBinaryShape:
			isRead = d.shortBinary(l, b)
		case castShape, flaggedCastShape:
			isRead = d.shortCast(l, b)
		case compareShape:
			isRead = d.shortCompare(l, b)
		case jumpShape:
			isRead = d.shortJump(b)
		case branchShape:
			isRead = d.shortBranch(b)
		case gepShape:
			isRead = d.shortGEP(l, b)
		case phiShape:
			isRead = d.shortPhi(b)
		case callShape:
			isRead = d.shortCall(b)
		}
		if !isRead {
			return
		}
		d.instructions++
	}
}

// earlier is the value at a distance back, or zero for a forward reference or a constant that is not materialized.
func (d *Decoder) earlier(distance uint64) ir.Value {
	if id := uint64(len(d.values)) - distance; id < uint64(len(d.values)) {
		return d.values[id]
	}
	return 0
}

// operand is earlier, but materializes a constant. rest is the bits after the distance.
func (d *Decoder) operand(distance uint64, rest bitstream.Bits) ir.Value {
	if !rest.Holds() || distance-1 >= uint64(len(d.values)) {
		return 0
	}
	return d.valueAt(uint32(uint64(len(d.values)) - distance))
}

// usualAligns bounds the log2 of an alignment that the flags of an access have room for.
const usualAligns = 7

// shortLoad reads [address, type, alignment, volatile].
func (d *Decoder) shortLoad(l *bitstream.Layout, b bitstream.Bits) bool {
	distance, b := b.Item()
	typeID, align, b := b.Pair(l)
	types, log2Align := d.types, align-1
	if typeID >= uint64(len(types)) || log2Align >= usualAligns {
		return false
	}
	f := d.f
	address, t := d.earlier(distance), types[typeID].Type
	if address == 0 {
		address = d.operand(distance, b)
	}
	if f.TypeOf(address) != d.word || !t.IsNumeric() || !d.reader.Consume(b) {
		return false
	}
	v, in := f.Append()
	in.Op, in.Type = ir.Load, t
	in.A = address
	in.Flags = ir.Flags(0).WithLog2Align(log2Align)
	d.define(v)
	d.noteAccess(v)
	return true
}

// shortStore reads [address, value, alignment, volatile].
func (d *Decoder) shortStore(l *bitstream.Layout, b bitstream.Bits) bool {
	first, b := b.Item()
	second, b := d.reader.Refill(b).Item()
	align, isVolatile, b := b.Pair(l)
	f, log2Align := d.f, align-1
	address, v := d.earlier(first), d.earlier(second)
	if address == 0 || v == 0 {
		address, v = d.operand(first, b), d.operand(second, b)
	}
	if isVolatile != 0 || log2Align >= usualAligns || f.TypeOf(address) != d.word || v == 0 || !d.reader.Consume(b) {
		return false
	}
	store, in := f.Append()
	in.Op = ir.Store
	in.A, in.B = v, address
	in.Flags = ir.Flags(0).WithLog2Align(log2Align)
	d.noteAccess(store)
	return true
}

// shortBinary reads [a, b, opcode, flags if any], on integers.
func (d *Decoder) shortBinary(l *bitstream.Layout, b bitstream.Bits) bool {
	first, b := b.Item()
	second, b := b.Item()
	opcode, flags, b := b.Pair(l)
	f := d.f
	x, y := d.earlier(first), d.earlier(second)
	if y == 0 && x != 0 {
		y = d.operand(second, b)
	}
	t := f.TypeOf(x)
	if opcode >= uint64(len(intOps)) || !t.IsInt() || f.TypeOf(y) != t || !d.reader.Consume(b) {
		return false
	}
	v, in := f.Append()
	in.Op, in.Type = intOps[opcode], t
	in.A, in.B = x, y
	d.applyFlags(in, flags)
	d.define(v)
	return true
}

// shortCompare reads [a, b, predicate], on integers.
func (d *Decoder) shortCompare(l *bitstream.Layout, b bitstream.Bits) bool {
	first, b := b.Item()
	second, b := d.reader.Refill(b).Item()
	var predicate uint64
	if l.IsAbbreviated {
		predicate, _, b = b.Pair(l)
	} else {
		predicate, b = b.Item()
	}
	if predicate < uint64(ir.EQ) || predicate > uint64(ir.SLE) {
		return false
	}
	f := d.f
	x, y := d.earlier(first), d.earlier(second)
	if y == 0 && x != 0 {
		y = d.operand(second, b)
	}
	if t := f.TypeOf(x); !t.IsInt() || t.IsVector() || f.TypeOf(y) != t || !d.reader.Consume(b) {
		return false
	}
	v, in := f.Append()
	in.Op, in.Type = ir.ICmp, ir.I1
	in.A, in.B = x, y
	in.SetPred(ir.Pred(predicate))
	d.define(v)
	return true
}

// shortCast reads [a, type, opcode, flags if any], if that is trunc, zext or sext of a scalar that is no constant.
func (d *Decoder) shortCast(l *bitstream.Layout, b bitstream.Bits) bool {
	distance, b := b.Item()
	typeID, opcode, b := b.Pair(l)
	if typeID >= uint64(len(d.types)) || opcode > uint64(ir.SExt-ir.Trunc) {
		return false
	}
	f := d.f
	a, op := d.earlier(distance), ir.Trunc+ir.Op(opcode)
	from, to := f.TypeOf(a), d.types[typeID].Type
	areScalars := from.IsInt() && to.IsInt() && !(from | to).IsVector()
	isValid := from != to && (to < from) == (op == ir.Trunc)
	if !areScalars || !isValid || f.Insts[a].Op.IsConstant() || !d.reader.Consume(b) {
		return false
	}
	v, in := f.Append()
	in.Op, in.Type = op, to
	in.A = a
	d.define(v)
	return true
}

// isTarget reports whether a block exists, and is not the entry.
func (d *Decoder) isTarget(block uint64) bool { return block != 0 && block < uint64(len(d.f.Blocks)) }

// shortJump reads [block].
func (d *Decoder) shortJump(b bitstream.Bits) bool {
	to, b := b.Item()
	if !d.isTarget(to) || !d.reader.Consume(b) {
		return false
	}
	f := d.f
	_, in := f.Append()
	in.SetJump(ir.Block(to))
	f.CloseBlock(d.block)
	d.block++
	return true
}

// shortBranch reads [block, block, condition].
func (d *Decoder) shortBranch(b bitstream.Bits) bool {
	taken, b := b.Item()
	other, b := b.Item()
	distance, b := b.Item()
	f := d.f
	condition := d.earlier(distance)
	if !d.isTarget(taken) || !d.isTarget(other) || f.TypeOf(condition) != ir.I1 || !d.reader.Consume(b) {
		return false
	}
	v, in := f.Append()
	in.SetBranch(condition, ir.Block(taken), ir.Block(other))
	d.branches = append(d.branches, numberedValue{d.instructions, v})
	f.CloseBlock(d.block)
	d.block++
	return true
}
