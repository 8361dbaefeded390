package build

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/program"
	"example.com/sz/plugin"
)

// llcKind is LLVM's code generator, or a wrapper with llc in its name.
var llcKind = &sideKind{
	recognises:  func(word string) bool { return strings.Contains(filepath.Base(word), "llc") },
	takesIR:     true,
	splits:      preparedSplits,
	newProducer: newLLCSide,
}

type llcSide struct{ *backendSide }

// newLLCSide adds the flags that clang would have passed on to its own code generator.
func newLLCSide(env *environment, s spec) producer {
	cflags := slices.Concat(env.program.Modules[0].Flags, env.frontEnd.cflags)
	if !hasRelocationModel(s.args) && wantsFixedAddress(cflags) {
		s.args = append([]string{"-relocation-model=static"}, s.args...)
	}
	if env.tools.AddsSSE2 {
		s.args = append([]string{"-mattr=+sse2"}, s.args...)
	}
	s.args = append(env.tools.HexagonLLCFlags(s.args, cflags), s.args...)
	side := llcSide{&backendSide{environment: env, spec: s}}
	side.start = func(context.Context) (plugin.Backend, error) {
		path, err := side.path()
		return plugin.LLC(path), err
	}
	if s.command[0] != "llc" { // which is that of the version in use
		env.tools.LLVM.Limit(side.newestRead)
	}
	return side
}

func hasRelocationModel(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "-relocation-model") })
}

func (s llcSide) path() (string, error) { return findLLC(s.tools.LLVM, s.command[0]) }

func findLLC(tools *llvm.Tools, word string) (string, error) {
	if word == "llc" {
		return tools.Find("llc")
	}
	return exec.LookPath(word)
}

func (s llcSide) flags(m *program.Module) []string {
	return slices.Concat(s.unlessNamed(m, "-mtriple="+s.tools.Target.LLVMTriple()), s.args)
}

func (s llcSide) describe(_ context.Context, m *program.Module) (Compiler, error) {
	path, err := s.path()
	return Compiler{LLC: true, Path: path, Flags: s.flags(m)}, err
}

// filter returns the command that the search itself runs, from any directory.
func (s llcSide) filter(m *program.Module) (Generator, error) {
	path, err := s.path()
	if err != nil {
		return Generator{}, err
	}
	path, err = filepath.Abs(path)
	request := s.request(m, nil)
	args := llvm.LLCArguments(request.Args, request.Triple, request.Sections)
	return Generator{Command: append([]string{path}, args...), IsFilter: true}, err
}

func (s llcSide) commandLine(_ context.Context, m *program.Module, output string) ([]string, error) {
	path, err := s.path()
	line := slices.Concat([]string{path}, s.flags(m), []string{"-filetype=obj", "-o", output, m.Path})
	if !hasRelocationModel(s.args) {
		line = append(line, "-relocation-model=pic")
	}
	return line, err
}
