package x86

import (
	"cmp"
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Switch lowering. A chain of comparisons takes linear time, and one jump table can be huge. So the cases
// are sorted, and each run of them gets the first of these that applies:
//
//   - bit tests, at -O2, if they span less than a word and have few targets;
//   - a chain of comparisons, if they are few;
//   - a jump table, if they are dense;
//   - a comparison with the middle case, and the same again for each half.
//
// For example, the cases 1, 2, 3, 5, 100, 200, 300 and 400, with different targets, split at 100 into a
// table and a further search.

type switchCase struct {
	value int64
	label mir.LabelID
}

// A switchInfo is what all the tests of one switch share.
type switchInfo struct {
	// value is the operand, extended to size bytes.
	value        mir.Reg
	size         uint8
	defaultLabel mir.LabelID
	// isDefaultUnreachable is set if range checks can be left out.
	isDefaultUnreachable bool
}

// A bitTest has a bit for each case that goes to one label.
type bitTest struct {
	mask  int64
	label mir.LabelID
}

const (
	// A jump table serves at least minTableCases, and has at most maxEntriesPerCase entries for each.
	minTableCases     = 4
	maxEntriesPerCase = 10
	// Bit tests serve cases that have at most so many targets, and on average at least two for each.
	maxBitTests = 3
	// A table starts from zero, which saves a subtraction, if that adds no more than so many entries.
	maxLeadingEntries = 8
)

func (s *selector) switchOn(in *ir.Inst) {
	f := s.f
	targets := f.Successors(in, nil)
	s.cases = s.cases[:0]
	for i, v := range f.List(in) {
		label := s.edgeLabel(targets[i], plainStub)
		s.cases = append(s.cases, switchCase{value: f.Insts[v].Signed(), label: label})
	}
	slices.SortFunc(s.cases, func(a, b switchCase) int { return cmp.Compare(a.value, b.value) })
	hasNegative := len(s.cases) > 0 && s.cases[0].value < 0
	defaultBlock := targets[len(targets)-1]
	d := switchInfo{size: aluSize(f.TypeOf(in.A))}
	d.value = s.extended(in.A, hasNegative, d.size)
	d.defaultLabel = s.edgeLabel(defaultBlock, plainStub)
	d.isDefaultUnreachable = s.optimizes && f.Insts[f.BlockCode(defaultBlock)[0]].Op == ir.Unreachable
	s.lowerCases(&d, s.cases)
}

// lowerCases dispatches among a run of sorted cases.
func (s *selector) lowerCases(d *switchInfo, cases []switchCase) {
	var span uint64
	if len(cases) > 0 {
		span = uint64(cases[len(cases)-1].value - cases[0].value)
	}
	if s.optimizes && len(cases) > 2 && span < uint64(s.wordBits()) {
		var buffer [maxBitTests]bitTest
		lowest, tests := s.findBitTests(cases, buffer[:0])
		if tests != nil {
			s.emitBitTests(d, lowest, cases, tests)
			return
		}
	}
	switch {
	case len(cases) < minTableCases:
		for i, c := range cases {
			s.compareConstant(d.size, d.value, c.value)
			s.branchIf(ifEqual, c.label).SetOdds(mir.Certain / mir.Odds(len(cases)-i+1))
		}
		s.jump(d.defaultLabel)
	case span < maxEntriesPerCase*uint64(len(cases)):
		s.jumpThroughTable(d, cases)
	default:
		middle := len(cases) / 2
		upper := s.out.NewLabel()
		s.compareConstant(d.size, d.value, cases[middle].value)
		s.branchIf(ifGreaterOrEqual, upper)
		s.lowerCases(d, cases[:middle])
		s.startEBB(upper)
		s.lowerCases(d, cases[middle:])
	}
}

func (s *selector) compareConstant(size uint8, r mir.Reg, n int64) {
	if n == int64(int32(n)) || size == 4 {
		s.compareImmediate(size, r, int32(n))
	} else {
		s.setFlags(opCmp, size, r, s.intConstant(n))
	}
}

// rangeCheck branches to the default unless the value is from lowest to the last case. It returns value - lowest.
func (s *selector) rangeCheck(d *switchInfo, lowest int64, cases []switchCase) (index mir.Reg) {
	// Each of these also clears the upper half of a 32-bit index.
	switch {
	case lowest == 0:
		index = s.alu(opLoad, d.size, 0, d.value)
	case -lowest == int64(int32(-lowest)) || d.size == 4:
		index = s.leaSized(d.size, atRegister(d.value).plus(int32(-lowest)))
	default:
		index = s.alu(opSub, d.size, d.value, s.intConstant(lowest))
	}
	if !d.isDefaultUnreachable {
		s.compareConstant(d.size, index, cases[len(cases)-1].value-lowest)
		s.branchIf(ifAbove, d.defaultLabel).SetOdds(mir.OddsOf(1 / float32(len(cases)+1)))
	}
	return index
}

// findBitTests groups the cases by target, in masks whose bit 0 stands for the value lowest. The tests are nil
// if they would not pay.
func (s *selector) findBitTests(cases []switchCase, buffer []bitTest) (lowest int64, tests []bitTest) {
	lowest = cases[0].value
	if lowest > 0 && cases[len(cases)-1].value < int64(s.wordBits()) {
		lowest = 0
	}
	tests = buffer
	for _, c := range cases {
		i := slices.IndexFunc(tests, func(test bitTest) bool { return test.label == c.label })
		if i < 0 {
			i = len(tests)
			if i == maxBitTests {
				return 0, nil
			}
			tests = append(tests, bitTest{label: c.label})
		}
		tests[i].mask |= 1 << (c.value - lowest)
	}
	if len(cases) < 2*len(tests) {
		return 0, nil
	}
	return lowest, tests
}

func (s *selector) emitBitTests(d *switchInfo, lowest int64, cases []switchCase, tests []bitTest) {
	index := s.rangeCheck(d, lowest, cases)
	for _, test := range tests {
		mask := s.intConstant(test.mask)
		s.setFlags(opBt, s.wordBytes, index, mask)
		s.branchIf(ifBelow, test.label) // bt puts the bit in the carry flag
	}
	s.jump(d.defaultLabel)
}

// jumpThroughTable uses a table of 32-bit offsets from the table itself, which needs no relocations.
func (s *selector) jumpThroughTable(d *switchInfo, cases []switchCase) {
	out := s.out
	lowest := cases[0].value
	if lowest > 0 && lowest <= maxLeadingEntries {
		lowest = 0
	}
	table := mir.JumpTable{Label: out.NewLabel(), Start: uint32(len(out.TableLabels))}
	for range cases[len(cases)-1].value - lowest + 1 {
		out.TableLabels = append(out.TableLabels, d.defaultLabel)
	}
	for _, c := range cases {
		out.TableLabels[table.Start+uint32(c.value-lowest)] = c.label
	}
	table.End = uint32(len(out.TableLabels))
	out.Tables = append(out.Tables, table)

	index := s.rangeCheck(d, lowest, cases)
	base := s.lea(s.atCode(mir.AtLabel, table.Label, 0))
	load := atIndexed(base, index, 2).into(opMovsx32, s.wordBytes)
	if s.is32 {
		load.Op = opLoad
	}
	entry := s.emitDef(mir.Integer, load)
	destination := s.alu(opAdd, s.wordBytes, entry, base)
	s.emit(mir.Inst{Op: opJumpIndirect, Use: [3]mir.Reg{1: destination}})
	s.branchTargets(int(table.Start)).MarkJumpTable()
}
