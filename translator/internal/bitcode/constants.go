package bitcode

import (
	"encoding/binary"
	"slices"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// Records of a constants block.
const (
	constantSetType      = 1
	constantNull         = 2
	constantUndef        = 3
	constantInteger      = 4
	constantWideInteger  = 5
	constantFloat        = 6
	constantAggregate    = 7
	constantString       = 8
	constantCString      = 9
	constantBinary       = 10
	constantCast         = 11
	constantOldGEP       = 12
	constantSelect       = 13
	constantExtractLane  = 14
	constantInsertLane   = 15
	constantShuffle      = 16
	constantCompare      = 17
	constantShuffleTyped = 19
	constantInboundsGEP  = 20
	constantBlockAddress = 21
	constantData         = 22
	constantIndexedGEP   = 24
	constantUnary        = 25
	constantPoison       = 26
	constantDSOLocal     = 27
	constantNoCFI        = 29
	constantAsm          = 30
	constantRangedGEP    = 31
	constantGEP          = 32
)

// A constantTable holds constants as their records, since they refer to each other in any order.
// A decoder turns one into IR when it is first used.
type constantTable struct {
	entries  []constant
	operands []uint64
	// bytes holds strings and arrays of numbers, as they are in memory.
	bytes []byte
}

type constant struct {
	code       uint32
	typ        ir.Type
	start, end uint32
}

func (t *constantTable) reset() {
	t.entries, t.operands, t.bytes = t.entries[:0], t.operands[:0], t.bytes[:0]
}

func (t *constantTable) operandsOf(c *constant) []uint64 {
	if c.code == constantData {
		return nil
	}
	return t.operands[c.start:c.end]
}

func (t *constantTable) read(f *File, r *bitstream.Reader) {
	typ := ir.I32
	for r.NextRecord() {
		c := constant{code: uint32(min(r.Code, 255)), typ: typ}
		switch r.Code {
		case constantSetType:
			need(r.Operands, 1)
			typ = f.typeAt(r.Operands[0])
			continue
		case constantCString:
			r.Operands = append(r.Operands, 0)
			fallthrough
		case constantString, constantData:
			c.code, c.start = constantData, uint32(len(t.bytes))
			t.appendElements(r.Operands, f.elementBytes(typ, len(r.Operands)))
			c.end = uint32(len(t.bytes))
		default:
			c.start = uint32(len(t.operands))
			t.operands = append(t.operands, r.Operands...)
			c.end = uint32(len(t.operands))
		}
		t.entries = append(t.entries, c)
	}
}

// elementBytes is the size of an element of an array or vector of count plain numbers.
func (f *File) elementBytes(t ir.Type, count int) int {
	element, length := t.Element(), uint64(t.Lanes())
	if t.IsAggregate() {
		element, length = f.Module.Aggregate(t).Element, f.Module.Aggregate(t).Length
	}
	width := element.Bits()
	if element == t || !element.IsNumeric() || element.IsVector() || length != uint64(count) || width < 8 || width > 64 || !ir.IsPow2(width) {
		ir.FailMalformed("a sequence of %d numbers does not fit its type", count)
	}
	return width / 8
}

func (t *constantTable) appendElements(elements []uint64, size int) {
	start := len(t.bytes)
	// Each store writes eight bytes, and the next one covers the excess.
	t.bytes = slices.Grow(t.bytes, len(elements)*size+8)
	image := t.bytes[start:cap(t.bytes)]
	for i, e := range elements {
		binary.LittleEndian.PutUint64(image[i*size:], e)
	}
	t.bytes = t.bytes[:start+len(elements)*size]
}

// constantAt finds the record of the value with an id, if that is a constant.
func (d *Decoder) constantAt(id uint64) (*constantTable, *constant) {
	if index := id - uint64(len(d.globals)); index < uint64(len(d.constants.entries)) {
		return &d.constants, &d.constants.entries[index]
	}
	if index := id - d.firstLocalConstant; index < uint64(len(d.localConstants.entries)) {
		return &d.localConstants, &d.localConstants.entries[index]
	}
	return nil, nil
}

// constant gives the global or constant with an id, making it on its first use.
func (d *Decoder) constant(id uint64) ir.Value {
	table, c := d.constantAt(id)
	if c == nil && id >= uint64(len(d.globals)) {
		ir.FailMalformed("value %d is not a constant", id)
	}
	if v := d.values[id]; v != 0 {
		return v
	}
	var v ir.Value
	if c == nil {
		v = d.f.NewAddress(ir.GlobalID(id), 0)
	} else {
		d.nesting++
		if d.nesting > MaxNesting {
			ir.FailUnsupported("a constant that contains itself or is nested more than %d deep", MaxNesting)
		}
		v = d.makeConstant(table, c)
		d.nesting--
		d.expect(v, c.typ)
	}
	d.values[id] = v
	if id < uint64(d.moduleValues) {
		d.imported = append(d.imported, uint32(id))
	}
	return v
}

func (d *Decoder) makeConstant(table *constantTable, c *constant) ir.Value {
	f, t, ops := d.f, d.sized(c.typ), table.operandsOf(c)
	switch c.code {
	case constantNull, constantUndef, constantPoison:
		return f.NewZero(t)
	case constantInteger, constantWideInteger, constantFloat:
		need(ops, 1)
		if t.IsInt() == (c.code == constantFloat) || !t.IsNumeric() {
			ir.FailMalformed("a number has the type %v", t)
		}
		return d.splatConstant(t, d.number(t.Element(), ops))
	case constantData:
		start := len(f.Bytes)
		f.Bytes = append(f.Bytes, table.bytes[c.start:c.end]...)
		return f.NewData(t, start)
	case constantAggregate:
		return d.members(t, ops)
	case constantBlockAddress:
		need(ops, 3)
		if ops[1] >= uint64(len(d.globals)) || d.Module.Globals[ops[1]].Kind != ir.Function {
			ir.FailMalformed("a blockaddress names no function")
		}
		return f.New(ir.MakeBlockAddr(d.word, ir.GlobalID(ops[1]), ir.Block(min(ops[2], 1<<31))))
	case constantDSOLocal, constantNoCFI:
		need(ops, 2)
		return d.constant(ops[1])
	case constantAsm:
		return d.inlineAsm(ops)
	}
	return d.constantExpression(c.code, t, ops)
}

func (d *Decoder) number(t ir.Type, ops []uint64) ir.Value {
	f := d.f
	switch {
	case t.Bits() <= 64 && t.IsInt():
		return f.NewConst(t, signed(ops[0]))
	case t.Bits() <= 64:
		return f.NewConst(t, ops[0])
	case t == ir.F80:
		need(ops, 2)
		return f.NewWords(t, ops[0]<<16|ops[1]&0xffff, ops[0]>>48)
	case t == ir.F128:
		need(ops, 2)
		return f.NewWords(t, ops[0], ops[1])
	}
	// The writer leaves out high words that are zero.
	start := len(f.Bytes)
	d.spend(t.Bytes())
	for i := range (t.Bits() + 63) / 64 {
		f.Bytes = binary.LittleEndian.AppendUint64(f.Bytes, signed(optional(ops, i))&ir.LowBits(t.Bits()-64*i))
	}
	f.Bytes = f.Bytes[:start+t.Bytes()]
	return f.NewData(t, start)
}

func (d *Decoder) splatConstant(t ir.Type, lane ir.Value) ir.Value {
	if !t.IsVector() {
		return lane
	}
	d.spend(t.Lanes())
	start := len(d.f.Pool)
	for range t.Lanes() {
		d.f.Pool = append(d.f.Pool, lane)
	}
	return d.newMembers(t, start)
}

func (d *Decoder) members(t ir.Type, ids []uint64) ir.Value {
	length := uint64(t.Lanes())
	if t.IsAggregate() {
		length = d.Module.Aggregate(t).Length
	}
	if !t.IsAggregate() && !t.IsVector() || length != uint64(len(ids)) {
		ir.FailMalformed("an aggregate of %d members does not fit its type", len(ids))
	}
	start := len(d.f.Pool)
	d.f.Pool = append(d.f.Pool, make([]ir.Value, len(ids))...)
	for i, id := range ids {
		want := t.Element()
		if t.IsAggregate() {
			want, _ = d.Module.Member(t, uint64(i))
		}
		member := d.expect(d.constant(id), want)
		d.f.Pool[start+i] = member
	}
	return d.flagMembers(ir.MakeWithList(ir.Members, t, ir.PoolIndex(start), len(ids)))
}

func (d *Decoder) newMembers(t ir.Type, start int) ir.Value {
	return d.flagMembers(ir.MakeWithList(ir.Members, t, ir.PoolIndex(start), len(d.f.Pool)-start))
}

// flagMembers adds an aggregate, as an expression if code has to put it together.
// A vector of plain numbers becomes Data, like one that the writer stored so.
func (d *Decoder) flagMembers(in ir.Inst) ir.Value {
	for _, v := range d.f.List(&in) {
		member := &d.f.Insts[v]
		if member.Op == ir.Asm {
			ir.FailMalformed("inline asm is used as a value")
		}
		isPlain := member.Op == ir.Const || member.Op == ir.Zero || member.Op == ir.Data
		if member.Flags&ir.ConstExpr != 0 || in.Type.IsVector() && !isPlain {
			in.Flags, d.f.HasConstExprs = ir.ConstExpr, true
		}
	}
	if width := in.Type.Bits(); in.Flags != 0 || !in.Type.IsVector() || width < 8 || width > 64 || !ir.IsPow2(width) {
		return d.f.New(in)
	}
	f, start := d.f, len(d.f.Bytes)
	for i, v := range f.List(&in) {
		f.Bytes = binary.LittleEndian.AppendUint64(f.Bytes, f.Insts[v].Bits())[:start+(i+1)*in.Type.Element().Bytes()]
	}
	return f.NewData(in.Type, start)
}

func (d *Decoder) inlineAsm(ops []uint64) ir.Value {
	const intelDialect = 4
	need(ops, 3)
	asm := ir.InlineAsm{Intel: ops[1]&intelDialect != 0}
	ops = ops[2:]
	for _, field := range []*string{&asm.Text, &asm.Constraints} {
		need(ops, 1)
		if ops[0] >= uint64(len(ops)) {
			tooShort()
		}
		*field, ops = text(ops[1:1+ops[0]]), ops[1+ops[0]:]
	}
	d.f.Asms = append(d.f.Asms, asm)
	return d.f.New(ir.MakeAsm(d.word, len(d.f.Asms)-1))
}

// constantExpression makes the instructions of an expression, outside any block.
func (d *Decoder) constantExpression(code uint32, t ir.Type, ops []uint64) ir.Value {
	operand := func(i int) ir.Value {
		need(ops, i+1)
		return d.constant(ops[i])
	}
	switch code {
	case constantBinary:
		return d.binary(optional(ops, 0), operand(1), operand(2))
	case constantUnary:
		return d.negate(operand(1))
	case constantCast:
		return d.cast(optional(ops, 0), operand(2), t)
	case constantCompare:
		return d.compare(optional(ops, 3), operand(1), operand(2))
	case constantSelect:
		return d.choose(operand(0), operand(1), operand(2))
	case constantExtractLane:
		return d.extractLane(operand(1), operand(3))
	case constantInsertLane:
		return d.insertLane(operand(0), operand(1), operand(3))
	case constantShuffle:
		return d.shuffle(operand(0), operand(1), optional(ops, 2))
	case constantShuffleTyped:
		return d.shuffle(operand(1), operand(2), optional(ops, 3))
	case constantOldGEP, constantInboundsGEP, constantIndexedGEP, constantRangedGEP, constantGEP:
		return d.constantGEP(code, ops)
	}
	ir.FailUnsupported("a constant of kind %d", code)
	return 0
}

func (d *Decoder) constantGEP(code uint32, ops []uint64) ir.Value {
	need(ops, 3)
	source := d.typeAt(ops[0])
	switch code {
	case constantOldGEP, constantInboundsGEP:
		ops = ops[1:]
	case constantRangedGEP:
		ops = skipRange(ops[2], ops[3:])
	default:
		ops = ops[2:]
	}
	// What is left is a type and a value for each operand.
	need(ops, 2)
	g := d.startGEP(source, d.constant(ops[1]))
	for i := 3; i < len(ops); i += 2 {
		g.step(d.constant(ops[i]))
	}
	return g.finish()
}

// shuffleMask appends the lanes of the constant with an id to the pool, and gives their number.
// It reads the record, where undefined lanes are not yet zeros.
func (d *Decoder) shuffleMask(id uint64, choices int) int {
	table, c := d.constantAt(id)
	if c == nil || !c.typ.IsVector() || c.typ.Element() != ir.I32 {
		ir.FailMalformed("the mask of a shufflevector is not a constant vector")
	}
	d.spend(c.typ.Lanes())
	for i := range c.typ.Lanes() {
		laneTable, lane := table, c
		if c.code == constantAggregate {
			laneTable, lane = d.constantAt(optional(table.operandsOf(c), i))
			if lane == nil {
				lane = c
			}
		}
		pick := uint64(choices)
		switch {
		case lane.code == constantUndef || lane.code == constantPoison:
			d.f.Pool = append(d.f.Pool, ir.UndefinedLane)
			continue
		case lane.code == constantNull:
			pick = 0
		case lane.code == constantInteger:
			pick = signed(optional(laneTable.operandsOf(lane), 0))
		case c.code == constantData:
			pick = uint64(binary.LittleEndian.Uint32(table.bytes[int(c.start)+4*i:]))
		}
		if pick >= uint64(choices) {
			ir.FailMalformed("a shufflevector picks a lane that does not exist")
		}
		d.f.Pool = append(d.f.Pool, ir.Value(pick))
	}
	return c.typ.Lanes()
}
