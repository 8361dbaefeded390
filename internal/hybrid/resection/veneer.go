package resection

// The assembler gives a tail call to a near function a displacement of one byte, or in Thumb code of 11 bits,
// which no linker could fill in. To lengthen the jump would move the code after it. So it goes to a veneer
// after its piece:
//
//	g:  ...                    g:  ...
//	    eb e0   jmp f              eb 00            jmp 1f
//	                           1:  e9 00 00 00 00   jmp f
//
// Where the end of the piece is out of reach, the two functions are joined. That moves the end of a
// piece, so the search is repeated.

import (
	"cmp"
	"math"
	"slices"
)

// A veneer is a machine's long jump.
type veneer struct {
	code      []byte
	relocType uint32
	// field and base are as in a link, and count from the veneer's start.
	field, base int64
	// reach is how far forward the short jump goes, and shorten gives it a distance.
	reach   int64
	shorten func(field []byte, distance int64)
}

func (x x86) veneer() *veneer {
	return &veneer{
		code:      []byte{opJmp, 0, 0, 0, 0},
		relocType: x.branchType,
		field:     1,
		base:      5,
		reach:     math.MaxInt8,
		shorten:   func(field []byte, distance int64) { field[0] = byte(distance) },
	}
}

// After maxVeneerRounds, every short jump joins its ends. That keeps the time linear.
const maxVeneerRounds = 8

// formCodePieces forms the pieces of code, with their traps and veneers.
func (o *file) formCodePieces(l *layout) {
	for round := 0; ; round++ {
		l.formPieces()
		for i := range l.pieces {
			// A final call is taken not to return. If it does, the program must not run on in silence.
			p := &l.pieces[i]
			p.hasTrap = p.regions[len(p.regions)-1].ending != stops
		}
		isSettled := true
		for _, k := range l.links {
			p := l.pieceAt(k.field)
			if k.kind != shortLink || p == l.pieceAt(k.target) {
				continue
			}
			if !slices.Contains(p.veneers, k.target) {
				p.veneers = append(p.veneers, k.target)
			}
			reach := cmp.Or(k.reach, o.machine.veneer.reach)
			if o.veneerOffset(p, k.target)-k.base > reach || round >= maxVeneerRounds {
				l.joinAddresses(k.field, k.target)
				isSettled = false
			}
		}
		if isSettled {
			return
		}
	}
}

// veneerOffset returns where a piece's veneer for a target is, as if in the original section.
func (o *file) veneerOffset(p *piece, target int64) int64 {
	offset := p.end + int64(len(o.machine.veneer.code)*slices.Index(p.veneers, target))
	if p.hasTrap {
		offset += int64(len(o.machine.trap))
	}
	return offset
}
