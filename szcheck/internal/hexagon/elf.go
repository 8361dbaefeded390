package hexagon

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"

	"example.com/sz/szcheck/internal/elfcode"
	"example.com/sz/szcheck/internal/finding"
	"example.com/sz/szcheck/internal/hexagon/isa"
)

const (
	wordSize = 4
	// flagsOffset is where e_flags is in a 32-bit header. Its low bits are the version, as hex digits.
	flagsOffset = 36
	versionBits = 0x3ff
	// signature is no instruction. -fsanitize=function puts it before a function, with a hash of the type.
	signature = 0xc105cafe
)

// CheckELF checks an object, an executable or a shared library, which was read from data.
func CheckELF(file *elf.File, data []byte, options finding.Options) (finding.Result, error) {
	if file.Class != elf.ELFCLASS32 || file.Data != elf.ELFDATA2LSB {
		return finding.Result{}, errors.New("a Hexagon file must be 32-bit and little-endian")
	}
	name := options.CPU
	if name == "" {
		name = fmt.Sprintf("hexagonv%x", binary.LittleEndian.Uint32(data[flagsOffset:])&versionBits)
	}
	version, err := versionNamed(name)
	if err != nil {
		return finding.Result{}, err
	}
	spans, err := elfcode.Spans(file)
	if err != nil {
		return finding.Result{}, err
	}
	c := newChecker(version, options)
	for i := range spans {
		c.readSpan(&spans[i])
	}
	c.result.CPU = version.String()
	return c.result, nil
}

func (c *checker) readSpan(span *elfcode.Span) {
	if span.Data {
		c.begin(span.Place(0))
		c.unchecked("a variable among the code", span.Name)
		return
	}
	var words []uint32
	at := 0
	for at+wordSize <= len(span.Code) {
		if span.Gap && binary.LittleEndian.Uint32(span.Code[at:]) == 0 {
			at += wordSize
			continue
		}
		if binary.LittleEndian.Uint32(span.Code[at:]) == signature {
			at += 2 * wordSize
			continue
		}
		c.begin(span.Place(at))
		address := uint32(span.Address) + uint32(at)
		words = words[:0]
		complete := false
		for ; !complete && at+wordSize <= len(span.Code); at += wordSize {
			word := binary.LittleEndian.Uint32(span.Code[at:])
			words = append(words, word)
			complete = isa.EndsPacket(word)
		}
		c.readPacket(words[:min(len(words), maxMembers)], address)
		if !complete {
			c.fail(ruleSize, "the packet runs past the end of "+span.Name, c.members...)
		} else if len(words) > maxWords {
			c.fail(ruleSize, fmt.Sprintf("the packet has %d words, and four is the most", len(words)), c.members...)
		} else {
			c.check()
		}
		// -fsanitize=kcfi puts just a hash there, which may look like any instruction.
		if span.Gap && span.BeforeFunction && at == len(span.Code) && len(words) == 1 && c.failed() {
			c.result.Findings = c.result.Findings[:c.first]
			c.unchecked("data before a function", fmt.Sprintf(".word 0x%08x", words[0]))
		}
	}
	if at < len(span.Code) {
		c.begin(span.Place(at))
		c.unchecked("less than a word of code", fmt.Sprintf("%#x", span.Code[at:]))
	}
}

func (c *checker) readPacket(words []uint32, address uint32) {
	c.encoded = true
	context := isa.Context{Version: c.version, Address: address}
	var extender isa.Inst
	for i, word := range words {
		if isa.EndsLoop(word) && i < len(c.endsLoop) {
			c.endsLoop[i] = true
		} else if isa.EndsLoop(word) {
			c.fail(ruleSuffix, "only a packet's first two words can mark the end of a loop")
		}
		m := c.readWord(word, context)
		switch {
		case m == nil:
			c.unchecked(isa.ErrUnknown.Error(), fmt.Sprintf(".word 0x%08x", word))
		case m.Extended && !m.Is(isa.Extendable|isa.AlwaysExtended):
			c.fail(ruleExtender, "an extender comes before an instruction that cannot use one", m)
		case !m.Extended && m.Is(isa.AlwaysExtended):
			c.fail(ruleExtender, "the instruction needs an extender", m)
		}
		context.Extender = nil
		if m != nil && m.Kind == isa.Extender {
			extender = m.Inst
			context.Extender = &extender
		}
	}
	if context.Extender != nil {
		c.fail(ruleExtender, "an extender ends the packet", c.members...)
	}
}

// readWord adds a word's instructions to the packet. It returns the one that an extender would apply to, or nil if
// the word is unknown.
func (c *checker) readWord(word uint32, context isa.Context) *member {
	m := c.spare()
	if isa.IsDuplex(word) {
		var high isa.Inst
		if !c.table.DecodeDuplex(word, context, &m.Inst, &high) {
			return nil
		}
		c.keep(m)
		m = c.spare()
		m.Inst = high
	} else if !c.table.Decode(word, context, &m.Inst) {
		return nil
	}
	if m.Is(isa.Consumer) {
		c.findNewValue(m)
	}
	if m.Kind != isa.Extender {
		c.checkVersion(m, m.Versions)
		c.keep(m)
	}
	return m
}

// findNewValue names the register of a consumer, whose field says how far back its producer is. For a vector, only
// the instructions of HVX count.
func (c *checker) findNewValue(m *member) {
	if c.partial {
		return
	}
	operand := &m.Operands[m.NewValue]
	distance := operand.Number >> 1
	for i := len(c.members) - 1; i >= 0 && distance > 0; i-- {
		earlier := c.members[i]
		distance -= int64(one(earlier.Is(isa.Vector) || !m.Is(isa.Vector)))
		if distance > 0 {
			continue
		}
		r := c.table.NewValueOf(&earlier.Inst, operand.Number)
		switch {
		case r == nil:
			c.fail(ruleNewValue, "a .new operand refers to an instruction that has no such result", earlier, m)
		case (r.Name[0] == 'v') != m.Is(isa.Vector):
			c.fail(ruleNewValue, "a .new operand mixes a vector with a scalar register", earlier, m)
		default:
			operand.Register = r
		}
		return
	}
	c.fail(ruleNewValue, "a .new operand refers to no instruction of the packet", m)
}
