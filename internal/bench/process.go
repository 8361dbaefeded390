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

// launcher forks a shell that waits at a gate, descriptor 3, and then becomes the command.
//
// Linux counts towards a process's peak memory what it held before exec, and a child of ours starts
// out holding all that we do. So the command is forked by a shell, which holds a megabyte. That
// shell exits, which makes the command our child, and wait4 then tells us about it alone.
const launcher = `{ read -r _ <&3 && exec "$@" 3<&-; } >&2 & echo $!`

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
	gate, opener, err := os.Pipe()
	if err != nil {
		return cost{}, err
	}
	defer gate.Close()
	defer opener.Close()

	launcher := exec.Command("/bin/sh", append([]string{"-c", launcher, "sh"}, words...)...)
	launcher.Stderr, launcher.ExtraFiles = messages, []*os.File{gate}
	launcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	printed, err := launcher.Output()
	if err != nil {
		return cost{}, err
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(printed)))
	if err != nil {
		return cost{}, err
	}
	defer context.AfterFunc(ctx, func() { _ = syscall.Kill(-launcher.Process.Pid, syscall.SIGKILL) })()
	process, _ := os.FindProcess(pid) // it never fails on Unix
	start := time.Now()
	if _, err := opener.WriteString("\n"); err != nil {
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
	return cost{elapsed.Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024}, nil
}

// A quick translation is mostly noise, so a turn repeats it for this long, or this often.
const (
	turnTime = 300 * time.Millisecond
	turnRuns = 11
)

// takeTurn returns the median cost of a turn's runs.
func takeTurn(run func() (cost, error)) (cost, error) {
	var seconds, peaks []float64
	for start := time.Now(); len(seconds) < turnRuns && time.Since(start) < turnTime || len(seconds) == 0; {
		c, err := run()
		if err != nil {
			return cost{}, err
		}
		seconds, peaks = append(seconds, c.seconds), append(peaks, c.peakBytes)
	}
	return cost{summarize(seconds).Median, summarize(peaks).Median}, nil
}
