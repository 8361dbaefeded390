package build

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/cli"
	"example.com/sz/internal/hybrid"
)

// Workbench compiles one file of the paired program in other ways, to learn about a culprit in it.
type Workbench struct {
	b    *Build
	m    *module
	unit int
	// bindings are what isolation took from the symbols of the IR last returned by Input.
	bindings map[string]elf.SymBind
}

// Workbench returns the one for an item's file.
func (b *Build) Workbench(file string) (*Workbench, error) {
	unit := slices.IndexFunc(b.units, func(u hybrid.Unit) bool { return u.Name == file })
	if unit < 0 {
		return nil, fmt.Errorf("%s is not one of the program's files", file)
	}
	return &Workbench{b: b, m: b.paired[unit], unit: unit}, nil
}

func (m *module) hasSource() bool { return m.finished == nil && m.language <= cxx }

// sourceCompilation is how a side reads a module's source: itself, or through clang.
func (b *Build) sourceCompilation(ctx context.Context, side *Side, m *module) (compilation, error) {
	command, defaults, args := side.command, []string(nil), side.args
	if side.kind != compilerSide {
		command, defaults, args = []string{"clang"}, []string{"-O2"}, nil
	}
	cc, err := b.compiler(ctx, command, m.language)
	if err != nil {
		return compilation{}, err
	}
	return compilation{cc: cc, module: m, flags: b.flags(cc, m, defaults, args)}, nil
}

// DebugObjects yields objects of the file that may have debug information, the cheapest first.
// The sides' own are not compiled with -g, since that can change the code.
func (w *Workbench) DebugObjects(ctx context.Context) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if unit := w.b.units[w.unit]; !yield(unit.Good) || !yield(unit.Bad) || !w.m.hasSource() {
			return
		}
		for _, extra := range [][]string{{"-O0"}, nil} { // some code compiles only when optimised
			run, err := w.b.sourceCompilation(ctx, w.b.Good, w.m)
			if err != nil {
				return
			}
			if object, err := w.b.compileSource(ctx, run, append(extra, "-w", "-g", "-c")...); err == nil && !yield(object) {
				return
			}
		}
	}
}

// Compiler describes the bad side's program for the file.
type Compiler struct {
	// Clang and LLC say whether it is one of those.
	Clang, LLC bool
	// Path is the program, if it is one that can be run by itself. Flags are all that it is given.
	Path  string
	Flags []string
}

// Compiler returns the bad side's. Finished objects have none.
func (w *Workbench) Compiler(ctx context.Context) (Compiler, error) {
	switch side := w.b.Bad; {
	case side.kind == tree || w.m.language == assembly:
		return Compiler{}, errors.New("it was not compiled here from C, C++ or IR")
	case side.kind == compilerSide:
		run, err := w.b.sourceCompilation(ctx, side, w.m)
		if err != nil {
			return Compiler{}, err
		}
		return Compiler{Clang: run.cc.family == clang, Path: run.cc.command[len(run.cc.command)-1], Flags: run.accepted()}, nil
	case side.command[0] == "sz" || strings.HasPrefix(side.command[0], "plugin:"):
		return Compiler{}, nil
	default:
		path, err := w.b.findLLC(side)
		flags := side.args
		if triple := w.b.defaultTriple(w.m); triple != "" && len(side.claims()) == 0 {
			flags = append([]string{"-mtriple=" + triple}, flags...)
		}
		return Compiler{LLC: true, Path: path, Flags: flags}, err
	}
}

func (run compilation) accepted() []string {
	return slices.DeleteFunc(slices.Clone(run.flags), func(flag string) bool {
		_, refused := run.cc.refused.Load(flag)
		return refused
	})
}

// Preprocessed returns the file as the bad side's compiler sees it, and a name for that. It returns
// nothing if the side reads no source.
func (w *Workbench) Preprocessed(ctx context.Context) (name string, text []byte, err error) {
	if !w.m.hasSource() || w.b.Bad.kind != compilerSide {
		return "", nil, nil
	}
	run, err := w.b.sourceCompilation(ctx, w.b.Bad, w.m)
	if err != nil {
		return "", nil, err
	}
	if ext := filepath.Ext(w.m.path); ext == ".i" || ext == ".ii" {
		text, err = os.ReadFile(within(w.m.dir, w.m.path))
	} else {
		text, err = w.b.compileSource(ctx, run, "-w", "-E")
	}
	return map[language]string{c: "source.i", cxx: "source.ii"}[w.m.language], text, err
}

// Input returns the IR that the bad side starts from: a backend's bitcode, or for clang what its
// front end makes.
func (w *Workbench) Input(ctx context.Context) ([]byte, error) {
	how := w.b.isolation()
	if w.b.Bad.kind == backend {
		ir, err := w.b.bitcode(ctx, w.m, how)
		w.bindings = ir.bindings
		return ir.data, err
	}
	run, err := w.b.sourceCompilation(ctx, w.b.Bad, w.m)
	if err != nil {
		return nil, err
	}
	text, err := w.b.unoptimisedIR(ctx, run)
	if err == nil && how != asGiven {
		text, w.bindings = weakenDefinitions(text, how)
	}
	return text, err
}

// Optimise has the bad side's clang run its optimiser, and returns bitcode and what clang printed.
func (w *Workbench) Optimise(ctx context.Context, ir []byte, llvmOptions ...string) ([]byte, string, error) {
	return w.clang(ctx, w.b.Bad, ir, llvmOptions, "-emit-llvm")
}

func (w *Workbench) clang(ctx context.Context, side *Side, ir []byte, llvmOptions []string, extra ...string) ([]byte, string, error) {
	run, err := w.b.sourceCompilation(ctx, side, w.m)
	if err != nil {
		return nil, "", err
	}
	args := slices.Concat(run.accepted(), sectionFlags, extra)
	for _, option := range llvmOptions {
		args = append(args, "-mllvm", option)
	}
	return run.cc.run(ctx, w.m.dir, ir, append(args, "-w", "-Qunused-arguments", "-c", "-x", "ir", "-", "-o", "-")...)
}

// Generate runs only the code generator of a SPEC, which must be a clang or take IR. It returns the
// object and what was printed.
func (w *Workbench) Generate(ctx context.Context, spec []string, bitcode []byte, llvmOptions ...string) ([]byte, string, error) {
	side, err := parseSide("bad", cli.Join(spec...), "")
	if err == nil {
		err = w.b.open(ctx, side)
	}
	switch {
	case err != nil:
		return nil, "", err
	case side.kind == backend:
		result, err := side.backend.Compile(ctx, w.b.request(w.m, bitcode, slices.Concat(side.args, llvmOptions)))
		if err != nil {
			return nil, "", err
		}
		return result.Object, result.Diagnostics, nil
	case side.compiler.family != clang:
		return nil, "", errors.New("it cannot compile IR")
	}
	return w.clang(ctx, side, bitcode, llvmOptions, noPasses...)
}

// Link writes a hybrid in which some of the file's functions come from an object made from Input.
// Where the bad side inlines, they all do: without a pass, a function may call what it had absorbed.
func (w *Workbench) Link(ctx context.Context, object []byte, symbols []string, output string) (err error) {
	units := slices.Clone(w.b.units)
	units[w.unit].Bad = object
	if len(w.bindings) > 0 {
		units[w.unit].Bad, err = hybrid.Rebind(object, w.bindings)
		if err != nil {
			return err
		}
	}
	program, err := hybrid.Pair(units)
	if err != nil {
		return err
	}
	var bad []int
	for i, item := range program.Items() {
		if item.File == w.m.name && !item.Data && (w.b.Split() != Functions || slices.Contains(symbols, item.Symbol)) {
			bad = append(bad, i)
		}
	}
	if len(bad) == 0 {
		return errors.New("the function is not in that object")
	}
	return program.Link(ctx, w.b.Driver, bad, output)
}

// IsGCC reports whether a side that has compiled is a gcc.
func (s *Side) IsGCC() bool { return s.compiler != nil && s.compiler.family == gcc }

// lenient flags give a meaning to what the language leaves undefined, and so blind a sanitizer.
var lenient = []string{"-fwrapv", "-fwrapv-pointer", "-fno-strict-overflow", "-fno-delete-null-pointer-checks"}

// LinkSanitized writes the good build with a sanitizer. UBSan gets the bad side's rules of the language.
// With byClang, that stands in for the good side's compiler.
func (b *Build) LinkSanitized(ctx context.Context, sanitizer string, byClang bool, output string) error {
	if !slices.ContainsFunc(b.paired, (*module).hasSource) {
		return errors.New("it needs the program's C or C++ source")
	}
	flag, side := "-fsanitize="+sanitizer, *b.Good
	if byClang {
		side.command = []string{"clang"}
	}
	side.args = slices.DeleteFunc(slices.Clone(side.args), func(arg string) bool {
		return sanitizer == "undefined" && slices.Contains(lenient, arg) && !slices.Contains(b.Bad.args, arg)
	})
	objects := make([]hybrid.Object, len(b.paired))
	err := each(ctx, len(objects), func(ctx context.Context, i int) error {
		m := b.paired[i]
		if !m.hasSource() {
			o, err := b.object(ctx, b.Good, m, asGiven)
			objects[i] = hybrid.Object{Name: m.name, Data: o.data}
			return err
		}
		run, err := b.sourceCompilation(ctx, &side, m)
		if err == nil {
			objects[i].Name = m.name
			objects[i].Data, err = b.compileSource(ctx, run, flag, "-g", "-w", "-c")
		}
		return err
	})
	if err != nil {
		return err
	}
	driver, err := b.driver(&side, flag)
	if err != nil {
		return err
	}
	driver.Command = strings.Replace(driver.Command, "{objects}", "{objects} "+flag, 1)
	return driver.Link(ctx, objects, output)
}
