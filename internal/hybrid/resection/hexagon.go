package resection

// Hexagon's code is packets of words, with no data among them, and a distance counts from the start of its packet. An
// address always has its relocations. A branch within a section has none, and a tail call may be a branch of any
// reach, since the assembler merges a jump with a compare or a copy. The short ones get veneers.

import (
	"encoding/binary"
	"slices"

	"example.com/sz/internal/hybrid/hexcode"
)

var hexagonVeneer = veneer{
	code:      binary.LittleEndian.AppendUint32(nil, hexcode.Jump),
	relocType: uint32(hexcode.B22PCRel),
	shorten: func(code []byte, distance int64) {
		word := binary.LittleEndian.Uint32(code)
		field, _ := hexcode.RelativeField(word)
		binary.LittleEndian.PutUint32(code, field.With(word, uint32(distance/wordSize)))
	},
}

func hexagonForm(relocType uint32) (form, int64) {
	switch t := hexcode.Reloc(relocType); {
	case t == hexcode.PCRel32, slices.Contains(hexcode.PacketRelative, t):
		return relative, 4
	case t >= hexcode.Lo16 && t <= hexcode.Abs32, t == hexcode.Abs32X, t >= hexcode.Abs16X && t <= hexcode.Abs6X:
		return direct, 4
	}
	return unknownForm, 0
}

func isHexagonPadding(code []byte) bool {
	for ; len(code) >= wordSize; code = code[wordSize:] {
		if word := binary.LittleEndian.Uint32(code); !hexcode.IsNop(word) && word != 0 {
			return false
		}
	}
	return len(code) == 0
}

func scanHexagon(l *layout, r *region) bool {
	if r.start%wordSize != 0 || r.end%wordSize != 0 {
		return false
	}
	r.negates = true // nothing here looks for the sign of an index
	reloc := l.firstRelocFrom(r.start)
	packet := r.start
	previous := uint32(hexcode.Nop)
	isFirst := true // of the packet's words that are not nops
	for at := r.start; at < r.end; at += wordSize {
		word := binary.LittleEndian.Uint32(l.Data[at:])
		isRelocated := false
		for ; reloc < len(l.Relocs) && int64(l.Relocs[reloc].Offset) < at+wordSize; reloc++ {
			l.operands[reloc] = hexagonOperand(l.Relocs[reloc].Type, word, at-packet)
			isRelocated = true
		}
		if isFirst && !hexcode.IsNop(word) {
			isFirst = false
			r.ending = continues
			r.lastCallee = -1
		}
		ending, returns := hexagonFlow(word)
		r.ending = max(r.ending, ending)
		r.returns = r.returns || returns
		if field, ok := hexcode.RelativeField(word); ok && !isRelocated {
			k := link{field: at, base: packet, target: packet + field.Distance(previous, word)}
			l.addHexagonLinks(r, k, field, hexcode.IsExtender(previous))
			if ending == calls && !r.holds(k.target) {
				r.lastCallee = k.target
			}
		}
		previous = word
		if hexcode.EndsPacket(word) {
			packet = at + wordSize
			isFirst = true
		}
	}
	return packet == r.end
}

func (l *layout) addHexagonLinks(r *region, k link, field hexcode.Field, isExtended bool) {
	switch {
	case field.Extended == hexcode.B7PCRelX, field.Extended == hexcode.Low6PCRelX:
		k.kind = rigidLink // a loop or an address, of which compilers make none to another function
	case isExtended:
		upper := k
		upper.field -= wordSize
		upper.relocType = uint32(hexcode.B32PCRelX)
		l.addLink(r, upper)
		k.relocType = uint32(field.Extended)
	case field == hexcode.JumpField:
		k.relocType = uint32(field.Plain)
	default:
		k.kind = shortLink
		k.reach = field.Reach()
	}
	l.addLink(r, k)
}

// clearHexagonField zeroes the distance in a word of a far link.
func clearHexagonField(code []byte) {
	word := binary.LittleEndian.Uint32(code)
	field, isBranch := hexcode.RelativeField(word)
	if !isBranch {
		field = hexcode.ExtenderField
	}
	binary.LittleEndian.PutUint32(code, field.With(word, 0))
}

func hexagonOperand(relocType, word uint32, offsetInPacket int64) operand {
	const largestScale = 8
	o := operand{use: computed, scale: 1}
	form, _ := hexagonForm(relocType)
	if form == relative {
		o.bias = -offsetInPacket
	}
	switch class := word >> 28; {
	case hexcode.IsExtender(word), hexcode.Reloc(relocType) == hexcode.Hi16:
		o.use = paged
	case form == relative:
	case hexcode.IsDuplex(word):
		o.mayBeRebased = true
	case word>>25 == 0x24: // a load or a store at an absolute address
		o.use = accessed
	case class == 4, class == 9, class == 10: // one that adds a register
		o.use = indexed
		o.scale = largestScale
	default:
		o.mayBeRebased = true
	}
	return o
}

// hexagonFlow counts a conditional branch as none.
func hexagonFlow(word uint32) (_ flow, returns bool) {
	const linkRegister = 31
	isToRegister := word>>21 == 0x294
	switch {
	case hexcode.IsDuplex(word):
		return duplexFlow(word)
	case word>>25 == hexcode.Call>>25, word>>21 == 0x285: // call, callr
		return calls, false
	case word>>25 == hexcode.Jump>>25, word>>25 == 0x0b, isToRegister: // jump, with or without a copy; jumpr
		return stops, isToRegister && word>>16&31 == linkRegister
	case word&0xffe03c00 == 0x96000000: // dealloc_return
		return stops, true
	}
	return continues, false
}

// duplexFlow looks for a return in the halves of a duplex that are of the group L2, as its class says.
func duplexFlow(word uint32) (_ flow, returns bool) {
	isReturn := func(half uint32) bool { return half&0x1f44 == 0x1f40 } // jumpr r31 or dealloc_return
	class := word>>28&0xe | word>>13&1
	isLowL2 := class == 1 || class == 2 || class == 5
	isHighL2 := class == 2 || class == 9 || class == 13
	if isLowL2 && isReturn(word) || isHighL2 && isReturn(word>>16) {
		return stops, true
	}
	return continues, false
}
