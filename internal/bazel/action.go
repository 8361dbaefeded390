// Package bazel is the Go half of the rules in plugin/rules: the actions that compile a file, the
// manifest that describes a target, and the client that runs a search's probes as Bazel tests.
package bazel

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/bazel/worker"
	"example.com/sz/internal/build"
	"example.com/sz/internal/cli/config"
)

// Intercept takes over the process, if the rules have started it as an action, a worker or a probe.
func Intercept() {
	if len(os.Args) < 2 {
		return
	}
	run := map[string]func(context.Context, []string) error{"-internal-action": act, "-internal-probe": runProbe}[os.Args[1]]
	if run == nil {
		return
	}
	log.SetFlags(0)
	if err := run(context.Background(), os.Args[2:]); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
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
	log.SetOutput(io.Discard) // each action returns its own notes
	defer log.SetOutput(os.Stderr)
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

// run does one step for one file.
func (a *actor) run(ctx context.Context, dir string, args []string) (notes string, err error) {
	// A step is told only the sides that it runs, so that it is not repeated when another changes.
	s := &config.Settings{LLVM: a.llvm + "/", Plugin: a.plugin, Cache: "off"}
	var file build.File
	flags := flag.NewFlagSet("action", flag.ContinueOnError)
	step, output, mixing := flags.String("step", "", ""), flags.String("output", "", ""), flags.String("mixing", "", "")
	privateOutput := flags.String("private", "", "")
	flags.StringVar(&s.Good, "good", "sz", "")
	flags.StringVar(&s.Bad, "bad", "sz", "")
	flags.StringVar(&s.Target, "target", "", "")
	flags.StringVar(&s.Split, "split", "", "")
	flags.StringVar(&file.Name, "name", "", "")
	flags.StringVar(&file.Source, "source", "", "")
	flags.StringVar(&file.Flags, "flags", "", "")
	if err := flags.Parse(args); err != nil {
		return "", err
	}
	file.Source, file.Flags = filepath.Join(dir, file.Source), filepath.Join(dir, file.Flags)
	b, err := build.Planned(ctx, s, build.Plan{Files: []build.File{file}})
	if err != nil {
		return "", err
	}
	var result, private []byte
	switch *step {
	case "bitcode":
		result, err = b.Bitcode(ctx)
	case "good":
		result, private, err = b.Object(ctx, b.Good, build.Split(*mixing), &a.plugins)
	case "bad":
		result, private, err = b.Object(ctx, b.Bad, build.Split(*mixing), &a.plugins)
	case "ties":
		result, err = b.Ties(ctx, &a.plugins)
	default:
		err = errors.New("the rules and szbuild are of different releases: there is no step " + *step)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, *output), result, 0o666)
	}
	if err == nil && *privateOutput != "" {
		err = os.WriteFile(filepath.Join(dir, *privateOutput), private, 0o666)
	}
	for _, note := range b.Notes() {
		notes += note + "\n"
	}
	return notes, err
}
