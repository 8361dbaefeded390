package x86

import (
	"cmp"
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

type switchCase struct {
	value int64
	label mir.LabelID
}

// A dispatch is what all the tests of one switch share.
type dispatch struct {
	on        mir.Reg
	size      uint8
	otherwise mir.LabelID
	// isComplete is set if no other value can occur.
	isComplete bool
}

const (
	// A jump table serves at least minTableCases, and has at most maxTableSparseness entries for each.
	minTableCases, maxTableSparseness = 4, 10
	// Bit tests serve cases that have so few targets, and on average at least two each.
	maxBitTests = 3
	// A table starts from zero if that adds no more than so many entries.
	maxLeadingEntries = 8
)

func (s *selector) switchOn(in *ir.Inst) {
	f := s.f
	targets := f.Successors(in, nil)
	s.cases = s.cases[:0]
	for i, v := range f.List(in) {
		s.cases = append(s.cases, switchCase{f.Insts[v].Signed(), s.edgeLabel(targets[i], plainStub)})
	}
	slices.SortFunc(s.cases, func(a, b switchCase) int { return cmp.Compare(a.value, b.value) })
	size, otherwise := workSize(f.TypeOf(in.A)), targets[len(targets)-1]
	s.search(&dispatch{
		on: s.extended(in.A, len(s.cases) > 0 && s.cases[0].value < 0, size), size: size, otherwise: s.edgeLabel(otherwise, plainStub),
		isComplete: s.optimizes && f.Insts[f.BlockCode(otherwise)[0]].Op == ir.Unreachable,
	}, s.cases)
}

// search finds a case among sorted ones: by bit tests or a table where they are dense, else by halving.
func (s *selector) search(d *dispatch, cases []switchCase) {
	var span uint64
	if len(cases) > 0 {
		span = uint64(cases[len(cases)-1].value - cases[0].value)
	}
	switch {
	case s.optimizes && len(cases) > 2 && span < uint64(s.wordBits()) && s.testBits(d, cases):
	case len(cases) < minTableCases:
		for i, c := range cases {
			s.compareConstant(d.size, d.on, c.value)
			s.branchIf(ifEqual, c.label).SetOdds(mir.Certain / mir.Odds(len(cases)-i+1))
		}
		s.jump(d.otherwise)
	case span < maxTableSparseness*uint64(len(cases)):
		s.jumpThroughTable(d, cases)
	default:
		middle, upper := len(cases)/2, s.out.NewLabel()
		s.compareConstant(d.size, d.on, cases[middle].value)
		s.branchIf(ifGreaterOrEqual, upper)
		s.search(d, cases[:middle])
		s.label(upper)
		s.search(d, cases[middle:])
	}
}

func (s *selector) compareConstant(size uint8, r mir.Reg, n int64) {
	if n == int64(int32(n)) || size == 4 {
		s.compareImmediate(size, r, int32(n))
	} else {
		s.setFlags(opCmp, size, r, s.integer(n))
	}
}

// checkRange leaves unless the value is from lowest to the last case, and gives its distance from lowest.
func (s *selector) checkRange(d *dispatch, lowest int64, cases []switchCase) (index mir.Reg) {
	// Each of these also clears the upper half of a 32-bit index.
	switch {
	case lowest == 0:
		index = s.apply(opLoad, d.size, 0, d.on)
	case -lowest == int64(int32(-lowest)) || d.size == 4:
		index = atRegister(d.on).plus(int32(-lowest)).set(s.result(mir.Integer, opLea, d.size)).Def
	default:
		index = s.apply(opSub, d.size, d.on, s.integer(lowest))
	}
	if !d.isComplete {
		s.compareConstant(d.size, index, cases[len(cases)-1].value-lowest)
		s.branchIf(ifAbove, d.otherwise).SetOdds(mir.OddsOf(1 / float32(len(cases)+1)))
	}
	return index
}

// testBits looks the value up in a mask for each target, if they are few.
func (s *selector) testBits(d *dispatch, cases []switchCase) bool {
	lowest := cases[0].value
	if lowest > 0 && cases[len(cases)-1].value < int64(s.wordBits()) {
		lowest = 0
	}
	var buffer [maxBitTests]switchCase
	masks := buffer[:0]
	for _, c := range cases {
		i := slices.IndexFunc(masks, func(mask switchCase) bool { return mask.label == c.label })
		if i < 0 {
			i = len(masks)
			if i == maxBitTests {
				return false
			}
			masks = append(masks, switchCase{label: c.label})
		}
		masks[i].value |= 1 << (c.value - lowest)
	}
	if len(cases) < 2*len(masks) {
		return false
	}
	index := s.checkRange(d, lowest, cases)
	for _, mask := range masks {
		s.setFlags(opBt, s.wordBytes, index, s.integer(mask.value))
		s.branchIf(ifBelow, mask.label)
	}
	s.jump(d.otherwise)
	return true
}

func (s *selector) jumpThroughTable(d *dispatch, cases []switchCase) {
	out, lowest := s.out, cases[0].value
	if lowest > 0 && lowest <= maxLeadingEntries {
		lowest = 0
	}
	table := mir.JumpTable{Label: out.NewLabel(), Start: uint32(len(out.TableLabels))}
	for range cases[len(cases)-1].value - lowest + 1 {
		out.TableLabels = append(out.TableLabels, d.otherwise)
	}
	for _, c := range cases {
		out.TableLabels[table.Start+uint32(c.value-lowest)] = c.label
	}
	table.End = uint32(len(out.TableLabels))
	out.Tables = append(out.Tables, table)

	index := s.checkRange(d, lowest, cases)
	base := s.lea(s.inCode(mir.AtLabel, table.Label, 0))
	load := atIndexed(base, index, 2).into(opMovsx32, s.wordBytes)
	if s.is32 {
		load.Op = opLoad
	}
	entry := s.define(mir.Integer, load)
	s.emit(mir.Inst{Op: opJumpTo, Use: [3]mir.Reg{1: s.apply(opAdd, s.wordBytes, entry, base)}})
	s.branchTargets(int(table.Start)).MarkJumpTable()
}
