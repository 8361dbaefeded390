package syntax

import (
	"slices"
	"strconv"
	"strings"

	"example.com/sz/sksl/internal/source"
)

// MaxNesting is how deep statements, brackets and prefix operators may nest, all counted together.
const MaxNesting = 256

// A parser descends recursively. At an error it panics with abandon, which the statement or the declaration around it
// catches, so as to skip to its own end and carry on.
type parser struct {
	lexer
	token   token
	prevEnd source.Pos // of the token before
	depth   int
	skipped bool
}

type abandon struct{}

// Parse returns the declarations in the reporter's file. It leaves out any statement that it cannot parse, and
// then they are not complete.
func Parse(errors *source.Reporter) (declarations []Stmt, complete bool) {
	p := &parser{lexer: lexer{text: errors.File.Text, errors: errors}}
	p.advance()
	p.version()
	for p.token.kind != endOfFile && !errors.Full() {
		if p.accept(";") {
			continue
		}
		if p.is("}") {
			errors.Errorf(p.advance().at, "this '}' closes nothing")
			continue
		}
		if d := p.recovering(p.topLevel); d != nil {
			declarations = append(declarations, d)
		}
	}
	return declarations, !p.skipped && !errors.Full()
}

// version skips the directive by which Skia allows more than GLSL ES 1.0. Here that is always allowed.
func (p *parser) version() {
	words := strings.Fields(p.token.text)
	if p.token.kind != directive || words[0] != "#version" {
		return
	}
	if len(words) != 2 || !slices.Contains([]string{"100", "300"}, words[1]) {
		p.errors.Errorf(p.token.at, "the version must be 100 or 300")
	}
	p.advance()
}

func (p *parser) advance() token {
	t := p.token
	p.prevEnd = t.at + source.Pos(len(t.text))
	p.token = p.next()
	return t
}

func (p *parser) is(text string) bool { return p.token.text == text }

func (p *parser) accept(text string) bool {
	if !p.is(text) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected("'" + text + "'")
	}
}

// semicolon ends a statement. One that is missing at the end of a line is reported there, and costs nothing else.
func (p *parser) semicolon() {
	if p.accept(";") {
		return
	}
	if !p.is("}") && !strings.ContainsAny(p.text[p.prevEnd:p.token.at], "\r\n") {
		p.unexpected("';'")
	}
	p.errors.Errorf(p.prevEnd, "expected ';'")
}

func (p *parser) name(what string) Name {
	if p.token.kind != identifier {
		p.unexpected(what)
	}
	t := p.advance()
	return Name{t.at, t.text}
}

func (p *parser) unexpected(wanted string) {
	t := p.token
	switch {
	case t.kind == endOfFile:
		p.fail(p.prevEnd, "expected %s, but the file ends", wanted)
	case t.kind == stray:
		p.fail(t.at, "invalid character %s", strconv.Quote(t.text))
	case t.kind == directive && strings.HasPrefix(t.text, "#version"):
		p.fail(t.at, "#version must come first")
	case t.kind == directive:
		p.fail(t.at, "SkSL has no preprocessor: use a constant or a function")
	case t.text == "precision":
		p.fail(t.at, "'precision' is a reserved word: SkSL has no default precision to set")
	case strings.HasPrefix(t.text, "sampler") && isReserved(t.text):
		p.fail(t.at, "'%s' is a reserved word: in SkSL an image is a 'uniform shader'", t.text)
	case strings.HasPrefix(t.text, "gl_Frag"):
		p.fail(t.at, "'%s' is a reserved word: in SkSL, main takes the coordinates and returns the colour", t.text)
	case isReserved(t.text):
		p.fail(t.at, "'%s' is a reserved word", t.text)
	}
	p.fail(t.at, "expected %s, but found '%s'", wanted, t.text)
}

func (p *parser) fail(at source.Pos, format string, args ...any) {
	p.errors.Errorf(at, format, args...)
	panic(abandon{})
}

// nest counts a level of recursion, which unnest ends.
func (p *parser) nest() {
	p.depth++
	if p.depth > MaxNesting {
		p.fail(p.token.at, "this is nested more than %d deep", MaxNesting)
	}
}

func (p *parser) unnest() { p.depth-- }

// recovering returns what parse does, or nil after an error.
func (p *parser) recovering(parse func() Stmt) Stmt {
	start, depth := p.token, p.depth
	defer func() {
		switch r := recover(); r {
		case nil:
		case abandon{}:
			p.depth = depth
			p.skipped = true
			p.skipStatement(start)
		default:
			panic(r)
		}
	}()
	return parse()
}

// skipStatement goes back to start, and from there to the end of the statement by its brackets and semicolons alone.
func (p *parser) skipStatement(start token) {
	failedAt := p.token.at
	p.offset = int(start.at)
	p.advance()
	braces, clauses := 0, 0
	for p.token.kind != endOfFile && (braces > 0 || !p.is("}")) {
		t := p.advance()
		switch t.text {
		case "for":
			clauses = 2
		case "{":
			braces++
			clauses = 0
		case "}":
			braces--
		}
		if t.text == ";" && clauses > 0 {
			clauses--
			continue
		}
		ends := t.text == ";" || t.text == "}" || t.kind == directive
		if ends && braces == 0 && t.at >= failedAt && !p.is("else") {
			return
		}
	}
}
