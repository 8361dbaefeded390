package runner

// With -build, a hybrid is a bundle of binaries, and the test finds each where the build has left it.
// They are installed as install.go describes, but the two other files are hidden, since a test may run
// all that is in a directory. Each keeps the time of the file that it stands for, or make would link again.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Places gives the absolute paths in the user's tree of each file of a bundle.
type Places map[string][]string

func hiddenPlaceAt(path string) place {
	p := placeAt(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)))
	p.path = path
	return p
}

// Install puts a bundle's binaries in their places, until [RestoreTree].
func (all Places) Install(bundle string) error {
	for file, paths := range all {
		for _, path := range paths {
			original, err := os.Stat(path)
			if err != nil {
				return fmt.Errorf("%w; the test must not remove what the build has made", err)
			}
			if err := hiddenPlaceAt(path).install(filepath.Join(bundle, file)); err != nil {
				return err
			}
			if err := os.Chtimes(path, time.Time{}, original.ModTime()); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkInstalled fails if a run has replaced a binary, and so may have tested the good one.
func (all Places) checkInstalled() error {
	for _, paths := range all {
		for _, path := range paths {
			if !hiddenPlaceAt(path).isInstalled() {
				return fmt.Errorf("the test has replaced %s: move what builds or copies it from -test to -build", path)
			}
		}
	}
	return nil
}

func (all Places) restore() (err error) {
	for _, paths := range all {
		for _, path := range paths {
			err = errors.Join(err, hiddenPlaceAt(path).restore())
		}
	}
	return err
}

// RestoreTree undoes every installation of a bundle below the working directory.
func RestoreTree() error {
	unlock := lock(".")
	defer unlock()
	return filepath.WalkDir(".", func(path string, _ fs.DirEntry, _ error) error {
		name, isMarker := strings.CutSuffix(filepath.Base(path), markerSuffix)
		if !isMarker || !strings.HasPrefix(name, ".") {
			return nil
		}
		return hiddenPlaceAt(filepath.Join(filepath.Dir(path), name[1:])).restore()
	})
}
