package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	// hasCoroutines is set by Input, which splits them unless keepsCoroutines is.
	hasCoroutines, keepsCoroutines bool
	// fellows holds, by file, the culprit's members in other files.
	fellows map[string][]string
}

// A describer is a producer that can say what compiles a module.
type describer interface {
	describe(context.Context, *program.Module) (Compiler, error)
}

// A codeGenerator is a producer whose back end can be run alone, on IR that we give it.
type codeGenerator interface {
	generate(ctx context.Context, m *program.Module, ir []byte, llvmOptions []string) (Output, error)
}

// Compiler describes the bad side's program for the file.
type Compiler struct {
	// These say whether it is one of those.
	Clang, LLC, GCC, Rustc, Translator bool
	// Version is clang's major one.
	Version int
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

// AddFellow has a symbol of another file bad too, in every hybrid that the workbench links.
func (w *Workbench) AddFellow(file, symbol string) {
	if w.fellows == nil {
		w.fellows = map[string][]string{}
	}
	w.fellows[file] = append(w.fellows[file], symbol)
}

// Language is the file's.
func (w *Workbench) Language() *program.Language { return w.module.Language }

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
		c.Flags = withoutSystemHeaders(c.Flags)
		for _, level := range [][]string{{"-O0"}, nil} { // some code compiles only when it is optimised
			object, err := c.Run(ctx, append(level, "-w", "-g", "-c")...)
			if err == nil && !yield(object) {
				return
			}
		}
	}
}

// withoutSystemHeaders turns each -isystem into an -I that is searched at the same point. If a system header
// declares a C function, gcc gives that as the place of its definition.
func withoutSystemHeaders(flags []string) []string {
	others := notMatching(flags, "-isystem")
	for _, flag := range groupFlags(matching(flags, "-isystem")) {
		others = append(others, "-I"+strings.TrimPrefix(strings.Join(flag, ""), "-isystem"))
	}
	return others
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
	if w.build.Bad.kind.isPremade {
		return Compiler{}, errors.New("finished objects have no source or IR to compile again")
	}
	side, ok := w.build.Bad.producer.(describer)
	if !ok || w.module.Is(program.Assembly) {
		return Compiler{}, errors.New("it was not compiled here from source or IR")
	}
	return side.describe(ctx, w.module)
}

// Reader returns the compiler that reads the bad side's source. For a side that takes IR, that is clang.
func (w *Workbench) Reader(ctx context.Context) (Compiler, error) {
	if !w.module.Is(program.Source) {
		return Compiler{}, errors.New("there is no source")
	}
	if !w.build.Bad.kind.takesIR {
		if c, err := w.Compiler(ctx); !c.Translator {
			return c, err
		}
	}
	c, err := w.compilation(ctx, w.build.Bad)
	if err != nil {
		return Compiler{}, err
	}
	return describeCompilation(c), nil
}

// Assembly returns the text that the reader makes of the file.
func (w *Workbench) Assembly(ctx context.Context) ([]byte, error) {
	c, err := w.compilation(ctx, w.build.Bad)
	if err != nil {
		return nil, err
	}
	return c.Run(ctx, "-w", "-S")
}

// Query runs the bad side's compiler with its flags and some more, on no input.
func (w *Workbench) Query(ctx context.Context, flags ...string) (Output, error) {
	c, err := w.compilation(ctx, w.build.Bad)
	if err != nil {
		return Output{}, err
	}
	data, log, err := c.Compiler.Run(ctx, w.module.Dir, nil, slices.Concat(c.Accepted(), flags)...)
	return Output{data, log}, err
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
		text, _ = c.Alone()
		return "source" + filepath.Ext(w.module.Path), text, nil
	}
	if extension := filepath.Ext(w.module.Path); extension == ".i" || extension == ".ii" {
		text, err = os.ReadFile(w.module.Location())
	} else {
		text, err = c.Run(ctx, "-w", "-E")
	}
	return "source" + w.module.Language.Preprocessed, text, err
}

// Companions returns, by name, the files that Fortran needs even when it is preprocessed.
func (w *Workbench) Companions(ctx context.Context) (map[string][]byte, error) {
	if w.module.Language != program.Fortran {
		return nil, nil
	}
	c, err := w.compilation(ctx, w.build.Bad)
	if err != nil {
		return nil, err
	}
	_, others := c.Alone()
	return others, nil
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
	if err != nil {
		return nil, err
	}
	if split != asGiven {
		ir := weakenDefinitions(text, split)
		w.bindings = ir.bindings
		text = ir.data
	}
	return w.splitCoroutines(ctx, c, text)
}

// splitCoroutines lowers those of unoptimised IR. No back end can compile one, and clang 22 leaves it unsplit if
// its optimiser is stopped early. The pipeline of -O0 does little else than split them.
func (w *Workbench) splitCoroutines(ctx context.Context, c toolchain.Compilation, text []byte) ([]byte, error) {
	w.hasCoroutines = bytes.Contains(text, []byte("@llvm.coro.id("))
	if !w.hasCoroutines || w.keepsCoroutines {
		return text, nil
	}
	lowered, err := runClangOnIR(ctx, c, text, nil, "-O0", "-fno-sanitize=all", "-S", "-emit-llvm")
	return lowered.Data, err
}

// KeepCoroutines has Input leave them to the optimiser from now on. It reports whether that makes a difference.
func (w *Workbench) KeepCoroutines() bool {
	differs := w.hasCoroutines && !w.keepsCoroutines
	w.keepsCoroutines = true
	return differs
}

// Optimise has the bad side's clang run its optimiser, and returns bitcode.
func (w *Workbench) Optimise(ctx context.Context, ir []byte, llvmOptions ...string) (Output, error) {
	c, err := w.compilation(ctx, w.build.Bad)
	if err != nil {
		return Output{}, err
	}
	return runClangOnIR(ctx, c, ir, llvmOptions, "-emit-llvm")
}

// openSide makes a side of any SPEC whose code can stand in for the bad side's.
func (w *Workbench) openSide(ctx context.Context, line []string) (*Side, error) {
	s, err := parseSpec(program.Bad, shell.Join(line...))
	if err != nil {
		return nil, err
	}
	if w.build.Bad.isSandboxed() && !s.isSandboxed() {
		return nil, errors.New("it makes no code for the sandbox")
	}
	side := s.newSide(w.build.env)
	return side, side.open(ctx)
}

// Generate runs only the code generator of a SPEC, which must be a clang or take IR, and returns an object.
func (w *Workbench) Generate(ctx context.Context, line []string, ir []byte, llvmOptions ...string) (Output, error) {
	side, err := w.openSide(ctx, line)
	if err != nil {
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
func (w *Workbench) Link(ctx context.Context, data []byte, symbols []string, output string) error {
	data, err := w.bindings.restore(data)
	if err != nil {
		return err
	}
	objects := map[*program.Module]object{w.module: {data: data}}
	r := &Recompiled{workbench: w, objects: objects, isWhole: w.TakesWholeFile()}
	return r.Link(ctx, symbols, output)
}

// TakesWholeFile reports whether [Workbench.Link] takes all of the object, data too.
func (w *Workbench) TakesWholeFile() bool { return !w.pairing.Split.IsPrepared() }
