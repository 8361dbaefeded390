package build

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/plugin"
)

// backendSide is what the kinds of side that take IR have in common.
type backendSide struct {
	*environment
	spec
	// start finds or starts the code generator.
	start func(context.Context) (plugin.Backend, error)

	// These are set by open. key covers all that an object depends on, but for the module.
	backend plugin.Backend
	key     string
}

func (s *backendSide) open(ctx context.Context) (_ traits, err error) {
	s.backend, err = s.start(ctx)
	if err != nil {
		return traits{}, err
	}
	identity, err := s.backend.Identity(ctx, s.args)
	if err != nil {
		return traits{}, err
	}
	s.key = cache.Key(identity, toolchain.FlagsKey("", s.args))
	return traits{llvmVersion: llvm.VersionIn(identity)}, nil
}

func (s *backendSide) compile(ctx context.Context, m *program.Module, split hybrid.Split) (object, error) {
	if m.Is(program.Assembly) {
		data, err := s.frontEnd.assembleFile(ctx, m)
		return object{data: data}, err
	}
	ir, err := s.frontEnd.bitcode(ctx, m, split)
	if err != nil {
		return object{}, err
	}
	return s.translate(ctx, m, ir)
}

// translate compiles IR through the cache. An entry there is a line that lists what was skipped, and the object.
func (s *backendSide) translate(ctx context.Context, m *program.Module, ir weakenedIR) (object, error) {
	request := s.request(m, ir.data)
	key := cache.Key("translation", s.key, request.Triple, cache.Sum(ir.data))
	entry, err := s.tools.Cache.Do(key, func() ([]byte, error) {
		result, err := s.backend.Compile(ctx, request)
		if err != nil {
			return nil, err
		}
		s.tools.Warn(m.Name, result.Diagnostics)
		skipped, err := json.Marshal(result.Skipped)
		return slices.Concat(skipped, []byte("\n"), result.Object), err
	})
	if err != nil {
		return object{}, err
	}
	var o object
	skipped, data, _ := bytes.Cut(entry, []byte("\n"))
	if err := json.Unmarshal(skipped, &o.skipped); err != nil {
		return object{}, err
	}
	o.data, err = ir.bindings.restore(data)
	return o, err
}

func (s *backendSide) request(m *program.Module, ir []byte, options ...string) *plugin.Request {
	return &plugin.Request{
		Name:     m.Name,
		Module:   ir,
		Args:     slices.Concat(s.args, options),
		Sections: true,
		Triple:   s.tools.DefaultTriple(m),
	}
}

// describe says nothing of a backend that cannot be run by itself.
func (s *backendSide) describe(context.Context, *program.Module) (Compiler, error) {
	return Compiler{}, nil
}

func (s *backendSide) generate(ctx context.Context, m *program.Module, ir []byte, options []string) (Output, error) {
	result, err := s.backend.Compile(ctx, s.request(m, ir, options...))
	if err != nil {
		return Output{}, err
	}
	return Output{result.Object, result.Diagnostics}, nil
}

// unlessNamed returns a flag that names the target, unless the module or the SPEC does.
func (s *backendSide) unlessNamed(m *program.Module, flag string) []string {
	if s.tools.DefaultTriple(m) == "" || len(s.claims()) > 0 {
		return nil
	}
	return []string{flag}
}
