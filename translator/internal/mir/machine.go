package mir

import (
	"fmt"
	"io"
	"strings"
)

// Traits tell an allocator how an operation treats its operands.
type Traits uint8

// The traits.
const (
	Pure        Traits = 1 << iota // it can go if nothing uses what it sets
	Tied                           // Def must be the register of Use[0]
	Commutes                       // Use[0] and Use[1] can change places
	TakesMemory                    // Use[1] can be read from its stack slot
	SetsFlags                      // a later instruction may read the flags that it sets
	ReadsFlags
	Constrained // Imm indexes Func.Constraints
	Calls       // what lives across it is best kept in the registers that callees save
)

// A Machine describes a target to the allocators.
type Machine struct {
	// Traits is indexed by Op.
	Traits []Traits
	// Allocatable and Scratch are by Kind. Scratch registers serve the moves of an edge.
	Allocatable [NumKinds]RegSet
	Scratch     [NumKinds]Reg
	SlotSize    [NumKinds]uint8
	CalleeSaved RegSet
	OpName      func(Op) string
	RegName     func(Reg) string
}

var sharedNames = [FirstTargetOp]string{"nop", "copy", "label", "edge", "rejoin", "enter", "jump", "spill", "reload", "spill.imm"}

// Print writes f, an instruction to a line.
func (m *Machine) Print(w io.Writer, f *Func) {
	for i := range f.Insts {
		if in := &f.Insts[i]; in.Op != Nop {
			_, _ = fmt.Fprintln(w, m.format(f, in)) // the writer is a buffer
		}
	}
}

func (m *Machine) regName(r Reg) string {
	if r.IsVirtual() {
		return fmt.Sprint("v", r-FirstVirtual)
	}
	return m.RegName(r)
}

func (m *Machine) format(f *Func, in *Inst) string {
	if in.Op == Label || in.Op == Rejoin {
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
		for _, move := range f.Moves[in.Disp : in.Disp+in.Imm] {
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
