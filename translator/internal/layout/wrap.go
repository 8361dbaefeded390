// Shrink-wrapping. A function with a quick way out should not save registers on that path. After allocation, the
// Wrapper looks for a region at the entry that needs no frame, and that leads to exits and to just one other block.
// The prologue goes on the way to that block:
//
//	       push rbx                           test rdi, rdi
//	       mov rdi, rbx                       je quick
//	       test rbx, rbx                      push rbx
//	       je done                            mov rdi, rbx
//	       call f                             call f
//	       ...                                ...
//	done:  pop rbx; ret                       pop rbx; ret
//	                                   quick: ret
//
// The allocator knows nothing of this, so the region may hold values in callee-saved registers. Each of those gets a
// stand-in there (stand_ins.go). A short exit that the rest of the function shares is copied.

package layout

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

const (
	// The search looks at so many blocks at most, each of so many instructions, which keeps its time constant.
	maxExamined      = 24
	maxRegionBlock   = 48
	maxCopiedExit    = 6
	minQuickFraction = 0.05
)

// A Wrapper is the pass. It keeps its buffers between functions.
type Wrapper struct {
	graph
	// isCurrent is set if the graph is that of the code as Run left it.
	isCurrent bool
	machine   *mir.Machine
	// states is indexed like blocks.
	states   []wrapState
	examined int
	// region lists its blocks, the entry first. frontier is the other blocks that they lead to.
	region, frontier []uint32
	standIns
}

type wrapState struct {
	// outside counts the edges into the block from outside the region, and inflow is the frequency of the others.
	outside uint32
	inflow  float32
	escape  escape
	// label is where the region's edges to it go.
	label      mir.LabelID
	isInRegion bool
}

// An escape says whether a block reaches an exit with no need of a frame.
type escape uint8

const (
	unexamined escape = iota
	never
	sometimes
	always
)

// Run takes the code that regalloc.Global leaves. If it moves the prologue, the blocks without a frame come first,
// and the next starts with BuildFrame.
func (w *Wrapper) Run(f *mir.Func, machine *mir.Machine) {
	w.machine = machine
	w.isCurrent = false
	if f.SavesLate == 0 || !w.mayEscape(f) {
		return
	}
	w.read(f, f.Insts, machine)
	w.isCurrent = true
	w.states = arena.Remake(w.states, len(w.blocks))
	w.examined = 0
	if w.escapeOf(0) != sometimes {
		return
	}
	hasCalls := w.countEdges()
	if !hasCalls && f.Clobbered&f.SavesLate == 0 && len(f.Slots) == 0 {
		return
	}
	length, body := w.growRegion()
	if length == 0 || w.mayReadFlags(body) {
		return
	}
	w.region = w.region[:length]
	w.findFrontier()
	if w.chooseStandIns(body) {
		w.rewrite(body)
	}
}

// mayEscape is a quick test of the entry block, which rules out most functions.
func (w *Wrapper) mayEscape(f *mir.Func) bool {
	w.f = f
	end := 1
	for end < len(f.Insts) && end <= maxRegionBlock && f.Insts[end].Op != mir.Label {
		end++
	}
	return end < len(f.Insts) && f.Insts[end-1].Op == mir.Jump && !w.needsFrame(f.Insts[1:end], true)
}

// needsFrame allows the entry to spill, since that can wait for the prologue.
func (w *Wrapper) needsFrame(code []mir.Inst, isEntry bool) bool {
	if len(code) > maxRegionBlock {
		return true
	}
	for i := range code {
		in := &code[i]
		traits := w.machine.Traits[in.Op]
		switch {
		case in.Op == mir.Spill && isEntry:
		case in.Mode == mir.AtSlot || in.Mode == mir.AtIncoming || in.Mode == mir.AtOutgoing,
			in.Op == mir.BranchTargets || traits&(mir.Calls|mir.Unwinds) != 0,
			fixedRegs(w.f, in, traits)&w.f.SavesLate != 0,
			!w.f.OmitsFramePointer && operandRegs(in).Has(w.machine.FramePointer),
			w.machine.NeedsFrame(in):
			return true
		}
	}
	return false
}

func (w *Wrapper) escapeOf(i uint32) escape {
	state, b := &w.states[i], &w.blocks[i]
	if state.escape != unexamined {
		return state.escape
	}
	state.escape = never // also for a path that comes back to it
	w.examined++
	if w.examined > maxExamined || w.needsFrame(w.bodyOf(b), i == 0) {
		return never
	}
	worst, best := always, never
	for _, to := range [...]uint32{b.branchTo, b.jumpTo} {
		if to != none {
			worst, best = min(worst, w.escapeOf(to)), max(best, w.escapeOf(to))
		}
	}
	state.escape = min(best, sometimes)
	if worst == always {
		state.escape = always
	}
	return state.escape
}

func (w *Wrapper) countEdges() (hasCalls bool) {
	for i := range w.input {
		switch in := &w.input[i]; {
		case in.Op == mir.Jump || w.traits[in.Op]&(mir.Branches|mir.Unwinds) != 0:
			w.states[w.blockAt[in.Label()]].outside++
		case in.Op == mir.BranchTargets:
			for _, label := range w.f.TargetsOf(in) {
				w.states[w.blockAt[label]].outside++
			}
		case w.traits[in.Op]&mir.Calls != 0:
			hasCalls = true
		}
	}
	return hasCalls
}

// growRegion adds a block at a time. It returns the length at which the fewest calls need the frame, or zero, and the
// block to which the prologue then leads.
func (w *Wrapper) growRegion() (length int, body uint32) {
	w.region = w.region[:0]
	w.frontier = append(w.frontier[:0], 0)
	fewest := w.blocks[0].frequency * (1 - minQuickFraction)
	for next := w.nextToAdd(); next != none && len(w.region) < maxExamined; next = w.nextToAdd() {
		w.add(next)
		framed, count := none, 0
		for _, i := range w.frontier {
			if !w.isShortExit(i) {
				framed = i
				count++
			}
		}
		// An exit that joins the region needs no copy.
		savesCopy := length > 0 && framed == body && w.states[next].escape == always
		if count == 1 && (w.states[framed].inflow < fewest || savesCopy) {
			fewest = w.states[framed].inflow * (1 - minQuickFraction)
			length, body = len(w.region), framed
		}
	}
	return length, body
}

// nextToAdd prefers a block that cannot widen the frontier. Only the region may lead to it.
func (w *Wrapper) nextToAdd() uint32 {
	next := none
	for _, i := range w.frontier {
		state, b := &w.states[i], &w.blocks[i]
		switch {
		case state.outside > 0:
		case state.escape == always:
			return i
		case state.escape == sometimes:
			next = i
		case next == none && b.branchTo == none && !w.needsFrame(w.bodyOf(b), false):
			next = i
		}
	}
	return next
}

func (w *Wrapper) add(i uint32) {
	w.region = append(w.region, i)
	w.frontier = slices.DeleteFunc(w.frontier, func(other uint32) bool { return other == i })
	b := &w.blocks[i]
	branch, jump := w.edgeFrequencies(b)
	w.addEdge(b.branchTo, branch)
	w.addEdge(b.jumpTo, jump)
}

func (w *Wrapper) addEdge(to uint32, frequency float32) {
	if to == none {
		return
	}
	w.states[to].outside--
	w.states[to].inflow += frequency
	if !slices.Contains(w.frontier, to) {
		w.frontier = append(w.frontier, to)
	}
}

// isShortExit reports whether the region may have a copy of a block.
func (w *Wrapper) isShortExit(i uint32) bool {
	b := &w.blocks[i]
	return b.jumpTo == none && w.states[i].escape == always && len(w.bodyOf(b)) <= maxCopiedExit
}

// findFrontier starts again from the region as it has been cut.
func (w *Wrapper) findFrontier() {
	for _, i := range w.region {
		w.states[i].isInRegion = true
	}
	w.frontier = w.frontier[:0]
	for _, i := range w.region {
		for _, to := range [...]uint32{w.blocks[i].branchTo, w.blocks[i].jumpTo} {
			if to != none && !w.states[to].isInRegion && !slices.Contains(w.frontier, to) {
				w.frontier = append(w.frontier, to)
			}
		}
	}
}

// mayReadFlags reports whether the code at a block may count on flags from before it, which a prologue clobbers.
func (w *Wrapper) mayReadFlags(i uint32) bool {
	for range maxExamined {
		b := &w.blocks[i]
		for _, in := range w.bodyOf(b) {
			if traits := w.traits[in.Op]; traits&(mir.ReadsFlags|mir.SetsFlags|mir.Calls|mir.NoFallthrough) != 0 {
				return traits&mir.ReadsFlags != 0
			}
		}
		if b.branchTo != none || b.jumpTo == none {
			break
		}
		i = b.jumpTo
	}
	return true
}

// rewrite writes the region, the copies of its exits, the prologue's block and the rest.
func (w *Wrapper) rewrite(body uint32) {
	f := w.f
	f.Rewrite()
	w.isCurrent = false
	for _, i := range w.region {
		w.states[i].label = w.labelOf(&w.blocks[i])
	}
	for _, i := range w.frontier {
		w.states[i].label = f.NewLabel()
	}
	for _, i := range w.region {
		w.writeFrameless(i, w.blocks[i].frequency)
	}
	for _, i := range w.frontier {
		if i != body {
			w.writeFrameless(i, w.states[i].inflow)
		}
	}
	w.startBlock(body, w.states[body].inflow)
	f.Add(mir.BuildFrame, 0)
	w.writeDeferred()
	f.Add(mir.Jump, 0).SetLabel(w.labelOf(&w.blocks[body]))
	for i := range uint32(len(w.blocks)) {
		if !w.states[i].isInRegion {
			f.Insts = append(f.Insts, w.wholeOf(i)...)
		}
	}
	f.HasLatePrologue, f.StandIns = true, &w.standIn
}

func (w *Wrapper) startBlock(i uint32, frequency float32) {
	label := w.f.Add(mir.Label, 0)
	label.SetLabel(w.states[i].label)
	label.SetFrequency(frequency)
}

func (w *Wrapper) writeFrameless(i uint32, frequency float32) {
	w.startBlock(i, frequency)
	for _, in := range w.wholeOf(i)[1:] {
		if in.Op == mir.Jump || w.traits[in.Op]&mir.Branches != 0 {
			in.SetLabel(w.states[w.blockAt[in.Label()]].label)
		}
		if w.rename(&in) {
			w.f.Insts = append(w.f.Insts, in)
		}
	}
}
