package bazel

import (
	"errors"
	"os"
	"path/filepath"

	"example.com/sz/internal/search/runner"
)

// TestHere returns the test as it runs on this machine without Bazel, for a debugger or a reducer. Bazel may have
// made no tree of runfiles here, so it makes one of links in root, an absolute path.
func (t *Target) TestHere(root string) (test runner.Test, err error) {
	test.Command = t.Test.command(t.Label, root, t.args)
	test.Runner, err = runner.FindEmulator(t.runner)
	err = errors.Join(err, os.MkdirAll(filepath.Join(root, t.Test.Workspace), 0o777))
	for place, path := range t.Test.Runfiles {
		if err == nil {
			err = linkRunfile(path, filepath.Join(root, place))
		}
	}
	return test, err
}

// linkRunfile goes past the links in the execution root, which the next build may remove.
func linkRunfile(path, link string) error {
	path, err := filepath.EvalSymlinks(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		err = os.MkdirAll(filepath.Dir(link), 0o777)
	}
	if err != nil {
		return err
	}
	return os.Symlink(path, link)
}
