package cli

import (
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"golang.org/x/term"

	"example.com/sz/internal/support/progress"
)

// newDisplay shows events as a bar on a terminal, and as lines anywhere else.
func newDisplay(command string, out *os.File) progress.Sink {
	if !term.IsTerminal(int(out.Fd())) || os.Getenv("TERM") == "dumb" {
		return lines(command, out)
	}
	width := func() int {
		columns, _, _ := term.GetSize(int(out.Fd()))
		return columns
	}
	display := &barDisplay{out: out, lines: lines(command, out), width: width, now: time.Now}
	go func() {
		for range time.Tick(time.Second) {
			display.refresh()
		}
	}()
	return display.show
}

// lines prints each note and each run of the test, after the command's name.
func lines(command string, out io.Writer) progress.Sink {
	logger := log.New(out, command+": ", 0)
	return func(event progress.Event) {
		switch event := event.(type) {
		case progress.Note:
			logger.Print(event.Text)
		case progress.Run:
			logger.Print(runLine(event))
		}
	}
}

func runLine(run progress.Run) string {
	line := fmt.Sprintf("run %d: %s: %s in %v", run.Number, run.What, run.Verdict, run.Duration.Round(time.Millisecond))
	if run.Reason != "" {
		line += " (" + run.Reason + ")"
	}
	if run.Resumed {
		line += " [from the journal]"
	}
	return line
}
