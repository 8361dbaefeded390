// Package compile drives a translation: it opens the module, has workers compile its functions in
// parallel, and merges their results in input order, so that the output does not depend on how
// many workers there were.
//
// recipe.go lists the passes, worker.go runs them, and merge.go builds the object.
package compile

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/itanium"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/optimise"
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

// Options are translator.Options, checked and resolved. The fields without a comment are as there.
type Options struct {
	// Targets is those that the module may be for. The first serves if it names none.
	Targets []*target.Target
	// AllTargets, if set, takes their place for a module that the first does not accept.
	AllTargets func() []*target.Target
	// Triple, if set, replaces the module's.
	Triple    string
	Overrides Overrides
	// CPU adds to the features that functions name.
	CPU     cpu.Defaults
	Threads int
	// Optimize picks the recipe of -O2.
	Optimize bool
	// Text asks for assembly, and Listing for instructions in it rather than bytes.
	Text, Listing                  bool
	Prefix                         string
	Namespace                      string
	Externalize                    bool
	FunctionSections, DataSections bool
	SkipUnimplemented              bool
	Sandbox                        bool
	Verify                         bool
	// ReadOnly decodes the module, and makes no code.
	ReadOnly       bool
	DisabledPasses []string
	ListPasses     bool
	// Passes is the optimiser's, and RunsOptimiser says whether it runs at all.
	Passes        optimise.Recipe
	RunsOptimiser bool

	Log           io.Writer
	Verbose       Verbosity
	VerboseFocus  string
	Timing, Stats bool
	// Warn, if set, receives each warning of a translation that succeeds.
	Warn func(text string)
	// Assemble turns assembly text into an ELF object.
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
	// dropsCode is set if no merge will follow, so that workers need keep no results.
	dropsCode bool
	// optimised is nil unless the optimiser runs.
	optimised *optimised
	// sourceNames has those of the definitions, by id, if Namespace has changed them.
	sourceNames []string
	// skippedAliases are left out with the functions that they name.
	skippedAliases []Skipped
}

// Run translates a module of LLVM or PNaCl bitcode.
func Run(ctx context.Context, input []byte, options *Options) (output []byte, skipped []Skipped, err error) {
	j := &job{ctx: ctx, options: options}
	j.clock.start()
	failure := ir.Catch(func() { output, skipped, err = j.run(input) })
	if failure != nil {
		return nil, nil, failure
	}
	return output, skipped, err
}

func (j *job) run(input []byte) (output []byte, skipped []Skipped, err error) {
	j.open(input)
	j.compileAll(func(*function) bool { return true })
	j.clock.lap("compile functions")
	var asm *assembly
	if j.firstFailure() == nil && !j.options.ReadOnly {
		asm, err = j.assembleSnippets()
		if err != nil {
			return nil, nil, err
		}
	}
	if j.target.Object.AddressesLocalsApart && j.firstFailure() == nil {
		j.exportSkipped()
	}
	for i := range j.functions {
		j.log(j.functions[i].log)
	}
	if err := j.firstFailure(); err != nil {
		return nil, nil, err
	}
	o, err := j.merge(asm)
	if err != nil {
		return nil, nil, err
	}
	j.clock.lap("merge")
	output = j.write(o)
	j.report()
	if j.options.Warn != nil {
		for _, text := range j.module.Warnings.Sorted() {
			j.options.Warn(text)
		}
	}
	return output, j.skipped(), nil
}

// open reads a module's tables, and prepares everything that the workers share.
func (j *job) open(input []byte) {
	j.file = j.openSource(input)
	j.module = j.file.Module
	j.recipe = om1
	switch {
	case j.options.ReadOnly:
		j.recipe = readOnly
	case j.options.Optimize:
		j.recipe = o2
	}
	j.disablePasses()
	j.options.Overrides.apply(j.module)
	if j.options.Sandbox {
		j.dropBranchProtection()
	}
	j.checkProcessor()
	j.checkFeatures()
	j.findFarVariables()
	j.renameDefinitions()
	j.clock.lap("read tables")
	if j.options.RunsOptimiser && !j.options.ReadOnly {
		j.optimise()
	}
	j.listFunctions()
}

// renameDefinitions applies Externalize and Prefix, and marks the private names.
func (j *job) renameDefinitions() {
	// The private names are parts of one string, which spares an allocation for each.
	var private strings.Builder
	renames := j.options.Namespace != "" || j.options.Prefix != ""
	for id := range j.module.Globals {
		g := &j.module.Globals[id]
		if !g.Defined || isSpecial(g) {
			continue
		}
		if j.options.Externalize && g.Linkage.IsLocal() {
			g.Linkage = ir.External
		}
		if j.options.Namespace != "" {
			j.sourceNames = append(j.sourceNames, make([]string, id+1-len(j.sourceNames))...)
			j.sourceNames[id] = g.Name
		}
		if renames {
			g.Name = j.renamed(g.Name)
		}
		if g.Linkage == ir.Private {
			start := private.Len()
			private.WriteString(privatePrefix)
			private.WriteString(g.Name)
			g.Name = private.String()[start:]
		}
	}
}

// renamed applies Namespace and then Prefix. A name that cannot go into a namespace gets that as a prefix too.
func (j *job) renamed(name string) string {
	if namespace := j.options.Namespace; namespace != "" {
		nested, isNested := itanium.InNamespace(name, namespace)
		if !isNested {
			nested = namespace + name
		}
		name = nested
	}
	return j.options.Prefix + name
}

func (j *job) listFunctions() {
	globals := j.module.Globals
	count := 0
	for id := range globals {
		if needsCode(&globals[id]) {
			count++
		}
	}
	j.functions = make([]function, 0, count)
	for id := range globals {
		if needsCode(&globals[id]) {
			j.functions = append(j.functions, function{id: ir.GlobalID(id)})
		}
	}
}

func needsCode(g *ir.Global) bool { return g.Defined && g.Kind == ir.Function && !isSpecial(g) }

// privatePrefix starts the names that assemblers keep out of the symbol table.
const privatePrefix = ".L"

// isSpecial reports whether a global is only for the compiler, as llvm.used is, and gets no symbol.
func isSpecial(g *ir.Global) bool {
	return strings.HasPrefix(g.Name, "llvm.") || g.Section == "llvm.metadata"
}

// sourceName is a definition's name as the module has it.
func (j *job) sourceName(id ir.GlobalID) string {
	if int(id) < len(j.sourceNames) && j.sourceNames[id] != "" {
		return j.sourceNames[id]
	}
	g := &j.module.Globals[id]
	name := g.Name
	if g.Linkage == ir.Private {
		name = strings.TrimPrefix(name, privatePrefix)
	}
	return strings.TrimPrefix(name, j.options.Prefix)
}

// compileAll has the workers take the wanted functions in order, until one fails. All before that
// one are finished, so the first failure is the same for any number of workers.
func (j *job) compileAll(wanted func(*function) bool) {
	var next atomic.Int64
	count := int64(len(j.functions))
	work := func(w *worker) {
		for {
			i := next.Add(1) - 1
			if i >= count || j.ctx.Err() != nil {
				return
			}
			f := &j.functions[i]
			if !wanted(f) {
				continue
			}
			w.compile(f)
			if j.hasFailed(f) {
				next.Store(count)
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

// hasFailed reports whether a function's failure ends the translation.
func (j *job) hasFailed(f *function) bool { return f.failure != nil && !j.isSkipped(f) }

func (j *job) firstFailure() error {
	for i := range j.functions {
		if f := &j.functions[i]; j.hasFailed(f) {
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
		return o.Text(j.target.Syntax.Opening)
	}
	return o.ELF()
}

// log drops errors: a log that cannot be written is no reason to lose the translation.
func (j *job) log(text []byte) {
	if len(text) > 0 {
		_, _ = j.options.Log.Write(text)
	}
}
