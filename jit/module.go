package jit

import (
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/sz/internal/jit/callsite"
	"example.com/sz/internal/jit/code"
)

// A Module is routines that are compiled together, and may call each other.
//
// Compiling or writing a module finishes it. After that nothing can be added, but it can be compiled and written
// again, also with other edits and by several goroutines at once.
type Module struct {
	module    code.Module
	functions []*Function
	// names has those of all globals, once there are too many to search.
	names map[string]bool
	// data has the global for each constant's bytes.
	data    map[string]int
	edits   []Edit
	printer *printer
	err     error
	// declarations and firstPrintf are for mistakes that show only when the module is loaded or written.
	declarations []declaration
	firstPrintf  callsite.Site
	// callsAddresses is set by CallAddress.
	callsAddresses bool

	finishing  sync.Once
	isFinished bool
}

// NewModule makes an empty module. Its name labels its routines for profilers and for szbisect.
func NewModule(name string) *Module { return &Module{module: code.Module{Name: name}} }

// Err is the first mistake so far, as an [*Error]. An open block, or a value that does not reach its use, shows only
// when the module is finished.
func (m *Module) Err() error { return m.err }

const finished = "the module has been compiled or written, and cannot change"

func (m *Module) isOpen() bool {
	if m.isFinished {
		m.fail(finished)
	}
	return !m.isFinished
}

// add appends a global, and returns its number.
func (m *Module) add(g code.Global) int {
	const maxSearched = 16
	globals := m.module.Globals
	if len(globals) == maxSearched {
		m.names = map[string]bool{}
		for i := range globals {
			m.names[globals[i].Name] = true
		}
	}
	isTaken := m.names[g.Name]
	if m.names == nil {
		isTaken = slices.ContainsFunc(globals, func(other code.Global) bool { return other.Name == g.Name })
	} else {
		m.names[g.Name] = true
	}
	if isTaken {
		m.fail("the module already has a function %q", g.Name)
	}
	m.module.Globals = append(globals, g)
	return len(globals)
}

// privateName is a name for the next global that no user can have taken.
func (m *Module) privateName(kind string) string {
	return "." + kind + strconv.Itoa(len(m.module.Globals))
}

// signature checks the types of a function.
func (m *Module) signature(result Type, params []Type) code.Signature {
	if result != Void && !result.code().IsValue() {
		m.fail("the result has an invalid type")
	}
	s := code.Signature{Result: result.code(), Params: make([]code.Type, len(params))}
	for i, t := range params {
		if !t.code().IsValue() {
			m.fail("parameter %d has the type %v", i, t)
		}
		s.Params[i] = t.code()
	}
	return s
}

// addNamed adds a function that the user has named.
func (m *Module) addNamed(g code.Global) symbol {
	if !m.isOpen() {
		return symbol{module: m}
	}
	isReserved := strings.HasPrefix(g.Name, ".") || strings.HasPrefix(g.Name, "llvm.")
	if g.Name == "" || isReserved || strings.ContainsFunc(g.Name, func(r rune) bool { return r < ' ' }) {
		m.fail("the name %q is empty, starts with \".\" or \"llvm.\", or has a control character", g.Name)
	}
	return symbol{m, m.add(g)}
}

// A symbol is one of a module's globals.
type symbol struct {
	module *Module
	index  int
}

func (s symbol) global() *code.Global { return &s.module.module.Globals[s.index] }

// A Callee is a [*Function] or an [*Extern].
type Callee interface{ callee() symbol }

// An Extern is a function that routines call, but that lies outside their module.
type Extern struct{ symbol symbol }

func (e *Extern) callee() symbol {
	if e == nil {
		return symbol{}
	}
	return e.symbol
}

func (m *Module) declare(g code.Global) *Extern {
	if m.isOpen() {
		m.declarations = append(m.declarations, declaration{name: g.Name})
		callsite.Capture(m.declarations[len(m.declarations)-1].site[:])
	}
	return &Extern{m.addNamed(g)}
}

// Extern declares a C function, which is looked up by name when the module is compiled. For one whose address is
// known, use [Function.CallAddress].
func (m *Module) Extern(name string, result Type, params ...Type) *Extern {
	s := m.signature(result, params)
	m.checkLibraryType(name, s)
	return m.declare(code.Global{Name: name, Signature: s})
}

// VariadicExtern is like [Module.Extern], for a function such as printf that takes further arguments. Those get C's
// promotions: a Float32 becomes a Float64, and what is narrower than an Int32 becomes one.
func (m *Module) VariadicExtern(name string, result Type, params ...Type) *Extern {
	const maxParams = 127 // as C guarantees
	if len(params) > maxParams {
		m.fail("a variadic function has at most %d parameters", maxParams)
	}
	s := m.signature(result, params)
	s.Variadic = true
	return m.declare(code.Global{Name: name, Signature: s})
}

// Callback declares a Go function for routines to call. Its parameters and its one optional result are bools, numbers
// or pointers. A slice or a string is passed as two arguments, a Pointer and an Int64 length.
func (m *Module) Callback(name string, function any) *Extern {
	value := reflect.ValueOf(function)
	if value.Kind() != reflect.Func || value.IsNil() {
		m.fail("the callback is nil or not a function: %T", function)
		return &Extern{}
	}
	s, err := code.SignatureFor(value.Type())
	if err != nil {
		m.fail("%v", err)
	}
	return m.declare(code.Global{Name: name, Signature: s, Link: function})
}

// WriteLLVM finishes the module, and writes it as LLVM's text, as it was built. The text names no target, and has
// opaque pointers.
//
// LLVM calls the C library for some operations, such as fmod for [Function.Rem]. A routine or a callback that has the
// name of one which the module may need gets a dot before it.
func (m *Module) WriteLLVM(w io.Writer) error {
	module, err := m.finish()
	if err != nil {
		return err
	}
	_, err = w.Write(module.AppendText(nil))
	return err
}

// finish ends the building. It returns a copy of the module's tables, in which each routine has its recipe.
func (m *Module) finish(edits ...Edit) (*code.Module, error) {
	m.finishing.Do(func() {
		m.isFinished = true
		for _, f := range m.functions {
			f.finish()
		}
	})
	if m.err != nil {
		return nil, m.err
	}
	config := DefaultConfig().With(m.edits...).With(edits...)
	shared, err := config.recipe()
	if err != nil {
		return nil, err
	}
	module := m.module
	module.Globals = slices.Clone(module.Globals)
	for _, f := range m.functions {
		recipe := shared
		if len(f.edits) > 0 {
			recipe, err = config.With(f.edits...).recipe()
			if err != nil {
				return nil, err
			}
		}
		module.Globals[f.index].Recipe = recipe
	}
	return &module, nil
}
