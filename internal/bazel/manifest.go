package bazel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/sz/internal/build"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/cli/config"
)

// formatVersion is that of manifests, and of all else that passes between the commands and the rules.
const formatVersion = 1

// Manifest is a target, as plugin/rules/manifest.bzl describes it. Its paths start at the execution root.
type Manifest struct {
	Version int
	// Path is the manifest's own.
	Path, Label string
	// Rules is the canonical name of the rules' repository.
	Rules string

	Good, Bad, Split, Target      string
	Include, Exclude, IncludeData []string
	// Overrides are the flags that gave the sides and the split, if any did.
	Overrides    []string
	LLVM, Plugin string
	LinkFlags    []string
	build.Plan

	// Test is set in the manifest for a search.
	Test *Test
}

// ReadManifest also makes the settings those of the target, but for a selection that they have.
func ReadManifest(path string, s *config.Settings) (*Manifest, error) {
	if err := refuseOverridden(s); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m := &Manifest{}
	// The version counts even if the rest does not fit.
	err = json.Unmarshal(text, m)
	if m.Version > formatVersion {
		err = fmt.Errorf("its format is version %d, and this release reads version %d", m.Version, formatVersion)
	} else if err == nil && (m.Version == 0 || len(m.Files) == 0) {
		err = errors.New("it is not a manifest that the Bazel rules wrote")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	s.Good, s.Bad, s.Split, s.Target = m.Good, m.Bad, m.Split, m.Target
	s.LLVM, s.Plugin, s.LDFlags = m.LLVM+"/", m.Plugin, cli.Join(m.LinkFlags...)
	if len(s.Include)+len(s.Exclude)+len(s.IncludeData) == 0 {
		s.Include, s.Exclude, s.IncludeData = m.Include, m.Exclude, m.IncludeData
	}
	return m, nil
}

// refuseOverridden stops a setting that would have no effect, since the target decides it.
func refuseOverridden(s *config.Settings) error {
	for _, setting := range [][3]string{
		{"good", s.Good, "--@sz//:good"}, {"bad", s.Bad, "--@sz//:bad"}, {"split", s.Split, "--@sz//:split"},
		{"cflags", s.CFlags, "--copt"}, {"ldflags", s.LDFlags, "--linkopt"}, {"link", s.Link, "--linkopt"},
		{"target", s.Target}, {"test", s.Test}, {"stdin", s.Stdin}, {"install", s.Install}, {"main", s.Main},
		{"compdb", s.CompDB}, {"good-objects", s.GoodObjects}, {"bad-objects", s.BadObjects},
	} {
		switch name, value, cure := setting[0], setting[1], setting[2]; {
		case value != "" && cure != "":
			return fmt.Errorf("-%s does not apply to a Bazel target: give Bazel %s instead", name, cure)
		case value != "":
			return fmt.Errorf("-%s does not apply to a Bazel target, which says how it is built and tested", name)
		}
	}
	if len(s.Inputs) > 0 {
		return fmt.Errorf("%s: a Bazel target names its own inputs", s.Inputs[0])
	}
	return nil
}

// Build returns the target's program. The working directory must be the execution root.
func (m *Manifest) Build(ctx context.Context, s *config.Settings) (*build.Build, error) {
	if err := exposeTools(m.LLVM, m.Plugin); err != nil {
		return nil, err
	}
	return build.Planned(ctx, s, m.Plan)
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
