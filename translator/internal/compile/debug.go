// This file has a worker's steps for debug information.

package compile

import (
	"example.com/sz/translator/internal/dwarf"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/variables"
)

type debugState struct {
	tracer  variables.Tracer
	locator variables.Locator
	// hasVariables is set if the locator is at work on the current function.
	hasVariables bool
	marks        []ir.Mark
}

// followsVariables starts the locator on selected code, and reports whether that needs the allocator's marks.
func (w *worker) followsVariables() bool {
	w.hasVariables = w.ir.HasVariables()
	return w.hasVariables && w.locator.Selected(&w.ir, &w.mir, w.machine(), &w.target.Debugging)
}

func (w *worker) noteAllocation(input []mir.Inst) {
	if !w.hasVariables || !w.mir.MarksOrigins {
		return
	}
	w.locator.Allocated(input)
	// The checker removes them itself.
	if !w.options.Verify {
		w.mir.RemoveMarks()
	}
}

func (w *worker) fillPositions() {
	if w.hasVariables {
		w.locator.FillPositions()
	} else if w.ir.HasPositions() {
		w.mir.FillPositions()
	}
}

func (w *worker) describe(code *target.Code) *dwarf.Function {
	if !w.hasVariables {
		return dwarf.NewFunction(&w.ir.Source, code.Marks, code.Size, nil)
	}
	w.marks = w.locator.Encoded(code, w.marks[:0])
	return dwarf.NewFunction(&w.ir.Source, w.marks, code.Size, &w.locator)
}
