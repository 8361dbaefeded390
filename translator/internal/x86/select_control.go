package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

func (s *selector) terminator(in *ir.Inst) {
	s.findEdgeInputs()
	switch in.Op {
	case ir.Jump, ir.InvokeJump:
		s.endBlock(s.edgeTo(in.Target()))
	case ir.AsmJump:
		s.endBlock(s.edgeTo(s.f.List(in)[0]))
	case ir.Branch:
		s.branch(in)
	case ir.Switch:
		s.switchOn(in)
	case ir.IndirectJump:
		s.indirectJump(in)
	case ir.Return:
		s.returnValues(s.f.List(in))
	default:
		// The trap also keeps the return address of a final call within the function.
		s.emit(mir.Inst{Op: opUd2})
	}
	if s.optimizes {
		s.emitStubs()
	}
}

func (s *selector) branch(in *ir.Inst) {
	if in.Then() == in.Else() {
		s.endBlock(s.edgeTo(in.Then()))
		return
	}
	if s.optimizes {
		s.branchWithOdds(in)
		return
	}
	taken, other := s.edgeTo(in.Then()), s.edgeTo(in.Else())
	c := s.testBool(in.A)
	// Put last the edge that can fall through or, failing that, the one with moves.
	if in.Then() == s.edges.next || in.Else() != s.edges.next && taken.numMoves > 0 {
		taken, other = other, taken
		c = c.Inverse()
	}
	if taken.numMoves == 0 {
		s.branchIf(c, taken.to)
	} else {
		skip := s.out.NewLabel()
		s.branchIf(c.Inverse(), skip)
		s.emitEdge(taken)
		s.localLabel(skip)
	}
	s.endBlock(other)
}

func (s *selector) branchIf(c condition, label mir.LabelID) *mir.Inst {
	in := s.out.Add(opBranch, 0)
	in.SetCond(c)
	in.SetLabel(label)
	return in
}

// branchTargets notes that the instruction just added may go to the labels in TableLabels from start on.
func (s *selector) branchTargets(start int) *mir.Inst {
	in := s.out.Add(mir.BranchTargets, 0)
	in.SetList(int32(start), int32(len(s.out.TableLabels)-start))
	return in
}

func (s *selector) jump(label mir.LabelID) { s.emitEdge(edge{to: label}) }

// indirectJump leaves the moves of its edges to the stubs at its targets' addresses. If several jumps share
// those stubs, each first sets the shadows of all its targets' phis.
func (s *selector) indirectJump(in *ir.Inst) {
	e := &s.edges
	for _, to := range s.f.List(in) {
		info := &e.blocks[to]
		if s.inputsTo(to) == 0 || info.label != 0 {
			continue
		}
		info.label = s.addressLabels[to]
		if e.indirectJumps == 1 {
			e.stubs = append(e.stubs, stub{kind: plainStub, label: info.label, input: info.input, to: to})
		} else {
			s.setShadows(info.input, to)
		}
	}
	s.emit(mir.Inst{Op: opJumpIndirect, Use: [3]mir.Reg{1: s.reg(in.A)}})
	start := len(s.out.TableLabels)
	for _, to := range s.f.List(in) {
		s.out.TableLabels = append(s.out.TableLabels, s.addressLabels[to])
	}
	s.branchTargets(start)
}

// setShadows moves the list of inputs at first to the shadows of a block's phis, on an edge to the next instruction.
func (s *selector) setShadows(first uint32, to ir.Block) {
	e := s.phiMoves(first, to)
	moves := s.out.Moves[e.firstMove:]
	for i := range moves {
		moves[i].To = shadowOf(moves[i].To)
	}
	e.to = s.out.NewLabel()
	s.emitEdge(e)
	s.startEBB(e.to)
}
