package bazel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/program"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/outfile"
	"example.com/sz/internal/support/progress"
	"example.com/sz/internal/support/shell"
)

// formatVersion is that of manifests, and of all else that passes between the commands and the rules.
const formatVersion = 1

// Manifest is a target, as plugin/rules/manifest.bzl describes it. Its paths start at the execution root.
type Manifest struct {
	Version int
	// Path is the manifest's own.
	Path, Label string
	// IsCopy is set if Label is a cc_test, of which the rules build a copy. Test.Label is then that copy.
	IsCopy bool
	// Rules is the canonical name of the rules' repository, and RulesPackage their package in it.
	Rules, RulesPackage string

	Good, Bad, Split, Target      string
	Include, Exclude, IncludeData []string
	// Overrides are the flags that gave the sides and the split, if any did.
	Overrides    []string
	LLVM, Plugin string
	LinkFlags    []string
	program.Plan

	// Test is set in the manifest for a search.
	Test *Test
}

// ReadManifest reads the target that stands for the user's build options, which must not contradict it.
func ReadManifest(path string, given build.Options) (*Manifest, error) {
	if err := refuseOverridden(given, runner.Settings{}); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m := &Manifest{}
	// A later version is reported as such, even if its other fields do not parse.
	err = json.Unmarshal(text, m)
	if m.Version > formatVersion {
		err = fmt.Errorf("its format is version %d, and this release reads version %d", m.Version, formatVersion)
	} else if err == nil && (m.Version == 0 || len(m.Files) == 0) {
		err = errors.New("it is not a manifest that the Bazel rules wrote")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// refuseOverridden rejects a setting that would have no effect, since the target decides it.
func refuseOverridden(o build.Options, test runner.Settings) error {
	for _, setting := range []struct{ name, value, bazelFlag string }{
		{"good", o.Good, "--@sz//:good"},
		{"bad", o.Bad, "--@sz//:bad"},
		{"split", string(o.Split), "--@sz//:split"},
		{"cflags", o.CFlags, "--copt"},
		{"ldflags", o.Link.Flags, "--linkopt"},
		{"good-ldflags", o.Link.GoodFlags, "--@sz//:good"},
		{"bad-ldflags", o.Link.BadFlags, "--@sz//:bad"},
		{"link", o.Link.Command, "--linkopt"},
		{"target", o.Target, ""},
		{"test", test.Command, ""},
		{"stdin", test.Stdin, ""},
		{"install", test.Install, ""},
		{"main", o.Inputs.Main, ""},
		{"build", o.Inputs.Build, ""},
		{"compdb", o.Inputs.CompDB, ""},
		{"good-objects", o.Inputs.GoodObjects, ""},
		{"bad-objects", o.Inputs.BadObjects, ""},
	} {
		switch {
		case setting.value == "":
		case setting.bazelFlag != "":
			return fmt.Errorf("-%s does not apply to a Bazel target: give Bazel %s instead",
				setting.name, setting.bazelFlag)
		default:
			return fmt.Errorf("-%s does not apply to a Bazel target, which says how it is built and tested",
				setting.name)
		}
	}
	if o.Sandbox {
		return errors.New("-sandbox does not apply to a Bazel target: put it in the SPECs of both sides")
	}
	if len(o.Inputs.Files) > 0 {
		return fmt.Errorf("%s: a Bazel target names its own inputs", o.Inputs.Files[0])
	}
	return nil
}

// CheckOutput refuses to overwrite the manifest, or a file of its plan. The working directory must be the
// execution root.
func (m *Manifest) CheckOutput(path string) error {
	inputs := []string{m.Path}
	for _, f := range m.Files {
		inputs = append(inputs, f.Source, f.Flags, f.Ties)
		for _, products := range []program.Products{f.Good, f.Bad} {
			inputs = append(inputs, products.Plain, products.Mixable, products.Private)
		}
	}
	for _, prebuilt := range m.Prebuilt {
		inputs = append(inputs, prebuilt.Path)
	}
	return outfile.Check(path, inputs)
}

// BuildOptions returns the target's options, with the user's for what the target does not decide.
func (m *Manifest) BuildOptions(given build.Options) build.Options {
	o := build.Options{
		Good:        m.Good,
		Bad:         m.Bad,
		Split:       hybrid.Split(m.Split),
		Target:      m.Target,
		Link:        build.LinkOptions{Flags: shell.Join(m.LinkFlags...)},
		FillSkipped: given.FillSkipped,
		RunsInvalid: given.RunsInvalid,
		Tools:       given.Tools,
	}
	o.Tools.LLVM = m.LLVM + "/"
	o.Tools.Plugin = m.Plugin
	return o
}

// Patterns returns the user's selection, or else the target's.
func (m *Manifest) Patterns(given selection.Patterns) selection.Patterns {
	if given.IsEmpty() {
		return selection.Patterns{Include: m.Include, Exclude: m.Exclude, IncludeData: m.IncludeData}
	}
	return given
}

// Build returns the target's program, given its BuildOptions. The working directory must be the execution root.
func (m *Manifest) Build(ctx context.Context, o build.Options, events progress.Sink) (*build.Build, error) {
	if err := exposeTools(m.LLVM, m.Plugin); err != nil {
		return nil, err
	}
	files, flags, err := orderAsLoaded(m.Files)
	if err != nil {
		return nil, err
	}
	plan := program.Plan{Files: files}
	flags = slices.Concat(m.LinkFlags, flags)
	for _, prebuilt := range m.Prebuilt {
		objects, err := objectsIn(prebuilt.Path)
		if err != nil {
			return nil, err
		}
		if i := slices.Index(flags, prebuilt.Path); i >= 0 {
			flags = slices.Replace(flags, i, i+1, objects...)
		}
		for _, path := range objects {
			plan.Prebuilt = append(plan.Prebuilt, program.Prebuilt{Path: path, Whole: prebuilt.Whole})
		}
	}
	o.Link.Flags = shell.Join(flags...)
	return build.Planned(ctx, o, plan, events)
}

// objectsIn returns a file, or the files of a directory. Bazel makes one of objects from one of generated sources.
func objectsIn(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // the linker reports a missing file
	}
	err = filepath.WalkDir(path+"/", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, file)
		}
		return err
	})
	return files, err
}

// enterRoot changes to the execution root, given where the manifest was found.
func (m *Manifest) enterRoot(found string) error {
	// Only the file's own links are followed: the root may be reached through some too.
	path, err := filepath.Abs(found)
	for err == nil && !strings.HasSuffix(path, "/"+m.Path) {
		path, err = os.Readlink(path)
	}
	if err != nil {
		return fmt.Errorf("%s is not in Bazel's execution root, nor a link to there", found)
	}
	return os.Chdir(strings.TrimSuffix(path, m.Path))
}
