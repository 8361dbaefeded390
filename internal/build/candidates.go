package build

// This file says how a script can compile a reducer's candidates, and gives the objects that complete them.

import (
	"context"
	"errors"
	"os"
	"slices"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid/resection"
	"example.com/sz/internal/program"
)

// GoodHost returns the good side's object of the file, as a host for [hybrid.Graft].
func (w *Workbench) GoodHost() ([]byte, error) {
	if w.pairing.preparation() != asGiven {
		return w.unit.Good, nil
	}
	return resection.Object(w.unit.Good)
}

// HostFrom returns one for an object that is made from Input.
func (w *Workbench) HostFrom(object []byte) ([]byte, error) { return w.bindings.restore(object) }

// PreparingFlags are those that gcc gets for the pairing's split, and nothing for another compiler.
func (w *Workbench) PreparingFlags(ctx context.Context) []string {
	if c, err := w.compilation(ctx, w.build.Bad); err != nil || c.Compiler.Family != toolchain.GCC {
		return nil
	}
	return gccPreparation[w.pairing.preparation()]
}

// GoodCompiler returns the good side's command for the file, or nothing if that side reads no source.
func (w *Workbench) GoodCompiler(ctx context.Context) []string {
	c, err := w.compilation(ctx, w.build.Good)
	if err != nil || !w.build.Good.kind.takesSource {
		return nil
	}
	return append([]string{c.Compiler.Path()}, c.Accepted()...)
}

// BadCompiler returns the bad side's command for the file, with the flags of link-time optimisation.
func (w *Workbench) BadCompiler(ctx context.Context) ([]string, error) {
	c, err := w.build.env.frontEnd.asGiven(ctx, w.build.Bad.spec, w.module)
	if err != nil {
		return nil, err
	}
	return append([]string{c.Compiler.Path()}, c.Accepted()...), nil
}

// A Generator is the command by which a code generator alone makes an object of IR.
type Generator struct {
	Command []string
	// IsFilter is set if it names no files: it reads bitcode from standard input, and writes to standard output.
	// The search calls an llc so, and a wrapper of one need take nothing else.
	IsFilter bool
}

// Generator returns that of a SPEC, for the files input and output.
func (w *Workbench) Generator(ctx context.Context, line []string, input, output string) (Generator, error) {
	side, err := w.openSide(ctx, line)
	if err != nil {
		return Generator{}, err
	}
	if llc, ok := side.producer.(llcSide); ok {
		return llc.filter(w.module)
	}
	command, err := w.commandOnFiles(ctx, side, input, output)
	return Generator{Command: command}, err
}

func (w *Workbench) commandOnFiles(ctx context.Context, side *Side, input, output string) ([]string, error) {
	s := side.spec
	generator, ok := side.producer.(standalone)
	if !ok {
		self, err := os.Executable()
		b := w.build
		return []string{self, GenerateFlag, s.text, b.LLVM().Name(), b.env.tools.Target.Name, input, output}, err
	}
	m := *w.module
	m.Path = input
	command, err := generator.commandLine(ctx, &m, output)
	if err != nil || !s.kind.takesSource {
		return command, err
	}
	if side.family != toolchain.Clang {
		return nil, errors.New(onlyLLVMTakesIR)
	}
	flags := []string{"-Qunused-arguments", "-x", "ir"}
	cc, err := w.build.env.tools.Find(ctx, program.C, s.command...)
	if err == nil && !cc.IsSzcc() {
		flags = slices.Concat(noPasses, flags)
	}
	return slices.Insert(command, len(command)-1, flags...), err
}

// GenerateFlag has szbisect call [Generate] with the rest of its arguments.
const GenerateFlag = "-internal-generate"

// Generate stands for the command that a plugin lacks. It has one make an object of a file of IR.
func Generate(ctx context.Context, args []string) error {
	if len(args) != 5 {
		return errors.New(GenerateFlag + " takes a SPEC, LLVM's version, a target, an input and an output")
	}
	line, output := args[0], args[4]
	b, err := New(ctx, Options{
		Inputs: program.Options{Files: args[3:4]},
		Good:   line,
		Bad:    line,
		Target: args[2],
		Tools:  ToolOptions{LLVM: args[1], Cache: "off"},
	}, nil)
	if err != nil {
		return err
	}
	defer b.Close()
	if err := b.Bad.open(ctx); err != nil {
		return err
	}
	made, err := b.Bad.producer.compile(ctx, b.env.program.Modules[0], asGiven)
	if err != nil {
		return err
	}
	return os.WriteFile(output, made.data, 0o666)
}
