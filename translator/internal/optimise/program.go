// This file takes a module through a recipe.
//
// The passes on whole modules cut the recipe into stages, and a stage takes each function through all its passes at
// once. A top-down stage starts from what must be kept and finds the rest through the references that are left after
// the passes, so what is dead is never decoded. A bottom-up stage takes callees before their callers.
//
// A stage works in waves. The workers share the functions of a wave, and see only what earlier waves have published.
// The waves depend on the module alone, and so does the output.

package optimise

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/sz/translator/internal/data"
	"example.com/sz/translator/internal/ir"
)

type stageKind uint8

const (
	continues stageKind = iota
	topDown
	bottomUp
)

// maxRevisits bounds the times that a function goes through a stage again, as indirect calls become direct.
const maxRevisits = 4

// A Reader decodes a module's definitions, for one worker.
type Reader interface {
	// Function leaves a body with ordered blocks and no constant expressions.
	Function(id ir.GlobalID, f *ir.Func)
	Initializer(id ir.GlobalID, f *ir.Func) ir.Value
}

// A Worker is one thread's share of the work on a Program.
type Worker struct {
	Optimiser
	Reader Reader

	body, initializer ir.Func
	flattener         data.Flattener
	summariser        summariser
}

// A Program is a module whose functions have been decoded and optimised.
type Program struct {
	ctx     context.Context
	module  *ir.Module
	recipe  Recipe
	workers []*Worker
	globals []global
	// members lists the globals of each comdat.
	members [][]ir.GlobalID
	// live lists the definitions that the last top-down stage reached.
	live     []ir.GlobalID
	keepsAll bool
}

// A global is what a Program keeps of one.
type global struct {
	// body is nil for all but a function that has been decoded, and next is its successor within a wave.
	body, next *body
	failure    *ir.Error
	// references is those of an initializer, once hasReferences is set.
	references    []reference
	hasReferences bool
	isLive        bool
	// hasAddressedBlocks is set for a function that a blockaddress names.
	hasAddressedBlocks bool
	// uses counts the references to it from what is live.
	uses int
	// mayChange is set if any of those does more than load.
	mayChange bool
	// isSettled is set once the current bottom-up stage has published the function.
	isSettled bool
	contents  contents
	// aliasee is what a call of an alias reaches, if that is certain.
	aliasee *global
}

// Optimise takes a module through a recipe. Unless keepsAll is set or the recipe lacks "globaldce", the definitions
// that nothing needs cease to be Defined.
func Optimise(ctx context.Context, m *ir.Module, recipe Recipe, workers []*Worker, keepsAll bool) *Program {
	p := &Program{
		ctx:      ctx,
		module:   m,
		recipe:   recipe,
		workers:  workers,
		globals:  make([]global, len(m.Globals)),
		members:  make([][]ir.GlobalID, len(m.Comdats)+1),
		keepsAll: keepsAll || !slices.Contains(recipe, indexOf(removeUnused)),
	}
	for id := range m.Globals {
		if g := &m.Globals[id]; g.Comdat != 0 && g.Defined {
			p.members[g.Comdat] = append(p.members[g.Comdat], ir.GlobalID(id))
		}
	}
	if slices.Contains(recipe, indexOf(knowLibrary)) {
		addLibraryFacts(m)
	}
	for _, w := range workers {
		w.program = p
		w.f.Program = w
	}
	stages := splitStages(recipe)
	for i := range stages {
		if s := &stages[i]; s.kind == bottomUp {
			p.runBottomUp(s)
		} else {
			p.runTopDown(s)
		}
	}
	for id := range m.Globals {
		m.Globals[id].Defined = m.Globals[id].Defined && p.globals[id].isLive
	}
	return p
}

// Load copies an optimised function into f, or raises the error that it met.
func (p *Program) Load(id ir.GlobalID, f *ir.Func) {
	g := &p.globals[id]
	if g.failure != nil {
		panic(g.failure)
	}
	load(f, &g.body.Func)
}

type stage struct {
	kind            stageKind
	recipe          Recipe
	isFirst, isLast bool
}

// splitStages makes the first stage and the last top-down.
func splitStages(recipe Recipe) []stage {
	stages := []stage{{kind: topDown, isFirst: true}}
	for _, index := range recipe {
		if kind := passes[index].starts; kind != continues {
			stages = append(stages, stage{kind: kind})
		}
		last := &stages[len(stages)-1]
		last.recipe = append(last.recipe, index)
	}
	if stages[len(stages)-1].kind != topDown {
		stages = append(stages, stage{kind: topDown})
	}
	stages[len(stages)-1].isLast = true
	return stages
}

func (p *Program) runTopDown(s *stage) {
	p.live = p.live[:0]
	for id := range p.globals {
		p.globals[id].isLive = false
		p.globals[id].uses = 0
		p.globals[id].mayChange = false
	}
	for id := range p.module.Globals {
		if g := &p.module.Globals[id]; g.Defined && (p.keepsAll || g.Facts&ir.Discardable == 0) {
			p.reach(ir.GlobalID(id), s)
		}
	}
	for done := 0; done < len(p.live); {
		wave := p.live[done:]
		done = len(p.live)
		p.runWave(wave, s)
		for _, id := range wave {
			for _, r := range p.referencesOf(id) {
				p.globals[r.to].uses += int(r.count)
				p.globals[r.to].mayChange = p.globals[r.to].mayChange || !r.onlyLoads
				p.reach(r.to, s)
			}
		}
	}
	if !s.isLast && slices.Contains(p.recipe, indexOf(findConstants)) {
		p.markConstants()
	}
}

func (p *Program) referencesOf(id ir.GlobalID) []reference {
	if b := p.globals[id].body; b != nil {
		return b.references
	}
	return p.globals[id].references
}

// reach adds a definition to the next wave, with the rest of its comdat. A copy of another module's is of no use to
// the last stage.
func (p *Program) reach(id ir.GlobalID, s *stage) {
	g := &p.module.Globals[id]
	isUseful := g.Defined || g.Facts&ir.AvailableExternally != 0 && !s.isLast
	if p.globals[id].isLive || !isUseful {
		return
	}
	together := p.members[g.Comdat]
	if !g.Defined || g.Comdat == 0 {
		together = []ir.GlobalID{id}
	}
	for _, member := range together {
		p.globals[member].isLive = true
		p.live = append(p.live, member)
	}
}

// runWave has the workers take some globals through a stage, and then publishes the results.
func (p *Program) runWave(wave []ir.GlobalID, s *stage) {
	var next atomic.Int64
	work := func(w *Worker) {
		for i := next.Add(1) - 1; i < int64(len(wave)) && p.ctx.Err() == nil; i = next.Add(1) - 1 {
			w.process(wave[i], s)
		}
	}
	var others sync.WaitGroup
	for _, w := range p.workers[1:max(min(len(p.workers), len(wave)), 1)] {
		others.Go(func() { work(w) })
	}
	work(p.workers[0])
	others.Wait()
	for _, id := range wave {
		p.publish(id, s)
	}
}

func (p *Program) publish(id ir.GlobalID, s *stage) {
	g := &p.globals[id]
	g.isSettled = s.kind == bottomUp
	if g.next != nil || g.failure != nil {
		g.body, g.next = g.next, nil
	}
	if g.body != nil {
		p.module.Globals[id].Facts |= g.body.inferred
	}
	for _, r := range p.referencesOf(id) {
		if r.namesBlock {
			p.globals[r.to].hasAddressedBlocks = true
		}
	}
}

func (w *Worker) process(id ir.GlobalID, s *stage) {
	g := &w.program.globals[id]
	switch {
	case w.program.module.Globals[id].Kind != ir.Function && !g.hasReferences:
		g.hasReferences = true
		// The merge reads the initializer again, and reports what is wrong with it.
		_ = ir.Catch(func() {
			value := w.Reader.Initializer(id, &w.initializer)
			w.program.findAliasee(id, &w.initializer.Insts[value])
			g.references = w.summariser.references(&w.initializer, nil, false)
		})
	case w.program.module.Globals[id].Kind == ir.Function && g.failure == nil:
		g.failure = ir.Catch(func() { g.next = w.optimise(id, s) })
	}
}

// optimise takes a function through a stage.
func (w *Worker) optimise(id ir.GlobalID, s *stage) *body {
	g := &w.program.globals[id]
	started := w.now()
	if g.body == nil {
		w.Reader.Function(id, &w.body)
		w.charge(Reading, started)
		started = w.now()
		w.open(&w.body)
		prepare(&w.f)
	} else {
		load(&w.body, &g.body.Func)
		w.open(&w.body)
	}
	w.charge(KeepingBodies, started)
	w.runPasses(s.recipe)
	for i := 0; i < maxRevisits && s.kind == bottomUp && w.inliner.Revisit(w.inlinesOnlyAlways); i++ {
		w.runPasses(s.recipe[1:])
	}
	started = w.now()
	defer w.charge(KeepingBodies, started)
	if s.isLast {
		w.finish(w.program.recipe)
	}
	// Only the first stage finds out whose blocks are named elsewhere.
	keepsNumbers := s.isFirst || g.hasAddressedBlocks
	b := g.body
	if b == nil || s.kind == bottomUp {
		b = new(body)
	}
	w.summariser.summarise(b, w.packer.Pack(&w.body, keepsNumbers), !s.isLast)
	b.inferred = w.inferred
	return b
}

// The names in Times for the work around the passes.
const (
	Reading       = "read"
	KeepingBodies = "keep bodies"
)
