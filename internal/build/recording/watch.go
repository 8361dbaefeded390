package recording

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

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
	// Rewritten names a file or directory in the tree that it has changed, other than by adding to a log.
	Rewritten string
}

// Observe calls run, which runs the test. The directory that is ours is not looked at.
func (r *Recorder) Observe(before program.Recording, ours string, run func() error) (o Observation, err error) {
	oldFiles, oldLinks := stampsBelow(".", ours), stampsBelow(r.store.path("links"), "")
	opened, err := openedPaths(before.Binaries, run)
	if err != nil {
		return o, err
	}
	o.Rewritten = rewritten(oldFiles, stampsBelow(".", ours))
	isLinked := map[string]bool{}
	for path, now := range stampsBelow(r.store.path("links"), "") {
		isLinked[filepath.Base(path)] = !now.isDir && !now.time.Equal(oldLinks[path].time)
	}
	o.All, err = r.find(isLinked)
	o.Used = o.All
	o.Used.Binaries = nil
	for _, b := range o.All.Binaries {
		if isLinked[b.ID] {
			o.Linked = append(o.Linked, b)
		}
		if isLinked[b.ID] || slices.ContainsFunc(b.Paths, func(path string) bool { return opened[path] }) {
			o.Used.Binaries = append(o.Used.Binaries, b)
		}
	}
	haveSamePaths := func(a, b *program.Binary) bool { return slices.Equal(a.Paths, b.Paths) }
	o.HasMoved = !slices.EqualFunc(before.Binaries, o.All.Binaries, haveSamePaths)
	return o, err
}

// A stamp changes when a file does.
type stamp struct {
	time  time.Time
	size  int64
	isDir bool
}

func stampsBelow(root, skipped string) map[string]stamp {
	stamps := map[string]stamp{}
	skippedInfo, _ := os.Stat(skipped)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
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
		stamps[path] = stamp{time: info.ModTime(), size: info.Size(), isDir: info.IsDir()}
		return nil
	})
	return stamps
}

// rewritten prefers a file to a directory, whose time shows the files that have come and gone.
func rewritten(before, after map[string]stamp) (name string) {
	for _, path := range slices.Sorted(maps.Keys(after)) {
		now := after[path]
		old, existed := before[path]
		switch {
		case now.time.Equal(old.time):
		case now.isDir:
			name = path
		case !existed || now.size <= old.size:
			return path
		}
	}
	return name
}

// openedPaths returns the binaries' paths that any process opens or starts while run runs. Where the system
// cannot tell, it returns them all.
func openedPaths(binaries []*program.Binary, run func() error) (map[string]bool, error) {
	all := map[string]bool{}
	for _, b := range binaries {
		for _, path := range b.Paths {
			all[path] = true
		}
	}
	queue, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return all, run()
	}
	defer func() { _ = unix.Close(queue) }()
	watched := map[uint32]string{}
	for path := range all {
		// With one event for each file, the queue cannot overflow.
		watch, err := unix.InotifyAddWatch(queue, path, unix.IN_OPEN|unix.IN_ONESHOT)
		if errors.Is(err, unix.ENOENT) {
			continue
		}
		if err != nil {
			return all, run()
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
