// This file connects a module's declarations to what they stand for.

package jit

import (
	"fmt"
	"strings"

	"example.com/sz/internal/jit/backend"
	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/native"
)

// The kinds of code.Global.Link, beside *native.Callback.
type (
	cAddress uintptr

	importedRoutine struct {
		program *Program
		offset  int
	}
)

func addressLink(address uintptr) any { return cAddress(address) }

func goLink(fn any) (code.Signature, any, error) {
	callback, err := native.NewCallback(fn)
	if err != nil {
		return code.Signature{}, nil, err
	}
	return signatureOf(callback.Signature()), callback, nil
}

func (p *Program) link(name string) (code.Signature, any, error) {
	r, err := p.routine(name)
	return r.signature, importedRoutine{p, r.offset}, err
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

// resolve is a loader.Resolver.
func (l *loaded) resolve(s *backend.Symbol) (native.Target, error) {
	switch link := s.Link.(type) {
	case *native.Callback:
		l.callbacks = append(l.callbacks, link)
		return link.Target(), nil
	case importedRoutine:
		from := link.program
		if !from.lease.Acquire() {
			return native.Target{}, fmt.Errorf("cannot import %s: %w", s.Name, ErrClosed)
		}
		l.imports = append(l.imports, from.loaded)
		l.callsC = l.callsC || from.callsC
		return native.Target{Address: from.block.Address() + uintptr(link.offset)}, nil
	case cAddress:
		l.callsC = true
		return native.Target{Address: uintptr(link)}, nil
	}
	return l.resolveName(s.Name)
}

func (l *loaded) resolveName(name string) (native.Target, error) {
	if native.LookUpC != nil {
		if address := native.LookUpC(name); address != 0 {
			l.callsC = true
			return native.Target{Address: address}, nil
		}
	}
	target, isBuiltin := native.Builtin(name)
	switch {
	case isBuiltin:
		return target, nil
	case native.LookUpC != nil:
		return target, fmt.Errorf("no C library that is loaded has the function %s; libc.Open loads another", name)
	}
	return target, fmt.Errorf(`to call the C function %s, the program must import _ "example.com/sz/jit/libc"`, name)
}

func checkFeatures(list string) error {
	_, err := backend.Features(list)
	return err
}

// vectorBytes is the size of the widest vector on which there is all arithmetic.
func vectorBytes(list string) int {
	if features, _ := backend.Features(list); strings.Contains(features, "+avx2") {
		return 32
	}
	return 16
}
