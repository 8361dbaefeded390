// This file lends the translator to package jit, which cannot import its parts.

package translator

import (
	"fmt"
	"runtime"
	"sync"

	"example.com/sz/internal/jit/backend"
	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/spare"
	"example.com/sz/translator/internal/aarch64"
	"example.com/sz/translator/internal/compile"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/x86"
)

func init() {
	backend.OptionalPasses = compile.OptionalPasses
	backend.Features = compile.HostFeatures
	backend.Compile = func(m *code.Module, o backend.Options) (*backend.Image, error) {
		_, image, err := compileInSession(m, o, false)
		return image, err
	}
	backend.Object = func(m *code.Module, o backend.Options) ([]byte, *backend.Image, error) {
		return compileInSession(m, o, true)
	}
}

// hostTarget builds the tables of no other, which would delay a program's first routine.
var hostTarget = sync.OnceValue(func() *target.Target {
	switch runtime.GOARCH {
	case "amd64":
		return x86.Target64()
	case "arm64":
		return aarch64.Target()
	}
	return nil
})

var sessions = spare.Pool[compile.Session]{New: func() *compile.Session { return compile.NewSession(hostTarget()) }}

func compileInSession(m *code.Module, o backend.Options, wantsObject bool) ([]byte, *backend.Image, error) {
	if hostTarget() == nil {
		return nil, nil, fmt.Errorf("routines cannot be compiled for %s, only for amd64 and arm64", runtime.GOARCH)
	}
	s := sessions.Get()
	object, image, err := s.Compile(m, o, wantsObject)
	// A pass that fails may leave its buffers in any state.
	if err == nil {
		sessions.Put(s)
	}
	return object, image, err
}
