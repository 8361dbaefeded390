package compile

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"example.com/sz/translator/internal/arena"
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
	decoder   decoder
	orderer   ir.Orderer
	expander  legalize.Expander
	legalizer legalize.Legalizer
	backend   target.Backend
	onePass   regalloc.OnePass

	simplifier simplify.Simplifier
	uses       []uint32
	graph      flow.Graph
	hoister    flow.Hoister
	global     regalloc.Global
	layout     layout.Layout

	id      ir.GlobalID
	current *function
	ir      ir.Func
	mir     mir.Func
	code    *target.Code
	table   []byte

	bytes   arena.Of[byte]
	relocs  arena.Of[object.Reloc]
	offsets arena.Of[uint32]
	globals arena.Of[ir.GlobalID]
	times   []time.Duration
	stats   stats
}

// A function is what is kept of one that was compiled.
type function struct {
	id      ir.GlobalID
	failure *ir.Error
	log     []byte

	bytes       []byte
	size, align uint32
	// relocs name globals by id; those past the module's are among the externs of owner.
	relocs  []object.Reloc
	owner   *worker
	frame   []byte
	listing []object.Line

	// table is the exception table. It has an entry for each of types, backwards from typesEnd.
	table    []byte
	types    []ir.GlobalID
	typesEnd int

	// blockOffsets is what each block's address means.
	blockOffsets []uint32
	blockRelocs  []target.BlockReloc
	asm          *functionAsm
}

// functionAsm is the inline asm of a function. One that needs the assembler is compiled twice:
// first for its snippets, and again once those are bytes.
type functionAsm struct {
	texts     []string
	assembled []target.Snippet
	// offsets is where the snippets went, and labels where they can jump to.
	offsets, labels []uint32
}

// newWorker gives the buffers room for the largest function from the start. Pages that are never
// touched cost nothing, whereas growing step by step would touch several times what is needed, and
// on a small module page faults are most of the time.
func (j *job) newWorker() *worker {
	const maxRoom = 1 << 20
	room := min(j.file.LargestBody(), maxRoom)
	w := &worker{job: j, decoder: j.file.NewDecoder(room), backend: j.target.NewBackend(room, j.options.Optimize), times: make([]time.Duration, len(j.recipe))}
	w.ir.Reserve(room)
	w.mir.Reserve(room)
	if j.options.Optimize {
		w.legalizer.Optimizes = true
		w.graph.Reserve(room)
		w.global.Reserve(room)
		w.layout.Reserve(room)
	} else {
		w.onePass.Reserve(room)
	}
	return w
}

func (w *worker) selectInstructions() {
	w.backend.Select(&w.ir, &w.mir)
	w.mir.MarksOrigins = w.options.Verify
}

func (w *worker) compile(f *function) {
	w.id, w.current, w.code = f.id, f, nil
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

func (w *worker) encode() {
	f := w.current
	if texts := w.backend.Snippets(); len(texts) > 0 && f.asm == nil {
		f.asm = (&functionAsm{texts: slices.Clone(texts), assembled: w.assembleSimple(texts)})
		if f.asm.assembled == nil {
			return
		}
	}
	var snippets []target.Snippet
	if f.asm != nil {
		snippets = f.asm.assembled
	}
	w.code = w.backend.Encode(&w.ir, &w.mir, snippets, w.options.Listing || w.options.Verbose&ShowAssembly != 0)
	w.keep(f, w.code)
	w.stats.count(w)
}

// assembleSimple gives nil if any snippet needs the assembler.
func (w *worker) assembleSimple(texts []string) []target.Snippet {
	snippets := make([]target.Snippet, len(texts))
	for i, text := range texts {
		var ok bool
		// Module asm may define macros that change what a word means.
		snippets[i], ok = w.backend.Assemble(text)
		if !ok || hasStatements(text) && strings.Contains(w.module.Asm, ".macro") {
			return nil
		}
	}
	return snippets
}

func (w *worker) keep(f *function, code *target.Code) {
	f.bytes, f.size, f.align = w.bytes.Clone(code.Bytes), code.Size, code.Align
	f.relocs, f.owner, f.frame = w.relocs.Clone(code.Relocs), w, w.bytes.Clone(code.Frame)
	if w.options.Listing {
		f.listing = code.Listing
	}
	if e := code.Exceptions; e != nil {
		w.table, f.typesEnd = e.AppendTable(w.table[:0], code.Size)
		f.table, f.types = w.bytes.Clone(w.table), w.globals.Clone(e.Types)
	}
	if f.asm != nil {
		f.asm.offsets, f.asm.labels = w.offsets.Clone(code.SnippetOffsets), w.offsets.Clone(code.Labels)
	}
	f.blockRelocs, f.blockOffsets = code.BlockRelocs, w.offsets.Make(len(code.AddressLabels))
	for block, label := range code.AddressLabels {
		f.blockOffsets[block] = code.Labels[label]
	}
}
