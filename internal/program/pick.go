package program

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/sz/internal/support/words"
)

// pick returns the modules that the user's paths stand for, or all if there are none.
func pick(modules []*Module, paths []string, where string) ([]*Module, error) {
	if len(paths) == 0 {
		return modules, nil
	}
	wanted := make([]bool, len(modules))
	for _, path := range paths {
		if !markAt(modules, path, wanted) {
			return nil, fmt.Errorf("%s is not in %s", path, where)
		}
	}
	return Marked(modules, wanted), nil
}

// markAt marks the modules that a path stands for, and reports whether there are any. It may name
// a module's source or its object, or a directory or an archive that holds either. If no module is
// there, it may be the end of such a path.
func markAt(modules []*Module, path string, marks []bool) bool {
	absolute, _ := filepath.Abs(path) // on failure, nothing is there
	isInside := func(file string) bool {
		return file == absolute || words.HasAnyPrefix(file, absolute+"/", absolute+"(") || sameFile(file, absolute)
	}
	tail := "/" + filepath.Clean(path)
	hasTail := func(file string) bool {
		return strings.HasSuffix(file, tail) || strings.Contains(file, tail+"/") || strings.Contains(file, tail+"(")
	}
	return markMatches(modules, isInside, marks) || markMatches(modules, hasTail, marks)
}

func markMatches(modules []*Module, matches func(file string) bool, marks []bool) (found bool) {
	for i, m := range modules {
		source, _ := filepath.Abs(m.Location())
		if matches(source) || m.Output != "" && matches(m.Output) {
			marks[i] = true
			found = true
		}
	}
	return found
}

func sameFile(a, b string) bool {
	if filepath.Base(a) != filepath.Base(b) {
		return false
	}
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}
