package build

import (
	"context"
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program/platform"
)

// Plan is a program as another build system describes it. That system has run the steps of
// steps.go, and what they made is used in place of compiling. Anything else, such as the objects
// for a coarser split, is compiled from the sources.
type Plan struct {
	Files []File
	// Prebuilt lists the objects and libraries in -ldflags. They may need optional files.
	Prebuilt []Prebuilt
}

// File is one source of a plan. Either every file has some kind of product, or none has.
type File struct {
	// Name is what messages and patterns call it.
	Name, Source string
	// Flags names a file of the compiler's flags, quoted as for sh.
	Flags string
	// Optional files are linked only if they are needed, as the members of an archive are.
	Optional  bool
	Good, Bad Products
	// Ties names the result of [Build.Ties], if the sides may disagree on anything.
	Ties string
}

// Products names a side's objects of a file: as the user asked for it, and prepared for mixing.
type Products struct {
	Plain, Mixable string
	// Private names the list of the mixable object's functions that have a convention of their own.
	Private string
}

// Prebuilt is an object, an archive or a shared library.
type Prebuilt struct {
	Path string
	// Whole is set for an archive all of whose members are linked.
	Whole bool
}

// Planned is [New] for a plan, whose files stand for the inputs.
func Planned(ctx context.Context, s *config.Settings, plan Plan) (*Build, error) {
	b, err := newBuild(ctx, s, func(b *Build) ([]*module, error) { return b.readPlan(plan) })
	if err == nil {
		err = b.checkPlannedMachines()
	}
	if err != nil || b.Good.given == nil {
		return b, err
	}
	// With both plain builds it is a search, which asks what kind of compiler each side is.
	for _, side := range []*Side{b.Good, b.Bad} {
		if side.kind != compilerSide {
			continue
		}
		if err := b.open(ctx, side); err != nil {
			return nil, fmt.Errorf("the %s side (%s): %w", side.name, side.spec, err)
		}
	}
	return b, nil
}

// checkPlannedMachines catches a source that was compiled for the host, since its step did not see the
// IR that names the program's target.
func (b *Build) checkPlannedMachines() error {
	for i, m := range b.modules {
		var data []byte
		if units := b.planned[b.Split()]; units != nil {
			data = units[i].Bad
		} else if b.Bad.given != nil {
			data = b.Bad.given[i].data
		}
		if machine, ok := platform.MachineOf(data); ok && platform.OfMachine(machine) != b.Target {
			return fmt.Errorf("%s was compiled for another machine than the rest of the program: give the rule target = %q", m.name, b.Target.Name)
		}
	}
	return nil
}

func (b *Build) readPlan(plan Plan) ([]*module, error) {
	modules, units := make([]*module, len(plan.Files)), make([]hybrid.Unit, len(plan.Files))
	plain := map[*Side][]object{}
	var r planReader
	for i, f := range plan.Files {
		modules[i] = r.module(f)
		for side, path := range map[*Side]string{b.Good: f.Good.Plain, b.Bad: f.Bad.Plain} {
			if path != "" {
				plain[side] = append(plain[side], object{data: r.read(path)})
			}
		}
		units[i] = hybrid.Unit{Name: f.Name, Good: r.read(f.Good.Mixable), Bad: r.read(f.Bad.Mixable), Cut: hybrid.SameIR}
		units[i].Private = strings.Fields(string(r.read(f.Good.Private)) + " " + string(r.read(f.Bad.Private)))
		if f.Ties != "" && r.err == nil {
			var t storedTies
			r.err = json.Unmarshal(r.read(f.Ties), &t)
			units[i].Ties, units[i].Cut = t.Ties, t.Cut
		}
		if b.Split() == Files || modules[i].language == assembly {
			units[i].Cut = hybrid.ByFile
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	wanted, err := b.choosePlanned(plan, &r)
	if err != nil {
		return nil, err
	}
	for side, objects := range plain {
		side.given = only(objects, wanted)
	}
	if len(units) > 0 && units[0].Bad != nil {
		b.planned = map[Split][]hybrid.Unit{b.Split(): only(units, wanted)}
	}
	return only(modules, wanted), nil
}

// planReader reads each file once, and keeps the first error.
type planReader struct {
	files map[string][]byte
	err   error
}

func (r *planReader) read(path string) []byte {
	if r.files == nil {
		r.files = map[string][]byte{}
	}
	if _, ok := r.files[path]; !ok && path != "" && r.err == nil {
		r.files[path], r.err = os.ReadFile(path)
	}
	return r.files[path]
}

func (r *planReader) module(f File) *module {
	language, known := languages[filepath.Ext(f.Source)]
	m := &module{name: f.Name, path: f.Source, language: language}
	words, err := shellquote.Split(string(r.read(f.Flags)))
	switch {
	case r.err != nil:
	case !known:
		r.err = fmt.Errorf("%s is neither C, C++, assembly nor IR", f.Source)
	case err != nil:
		r.err = fmt.Errorf("%s: %w", f.Flags, err)
	}
	if forced := m.takeFlags(words); forced != "" && language <= cxx {
		m.flags = append(m.flags, "-x", forced)
		switch forced {
		case "c":
			m.language = c
		case "c++":
			m.language = cxx
		}
	}
	m.dropForeignStandard()
	return m
}

// linkerRequest matches the flags by which a link needs a symbol that no object names.
var linkerRequest = regexp.MustCompile(`[ ,'](?:-u|--undefined|--require-defined|--?(wrap))[ ,=]+([\w.$]+)`)

// choosePlanned says which files to link: the required ones, and all that any object needs.
func (b *Build) choosePlanned(plan Plan, files *planReader) ([]bool, error) {
	n := len(plan.Files)
	if !slices.ContainsFunc(plan.Files, func(f File) bool { return f.Optional }) {
		return slices.Repeat([]bool{true}, n), nil
	}
	r := resolver{provider: map[string]int{}}
	var required []int
	offer := func(name string, optional bool, objects ...[]byte) error {
		merged := hybrid.Globals{Defined: map[string]bool{}}
		for _, data := range objects {
			g, err := hybrid.ReadGlobals(data)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			for symbol, strong := range g.Defined {
				merged.Defined[symbol] = merged.Defined[symbol] || strong
			}
			merged.Needed = append(merged.Needed, g.Needed...)
		}
		if !optional {
			required = append(required, len(r.globals))
		}
		r.globals = append(r.globals, merged)
		return nil
	}
	for _, f := range plan.Files {
		var objects [][]byte
		for _, path := range slices.Compact([]string{f.Good.Plain, f.Good.Mixable, f.Bad.Plain, f.Bad.Mixable}) {
			if path != "" {
				objects = append(objects, files.read(path))
			}
		}
		if err := offer(f.Name, f.Optional, objects...); err != nil {
			return nil, err
		}
	}
	// What cannot be read here, such as a linker script, is the linker's to judge.
	for _, p := range plan.Prebuilt {
		if imports, ok := sharedImports(p.Path); ok {
			r.needed = append(r.needed, imports...)
			continue
		}
		data, _ := os.ReadFile(p.Path)
		members, err := readArchive(data, filepath.Dir(p.Path))
		if err != nil {
			_ = offer(p.Path, false, data)
		}
		for _, member := range members {
			_ = offer(p.Path, !p.Whole, member.data)
		}
	}
	for _, match := range linkerRequest.FindAllStringSubmatch(" "+b.settings.LDFlags, -1) {
		r.needed = append(r.needed, match[2])
		if match[1] != "" {
			r.needed = append(r.needed, "__wrap_"+match[2])
		}
	}
	r.linked = make([]bool, len(r.globals))
	for _, i := range required {
		r.add(i)
	}
	r.addNeeded()
	if !slices.Contains(r.linked[:n], true) {
		return nil, fmt.Errorf("the program needs none of its %d sources: is main missing?", n)
	}
	return r.linked[:n], nil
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
