package mir

// A Machine describes a target's operations and registers to the shared passes.
type Machine struct {
	// Traits is indexed by Op.
	Traits []Traits
	// Allocatable, Scratch and SlotSize are indexed by RegClass. Scratch registers serve the parallel
	// moves on an edge.
	Allocatable [NumClasses]RegSet
	Scratch     [NumClasses]Reg
	SlotSize    [NumClasses]uint8
	CalleeSaved RegSet
	// SecondScratch has one more of each class, if a branch may need two operands of that class reloaded.
	SecondScratch [NumClasses]RegSet
	// FramePointer is one more callee-saved register in a function with OmitsFramePointer set.
	FramePointer Reg
	// Preferred is the allocation order: sets of registers, to be tried from the first to the last.
	Preferred []RegSet
	// IsWorthHoisting picks the instructions to move out of loops. They must not read memory, raise an
	// exception, or pass flags to or from another instruction.
	IsWorthHoisting func(*Inst) bool
	// NeedsFrame picks the instructions that must follow the prologue, besides calls and those that use slots.
	NeedsFrame func(*Inst) bool
	OpName     func(Op) string
	RegName    func(Reg) string
}

// SetSharedTraits fills in the Traits of the operations that all targets share.
func (m *Machine) SetSharedTraits() {
	m.Traits[Copy] = Pure
	m.Traits[Label] = Delimits
	m.Traits[LocalLabel] = Delimits
	m.Traits[BranchTargets] = Delimits
	m.Traits[LiveIn] = Constrained
	m.Traits[Edge] = NoFallthrough
	m.Traits[Jump] = NoFallthrough
}
