package hexagon

import (
	"fmt"
	"strings"

	"example.com/sz/szcheck/internal/expr"
)

// directives is the state that decides what the statements mean.
type directives struct {
	symbols expr.Symbols
	labels  map[string]bool
	blocks  []block
	ended   bool // by .end
}

// A block is a conditional.
type block struct {
	line     int
	skipping bool
	settled  bool // no later branch of the conditional can be taken
}

func newDirectives() directives {
	return directives{symbols: expr.Symbols{}, labels: map[string]bool{}}
}

func (d *directives) skipping() bool { return len(d.blocks) > 0 && d.blocks[len(d.blocks)-1].skipping }

func (d *directives) constant(text string) (int64, bool) {
	value, rest, err := expr.Parse(text, d.symbols)
	return value.Number, err == nil && rest == "" && !value.Symbolic
}

// pass reports a directive that may give code which is not checked.
func (r *textReader) pass(message, text string) {
	if r.open == 0 {
		r.beginHere()
	}
	r.unchecked(message, strings.Join(strings.Fields(text), " "))
}

func (r *textReader) directive(text string) error {
	name := strings.ToLower(expr.Name(text))
	arguments := strings.TrimSpace(text[len(expr.Name(text)):])
	if isBlock, err := r.conditional(name, arguments, text); isBlock || r.skipping() {
		return err
	}
	first, second, _ := strings.Cut(arguments, ",")
	first = strings.TrimSpace(first)
	switch name {
	case ".set", ".equ", ".equiv":
		r.labels[first] = true
		if n, known := r.constant(second); known {
			r.symbols[first] = n
		} else {
			delete(r.symbols, first)
		}
	case ".attribute":
		if n, known := r.constant(second); known && !r.pinned && (first == "4" || first == "Tag_arch") {
			var err error
			r.version, err = versionNamed(fmt.Sprint("hexagonv", n))
			r.pinned = true
			return err
		}
	case ".macro", ".rept", ".rep", ".irp", ".irpc":
		r.recording = &body{opening: name, arguments: arguments, line: r.line}
	case ".endm", ".endmacro", ".endr", ".exitm":
		if r.nesting == 0 {
			return fmt.Errorf("%s belongs to no block", name)
		}
		r.exiting = true
	case ".purgem":
		delete(r.macros, first)
	case ".altmacro":
		r.pass("this syntax of macros is not known", text)
	case ".end":
		r.ended = true
	case ".err", ".error", ".abort":
		r.pass("the assembler would stop here", text)
	case ".include":
		r.lacksMacros = true
		r.pass("an included file is not read", text)
	case ".word", ".long", ".int", ".4byte", ".byte", ".half", ".hword", ".short", ".2byte", ".quad", ".8byte",
		".fill", ".incbin", ".inst", ".space", ".skip", ".zero", ".ascii", ".asciz", ".string":
		if r.active.current.isCode {
			r.pass("data among the code", text)
		}
	default:
		r.follow(name, arguments)
	}
	return nil
}

// conditional reports whether the directive opens, divides or closes a block.
func (r *textReader) conditional(name, arguments, text string) (bool, error) {
	if test, opens := strings.CutPrefix(name, ".if"); opens {
		b := block{line: r.line, settled: r.skipping()}
		r.branch(&b, test, arguments, text)
		r.blocks = append(r.blocks, b)
		return true, nil
	}
	last := len(r.blocks) - 1
	switch {
	case name != ".else" && name != ".elseif" && name != ".endif":
		return false, nil
	case last < 0:
		return true, fmt.Errorf("%s belongs to no block", name)
	case name == ".else":
		r.branch(&r.blocks[last], "", "1", text)
	case name == ".elseif":
		r.branch(&r.blocks[last], "", arguments, text)
	default:
		r.blocks = r.blocks[:last]
	}
	return true, nil
}

// branch enters a branch of a conditional. The test is what follows ".if" in the directive's name.
func (r *textReader) branch(b *block, test, arguments, text string) {
	b.skipping = true
	if b.settled {
		return
	}
	holds, known := r.evaluate(test, arguments)
	if !known {
		r.pass("the condition cannot be evaluated, so its branches are skipped", text)
		b.settled = true
		return
	}
	b.skipping = !holds
	b.settled = holds
}

func (d *directives) evaluate(test, arguments string) (holds, known bool) {
	switch test {
	case "def", "ndef", "notdef":
		return d.labels[arguments] == (test == "def"), true
	case "b", "nb":
		return (arguments == "") == (test == "b"), true
	case "c", "nc", "eqs", "nes":
		left, right, isPair := strings.Cut(arguments, ",")
		isSame := strings.TrimSpace(left) == strings.TrimSpace(right)
		return isSame == (test[0] != 'n'), isPair && strings.Count(left, `"`)%2 == 0
	}
	n, isConstant := d.constant(arguments)
	holds, isTest := map[string]bool{
		"": n != 0, "ne": n != 0, "eq": n == 0, "gt": n > 0, "ge": n >= 0, "lt": n < 0, "le": n <= 0,
	}[test]
	return holds, isTest && isConstant
}
