// This file connects a module's declarations to what they stand for.

package jit

import (
	"errors"
	"fmt"
	"slices"

	"example.com/sz/internal/jit/backend"
	"example.com/sz/internal/jit/callsite"
	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/native"
)

// An importedRoutine is a code.Global's Link. The other kind is a Go function.
type importedRoutine struct {
	program *Program
	offset  int
}

// Import declares a routine of a program that has been compiled, under the same name. The two then call each other
// directly. A program that imports from p keeps its code loaded, even after p is closed.
func (m *Module) Import(p *Program, name string) *Extern {
	r, err := p.routine(name)
	if mistake, isMisuse := errors.AsType[*Error](err); isMisuse {
		m.fail("%s", mistake.Message)
	} else if err != nil {
		m.fail("cannot import %q: %w", name, ErrClosed)
	} else if r.frame != nil {
		m.fail("%q is a coroutine, which only Go can begin", name)
	}
	return m.declare(code.Global{Name: name, Signature: r.signature, Link: importedRoutine{p, r.offset}})
}

func signatureOf(s *native.Signature) (converted code.Signature) {
	converted.Params = make([]code.Type, len(s.Params))
	for i, param := range s.Params {
		converted.Params[i], _ = code.TypeFor(param) // s has only scalars
	}
	if s.Result != nil {
		converted.Result, _ = code.TypeFor(s.Result)
	}
	return converted
}

// checkLibraryType catches the likes of sin for sinf, for the functions whose types are known.
func (m *Module) checkLibraryType(name string, declared code.Signature) {
	known := native.MathSignature(name)
	if known == nil {
		return
	}
	if s := signatureOf(known); s.Result != declared.Result || !slices.Equal(s.Params, declared.Params) {
		m.fail("C's %s is a %s, not a %s", name, describe(s), describe(declared))
	}
}

// A declaration is the call that has made an [Extern].
type declaration struct {
	name string
	site [callsite.Nested]uintptr
}

// An unresolvedError is the failure to find what a name stands for.
type unresolvedError struct {
	error
	name string
}

// blameDeclaration gives an error of the loader the line at fault, if there is one.
func (m *Module) blameDeclaration(err error) error {
	if unresolved, ok := errors.AsType[unresolvedError](err); ok {
		for i := range m.declarations {
			if d := &m.declarations[i]; d.name == unresolved.name {
				return errorAt(d.site[:], "", "%w", unresolved.error)
			}
		}
	}
	return fmt.Errorf("jit: %w", err)
}

// resolve is a loader.Resolver.
func (l *loaded) resolve(s *backend.Symbol) (native.Target, error) {
	target, err := l.targetOf(s)
	if err != nil {
		return target, unresolvedError{err, s.Name}
	}
	return target, nil
}

func (l *loaded) targetOf(s *backend.Symbol) (native.Target, error) {
	switch link := s.Link.(type) {
	case nil:
		return l.resolveName(s.Name)
	case importedRoutine:
		from := link.program
		if !from.lease.Acquire() {
			return native.Target{}, fmt.Errorf("cannot import %q: %w", s.Name, ErrClosed)
		}
		l.imports = append(l.imports, from.loaded)
		l.callsC = l.callsC || from.callsC
		return native.Target{Address: from.block.Address() + uintptr(link.offset)}, nil
	}
	callback, err := native.NewCallback(s.Link)
	if err != nil {
		return native.Target{}, fmt.Errorf("callback %s: %w", s.Name, err)
	}
	l.callbacks = append(l.callbacks, callback)
	return callback.Target(), nil
}

// resolveName prefers the C library's function to a built-in one, which may be slower.
func (l *loaded) resolveName(name string) (native.Target, error) {
	builtin, isBuiltin := native.Builtin(name)
	if native.LookUpC != nil {
		if address := native.LookUpC(name); address != 0 {
			l.callsC = l.callsC || !isBuiltin // those never call back
			return native.Target{Address: address}, nil
		}
	}
	switch {
	case isBuiltin:
		return builtin, nil
	case native.LookUpC != nil:
		return builtin, fmt.Errorf("no C library has the function %s; libc.Open loads another", name)
	}
	const format = `to call the C function %s, the program must import _ "example.com/sz/jit/libc"`
	return builtin, fmt.Errorf(format, name)
}
