// Package cli is what the commands' main functions share.
package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"example.com/sz/internal/cli/config"
)

// ExitUsage is the status for a wrong call.
const ExitUsage = 2

// gcPercent is low because a paired program is large, and stays for the whole of a search.
const gcPercent = 60

// Program describes a command.
type Program struct {
	Name    string
	Command config.Command
	// Operands ends the usage line, if not as "INPUT...".
	Operands string
	// Help follows the usage line.
	Help string
	// Run returns the exit status, and an error to print.
	Run func(context.Context, *config.Settings) (int, error)
}

// Main runs the command and exits. A signal cancels the context, so that Run can clean up.
func (p Program) Main() {
	log.SetFlags(0)
	log.SetPrefix(p.Name + ": ")
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	settings, err := config.Load(p.Command, os.Args[1:])
	if errors.Is(err, flag.ErrHelp) {
		fmt.Printf("usage: %s [FLAGS] %s\n\n%s\n\n", p.Name, cmp.Or(p.Operands, "INPUT..."), strings.TrimSpace(p.Help))
		config.Usage(p.Command, os.Stdout)
		return
	}
	if err != nil {
		log.Printf("%v\nRun '%s -help' for usage.", err, p.Name)
		os.Exit(ExitUsage)
	}

	ctx, cancel := context.WithCancel(context.Background())
	signals, caught := make(chan os.Signal, 1), make(chan syscall.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		caught <- (<-signals).(syscall.Signal)
		cancel()
	}()
	status, err := p.Run(ctx, settings)
	if ctx.Err() != nil {
		status, err = 128+int(<-caught), errors.New("interrupted")
	}
	if err != nil {
		log.Print(err)
	}
	os.Exit(status)
}

// CheckOutput refuses, before any work is done, a path that cannot or must not be written.
func CheckOutput(path string, inputs []string) error {
	if path == "" {
		return errors.New("the output's name is empty")
	}
	dir := path[:strings.LastIndex(path, "/")+1] + "."
	if _, err := os.Stat(dir); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	if output, err := os.Stat(path); err == nil {
		if output.IsDir() {
			return fmt.Errorf("cannot write %s: it is a directory", path)
		}
		for _, name := range inputs {
			if input, err := os.Stat(name); err == nil && os.SameFile(input, output) {
				return fmt.Errorf("will not write %s: it is an input", path)
			}
		}
	}
	return nil
}

// WriteOutput replaces a file whole or not at all.
func WriteOutput(path string, data []byte) error {
	switch info, err := os.Lstat(path); {
	case path == "/dev/stdout": // opening it again would truncate what has been printed
		_, err := os.Stdout.Write(data)
		return err
	case err == nil && !info.Mode().IsRegular(): // renaming would replace a device, a pipe or a link
		return os.WriteFile(path, data, 0o666)
	}
	return renameio.WriteFile(path, data, 0o666)
}
