// Package cli is what the commands' main functions share: settings, signals, and the display of progress.
package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"example.com/sz/internal/build/recording"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/support/progress"
)

// ExitUsage is the status for a wrong call.
const ExitUsage = 2

// gcPercent is low because a paired program is large, and stays for the whole of a search.
const gcPercent = 60

// Command describes one of ours. S is its settings.
type Command[S config.Settings] struct {
	// Defaults returns the settings that the user's then override.
	Defaults func() S
	// Operands ends the usage line, if not as "INPUT...".
	Operands string
	// Help follows the usage line.
	Help string
	// Run returns the exit status, and an error to print.
	Run func(context.Context, S, progress.Sink) (int, error)
}

// Main runs the command and exits. A signal cancels the context, so that Run can clean up.
func (c Command[S]) Main() {
	if len(os.Args) > 1 && os.Args[1] == recording.WrapperFlag {
		status, err := recording.RunWrapper(os.Args[2:])
		if err != nil {
			fmt.Fprintln(os.Stderr, "sz's compiler wrapper:", err)
		}
		os.Exit(status)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	settings := c.Defaults()
	name := settings.Command()
	events := newDisplay(name, os.Stderr)
	err := config.Load(settings, os.Args[1:])
	if errors.Is(err, flag.ErrHelp) {
		fmt.Printf("usage: %s [FLAGS] %s\n\n%s\n\n", name, cmp.Or(c.Operands, "INPUT..."), strings.TrimSpace(c.Help))
		config.Usage(settings, os.Stdout)
		return
	}
	if err != nil {
		events.Notef("%v\nRun '%s -help' for usage.", err, name)
		os.Exit(ExitUsage)
	}
	ctx, caught := cancelOnSignal()
	status, err := c.Run(ctx, settings, events)
	if ctx.Err() != nil {
		status = 128 + int(<-caught)
		err = errors.New("interrupted")
	}
	if err != nil {
		events.Notef("%v", err)
	}
	os.Exit(status)
}

// cancelOnSignal returns a context that the first signal cancels, and a channel that then has the signal.
func cancelOnSignal() (context.Context, <-chan syscall.Signal) {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	caught := make(chan syscall.Signal, 1)
	go func() {
		caught <- (<-signals).(syscall.Signal)
		cancel()
	}()
	return ctx, caught
}
