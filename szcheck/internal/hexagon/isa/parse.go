package isa

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/szcheck/internal/expr"
)

// A Form is a way to write an instruction. Forms of one syntax differ in their operands: "r1:0 = #1" and
// "r1:0 = #1000" are two opcodes.
type Form struct {
	Opcode    *Opcode
	Syntax    string
	Versions  VersionSet
	Operands  []Choice
	sources   []string
	arguments []argument
}

// A Choice is what a form takes for an operand: a register of a class, or else an immediate.
type Choice struct {
	Class            *Class
	Low, High, Step  int64
	Symbol, Extended bool
}

func (c *Choice) takes(arg *argument) bool {
	switch {
	case c.Class != nil:
		return slices.Contains(c.Class.Members, arg.Register)
	case arg.forced:
		return c.Extended
	case arg.Symbolic:
		return c.Symbol || arg.derived && c.Low < c.High
	}
	return c.Low <= arg.Number && arg.Number <= c.High && arg.Number%c.Step == 0
}

// The errors of Parse.
var (
	ErrUnknown = errors.New("unknown instruction")
	ErrOperand = errors.New("an operand is not one that the instruction takes")
)

// A Parser reads instructions from text.
type Parser struct{ scanner }

// NewParser returns a parser that looks constants up in symbols.
func (t *Table) NewParser(symbols expr.Symbols) *Parser {
	return &Parser{scanner{table: t, symbols: symbols}}
}

// Parse reads one instruction, preferably as a version has it, and returns the versions that have it.
func (p *Parser) Parse(text string, version Version, in *Inst) (VersionSet, error) {
	if err := p.scan(text); err != nil {
		return 0, fmt.Errorf("%w: %w", ErrUnknown, err)
	}
	forms := p.table.forms()[string(p.shape)]
	if len(forms) == 0 {
		return 0, ErrUnknown
	}
	var versions VersionSet
	for _, form := range forms {
		var given [8]*argument
		if !p.match(form, &given) {
			continue
		}
		p.build(form, &given, in)
		versions |= form.Versions
		if form.Versions.Has(version) {
			break
		}
	}
	if versions == 0 {
		return 0, ErrOperand
	}
	return versions, nil
}

func (p *Parser) match(form *Form, given *[8]*argument) bool {
	for i := range form.arguments {
		want, arg := &form.arguments[i], &p.arguments[i]
		if want.index < 0 {
			if arg.Operand != want.Operand {
				return false
			}
			continue
		}
		earlier := given[want.index]
		if !form.Operands[want.index].takes(arg) || earlier != nil && earlier.Operand != arg.Operand {
			return false
		}
		given[want.index] = arg
	}
	return true
}

func (p *Parser) build(form *Form, given *[8]*argument, in *Inst) {
	op := form.Opcode
	*in = Inst{Opcode: op, Extended: op.Is(AlwaysExtended)}
	for i, source := range form.sources {
		arg := p.table.resolve(source, given)
		if arg.Register == nil && i < len(op.Fields) && op.Fields[i].Signed {
			arg.Number = int64(int32(arg.Number))
		}
		in.Operands[i] = arg.Operand
		if op.Is(Extendable) && i == op.Extent && !strings.Contains(form.Syntax, "iconst") {
			in.Extended = in.Extended || needsExtender(op, &arg)
		}
	}
}

// resolve returns the operand that a form's source describes.
func (t *Table) resolve(source string, given *[8]*argument) argument {
	switch source[0] {
	case '$':
		arg := *given[source[1]-'0']
		if len(source) > 2 {
			arg.Number += number(source[2:], 10)
		}
		return arg
	case '#':
		return argument{Operand: Operand{Value: expr.Value{Number: number(source[1:], 10)}}}
	case '=':
		return argument{Operand: Operand{Register: t.registers[source[1:]]}}
	}
	r := given[source[len(source)-1]-'0'].Register
	switch source[:len(source)-1] {
	case "low":
		r = t.half(r, 0)
	case "high":
		r = t.half(r, 1)
	case "pair":
		r = t.registers["r"+strconv.Itoa(r.Number|1)+":"+strconv.Itoa(r.Number&^1)]
	}
	return argument{Operand: Operand{Register: r}}
}

// half returns the low (0) or high (1) register of a pair. Those of a reversed pair, such as v0:1, are swapped.
func (t *Table) half(pair *Register, which int) *Register {
	return t.registers[pair.Name[:1]+strconv.Itoa(pair.Number^which)]
}

func needsExtender(op *Opcode, arg *argument) bool {
	switch {
	case arg.forced:
		return true
	case op.Fields[op.Extent].Target, arg.limited:
		return false // The assembler extends a far branch only where the packet has room.
	case arg.Symbolic:
		return true
	case op.Is(SignedExtent):
		rest := int32(arg.Number) >> (op.ExtentBits - 1)
		return rest != 0 && rest != -1
	}
	return uint32(arg.Number)>>op.ExtentBits != 0
}
