package variables

// This file lists what happens to each piece of a variable, from two sources. If LLVM has optimised the function, its
// records say so. If not, a record only gives each variable its slot, and the stores to that are the assignments.

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// maxPieces bounds those of a variable.
const maxPieces = 16

// An event takes effect just before the instruction at an index in Code.
type event struct {
	index, piece uint32
	kind         eventKind
	operand      ir.Operand
	ir.Expression
}

type eventKind uint8

const (
	assigns     eventKind = iota
	overwrites            // with a value that only a later load tells
	forgets               // the value may change unseen from here on
	loads                 // the operand has the piece's value
	returnsHome           // like assigns, to its memory. That needs no join, since losing the memory has one.
)

// A piece is an ir.Piece that is being traced.
type piece struct {
	ir.Piece
	variable                uint32
	current                 ir.BindingID
	boundIn                 []ir.Block
	isLoaded, endsWithEntry bool
}

type variableInfo struct {
	pieces []uint32
	// lacksStores is set if it is ever assigned other than by a store.
	lacksStores bool
	// escapes is set once the address of its slot has been used for more than plain accesses.
	escapes bool
	// way leads from what its slot holds to the variable, which is just that unless the slot holds its address.
	way ir.Expression
}

// A pointer is an address at a known offset in the slot of a variable.
type pointer struct {
	// variable is one more than its index, or zero for any other value.
	variable uint32
	offset   int64
}

type eventFinder struct {
	// changes is the events before they are spread to the pieces that they overlap.
	changes []change
	events  []event
	pieces  []piece
	infos   []variableInfo
	// pointers is indexed by value, and empty unless slots may be promoted.
	pointers []pointer
}

// A change is an event for a fragment of a variable, which need not be a piece.
type change struct {
	event
	variable uint32
}

const noPiece = ^uint32(0)

func (t *Tracer) findEvents(mayPromote bool) {
	f := t.f
	t.block = 0
	t.changes, t.events = t.changes[:0], t.events[:0]
	t.pieces = t.pieces[:0]
	t.infos = arena.Remake(t.infos, len(t.all.All))
	t.pointers = t.pointers[:0]
	if mayPromote && len(f.Slots) > 0 {
		t.pointers = arena.Remake(t.pointers, len(f.Insts))
	}
	for i := range f.Source.Records {
		if r := &f.Source.Records[i]; r.Kind == ir.NotStored || r.Kind == ir.Assigned {
			t.infos[r.Variable].lacksStores = true
		}
	}
	for i := range f.Source.Records {
		t.readRecord(&f.Source.Records[i])
	}
	if len(t.pointers) > 0 {
		t.findAccesses()
	}
	slices.SortStableFunc(t.changes, func(a, b change) int { return cmp.Compare(a.index, b.index) })
	var b ir.Block
	for i := range t.changes {
		c := &t.changes[i]
		for int(b)+1 < len(f.Blocks) && c.index >= f.Blocks[b].End {
			b++
		}
		t.spread(c, b)
	}
}

func (t *Tracer) eventsIn(b ir.Block) []event {
	first := sort.Search(len(t.events), func(i int) bool { return t.events[i].index >= t.f.Blocks[b].Start })
	return t.events[first:]
}

// pieceOf finds or adds one, unless the variable has too many.
func (t *Tracer) pieceOf(variable uint32, fragment ir.Fragment) uint32 {
	info := &t.infos[variable]
	if fragment.Offset == 0 && uint64(fragment.Bits) == t.all.All[variable].TypeBits() {
		fragment.Bits = 0
	}
	for _, p := range info.pieces {
		if t.pieces[p].Fragment == fragment {
			return p
		}
	}
	if len(info.pieces) == maxPieces || (fragment.Offset|fragment.Bits)%8 != 0 {
		return noPiece
	}
	info.pieces = append(info.pieces, uint32(len(t.pieces)))
	t.pieces = append(t.pieces, piece{Piece: ir.Piece{Fragment: fragment}, variable: variable})
	return uint32(len(t.pieces) - 1)
}

// spread adds the events of a change in a block.
func (t *Tracer) spread(c *change, b ir.Block) {
	for _, index := range t.infos[c.variable].pieces {
		p, e := &t.pieces[index], c.event
		switch {
		case index == c.piece:
		case e.kind == loads || e.kind == returnsHome || !p.Overlaps(e.Fragment):
			continue
		case e.kind == assigns:
			e.kind = overwrites
		}
		e.piece = index
		t.events = append(t.events, e)
		if n := len(p.boundIn); e.kind < loads && (n == 0 || p.boundIn[n-1] != b) {
			p.boundIn = append(p.boundIn, b)
		}
	}
}

func (t *Tracer) readRecord(r *ir.Record) {
	e := event{index: r.Index, piece: noPiece, operand: r.Operand, Expression: r.Expression}
	in := &t.f.Insts[r.Operand.Value]
	switch {
	case r.Kind == ir.Stored && !t.infos[r.Variable].lacksStores, r.Kind == ir.Declared && in.Op == ir.Slot,
		r.Kind == ir.Declared && in.Op == ir.Param:
		t.setHome(r)
		return
	case r.Kind == ir.Stored:
		e.kind = returnsHome
		if in.Op == ir.Slot && r.Result == ir.TheAddress {
			e.piece = t.pieceOf(r.Variable, r.Fragment)
		}
	case r.Kind == ir.NotStored, r.Result == ir.Inexpressible:
		e.kind = forgets
	default:
		e.piece = t.pieceOf(r.Variable, r.Fragment)
	}
	t.changes = append(t.changes, change{e, r.Variable})
}

// setHome leaves alone a part of a variable that has one.
func (t *Tracer) setHome(r *ir.Record) {
	hasHome := func(p uint32) bool { return t.pieces[p].Home != 0 && t.pieces[p].Overlaps(r.Fragment) }
	if r.Result != ir.TheAddress || slices.ContainsFunc(t.infos[r.Variable].pieces, hasHome) {
		return
	}
	if p := t.pieceOf(r.Variable, r.Fragment); p != noPiece {
		t.pieces[p].Home = t.newBinding(r.Operand, &r.Expression)
	}
	if slot := r.Operand.Value; t.f.Insts[slot].Op == ir.Slot && r.Bits == 0 && len(t.pointers) > 0 {
		rest, isIndirect := strings.CutPrefix(r.Operations, string(rune(opDeref)))
		if isIndirect {
			t.infos[r.Variable].way = ir.Expression{Operations: rest, Result: ir.TheAddress}
		}
		if isIndirect || rest == "" {
			t.pointers[slot].variable = r.Variable + 1
		}
	}
}

// findAccesses adds the changes of the variables in slots. A slot whose address escapes may still be promoted, once
// calls are inlined. Its stores count only until then, in the entry block, which is enough for a parameter.
func (t *Tracer) findAccesses() {
	f := t.f
	first := len(t.changes)
	for _, b := range f.Order {
		for i := f.Blocks[b].Start; i < f.Blocks[b].End; i++ {
			t.visit(i)
		}
	}
	// A phi may come before its operands.
	for i, v := range f.Code {
		if in := &f.Insts[v]; in.Op == ir.Phi {
			t.escapeAll(uint32(i), f.List(in))
		}
	}
	isUnsure := func(c change) bool { return t.infos[c.variable].escapes && c.index >= f.Blocks[0].End }
	kept := slices.DeleteFunc(t.changes[first:], isUnsure)
	t.changes = t.changes[:first+len(kept)]
	for i := range kept {
		if c := &kept[i]; c.kind == loads && c.piece != noPiece && !t.infos[c.variable].escapes {
			t.pieces[c.piece].isLoaded = true
		}
	}
	for variable := range t.infos {
		if t.infos[variable].escapes {
			t.forget(f.Blocks[0].End-1, uint32(variable))
		}
	}
}

func (t *Tracer) visit(index uint32) {
	f := t.f
	v := f.Code[index]
	in := &f.Insts[v]
	var buffer [3]ir.Value
	fixed, list := f.Operands(in, &buffer)
	switch {
	case in.Op == ir.LifeStart || in.Op == ir.LifeEnd:
		return
	case in.Op == ir.Load && in.Flags.IsPlain():
		t.access(event{index: index, kind: loads, operand: ir.Operand{Value: v}}, in.A, in.Type)
		return
	case in.Op == ir.Store && in.Flags.IsPlain():
		t.access(event{index: index + 1, operand: t.stored(in.A)}, in.B, f.TypeOf(in.A))
		fixed = fixed[:1]
	case in.Op == ir.Offset && in.B == 0:
		t.pointers[v] = t.pointers[in.A]
		t.pointers[v].offset += int64(in.Disp())
		return
	case in.Op == ir.Intrinsic && slices.Contains(blockOperations, in.IntrinsicID()):
		t.access(event{index: index + 1, kind: overwrites}, list[0], ir.Void)
		return
	}
	t.escapeAll(index, fixed)
	t.escapeAll(index, list)
}

var blockOperations = []ir.IntrinsicID{ir.MemCopy, ir.MemMove, ir.MemSet}

// stored looks through the extension of a bool, which does not outlast its slot.
func (t *Tracer) stored(v ir.Value) ir.Operand {
	in := &t.f.Insts[v]
	switch {
	case in.Op == ir.Const || in.Op == ir.Address:
		return ir.Operand{Constant: *in}
	case in.Op == ir.ZExt && in.Type == ir.I8 && t.f.TypeOf(in.A) == ir.I1:
		return ir.Operand{Value: in.A}
	}
	return ir.Operand{Value: v}
}

// access adds an event for memory of a type, which is void if its extent is not known.
func (t *Tracer) access(e event, address ir.Value, typ ir.Type) {
	at := t.pointers[address]
	if at.variable == 0 || t.infos[at.variable-1].escapes {
		return
	}
	variable := at.variable - 1
	e.piece = noPiece
	const maxOffset = 1 << 20
	e.Expression = t.infos[variable].way
	switch {
	case e.Result == ir.TheAddress:
		if at.offset == 0 && typ == t.f.Module.Layout.Word {
			e.piece = t.pieceOf(variable, e.Fragment)
		}
	case typ.IsNumeric() && at.offset >= 0 && at.offset < maxOffset:
		e.Fragment = ir.Fragment{Offset: 8 * uint32(at.offset), Bits: 8 * uint32(typ.Bytes())}
		e.piece = t.pieceOf(variable, e.Fragment)
	}
	t.changes = append(t.changes, change{e, variable})
}

func (t *Tracer) escapeAll(index uint32, addresses []ir.Value) {
	for _, v := range addresses {
		if at := t.pointers[v]; at.variable != 0 && !t.infos[at.variable-1].escapes {
			t.infos[at.variable-1].escapes = true
			t.forget(index, at.variable-1)
		}
	}
}

func (t *Tracer) forget(index, variable uint32) {
	t.changes = append(t.changes, change{event{index: index, piece: noPiece, kind: forgets}, variable})
}
