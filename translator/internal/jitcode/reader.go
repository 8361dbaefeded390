// Package jitcode decodes the modules of package jit into IR, in the form that their text would have as bitcode.
//
// The builder has checked all types and the flow of control, so nothing here can fail.
package jitcode

import (
	"encoding/binary"
	"slices"

	"example.com/sz/internal/jit/code"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// word is the type of a pointer on all hosts.
const word = ir.I64

// A Reader decodes one module at a time, and keeps its buffers. Its zero value is ready to use.
type Reader struct {
	// Forwards leaves out some accesses to variables, and some jumps: see variables.go and blocks.go.
	Forwards bool
	// Loads and Stores count those of the last routine, with any that were left out.
	Loads, Stores int

	source *code.Module
	module *ir.Module
	from   *code.Func
	f      *ir.Func
	// values has the IR for each value that has been decoded.
	values []ir.Value
	// blocks has the IR's for each of the module's. Those whose entry is appended continue the one before.
	blocks   []ir.Block
	appended code.Entry
	// block is the current one of the module's.
	block code.Block
	// variables is indexed by code.Inst.Variable. variableMask clears that unless the reader Forwards.
	variables    []variable
	variableMask code.Value
	// blockStart is where the current block starts in the IR's code. hasGaps is set if a store of it was dropped.
	blockStart uint32
	hasGaps    bool
	// firstValue is the first that the block can define.
	firstValue ir.Value
	// joinedAt is one more than the last block that is entered from afar. In all others, registers keep their values.
	joinedAt uint32
}

var scalarTypes = [1 << 8]ir.Type{
	code.Void: ir.Void, code.Bool: ir.I1, code.Float32: ir.F32, code.Float64: ir.F64, code.Pointer: word,
	code.Int8: ir.I8, code.Int16: ir.I16, code.Int32: ir.I32, code.Int64: ir.I64,
	code.Uint8: ir.I8, code.Uint16: ir.I16, code.Uint32: ir.I32, code.Uint64: ir.I64,
}

func typeOf(t code.Type) ir.Type {
	element := scalarTypes[t.Element()]
	if t.IsVector() {
		return ir.Vector(t.Lanes(), element)
	}
	return element
}

// Open appends the globals of m to an empty module, with the same numbers.
func (r *Reader) Open(m *code.Module, into *ir.Module) {
	r.source, r.module = m, into
	into.SourceFile = m.Name
	for i := range m.Globals {
		from := &m.Globals[i]
		into.Globals = append(into.Globals, ir.Global{Name: from.Name, Personality: ir.NoGlobal})
		g := &into.Globals[i]
		if from.Data == nil {
			g.Kind = ir.Function
			g.IsCode = true
			g.Type = typeOf(from.Signature.Result)
			if from.Body != nil && from.Signature.Result == code.Bool {
				g.ResultAttr = ir.AttrZExt
			}
			g.Variadic = from.Signature.Variadic
			g.Defined = from.Body != nil
			g.Facts = ir.NoUnwind
			continue
		}
		size := uint64(len(from.Data))
		g.Type = ir.Indexed(ir.KindAggregate, len(into.Aggregates))
		into.Aggregates = append(into.Aggregates,
			ir.Aggregate{Element: ir.I8, Length: size, Size: size, Align: 1, Nodes: size})
		g.Align = uint64(from.Align)
		g.Linkage = ir.Internal
		g.Defined = true
		g.Constant = true
	}
}

// Initializer decodes constant data.
func (r *Reader) Initializer(id ir.GlobalID, f *ir.Func) ir.Value {
	f.Reset(r.module, id)
	f.Bytes = append(f.Bytes, r.source.Globals[id].Data...)
	return f.NewData(f.Global().Type, 0)
}

// Function decodes a routine, and fills in its Order.
func (r *Reader) Function(id ir.GlobalID, f *ir.Func) {
	from := r.source.Globals[id].Body
	r.from, r.f = from, f
	f.Reset(r.module, id)
	r.values = arena.Resize(r.values, len(from.Insts))
	r.values[0] = 0
	r.Loads, r.Stores = 0, 0
	r.variables = arena.Remake(r.variables, len(from.Slots)+1)
	r.variableMask = 0
	if r.Forwards {
		r.variableMask = ^code.Value(0)
	}
	for _, v := range from.Constants {
		r.values[v] = r.constant(&from.Insts[v])
	}
	r.makeRoom()
	r.numberBlocks()
	r.block, r.joinedAt = 0, 1
	r.beginBlock()
	for _, run := range from.Runs {
		for v := r.commonRun(run.Start, run.End); v < run.End; v = r.commonRun(v+1, run.End) {
			r.rareInstruction(v)
		}
	}
}

func (r *Reader) rareInstruction(v code.Value) {
	if in := &r.from.Insts[v]; in.Op.IsTerminator() {
		r.rareTerminator(in, r.values[in.A])
		r.endBlock()
	} else {
		r.values[v] = r.instruction(in)
	}
	r.makeRoom()
}

// makeRoom lets commonRun add an instruction for each of the module's. It must follow any other way of adding one.
func (r *Reader) makeRoom() {
	if f := r.f; min(cap(f.Insts)-len(f.Insts), cap(f.Code)-len(f.Code)) <= len(r.values) {
		r.grow()
	}
}

func (r *Reader) grow() {
	f := r.f
	f.Insts, f.Code = slices.Grow(f.Insts, len(r.values)+1), slices.Grow(f.Code, len(r.values)+1)
}

// commonRun decodes the commonest instructions, and returns the first that it leaves. Its loop makes no call, so its
// variables stay in registers.
func (r *Reader) commonRun(start, end code.Value) code.Value {
	insts, values := r.from.Insts[:end], r.values[:end]
	// next is the value that the IR's next instruction defines.
	room, next := r.f.Insts[:cap(r.f.Insts)], ir.Value(len(r.f.Insts))
	v := uint(start)
loop:
	for ; v < uint(len(insts)); v++ {
		in, out := &insts[v], &room[next]
		*out = ir.Inst{}
		switch {
		case in.Op.IsConstant():
			continue
		case in.Op.IsBinary() || in.Op == code.ICmp:
			out.Op, out.Type = counterparts[in.Op].op, typeOf(in.Type)
			out.SetPred(ir.Pred(in.Pred()))
			out.A, out.B = r.values[in.A], r.values[in.B]
		case in.Op == code.Load:
			r.Loads++
			if number := in.Variable() & r.variableMask; number != 0 {
				variable := &r.variables[number]
				if variable.since == r.joinedAt {
					values[v] = variable.value
					continue
				}
				variable.since, variable.value = r.joinedAt, next
			}
			out.Op, out.Type = ir.Load, typeOf(in.Type)
			out.Flags = accessFlags[in.Access()]
			out.A = r.values[in.A]
		case in.Op == code.Store:
			r.Stores++
			out.Op = ir.Store
			out.Flags = accessFlags[in.Access()]
			out.A, out.B = r.values[in.B], r.values[in.A]
			if number := in.Variable() & r.variableMask; number != 0 {
				r.noteStore(&r.variables[number], next, out.A)
			}
		case in.Op == code.Element:
			index, scale, disp, ok := asOffset(room, r.values[in.B], uint64(in.Index()))
			if !ok {
				break loop
			}
			if index == 0 && disp == 0 {
				values[v] = r.values[in.A]
				continue
			}
			out.SetOffset(word, r.values[in.A], index, scale, disp)
		case in.Op == code.Branch:
			out.SetBranch(r.values[in.A], r.blocks[in.Then()], r.blocks[in.Else()])
			r.accept(next + 1)
			r.endBlock()
			return end
		case in.Op == code.Jump && r.from.Entries[in.Target()] == r.appended:
			r.block++
			continue
		case in.Op == code.Jump:
			out.SetJump(r.blocks[in.Target()])
			r.accept(next + 1)
			r.endBlock()
			return end
		default:
			break loop
		}
		values[v] = next
		next++
	}
	r.accept(next)
	return code.Value(v)
}

// accept adds to the function the instructions up to end, which have been written past its last.
func (r *Reader) accept(end ir.Value) {
	f := r.f
	first, place := len(f.Insts), len(f.Code)
	f.Insts, f.Code = f.Insts[:end], f.Code[:place+int(end)-first]
	added := f.Code[place:]
	for i := range added {
		added[i] = ir.Value(first + i)
	}
}

func (r *Reader) constant(in *code.Inst) ir.Value {
	switch {
	case in.Op == code.Address:
		return r.f.NewAddress(ir.GlobalID(in.Index()), 0)
	case in.Op == code.Slot:
		slot := r.from.Slots[in.Index()]
		return r.f.NewSlot(uint64(slot.Size()), uint64(slot.Align()))
	case in.Type.IsVector():
		return r.vector(typeOf(in.Type), func(i int) uint64 { return r.from.Lane(in, i) })
	}
	return r.f.NewConst(scalarTypes[in.Type], in.Bits())
}

// vector adds a constant with the given lanes.
func (r *Reader) vector(t ir.Type, lane func(i int) uint64) ir.Value {
	f := r.f
	isZero := true
	for i := 0; i < t.Lanes() && isZero; i++ {
		isZero = lane(i) == 0
	}
	if isZero {
		return f.NewZero(t)
	}
	if t.Bits() == 1 || t.Bits() > 64 {
		start := len(f.Pool)
		for i := range t.Lanes() {
			f.Pool = append(f.Pool, r.integer(t.Element(), lane(i)))
		}
		return f.New(ir.MakeWithList(ir.Members, t, ir.PoolIndex(start), t.Lanes()))
	}
	start := len(f.Bytes)
	for i := range t.Lanes() {
		f.Bytes = binary.LittleEndian.AppendUint64(f.Bytes, lane(i))[:start+(i+1)*t.Bits()/8]
	}
	return f.NewData(t, start)
}

// integer adds a constant with the same value in each lane.
func (r *Reader) integer(t ir.Type, value uint64) ir.Value {
	switch {
	case t.IsVector():
		return r.vector(t, func(int) uint64 { return value })
	case t.Bits() > 64:
		return r.f.NewWords(t, value, 0)
	}
	return r.f.NewConst(t, value)
}
