package szcheck

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/szcheck/internal/hexagon/isa"
)

// A generator makes random packets. Instructions picked evenly would seldom meet in a register, a compound or a
// duplex, so it favours a few registers and small numbers, and often supplies what a .new operand needs.
type generator struct {
	*rand.Rand
	version isa.Version
	forms   []*isa.Form
	byKind  [][]*isa.Form
	common  []*isa.Form // those that pair up
}

var pairingPrefixes = []string{
	"A2_add", "A2_andir", "A2_tfr", "A2_sxt", "A2_zxth", "A2_combineii", "A4_combine", "C2_cmp", "C2_cmove", "J2_jump",
	"S2_tstbit_i", "S2_allocframe", "L2_deallocframe", "L4_return", "S4_storeir",
}

func newGenerator(seed uint64, version isa.Version) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(version))), version: version}
	kinds := map[isa.Kind][]*isa.Form{}
	for _, form := range isa.Get().Forms() {
		op := form.Opcode
		// llvm-mc cannot make a section for a constant without an object to put it in.
		if op.Kind == isa.Extender || strings.Contains(form.Syntax, "CONST") {
			continue
		}
		if !form.Versions.Has(version) && g.IntN(20) > 0 {
			continue
		}
		g.forms = append(g.forms, form)
		kinds[op.Kind] = append(kinds[op.Kind], form)
		isPlainAccess := strings.HasSuffix(op.Name, "_io") && !op.Is(isa.Predicated) && op.Kind != isa.MemOp
		hasPrefix := func(prefix string) bool { return strings.HasPrefix(op.Name, prefix) }
		if isPlainAccess || op.Kind != isa.XType && slices.ContainsFunc(pairingPrefixes, hasPrefix) {
			g.common = append(g.common, form)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		g.byKind = append(g.byKind, kinds[kind])
	}
	return g
}

func pick[T any](g *generator, list ...T) T { return list[g.IntN(len(list))] }

func (g *generator) register(class *isa.Class) string {
	r := pick(g, class.Members...)
	for try := g.IntN(12); try > 0 && r.Number > 7 && r.Name != "r29" && r.Name != "r31"; try-- {
		r = pick(g, class.Members...)
	}
	if r.IsPredicate() && g.IntN(2) == 0 {
		return "p0"
	}
	if r.Name == "vtmp" {
		return "v0"
	}
	return r.Name
}

func (g *generator) immediate(choice isa.Choice, isTarget bool) string {
	switch {
	case isTarget && choice.Extended && g.IntN(8) == 0:
		return "##far"
	case isTarget:
		return "far"
	case choice.Extended && (choice.Low > choice.High || g.IntN(12) == 0):
		return pick(g, "#8", "#100000")
	case choice.Symbol && choice.Extended && g.IntN(20) == 0:
		return "far"
	}
	for {
		edge := int64(1) << g.IntN(17)
		low, high := max(choice.Low, -edge), min(choice.High, edge)
		n := pick(g, 0, 0, 1, -1, 4, 8, 255, edge, edge-1, -edge, -edge-1, low, high)
		if choice.Low <= n && n <= choice.High && n%choice.Step == 0 || g.IntN(500) == 0 {
			return strconv.FormatInt(n, 10)
		}
	}
}

// instruction returns a form's text, and any instruction that would feed it.
func (g *generator) instruction(form *isa.Form) []string {
	text := form.Syntax
	var feeders []string
	for i, choice := range form.Operands {
		name := "$" + strconv.Itoa(i)
		switch {
		case !strings.Contains(text, name):
		case choice.Class == nil:
			text = strings.ReplaceAll(text, name, g.immediate(choice, !strings.Contains(text, "#"+name)))
		default:
			r := g.register(choice.Class)
			isFed := strings.Contains(text, name+".new") || strings.Contains(text, name+".cur") ||
				strings.Contains(text, name+".tmp")
			if isFed && g.IntN(6) > 0 {
				feeders = append(feeders, g.partner(r, choice.Class, strings.Contains(text, name+".new")))
			}
			text = strings.ReplaceAll(text, name, r)
		}
	}
	if strings.HasPrefix(text, "vmem") && form.Opcode.Is(isa.Consumer) && g.IntN(10) == 0 {
		store, _, _ := strings.Cut(text, "=")
		return []string{"vtmp.h = vgather(r0,m0,v1.h).h", store + "= vtmp.new"}
	}
	return append(feeders, text)
}

// partner returns an instruction that writes a register, or else one that reads it.
func (g *generator) partner(r string, class *isa.Class, writes bool) string {
	for {
		form := pick(g, pick(g, g.forms, g.common)...)
		i := g.IntN(3)
		if i >= len(form.Operands) || form.Operands[i].Class != class || form.Opcode.Is(isa.Consumer) {
			continue
		}
		if (i < form.Opcode.Results) == writes {
			fixed := *form
			fixed.Syntax = strings.ReplaceAll(form.Syntax, "$"+strconv.Itoa(i), r)
			return strings.Join(g.instruction(&fixed), "; ")
		}
	}
}

// compound returns two instructions that often make one word.
func (g *generator) compound() []string {
	r := func() string { return "r" + strconv.Itoa(pick(g, 0, 1, 2, 3, 4, 5, 6, 16, 23, 8)) }
	source := pick(g, r(), r(), "#0", "#-1", "#31", "#32", "#63", "#64")
	if g.IntN(3) == 0 {
		return []string{r() + " = " + source, "jump far"}
	}
	p := pick(g, "p0", "p0", "p1", "p2")
	test := pick(g, "cmp.eq", "cmp.gt", "cmp.gtu", "tstbit")
	return []string{
		fmt.Sprintf("%s = %s(%s,%s)", p, test, r(), source),
		fmt.Sprintf("if (%s%s.new) jump:%s %s",
			pick(g, "", "!"), p, pick(g, "t", "nt"), pick(g, "far", "far", "##far")),
	}
}

// text returns a packet on one line.
func (g *generator) text() string {
	var list []string
	style := g.IntN(4)
	for size := pick(g, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5); len(list) < size; {
		switch from := pick(g, style, style, g.IntN(4)); {
		case g.IntN(25) == 0:
			list = append(list, g.compound()...)
		case from == 0:
			list = append(list, g.instruction(pick(g, g.forms...))...)
		case from == 1:
			list = append(list, g.instruction(pick(g, pick(g, g.byKind...)...))...)
		default:
			list = append(list, g.instruction(pick(g, g.common...))...)
		}
	}
	g.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	suffix := ""
	if g.IntN(6) == 0 {
		suffix = pick(g, ":endloop0", ":endloop1", ":endloop01", ":mem_noshuf")
	}
	return "{ " + strings.Join(list, "; ") + " }" + suffix
}

// encoded returns the words of a packet.
func (g *generator) encoded() []uint32 {
	var words []uint32
	for size := pick(g, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5); len(words) < size; {
		op := pick(g, isa.Get().Opcodes...)
		if g.IntN(2) == 0 {
			op = pick(g, pick(g, g.common, pick(g, g.byKind...))...).Opcode
		}
		if op.Kind == isa.Sub || op.Kind == isa.Duplex || !op.Versions.Has(g.version) {
			continue
		}
		// The disassembler crashes on the first, and has the second only from v65.
		if op.Name == "Y4_crswap10" || strings.Contains(op.Name, "_rtt") && g.version < isa.V65 {
			continue
		}
		if op.Is(isa.AlwaysExtended) || op.Is(isa.Extendable) && g.IntN(8) == 0 || g.IntN(200) == 0 {
			words = append(words, g.word(isa.Get().Opcode("A4_ext"))|0x4000)
		}
		words = append(words, g.word(op)|0x4000)
	}
	for i := range min(len(words)-1, 2) {
		if g.IntN(12) == 0 {
			words[i] ^= 0xc000
		}
	}
	last := &words[len(words)-1]
	*last |= 0xc000
	if g.IntN(4) == 0 {
		class := g.Uint32N(uint32(len(isa.DuplexGroups)))
		*last = class>>1<<29 | class&1<<13 | g.sub(isa.DuplexGroups[class][0]) | g.sub(isa.DuplexGroups[class][1])<<16
	}
	return words
}

func (g *generator) word(op *isa.Opcode) uint32 {
	return op.Bits | g.Uint32()&pick(g, g.Uint32(), ^uint32(0))&^op.Mask&^0xc000
}

func (g *generator) sub(group string) uint32 {
	for {
		if op := pick(g, isa.Get().Opcodes...); op.Kind == isa.Sub && op.Group() == group {
			return g.word(op)
		}
	}
}
