// Package program reads the user's inputs, of whatever kind, into one form: a list of modules, each
// a file of the program with its language and flags. It runs no compiler.
//
// Each kind of input has a file here and a row in inputKinds. Each language has a row in languages.
package program

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/support/progress"
)

// Options say where the program is.
type Options struct {
	// Files are its sources. Beside a database or build trees, they pick among the files there.
	Files []string
	// CompDB is a compile_commands.json, or its directory.
	CompDB string
	// GoodObjects and BadObjects are two finished build trees.
	GoodObjects, BadObjects string
	// Build is the shell command that builds it, and Clean the one that undoes that. See [Recording].
	Build, Clean string
	// Main is the file that has the program's main, if the inputs hold several programs.
	Main string
}

// An inputKind is one way in which users describe a program.
type inputKind struct {
	isGiven func(Options) bool
	read    func(Options, progress.Sink) (*Program, error)
	// flag gives it. Kinds that have one exclude each other.
	flag string
	// files, if set, lists those that it reads or names and that an output must not replace.
	files func(o Options, output string) []string
}

// inputKinds are tried in order, and the first that is given is read.
var inputKinds = []inputKind{treesInput, databaseInput, filesInput}

// IsEmpty reports whether the options name no input of any kind.
func (o Options) IsEmpty() bool { return o.kind() == nil && o.Build == "" }

func (o Options) kind() *inputKind {
	for _, kind := range inputKinds {
		if kind.isGiven(o) {
			return &kind
		}
	}
	return nil
}

// Program is the files that may go into one executable or library.
type Program struct {
	Modules []*Module
	// HasExtras is set if some modules may not belong to it. Then [Program.Choose] says which do.
	HasExtras bool
	// Binaries are those of a recorded build. Other programs have none, and are linked into one.
	Binaries []*Binary
	// Crates are those of a recorded Rust build, with its macros. The sides compile them in the directory Replays.
	Crates  []*Crate
	Replays string

	main   string
	events progress.Sink
	// excluded holds the modules that are known to belong to another program.
	excluded map[*Module]bool
	// globals are the symbols of each module, as of the last time that it was compiled.
	globals []hybrid.Globals
}

// ErrNoInputs means that the options name no program.
var ErrNoInputs = errors.New(
	"no inputs: name the program's .c, .cpp, .f90, .rs, .ll, .bc or .pexe files, or give -build or -compdb")

// Read lists a program's modules.
func Read(o Options, events progress.Sink) (*Program, error) {
	kind := o.kind()
	if kind == nil {
		return nil, ErrNoInputs
	}
	for _, other := range inputKinds {
		if other.flag != "" && other.flag != kind.flag && other.isGiven(o) {
			return nil, fmt.Errorf("%s and %s exclude each other", other.flag, kind.flag)
		}
	}
	p, err := kind.read(o, events)
	if err != nil {
		return nil, err
	}
	p.HasExtras = p.HasExtras || o.Main != ""
	p.main = o.Main
	p.events = events
	for _, m := range p.Modules {
		m.inspectIR()
	}
	return p, nil
}

// A Role tells the two sides apart.
type Role uint8

// The roles.
const (
	Good Role = iota
	Bad
)

// Roles lists both.
var Roles = [...]Role{Good, Bad}

func (r Role) String() string { return [...]string{Good: "good", Bad: "bad"}[r] }

// A Module is one file of the program, from which each side makes one object.
type Module struct {
	// Name is what messages call it. Path is where it is, from Dir.
	Name, Path string
	Language   *Language
	// Triple is the target that a module of IR names, if any.
	Triple string
	// Dir and Flags come from the user's own build. An empty Dir is the working directory.
	Dir   string
	Flags []string
	// Output is the path of the object that the user's own build makes of it.
	Output string
	// OutputArgument is that path as the user's command spells it, which is how gcc names the file's profile.
	OutputArgument string
	// Optional modules are linked only if they are needed, as the members of an archive are.
	Optional bool
	// Premade holds, by role, the objects that a build tree or another build system already has.
	Premade [len(Roles)]Objects
	// Ties is what another build system has stored of how the premade objects can be mixed.
	Ties []byte
	// Binaries are those of a recorded build that hold it.
	Binaries []*Binary
	// Crate is set if it is one of a recorded build's.
	Crate *Crate

	// otherOutputs are those of the same compilation in other targets of the user's build.
	otherOutputs []string
}

// Objects are the contents of one side's objects of a module. Any may be missing.
type Objects struct {
	// Plain is compiled as the user asked, and Mixable is prepared for a split.
	Plain, Mixable []byte
	// Private lists the functions of Mixable that have a calling convention of their own.
	Private []string
}

// Location is the module's path from the working directory.
func (m *Module) Location() string { return Within(m.Dir, m.Path) }

// Within resolves a path that may be relative to dir.
func Within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Shorten makes an absolute path relative to the working directory, if it lies inside.
func Shorten(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

// Marked returns the elements whose marks are set.
func Marked[T any](all []T, marks []bool) []T {
	var kept []T
	for i, element := range all {
		if marks[i] {
			kept = append(kept, element)
		}
	}
	return kept
}
