package bitcode

import (
	"cmp"
	"debug/dwarf"
	"slices"

	"example.com/sz/translator/internal/ir"
)

// This file reads what a function says of its variables. Up to LLVM 18 that is calls of llvm.dbg.value and its like.
// Later it is records, each of which follows the instruction that it comes before. Both name metadata by ids.

// The records. All start with [location, variable, expression, operand].
const (
	instDebugValue   = 61
	instDebugDeclare = 62
	instDebugAssign  = 63 // goes on with [id of the assignment, expression for the address, address]
	instDebugSimple  = 64 // like instDebugValue, with a relative value for its operand
)

var intrinsicRecords = map[string]uint8{
	"llvm.dbg.value": instDebugValue, "llvm.dbg.declare": instDebugDeclare, "llvm.dbg.assign": instDebugAssign,
}

// A debugRecord is one as the input has it.
type debugRecord struct {
	code uint8
	// index is where in Code the instruction after it starts, and value the id of a simple one's operand.
	index, value uint32
	// A record has a location. A call has the position of a later record.
	position                                ir.Position
	location, variable, expression, operand ref
	assignment, addressExpression, address  ref
}

// A variableKey is one copy of a variable.
type variableKey struct {
	entity *ir.Entity
	frame  ir.FrameID
}

// variableReader is a Decoder's state for the current function.
type variableReader struct {
	records []debugRecord
	// lacksPosition is set while the last record is a call whose position may follow.
	lacksPosition bool
	indices       map[variableKey]uint32
	// performed has the assignments that an instruction still makes.
	performed map[ref]bool
}

func (d *Decoder) noteDebugRecord(code uint64, ops []uint64) {
	id := func(i int) ref { return ref(optional(ops, i) + 1) }
	r := debugRecord{code: uint8(code), index: d.positions.firstIndex}
	r.location, r.variable = id(0), id(1)
	r.expression, r.operand = id(2), id(3)
	r.value = uint32(len(d.values)) - uint32(optional(ops, 3))
	if code == instDebugAssign {
		r.assignment = id(4)
		r.addressExpression, r.address = id(5), id(6)
	}
	d.positions.records = append(d.positions.records, r)
}

// noteDebugCall reads [callee, operand, variable, expression], which llvm.dbg.assign follows with
// [id of the assignment, address, expression for the address]. The ids are relative, as if they were values.
func (d *Decoder) noteDebugCall(callee string, ops []uint64) {
	id := func(i int) ref { return ref(uint32(len(d.values)) - uint32(optional(ops, i)) + 1) }
	r := debugRecord{code: intrinsicRecords[callee], index: uint32(len(d.f.Code))}
	if r.code == 0 {
		return
	}
	r.operand = id(1)
	r.variable, r.expression = id(2), id(3)
	if r.code == instDebugAssign {
		r.assignment = id(4)
		r.address, r.addressExpression = id(5), id(6)
	}
	d.positions.records = append(d.positions.records, r)
	d.positions.lacksPosition = true
}

// readVariables gives the frames their Variables, and fills in Source.Records.
func (d *Decoder) readVariables() {
	p, source := &d.positions, &d.f.Source
	if p.indices == nil {
		p.indices = map[variableKey]uint32{}
	}
	clear(p.indices)
	p.performed = nil
	all := &ir.Variables{InScope: map[ir.LocalScope][]uint32{}, Bindings: make([]ir.Binding, 1)}
	for i := range p.records {
		r := &p.records[i]
		if n := d.node(r.variable); n.code == metadataLocalVariable {
			frame := d.resolve(context{n.ref(1), d.inlinedAt(r)}, maxScopeDepth).Frame
			d.addRecord(r, d.variableIndex(all, variableKey{d.entity(r.variable), frame}))
		}
	}
	for id := range source.Frames {
		frame := &source.Frames[id]
		frame.Variables, frame.Origin = all, ir.FrameID(id)
		for _, e := range frame.Members {
			if e.Is(dwarf.TagVariable) && len(e.Storage) == 0 || e.Is(dwarf.TagFormalParameter) {
				d.variableIndex(all, variableKey{e, frame.Origin})
			}
		}
	}
	// Zero, which is no parameter, wraps around to the end.
	byPosition := func(a, b uint32) int { return cmp.Compare(all.All[a].Number-1, all.All[b].Number-1) }
	for _, indices := range all.InScope {
		slices.SortStableFunc(indices, byPosition)
	}
	source.Operands = append(source.Operands, ir.Operand{})
}

func (d *Decoder) inlinedAt(r *debugRecord) ref {
	if r.position != 0 {
		return d.positions.locations[r.position-1].inlinedAt
	}
	return d.node(r.location).ref(4)
}

func (d *Decoder) variableIndex(all *ir.Variables, key variableKey) uint32 {
	index, known := d.positions.indices[key]
	if known {
		return index
	}
	index = uint32(len(all.All))
	d.positions.indices[key] = index
	all.All = append(all.All, ir.LocalVariable{Entity: key.entity})
	scope := ir.LocalScope{Origin: key.frame}
	if key.entity.Scope.Is(dwarf.TagLexDwarfBlock) {
		scope.Block = key.entity.Scope
	}
	all.InScope[scope] = append(all.InScope[scope], index)
	return index
}

func (d *Decoder) addRecord(r *debugRecord, variable uint32) {
	record := ir.Record{Index: r.index, Variable: variable}
	record.Expression = d.expression(r.expression, r.code == instDebugDeclare)
	switch address := d.metadataOperand(r.address); {
	case r.code == instDebugSimple:
		record.Operand = d.debugOperand(r.value)
	case r.code == instDebugDeclare:
		record.Kind, record.Operand = ir.Declared, d.metadataOperand(r.operand)
	case address.Value != 0:
		record.Kind, record.Operand = ir.NotStored, address
		if d.isPerformed(r.assignment) {
			record.Kind = ir.Stored
		}
		way := d.expression(r.addressExpression, true)
		record.Operations, record.Result = way.Operations, way.Result
	default:
		record.Operand = d.metadataOperand(r.operand)
	}
	d.f.Source.Records = append(d.f.Source.Records, record)
}

// isPerformed reports whether an assignment is attached to an instruction, as [instruction, (kind, id)...].
func (d *Decoder) isPerformed(assignment ref) bool {
	p := &d.positions
	if p.performed == nil {
		p.performed = map[ref]bool{}
		r := &d.reader
		r.Enter(d.attachments, blockAttachments, &d.info) // the function's !dbg is there
		for r.NextRecord() {
			for i := 2; i < len(r.Operands) && len(r.Operands)%2 != 0; i += 2 {
				p.performed[ref(r.Operands[i]+1)] = true
			}
		}
	}
	return p.performed[assignment]
}

func (d *Decoder) metadataOperand(r ref) ir.Operand {
	if n := d.node(r); n.code == metadataValue {
		return d.debugOperand(n.operand(1))
	}
	return ir.Operand{}
}

// debugOperand is nothing for a value that is undefined, or a constant other than a number or a global.
func (d *Decoder) debugOperand(id uint32) ir.Operand {
	if int(id) < len(d.globals) {
		return ir.Operand{Constant: ir.Inst{Op: ir.Address, Type: d.word, A: ir.Value(id)}}
	}
	if _, c := d.constantAt(uint64(id)); c == nil {
		return ir.Operand{Value: d.f.Resolve(d.known(id))}
	}
	bits, t := d.numberAt(uint64(id))
	if t == ir.Void {
		return ir.Operand{}
	}
	bits &= ir.LowBits(t.Bits())
	return ir.Operand{Constant: ir.Inst{Op: ir.Const, Type: t, A: ir.Value(bits), B: ir.Value(bits >> 32)}}
}
