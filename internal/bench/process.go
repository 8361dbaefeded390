package bench

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"example.com/sz/internal/support/shell"
)

// cost is what one run of a command took. Its peak is that of its largest process, or 0 if unknown.
type cost struct{ seconds, peakBytes float64 }

// launchScript forks a shell that waits for a line on descriptor 3, and then execs the command.
//
// Linux counts towards a process's peak memory what it held before exec, and a child of ours starts
// out holding all that we do. So the command is forked by a shell, which holds a megabyte. That
// shell exits, which makes the command our child, and wait4 then tells us about it alone.
const launchScript = `{ read -r _ <&3 && exec "$@" 3<&-; } >&2 & echo $!`

// measure runs a command, and times it from exec to exit.
func measure(ctx context.Context, words []string) (cost, error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return cost{}, fmt.Errorf("cannot become a subreaper, which measuring needs: %w", err)
	}
	messages, err := os.CreateTemp("", "szspec-")
	if err != nil {
		return cost{}, err
	}
	defer messages.Close()
	defer func() { _ = os.Remove(messages.Name()) }()
	startReader, startWriter, err := os.Pipe()
	if err != nil {
		return cost{}, err
	}
	defer startReader.Close()
	defer startWriter.Close()

	launcher := exec.Command("/bin/sh", append([]string{"-c", launchScript, "sh"}, words...)...)
	launcher.Stderr = messages
	launcher.ExtraFiles = []*os.File{startReader}
	launcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	printed, err := launcher.Output()
	if err != nil {
		return cost{}, err
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(printed)))
	if err != nil {
		return cost{}, err
	}
	stop := context.AfterFunc(ctx, func() { _ = syscall.Kill(-launcher.Process.Pid, syscall.SIGKILL) })
	defer stop()
	process, _ := os.FindProcess(pid) // it never fails on Unix
	start := time.Now()
	if _, err := startWriter.WriteString("\n"); err != nil {
		return cost{}, err
	}
	state, err := process.Wait()
	elapsed := time.Since(start)
	switch {
	case ctx.Err() != nil:
		return cost{}, context.Cause(ctx)
	case err != nil:
		return cost{}, err
	case !state.Success():
		text, _ := os.ReadFile(messages.Name())
		return cost{}, fmt.Errorf("%s: %s\n%s", shell.Join(words...), state, bytes.TrimSpace(text))
	}
	peakKiB := state.SysUsage().(*syscall.Rusage).Maxrss
	return cost{seconds: elapsed.Seconds(), peakBytes: float64(peakKiB) * 1024}, nil
}

// A turn is one candidate's measurement in one round. The time of a quick translation is mostly noise, so
// a turn repeats it until it reaches either limit.
const (
	turnTime = 300 * time.Millisecond
	turnRuns = 11
)

// takeTurn returns the median cost of a turn's runs.
func takeTurn(run func() (cost, error)) (cost, error) {
	var seconds, peaks []float64
	start := time.Now()
	for range turnRuns {
		c, err := run()
		if err != nil {
			return cost{}, err
		}
		seconds = append(seconds, c.seconds)
		peaks = append(peaks, c.peakBytes)
		if time.Since(start) >= turnTime {
			break
		}
	}
	return cost{seconds: summarize(seconds).Median, peakBytes: summarize(peaks).Median}, nil
}
