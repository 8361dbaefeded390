package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

func (s *selector) terminator(in *ir.Inst) {
	s.findEdgeInputs()
	switch in.Op {
	case ir.Jump, ir.InvokeJump:
		s.follow(s.edge(in.Target()))
	case ir.AsmJump:
		s.follow(s.edge(s.f.List(in)[0]))
	case ir.Branch:
		s.branch(in)
	case ir.Switch:
		s.switchOn(in)
	case ir.IndirectJump:
		s.indirectJump(in)
	case ir.Return:
		s.returnValues(s.f.List(in))
	default:
		// This also keeps a last call's return address within the function.
		s.emit(mir.Inst{Op: opUd2})
	}
	if s.optimizes {
		s.outOfLineEdges()
	}
}

func (s *selector) branch(in *ir.Inst) {
	if in.Then() == in.Else() {
		s.follow(s.edge(in.Then()))
		return
	}
	if s.optimizes {
		s.weighedBranch(in)
		return
	}
	taken, other := s.edge(in.Then()), s.edge(in.Else())
	c := s.test(in.A)
	// The last edge is the one that can be fallen into; failing that, the one with moves.
	if in.Then() == s.edges.next || in.Else() != s.edges.next && taken.moves > 0 {
		taken, other, c = other, taken, c.Inverse()
	}
	if taken.moves == 0 {
		s.branchIf(c, taken.to)
	} else {
		skip := s.out.NewLabel()
		s.branchIf(c.Inverse(), skip)
		s.take(taken)
		s.out.Add(mir.LocalLabel, 0).SetLabel(skip)
	}
	s.follow(other)
}

func (s *selector) branchIf(c condition, label mir.LabelID) *mir.Inst {
	in := s.out.Add(opBranch, 0)
	in.SetCond(c)
	in.SetLabel(label)
	return in
}

// branchTargets says that the instruction just added may go to the labels listed since start.
func (s *selector) branchTargets(start int) *mir.Inst {
	in := s.out.Add(mir.BranchTargets, 0)
	in.SetList(int32(start), int32(len(s.out.TableLabels)-start))
	return in
}

func (s *selector) jump(label mir.LabelID) { s.take(edge{to: label}) }

// indirectJump leaves the moves of its edges to the stubs at the targets' addresses. If several
// jumps share those, each sets the shadows of its targets' phis for the stubs to move on.
func (s *selector) indirectJump(in *ir.Inst) {
	e := &s.edges
	for _, to := range s.f.List(in) {
		info := &e.blocks[to]
		if s.inputsTo(to) == 0 || info.label != 0 {
			continue
		}
		info.label = s.addressLabels[to]
		if e.indirectJumps == 1 {
			e.stubs = append(e.stubs, stub{plainStub, info.label, info.input, to})
			continue
		}
		edge := s.moves(info.input, to, 1)
		edge.to = s.out.NewLabel()
		s.take(edge)
		s.label(edge.to)
	}
	s.emit(mir.Inst{Op: opJumpTo, Use: [3]mir.Reg{1: s.reg(in.A)}})
	start := len(s.out.TableLabels)
	for _, to := range s.f.List(in) {
		s.out.TableLabels = append(s.out.TableLabels, s.addressLabels[to])
	}
	s.branchTargets(start)
}
