package hexagon

// Macros and repetitions. The statements of a body are recorded as they are, and each expansion puts its values in
// them and splits them again, since a value may hold several.

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"example.com/sz/szcheck/internal/expr"
	"example.com/sz/szcheck/internal/macro"
)

// A few lines can expand without end, so the work on one file is bounded.
const (
	maxNesting    = 100
	maxExpansion  = 1 << 24 // in bytes
	statementCost = 16
)

// expansions is the state of the macros.
type expansions struct {
	macros    map[string]*definition
	recording *body
	nesting   int
	uses      int  // of all macros, for \@
	useLine   int  // of the outermost macro that is being expanded, or 0
	expanded  int  // counts towards maxExpansion
	exiting   bool // .exitm has ended the innermost expansion
}

// A body is what lies between .macro and .endm, or between .rept, .irp or .irpc and .endr.
type body struct {
	opening, arguments string
	line               int
	statements         []recorded
	inner              int // how many bodies of its kind are open inside it
}

type recorded struct {
	text string
	line int
}

type definition struct {
	macro.Signature
	*body
	uses int // for \+
}

// endOf has the directive that ends each kind of body.
var endOf = map[string]string{".macro": ".endm", ".rept": ".endr", ".rep": ".endr", ".irp": ".endr", ".irpc": ".endr"}

// record adds a statement to the open body, or closes that.
func (r *textReader) record(text string) error {
	b := r.recording
	name := strings.ToLower(expr.Name(text))
	if end := endOf[b.opening]; endOf[name] == end {
		b.inner++
	} else if strings.TrimSuffix(name, "acro") == end {
		b.inner--
	}
	if b.inner >= 0 {
		b.statements = append(b.statements, recorded{text, r.line})
		return nil
	}
	r.recording = nil
	r.line = b.line
	if b.opening != ".macro" {
		return r.repeat(b)
	}
	signature, err := macro.Declare(b.arguments)
	r.macros[signature.Name] = &definition{Signature: signature, body: b}
	return err
}

func (r *textReader) repeat(b *body) error {
	text := b.opening + " " + b.arguments
	parameter, list := macro.CutName(b.arguments)
	items := macro.Arguments(list)
	if b.opening == ".irpc" {
		items = strings.Split(strings.Join(items, ""), "")
	}
	count, known := int64(len(items)), true
	if !strings.HasPrefix(b.opening, ".irp") {
		count, known = r.constant(b.arguments)
		items = nil
	}
	if !known {
		r.pass("the count cannot be evaluated, so the repetition is skipped", text)
		return nil
	}
	return r.expand(b, text, count, func(i int64) macro.Values {
		values := macro.Values{"+": strconv.FormatInt(i, 10)}
		if items != nil {
			values[parameter] = items[i]
			values["@"] = strconv.Itoa(r.uses)
		}
		return values
	})
}

// use expands a macro. Its findings get the line of the use.
func (r *textReader) use(d *definition, text string) error {
	values, err := d.Bind(text[len(d.Name):])
	if err != nil {
		r.pass(err.Error(), text)
		return nil
	}
	values["@"] = strconv.Itoa(r.uses)
	values["+"] = strconv.Itoa(d.uses)
	r.uses++
	d.uses++
	outer := r.useLine
	r.useLine = r.line
	defer func() { r.useLine = outer }()
	return r.expand(d.body, text, 1, func(int64) macro.Values { return values })
}

// expand reads a body count times. The text is the statement that asked for that.
func (r *textReader) expand(b *body, text string, count int64, valuesFor func(int64) macro.Values) error {
	if r.nesting == maxNesting {
		r.pass(fmt.Sprintf("macros are nested more than %d deep", maxNesting), text)
		return nil
	}
	line, blocks := r.line, len(r.blocks)
	r.nesting++
	for i := int64(0); i < count && !r.stopsExpanding(); i++ {
		if err := r.expandOnce(b, valuesFor(i)); err != nil {
			return err
		}
	}
	r.nesting--
	r.line = line
	if r.stopsExpanding() {
		r.blocks = r.blocks[:min(blocks, len(r.blocks))]
		r.recording = nil
		r.exiting = false
	}
	if r.expanded > maxExpansion && r.nesting == 0 {
		r.pass("the file's expansions are too long, so the rest of this one is skipped", text)
	}
	return nil
}

func (r *textReader) stopsExpanding() bool { return r.exiting || r.ended || r.expanded > maxExpansion }

func (r *textReader) expandOnce(b *body, values macro.Values) error {
	r.expanded += statementCost
	for _, statement := range b.statements {
		text := values.Replace(statement.text, maxExpansion-r.expanded)
		r.expanded += statementCost + len(text)
		if r.stopsExpanding() {
			break
		}
		if err := r.read(text, cmp.Or(r.useLine, statement.line)); err != nil {
			return err
		}
	}
	return nil
}
