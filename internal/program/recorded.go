package program

// With -build, the program is what the user's own build has made: any number of executables and
// libraries. Package recording watches that build, and this file turns what it saw into modules.

import (
	"fmt"
	"os"
	"slices"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/support/progress"
)

// A Binary is an executable, a shared library or a plugin that the user's build has linked.
type Binary struct {
	// Name is what messages call it. File is its name in a bundle: a directory with each binary of one hybrid.
	Name, File string
	// ID is its build ID, and Output the path that it was linked to.
	ID, Output string
	// Paths are where the build has left it, and its copies.
	Paths []string
	// Link is the call that made it. Its objects go between Before and After, which are the other arguments.
	Link          Call
	Before, After []string
	// Compiled are its objects that a side can make again. Fixed are those that stay as they are.
	Compiled []Compiled
	Fixed    []hybrid.Object
	// Unrecorded are the paths of the archives in its link of which the wrapper has compiled nothing.
	Unrecorded []string
	// Crates take their place where the sides are rustc. They are the one that rustc has linked, or the static
	// libraries that a C compiler has, whose path Linker is.
	Crates []*Crate
	Linker string
}

// Compiled is a source as the user's build has compiled it.
type Compiled struct {
	Call   Call
	Source string
	// Sum is the hash of the source at that time, since a build may write another in its place.
	Sum string `json:",omitempty"`
	// Object is the path of a copy of the result. It is empty if the call went on to link.
	Object string `json:"-"`
}

// A Recording is the binaries of a build.
type Recording struct {
	Binaries []*Binary
	// Precompiled holds the paths of the headers that the build precompiles, by base name.
	Precompiled map[string]string
	// Replays is where the sides may keep the crates that they compile.
	Replays string
}

// Read returns a program with one module for each way in which a source is compiled. If isGood, the
// build's own objects are the good side's.
func (r Recording) Read(isGood bool, events progress.Sink) (*Program, error) {
	p := &Program{Binaries: r.Binaries, Replays: r.Replays, events: events}
	p.addCrates()
	known := map[string]*Module{}
	for _, binary := range r.Binaries {
		for _, c := range binary.Compiled {
			m, _, err := c.Call.module(c.Source)
			if err != nil {
				return nil, err
			}
			m.Flags = includeHeaders(m.Flags, r.Precompiled)
			key := fmt.Sprintf("%q %q %q", m.Dir, m.Name, m.Flags)
			if known[key] == nil {
				if err := m.takeGoodObject(c.Object, isGood); err != nil {
					return nil, err
				}
				known[key] = m
				p.Modules = append(p.Modules, m)
			}
			known[key].Binaries = append(known[key].Binaries, binary)
		}
	}
	return p, nil
}

func (m *Module) takeGoodObject(path string, isGood bool) (err error) {
	if path != "" && isGood {
		m.Premade[Good].Plain, err = os.ReadFile(path)
	}
	return err
}

// IsIn reports whether a binary holds the module. The nil binary is the only one of an ordinary program.
func (m *Module) IsIn(binary *Binary) bool {
	return binary == nil || slices.Contains(m.Binaries, binary)
}
