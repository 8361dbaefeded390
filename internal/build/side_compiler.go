package build

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/support/words"
)

// compilerKind is gcc, clang, or any other program with their command line.
var compilerKind = &sideKind{
	recognises:  func(string) bool { return true },
	takesSource: true,
	splits:      preparedSplits,
	newProducer: func(env *environment, s spec) producer { return &compilerSide{env, s} },
}

type compilerSide struct {
	*environment
	spec
}

func (s *compilerSide) open(ctx context.Context) (traits, error) {
	cc, err := s.tools.Find(ctx, program.C, s.command...)
	if err != nil {
		return traits{}, err
	}
	t := traits{family: cc.Family, llvmVersion: cc.Version, cannotPrepare: cc.Family == toolchain.Other}
	if t.cannotPrepare {
		s.events.Notef("%s is neither gcc nor clang, so its objects are mixed as whole files, or as they are",
			s.command[0])
	}
	return t, nil
}

const onlyLLVMTakesIR = "only clang, an llc or a plugin can compile IR"

func (s *compilerSide) compile(ctx context.Context, m *program.Module, split hybrid.Split) (object, error) {
	c, err := s.frontEnd.asGiven(ctx, s.spec, m)
	if err != nil {
		return object{}, err
	}
	c.Tweak = s.tweak
	family := c.Compiler.Family
	keepsLTO := split == hybrid.Inlined && usesLTO(c.Flags)
	switch {
	case m.Is(program.IR) && family != toolchain.Clang:
		return object{}, errors.New(onlyLLVMTakesIR)
	case keepsLTO && family == toolchain.GCC:
		return compileForLTOByGCC(ctx, c)
	case keepsLTO || split == asGiven || m.Is(program.Assembly) || family == toolchain.Other:
		data, err := c.Run(ctx, "-c")
		return object{data: data}, err
	}
	for _, flag := range []string{"-flto", "-fwhole-program"} {
		if words.AnyHasPrefix(c.Flags, flag) {
			s.events.Notef("compiling without %s, to mix single functions; the split as-is keeps it", flag)
		}
	}
	c.Flags = notMatching(c.Flags, wholeProgramFlags...)
	if family == toolchain.GCC {
		return compilePreparedByGCC(ctx, c, split)
	}
	return compilePreparedByClang(ctx, c, split)
}

// usesLTO goes by the last flag that decides it.
func usesLTO(flags []string) bool {
	deciding := matching(flags, "-flto", "-fno-lto")
	return len(deciding) > 0 && deciding[len(deciding)-1] != "-fno-lto"
}

func (s *compilerSide) compileNative(ctx context.Context, m *program.Module) ([]byte, error) {
	c, err := s.frontEnd.compilation(ctx, s.spec, m)
	if err != nil {
		return nil, err
	}
	return c.Run(ctx, "-w", "-c")
}

// compileForLTOByGCC allows inlining but no clones, so that a function stays apart from its callers.
func compileForLTOByGCC(ctx context.Context, c toolchain.Compilation) (object, error) {
	c.Added = slices.Concat(gccMixing, []string{"-fno-partial-inlining", "-fno-ipa-cp", "-fno-ipa-sra"})
	data, err := c.Run(ctx, "-w", "-c")
	return object{data: data}, err
}

func (s *compilerSide) describe(ctx context.Context, m *program.Module) (Compiler, error) {
	c, err := s.frontEnd.compilation(ctx, s.spec, m)
	if err != nil {
		return Compiler{}, err
	}
	described := describeCompilation(c)
	if c.Compiler.IsSzcc() {
		described.Clang, described.Translator = false, true
	}
	return described, nil
}

func describeCompilation(c toolchain.Compilation) Compiler {
	cc := c.Compiler
	return Compiler{
		Clang:   cc.Family == toolchain.Clang,
		GCC:     cc.Family == toolchain.GCC,
		Version: cc.Version,
		Path:    cc.Path(),
		Flags:   c.Accepted(),
	}
}

func (s *compilerSide) generate(ctx context.Context, m *program.Module, ir []byte, options []string) (Output, error) {
	c, err := s.frontEnd.compilation(ctx, s.spec, m)
	if err != nil {
		return Output{}, err
	}
	if c.Compiler.Family != toolchain.Clang {
		return Output{}, errors.New("it cannot compile IR")
	}
	if c.Compiler.IsSzcc() { // the translator's own passes are part of it
		return runClangOnIR(ctx, c, ir, nil, options...)
	}
	return runClangOnIR(ctx, c, ir, options, noPasses...)
}

// runClangOnIR bypasses the cache, since what clang prints matters too.
func runClangOnIR(
	ctx context.Context, c toolchain.Compilation, ir []byte, llvmOptions []string, extra ...string,
) (Output, error) {
	args := slices.Concat(c.Accepted(), sectionFlags, extra)
	for _, option := range llvmOptions {
		args = append(args, "-mllvm", option)
	}
	args = append(args, "-w", "-Qunused-arguments", "-c", "-x", "ir", "-", "-o", "-")
	data, log, err := c.Compiler.Run(ctx, c.Module.Dir, ir, args...)
	return Output{data, log}, err
}

func (s *compilerSide) commandLine(ctx context.Context, m *program.Module, output string) ([]string, error) {
	c, err := s.frontEnd.compilation(ctx, s.spec, m)
	if err != nil {
		return nil, err
	}
	if c.Compiler.Family != toolchain.Clang {
		return nil, fmt.Errorf("%s: %s", shell.Join(s.command...), onlyLLVMTakesIR)
	}
	return slices.Concat(c.Compiler.Command, c.Flags, []string{"-w", "-c", "-o", output, m.Path}), nil
}
