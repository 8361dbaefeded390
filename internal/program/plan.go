package program

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"example.com/sz/internal/hybrid"
)

// A Plan is a program as another build system, such as Bazel, describes it. That system has
// compiled the files already, and its objects are used in place of compiling. Anything else, such
// as the objects for a coarser split, is compiled from the sources.
type Plan struct {
	Files []PlannedFile
	// Prebuilt lists the objects and libraries among the link's flags. They may need optional files.
	Prebuilt []Prebuilt
}

// A PlannedFile is one source of a plan. Either every file has some kind of product, or none has.
type PlannedFile struct {
	// Name is what messages and patterns call it.
	Name, Source string
	// Flags names a file of the compiler's flags, quoted as for sh.
	Flags string
	// Library is the shared library that has the file in that system's own build, if any.
	Library string
	// Optional files are linked only if they are needed, as the members of an archive are.
	Optional  bool
	Good, Bad Products
	// Ties names the file for [Module.Ties], if the sides may disagree on anything.
	Ties string
}

// Products names the files that hold one side's [Objects].
type Products struct{ Plain, Mixable, Private string }

// Prebuilt is an object, an archive or a shared library.
type Prebuilt struct {
	Path string
	// Whole is set for an archive all of whose members are linked.
	Whole bool
}

// Read returns the plan's modules that a link with those flags needs.
func (plan Plan) Read(ldflags string) (*Program, error) {
	files := &fileReader{contents: map[string][]byte{}}
	var modules []*Module
	for _, f := range plan.Files {
		m, err := f.module(files)
		if err != nil {
			return nil, err
		}
		modules = append(modules, m)
	}
	if slices.ContainsFunc(modules, func(m *Module) bool { return m.Optional }) {
		wanted, err := plan.choose(modules, ldflags)
		if err != nil {
			return nil, err
		}
		modules = Marked(modules, wanted)
	}
	for _, m := range modules {
		m.inspectIR()
	}
	return &Program{Modules: modules}, nil
}

// A fileReader reads each file once, and keeps the first error. The empty path has no contents.
type fileReader struct {
	contents map[string][]byte
	err      error
}

func (r *fileReader) read(path string) []byte {
	if _, ok := r.contents[path]; !ok && path != "" && r.err == nil {
		r.contents[path], r.err = os.ReadFile(path)
	}
	return r.contents[path]
}

func (f PlannedFile) module(files *fileReader) (*Module, error) {
	m := &Module{Name: f.Name, Path: f.Source, Language: languageOf(f.Source), Optional: f.Optional}
	flags := files.read(f.Flags)
	for role, products := range [...]Products{Good: f.Good, Bad: f.Bad} {
		m.Premade[role] = Objects{
			Plain:   files.read(products.Plain),
			Mixable: files.read(products.Mixable),
			Private: strings.Fields(string(files.read(products.Private))),
		}
	}
	m.Ties = files.read(f.Ties)
	if files.err != nil {
		return nil, files.err
	}
	if m.Language == nil {
		return nil, fmt.Errorf("%s is neither C, C++, assembly nor IR", f.Source)
	}
	args, err := shellquote.Split(string(flags))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Flags, err)
	}
	if forced := m.takeFlags(args); forced != "" && m.Is(Source) {
		m.Flags = append(m.Flags, "-x", forced)
		if language := forcedLanguage(forced); language != nil && language.Form == Source {
			m.Language = language
		}
	}
	m.dropForeignStandard()
	return m, nil
}

// linkInputs is all that a link is offered: the modules, and then the prebuilt objects.
type linkInputs struct {
	globals  []hybrid.Globals
	required []int
	// needed are the symbols that shared libraries and flags ask for.
	needed []string
}

// offer adds one input, which is known by any number of its objects.
func (in *linkInputs) offer(optional bool, objects ...[]byte) error {
	var each []hybrid.Globals
	for _, data := range objects {
		if data == nil {
			continue
		}
		globals, err := hybrid.ReadGlobals(data)
		if err != nil {
			return err
		}
		each = append(each, globals)
	}
	if !optional {
		in.required = append(in.required, len(in.globals))
	}
	in.globals = append(in.globals, MergeGlobals(each...))
	return nil
}

// offerPrebuilt ignores what it cannot read, such as a linker script, which is the linker's to judge.
func (in *linkInputs) offerPrebuilt(p Prebuilt) {
	if imports, ok := sharedImports(p.Path); ok {
		in.needed = append(in.needed, imports...)
		return
	}
	data, _ := os.ReadFile(p.Path)
	members, err := readArchive(data, filepath.Dir(p.Path))
	if err != nil {
		_ = in.offer(false, data)
	}
	for _, member := range members {
		_ = in.offer(!p.Whole, member.data)
	}
}

// linkerRequest matches the flags by which a link needs a symbol that no object names.
var linkerRequest = regexp.MustCompile(`[ ,'](?:-u|--undefined|--require-defined|--?(wrap))[ ,=]+([\w.$]+)`)

// choose marks the modules to link: the required ones, and all that any object needs.
func (plan Plan) choose(modules []*Module, ldflags string) ([]bool, error) {
	var in linkInputs
	for _, m := range modules {
		good, bad := m.Premade[Good], m.Premade[Bad]
		if err := in.offer(m.Optional, good.Plain, good.Mixable, bad.Plain, bad.Mixable); err != nil {
			return nil, fmt.Errorf("%s: %w", m.Name, err)
		}
	}
	for _, p := range plan.Prebuilt {
		in.offerPrebuilt(p)
	}
	for _, match := range linkerRequest.FindAllStringSubmatch(" "+ldflags, -1) {
		isWrapped, symbol := match[1] != "", match[2]
		in.needed = append(in.needed, symbol)
		if isWrapped {
			in.needed = append(in.needed, "__wrap_"+symbol)
		}
	}
	r := newResolver(in.globals)
	r.needed = in.needed
	for _, i := range in.required {
		r.add(i)
	}
	r.addNeeded()
	wanted := r.linked[:len(modules)]
	if !slices.Contains(wanted, true) {
		return nil, fmt.Errorf("the program needs none of its %d sources: is main missing?", len(modules))
	}
	return wanted, nil
}

// sharedImports returns the symbols that a file needs, if it is a shared library.
func sharedImports(path string) (names []string, ok bool) {
	f, err := elf.Open(path)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	imports, _ := f.ImportedSymbols() // it may have no table
	for _, symbol := range imports {
		names = append(names, symbol.Name)
	}
	return names, f.Type == elf.ET_DYN
}
