package bazel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/search/runner"
)

// A search with -bazel runs its probes wherever Bazel runs tests. Remote executors can vanish, lose
// logs or kill a test, and none of that may count as a failing hybrid.
//
// So each probe is a Bazel test that runs the user's test and prints a report of the run, marked with
// a new random token (see probe.go). Only that report counts, never Bazel's verdict. A probe without
// one is retried with backoff. A run that was killed as if from outside counts only the second time.
//
// The tests are in a generated package, which joins the user's workspace through --package_path, so
// nothing is written there. Most share the switchboard, and each patches a copy on its executor.

const (
	probePackage    = "szbisect_probes"
	switchboardFile = "switchboard"
	patchesFile     = "switchboard.json"
)

// Cluster runs probes as Bazel tests, wherever Bazel's flags send those.
type Cluster struct {
	target *Target
	root   string
}

// Probe is an executable to test.
type Probe struct {
	// Executable is its path. If that is empty, it is the switchboard with the suspects in Bad made bad.
	Executable string
	Bad        []int
	Options    runner.Options
}

// NewCluster makes a directory, root, which the caller must remove.
func (t *Target) NewCluster(root string) (*Cluster, error) {
	if err := checkPackageRoot(root, "-out or TMPDIR"); err != nil {
		return nil, err
	}
	c := &Cluster{target: t, root: root}
	return c, os.MkdirAll(c.path(""), 0o777)
}

func (c *Cluster) path(name string) string { return filepath.Join(c.root, probePackage, name) }

// link hard-links a file into the package.
func (c *Cluster) link(path, name string) error {
	if err := os.Remove(c.path(name)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.Link(path, c.path(name))
}

// SetSwitchboard gives the executable and, by suspect, the patches that later probes share.
// They never change, so they are uploaded once.
func (c *Cluster) SetSwitchboard(path string, patches [][]hybrid.Patch) error {
	return errors.Join(c.link(path, switchboardFile), writeJSON(c.path(patchesFile), patches))
}

// Run tests a round of probes, calls finished with the index and run of each, and retries those
// that bring no result.
func (c *Cluster) Run(ctx context.Context, round []Probe, finished func(int, *runner.Run) error) error {
	pending := maps.Collect(slices.All(round))
	killedOnce := map[int]bool{}
	retries := backoff{events: c.target.client.events}
	for len(pending) > 0 {
		runs, diagnostics, err := c.attempt(ctx, pending)
		if err != nil {
			return err
		}
		for _, i := range slices.Sorted(maps.Keys(runs)) {
			retries.failures = 0
			if wasKilled(runs[i]) && !killedOnce[i] {
				killedOnce[i] = true
				diagnostics = "a test was killed, perhaps from outside\n" + diagnostics
				continue
			}
			delete(pending, i)
			if err := finished(i, runs[i]); err != nil {
				return err
			}
		}
		if len(pending) == 0 {
			break
		}
		reason := fmt.Sprintf("%d of %d probes brought no result: %s",
			len(pending), len(round), strings.TrimSpace(diagnostics))
		if err := retries.wait(ctx, reason); err != nil {
			return err
		}
	}
	return nil
}

// wasKilled reports whether a run ended as it would on an executor that is shutting down or is
// short of memory. That counts only if it happens again.
func wasKilled(run *runner.Run) bool {
	signal := run.Signal
	if signal == 0 {
		signal = syscall.Signal(run.Status - 128) // as a shell reports it
	}
	external := []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGKILL, syscall.SIGTERM}
	return !run.TimedOut && slices.Contains(external, signal)
}

// attempt runs Bazel once. It returns the runs that were reported and, if any are missing, what Bazel printed.
func (c *Cluster) attempt(ctx context.Context, probes map[int]Probe) (map[int]*runner.Run, string, error) {
	tokens, err := c.writePackage(probes)
	if err != nil {
		return nil, "", err
	}
	var output bytes.Buffer
	defaults := []string{fmt.Sprint("--jobs=", max(len(probes), 2))}
	result, err := c.target.client.run(ctx, &output, defaults, c.testArgs(probes))
	if err != nil {
		return nil, "", err
	}
	runs := reportedRuns(result.events, tokens)
	if len(runs) == len(probes) {
		return runs, "", nil
	}
	const maxOutput = 2 << 10
	output.Truncate(min(output.Len(), maxOutput))
	diagnostics := fmt.Sprintf("Bazel's exit status is %d\n%s", result.status, output.Bytes())
	if len(runs) < len(probes) && result.isPermanentFailure() {
		return nil, "", errors.New("the probes cannot run: " + strings.TrimSpace(diagnostics))
	}
	return runs, diagnostics, nil
}

// testArgs returns the flags that the user may not override, and the probes' labels.
func (c *Cluster) testArgs(probes map[int]Probe) []string {
	var limit time.Duration
	for _, p := range probes {
		limit = max(limit, p.Options.Limit)
	}
	// The probe enforces the limit itself: not every executor does, and Bazel's includes fetching the inputs.
	const margin = 2 * time.Minute
	minutes := int(math.Ceil((limit + margin).Minutes()))
	args := append(c.target.client.packageFlags(c.root),
		fmt.Sprint("--test_timeout=", minutes*60),
		// Run every probe, exactly once.
		"--keep_going", "--test_keep_going", "--nocache_test_results", "--runs_per_test=1", "--flaky_test_attempts=1",
		"--build_tag_filters=", "--test_tag_filters=",
		"--test_size_filters=", "--test_timeout_filters=", "--test_lang_filters=",
		// Print only errors.
		"--test_output=errors", "--test_summary=none", "--color=no", "--curses=no",
		"--noshow_progress", "--show_result=0", "--ui_event_filters=-info,-warning,-debug",
		"--",
	)
	for _, i := range slices.Sorted(maps.Keys(probes)) {
		args = append(args, "//"+probePackage+":"+probeName(i)) // :all would leave out a manual test
	}
	return args
}

const probeNameFormat = "probe_%d"

func probeName(index int) string { return fmt.Sprintf(probeNameFormat, index) }

// reportedRuns returns, by probe, the runs that the tests' logs report under the right token.
func reportedRuns(events []event, tokens map[int]string) map[int]*runner.Run {
	runs := map[int]*runner.Run{}
	for _, e := range events {
		var i int
		_, name, _ := strings.Cut(e.ID.TestResult.Label, ":")
		if _, err := fmt.Sscanf(name, probeNameFormat, &i); err != nil {
			continue
		}
		for _, f := range e.TestResult.TestActionOutput {
			if f.Name != "test.log" {
				continue
			}
			log, _ := os.ReadFile(f.path()) // a log that is lost holds no report
			if run := reportIn(log, tokens[i]); run != nil {
				runs[i] = run
			}
		}
	}
	return runs
}
