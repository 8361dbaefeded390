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
	// inCode is whether the section is executable, then whether the previous one is.
	inCode [2]bool
	pushed [][2]bool
}

// A block is a conditional, a repetition or the body of a macro.
type block struct {
	end      string
	line     int
	skipping bool
	settled  bool // no later branch of the conditional can be taken
}

func newDirectives() directives {
	return directives{symbols: expr.Symbols{}, labels: map[string]bool{}, inCode: [2]bool{true, true}}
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
	if isBlock, err := r.blockDirective(name, arguments, text); isBlock || r.skipping() {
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
	case ".include":
		r.pass("an included file is not read", text)
	case ".word", ".long", ".int", ".4byte", ".byte", ".half", ".hword", ".short", ".2byte", ".quad", ".8byte",
		".fill", ".incbin", ".inst", ".space", ".skip", ".zero", ".ascii", ".asciz", ".string":
		if r.inCode[0] {
			r.pass("data among the code", text)
		}
	default:
		r.sectionDirective(name, strings.Trim(first, `"`), second)
	}
	return nil
}

func (d *directives) sectionDirective(name, section, rest string) {
	switch name {
	case ".text", ".data", ".bss", ".rodata":
		d.inCode = [2]bool{name == ".text", d.inCode[0]}
	case ".section", ".pushsection":
		if name == ".pushsection" {
			d.pushed = append(d.pushed, d.inCode)
		}
		flags, _, _ := strings.Cut(rest, ",")
		isCode := strings.HasPrefix(section+".", ".text.") || section == ".init" || section == ".fini"
		d.inCode = [2]bool{isCode || strings.Contains(flags, "x"), d.inCode[0]}
	case ".previous":
		d.inCode[0], d.inCode[1] = d.inCode[1], d.inCode[0]
	case ".popsection":
		if n := len(d.pushed); n > 0 {
			d.inCode = d.pushed[n-1]
			d.pushed = d.pushed[:n-1]
		}
	}
}

// blockDirective reports whether the directive opens, divides or closes a block.
func (r *textReader) blockDirective(name, arguments, text string) (bool, error) {
	b := block{line: r.line, skipping: r.skipping(), settled: r.skipping()}
	switch {
	case strings.HasPrefix(name, ".if"):
		b.end = ".endif"
		r.branch(&b, name[len(".if"):], arguments, text)
	case name == ".macro": // A use of it is an unknown instruction.
		b.end = ".endm"
		b.skipping = true
	case name == ".rept", name == ".irp", name == ".irpc":
		b.end = ".endr"
		count, known := r.constant(arguments)
		// Whole packets need checking only once.
		repeatsPackets := name == ".rept" && known && r.open == 0
		if !b.skipping && !repeatsPackets {
			r.pass("a repetition is not expanded", text)
		}
		b.skipping = b.skipping || !repeatsPackets || count == 0
	case name == ".else", name == ".elseif", name == ".endif", name == ".endm", name == ".endmacro", name == ".endr":
		return true, r.continueBlock(name, arguments, text)
	default:
		return false, nil
	}
	r.blocks = append(r.blocks, b)
	return true, nil
}

func (r *textReader) continueBlock(name, arguments, text string) error {
	end := strings.TrimSuffix(name, "acro")
	if strings.HasPrefix(name, ".else") {
		end = ".endif"
	}
	last := len(r.blocks) - 1
	if last < 0 || r.blocks[last].end != end {
		return fmt.Errorf("%s belongs to no block", name)
	}
	switch name {
	case ".else":
		r.branch(&r.blocks[last], "", "1", text)
	case ".elseif":
		r.branch(&r.blocks[last], "", arguments, text)
	default:
		r.blocks = r.blocks[:last]
	}
	return nil
}

// branch enters a branch of a conditional. The test is what follows ".if" in the directive's name.
func (r *textReader) branch(b *block, test, arguments, text string) {
	b.skipping = true
	if b.settled {
		return
	}
	n, known := r.constant(arguments)
	defined := r.labels[arguments]
	holds, isTest := map[string]bool{
		"": n != 0, "ne": n != 0, "eq": n == 0, "gt": n > 0, "ge": n >= 0, "lt": n < 0, "le": n <= 0,
		"def": defined, "ndef": !defined, "notdef": !defined,
	}[test]
	if !isTest || !known && !strings.HasSuffix(test, "def") {
		r.pass("the condition cannot be evaluated, so its branches are skipped", text)
		b.settled = true
		return
	}
	b.skipping = !holds
	b.settled = holds
}
