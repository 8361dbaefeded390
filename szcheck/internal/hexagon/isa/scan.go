package isa

import (
	"bytes"
	"strings"

	"example.com/sz/szcheck/internal/expr"
)

// An argument is a register or an immediate in an instruction's text.
type argument struct {
	Operand
	forced  bool // written with ##
	derived bool // from symbols, such as their difference, so it may prove to fit any field
	limited bool // the assembler will not extend it, whatever its value
	// In the syntax of a form, index is the N of $N. It is -1 for what is written out, such as the 0 of "!= #0".
	index int8
}

// A scanner splits an instruction into its arguments and its shape, which is the rest of the text without regard
// to case, spaces and commas. The shape of "R0 = Add(r1, #2)" is "R=add (R#)". Forms are scanned in the same way.
type scanner struct {
	table     *Table
	symbols   expr.Symbols
	form      *Form // whose syntax is being scanned, if any
	shape     []byte
	arguments []argument
}

func trimBlanks(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

func wordLength(text string) int {
	for i := range len(text) {
		c := text[i]
		if (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && c != '_' {
			return i
		}
	}
	return len(text)
}

func (s *scanner) scan(text string) error {
	s.shape = s.shape[:0]
	s.arguments = s.arguments[:0]
	for text = trimBlanks(text); text != ""; text = trimBlanks(text) {
		n := wordLength(text)
		switch {
		case text[0] == ',':
			text = text[1:]
		case s.form != nil && (text[0] == '$' || strings.HasPrefix(text, "#$")):
			text = s.placeholder(strings.TrimPrefix(text, "#"))
		case text[0] == '#' || text[0] != ':' && s.expectsTarget():
			rest, err := s.immediate(text)
			if err != nil {
				return err
			}
			text = rest
		case n > 0:
			text = s.word(text, n)
		default:
			s.shape = append(s.shape, text[0])
			text = text[1:]
		}
	}
	return nil
}

func (s *scanner) placeholder(text string) string {
	index := text[1] - '0'
	s.arguments = append(s.arguments, argument{index: int8(index)})
	if s.form.Operands[index].Class != nil {
		s.shape = append(s.shape, 'R')
	} else {
		s.shape = append(s.shape, '#')
	}
	return text[2:]
}

// expectsTarget reports whether an address comes next, which needs no #.
func (s *scanner) expectsTarget() bool {
	if len(s.shape) < len("call ") {
		return false
	}
	for _, before := range [...]string{"jump ", "call ", "jump :t ", "jump :nt ", "loop0 (", "loop1 ("} {
		if string(s.shape[max(0, len(s.shape)-len(before)):]) == before {
			return true
		}
	}
	return false
}

func (s *scanner) immediate(text string) (string, error) {
	arg := argument{index: -1}
	text, arg.forced = strings.CutPrefix(text, "##")
	text = trimBlanks(strings.TrimPrefix(text, "#"))
	half := ""
	if wordLength(text) == 2 && strings.HasPrefix(trimBlanks(text[2:]), "(") {
		half = strings.ToLower(text[:2])
	}
	if half == "hi" || half == "lo" {
		text = text[2:]
	}
	value, rest, err := expr.Parse(text, s.symbols)
	switch {
	case value.Symbolic:
		written := strings.ToLower(text[:len(text)-len(rest)])
		arg.derived = expr.Name(written) != strings.TrimSpace(written)
		arg.limited = strings.Contains(written, "@tprel") || strings.Contains(written, "@dtprel")
	case half == "hi":
		value.Number = value.Number >> 16 & 0xffff
	case half == "lo":
		value.Number &= 0xffff
	}
	arg.Value = value
	s.arguments = append(s.arguments, arg)
	s.shape = append(s.shape, '#')
	return rest, err
}

// word takes a keyword or a register, whose first n bytes are letters and digits.
func (s *scanner) word(text string, n int) string {
	r, rest := s.table.CutRegister(text)
	if r == nil {
		s.shape = append(append(s.shape, strings.ToLower(text[:n])...), ' ')
		return text[n:]
	}
	s.arguments = append(s.arguments, argument{Operand: Operand{Register: r}, index: -1})
	condition, negated := bytes.CutSuffix(s.shape, []byte("!"))
	if string(condition) != "if " || !r.IsPredicate() {
		s.shape = append(s.shape, 'R')
		return rest
	}
	// The parentheses of "if (!p0.new)" may be left out.
	s.shape = append(condition, '(')
	if negated {
		s.shape = append(s.shape, '!')
	}
	s.shape = append(s.shape, 'R')
	if len(rest) >= 4 && strings.EqualFold(rest[:4], ".new") {
		s.shape = append(s.shape, ".new "...)
		rest = rest[4:]
	}
	s.shape = append(s.shape, ')')
	return rest
}

// CutRegister returns the register that starts text, if any, and what follows it.
func (t *Table) CutRegister(text string) (*Register, string) {
	n := wordLength(text)
	r := t.registers[strings.ToLower(text[:n])]
	after, isPair := strings.CutPrefix(trimBlanks(text[n:]), ":")
	if r != nil && isPair {
		after = trimBlanks(after)
		m := wordLength(after)
		if pair := t.registers[strings.ToLower(text[:n]+":"+after[:m])]; pair != nil {
			return pair, after[m:]
		}
	}
	return r, text[n:]
}
