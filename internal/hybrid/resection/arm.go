package resection

// Mapping symbols tell ARM code, Thumb code and data apart, so decoding cannot go astray. A b, bl or blx to
// another function gets its relocation back, against a function's symbol, from which a linker learns the
// instruction set. A narrow b goes to a veneer.
//
// Position-independent code takes an address as the sum of the pc and a literal: see package armcode. Which
// literal goes with which sum depends on the flow of control, so all pairs are tried. A pair that gives a
// function's address gets a relocation if it is in one register, and otherwise joins the two functions.
// Where such a literal has a relocation by section, its target is unknown, and that section stays whole.

import (
	"debug/elf"

	"example.com/sz/internal/hybrid/armcode"
	"example.com/sz/internal/support/elfformat"
)

// armReach is the largest offset of a load, in either direction.
const armReach = 4095

var thumbVeneer = veneer{
	code:      []byte{0, 0xf0, 0, 0xb8}, // b.w
	relocType: uint32(elf.R_ARM_THM_JUMP24),
	base:      4,
	reach:     2046,
	shorten: func(field []byte, distance int64) {
		elfformat.ARMAddendField(uint32(elf.R_ARM_THM_JUMP11)).Immediate.Put(field[:2], distance)
	},
}

func armForm(relocType uint32) (form, int64) {
	switch elf.R_ARM(relocType) {
	case elf.R_ARM_ABS32, elf.R_ARM_TARGET1, elf.R_ARM_PREL31:
		return direct, 4
	case elf.R_ARM_NONE, elf.R_ARM_V4BX, elf.R_ARM_THM_JUMP11, elf.R_ARM_THM_JUMP8:
		return unknownForm, 2
	}
	return unknownForm, 0
}

func isARMNop(set armcode.Set, instruction uint32) bool {
	if set == armcode.Thumb {
		return instruction == 0xbf00 || instruction == 0x46c0 || instruction == 0xf3af8000
	}
	return instruction == 0xe320f000 || instruction == 0xe1a00000
}

func isARMPadding(code []byte) bool {
	for _, set := range []armcode.Set{armcode.ARM, armcode.Thumb} {
		var at int64
		for {
			instruction, size := set.Fetch(code, at)
			if size == 0 || instruction != 0 && !isARMNop(set, instruction) {
				break
			}
			at += size
		}
		if at == int64(len(code)) {
			return true
		}
	}
	return false
}

// armScanner is the state of the scan of one region.
type armScanner struct {
	*layout
	region *region
	// conditional counts the instructions that are left of an IT block.
	conditional int
	// loaded holds the address of each literal that has no relocation, and added each value of the pc.
	loaded, added []inRegister
}

type inRegister struct {
	register uint32
	value    int64
}

func scanARM(l *layout, r *region) bool {
	s := armScanner{layout: l, region: r}
	r.maxOffset = armReach
	for reloc := l.firstRelocFrom(r.start); reloc < l.firstRelocFrom(r.end); reloc++ {
		l.operands[reloc] = operand{use: computed, scale: 1}
	}
	for at := r.start; at < r.end; {
		mark := l.markAt(at)
		if mark.name == dataMark {
			r.keepsAlignment = true
			at = mark.end
			continue
		}
		set := armcode.ARM
		if mark.name == thumbMark {
			set = armcode.Thumb
		}
		instruction, size := set.Fetch(l.Data[:min(r.end, mark.end)], at)
		if size == 0 || mark.name == "" {
			return false
		}
		if !isARMNop(set, instruction) {
			s.decode(set, instruction, span{at, at + size})
		}
		at += size
	}
	s.linkSums()
	return true
}

func (s *armScanner) decode(set armcode.Set, instruction uint32, at span) {
	r := s.region
	var k link
	var isLink bool
	if set == armcode.Thumb {
		r.ending = thumbFlow(instruction)
		k, isLink = thumbLink(instruction, s.Data[at.start:at.end], at.start)
		s.trackIT(instruction)
	} else {
		r.ending = armFlow(instruction)
		k, isLink = armLink(instruction, at.start)
	}
	r.returns = r.returns || r.ending == stops && isARMReturn(set, instruction)
	r.lastCallee = -1
	if isLink && !s.hasRelocs(at) {
		s.addLink(r, k)
		// All but a branch count from the aligned pc.
		r.keepsAlignment = r.keepsAlignment || k.relocType == 0 && set == armcode.Thumb && k.target%wordSize == 0
		if r.ending == calls && !r.holds(k.target) {
			r.lastCallee = k.target
		}
	}
	register, literal, isLoad := set.LoadsLiteral(instruction, at.start)
	if isLoad && !s.hasRelocs(span{literal, literal + 1}) {
		s.loaded = append(s.loaded, inRegister{register, literal})
	}
	if register, ok := set.AddsPC(instruction); ok {
		s.added = append(s.added, inRegister{register, set.PC(at.start)})
	}
}

// trackIT takes back the ending of an instruction that an IT makes conditional.
func (s *armScanner) trackIT(instruction uint32) {
	if s.conditional > 0 {
		s.conditional--
		s.region.ending = continues
	}
	if instruction>>8 == 0xbf {
		for mask := instruction & 15; mask != 0; mask = mask << 1 & 15 {
			s.conditional++
		}
	}
}

// linkSums finds the addresses of other functions among the sums of the pc and a literal.
func (s *armScanner) linkSums() {
	byLiteral := map[int64]int{} // the index in links
	for _, literal := range s.loaded {
		distance, ok := armcode.Word(s.Data, literal.value)
		for _, pc := range s.added {
			target := (pc.value + distance) &^ 1
			if !ok || s.regionAt(target).start != target || s.region.holds(target) {
				continue
			}
			k := link{field: literal.value, base: pc.value, target: target, relocType: uint32(elf.R_ARM_REL32)}
			if pc.register != literal.register {
				k.kind = rigidLink
			}
			if i, isKnown := byLiteral[k.field]; isKnown && s.links[i] == k {
				continue
			} else if isKnown {
				s.links[i].kind, k.kind = rigidLink, rigidLink
			}
			byLiteral[k.field] = len(s.links)
			s.links = append(s.links, k)
		}
	}
}

func isARMReturn(set armcode.Set, instruction uint32) bool {
	if set == armcode.Thumb {
		return instruction == 0x4770 || instruction>>8 == 0xbd || instruction&0xffff8000 == 0xe8bd8000 ||
			instruction == 0xf85dfb04
	}
	return instruction == 0xe12fff1e || instruction&0xffff8000 == 0xe8bd8000 || instruction == 0xe49df004
}

func armFlow(word uint32) flow {
	switch {
	case word>>24 == 0xeb, word>>25 == 0x7d, word&^15 == 0xe12fff30: // bl, blx
		return calls
	case word>>24 == 0xea, word&^15 == 0xe12fff10, word&^15 == 0xe1a0f000: // b, bx, mov pc
		return stops
	case word&0xfe108000 == 0xe8108000, word&0xfc10f000 == 0xe410f000: // ldm and ldr of the pc
		return stops
	case word&0xfff000f0 == 0xe7f000f0: // udf
		return stops
	}
	return continues
}

func thumbFlow(instruction uint32) flow {
	switch {
	case instruction&0xf800c000 == 0xf000c000, instruction&^0x78 == 0x4780: // bl, blx
		return calls
	case instruction&0xf800d000 == 0xf0009000, instruction>>11 == 0x1c: // b
		return stops
	case instruction&^0x78 == 0x4700, instruction&^0x78 == 0x4687, instruction>>8 == 0xbd: // bx, mov pc, pop
		return stops
	case instruction&0xffd08000 == 0xe8908000, instruction&0xff70f000 == 0xf850f000: // ldm and ldr of the pc
		return stops
	case instruction>>8 == 0xde: // udf
		return stops
	}
	return continues
}

func armLink(word uint32, at int64) (link, bool) {
	const set = armcode.ARM
	k := link{field: at, base: set.PC(at), kind: rigidLink}
	isFromPC := word>>16&15 == 15
	switch {
	case word>>25&7 == 5: // b, bl, blx
		k.kind = farLink
		k.target = k.base + bits(word, 0, 24)*wordSize
		k.relocType = uint32(elf.R_ARM_JUMP24)
		if word>>24 == 0xeb || word>>28 == 15 {
			k.relocType = uint32(elf.R_ARM_CALL)
		}
		if word>>24 == 0xfb {
			k.target += 2
		}
	case !isFromPC:
		return k, false
	case word>>25&7 == 2: // ldr, ldrb
		k.target = set.Literal(word, at, int64(word&0xfff))
	case word&0x0e400090 == 0x00400090 && word&0x60 != 0: // ldrh, ldrd and their kin
		k.target = set.Literal(word, at, int64(word>>4&0xf0|word&15))
	case word&0x0f300e00 == 0x0d100a00: // vldr
		k.target = set.Literal(word, at, int64(word&0xff)*wordSize)
	case word&0x0ff00000 == 0x02800000, word&0x0ff00000 == 0x02400000: // adr
		rotation := word >> 8 & 15 * 2
		k.target = set.Literal(word, at, int64(word&0xff>>rotation|word&0xff<<(32-rotation)))
	default:
		return k, false
	}
	return k, true
}

func thumbLink(instruction uint32, code []byte, at int64) (link, bool) {
	const set = armcode.Thumb
	k := link{field: at, base: set.PC(at), kind: rigidLink}
	branch := func(kind linkKind, relocType elf.R_ARM) {
		k.kind = kind
		k.relocType = uint32(relocType)
		k.target = k.base + elfformat.ARMAddendField(k.relocType).Immediate.Get(code)
	}
	aligned := k.base &^ 3
	adrDistance := int64(instruction>>15&0x800 | instruction>>4&0x700 | instruction&0xff)
	switch {
	case instruction&0xf800c000 == 0xf000c000: // bl, blx
		branch(farLink, elfformat.ARMThumbCall)
		if instruction&0x1000 == 0 {
			k.target &^= 3
		}
	case instruction&0xf800d000 == 0xf0009000:
		branch(farLink, elf.R_ARM_THM_JUMP24)
	case instruction&0xf800d000 == 0xf0008000 && instruction>>23&7 != 7:
		branch(rigidLink, elf.R_ARM_THM_JUMP19)
	case instruction>>11 == 0x1c:
		branch(shortLink, elf.R_ARM_THM_JUMP11)
	case instruction>>12 == 0xd && instruction>>9&7 != 7:
		branch(rigidLink, elf.R_ARM_THM_JUMP8)
	case instruction&^0xaff == 0xb100: // cbz, cbnz
		k.relocType = uint32(elf.R_ARM_THM_JUMP6)
		k.target = k.base + int64(instruction>>3&0x40|instruction>>2&0x3e)
	case instruction>>11 == 0x09, instruction>>11 == 0x14: // ldr, adr
		k.target = aligned + int64(instruction&0xff)*wordSize
	case instruction&0xfe1f0000 == 0xf81f0000: // ldr.w and its kin
		k.target = set.Literal(instruction, at, int64(instruction&0xfff))
	case instruction&0xff7f0000 == 0xe95f0000, instruction&0xff3f0e00 == 0xed1f0a00: // ldrd, vldr
		k.target = set.Literal(instruction, at, int64(instruction&0xff)*wordSize)
	case instruction&0xfbff8000 == 0xf20f0000: // adr.w
		k.target = aligned + adrDistance
	case instruction&0xfbff8000 == 0xf2af0000:
		k.target = aligned - adrDistance
	default:
		return k, false
	}
	return k, true
}
