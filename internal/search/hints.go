package search

// This file has the advice for a user whose builds do not pass and fail as they should.

import (
	"bytes"
	"debug/elf"
	"slices"

	"example.com/sz/internal/support/words"
)

// flakyHint ends a message about a failure that does not show.
func (t *tester) flakyHint() string {
	switch {
	case t.sameCode:
		return ". No code differs between the two builds: see that the sides' flags differ and take effect"
	case t.flaky:
		return ""
	}
	return ". If the failure shows only in some runs, use -flaky"
}

// recordingHint ends the message about a bad build that passes, if the user's own build has made it.
func (d *driver) recordingHint() string {
	if d.subject.recorder == nil {
		return ""
	}
	if d.subject.build.HasCrates() {
		return ".\nOnly " + words.FirstFew(d.subject.binaries) + " came from the bad side. " +
			"Doc tests, build scripts and macros run as the good side has compiled them. " +
			"If some crates were built already, add -clean 'cargo clean'"
	}
	return ".\nOnly " + words.FirstFew(d.subject.binaries) + " came from the bad side. If the test runs more, " +
		"see that the build makes that with $CC and $CXX, that -build or -test names its directory, and add -clean"
}

// sharedFlagsHint ends the message about a good build that fails.
func (d *driver) sharedFlagsHint() string {
	if d.options.JIT {
		return ""
	}
	flags := d.subject.build.RiskyModuleFlags()
	if len(flags) == 0 {
		return ""
	}
	return "\nThe good side is also given the build's own flags, such as " + words.FirstFew(flags) +
		". If the failure comes from one of those, undo it in -good, as -fno-fast-math undoes -ffast-math."
}

// haveSameCode reports whether two executables load the same bytes, whatever their notes and debug information.
func haveSameCode(a, b string) bool {
	loaded := func(path string) (sections [][]byte) {
		f, err := elf.Open(path)
		if err != nil {
			return nil
		}
		defer f.Close()
		for _, s := range f.Sections {
			if s.Flags&elf.SHF_ALLOC != 0 && s.Type != elf.SHT_NOTE && s.Type != elf.SHT_NOBITS {
				data, _ := s.Data() // this is only for a hint; a damaged executable fails when it is run
				sections = append(sections, data)
			}
		}
		return sections
	}
	first := loaded(a)
	return first != nil && slices.EqualFunc(first, loaded(b), bytes.Equal)
}
