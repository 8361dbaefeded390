package recording

// CMake and Meson rewrite a binary's run path as they install it, and so does patchelf. One hybrid stands for
// all the copies, so it gets the directories of them all.

import (
	"debug/elf"
	"path/filepath"
	"slices"
)

// runPath returns the directories in which a binary has the loader look for libraries.
func runPath(path string) (dirs []string) {
	f, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	for _, tag := range []elf.DynTag{elf.DT_RUNPATH, elf.DT_RPATH} {
		lists, _ := f.DynString(tag) // a static program has none
		for _, list := range lists {
			dirs = append(dirs, filepath.SplitList(list)...)
		}
	}
	return dirs
}

// runPathFlags returns none unless a copy has a directory that the link did not give. The link's own are
// repeated, since any -rpath overrides LD_RUN_PATH.
func runPathFlags(record link, copies []string) (flags []string) {
	dirs := slices.Clone(record.RunPath)
	for _, path := range copies {
		for _, dir := range runPath(path) {
			if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	if len(dirs) == len(record.RunPath) {
		return nil
	}
	for _, dir := range dirs {
		if dir != "" { // CMake's padding
			flags = append(flags, "-Xlinker", "-rpath="+dir)
		}
	}
	return flags
}
