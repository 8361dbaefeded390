package program

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/support/progress"
)

// treesInput is two finished build trees, whose objects are matched by name.
var treesInput = inputKind{
	isGiven: func(o Options) bool { return o.GoodObjects != "" || o.BadObjects != "" },
	read:    readTrees,
	flag:    "-good-objects",
	files:   treeFiles,
}

// Tree returns the build tree of a side, if it has one.
func (o Options) Tree(role Role) string {
	return [...]string{Good: o.GoodObjects, Bad: o.BadObjects}[role]
}

func readTrees(o Options, _ progress.Sink) (*Program, error) {
	if o.GoodObjects == "" || o.BadObjects == "" {
		return nil, errors.New("-good-objects and -bad-objects go together: give both")
	}
	modules, err := matchTrees(o)
	if err != nil {
		return nil, err
	}
	modules, err = pick(modules, o.Files, "the build trees")
	if err != nil {
		return nil, err
	}
	for _, m := range modules {
		for _, role := range Roles {
			if m.Premade[role].Plain == nil {
				return nil, fmt.Errorf("%s is not in the %v tree, %s: "+
					"build the same targets in both, or name the objects to use as inputs", m.Name, role, o.Tree(role))
			}
		}
	}
	return &Program{Modules: withoutArchived(modules), HasExtras: true}, nil
}

// matchTrees returns a module for each name that an object has in either tree.
func matchTrees(o Options) ([]*Module, error) {
	var modules []*Module
	byName := map[string]*Module{}
	for _, role := range Roles {
		tree := o.Tree(role)
		objects, err := readTree(tree)
		if err != nil {
			return nil, fmt.Errorf("-%v-objects %s: %w", role, tree, err)
		}
		for _, found := range objects {
			m := byName[found.name]
			if m == nil {
				m = &Module{Name: found.name, Path: found.name, Dir: tree, Language: object, Optional: found.isMember}
				modules = append(modules, m)
				byName[found.name] = m
			}
			m.Premade[role].Plain = found.data
			m.Output, _ = filepath.Abs(filepath.Join(tree, found.name)) // it serves only for picking
		}
	}
	return modules, nil
}

// withoutArchived drops the loose objects that are also in an archive on both sides, so that they
// are linked only if they are needed.
func withoutArchived(modules []*Module) []*Module {
	type contents [len(Roles)][sha256.Size]byte
	contentsOf := func(m *Module) contents {
		return contents{sha256.Sum256(m.Premade[Good].Plain), sha256.Sum256(m.Premade[Bad].Plain)}
	}
	archived := map[contents]bool{}
	for _, m := range modules {
		if m.Optional {
			archived[contentsOf(m)] = true
		}
	}
	return slices.DeleteFunc(modules, func(m *Module) bool { return !m.Optional && archived[contentsOf(m)] })
}

// readTree returns the loose objects and then the members of archives, in the order of a link line.
// Each is named by its path in the tree, or as ARCHIVE(MEMBER).
func readTree(dir string) ([]namedObject, error) {
	var loose, members []namedObject
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, file fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if file.IsDir() && (strings.HasPrefix(file.Name(), "CompilerId") || file.Name() == "meson-private") {
			return fs.SkipDir // the build system's own probes of the compiler
		}
		extension := filepath.Ext(name)
		if file.IsDir() || extension != ".o" && extension != ".a" {
			return nil
		}
		path := filepath.Join(dir, name)
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if extension == ".o" {
			loose = append(loose, namedObject{name: name, data: data})
			return nil
		}
		found, err := readArchive(data, filepath.Dir(path))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		members = append(members, qualifyMembers(name, found)...)
		return nil
	})
	if err == nil && len(loose)+len(members) == 0 {
		err = errors.New("there is no .o or .a file in it")
	}
	return append(loose, members...), err
}

// qualifyMembers names members after their archive, and numbers those that share a name.
func qualifyMembers(archive string, members []namedObject) []namedObject {
	count := map[string]int{}
	for i, member := range members {
		count[member.name]++
		if count[member.name] > 1 {
			member.name = fmt.Sprint(member.name, "#", count[member.name])
		}
		members[i].name = archive + "(" + member.name + ")"
	}
	return members
}

// treeFiles lists the objects and archives of both build trees, and output too if a thin archive names it.
func treeFiles(o Options, output string) (files []string) {
	for _, role := range Roles {
		tree := o.Tree(role)
		_ = fs.WalkDir(os.DirFS(tree), ".", func(name string, _ fs.DirEntry, _ error) error { // this never fails
			if extension := filepath.Ext(name); extension == ".o" || extension == ".a" {
				files = append(files, filepath.Join(tree, name))
			}
			return nil
		})
	}
	if elfType(output) == elf.ET_REL && isArchiveMember(o, followLinks(output)) {
		files = append(files, output)
	}
	return files
}

// isArchiveMember reports whether an archive in the trees has a member with a file's name and contents.
// That is all that a module keeps of a thin archive's member, which may lie outside the trees.
func isArchiveMember(o Options, path string) bool {
	contents, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	for _, m := range modulesOf(readTrees(Options{GoodObjects: o.GoodObjects, BadObjects: o.BadObjects}, nil)) {
		hasName := strings.Contains(m.Name, "("+filepath.Base(path))
		for _, objects := range m.Premade {
			if hasName && bytes.Equal(objects.Plain, contents) {
				return true
			}
		}
	}
	return false
}
