package mir

import (
	"fmt"
	"io"
	"strings"
)

// Traits tell an allocator how an operation treats its operands.
type Traits uint16

// The traits.
const (
	Pure        Traits = 1 << iota // it can go if nothing uses what it sets
	Tied                           // Def must be the register of Use[0]
	Commutes                       // Use[0] and Use[1] can change places
	TakesMemory                    // Use[1] can be read from its stack slot
	SetsFlags                      // a later instruction may read the flags that it sets
	ReadsFlags
	Constrained   // Imm indexes Func.Constraints
	Calls         // what lives across it is best kept in the registers that callees save
	Branches      // it may go to label Ref; Imm is its Odds, and flipping the low bit of Cond inverts it
	Unwinds       // the instruction before it may go to label Ref
	NoFallthrough // control does not reach the next instruction
	Traps         // it Ends, and is not expected to run
	TakesVector   // Use[1] can be read from 16 aligned bytes
)

// A Machine describes a target to the allocators.
type Machine struct {
	// Traits is indexed by Op.
	Traits []Traits
	// Allocatable and Scratch are by Kind. Scratch registers serve the moves of an edge.
	Allocatable [NumClasses]RegSet
	Scratch     [NumClasses]Reg
	SlotSize    [NumClasses]uint8
	CalleeSaved RegSet
	// FramePointer is one more register that callees save, in functions that can spare it.
	FramePointer Reg
	// Preferred lists sets of registers, to be taken from the first to the last.
	Preferred []RegSet
	// IsWorthHoisting is true of an instruction that reads no memory, raises no exception, and has
	// no business with the flags of others.
	IsWorthHoisting func(*Inst) bool
	OpName          func(Op) string
	RegName         func(Reg) string
}

// SetSharedTraits fills in the Traits of the operations that all targets have.
func (m *Machine) SetSharedTraits() {
	m.Traits[Copy], m.Traits[LiveIn], m.Traits[Edge], m.Traits[Jump] = Pure, Constrained, NoFallthrough, NoFallthrough
}

var sharedNames = [FirstTargetOp]string{"nop", "copy", "label", "edge", "rejoin", "enter", "fork", "jump", "spill", "reload", "spill.imm", "load.imm"}

// Print writes f, an instruction to a line.
func (m *Machine) Print(w io.Writer, f *Func) {
	for i := range f.Insts {
		if in := &f.Insts[i]; in.Op != Nop {
			_, _ = fmt.Fprintln(w, m.Format(f, in)) // the writer is a buffer
		}
	}
}

func (m *Machine) regName(r Reg) string {
	if r.IsVirtual() {
		return fmt.Sprint("v", r-FirstVirtual)
	}
	return m.RegName(r)
}

// Format spells an instruction.
func (m *Machine) Format(f *Func, in *Inst) string {
	if in.Op == Label || in.Op == LocalLabel {
		return fmt.Sprintf("L%d:", in.Ref)
	}
	words := []string{" "}
	if in.Def != 0 {
		words = append(words, m.regName(in.Def), "=")
	}
	if in.Op < FirstTargetOp {
		words = append(words, sharedNames[in.Op])
	} else {
		words = append(words, m.OpName(in.Op))
	}
	for _, r := range in.Use {
		if r != 0 {
			words = append(words, m.regName(r))
		}
	}
	if in.Op == Edge {
		for _, move := range f.MovesOf(in) {
			from := fmt.Sprint(move.Imm)
			if move.From != 0 {
				from = m.regName(move.From)
			}
			words = append(words, m.regName(move.To)+"<-"+from)
		}
		return strings.Join(append(words, fmt.Sprint("L", in.Ref)), " ")
	}
	for i, n := range [...]int64{int64(in.Size), int64(in.Cond), int64(in.Mode), int64(in.Ref), int64(in.Disp), int64(in.Imm)} {
		if n != 0 {
			words = append(words, fmt.Sprint([...]string{"size=", "cond=", "mode=", "ref=", "disp=", "imm="}[i], n))
		}
	}
	return strings.Join(words, " ")
}
