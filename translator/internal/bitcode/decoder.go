package bitcode

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// A Decoder turns bodies and initializers into IR, one at a time.
//
// Bitcode numbers its values: the globals, the module's constants, then within a function its
// parameters, its constants and its instructions. values maps those ids to the IR.
type Decoder struct {
	*File
	word ir.Type
	f    *ir.Func

	values       []ir.Value
	moduleValues int
	// imported lists the module's ids that this function used, to forget them for the next.
	imported           []uint32
	localConstants     constantTable
	firstLocalConstant uint64
	localMetadata      bitstream.Cursor
	localStrings       []string
	localNodes         []weightNode
	attachments        bitstream.Cursor
	// instructions counts the records that are one in LLVM, and branches lists the conditional ones.
	instructions uint32
	branches     []numberedBranch
	// nesting is the depth of the constant being made, and zero among instructions.
	nesting int
	budget  int

	reader, nested bitstream.Reader
	// taken counts the operands of the current record that were used.
	taken   int
	block   ir.Block
	forward []forwardUse
	phiUses []phiUse
	scratch []ir.Value
}

// A forwardUse is a copy that stands in for a value not read yet.
type forwardUse struct {
	standIn ir.Value
	id      uint32
}

// A phiUse is a place in the pool that waits for a value not read yet.
type phiUse struct {
	place, id uint32
	typ       ir.Type
}

// expansionBudget bounds what short records, such as splats, unpack into for one function.
const expansionBudget = 1 << 26

// LargestBody is a generous guess at the number of values in the module's largest function.
func (f *File) LargestBody() (values int) {
	const fewBitsForAValue = 24
	for i := range f.globals {
		values = max(values, int(f.globals[i].body.BitsLeft()/fewBitsForAValue))
	}
	return values
}

// NewDecoder makes a decoder for one worker, with room for functions of so many values.
func (f *File) NewDecoder(room int) *Decoder {
	n := len(f.globals) + len(f.constants.entries)
	return &Decoder{File: f, word: f.Module.Layout.Word, moduleValues: n, values: make([]ir.Value, n, n+room)}
}

func (d *Decoder) start(id ir.GlobalID, f *ir.Func) {
	f.Reset(d.Module, id)
	for _, i := range d.imported {
		d.values[i] = 0
	}
	d.f, d.values, d.imported = f, d.values[:d.moduleValues], d.imported[:0]
	d.localConstants.reset()
	d.localMetadata, d.localStrings = bitstream.Cursor{}, d.localStrings[:0]
	d.attachments, d.instructions, d.branches = bitstream.Cursor{}, 0, d.branches[:0]
	d.nesting, d.block, d.budget = 0, 0, expansionBudget
	d.forward, d.phiUses = d.forward[:0], d.phiUses[:0]
}

func (d *Decoder) spend(n int) {
	d.budget -= n
	if d.budget < 0 {
		ir.FailUnsupported("constants that unpack to more than %d elements", expansionBudget)
	}
}

// Initializer decodes into f the value of a variable, the target of an alias or the resolver of
// an ifunc.
func (d *Decoder) Initializer(id ir.GlobalID, f *ir.Func) ir.Value {
	d.start(id, f)
	want := d.word
	if g := f.Global(); g.Kind == ir.Variable {
		want = d.sized(g.Type)
	}
	return d.expect(d.constant(d.globals[id].value), want)
}

// Function decodes the body of a function into f.
func (d *Decoder) Function(id ir.GlobalID, f *ir.Func) {
	d.start(id, f)
	entry := &d.globals[id]
	if entry.refusal != "" {
		ir.FailUnsupported("%s", entry.refusal)
	}
	d.parameters(entry)
	r := &d.reader
	r.Enter(entry.body, blockFunction, &d.info)
	for kind := r.Next(); kind != bitstream.End; kind = r.Next() {
		switch {
		case kind == bitstream.Record:
			d.taken = 0
			d.instruction(r.Code)
			d.instructions++
		case r.Code == blockConstants:
			d.readLocalConstants(r.Body)
		case r.Code == blockMetadata:
			d.localMetadata = r.Body
		case r.Code == blockAttachments:
			d.attachments = r.Body
		}
	}
	if len(f.Blocks) == 0 || int(d.block) != len(f.Blocks) {
		ir.FailMalformed("the body ends within a block")
	}
	d.resolveForwardUses()
	d.checkBlocks()
}

func (d *Decoder) parameters(entry *globalEntry) {
	types := entry.signature.passable().types
	if types[0] != ir.Void {
		d.sized(types[0])
	}
	d.scratch = arena.Remake(d.scratch, len(types)-1)
	d.attributesAt(entry.attributes).applyTo(d.scratch)
	for i, t := range types[1:] {
		d.define(d.f.Emit(ir.MakeParam(d.sized(t), i, d.checkAttr(d.scratch[i], t))))
	}
}

func (d *Decoder) checkAttr(attr ir.Attr, t ir.Type) ir.Attr {
	if attr&ir.AttrUnsupported != 0 {
		ir.FailUnsupported("an inalloca, preallocated or Swift argument")
	}
	if t != d.word && (attr>>ir.ByValShift != 0 || attr&(ir.AttrSRet|ir.AttrNest) != 0) {
		ir.FailMalformed("an argument of type %v has an attribute of pointers", t)
	}
	return attr
}

func (d *Decoder) readLocalConstants(body bitstream.Cursor) {
	if len(d.localConstants.entries) > 0 {
		ir.FailMalformed("a function has two blocks of constants")
	}
	d.firstLocalConstant = uint64(len(d.values))
	d.nested.Enter(body, blockConstants, &d.info)
	d.localConstants.read(d.File, &d.nested)
	d.values = append(d.values, make([]ir.Value, len(d.localConstants.entries))...)
}

// define gives v the next id.
func (d *Decoder) define(v ir.Value) { d.values = append(d.values, v) }

// defineAlias gives the next id to a value that may have one already. A stand-in gets a real
// instruction, or it could come to stand in for itself.
func (d *Decoder) defineAlias(v ir.Value) {
	if in := &d.f.Insts[v]; in.Op == ir.Copy {
		v = d.f.Emit(ir.Inst{Op: ir.Bitcast, Type: in.Type, A: v})
	}
	d.define(v)
}

// next takes an operand of the current record.
func (d *Decoder) next() uint64 {
	i := d.taken
	if uint(i) >= uint(len(d.reader.Operands)) {
		panic(errTooShort)
	}
	d.taken++
	return d.reader.Operands[i]
}

// rest is the operands not taken yet.
func (d *Decoder) rest() []uint64 { return d.reader.Operands[d.taken:] }

// nextID takes a value's id, which the record gives as a distance back from the next id.
func (d *Decoder) nextID() uint32 { return uint32(len(d.values)) - uint32(d.next()) }

func (d *Decoder) nextType() ir.Type { return d.sized(d.typeAt(d.next())) }

func (d *Decoder) nextBlock() ir.Block { return d.f.CheckedBlock(d.next()) }

// nextValue takes a value. One that is not read yet comes with its type.
func (d *Decoder) nextValue() ir.Value {
	id := d.nextID()
	if uint(id) >= uint(len(d.values)) {
		return d.standIn(id, d.nextType())
	}
	if v := d.values[id]; v != 0 {
		return v
	}
	return d.constant(uint64(id))
}

// nextValueOf takes a value whose type is known.
func (d *Decoder) nextValueOf(t ir.Type) ir.Value { return d.valueOf(d.nextID(), t) }

func (d *Decoder) valueOf(id uint32, t ir.Type) ir.Value {
	if uint(id) >= uint(len(d.values)) {
		return d.standIn(id, d.sized(t))
	}
	return d.expect(d.valueAt(id), t)
}

func (d *Decoder) valueAt(id uint32) ir.Value {
	if uint(id) >= uint(len(d.values)) {
		ir.FailMalformed("value %d is used but never defined", id)
	}
	if v := d.values[id]; v != 0 {
		return v
	}
	return d.constant(uint64(id))
}

func (d *Decoder) standIn(id uint32, t ir.Type) ir.Value {
	v := d.f.New(ir.Inst{Op: ir.Copy, Type: t})
	d.forward = append(d.forward, forwardUse{v, id})
	return v
}

func (d *Decoder) resolveForwardUses() {
	f := d.f
	for _, use := range d.phiUses {
		v := d.expect(d.valueAt(use.id), use.typ)
		f.Pool[use.place] = v
	}
	for _, use := range d.forward {
		f.Replace(use.standIn, d.expect(d.valueAt(use.id), f.TypeOf(use.standIn)))
	}
	f.HasForwardUses = len(d.forward) > 0
	if f.HasForwardUses {
		f.ResolveCopies()
	}
}

// checkBlocks holds edges to their rules: none leads to the entry, and exceptions lead to landing
// pads and nothing else does.
func (d *Decoder) checkBlocks() {
	f := d.f
	hasPads := f.Global().Personality != ir.NoGlobal
	var buffer [2]ir.Block
	for b := range ir.Block(len(f.Blocks)) {
		end := f.Terminator(b)
		for i, s := range f.Successors(end, &buffer) {
			if s == 0 || hasPads && f.Blocks[s].IsLandingPad != (end.Op == ir.InvokeJump && i == 1) {
				ir.FailMalformed("block %d cannot lead to block %d", b, s)
			}
		}
	}
}
