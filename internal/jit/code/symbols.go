// A code generator calls the C library for some operations. An object or LLVM's text has one symbol for each name, so
// a routine named fmod would get the calls that are made for an FRem. This file gives it another symbol.

package code

import (
	"slices"
	"strings"
)

// libraryCalls has the functions that an operation may become. Those on floats also have a form that ends in "f".
var libraryCalls = map[Op][]string{
	Move: {"memmove", "memcpy"}, Fill: {"memset"},
	FRem: {"fmod"}, FMA: {"fma"}, Minimum: {"fminimum"}, Maximum: {"fmaximum"},
	Floor: {"floor"}, Ceil: {"ceil"}, RoundToZero: {"trunc"}, Round: {"round"},
	RoundEven: {"roundeven", "rint", "nearbyint"},
}

// opCalling is the operation that may become a call of a name, or Nop.
func opCalling(name string) Op {
	for op, names := range libraryCalls {
		if slices.Contains(names, strings.TrimSuffix(name, "f")) {
			return op
		}
	}
	return Nop
}

func (m *Module) uses(op Op) bool {
	return slices.ContainsFunc(m.Globals, func(g Global) bool {
		return g.Body != nil && slices.ContainsFunc(g.Body.Insts, func(in Inst) bool { return in.Op == op })
	})
}

// Symbol is the name of a global, after a dot if it would otherwise stand in for a library function that the module's
// operations need. The builder gives users no name that starts so.
func (m *Module) Symbol(g *Global) string {
	isLibrary := g.Body == nil && g.Link == nil
	if op := opCalling(g.Name); op != Nop && !isLibrary && m.uses(op) {
		return "." + g.Name
	}
	return g.Name
}

// NameOf undoes Module.Symbol.
func NameOf(symbol string) string {
	if name, hasDot := strings.CutPrefix(symbol, "."); hasDot && opCalling(name) != Nop {
		return name
	}
	return symbol
}

// WithSymbols is a copy of m in which each global is named by its Symbol.
func (m *Module) WithSymbols() *Module {
	renamed := *m
	renamed.Globals = slices.Clone(m.Globals)
	for i := range m.Globals {
		renamed.Globals[i].Name = m.Symbol(&m.Globals[i])
	}
	return &renamed
}
