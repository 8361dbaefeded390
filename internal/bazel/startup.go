package bazel

import (
	"bytes"
	"regexp"

	"example.com/sz/internal/trial"
)

// startFailures gives, by exit status, the last words of what could not start a program.
var startFailures = map[int]*regexp.Regexp{
	// The loader finds a library too old.
	1: regexp.MustCompile(`: version \S+ not found \(required by .*\)$`),
	// The program is for another machine, and no emulator is registered.
	126: regexp.MustCompile(`Exec format error$`),
	// The loader lacks a library, or a shell or env lacks the loader or the emulator.
	127: regexp.MustCompile(`: error while loading shared libraries: .*$|not found$|: No such file or directory$`),
	// qemu lacks the loader.
	255: regexp.MustCompile(`qemu\S*: Could not open '.*': No such file or directory$`),
}

// neverStarted reports whether an executor lacks something that the program needs to start. Where only
// some executors do, their runs would otherwise pass for the failures of a few hybrids.
func neverStarted(run *trial.Run) bool {
	complaint := startFailures[run.Status]
	return complaint != nil && len(run.Stdout) == 0 && complaint.Match(bytes.TrimSpace(run.Stderr))
}
