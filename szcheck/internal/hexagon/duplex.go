package hexagon

import (
	"slices"
	"strconv"

	"example.com/sz/szcheck/internal/hexagon/isa"
)

func (c *checker) duplex(low, high *member, lowSub, highSub *isa.Opcode) word {
	return word{
		op: c.table.Opcode("DuplexIClass0"), members: [2]*member{low, high}, subs: [2]*isa.Opcode{lowSub, highSub},
		extended: high.Extended,
	}
}

// makeDuplex joins the first pair that leaves the packet with slots, trying those farthest apart first.
func (c *checker) makeDuplex(words []word) []word {
	var subs [maxMembers]*isa.Opcode
	for i, w := range words {
		if w.members[1] == nil {
			subs[i] = c.table.Opcode(subInstructionOf(w.members[0]))
		}
	}
	for distance := len(words) - 1; distance > 0; distance-- {
		for k := len(words) - 1; k >= distance; k-- {
			j := k - distance
			if subs[j] == nil || subs[k] == nil {
				continue
			}
			canSwap := !c.inOrder && (!isStore(subs[j]) || !isStore(subs[k]))
			low, high := k, j
			if !c.canPair(&words[low], &words[high], subs[low], subs[high], canSwap) {
				low, high = j, k
				if !canSwap || !c.canPair(&words[low], &words[high], subs[low], subs[high], canSwap) {
					continue
				}
			}
			joined := slices.Clone(words)
			joined[high] = c.duplex(words[low].members[0], words[high].members[0], subs[low], subs[high])
			joined[high].extended = words[high].extended
			joined = slices.Delete(joined, low, low+1)
			if len(joined) == 1 || c.shuffle(joined) {
				return joined
			}
		}
	}
	c.shuffle(words)
	return words
}

func isStore(sub *isa.Opcode) bool { return sub.Group()[0] == 'S' }

func (c *checker) canPair(low, high *word, lowSub, highSub *isa.Opcode, canSwap bool) bool {
	switch {
	case low.extended, outgrows(low.members[0]), outgrows(high.members[0]) && !high.extended:
		return false
	case high.extended && high.op.Name != "A2_addi" && high.op.Name != "A2_tfrsi":
		return false
	case canSwap && lowSub.Group() == highSub.Group() && lowSub.Bits < highSub.Bits:
		return false // Within a group, only one order has an encoding.
	case highSub.Name == "SS2_allocframe", high.op.Kind == isa.Jump:
		return false // These need slot 0.
	}
	return slices.Contains(isa.DuplexGroups[:], [2]string{lowSub.Group(), highSub.Group()})
}

// outgrows reports whether an immediate needs an extender once it is in a sub-instruction.
func outgrows(m *member) bool {
	switch m.Name {
	case "A2_addi":
		return m.Operands[0] == m.Operands[1] && !m.fitsSigned(2, 7, 0)
	case "A2_tfrsi":
		return !m.fits(1, 6, 0) && !m.equals(1, -1)
	}
	return false
}

// A shortening is the sub-instruction for an instruction whose operands pass a test.
type shortening struct {
	sub   string
	takes func(m *member) bool
}

func always(*member) bool        { return true }
func bothShort(m *member) bool   { return m.short(0) && m.short(1) }
func inPlace(m *member) bool     { return m.Operands[0] == m.Operands[1] && m.short(0) }
func setsP0(m *member) bool      { return m.names(0, "p0") && m.short(1) && m.fits(2, 2, 0) }
func returnsOnP0(m *member) bool { return m.names(1, "p0") }
func jumpsOnP0(m *member) bool   { return m.names(0, "p0") && m.names(1, "r31") }
func clearsOnP0(m *member) bool  { return m.short(0) && m.names(1, "p0") && m.equals(2, 0) }

func withOffset(bits, shift int) func(*member) bool {
	return func(m *member) bool { return bothShort(m) && m.fits(2, bits, shift) }
}

func withConstant(n int64) func(*member) bool {
	return func(m *member) bool { return bothShort(m) && m.equals(2, n) }
}

func fromStack(bits, shift int) func(*member) bool {
	return func(m *member) bool { return m.short(0) && m.names(1, "r29") && m.fits(2, bits, shift) }
}

func storing(bits, shift int) func(*member) bool {
	return func(m *member) bool { return m.short(0) && m.fits(1, bits, shift) && m.short(2) }
}

func storingConstant(shift int, n int64) func(*member) bool {
	return func(m *member) bool { return m.short(0) && m.fits(1, 4, shift) && m.equals(2, n) }
}

func combining() []shortening {
	var list []shortening
	for n := range 4 {
		list = append(list, shortening{"SA1_combine" + strconv.Itoa(n) + "i", func(m *member) bool {
			return m.short(0) && m.equals(1, int64(n)) && m.fits(2, 2, 0)
		}})
	}
	return list
}

// shortenings are by the name of the full instruction. The first that takes the operands is the one.
var shortenings = map[string][]shortening{
	"A2_add": {{"SA1_addrx", func(m *member) bool { return inPlace(m) && m.short(2) }}},
	"A2_addi": {
		{"SA1_inc", withConstant(1)},
		{"SA1_dec", withConstant(-1)},
		{"SA1_addsp", fromStack(6, 2)},
		{"SA1_addi", inPlace},
	},
	"A2_andir": {{"SA1_zxtb", withConstant(255)}, {"SA1_and1", withConstant(1)}},
	"A2_tfr":   {{"SA1_tfr", bothShort}},
	"A2_sxtb":  {{"SA1_sxtb", bothShort}},
	"A2_sxth":  {{"SA1_sxth", bothShort}},
	"A2_zxth":  {{"SA1_zxth", bothShort}},
	"A2_tfrsi": {
		{"SA1_setin1", func(m *member) bool { return m.short(0) && m.equals(1, -1) }},
		{"SA1_seti", func(m *member) bool { return m.short(0) }},
	},
	"A2_combineii":  combining(),
	"A4_combineii":  combining(),
	"A4_combineri":  {{"SA1_combinerz", withConstant(0)}},
	"A4_combineir":  {{"SA1_combinezr", func(m *member) bool { return m.short(0) && m.equals(1, 0) && m.short(2) }}},
	"C2_cmpeqi":     {{"SA1_cmpeqi", setsP0}},
	"C2_cmoveit":    {{"SA1_clrt", clearsOnP0}},
	"C2_cmoveif":    {{"SA1_clrf", clearsOnP0}},
	"C2_cmovenewit": {{"SA1_clrtnew", clearsOnP0}},
	"C2_cmovenewif": {{"SA1_clrfnew", clearsOnP0}},

	"L2_loadri_io":  {{"SL2_loadri_sp", fromStack(5, 2)}, {"SL1_loadri_io", withOffset(4, 2)}},
	"L2_loadrub_io": {{"SL1_loadrub_io", withOffset(4, 0)}},
	"L2_loadrb_io":  {{"SL2_loadrb_io", withOffset(3, 0)}},
	"L2_loadrh_io":  {{"SL2_loadrh_io", withOffset(3, 1)}},
	"L2_loadruh_io": {{"SL2_loadruh_io", withOffset(3, 1)}},
	"L2_loadrd_io":  {{"SL2_loadrd_sp", fromStack(5, 3)}},

	"L2_deallocframe":    {{"SL2_deallocframe", always}},
	"L4_return":          {{"SL2_return", always}},
	"L4_return_t":        {{"SL2_return_t", returnsOnP0}},
	"L4_return_f":        {{"SL2_return_f", returnsOnP0}},
	"L4_return_tnew_pnt": {{"SL2_return_tnew", returnsOnP0}},
	"L4_return_fnew_pnt": {{"SL2_return_fnew", returnsOnP0}},
	"J2_jumpr":           {{"SL2_jumpr31", func(m *member) bool { return m.names(0, "r31") }}},
	"J2_jumprt":          {{"SL2_jumpr31_t", jumpsOnP0}},
	"J2_jumprf":          {{"SL2_jumpr31_f", jumpsOnP0}},
	"J2_jumprtnew":       {{"SL2_jumpr31_tnew", jumpsOnP0}},
	"J2_jumprfnew":       {{"SL2_jumpr31_fnew", jumpsOnP0}},

	"S2_storeri_io": {
		{"SS2_storew_sp", func(m *member) bool { return m.names(0, "r29") && m.fits(1, 5, 2) && m.short(2) }},
		{"SS1_storew_io", storing(4, 2)},
	},
	"S2_storerd_io": {
		{"SS2_stored_sp", func(m *member) bool { return m.names(0, "r29") && m.fitsSigned(1, 6, 3) && m.short(2) }},
	},
	"S2_storerb_io":  {{"SS1_storeb_io", storing(4, 0)}},
	"S2_storerh_io":  {{"SS2_storeh_io", storing(3, 1)}},
	"S4_storeiri_io": {{"SS2_storewi0", storingConstant(2, 0)}, {"SS2_storewi1", storingConstant(2, 1)}},
	"S4_storeirb_io": {{"SS2_storebi0", storingConstant(0, 0)}, {"SS2_storebi1", storingConstant(0, 1)}},
	"S2_allocframe":  {{"SS2_allocframe", func(m *member) bool { return m.fits(2, 5, 3) }}},
}

func subInstructionOf(m *member) string {
	for _, s := range shortenings[m.Name] {
		if s.takes(m) {
			return s.sub
		}
	}
	return ""
}
