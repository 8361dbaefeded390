package bitcode

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// This file decodes the body of a function, in one pass over its records.
//
// Bitcode numbers its values: the globals, the module's constants, then within a function its parameters, its
// constants and the instructions that have a result. A record does not state its own id, and names an operand
// by its distance back from that id. If the next id is 10, "%10 = add %9, %7" is [1, 3, add].
//
// Decoder.values maps ids to the IR. The entry of a global or constant is zero until its first use. An operand
// may also be a forward reference, to a value whose record comes later. It gets a placeholder, an ir.Copy,
// whose uses are replaced at the end of the body. In phis, where forward references are common, only the
// operand's place in the pool is noted, and patched at the end.

// A Decoder turns bodies and initializers into IR, one at a time.
type Decoder struct {
	*File
	// Optimises keeps what only the optimiser needs.
	Optimises bool

	word ir.Type
	f    *ir.Func

	values []ir.Value
	// moduleValues is the number of globals and module-level constants.
	moduleValues int
	// materialized lists the module-level ids that this function has used. The next one clears their values.
	materialized       []uint32
	localConstants     constantTable
	firstLocalConstant uint64
	// localBlock is the function's metadata, until it is parsed into localMetadata.
	localBlock    bitstream.Cursor
	localMetadata metadataTable
	attachments   bitstream.Cursor
	positions     positionReader
	// instructions counts LLVM's instructions so far, which is how metadata attachments number them.
	instructions uint32
	// branches lists the conditional branches, for ReadWeights.
	branches []numberedValue
	// accesses lists the loads and stores, and tags caches theirs, for the optimiser.
	accesses []numberedValue
	tags     map[uint64]ir.AccessTag
	// branchesToEntry is set if a branch does that, and hasOtherEdges if the function has more kinds of edges.
	branchesToEntry, hasOtherEdges bool
	// nesting is the depth of the constant being materialized, and zero in an instruction.
	nesting int
	// budget is what is left of expansionBudget.
	budget int

	// reader is in the function's block, and nested serves its sub-blocks.
	reader, nested bitstream.Reader
	shortcuts      *bitstream.Shortcuts
	// consumed counts the operands of the current record that have been read.
	consumed    int
	block       ir.Block
	forwardRefs []forwardRef
	// forwardUsers is the instructions of the records that have forwardRefs. No others use a placeholder.
	forwardUsers []ir.Value
	phiRefs      []phiRef
	scratch      []ir.Value
	// bundles is the tags of the operand bundles for the next call.
	bundles []uint64
	// arraySizes caches largestArray.
	arraySizes map[ir.Type]uint64
}

// A forwardRef is the placeholder for a value that is not defined yet.
type forwardRef struct {
	placeholder ir.Value
	id          uint32
}

// A phiRef is a forward reference in a phi.
type phiRef struct {
	operand ir.PoolIndex
	id      uint32
	typ     ir.Type
}

// expansionBudget bounds the elements that short records, such as splats, expand to in one function.
const expansionBudget = 1 << 26

// LargestBody is a generous guess at the number of values in the module's largest function.
func (f *File) LargestBody() (values int) {
	const fewBitsForAValue = 48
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
	for _, i := range d.materialized {
		d.values[i] = 0
	}
	d.f = f
	d.values = d.values[:d.moduleValues]
	d.materialized = d.materialized[:0]
	d.localConstants.reset()
	d.localBlock = bitstream.Cursor{}
	d.localMetadata.reset()
	d.positions.locations = d.positions.locations[:0]
	d.positions.firstValue = 0
	d.positions.records, d.positions.lacksPosition = d.positions.records[:0], false
	d.attachments = bitstream.Cursor{}
	d.instructions = 0
	d.branches = d.branches[:0]
	d.accesses = d.accesses[:0]
	d.branchesToEntry, d.hasOtherEdges = false, false
	d.nesting = 0
	d.budget = expansionBudget
	d.block = 0
	d.forwardRefs = d.forwardRefs[:0]
	d.forwardUsers = d.forwardUsers[:0]
	d.phiRefs = d.phiRefs[:0]
	d.bundles = d.bundles[:0]
}

// spend takes n elements from the budget.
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
	if entry.unsupported != "" {
		ir.FailUnsupported("%s", entry.unsupported)
	}
	d.parameters(entry)
	r := &d.reader
	r.Enter(entry.body, blockFunction, &d.info)
	if !d.shortcuts.Suit(entry.body) {
		d.shortcuts = d.info.NewShortcuts(entry.body, blockFunction, shortShapes[:])
	}
	for kind := r.Next(); kind != bitstream.End; kind = r.Next() {
		switch {
		case kind == bitstream.Record:
			if d.hasDebugInformation {
				d.notePosition(r.Code, r.Operands)
			}
			d.anyRecord()
			d.instructions++
			d.shortRecords()
		case r.Code == blockConstants:
			d.readLocalConstants(r.Body)
		case r.Code == blockMetadata:
			d.localBlock = r.Body
		case r.Code == blockAttachments:
			d.attachments = r.Body
			d.checkAttachments(r.Body)
		}
	}
	if len(f.Blocks) == 0 || int(d.block) != len(f.Blocks) {
		ir.FailMalformed("the body ends within a block")
	}
	d.resolveForwardRefs()
	d.readAccessTags()
	if d.branchesToEntry || d.hasOtherEdges || f.Global().Personality != ir.NoGlobal {
		d.checkEdges()
	}
	if d.hasDebugInformation {
		d.resolvePositions()
	}
}

// anyRecord reads the current one in the general way.
func (d *Decoder) anyRecord() {
	start, refs := len(d.f.Code), len(d.forwardRefs)
	d.consumed = 0
	d.instruction(d.reader.Code)
	if len(d.forwardRefs) > refs {
		d.forwardUsers = append(d.forwardUsers, d.f.Code[start:]...)
	}
}

func (d *Decoder) parameters(entry *globalEntry) {
	sig := entry.signature.passable()
	if sig.result() != ir.Void {
		d.sized(sig.result())
	}
	d.scratch = arena.Remake(d.scratch, len(sig.parameters()))
	d.attributesAt(entry.attributes).applyTo(d.scratch)
	sig.markPointers(d.scratch)
	for i, t := range sig.parameters() {
		d.sized(t)
		attr := d.scratch[i]
		d.checkAttr(attr, t)
		d.define(d.f.Emit(ir.MakeParam(t, i, attr)))
	}
}

func (d *Decoder) checkAttr(attr ir.Attr, t ir.Type) {
	if attr&ir.AttrUnsupported != 0 {
		ir.FailUnsupported(foreignArgument)
	}
	needsPointer := attr>>ir.ByValShift != 0 || attr&(ir.AttrSRet|ir.AttrNest) != 0
	if needsPointer && t != d.word {
		ir.FailMalformed("an argument of type %v has an attribute of pointers", t)
	}
}

func (d *Decoder) readLocalConstants(body bitstream.Cursor) {
	if len(d.localConstants.entries) > 0 {
		ir.FailMalformed("a function has two blocks of constants")
	}
	d.firstLocalConstant = uint64(len(d.values))
	d.nested.Enter(body, blockConstants, &d.info)
	d.localConstants.read(d.File, &d.nested)
	table := &d.localConstants
	for i := range table.entries {
		// Nearly all are used, and so are materialized at once if that is quick.
		var v ir.Value
		if c := &table.entries[i]; c.isWord() && c.code == constantInteger && c.start < c.end {
			v = d.f.NewConst(c.typ, signed(table.operands[c.start]))
		} else if c.isWord() && c.code == constantNull {
			v = d.f.NewConst(c.typ, 0)
		}
		d.define(v)
	}
}

// define gives v the next id.
func (d *Decoder) define(v ir.Value) { d.values = append(d.values, v) }

// defineAlias gives the next id to a value that may have one already, as a no-op cast does. A placeholder
// goes through a real instruction, or it could resolve to itself.
func (d *Decoder) defineAlias(v ir.Value) {
	if in := &d.f.Insts[v]; in.Op == ir.Copy {
		v = d.f.Emit(ir.Inst{Op: ir.Bitcast, Type: in.Type, A: v})
	}
	d.define(v)
}

func (d *Decoder) newPlaceholder(id uint32, t ir.Type) ir.Value {
	v := d.f.New(ir.Inst{Op: ir.Copy, Type: t})
	d.forwardRefs = append(d.forwardRefs, forwardRef{v, id})
	return v
}

func (d *Decoder) resolveForwardRefs() {
	f := d.f
	for _, ref := range d.phiRefs {
		// Materializing a constant may reallocate the pool, so index it only afterwards.
		v := d.expect(d.valueAt(ref.id), ref.typ)
		f.Pool[ref.operand] = v
	}
	for _, ref := range d.forwardRefs {
		v := d.expect(d.valueAt(ref.id), f.TypeOf(ref.placeholder))
		f.Replace(ref.placeholder, v)
	}
	f.HasForwardUses = len(d.forwardRefs) > 0
	f.ResolveCopiesIn(d.forwardUsers)
}

// checkEdges checks that no edge leads to the entry, and that the unwind edges are those that lead to landing pads.
func (d *Decoder) checkEdges() {
	f := d.f
	hasPads := f.Global().Personality != ir.NoGlobal
	var buffer [2]ir.Block
	for b := range ir.Block(len(f.Blocks)) {
		end := f.Terminator(b)
		if end.IsJumpOrBranch() && !d.branchesToEntry {
			first, second := end.BothTargets() // the entry is no landing pad
			if !hasPads || !f.Blocks[first].IsLandingPad && !f.Blocks[second].IsLandingPad {
				continue
			}
		}
		for i, s := range f.Successors(end, &buffer) {
			isUnwindEdge := end.Op == ir.InvokeJump && i == 1
			if s == 0 || hasPads && f.Blocks[s].IsLandingPad != isUnwindEdge {
				ir.FailMalformed("block %d cannot lead to block %d", b, s)
			}
		}
	}
}
