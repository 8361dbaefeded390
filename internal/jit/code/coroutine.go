// This file turns a coroutine into a state machine, so that a suspended one is only some bytes of Go's memory.
//
// The result is a routine that takes the address of a frame, and returns whether it has yielded:
//
//	entry:   the parameters are loaded from the frame, and each stack slot is an address in it
//	         switch on the frame's state: 0 goes to the start, and n to the block after the nth yield
//	yield:   the value and the next state are stored in the frame; return true
//	return:  return false
//
// The switch leads past definitions. Each value that so ceases to dominate a use gets a cell in the frame.

package code

// A Frame is the layout of a coroutine's memory, which starts out as zeros.
type Frame struct {
	// Yield is the type of the value at the frame's start.
	Yield  Type
	Params []Type
	// Offsets has the place of each parameter.
	Offsets []int
	Size    int
}

// FrameAlign is what the address of a frame must be a multiple of.
const FrameAlign = 16

// Reserve adds room for a slot, and returns its offset.
func (f *Frame) Reserve(s StackSlot) int {
	offset := (f.Size + s.Align() - 1) &^ (s.Align() - 1)
	f.Size = offset + s.Size()
	return offset
}

// A machine is a coroutine while it is rewritten.
type machine struct {
	from *Func
	*Draft
	frame *Frame
	// base is the address of the frame, and state that of its state.
	base, state Value
	// values has the new value for each old one, and cells the address of its cell if it has one.
	values, cells []Value
	// homes has the old block that defines each old value.
	homes []Block
}

// StateMachine rewrites a coroutine, whose yields store their values in its first slot. It lays out the frame.
func StateMachine(coroutine *Func, frame *Frame) *Func {
	m := machine{
		from:   coroutine,
		frame:  frame,
		values: make([]Value, len(coroutine.Insts)),
		cells:  make([]Value, len(coroutine.Insts)),
		homes:  make([]Block, len(coroutine.Insts)),
	}
	// The first rewriting only finds the new flow of control, which says what needs a cell in the second.
	needsCell := make([]bool, len(coroutine.Insts))
	m.rewrite(needsCell)
	m.eachUse(func(operand Value, user Block) {
		in := &coroutine.Insts[operand]
		if !in.Op.IsConstant() && in.Op != Param && !m.Reaches(m.homes[operand]+1, user+1) {
			needsCell[operand] = true
		}
	})
	m.Release()
	m.rewrite(needsCell)
	defer m.Release()
	return m.Finish()
}

func (m *machine) eachUse(visit func(operand Value, user Block)) {
	for b := range Block(len(m.from.Ends)) {
		for v := range m.from.BlockCode(b) {
			m.homes[v] = b
			m.from.mapOperands(v, func(operand Value) Value {
				visit(operand, b)
				return operand
			})
		}
	}
}

// rewrite makes the draft of the state machine. The old block b becomes b+1.
func (m *machine) rewrite(needsCell []bool) {
	m.Draft = NewDraft()
	m.Pool = append(m.Pool, m.from.Pool...)
	m.layOut(needsCell)
	resumptions := []Block{1}
	for b := range Block(len(m.from.Ends)) {
		m.NewBlock()
		if end := m.from.Terminator(b); end.Op == Yield {
			resumptions = append(resumptions, end.Target()+1)
		}
	}
	m.dispatch(resumptions)
	yields := 0
	for b := range Block(len(m.from.Ends)) {
		m.Enter(b + 1)
		for v := range m.from.BlockCode(b) {
			switch m.from.Insts[v].Op {
			case Param:
			case Yield:
				yields++
				m.Add(Store, 0, Void, m.state, m.Const(Uint32, uint64(yields)), 0)
				m.Add(Return, 0, Void, m.Const(Bool, 1), 0, 0)
			case Return:
				m.Add(Return, 0, Void, m.Const(Bool, 0), 0, 0)
			default:
				m.copy(v)
			}
		}
		m.End(Value(len(m.Insts) - 1))
	}
	m.Sort()
}

// layOut starts the entry block with all that lies in the frame, and copies the constants.
func (m *machine) layOut(needsCell []bool) {
	m.frame.Size = 0
	m.frame.Offsets = m.frame.Offsets[:0]
	m.base = m.Add(Param, 0, Pointer, 0, 0, 0)
	slots := make([]Value, len(m.from.Slots))
	for i, s := range m.from.Slots {
		slots[i] = m.at(m.frame.Reserve(s))
	}
	m.state = m.at(m.frame.Reserve(StackSlot{Type: Uint32, Count: 1}))
	for v, in := range m.from.Insts[1:] {
		v++
		switch {
		case in.Op == Slot:
			m.values[v] = slots[in.Index()]
		case in.Op == Const:
			m.values[v] = m.Const(in.Type, in.Bits())
		case in.Op.IsConstant():
			m.values[v] = m.AddConstant(in.Op, in.Type, in.Index())
		case in.Op == Param:
			offset := m.frame.Reserve(StackSlot{Type: in.Type, Count: 1})
			m.frame.Offsets = append(m.frame.Offsets, offset)
			m.values[v] = m.LoadAs(in.Type, m.at(offset), 0)
		case needsCell[v]:
			m.cells[v] = m.at(m.frame.Reserve(StackSlot{Type: in.Type, Count: 1}))
		}
	}
}

func (m *machine) at(offset int) Value {
	return m.Add(Element, 0, Pointer, m.base, m.Const(Int64, uint64(offset)), 1)
}

// dispatch ends the entry block with the switch on the state.
func (m *machine) dispatch(resumptions []Block) {
	start := Value(len(m.Pool))
	for state := 1; state < len(resumptions); state++ {
		m.Pool = append(m.Pool, m.Const(Uint32, uint64(state)))
	}
	m.Pool = append(append(m.Pool, resumptions[1:]...), resumptions[0])
	state := m.Add(Load, 0, Uint32, m.state, 0, 0)
	m.End(m.Add(Switch, 0, Void, state, start, Value(len(resumptions)-1)))
}

// copy adds an old instruction to the current block.
func (m *machine) copy(v Value) {
	// The operands are mapped in a stand-in, since the loads from cells must come before the instruction.
	standIn := m.Add(Nop, 0, Void, 0, 0, 0)
	m.Insts[standIn] = m.from.Insts[v]
	m.mapOperands(standIn, func(operand Value) Value {
		if cell := m.cells[operand]; cell != 0 {
			return m.LoadAs(m.from.Insts[operand].Type, cell, 0)
		}
		return m.values[operand]
	})
	in := m.Insts[standIn]
	m.Insts[standIn] = Inst{}
	switch in.Op {
	case Load, Store:
		in.C = 0 // a variable is now a part of the frame
	case Jump:
		in.B++
	case Branch:
		in.B++
		in.C++
	case Switch:
		targets := m.Successors(&in, new([2]Block))
		for i := range targets {
			targets[i]++
		}
	}
	m.values[v] = m.Add(in.Op, in.Aux, in.Type, in.A, in.B, in.C)
	if cell := m.cells[v]; cell != 0 {
		m.StoreAs(cell, m.values[v], 0)
	}
}
