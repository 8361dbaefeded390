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
	encoded
)

type pass struct {
	name   string
	run    func(*worker)
	leaves form
}

// om1 is the recipe of -Om1: each pass is one walk over the function.
var om1 = []pass{
	{"decode", func(w *worker) { w.decoder.Function(w.id, &w.ir) }, rawIR},
	{"order blocks", func(w *worker) { w.orderer.Run(&w.ir) }, sourceIR},
	{"expand constants", func(w *worker) { w.expander.Run(&w.ir) }, ssaIR},
	{"legalize", func(w *worker) { w.legalizer.Run(&w.ir, w.target.Legal) }, legalIR},
	{"select", func(w *worker) { w.backend.Select(&w.ir, &w.mir) }, machineCode},
	{"allocate", func(w *worker) { w.allocator.Run(&w.mir, w.target.Machine) }, machineCode},
	{"encode", (*worker).encode, encoded},
}

func (w *worker) verify(f form) {
	switch f {
	case sourceIR:
		w.ir.Verify(ir.Reject)
	case ssaIR:
		w.ir.Verify(ir.Broken)
	case legalIR:
		w.ir.Verify(ir.Broken)
		w.legalizer.Verify(&w.ir, w.target.Legal)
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
	case p.leaves == machineCode && verbose&(ShowInstructions|ShowAllocation) != 0:
		heading()
		w.target.Machine.Print(out, &w.mir)
	case p.leaves == encoded && verbose&ShowAssembly != 0 && w.code != nil:
		heading()
		for _, line := range w.code.Listing {
			_, _ = io.WriteString(out, line.Text+"\n")
		}
	}
}
