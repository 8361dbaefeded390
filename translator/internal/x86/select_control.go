package x86

import (
	"cmp"
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

func (s *selector) terminator(in *ir.Inst) {
	s.findEdgeInputs()
	switch in.Op {
	case ir.Jump, ir.Invoked:
		s.follow(s.edge(in.B))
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
}

func (s *selector) branch(in *ir.Inst) {
	if in.B == in.C {
		s.follow(s.edge(in.B))
		return
	}
	taken, other := s.edge(in.B), s.edge(in.C)
	c := s.test(in.A)
	// The last edge is the one that can be fallen into; failing that, the one with moves.
	if in.B == s.edges.next || in.C != s.edges.next && taken.moves > 0 {
		taken, other, c = other, taken, inverse(c)
	}
	if taken.moves == 0 {
		s.branchIf(c, taken.to)
	} else {
		skip := s.out.NewLabel()
		s.branchIf(inverse(c), skip)
		s.take(taken)
		s.out.Add(mir.Rejoin, 0).Ref = skip
	}
	s.follow(other)
}

func (s *selector) branchIf(c condition, label uint32) {
	in := s.out.Add(opBranch, 0)
	in.Cond, in.Ref = c, label
}

func (s *selector) jump(label uint32) { s.take(edge{to: label}) }

// indirectJump leaves the moves of its edges to the stubs at the targets' addresses. If several
// jumps share those, each sets the shadows of its targets' phis for the stubs to move on.
func (s *selector) indirectJump(in *ir.Inst) {
	e := &s.edges
	for _, to := range s.f.List(in) {
		info := &e.blocks[to]
		if s.inputsTo(to) == 0 || info.label != 0 {
			continue
		}
		if info.label = s.addressLabels[to]; e.indirectJumps == 1 {
			e.stubs = append(e.stubs, stub{plainStub, info.label, info.input, to})
			continue
		}
		edge := s.moves(info.input, to, 1)
		edge.to = s.out.NewLabel()
		s.take(edge)
		s.label(edge.to)
	}
	s.emit(mir.Inst{Op: opJumpTo, Use: [3]mir.Reg{1: s.reg(in.A)}})
}

type switchCase struct {
	value int64
	label uint32
}

// A jump table serves at least minTableCases, and has at most maxTableSparseness entries for each.
const minTableCases, maxTableSparseness = 4, 10

func (s *selector) switchOn(in *ir.Inst) {
	f := s.f
	targets := f.Successors(in, nil)
	s.cases = s.cases[:0]
	for i, v := range f.List(in) {
		s.cases = append(s.cases, switchCase{f.Insts[v].Signed(), s.edgeLabel(targets[i], plainStub)})
	}
	slices.SortFunc(s.cases, func(a, b switchCase) int { return cmp.Compare(a.value, b.value) })
	size := workSize(f.TypeOf(in.A))
	s.search(s.extended(in.A, true, size), size, s.cases, s.edgeLabel(targets[len(targets)-1], plainStub))
}

// search finds a case among sorted ones: by a table where they are dense, else by halving.
func (s *selector) search(on mir.Reg, size uint8, cases []switchCase, otherwise uint32) {
	if len(cases) < minTableCases {
		for _, c := range cases {
			s.compareConstant(size, on, c.value)
			s.branchIf(ifEqual, c.label)
		}
		s.jump(otherwise)
		return
	}
	if span := uint64(cases[len(cases)-1].value - cases[0].value); span < maxTableSparseness*uint64(len(cases)) {
		s.jumpThroughTable(on, size, cases, span, otherwise)
		return
	}
	middle, upper := len(cases)/2, s.out.NewLabel()
	s.compareConstant(size, on, cases[middle].value)
	s.branchIf(ifGreaterOrEqual, upper)
	s.search(on, size, cases[:middle], otherwise)
	s.label(upper)
	s.search(on, size, cases[middle:], otherwise)
}

func (s *selector) compareConstant(size uint8, r mir.Reg, n int64) {
	if n == int64(int32(n)) {
		s.compareImmediate(size, r, int32(n))
	} else {
		s.setFlags(opCmp, size, r, s.integer(n))
	}
}

func (s *selector) jumpThroughTable(on mir.Reg, size uint8, cases []switchCase, span uint64, otherwise uint32) {
	out, lowest := s.out, cases[0].value
	table := mir.JumpTable{Label: out.NewLabel(), Start: uint32(len(out.TableLabels))}
	for range span + 1 {
		out.TableLabels = append(out.TableLabels, otherwise)
	}
	for _, c := range cases {
		out.TableLabels[table.Start+uint32(c.value-lowest)] = c.label
	}
	table.End = uint32(len(out.TableLabels))
	out.Tables = append(out.Tables, table)

	// The subtraction also clears the upper half of a 32-bit index.
	var index mir.Reg
	if lowest == int64(int32(lowest)) {
		index = s.applyImm(opSubImm, size, on, int32(lowest))
	} else {
		index = s.apply(opSub, size, on, s.integer(lowest))
	}
	s.compareConstant(size, index, int64(span))
	s.branchIf(ifAbove, otherwise)
	base := s.lea(address{mode: mir.AtLabel, ref: table.Label})
	entry := s.define(mir.Integer, atIndexed(base, index, 2).into(opMovsx32, 8))
	s.emit(mir.Inst{Op: opJumpTo, Use: [3]mir.Reg{1: s.apply(opAdd, 8, entry, base)}})
}
