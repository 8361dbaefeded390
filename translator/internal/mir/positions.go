package mir

import (
	"slices"

	"example.com/sz/translator/internal/ir"
)

// RemoveMarks removes those that MarksOrigins asks for.
func (f *Func) RemoveMarks() {
	f.Insts = slices.DeleteFunc(f.Insts, func(in Inst) bool { return in.Op == Nop })
}

// SetPositions gives a source position to the instructions from first on.
func (f *Func) SetPositions(first int, p ir.Position) {
	for i := range f.Insts[first:] {
		f.Insts[first+i].Position = p
	}
}

// FillPositions gives each instruction that has none, as the allocator's do, the position of a neighbour in its
// block. A spill goes with the instruction whose result it saves, and all else with the one that it prepares for.
// Without that, the reloads that open a block would count as the last line of whatever is laid out before it.
func (f *Func) FillPositions() {
	for start, end := 0, 0; start < len(f.Insts); start = end + 1 {
		end = start
		for end < len(f.Insts) && !f.Insts[end].IsLabel() {
			end++
		}
		fillBlock(f.Insts[start:end])
		if end < len(f.Insts) {
			f.Insts[end].Position = 0
		}
	}
}

func fillBlock(insts []Inst) {
	for i := 1; i < len(insts); i++ {
		if in := &insts[i]; in.Position == 0 && in.Op == Spill {
			in.Position = insts[i-1].Position
		}
	}
	for i := len(insts) - 2; i >= 0; i-- {
		if in := &insts[i]; in.Position == 0 {
			in.Position = insts[i+1].Position
		}
	}
}
