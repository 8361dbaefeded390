// This file compiles the modules of package jit. They are small and many, so what a job sets up for one module lasts
// here from one to the next, and the code goes into a flat image with no sections.

package compile

import (
	"context"
	"fmt"
	"slices"

	"example.com/sz/internal/jit/backend"
	"example.com/sz/internal/jit/code"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/jitcode"
	"example.com/sz/translator/internal/optimise"
	"example.com/sz/translator/internal/target"
)

// A Session compiles one module at a time for the host, on the caller's goroutine.
type Session struct {
	job       job
	options   Options
	reader    jitcode.Reader
	optimiser optimise.Worker
	// quick and thorough are the workers of -Om1 and of -O2. Each is made when it is first needed.
	quick, thorough *worker
	host            hostChoice

	source  *code.Module
	request backend.Options
	image   *backend.Image
	// program is nil unless the optimiser has run on the current routines.
	program *optimise.Program
	// passes is the last list that was parsed, which gave options.Passes with options.DisabledPasses.
	passes []string
}

// NewSession takes the host's target.
func NewSession(t *target.Target) *Session {
	s := &Session{}
	s.job = job{ctx: context.Background(), options: &s.options, target: t, module: new(ir.Module)}
	s.job.file = source{s.job.module, func() int { return 0 }, func(int) decoder { return &s.reader }}
	s.optimiser.Reader = &s.reader
	return s
}

// Compile returns the image of a module, and also an object if that is wanted.
func (s *Session) Compile(
	m *code.Module, o backend.Options, wantsObject bool,
) (object []byte, image *backend.Image, err error) {
	image = backend.NewImage(len(m.Globals))
	s.job.dropsCode = !wantsObject
	s.source, s.request = m, o
	s.image = image
	failure := ir.Catch(func() {
		err = s.compileRoutines()
		if err == nil {
			s.addGlobals()
		}
		if err == nil && wantsObject {
			object, err = s.writeObject()
		}
	})
	s.forget()
	if failure != nil {
		return nil, nil, failure
	}
	return object, image, err
}

// forget keeps an idle session from holding on to a module, and through that to the closures that it calls.
func (s *Session) forget() {
	s.source = nil
	s.image, s.program = nil, nil
	s.reader.Open(&noModule, s.job.module)
}

var noModule code.Module

func (s *Session) open() error {
	j := &s.job
	if err := s.host.choose(s.source.Features); err != nil {
		return err
	}
	*j.module = ir.Module{Layout: j.target.Layout, Triple: j.target.Triple, Globals: j.module.Globals[:0]}
	s.reader.Open(s.source, j.module)
	j.functions = j.functions[:0]
	for id := range j.module.Globals {
		g := &j.module.Globals[id]
		g.DSOLocal = g.Defined
		g.Features = s.host.features
		g.FuncAttrs |= s.host.attrs
		if s.source.Globals[id].Body != nil {
			j.functions = append(j.functions, function{id: ir.GlobalID(id)})
		}
	}
	s.options.Verify = s.request.Verify
	s.optimiser.Verify = s.request.Verify
	return nil
}

func (s *Session) recipeOf(f *function) *code.Recipe { return s.source.Globals[f.id].Recipe }

// compileRoutines takes those with the same passes together, and so one may be inlined only into those.
func (s *Session) compileRoutines() error {
	if err := s.open(); err != nil {
		return err
	}
	functions := s.job.functions
	for i := range functions {
		if functions[i].owner != nil {
			continue
		}
		passes := s.recipeOf(&functions[i]).Passes
		isMember := func(f *function) bool { return slices.Equal(s.recipeOf(f).Passes, passes) }
		if err := s.optimise(passes, isMember); err != nil {
			return err
		}
		for k := i; k < len(functions); k++ {
			if f := &functions[k]; isMember(f) && !s.compileRoutine(f) {
				return fmt.Errorf("routine %s: %w", s.source.Globals[f.id].Name, f.failure)
			}
		}
	}
	return nil
}

// optimise shows the optimiser the other routines as declarations.
func (s *Session) optimise(passes []string, isMember func(*function) bool) error {
	s.program = nil
	if err := s.parsePasses(passes); err != nil || len(s.options.Passes) == 0 {
		return err
	}
	j := &s.job
	for i := range j.functions {
		j.module.Globals[j.functions[i].id].Defined = isMember(&j.functions[i])
	}
	s.program = optimise.Optimise(j.ctx, j.module, s.options.Passes, []*optimise.Worker{&s.optimiser}, true)
	for i := range j.functions {
		j.module.Globals[j.functions[i].id].Defined = true
	}
	return nil
}

func (s *Session) parsePasses(passes []string) (err error) {
	o := &s.options
	if !slices.Equal(passes, s.passes) || !slices.Equal(s.request.DisabledPasses, o.DisabledPasses) {
		s.passes = slices.Clone(passes)
		o.DisabledPasses = slices.Clone(s.request.DisabledPasses)
		o.Passes, err = optimise.ParseRecipe(passes, o.DisabledPasses)
	}
	return err
}

// sessionRecipes has -Om1 and -O2 from legalization on. The reader leaves nothing for the passes before that.
var sessionRecipes = map[bool][]pass{false: fromLegalization(om1), true: fromLegalization(o2)}

func fromLegalization(recipe []pass) []pass {
	return recipe[slices.IndexFunc(recipe, func(p pass) bool { return p.name == legalizeOperations.name }):]
}

// OptionalPasses is backend.OptionalPasses.
func OptionalPasses(r *code.Recipe, o backend.Options) (optimiser, backEnd []string, err error) {
	for _, p := range sessionRecipes[r.Optimize] {
		name := flagName(p.name)
		if slices.Contains(optionalPasses, p.name) && !slices.Contains(o.DisabledPasses, name) {
			backEnd = append(backEnd, name)
		}
	}
	passes, err := optimise.ParseRecipe(r.Passes, o.DisabledPasses)
	return passes.Names(), backEnd, err
}

func (s *Session) compileRoutine(f *function) (ok bool) {
	j := &s.job
	s.options.Optimize = s.recipeOf(f).Optimize
	j.recipe = sessionRecipes[s.options.Optimize]
	if len(s.options.DisabledPasses) > 0 {
		j.disablePasses()
	}
	w := s.worker()
	f.failure = ir.Catch(func() { s.load(f.id, &w.ir) })
	if f.failure == nil {
		w.compile(f)
	}
	if f.failure == nil {
		f.owner = w
		s.addRoutine(f.id, w)
	}
	return f.failure == nil
}

func (s *Session) worker() *worker {
	w := &s.quick
	if s.options.Optimize {
		w = &s.thorough
	}
	if *w == nil {
		*w = s.job.newWorker()
		(*w).mir.OmitsUnusedLabels = !s.options.Optimize
		s.job.workers = append(s.job.workers, *w)
	}
	return *w
}

func (s *Session) load(id ir.GlobalID, f *ir.Func) {
	var report backend.Report
	if s.program != nil {
		s.program.Load(id, f)
		report = reportOn(f)
	} else {
		s.reader.Forwards = true
		s.reader.Function(id, f)
		s.reader.Forwards = false
		// Without passes, the user expects to find all that was built.
		slots := len(s.source.Globals[id].Body.Slots)
		report = backend.Report{Slots: slots, Loads: s.reader.Loads, Stores: s.reader.Stores}
	}
	report.Name = f.Global().Name
	s.image.Reports = append(s.image.Reports, report)
	if s.options.Verify {
		f.Verify(ir.FailInternal)
	}
}

func reportOn(f *ir.Func) backend.Report {
	r := backend.Report{Slots: len(f.Slots)}
	for _, b := range f.Order {
		for _, v := range f.BlockCode(b) {
			switch f.Insts[v].Op {
			case ir.Load:
				r.Loads++
			case ir.Store:
				r.Stores++
			}
		}
	}
	return r
}

// addGlobals names the symbols, and places the data.
func (s *Session) addGlobals() {
	m := s.image
	for id := range s.source.Globals {
		g, symbol := &s.source.Globals[id], &m.Symbols[id]
		symbol.Name = g.Name
		symbol.Link = g.Link
		if g.Data != nil {
			symbol.IsDefined = true
			symbol.Offset = m.Append(g.Data, g.Align)
			symbol.Size = len(g.Data)
		}
	}
}

// addRoutine takes the code that a worker has just made.
func (s *Session) addRoutine(id ir.GlobalID, w *worker) {
	m := s.image
	offset := m.Append(w.code.Bytes, int(w.code.Align))
	symbol := &m.Symbols[id]
	symbol.FrameBytes = w.code.FrameBytes
	symbol.IsDefined, symbol.IsRoutine = true, true
	symbol.Offset, symbol.Size = offset, int(w.code.Size)
	for _, r := range w.code.Relocs {
		index := int(r.Symbol)
		if extern := index - len(s.source.Globals); extern >= 0 {
			index = s.librarySymbol(w.ir.Externs.Globals[extern].Name)
		}
		m.Relocs = append(m.Relocs,
			backend.Reloc{Offset: offset + int(r.Offset), Symbol: index, Type: r.Type, Addend: r.Addend})
	}
}

// librarySymbol finds or adds a routine that the translator calls on its own. It is never the module's of that name.
func (s *Session) librarySymbol(name string) int {
	m := s.image
	for i := len(s.source.Globals); i < len(m.Symbols); i++ {
		if m.Symbols[i].Name == name {
			return i
		}
	}
	m.Symbols = append(m.Symbols, backend.Symbol{Name: name})
	return len(m.Symbols) - 1
}

func (s *Session) writeObject() ([]byte, error) {
	j := &s.job
	globals := s.source.Globals
	for _, library := range s.image.Symbols[len(globals):] {
		takesName := func(g code.Global) bool { return g.Name == library.Name && (g.Body != nil || g.Link != nil) }
		if slices.ContainsFunc(globals, takesName) {
			const format = "the code calls the C library's %s, so in an object nothing else can have that name"
			return nil, fmt.Errorf(format, library.Name)
		}
	}
	if len(j.workers) == 0 {
		s.worker() // the merge reads data through one
	}
	o, err := j.merge(nil)
	if err != nil {
		return nil, err
	}
	return o.ELF(), nil
}
