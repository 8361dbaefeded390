package mir

import (
	"fmt"
	"io"
	"strings"
)

// sharedNames is the mnemonics in a listing. The two kinds of label are printed as "L1:" instead.
var sharedNames = [FirstTargetOp]string{
	Nop:            "nop",
	Copy:           "copy",
	Edge:           "edge",
	LiveIn:         "enter",
	BranchTargets:  "fork",
	Jump:           "jump",
	Spill:          "spill",
	Reload:         "reload",
	SpillImmediate: "spill.imm",
	LoadImmediate:  "load.imm",
	BuildFrame:     "prologue",
	ForgetFrame:    "no.frame",
}

// Print writes f, one instruction to a line.
func (m *Machine) Print(w io.Writer, f *Func) {
	for i := range f.Insts {
		if in := &f.Insts[i]; in.Op != Nop {
			_, _ = fmt.Fprintln(w, m.Format(f, in)) // the writer is a buffer
		}
	}
}

// Format returns an instruction as text.
func (m *Machine) Format(f *Func, in *Inst) string {
	if in.IsLabel() {
		return fmt.Sprintf("L%d:", in.Label())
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
			words = append(words, m.formatMove(move))
		}
		words = append(words, fmt.Sprint("L", in.Label()))
	} else {
		words = append(words, formatFields(in)...)
	}
	return strings.Join(words, " ")
}

func (m *Machine) formatMove(move Move) string {
	from := fmt.Sprint(move.Imm)
	if move.From != 0 {
		from = m.regName(move.From)
	}
	return m.regName(move.To) + "<-" + from
}

// formatFields lists the fields that are not zero as raw numbers, whatever they mean for the operation.
func formatFields(in *Inst) (words []string) {
	add := func(name string, value int64) {
		if value != 0 {
			words = append(words, fmt.Sprintf("%s=%d", name, value))
		}
	}
	add("size", int64(in.Size))
	add("cond", int64(in.cond))
	add("mode", int64(in.Mode))
	add("ref", int64(in.ref))
	add("disp", int64(in.disp))
	add("imm", int64(in.imm))
	return words
}

func (m *Machine) regName(r Reg) string {
	if r.IsVirtual() {
		return fmt.Sprint("v", r-FirstVirtual)
	}
	return m.RegName(r)
}
