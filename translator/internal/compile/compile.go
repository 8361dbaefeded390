// Package compile drives a translation: it opens the module, has workers compile its functions in
// parallel, and merges their results in input order, so that the output does not depend on how
// many workers there were. recipe.go has the passes.
package compile

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
)

// Verbosity is what to log after each pass.
type Verbosity uint8

// The things that can be logged.
const (
	ShowInstructions Verbosity = 1 << iota
	ShowPredecessors
	ShowAllocation
	ShowAssembly
)

// Options are translator.Options, checked and resolved.
type Options struct {
	// Targets is those that the module may be for. The first serves if it names none.
	Targets []*target.Target
	Threads int
	// Optimize picks the recipe of -O2.
	Optimize bool
	// Text asks for assembly, and Listing for instructions in it rather than bytes.
	Text, Listing                  bool
	Prefix                         string
	Externalize                    bool
	FunctionSections, DataSections bool
	SkipUnimplemented              bool
	Verify, ReadOnly               bool

	Log           io.Writer
	Verbose       Verbosity
	VerboseFocus  string
	Timing, Stats bool
	// Assemble turns assembly text into an ELF object. It is called once at most.
	Assemble func(text []byte, triple string, llvmVersion int) ([]byte, error)
}

// A Skipped is a function that was left out.
type Skipped struct{ Symbol, Reason string }

// A job is the translation of one module.
type job struct {
	ctx       context.Context
	options   *Options
	file      source
	module    *ir.Module
	target    *target.Target
	recipe    []pass
	functions []function
	workers   []*worker
	clock     clock
	// skippedAliases are left out with the functions that they name.
	skippedAliases []Skipped
}

// Run translates a module of LLVM or PNaCl bitcode.
func Run(ctx context.Context, input []byte, options *Options) (output []byte, skipped []Skipped, err error) {
	j := &job{ctx: ctx, options: options}
	j.clock.start()
	if failure := ir.Catch(func() { output, skipped, err = j.run(input) }); failure != nil {
		return nil, nil, failure
	}
	return output, skipped, err
}

func (j *job) run(input []byte) (output []byte, skipped []Skipped, err error) {
	j.open(input)
	j.clock.lap("read tables")
	j.compileAll(func(*function) bool { return true })
	j.clock.lap("compile functions")
	var assembly *assembly
	if j.firstFailure() == nil && !j.options.ReadOnly {
		assembly, err = j.assembleSnippets()
		if err != nil {
			return nil, nil, err
		}
	}
	for i := range j.functions {
		j.log(j.functions[i].log)
	}
	if err := j.firstFailure(); err != nil {
		return nil, nil, err
	}
	o, err := j.merge(assembly)
	if err != nil {
		return nil, nil, err
	}
	j.clock.lap("merge")
	output = j.write(o)
	j.report()
	return output, j.skipped(), nil
}

func (j *job) open(input []byte) {
	j.file = j.openSource(input)
	j.module = j.file.Module
	j.recipe = om1
	switch {
	case j.options.ReadOnly:
		j.recipe = []pass{decode, orderBlocks}
	case j.options.Optimize:
		j.recipe = o2
	}
	count := 0
	for id := range j.module.Globals {
		g := &j.module.Globals[id]
		if !g.Defined || isSpecial(g) {
			continue
		}
		if g.Kind == ir.Function {
			count++
		}
		if j.options.Externalize && g.Linkage.IsLocal() {
			g.Linkage = ir.External
		}
		g.Name = j.options.Prefix + g.Name
		if g.Linkage == ir.Private {
			g.Name = privatePrefix + g.Name
		}
	}
	j.functions = make([]function, 0, count)
	for id := range j.module.Globals {
		if g := &j.module.Globals[id]; g.Defined && g.Kind == ir.Function && !isSpecial(g) {
			j.functions = append(j.functions, function{id: ir.GlobalID(id)})
		}
	}
}

// privatePrefix starts the names that assemblers keep out of the symbol table.
const privatePrefix = ".L"

// isSpecial reports whether a global speaks to the compiler, and has no symbol.
func isSpecial(g *ir.Global) bool {
	return strings.HasPrefix(g.Name, "llvm.") || g.Section == "llvm.metadata"
}

// sourceName is a definition's name as the module has it.
func (j *job) sourceName(id ir.GlobalID) string {
	g := &j.module.Globals[id]
	name := g.Name
	if g.Linkage == ir.Private {
		name = strings.TrimPrefix(name, privatePrefix)
	}
	return strings.TrimPrefix(name, j.options.Prefix)
}

func (j *job) chooseTarget(triple string) ir.Layout {
	var names []string
	for _, t := range j.options.Targets {
		if triple == "" || t.Accepts(triple) {
			j.target = t
			return t.Layout
		}
		names = append(names, t.Triple)
	}
	ir.FailUnsupported("a module for the target %q; the translator makes code for %s", triple, strings.Join(names, " and "))
	return ir.Layout{}
}

// compileAll has the workers take the wanted functions in order, until one fails. All before that
// one are finished, so the first failure is the same for any number of workers.
func (j *job) compileAll(wanted func(*function) bool) {
	var next atomic.Int64
	work := func(w *worker) {
		for i := next.Add(1) - 1; i < int64(len(j.functions)) && j.ctx.Err() == nil; i = next.Add(1) - 1 {
			if f := &j.functions[i]; wanted(f) {
				w.compile(f)
				if f.failure != nil && !j.isSkipped(f) {
					next.Store(int64(len(j.functions)))
				}
			}
		}
	}
	for len(j.workers) < max(min(j.options.Threads, len(j.functions)), 1) {
		j.workers = append(j.workers, j.newWorker())
	}
	var others sync.WaitGroup
	for _, w := range j.workers[1:] {
		others.Go(func() { work(w) })
	}
	work(j.workers[0])
	others.Wait()
}

func (j *job) isSkipped(f *function) bool {
	return f.failure != nil && f.failure.Kind == ir.Unsupported && j.options.SkipUnimplemented
}

func (j *job) firstFailure() error {
	for i := range j.functions {
		if f := &j.functions[i]; f.failure != nil && !j.isSkipped(f) {
			return fmt.Errorf("function %s: %w", j.sourceName(f.id), f.failure)
		}
	}
	return j.ctx.Err()
}

func (j *job) skipped() (skipped []Skipped) {
	for i := range j.functions {
		if f := &j.functions[i]; j.isSkipped(f) {
			skipped = append(skipped, Skipped{j.module.Globals[f.id].Name, f.failure.Error()})
		}
	}
	return append(skipped, j.skippedAliases...)
}

func (j *job) write(o *object.Object) []byte {
	defer j.clock.lap("write")
	switch {
	case j.options.ReadOnly:
		return nil
	case j.options.Text:
		return o.Text()
	}
	return o.ELF()
}

// log drops errors: a log that cannot be written is no reason to lose the translation.
func (j *job) log(text []byte) {
	if len(text) > 0 {
		_, _ = j.options.Log.Write(text)
	}
}
