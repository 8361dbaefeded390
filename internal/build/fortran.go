package build

// A Fortran file needs the .mod files of the modules that it uses, from its own side. They are made on
// demand, each once, so the files can be compiled in any order and on all cores.

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/words"
)

// A moduleGraph is the program's Fortran files as one SPEC sees them, since a USE may depend on a macro.
type moduleGraph struct {
	// mu is held while the files are read.
	mu    sync.Mutex
	files map[*program.Module]*fortranFile
	// definers lists the files that define each Fortran module.
	definers map[string][]*fortranFile
}

type fortranFile struct {
	compilation toolchain.Compilation
	// unreadable matters only if the file is compiled: it may belong to another program.
	unreadable error
	// mu is held while made is being set. With no cycle among the files, that cannot deadlock.
	mu   sync.Mutex
	made toolchain.ModFiles
}

// withModules returns how a compiler compiles a Fortran file, with the .mod files that it needs.
func (f *frontEnd) withModules(
	ctx context.Context, cc *toolchain.Compiler, s spec, m *program.Module,
) (toolchain.Compilation, error) {
	stored, _ := f.graphs.LoadOrStore(fmt.Sprintf("%q", s.words()), &moduleGraph{})
	g := stored.(*moduleGraph)
	plain := func(m *program.Module) toolchain.Compilation { return f.withFlags(cc, m, nil, s.args) }
	if err := g.read(ctx, f.modules, plain); err != nil {
		return toolchain.Compilation{}, err
	}
	if err := g.checkOrder(nil, g.files[m], map[*fortranFile]bool{}); err != nil {
		return toolchain.Compilation{}, err
	}
	c, err := g.complete(ctx, g.files[m])
	c.Flags = slices.Clone(c.Flags)
	return c, err
}

func (g *moduleGraph) read(
	ctx context.Context, modules []*program.Module, plain func(*program.Module) toolchain.Compilation,
) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.files != nil {
		return nil
	}
	var files []*fortranFile
	for _, m := range modules {
		if m.Language == program.Fortran {
			files = append(files, &fortranFile{compilation: plain(m)})
		}
	}
	err := inParallel(ctx, len(files), func(ctx context.Context, i int) error {
		c := &files[i].compilation
		c.Source, files[i].unreadable = c.ReadFortran(ctx)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	g.files = map[*program.Module]*fortranFile{}
	g.definers = map[string][]*fortranFile{}
	for _, file := range files {
		g.files[file.compilation.Module] = file
		if file.unreadable == nil {
			for _, name := range file.compilation.Source.Defines {
				g.definers[name] = append(g.definers[name], file)
			}
		}
	}
	return nil
}

// needs lists the other files whose modules a file uses.
func (g *moduleGraph) needs(file *fortranFile) (needed []*fortranFile) {
	source := file.compilation.Source
	for _, name := range source.Uses {
		if len(g.definers[name]) == 0 || slices.Contains(source.Defines, name) {
			continue
		}
		// Two programs of a database may each have a module of that name.
		definer := slices.MinFunc(g.definers[name], func(a, b *fortranFile) int {
			return file.distance(a) - file.distance(b)
		})
		if !slices.Contains(needed, definer) {
			needed = append(needed, definer)
		}
	}
	return needed
}

// distance is less for a file whose .mod files the user's own build would find sooner.
func (file *fortranFile) distance(definer *fortranFile) int {
	dirs := append([]string{file.compilation.Source.ModDir}, file.compilation.Source.SearchPath...)
	if i := slices.Index(dirs, definer.compilation.Source.ModDir); i >= 0 {
		return i
	}
	return len(dirs)
}

// checkOrder looks for a cycle among the files that one needs. path leads to it.
func (g *moduleGraph) checkOrder(path []*fortranFile, file *fortranFile, checked map[*fortranFile]bool) error {
	if file.unreadable != nil || checked[file] {
		return file.unreadable
	}
	if i := slices.Index(path, file); i >= 0 {
		var names []string
		for _, member := range path[i:] {
			names = append(names, member.compilation.Module.Name)
		}
		return fmt.Errorf("these files use each other's modules, so none can be first: %s", strings.Join(names, ", "))
	}
	for _, needed := range g.needs(file) {
		if err := g.checkOrder(append(path, file), needed, checked); err != nil {
			return err
		}
	}
	checked[file] = true
	return nil
}

// complete returns a file's compilation with its .mod files. Each holds what it has from other modules.
func (g *moduleGraph) complete(ctx context.Context, file *fortranFile) (toolchain.Compilation, error) {
	c := file.compilation
	c.ModFiles = toolchain.ModFiles{}
	for _, needed := range g.needs(file) {
		made, err := g.modFiles(ctx, needed)
		if err != nil {
			return c, err
		}
		maps.Copy(c.ModFiles, made)
	}
	return c, nil
}

func (g *moduleGraph) modFiles(ctx context.Context, file *fortranFile) (toolchain.ModFiles, error) {
	file.mu.Lock()
	defer file.mu.Unlock()
	if file.made != nil {
		return file.made, nil
	}
	c, err := g.complete(ctx, file)
	if err != nil {
		return nil, err
	}
	file.made, err = c.MakeModFiles(ctx)
	if err != nil {
		return nil, fmt.Errorf("it needs the modules of %s: %w", c.Module.Name, err)
	}
	return file.made, nil
}

// fortranCompiler matches the names of Fortran's compilers and of their wrappers, such as mpif90.
var fortranCompiler = regexp.MustCompile(`fort|f77|f9[05]|fc|ftn`)

// leaveOutFortran drops a database's Fortran files if a side cannot compile them, or if the link is given
// their objects. The rest of the program can then still be searched.
func leaveOutFortran(p *program.Program, tools *toolchain.Toolchain, link LinkOptions, sides ...spec) {
	cannot := slices.ContainsFunc(sides, func(s spec) bool {
		path, _ := tools.Path(s.program(), program.Fortran) // one that is missing fails later
		return !s.kind.takesSource || !fortranCompiler.MatchString(filepath.Base(path))
	})
	linked := map[string]bool{}
	for word := range strings.FieldsSeq(link.Flags + " " + link.Command) {
		path, _ := filepath.Abs(word)
		linked[path] = true
	}
	var left []string
	kept := slices.DeleteFunc(slices.Clone(p.Modules), func(m *program.Module) bool {
		isLeft := m.Language == program.Fortran && (cannot || linked[m.Output])
		if isLeft {
			left = append(left, m.Name)
		}
		return isLeft
	})
	if len(kept) == 0 {
		return // and the side says that it cannot
	}
	p.Modules = kept
	if cannot && len(left) > 0 {
		tools.Events.Notef("leaving out the Fortran, which needs a gfortran on both sides; "+
			"give its objects in -ldflags: %s", words.FirstFew(left))
	}
}
