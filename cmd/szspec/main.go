// Szspec builds benchmark programs with a code generator, checks them, and compares it with its peers.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"example.com/sz/internal/bench"
	"example.com/sz/internal/bench/manifest"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/support/outfile"
	"example.com/sz/internal/support/progress"
	_ "example.com/sz/suite" // the built-in programs
)

const help = `
Builds the named programs (all by default) with the bad side and with its peers,
and compares translation time, peak memory and code size. With -run it also runs
them, checks their output and compares their run time. For a wrong output, it
prints the szbisect command that finds the function at fault.

The programs are those of the manifest that -suite names, or else nine that it
takes from Debian on first use. SPEC and PAT are as for szbuild.

It exits 0 if all is well, 1 if a program cannot be built or runs wrongly, and
2 for a wrong call.`

const exitFailed = 1

func main() {
	cli.Command[*config.Spec]{Defaults: config.NewSpec, Operands: "[NAME...]", Help: help, Run: run}.Main()
}

func run(ctx context.Context, s *config.Spec, events progress.Sink) (int, error) {
	store, err := manifest.OpenStore(s.Store, events)
	if err != nil {
		return cli.ExitUsage, err
	}
	programs, err := choosePrograms(s, store)
	if err != nil {
		return cli.ExitUsage, err
	}
	if s.List {
		for _, p := range programs {
			fmt.Println(p.Name)
		}
		return 0, nil
	}
	if err := checkUsage(s, len(programs)); err != nil {
		return cli.ExitUsage, err
	}
	session, err := bench.Start(ctx, s.Options, store, events)
	if err != nil {
		return cli.ExitUsage, err
	}
	defer session.Close()
	switch {
	case s.Check != "":
		return exitStatus(programs[0].Name, session.Check(ctx, programs[0], s.Check))
	case s.Modules != "":
		return writeModules(ctx, session, programs, s.Modules)
	case s.Scaling && !s.Figures && len(s.Programs) == 0:
		programs = nil // only the generated modules
	}
	report := session.Run(ctx, programs)
	if ctx.Err() != nil {
		return exitFailed, nil
	}
	fmt.Print(report.Text())
	if err := writeFiles(report, s); err != nil {
		return cli.ExitUsage, err
	}
	if report.Failed() {
		return exitFailed, nil
	}
	return 0, nil
}

func choosePrograms(s *config.Spec, store manifest.Store) (all []*manifest.Program, err error) {
	paths := s.Manifests
	if len(paths) == 0 {
		paths = []string{"builtin"}
	}
	for _, path := range paths {
		var programs []*manifest.Program
		if path == "builtin" {
			programs, err = manifest.Builtin(store)
		} else {
			programs, err = manifest.Load(path, store)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, programs...)
	}
	return manifest.Select(all, s.Programs)
}

// checkUsage rejects the flags that would otherwise fail after minutes of work.
func checkUsage(s *config.Spec, programs int) error {
	if s.Check != "" {
		if programs != 1 || s.Modules != "" {
			return errors.New("-check takes the name of one program, and excludes -modules")
		}
		if _, err := os.Stat(s.Check); err != nil {
			return fmt.Errorf("-check %s: %w", s.Check, errors.Unwrap(err))
		}
	}
	if s.Chart != "" && filepath.Clean(s.Chart) == filepath.Clean(s.JSON) {
		return errors.New("-json and -chart name the same file")
	}
	if s.Chart != "" && slices.Equal(s.Peers, []string{"none"}) {
		return errors.New("-chart shows ratios to a peer, and so excludes -peer none")
	}
	for _, dir := range []string{s.Out, s.Modules} {
		if dir != "" {
			if err := os.MkdirAll(dir, 0o777); err != nil {
				return err
			}
		}
	}
	for _, path := range []string{s.JSON, s.Chart} {
		if path != "" {
			if err := outfile.Check(path, s.Manifests); err != nil {
				return err
			}
		}
	}
	return nil
}

// exitStatus turns the outcome for one program into that of the command.
func exitStatus(program string, err error) (int, error) {
	if err != nil {
		return exitFailed, fmt.Errorf("%s: %w", program, err)
	}
	return 0, nil
}

func writeModules(ctx context.Context, session *bench.Session, programs []*manifest.Program, dir string) (int, error) {
	for _, p := range programs {
		if err := session.WriteModule(ctx, p, dir); err != nil {
			return exitStatus(p.Name, err)
		}
	}
	return 0, nil
}

func writeFiles(report *bench.Report, s *config.Spec) error {
	var chartErr, jsonErr error
	if s.Chart != "" {
		chartErr = writeChart(report, s.Chart)
	}
	if s.JSON != "" {
		jsonErr = outfile.WriteJSON(s.JSON, report)
	}
	return errors.Join(chartErr, jsonErr)
}

func writeChart(report *bench.Report, path string) error {
	svg, err := report.Chart()
	if err != nil {
		return err
	}
	return outfile.Write(path, svg)
}
