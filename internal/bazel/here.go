package bazel

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"example.com/sz/internal/search/runner"
)

// TestHere returns the test as it runs on this machine without Bazel, for a debugger or a reducer. Bazel may have
// made no tree of runfiles here, so it makes one of links in root, an absolute path.
func (t *Target) TestHere(root string) (test runner.Test, err error) {
	test.Command = t.Test.command(t.Label, root, t.args)
	test.Runner, err = runner.FindEmulator(t.runner)
	err = errors.Join(err, os.MkdirAll(filepath.Join(root, t.Test.Workspace), 0o777))
	for place, path := range t.runfilesHere() {
		if err == nil {
			err = linkRunfile(path, filepath.Join(root, place))
		}
	}
	return test, err
}

// runfilesHere adds to the test's own what Bazel puts in a tree by itself.
func (t *Target) runfilesHere() map[string]string {
	tree := map[string]string{}
	for place, path := range t.Test.Runfiles {
		tree[place] = path
		// Until Bazel 8, another repository's files are also within the workspace, where $(rootpath) finds them.
		if rest, ok := strings.CutPrefix(place, t.Test.Workspace+"/../"); ok {
			tree[filepath.Join(t.Test.Workspace, "external", rest)] = path
		}
	}
	// The libraries for runfiles need the names of repositories. A probe has had the same as the test.
	mappings, _ := filepath.Glob(filepath.Join("bazel-out/*/bin", probePackage, probeName(0)+".repo_mapping"))
	for _, path := range mappings {
		tree["_repo_mapping"] = path
	}
	return tree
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
