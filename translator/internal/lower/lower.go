// Package lower is the half of instruction selection that all targets share: the walk over the blocks, edges and
// phis, branches, switches, landing pads, and the placing of parameters and arguments. A target's selector embeds
// a Builder, and implements Target for it.
//
// Selection turns legal IR into machine instructions on virtual registers. To be fast it makes one forward
// walk, with no DAG and no use counts, so it cannot know whether all the users of a value will fold it. It
// therefore computes every value where it stands, and a user that can fold an operand's definition, such as an
// address or a comparison, repeats it:
//
//	p = offset a, 8     v1 = lea 8(a)        dead
//	x = load p          v2 = mov 8(a)
//	c = icmp eq x, b    cmp v2, b; v3 = sete dead
//	branch c, L         cmp v2, b; je L
//
// Dead code elimination then drops what nothing uses. Constants have no register of their own: each
// use materializes them again, or takes them as an immediate.
//
// Methods that return a register emit code, so the order of their calls is the order of the instructions.
package lower

import (
	"cmp"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// A Target is a machine's half of instruction selection.
type Target interface {
	// Enter lowers the function's entry. entry.go has the steps.
	Enter()
	// Instruction selects any instruction but a phi, a parameter, a Result, a landing pad or a terminator. It
	// returns the register of the result, or zero if there is none or Regs has it already.
	Instruction(v ir.Value, in *ir.Inst) mir.Reg
	// Return returns values from the function.
	Return(values []ir.Value)
	Values
	Memory
	Branches
}

// A RunSelector is a Target that takes runs of the commonest instructions in one call, at -Om1. It gives the same code.
type RunSelector interface {
	// SelectRun selects the first instruction and any common ones after it, sets their Regs, and returns their
	// number. It cannot ask for the Rest.
	SelectRun(code []ir.Value) int
}

var isCommon = [1 << 8]bool{
	ir.Load: true, ir.Store: true, ir.Offset: true, ir.ICmp: true,
	ir.Add: true, ir.Sub: true, ir.Mul: true, ir.And: true, ir.Or: true, ir.Xor: true,
	ir.FAdd: true, ir.FSub: true, ir.FMul: true, ir.FDiv: true,
}

// Values is how a target puts values in registers.
type Values interface {
	// Materialize computes a value that has no register of its own, such as a constant.
	Materialize(v ir.Value) mir.Reg
	// Extended returns v, zero- or sign-extended to at least size bytes, which is 4 or 8.
	Extended(v ir.Value, signed bool, size uint8) mir.Reg
	// And masks an integer of size bytes.
	And(size uint8, r mir.Reg, mask int32) mir.Reg
}

// Memory is how a target reaches memory. It must take any displacement.
type Memory interface {
	// Address is the memory that v points to, with as much of its computation folded in as will fit.
	Address(v ir.Value) mir.Address
	// AddressOf computes an address into a register.
	AddressOf(at mir.Address) mir.Reg
	// Load reads a value of a legal type. A load with side effects, which is volatile or atomic, is never dead.
	Load(t ir.Type, from mir.Address, hasSideEffects bool) mir.Reg
	// StoreReg and StoreValue write a value of a legal type.
	StoreReg(t ir.Type, r mir.Reg, to mir.Address)
	StoreValue(v ir.Value, to mir.Address)
	// CopyMemory copies a fixed number of bytes between places that don't overlap. It makes no call.
	CopyMemory(to, from mir.Address, size uint64)
}

// Branches is the tests and jumps from which branches and switches are built. A Condition must be used at once.
type Branches interface {
	// Test is the condition under which an i1 is true.
	Test(v ir.Value) Condition
	// CompareWith is the condition "r p n", on integers of size bytes.
	CompareWith(p ir.Pred, size uint8, r mir.Reg, n int64) Condition
	// Rebase subtracts lowest from an integer of size bytes, and zero-extends the difference to a word.
	Rebase(size uint8, r mir.Reg, lowest int64) mir.Reg
	// TestBit is the condition that a mask has the bit at an index.
	TestBit(mask int64, index mir.Reg) Condition
	// TableEntry is the address that an entry of a jump table leads to. The entries are offsets of 32 bits from
	// the table itself.
	TableEntry(table mir.LabelID, index mir.Reg) mir.Reg
	// JumpTo jumps to an address.
	JumpTo(address mir.Reg)
}

// A Description is the facts about a target that a Builder needs.
type Description struct {
	Word ir.Type
	// Traits is indexed by operation.
	Traits []mir.Traits
	// BranchOp is the branch on the flags, and RegisterBranchOp that on registers.
	BranchOp, RegisterBranchOp mir.Op
	// CallSiteOp is the operation that Unwinds, and TrapOp one that Traps.
	CallSiteOp, TrapOp mir.Op
	// ExceptionReg and SelectorReg are where the unwinder leaves a landing pad's values.
	ExceptionReg, SelectorReg mir.Reg
	// VectorRegs is the registers for floats and vectors, and FloatRegs those of them that are too narrow for a vector.
	VectorRegs, FloatRegs mir.RegSet
	// StackAlign is the alignment of the stack pointer at a call. Zero stands for frame.StackAlign.
	StackAlign uint64
	// RelaxesGOT is set if the linker turns a load from the GOT into the address itself, where it can.
	RelaxesGOT bool
}

// ClassOfReg is the widest class of a physical register.
func (d *Description) ClassOfReg(r mir.Reg) mir.RegClass {
	switch {
	case d.FloatRegs.Has(r):
		return mir.Float
	case d.VectorRegs.Has(r):
		return mir.Vector
	}
	return mir.Integer
}

// A Builder is the state of instruction selection. It keeps its buffers between functions.
type Builder struct {
	F   *ir.Func
	Out *mir.Func
	// Regs maps each value to its virtual register. An instruction with two results may replace an entry.
	Regs []mir.Reg
	// Block is the current block.
	Block     ir.Block
	Optimizes bool
	Description
	target.Selection
	Entry

	target Target
	// runs is the target, if it is a RunSelector and may be used as one for this function.
	runs RunSelector
	// next and end locate the Rest in the function's code. A slice would cost a write barrier for each instruction.
	next, end uint32
	// ebbStart and blockStart are the first registers made in the current EBB and the current block.
	ebbStart, blockStart mir.Reg
	// scratchSlot is the slot behind ScratchMemory, if hasScratchSlot is set.
	scratchSlot    mir.SlotID
	hasScratchSlot bool
	// positioned counts the instructions that have had their source positions, if the function hasPositions.
	positioned   int
	hasPositions bool
	edges        edges
	siblings     siblings
	// params and attrs are buffers for the function's parameters.
	params []ir.Value
	attrs  []ir.Attr
	// cases is a buffer for the current switch.
	cases []switchCase
	// locations and operands are buffers for the current call, return or asm: where values go, and their registers.
	locations []Location
	operands  []mir.Reg
}

// Init ties b to its target, and reserves buffers for functions of up to so many IR values.
func (b *Builder) Init(t Target, d Description, values int, optimizes bool) {
	b.target = t
	b.Description = d
	b.StackAlign = cmp.Or(d.StackAlign, frame.StackAlign)
	b.Optimizes = optimizes
	b.Regs = make([]mir.Reg, 0, values)
	b.edges.inputs = make([]phiInput, 0, values/2)
}

// Run selects the instructions of a function.
func (b *Builder) Run(f *ir.Func, out *mir.Func) {
	b.reset(f, out)
	b.findEdges()
	// No jump goes to the entry block, but its address may be taken.
	out.Add(mir.LocalLabel, 0)
	b.reserveCanary()
	b.target.Enter()
	b.hasPositions = f.HasPositions()
	b.runs = nil
	if !b.Optimizes && !b.hasPositions {
		b.runs, _ = b.target.(RunSelector)
	}
	b.positioned = len(out.Insts)
	out.ValueRegs, out.FirstSlot = b.Regs, b.slotBase
	out.EntryLength = len(out.Insts)
	for i, block := range f.Order {
		b.edges.next = 0
		if i+1 < len(f.Order) {
			b.edges.next = f.Order[i+1]
		}
		b.selectBlock(block)
	}
	b.emitStubs()
	b.emitUnreachableBlocks()
	b.checkRestrictions()
	if b.HasCalls {
		b.OutgoingAlign = max(b.OutgoingAlign, f.Module.StackAlign)
	}
	if b.OutgoingAlign > b.StackAlign {
		b.KeepFramePointer()
	}
}

func (b *Builder) selectBlock(block ir.Block) {
	f := b.F
	b.Block = block
	switch {
	case block == 0:
	case !b.edges.blocks[block].extendsEBB:
		b.StartEBB(mir.LabelID(block))
	case !b.Out.OmitsUnusedLabels:
		b.LocalLabel(mir.LabelID(block))
	}
	b.blockStart = mir.Reg(len(b.Out.Classes))
	span := &f.Blocks[block]
	b.next, b.end = span.Start, span.End
	b.siblings.entered = 0
	for b.next+1 < b.end {
		v := f.Code[b.next]
		in := &f.Insts[v]
		if b.runs != nil && isCommon[in.Op] {
			b.next += uint32(b.runs.SelectRun(f.Code[b.next : b.end-1]))
			continue
		}
		b.next++
		switch {
		case in.Op < ir.Param || in.Op > ir.Result && in.Op != ir.LandingPad:
			if r := b.target.Instruction(v, in); r != 0 {
				b.Regs[v] = r
			}
		case in.Op == ir.LandingPad:
			b.landingPad()
		}
		if b.hasPositions {
			b.position(v)
		}
	}
	if b.next == b.end {
		return
	}
	v := f.Code[b.next]
	b.next++
	if in := &f.Insts[v]; in.IsJumpOrBranch() && !b.Optimizes && b.edges.blocks[block].firstInput == 0 {
		b.branchWithoutMoves(in)
	} else {
		b.terminator(in)
	}
	if b.hasPositions {
		b.position(v)
	}
}

// Rest is what follows the current instruction in its block.
func (b *Builder) Rest() []ir.Value { return b.F.Code[b.next:b.end] }

// SkipRest ends the block after the current instruction, which is a tail call.
func (b *Builder) SkipRest() { b.next = b.end }

// position gives the source position of v to the instructions that were selected for it.
func (b *Builder) position(v ir.Value) {
	b.Out.SetPositions(b.positioned, b.F.PositionOf(v))
	b.positioned = len(b.Out.Insts)
}

func (b *Builder) reset(f *ir.Func, out *mir.Func) {
	out.Reset()
	out.NumBlocks = uint32(len(f.Blocks))
	out.NumLabels = out.NumBlocks
	out.OmitsFramePointer = b.Optimizes
	b.F = f
	b.Out = out
	b.Regs = arena.Remake(b.Regs, len(f.Insts))
	b.ebbStart = 0
	b.hasScratchSlot = false
	b.OutgoingBytes = 0
	b.OutgoingAlign = b.StackAlign
	b.AlwaysSaved = 0
	b.HasCalls = false
	b.SnippetTexts = b.SnippetTexts[:0]
	b.Handlers.Reset()
}
