package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// A miscompiled program may hang, fork without end or leave daemons, and the search itself may be
// killed at any time. Neither may leave a process running or a hybrid installed.
//
// So tests run under a supervisor, the keeper, which is this program started again. It is a child
// subreaper: whatever a test starts stays its descendant, even after setsid and a double fork. It
// reads requests from its standard input, and kills all its descendants after each run. When that
// pipe closes, as it does even if the search gets SIGKILL, it ends the run, cleans up and exits.

// keeperName is the argv[0] that makes this program a keeper.
const keeperName = "szbisect-keeper"

// Any program that can start a keeper can be one, a test binary too.
func init() {
	if len(os.Args) == 1 && os.Args[0] == keeperName {
		keeperMain()
		os.Exit(0)
	}
}

// keeperMain serves requests until standard input closes.
func keeperMain() {
	runtime.LockOSThread() // Pdeathsig follows the thread that forked
	// Where a sandbox refuses this, the process group is still killed.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	relaySignals()
	ctx, cancel := context.WithCancel(context.Background())
	requests := make(chan request)
	go func() {
		readRequests(requests)
		cancel()
		close(requests)
	}()
	replies := gob.NewEncoder(os.Stdout)
	started := func(group int) { _ = replies.Encode(reply{Group: group}) }
	for r := range requests {
		run, err := r.serve(ctx, started)
		result := reply{Run: run}
		if err != nil {
			result.Error = err.Error()
		}
		_ = replies.Encode(result)
	}
}

func readRequests(requests chan<- request) {
	decoder := gob.NewDecoder(os.Stdin)
	for {
		var r request
		if err := decoder.Decode(&r); err != nil {
			return
		}
		requests <- r
	}
}

// relaySignals forwards termination signals to the parent, which ends the search. Neither they nor
// a broken pipe may stop the keeper before it has cleaned up.
func relaySignals() {
	parent, _ := os.FindProcess(os.Getppid())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	go func() {
		for s := range signals {
			if s != syscall.SIGPIPE {
				_ = parent.Signal(s)
			}
		}
	}()
}

// serve sets up a run, runs it and cleans up. It calls started with the test's process group.
func (r request) serve(ctx context.Context, started func(group int)) (_ *Run, err error) {
	if err := os.Mkdir(r.Tmp, 0o700); err != nil {
		return nil, err
	}
	defer RemoveTree(r.Tmp)
	if r.Logs != "" {
		if err := os.Mkdir(r.Logs, 0o700); err != nil {
			return nil, err
		}
		defer RemoveTree(r.Logs)
	}
	if r.Places != nil {
		leave, enterErr := r.enterTree()
		defer func() { err = errors.Join(err, leave()) }()
		if enterErr != nil {
			return nil, enterErr
		}
	}
	single := placeAt(r.Install)
	if r.Install != "" {
		unlock := lock(filepath.Dir(r.Install))
		defer unlock()
		defer func() { err = errors.Join(err, single.restore()) }()
		if err := single.install(r.Executable); err != nil {
			return nil, fmt.Errorf("-install: %w", err)
		}
	}
	run, err := r.capture(ctx, started)
	if err != nil {
		return nil, err
	}
	if err := r.Places.checkInstalled(r.Executable); err != nil {
		return nil, err
	}
	if r.Install != "" && !single.isInstalled() {
		_ = os.Rename(single.saved, single.path) // fails if nothing was saved
		const problem = "the test replaced the hybrid, so it must not rebuild the program"
		return nil, fmt.Errorf("-install %s: %s", r.Install, problem)
	}
	// A test that ran out of disk space says nothing about the hybrid.
	for _, dir := range []string{r.Tmp, "."} {
		if diskFull(dir) {
			return nil, fmt.Errorf("%s: %w", dir, syscall.ENOSPC)
		}
	}
	return run, nil
}

// diskFull reports whether dir is on a writable file system that has no blocks left for this user.
func diskFull(dir string) bool {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return false
	}
	writable := stat.Blocks > 0 && stat.Flags&unix.ST_RDONLY == 0
	onlyRootHasSpace := stat.Bavail == 0 && os.Geteuid() != 0
	return writable && (stat.Bfree == 0 || onlyRootHasSpace)
}

// capture runs the test and collects its output.
func (r request) capture(ctx context.Context, started func(group int)) (*Run, error) {
	stdin, err := os.Open(cmp.Or(r.Stdin, os.DevNull))
	if err != nil {
		return nil, err
	}
	defer func() { _ = stdin.Close() }()
	stdoutText, stderrText := newExcerpt(r.Verbose), newExcerpt(r.Verbose)
	hash := sha256.New()
	stdout, err := newDrain(io.MultiWriter(hash, stdoutText))
	if err != nil {
		return nil, err
	}
	stderr, err := newDrain(stderrText)
	if err != nil {
		stdout.finish()
		return nil, err
	}
	timeBefore := childrenTime()
	run, err := r.supervise(ctx, stdio{in: stdin, out: stdout.in, err: stderr.in}, started)
	stdout.finish()
	stderr.finish()
	if err != nil {
		return nil, err
	}
	run.ProcessorTime = childrenTime() - timeBefore
	copyLogs(stderrText, r.Logs)
	run.Sum = hex.EncodeToString(hash.Sum(nil))
	run.Stdout, run.Stderr = stdoutText.bytes(), stderrText.bytes()
	return run, nil
}

// copyLogs writes every readable file in dir to w.
func copyLogs(w io.Writer, dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if log, err := os.Open(filepath.Join(dir, entry.Name())); err == nil {
			_, _ = io.Copy(w, log)
			_ = log.Close()
		}
	}
}

// RemoveTree is like [os.RemoveAll], but also removes what a test has made read-only.
func RemoveTree(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
