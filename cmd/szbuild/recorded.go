package main

import (
	"context"
	"os"

	"example.com/sz/internal/build"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/search"
	"example.com/sz/internal/support/progress"
)

// runRecorded runs the user's own build, and leaves a hybrid in the place of each binary.
func runRecorded(ctx context.Context, s *config.Build, events progress.Sink) (int, error) {
	recorder, err := search.RunBuild(ctx, s.Build, events)
	if err != nil {
		return exitFailed, err
	}
	defer recorder.Close()
	found, err := recorder.Find()
	if err == nil {
		err = recorder.Check(found)
	}
	if err != nil {
		return exitFailed, err
	}
	b, err := build.Recorded(ctx, s.Build, found, events)
	if err != nil {
		return cli.ExitUsage, err
	}
	defer b.Close()
	bundle, err := os.MkdirTemp("", "szbuild-")
	if err != nil {
		return exitFailed, err
	}
	defer func() { _ = os.RemoveAll(bundle) }()
	if code, err := write(ctx, s, b, s.Patterns, bundle, events); err != nil || s.List {
		return code, err
	}
	if err := search.PlacesOf(found).Install(bundle); err != nil {
		return exitFailed, err
	}
	events.Notef("the hybrid is in the tree, until the next szbuild or szbisect with -build takes it out")
	return 0, nil
}
