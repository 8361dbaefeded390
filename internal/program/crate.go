package program

// With -build and rustc as the sides, the modules are the crates that the user's build has compiled.

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Crate is one run of rustc by the user's build. A library and its unit tests are two, with one root.
type Crate struct {
	Name string
	// Root is its source, from Dir.
	Dir, Root string
	// Compiler is the good side's command. Options lack that side's, and the root.
	Compiler []string
	Options  RustOptions
	// Env holds the variables that the build has set for it, such as OUT_DIR.
	Env []string
	// Outputs are the absolute paths of its libraries, or of its executable.
	Outputs  []string
	Finished time.Time
	// Uses are the recorded crates that it may name. Unrecorded are the paths of the others.
	Uses       []*Crate `json:"-"`
	Unrecorded []string `json:"-"`
}

// Output returns the one with an extension, or "".
func (c *Crate) Output(extension string) string {
	i := slices.IndexFunc(c.Outputs, func(path string) bool { return filepath.Ext(path) == extension })
	if i < 0 {
		return ""
	}
	return c.Outputs[i]
}

// Metadata is where rustc puts the part of a library that is enough to compile another.
func (c *Crate) Metadata() string {
	library := c.Output(".rlib")
	if library == "" {
		return ""
	}
	return strings.TrimSuffix(library, ".rlib") + ".rmeta"
}

// Linked returns its executable or shared library, or "".
func (c *Crate) Linked() string {
	isLinked := func(path string) bool { return path != c.Output(".rlib") && path != c.Output(".a") }
	if i := slices.IndexFunc(c.Outputs, isLinked); i >= 0 {
		return c.Outputs[i]
	}
	return ""
}

// Reachable returns some crates and all that they use, each after those that it uses. Without withMacros,
// that is the crates whose code they link.
func Reachable(roots []*Crate, withMacros bool) (all []*Crate) {
	seen := map[*Crate]bool{}
	var visit func([]*Crate)
	visit = func(crates []*Crate) {
		for _, c := range crates {
			if !seen[c] && (withMacros || !c.Options.IsProcMacro()) {
				seen[c] = true
				visit(c.Uses)
				all = append(all, c)
			}
		}
	}
	visit(roots)
	return all
}

// addCrates makes a module of each crate that a binary may hold.
func (p *Program) addCrates() {
	var roots []*Crate
	for _, binary := range p.Binaries {
		roots = append(roots, binary.Crates...)
	}
	p.Crates = Reachable(roots, true)
	modules := map[*Crate]*Module{}
	for _, c := range Reachable(roots, false) {
		modules[c] = &Module{Name: Shorten(Within(c.Dir, c.Root)), Path: c.Root, Dir: c.Dir, Language: Rust, Crate: c}
		p.Modules = append(p.Modules, modules[c])
	}
	for _, binary := range p.Binaries {
		for _, c := range Reachable(binary.Crates, false) {
			modules[c].Binaries = append(modules[c].Binaries, binary)
		}
	}
}
