// Package bazel is the Go half of the rules in plugin/rules: the actions that compile a file, the
// manifest that describes a target, and the client that runs a search's probes as Bazel tests.
package bazel

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/sz/internal/bazel/worker"
	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/progress"
)

// Internal returns the job that a first argument stands for, if the rules have started this process as an
// action, a worker or a probe. The job takes the other arguments.
func Internal(argument string) func(context.Context, []string) error {
	return map[string]func(context.Context, []string) error{
		"-internal-action": act,
		"-internal-probe":  runProbe,
	}[argument]
}

// actor runs the actions that share a set of tools.
type actor struct {
	llvm, plugin string
	plugins      build.Plugins
}

// act takes the tools, and then either --persistent_worker or @FILE, which has an argument a line.
func act(ctx context.Context, args []string) error {
	var a actor
	flags := flag.NewFlagSet("-internal-action", flag.ContinueOnError)
	flags.StringVar(&a.llvm, "llvm", "", "the directory of clang")
	flags.StringVar(&a.plugin, "szplugin", "", "the plugin that sz stands for")
	flags.String("tool", "", "unused, but it gives each set of tools a worker of its own")
	persistent := flags.Bool("persistent_worker", false, "serve requests")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if err := exposeTools(a.llvm, a.plugin); err != nil {
		return err
	}
	defer a.plugins.Close()
	if *persistent {
		return worker.Serve(ctx, os.Stdin, os.Stdout, a.run)
	}
	text, err := os.ReadFile(strings.TrimPrefix(flags.Arg(0), "@"))
	if err != nil {
		return err
	}
	notes, err := a.run(ctx, "", strings.Split(strings.TrimSuffix(string(text), "\n"), "\n"))
	fmt.Fprint(os.Stderr, notes)
	return err
}

// exposeTools lets a plugin or a script that wraps the toolchain's programs find them on PATH.
func exposeTools(llvm, plugin string) error {
	dirs := []string{llvm}
	if plugin != "" {
		dirs = append(dirs, filepath.Dir(plugin))
	}
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	for i, dir := range dirs {
		dirs[i] = filepath.Join(root, dir)
	}
	return os.Setenv("PATH", strings.Join(slices.Concat(dirs, filepath.SplitList(os.Getenv("PATH"))), ":"))
}

// An action is one step for one file, as actions.bzl asks for it. Its paths are from the working directory.
type action struct {
	step    string
	options build.Options
	file    program.PlannedFile
	// mixing is the split that an object is to be prepared for, if any.
	mixing                hybrid.Split
	output, privateOutput string
}

// parse reads an action whose paths are from dir.
func (a *actor) parse(dir string, args []string) (action, error) {
	var r action
	r.options.Tools = build.ToolOptions{LLVM: a.llvm + "/", Plugin: a.plugin, Cache: "off"}
	flags := flag.NewFlagSet("action", flag.ContinueOnError)
	path := func(name string, target *string) {
		flags.Func(name, "", func(value string) error {
			*target = filepath.Join(dir, value)
			return nil
		})
	}
	flags.StringVar(&r.step, "step", "", "")
	flags.StringVar((*string)(&r.mixing), "mixing", "", "")
	// A step is told only the sides that it runs, so that it is not repeated when another changes.
	flags.StringVar(&r.options.Good, "good", "sz", "")
	flags.StringVar(&r.options.Bad, "bad", "sz", "")
	flags.StringVar(&r.options.Target, "target", "", "")
	flags.StringVar((*string)(&r.options.Split), "split", "", "")
	flags.StringVar(&r.file.Name, "name", "", "")
	path("source", &r.file.Source)
	path("flags", &r.file.Flags)
	path("output", &r.output)
	path("private", &r.privateOutput)
	err := flags.Parse(args)
	return r, err
}

// run does one action, and returns its notes, such as the compiler's warnings.
func (a *actor) run(ctx context.Context, dir string, args []string) (string, error) {
	r, err := a.parse(dir, args)
	if err != nil {
		return "", err
	}
	var mu sync.Mutex
	var notes []string
	events := func(event progress.Event) {
		mu.Lock()
		defer mu.Unlock()
		if note, ok := event.(progress.Note); ok {
			notes = append(notes, note.Text+"\n")
		}
	}
	err = r.perform(ctx, &a.plugins, events)
	// A plugin that dies takes all the actions under way with it. So each is tried again with a
	// plugin of its own, and only the one that kills it fails.
	if err != nil && ctx.Err() == nil && a.plugins.DropEnded(err) {
		var own build.Plugins
		defer own.Close()
		err = r.perform(ctx, &own, events)
	}
	slices.Sort(notes)
	return strings.Join(slices.Compact(notes), ""), err
}

func (r action) perform(ctx context.Context, plugins *build.Plugins, events progress.Sink) error {
	step, err := build.NewStep(ctx, r.options, r.file, plugins, events)
	if err != nil {
		return err
	}
	var result, private []byte
	switch r.step {
	case "bitcode":
		result, err = step.Bitcode(ctx)
	case "good":
		result, private, err = step.Object(ctx, program.Good, r.mixing)
	case "bad":
		result, private, err = step.Object(ctx, program.Bad, r.mixing)
	case "ties":
		result, err = step.Ties(ctx)
	default:
		err = errors.New("the rules and szbuild are of different releases: there is no step " + r.step)
	}
	if err == nil {
		err = os.WriteFile(r.output, result, 0o666)
	}
	if err == nil && r.privateOutput != "" {
		err = os.WriteFile(r.privateOutput, private, 0o666)
	}
	return err
}
