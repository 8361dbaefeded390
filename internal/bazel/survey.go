package bazel

// This file gets from the label that -bazel names to the manifest of a search.

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"example.com/sz/internal/build"
)

const (
	manifestGroup = "sz_internal_manifest"
	searchGroups  = "sz_internal_search," + manifestGroup
	// settingPrefix starts the flags for the build settings, where the workspace has the rules.
	settingPrefix = "--@sz//:"
)

// A survey is what a build has shown of a target.
type survey struct {
	// label is absolute, and kind is as in "cc_test rule".
	label, kind string
	// manifests holds the path of the target's manifest, if it has one.
	manifests []eventFile
	// version and outputBase are Bazel's.
	version, outputBase string
}

// prepare builds all that a search of a test needs, and returns the path of its manifest.
func (c *client) prepare(ctx context.Context, label string, o build.Options) (string, error) {
	settings := settingFlags(o)
	// The settings exist only where the rules do. So with any, find out first which kind of test it is.
	groups := searchGroups
	if len(settings) > 0 {
		groups = manifestGroup
	}
	s, err := c.build(ctx, label, label, groups)
	switch {
	case err != nil:
		return "", err
	case len(s.manifests) == 0:
		s, err = c.buildCopy(ctx, s, o)
	case o.Target != "":
		err = errors.New("-target does not apply to an sz_test, which says how it is built and tested")
	case len(settings) > 0:
		c.flags = append(c.flags, settings...)
		s, err = c.build(ctx, label, label, searchGroups)
	}
	if err != nil {
		return "", err
	}
	if len(s.manifests) != 1 {
		return "", fmt.Errorf("building %s: Bazel has not said where its manifest is", label)
	}
	return s.manifests[0].path(), nil
}

// settingFlags returns the sides and the split as the build settings of an sz_test.
func settingFlags(o build.Options) (flags []string) {
	for _, setting := range [][2]string{{"good", o.Good}, {"bad", o.Bad}, {"split", string(o.Split)}} {
		if name, value := setting[0], setting[1]; value != "" {
			flags = append(flags, settingPrefix+name+"="+value)
		}
	}
	return flags
}

// buildCopy brings the rules into the workspace, and has them build a cc_test.
func (c *client) buildCopy(ctx context.Context, test survey, o build.Options) (survey, error) {
	if !strings.HasSuffix(test.kind, "_test rule") && test.kind != "alias rule" {
		return survey{}, fmt.Errorf("-bazel %s: %s, and it is a %s", test.label, oneTest, test.kind)
	}
	for _, flag := range c.flags {
		if strings.HasPrefix(flag, settingPrefix) {
			return survey{}, fmt.Errorf("%s does not reach a cc_test: use -good, -bad, -split or -include", flag)
		}
	}
	root, err := inject(ctx, test, o)
	if err != nil {
		return survey{}, fmt.Errorf("-bazel %s: %w", test.label, err)
	}
	if err := checkPackageRoot(root, "--output_base"); err != nil {
		return survey{}, err
	}
	c.injected = root
	return c.build(ctx, test.label, injectedTest, searchGroups)
}

const oneTest = "it must name exactly one sz_test or cc_test"

// surveyOf reads the events of a build of one target.
func surveyOf(label string, result invocation) (s survey, err error) {
	targets := 0
	for _, e := range result.events {
		switch {
		case e.Started.BuildToolVersion != "":
			s.version = e.Started.BuildToolVersion
		case e.WorkspaceInfo.LocalExecRoot != "":
			s.outputBase = filepath.Dir(filepath.Dir(e.WorkspaceInfo.LocalExecRoot))
		case e.Configured.TargetKind != "" && e.ID.TargetConfigured.Aspect == "":
			s.label, s.kind = e.ID.TargetConfigured.Label, e.Configured.TargetKind
			targets++
		}
	}
	s.manifests = result.outputs(manifestGroup)
	// A pattern will do if just one of its targets is an sz_test.
	if targets != 1 && len(s.manifests) != 1 {
		return s, fmt.Errorf("-bazel %s: %s, and it names %d targets", label, oneTest, targets)
	}
	return s, nil
}
