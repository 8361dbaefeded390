// Package expr evaluates the assembler's expressions, as far as they are constant.
package expr

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Value is a number, or something that only the assembler or the linker will know.
type Value struct {
	Number   int64
	Symbolic bool
}

// Symbols are the constants that .set has defined.
type Symbols map[string]int64

// Parse evaluates the expression that starts text, and returns what follows it.
func Parse(text string, symbols Symbols) (Value, string, error) {
	p := parser{rest: text, symbols: symbols}
	value := p.binary(0)
	return value, p.rest, p.err
}

// Name returns the symbol or number that starts text, with any quotes.
func Name(text string) string {
	if strings.HasPrefix(text, `"`) {
		return text[:strings.IndexByte(text[1:], '"')+2]
	}
	for i := range len(text) {
		c := text[i]
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80
		if !isLetter && (c < '0' || c > '9') && c != '_' && c != '.' && c != '$' && c != '@' {
			return text[:i]
		}
	}
	return text
}

const maxDepth = 200

type parser struct {
	rest    string
	symbols Symbols
	depth   int
	err     error
}

// operators has the GNU assembler's precedence, which is not C's. A longer one comes before its prefix.
var operators = []struct {
	text       string
	precedence int
	apply      func(a, b int64) int64
}{
	{"||", 1, func(a, b int64) int64 { return -truth(a != 0 || b != 0) }},
	{"&&", 2, func(a, b int64) int64 { return -truth(a != 0 && b != 0) }},
	{"<<", 6, func(a, b int64) int64 { return a << uint64(b) }},
	{">>", 6, func(a, b int64) int64 { return a >> uint64(b) }},
	{"==", 3, func(a, b int64) int64 { return truth(a == b) }},
	{"!=", 3, func(a, b int64) int64 { return truth(a != b) }},
	{"<=", 3, func(a, b int64) int64 { return truth(a <= b) }},
	{">=", 3, func(a, b int64) int64 { return truth(a >= b) }},
	{"<", 3, func(a, b int64) int64 { return truth(a < b) }},
	{">", 3, func(a, b int64) int64 { return truth(a > b) }},
	{"+", 4, func(a, b int64) int64 { return a + b }},
	{"-", 4, func(a, b int64) int64 { return a - b }},
	{"|", 5, func(a, b int64) int64 { return a | b }},
	{"^", 5, func(a, b int64) int64 { return a ^ b }},
	{"&", 5, func(a, b int64) int64 { return a & b }},
	{"*", 6, func(a, b int64) int64 { return a * b }},
	{"/", 6, func(a, b int64) int64 { return a / b }},
	{"%", 6, func(a, b int64) int64 { return a % b }},
}

// truth is the value of a comparison.
func truth(holds bool) int64 {
	if holds {
		return -1
	}
	return 0
}

func (p *parser) fail(err error) Value {
	if p.err == nil {
		p.err = err
	}
	p.rest = ""
	return Value{Symbolic: true}
}

func (p *parser) binary(above int) Value {
	left := p.unary()
	for {
		i := p.operator()
		if i < 0 || operators[i].precedence <= above {
			return left
		}
		op := &operators[i]
		p.rest = p.rest[len(op.text):]
		right := p.binary(op.precedence)
		switch {
		case left.Symbolic || right.Symbolic:
			left = Value{Symbolic: true}
		case right.Number == 0 && (op.text == "/" || op.text == "%"):
			return p.fail(errors.New("division by zero"))
		default:
			left.Number = op.apply(left.Number, right.Number)
		}
	}
}

// operator returns the index of the next operator, or -1. One before a # is the instruction's, as in r0<<#2+##x.
func (p *parser) operator() int {
	p.rest = strings.TrimLeft(p.rest, " \t")
	if p.rest == "" || p.rest[0] == ')' || p.rest[0] == ',' {
		return -1
	}
	for i := range operators {
		after, ok := strings.CutPrefix(p.rest, operators[i].text)
		if ok && !strings.HasPrefix(strings.TrimLeft(after, " \t"), "#") {
			return i
		}
	}
	return -1
}

func (p *parser) unary() Value {
	p.rest = strings.TrimLeft(p.rest, " \t")
	if p.rest == "" {
		return p.fail(errors.New("an operand is missing"))
	}
	first := p.rest[0]
	if !strings.Contains("(+-~!", p.rest[:1]) {
		return p.atom()
	}
	if p.depth == maxDepth {
		return p.fail(errors.New("the expression is nested too deeply"))
	}
	p.rest = p.rest[1:]
	p.depth++
	defer func() { p.depth-- }()
	if first == '(' {
		value := p.binary(0)
		if !strings.HasPrefix(p.rest, ")") {
			return p.fail(errors.New("a ) is missing"))
		}
		p.rest = p.rest[1:]
		return value
	}
	value := p.unary()
	switch first {
	case '-':
		value.Number = -value.Number
	case '~':
		value.Number = ^value.Number
	case '!':
		value.Number = -truth(value.Number == 0)
	}
	return value
}

func (p *parser) atom() Value {
	if p.rest[0] == '\'' {
		char, _, rest, err := strconv.UnquoteChar(p.rest[1:], '\'')
		if err != nil || !strings.HasPrefix(rest, "'") {
			return p.fail(errors.New("a character is not closed"))
		}
		p.rest = rest[1:]
		return Value{Number: int64(char)}
	}
	name := Name(p.rest)
	if name == "" {
		return p.fail(fmt.Errorf("%q cannot start an expression", p.rest[:1]))
	}
	p.rest = p.rest[len(name):]
	if name[0] < '0' || name[0] > '9' {
		number, known := p.symbols[name]
		return Value{Number: number, Symbolic: !known}
	}
	if suffix := strings.TrimLeft(name, "0123456789"); suffix == "f" || suffix == "b" {
		return Value{Symbolic: true} // a local label
	}
	number, err := strconv.ParseUint(strings.TrimRight(name, "uUlL"), 0, 64)
	if err != nil {
		return p.fail(fmt.Errorf("%s is not a number", name))
	}
	return Value{Number: int64(number)}
}
