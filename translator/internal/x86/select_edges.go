package x86

import (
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

// edges is what the selector knows of the control flow graph.
type edges struct {
	blocks []blockInfo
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
	// stub or zero. They are valid only if stamp is the selector's blockStamp.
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

// An edge is a target label, and a range of Func.Moves to make on the way to it.
type edge struct {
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
func (s *selector) findEdges() {
	f := s.f
	e := &s.edges
	e.blocks = arena.Remake(e.blocks, len(f.Blocks))
	e.inputs = append(e.inputs[:0], phiInput{})
	e.stubs = e.stubs[:0]
	e.indirectJumps = 0
	s.addressLabels = s.addressLabels[:0]
	for b := range f.Blocks {
		s.addressLabels = append(s.addressLabels, mir.LabelID(b))
	}
	var buffer [2]ir.Block
	for _, b := range f.Order {
		end := f.Terminator(b)
		for _, to := range f.Successors(end, &buffer) {
			e.blocks[to].predecessors++
		}
		if end.Op == ir.IndirectJump {
			e.indirectJumps++
		}
	}
	for _, b := range f.Order {
		s.findInputs(b)
	}
	if e.indirectJumps > 0 {
		s.labelIndirectTargets()
	}
}

// labelIndirectTargets makes the address of a block with phis that of a stub.
func (s *selector) labelIndirectTargets() {
	f := s.f
	e := &s.edges
	for _, b := range f.Order {
		end := f.Terminator(b)
		if end.Op != ir.IndirectJump {
			continue
		}
		for _, to := range f.List(end) {
			if e.blocks[to].hasPhis && s.addressLabels[to] == mir.LabelID(to) {
				s.addressLabels[to] = s.out.NewLabel()
				if e.indirectJumps > 1 {
					e.stubs = append(e.stubs, stub{kind: shadowedStub, label: s.addressLabels[to], to: to})
				}
			}
		}
	}
}

// findInputs adds the inputs of a block's phis to the lists of its predecessors.
func (s *selector) findInputs(b ir.Block) {
	f := s.f
	e := &s.edges
	for _, v := range f.BlockCode(b) {
		phi := &f.Insts[v]
		if phi.Op != ir.Phi {
			return
		}
		e.blocks[b].hasPhis = true
		s.regs[v] = s.out.NewReg(classOf(phi.Type))
		if e.indirectJumps > 1 {
			s.out.NewReg(classOf(phi.Type)) // its shadow
		}
		for i, value := range f.List(phi) {
			from := &e.blocks[f.Extras(phi)[i]]
			// A phi lists a switch's block once for each edge, but one input is enough.
			if e.inputs[from.firstInput].phi != v {
				e.inputs = append(e.inputs, phiInput{phi: v, value: value, to: b, next: from.firstInput})
				from.firstInput = uint32(len(e.inputs) - 1)
			}
		}
	}
}

// addressLabel is the label of a BlockAddr in this function.
func (s *selector) addressLabel(blockAddress *ir.Inst) mir.LabelID {
	if blockAddress.Global() != s.f.ID {
		ir.FailUnsupported("inline asm that names a block of another function")
	}
	if int(blockAddress.AddressedBlock()) >= len(s.addressLabels) {
		ir.FailMalformed("a blockaddress names a block that does not exist")
	}
	return s.addressLabels[blockAddress.AddressedBlock()]
}

func (s *selector) startEBB(label mir.LabelID) {
	s.out.Add(mir.Label, 0).SetLabel(label)
	s.ebbStart = mir.Reg(len(s.out.Classes))
}

func (s *selector) localLabel(label mir.LabelID) { s.out.Add(mir.LocalLabel, 0).SetLabel(label) }

func (s *selector) beginBlock(b ir.Block) {
	s.block = b
	switch {
	case b == 0:
	case s.edges.blocks[b].extendsEBB:
		s.localLabel(mir.LabelID(b))
	default:
		s.startEBB(mir.LabelID(b))
	}
}

// blockStamp identifies the current block, and is never zero.
func (s *selector) blockStamp() uint32 { return uint32(s.block) + 1 }

// findEdgeInputs notes where the current block's inputs to each successor start, for inputsTo.
func (s *selector) findEdgeInputs() {
	e := &s.edges
	for i := e.blocks[s.block].firstInput; i != 0; i = e.inputs[i].next {
		if to := &e.blocks[e.inputs[i].to]; to.stamp != s.blockStamp() {
			to.stamp = s.blockStamp()
			to.input = i
			to.label = 0
		}
	}
}

// inputsTo is the first input of the current block to another, or zero.
func (s *selector) inputsTo(to ir.Block) uint32 {
	if info := &s.edges.blocks[to]; info.stamp == s.blockStamp() {
		return info.input
	}
	return 0
}

// phiMoves builds an edge from the list of inputs at first, and materializes the constants that its moves need.
func (s *selector) phiMoves(first uint32, to ir.Block) edge {
	out := s.out
	inputs := s.edges.inputs
	start := len(out.Moves)
	for i := first; i != 0 && inputs[i].to == to; i = inputs[i].next {
		imm, isImmediate := s.immediate(inputs[i].value)
		move := mir.Move{To: s.regs[inputs[i].phi], Imm: imm}
		if !isImmediate {
			move.From = s.reg(inputs[i].value)
		}
		out.Moves = append(out.Moves, move)
	}
	return edge{to: mir.LabelID(to), firstMove: int32(start), numMoves: int32(len(out.Moves) - start)}
}

// newEdge starts an edge with no moves.
func (s *selector) newEdge(to mir.LabelID) edge {
	return edge{to: to, firstMove: int32(len(s.out.Moves))}
}

// addMove adds a move to the edge that was built last.
func (s *selector) addMove(e *edge, to, from mir.Reg) {
	s.out.Moves = append(s.out.Moves, mir.Move{To: to, From: from})
	e.numMoves++
}

// edgeTo builds the edge from the current block to another.
func (s *selector) edgeTo(to ir.Block) edge { return s.phiMoves(s.inputsTo(to), to) }

func (s *selector) emitEdge(e edge) {
	in := s.out.Add(mir.Edge, 0)
	in.SetLabel(e.to)
	in.SetList(e.firstMove, e.numMoves)
}

// endBlock emits a block's last edge, unless it can fall through and extend the EBB.
func (s *selector) endBlock(e edge) {
	to := &s.edges.blocks[e.to]
	isNext := ir.Block(e.to) == s.edges.next
	stubsComeFirst := s.optimizes && len(s.edges.stubs) > 0
	if isNext && to.predecessors == 1 && !to.hasPhis && !stubsComeFirst {
		to.extendsEBB = true
	} else {
		s.emitEdge(e)
	}
}

// edgeLabel is where a branch that can make no moves must go to reach a block: the block itself, or a stub.
func (s *selector) edgeLabel(to ir.Block, kind stubKind) mir.LabelID {
	info := &s.edges.blocks[to]
	if s.inputsTo(to) == 0 {
		return mir.LabelID(to)
	}
	if info.label == 0 {
		info.label = s.out.NewLabel()
		s.edges.stubs = append(s.edges.stubs, stub{kind: kind, label: info.label, input: info.input, to: to})
	}
	return info.label
}

func (s *selector) emitStubs() {
	for _, stub := range s.edges.stubs {
		s.startEBB(stub.label)
		s.emitEdge(s.stubEdge(stub))
	}
	s.edges.stubs = s.edges.stubs[:0]
}

// emitUnreachableBlocks binds the labels of unreachable blocks to a trap, since their addresses may be taken.
func (s *selector) emitUnreachableBlocks() {
	if len(s.f.Order) >= len(s.f.Blocks) {
		return
	}
	for b := 1; b < len(s.edges.blocks); b++ {
		if s.edges.blocks[b].predecessors == 0 {
			s.startEBB(mir.LabelID(b))
		}
	}
	s.emit(mir.Inst{Op: opUd2})
}

// stubEdge builds the edge that ends a stub.
func (s *selector) stubEdge(stub stub) edge {
	switch stub.kind {
	case landingStub:
		exception, selector := s.enterPad()
		pad := s.padRegisters(stub.to)
		e := s.phiMoves(stub.input, stub.to)
		s.addMove(&e, pad.exception, exception)
		s.addMove(&e, pad.selector, selector)
		return e
	case shadowedStub:
		e := s.newEdge(mir.LabelID(stub.to))
		for _, v := range s.f.BlockCode(stub.to) {
			if s.f.Insts[v].Op == ir.Phi {
				s.addMove(&e, s.regs[v], shadowOf(s.regs[v]))
			}
		}
		return e
	}
	return s.phiMoves(stub.input, stub.to)
}
