package runner

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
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

// install puts a copy of the executable at path, and saves the file that was there.
func install(executable, path string) error {
	if err := copyExecutable(executable, path+markerSuffix); err != nil {
		return err
	}
	if err := os.Rename(path, path+savedSuffix); !okOrMissing(err) {
		return err
	}
	return os.Link(path+markerSuffix, path)
}

// installed reports whether the file at path is the hybrid.
func installed(path string) bool {
	marker, markerErr := os.Lstat(path + markerSuffix)
	current, err := os.Lstat(path)
	return markerErr == nil && err == nil && os.SameFile(marker, current)
}

// Restore undoes an installation at path, if there is one. A file that has been built there since stays.
func Restore(path string) error {
	if path == "" {
		return nil
	}
	unlock := lock(path)
	defer unlock()
	return restore(path)
}

// lock waits for any other keeper that has a hybrid in the directory, such as a killed search's.
// Where the file system has no locks, it does nothing.
func lock(path string) (unlock func()) {
	dir, err := os.Open(filepath.Dir(path))
	if err == nil {
		_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX)
	}
	return func() { _ = dir.Close() }
}

// restore is [Restore] for a caller that holds the lock.
func restore(path string) error {
	if _, err := os.Lstat(path + markerSuffix); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var err error
	if installed(path) {
		err = os.Remove(path)
	}
	if _, statErr := os.Lstat(path); errors.Is(statErr, fs.ErrNotExist) {
		err = os.Rename(path+savedSuffix, path)
	}
	for _, suffix := range []string{savedSuffix, markerSuffix} {
		if okOrMissing(err) {
			err = os.Remove(path + suffix)
		}
	}
	if !okOrMissing(err) {
		return fmt.Errorf("cannot restore %s: %w", path, err)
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
