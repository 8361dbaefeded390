package ir

import (
	"fmt"
	"io"
	"strings"
)

// Print writes the blocks of f, with their instructions, their predecessors, or both.
func (f *Func) Print(w io.Writer, instructions, predecessors bool) {
	preds := f.predecessors()
	for _, b := range f.Order {
		line := fmt.Sprintf("b%d:", b)
		if predecessors && len(preds[b]) > 0 {
			line += "  ; preds = " + blockList(preds[b])
		}
		for _, v := range f.BlockCode(b) {
			if instructions {
				line += "\n  " + f.Format(v)
			}
		}
		_, _ = fmt.Fprintln(w, line) // the writer is a buffer
	}
}

func (f *Func) predecessors() [][]Block {
	preds := make([][]Block, len(f.Blocks))
	var buffer [2]Block
	for _, b := range f.Order {
		for _, s := range f.Successors(f.Terminator(b), &buffer) {
			if n := len(preds[s]); n == 0 || preds[s][n-1] != b {
				preds[s] = append(preds[s], b)
			}
		}
	}
	return preds
}

func blockList(blocks []Block) string {
	names := make([]string, len(blocks))
	for i, b := range blocks {
		names[i] = fmt.Sprint("b", b)
	}
	return strings.Join(names, ", ")
}

// Format returns an instruction as text.
func (f *Func) Format(v Value) string {
	if f.Insts[v].Type == Void {
		return f.formatOperation(v, maxPrintedDepth)
	}
	return fmt.Sprintf("%%%d = %s", v, f.formatOperation(v, maxPrintedDepth))
}

// maxPrintedDepth limits the nesting of constants, whose text would blow up where they share members.
const maxPrintedDepth = 3

func (f *Func) formatOperation(v Value, depth int) string {
	in := &f.Insts[v]
	text := in.Op.String()
	if in.Op == ICmp || in.Op == FCmp {
		text += " " + in.Pred().String()
	}
	if in.Op >= Load && in.Op <= Fence && in.Flags.IsAtomic() {
		text += " " + in.Flags.Ordering().String()
	}
	if in.Type != Void {
		text += " " + in.Type.String()
	}
	var operands []string
	f.MapOperands(v, func(operand Value) Value {
		if operand != 0 {
			operands = append(operands, f.formatValue(operand, depth))
		}
		return operand
	})
	var buffer [2]Block
	switch {
	case in.Op == Phi:
		for i, from := range f.Extras(in) {
			operands[i] = fmt.Sprintf("[%s, b%d]", operands[i], from)
		}
	case in.Op == Offset:
		operands = append(operands, fmt.Sprintf("scale %d", 1<<in.Scale()), fmt.Sprint(in.Disp()))
	case in.Op == Param || in.Op == Result:
		operands = append(operands, fmt.Sprint(in.Position()))
	case in.Op == ExtractMember:
		operands = append(operands, fmt.Sprint(in.ExtractedMember()))
	case in.Op == InsertMember:
		operands = append(operands, fmt.Sprint(in.InsertedMember()))
	case in.Op == Shuffle:
		operands = append(operands, strings.ReplaceAll(fmt.Sprint(f.Mask(in)), fmt.Sprint(UndefinedLane), "_"))
	case len(f.Successors(in, &buffer)) > 0:
		operands = append(operands, blockList(f.Successors(in, &buffer)))
	}
	return strings.TrimSpace(text + " " + strings.Join(operands, ", "))
}

func (f *Func) formatValue(v Value, depth int) string {
	switch in := &f.Insts[v]; {
	case in.Op == Const && in.Type.IsInt() && in.Type != I1:
		return fmt.Sprint(in.Signed())
	case in.Op == Const:
		return fmt.Sprintf("%#x", in.Bits())
	case in.Op == Zero:
		return "zero"
	case in.Op == Data:
		return fmt.Sprintf("bytes(%x)", f.Image(in))
	case in.Op == Address && in.AddressOffset() != 0:
		return fmt.Sprintf("@%s%+d", f.GlobalAt(in.Global()).Name, in.AddressOffset())
	case in.Op == Address:
		return "@" + f.GlobalAt(in.Global()).Name
	case in.Op == BlockAddr:
		return fmt.Sprintf("blockaddress(@%s, b%d)", f.GlobalAt(in.Global()).Name, in.AddressedBlock())
	case in.Op == Slot:
		return fmt.Sprint("slot", in.SlotIndex())
	case in.Op == Asm:
		asm := &f.Asms[in.AsmIndex()]
		return fmt.Sprintf("asm(%q, %q)", asm.Text, asm.Constraints)
	case (in.Op == Members || in.Flags&ConstExpr != 0) && depth > 0:
		return "(" + f.formatOperation(v, depth-1) + ")"
	}
	return fmt.Sprint("%", v)
}
