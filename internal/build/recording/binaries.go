package recording

import (
	"debug/elf"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"example.com/sz/internal/program"
	"example.com/sz/internal/support/words"
)

// BundleMarker is a file in each bundle. Its binaries have build IDs that we know, but are not the build's.
const BundleMarker = ".sz-bundle"

const nothingLinkedCure = `If the build was up to date, or remembers another compiler, add -clean, as in
-clean 'make distclean', -clean 'cargo clean' or -clean 'rm -rf build'.
If it names its compiler by a path, have it use $CC, $CXX or $RUSTC.
A cross build needs -target, and must not call its cross compiler plain cc or gcc`

// Find returns the recorded binaries that are in the tree, or where they were linked, in the order of their names.
func (r *Recorder) Find() (program.Recording, error) { return r.find(nil) }

// find also returns the binaries with some build IDs if they have gone.
func (r *Recorder) find(isWanted map[string]bool) (program.Recording, error) {
	var found program.Recording
	links, err := r.readLinks()
	if err != nil {
		return found, err
	}
	copies, err := r.findCopies(links)
	if err != nil {
		return found, err
	}
	for id, record := range links {
		if isWanted[id] && copies[id] == nil && !exists(record.Output) && exists(record.Call.Dir) {
			copies[id] = []string{record.Output}
		}
	}
	crates, err := r.store.readCrates()
	if err != nil {
		return found, err
	}
	found.Replays = r.store.path("replays")
	for _, id := range slices.Sorted(maps.Keys(copies)) {
		binary, err := r.binary(links[id], copies[id])
		if err != nil {
			return found, err
		}
		binary.ID = id
		binary.Output = links[id].Output
		crates.addRoots(binary, links[id])
		if len(binary.Compiled)+len(binary.Crates) > 0 {
			found.Binaries = append(found.Binaries, binary)
		}
	}
	slices.SortFunc(found.Binaries, func(a, b *program.Binary) int { return strings.Compare(a.Name, b.Name) })
	for i, binary := range found.Binaries {
		binary.File = fmt.Sprintf("%d-%s", i+1, filepath.Base(binary.Name))
	}
	found.Precompiled, err = r.store.precompiledHeaders()
	return found, err
}

// Check fails if a recording has no binary, and warns of the objects that cannot be searched, and of the
// binaries that are strangers to it.
func (r *Recorder) Check(found program.Recording, strangers ...string) error {
	switch {
	case len(found.Binaries) > 0:
	case len(strangers) > 0:
		const problem = "-build: no executable or library that the test uses was linked through our compilers"
		return fmt.Errorf("%s: %s.\n%s", problem, words.FirstFew(strangers), nothingLinkedCure)
	default:
		return errors.New("-build: no executable or library here was linked through our compilers.\n" +
			nothingLinkedCure)
	}
	unknown := slices.Clone(strangers)
	dirs := buildDirs(found.Binaries)
	for _, binary := range found.Binaries {
		for _, path := range binary.Unrecorded {
			if slices.ContainsFunc(dirs, func(dir string) bool { return IsBelow(dir, path) }) {
				unknown = append(unknown, program.Shorten(path))
			}
		}
		unknown = append(unknown, unrecordedCrates(binary)...)
		for _, object := range binary.Fixed {
			if !strings.HasSuffix(object.Name, ".rcgu.o)") { // Rust is not for these sides
				unknown = append(unknown, object.Name)
			}
		}
		for _, arg := range slices.Concat(binary.Before, binary.After) {
			path := program.Shorten(program.Within(binary.Link.Dir, arg))
			isObject := program.IsOperand([]string{arg}) && filepath.Ext(arg) == ".o"
			if isObject && filepath.IsLocal(path) && binary.Crates == nil {
				unknown = append(unknown, path)
			}
		}
	}
	slices.Sort(unknown)
	unknown = slices.Compact(unknown)
	if len(unknown) > 0 {
		r.events.Notef("warning: these are not searched, since we cannot compile them again: %s. "+
			"If they are left from an earlier build, add -clean. "+
			"If the build names their compiler by a path, have it use $CC and $CXX", words.FirstFew(unknown))
	}
	return nil
}

// readLinks returns all records of links, by build ID.
func (r *Recorder) readLinks() (map[string]link, error) {
	ids, err := r.store.list("links")
	if err != nil {
		return nil, err
	}
	links := map[string]link{}
	for _, id := range ids {
		var record link
		if err := r.store.readJSON(&record, "links", id); err != nil {
			return nil, err
		}
		links[id] = record
	}
	return links, nil
}

// findCopies returns the paths of the files that have each link's build ID.
func (r *Recorder) findCopies(links map[string]link) (map[string][]string, error) {
	copies := map[string][]string{}
	add := func(path string) {
		path, _ = filepath.EvalSymlinks(path) // if it has gone, it has no ID
		id := BuildID(path)
		if _, ok := links[id]; ok && !slices.Contains(copies[id], path) {
			copies[id] = append(copies[id], path)
		}
	}
	for _, record := range links {
		add(record.Output)
	}
	tree, err := Tree()
	if err != nil {
		return nil, err
	}
	for _, path := range r.namedFiles(tree, links) {
		if !isSystemState(path) {
			add(path)
		}
	}
	// What we cannot read, a test cannot run, so errors are passed over.
	err = filepath.WalkDir(tree, func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && isSkipped(path):
			return filepath.SkipDir
		case entry.Type().IsRegular():
			add(path)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return copies, r.rememberOutside(tree, copies)
}

// Tree returns the working directory's path without symbolic links, as are those of binaries.
func Tree() (string, error) { return syscall.Getwd() }

// buildDirs returns the tree, and any other directory in which the build makes binaries. None is in another.
func buildDirs(binaries []*program.Binary) (outermost []string) {
	tree, _ := Tree() // Find has reported any error
	dirs := []string{tree}
	for _, b := range binaries {
		if dir, err := filepath.EvalSymlinks(b.Link.Dir); err == nil && IsBelow(b.Link.Dir, b.Output) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	for _, dir := range dirs {
		if !slices.ContainsFunc(outermost, func(outer string) bool { return IsBelow(outer, dir) }) {
			outermost = append(outermost, dir)
		}
	}
	return outermost
}

// isSkipped is true of bundles, and of directories that hold only a tool's own files.
func isSkipped(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, BundleMarker))
	return err == nil || filepath.Base(dir) == ".git"
}

// BuildID returns "" for a file that has none, and for one that holds only a binary's debug information.
func BuildID(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	note, text := f.Section(".note.gnu.build-id"), f.Section(".text")
	if note == nil || text != nil && text.Type == elf.SHT_NOBITS {
		return ""
	}
	const headerSize = 16 // three words, and the name "GNU"
	data, err := note.Data()
	if err != nil || len(data) <= headerSize {
		return ""
	}
	return hex.EncodeToString(data[headerSize:])
}
