package elfformat

// scattered is an [Immediate] that is a signed number, whose bits lie in several parts of an instruction.
type scattered struct {
	// shift is the number of low bits that are zero, and are not stored.
	shift uint
	// parts go from the least significant to the most.
	parts []bitRange
}

type bitRange struct{ first, count uint }

func (r bitRange) mask() int64 { return 1<<r.count - 1 }

func (s *scattered) Get(instruction []byte) int64 {
	word := signed(instruction)
	var value int64
	width := s.shift
	for _, part := range s.parts {
		value |= (word >> part.first & part.mask()) << width
		width += part.count
	}
	return value << (64 - width) >> (64 - width)
}

func (s *scattered) Put(instruction []byte, addend int64) {
	word := signed(instruction)
	addend >>= s.shift
	for _, part := range s.parts {
		word = word&^(part.mask()<<part.first) | (addend&part.mask())<<part.first
		addend >>= part.count
	}
	putSigned(instruction, word)
}
