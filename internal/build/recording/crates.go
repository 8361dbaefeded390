package recording

// This file joins the records of rustc's calls into a graph, from each binary to the crates that it uses.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/program"
)

// A crateGraph holds the crates whose outputs are still the recorded ones.
type crateGraph struct {
	// all are in the order in which they were finished.
	all      []*program.Crate
	byOutput map[string]*program.Crate
}

func (s store) readCrates() (crateGraph, error) {
	g := crateGraph{byOutput: map[string]*program.Crate{}}
	keys, err := s.list("crates")
	if err != nil {
		return g, err
	}
	for _, key := range keys {
		c := &program.Crate{}
		if err := s.readJSON(c, "crates", key); err != nil {
			return g, err
		}
		if isCurrent(c) {
			g.all = append(g.all, c)
		}
	}
	slices.SortFunc(g.all, func(a, b *program.Crate) int { return a.Finished.Compare(b.Finished) })
	for _, c := range g.all {
		g.add(c)
	}
	g.connect()
	g.leaveOutDynamic()
	return g, nil
}

// isCurrent is false if the source has gone, or if another compiler has written the library since.
func isCurrent(c *program.Crate) bool {
	library, err := os.Stat(c.Output(".rlib"))
	isReplaced := err == nil && library.ModTime().After(c.Finished)
	return !isReplaced && exists(program.Within(c.Dir, c.Root))
}

func (g crateGraph) add(c *program.Crate) {
	for _, path := range c.Outputs {
		g.byOutput[path] = c
	}
	if c.Metadata() != "" {
		g.byOutput[c.Metadata()] = c
	}
}

// connect takes the crates that --extern names. `extern crate` finds any that lay in a directory of -L.
func (g crateGraph) connect() {
	for i, c := range g.all {
		for _, value := range c.Options.Values("--extern") {
			_, path, hasPath := strings.Cut(value, "=")
			path = program.Within(c.Dir, path)
			if used := g.byOutput[path]; used != nil {
				use(c, used)
			} else if hasPath && filepath.Ext(path) != ".so" {
				c.Unrecorded = append(c.Unrecorded, path)
			}
		}
		for _, value := range c.Options.Values("-L") {
			kind, dir := program.SplitSearchPath(value)
			for _, earlier := range g.all[:i] {
				isLibrary := earlier.Output(".rlib") != "" || earlier.Options.IsProcMacro() || isDynamic(earlier)
				isThere := filepath.Dir(earlier.Outputs[0]) == program.Within(c.Dir, dir)
				if (kind == "all" || kind == "crate") && isThere && isLibrary {
					use(c, earlier)
				}
			}
		}
	}
}

// use makes no cycle, as the records of a build that has stopped halfway could.
func use(c, used *program.Crate) {
	if !slices.Contains(c.Uses, used) && !slices.Contains(program.Reachable([]*program.Crate{used}, true), c) {
		c.Uses = append(c.Uses, used)
	}
}

func isDynamic(c *program.Crate) bool {
	return slices.Contains(c.Options.List("--crate-type"), "dylib")
}

// leaveOutDynamic keeps each dylib as it is, and so the crates in it. Which symbols it exports depends on the side.
func (g crateGraph) leaveOutDynamic() {
	dynamic := slices.DeleteFunc(slices.Clone(g.all), func(c *program.Crate) bool { return !isDynamic(c) })
	fixed := program.Reachable(dynamic, false)
	isFixed := func(c *program.Crate) bool { return slices.Contains(fixed, c) }
	for _, c := range g.all {
		for _, used := range c.Uses {
			if isFixed(used) {
				c.Unrecorded = append(c.Unrecorded, used.Outputs[0])
			}
		}
		c.Uses = slices.DeleteFunc(c.Uses, isFixed)
	}
	for _, c := range fixed {
		for _, path := range c.Outputs {
			delete(g.byOutput, path)
		}
	}
}

// addRoots gives a binary the crates that its link names, unless one of them cannot be compiled again.
func (g crateGraph) addRoots(b *program.Binary, record link) {
	b.Linker = record.Linker
	for _, path := range record.Crates {
		if g.byOutput[path] == nil {
			b.Crates = nil
			return
		}
		b.Crates = append(b.Crates, g.byOutput[path])
	}
}

// unrecordedCrates names the libraries in a binary that no side can compile.
func unrecordedCrates(b *program.Binary) (names []string) {
	for _, c := range program.Reachable(b.Crates, false) {
		for _, path := range c.Unrecorded {
			names = append(names, program.Shorten(strings.Replace(path, ".rmeta", ".rlib", 1)))
		}
	}
	return names
}
