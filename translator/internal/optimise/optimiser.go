package optimise

import (
	"time"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/optimise/cfg"
	"example.com/sz/translator/internal/optimise/clone"
	"example.com/sz/translator/internal/optimise/combine"
	"example.com/sz/translator/internal/optimise/inline"
	"example.com/sz/translator/internal/optimise/loop"
	"example.com/sz/translator/internal/optimise/scalar"
)

// An Optimiser runs passes on one function at a time, and keeps their buffers. Its zero value is ready to use.
type Optimiser struct {
	// Verify checks the function after each pass.
	Verify bool
	// Observe, unless it is nil, sees the function after each pass.
	Observe func(f *ir.Func, pass string)
	// Times, unless it is nil, sums the time of each pass by its name.
	Times map[string]time.Duration

	f      edit.Func
	packer edit.Packer
	// program is nil for a function on its own.
	program *Program
	// ranAt is, for each pass, one more than the function's version after its last run.
	ranAt []int
	// inferred is what the passes have found out about the function.
	inferred          ir.Facts
	inlinesOnlyAlways bool

	cloner     clone.Cloner
	threader   cfg.Threader
	rotator    loop.Rotator
	vectoriser loop.Vectoriser
	unroller   loop.Unroller
	sharer     sharer
	flow       cfg.Simplifier
	sweeper    sweeper
	inliner    inline.Inliner

	combiner     combine.Combiner
	numbering    scalar.GVN
	constants    scalar.SCCP
	reassociator scalar.Reassociator
	invariants   scalar.LICM
	stores       scalar.DSE
	widener      scalar.Widener
	sinker       scalar.Sinker
	idioms       loop.IdiomFinder
}

// Run optimises a function on its own, which must have no constant expressions. The passes on whole modules do
// nothing. Like all passes, it raises an *ir.Error.
func (o *Optimiser) Run(f *ir.Func, recipe Recipe) {
	o.open(f)
	prepare(&o.f)
	o.runPasses(recipe)
	o.finish(recipe)
	load(f, o.packer.Pack(f, takesBlockAddresses(f)))
}

func (o *Optimiser) open(f *ir.Func) {
	o.f.Open(f)
	o.ranAt = arena.Remake(o.ranAt, len(passes))
	o.inferred = 0
}

func (o *Optimiser) runPasses(recipe Recipe) {
	f := &o.f
	isFrozen := f.Global().Facts&ir.NoOptimize != 0 || f.Global().FuncAttrs&ir.Naked != 0
	for _, index := range recipe {
		p := &passes[index]
		if p.run == nil || isFrozen && p.starts == continues {
			continue
		}
		// Most functions are small, and soon leave a pass nothing to do.
		if o.ranAt[index] != f.Version()+1 {
			o.runPass(p)
			o.ranAt[index] = f.Version() + 1
		}
		if o.Observe != nil {
			o.Observe(f.Func, p.Name)
		}
	}
}

func (o *Optimiser) runPass(p *Pass) {
	started := o.now()
	p.run(o)
	o.f.Commit()
	o.charge(p.Name, started)
	if o.Verify {
		o.f.Verify(func(format string, args ...any) { ir.FailInternal("after "+p.Name+": "+format, args...) })
	}
}

// unroll also promotes the arrays whose indices have become constants.
func (o *Optimiser) unroll() {
	if o.unroller.Run(&o.f, &o.cloner) {
		o.flow.Run(&o.f)
		o.cloner.Promoter.Run(&o.f)
	}
}

func (o *Optimiser) now() (t time.Time) {
	if o.Times != nil {
		t = time.Now()
	}
	return t
}

func (o *Optimiser) charge(name string, started time.Time) {
	if o.Times != nil {
		o.Times[name] += time.Since(started)
	}
}

// load makes f a copy of a packed function. Each has its own numbers for library routines.
func load(f, packed *ir.Func) {
	f.CopyFrom(packed)
	if len(packed.Externs.Globals) == 0 {
		return
	}
	for i := range f.Insts {
		if in := &f.Insts[i]; in.Op == ir.Address && int(in.Global()) >= len(f.Module.Globals) {
			in.A = ir.Value(f.Extern(packed.GlobalAt(in.Global()).Name, "", ""))
		}
	}
}

func takesBlockAddresses(f *ir.Func) bool {
	for i := range f.Insts {
		if f.Insts[i].Op == ir.BlockAddr {
			return true
		}
	}
	return false
}
