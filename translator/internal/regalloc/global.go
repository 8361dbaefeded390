package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

// Global, the allocator of -O2, packs live ranges on the line of a function's instructions.
//
// Instruction i reads at position 2i and writes at 2i+1. A virtual register lives in segments of
// that line. Those joined by phis, copies and two-address instructions are merged into one bundle
// where their segments don't overlap. Bundles then take registers, those first that are used most
// for the time that they hold one, so nothing is ever evicted.
//
// A bundle that finds no register free for all its life is split. Its home is then a stack slot,
// or for a constant the instruction that makes it. It gets plans, which reserve a register through
// the parts of the flow graph where that pays, such as a loop or the paths around a rare call.
//
// Last, one scan writes the code. It keeps split bundles in whatever registers happen to be free,
// stores them as late as it can, and reconciles the two ends of each edge with parallel moves.
type Global struct {
	rewriter
	graph       *flow.Graph
	allocatable [mir.NumClasses]mir.RegSet
	calleeSaved mir.RegSet

	// bundles is indexed by register. Once merged, only the entry of each set's root counts.
	bundles     []bundle
	segments    []segment
	occurrences []occurrence
	// blockOf and elapsed are by instruction: its block, and the frequencies before it, summed.
	blockOf []uint32
	elapsed []float64
	busy    occupancy
	// budget is the steps left for work that could otherwise grow faster than the function.
	budget int
	sorter flow.Sorter

	liveness
	affinities []affinity
	splitter
	slotter
	scanState
	mover
}

type bundle struct {
	parent mir.Reg
	// first and last are the ends of its list of segments, and finger is where it last changed.
	first, last, finger             uint32
	firstOccurrence, lastOccurrence uint32
	// weight sums the frequencies of its occurrences.
	weight float32
	// constant is one more than the index of the instruction that can make it anywhere, or zero.
	constant uint32
	// color tells the stack slot of a split bundle, and plan its plan at the boundary of blocks that the scan is nearing.
	color, plan uint32
	class       mir.RegClass
	hint        uint8
	// reg is its register for life. A split bundle has none, but may be at one for now.
	reg, at uint8
	flags   bundleFlags
}

type bundleFlags uint8

const (
	spansBlocks bundleFlags = 1 << iota
	isCopied                // to another register, for which a constant is no better off in one
	isMerged                // by a phi, so that it has several definitions
	isUnbounded             // it counts as live everywhere
	isHoisted               // a constant that lives through a loop, and is made on the way in
	isRedefined             // by the edge at hand
)

// A segment is the positions from one up to another. Index zero ends a list.
type segment struct{ from, to, next uint32 }

// An occurrence is a definition of a register, or a use up to and including a position.
type occurrence struct {
	position, next uint32
	// peer is the other side of a move. If both end up in one bundle, the move is no occurrence.
	peer  mir.Reg
	isDef bool
}

func (o *occurrence) start() uint32 {
	if o.isDef {
		return o.position
	}
	return o.position &^ 1
}

// Reserve makes room for the code of so many values of the IR.
func (a *Global) Reserve(values int) {
	a.bundles = make([]bundle, 0, 2*values)
	a.segments, a.occurrences = make([]segment, 0, 2*values), make([]occurrence, 0, 4*values)
	a.blockOf, a.elapsed = make([]uint32, 0, 2*values), make([]float64, 0, 2*values)
	a.busy.levels[0], a.affinities = make([]mir.RegSet, 0, 4*values), make([]affinity, 0, values)
}

// Run rewrites f to use physical registers and stack slots. Each block of the result starts with
// a Label, which has its Frequency, and none falls through to the next.
func (a *Global) Run(f *mir.Func, graph *flow.Graph, machine *mir.Machine) {
	a.f, a.graph, a.machine = f, graph, machine
	a.allocatable, a.calleeSaved = machine.Allocatable, machine.CalleeSaved
	if f.OmitsFramePointer {
		a.allocatable[mir.Integer] |= machine.FramePointer.Bit()
		a.calleeSaved |= machine.FramePointer.Bit()
	}
	a.input = f.Rewrite()
	a.firstPlan, a.firstTail = arena.Remake(a.firstPlan, len(graph.Blocks)), arena.Remake(a.firstTail, len(graph.Blocks))
	a.plans = append(a.plans[:0], plan{})
	a.findRanges()
	a.coalesce()
	a.assign()
	a.colorSlots()
	a.scan()
}

// renewBudget allows twice the steps that large functions need. Huge ones get fewer for each
// instruction, since there every step misses the cache.
func (a *Global) renewBudget() {
	const large = 1 << 14
	a.budget = 8*len(a.input) + 24*min(len(a.input), large)
}

func (a *Global) root(v mir.Reg) mir.Reg {
	for bundles := a.bundles; bundles[v].parent != 0; v = bundles[v].parent {
		if grandparent := bundles[bundles[v].parent].parent; grandparent != 0 {
			bundles[v].parent = grandparent
		}
	}
	return v
}

// span is the positions of a block.
func (a *Global) span(b uint32) (from, to uint32) {
	block := &a.graph.Blocks[b]
	return 2 * block.Start, 2 * block.End
}
