package hexagon

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"example.com/sz/szcheck/internal/expr"
	"example.com/sz/szcheck/internal/finding"
	"example.com/sz/szcheck/internal/hexagon/isa"
)

// A textReader turns statements into packets.
type textReader struct {
	*checker
	directives
	parser *isa.Parser
	// pinned says that the options or the text name a processor. Until then any version's instructions will do.
	pinned   bool
	function string
	line     int
	open     int  // the line of the open {, or 0
	extend   bool // an immext waits for its instruction
}

// CheckText checks assembly text.
func CheckText(text string, options finding.Options) (finding.Result, error) {
	version, err := versionNamed(cmp.Or(options.CPU, isa.V68.String()))
	if err != nil {
		return finding.Result{}, err
	}
	r := &textReader{checker: newChecker(version, options), directives: newDirectives(), pinned: options.CPU != ""}
	r.parser = r.table.NewParser(r.symbols)
	s := splitter{rest: strings.TrimPrefix(text, "\ufeff"), line: 1}
	for s.rest != "" {
		statement, line, err := s.next()
		if err != nil {
			return finding.Result{}, err
		}
		r.line = line
		if err := r.statement(statement); err != nil {
			return finding.Result{}, fmt.Errorf("line %d: %w", line, err)
		}
	}
	if r.open != 0 {
		return finding.Result{}, fmt.Errorf("line %d: the packet has no }", r.open)
	}
	if n := len(r.blocks); n > 0 {
		return finding.Result{}, fmt.Errorf("line %d: the block has no %s", r.blocks[n-1].line, r.blocks[n-1].end)
	}
	r.result.CPU = r.version.String()
	return r.result, nil
}

func (r *textReader) statement(text string) error {
	text = r.cutLabels(text)
	switch {
	case text == "":
	case text[0] == '.':
		return r.directive(text)
	case r.skipping(), text[0] == '#':
	case text == "{":
		if r.open != 0 {
			return fmt.Errorf("a { inside the packet of line %d", r.open)
		}
		r.beginHere()
		r.open = r.line
	case text[0] == '}':
		if r.open == 0 {
			return errors.New("a } without a {")
		}
		r.suffixes(text[1:])
		r.open = 0
		r.finish()
	case r.open != 0:
		r.instruction(text)
	default:
		r.beginHere()
		r.instruction(text)
		r.finish()
	}
	return nil
}

func (r *textReader) beginHere() { r.begin(finding.Place{Line: r.line, Function: r.function}) }

func (r *textReader) finish() {
	if r.extend {
		r.fail(ruleExtender, "an extender ends the packet", r.members...)
		r.extend = false
	}
	r.check()
}

func (r *textReader) cutLabels(text string) string {
	for {
		name := expr.Name(text)
		rest, isLabel := strings.CutPrefix(strings.TrimLeft(text[len(name):], " \t"), ":")
		if name == "" || !isLabel || strings.EqualFold(name, "vwhist256") {
			return text
		}
		if register, after := r.table.CutRegister(text); register != nil && len(after) < len(rest) {
			return text // a pair
		}
		if !r.skipping() {
			r.labels[name] = true
			if isLocal := strings.HasPrefix(name, ".L") || name[0] >= '0' && name[0] <= '9'; !isLocal {
				r.function = strings.Trim(name, `"`)
			}
		}
		text = strings.TrimSpace(rest)
	}
}

func (r *textReader) suffixes(text string) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		rest, isSuffix := strings.CutPrefix(text, ":")
		if !isSuffix {
			r.unchecked("text after the packet", text)
			return
		}
		rest = strings.TrimSpace(rest)
		name := expr.Name(rest)
		text = rest[len(name):]
		switch strings.ToLower(name) {
		case "endloop0":
			r.endsLoop[0] = true
		case "endloop1":
			r.endsLoop[1] = true
		case "endloop01":
			r.endsLoop = [2]bool{true, true}
		case "mem_noshuf":
			r.inOrder = true
			if r.version < isa.V65 {
				r.fail(ruleVersion, fmt.Sprintf(":mem_noshuf needs %v or later", isa.V65), r.members...)
			}
		case "mem_no_order":
		default:
			r.fail(ruleSuffix, fmt.Sprintf("a packet cannot end with :%s", name), r.members...)
		}
	}
}

func (r *textReader) instruction(text string) {
	m := r.spare()
	m.text = text
	extend := r.extend
	r.extend = false
	versions, err := r.parser.Parse(text, r.version, &m.Inst)
	switch {
	case errors.Is(err, isa.ErrOperand):
		r.partial = true
		r.fail(ruleOperand, err.Error(), m)
	case err != nil:
		r.unchecked(err.Error(), m.String())
	case m.Kind == isa.Extender:
		r.extend = true
	default:
		m.Extended = m.Extended || extend
		if r.pinned {
			r.checkVersion(m, versions)
		}
		r.keep(m)
	}
}
