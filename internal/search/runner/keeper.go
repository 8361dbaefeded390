package runner

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const keeperName = "szbisect-keeper"

// Any program that can start a keeper can be one, a test binary too.
func init() {
	if len(os.Args) == 1 && os.Args[0] == keeperName {
		keep()
		os.Exit(0)
	}
}

// keep serves requests until its standard input closes.
func keep() {
	runtime.LockOSThread() // Pdeathsig follows the thread that forked
	// Where a sandbox refuses this, the process group is still killed.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	relaySignals()
	ctx, cancel := context.WithCancel(context.Background())
	requests := make(chan request)
	go func() {
		defer close(requests)
		defer cancel()
		for decoder := gob.NewDecoder(os.Stdin); ; {
			var r request
			if decoder.Decode(&r) != nil {
				return
			}
			requests <- r
		}
	}()
	replies := gob.NewEncoder(os.Stdout)
	for r := range requests {
		run, err := r.serve(ctx, func(group int) { _ = replies.Encode(reply{Group: group}) })
		last := reply{Run: run}
		if err != nil {
			last.Error = err.Error()
		}
		_ = replies.Encode(last)
	}
}

// relaySignals leaves it to the parent to end a search. Neither these nor a broken pipe may stop
// the keeper before it has cleaned up.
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
	if r.Install != "" {
		defer lock(r.Install)()
		defer func() { err = errors.Join(err, restore(r.Install)) }()
		if err := install(r.Executable, r.Install); err != nil {
			return nil, fmt.Errorf("-install: %w", err)
		}
	}
	run, err := r.capture(ctx, started)
	switch {
	case err != nil:
		return nil, err
	case r.Install != "" && !installed(r.Install):
		_ = os.Rename(r.Install+savedSuffix, r.Install) // there may have been nothing
		return nil, fmt.Errorf("-install %s: the test replaced the hybrid, so it must not rebuild the program", r.Install)
	}
	// A test that had no room says nothing about the hybrid.
	for _, dir := range []string{r.Tmp, "."} {
		if fs := (unix.Statfs_t{}); unix.Statfs(dir, &fs) == nil && fs.Blocks > 0 && fs.Flags&unix.ST_RDONLY == 0 &&
			(fs.Bfree == 0 || fs.Bavail == 0 && os.Geteuid() != 0) {
			return nil, fmt.Errorf("%s: %w", dir, syscall.ENOSPC)
		}
	}
	return run, nil
}

func (r request) capture(ctx context.Context, started func(group int)) (*Run, error) {
	stdin, err := os.Open(cmp.Or(r.Stdin, os.DevNull))
	if err != nil {
		return nil, err
	}
	defer func() { _ = stdin.Close() }()
	stdoutText, stderrText, hash := newExcerpt(r.Verbose), newExcerpt(r.Verbose), sha256.New()
	stdout, err := newDrain(io.MultiWriter(hash, stdoutText))
	if err != nil {
		return nil, err
	}
	stderr, err := newDrain(stderrText)
	if err != nil {
		stdout.finish()
		return nil, err
	}
	run, err := r.supervise(ctx, []*os.File{stdin, stdout.in, stderr.in}, started)
	stdout.finish()
	stderr.finish()
	if err != nil {
		return nil, err
	}
	logs, _ := os.ReadDir(r.Logs)
	for _, entry := range logs {
		if log, err := os.Open(filepath.Join(r.Logs, entry.Name())); err == nil {
			_, _ = io.Copy(stderrText, log)
			_ = log.Close()
		}
	}
	run.Sum, run.Stdout, run.Stderr = hex.EncodeToString(hash.Sum(nil)), stdoutText.bytes(), stderrText.bytes()
	return run, nil
}

func (r request) supervise(ctx context.Context, files []*os.File, started func(group int)) (*Run, error) {
	subject, err := r.subject(r.Executable, filepath.Dir(r.Tmp))
	if err != nil {
		return nil, err
	}
	path, args := r.command(subject)
	cmd := exec.Cmd{
		Path: path, Args: args, Stdin: files[0], Stdout: files[1], Stderr: files[2],
		Env:         append(append(os.Environ(), r.Env...), "TMPDIR="+r.Tmp, pathVariable+"="+subject),
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL},
	}
	start := time.Now()
	if err := cmd.Start(); errors.Is(err, syscall.ENOEXEC) {
		return nil, ErrNoEmulator
	} else if err != nil {
		return nil, fmt.Errorf("cannot run the test: %w", err)
	}
	defer func() { _ = cmd.Process.Release() }()
	test := cmd.Process.Pid
	defer killDescendants(test)
	started(test)
	limited := ctx
	if r.Limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, r.Limit)
		defer cancel()
	}
	spare := context.AfterFunc(limited, func() {
		_ = syscall.Kill(-test, syscall.SIGKILL)
		_ = syscall.Kill(test, syscall.SIGKILL) // in case it has left its group
	})
	var status syscall.WaitStatus
	for ended := 0; ended != test; { // orphans are reaped on the way
		var err error
		ended, err = syscall.Wait4(-1, &status, 0, nil)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return nil, err
		}
	}
	run := &Run{Duration: time.Since(start), TimedOut: !spare()}
	if status.Signaled() {
		run.Signal = status.Signal()
	} else {
		run.Status = status.ExitStatus()
	}
	return run, ctx.Err()
}

// killDescendants kills children until there are none, since theirs become ours as they die.
// It gives up on those that belong to another user.
func killDescendants(group int) {
	_ = syscall.Kill(-group, syscall.SIGKILL)
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); {
		switch ended, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); {
		case errors.Is(err, syscall.ECHILD):
			return
		case ended == 0:
			for _, child := range children() {
				if group, err := syscall.Getpgid(child); err == nil && group != syscall.Getpgrp() {
					_ = syscall.Kill(-group, syscall.SIGKILL) // all at once, so that forking cannot keep ahead
				}
				_ = syscall.Kill(child, syscall.SIGKILL)
			}
			time.Sleep(time.Millisecond)
		}
	}
}

func children() []int {
	var pids []int
	self := strconv.Itoa(os.Getpid())
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The state and the parent follow the name, which is in parentheses and may hold anything.
		stat, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "stat"))
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && string(fields[1]) == self {
			pids = append(pids, pid)
		}
	}
	return pids
}

// RemoveTree also removes what a test has made read-only.
func RemoveTree(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
