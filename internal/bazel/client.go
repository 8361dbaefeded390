package bazel

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"example.com/sz/internal/support/progress"
)

// anyVisibility lets the probes depend on a private test. Every call has it, since a change of
// this flag discards Bazel's analysis cache.
const anyVisibility = "--nocheck_visibility"

// client runs Bazel in the user's workspace.
type client struct {
	command, flags []string
	// dir and env are as they were when we started. Another PATH would have Bazel rebuild everything.
	dir    string
	env    []string
	events progress.Sink
	// injected is the directory that holds our package, if the test is a cc_test.
	injected string
}

// invocation is the result of one run of Bazel.
type invocation struct {
	status int
	events []event
}

// Bazel's exit statuses.
const (
	exitCommandLine       = 2
	exitNoTests           = 4
	exitInterrupted       = 8
	exitRemoteEnvironment = 32
	exitRemoteError       = 34
	exitLocalEnvironment  = 36
	exitInternalError     = 37
	exitEventUpload       = 38
	exitCacheEviction     = 39
)

// isTransientFailure reports whether Bazel has failed for a reason that is not in the sources or the
// flags: the remote service, an eviction from its cache, Bazel's own server or the upload of its events.
func (i invocation) isTransientFailure() bool {
	switch i.status {
	case exitRemoteEnvironment, exitRemoteError, exitCacheEviction,
		exitLocalEnvironment, exitInternalError, exitEventUpload:
		return true
	}
	return false
}

// isPermanentFailure reports whether a retry cannot help.
func (i invocation) isPermanentFailure() bool {
	switch i.status {
	case exitCommandLine, exitNoTests, exitInterrupted:
		return true
	}
	return slices.ContainsFunc(i.events, func(e event) bool {
		return e.Aborted.Reason == "LOADING_FAILURE" || e.Aborted.Reason == "ANALYSIS_FAILURE"
	})
}

// run calls `bazel test`. The user's flags come after the defaults, which they may override, and before the
// required flags.
func (c *client) run(ctx context.Context, output io.Writer, defaults, required []string) (invocation, error) {
	events, err := os.CreateTemp("", "sz-events-")
	if err != nil {
		return invocation{}, err
	}
	defer os.Remove(events.Name())
	defer events.Close()
	eventFlags := []string{
		"--build_event_json_file=" + events.Name(),
		// With these, events name the downloaded files rather than the remote cache's copies.
		"--nobuild_event_json_file_path_conversion",
		"--remote_download_outputs=toplevel",
	}
	args := slices.Concat(c.command[1:], []string{"test"}, defaults, c.flags, eventFlags, required)
	cmd := exec.CommandContext(ctx, c.command[0], args...)
	cmd.Dir = c.dir
	cmd.Env = c.env
	cmd.Stdout, cmd.Stderr = output, output
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that the server stops too
	cmd.WaitDelay = 30 * time.Second
	err = cmd.Run()
	if ctx.Err() != nil {
		return invocation{}, ctx.Err()
	}
	if cmd.ProcessState == nil {
		return invocation{}, fmt.Errorf("cannot run Bazel: %w; name it with -bazel-command", err)
	}
	return invocation{status: cmd.ProcessState.ExitCode(), events: readEvents(events)}, nil
}

// packageFlags add our own packages to the workspace: the injected one, if any, and those in the given directories.
func (c *client) packageFlags(roots ...string) (flags []string) {
	if c.injected != "" {
		roots = append([]string{c.injected}, roots...)
		flags = []string{"--extra_toolchains=//" + injectedPackage + ":toolchain"}
	}
	if len(roots) > 0 {
		flags = append(flags, "--package_path=%workspace%:"+strings.Join(roots, ":"), anyVisibility)
	}
	return flags
}

// checkPackageRoot refuses a directory that --package_path cannot hold, and names what chose it.
func checkPackageRoot(root, chosenBy string) error {
	if strings.Contains(root, ":") {
		const problem = "Bazel cannot use a directory with a colon in its path"
		return fmt.Errorf("%s: %s; choose another %s", root, problem, chosenBy)
	}
	return nil
}

// build builds some output groups of a target. Messages call it by the name. It asks for a test and filters that
// out, since only then do the `test` lines of .bazelrc shape the program.
func (c *client) build(ctx context.Context, name, label, groups string) (survey, error) {
	defaults := []string{"--show_result=0", anyVisibility}
	required := append(c.packageFlags(),
		"--test_tag_filters=szbisect-runs-none", "--nobuild_tests_only", "--build_tag_filters=", "--test_summary=none",
		"--remote_download_outputs=all", // a test's own outputs do not count as top-level ones
		"--output_groups="+groups, "--", label)
	retries := backoff{events: c.events}
	for {
		result, err := c.run(ctx, &outputFilter{to: os.Stderr}, defaults, required)
		switch {
		case err != nil:
			return survey{}, err
		case result.isTransientFailure():
			reason := fmt.Sprintf("Bazel could not build %s (exit status %d)", name, result.status)
			if err := retries.wait(ctx, reason); err != nil {
				return survey{}, err
			}
			continue
		case result.status != 0 && result.status != exitNoTests:
			return survey{}, fmt.Errorf("building %s: Bazel's exit status is %d", name, result.status)
		}
		return surveyOf(name, result)
	}
}
