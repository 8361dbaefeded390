package bazel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/build"
	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/progress"
	"example.com/sz/internal/support/shell"
)

// Options name the test to search.
type Options struct {
	// Label is the test that Bazel is to build, and Command how Bazel is started.
	Label, Command string
	// Manifest is the path of a test's manifest, if an sz_bisect has started the search.
	Manifest string
	// Report is the absolute path to which the report will be written, if any. It must not be a file of the target.
	Report string
}

// IsGiven reports whether there is a Bazel target.
func (o Options) IsGiven() bool { return o.Label != "" || o.Manifest != "" }

// Target is an sz_test, or the copy of a cc_test, that is being searched.
type Target struct {
	*Manifest
	// Emulator runs the probes of an sz_bisect, if they need one.
	Emulator []string
	// client is nil under sz_bisect, whose probes run here, among its runfiles.
	client *client
	// runfiles is the root of the runfiles tree under sz_bisect.
	runfiles string
	// runner and args are the values of -runner and -args.
	runner string
	args   []string
}

// OpenTarget builds the test that -bazel names, or takes that of an sz_bisect. The user's options must not
// contradict it. The working directory becomes Bazel's execution root.
func OpenTarget(
	ctx context.Context, o Options, given build.Options, test runner.Settings, events progress.Sink,
) (t *Target, err error) {
	t = &Target{runner: test.Runner, runfiles: os.Getenv("RUNFILES_DIR")}
	t.args, err = shell.Split("args", test.Args)
	if err != nil {
		return nil, err
	}
	rest := given
	switch {
	case o.Label != "" && o.Manifest != "":
		err = errors.New("-bazel does not apply to sz_bisect, which has its test")
	case o.Label != "":
		t.client, rest, err = newClient(o.Command, given, events)
	default: // the runner is here, and not on the executors
		t.Emulator, err = runner.FindEmulator(test.Runner)
	}
	if err := cmp.Or(err, refuseOverridden(rest, test)); err != nil {
		return nil, err
	}
	path := o.Manifest
	if t.client != nil {
		path, err = t.client.prepare(ctx, o.Label, given)
		if err != nil {
			return nil, err
		}
	}
	t.Manifest, err = ReadManifest(path, rest)
	if err != nil {
		return nil, err
	}
	if t.Test == nil || t.client == nil && t.runfiles == "" {
		return nil, fmt.Errorf("%s: to search a Bazel target, run an sz_bisect or use -bazel", path)
	}
	if err := t.enterRoot(path); err != nil {
		return nil, err
	}
	if o.Report != "" {
		err = t.CheckOutput(o.Report)
	}
	return t, err
}

// newClient takes the inputs for Bazel's flags. It returns the options that Bazel has no use for.
func newClient(command string, o build.Options, events progress.Sink) (c *client, rest build.Options, err error) {
	flags := o.Inputs.Files
	if len(flags) > 0 && !strings.HasPrefix(flags[0], "-") {
		return nil, o, fmt.Errorf("%s: with -bazel there are no inputs, only flags for Bazel after --", flags[0])
	}
	c = &client{flags: slices.Clone(flags), env: os.Environ(), events: events}
	o.Inputs.Files = nil
	o.Good, o.Bad = "", ""
	o.Split, o.Target = "", ""
	c.command, err = shell.Split("bazel-command", cmp.Or(strings.TrimSpace(command), "bazel"))
	if err != nil {
		return nil, o, err
	}
	c.dir, err = os.Getwd()
	return c, o, err
}

// IsDistributed reports whether Bazel runs the probes.
func (t *Target) IsDistributed() bool { return t.client != nil }

// Command is the test as a shell command, for a probe that runs here.
func (t *Target) Command() string { return t.Test.command(t.Label, t.runfiles, t.args) }

// Reproduction returns the command that tests a hybrid, given the flags, each with its value,
// that would have szbuild make it.
func (t *Target) Reproduction(szbuildFlags []string) string {
	// Under sz_bisect, Bazel's flags are unknown, except those that set the sides and the split.
	words := []string{"bazel", "test", t.Label}
	prefix, args := settingPrefix, t.args
	if t.IsCopy { // it has all of the test but the attributes that only Bazel can read
		words[2] = mainRepository.ReplaceAllString(t.Test.Label, "//")
		args = slices.Concat(t.Test.Args, args)
		if t.Test.Shards > 1 {
			words = append(words, fmt.Sprint("--test_sharding_strategy=forced=", t.Test.Shards))
		}
	}
	if t.client == nil {
		words = append(words, t.Overrides...)
	} else {
		words = slices.Concat(words, t.client.reproductionFlags(), t.client.packageFlags())
		if t.client.injected != "" {
			prefix = "--//" + injectedPackage + ":"
		}
	}
	for pair := range slices.Chunk(szbuildFlags, 2) {
		name := strings.ReplaceAll(strings.TrimPrefix(pair[0], "-"), "-", "_")
		words = append(words, prefix+name+"="+pair[1])
	}
	for _, arg := range args {
		words = append(words, "--test_arg="+arg)
	}
	if t.runner != "" {
		words = append(words, "--run_under="+t.runner)
	}
	return shell.Join(words...)
}

// mainRepository matches the start of a canonical label that a user would write without a repository.
var mainRepository = regexp.MustCompile(`^@+//`)

// Identity changes whenever a run could give another result for the same executable and runfiles.
func (t *Target) Identity() string {
	parts := []string{t.Command(), fmt.Sprint(t.Test)}
	if t.client != nil {
		parts = append(parts, t.client.reproductionFlags()...)
	}
	return cache.Key(parts...)
}

// omittedFlag matches the selection, and the flags for remote services, which may hold keys.
var omittedFlag = regexp.MustCompile(`^--(` + selectionFlag + `|` + remoteFlag + `)`)

const (
	selectionFlag = `[^=]*//:(include|exclude|include_data)(=|$)`
	remoteFlag    = `(remote|bes|tls|google|credential)_`
)

// reproductionFlags returns the user's flags that shape the program and its test.
func (c *client) reproductionFlags() (flags []string) {
	keep := true
	for _, word := range c.flags {
		if strings.HasPrefix(word, "-") { // or else it is the last flag's value
			keep = !omittedFlag.MatchString(word)
		}
		if keep {
			flags = append(flags, word)
		}
	}
	return flags
}
