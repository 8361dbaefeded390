package syntax

import (
	"errors"
	"strconv"
	"strings"

	"example.com/sz/sksl/internal/tree"
)

// infix returns an operator and how tightly it binds, or zeros.
func infix(text string) (tree.Op, int) {
	switch text {
	case "||":
		return tree.LogicalOr, 1
	case "^^":
		return tree.LogicalXor, 2
	case "&&":
		return tree.LogicalAnd, 3
	case "|":
		return tree.Or, 4
	case "^":
		return tree.Xor, 5
	case "&":
		return tree.And, 6
	case "==":
		return tree.Equal, 7
	case "!=":
		return tree.NotEqual, 7
	case "<":
		return tree.Less, 8
	case "<=":
		return tree.LessEqual, 8
	case ">":
		return tree.Greater, 8
	case ">=":
		return tree.GreaterEqual, 8
	case "<<":
		return tree.Shl, 9
	case ">>":
		return tree.Shr, 9
	case "+":
		return tree.Add, 10
	case "-":
		return tree.Sub, 10
	case "*":
		return tree.Mul, 11
	case "/":
		return tree.Div, 11
	case "%":
		return tree.Rem, 11
	}
	return tree.None, 0
}

func (p *parser) expression() Expr {
	x := p.assignment()
	for p.is(",") {
		at := Place(p.advance().at)
		x = &Binary{Place: at, Op: tree.Comma, X: x, Y: p.assignment()}
	}
	return x
}

func (p *parser) assignment() Expr {
	p.nest()
	defer p.unnest()
	x := p.binary(1)
	at := Place(p.token.at)
	if p.accept("?") {
		then := p.expression()
		p.expect(":")
		return &Ternary{Place: at, Cond: x, Then: then, Else: p.assignment()}
	}
	// binary has taken the comparisons, so any other operator that ends in = assigns.
	if operator, assigns := strings.CutSuffix(p.token.text, "="); assigns && p.token.kind == punctuation {
		p.advance()
		op, _ := infix(operator)
		return &Binary{Place: at, Op: op, Assign: true, X: x, Y: p.assignment()}
	}
	return x
}

// binary parses operators that bind at least as tightly as least.
func (p *parser) binary(least int) Expr {
	x := p.unary()
	for {
		op, precedence := infix(p.token.text)
		if precedence < least {
			return x
		}
		at := Place(p.advance().at)
		x = &Binary{Place: at, Op: op, X: x, Y: p.binary(precedence + 1)}
	}
}

func (p *parser) unary() Expr {
	var op tree.Op
	switch p.token.text {
	case "+", "++":
		op = tree.Add
	case "--":
		op = tree.Sub
	case "-":
		op = tree.Neg
	case "!":
		op = tree.Not
	case "~":
		op = tree.Complement
	default:
		return p.suffixes(p.primary())
	}
	p.nest()
	defer p.unnest()
	t := p.advance()
	if len(t.text) == 2 {
		return &Increment{Place: Place(t.at), Op: op, X: p.unary()}
	}
	return &Unary{Place: Place(t.at), Op: op, X: p.unary()}
}

func (p *parser) suffixes(x Expr) Expr {
	for {
		at := Place(p.token.at)
		switch {
		case p.is("++") || p.is("--"):
			op, _ := infix(p.advance().text[:1])
			x = &Increment{Place: at, Op: op, X: x, Postfix: true}
		case p.accept("["):
			if p.is("]") {
				p.fail(p.token.at, "expected an index or a size")
			}
			x = &Index{Place: at, X: x, Index: p.expression()}
			p.expect("]")
		case p.accept("("):
			x = &Call{Place: Place(x.Pos()), Func: x, Args: p.arguments()}
		case p.accept("."):
			name := p.name("a field or a swizzle")
			x = &Selector{Place: Place(name.At), X: x, Name: name.Text}
		case p.token.kind == number && p.token.text[0] == '.': // a swizzle that starts with 0 or 1
			x = &Selector{Place: at + 1, X: x, Name: p.advance().text[1:]}
		default:
			return x
		}
	}
}

func (p *parser) arguments() []Expr {
	var args []Expr
	for !p.accept(")") {
		if args != nil && !p.accept(",") {
			p.unexpected("',' or ')'")
		}
		args = append(args, p.assignment())
	}
	return args
}

func (p *parser) primary() Expr {
	at := Place(p.token.at)
	switch {
	case p.token.kind == number:
		return p.number()
	case p.is("("):
		return p.parenthesised()
	case p.accept("true"):
		return &Literal{Place: at, Kind: BoolLiteral, Value: 1}
	case p.accept("false"):
		return &Literal{Place: at, Kind: BoolLiteral}
	}
	name := p.name("an expression")
	return &name
}

func (p *parser) number() Expr {
	t := p.token
	kind, value, err := parseNumber(t.text)
	if errors.Is(err, strconv.ErrRange) {
		p.fail(t.at, "the number %s is too large", t.text)
	}
	if err != nil {
		if strings.HasSuffix(strings.ToLower(t.text), "f") {
			p.fail(t.at, "'%s' is not a number: SkSL has no suffix f", t.text)
		}
		p.fail(t.at, "'%s' is not a number", t.text)
	}
	p.advance()
	return &Literal{Place: Place(t.at), Kind: kind, Value: value}
}

// parseNumber reads a literal as C does. As in Skia, the suffix u changes nothing, and there is no suffix f.
func parseNumber(text string) (LiteralKind, float64, error) {
	if strings.Contains(text, "_") {
		return 0, 0, strconv.ErrSyntax
	}
	base := 10
	switch {
	case strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X"):
		text, base = text[2:], 16
	case strings.ContainsAny(text, ".eE"):
		value, err := strconv.ParseFloat(text, 32)
		return FloatLiteral, value, err
	case text[0] == '0':
		base = 8
	}
	if strings.HasSuffix(text, "u") || strings.HasSuffix(text, "U") {
		text = text[:len(text)-1]
	}
	value, err := strconv.ParseUint(text, base, 32)
	return IntLiteral, float64(value), err
}
