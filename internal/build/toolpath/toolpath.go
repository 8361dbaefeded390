// Package toolpath finds the programs that are installed along with this one.
package toolpath

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Plugin returns the path of a plugin. A name with a slash is a path; any other, such as "szplugin",
// is looked for beside the running executable and then on PATH.
func Plugin(name string) (string, error) {
	if strings.Contains(name, "/") {
		if _, err := exec.LookPath(name); err != nil {
			return "", fmt.Errorf("plugin %s: %w", name, errors.Unwrap(err))
		}
		return name, nil
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	dir := filepath.Dir(self)
	if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
		return path, nil
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("plugin %s is neither in %s nor on PATH: install it in one of them", name, dir)
	}
	return path, nil
}
