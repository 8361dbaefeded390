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
		"-internal-action": runActions,
		"-internal-probe":  runProbe,
	}[argument]
}

// actionRunner runs the actions that share a set of tools.
type actionRunner struct {
	llvm, plugin string
	plugins      build.Plugins
}

// runActions takes the tools, and then either --persistent_worker or @FILE, which has one argument on each line.
func runActions(ctx context.Context, args []string) error {
	var r actionRunner
	flags := flag.NewFlagSet("-internal-action", flag.ContinueOnError)
	flags.StringVar(&r.llvm, "llvm", "", "the directory of clang")
	flags.StringVar(&r.plugin, "szplugin", "", "the plugin that sz stands for")
	flags.String("tool", "", "unused, but it gives each set of tools a worker of its own")
	persistent := flags.Bool("persistent_worker", false, "serve requests")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if err := exposeTools(r.llvm, r.plugin); err != nil {
		return err
	}
	defer r.plugins.Close()
	if *persistent {
		return worker.Serve(ctx, os.Stdin, os.Stdout, r.run)
	}
	text, err := os.ReadFile(strings.TrimPrefix(flags.Arg(0), "@"))
	if err != nil {
		return err
	}
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	notes, err := r.run(ctx, "", lines)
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

// An action is one step for one file, as actions.bzl asks for it.
// Its paths are relative to the working directory.
type action struct {
	step    string
	options build.Options
	file    program.PlannedFile
	// mixing is the split that an object is to be prepared for, if any.
	mixing                hybrid.Split
	output, privateOutput string
}

// parse reads an action whose paths are relative to dir.
func (r *actionRunner) parse(dir string, args []string) (action, error) {
	var a action
	a.options.Tools = build.ToolOptions{LLVM: r.llvm + "/", Plugin: r.plugin, Cache: "off"}
	flags := flag.NewFlagSet("action", flag.ContinueOnError)
	path := func(name string, target *string) {
		flags.Func(name, "", func(value string) error {
			*target = filepath.Join(dir, value)
			return nil
		})
	}
	flags.StringVar(&a.step, "step", "", "")
	flags.StringVar((*string)(&a.mixing), "mixing", "", "")
	// A step is told only the sides that it runs, so that it is not repeated when another changes.
	flags.StringVar(&a.options.Good, "good", "sz", "")
	flags.StringVar(&a.options.Bad, "bad", "sz", "")
	flags.StringVar(&a.options.Target, "target", "", "")
	flags.StringVar((*string)(&a.options.Split), "split", "", "")
	flags.StringVar(&a.file.Name, "name", "", "")
	path("source", &a.file.Source)
	path("flags", &a.file.Flags)
	path("output", &a.output)
	path("private", &a.privateOutput)
	err := flags.Parse(args)
	return a, err
}

// run does one action, and returns its notes, such as the compiler's warnings.
func (r *actionRunner) run(ctx context.Context, dir string, args []string) (string, error) {
	a, err := r.parse(dir, args)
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
	err = a.perform(ctx, &r.plugins, events)
	// A plugin that dies fails all the actions in progress. So each is retried with a
	// plugin of its own, and only the one that kills it fails.
	if err != nil && ctx.Err() == nil && r.plugins.DropEnded(err) {
		var own build.Plugins
		defer own.Close()
		err = a.perform(ctx, &own, events)
	}
	slices.Sort(notes)
	return strings.Join(slices.Compact(notes), ""), err
}

func (a action) perform(ctx context.Context, plugins *build.Plugins, events progress.Sink) error {
	step, err := build.NewStep(ctx, a.options, a.file, plugins, events)
	if err != nil {
		return err
	}
	var result, private []byte
	switch a.step {
	case "bitcode":
		result, err = step.Bitcode(ctx)
	case "good":
		result, private, err = step.Object(ctx, program.Good, a.mixing)
	case "bad":
		result, private, err = step.Object(ctx, program.Bad, a.mixing)
	case "ties":
		result, err = step.Ties(ctx)
	default:
		err = errors.New("the rules and szbuild are of different releases: there is no step " + a.step)
	}
	if err == nil {
		err = os.WriteFile(a.output, result, 0o666)
	}
	if err == nil && a.privateOutput != "" {
		err = os.WriteFile(a.privateOutput, private, 0o666)
	}
	return err
}
