package runner

import (
	"bytes"
	"errors"
	"regexp"
)

// startFailures matches, by exit status, the end of standard error when a program could not be started.
var startFailures = map[int]*regexp.Regexp{
	// The loader finds a library too old.
	1: regexp.MustCompile(`: version \S+ not found \(required by .*\)$`),
	// The program is for another machine, and no emulator is registered.
	126: regexp.MustCompile(`Exec format error$`),
	// The loader lacks a library, or a shell or env lacks the loader or the emulator.
	127: regexp.MustCompile(`: error while loading shared libraries: .*$|not found$|: No such file or directory$`),
	// qemu lacks the loader, or is that of another machine.
	255: regexp.MustCompile(`qemu\S*: (` + qemuLacksLoader + `|` + qemuWrongMachine + `)$`),
}

const (
	qemuLacksLoader  = `Could not open '.*': No such file or directory`
	qemuWrongMachine = `.*: Invalid ELF image for this architecture`
)

// NeverStarted reports whether the machine seems to lack something that the program needs to start.
func (r *Run) NeverStarted() bool {
	message := startFailures[r.Status]
	return message != nil && len(r.Stdout) == 0 && message.Match(bytes.TrimSpace(r.Stderr))
}

// ErrNoEmulator means that the program is for another machine.
var ErrNoEmulator = errors.New("this machine cannot run the program: give an emulator, as in -runner qemu-aarch64")

// LacksEmulator reports whether a test's shell hit the cause of [ErrNoEmulator], whatever its exit status.
func (r *Run) LacksEmulator() bool { return bytes.Contains(r.Stderr, []byte(": Exec format error\n")) }
