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

// While a hybrid is installed, these stand beside it: what was there, and a second link to the
// hybrid. From them, a run that was cut short at any point can be undone.
const (
	savedSuffix  = ".szbisect-saved"
	markerSuffix = ".szbisect-hybrid"
)

func install(executable, path string) error {
	if err := copyExecutable(executable, path+markerSuffix); err != nil {
		return err
	}
	if err := os.Rename(path, path+savedSuffix); !done(err) {
		return err
	}
	return os.Link(path+markerSuffix, path)
}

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
	defer lock(path)()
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
		if done(err) {
			err = os.Remove(path + suffix)
		}
	}
	if !done(err) {
		return fmt.Errorf("cannot restore %s: %w", path, err)
	}
	return nil
}

func done(err error) bool { return err == nil || errors.Is(err, fs.ErrNotExist) }

// copyExecutable copies to a new file.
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
