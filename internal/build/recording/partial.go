package recording

// A partial link, by `ld -r` or `cc -r`, joins objects into one. Its record lists them, and a hybrid's link
// takes them in its place.

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/words"
)

// linkerDriver is the Driver of the wrapper for ld. Other links than partial ones pass it by.
const linkerDriver program.Driver = "ld"

// writeLinkerWrapper does nothing on a system that has no linker of that name.
func writeLinkerWrapper(self, bin, name string, s store) error {
	linker, err := exec.LookPath(name)
	if err != nil || filepath.Dir(linker) == bin {
		return nil //nolint:nilerr // the build cannot run it either
	}
	w := wrapper{Driver: linkerDriver, Store: s.dir, Bin: bin}
	w.Commands = map[program.Driver][]string{linkerDriver: {linker}}
	text, err := w.script(self)
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(bin, name), []byte(text), 0o700)
}

// isPartialLink reports whether a call only joins objects. A script or a renamed symbol would do more.
func isPartialLink(call program.Call) bool {
	isPartial := false
	for _, option := range splitLinkerOptions(call.Options()) {
		if words.HasAnyPrefix(trimLinkerPrefix(option[0]), "-T", "--script", "--wrap", "-wrap", "--defsym", "-b") {
			return false
		}
		isPartial = isPartial || slices.Contains([]string{"-r", "--relocatable", "-Ur"}, trimLinkerPrefix(option[0]))
	}
	return isPartial && len(call.Sources()) == 0
}

func trimLinkerPrefix(word string) string { return strings.TrimPrefix(word, "-Wl,") }

func (w wrapper) linkPartially(call program.Call, args []string) error {
	tracing := []string{"-Wl,-t,-t"}
	if w.Driver == linkerDriver {
		tracing = []string{"-t", "-t"}
	}
	listed, err := w.runTraced(call, args, tracing...)
	if err != nil {
		return err
	}
	joined, ok := readRegular(call.Output("a.out"))
	if !ok {
		return nil
	}
	s := store{w.Store}
	hash := cache.Sum(joined)
	for _, in := range listed.inputs {
		if in.Hash == hash { // it would be a part of itself
			return nil
		}
		if data, ok := readRegular(in.Path); ok && in.Member == "" {
			if _, err := s.addObject(data); err != nil {
				return err
			}
		}
	}
	return s.writeJSON(listed.inputs, "partial", hash)
}

// partsOf returns the objects that a partial link has joined into an input, or nil if it is no such result.
func (s store) partsOf(in linkInput) (parts []linkInput, err error) {
	if !exists(s.path("partial", in.Hash)) {
		return nil, nil
	}
	err = s.readJSON(&parts, "partial", in.Hash)
	return parts, err
}
