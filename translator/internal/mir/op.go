package mir

// Op is an operation: one of those below, or from FirstTargetOp on one of the target's.
type Op uint16

// The operations that all targets share. The comments name the fields and accessors of Inst that each one uses.
const (
	// Nop does nothing. After allocation with Func.MarksOrigins set, it has an Origin.
	Nop Op = iota
	// Copy sets Def to Use[0].
	Copy
	// Edge makes the parallel moves Func.MovesOf, and then jumps to its Label.
	Edge
	// Label defines its Label, and starts an EBB that jumps enter. From regalloc.Global until block
	// layout, it has a Frequency.
	Label
	// LocalLabel defines a Label inside an EBB, and only that EBB jumps to it. For regalloc.OnePass, it
	// has no phis, nothing jumps to one that is a block's, and a branch that skips just an Edge
	// is the only way to its own.
	LocalLabel
	// LiveIn defines the registers of its Constraint, which hold values on entry to the block.
	LiveIn
	// BranchTargets lists the labels, Func.TargetsOf, that the instruction before it may jump to.
	BranchTargets

	// The allocators emit the rest. After allocation, no instruction uses a virtual register.

	// Jump goes to its Label.
	Jump
	// Spill stores Size bytes of Use[0] to its Slot.
	Spill
	// Reload loads Def from its Slot.
	Reload
	// SpillImmediate stores Imm to its Slot.
	SpillImmediate
	// LoadImmediate sets Def to Imm.
	LoadImmediate
	// BuildFrame is the prologue, in a function with HasLatePrologue. There is no frame in the code before it, nor
	// in that after a ForgetFrame.
	BuildFrame
	ForgetFrame

	FirstTargetOp
)

// Traits tell the shared passes how an operation treats its operands, the flags and control flow.
type Traits uint16

// The traits.
const (
	Pure          Traits = 1 << iota // it has no side effects, so it is dead if its results are unused
	Tied                             // Def must get the same register as Use[0]
	Commutes                         // Use[0] and Use[1] can be swapped
	TakesMemory                      // Use[1] can be read from its spill slot
	SetsFlags                        // a later instruction may read the flags that it sets
	ReadsFlags                       // it reads the flags that an earlier instruction set
	Constrained                      // it has a Constraint
	Calls                            // values that live across it are best kept in callee-saved registers
	Branches                         // a conditional branch, with a Label, a Cond and Odds
	Unwinds                          // the instruction before it may unwind to its Label
	NoFallthrough                    // control does not reach the next instruction
	Traps                            // it has NoFallthrough, and is not expected to run
	TakesVector                      // Use[1] can be read from 16 aligned bytes of memory
	Delimits                         // it is a label or a BranchTargets
)
