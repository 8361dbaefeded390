package x86

import "example.com/sz/translator/internal/mir"

// Call frame information (CFI) tells an unwinder, at each instruction, where the saved registers are and
// how to compute the canonical frame address (CFA), which is the caller's stack pointer. Directives are
// collected during emission, and encoded once relaxation has fixed their offsets.

// A cfiDirective takes effect at an offset in the code.
type cfiDirective struct {
	at       uint32
	distance int32
	reg      mir.Reg
	kind     cfiKind
}

type cfiKind uint8

const (
	cfiDefCFA        cfiKind = iota // the CFA is reg plus distance
	cfiOffset                       // reg is saved at distance below the CFA
	cfiRestore                      // reg has the caller's value again
	cfiRememberState                // before an epilogue
	cfiRestoreState                 // after it
)

func (e *emitter) addCFI(kind cfiKind, r mir.Reg, distance int32) {
	e.cfi = append(e.cfi, cfiDirective{at: e.here(), reg: r, distance: distance, kind: kind})
}

func (e *emitter) defCFA(r mir.Reg, distance int32) { e.addCFI(cfiDefCFA, r, distance) }

// adjustCFA notes that rsp is temporarily so many bytes below its place in the function's body.
func (e *emitter) adjustCFA(by int32) {
	if e.frame.base == rsp {
		e.defCFA(rsp, e.frame.incoming+by)
	}
}

// restoreCFI notes that registers have the caller's values again. Only x86-32 needs that: it has no red
// zone, so a signal handler may overwrite the saved copies below the stack pointer.
func (e *emitter) restoreCFI(regs mir.RegSet) {
	if !e.is32 {
		return
	}
	for r := range regs.All {
		e.addCFI(cfiRestore, r, 0)
	}
}

// encodeCFI returns the DWARF call frame program.
func (e *emitter) encodeCFI() []byte {
	e.program.Reset()
	for _, directive := range e.cfi {
		e.program.At(int(e.relaxed(directive.at)))
		switch directive.kind {
		case cfiDefCFA:
			e.program.FrameAt(e.dwarfNumber(directive.reg), directive.distance)
		case cfiOffset:
			e.program.Saved(e.dwarfNumber(directive.reg), byte(directive.distance/e.words(1)))
		case cfiRestore:
			e.program.Restored(e.dwarfNumber(directive.reg))
		case cfiRememberState:
			e.program.Remember()
		case cfiRestoreState:
			e.program.Recall()
		}
	}
	return e.program.Bytes
}
