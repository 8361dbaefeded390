package isa

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// The parse bits of a word.
const (
	parseBits   = 0xc000
	parseEnd    = 0xc000
	parseLoop   = 0x8000
	parseDuplex = 0
)

// EndsPacket reports whether a word is its packet's last.
func EndsPacket(word uint32) bool { return word&parseBits == parseEnd || IsDuplex(word) }

// EndsLoop reports whether a packet ends loop 0, if this is its first word, or loop 1, if its second.
func EndsLoop(word uint32) bool { return word&parseBits == parseLoop }

// IsDuplex reports whether a word holds two sub-instructions.
func IsDuplex(word uint32) bool { return word&parseBits == parseDuplex }

// DuplexGroups has the groups of the low and the high sub-instruction, for each class of duplex.
var DuplexGroups = [15][2]string{
	{"L1", "L1"}, {"L2", "L1"}, {"L2", "L2"}, {"A1", "A1"}, {"L1", "A1"}, {"L2", "A1"}, {"S1", "A1"}, {"S2", "A1"},
	{"S1", "L1"}, {"S1", "L2"}, {"S1", "S1"}, {"S2", "S1"}, {"S2", "L1"}, {"S2", "L2"}, {"S2", "S2"},
}

// Group returns a sub-instruction's group.
func (op *Opcode) Group() string { return op.Name[1:3] }

// A decoder lists the opcodes to try, those with the most fixed bits first.
type decoder struct {
	byTop   [1 << topBits][]*Opcode
	byGroup map[string][]*Opcode
}

const topBits = 11

func (t *Table) newDecoder() *decoder {
	d := &decoder{byGroup: map[string][]*Opcode{}}
	sorted := slices.Clone(t.Opcodes)
	slices.SortStableFunc(sorted, func(a, b *Opcode) int {
		return cmp.Compare(bits.OnesCount32(b.Mask), bits.OnesCount32(a.Mask))
	})
	for _, op := range sorted {
		if op.Kind == Sub {
			d.byGroup[op.Group()] = append(d.byGroup[op.Group()], op)
		}
		if op.Kind == Sub || op.Kind == Duplex {
			continue
		}
		free := ^op.Mask >> (32 - topBits)
		for subset := free; ; subset = (subset - 1) & free {
			top := op.Bits>>(32-topBits) | subset
			d.byTop[top] = append(d.byTop[top], op)
			if subset == 0 {
				break
			}
		}
	}
	return d
}

// A Context is what decoding needs to know besides the word.
type Context struct {
	Version  Version
	Address  uint32 // of the packet
	Extender *Inst  // that comes just before
}

// Decode reads a word that is no duplex. The operand of a Consumer gets no register, but its field as a number.
func (t *Table) Decode(word uint32, c Context, in *Inst) bool {
	return decode(t.decoder().byTop[word>>(32-topBits)], word, c, in)
}

// DecodeDuplex reads both sub-instructions. An extender belongs to the high one.
func (t *Table) DecodeDuplex(word uint32, c Context, low, high *Inst) bool {
	class := word>>28&0xe | word>>13&1
	if int(class) >= len(DuplexGroups) {
		return false
	}
	groups := t.decoder().byGroup
	return decode(groups[DuplexGroups[class][1]], word>>16&0x1fff, c, high) &&
		decode(groups[DuplexGroups[class][0]], word&0x1fff, Context{Version: c.Version}, low)
}

func decode(candidates []*Opcode, word uint32, c Context, in *Inst) bool {
	var best *Opcode
	bestRank := -1
	for _, op := range candidates {
		if word&op.Mask != op.Bits {
			continue
		}
		// An absolute address and an offset from gp differ only in the extender.
		rank := 0
		if op.Is(AlwaysExtended) == (c.Extender != nil) {
			rank++
		}
		if op.Versions.Has(c.Version) {
			rank += 2
		}
		if rank > bestRank {
			best, bestRank = op, rank
		}
	}
	if best == nil {
		return false
	}
	*in = Inst{Opcode: best, Extended: c.Extender != nil}
	for i, field := range best.Fields {
		value := extract(word, field.Mask)
		switch {
		case best.Is(Consumer) && i == best.NewValue:
			in.Operands[i].Number = int64(value)
		case field.Class != nil:
			in.Operands[i].Register = field.Class.byField[value]
			if in.Operands[i].Register == nil {
				return false
			}
		default:
			in.Operands[i].Number = in.immediate(i, value, c)
		}
	}
	return true
}

func extract(word, mask uint32) uint32 {
	var value uint32
	for bit := 0; mask != 0; bit++ {
		value |= word >> bits.TrailingZeros32(mask) & 1 << bit
		mask &= mask - 1
	}
	return value
}

func (in *Inst) immediate(i int, value uint32, c Context) int64 {
	field := in.Fields[i]
	unused := 32 - bits.OnesCount32(field.Mask)
	switch {
	case field.Mask == 0:
		return -1 // as in cmp.eq(r0,#-1), which has an opcode of its own
	case in.extends(i):
		value = uint32(c.Extender.Operands[0].Number) | value&63
	case field.Signed:
		value = uint32(int32(value<<unused)>>unused) << field.Shift
	default:
		value <<= field.Shift
	}
	if field.Target {
		return int64(value + c.Address)
	}
	if field.Signed {
		return int64(int32(value))
	}
	return int64(value)
}

func (in *Inst) extends(operand int) bool {
	return in.Extended && in.Is(Extendable|AlwaysExtended) && operand == in.Extent
}

// NewValueOf returns the result of a producer that a consumer's field selects, or nil.
func (t *Table) NewValueOf(producer *Inst, field int64) *Register {
	odd := int(field & 1)
	switch {
	case producer.Kind == Gather:
		return t.registers["vtmp"]
	case producer.Is(Producer2) && odd == 0:
		return producer.Operands[producer.NewValue2].Register
	case !producer.Is(Producer):
		return nil
	}
	r := producer.Operands[producer.NewValue].Register
	if r != nil && r.Name[0] == 'v' && len(r.Parts) == 2 {
		return t.half(r, odd)
	}
	if odd == 1 && !producer.Is(Producer2) {
		return nil
	}
	return r
}

// String returns the instruction as the assembler takes it. A new value without a producer shows as ?.
func (in *Inst) String() string {
	text := in.Syntax
	for i, field := range in.Fields {
		operand := in.Operands[i]
		shown := strconv.FormatInt(operand.Number, 10)
		switch {
		case operand.Register != nil:
			shown = operand.Register.Name
		case field.Class != nil:
			shown = "?"
		case field.Target && in.extends(i):
			shown = "##0x" + strconv.FormatInt(operand.Number, 16)
		case field.Target:
			shown = "0x" + strconv.FormatInt(operand.Number, 16)
		case in.extends(i):
			shown = "#" + shown
		}
		text = strings.ReplaceAll(text, "$"+strconv.Itoa(i), shown)
	}
	return text
}
