package program

import (
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"example.com/sz/internal/support/outfile"
)

// CheckOutput is [outfile.Check] for all the files that the inputs describe, and not only the modules that
// are picked from them. It ignores inputs that cannot be read, since the build reports those.
func (o Options) CheckOutput(path string) error {
	if err := outfile.Check(path, o.Files); err != nil {
		return err
	}
	if o.Build != "" && isRegular(path) && !isReplaceable(path) {
		return fmt.Errorf("will not write %s: it is not a report, and may be one of the build's files", path)
	}
	kind := o.kind()
	if kind == nil || kind.files == nil || !isRegular(path) { // there is nothing more to lose
		return nil
	}
	return outfile.Check(path, kind.files(o, path))
}

// isReplaceable is true of an empty file and of a report. Only a build itself knows what else it reads.
func isReplaceable(path string) bool {
	var report struct{ Outcome string }
	data, err := os.ReadFile(path)
	return err == nil && (len(data) == 0 || json.Unmarshal(data, &report) == nil && report.Outcome != "")
}

func modulesOf(p *Program, err error) []*Module {
	if err != nil {
		return nil
	}
	return p.Modules
}

// followLinks returns the path as it is if it cannot.
func followLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// isLinked reports whether a file is an executable or a shared library.
func isLinked(path string) bool {
	kind := elfType(path)
	return kind == elf.ET_EXEC || kind == elf.ET_DYN
}

func elfType(path string) elf.Type {
	f, err := elf.Open(path)
	if err != nil {
		return elf.ET_NONE
	}
	defer f.Close()
	return f.Type
}
