package recording

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/program"
)

// formatVersion is part of a store's name. Records of another version are dropped, and the build is cleaned.
const formatVersion = "1-"

// A store is the directory of one good side's records. Many wrappers write to it at once.
//
//	objects/HASH         a copy of an object
//	compiled/HASH/KEY    a [program.Compiled] that gave it, for each path that it was written to
//	names/NAME/HASH      an empty file for each object that was compiled under a base name
//	partial/HASH         the inputs of the partial link that gave an object
//	links/ID             the link of the binary with that build ID
//	crates/KEY           a [program.Crate], for each set of outputs
//	archives/HASH        the path that rustc wrote a static library to
//	replays/             the crates as the sides have compiled them
//	headers/NAME         the path of a precompiled header's text
type store struct{ dir string }

// A link is the record of one.
type link struct {
	Call   program.Call
	Output string
	// Inputs are the objects that the linker took, in its order.
	Inputs []linkInput
	// Unrecorded is as in [program.Binary]. RunPath is the result's, before anything has rewritten it.
	Unrecorded, RunPath []string `json:",omitempty"`
	// Crates and Linker are as in [program.Binary], with a crate named by one of its outputs.
	Crates []string `json:",omitempty"`
	Linker string   `json:",omitempty"`
}

// A linkInput is an object file, or a member of an archive.
type linkInput struct {
	// Path is the file's absolute path. Member is empty unless that is an archive.
	Path, Member string
	Hash         string
}

// openStore removes the records of other good sides, whose objects must not be taken for this one's.
func openStore(root, key string) (store, error) {
	s := store{filepath.Join(root, formatVersion+key)}
	if _, err := os.Stat(s.dir); err == nil {
		return s, nil
	}
	if err := os.RemoveAll(root); err != nil {
		return s, err
	}
	return s, os.MkdirAll(s.dir, 0o700)
}

func (s store) path(elements ...string) string {
	return filepath.Join(s.dir, filepath.Join(elements...))
}

func (s store) write(data []byte, elements ...string) error {
	path := s.path(elements...)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(s.dir))
}

func (s store) writeJSON(record any, elements ...string) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return s.write(data, elements...)
}

func (s store) readJSON(record any, elements ...string) error {
	data, err := os.ReadFile(s.path(elements...))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, record)
}

// addObject keeps a copy of an object, and returns its hash.
func (s store) addObject(data []byte) (string, error) {
	hash := cache.Sum(data)
	if _, err := os.Stat(s.path("objects", hash)); err == nil {
		return hash, nil
	}
	return hash, s.write(data, "objects", hash)
}

// addLink records a link, unless a test has made it and is given the hybrid.
func (s store) addLink(record link) error {
	id := BuildID(record.Output)
	if id == "" {
		return nil
	}
	if isReplaced, err := substitute(id, record.Output); isReplaced || err != nil {
		return err
	}
	record.RunPath = runPath(record.Output)
	return s.writeJSON(record, "links", id)
}

// list returns the names in one of its directories.
func (s store) list(elements ...string) (names []string, err error) {
	entries, err := os.ReadDir(s.path(elements...))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// compiled returns how an input was compiled, or nil if that was not through the wrapper.
//
// Two calls can give the same bytes, as libtool's with and without -fPIC may. If the path does not tell
// them apart, the former is taken, since its objects can go into any binary.
func (s store) compiled(in linkInput) (*program.Compiled, error) {
	keys, err := s.list("compiled", in.Hash)
	if err != nil {
		return nil, err
	}
	if key := cache.Key(in.Path); slices.Contains(keys, key) {
		keys = []string{key}
	}
	var best *program.Compiled
	for _, key := range keys {
		c := &program.Compiled{Object: s.path("objects", in.Hash)}
		if err := s.readJSON(c, "compiled", in.Hash, key); err != nil {
			return nil, err
		}
		isPIC := slices.Contains(c.Call.Args, "-fPIC") || slices.Contains(c.Call.Args, "-fpic")
		if best == nil || !haveSources(*best) || isPIC && haveSources(*c) {
			best = c
		}
	}
	return best, nil
}

func (s store) precompiledHeaders() (map[string]string, error) {
	names, err := s.list("headers")
	if err != nil {
		return nil, err
	}
	paths := map[string]string{}
	for _, name := range names {
		path, err := os.ReadFile(s.path("headers", name))
		if err != nil {
			return nil, err
		}
		paths[name] = string(path)
	}
	return paths, nil
}
