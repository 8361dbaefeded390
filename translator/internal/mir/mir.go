// Package mir is machine code before and after register allocation, for any target.
//
// A function is one flat list of instructions, in the order of the final code. Each virtual
// register has one definition, earlier in the list than its uses, except for those of phis, which
// the moves of Edge instructions set. An instruction that needs particular registers has a
// Constraint, and copies bring values into and out of those registers just around it.
package mir

import (
	"math/bits"

	"example.com/sz/translator/internal/arena"
)

// A Reg is none (zero), a physical register, or from FirstVirtual on a virtual one.
type Reg uint32

// FirstVirtual is above every physical register.
const FirstVirtual Reg = 64

// IsVirtual reports whether r awaits allocation.
func (r Reg) IsVirtual() bool { return r >= FirstVirtual }

// A RegSet is a set of physical registers.
type RegSet uint64

// SetOf makes a set.
func SetOf(regs ...Reg) (s RegSet) {
	for _, r := range regs {
		s |= r.Bit()
	}
	return s
}

// Bit is the set of just this physical register.
func (r Reg) Bit() RegSet { return 1 << (r & 63) }

// Has reports whether r is in s.
func (s RegSet) Has(r Reg) bool { return s&r.Bit() != 0 }

// First is the lowest register of a set that is not empty.
func (s RegSet) First() Reg { return Reg(bits.TrailingZeros64(uint64(s))) }

// Last is the highest register of a set that is not empty.
func (s RegSet) Last() Reg { return Reg(bits.Len64(uint64(s)) - 1) }

// Len is the number of registers in s.
func (s RegSet) Len() int { return bits.OnesCount64(uint64(s)) }

// All yields the registers from the lowest up.
func (s RegSet) All(yield func(Reg) bool) {
	for ; s != 0 && yield(s.First()); s &= s - 1 {
	}
}

// Kind is the registers that a virtual register may get, and the size of its stack slot.
type RegClass uint8

// The kinds.
const (
	Integer RegClass = iota
	Float            // up to eight bytes of a vector register
	Vector
	NumClasses
)

// Op is an operation: one of those below, or from FirstTargetOp on one of the target's.
type Op uint16

// The operations that all targets share.
const (
	Nop  Op = iota
	Copy    // Def = Use[0]
	// Label starts the code that Ref names, which is entered by jumps.
	Label
	// Edge jumps to label Ref, after the parallel moves Func.Moves[Disp:Disp+Imm].
	Edge
	// LocalLabel is a label within an EBB. Only jumps from that EBB come here, around code that for OnePass
	// must leave the registers as they were, or not go on.
	LocalLabel
	// Enter defines the registers of constraint Imm, which hold values on the way in.
	LiveIn
	// BranchTargets says that the instruction before it may go to the labels Func.TableLabels[Disp:Disp+Imm].
	// If Cond is Redirectable it finds them there, so that an allocator may change them.
	BranchTargets

	// The allocator makes these, and no others use virtual registers after it.
	Jump           // to label Ref
	Spill          // slot Ref = Use[0], of Size bytes
	Reload         // Def = slot Ref
	SpillImmediate // slot Ref = Imm
	LoadImmediate  // Def = Imm

	FirstTargetOp
)

// Mode is where an instruction's memory operand is, if it has one. Use[2], scaled by 1<<Scale,
// and Disp are added to it.
type Mode uint8

// The modes.
const (
	NoMemory   Mode = iota
	AtRegister      // Use[1]
	AtSlot          // Func.Slots[Ref]
	AtIncoming      // the arguments on the stack
	AtOutgoing      // the place for a callee's
	AtGlobal        // global Ref
	AtLabel         // label Ref
	AtConstant      // Func.Constants
	FirstTargetMode
)

// An Inst is one machine instruction.
type Inst struct {
	Op Op
	// Size is the width of the operation, in bytes.
	Size  uint8
	Cond  uint8
	Mode  Mode
	Scale uint8
	// Keep saves an instruction whose result is unused from removal.
	HasSideEffects bool
	// Constant is set if the result depends on nothing, so that it can be made again anywhere.
	Rematerializable bool
	Def              Reg
	// Use[1] is the operand that may be in memory instead.
	Use  [3]Reg
	Disp int32
	Ref  uint32
	Imm  int32
}

// Redirectable is the Cond of a BranchTargets that stands for a jump table.
const Redirectable = 1

// CarriesResults is the Cond of an Edge whose moves set no phis, but the results of an instruction
// with several ways out. Each way sets the same registers, and its target may have other edges that don't.
const CarriesResults = 1

// Odds is the chance that a branch is taken, as a number from 1 to Certain-1, or zero if nothing is
// known. With Stated set it comes from the source, and no guess overrides it.
type Odds int32

// The parts of Odds.
const (
	Certain  Odds = 1 << 16
	Explicit Odds = 1 << 17
)

// OddsOf rounds a probability.
func OddsOf(chance float32) Odds { return min(max(Odds(chance*float32(Certain)), 1), Certain-1) }

// Chance is the probability.
func (o Odds) Probability() float32 {
	if o == 0 {
		return 0.5
	}
	return float32(o&^Explicit) / float32(Certain)
}

// Inverse is the odds of the opposite branch.
func (o Odds) Inverse() Odds { return -o&(Certain-1) | o&Explicit }

// A Move sets a phi's register from another, or from Imm if From is zero.
type Move struct {
	To, From Reg
	Imm      int32
}

// A Constraint is the physical registers that an instruction reads, sets, and otherwise destroys.
// One copy takes each result out of Defs.
type Constraint struct {
	Uses, Defs, Clobbers RegSet
	// Popped is the bytes of arguments that a call's callee, or a return, removes from the stack.
	Popped int32
}

// A Slot is a part of the frame.
type Slot struct {
	Size, Align uint32
	// Offset is from the frame pointer, once the frame is laid out.
	Offset int32
}

// A JumpTable lists the labels Func.TableLabels[Start:End].
type JumpTable struct{ Label, Start, End uint32 }

// A Func is the machine code of one function.
type Func struct {
	Insts []Inst
	spare []Inst
	// Kinds is indexed by register, physical ones included.
	Classes     []RegClass
	Moves       []Move
	Constraints []Constraint
	Slots       []Slot
	// Labels counts the labels. The first ones are the IR's blocks.
	NumLabels   uint32
	Constants   []byte
	Tables      []JumpTable
	TableLabels []uint32
	// ReturnsTwice is set if the function calls setjmp or its like.
	ReturnsTwice bool
	// SparesFramePointer is set if the allocator may use that register.
	OmitsFramePointer bool
	// AlignsVectors is set if slots get the alignment that they ask for.
	AlignsVectors bool
	// Traced asks the allocator to leave what regalloc.Checker needs.
	MarksOrigins bool
	// Written is the physical registers that the code changes, once they are allocated.
	Clobbered RegSet
}

// Reserve makes room in an empty f for the code of so many values.
func (f *Func) Reserve(values int) {
	f.Insts, f.spare, f.Moves = make([]Inst, 0, 2*values), make([]Inst, 0, 2*values), make([]Move, 0, values/2)
	f.Classes, f.Slots = make([]RegClass, 0, 2*values), make([]Slot, 0, values/2)
}

// Reset empties f for another function, and keeps its memory.
func (f *Func) Reset() {
	*f = Func{
		Insts: f.Insts[:0], spare: f.spare, Classes: arena.Remake(f.Classes, int(FirstVirtual)), Moves: f.Moves[:0], Constraints: f.Constraints[:0],
		Slots: f.Slots[:0], Constants: f.Constants[:0], Tables: f.Tables[:0], TableLabels: f.TableLabels[:0],
	}
}

// Rewrite takes the instructions out of f, for a pass to add others. They last until the next call.
func (f *Func) Rewrite() []Inst {
	f.Insts, f.spare = f.spare[:0], f.Insts
	return f.spare
}

// Add appends an instruction, for the caller to finish before it adds another.
func (f *Func) Add(op Op, size uint8) *Inst {
	f.Insts = append(f.Insts, Inst{})
	in := &f.Insts[len(f.Insts)-1]
	in.Op, in.Size = op, size
	return in
}

// MovesOf is the moves of an Edge.
func (f *Func) MovesOf(edge *Inst) []Move { return f.Moves[edge.Disp : edge.Disp+edge.Imm] }

// TargetsOf is the labels of a BranchTargets.
func (f *Func) TargetsOf(fork *Inst) []uint32 { return f.TableLabels[fork.Disp : fork.Disp+fork.Imm] }

// NewReg makes a virtual register.
func (f *Func) NewReg(class RegClass) Reg {
	f.Classes = append(f.Classes, class)
	return Reg(len(f.Classes) - 1)
}

// NewLabel makes a label.
func (f *Func) NewLabel() uint32 {
	f.NumLabels++
	return f.NumLabels - 1
}

// NewSlot makes a stack slot.
func (f *Func) NewSlot(size, align uint32) uint32 {
	f.Slots = append(f.Slots, Slot{Size: size, Align: align})
	return uint32(len(f.Slots) - 1)
}

// Constrain records a constraint, and gives what its instruction has in Imm.
func (f *Func) NewConstraint(c Constraint) int32 {
	f.Constraints = append(f.Constraints, c)
	return int32(len(f.Constraints) - 1)
}
