package bazel

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"time"

	"example.com/sz/internal/support/progress"
)

// anyVisibility lets the probes depend on a private test. Changing it costs Bazel its analysis, so every call has it.
const anyVisibility = "--nocheck_visibility"

// client runs Bazel in the user's workspace.
type client struct {
	command, flags []string
	// dir and env are as they were when we started. Another PATH would have Bazel rebuild everything.
	dir    string
	env    []string
	events progress.Sink
}

// event is the part of Bazel's build event protocol that we read.
type event struct {
	ID struct {
		NamedSet   struct{ ID string }
		TestResult struct{ Label string }
	}
	Aborted         struct{ Reason string }
	NamedSetOfFiles struct{ Files []eventFile }
	Completed       struct {
		OutputGroup []struct {
			Name     string
			FileSets []struct{ ID string }
		}
	}
	TestResult struct{ TestActionOutput []eventFile }
}

type eventFile struct{ Name, URI string }

func (f eventFile) path() string {
	uri, err := url.Parse(f.URI)
	if err != nil || uri.Scheme != "file" {
		return ""
	}
	return uri.Path
}

// invocation is what a run of Bazel has left.
type invocation struct {
	status int
	events []event
}

// Bazel's exit statuses.
const (
	exitCommandLine = 2
	exitNoTests     = 4
	exitInterrupted = 8
)

// troubled reports whether Bazel has failed for a reason that is not in the sources or the flags:
// the remote service, an entry gone from its cache, Bazel's own server or the upload of its events.
func (i invocation) troubled() bool { return slices.Contains([]int{32, 34, 36, 37, 38, 39}, i.status) }

// hopeless reports whether trying again cannot help.
func (i invocation) hopeless() bool {
	return slices.Contains([]int{exitCommandLine, exitNoTests, exitInterrupted}, i.status) || slices.ContainsFunc(i.events, func(e event) bool {
		return e.Aborted.Reason == "LOADING_FAILURE" || e.Aborted.Reason == "ANALYSIS_FAILURE"
	})
}

// run calls Bazel with the user's flags between those that they may override and those that they may not.
func (c *client) run(ctx context.Context, output io.Writer, verb string, defaults, required []string) (invocation, error) {
	events, err := os.CreateTemp("", "sz-events-")
	if err != nil {
		return invocation{}, err
	}
	defer os.Remove(events.Name())
	defer events.Close()
	// Without the conversion, events name the files that have been downloaded rather than the cache's copies.
	reading := []string{"--build_event_json_file=" + events.Name(), "--nobuild_event_json_file_path_conversion", "--remote_download_outputs=toplevel"}
	cmd := exec.CommandContext(ctx, c.command[0], slices.Concat(c.command[1:], []string{verb}, defaults, c.flags, reading, required)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.dir, c.env, output, output
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that the server stops too
	cmd.WaitDelay = 30 * time.Second
	if err := cmd.Run(); ctx.Err() != nil {
		return invocation{}, ctx.Err()
	} else if cmd.ProcessState == nil {
		return invocation{}, fmt.Errorf("cannot run Bazel: %w; name it with -bazel-command", err)
	}
	result := invocation{status: cmd.ProcessState.ExitCode()}
	// A Bazel that has crashed leaves the last event unfinished.
	for decoder := json.NewDecoder(events); ; {
		var e event
		if decoder.Decode(&e) != nil {
			return result, nil
		}
		result.events = append(result.events, e)
	}
}

// build builds all that a search of a test needs, and returns the path of its manifest.
func (c *client) build(ctx context.Context, label string) (string, error) {
	const group = "sz_internal_manifest"
	wait := backoff{events: c.events}
	for {
		result, err := c.run(ctx, os.Stderr, "build", []string{"--show_result=0", anyVisibility}, []string{"--output_groups=sz_internal_search," + group, "--", label})
		switch {
		case err != nil:
			return "", err
		case result.troubled():
			if err := wait.again(ctx, fmt.Sprintf("Bazel could not build %s (exit status %d)", label, result.status)); err != nil {
				return "", err
			}
			continue
		case result.status != 0:
			return "", fmt.Errorf("building %s: Bazel's exit status is %d", label, result.status)
		}
		manifests := result.outputs(group)
		if len(manifests) != 1 {
			return "", fmt.Errorf("-bazel %s: it must name exactly one sz_test, and it names %d", label, len(manifests))
		}
		return manifests[0].path(), nil
	}
}

// outputs returns the files of a flat output group.
func (i invocation) outputs(group string) (files []eventFile) {
	sets := map[string][]eventFile{} // each comes before its first use
	for _, e := range i.events {
		sets[e.ID.NamedSet.ID] = e.NamedSetOfFiles.Files
		for _, g := range e.Completed.OutputGroup {
			for _, set := range g.FileSets {
				if g.Name == group {
					files = append(files, sets[set.ID]...)
				}
			}
		}
	}
	return files
}

// backoff spaces the attempts at something that keeps failing.
type backoff struct {
	events   progress.Sink
	failures int
}

const maxFailures = 9

// firstPause doubles each time, up to 32 times itself.
var firstPause = time.Second

// again waits until it is time for another attempt, unless there have been enough.
func (b *backoff) again(ctx context.Context, trouble string) error {
	b.failures++
	if b.failures == maxFailures {
		return fmt.Errorf("giving up after %d attempts: %s", maxFailures, trouble)
	}
	pause := firstPause << min(b.failures-1, 5)
	b.events.Notef("trying again in %v: %s", pause, trouble)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}
