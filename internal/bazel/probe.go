package bazel

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/search/runner"
)

// probeRequest tells a probe's test which hybrid to run, and how. It is the only input that differs
// between probes of one switchboard. Its paths are in the runfiles.
type probeRequest struct {
	Version int
	// Token marks the report. It is new each time, so nothing cached or left over can be taken for a run.
	Token      string
	Executable string
	// Patches, if set, names a JSON file that has, for each suspect, the patches that select its bad code.
	// Bad lists half-open ranges of the suspects.
	Patches string
	Bad     [][2]int

	Label   string
	Test    Test
	Args    []string
	Runner  string
	Options runner.Options
}

// runProbe is the test that an executor runs. It prints a report of the run and passes, whatever the
// run's verdict. Bazel's own verdict is no use, since a faulty executor also makes a test fail.
func runProbe(ctx context.Context, args []string) error {
	var r probeRequest
	if len(args) == 0 {
		return errors.New("a probe needs its order")
	}
	if err := readJSON(args[0], &r); err != nil {
		return err
	}
	if r.Version != formatVersion {
		return errors.New("szbisect and the toolchain's szbuild are of different releases")
	}
	dir, err := os.MkdirTemp(os.Getenv("TEST_TMPDIR"), "probe-")
	if err != nil {
		return err
	}
	defer runner.RemoveTree(dir)
	dir, err = filepath.Abs(dir)
	if err != nil {
		return err
	}
	run, err := r.run(ctx, dir, args[1:])
	if err != nil {
		return err
	}
	report, err := json.Marshal(run)
	if err == nil {
		_, err = fmt.Printf("\n%s %s\n", r.Token, report) //nolint:forbidigo // the log carries the report
	}
	return err
}

// run runs the user's test on the hybrid, with dir for its files.
func (r *probeRequest) run(ctx context.Context, dir string, testArgs []string) (*runner.Run, error) {
	executable := filepath.Join(dir, "program")
	if err := r.writeHybrid(executable); err != nil {
		return nil, err
	}
	// The logs' directory is a path on the search's machine, so move it here.
	if original := r.Options.Logs; original != "" {
		r.Options.Logs = filepath.Join(dir, "logs")
		for i, variable := range r.Options.Env {
			r.Options.Env[i] = strings.ReplaceAll(variable, original, r.Options.Logs)
		}
	}
	// A missing emulator is a fault of the executor, and must not look like a failing test.
	emulator, err := runner.FindEmulator(r.Runner)
	if err != nil {
		return nil, err
	}
	command := r.Test.command(r.Label, "", slices.Concat(testArgs, r.Args))
	tests, err := runner.Start(runner.Test{Command: command, Runner: emulator}, dir)
	if err != nil {
		return nil, err
	}
	defer tests.Close()
	run, err := tests.Run(ctx, executable, r.Options)
	// If only some executors lack a library, their runs would otherwise look like failing hybrids.
	if err == nil && run.NeverStarted() {
		return nil, fmt.Errorf("this executor cannot start the program: %s", bytes.TrimSpace(run.Stderr))
	}
	return run, err
}

// writeHybrid patches a copy of the executable. The inputs are shared with other probes, and read-only.
func (r *probeRequest) writeHybrid(path string) error {
	image, err := os.ReadFile(r.Executable)
	if err != nil {
		return err
	}
	var patches [][]hybrid.Patch
	if r.Patches != "" {
		if err := readJSON(r.Patches, &patches); err != nil {
			return err
		}
	}
	for _, span := range r.Bad {
		for _, patch := range slices.Concat(patches[span[0]:span[1]]...) {
			copy(image[patch.Offset:], patch.Bytes)
		}
	}
	return os.WriteFile(path, image, 0o777)
}

// reportIn returns the run that a probe's log reports, or nil.
func reportIn(log []byte, token string) *runner.Run {
	_, rest, found := bytes.Cut(log, []byte("\n"+token+" "))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	var run runner.Run
	if !found || json.Unmarshal(line, &run) != nil {
		return nil
	}
	return &run
}

// spansOf returns a set of numbers as ranges. Most probes are a prefix of the suspects.
func spansOf(set []int) (spans [][2]int) {
	for _, n := range slices.Sorted(slices.Values(set)) {
		if len(spans) == 0 || spans[len(spans)-1][1] != n {
			spans = append(spans, [2]int{n, n})
		}
		spans[len(spans)-1][1]++
	}
	return spans
}

func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}
