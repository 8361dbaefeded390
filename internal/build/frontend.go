package build

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// A frontEnd works out the flags with which a module is read, and makes the IR that backends get.
type frontEnd struct {
	tools  *toolchain.Toolchain
	cflags []string
	// codeModel is -fPIE, or -fPIC for a shared library.
	codeModel string
	// made holds a func() (weakenedIR, error) for each irKey, so that both sides get one result.
	made sync.Map
	// modules are all the program's. graphs holds a *moduleGraph of the Fortran among them, for each SPEC.
	modules []*program.Module
	graphs  sync.Map
}

type irKey struct {
	module *program.Module
	split  hybrid.Split
}

func newFrontEnd(tools *toolchain.Toolchain, cflags []string, link LinkOptions) *frontEnd {
	f := &frontEnd{tools: tools, cflags: cflags, codeModel: "-fPIE"}
	if slices.Contains(strings.Fields(link.Command+" "+link.Flags), "-shared") {
		f.codeModel = "-fPIC"
	}
	return f
}

// asGiven returns how a compiler compiles a module for its unmixed build.
func (f *frontEnd) asGiven(ctx context.Context, s spec, m *program.Module) (toolchain.Compilation, error) {
	cc, err := f.tools.Find(ctx, m.Language, s.command...)
	if err != nil {
		return toolchain.Compilation{}, err
	}
	switch {
	case m.Language == program.Fortran && cc.Family != toolchain.Clang:
		return f.withModules(ctx, cc, s, m)
	case m.Language.OnlyBy != "":
		return toolchain.Compilation{}, needsOwnCompiler(m.Language)
	}
	return f.withFlags(cc, m, nil, s.args), nil
}

func needsOwnCompiler(language *program.Language) error {
	return fmt.Errorf("it cannot compile %s: both -good and -bad must be a %s", language.Name, language.OnlyBy)
}

// compilation returns how a side reads a module by itself, without link-time optimisation. A backend
// reads it through clang.
func (f *frontEnd) compilation(ctx context.Context, s spec, m *program.Module) (toolchain.Compilation, error) {
	if !s.kind.takesSource {
		return f.byClang(ctx, m, "-O2")
	}
	c, err := f.asGiven(ctx, s, m)
	c.Flags = notMatching(c.Flags, wholeProgramFlags...)
	return c, err
}

func (f *frontEnd) byClang(ctx context.Context, m *program.Module, defaults ...string) (toolchain.Compilation, error) {
	if m.Language.OnlyBy != "" {
		return toolchain.Compilation{}, needsOwnCompiler(m.Language)
	}
	cc, err := f.tools.Find(ctx, m.Language, "clang")
	if err != nil {
		return toolchain.Compilation{}, err
	}
	c := f.withFlags(cc, m, defaults, nil)
	if usesLTO(c.Flags) {
		f.tools.Events.Notef("a side that takes IR gets one file at a time, so it compiles without -flto")
	}
	c.Flags = notMatching(c.Flags, wholeProgramFlags...)
	return c, nil
}

// withFlags puts a module's flags in order. The later ones override the earlier.
func (f *frontEnd) withFlags(cc *toolchain.Compiler, m *program.Module, defaults, own []string) toolchain.Compilation {
	var target []string
	if m.Triple == "" {
		target = f.tools.TargetFlags(cc.Family)
	} else if f.tools.Target.Cross() {
		target = []string{"--target=" + m.Triple} // clang would put ours in place of the module's own
	}
	users := slices.Concat(m.Flags, f.cflags, own)
	target = append(target, f.tools.HexagonClangFlags(cc.Family, users, f.codeModel == "-fPIC")...)
	flags := slices.Concat(target, defaults, []string{f.codeModel}, users)
	if cc.Family != toolchain.Other {
		flags = notMatching(flags, onlyForLink...)
	}
	for _, flag := range matching(flags, debugFormatFlags...) {
		f.tools.Events.Notef("compiling without %s, which changes only how debug information is stored", flag)
	}
	flags = notMatching(flags, debugFormatFlags...)
	return toolchain.Compilation{Toolchain: f.tools, Compiler: cc, Module: m, Flags: flags}
}

var (
	// wholeProgramFlags let a compiler count on all the rest of the program.
	wholeProgramFlags = []string{
		"-flto", "-ffat-lto-objects", "-fno-fat-lto-objects", "-fuse-linker-plugin", "-fwhole-program",
		"-fvirtual-function-elimination",
	}
	// debugFormatFlags would give a second file, or sections that cannot be edited.
	debugFormatFlags = []string{"-gsplit-dwarf", "-gz"}
)

// assembleFile makes the object of a module of assembly, for a side that cannot.
func (f *frontEnd) assembleFile(ctx context.Context, m *program.Module) ([]byte, error) {
	c, err := f.byClang(ctx, m)
	if err != nil {
		return nil, err
	}
	return c.Run(ctx, "-c")
}

// bitcode returns the IR that backends get, prepared for a split.
func (f *frontEnd) bitcode(ctx context.Context, m *program.Module, split hybrid.Split) (weakenedIR, error) {
	create := sync.OnceValues(func() (weakenedIR, error) {
		if split != asGiven {
			return f.preparedBitcode(ctx, m, split)
		}
		data, err := f.plainBitcode(ctx, m)
		return weakenedIR{data: data}, err
	})
	once, _ := f.made.LoadOrStore(irKey{m, split}, create)
	return once.(func() (weakenedIR, error))()
}

func (f *frontEnd) plainBitcode(ctx context.Context, m *program.Module) ([]byte, error) {
	switch {
	case !m.Is(program.IR):
		c, err := f.byClang(ctx, m, "-O2")
		if err != nil {
			return nil, err
		}
		return c.Run(ctx, "-emit-llvm", "-c")
	case m.Language.Foreign != nil:
		text, err := m.ForeignText()
		if err != nil {
			return nil, err
		}
		return f.tools.Assemble(ctx, text)
	}
	data, err := os.ReadFile(m.Path)
	if err != nil || !m.Language.IsText {
		return data, err
	}
	return f.tools.Assemble(ctx, data)
}

func (f *frontEnd) preparedBitcode(ctx context.Context, m *program.Module, split hybrid.Split) (weakenedIR, error) {
	c, err := f.byClang(ctx, m, "-O2")
	if err != nil {
		return weakenedIR{}, err
	}
	if m.Is(program.IR) {
		c.Flags = append(c.Flags, noPasses...) // a backend gets the user's IR unoptimised
	}
	return compileWeakened(ctx, c, split, "-emit-llvm", "-c")
}

// wantsFixedAddress reports whether a compiler's flags turn position independence off.
func wantsFixedAddress(cflags []string) (fixed bool) {
	for _, flag := range cflags {
		switch strings.ToLower(flag) {
		case "-fno-pic", "-fno-pie":
			fixed = true
		case "-fpic", "-fpie":
			fixed = false
		}
	}
	return fixed
}
