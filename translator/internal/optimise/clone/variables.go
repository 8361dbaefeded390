package clone

import (
	"iter"

	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// This file is for debug information. A variable that is bound to a value of a region could be any of its copies. If
// the block of the binding is outside and uses the value too, the binding follows that use. Otherwise it is lost.

// A sourceBlock is a block as it was read, in the frames that have their operands from firstOperand on.
type sourceBlock struct {
	firstOperand uint32
	block        ir.Block
}

type outsideUse struct {
	sourceBlock
	value ir.Value
}

type rebinder struct {
	// loads has the first that stands for each use.
	loads    map[outsideUse]ir.Value
	isCopied map[sourceBlock]bool
}

// sourceBlocks yields that of an instruction, and those of the calls that it is inlined at.
func (c *Cloner) sourceBlocks(v ir.Value) iter.Seq[sourceBlock] {
	return func(yield func(sourceBlock) bool) {
		source, position := &c.f.Source, c.f.PositionOf(v)
		for place := source.Places[position]; position != 0; place = source.Frames[place.Frame].Call {
			frame := &source.Frames[place.Frame]
			if all := frame.Variables; all != nil && int(place.Moment) < len(all.BlockAt) {
				if !yield(sourceBlock{frame.FirstOperand, all.BlockAt[place.Moment]}) {
					return
				}
			}
			for frame.Origin != 0 {
				place.Frame = frame.Call.Frame
				frame = &source.Frames[place.Frame]
			}
			if place.Frame == 0 {
				return
			}
		}
	}
}

func (c *Cloner) noteOutsideUse(v, at, load ir.Value) {
	if c.loads == nil {
		c.loads = map[outsideUse]ir.Value{}
	}
	for b := range c.sourceBlocks(at) {
		if use := (outsideUse{b, v}); c.loads[use] == 0 {
			c.loads[use] = load
		}
	}
}

func (c *Cloner) rebind() {
	f := c.f
	c.isCopied = map[sourceBlock]bool{}
	for _, v := range f.Code {
		if c.IsMarked(f.BlockOf(v)) {
			for b := range c.sourceBlocks(v) {
				c.isCopied[b] = true
			}
		}
	}
	for i := range f.Source.Frames {
		frame := &f.Source.Frames[i]
		if frame.Origin != 0 || frame.Variables == nil {
			continue
		}
		operands := f.Source.OperandsOf(frame)
		for id := range operands {
			v := edit.CurrentValue(f.Func, operands[id].Value)
			if v == 0 || !c.IsMarked(f.BlockOf(v)) {
				continue
			}
			b := sourceBlock{frame.FirstOperand, frame.Variables.Bindings[id].Block}
			operands[id].Value = 0
			if !c.isCopied[b] {
				operands[id].Value = c.loads[outsideUse{b, v}]
			}
		}
	}
	c.loads = nil
}
