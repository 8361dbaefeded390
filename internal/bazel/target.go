package bazel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/cli/config"
)

// Target is an sz_test that is being searched.
type Target struct {
	*Manifest
	// client is nil under sz_bisect, whose probes run here, among its runfiles.
	client           *client
	runfiles, runner string
	args             []string
}

// OpenTarget builds the test that -bazel names, or takes that of an sz_bisect. It makes the
// settings the target's, and the working directory Bazel's execution root.
func OpenTarget(ctx context.Context, s *config.Settings) (t *Target, err error) {
	t = &Target{runner: s.Runner, runfiles: os.Getenv("RUNFILES_DIR")}
	t.args, err = cli.Split("args", s.Args)
	if err != nil {
		return nil, err
	}
	for _, path := range []*string{&s.Out, &s.JSON, &s.Cache} {
		if *path != "" && (path != &s.Cache || *path != "off") {
			*path, err = filepath.Abs(*path)
			if err != nil {
				return nil, err
			}
		}
	}
	path := s.Manifest
	switch {
	case s.Bazel != "" && path != "":
		return nil, errors.New("-bazel does not apply to sz_bisect, which has its test")
	case s.Bazel != "":
		t.client, err = newClient(s)
		if err == nil {
			path, err = t.client.build(ctx, s.Bazel)
		}
	}
	if err == nil {
		t.Manifest, err = ReadManifest(path, s)
	}
	if err != nil {
		return nil, err
	}
	if t.Test == nil || t.client == nil && t.runfiles == "" {
		return nil, fmt.Errorf("%s: to search a Bazel target, run an sz_bisect or use -bazel", path)
	}
	return t, t.enterRoot(path)
}

// newClient takes the inputs for Bazel's flags, and hands the sides on to their build settings.
func newClient(s *config.Settings) (c *client, err error) {
	if len(s.Inputs) > 0 && !strings.HasPrefix(s.Inputs[0], "-") {
		return nil, fmt.Errorf("%s: with -bazel there are no inputs, only flags for Bazel after --", s.Inputs[0])
	}
	c = &client{flags: s.Inputs, env: os.Environ()}
	s.Inputs = nil
	for _, setting := range []struct {
		name  string
		value *string
	}{{"good", &s.Good}, {"bad", &s.Bad}, {"split", &s.Split}} {
		if *setting.value != "" {
			c.flags, *setting.value = append(c.flags, settingFlag(setting.name, *setting.value)), ""
		}
	}
	if err := refuseOverridden(s); err != nil {
		return nil, err
	}
	c.command, err = cli.Split("bazel-command", cmp.Or(strings.TrimSpace(s.BazelCommand), "bazel"))
	if err != nil {
		return nil, err
	}
	c.dir, err = os.Getwd()
	return c, err
}

func settingFlag(name, value string) string {
	return "--@sz//:" + strings.ReplaceAll(name, "-", "_") + "=" + value
}

// Distributed reports whether Bazel runs the probes.
func (t *Target) Distributed() bool { return t.client != nil }

// Command is the test as a shell command, for a probe that runs here.
func (t *Target) Command() string { return t.Test.command(t.Label, t.runfiles, t.args) }

// Reproduction returns the command that tests a hybrid, given the flags, each with its value,
// that would have szbuild make it.
func (t *Target) Reproduction(szbuildFlags []string) string {
	// Under sz_bisect, Bazel's flags are out of sight. Of those, the sides matter most.
	words := []string{"bazel", "test", t.Label}
	if t.client != nil {
		words = append(words, t.client.ownFlags()...)
	} else {
		words = append(words, t.Overrides...)
	}
	for pair := range slices.Chunk(szbuildFlags, 2) {
		words = append(words, settingFlag(strings.TrimPrefix(pair[0], "-"), pair[1]))
	}
	for _, arg := range t.args {
		words = append(words, "--test_arg="+arg)
	}
	if t.runner != "" {
		words = append(words, "--run_under="+t.runner)
	}
	return cli.Join(words...)
}

// Identity changes whenever a run could give another result for the same executable and runfiles.
func (t *Target) Identity() string {
	parts := []string{t.Command(), fmt.Sprint(t.Test)}
	if t.client != nil {
		parts = append(parts, t.client.ownFlags()...)
	}
	return cache.Key(parts...)
}

// foreignFlag matches the selection, and the flags for remote services, which may hold keys.
var foreignFlag = regexp.MustCompile(`^--([^=]*//:(include|exclude|include_data)(=|$)|(remote|bes|tls|google|credential)_)`)

// ownFlags returns the user's flags that shape the program and its test.
func (c *client) ownFlags() (flags []string) {
	keep := true
	for _, word := range c.flags {
		if strings.HasPrefix(word, "-") { // or else it is the last flag's value
			keep = !foreignFlag.MatchString(word)
		}
		if keep {
			flags = append(flags, word)
		}
	}
	return flags
}
