package bitcode

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
)

// This file turns constants into IR.
//
// A module has many constants, of which a function uses few, and a constant may refer to a later one. So a
// constants block is only copied into a constantTable. Decoder.constant materializes an entry on its first use
// in a function, after the entries that it refers to.
//
// A constant expression, such as add (ptrtoint @g, 4), becomes instructions that have the flag ir.ConstExpr
// and are in no block. In a function, legalize.Expander later puts them before their uses.

// constantAt finds the record of the value with an id, if that is a constant.
func (d *Decoder) constantAt(id uint64) (*constantTable, *constantRecord) {
	if index := id - uint64(len(d.globals)); index < uint64(len(d.constants.entries)) {
		return &d.constants, &d.constants.entries[index]
	}
	if index := id - d.firstLocalConstant; index < uint64(len(d.localConstants.entries)) {
		return &d.localConstants, &d.localConstants.entries[index]
	}
	return nil, nil
}

// constant returns the global or constant with an id, and materializes it on its first use.
func (d *Decoder) constant(id uint64) ir.Value {
	if id < uint64(len(d.globals)) {
		return d.addressOf(ir.GlobalID(id))
	}
	table, c := d.constantAt(id)
	if c == nil {
		ir.FailMalformed("value %d is not a constant", id)
	}
	if v := d.values[id]; v != 0 {
		return v
	}
	var v ir.Value
	switch {
	case c.code == constantInteger && c.isWord() && c.start < c.end:
		v = d.f.NewConst(c.typ, signed(table.operands[c.start]))
	case c.code == constantNull && c.isWord():
		v = d.f.NewConst(c.typ, 0)
	default:
		d.nesting++
		if d.nesting > MaxNesting {
			ir.FailUnsupported("a constant that contains itself or is nested more than %d deep", MaxNesting)
		}
		v = d.materialize(table, c)
		d.nesting--
		d.expect(v, c.typ)
	}
	d.values[id] = v
	if id < uint64(d.moduleValues) {
		d.materialized = append(d.materialized, uint32(id))
	}
	return v
}

// addressOf is constant for a global.
func (d *Decoder) addressOf(id ir.GlobalID) ir.Value {
	if d.values[id] == 0 {
		d.values[id] = d.f.NewAddress(id, 0)
		d.materialized = append(d.materialized, uint32(id))
	}
	return d.values[id]
}

func (d *Decoder) materialize(table *constantTable, c *constantRecord) ir.Value {
	f := d.f
	t := d.sized(c.typ)
	ops := table.operandsOf(c)
	switch c.code {
	case constantNull, constantUndef, constantPoison:
		return f.NewZero(t)
	case constantInteger, constantWideInteger, constantFloat:
		need(ops, 1)
		wantsInt := c.code != constantFloat
		if t.IsInt() != wantsInt || !t.IsNumeric() {
			ir.FailMalformed("a number has the type %v", t)
		}
		return d.splatConstant(t, d.number(t.Element(), ops))
	case constantData:
		start := len(f.Bytes)
		f.Bytes = append(f.Bytes, table.bytesOf(c)...)
		return f.NewData(t, start)
	case constantAggregate:
		return d.members(t, ops)
	case constantBlockAddress: // [type, function, block]
		need(ops, 3)
		function, block := ops[1], ops[2]
		if function >= uint64(len(d.globals)) || d.Module.Globals[function].Kind != ir.Function {
			ir.FailMalformed("a blockaddress names no function")
		}
		return f.New(ir.MakeBlockAddr(d.word, ir.GlobalID(function), ir.Block(min(block, 1<<31))))
	case constantDSOLocal, constantNoCFI: // [type, global]
		need(ops, 2)
		return d.constant(ops[1])
	case constantAsm:
		return d.inlineAsm(ops)
	}
	return d.constantExpression(c.code, t, ops)
}

// number materializes a scalar integer or float.
func (d *Decoder) number(t ir.Type, ops []uint64) ir.Value {
	f := d.f
	switch {
	case t.Bits() <= 64 && t.IsInt():
		return f.NewConst(t, signed(ops[0]))
	case t.Bits() <= 64:
		return f.NewConst(t, ops[0])
	case t == ir.F80:
		// The first operand has the high 64 bits, and the second the low 16.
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
		word := signed(optional(ops, i)) & ir.LowBits(t.Bits()-64*i)
		f.Bytes = binary.LittleEndian.AppendUint64(f.Bytes, word)
	}
	f.Bytes = f.Bytes[:start+t.Bytes()]
	return f.NewData(t, start)
}

// splatConstant repeats a constant in each lane of t, which may be a scalar.
func (d *Decoder) splatConstant(t ir.Type, lane ir.Value) ir.Value {
	if !t.IsVector() {
		return lane
	}
	d.spend(t.Lanes())
	start := len(d.f.Pool)
	for range t.Lanes() {
		d.f.Pool = append(d.f.Pool, lane)
	}
	return d.newMembers(ir.MakeWithList(ir.Members, t, ir.PoolIndex(start), t.Lanes()))
}

// members materializes a struct, array or vector from the ids of its members.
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
	return d.newMembers(ir.MakeWithList(ir.Members, t, ir.PoolIndex(start), len(ids)))
}

// newMembers adds a Members constant. It counts as a constant expression if only code can build it.
// A vector of plain numbers becomes Data, as if it came from a constantData.
func (d *Decoder) newMembers(in ir.Inst) ir.Value {
	for _, v := range d.f.List(&in) {
		member := &d.f.Insts[v]
		if member.Op == ir.Asm {
			ir.FailMalformed("inline asm is used as a value")
		}
		isPlain := member.Op == ir.Const || member.Op == ir.Zero || member.Op == ir.Data
		if member.Flags&ir.ConstExpr != 0 || in.Type.IsVector() && !isPlain {
			in.Flags = ir.ConstExpr
			d.f.HasConstExprs = true
		}
	}
	f := d.f
	if in.Flags != 0 || !in.Type.IsVector() || !isDataWidth(in.Type.Bits()) {
		return f.New(in)
	}
	start := len(f.Bytes)
	laneBytes := in.Type.Element().Bytes()
	for i, v := range f.List(&in) {
		f.Bytes = binary.LittleEndian.AppendUint64(f.Bytes, f.Insts[v].Bits())[:start+(i+1)*laneBytes]
	}
	return f.NewData(in.Type, start)
}

// inlineAsm reads [function type, flags, length, text..., length, constraints...].
func (d *Decoder) inlineAsm(ops []uint64) ir.Value {
	const intelDialect = 4
	need(ops, 3)
	asm := ir.InlineAsm{Intel: ops[1]&intelDialect != 0}
	asm.Text, ops = cutCountedString(ops[2:])
	asm.Constraints, _ = cutCountedString(ops)
	d.f.Asms = append(d.f.Asms, asm)
	return d.f.New(ir.MakeAsm(d.word, len(d.f.Asms)-1))
}

// cutCountedString splits ops after a string that starts with its length.
func cutCountedString(ops []uint64) (s string, rest []uint64) {
	need(ops, 1)
	length := ops[0]
	if length >= uint64(len(ops)) {
		tooShort()
	}
	return text(ops[1 : 1+length]), ops[1+length:]
}

// constantExpression makes the instructions of an expression, outside any block.
func (d *Decoder) constantExpression(code uint32, t ir.Type, ops []uint64) ir.Value {
	operand := func(i int) ir.Value {
		need(ops, i+1)
		return d.constant(ops[i])
	}
	pair := func(i int) (a, b ir.Value) {
		a = operand(i)
		return a, d.expect(operand(i+1), d.f.TypeOf(a))
	}
	switch code {
	case constantBinary: // [opcode, a, b]
		a, b := pair(1)
		return d.binary(optional(ops, 0), a, b)
	case constantUnary: // [opcode, a]
		return d.negate(operand(1))
	case constantCast: // [opcode, type, a]
		return d.cast(optional(ops, 0), operand(2), t)
	case constantCompare: // [type, a, b, predicate]
		a, b := pair(1)
		return d.compare(optional(ops, 3), a, b)
	case constantSelect: // [condition, a, b]
		return d.selectValue(operand(0), operand(1), operand(2))
	case constantExtractLane: // [type, vector, type, index]
		return d.extractLane(operand(1), operand(3))
	case constantInsertLane: // [vector, lane, type, index]
		return d.insertLane(operand(0), operand(1), operand(3))
	case constantShuffle: // [a, b, mask]
		return d.shuffle(operand(0), operand(1), optional(ops, 2))
	case constantShuffleTyped: // [type, a, b, mask]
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
	case constantOldGEP, constantInboundsGEP: // [source type, operands...]
		ops = ops[1:]
	case constantRangedGEP: // [source type, flags, width, the bounds of inrange, operands...]
		ops = skipRange(ops[2], ops[3:])
	default: // [source type, flags, operands...]
		ops = ops[2:]
	}
	// What is left is a type and a value for each operand.
	need(ops, 2)
	var g gep
	g.start(d, d.sized(source), d.constant(ops[1]))
	for i := 3; i < len(ops); i += 2 {
		g.step(d.constant(ops[i]))
	}
	return g.finish()
}

// shuffleMask appends the lanes of the constant with an id to the pool, and returns their number. Each must be
// below choices. It reads the record itself, since materializing would turn undefined lanes into zeros.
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
		pick := uint64(choices) // out of range, unless a case below applies
		switch {
		case lane.code == constantUndef || lane.code == constantPoison:
			d.f.Pool = append(d.f.Pool, ir.UndefinedLane)
			continue
		case lane.code == constantNull:
			pick = 0
		case lane.code == constantInteger:
			pick = signed(optional(laneTable.operandsOf(lane), 0))
		case c.code == constantData:
			pick = uint64(binary.LittleEndian.Uint32(table.bytesOf(c)[4*i:]))
		}
		if pick >= uint64(choices) {
			ir.FailMalformed("a shufflevector picks a lane that does not exist")
		}
		d.f.Pool = append(d.f.Pool, ir.Value(pick))
	}
	return c.typ.Lanes()
}
