package lower

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

func (b *Builder) terminator(in *ir.Inst) {
	b.FindEdgeInputs()
	switch in.Op {
	case ir.Jump, ir.InvokeJump:
		b.endBlock(b.edgeTo(in.Target()))
	case ir.AsmJump:
		b.endBlock(b.edgeTo(b.F.List(in)[0]))
	case ir.Branch:
		b.branch(in)
	case ir.Switch:
		b.switchOn(in)
	case ir.IndirectJump:
		b.indirectJump(in)
	case ir.Return:
		b.target.Return(b.F.List(in))
	default:
		// The trap also keeps the return address of a final call within the function.
		b.Trap()
	}
	if b.Optimizes {
		b.emitStubs()
	}
}

func (b *Builder) branch(in *ir.Inst) {
	if in.Then() == in.Else() {
		b.endBlock(b.edgeTo(in.Then()))
		return
	}
	if b.Optimizes {
		b.branchWithOdds(in)
		return
	}
	taken, other := b.edgeTo(in.Then()), b.edgeTo(in.Else())
	c := b.target.Test(in.A)
	// Put last the edge that can fall through or, failing that, the one with moves.
	if in.Then() == b.edges.next || in.Else() != b.edges.next && taken.numMoves > 0 {
		taken, other = other, taken
		c = c.Inverse()
	}
	if taken.numMoves == 0 {
		b.BranchIf(c, taken.to)
	} else {
		skip := b.Out.NewLabel()
		b.BranchIf(c.Inverse(), skip)
		b.EmitEdge(taken)
		b.LocalLabel(skip)
	}
	b.endBlock(other)
}

// branchWithoutMoves is a jump or a branch of -Om1 whose targets have no phis.
func (b *Builder) branchWithoutMoves(in *ir.Inst) {
	last := in.Target()
	if in.Op == ir.Branch && in.Then() != in.Else() {
		c, taken := b.target.Test(in.A), in.Then()
		last = in.Else()
		if taken == b.edges.next {
			taken, last = last, taken
			c = c.Inverse()
		}
		b.BranchIf(c, mir.LabelID(taken))
	}
	switch to := &b.edges.blocks[last]; {
	case last == b.edges.next && to.predecessors == 1 && !to.hasPhis:
		to.extendsEBB = true
	case last == b.edges.next && !b.hasPositions:
		// The edge would give no code, and only debug information has a use for it.
	default:
		b.Out.Add(mir.Edge, 0).SetLabel(mir.LabelID(last))
	}
}

// A Condition is what a branch tests: the flags, or the registers A and B as the target's Code says.
type Condition struct {
	Code mir.Cond
	// Width gives the branch its Size and Scale.
	Width
	A, B mir.Reg
}

// A Width is the part of a register that a branch tests: its low Size bytes, or the one Bit of those.
type Width struct{ Size, Bit uint8 }

// Inverse is the opposite condition.
func (c Condition) Inverse() Condition {
	c.Code = c.Code.Inverse()
	return c
}

// BranchIf emits a conditional branch.
func (b *Builder) BranchIf(c Condition, label mir.LabelID) *mir.Inst {
	in := b.Out.Add(b.BranchOp, c.Size)
	if c.A != 0 {
		in.Op = b.RegisterBranchOp
		in.Use[0], in.Use[1] = c.A, c.B
		in.Scale = c.Bit
	}
	in.SetCond(c.Code)
	in.SetLabel(label)
	return in
}

// BranchTargets notes that the instruction just added may go to the labels in TableLabels from start on.
func (b *Builder) BranchTargets(start int) *mir.Inst {
	in := b.Out.Add(mir.BranchTargets, 0)
	in.SetList(int32(start), int32(len(b.Out.TableLabels)-start))
	return in
}

func (b *Builder) jump(label mir.LabelID) { b.EmitEdge(Edge{to: label}) }

// indirectJump leaves the moves of its edges to the stubs at its targets' addresses. If several jumps share
// those stubs, each first sets the shadows of all its targets' phis.
func (b *Builder) indirectJump(in *ir.Inst) {
	e := &b.edges
	for _, to := range b.F.List(in) {
		info := &e.blocks[to]
		if b.inputsTo(to) == 0 || info.label != 0 {
			continue
		}
		info.label = b.BlockLabels[to]
		if e.indirectJumps == 1 {
			e.stubs = append(e.stubs, stub{kind: plainStub, label: info.label, input: info.input, to: to})
		} else {
			b.setShadows(info.input, to)
		}
	}
	b.target.JumpTo(b.Reg(in.A))
	start := len(b.Out.TableLabels)
	for _, to := range b.F.List(in) {
		b.Out.TableLabels = append(b.Out.TableLabels, b.BlockLabels[to])
	}
	b.BranchTargets(start)
}

// setShadows moves the list of inputs at first to the shadows of a block's phis, on an edge to the next instruction.
func (b *Builder) setShadows(first uint32, to ir.Block) {
	e := b.phiMoves(first, to)
	moves := b.Out.Moves[e.firstMove:]
	for i := range moves {
		moves[i].To = shadowOf(moves[i].To)
	}
	e.to = b.Out.NewLabel()
	b.EmitEdge(e)
	b.StartEBB(e.to)
}

// endDiamondArm ends one arm of a diamond within a block: it moves source to result on an edge to join.
// Then it binds next, which is the other arm or the join.
func (b *Builder) endDiamondArm(result, source mir.Reg, join, next mir.LabelID) {
	e := b.NewEdge(join)
	b.AddMove(&e, result, source)
	b.EmitEdge(e)
	b.LocalLabel(next)
}

// SelectByBranch is a select for a type that has no conditional move.
func (b *Builder) SelectByBranch(condition ir.Value, class mir.RegClass, then, otherwise mir.Reg) mir.Reg {
	result := b.Out.NewReg(class)
	thenArm := b.Out.NewLabel()
	join := b.Out.NewLabel()
	b.branchWhen(condition, true, thenArm, 0, 1)
	b.endDiamondArm(result, otherwise, join, thenArm)
	b.endDiamondArm(result, then, join, join)
	return result
}

// CallRarely gives the call v the result that fast computes, unless a rare condition holds. Then it has call make it.
func (b *Builder) CallRarely(v ir.Value, rare Condition, fast func() mir.Reg, call func()) {
	result := b.Out.NewReg(ClassOf(b.F.TypeOf(v)))
	slowPath := b.Out.NewLabel()
	join := b.Out.NewLabel()
	b.BranchIf(rare, slowPath).SetOdds(1 | mir.Explicit)
	b.endDiamondArm(result, fast(), join, slowPath)
	call()
	b.endDiamondArm(result, b.Regs[v], join, join)
	b.Regs[v] = result
}
