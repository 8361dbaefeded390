package mir

import "example.com/sz/translator/internal/arena"

// A Func is the machine code of one function.
type Func struct {
	Insts []Inst
	// spare is the other of the two buffers that Rewrite swaps.
	spare []Inst
	// whole is the buffer of which Insts is the tail, after SetTail.
	whole []Inst
	// EBBs describes each Label in order, and EdgesWithMoves has the indices of those Edges. The first NumBlocks labels
	// are those of the IR's blocks. All three are as the selector leaves the code.
	EBBs           []EBB
	EdgesWithMoves []uint32
	NumBlocks      uint32
	// Classes is indexed by register, physical ones included.
	Classes []RegClass
	// HasClass says which classes the virtual registers have.
	HasClass    [NumClasses]bool
	Moves       []Move
	Constraints []Constraint
	Slots       []Slot
	NumLabels   uint32
	Constants   []byte
	Tables      []JumpTable
	TableLabels []LabelID
	// ReturnsTwice is set if the function calls setjmp or its like.
	ReturnsTwice bool
	// OmitsFramePointer is set if the allocator may use the frame pointer's register.
	OmitsFramePointer bool
	// AlignsVectors is set if slots get the alignment that they ask for.
	AlignsVectors bool
	// HasWide is set if the code may use registers of the class Wide.
	HasWide bool
	// MarksOrigins asks the allocator to mark, with a Nop, where each instruction of its input takes
	// effect. The allocation checker needs those marks.
	MarksOrigins bool
	// OmitsUnusedLabels lets the selector of -Om1 give no label to a block that only the one before falls into. It is
	// for a source in which no block's address is taken, and lasts over Reset.
	OmitsUnusedLabels bool
	// Clobbered is the physical registers that the allocated code writes.
	Clobbered RegSet
	// SavesLate is the callee-saved registers, if the prologue need not be at the entry. HasLatePrologue is set
	// once it is not.
	SavesLate       RegSet
	HasLatePrologue bool
	// StandIns has, for each of SavesLate, the register that takes its place where there is no frame.
	StandIns *[FirstVirtual]Reg
	// ValueRegs maps the IR's values to virtual registers, and FirstSlot is the IR's first. EntryLength counts the
	// instructions that receive the parameters. All three are as the selector leaves the code.
	ValueRegs   []Reg
	FirstSlot   SlotID
	EntryLength int
}

// A LabelID names a position in the code. The first ones have the numbers of the IR's blocks.
type LabelID uint32

// An EBB is an extended basic block: the code from one Label to the next.
type EBB struct {
	Label LabelID
	// FirstReg is the first register that was made in it.
	FirstReg Reg
}

// A SlotID is an index in Func.Slots.
type SlotID uint32

// A ConstraintID is an index in Func.Constraints.
type ConstraintID int32

// A Move sets a phi's register from another, or from Imm if From is zero.
type Move struct {
	To, From Reg
	Imm      int32
}

// A Constraint is the physical registers that an instruction uses, defines and clobbers.
// Exactly one copy takes each result out of Defs.
type Constraint struct {
	Uses, Defs, Clobbers RegSet
	// Popped is the bytes of arguments that a call's callee, or a return, pops off the stack.
	Popped int32
}

// A Slot is a part of the stack frame.
type Slot struct {
	Size, Align uint32
	// Offset is from the frame pointer, once the frame is laid out.
	Offset   int32
	Exposure Exposure
}

// Exposure orders the slots of a frame that has a canary. The greater, the closer to it, so that an overflow
// of an array reaches the canary and not the other variables.
type Exposure uint8

// The exposures. Zero is for spills, and for all slots if there is no canary.
const (
	Variable Exposure = iota + 1
	SmallArray
	LargeArray
	Canary
)

// A JumpTable stands at Label, and its entries are Func.TableLabels[Start:End].
type JumpTable struct {
	Label      LabelID
	Start, End uint32
}

// Reserve makes room in an empty f for the code of so many IR values.
func (f *Func) Reserve(values int) {
	f.Insts = make([]Inst, 0, values*3/2)
	f.Moves = make([]Move, 0, values/2)
	f.Classes = make([]RegClass, 0, 2*values)
	f.Slots = make([]Slot, 0, values/2)
}

// ReserveRewrites makes as much room again, for passes that call Rewrite.
func (f *Func) ReserveRewrites() { f.spare = make([]Inst, 0, cap(f.Insts)) }

// Reset empties f for another function, and keeps its memory.
func (f *Func) Reset() {
	*f = Func{
		Insts:       f.buffer()[:0],
		spare:       f.spare,
		Classes:     arena.Remake(f.Classes, int(FirstVirtual)),
		Moves:       f.Moves[:0],
		Constraints: f.Constraints[:0],
		Slots:       f.Slots[:0],
		Constants:   f.Constants[:0],
		Tables:      f.Tables[:0],
		TableLabels: f.TableLabels[:0],

		EBBs:           f.EBBs[:0],
		EdgesWithMoves: f.EdgesWithMoves[:0],

		OmitsUnusedLabels: f.OmitsUnusedLabels,
	}
}

// Rewrite empties f.Insts for a pass to fill again, and returns the old instructions. Those are valid
// until the next call.
func (f *Func) Rewrite() []Inst {
	old := f.Insts
	f.Insts, f.spare = f.spare[:0], f.buffer()
	f.whole = nil
	return old
}

// SetTail makes Insts the end of a buffer, which a pass has filled backwards down to first.
func (f *Func) SetTail(buffer []Inst, first int) { f.whole, f.Insts = buffer, buffer[first:] }

func (f *Func) buffer() []Inst {
	if f.whole != nil {
		return f.whole
	}
	return f.Insts
}

// Add appends an instruction for the caller to fill in. The pointer is valid until another is added.
func (f *Func) Add(op Op, size uint8) *Inst {
	n := len(f.Insts)
	f.Insts = append(f.Insts, Inst{})
	in := &f.Insts[n]
	in.Op, in.Size = op, size
	return in
}

// Append adds a copy of an instruction. The pointer is valid until another is added.
func (f *Func) Append(in *Inst) *Inst {
	n := len(f.Insts)
	if n == cap(f.Insts) {
		f.Insts = append(f.Insts, Inst{})
	}
	// Unlike append, this copies the instruction only once.
	f.Insts = f.Insts[:n+1]
	added := &f.Insts[n]
	*added = *in
	return added
}

// Spare is the blank instruction that AddSpare would add, or nil if there is no room for one. Unlike Add, the two make
// no call, so a function that uses them need not spill its variables.
func (f *Func) Spare() *Inst {
	n := len(f.Insts)
	if n >= cap(f.Insts) {
		return nil
	}
	in := &f.Insts[:n+1][n]
	*in = Inst{}
	return in
}

// AddSpare adds the Spare.
func (f *Func) AddSpare() { f.Insts = f.Insts[:len(f.Insts)+1] }

// MovesOf is the parallel moves of an Edge.
func (f *Func) MovesOf(edge *Inst) []Move {
	return f.Moves[edge.ListStart() : edge.ListStart()+edge.ListLen()]
}

// TargetsOf is the labels of a BranchTargets.
func (f *Func) TargetsOf(in *Inst) []LabelID {
	return f.TableLabels[in.ListStart() : in.ListStart()+in.ListLen()]
}

// ConstraintOf is the constraint of a Constrained instruction.
func (f *Func) ConstraintOf(in *Inst) *Constraint { return &f.Constraints[in.Constraint()] }

// NewReg makes a virtual register.
func (f *Func) NewReg(class RegClass) Reg {
	r := Reg(len(f.Classes))
	f.Classes = append(f.Classes, class)
	f.HasClass[class] = true
	return r
}

// WidestClass is one whose slots can hold any register of the function.
func (f *Func) WidestClass() RegClass {
	if f.HasWide {
		return Wide
	}
	return Vector
}

// NewLabel makes a label.
func (f *Func) NewLabel() LabelID {
	f.NumLabels++
	return LabelID(f.NumLabels - 1)
}

// NewSlot makes a stack slot.
func (f *Func) NewSlot(size, align uint32) SlotID {
	f.Slots = append(f.Slots, Slot{Size: size, Align: align})
	return SlotID(len(f.Slots) - 1)
}

// NewConstraint records a constraint, for Inst.SetConstraint.
func (f *Func) NewConstraint(c Constraint) ConstraintID {
	f.Constraints = append(f.Constraints, c)
	return ConstraintID(len(f.Constraints) - 1)
}
