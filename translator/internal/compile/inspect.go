// This file looks at what a pass leaves, for -verify and -verbose.

package compile

import (
	"bytes"

	"example.com/sz/translator/internal/ir"
)

func (w *worker) verify(f form) {
	switch f {
	case sourceIR:
		w.ir.Verify(ir.FailMalformed)
	case ssaIR:
		w.ir.Verify(ir.FailInternal)
	case legalIR:
		w.ir.Verify(ir.FailInternal)
		w.legalizer.Verify(&w.ir, w.legal())
	case allocatedOnePass:
		w.onePass.Check()
	case allocatedGlobal:
		w.global.Check()
	}
}

// dump logs the function after a pass, if the verbosity asks for that form.
func (w *worker) dump(log *bytes.Buffer, p *pass) {
	shows := func(wanted Verbosity) bool { return w.options.Verbose&wanted != 0 }
	heading := "*** " + w.ir.Global().Name + " after " + p.name + "\n"
	switch {
	case p.leaves.isPrintableIR() && shows(ShowInstructions|ShowPredecessors):
		log.WriteString(heading)
		w.ir.Print(log, shows(ShowInstructions), shows(ShowPredecessors))
	case p.leaves.isMachineCode() && shows(ShowInstructions|ShowAllocation):
		log.WriteString(heading)
		w.machine().Print(log, &w.mir)
	case p.leaves == encoded && shows(ShowAssembly) && w.code != nil:
		log.WriteString(heading)
		for _, line := range w.code.Listing {
			log.WriteString(line.Text + "\n")
		}
	}
}
