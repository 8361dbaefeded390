package hexagon

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/sz/szcheck/internal/expr"
	"example.com/sz/szcheck/internal/finding"
	"example.com/sz/szcheck/internal/hexagon/isa"
)

// A textReader turns statements into packets.
type textReader struct {
	*checker
	directives
	sections
	expansions
	origin
	parser *isa.Parser
	// pinned says that the options or the text name a processor. Until then any version's instructions will do.
	pinned bool
	line   int
	open   int  // the line of the open {, or 0
	extend bool // an immext waits for its instruction
}

// CheckText checks assembly text.
func CheckText(text string, options finding.Options) (finding.Result, error) {
	version, err := versionNamed(cmp.Or(options.CPU, isa.V68.String()))
	if err != nil {
		return finding.Result{}, err
	}
	r := &textReader{checker: newChecker(version, options), directives: newDirectives(), pinned: options.CPU != ""}
	r.parser = r.table.NewParser(r.symbols)
	r.sections = newSections()
	r.macros = map[string]*definition{}
	if err := r.read(strings.TrimPrefix(text, "\ufeff"), 1); err != nil {
		return finding.Result{}, cmp.Or(r.checkMachine(r.result.Instructions), fmt.Errorf("line %d: %w", r.line, err))
	}
	if err := cmp.Or(r.checkMachine(r.result.Instructions), r.checkClosed()); err != nil {
		return finding.Result{}, err
	}
	if r.expanded > 0 {
		r.result.Findings = distinct(r.result.Findings)
	}
	for i := range r.result.Findings {
		f := &r.result.Findings[i]
		f.Source = r.sourceOf(f.Line)
	}
	r.result.CPU = r.version.String()
	return r.result, nil
}

// read takes the file, or a statement of an expansion. After an error, r.line is where that is.
func (r *textReader) read(text string, firstLine int) error {
	s := splitter{rest: text, line: firstLine}
	for s.rest != "" && !r.ended && !r.exiting {
		statement, line, err := s.next()
		r.line = line
		if err != nil {
			return err
		}
		if err := r.statement(statement); err != nil {
			return err
		}
	}
	return nil
}

func (r *textReader) checkClosed() error {
	switch {
	case r.recording != nil:
		return fmt.Errorf("line %d: the block has no %s", r.recording.line, endOf[r.recording.opening])
	case r.open != 0:
		return fmt.Errorf("line %d: the packet has no }", r.open)
	case len(r.blocks) > 0 && !r.ended:
		return fmt.Errorf("line %d: the block has no .endif", r.blocks[len(r.blocks)-1].line)
	}
	return nil
}

// distinct drops the findings that a repetition has made again.
func distinct(findings []finding.Finding) []finding.Finding {
	type key struct {
		finding.Place
		message, instructions string
	}
	seen := map[key]bool{}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		k := key{f.Place, f.Message, strings.Join(f.Instructions, ";")}
		isRepeat := seen[k]
		seen[k] = true
		return isRepeat
	})
}

func (r *textReader) statement(text string) error {
	switch {
	case text == "":
		return nil
	case text[0] == '#':
		r.comment(text)
		return nil
	case r.recording != nil:
		return r.record(text)
	}
	text = r.cutLabels(text)
	if len(r.macros) > 0 && !r.skipping() {
		if d := r.macros[expr.Name(text)]; d != nil {
			return r.use(d, text)
		}
	}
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

func (r *textReader) beginHere() {
	r.begin(finding.Place{Line: r.line, Function: r.active.current.function})
}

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
			r.label(strings.Trim(name, `"`))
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
		r.noteUnknown(text, r.line)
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
