package mir

import (
	"math"

	"example.com/sz/translator/internal/ir"
)

// An Inst is one machine instruction.
//
// To keep it small, its four unexported fields mean different things for different operations. Each
// meaning has its own accessors, which this file groups by field. An instruction can use only one
// meaning of each field.
type Inst struct {
	Op Op
	// Size is the width of the operation, in bytes. A label has none, and keeps its Alignment here.
	Size uint8
	cond uint8
	Mode Mode
	// Scale is the log2 of the factor for the index register, Use[2].
	Scale uint8
	// HasSideEffects keeps a Pure instruction, such as a volatile load, even if its result is unused.
	HasSideEffects bool
	// Rematerializable is set if the result depends on nothing, so that it can be recomputed anywhere.
	Rematerializable bool
	Def              Reg
	// Use[1] is the operand that may be in memory instead.
	Use  [3]Reg
	disp int32
	ref  uint32
	imm  int32
	// Position is where in the source it comes from, or zero. No pass may let that change the code.
	Position ir.Position
}

// Mode is the addressing mode of an instruction's memory operand, if it has one. The address is the
// base that the mode names, plus Use[2]<<Scale, plus Disp.
type Mode uint8

// The modes that all targets share, and their bases.
const (
	NoMemory   Mode = iota
	AtRegister      // Use[1]
	AtSlot          // the instruction's Slot
	AtIncoming      // the function's own stack arguments
	AtOutgoing      // the area for the stack arguments of its calls
	AtGlobal        // the instruction's Global
	AtLabel         // the instruction's Label
	AtConstant      // Func.Constants
	FirstTargetMode
)

// A Ref is the SlotID, LabelID or ir.GlobalID that an operand names; its Mode tells which. It serves
// code that passes an address along without looking into it.
type Ref uint32

// A Cond is a condition code of the target. Opposite conditions differ in just the lowest bit.
type Cond uint8

// Inverse is the opposite condition.
func (c Cond) Inverse() Cond { return c ^ 1 }

// IsLabel reports whether the instruction defines a label.
func (in *Inst) IsLabel() bool { return in.Op == Label || in.Op == LocalLabel }

// The other meaning of Size.

// Alignment is the boundary, in bytes, to which the code is padded before a label. Zero asks for none.
func (in *Inst) Alignment() uint8 { return in.Size }

// SetAlignment sets Alignment.
func (in *Inst) SetAlignment(bytes uint8) { in.Size = bytes }

// The meanings of cond.

// Cond is the condition that an instruction tests.
func (in *Inst) Cond() Cond { return Cond(in.cond) }

// SetCond sets Cond.
func (in *Inst) SetCond(c Cond) { in.cond = uint8(c) }

// IsJumpTable reports whether a BranchTargets lists the entries of a jump table. The jump reads its
// labels from that very list, so an allocator may redirect them.
func (in *Inst) IsJumpTable() bool { return in.cond == 1 }

// MarkJumpTable sets IsJumpTable.
func (in *Inst) MarkJumpTable() { in.cond = 1 }

// CarriesResults reports whether the moves of an Edge define, instead of phis, the results of an
// instruction with several successors. Each of that instruction's edges defines the same registers,
// and their targets may have other predecessors that don't.
func (in *Inst) CarriesResults() bool { return in.cond == 1 }

// MarkCarriesResults sets CarriesResults.
func (in *Inst) MarkCarriesResults() { in.cond = 1 }

// ViaPLT reports whether a direct call may go through a procedure linkage table that expects the
// address of the global offset table in a register, as that of x86-32 does in ebx.
func (in *Inst) ViaPLT() bool { return in.cond == 1 }

// MarkViaPLT sets ViaPLT.
func (in *Inst) MarkViaPLT() { in.cond = 1 }

// IsUntracked reports whether an indirect call or jump may land on code that is not marked as a target.
func (in *Inst) IsUntracked() bool { return in.cond == 2 }

// MarkUntracked sets IsUntracked.
func (in *Inst) MarkUntracked() { in.cond = 2 }

// CalleeReg is the physical register that holds the callee of an indirect tail call.
func (in *Inst) CalleeReg() Reg { return Reg(in.cond) }

// SetCalleeReg sets CalleeReg.
func (in *Inst) SetCalleeReg(r Reg) { in.cond = uint8(r) }

// The meanings of ref.

// Label is the label that an instruction defines, jumps to or addresses.
func (in *Inst) Label() LabelID { return LabelID(in.ref) }

// SetLabel sets Label.
func (in *Inst) SetLabel(label LabelID) { in.ref = uint32(label) }

// Slot is the stack slot of an operand whose Mode is AtSlot.
func (in *Inst) Slot() SlotID { return SlotID(in.ref) }

// SetSlot sets Slot.
func (in *Inst) SetSlot(slot SlotID) { in.ref = uint32(slot) }

// Global is the global that an instruction calls or addresses.
func (in *Inst) Global() ir.GlobalID { return ir.GlobalID(in.ref) }

// SetGlobal sets Global.
func (in *Inst) SetGlobal(id ir.GlobalID) { in.ref = uint32(id) }

// Ref is whichever of Label, Slot and Global the Mode calls for.
func (in *Inst) Ref() Ref { return Ref(in.ref) }

// SetRef sets Ref.
func (in *Inst) SetRef(ref Ref) { in.ref = uint32(ref) }

// Snippet is the index of an inline asm statement among those of its function.
func (in *Inst) Snippet() int { return int(in.ref) }

// SetSnippet sets Snippet.
func (in *Inst) SetSnippet(index int) { in.ref = uint32(index) }

// Origin is the index, in the allocator's input, of the instruction that a Nop marks.
func (in *Inst) Origin() uint32 { return in.ref }

// SetOrigin sets Origin.
func (in *Inst) SetOrigin(index uint32) { in.ref = index }

// The meanings of disp.

// Disp is the displacement of a memory operand.
func (in *Inst) Disp() int32 { return in.disp }

// SetDisp sets Disp.
func (in *Inst) SetDisp(disp int32) { in.disp = disp }

// ForeignBlock is the block that an operand addresses in another function, which is its Global.
// It takes the place of the displacement.
func (in *Inst) ForeignBlock() ir.Block { return ir.Block(in.disp) }

// The meanings of imm.

// Imm is the immediate operand.
func (in *Inst) Imm() int32 { return in.imm }

// SetImm sets Imm.
func (in *Inst) SetImm(imm int32) { in.imm = imm }

// Constraint is that of a Constrained instruction.
func (in *Inst) Constraint() ConstraintID { return ConstraintID(in.imm) }

// SetConstraint sets Constraint.
func (in *Inst) SetConstraint(id ConstraintID) { in.imm = int32(id) }

// Wrapped is the real operation at the heart of a pseudo-instruction that stands for several.
func (in *Inst) Wrapped() Op { return Op(in.imm) }

// SetWrapped sets Wrapped.
func (in *Inst) SetWrapped(op Op) { in.imm = int32(op) }

// Odds is how likely a conditional branch is to be taken.
func (in *Inst) Odds() Odds { return Odds(in.imm) }

// SetOdds sets Odds.
func (in *Inst) SetOdds(odds Odds) { in.imm = int32(odds) }

// Frequency is how often the block that a Label starts is expected to run, for each call of the function.
func (in *Inst) Frequency() float32 { return math.Float32frombits(uint32(in.imm)) }

// SetFrequency sets Frequency.
func (in *Inst) SetFrequency(frequency float32) { in.imm = int32(math.Float32bits(frequency)) }

// Action is the exception table's action for the landing pad of an instruction that Unwinds.
func (in *Inst) Action() uint32 { return uint32(in.imm) }

// SetAction sets Action.
func (in *Inst) SetAction(action uint32) { in.imm = int32(action) }

// The meanings that take both disp and imm.

// Imm64 is the 64-bit immediate of an instruction that has no memory operand. Its low half is Imm.
func (in *Inst) Imm64() int64 { return int64(in.disp)<<32 | int64(uint32(in.imm)) }

// SetImm64 sets Imm64.
func (in *Inst) SetImm64(imm int64) { in.imm, in.disp = int32(imm), int32(imm>>32) }

// ListStart is where the list of an Edge starts in Func.Moves, or that of a BranchTargets in Func.TableLabels.
func (in *Inst) ListStart() int32 { return in.disp }

// ListLen is the length of that list.
func (in *Inst) ListLen() int32 { return in.imm }

// SetList sets ListStart and ListLen.
func (in *Inst) SetList(start, n int32) { in.disp, in.imm = start, n }

// The memory operand as a whole.

// CopyAddress gives in the memory operand of another instruction.
func (in *Inst) CopyAddress(from *Inst) {
	in.Mode = from.Mode
	in.Scale = from.Scale
	in.Use[1], in.Use[2] = from.Use[1], from.Use[2]
	in.disp = from.disp
	in.ref = from.ref
}

// HasSameAddress reports whether two instructions have the same memory operand.
func (in *Inst) HasSameAddress(other *Inst) bool {
	return in.Mode == other.Mode &&
		in.Use[1] == other.Use[1] && in.Use[2] == other.Use[2] && in.Scale == other.Scale &&
		in.disp == other.disp && in.ref == other.ref
}
