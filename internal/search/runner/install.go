package runner

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"example.com/sz/internal/build/recording"
)

// Some tests load the program from a fixed path, so -install puts each hybrid there for one run.
// The user's own file must come back even if the search is killed at any point.
//
// So the whole state is on disk. While a hybrid is installed at PATH, there are:
//
//	PATH.szbisect-hybrid  the marker: a copy of the hybrid, created first and removed last
//	PATH.szbisect-saved   the file that was at PATH, if there was one
//	PATH                  a hard link to the marker
//
// A marker means that there is something to undo. If PATH is a different file from the marker,
// it is the user's, and stays.

const (
	savedSuffix  = ".szbisect-saved"
	markerSuffix = ".szbisect-hybrid"
)

// A place is a path at which hybrids are installed, with those of its two other files.
type place struct {
	path, marker, saved string
	// knowsCopies is set if a file with the marker's build ID is the hybrid too, as a test may have put it there.
	knowsCopies bool
}

func placeAt(path string) place {
	return place{path: path, marker: path + markerSuffix, saved: path + savedSuffix}
}

// install puts a copy of the executable there, and saves the file that was there.
func (p place) install(executable string) error {
	if err := copyExecutable(executable, p.marker); err != nil {
		return err
	}
	return p.swapIn()
}

// swapIn saves the file that is there, and links the marker in its place.
func (p place) swapIn() error {
	if err := os.Rename(p.path, p.saved); !okOrMissing(err) {
		return err
	}
	return os.Link(p.marker, p.path)
}

// isInstalled reports whether the file there is the hybrid.
func (p place) isInstalled() bool {
	marker, markerErr := os.Lstat(p.marker)
	current, err := os.Lstat(p.path)
	return markerErr == nil && err == nil && os.SameFile(marker, current)
}

func (p place) holdsCopy() bool {
	id := recording.BuildID(p.path)
	return id != "" && id == recording.BuildID(p.marker)
}

// Restore undoes an installation at path, if there is one. A file that has been built there since stays.
func Restore(path string) error {
	if path == "" {
		return nil
	}
	unlock := lock(filepath.Dir(path))
	defer unlock()
	return placeAt(path).restore()
}

// lock waits for any other keeper that has a hybrid in the directory, such as a killed search's.
// Where the file system has no locks, it does nothing.
func lock(directory string) (unlock func()) {
	dir, err := os.Open(directory)
	if err == nil {
		_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX)
	}
	return func() { _ = dir.Close() }
}

// restore is [Restore] for a caller that holds the lock.
func (p place) restore() error {
	if _, err := os.Lstat(p.marker); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var err error
	if p.isInstalled() || p.knowsCopies && p.holdsCopy() {
		err = os.Remove(p.path)
	}
	if _, statErr := os.Lstat(p.path); errors.Is(statErr, fs.ErrNotExist) {
		err = os.Rename(p.saved, p.path)
	}
	for _, file := range []string{p.saved, p.marker} {
		if okOrMissing(err) {
			err = os.Remove(file)
		}
	}
	if !okOrMissing(err) {
		return fmt.Errorf("cannot restore %s: %w", p.path, err)
	}
	return nil
}

func okOrMissing(err error) bool { return err == nil || errors.Is(err, fs.ErrNotExist) }

// copyExecutable copies a file to a path that must not exist yet.
func copyExecutable(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o777)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
