package codebuf

import (
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/unwind"
)

// Call frame information tells an unwinder, at each instruction, where the saved registers are and how to compute
// the canonical frame address (CFA), which is the caller's stack pointer. Its rows, and the calls that have
// landing pads, are collected during emission, and encoded once relaxation has fixed their offsets.

type unwinder struct {
	convention unwind.Convention
	rows       []row
	program    unwind.Program
	// callStart is the offset of the latest call. callCount counts the calls since the last one with a landing pad.
	callStart, callCount uint32
	// siteEnd is the offset after the latest call that has a landing pad.
	siteEnd uint32
}

// A row takes effect at an offset in the code.
type row struct {
	at       uint32
	distance int32
	register uint16
	rule     Rule
}

// A Rule is what a row of call frame information changes.
type Rule uint8

// The rules, for a register and a distance.
const (
	DefCFA        Rule = iota // the CFA is the register plus the distance
	Saved                     // the register is saved at the distance below the CFA
	Restored                  // the register has the caller's value again
	RememberState             // before an epilogue
	RestoreState              // after it
	ToggleSigning             // the return address has just been signed, or authenticated
)

// AddRow adds a rule that holds from here on. The register has its DWARF number.
func (b *Buffer) AddRow(rule Rule, register uint16, distance int32) {
	b.rows = append(b.rows, row{at: b.Here(), register: register, distance: distance, rule: rule})
}

// Settled is the offset before which no instruction may move, since a table or a reference has recorded its place.
func (b *Buffer) Settled() uint32 {
	offset := b.siteEnd
	if n := len(b.rows); n > 0 {
		offset = max(offset, b.rows[n-1].at)
	}
	if n := len(b.fragments); n > 0 {
		offset = max(offset, b.fragments[n-1].at+b.fragments[n-1].maxLength)
	}
	return offset
}

// encodeRows returns the DWARF call frame program.
func (b *Buffer) encodeRows() []byte {
	p := &b.program
	p.Reset()
	for _, r := range b.rows {
		p.At(int(b.relaxed(r.at)))
		switch r.rule {
		case DefCFA:
			p.FrameAt(byte(r.register), r.distance)
		case Saved:
			p.Saved(r.register, uint32(r.distance)/uint32(b.convention.WordBytes))
		case Restored:
			p.Restored(r.register)
		case RememberState:
			p.Remember()
		case RestoreState:
			p.Recall()
		case ToggleSigning:
			p.ToggleSigning()
		}
	}
	return p.Bytes
}

// StartCall notes the start of an instruction that may unwind.
func (b *Buffer) StartCall() {
	b.callStart = b.Here()
	b.callCount++
}

// AddCallSite enters the latest call in the exception table. in is the instruction after it, which Unwinds.
func (b *Buffer) AddCallSite(handlers *unwind.Exceptions, in *mir.Inst) {
	site := unwind.CallSite{
		Start:   b.callStart,
		End:     b.Here(),
		Action:  in.Action(),
		Adjoins: b.callCount == 1,
	}
	site.SetPadLabel(in.Label()) // finishCallSites makes it an offset
	handlers.AddSite(site)
	b.callCount, b.siteEnd = 0, site.End
}

func (b *Buffer) finishCallSites(handlers *unwind.Exceptions) {
	for i := range handlers.Sites {
		site := &handlers.Sites[i]
		site.Start = b.relaxed(site.Start)
		site.End = b.relaxed(site.End)
		site.SetPadOffset(b.Labels[site.PadLabel()])
	}
	if len(handlers.Sites) > 0 {
		b.Exceptions = handlers
	}
}
