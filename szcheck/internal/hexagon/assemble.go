package hexagon

import (
	"slices"
	"strings"

	"example.com/sz/szcheck/internal/hexagon/isa"
)

// assemble does to a packet of text what the assembler will: it makes compounds and a duplex, orders the words, and
// pads the end of a loop. Whether the packet fits depends on that. Five instructions do if two make a compound.
func (c *checker) assemble(words []word) []word {
	if len(words) > 1 {
		words = c.makeCompounds(words)
		c.shuffle(words)
		words = c.makeDuplex(words)
	}
	for size(words) < c.leastWords() {
		words = append(words, word{op: c.nop})
	}
	return words
}

// makeCompounds joins all the pairs that it can, but keeps no result that is worse than what it had.
func (c *checker) makeCompounds(words []word) []word {
	rest := c.joinOne(words)
	if rest == nil {
		c.shuffle(words)
		return words
	}
	best := slices.Clone(words)
	fits := c.shuffle(words)
	for ; rest != nil; rest = c.joinOne(rest) {
		words = slices.Clone(rest)
		if c.shuffle(words) {
			best, fits = words, true
		} else if fits {
			words = best
		}
	}
	return words
}

// joinOne returns a copy of words with the first possible compound, or nil.
func (c *checker) joinOne(words []word) []word {
	for j, jump := range words {
		if jump.op.Kind != isa.Jump {
			continue
		}
		for i, other := range words {
			if other.extended || other.members[1] != nil {
				continue
			}
			if name := compoundOf(other.members[0], jump.members[0]); name != "" {
				joined := slices.Clone(words)
				joined[j].op = c.table.Opcode(name)
				joined[j].members[1] = other.members[0]
				return slices.Delete(joined, i, i+1)
			}
		}
	}
	return nil
}

// compoundOf returns the opcode that does the work of m and of a jump, if there is one.
func compoundOf(m, jump *member) string {
	if jump.Name == "J2_jump" {
		switch {
		case m.Name == "A2_tfr" && m.short(0) && m.short(1):
			return "J4_jumpsetr"
		case m.Name == "A2_tfrsi" && m.short(0) && m.fits(1, 6, 0):
			return "J4_jumpseti"
		}
		return ""
	}
	pattern := newJumps[jump.Name]
	p := jump.Operands[0].Register
	if pattern == "" || p != m.Operands[0].Register || p.Number > 1 || !m.short(1) {
		return ""
	}
	test := ""
	switch m.Name {
	case "C2_cmpeq", "C2_cmpgt", "C2_cmpgtu":
		if m.short(2) {
			test = m.Name[3:]
		}
	case "C2_cmpeqi", "C2_cmpgti", "C2_cmpgtui":
		if m.fits(2, 5, 0) {
			test = m.Name[3:]
		} else if m.equals(2, -1) { // An unsigned -1 is extended, and so never comes here.
			test = strings.TrimSuffix(m.Name[3:], "i") + "n1"
		}
	case "S2_tstbit_i":
		if m.equals(2, 0) {
			test = "tstbit0"
		}
	}
	if test == "" {
		return ""
	}
	return "J4_" + test + strings.Replace(pattern, "P", p.Name, 1)
}

// newJumps has the ends of the names of each jump's compounds, with P for the predicate.
var newJumps = map[string]string{
	"J2_jumptnew": "_tP_jump_nt", "J2_jumptnewpt": "_tP_jump_t",
	"J2_jumpfnew": "_fP_jump_nt", "J2_jumpfnewpt": "_fP_jump_t",
}

// short reports whether an operand is among r0 to r7 and r16 to r23, or their pairs.
func (m *member) short(i int) bool {
	r := m.Operands[i].Register
	return r != nil && r.Number&8 == 0
}

func (m *member) names(i int, register string) bool { return m.Operands[i].Register.Name == register }

func (m *member) equals(i int, n int64) bool {
	return !m.Operands[i].Symbolic && m.Operands[i].Number == n
}

// fits reports whether an operand is an unsigned number of so many bits, shifted left.
func (m *member) fits(i, bits, shift int) bool {
	return !m.Operands[i].Symbolic && m.Operands[i].Number&^((1<<bits-1)<<shift) == 0
}

func (m *member) fitsSigned(i, bits, shift int) bool {
	biased := m.Operands[i].Number + 1<<(bits+shift-1)
	return !m.Operands[i].Symbolic && biased&^((1<<bits-1)<<shift) == 0
}
