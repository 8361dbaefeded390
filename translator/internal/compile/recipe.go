package compile

import (
	"io"

	"example.com/sz/translator/internal/ir"
)

// A form is what a pass leaves behind, for -verbose and -verify to look at.
type form uint8

const (
	rawIR form = iota // not yet ordered, so it cannot be walked
	sourceIR
	ssaIR
	legalIR
	machineCode
	allocatedOnce
	allocatedGlobally
	encoded
)

type pass struct {
	name   string
	run    func(*worker)
	leaves form
}

// The passes of both recipes.
var (
	decode             = pass{"decode", func(w *worker) { w.decoder.Function(w.id, &w.ir) }, rawIR}
	orderBlocks        = pass{"order blocks", func(w *worker) { w.orderer.Run(&w.ir) }, sourceIR}
	expandConstants    = pass{"expand constants", func(w *worker) { w.expander.Run(&w.ir) }, ssaIR}
	legalizeOperations = pass{"legalize", func(w *worker) { w.legalizer.Run(&w.ir, w.target.Legal) }, legalIR}
	selectInstructions = pass{"select", (*worker).selectInstructions, machineCode}
	encode             = pass{"encode", (*worker).encode, encoded}
)

// om1 is the recipe of -Om1: each pass is one walk over the function.
var om1 = []pass{
	decode,
	orderBlocks,
	expandConstants,
	legalizeOperations,
	selectInstructions,
	{"allocate", func(w *worker) { w.onePass.Run(&w.mir, w.target.Machine) }, allocatedOnce},
	encode,
}

// o2 is the recipe of -O2.
var o2 = []pass{
	decode,
	orderBlocks,
	{"read branch weights", (*worker).readWeights, sourceIR},
	expandConstants,
	legalizeOperations,
	{"simplify", func(w *worker) { w.simplifier.Run(&w.ir, w.target.Legal) }, legalIR},
	selectInstructions,
	{"prune", func(w *worker) { w.uses = w.target.Machine.Prune(&w.mir, w.uses) }, machineCode},
	{"combine", func(w *worker) { w.backend.Combine(&w.mir, w.uses) }, machineCode},
	{"find loops", func(w *worker) { w.graph.Run(&w.mir, w.target.Machine) }, machineCode},
	{"hoist", func(w *worker) { w.hoister.Run(&w.mir, &w.graph, w.target.Machine) }, machineCode},
	{"allocate", func(w *worker) { w.global.Run(&w.mir, &w.graph, w.target.Machine) }, allocatedGlobally},
	{"lay out", func(w *worker) { w.layout.Run(&w.mir, w.target.Machine) }, machineCode},
	{"tidy", func(w *worker) { w.backend.Tidy(&w.mir) }, machineCode},
	encode,
}

func (w *worker) verify(f form) {
	switch f {
	case sourceIR:
		w.ir.Verify(ir.FailMalformed)
	case ssaIR:
		w.ir.Verify(ir.FailInternal)
	case legalIR:
		w.ir.Verify(ir.FailInternal)
		w.legalizer.Verify(&w.ir, w.target.Legal)
	case allocatedOnce:
		w.onePass.Check()
	case allocatedGlobally:
		w.global.Check()
	}
}

func (w *worker) dump(out io.Writer, p *pass) {
	verbose := w.options.Verbose
	heading := func() {
		_, _ = io.WriteString(out, "*** "+w.ir.Global().Name+" after "+p.name+"\n") // the writer is a buffer
	}
	switch {
	case p.leaves >= sourceIR && p.leaves <= legalIR && verbose&(ShowInstructions|ShowPredecessors) != 0:
		heading()
		w.ir.Print(out, verbose&ShowInstructions != 0, verbose&ShowPredecessors != 0)
	case p.leaves >= machineCode && p.leaves < encoded && verbose&(ShowInstructions|ShowAllocation) != 0:
		heading()
		w.target.Machine.Print(out, &w.mir)
	case p.leaves == encoded && verbose&ShowAssembly != 0 && w.code != nil:
		heading()
		for _, line := range w.code.Listing {
			_, _ = io.WriteString(out, line.Text+"\n")
		}
	}
}
