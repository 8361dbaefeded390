package compile

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"example.com/sz/internal/support/heap"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/dwarf"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/layout"
	"example.com/sz/translator/internal/legalize"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/regalloc"
	"example.com/sz/translator/internal/simplify"
	"example.com/sz/translator/internal/target"
)

// A worker takes functions through the recipe, one at a time. All that it needs on the way is in
// buffers that it reuses, and it keeps only the results.
type worker struct {
	*job

	variants map[variantKey]variant
	// latest is the one for latestKey, which most functions share.
	latest    variant
	latestKey variantKey

	// The passes of -Om1. -O2 has them too, but for onePass.
	decoder   decoder
	orderer   ir.Orderer
	expander  legalize.Expander
	legalizer legalize.Legalizer
	backend   target.Backend
	onePass   regalloc.OnePass

	// The passes of -O2.
	simplifier simplify.Simplifier
	// uses counts those of each register, from "prune" for "combine".
	uses    []uint32
	graph   flow.Graph
	hoister flow.Hoister
	global  regalloc.Global
	wrapper layout.Wrapper
	layout  layout.Layout

	debugState

	// The current function, in each of its forms.
	id      ir.GlobalID
	current *function
	ir      ir.Func
	mir     mir.Func
	code    *target.Code
	// table is the buffer for its exception table.
	table []byte

	// The arenas keep the results.
	bytes   arena.Of[byte]
	relocs  arena.Of[object.Reloc]
	offsets arena.Of[uint32]
	globals arena.Of[ir.GlobalID]

	// times is indexed like the recipe.
	times []time.Duration
	stats stats
}

// A function is the result of compiling one, which the merge puts into the object.
type function struct {
	id      ir.GlobalID
	failure *ir.Error
	log     []byte

	bytes       []byte
	size, align uint32
	// relocs name globals by id. An id past the module's is one of the externs of owner, which compiled it.
	relocs []object.Reloc
	owner  *worker
	// data is nil outside the sandbox.
	data *target.Data
	// frame is its call frame instructions.
	frame   []byte
	listing []object.Line
	// debug is nil without debug information.
	debug *dwarf.Function

	// unwinding is as in target.Code.
	unwinding []byte
	// table is the exception table. It has an entry for each of types, backwards from typesEnd, and for each of
	// filterTypes, forwards.
	table              []byte
	types, filterTypes []ir.GlobalID
	typesEnd           int

	// blockOffsets is the offset that a blockaddress of each block refers to.
	blockOffsets []uint32
	blockRelocs  []target.BlockReloc
	asm          *functionAsm
}

// functionAsm is the inline asm of a function. One that needs the assembler is compiled twice:
// first for its snippets, and again once those are bytes.
type functionAsm struct {
	texts     []string
	assembled []target.Snippet
	// offsets has the offset of each snippet in the code, and labels that of each label, for asm goto.
	offsets, labels []uint32
}

// newWorker gives the buffers room for the largest function from the start. Growing step by step would
// take several times what is needed, and the kernel must clear all of it.
func (j *job) newWorker() *worker {
	const maxRoom = 1 << 20
	room := min(j.file.LargestBody(), maxRoom)
	w := &worker{
		job:     j,
		decoder: j.file.NewDecoder(room),
		backend: j.target.NewBackend(room, j.options.Optimize),
		times:   make([]time.Duration, len(j.recipe)),

		variants: map[variantKey]variant{},
	}
	w.ir.Reserve(room)
	w.mir.Reserve(room)
	if j.options.Optimize {
		w.legalizer.Optimizes = true
		w.mir.ReserveRewrites()
		w.graph.Reserve(room)
		w.global.Reserve(room)
		w.wrapper.Reserve(room)
		w.layout.Reserve(room)
	} else {
		w.onePass.Reserve(room)
	}
	heap.Advise()
	return w
}

// A variant is the tables of the target that depend on a function's features.
type variant struct {
	legal   *legalize.Target
	machine *mir.Machine
}

// A variantKey is all that decides a function's variant.
type variantKey struct {
	features cpu.Features
	attrs    ir.FuncAttrs
}

// variant is that of the current function.
func (w *worker) variant() variant {
	g := &w.module.Globals[w.id]
	key := variantKey{g.Features, g.FuncAttrs & (legalize.Restrictions | ir.ReservesX28 | w.target.Extensions)}
	if key == (variantKey{}) {
		return variant{w.target.Legal, w.target.Machine}
	}
	if key != w.latestKey {
		w.latest, w.latestKey = w.variantFor(key), key
	}
	return w.latest
}

func (w *worker) variantFor(key variantKey) variant {
	v := variant{w.target.Legal, w.target.Machine}
	if cached, isCached := w.variants[key]; isCached {
		return cached
	}
	if w.target.LegalWith != nil {
		v = variant{w.target.LegalWith(key.features), w.target.MachineWith(key.features)}
	}
	if w.target.LegalFor != nil {
		v.legal = w.target.LegalFor(key.attrs)
	}
	if key.attrs&legalize.Restrictions != 0 {
		v.legal = v.legal.Restricted(key.attrs)
	}
	if key.attrs&ir.ReservesX28 != 0 {
		machine := *v.machine
		machine.Allocatable[mir.Integer] &^= w.target.Reservable
		v.machine = &machine
	}
	w.variants[key] = v
	return v
}

func (w *worker) legal() *legalize.Target { return w.variant().legal }

func (w *worker) machine() *mir.Machine { return w.variant().machine }

func (w *worker) selectInstructions() {
	w.backend.Select(&w.ir, &w.mir)
	w.mir.MarksOrigins = w.followsVariables() || w.options.Verify
}

func (w *worker) orderBlocks() {
	w.orderer.Run(&w.ir)
	if w.ir.HasVariables() {
		w.tracer.Run(&w.ir, false)
	}
}

func (w *worker) allocateInOnePass() {
	w.onePass.Run(&w.mir, w.machine())
	w.noteAllocation(w.onePass.Input())
}

func (w *worker) allocateGlobally() {
	w.global.Run(&w.mir, &w.graph, w.machine())
	w.noteAllocation(w.global.Input())
}

func (w *worker) compile(f *function) {
	w.id = f.id
	w.current = f
	w.code = nil
	f.failure = ir.Catch(w.runPasses)
}

func (w *worker) runPasses() {
	o := w.options
	var log *bytes.Buffer
	if o.Verbose != 0 && (o.VerboseFocus == "" || o.VerboseFocus == w.sourceName(w.id)) {
		log = new(bytes.Buffer)
		defer func() { w.current.log = log.Bytes() }()
	}
	var started time.Time
	for i := range w.recipe {
		p := &w.recipe[i]
		if o.Timing {
			started = time.Now()
		}
		p.run(w)
		if o.Timing {
			w.times[i] += time.Since(started)
		}
		if o.Verify {
			w.verify(p.leaves)
		}
		if log != nil {
			w.dump(log, p)
		}
	}
}

// encode makes no code yet for a function whose inline asm needs the external assembler.
func (w *worker) encode() {
	f := w.current
	if texts := w.backend.Snippets(); len(texts) > 0 && f.asm == nil {
		f.asm = &functionAsm{texts: slices.Clone(texts), assembled: w.assembleSimple(texts)}
		if f.asm.assembled == nil {
			return
		}
	}
	var snippets []target.Snippet
	if f.asm != nil {
		snippets = f.asm.assembled
	}
	needsListing := w.options.Listing || w.options.Verbose&ShowAssembly != 0
	spills, reloads := w.countSpills()
	if w.hasVariables {
		w.locator.Number()
	}
	w.code = w.backend.Encode(&w.ir, &w.mir, snippets, needsListing)
	w.checkFrameSize()
	if !w.dropsCode {
		w.keep(f, w.code)
	}
	w.stats.count(w, spills, reloads)
}

// assembleSimple has the back end encode the snippets. It returns nil if any needs the external assembler.
func (w *worker) assembleSimple(texts []string) []target.Snippet {
	snippets := make([]target.Snippet, len(texts))
	for i, text := range texts {
		snippet, ok := w.backend.Assemble(text)
		// Module asm may define macros that change what a mnemonic means.
		if !ok || hasStatements(text) && strings.Contains(w.module.Asm, ".macro") {
			return nil
		}
		snippets[i] = snippet
	}
	return snippets
}

// keep copies code out of the back end's buffers, which the next function overwrites.
func (w *worker) keep(f *function, code *target.Code) {
	f.bytes = w.bytes.Clone(code.Bytes)
	f.size = code.Size
	f.align = code.Align
	f.relocs = w.relocs.Clone(code.Relocs)
	f.owner = w
	f.data = code.Data
	f.frame = w.bytes.Clone(code.Frame)
	if len(code.Unwinding) > 0 {
		f.unwinding = w.bytes.Clone(code.Unwinding)
	}
	if w.options.Listing {
		f.listing = code.Listing
	}
	if w.ir.HasPositions() {
		f.debug = w.describe(code)
	}
	if e := code.Exceptions; e != nil {
		w.table, f.typesEnd = e.AppendTable(w.table[:0], code.Size)
		f.table = w.bytes.Clone(w.table)
		f.types = w.globals.Clone(e.Types)
		f.filterTypes = w.globals.Clone(e.FilterTypes)
	}
	if f.asm != nil {
		f.asm.offsets = w.offsets.Clone(code.SnippetOffsets)
		f.asm.labels = w.offsets.Clone(code.Labels)
	}
	f.blockRelocs = code.BlockRelocs
	f.blockOffsets = w.offsets.Make(len(code.AddressLabels))
	for block, label := range code.AddressLabels {
		f.blockOffsets[block] = code.Labels[label]
	}
}
