package bazel

import (
	"bytes"
	"context"
	"crypto/rand"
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

// The probes are tests in a package of our own. It joins the user's workspace through
// --package_path, so nothing is written there.
const (
	probePackage = "szbisect_probes"
	boardFile    = "switchboard"
	patchesFile  = "switchboard.json"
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
	if strings.Contains(root, ":") {
		return nil, fmt.Errorf("%s: Bazel cannot use a directory with a colon in its path; choose another -out or TMPDIR", root)
	}
	c := &Cluster{t, root}
	return c, os.MkdirAll(c.path(""), 0o777)
}

func (c *Cluster) path(name string) string { return filepath.Join(c.root, probePackage, name) }

// adopt gives a file a name in the package.
func (c *Cluster) adopt(path, name string) error {
	if err := os.Remove(c.path(name)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.Link(path, c.path(name))
}

// SetSwitchboard gives the executable and, by suspect, the patches that later probes share.
// They never change, so they are uploaded once.
func (c *Cluster) SetSwitchboard(path string, patches [][]hybrid.Patch) error {
	return errors.Join(c.adopt(path, boardFile), writeJSON(c.path(patchesFile), patches))
}

// Run tests a round of probes, and tries those that bring no result again.
func (c *Cluster) Run(ctx context.Context, round []Probe, finished func(int, *runner.Run) error) error {
	pending, killed := map[int]Probe{}, map[int]bool{}
	maps.Insert(pending, slices.All(round))
	wait := backoff{events: c.target.client.events}
	for len(pending) > 0 {
		runs, trouble, err := c.attempt(ctx, pending)
		if err != nil {
			return err
		}
		for _, i := range slices.Sorted(maps.Keys(runs)) {
			wait.failures = 0
			if wasKilled(runs[i]) && !killed[i] {
				killed[i], trouble = true, "a test was killed, perhaps from outside\n"+trouble
				continue
			}
			delete(pending, i)
			if err := finished(i, runs[i]); err != nil {
				return err
			}
		}
		if len(pending) > 0 {
			if err := wait.again(ctx, fmt.Sprintf("%d of %d probes brought no result: %s", len(pending), len(round), strings.TrimSpace(trouble))); err != nil {
				return err
			}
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
	return !run.TimedOut && slices.Contains([]syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGKILL, syscall.SIGTERM}, signal)
}

// attempt runs Bazel once. It returns the runs that were reported, and what is known of the others.
func (c *Cluster) attempt(ctx context.Context, probes map[int]Probe) (runs map[int]*runner.Run, trouble string, err error) {
	tokens, err := c.declare(probes)
	if err != nil {
		return nil, "", err
	}
	var limit time.Duration
	for _, p := range probes {
		limit = max(limit, p.Options.Limit)
	}
	// The probe keeps the limit itself: not every executor does, and Bazel's own counts fetching the inputs.
	const margin = 2 * time.Minute
	required := []string{
		"--package_path=%workspace%:" + c.root, anyVisibility,
		fmt.Sprint("--test_timeout=", int(math.Ceil((limit+margin).Minutes()))*60),
		"--keep_going", "--test_keep_going", "--nocache_test_results", "--runs_per_test=1", "--flaky_test_attempts=1",
		"--build_tag_filters=", "--test_tag_filters=", "--test_size_filters=", "--test_timeout_filters=", "--test_lang_filters=",
		"--test_output=errors", "--test_summary=none", "--color=no", "--curses=no", "--noshow_progress", "--show_result=0",
		"--ui_event_filters=-info,-warning,-debug", "--",
	}
	for _, i := range slices.Sorted(maps.Keys(probes)) {
		required = append(required, fmt.Sprintf("//%s:probe_%d", probePackage, i)) // :all would leave out a manual test
	}
	var output bytes.Buffer
	result, err := c.target.client.run(ctx, &output, "test", []string{fmt.Sprint("--jobs=", max(len(probes), 2))}, required)
	if err != nil {
		return nil, "", err
	}
	runs = map[int]*runner.Run{}
	for _, e := range result.events {
		var i int
		_, name, _ := strings.Cut(e.ID.TestResult.Label, ":")
		if _, err := fmt.Sscanf(name, "probe_%d", &i); err != nil {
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
	const keep = 2 << 10
	trouble = fmt.Sprintf("Bazel's exit status is %d\n%s", result.status, output.Bytes()[:min(output.Len(), keep)])
	if len(runs) < len(probes) && result.hopeless() {
		return nil, "", errors.New("the probes cannot run: " + strings.TrimSpace(trouble))
	}
	if len(runs) == len(probes) {
		trouble = ""
	}
	return runs, trouble, nil
}

// declare writes the package, with a test for each probe, and returns their tokens.
func (c *Cluster) declare(probes map[int]Probe) (map[int]string, error) {
	t, tokens := c.target, map[int]string{}
	var build strings.Builder
	fmt.Fprintf(&build, "load(%s, \"internal_probe_test\")\n", literal("@@"+t.Rules+"//plugin/rules:internal_probe.bzl"))
	var properties []string
	for _, key := range slices.Sorted(maps.Keys(t.Test.ExecProperties)) {
		properties = append(properties, literal(key)+": "+literal(t.Test.ExecProperties[key]))
	}
	for _, i := range slices.Sorted(maps.Keys(probes)) {
		p, name := probes[i], fmt.Sprintf("probe_%d", i)
		tokens[i] = "sz-" + rand.Text()
		o := order{Version: formatVersion, Token: tokens[i], Label: t.Label, Test: *t.Test, Args: t.args, Runner: t.runner, Options: p.Options}
		o.Test.Data = nil
		data := []string{boardFile, patchesFile}
		if p.Executable == "" {
			o.Patches, o.Bad = probePackage+"/"+patchesFile, spansOf(p.Bad)
		} else {
			data = []string{name + ".program"}
			if err := c.adopt(p.Executable, data[0]); err != nil {
				return nil, err
			}
		}
		o.Executable = probePackage + "/" + data[0]
		if err := writeJSON(c.path(name+".json"), o); err != nil {
			return nil, err
		}
		fmt.Fprintf(&build, "internal_probe_test(name = %q, order = %q, data = %s, test = %s, size = %s, tags = %s, exec_properties = {%s}, exec_compatible_with = %s)\n",
			name, name+".json", literals(data), literal(t.Test.Label), literal(t.Test.Size), literals(t.Test.Tags),
			strings.Join(properties, ", "), literals(t.Test.ExecCompatibleWith))
	}
	return tokens, os.WriteFile(c.path("BUILD.bazel"), []byte(build.String()), 0o666)
}

// literal is a Starlark string. Bazel takes none of Go's escapes for other characters.
func literal(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(text) + `"`
}

func literals(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = literal(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
