package check

import (
	"example.com/sz/sksl/internal/syntax"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// A symbol is what a program has declared with one name: a variable, a struct, or functions.
type symbol struct {
	variable  *tree.Variable
	value     *tree.Constant // of a const variable, if it folds
	structure *types.Type
	overloads []*function

	name   string
	level  int
	hidden *symbol // of the same name, in an outer scope
}

// scopes has the innermost symbol for each name, and a stack by which to restore the outer ones.
type scopes struct {
	symbols map[string]*symbol
	stack   []*symbol
	level   int
}

func (s *scopes) openScope() { s.level++ }

func (s *scopes) closeScope() {
	for n := len(s.stack); n > 0 && s.stack[n-1].level == s.level; n-- {
		last := s.stack[n-1]
		s.symbols[last.name] = last.hidden
		s.stack = s.stack[:n-1]
	}
	s.level--
}

func (c *checker) declare(name syntax.Name, s *symbol) {
	s.name = name.Text
	s.level = c.level
	s.hidden = c.symbols[name.Text]
	switch {
	case name.Text == "":
	case builtinTypes()[name.Text] != nil:
		c.errorf(name.At, "'%s' is the name of a type", name.Text)
	case s.hidden != nil && s.hidden.level == c.level:
		c.errorf(name.At, "'%s' is already declared", name.Text)
	default:
		c.symbols[name.Text] = s
		c.stack = append(c.stack, s)
	}
}
