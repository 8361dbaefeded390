package edit

import (
	"strings"

	"example.com/sz/translator/internal/ir"
)

// This file keeps the operands of the source's variables in step with the code. They are no uses, so they keep nothing
// alive: an operand whose value is gone becomes nothing.

func (f *Func) noteTruncation(v ir.Value) {
	if f.Source.Truncated == nil {
		f.Source.Truncated = map[ir.Value]ir.Value{}
	}
	f.Source.Truncated[v] = f.Insts[v].A
}

// CurrentValue is what has become of the value of an operand.
func CurrentValue(f *ir.Func, v ir.Value) ir.Value {
	v = f.Resolve(v)
	for v != 0 && f.Insts[v].Op == ir.Nop {
		v = f.Resolve(f.Source.Truncated[v])
	}
	return v
}

// Finish gives the variables of the copied frames their operands, once all instructions are copied.
func (c *Copier) Finish() {
	for _, r := range c.positions.copied {
		operands := c.to.Source.Operands[r.first:][:r.count]
		for i := range operands {
			if operands[i].Value == 0 {
				continue
			}
			operand := &operands[i]
			v := CurrentValue(c.from, operand.Value)
			operand.Value = c.Values[v]
			in := &c.from.Insts[v]
			if in.Op == ir.Const || in.Op == ir.Address && int(in.Global()) < len(c.from.Module.Globals) {
				operand.Value, operand.Constant = 0, *in
			}
		}
	}
}

// A home is the operand for the address of a variable, in the frames that have their operands from first on.
type home struct {
	first uint32
	slot  ir.Value
}

// noteStaleHomes moves the function's LostStores to the operands that they concern.
func noteStaleHomes(f *ir.Func) {
	source := &f.Source
	if len(source.LostStores) == 0 || !f.HasVariables() {
		return
	}
	homes := findHomes(f)
	for _, lost := range source.LostStores {
		for from := source.Places[lost.From]; ; from = source.Frames[from.Frame].Call {
			frame := &source.Frames[from.Frame]
			// What a destructor stores is no longer the variable.
			if strings.HasPrefix(frame.Name, "~") {
				break
			}
			if frame.Origin == 0 && frame.Variables != nil {
				for _, operand := range homes[home{frame.FirstOperand, f.Resolve(lost.Slot)}] {
					extendStale(operand, from.Moment, staleUntil(source, lost, from.Frame))
				}
			}
			if from.Frame == 0 {
				break
			}
		}
	}
	source.LostStores = source.LostStores[:0]
}

func findHomes(f *ir.Func) map[home][]*ir.Operand {
	homes := map[home][]*ir.Operand{}
	for i := range f.Source.Frames {
		frame := &f.Source.Frames[i]
		if frame.Origin != 0 || frame.Variables == nil {
			continue
		}
		operands := f.Source.OperandsOf(frame)
		for id, binding := range frame.Variables.Bindings {
			if binding.Result == ir.TheAddress {
				key := home{frame.FirstOperand, f.Resolve(operands[id].Value)}
				homes[key] = append(homes[key], &operands[id])
			}
		}
	}
	return homes
}

// staleUntil is the moment, in a frame that was read as a function, after the store that makes up for a lost one.
func staleUntil(source *ir.Source, lost ir.LostStore, frame ir.FrameID) ir.Moment {
	until := source.Places[lost.Until]
	for until.Frame != frame && until.Frame != 0 {
		until = source.Frames[until.Frame].Call
	}
	if lost.IsFinal || until.Frame != frame {
		return ir.Forever
	}
	return until.Moment + 1
}

// extendStale takes moments in the wrong order, as a loop gives them, for a loss that lasts.
func extendStale(home *ir.Operand, from, until ir.Moment) {
	if until <= from {
		from, until = until-1, ir.Forever
	}
	if home.StaleUntil == 0 {
		home.StaleFrom = from
	}
	home.StaleFrom, home.StaleUntil = min(home.StaleFrom, from), max(home.StaleUntil, until)
}
