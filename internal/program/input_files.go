package program

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/sz/internal/support/progress"
)

// filesInput is a list of sources on the command line.
var filesInput = inputKind{
	isGiven: func(o Options) bool { return len(o.Files) > 0 },
	read:    readFiles,
}

func readFiles(o Options, _ progress.Sink) (*Program, error) {
	p := &Program{}
	seen := map[string]bool{}
	for _, path := range o.Files {
		language := languageOf(path)
		if language == nil {
			return nil, fmt.Errorf("%s: an input must be a .c, .cpp, .f90, .rs, .ll, .bc or .pexe file; "+
				"objects and libraries go in -ldflags", path)
		}
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		if seen[filepath.Clean(path)] {
			return nil, fmt.Errorf("%s is given twice", path)
		}
		seen[filepath.Clean(path)] = true
		p.Modules = append(p.Modules, &Module{Name: path, Path: path, Language: language})
	}
	return p, nil
}
