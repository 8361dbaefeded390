package recording

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/program"
)

// An Observation is what one run of a test has done with the build.
type Observation struct {
	// All are the binaries after the run. Used are those of them that it has opened, started or linked.
	All, Used program.Recording
	// Linked are those that it has linked. They may have gone again.
	Linked []*program.Binary
	// HasMoved is set if it has added or removed a binary, or a copy of one.
	HasMoved bool
	// Dirs are the tree, and the build's directories outside it.
	Dirs []string
	// Rewritten names a file or directory in those that it has changed, other than by adding to a log.
	Rewritten string
	// Strangers name the binaries there that it has opened, but that were not linked through the wrapper.
	Strangers []string
}

// Observe calls run, which runs the test. The directory that is ours is not looked at.
func (r *Recorder) Observe(before program.Recording, ours string, run func() error) (o Observation, err error) {
	o.Dirs = buildDirs(before.Binaries)
	oldFiles, oldLinks := stampsBelow(ours, o.Dirs...), stampsBelow("", r.store.path("links"))
	var known []string
	for _, b := range before.Binaries {
		known = append(known, b.Paths...)
	}
	strangers := r.strangersAmong(oldFiles)
	opened, err := openedPaths(slices.Concat(known, strangers), run)
	if err != nil {
		return o, err
	}
	for _, path := range strangers {
		if opened[path] && r.isStranger(path) { // the test may have linked it since
			o.Strangers = append(o.Strangers, program.Shorten(path))
		}
	}
	if path := r.rewritten(oldFiles, stampsBelow(ours, o.Dirs...)); path != "" {
		o.Rewritten = program.Shorten(path)
	}
	isLinked := map[string]bool{}
	for path, now := range stampsBelow("", r.store.path("links")) {
		isLinked[filepath.Base(path)] = !now.mode.IsDir() && !now.time.Equal(oldLinks[path].time)
	}
	o.All, err = r.find(isLinked)
	o.Used = o.All
	o.Used.Binaries = nil
	for _, b := range o.All.Binaries {
		if isLinked[b.ID] {
			o.Linked = append(o.Linked, b)
		}
		isOpened := opened == nil || slices.ContainsFunc(b.Paths, func(path string) bool { return opened[path] })
		if isLinked[b.ID] || isOpened {
			o.Used.Binaries = append(o.Used.Binaries, b)
		}
	}
	haveSamePaths := func(a, b *program.Binary) bool { return slices.Equal(a.Paths, b.Paths) }
	o.HasMoved = !slices.EqualFunc(before.Binaries, o.All.Binaries, haveSamePaths)
	return o, err
}

func (r *Recorder) strangersAmong(files map[string]stamp) (paths []string) {
	if r.isRust { // build scripts, macros and C have no records by design
		return nil
	}
	for path, file := range files {
		mayBeBinary := file.mode.Perm()&0o111 != 0 || libraryName.MatchString(path)
		if file.mode.IsRegular() && mayBeBinary && r.isStranger(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// isStranger reports whether a file is a binary with no record.
func (r *Recorder) isStranger(path string) bool {
	f, err := elf.Open(path)
	if err != nil {
		return false
	}
	_ = f.Close()
	id := BuildID(path)
	return id == "" || !exists(r.store.path("links", id))
}

// A stamp changes when a file does.
type stamp struct {
	time time.Time
	size int64
	mode fs.FileMode
}

func stampsBelow(skipped string, roots ...string) map[string]stamp {
	stamps := map[string]stamp{}
	skippedInfo, _ := os.Stat(skipped)
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // what we cannot read, a test cannot write
		}
		info, err := entry.Info()
		if err != nil {
			return nil //nolint:nilerr // it has gone
		}
		if os.SameFile(info, skippedInfo) {
			return filepath.SkipDir
		}
		stamps[path] = stamp{time: info.ModTime(), size: info.Size(), mode: info.Mode()}
		return nil
	}
	for _, root := range roots {
		_ = filepath.WalkDir(root, visit)
	}
	return stamps
}

// rewritten prefers a file to a directory, whose time shows the files that have come and gone.
//
// A file may grow as it is rewritten. So it counts as a log only if it starts with what the last run has left.
func (r *Recorder) rewritten(before, after map[string]stamp) string {
	var file, dir string
	written := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(after)) {
		now, old := after[path], before[path]
		switch {
		case now.time.Equal(old.time):
		case now.mode.IsDir():
			dir = path
		default:
			data, _ := readRegular(path)
			written[path] = cache.Sum(data)
			isLog := int64(len(data)) > old.size && cache.Sum(data[:old.size]) == r.written[path]
			if !isLog {
				file = cmp.Or(file, path)
			}
		}
	}
	r.written = written
	return cmp.Or(file, dir)
}

// openedPaths returns the paths that any process opens or starts while run runs, or nil where the system cannot tell.
func openedPaths(paths []string, run func() error) (map[string]bool, error) {
	queue, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, run()
	}
	defer func() { _ = unix.Close(queue) }()
	watched := map[uint32]string{}
	for _, path := range paths {
		// With one event for each file, the queue cannot overflow.
		watch, err := unix.InotifyAddWatch(queue, path, unix.IN_OPEN|unix.IN_ONESHOT)
		if errors.Is(err, unix.ENOENT) {
			continue
		}
		if err != nil {
			return nil, run()
		}
		watched[uint32(watch)] = path
	}
	if err := run(); err != nil {
		return nil, err
	}
	opened := map[string]bool{}
	event := make([]byte, unix.SizeofInotifyEvent) // that of a file has no name
	for {
		if _, err := unix.Read(queue, event); errors.Is(err, unix.EAGAIN) {
			return opened, nil
		} else if err != nil {
			return nil, err
		}
		opened[watched[binary.NativeEndian.Uint32(event)]] = true
	}
}
