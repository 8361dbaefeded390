package build

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/internal/build/cache"
)

// finishedObject is an object of a build tree. Its name is its path in the tree, or ARCHIVE(MEMBER).
type finishedObject struct {
	name   string
	data   []byte
	member bool
}

// readTrees matches the objects of two build trees by their names.
func (b *Build) readTrees() ([]*module, error) {
	var modules []*module
	byName := map[string]*module{}
	for _, side := range []*Side{b.Good, b.Bad} {
		objects, err := readTree(side.spec)
		if err != nil {
			return nil, fmt.Errorf("-%s-objects %s: %w", side.name, side.spec, err)
		}
		for _, o := range objects {
			m := byName[o.name]
			if m == nil {
				m = &module{name: o.name, path: o.name, dir: side.spec, optional: o.member, finished: map[string][]byte{}}
				modules, byName[o.name] = append(modules, m), m
			}
			m.finished[side.name] = o.data
			m.output, _ = filepath.Abs(filepath.Join(side.spec, o.name)) // only for picking
		}
	}
	modules, err := pick(modules, b.settings.Inputs, "the build trees")
	if err != nil {
		return nil, err
	}
	// An object that has gone into an archive on both sides is the archive's to offer.
	content := func(m *module) string { return cache.Sum(m.finished["good"]) + cache.Sum(m.finished["bad"]) }
	archived := map[string]bool{}
	for _, m := range modules {
		for _, side := range []*Side{b.Good, b.Bad} {
			if _, ok := m.finished[side.name]; !ok {
				return nil, fmt.Errorf("%s is not in the %s tree, %s: build the same targets in both, or name the objects to use as inputs",
					m.name, side.name, side.spec)
			}
		}
		if m.optional {
			archived[content(m)] = true
		}
	}
	return slices.DeleteFunc(modules, func(m *module) bool { return !m.optional && archived[content(m)] }), nil
}

// readTree returns the loose objects, and then the members of archives, as a link line has them.
func readTree(dir string) ([]finishedObject, error) {
	var loose, members []finishedObject
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if d.IsDir() && (strings.HasPrefix(d.Name(), "CompilerId") || d.Name() == "meson-private") {
			return fs.SkipDir // the build system's own experiments
		}
		extension, path := filepath.Ext(name), filepath.Join(dir, name)
		if d.IsDir() || extension != ".o" && extension != ".a" {
			return nil
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if extension == ".o" {
			loose = append(loose, finishedObject{name: name, data: data})
			return nil
		}
		found, err := readArchive(data, filepath.Dir(path))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		count := map[string]int{}
		for _, o := range found {
			count[o.name]++
			if count[o.name] > 1 {
				o.name = fmt.Sprint(o.name, "#", count[o.name])
			}
			members = append(members, finishedObject{name + "(" + o.name + ")", o.data, true})
		}
		return nil
	})
	if err == nil && len(loose)+len(members) == 0 {
		err = errors.New("there is no .o or .a file in it")
	}
	return append(loose, members...), err
}

var errArchive = errors.New("it is not an archive in the GNU format, or it is damaged")

// readArchive returns an archive's objects. Those of a thin one are files, named from dir.
func readArchive(data []byte, dir string) ([]finishedObject, error) {
	const headerSize = 60
	rest, thin := bytes.CutPrefix(data, []byte("!<thin>\n"))
	rest, plain := bytes.CutPrefix(rest, []byte("!<arch>\n"))
	if !thin && !plain {
		return nil, errArchive
	}
	var objects []finishedObject
	var longNames string
	for len(rest) >= headerSize {
		name := strings.TrimSpace(string(rest[:16]))
		size, err := strconv.Atoi(strings.TrimSpace(string(rest[48:58])))
		isTable := name == "/" || name == "//" || name == "/SYM64/"
		rest = rest[headerSize:]
		if thin && !isTable {
			size = 0
		}
		if err != nil || size < 0 || size > len(rest) {
			return nil, errArchive
		}
		content := rest[:size]
		rest = rest[min(size+size%2, len(rest)):]
		if name == "//" {
			longNames = string(content)
		}
		if isTable {
			continue
		}
		if offset, err := strconv.Atoi(strings.TrimPrefix(name, "/")); err == nil && offset >= 0 && offset < len(longNames) {
			name, _, _ = strings.Cut(longNames[offset:], "\n")
		}
		name = strings.TrimSuffix(name, "/")
		if thin {
			content, err = os.ReadFile(within(dir, name))
			if err != nil {
				return nil, err
			}
		}
		if bytes.HasPrefix(content, []byte("\x7fELF")) || strings.HasSuffix(name, ".o") { // not Rust's metadata, say
			objects = append(objects, finishedObject{name: filepath.Base(name), data: content})
		}
	}
	return objects, nil
}
