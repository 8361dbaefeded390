// The allocator of -O2 must keep the values of hot loops in registers, remove most copies, and still take
// time linear in the size of the function. So it builds no interference graph. Like linear scan, it
// works on live ranges along one line of positions, where instruction i reads at 2i and writes at 2i+1:
//
//	                           v1   v2   v3
//	 0, 1   v1 = load p         |
//	 2, 3   v2 = load q         |    |
//	 4, 5   v3 = add v1, v2     '    '    |       v1 is live in [1, 5), and v3 in [5, 7)
//	 6, 7   store v3, p                   '
//
// A live range is a list of such segments, and two ranges interfere if any segments overlap. Here v1 and
// v3 do not, so they can share a register, as the two-address add wants.
//
// Unlike linear scan, it takes the ranges by priority and not by their starts, so an assignment is
// never undone. The phases are:
//
//  1. occurrences.go lists each virtual register's definitions and uses, and marks where instructions
//     need fixed registers. constants.go hoists constants out of loops.
//  2. liveness.go computes the live ranges.
//  3. coalesce.go merges the ranges that phis, copies and two-address instructions join into bundles.
//  4. assign.go gives each bundle a register for its whole life, if one is free.
//  5. split.go handles the rest. A split bundle lives in a stack slot, or is rematerialized if it is a
//     constant. It gets reservations of a register in the parts of the flow graph where that pays,
//     such as a loop or the paths around a rare call.
//  6. slots.go lets split bundles share stack slots.
//  7. rewrite.go emits the code. It caches split bundles in whatever registers happen to be free
//     (cache.go), and repairs each edge whose two ends disagree (resolve.go).
//
// Liveness, coalescing and splitting could each take quadratic time, so each has a budget of steps. A
// function that exhausts one gets slower code.

package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

// Global is the allocator of -O2. It keeps its buffers between functions.
type Global struct {
	rewriter
	graph *flow.Graph
	// allocatable and calleeSaved are the machine's, plus the frame pointer if the function omits it.
	allocatable [mir.NumClasses]mir.RegSet
	calleeSaved mir.RegSet

	// bundles and parents are indexed by register. The parents make a union-find forest, and only the bundles of its
	// roots count. A root is its own parent. After coalescing, every parent is a root.
	bundles []bundle
	parents []mir.Reg
	// merged lists the registers that are not roots, in the order of their merges.
	merged []mir.Reg
	// segments and occurrences hold the bundles' linked lists. Index zero ends a list.
	segments    []segment
	occurrences []occurrence
	// blockOf is the block of each instruction.
	blockOf []uint32
	// frequencyFrom[i] sums the frequencies of the instructions from i on.
	frequencyFrom []float64
	busy          occupancy
	// budget is the steps that are left for the current phase.
	budget int
	// sorter orders first the affinities, and then the bundles.
	sorter flow.Sorter

	// The state of the phases.
	loopConstants
	liveness
	affinities []affinity
	// densest is the bundles of maxDensity that have no hint.
	densest []mir.Reg
	// assigned is indexed by register: the physical register that it has for life, or isSplit.
	assigned []uint8
	splitter
	slotColoring
	registerCache
	resolver
}

// A bundle is a set of virtual registers that do not interfere, and get one location.
type bundle struct {
	// first and last are the ends of its list of segments, and first is zero if it is dead or not a root. Once a split
	// bundle has its slot's color, they are its flatBounds instead.
	first, last uint32
	// cursor is the segment where the last merge started, and where the next may start its search.
	cursor                          uint32
	firstOccurrence, lastOccurrence uint32
	// weight is its spill weight: the sum of the frequencies of its occurrences.
	weight float32
	// constant is set if the bundle can be rematerialized.
	constant rematID
	// color names the stack slot of a split bundle.
	color uint32
	// reservation is the one of a split bundle that the rewrite met last. It may be stale, so check
	// the positions that it covers.
	reservation uint32
	class       mir.RegClass
	// hint is a physical register that it is copied from or to.
	hint uint8
	// cachedIn is the register that holds a split bundle at the current instruction, or zero.
	cachedIn uint8
	flags    bundleFlags
}

type bundleFlags uint8

const (
	isCopySource     bundleFlags = 1 << iota // it is copied, and so gains nothing from hoisting if it is a constant
	hasPhi                                   // it has several definitions
	isLiveEverywhere                         // by assumption, since liveness ran out of budget
	isHoisted                                // it is a constant that is live throughout a loop, with no definition
	isRedefined                              // a phi of the edge being resolved sets it
)

// A segment is the positions [from, to) of a live range.
type segment struct{ from, to, next uint32 }

// An occurrence is a definition of a register at a position, or a use that lasts through a position.
type occurrence struct {
	position, next uint32
	// peer is the other operand of a move. If both end up in one bundle, the occurrence does not count.
	peer  mir.Reg
	isDef bool
}

// start is the first position at which the occurrence needs its register.
func (o *occurrence) start() uint32 {
	if o.isDef {
		return o.position
	}
	return o.position &^ 1
}

// Reserve makes room for the code of so many IR values.
func (a *Global) Reserve(values int) {
	a.bundles = make([]bundle, 0, values)
	a.parents = make([]mir.Reg, 0, values)
	a.segments = make([]segment, 0, 2*values)
	a.occurrences = make([]occurrence, 0, 3*values)
	a.blockOf = make([]uint32, 0, 2*values)
	a.frequencyFrom = make([]float64, 0, values*3/2)
	a.busy.levels[0] = make([]mir.RegSet, 0, 3*values)
	a.merged = make([]mir.Reg, 0, values/2)
	a.densest = make([]mir.Reg, 0, values/2)
	a.affinities = make([]affinity, 0, values)
}

// Run rewrites f to use physical registers and stack slots. Each block of the result starts with
// a Label, which has its Frequency, and none falls through to the next.
func (a *Global) Run(f *mir.Func, graph *flow.Graph, machine *mir.Machine) {
	a.reset(f, graph, machine)
	a.findOccurrences()
	a.hoistConstants()
	a.findLiveRanges()
	a.coalesce()
	a.assign()
	a.colorSlots()
	a.rewrite()
}

func (a *Global) reset(f *mir.Func, graph *flow.Graph, machine *mir.Machine) {
	a.f = f
	a.graph = graph
	a.machine = machine
	a.allocatable = machine.Allocatable
	a.calleeSaved = machine.CalleeSaved
	if f.OmitsFramePointer {
		a.allocatable[mir.Integer] |= machine.FramePointer.Bit()
		a.calleeSaved |= machine.FramePointer.Bit()
	}
	a.input = f.Rewrite()
	a.bundles = arena.Remake(a.bundles, len(f.Classes))
	parents := arena.Resize(a.parents, len(f.Classes))
	for v := range parents {
		parents[v] = mir.Reg(v)
	}
	a.parents = parents
	a.merged = a.merged[:0]
}

// renewBudget allows a phase twice the steps that large functions need. Huge ones get fewer for each
// instruction, since there every step misses the cache.
func (a *Global) renewBudget() {
	const large = 1 << 14
	a.budget = 8*len(a.input) + 24*min(len(a.input), large)
}

// root is the bundle that a register belongs to, after coalescing.
func (a *Global) root(v mir.Reg) mir.Reg { return a.parents[v] }

// blockStart is the first position of a block.
func (a *Global) blockStart(b uint32) uint32 { return 2 * a.graph.Blocks[b].Start }

// blockEnd is the position after the last of a block.
func (a *Global) blockEnd(b uint32) uint32 { return 2 * a.graph.Blocks[b].End }

// hasUnsplittableEdges reports whether the edges into a block can carry no moves: it has several
// predecessors, and a jump to it, such as an indirect one, cannot be redirected.
func (a *Global) hasUnsplittableEdges(b uint32) bool {
	return a.graph.Blocks[b].HasFixedLabel && len(a.graph.InEdges(b)) > 1
}
