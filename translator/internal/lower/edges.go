package lower

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Edges and phis. Machine code has no phis: each edge carries the parallel moves that define its target's
// phis, in a mir.Edge. A phi lists its inputs by predecessor, so a first pass regroups them into a linked
// list for each predecessor, in which the inputs to one successor are adjacent.
//
// An unconditional jump is just an Edge. A conditional branch, a jump table or the unwinder cannot make
// moves, so such an edge is split: it goes to a stub, which is a label and an Edge.
//
//	B1: branch c, B3, B2           B1:   jcc stub; ...
//	B3: x = phi [a, B1], ...       stub: edge B3 {x = a}
//
// An indirect jump's edge cannot be split, so the address of a block with phis is that of its stub. If the
// function has several indirect jumps, the stub cannot tell which it came from. Each phi then has a second
// register, its shadow, which the jumps set and the stub copies to the phi.

// edges is what the Builder knows of the control flow graph.
type edges struct {
	blocks []blockInfo
	// withPhis lists the blocks that have any.
	withPhis []ir.Block
	// inputs holds the linked lists of phi inputs. Index zero ends a list.
	inputs []phiInput
	// stubs await emission: after all the blocks, or when optimizing after the current one.
	stubs []stub
	// next is the block that follows the current one in the code, or zero.
	next          ir.Block
	indirectJumps int
}

type blockInfo struct {
	predecessors uint32
	// firstInput heads the list of this block's inputs to the phis of its successors.
	firstInput uint32
	// input and label describe the edge from the current block to this one: its first input, and its
	// stub or zero. They are valid only if stamp is the Builder's blockStamp.
	stamp, input uint32
	label        mir.LabelID
	// action is that of a landing pad, if hasAction is set.
	action    uint32
	hasAction bool
	hasPhis   bool
	// extendsEBB is set if the block's only predecessor falls through to it.
	extendsEBB bool
	// exception and selector receive a landing pad's values, if its edges have stubs.
	exception, selector mir.Reg
}

// A phiInput is the value that one predecessor gives to a phi in the block to.
type phiInput struct {
	phi, value ir.Value
	to         ir.Block
	next       uint32
}

// An Edge is a target label, and a range of Func.Moves to make on the way to it.
type Edge struct {
	to                  mir.LabelID
	firstMove, numMoves int32
}

type stubKind uint8

const (
	plainStub    stubKind = iota
	landingStub           // entered by the unwinder
	shadowedStub          // entered by any of several indirect jumps
)

// A stub is a split edge: a label, and then the moves for the list at input, on the way to a block.
type stub struct {
	kind  stubKind
	label mir.LabelID
	input uint32
	to    ir.Block
}

// shadowOf is the shadow of a phi's register, in a function with several indirect jumps.
func shadowOf(phi mir.Reg) mir.Reg { return phi + 1 }

// findEdges counts predecessors, gives the phis their registers, and builds the lists of their inputs.
func (b *Builder) findEdges() {
	f := b.F
	e := &b.edges
	e.blocks = arena.Remake(e.blocks, len(f.Blocks))
	e.inputs = append(e.inputs[:0], phiInput{})
	e.stubs = e.stubs[:0]
	e.indirectJumps = 0
	labels := slices.Grow(b.BlockLabels[:0], len(f.Blocks))[:len(f.Blocks)]
	for block := range labels {
		labels[block] = mir.LabelID(block)
	}
	b.BlockLabels = labels
	e.withPhis = slices.Grow(e.withPhis[:0], len(f.Order))
	e.countPredecessors(f)
	for _, block := range e.withPhis {
		b.findInputs(block)
	}
	if e.indirectJumps > 0 {
		b.labelIndirectTargets()
	}
}

// countPredecessors also fills withPhis, which has room for all blocks.
func (e *edges) countPredecessors(f *ir.Func) {
	insts, code := f.Insts, f.Code
	withPhis, n := e.withPhis[:len(f.Order)], 0
	for _, block := range f.Order {
		span := &f.Blocks[block]
		withPhis[n] = block
		if insts[code[span.Start]].Op == ir.Phi {
			n++
		}
		end := &insts[code[span.End-1]]
		if end.IsJumpOrBranch() {
			first, second := end.BothTargets() // nothing asks for the entry's count
			e.blocks[first].predecessors++
			e.blocks[second].predecessors++
			continue
		}
		var buffer [2]ir.Block
		for _, to := range f.Successors(end, &buffer) {
			e.blocks[to].predecessors++
		}
		if end.Op == ir.IndirectJump {
			e.indirectJumps++
		}
	}
	e.withPhis = withPhis[:n]
}

// labelIndirectTargets makes the address of a block with phis that of a stub.
func (b *Builder) labelIndirectTargets() {
	f := b.F
	e := &b.edges
	for _, block := range f.Order {
		end := f.Terminator(block)
		if end.Op != ir.IndirectJump {
			continue
		}
		for _, to := range f.List(end) {
			if e.blocks[to].hasPhis && b.BlockLabels[to] == mir.LabelID(to) {
				b.BlockLabels[to] = b.Out.NewLabel()
				if e.indirectJumps > 1 {
					e.stubs = append(e.stubs, stub{kind: shadowedStub, label: b.BlockLabels[to], to: to})
				}
			}
		}
	}
}

// findInputs adds the inputs of a block's phis to the lists of its predecessors.
func (b *Builder) findInputs(block ir.Block) {
	f := b.F
	e := &b.edges
	for _, v := range f.BlockCode(block) {
		phi := &f.Insts[v]
		if phi.Op != ir.Phi {
			return
		}
		e.blocks[block].hasPhis = true
		b.Regs[v] = b.Out.NewReg(ClassOf(phi.Type))
		if e.indirectJumps > 1 {
			b.Out.NewReg(ClassOf(phi.Type)) // its shadow
		}
		e.addInputs(phiInput{phi: v, to: block}, f.List(phi), f.Extras(phi))
	}
}

// addInputs adds those of one phi, which has the values from the sources.
func (e *edges) addInputs(phi phiInput, values []ir.Value, sources []ir.Block) {
	first := uint32(len(e.inputs))
	e.inputs = slices.Grow(e.inputs, len(values))[:int(first)+len(values)]
	added, sources := e.inputs[first:], sources[:len(values)]
	for i, value := range values {
		// A phi lists a switch's block once for each edge, but one input is enough.
		if from := &e.blocks[sources[i]]; from.firstInput < first {
			input := &added[i]
			input.phi, input.to = phi.phi, phi.to
			input.value, input.next = value, from.firstInput
			from.firstInput = first + uint32(i)
		}
	}
}

// AddressLabel is the label of a BlockAddr in this function.
func (b *Builder) AddressLabel(blockAddress *ir.Inst) mir.LabelID {
	if blockAddress.Global() != b.F.ID {
		ir.FailUnsupported("inline asm that names a block of another function")
	}
	if int(blockAddress.AddressedBlock()) >= len(b.BlockLabels) {
		ir.FailMalformed("a blockaddress names a block that does not exist")
	}
	return b.BlockLabels[blockAddress.AddressedBlock()]
}

// StartEBB binds a label that any code may jump to.
func (b *Builder) StartEBB(label mir.LabelID) {
	b.Out.Add(mir.Label, 0).SetLabel(label)
	b.ebbStart = mir.Reg(len(b.Out.Classes))
	b.Out.EBBs = append(b.Out.EBBs, mir.EBB{Label: label, FirstReg: b.ebbStart})
}

// LocalLabel binds a label that only the current EBB jumps to.
func (b *Builder) LocalLabel(label mir.LabelID) { b.Out.Add(mir.LocalLabel, 0).SetLabel(label) }

// blockStamp identifies the current block, and is never zero.
func (b *Builder) blockStamp() uint32 { return uint32(b.Block) + 1 }

// FindEdgeInputs notes where the current block's inputs to each successor start, for inputsTo.
func (b *Builder) FindEdgeInputs() {
	e := &b.edges
	for i := e.blocks[b.Block].firstInput; i != 0; i = e.inputs[i].next {
		if to := &e.blocks[e.inputs[i].to]; to.stamp != b.blockStamp() {
			to.stamp = b.blockStamp()
			to.input = i
			to.label = 0
		}
	}
}

// inputsTo is the first input of the current block to another, or zero.
func (b *Builder) inputsTo(to ir.Block) uint32 {
	if info := &b.edges.blocks[to]; info.stamp == b.blockStamp() {
		return info.input
	}
	return 0
}

// phiMoves builds an edge from the list of inputs at first, and materializes the constants that its moves need.
func (b *Builder) phiMoves(first uint32, to ir.Block) Edge {
	out := b.Out
	inputs := b.edges.inputs
	start := len(out.Moves)
	for i := first; i != 0 && inputs[i].to == to; i = inputs[i].next {
		input := &inputs[i]
		from, imm := b.Regs[input.value], int32(0)
		if from == 0 {
			var isImmediate bool
			imm, isImmediate = b.Immediate(input.value)
			if !isImmediate {
				from = b.target.Materialize(input.value)
			}
		}
		out.Moves = append(out.Moves, mir.Move{To: b.Regs[input.phi], From: from, Imm: imm})
	}
	return Edge{to: mir.LabelID(to), firstMove: int32(start), numMoves: int32(len(out.Moves) - start)}
}

// NewEdge starts an edge with no moves.
func (b *Builder) NewEdge(to mir.LabelID) Edge {
	return Edge{to: to, firstMove: int32(len(b.Out.Moves))}
}

// AddMove adds a move to the edge that was built last.
func (b *Builder) AddMove(e *Edge, to, from mir.Reg) {
	b.Out.Moves = append(b.Out.Moves, mir.Move{To: to, From: from})
	e.numMoves++
}

// edgeTo builds the edge from the current block to another.
func (b *Builder) edgeTo(to ir.Block) Edge {
	if first := b.inputsTo(to); first != 0 {
		return b.phiMoves(first, to)
	}
	return b.NewEdge(mir.LabelID(to))
}

// EmitEdge makes the moves of an edge, and jumps.
func (b *Builder) EmitEdge(e Edge) {
	if e.numMoves > 0 {
		b.Out.EdgesWithMoves = append(b.Out.EdgesWithMoves, uint32(len(b.Out.Insts)))
	}
	in := b.Out.Add(mir.Edge, 0)
	in.SetLabel(e.to)
	in.SetList(e.firstMove, e.numMoves)
}

// endBlock emits a block's last edge, unless it can fall through and extend the EBB.
func (b *Builder) endBlock(e Edge) {
	to := &b.edges.blocks[e.to]
	isNext := ir.Block(e.to) == b.edges.next
	stubsComeFirst := b.Optimizes && len(b.edges.stubs) > 0
	if isNext && to.predecessors == 1 && !to.hasPhis && !stubsComeFirst {
		to.extendsEBB = true
	} else {
		b.EmitEdge(e)
	}
}

// EdgeLabel is where a branch that can make no moves must go to reach a block: the block itself, or a stub.
func (b *Builder) EdgeLabel(to ir.Block) mir.LabelID { return b.labelFor(to, plainStub) }

func (b *Builder) labelFor(to ir.Block, kind stubKind) mir.LabelID {
	info := &b.edges.blocks[to]
	if b.inputsTo(to) == 0 {
		return mir.LabelID(to)
	}
	if info.label == 0 {
		info.label = b.Out.NewLabel()
		b.edges.stubs = append(b.edges.stubs, stub{kind: kind, label: info.label, input: info.input, to: to})
	}
	return info.label
}

func (b *Builder) emitStubs() {
	for _, stub := range b.edges.stubs {
		b.StartEBB(stub.label)
		b.EmitEdge(b.stubEdge(stub))
	}
	b.edges.stubs = b.edges.stubs[:0]
}

// emitUnreachableBlocks binds the labels of unreachable blocks to a trap, since their addresses may be taken.
func (b *Builder) emitUnreachableBlocks() {
	if len(b.F.Order) >= len(b.F.Blocks) {
		return
	}
	for block := 1; block < len(b.edges.blocks); block++ {
		if b.edges.blocks[block].predecessors == 0 {
			b.StartEBB(mir.LabelID(block))
		}
	}
	b.Trap()
}

// stubEdge builds the edge that ends a stub.
func (b *Builder) stubEdge(stub stub) Edge {
	switch stub.kind {
	case landingStub:
		exception, selector := b.enterPad()
		pad := b.padRegisters(stub.to)
		e := b.phiMoves(stub.input, stub.to)
		b.AddMove(&e, pad.exception, exception)
		b.AddMove(&e, pad.selector, selector)
		return e
	case shadowedStub:
		e := b.NewEdge(mir.LabelID(stub.to))
		for _, v := range b.F.BlockCode(stub.to) {
			if b.F.Insts[v].Op == ir.Phi {
				b.AddMove(&e, b.Regs[v], shadowOf(b.Regs[v]))
			}
		}
		return e
	}
	return b.phiMoves(stub.input, stub.to)
}
