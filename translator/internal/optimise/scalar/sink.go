package scalar

import (
	"slices"

	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// A Sinker moves an instruction into the branch that alone uses it. It keeps its buffers between functions.
//
// It moves only along edges to blocks that have no other predecessor, so nothing runs more often than it did. The code
// is walked backwards, and so the users of an instruction have found their places before it.
type Sinker struct {
	f          *edit.Func
	dominators *analysis.Dominators
	// usedBelow is one more than the nearest block that dominates all uses of a value so far, or zero for none.
	usedBelow []ir.Block
	blocks    []sinkBlock
}

type sinkBlock struct {
	// top is the last instruction that has moved here, which precedes the others.
	top    ir.Value
	writes bool
}

// maxSinkDistance bounds the steps in the dominator tree from a use to its definition.
const maxSinkDistance = 16

// Run is the pass.
func (s *Sinker) Run(f *edit.Func) {
	if len(f.Order) == 1 {
		return
	}
	s.f = f
	s.dominators = f.Dominators()
	s.usedBelow = arena.Remake(s.usedBelow, len(f.Insts))
	s.blocks = arena.Remake(s.blocks, len(f.Blocks))
	for _, b := range f.Order {
		for _, v := range f.Phis(b) {
			for i, input := range f.List(&f.Insts[v]) {
				s.use(input, f.Extras(&f.Insts[v])[i])
			}
		}
	}
	for _, b := range slices.Backward(f.Order) {
		for _, v := range slices.Backward(f.BlockCode(b)) {
			s.visit(b, v)
		}
	}
}

func (s *Sinker) visit(b ir.Block, v ir.Value) {
	f := s.f
	in := f.Insts[v]
	if in.Op == ir.Phi {
		return
	}
	isLoad := in.Op == ir.Load && in.Flags.IsPlain()
	if used := s.usedBelow[v]; used != 0 && used-1 != b && (isLoad && !s.blocks[b].writes || isExpression(f, &in)) {
		b = s.move(v, b, used-1, isLoad)
	} else if !isLoad && in.Op >= ir.Load && !in.Op.IsTerminator() {
		s.blocks[b].writes = true
	}
	var buffer [3]ir.Value
	fixed, list := f.Operands(&in, &buffer)
	for _, operand := range fixed {
		s.use(operand, b)
	}
	for _, operand := range list {
		s.use(operand, b)
	}
}

// use notes that a block uses a value.
func (s *Sinker) use(v ir.Value, b ir.Block) {
	if s.f.Insts[v].Op.IsConstant() {
		return
	}
	home := s.f.BlockOf(v)
	if s.dominators.Depth(b)-s.dominators.Depth(home) > maxSinkDistance {
		b = home
	}
	for other := s.usedBelow[v]; other != 0 && !s.dominators.Dominates(b, other-1); {
		b = s.dominators.Parent(b)
	}
	s.usedBelow[v] = b + 1
}

// move takes an instruction as far towards its uses as it can go, and returns its block.
func (s *Sinker) move(v ir.Value, home, used ir.Block, isLoad bool) ir.Block {
	f := s.f
	target := used
	for b := used; b != home; b = s.dominators.Parent(b) {
		if len(f.Graph().Preds(b)) > 1 || f.Blocks[b].IsLandingPad {
			target = s.dominators.Parent(b)
		} else if isLoad && s.blocks[b].writes {
			target = b
		}
	}
	if target == home {
		return home
	}
	block := &s.blocks[target]
	if block.top == 0 {
		block.top = f.Start(target)
	}
	f.MoveBefore(v, block.top)
	block.top = v
	return target
}
