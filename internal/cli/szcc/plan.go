package szcc

// This file asks the driver for its jobs, and runs them as it would.

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/support/words"
)

// bannerLines lists how the lines start that -### prints of clang itself, beside that with its version.
var bannerLines = []string{
	"Target: ", "Thread model: ", "InstalledDir: ", "Build config: ", "Configuration file: ", " (in-process)",
	"System configuration file directory: ", "User configuration file directory: ",
}

func (s *session) runPlan() error {
	cmd := s.command(s.driverCommand(append([]string{"-###"}, s.args...)))
	// The plan names temporary files without keeping them, so they need a directory that nobody else can write to.
	cmd.Env = append(os.Environ(), "TMPDIR="+s.scratch)
	var listing strings.Builder
	cmd.Stdin, cmd.Stdout = nil, nil
	cmd.Stderr = &listing
	err := cmd.Run()
	jobs, messages := splitListing(listing.String())
	// Before version 17, -### exits with 0 after an error.
	isRefused := err != nil || slices.ContainsFunc(messages, isDriverError)
	if isRefused && len(jobs) > 0 {
		s.printMessages(messages)
		return exitStatus(1)
	}
	if !slices.ContainsFunc(jobs, func(job []string) bool { return asCompilation(job) != nil }) {
		return s.command(s.driverCommand(s.args)).Run()
	}
	s.printMessages(messages)
	return s.runJobs(jobs)
}

func isDriverError(line string) bool { return strings.Contains(line, "error: ") }

func (s *session) printMessages(lines []string) {
	for _, line := range lines {
		isBanner := strings.Contains(line, "clang version ") || words.HasAnyPrefix(line, bannerLines...)
		if s.isVerbose || !isBanner {
			fmt.Fprintln(os.Stderr, line)
		}
	}
}

// runJobs goes on after a failure with the jobs that do not need its output, and returns the first.
func (s *session) runJobs(jobs [][]string) error {
	var first exitStatus
	var missing []string
	for _, job := range jobs {
		isMissing := func(word string) bool { return slices.Contains(missing, word) }
		if slices.ContainsFunc(job, isMissing) {
			missing = append(missing, outputOf(job))
			continue
		}
		status := s.report(s.runJob(job))
		if status != 0 {
			removeOutput(outputOf(job))
			missing = append(missing, outputOf(job))
		}
		if first == 0 {
			first = status
		}
		if s.ctx.Err() != nil {
			break
		}
	}
	return first
}

func (s *session) runJob(job []string) error {
	if s.isVerbose {
		// CMake learns the linker's libraries from these lines.
		fmt.Fprintln(os.Stderr, spellJob(job))
	}
	if c := asCompilation(job); c != nil {
		return s.compile(c)
	}
	err := s.command(job).Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && !words.HasAnyPrefix(job[1], "-cc1") {
		tool := "linker"
		if strings.HasSuffix(filepath.Base(job[0]), "as") {
			tool = "assembler"
		}
		return fmt.Errorf("%s command failed with exit code %d (use -v to see invocation)", tool, exit.ExitCode())
	}
	return err
}

func outputOf(job []string) string {
	for i := len(job) - 2; i > 0; i-- {
		if job[i] == "-o" {
			return job[i+1]
		}
	}
	return ""
}

// removeOutput keeps a failed job's old output from passing for a new one, as clang does.
func removeOutput(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && path != "-" {
		_ = os.Remove(path) // the failure is reported either way
	}
}
