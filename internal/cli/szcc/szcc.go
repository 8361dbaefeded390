// Package szcc stands in for clang: it runs clang's front end, and gives the IR to the translator.
//
// Only clang's driver knows what a command line means, so we go by the jobs that it makes of one. Asking for them
// with -### costs a start of clang, which is a third of the time of a small file. So the usual command, which
// compiles one source to one object, runs the driver once and reads the job from its log (single.go). Any other
// that may compile is planned first, and we run its jobs (plan.go). The rest go to clang as they are.
package szcc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"

	"example.com/sz/internal/support/driverargs"
)

// A Driver is szcc or szc++.
type Driver struct {
	// Name starts its messages.
	Name  string
	IsCXX bool
}

// A session is one run of a Driver.
type session struct {
	Driver
	*request
	ctx   context.Context
	clang string
	// scratch is a directory that goes when the run ends.
	scratch string
	// preparing sets up the heap for the first translation.
	preparing sync.Once
}

// An exitStatus is a failure that has been reported already, by clang or by us.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// Run takes clang's arguments, and returns the exit status.
func (d Driver) Run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	s := &session{Driver: d, ctx: ctx}
	return int(s.report(s.run(args)))
}

func (s *session) run(args []string) (err error) {
	s.request, err = parse(args)
	if err != nil {
		return err
	}
	s.clang, err = findClang()
	if err != nil {
		return err
	}
	if s.asksForLTO && s.mayCompile {
		s.warn("-flto is ignored, since the linker would have LLVM generate the code")
	}
	if s.asksForVersion {
		return s.printVersion()
	}
	if !s.mayCompile {
		return syscall.Exec(s.clang, s.driverCommand(s.args), os.Environ())
	}
	s.scratch, err = os.MkdirTemp("", "szcc")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(s.scratch) }()
	if s.single != nil {
		return s.compileSingle()
	}
	return s.runPlan()
}

func (s *session) scratchFile(name string) string { return filepath.Join(s.scratch, name) }

// driverCommand is clang's command line for some arguments.
func (s *session) driverCommand(args []string) []string {
	command := []string{s.clang}
	if s.IsCXX {
		command = append(command, "--driver-mode=g++")
	}
	return append(command, args...)
}

// printVersion starts with clang's banner, by which builds choose their flags.
func (s *session) printVersion() error {
	if err := s.command(s.driverCommand(s.args)).Run(); err != nil {
		return err
	}
	_, err := fmt.Fprintln(os.Stdout, driverargs.SzccBanner)
	return err
}

// command prepares a program to run on our own streams.
func (s *session) command(line []string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, line[0], line[1:]...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	// On SIGTERM, clang removes its files.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

// report prints an error, unless a program has done so, and returns the status for it.
func (s *session) report(err error) exitStatus {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return status
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exitStatus(exit.ExitCode())
	}
	if s.ctx.Err() != nil {
		err = context.Cause(s.ctx)
	}
	fmt.Fprintf(os.Stderr, "%s: error: %v\n", s.Name, err)
	return 1
}

func (s *session) warn(format string, args ...any) {
	if !s.isQuiet {
		fmt.Fprintf(os.Stderr, "%s: warning: %s\n", s.Name, fmt.Sprintf(format, args...))
	}
}
