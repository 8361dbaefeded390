package runner

import (
	"bytes"
	"errors"
	"os"
	"regexp"

	"example.com/sz/internal/support/platform"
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

// NoEmulator is the error for an executable of another machine.
func NoEmulator(executable string) error {
	const problem = "this machine cannot run the program: give an emulator"
	contents, _ := os.ReadFile(executable)
	machine, _ := platform.MachineOf(contents)
	if target := platform.OfMachine(machine); target != nil {
		return errors.New(problem + ", as in -runner " + target.Emulator)
	}
	return errors.New(problem + " with -runner")
}

// LacksEmulator reports whether a test's shell hit the cause of [NoEmulator], whatever its exit status.
func (r *Run) LacksEmulator() bool { return bytes.Contains(r.Stderr, []byte(": Exec format error\n")) }
