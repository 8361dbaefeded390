// This file runs the optimiser, for -passes. It works on the whole module first, and the recipe then starts from the
// bodies that it leaves.

package compile

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"example.com/sz/translator/internal/bitcode"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
	"example.com/sz/translator/internal/optimise"
	"example.com/sz/translator/internal/variables"
)

// loadOptimised stands in a recipe for all its passes up to legalization.
var loadOptimised = pass{"load", func(w *worker) { w.optimised.program.Load(w.id, &w.ir) }, ssaIR}

// optimised is what the optimiser leaves of a module.
type optimised struct {
	program *optimise.Program
	workers []*optimise.Worker
	// logs has what -verbose shows of each function.
	logs  map[ir.GlobalID]*bytes.Buffer
	mutex sync.Mutex
}

// A reader runs the start of a recipe for one of the optimiser's workers.
type reader struct {
	*job
	decoder
	orderer      ir.Orderer
	tracer       variables.Tracer
	expander     legalize.Expander
	readsWeights bool
}

// Function implements optimise.Reader.
func (r *reader) Function(id ir.GlobalID, f *ir.Func) {
	r.decoder.Function(id, f)
	r.orderer.Run(f)
	if d, ok := r.decoder.(*bitcode.Decoder); ok && r.readsWeights {
		d.ReadWeights()
	}
	if r.options.Verify {
		f.Verify(ir.FailMalformed)
	}
	if f.HasVariables() {
		r.tracer.Run(f, true)
	}
	r.expander.Run(f)
	r.observe(f, expandConstants.name)
}

func (j *job) optimise() {
	named := func(name string) func(pass) bool { return func(p pass) bool { return p.name == name } }
	readsWeights := slices.ContainsFunc(j.recipe, named("read branch weights"))
	j.recipe = append([]pass{loadOptimised}, j.recipe[slices.IndexFunc(j.recipe, named(legalizeOperations.name)):]...)
	o := &optimised{logs: map[ir.GlobalID]*bytes.Buffer{}}
	j.optimised = o
	for range max(j.options.Threads, 1) {
		r := &reader{job: j, decoder: j.file.NewDecoder(0), readsWeights: readsWeights}
		if d, ok := r.decoder.(*bitcode.Decoder); ok {
			d.Optimises = true
		}
		w := &optimise.Worker{Reader: r}
		w.Verify = j.options.Verify
		w.Observe = j.observe
		if j.options.Timing {
			w.Times = map[string]time.Duration{}
		}
		o.workers = append(o.workers, w)
	}
	// What is left out, or made visible, may be needed by another object.
	keepsAll := j.options.Externalize || j.options.SkipUnimplemented
	o.program = optimise.Optimise(j.ctx, j.module, j.options.Passes, o.workers, keepsAll)
	for id := range ir.GlobalID(len(j.module.Globals)) {
		if log := o.logs[id]; log != nil {
			j.log(log.Bytes())
		}
	}
	j.clock.lap("optimise")
}

// observe logs a function after one of the optimiser's passes, if the verbosity asks for it.
func (j *job) observe(f *ir.Func, pass string) {
	o := j.options
	showsIR := o.Verbose&(ShowInstructions|ShowPredecessors) != 0
	if !showsIR || o.VerboseFocus != "" && o.VerboseFocus != j.sourceName(f.ID) {
		return
	}
	j.optimised.mutex.Lock()
	defer j.optimised.mutex.Unlock()
	log := j.optimised.logs[f.ID]
	if log == nil {
		log = new(bytes.Buffer)
		j.optimised.logs[f.ID] = log
	}
	log.WriteString("*** " + f.Global().Name + " after " + pass + "\n")
	f.Print(log, o.Verbose&ShowInstructions != 0, o.Verbose&ShowPredecessors != 0)
}

// optimiserTimes calls line with the time of each of the optimiser's passes.
func (j *job) optimiserTimes(line func(name string, took time.Duration)) {
	if j.optimised == nil {
		return
	}
	for _, name := range append([]string{optimise.Reading, optimise.KeepingBodies}, j.options.Passes.Names()...) {
		var sum time.Duration
		for _, w := range j.optimised.workers {
			sum += w.Times[name]
		}
		line("  "+name, sum)
	}
}
