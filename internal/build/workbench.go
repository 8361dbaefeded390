package build

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/inspect"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/shell"
)

// A Workbench compiles one file of a pairing in other ways, to learn about a culprit in it.
type Workbench struct {
	pairing *Pairing
	build   *Build
	module  *program.Module
	unit    hybrid.Unit
	// bindings are those of the IR that Input last returned.
	bindings bindings
}

// A codeGenerator is a producer whose back end can be run alone, on IR that we give it.
type codeGenerator interface {
	describe(context.Context, *program.Module) (Compiler, error)
	generate(ctx context.Context, m *program.Module, ir []byte, llvmOptions []string) (Output, error)
}

// Compiler describes the bad side's program for the file.
type Compiler struct {
	// Clang and LLC say whether it is one of those.
	Clang, LLC bool
	// Path is the program, if it is one that can be run by itself. Flags are all that it is given.
	Path  string
	Flags []string
}

// Output is the file that a tool has made, and what it printed meanwhile.
type Output struct {
	Data []byte
	Log  string
}

// Workbench returns the one for an item's file.
func (p *Pairing) Workbench(file string) (*Workbench, error) {
	i := slices.IndexFunc(p.modules, func(m *program.Module) bool { return m.Name == file })
	if i < 0 {
		return nil, fmt.Errorf("%s is not one of the program's files", file)
	}
	return &Workbench{pairing: p, build: p.build, module: p.modules[i], unit: p.units[i]}, nil
}

func (w *Workbench) compilation(ctx context.Context, side *Side) (toolchain.Compilation, error) {
	return w.build.env.frontEnd.compilation(ctx, side.spec, w.module)
}

// DebugObjects yields objects of the file that may have debug information, the cheapest first.
// The sides' own are not compiled with -g, since that can change the code.
func (w *Workbench) DebugObjects(ctx context.Context) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !yield(w.unit.Good) || !yield(w.unit.Bad) || !w.module.Is(program.Source) {
			return
		}
		if own, ok := w.build.Good.producer.(debugProducer); ok {
			for _, m := range w.pairing.twinsOf(w.module) {
				if object, err := own.compileForDebugging(ctx, m); err == nil && !yield(object) {
					return
				}
			}
			return
		}
		c, err := w.compilation(ctx, w.build.Good)
		if err != nil {
			return
		}
		for _, level := range [][]string{{"-O0"}, nil} { // some code compiles only when it is optimised
			object, err := c.Run(ctx, append(level, "-w", "-g", "-c")...)
			if err == nil && !yield(object) {
				return
			}
		}
	}
}

// DifferentLayouts names the types that the sides lay out differently in the file, as far as that can be seen.
func (w *Workbench) DifferentLayouts(ctx context.Context) []string {
	objects := [...][]byte{w.unit.Good, w.unit.Bad} // finished ones may have debug information
	for i, side := range []*Side{w.build.Good, w.build.Bad} {
		if !w.module.Is(program.Source) {
			break
		}
		if crates, ok := side.producer.(*cratesSide); ok {
			objects[i], _ = crates.compileForDebugging(ctx, w.module)
		} else if c, err := w.compilation(ctx, side); err == nil {
			objects[i], _ = c.Run(ctx, "-w", "-g", "-c") // without it, nothing is seen
		}
	}
	return inspect.DifferentLayouts(objects[0], objects[1])
}

// Compiler returns the bad side's. Finished objects have none.
func (w *Workbench) Compiler(ctx context.Context) (Compiler, error) {
	side, ok := w.build.Bad.producer.(codeGenerator)
	if !ok || w.module.Is(program.Assembly) {
		return Compiler{}, errors.New("it was not compiled here from C, C++ or IR")
	}
	if slices.Contains(w.pairing.LTOFiles, w.module.Name) {
		return Compiler{}, errors.New("it needs link-time optimisation, whose passes are not searched")
	}
	return side.describe(ctx, w.module)
}

// Preprocessed returns the file as the bad side's compiler sees it, and a name for that. It returns
// nothing if the side reads no source.
func (w *Workbench) Preprocessed(ctx context.Context) (name string, text []byte, err error) {
	if !w.module.Is(program.Source) || !w.build.Bad.kind.takesSource {
		return "", nil, nil
	}
	c, err := w.compilation(ctx, w.build.Bad)
	if err != nil {
		return "", nil, err
	}
	if c.Source != nil {
		text, err = c.Alone()
		return "source" + filepath.Ext(w.module.Path), text, err
	}
	if extension := filepath.Ext(w.module.Path); extension == ".i" || extension == ".ii" {
		text, err = os.ReadFile(w.module.Location())
	} else {
		text, err = c.Run(ctx, "-w", "-E")
	}
	return "source" + w.module.Language.Preprocessed, text, err
}

// Input returns the IR that the bad side starts from: a backend's bitcode, or what clang's front end makes.
func (w *Workbench) Input(ctx context.Context) ([]byte, error) {
	split := w.pairing.preparation()
	if w.build.Bad.kind.takesIR {
		ir, err := w.build.env.frontEnd.bitcode(ctx, w.module, split)
		w.bindings = ir.bindings
		return ir.data, err
	}
	c, err := w.compilation(ctx, w.build.Bad)
	if err != nil {
		return nil, err
	}
	text, err := unoptimisedIR(ctx, c)
	if err != nil || split == asGiven {
		return text, err
	}
	ir := weakenDefinitions(text, split)
	w.bindings = ir.bindings
	return ir.data, nil
}

// Optimise has the bad side's clang run its optimiser, and returns bitcode.
func (w *Workbench) Optimise(ctx context.Context, ir []byte, llvmOptions ...string) (Output, error) {
	c, err := w.compilation(ctx, w.build.Bad)
	if err != nil {
		return Output{}, err
	}
	return runClangOnIR(ctx, c, ir, llvmOptions, "-emit-llvm")
}

// Generate runs only the code generator of a SPEC, which must be a clang or take IR, and returns an object.
func (w *Workbench) Generate(ctx context.Context, line []string, ir []byte, llvmOptions ...string) (Output, error) {
	s, err := parseSpec(program.Bad, shell.Join(line...))
	if err != nil {
		return Output{}, err
	}
	side := s.newSide(w.build.env)
	if err := side.open(ctx); err != nil {
		return Output{}, err
	}
	generator, ok := side.producer.(codeGenerator)
	if !ok {
		return Output{}, errors.New("it cannot compile IR")
	}
	return generator.generate(ctx, w.module, ir, llvmOptions)
}

// Link writes a hybrid in which some of the file's functions come from an object made from Input.
// Where the bad side inlines, they all do: without a pass, a function may call what it had inlined.
// Where it is not prepared at all, so do the file's data.
func (w *Workbench) Link(ctx context.Context, object []byte, symbols []string, output string) error {
	object, err := w.bindings.restore(object)
	if err != nil {
		return err
	}
	p := w.pairing
	link := func(ctx context.Context, i int, d hybrid.Driver, path string) error {
		if !w.module.IsIn(p.parts[i].binary) {
			return p.parts[i].matched.Link(ctx, d, nil, path)
		}
		matched, bad, err := w.pairAgain(p.parts[i], object, symbols)
		if err != nil {
			return err
		}
		return matched.Link(ctx, d, bad, path)
	}
	return w.build.linker.linkEach(ctx, p.line, output, link)
}

// pairAgain pairs a binary with another bad object for the file, and returns the items to take from that.
func (w *Workbench) pairAgain(in *part, object []byte, symbols []string) (*hybrid.Program, []int, error) {
	units := slices.Clone(in.units)
	unit := &units[in.unitOf[w.module]]
	unit.Bad = object
	if w.TakesWholeFile() {
		unit.Split = hybrid.Files
	}
	matched, err := hybrid.Pair(units)
	if err != nil {
		return nil, nil, err
	}
	var bad []int
	for i, item := range matched.Items() {
		isWanted := w.pairing.Split != hybrid.Functions || slices.Contains(symbols, item.Symbol)
		if item.File == w.module.Name && !item.Data && isWanted {
			bad = append(bad, i)
		}
	}
	if len(bad) == 0 {
		return nil, nil, errors.New("the function is not in that object")
	}
	return matched, bad, nil
}

// TakesWholeFile reports whether [Workbench.Link] takes all of the object, data too.
func (w *Workbench) TakesWholeFile() bool { return !w.pairing.Split.IsPrepared() }
