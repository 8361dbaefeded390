package lower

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

func (b *Builder) switchOn(in *ir.Inst) {
	f := b.F
	targets := f.Successors(in, nil)
	b.cases = b.cases[:0]
	for i, v := range f.List(in) {
		label := b.EdgeLabel(targets[i])
		b.cases = append(b.cases, switchCase{value: f.Insts[v].Signed(), label: label})
	}
	slices.SortFunc(b.cases, func(x, y switchCase) int { return cmp.Compare(x.value, y.value) })
	hasNegative := len(b.cases) > 0 && b.cases[0].value < 0
	defaultBlock := targets[len(targets)-1]
	d := switchInfo{size: ALUSize(f.TypeOf(in.A))}
	d.value = b.target.Extended(in.A, hasNegative, d.size)
	d.defaultLabel = b.EdgeLabel(defaultBlock)
	d.isDefaultUnreachable = b.Optimizes && f.Insts[f.BlockCode(defaultBlock)[0]].Op == ir.Unreachable
	b.lowerCases(&d, b.cases)
}

// lowerCases dispatches among a run of sorted cases.
func (b *Builder) lowerCases(d *switchInfo, cases []switchCase) {
	var span uint64
	if len(cases) > 0 {
		span = uint64(cases[len(cases)-1].value - cases[0].value)
	}
	if b.Optimizes && len(cases) > 2 && span < uint64(b.Word.Bits()) {
		var buffer [maxBitTests]bitTest
		lowest, tests := b.findBitTests(cases, buffer[:0])
		if tests != nil {
			b.emitBitTests(d, lowest, cases, tests)
			return
		}
	}
	switch {
	case len(cases) < minTableCases:
		for i, c := range cases {
			matches := b.target.CompareWith(ir.EQ, d.size, d.value, c.value)
			b.BranchIf(matches, c.label).SetOdds(mir.Certain / mir.Odds(len(cases)-i+1))
		}
		b.jump(d.defaultLabel)
	case span < maxEntriesPerCase*uint64(len(cases)) && !b.Has(ir.NoJumpTables):
		b.jumpThroughTable(d, cases)
	default:
		middle := len(cases) / 2
		upper := b.Out.NewLabel()
		b.BranchIf(b.target.CompareWith(ir.SGE, d.size, d.value, cases[middle].value), upper)
		b.lowerCases(d, cases[:middle])
		b.StartEBB(upper)
		b.lowerCases(d, cases[middle:])
	}
}

// rangeCheck branches to the default unless the value is from lowest to the last case. It returns value - lowest.
func (b *Builder) rangeCheck(d *switchInfo, lowest int64, cases []switchCase) (index mir.Reg) {
	index = b.target.Rebase(d.size, d.value, lowest)
	if !d.isDefaultUnreachable {
		isOutside := b.target.CompareWith(ir.UGT, d.size, index, cases[len(cases)-1].value-lowest)
		b.BranchIf(isOutside, d.defaultLabel).SetOdds(mir.OddsOf(1 / float32(len(cases)+1)))
	}
	return index
}

// findBitTests groups the cases by target, in masks whose bit 0 stands for the value lowest. The tests are nil
// if they would not pay.
func (b *Builder) findBitTests(cases []switchCase, buffer []bitTest) (lowest int64, tests []bitTest) {
	lowest = cases[0].value
	if lowest > 0 && cases[len(cases)-1].value < int64(b.Word.Bits()) {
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

func (b *Builder) emitBitTests(d *switchInfo, lowest int64, cases []switchCase, tests []bitTest) {
	index := b.rangeCheck(d, lowest, cases)
	for _, test := range tests {
		b.BranchIf(b.target.TestBit(test.mask, index), test.label)
	}
	b.jump(d.defaultLabel)
}

// jumpThroughTable uses a table of 32-bit offsets from the table itself, which needs no relocations.
func (b *Builder) jumpThroughTable(d *switchInfo, cases []switchCase) {
	out := b.Out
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

	index := b.rangeCheck(d, lowest, cases)
	b.target.JumpTo(b.target.TableEntry(table.Label, index))
	out.Insts[len(out.Insts)-1].MarkUntracked() // the table is read-only
	b.BranchTargets(int(table.Start)).MarkJumpTable()
}
