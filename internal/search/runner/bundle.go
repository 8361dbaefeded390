package runner

// With -build, a hybrid is a bundle of binaries, and the test finds each where the build has left it.
// Unless they are mounted there (view.go), they are installed as install.go describes, but the two other
// files are hidden, since a test may run all that is in a directory. Each keeps the time of the file that
// it stands for, or make would link again.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/sz/internal/build/recording"
)

// Places gives the absolute paths in the user's tree of each file of a bundle.
type Places map[string][]string

func hiddenPlaceAt(path string) place {
	p := placeAt(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)))
	p.path = path
	p.knowsCopies = true
	return p
}

// Install puts a bundle's binaries in their places, until [RestoreTree].
func (all Places) Install(bundle string) error {
	for file, paths := range all {
		standIns := standIns{binary: filepath.Join(bundle, file)}
		for _, path := range paths {
			if err := standIns.install(hiddenPlaceAt(path)); err != nil {
				return fmt.Errorf("cannot put a hybrid in the place of %s: %w", path, err)
			}
		}
	}
	return nil
}

// standIns makes the copies of one binary that stand for the build's files.
type standIns struct {
	binary    string
	originals []fs.FileInfo
	copies    []string
}

// make writes one. Those of hard links are hard links, since cargo replaces a name that is not.
func (s *standIns) make(original fs.FileInfo, path string) error {
	isSame := func(other fs.FileInfo) bool { return os.SameFile(original, other) }
	if i := slices.IndexFunc(s.originals, isSame); i >= 0 {
		return os.Link(s.copies[i], path)
	}
	s.originals = append(s.originals, original)
	s.copies = append(s.copies, path)
	if err := copyExecutable(s.binary, path); err != nil {
		return err
	}
	return errors.Join(os.Chmod(path, original.Mode().Perm()), os.Chtimes(path, time.Time{}, original.ModTime()))
}

func (s *standIns) install(p place) error {
	original, err := os.Stat(p.path)
	if errors.Is(err, fs.ErrNotExist) {
		// The test links this one and removes it. If it fails in between, the marker has it removed.
		if err := copyExecutable(s.binary, p.marker); !okOrMissing(err) {
			return err
		}
		return nil
	}
	if err != nil {
		return err
	}
	if err := s.make(original, p.marker); err != nil {
		return err
	}
	return p.swapIn()
}

// checkInstalled fails if a run has put another binary in a hybrid's place, and so may have tested the good one.
func (all Places) checkInstalled(bundle string) error {
	for file, paths := range all {
		hybrid := recording.BuildID(filepath.Join(bundle, file))
		for _, path := range paths {
			if id := recording.BuildID(path); id != "" && id != hybrid {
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

// Restore undoes what a run of the test has left installed, if its keeper was killed.
func (t Test) Restore() error {
	if t.Places == nil {
		return Restore(t.Install)
	}
	unlock := lock(".")
	defer unlock()
	return t.Places.restore()
}

// RestoreTree undoes every installation of a bundle below the working directory, and at those other paths.
func RestoreTree(outside []string) error {
	unlock := lock(".")
	defer unlock()
	if err := (Places{"": outside}).restore(); err != nil {
		return err
	}
	return filepath.WalkDir(".", func(path string, _ fs.DirEntry, _ error) error {
		name, isMarker := strings.CutSuffix(filepath.Base(path), markerSuffix)
		if !isMarker || !strings.HasPrefix(name, ".") {
			return nil
		}
		return hiddenPlaceAt(filepath.Join(filepath.Dir(path), name[1:])).restore()
	})
}
