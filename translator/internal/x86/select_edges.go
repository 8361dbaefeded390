package x86

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// edges is what the selector knows of the flow between blocks.
type edges struct {
	blocks []blockInfo
	// inputs chains, for each block, what it gives to the phis of its successors.
	inputs []phiInput
	// stubs are the edges whose code comes after all the blocks, or when optimizing after their own.
	stubs []stub
	// next is the block that follows the current one in the code, or zero.
	next          ir.Block
	indirectJumps int
}

type blockInfo struct {
	predecessors uint32
	firstInput   uint32
	// While a terminator is selected: the first of its inputs to this block, and the label of its
	// edge. They hold if source is one more than the terminator's block.
	source, input uint32
	label         mir.LabelID
	// action is one more than that of a landing pad, once it is known.
	action  uint32
	hasPhis bool
	// fallenInto is set if the one edge into the block needed no jump.
	fallenInto bool
	// exception and selector receive a landing pad's values, if its edges have stubs.
	exception, selector mir.Reg
}

type phiInput struct {
	phi, value ir.Value
	to         ir.Block
	next       uint32
}

// An edge is a label, and the moves to make on the way to it.
type edge struct {
	to               mir.LabelID
	firstMove, moves int32
}

type stubKind uint8

const (
	plainStub    stubKind = iota
	landingStub           // entered by the unwinder
	shadowedStub          // entered by any of several indirect jumps
)

type stub struct {
	kind  stubKind
	label mir.LabelID
	input uint32
	to    ir.Block
}

func (s *selector) findEdges() {
	f, e := s.f, &s.edges
	e.blocks, e.inputs, e.stubs = arena.Remake(e.blocks, len(f.Blocks)), append(e.inputs[:0], phiInput{}), e.stubs[:0]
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

// labelIndirectTargets makes the address of a block with phis that of a stub, since the edge of
// an indirect jump cannot be split.
func (s *selector) labelIndirectTargets() {
	f, e := s.f, &s.edges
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

func (s *selector) findInputs(b ir.Block) {
	f, e := s.f, &s.edges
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
			// A switch lists a block once for each of its edges.
			if from := &e.blocks[f.Extras(phi)[i]]; e.inputs[from.firstInput].phi != v {
				e.inputs = append(e.inputs, phiInput{v, value, b, from.firstInput})
				from.firstInput = uint32(len(e.inputs) - 1)
			}
		}
	}
}

func (s *selector) addressLabel(blockAddress *ir.Inst) mir.LabelID {
	if blockAddress.Global() != s.f.ID {
		ir.FailUnsupported("inline asm that names a block of another function")
	}
	if int(blockAddress.AddressedBlock()) >= len(s.addressLabels) {
		ir.FailMalformed("a blockaddress names a block that does not exist")
	}
	return s.addressLabels[blockAddress.AddressedBlock()]
}

func (s *selector) label(label mir.LabelID) {
	s.out.Add(mir.Label, 0).SetLabel(label)
	s.ebbStart = mir.Reg(len(s.out.Classes))
}

func (s *selector) beginBlock(b ir.Block) {
	s.block = b
	switch {
	case b == 0:
	case s.edges.blocks[b].fallenInto:
		s.out.Add(mir.LocalLabel, 0).SetLabel(mir.LabelID(b))
	default:
		s.label(mir.LabelID(b))
	}
}

// findEdgeInputs notes where the inputs of the current block to each successor start.
func (s *selector) findEdgeInputs() {
	e := &s.edges
	for i := e.blocks[s.block].firstInput; i != 0; i = e.inputs[i].next {
		if to := &e.blocks[e.inputs[i].to]; to.source != uint32(s.block)+1 {
			to.source, to.input, to.label = uint32(s.block)+1, i, 0
		}
	}
}

// inputsTo is the first input of the current block to another, or zero.
func (s *selector) inputsTo(to ir.Block) uint32 {
	if info := &s.edges.blocks[to]; info.source == uint32(s.block)+1 {
		return info.input
	}
	return 0
}

// moves lists the moves for the inputs of one edge, and makes the constants that they need.
// shadow is 1 to set the shadows, or else 0.
func (s *selector) moves(first uint32, to ir.Block, shadow mir.Reg) edge {
	out, inputs := s.out, s.edges.inputs
	start := len(out.Moves)
	for i := first; i != 0 && inputs[i].to == to; i = inputs[i].next {
		move := mir.Move{To: s.regs[inputs[i].phi] + shadow}
		var isImmediate bool
		move.Imm, isImmediate = s.immediate(inputs[i].value)
		if !isImmediate {
			move.From = s.reg(inputs[i].value)
		}
		out.Moves = append(out.Moves, move)
	}
	return edge{mir.LabelID(to), int32(start), int32(len(out.Moves) - start)}
}

// edge is the one from the current block to another.
func (s *selector) edge(to ir.Block) edge { return s.moves(s.inputsTo(to), to, 0) }

func (s *selector) take(e edge) {
	in := s.out.Add(mir.Edge, 0)
	in.SetLabel(e.to)
	in.SetList(e.firstMove, e.moves)
}

// follow emits an edge as the last thing in a block. The EBB goes on if nothing else leads there.
func (s *selector) follow(edge edge) {
	to := &s.edges.blocks[edge.to]
	if ir.Block(edge.to) == s.edges.next && to.predecessors == 1 && !to.hasPhis && (!s.optimizes || len(s.edges.stubs) == 0) {
		to.fallenInto = true
	} else {
		s.take(edge)
	}
}

// edgeLabel is where to jump to take the edge to a block, from code that cannot hold its moves.
func (s *selector) edgeLabel(to ir.Block, kind stubKind) mir.LabelID {
	info := &s.edges.blocks[to]
	if s.inputsTo(to) == 0 {
		return mir.LabelID(to)
	}
	if info.label == 0 {
		info.label = s.out.NewLabel()
		s.edges.stubs = append(s.edges.stubs, stub{kind, info.label, info.input, to})
	}
	return info.label
}

func (s *selector) outOfLineEdges() {
	for _, stub := range s.edges.stubs {
		s.label(stub.label)
		s.take(s.stubEdge(stub))
	}
	s.edges.stubs = s.edges.stubs[:0]
}

// unreachableBlocks have no code, yet their addresses may be taken.
func (s *selector) unreachableBlocks() {
	if len(s.f.Order) < len(s.f.Blocks) {
		for b := range s.edges.blocks[1:] {
			if s.edges.blocks[b+1].predecessors == 0 {
				s.label(mir.LabelID(b + 1))
			}
		}
		s.emit(mir.Inst{Op: opUd2})
	}
}

func (s *selector) stubEdge(stub stub) edge {
	out := s.out
	switch stub.kind {
	case landingStub:
		exception, selector := s.enterPad()
		pad, edge := s.padRegisters(stub.to), s.moves(stub.input, stub.to, 0)
		out.Moves = append(out.Moves, mir.Move{To: pad.exception, From: exception}, mir.Move{To: pad.selector, From: selector})
		edge.moves += 2
		return edge
	case shadowedStub:
		edge := s.moves(0, stub.to, 0)
		for _, v := range s.f.BlockCode(stub.to) {
			if s.f.Insts[v].Op == ir.Phi {
				out.Moves = append(out.Moves, mir.Move{To: s.regs[v], From: s.regs[v] + 1})
				edge.moves++
			}
		}
		return edge
	}
	return s.moves(stub.input, stub.to, 0)
}

func (s *selector) enterPad() (exception, selector mir.Reg) {
	s.constrained(mir.Inst{Op: mir.LiveIn}, 0, mir.SetOf(rax, rdx), 0)
	return s.copyFrom(rax, mir.Integer), s.copyFrom(rdx, mir.Integer)
}

func (s *selector) padRegisters(pad ir.Block) *blockInfo {
	info := &s.edges.blocks[pad]
	if info.exception == 0 {
		info.exception, info.selector = s.out.NewReg(mir.Integer), s.out.NewReg(mir.Integer)
	}
	return info
}

func (s *selector) landingPad() {
	if exception, selector := &s.regs[s.rest[0]], &s.regs[s.rest[1]]; s.edges.blocks[s.block].hasPhis {
		pad := s.padRegisters(s.block)
		*exception, *selector = pad.exception, pad.selector
	} else {
		*exception, *selector = s.enterPad()
	}
}

// callSite ties the call just emitted to the landing pad of its block.
func (s *selector) callSite() {
	f := s.f
	end := f.Terminator(s.block)
	if end.Op != ir.InvokeJump {
		ir.FailInternal("a call that unwinds is apart from its landing pad")
	}
	pad := &s.edges.blocks[end.UnwindTarget()]
	for i := 0; pad.action == 0; i++ {
		if in := &f.Insts[f.BlockCode(end.UnwindTarget())[i]]; in.Op == ir.LandingPad {
			pad.action = s.exceptions.AddPad(f, in) + 1
		}
	}
	s.findEdgeInputs()
	label := s.edgeLabel(end.UnwindTarget(), landingStub)
	site := s.out.Add(opCallSite, 0)
	site.SetLabel(label)
	site.SetAction(pad.action - 1)
}
