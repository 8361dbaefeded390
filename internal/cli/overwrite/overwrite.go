// Package overwrite keeps a command's outputs from replacing the files of the user's program.
//
// It guards all that the inputs describe, and not only the modules that are picked from them. It ignores
// inputs that cannot be read, since the build reports those.
package overwrite

import (
	"bytes"
	"debug/elf"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/sz/internal/program"
	"example.com/sz/internal/support/outfile"
)

// Check is [outfile.Check] for the sources, the objects and the compile database of a program.
func Check(path string, o program.Options) error {
	if err := outfile.Check(path, o.Files); err != nil {
		return err
	}
	if !isRegular(path) { // there is nothing to lose
		return nil
	}
	switch {
	case o.CompDB != "":
		return outfile.Check(path, databaseFiles(o.CompDB, path))
	case o.GoodObjects != "" && o.BadObjects != "":
		return outfile.Check(path, treeFiles(o, path))
	}
	return nil
}

// databaseFiles lists a compile database, and those of its sources and objects that output may be.
func databaseFiles(database, output string) []string {
	if info, err := os.Stat(database); err == nil && info.IsDir() {
		database = filepath.Join(database, "compile_commands.json")
	}
	if !isRegular(database) { // a pipe can be read only once, and the build needs it
		return nil
	}
	modules := readModules(program.Options{CompDB: database})
	// Entries that differ only in their objects are read as one module, unless the object picks its own.
	modules = append(modules, readModules(program.Options{CompDB: database, Files: []string{resolve(output)}})...)
	// An entry that also links has the executable as its output, and that may be replaced.
	mayBeObject := !isLinked(output)
	files := []string{database}
	for _, m := range modules {
		files = append(files, m.Location())
		if mayBeObject {
			files = append(files, objectOf(m))
		}
	}
	return files
}

// objectOf is where the user's own build puts a module's object. With no -o, the compiler chooses the name.
func objectOf(m *program.Module) string {
	if m.Output != "" {
		return m.Output
	}
	stem := strings.TrimSuffix(filepath.Base(m.Path), filepath.Ext(m.Path))
	return program.Within(m.Dir, stem+".o")
}

// treeFiles lists the objects and archives of both build trees, and output too if a thin archive names it.
func treeFiles(o program.Options, output string) (files []string) {
	for _, role := range program.Roles {
		tree := o.Tree(role)
		_ = fs.WalkDir(os.DirFS(tree), ".", func(name string, _ fs.DirEntry, _ error) error { // this never fails
			if extension := filepath.Ext(name); extension == ".o" || extension == ".a" {
				files = append(files, filepath.Join(tree, name))
			}
			return nil
		})
	}
	if elfType(output) == elf.ET_REL && isArchiveMember(o, resolve(output)) {
		files = append(files, output)
	}
	return files
}

// isArchiveMember reports whether an archive in the trees has a member with a file's name and contents.
// That is all that a module keeps of a thin archive's member, which may lie outside the trees.
func isArchiveMember(o program.Options, path string) bool {
	contents, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	for _, m := range readModules(program.Options{GoodObjects: o.GoodObjects, BadObjects: o.BadObjects}) {
		hasName := strings.Contains(m.Name, "("+filepath.Base(path))
		for _, objects := range m.Premade {
			if hasName && bytes.Equal(objects.Plain, contents) {
				return true
			}
		}
	}
	return false
}

func readModules(o program.Options) []*program.Module {
	p, err := program.Read(o, nil)
	if err != nil {
		return nil
	}
	return p.Modules
}

// resolve follows symbolic links, if it can.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// isLinked reports whether a file is an executable or a shared library.
func isLinked(path string) bool {
	kind := elfType(path)
	return kind == elf.ET_EXEC || kind == elf.ET_DYN
}

func elfType(path string) elf.Type {
	f, err := elf.Open(path)
	if err != nil {
		return elf.ET_NONE
	}
	defer f.Close()
	return f.Type
}
