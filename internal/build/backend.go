package build

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"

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
	entry, err := s.tools.CacheFor(ir.data).Do(key, func() ([]byte, error) {
		result, err := s.backend.Compile(ctx, request)
		noteOutput(s.events, s.spec.program(), s.backend)
		if err != nil {
			return nil, s.withVersionCure(ctx, m, err)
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

// newestRead returns the newest LLVM that the backend says it reads, or 0. One that fails does so again in open.
func (s *backendSide) newestRead(ctx context.Context) int {
	backend, err := s.start(ctx)
	if err != nil {
		return 0
	}
	version, _ := plugin.LLVMVersion(ctx, backend, s.args)
	return version
}

// newerBitcode matches what LLVM says of bitcode from a later version.
var newerBitcode = regexp.MustCompile(`Producer: 'LLVM ?(\d+)[^']*' Reader: 'LLVM ?(\d+)`)

// withVersionCure adds what to try to the error of a backend that got a module from too new an LLVM.
func (s *backendSide) withVersionCure(ctx context.Context, m *program.Module, err error) error {
	if m.Is(program.IR) && !m.Language.IsText {
		return err // no choice of tools changes the user's own bitcode
	}
	var made, read int
	if match := newerBitcode.FindStringSubmatch(err.Error()); match != nil {
		made, _ = strconv.Atoi(match[1])
		read, _ = strconv.Atoi(match[2])
	} else if clang, findErr := s.tools.Tool(ctx, "clang"); findErr == nil {
		made = clang.Version
		read, _ = plugin.LLVMVersion(ctx, s.backend, s.args)
	}
	if read == 0 || read >= made {
		return err
	}
	return fmt.Errorf("%w\nIt reads LLVM %d at most, and the module is from LLVM %d: give -llvm %[2]d "+
		"(on Debian: apt install clang-%[2]d llvm-%[2]d)", err, read, made)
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
