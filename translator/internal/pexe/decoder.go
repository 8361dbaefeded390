package pexe

import (
	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// A Decoder turns bodies and initializers into IR, one at a time.
//
// A pexe numbers its values: the globals, then within a function its parameters, its constants and
// its instructions. values maps those ids to the IR. The entry of a global is zero until its first use.
// A forward reference outside a phi is declared by a record of its own, which puts a placeholder at its id.
type Decoder struct {
	*File
	f *ir.Func

	values []ir.Value
	nextID uint32
	// materialized lists the globals that this function has used. The next one clears their values.
	materialized []uint32

	reader, nested bitstream.Reader
	// operands is what is left of the current record.
	operands []uint64
	block    ir.Block
	phiRefs  []phiRef
	scratch  []ir.Value
	// cases is the values of the current switch.
	cases []uint64
}

// A phiRef is a forward reference in a phi.
type phiRef struct {
	operand ir.PoolIndex
	id      uint32
	typ     ir.Type
}

// LargestBody is a generous guess at the number of values in the largest function.
func (f *File) LargestBody() (values int) {
	const fewBitsForAValue = 16
	for i := range f.functions {
		values = max(values, int(f.functions[i].body.BitsLeft()/fewBitsForAValue))
	}
	return values
}

// NewDecoder makes a decoder for one worker, with room for functions of so many values.
func (f *File) NewDecoder(room int) *Decoder {
	return &Decoder{File: f, values: make([]ir.Value, f.globalCount(), f.globalCount()+room)}
}

func (d *Decoder) start(id ir.GlobalID, f *ir.Func) {
	f.Reset(d.Module, id)
	for _, i := range d.materialized {
		d.values[i] = 0
	}
	d.f = f
	d.values = d.values[:d.globalCount()]
	d.materialized = d.materialized[:0]
	d.nextID = uint32(len(d.values))
	d.block = 0
	d.phiRefs = d.phiRefs[:0]
}

// Function decodes the body of a function into f.
func (d *Decoder) Function(id ir.GlobalID, f *ir.Func) {
	d.start(id, f)
	sig := d.functions[id].signature
	checkPassed(sig.result())
	for i, t := range sig.parameters() {
		checkPassed(t)
		d.emit(ir.MakeParam(t, i, 0))
	}
	r := &d.reader
	r.Enter(d.functions[id].body, blockFunction, &d.info)
	for kind := r.Next(); kind != bitstream.End; kind = r.Next() {
		switch {
		case kind == bitstream.Record:
			d.operands = r.Operands
			d.instruction(r.Code)
		case r.Code == blockConstants:
			d.constants(r.Body)
		case r.Code != blockNames:
			ir.FailMalformed("the body has the unknown block %d", r.Code)
		}
	}
	hasAllBlocks := len(f.Blocks) > 0 && int(d.block) == len(f.Blocks)
	if !hasAllBlocks || int(f.Blocks[d.block-1].End) != len(f.Code) {
		ir.FailMalformed("the body ends within a block")
	}
	d.resolveForwardRefs()
}

func (d *Decoder) constants(body bitstream.Cursor) {
	const (
		codeSetType   = 1
		codeUndefined = 3
		codeInteger   = 4
		codeFloat     = 6
	)
	f := d.f
	t := ir.Void
	r := &d.nested
	r.Enter(body, blockConstants, &d.info)
	for r.NextRecord() {
		d.operands = r.Operands
		switch {
		case r.Code == codeSetType:
			t = d.nextType()
		case r.Code == codeUndefined && t != ir.Void:
			d.define(f.NewZero(t))
		case r.Code == codeInteger && t.IsInt() && !t.IsVector():
			d.define(f.NewConst(t, signed(d.next())))
		case r.Code == codeFloat && t.IsFloat() && !t.IsVector():
			d.define(f.NewConst(t, d.next()))
		default:
			ir.FailMalformed("constant record %d does not make a value of type %v", r.Code, t)
		}
	}
}

// emit adds an instruction, and gives its result the next id.
func (d *Decoder) emit(in ir.Inst) {
	v := d.f.Emit(in)
	if in.Type != ir.Void {
		d.define(v)
	}
}

// define gives the next id to v, which is not a placeholder.
func (d *Decoder) define(v ir.Value) {
	id := d.nextID
	d.nextID++
	if int(id) == len(d.values) {
		d.values = append(d.values, v)
		return
	}
	if placeholder := d.values[id]; placeholder != 0 {
		d.f.Replace(placeholder, d.expect(v, d.f.TypeOf(placeholder)))
	}
	d.values[id] = v
}

// declareForwardRef reads [absolute id, type], and makes a placeholder for that value.
func (d *Decoder) declareForwardRef() {
	id := d.next()
	t := d.nextType()
	// Each value before it takes at least two bits.
	if id < uint64(d.nextID) || id-uint64(d.nextID) > d.reader.BitsLeft()/2 {
		ir.FailMalformed("value %d cannot be declared ahead here", id)
	}
	for uint64(len(d.values)) <= id {
		d.values = append(d.values, 0)
	}
	if d.values[id] == 0 {
		d.values[id] = d.f.New(ir.Inst{Op: ir.Copy, Type: t})
	}
	d.expect(d.values[id], t)
}

func (d *Decoder) resolveForwardRefs() {
	if len(d.values) > int(d.nextID) {
		ir.FailMalformed("value %d is declared but never defined", len(d.values)-1)
	}
	for _, ref := range d.phiRefs {
		d.f.Pool[ref.operand] = d.expect(d.valueAt(ref.id), ref.typ)
	}
	if d.f.HasForwardUses {
		d.f.ResolveCopies()
	}
}

// next consumes an operand of the current record.
func (d *Decoder) next() uint64 {
	if len(d.operands) == 0 {
		panic(errTooShort)
	}
	operand := d.operands[0]
	d.operands = d.operands[1:]
	return operand
}

func (d *Decoder) nextType() ir.Type { return d.valueType(d.next()) }

func (d *Decoder) nextBlock() ir.Block { return d.f.CheckedBlock(d.next()) }

// nextTarget consumes the successor of a terminator.
func (d *Decoder) nextTarget() ir.Block {
	b := d.nextBlock()
	if b == 0 {
		ir.FailMalformed("block %d cannot lead to the entry", d.block)
	}
	return b
}

// nextValueID consumes a relative value id, and returns the absolute one.
func (d *Decoder) nextValueID() uint32 { return d.nextID - uint32(d.next()) }

func (d *Decoder) nextValue() ir.Value { return d.valueAt(d.nextValueID()) }

func (d *Decoder) nextValueOf(t ir.Type) ir.Value { return d.expect(d.nextValue(), t) }

func (d *Decoder) valueAt(id uint32) ir.Value {
	if id < d.nextID {
		if v := d.values[id]; v != 0 {
			return v
		}
		d.checkAddressable(ir.GlobalID(id))
		return d.addressOf(id)
	}
	if uint(id) >= uint(len(d.values)) || d.values[id] == 0 {
		ir.FailMalformed("value %d is used but neither defined nor declared", id)
	}
	d.f.HasForwardUses = true
	return d.values[id]
}

func (d *Decoder) addressOf(global uint32) ir.Value {
	d.values[global] = d.f.NewAddress(ir.GlobalID(global), 0)
	d.materialized = append(d.materialized, global)
	return d.values[global]
}

// expect checks that v has type t, and returns it.
func (d *Decoder) expect(v ir.Value, t ir.Type) ir.Value {
	if d.f.Insts[v].Type != t {
		d.wrongType(v, t)
	}
	return v
}

func (d *Decoder) wrongType(v ir.Value, t ir.Type) {
	ir.FailMalformed("a value of type %v stands where %v is needed", d.f.TypeOf(v), t)
}

func badOperands(instruction string) {
	ir.FailMalformed("the operands of %s do not fit it", instruction)
}

// nextAlignment consumes the alignment of a load or store, as log2(bytes)+1. PNaCl allows at most that of an f64.
func (d *Decoder) nextAlignment() ir.Flags { return ir.AlignedTo(1 << (min(max(d.next(), 1), 4) - 1)) }
