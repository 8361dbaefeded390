package hexagon

import (
	"strings"

	"example.com/sz/szcheck/internal/expr"
)

// sections follows where the text puts its statements, and so which function they belong to.
type sections struct {
	named  map[string]*section
	active sectionPair
	pushed []sectionPair
	// functions are the symbols that .type calls so, and globals those of .globl and .weak.
	functions, globals map[string]bool
}

type sectionPair struct{ current, previous *section }

type section struct {
	isCode   bool
	function string
	// inFunction says that a declared function is open, whose plain labels are only the targets of its jumps.
	inFunction bool
}

func newSections() sections {
	text := &section{isCode: true}
	return sections{
		named: map[string]*section{".text": text}, active: sectionPair{text, text},
		functions: map[string]bool{}, globals: map[string]bool{},
	}
}

func (s *sections) enter(name, flags string) {
	if s.named[name] == nil {
		isCode := strings.HasPrefix(name, ".text.") || name == ".init" || name == ".fini"
		s.named[name] = &section{isCode: isCode || strings.Contains(flags, "x")}
	}
	s.active = sectionPair{s.named[name], s.active.current}
}

// label takes a name without its quotes.
func (s *sections) label(name string) {
	current := s.active.current
	isLocal := name == "" || strings.HasPrefix(name, ".L") || name[0] >= '0' && name[0] <= '9'
	if s.functions[name] || s.globals[name] || !isLocal && !current.inFunction {
		current.function = name
		current.inFunction = s.functions[name]
	}
}

// follow takes the directives that change the section or describe a symbol, and ignores the others.
func (s *sections) follow(directive, arguments string) {
	first, rest, _ := strings.Cut(arguments, ",")
	first = strings.Trim(first, " \t\"")
	current := s.active.current
	switch directive {
	case ".text", ".data", ".bss", ".rodata":
		s.enter(directive, "")
	case ".section", ".pushsection":
		if directive == ".pushsection" {
			s.pushed = append(s.pushed, s.active)
		}
		flags, _, _ := strings.Cut(rest, ",")
		s.enter(first, flags)
	case ".previous":
		s.active = sectionPair{s.active.previous, current}
	case ".popsection":
		if n := len(s.pushed); n > 0 {
			s.active = s.pushed[n-1]
			s.pushed = s.pushed[:n-1]
		}
	case ".globl", ".global", ".weak":
		for name := range strings.SplitSeq(arguments, ",") {
			s.globals[strings.Trim(name, " \t\"")] = true
		}
	case ".type":
		name := expr.Name(arguments)
		if strings.Contains(strings.ToLower(arguments[len(name):]), "func") {
			name = strings.Trim(name, `"`)
			s.functions[name] = true
			current.inFunction = current.inFunction || name == current.function
		}
	case ".size":
		current.inFunction = current.inFunction && first != current.function
	}
}
